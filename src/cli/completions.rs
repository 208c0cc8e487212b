use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, output, target};
use crate::control::snapshot;

/// What clap cannot know: that a `NAME` is one of the live agents.
const BASH_NAMES: &str = r#"
_tmuster_with_names() {
    if [[ $COMP_CWORD == 2 && $2 != -* && " show focus open mark wait send approve deny interrupt stop adopt destroy tasks " == *" $3 "* ]]; then
        local name quoted
        COMPREPLY=()
        while IFS= read -r name; do
            printf -v quoted %q "$name"
            [[ $quoted == "$2"* ]] && COMPREPLY+=("$quoted")
        done < <(command tmuster names 2>/dev/null)
    else
        _tmuster "$@"
    fi
}
complete -F _tmuster_with_names tmuster
"#;
const FISH_NAMES: &str = "complete -c tmuster -n '__fish_seen_subcommand_from show focus open mark wait send approve deny interrupt stop adopt destroy tasks' -f -a '(command tmuster names 2>/dev/null)'\n";
const ZSH_NAMES: &str = r#"
_tmuster_names() {
    local -a names=(${(f)"$(command tmuster names 2>/dev/null)"})
    compadd -a names
}
"#;

#[derive(Args)]
pub struct Arguments {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn script(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tmuster", &mut script);
    let script = String::from_utf8_lossy(&script).into_owned();
    let end_of_help = target::HELP.rsplit(',').next().unwrap_or_default();
    match shell {
        Shell::Bash => script + BASH_NAMES,
        Shell::Fish => script + FISH_NAMES,
        Shell::Zsh => script
            .replace(&format!("{end_of_help}:_default"), &format!("{end_of_help}:_tmuster_names"))
            .replacen('\n', &format!("\n{ZSH_NAMES}"), 1),
        _ => script,
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    output::raw(script(arguments.shell).trim_end())
}

pub fn print_names() -> Result<()> {
    snapshot::current(None).agents.iter().try_for_each(|agent| output::raw(&agent.name))
}
