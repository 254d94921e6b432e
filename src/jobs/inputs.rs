//! The files that a job reads.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Mmap;
use super::error::{Error, Result};
use super::reporter::read_option_file;
use crate::batch::discover::{self, Accept, Found};
use crate::batch::pieces::{self, Piece};
use crate::batch::stamp::Watch;
use crate::batch::{display, publish};
use crate::text;

const STANDARD_INPUT: &str = "-";

/// Files, directories and globs, in the order in which they are read. `-` is standard input.
///
/// A directory yields, at any depth and in sorted order, the files whose endings the job knows. Files may be
/// compressed with gzip or zstd. An input that cannot be read becomes a finding when the job runs.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub(super) paths: Vec<PathBuf>,
    pub(super) mmap: Mmap,
    /// How many lists of inputs were read from standard input.
    lists_from_stdin: usize,
}

impl Inputs {
    /// These inputs.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), mmap: Mmap::Auto, lists_from_stdin: 0 }
    }

    /// Adds the inputs that the file `list` names, one a line or each ended by NUL.
    ///
    /// # Errors
    ///
    /// The list cannot be read, or there is still no input.
    pub fn listed_in(mut self, list: impl AsRef<Path>) -> Result<Self, Error> {
        let list = list.as_ref();
        let unreadable =
            |cause| Error::input(format_args!("cannot read the list {}: {cause}", display(list)));
        self.paths.extend(names_in(list).map_err(unreadable)?);
        self.lists_from_stdin += usize::from(list == STANDARD_INPUT);
        if self.paths.is_empty() {
            return Err(Error::input(format_args!("there is no input: the list {} is empty", display(list))));
        }
        Ok(self)
    }

    /// Says which files are mapped into memory rather than read.
    #[must_use]
    pub fn mmap(self, mmap: Mmap) -> Self {
        Self { mmap, ..self }
    }

    /// Every job starts with this.
    pub(super) fn ensure_usable(&self) -> Result<()> {
        if self.paths.is_empty() {
            return Err(Error::options("there is no input"));
        }
        ensure_stdin_is_read_once(&[self])
    }

    pub(super) fn found(&self, accept: Accept) -> impl Iterator<Item = Found> + Send {
        discover::discover(&self.paths, accept)
    }

    /// Once they are read, [`ensure_whole`] must be asked about `watch`.
    pub(super) fn documents(&self, watch: &Watch) -> impl Iterator<Item = Piece> + Send + use<> {
        pieces::pieces(discover::documents(&self.paths, watch), self.mmap)
    }

    /// Refuses an output that this run or the next would read as an input.
    ///
    /// For an output directory, `entry` is a name such as its files have.
    pub(super) fn ensure_apart(&self, output: &Path, entry: Option<&str>, accept: Accept) -> Result<()> {
        let target = publish::resolve(output).map_err(Error::cannot_write(output))?;
        let written = entry.map_or_else(|| target.clone(), |entry| target.join(entry));
        for input in self.paths.iter().filter(|input| *input != STANDARD_INPUT) {
            let Ok(root) = Path::new(".").join(discover::root_of(input)).canonicalize() else { continue };
            if root.starts_with(&target) {
                return Err(Error::options(format_args!(
                    "the input {} is the output, or lies inside it; write to another name",
                    display(input)
                )));
            }
            if written.strip_prefix(&root).is_ok_and(|below| discover::would_yield(input, below, accept)) {
                return Err(Error::options(format_args!(
                    "the output {} lies inside the input {}, so a run would read it back; write it elsewhere",
                    display(output),
                    display(input)
                )));
            }
        }
        Ok(())
    }
}

/// Refuses documents that may be partly from before another run's changes, and partly from after them.
pub(super) fn ensure_whole(watch: &Watch) -> Result<()> {
    watch.fault().map_or(Ok(()), |message| Err(Error::input(message)))
}

pub(super) fn ensure_stdin_is_read_once(all: &[&Inputs]) -> Result<()> {
    let paths = all.iter().flat_map(|inputs| &inputs.paths).filter(|path| *path == STANDARD_INPUT).count();
    let lists: usize = all.iter().map(|inputs| inputs.lists_from_stdin).sum();
    if paths + lists > 1 { Err(Error::options("standard input can be read only once")) } else { Ok(()) }
}

/// File names are bytes, so none is ever guessed at.
fn names_in(list: &Path) -> Result<Vec<PathBuf>, String> {
    let bytes = read_option_file(list)?;
    // Short names between NULs can look like UTF-16, so only a byte order mark counts here.
    let is_marked = encoding_rs::Encoding::for_bom(&bytes).is_some();
    let text = if is_marked { text::to_utf8(&bytes)? } else { Cow::Borrowed(&bytes[..]) };
    let separators: &[u8] = if text.contains(&0) { b"\0" } else { b"\r\n" };
    let names = text.split(|byte| separators.contains(byte)).filter(|name| !name.trim_ascii().is_empty());
    Ok(names.map(|name| OsStr::from_bytes(name).into()).collect())
}
