//! Cuts files that hold a sequence of JSON objects into stretches of whole ones, without holding all of a file.
//!
//! Of a plain file with an object on each line, the cutting reads only the surroundings of each cut. The workers
//! read the rest, and count its lines. So a stretch does not know its place, and [`Place`] adds that up afterwards.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use super::compression::{self, Compression};
use super::discover::{Found, holds_json};
use super::pieces::{Origin, Piece};
use super::read::{self, Mmap};
use crate::finding::Finding;
use crate::json::locate::LineCounter;
use crate::json::sequence;
use crate::limits;
use crate::registry::codes::Code;
use crate::text::Encoding;

const STRETCH_BYTES: usize = 512 << 10;

/// A smaller file is not held open for the workers, so that few files are open at once.
const READ_BY_WORKERS_FROM_BYTES: u64 = 4 << 20;

/// How much of the end of a stretch is read in search of a line's start: first little, then more.
const TAIL_BYTES: [usize; 2] = [16 << 10, 128 << 10];

/// How much of a text shows how it starts.
const OPENING_BYTES: usize = 256;

/// What the reader of a sequence says when a file cannot be cut into whole objects.
#[derive(Clone, Copy)]
pub(crate) struct Complaints {
    /// The text opens an array and ends, between two objects, without closing it.
    pub unclosed_array: fn() -> Finding,
    /// What one object is called, such as "an event".
    pub object: &'static str,
}

/// Whether a directory yields a file: by its ending, or because it starts with an object.
pub(crate) fn holds_objects(path: &Path) -> bool {
    holds_json(path) || (path.is_file() && starts_with_object(path))
}

fn starts_with_object(path: &Path) -> bool {
    let Ok((reader, _)) = open(path) else { return false };
    let mut start = Vec::new();
    if reader.take(OPENING_BYTES as u64).read_to_end(&mut start).is_err() {
        return false;
    }
    let members = start[sequence::skip_separators(&start, 0)..].strip_prefix(b"{");
    members.is_some_and(|members| members.trim_ascii_start().starts_with(b"\""))
}

/// The file's text as UTF-8, whatever its compression, and the encoding that it has on disk.
pub(crate) fn open(path: &Path) -> Result<(Box<dyn Read + Send>, Encoding), Finding> {
    let mut reader = compression::open(path).map_err(Finding::unreadable)?;
    let mut start = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut start).map_err(Finding::unreadable)?;
    let encoding = Encoding::of(&start);
    let whole = Box::new(io::Cursor::new(start).chain(reader));
    Ok((encoding.utf8_reader(whole).map_err(Finding::unreadable)?, encoding))
}

/// A small plain file is left whole for a worker to read, and any other is cut into stretches.
pub(crate) fn pieces(
    found: impl Iterator<Item = Found> + Send,
    complaints: Complaints,
) -> impl Iterator<Item = Piece> + Send {
    found.flat_map(move |found| -> Box<dyn Iterator<Item = Piece> + Send> {
        let piece = match found {
            Found::Other => Piece::Other,
            Found::Problem(path, finding) => Piece::Problem { path: path.into(), line: None, finding },
            Found::File { path, size }
                if size <= STRETCH_BYTES as u64 && Compression::of_name(&path).is_none() =>
            {
                Piece::File { path, size }
            }
            Found::File { path, size } => return stretches(&path, size, complaints),
            Found::Stream(path) => return stretches(&path, 0, complaints),
        };
        Box::new(std::iter::once(piece))
    })
}

/// `size` is 0 for a stream.
fn stretches(path: &Path, size: u64, complaints: Complaints) -> Box<dyn Iterator<Item = Piece> + Send> {
    match Stretches::open(path, size, complaints) {
        Ok(stretches) => Box::new(stretches),
        Err(finding) => Box::new(std::iter::once(Piece::Problem { path: path.into(), line: None, finding })),
    }
}

/// Whole objects in UTF-8, of a file that is saved in `encoding`.
pub(crate) struct Stretch {
    path: Arc<Path>,
    pub encoding: Encoding,
    /// It starts its file.
    pub is_first: bool,
    content: Content,
}

enum Content {
    Read(Vec<u8>),
    Unread(Arc<File>, Range<u64>),
    /// What is wrong with the file from here on.
    Faulty(Finding),
}

impl Stretch {
    pub(super) fn size(&self) -> u64 {
        match &self.content {
            Content::Read(bytes) => bytes.len() as u64,
            Content::Unread(_, range) => range.end - range.start,
            Content::Faulty(_) => 0,
        }
    }

    /// Calls `work` with the bytes, or with the reason why there are none. It is told no line.
    pub(super) fn process<R>(self, work: &impl Fn(Origin<'_>, Result<&[u8], Finding>) -> R) -> R {
        let origin = Origin::file(&self.path);
        match self.content {
            Content::Read(bytes) => work(origin, Ok(&bytes)),
            Content::Unread(file, range) => {
                read::with_range(file, &self.path, range, Mmap::Never, |bytes| work(origin, Ok(bytes)))
                    .unwrap_or_else(|finding| work(origin, Err(finding)))
            }
            Content::Faulty(finding) => work(origin, Err(finding)),
        }
    }
}

/// How many line breaks come before a place in a text, and how many characters since the last of them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    lines: u64,
    characters: u64,
}

impl Place {
    pub(crate) fn end_of(text: &str) -> Self {
        let (line, column) = LineCounter::new(text.as_bytes()).advance_to(text.len());
        Self { lines: line - 1, characters: column - 1 }
    }

    /// Moves past a text that by itself would end at `end`.
    pub(crate) fn advance(&mut self, end: Self) {
        self.lines += end.lines;
        self.characters = if end.lines == 0 { self.characters + end.characters } else { end.characters };
    }

    pub(crate) fn within(self, path: &Path) -> Origin<'_> {
        Origin { path, line: Some(self.lines + 1), indentation: self.characters }
    }
}

struct Stretches {
    path: Arc<Path>,
    /// `None` once it has ended or failed.
    reader: Option<Box<dyn Read + Send>>,
    /// The file behind `reader`, if its bytes are the text.
    plain_file: Option<Arc<File>>,
    encoding: Encoding,
    complaints: Complaints,
    pending: Vec<u8>,
    /// How many bytes of the text come before the pending ones.
    offset: u64,
    /// The first bytes of the text.
    opening: Option<Vec<u8>>,
    /// What is reported after the last stretch.
    last_finding: Option<Finding>,
}

/// The file and its first bytes, if it is neither compressed nor in need of decoding.
fn open_plain(path: &Path) -> Option<(Arc<File>, Vec<u8>)> {
    let file = File::open(path).ok()?;
    let mut opening = vec![0; OPENING_BYTES];
    file.read_exact_at(&mut opening, 0).ok()?;
    let compression = Compression::of_name(path).or(Compression::of_content(&opening));
    (compression.is_none() && Encoding::of(&opening) == Encoding::Utf8).then(|| (Arc::new(file), opening))
}

impl Stretches {
    fn open(path: &Path, size: u64, complaints: Complaints) -> Result<Self, Finding> {
        let plain = if size >= READ_BY_WORKERS_FROM_BYTES { open_plain(path) } else { None };
        let (plain_file, opening) = plain.unzip();
        let (reader, encoding) = match &plain_file {
            Some(file) => (Box::new(Arc::clone(file)) as Box<dyn Read + Send>, Encoding::Utf8),
            None => open(path)?,
        };
        Ok(Self {
            path: path.into(),
            reader: Some(reader),
            plain_file,
            encoding,
            complaints,
            pending: Vec::new(),
            offset: 0,
            opening,
            last_finding: None,
        })
    }

    /// Makes the cut that [`Self::fill`] would make, if the end of the stretch is enough to show it.
    fn skip(&mut self) -> Option<Content> {
        let mut file = self.reader.as_ref().and(self.plain_file.clone())?;
        let end = self.offset + (self.pending.len() + self.pending.len().max(STRETCH_BYTES)) as u64;
        let rest = TAIL_BYTES.into_iter().find_map(|length| {
            let mut tail = vec![0; length];
            file.read_exact_at(&mut tail, end - length as u64).ok()?;
            sequence::last_opening_line(&tail).map(|boundary| tail.split_off(boundary))
        })?;
        file.seek(SeekFrom::Start(end)).ok()?;
        let range = self.offset..end - rest.len() as u64;
        self.offset = range.end;
        self.pending = rest;
        Some(Content::Unread(file, range))
    }

    fn read(&mut self) -> Option<Content> {
        let length = self.fill();
        if length == 0 {
            return self.last_finding.take().map(Content::Faulty);
        }
        self.offset += length as u64;
        let rest = self.pending.split_off(length);
        Some(Content::Read(std::mem::replace(&mut self.pending, rest)))
    }

    /// Reads until there is a place to cut, and gives it.
    fn fill(&mut self) -> usize {
        while let Some(reader) = &mut self.reader {
            // The pending text doubles, so that a long object is searched a bounded number of times.
            let wanted = self.pending.len().max(STRETCH_BYTES);
            let reserved = self.pending.try_reserve_exact(wanted).map_err(io::Error::from);
            let outcome = reserved.and_then(|()| reader.take(wanted as u64).read_to_end(&mut self.pending));
            let opening_bytes = self.pending.len().min(OPENING_BYTES);
            let opening = self.opening.get_or_insert_with(|| self.pending[..opening_bytes].to_vec());
            self.last_finding = match outcome {
                Ok(length) if length < wanted => {
                    sequence::is_unclosed_array(opening, &self.pending).then(self.complaints.unclosed_array)
                }
                Ok(_) => match sequence::last_boundary(&self.pending) {
                    Some(boundary) => return boundary,
                    None if self.pending.len() < limits::EVENT_BYTES => continue,
                    None => {
                        self.pending.clear();
                        Some(self.too_large())
                    }
                },
                Err(error) => Some(Finding::unreadable(error)),
            };
            self.reader = None;
        }
        self.pending.len()
    }

    fn too_large(&self) -> Finding {
        let message = format!(
            "{} is larger than the limit of {} MiB; the rest of this input was not read",
            self.complaints.object,
            limits::EVENT_BYTES >> 20
        );
        Finding::new(Code::InputLimitExceeded, message)
    }
}

impl Iterator for Stretches {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        let is_first = self.offset == 0;
        let content = self.skip().or_else(|| self.read())?;
        Some(Piece::Stretch(Stretch {
            path: Arc::clone(&self.path),
            encoding: self.encoding,
            is_first,
            content,
        }))
    }
}
