//! From found files to pieces of work, each of which holds one document or a run of lines.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compression::{self, Compression};
use super::discover::{Found, is_bundle};
use super::display;
use super::lines::{Chunk, Lines, Stream, documents_of};
use super::read::{self, Mmap};
use super::sequences::Stretch;
use crate::finding::Finding;
use crate::text::{self, Text};

/// A guess at how much a compressed document grows.
const INFLATION: u64 = 8;

/// No piece counts for more, so that the weights of many cannot overflow.
const HEAVIEST: u64 = u64::MAX >> 16;

/// Where a document is.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'p> {
    pub path: &'p Path,
    /// Its line, in a file of one document a line.
    pub line: Option<u64>,
    /// How many characters stand before it on that line.
    pub indentation: u64,
}

impl<'p> Origin<'p> {
    pub(crate) fn new(path: &'p Path, line: Option<u64>) -> Self {
        Self { path, line, indentation: 0 }
    }

    pub(crate) fn file(path: &'p Path) -> Self {
        Self::new(path, None)
    }

    /// `path`, or `path:line`.
    pub(crate) fn name(self) -> String {
        display(self.path) + &self.line.map(|line| format!(":{line}")).unwrap_or_default()
    }
}

pub(crate) enum Piece {
    /// One document, not yet read.
    File {
        path: PathBuf,
        size: u64,
    },
    /// One document from a stream.
    Whole {
        path: Arc<Path>,
        bytes: Vec<u8>,
    },
    /// `offset` is the chunk's place in the file, if it can be read from there again.
    Lines {
        path: Arc<Path>,
        first_line: u64,
        offset: Option<u64>,
        chunk: Chunk,
    },
    /// Whole JSON objects of a sequence.
    Stretch(Stretch),
    Problem {
        path: Arc<Path>,
        line: Option<u64>,
        finding: Finding,
    },
    /// A file that is only counted.
    Other,
}

impl Piece {
    /// How many bytes of input it stands for.
    pub(crate) fn size(&self) -> u64 {
        match self {
            Self::File { size, .. } => *size,
            Self::Whole { bytes, .. } => bytes.len() as u64,
            Self::Stretch(stretch) => stretch.size(),
            Self::Lines { chunk, .. } => chunk.len() as u64,
            Self::Problem { .. } | Self::Other => 0,
        }
    }

    /// About how many bytes of memory it takes while it is worked on.
    pub(super) fn weight(&self) -> u64 {
        let is_compressed = matches!(self, Self::File { path, .. } if Compression::of_name(path).is_some());
        let growth = if is_compressed { INFLATION } else { 1 };
        self.size().saturating_mul(growth).min(HEAVIEST)
    }

    /// Like [`Piece::process`], but it decodes the text, and also gives the size of its bytes.
    pub(crate) fn process_text<R>(
        self,
        mmap: Mmap,
        work: &impl Fn(Origin<'_>, Result<(Text<'_>, u64), Finding>) -> R,
        results: &mut Vec<R>,
    ) {
        let saved_in = if let Self::Stretch(stretch) = &self { Some(stretch.encoding) } else { None };
        let decode_and_work = |origin: Origin<'_>, bytes: Result<&[u8], Finding>| {
            let decoded = bytes.and_then(|bytes| {
                let text = match saved_in {
                    Some(encoding) => encoding.text_of(bytes),
                    None => text::decode(bytes).map_err(Finding::unreadable)?,
                };
                Ok((text, bytes.len() as u64))
            });
            work(origin, decoded)
        };
        self.process(mmap, &decode_and_work, results);
    }

    /// Calls `work` for each document, or with the reason why it could not be read.
    pub(crate) fn process<R>(
        self,
        mmap: Mmap,
        work: &impl Fn(Origin<'_>, Result<&[u8], Finding>) -> R,
        results: &mut Vec<R>,
    ) {
        match self {
            Self::File { path, size } => {
                let origin = Origin::file(&path);
                let outcome = read::with_file(&path, size, mmap, |bytes| work(origin, Ok(bytes)));
                results.push(outcome.unwrap_or_else(|finding| work(origin, Err(finding))));
            }
            Self::Whole { path, bytes } => results.push(work(Origin::file(&path), Ok(&bytes))),
            Self::Lines { path, first_line, chunk, .. } => {
                let origin = |number| Origin::new(&path, Some(first_line + number));
                let before = results.len();
                results.extend(documents_of(&chunk).map(|line| work(origin(line.index), Ok(line.bytes))));
                if let Err(finding) = chunk.ensure_intact() {
                    results.truncate(before);
                    results.push(work(origin(0), Err(finding)));
                }
            }
            Self::Stretch(stretch) => results.push(stretch.process(work)),
            Self::Problem { path, line, finding } => {
                results.push(work(Origin::new(&path, line), Err(finding)))
            }
            Self::Other => {}
        }
    }
}

pub(crate) fn pieces(
    found: impl Iterator<Item = Found> + Send,
    mmap: Mmap,
) -> impl Iterator<Item = Piece> + Send {
    found.flat_map(move |found| {
        let (single, bundle) = match open(found, mmap) {
            Opened::Single(piece) => (Some(piece), None),
            Opened::Bundle(bundle) => (None, Some(bundle)),
        };
        single.into_iter().chain(bundle.into_iter().flatten())
    })
}

enum Opened {
    Single(Piece),
    Bundle(Bundle),
}

fn open(found: Found, mmap: Mmap) -> Opened {
    let (outcome, path) = match found {
        Found::Other => return Opened::Single(Piece::Other),
        Found::File { path, size } if !is_bundle(&path) => return Opened::Single(Piece::File { path, size }),
        Found::File { path, .. } => (open_bundle(&path, mmap), path),
        Found::Stream(path) => (open_stream(&path), path),
        Found::Problem(path, finding) => (Err(finding), path),
    };
    outcome
        .unwrap_or_else(|finding| Opened::Single(Piece::Problem { path: path.into(), line: None, finding }))
}

fn open_bundle(path: &Path, mmap: Mmap) -> Result<Opened, Finding> {
    let is_compressed = Compression::of_name(path).is_some()
        || Compression::of_file(path).map_err(Finding::unreadable)?.is_some();
    let bundle = if is_compressed {
        let stream = Stream::new(compression::open(path).map_err(Finding::unreadable)?);
        Bundle::new(path, Lines::Streamed(stream), None)
    } else {
        Bundle::new(path, Lines::of_plain_file(path, mmap).map_err(Finding::unreadable)?, Some(0))
    };
    Ok(Opened::Bundle(bundle))
}

fn open_stream(path: &Path) -> Result<Opened, Finding> {
    let mut stream = Stream::new(compression::open(path).map_err(Finding::unreadable)?);
    if !is_bundle(path)
        && let Some(bytes) = stream.take_one_document()?
    {
        return Ok(Opened::Single(Piece::Whole { path: path.into(), bytes }));
    }
    Ok(Opened::Bundle(Bundle::new(path, Lines::Streamed(stream), None)))
}

/// A file or stream of one document a line.
struct Bundle {
    path: Arc<Path>,
    /// `None` after an error.
    lines: Option<Lines>,
    next_line: u64,
    /// Where the next chunk is in the file, if it can be read from there again.
    offset: Option<u64>,
}

impl Bundle {
    fn new(path: &Path, lines: Lines, offset: Option<u64>) -> Self {
        Self { path: path.into(), lines: Some(lines), next_line: 1, offset }
    }
}

impl Iterator for Bundle {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        let path = Arc::clone(&self.path);
        let Self { next_line: first_line, offset, .. } = *self;
        match self.lines.as_mut()?.next_chunk().transpose()? {
            Ok(chunk) => {
                self.next_line += memchr::memchr_iter(b'\n', &chunk).count() as u64;
                self.offset = offset.map(|offset| offset + chunk.len() as u64);
                Some(Piece::Lines { path, first_line, offset, chunk })
            }
            Err(finding) => {
                self.lines = None;
                Some(Piece::Problem { path, line: Some(first_line), finding })
            }
        }
    }
}
