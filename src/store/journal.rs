//! The events, as JSON lines in two files: the one that grows, and the one before it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::versioned;
use crate::model::event::Event;
use crate::system::files::{self, Lock};
use crate::system::paths;

const FILE: &str = "events.jsonl";
const VERSION: u32 = 1;
/// A file this long is rotated.
const FILE_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
struct Line<E> {
    version: u32,
    #[serde(flatten)]
    event: E,
}

fn path() -> Result<PathBuf> {
    Ok(paths::state()?.join(FILE))
}

fn rotated(path: &Path) -> PathBuf {
    path.with_extension("1.jsonl")
}

/// The right to add events. Whoever decides that something is news holds it meanwhile.
pub struct Writer {
    path: PathBuf,
    _lock: Lock,
}

impl Writer {
    pub fn open() -> Result<Self> {
        Ok(Self { path: path()?, _lock: versioned::lock(FILE)? })
    }

    pub fn append(&self, events: &[Event]) -> Result<()> {
        let lines = events.iter().map(|event| Ok(serde_json::to_string(&Line { version: VERSION, event })? + "\n"));
        let lines: String = lines.collect::<Result<_>>()?;
        if fs::metadata(&self.path).is_ok_and(|file| file.len() >= FILE_BYTES) {
            fs::rename(&self.path, rotated(&self.path)).with_context(|| files::unwritable(&self.path))?;
        }
        files::append_lines(&self.path, &lines).with_context(|| files::unwritable(&self.path))
    }
}

/// Follows the journal. It keeps its file open, so that a rotation loses nothing.
pub struct Reader {
    path: PathBuf,
    file: Option<BufReader<File>>,
    /// The start of a line that is still being written.
    line: Vec<u8>,
}

impl Reader {
    pub fn from_start() -> Result<Self> {
        let path = path()?;
        Ok(Self { file: open(&rotated(&path))?, path, line: Vec::new() })
    }

    pub fn from_end() -> Result<Self> {
        let path = path()?;
        let mut file = open(&path)?;
        file.as_mut().map(|file| file.seek(SeekFrom::End(0))).transpose()?;
        Ok(Self { path, file, line: Vec::new() })
    }

    /// The next event, if there is one yet. Damaged lines and those of a newer release are skipped.
    pub fn read(&mut self) -> Result<Option<Event>> {
        loop {
            // Asked first, so that the old file is read to its end after its last write.
            let newest = fs::metadata(&self.path).ok().map(|file| file.ino());
            if let Some(file) = &mut self.file {
                while file.read_until(b'\n', &mut self.line)? > 0 && self.line.ends_with(b"\n") {
                    let line = serde_json::from_slice::<Line<Event>>(&std::mem::take(&mut self.line));
                    if let Some(line) = line.ok().filter(|line| line.version <= VERSION) {
                        return Ok(Some(line.event));
                    }
                }
            }
            let own = self.file.as_ref().map(|file| file.get_ref().metadata()).transpose()?.map(|file| file.ino());
            if newest.is_none() || newest == own {
                return Ok(None);
            }
            self.file = open(&self.path)?;
            self.line = Vec::new();
        }
    }
}

fn open(path: &Path) -> Result<Option<BufReader<File>>> {
    let opened = files::optional(files::open(path)).with_context(|| files::unreadable(path))?;
    Ok(opened.map(|(file, _)| BufReader::new(file)))
}
