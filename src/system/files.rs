//! File access: reads that cannot block, atomic writes, and locks.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bstr::ByteVec;
use jiff::Timestamp;
use nix::fcntl::OFlag;

/// The size limit for a file that is read whole. No normal file comes near it.
pub const WHOLE_FILE_LIMIT: u64 = 16 << 20;

thread_local! {
    /// The files that `open` has opened, while `list_opened` runs.
    static OPENED: RefCell<Option<BTreeSet<PathBuf>>> = const { RefCell::new(None) };
}

/// The files that this thread reads during `work`.
pub fn list_opened(work: impl FnOnce()) -> BTreeSet<PathBuf> {
    OPENED.set(Some(BTreeSet::new()));
    work();
    OPENED.take().unwrap_or_default()
}

/// Opens a regular file. A FIFO gives an error instead of blocking.
pub fn open(path: &Path) -> io::Result<(File, fs::Metadata)> {
    let file = File::options().read(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(path)?;
    let metadata = file.metadata()?;
    OPENED.with_borrow_mut(|opened| opened.as_mut().map(|opened| opened.insert(path.to_owned())));
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("not a regular file")) }
}

/// Reads a file that a program wrote. Invalid UTF-8 is replaced, so that one bad byte does not lose the rest.
pub fn read(path: &Path) -> io::Result<String> {
    Ok(without_bom(bytes(path)?.into_string_lossy()))
}

/// Reads a file that a person wrote. Invalid UTF-8 is an error, because the whole file would be misread.
pub fn read_strictly(path: &Path) -> io::Result<String> {
    let text = String::from_utf8(bytes(path)?).map_err(|_| io::Error::other("it is not UTF-8; save it as UTF-8"))?;
    Ok(without_bom(text))
}

fn without_bom(mut text: String) -> String {
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    text
}

fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (file, metadata) = open(path)?;
    if metadata.len() > WHOLE_FILE_LIMIT {
        return Err(io::Error::other(format!("larger than {} MiB", WHOLE_FILE_LIMIT >> 20)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(WHOLE_FILE_LIMIT).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Turns a "not found" error into `None`.
pub fn optional<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

pub fn unwritable(path: &Path) -> String {
    format!("cannot write {}; check that folder's owner, mode and free space", path.display())
}

/// The paths in a folder. Empty if the folder cannot be listed.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Visits the regular files whose names have one of these endings, at most `depth` folders below this one. Links are
/// followed.
pub fn find(folder: &Path, endings: &[&str], depth: usize, visit: &mut dyn FnMut(PathBuf, fs::Metadata)) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
        if endings.iter().any(|ending| path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes()))
            && !kind.is_dir()
        {
            let metadata = if kind.is_symlink() { path.metadata() } else { entry.metadata() };
            if let Some(metadata) = metadata.ok().filter(fs::Metadata::is_file) {
                visit(path, metadata);
            }
        } else if depth > 0 && !kind.is_file() {
            find(&path, endings, depth - 1, visit);
        }
    }
}

pub fn modified(path: &Path) -> Option<Timestamp> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()?.try_into().ok()
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Replaces the file atomically. Only the user can read it.
pub fn write(path: &Path, text: &str) -> io::Result<()> {
    write_with_mode(path, text, 0o600)
}

pub fn write_with_mode(path: &Path, text: &str, mode: u32) -> io::Result<()> {
    Ok(temporary_beside(path, text.as_bytes(), mode)?.persist(path).map(drop)?)
}

/// Like `write`, but syncs the data first, so that the file is whole after a power cut.
pub fn write_durably(path: &Path, text: &str) -> io::Result<()> {
    let file = temporary_beside(path, text.as_bytes(), 0o600)?;
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
}

/// Tests for write access with a temporary file in the folder, or in its nearest ancestor that exists.
pub fn probe_writable(folder: &Path) -> io::Result<()> {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    tempfile::tempfile_in(existing)?.write_all(&[0; 4096])
}

fn temporary_beside(path: &Path, bytes: &[u8], mode: u32) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(fs::Permissions::from_mode(mode))?;
    Ok(file)
}

/// Appends to a file. If a killed writer left the last line unfinished, it is ended first, so that it corrupts no new
/// line.
pub fn append_lines(path: &Path, lines: &str) -> io::Result<()> {
    let mut file = File::options().read(true).append(true).create(true).mode(0o600).open(path)?;
    let mut last = [b'\n'];
    file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
    file.write_all([if last == [b'\n'] { "" } else { "\n" }, lines].concat().as_bytes())
}

/// A file lock, held until it is dropped or the process dies.
pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Drop for Lock {
    /// Unlocks explicitly. Closing is not enough, because a child that another thread has just forked shares the file
    /// until it execs.
    fn drop(&mut self) {
        let _closing_unlocks_too = self.file.unlock();
    }
}

impl Lock {
    /// Whether the lock file is still in place. Once it is deleted, another process can take the same lock.
    pub fn is_still_held(&self) -> bool {
        let files = self.file.metadata().ok().zip(fs::metadata(&self.path).ok());
        files.is_some_and(|(own, named)| own.ino() == named.ino())
    }
}

pub fn is_locked(path: &Path) -> bool {
    let Ok((file, _)) = open(path) else { return false };
    let is_locked = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
    drop(Lock { file, path: path.to_owned() });
    is_locked
}

/// `None` if another thread or process still holds the lock after `timeout`.
pub fn lock(path: &Path, timeout: Duration) -> io::Result<Option<Lock>> {
    create_private_folder(path.parent().unwrap_or(Path::new(".")))?;
    let file = File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)?;
    let deadline = Instant::now() + timeout;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(Lock { file, path: path.to_owned() })),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(2)),
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}
