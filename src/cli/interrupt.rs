use anyhow::Result;

use super::target::{self, ExactName};
use crate::control::drive::{Handle, interrupt};
use crate::control::refresh;

pub fn run(ExactName { name }: &ExactName) -> Result<()> {
    let look = refresh::look();
    interrupt::interrupt(&Handle::take(&look, target::resolve_exactly(&look, name)?)?)
}
