//! The sources that the user added, each with its pin and what of it they trust.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::named::Folder;
use crate::system::paths;

pub const FOLDER: Folder = Folder { name: "sources", version: 1 };

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub name: String,
    /// A git URL, or a folder's whole path.
    pub location: String,
    /// The branch, tag or commit to follow, if not the default branch.
    pub reference: Option<String>,
    /// For a folder that is no repository, a hash of its content.
    pub commit: String,
    /// The hash of each item as it was when the user trusted it, by kind and name.
    pub trusted: BTreeMap<String, String>,
}

impl Source {
    /// Holds a folder for each pin, so that a sync takes effect in one step.
    pub fn folder(&self) -> Result<PathBuf> {
        Ok(paths::data()?.join("sources").join(self.name.to_lowercase()))
    }

    pub fn root(&self) -> Result<PathBuf> {
        Ok(self.folder()?.join(&self.commit))
    }
}
