//! Cuts files of events into stretches that hold whole events, without holding all of a file.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::compression::{self, Compression};
use super::discover::{Found, holds_json};
use super::pieces::Piece;
use super::unreadable;
use crate::finding::Finding;
use crate::json::encoding::Encoding;
use crate::json::locate::LineCounter;
use crate::json::sequence;
use crate::limits;
use crate::registry::codes::Code;

const STRETCH_BYTES: usize = 512 << 10;

/// Whether a directory yields a file: by its ending, or because it starts as events do.
pub(crate) fn holds_events(path: &Path) -> bool {
    let starts_as_events = || {
        let mut start = Vec::new();
        open(path).ok()?.take(256).read_to_end(&mut start).ok()?;
        let object = start[sequence::skip_separators(&start, 0)..].strip_prefix(b"{")?;
        object.trim_ascii_start().starts_with(b"\"").then_some(())
    };
    holds_json(path) || (path.is_file() && starts_as_events().is_some())
}

/// The file's text as UTF-8, whatever its compression and encoding.
fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    let (mut reader, mut start) = (compression::open(path)?, Vec::new());
    reader.by_ref().take(4).read_to_end(&mut start)?;
    let encoding = Encoding::detect(&start);
    let mut reader = io::Cursor::new(start).chain(reader);
    Ok(match encoding {
        Encoding::Utf8 => Box::new(reader),
        Encoding::Utf8WithMark => reader.read_exact(&mut [0; 3]).map(|()| Box::new(reader))?,
        Encoding::Utf16 { big_endian } => {
            let encoding = if big_endian { encoding_rs::UTF_16BE } else { encoding_rs::UTF_16LE };
            Box::new(encoding_rs_io::DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(reader))
        }
        Encoding::Utf32 => return Err(io::Error::other("the text is UTF-32; save it as UTF-8")),
    })
}

/// A small plain file is left for a worker to read. Its bytes may then need re-encoding.
pub(crate) fn pieces(found: impl Iterator<Item = Found> + Send) -> impl Iterator<Item = Piece> + Send {
    found.flat_map(|found| -> Box<dyn Iterator<Item = Piece> + Send> {
        let piece = match found {
            Found::Other => Piece::Other,
            Found::Problem(path, finding) => Piece::Problem { path: path.into(), line: None, finding },
            Found::File { path, size }
                if size <= STRETCH_BYTES as u64 && Compression::of_name(&path).is_none() =>
            {
                Piece::File { path, size }
            }
            Found::File { path, .. } | Found::Stream(path) => match open(&path) {
                Ok(reader) => return Box::new(Stretches::new(path.into(), reader)),
                Err(error) => Piece::Problem { path: path.into(), line: None, finding: unreadable(error) },
            },
        };
        Box::new(std::iter::once(piece))
    })
}

/// The finding for a text that opens an array and does not close it, given its first and last stretch.
pub(crate) fn unclosed_array(first: &[u8], last: &[u8]) -> Option<Finding> {
    let opens = first
        .trim_ascii_start()
        .strip_prefix(b"[")
        .is_some_and(|rest| matches!(rest.trim_ascii_start().first(), None | Some(b'{')));
    let is_cut_between_events = opens && matches!(last.trim_ascii_end().last(), Some(b'[' | b',' | b'}'));
    is_cut_between_events.then(|| {
        Finding::new(Code::ImportInvalidEvent, "the array of events is cut off: it has no closing bracket")
    })
}

struct Stretches {
    path: Arc<Path>,
    /// `None` once it has ended or failed.
    reader: Option<Box<dyn Read + Send>>,
    pending: Vec<u8>,
    /// The line and column of the first pending byte.
    place: (u64, u64),
    /// The first bytes of the text.
    opening: Option<Vec<u8>>,
    last_finding: Option<Finding>,
}

impl Stretches {
    fn new(path: Arc<Path>, reader: Box<dyn Read + Send>) -> Self {
        Self {
            path,
            reader: Some(reader),
            pending: Vec::new(),
            place: (1, 1),
            opening: None,
            last_finding: None,
        }
    }

    /// Reads until there is a place to cut, and gives it.
    fn fill(&mut self) -> usize {
        while let Some(reader) = &mut self.reader {
            // The pending text doubles, so that a long event is searched a bounded number of times.
            let wanted = self.pending.len().max(STRETCH_BYTES);
            let outcome = self
                .pending
                .try_reserve_exact(wanted)
                .map_err(io::Error::from)
                .and_then(|()| reader.take(wanted as u64).read_to_end(&mut self.pending));
            let opening =
                self.opening.get_or_insert_with(|| self.pending[..self.pending.len().min(256)].to_vec());
            self.last_finding = match outcome {
                Ok(length) if length < wanted => unclosed_array(opening, &self.pending),
                Ok(_) => match sequence::last_boundary(&self.pending) {
                    Some(boundary) => return boundary,
                    None if self.pending.len() < limits::EVENT_BYTES => continue,
                    None => {
                        self.pending.clear();
                        let message = format!(
                            "an event is larger than the limit of {} MiB; the rest of this input was not read",
                            limits::EVENT_BYTES >> 20
                        );
                        Some(Finding::new(Code::InputLimitExceeded, message))
                    }
                },
                Err(error) => Some(unreadable(error)),
            };
            self.reader = None;
        }
        self.pending.len()
    }
}

impl Iterator for Stretches {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        let (length, path, (line, column)) = (self.fill(), Arc::clone(&self.path), self.place);
        if length == 0 {
            return self.last_finding.take().map(|finding| Piece::Problem {
                path,
                line: Some(line),
                finding,
            });
        }
        let rest = self.pending.split_off(length);
        let bytes = std::mem::replace(&mut self.pending, rest);
        self.place = match LineCounter::new(&bytes).advance_to(length) {
            (1, columns) => (line, column + columns - 1),
            (lines, column) => (line + lines - 1, column),
        };
        Some(Piece::Stretch { path, line, column, bytes })
    }
}
