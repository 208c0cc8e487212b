//! Follows a growing text file. The first read takes its last lines, and later reads take only the new bytes.

use std::fs::{File, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::files;

/// How many bytes from the end a first read covers. A larger window is tried only if the parser needs more.
const WINDOWS: [u64; 4] = [32 << 10, 256 << 10, 1 << 20, MAX_WINDOW];
const MAX_WINDOW: u64 = 8 << 20;
/// A longer line is skipped.
const MAX_LINE_BYTES: u64 = 2 << 20;

/// The same limit when a whole file is read. A prompt with pasted images can be this long.
const MAX_LINE_BYTES_OF_WHOLE_FILE: u64 = 32 << 20;

/// Collects what matters from the lines of a file.
pub trait LineParser: Default {
    fn add_line(&mut self, line: &str);
    /// Whether reading further back would add nothing that matters.
    fn is_complete(&self) -> bool;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tail<D> {
    pub parser: D,
    cursor: Cursor,
    stamp: Option<Stamp>,
    /// A hash of the 256 bytes before the cursor. If it changes, the file was rewritten and not appended to.
    hash_before_cursor: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Cursor {
    offset: u64,
    /// The offset is inside a line that is being skipped.
    mid_line: bool,
}

/// Inode, length, and modification time in seconds and nanoseconds.
type Stamp = (u64, u64, i64, i64);

fn stamp(metadata: &Metadata) -> Stamp {
    (metadata.ino(), metadata.len(), metadata.mtime(), metadata.mtime_nsec())
}

impl<D: LineParser> Tail<D> {
    /// Returns whether the file has changed.
    pub fn read_new_lines(&mut self, path: &Path) -> io::Result<bool> {
        if self.stamp == Some(stamp(&std::fs::metadata(path)?)) {
            return Ok(false);
        }
        let (file, metadata) = files::open(path)?;
        let end = metadata.len();
        let grew = self.stamp.take().is_some_and(|(inode, length, ..)| inode == metadata.ino() && length < end)
            && end - self.cursor.offset <= WINDOWS[2]
            && hash_before_cursor(&file, self.cursor.offset)? == self.hash_before_cursor;
        if grew {
            self.cursor = parse_lines(&file, self.cursor, end, &mut self.parser)?;
        } else {
            for window in WINDOWS {
                self.parser = D::default();
                self.cursor = parse_lines(&file, window_start(end, window), end, &mut self.parser)?;
                if window >= end || self.parser.is_complete() {
                    break;
                }
            }
        }
        self.hash_before_cursor = hash_before_cursor(&file, self.cursor.offset)?;
        self.stamp = Some(stamp(&metadata));
        Ok(true)
    }
}

/// How far a file has been read, for a reader that wants every line.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Position {
    cursor: Cursor,
    inode: u64,
    hash_before_cursor: u64,
}

impl Position {
    pub fn is_at_start(&self) -> bool {
        self.cursor.offset == 0
    }

    /// False if the file has been replaced or rewritten since.
    pub fn is_in(&self, path: &Path) -> bool {
        files::open(path).is_ok_and(|(file, metadata)| {
            metadata.ino() == self.inode
                && hash_before_cursor(&file, self.cursor.offset).is_ok_and(|hash| hash == self.hash_before_cursor)
        })
    }

    /// Visits each whole line after the position, and moves to the end of the last one.
    pub fn read_on(&mut self, path: &Path, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
        let (file, metadata) = files::open(path)?;
        let cursor = read_byte_lines(&file, self.cursor, metadata.len(), MAX_LINE_BYTES_OF_WHOLE_FILE, |line| {
            visit(line);
            true
        })?;
        *self = Self { cursor, inode: metadata.ino(), hash_before_cursor: hash_before_cursor(&file, cursor.offset)? };
        Ok(())
    }
}

/// Visits the whole lines among the first `bytes` of a file, for as long as `visit` returns true.
pub fn first_lines(path: &Path, bytes: u64, visit: impl FnMut(&str) -> bool) -> io::Result<()> {
    let (file, metadata) = files::open(path)?;
    read_lines(&file, Cursor::default(), metadata.len().min(bytes), visit).map(drop)
}

/// Parses the whole file, or its last `MAX_WINDOW` bytes if it is larger.
pub fn parse_whole_file(path: &Path, parser: &mut impl LineParser) -> io::Result<()> {
    let (file, metadata) = files::open(path)?;
    parse_lines(&file, window_start(metadata.len(), MAX_WINDOW), metadata.len(), parser).map(drop)
}

fn parse_lines(file: &File, cursor: Cursor, end: u64, parser: &mut impl LineParser) -> io::Result<Cursor> {
    read_lines(file, cursor, end, |line| {
        parser.add_line(line);
        true
    })
}

/// The cursor for the last `window` bytes. It starts one byte early, so that a line which begins exactly there is kept.
fn window_start(end: u64, window: u64) -> Cursor {
    end.checked_sub(window + 1).map_or_else(Cursor::default, |offset| Cursor { offset, mid_line: true })
}

fn read_lines(file: &File, cursor: Cursor, end: u64, mut visit: impl FnMut(&str) -> bool) -> io::Result<Cursor> {
    read_byte_lines(file, cursor, end, MAX_LINE_BYTES, |line| visit(&line.to_str_lossy()))
}

/// Visits each whole line up to `end`, without its line end. Stops before a last line that is still being written.
fn read_byte_lines(
    mut file: &File,
    mut cursor: Cursor,
    end: u64,
    max_line_bytes: u64,
    mut visit: impl FnMut(&[u8]) -> bool,
) -> io::Result<Cursor> {
    file.seek(SeekFrom::Start(cursor.offset))?;
    let mut reader = BufReader::with_capacity(64 << 10, file.take(end.saturating_sub(cursor.offset)));
    let mut line = Vec::new();
    loop {
        line.clear();
        let length = (&mut reader).take(max_line_bytes).read_until(b'\n', &mut line)? as u64;
        let whole = line.ends_with(b"\n");
        if length == 0 || (!whole && !cursor.mid_line && length < max_line_bytes) {
            return Ok(cursor);
        }
        line.truncate(line.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |last| last + 1));
        if whole && !cursor.mid_line && !visit(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line)) {
            return Ok(cursor);
        }
        cursor = Cursor { offset: cursor.offset + length, mid_line: !whole };
    }
}

fn hash_before_cursor(file: &File, offset: u64) -> io::Result<u64> {
    let mut bytes = [0; 256];
    let bytes = &mut bytes[..offset.min(256) as usize];
    file.read_exact_at(bytes, offset - bytes.len() as u64)?;
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    Ok(hasher.finish())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// A parser that is complete once it has read the line "enough".
    #[derive(Default)]
    struct Lines(Vec<String>);

    impl LineParser for Lines {
        fn add_line(&mut self, line: &str) {
            self.0.push(line.to_owned());
        }

        fn is_complete(&self) -> bool {
            self.0.iter().any(|line| line == "enough")
        }
    }

    struct Followed(tempfile::NamedTempFile, Tail<Lines>);

    impl Followed {
        fn new() -> Self {
            Self(tempfile::NamedTempFile::new().unwrap(), Tail::default())
        }

        fn append(&mut self, bytes: impl AsRef<[u8]>) -> &[String] {
            File::options().append(true).open(self.0.path()).unwrap().write_all(bytes.as_ref()).unwrap();
            self.1.read_new_lines(self.0.path()).unwrap();
            &self.1.parser.0
        }

        fn rewrite(&mut self, text: &str) -> &[String] {
            std::fs::write(self.0.path(), "").unwrap();
            self.append(text)
        }
    }

    #[test]
    fn a_half_written_line_waits_for_its_end() {
        let mut file = Followed::new();
        assert_eq!(file.append("one\ntw"), ["one"]);
        assert_eq!(file.append("o\n"), ["one", "two"]);
    }

    #[test]
    fn only_new_bytes_are_read() {
        let mut file = Followed::new();
        file.append("one\n");
        file.1.parser.0.clear();
        assert!(file.append("").is_empty());
        assert_eq!(file.append("two\n"), ["two"]);
    }

    #[test]
    fn a_truncated_or_rewritten_file_is_read_afresh() {
        let mut file = Followed::new();
        file.append("one\ntwo\n");
        assert_eq!(file.rewrite("new\n"), ["new"]);
        assert_eq!(file.rewrite("old\nand longer\n"), ["old", "and longer"]);
    }

    #[test]
    fn a_first_read_goes_back_only_as_far_as_it_must() {
        let filler = |bytes: u64| format!("{}\n", "x".repeat(1023)).repeat(bytes as usize / 1024);
        assert!(Followed::new().append(filler(1 << 20) + "enough\n").len() <= 33);
        assert_eq!(Followed::new().append("enough\n".to_owned() + &filler(500 << 10))[0], "enough");
        assert_eq!(Followed::new().append("enough\n".to_owned() + &filler(MAX_WINDOW)).len(), 8 << 10);
    }

    #[test]
    fn only_the_overlong_line_is_skipped() {
        let mut file = Followed::new();
        assert_eq!(file.append("one\n".to_owned() + &"x".repeat(3 << 20)), ["one"]);
        assert_eq!(file.append("rest of it\ntwo\n"), ["one", "two"]);
    }

    #[test]
    fn bom_crlf_and_bad_bytes_read_as_text() {
        assert_eq!(Followed::new().append(b"\xef\xbb\xbfone\r\nt\xffo\n"), ["one", "t\u{fffd}o"]);
    }

    #[test]
    fn a_fifo_fails_without_blocking() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("fifo");
        nix::unistd::mkfifo(&path, nix::sys::stat::Mode::S_IRWXU).unwrap();
        assert_eq!(Tail::<Lines>::default().read_new_lines(&path).unwrap_err().to_string(), "not a regular file");
    }

    #[test]
    fn however_the_bytes_arrive_each_whole_line_is_read_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let pieces: [&[u8]; 6] = [b"a", b"\n", b"\r\n", "é日".as_bytes(), b"\xff", &[b'x'; 300]];
            let bytes: Vec<u8> =
                (0..random.usize(..60)).flat_map(|_| random.choice(pieces).unwrap()).copied().collect();
            let mut file = Followed::new();
            let mut written = 0;
            while written < bytes.len() {
                let end = random.usize(written + 1..=bytes.len());
                let whole = bytes[..end].iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1);
                let expected = String::from_utf8_lossy(&bytes[..whole]);
                assert_eq!(file.append(&bytes[written..end]), expected.lines().collect::<Vec<&str>>());
                written = end;
            }
        }
    }
}
