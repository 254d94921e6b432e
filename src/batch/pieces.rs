//! From found files to pieces of work, each of which holds one document or a run of lines.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::discover::{Found, is_bundle};
use super::lines::{Chunk, Lines, Stream, documents_of};
use super::read::{self, Mmap};
use super::{compression, display, unreadable};
use crate::finding::Finding;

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
    /// Whole events, from this line and column on.
    Stretch {
        path: Arc<Path>,
        line: u64,
        column: u64,
        bytes: Vec<u8>,
    },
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
            Self::Whole { bytes, .. } | Self::Stretch { bytes, .. } => bytes.len() as u64,
            Self::Lines { chunk, .. } => chunk.len() as u64,
            Self::Problem { .. } | Self::Other => 0,
        }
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
                let (origin, before) =
                    (|number| Origin::new(&path, Some(first_line + number)), results.len());
                results
                    .extend(documents_of(&chunk).map(|(number, _, bytes)| work(origin(number), Ok(bytes))));
                if !chunk.is_intact() {
                    results.truncate(before);
                    results.push(work(origin(0), Err(read::truncated())));
                }
            }
            Self::Stretch { path, line, column, bytes } => results
                .push(work(Origin { path: &path, line: Some(line), indentation: column - 1 }, Ok(&bytes))),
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
    let bundle = |path: &Path, (lines, is_seekable): (Lines, bool)| {
        Opened::Bundle(Bundle {
            path: path.into(),
            lines: Some(lines),
            next_line: 1,
            offset: is_seekable.then_some(0),
        })
    };
    let (outcome, path) = match found {
        Found::Other => return Opened::Single(Piece::Other),
        Found::File { path, size } if !is_bundle(&path) => return Opened::Single(Piece::File { path, size }),
        Found::File { path, .. } => {
            (Lines::of_file(&path, mmap).map(|lines| bundle(&path, lines)).map_err(unreadable), path)
        }
        Found::Problem(path, finding) => (Err(finding), path),
        Found::Stream(path) => {
            let outcome =
                compression::open(&path).map(Stream::new).map_err(unreadable).and_then(|mut stream| {
                    Ok(match if is_bundle(&path) { None } else { stream.take_one_document()? } {
                        Some(bytes) => Opened::Single(Piece::Whole { path: path.as_path().into(), bytes }),
                        None => bundle(&path, (Lines::Streamed(stream), false)),
                    })
                });
            (outcome, path)
        }
    };
    outcome
        .unwrap_or_else(|finding| Opened::Single(Piece::Problem { path: path.into(), line: None, finding }))
}

struct Bundle {
    path: Arc<Path>,
    /// `None` after an error.
    lines: Option<Lines>,
    next_line: u64,
    offset: Option<u64>,
}

impl Iterator for Bundle {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        let (path, first_line, offset) = (Arc::clone(&self.path), self.next_line, self.offset);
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
