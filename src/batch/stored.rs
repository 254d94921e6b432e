//! The inputs of a merge, listed so that each document can be read again. Streams are spooled.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::lines::documents_of;
use super::pieces::{Origin, Piece};
use super::read::{self, Mmap};
use crate::finding::Finding;
use crate::merge::MergeInputs;

enum Location {
    File { size: u64 },
    InFile(Range<u64>),
    InSpool(Range<u64>),
    Nowhere(Box<Finding>),
}

struct Entry {
    path: Arc<Path>,
    line: Option<u64>,
    location: Location,
}

pub(crate) struct Stored<'p> {
    entries: Vec<Entry>,
    spool: File,
    mmap: Mmap,
    pub other_files: u64,
    /// Told of each read.
    on_read: &'p (dyn Fn(u64) + Sync),
}

impl<'p> Stored<'p> {
    /// `spool` is an empty file without a name. An error is a failure to write to it.
    pub(crate) fn new(
        pieces: impl Iterator<Item = Piece>,
        mmap: Mmap,
        mut spool: File,
        on_read: &'p (dyn Fn(u64) + Sync),
    ) -> io::Result<Self> {
        let mut entries = Vec::new();
        let mut other_files = 0;
        let mut append =
            |bytes: &[u8]| spool.stream_position().and_then(|start| spool.write_all(bytes).map(|()| start));
        for piece in pieces {
            match piece {
                Piece::Other => other_files += 1,
                Piece::File { path, size } => {
                    entries.push(Entry { path: path.into(), line: None, location: Location::File { size } })
                }
                Piece::Problem { path, line, finding } => {
                    entries.push(Entry { path, line, location: Location::Nowhere(finding.into()) })
                }
                Piece::Stretch(_) => unreachable!("only the events of an import are cut into stretches"),
                Piece::Whole { path, bytes } => {
                    let start = append(&bytes)?;
                    entries.push(Entry {
                        path,
                        line: None,
                        location: Location::InSpool(start..start + bytes.len() as u64),
                    });
                }
                Piece::Lines { path, first_line, offset, chunk } => {
                    let base = offset.map_or_else(|| append(&chunk), Ok)?;
                    let locate = if offset.is_some() { Location::InFile } else { Location::InSpool };
                    entries.extend(documents_of(&chunk).map(|line| {
                        let start = base + line.offset as u64;
                        Entry {
                            path: Arc::clone(&path),
                            line: Some(first_line + line.index),
                            location: locate(start..start + line.bytes.len() as u64),
                        }
                    }));
                }
            }
        }
        Ok(Self { entries, spool, mmap, other_files, on_read })
    }

    pub(crate) fn origin(&self, input: usize) -> Origin<'_> {
        Origin::new(&self.entries[input].path, self.entries[input].line)
    }

    /// The size of an input as it is stored.
    pub(crate) fn size(&self, input: usize) -> u64 {
        match &self.entries[input].location {
            Location::File { size } => *size,
            Location::InFile(range) | Location::InSpool(range) => range.end - range.start,
            Location::Nowhere(_) => 0,
        }
    }
}

impl MergeInputs for Stored<'_> {
    fn count(&self) -> usize {
        self.entries.len()
    }

    fn name(&self, input: usize) -> String {
        self.origin(input).name()
    }

    fn read<T>(&self, input: usize, then: impl FnOnce(&[u8]) -> T) -> Result<T, Finding> {
        let Entry { path, location, .. } = &self.entries[input];
        (self.on_read)(self.size(input));
        match location {
            Location::File { size } => read::with_file(path, *size, self.mmap, then),
            Location::InFile(range) => read::with_range(
                File::open(path).map_err(Finding::unreadable)?,
                path,
                range.clone(),
                self.mmap,
                then,
            ),
            Location::InSpool(range) => {
                read::with_range(&self.spool, Path::new(""), range.clone(), self.mmap, then)
            }
            Location::Nowhere(finding) => Err(Finding::clone(finding)),
        }
    }
}
