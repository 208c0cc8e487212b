//! Files in the runtime folder. Any may vanish at any time, and those of another version or scope are ignored.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::model::error::ErrorKind;
use crate::system::files::{self, Lock};

/// Raise the number when a cached value changes its meaning.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "/8");

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: String,
    scope: Option<String>,
    content: T,
}

type NameAndScope = (String, Option<String>);

/// The last text of each file that `load_with` read, and its content.
pub struct Parsed<T>(Mutex<BTreeMap<NameAndScope, (String, T)>>);

impl<T> Parsed<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }
}

pub struct Cache {
    folder: PathBuf,
    scope: Option<String>,
}

impl Cache {
    pub fn open(context: &Context) -> Result<Self> {
        Ok(Self { folder: context.paths.runtime()?, scope: context.environment.scope() })
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.read(name).filter(|file| file.version == VERSION).map(|file| file.content)
    }

    /// For what no scan can find out again, and so has to survive an upgrade. Its type must stay compatible.
    pub fn load_any_version<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.read(name).map(|file| file.content)
    }

    /// Like `load`, for a large file that a long-running process reads again and again. An unchanged text is parsed once.
    pub fn load_with<T: DeserializeOwned + Clone>(&self, name: &str, parsed: &Parsed<T>) -> Option<T> {
        let text = files::read(&self.folder.join(name)).ok()?;
        let mut parsed = parsed.0.lock().ok()?;
        let key = (name.to_owned(), self.scope.clone());
        if parsed.get(&key).is_none_or(|(known, _)| *known != text) {
            let content = self.parse(&text).filter(|file| file.version == VERSION)?.content;
            parsed.insert(key.clone(), (text, content));
        }
        Some(parsed.get(&key)?.1.clone())
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<Versioned<T>> {
        self.parse(&files::read(&self.folder.join(name)).ok()?)
    }

    fn parse<T: DeserializeOwned>(&self, text: &str) -> Option<Versioned<T>> {
        let file: Versioned<T> = serde_json::from_str(text).ok()?;
        (file.scope == self.scope).then_some(file)
    }

    pub fn save<T: Serialize>(&self, name: &str, content: &T) -> Result<()> {
        let path = self.folder.join(name);
        let text =
            serde_json::to_string(&Versioned { version: VERSION.to_owned(), scope: self.scope.clone(), content })?;
        files::write(&path, &text).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Changes a file under its lock, so that no other caller's change is lost.
    pub fn update<T: Serialize + DeserializeOwned + Default, R>(
        &self,
        name: &str,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R> {
        let lock = self.lock(&format!("{name}.lock"), Duration::from_secs(1))?;
        let _lock =
            lock.ok_or_else(|| ErrorKind::Internal.error(format!("another tmuster holds {name}"), "try again"))?;
        let mut content = self.load(name).unwrap_or_default();
        let outcome = change(&mut content);
        self.save(name, &content).map(|()| outcome)
    }

    pub fn modified(&self, name: &str) -> Option<Timestamp> {
        files::modified(&self.folder.join(name))
    }

    /// Sets the file's time to now. False if there is no such file.
    pub fn touch(&self, name: &str) -> bool {
        files::open(&self.folder.join(name)).and_then(|(file, _)| file.set_modified(SystemTime::now())).is_ok()
    }

    pub fn remove(&self, name: &str) {
        let _already_gone = std::fs::remove_file(self.folder.join(name));
    }

    /// The names of the files in a subfolder.
    pub fn names(&self, folder: &str) -> impl Iterator<Item = String> + use<> {
        files::entries(&self.folder.join(folder)).filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
    }

    /// `None` if another caller still holds the lock after `timeout`.
    pub fn lock(&self, name: &str, timeout: Duration) -> Result<Option<Lock>> {
        let path = self.folder.join(name);
        files::lock(&path, timeout).with_context(|| format!("cannot lock {}", path.display()))
    }

    pub fn is_locked(&self, name: &str) -> bool {
        files::is_locked(&self.folder.join(name))
    }
}
