//! Reads that cannot hang, writes that cannot tear, and locks.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use nix::fcntl::OFlag;

/// No file that is read whole comes near this.
const WHOLE_FILE_LIMIT: u64 = 16 << 20;

/// Opens a regular file. A FIFO in its place is an error, not a wait.
pub fn open(path: &Path) -> io::Result<(File, fs::Metadata)> {
    let file = File::options().read(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata)) } else { Err(io::Error::other("not a regular file")) }
}

pub fn read(path: &Path) -> io::Result<String> {
    let (file, metadata) = open(path)?;
    if metadata.len() > WHOLE_FILE_LIMIT {
        return Err(io::Error::other(format!("larger than {} MiB", WHOLE_FILE_LIMIT >> 20)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(WHOLE_FILE_LIMIT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

/// The paths in a folder; none if it cannot be listed.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn modified(path: &Path) -> Option<Timestamp> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()?.try_into().ok()
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Replaces the file in one step, readable by the user alone.
pub fn write(path: &Path, text: &str) -> io::Result<()> {
    write_with_mode(path, text, 0o600)
}

pub fn write_with_mode(path: &Path, text: &str, mode: u32) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(fs::Permissions::from_mode(mode))?;
    file.persist(path)?;
    Ok(())
}

/// Held until dropped, or until the process dies.
pub struct Lock {
    _file: File,
}

/// `None` if another process still holds the lock after `patience`.
pub fn lock(path: &Path, patience: Duration) -> io::Result<Option<Lock>> {
    create_private_folder(path.parent().unwrap_or(Path::new(".")))?;
    let file = File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)?;
    let deadline = Instant::now() + patience;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(Lock { _file: file })),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(2)),
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}
