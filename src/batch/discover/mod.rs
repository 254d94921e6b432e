//! From arguments to files. Directories and globs are walked in sorted order.

mod ahead;
mod glob;
mod walk;

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use super::compression::Compression;
use super::stamp::Watch;
use crate::finding::Finding;
pub(crate) use glob::{root_of, would_yield};

/// Says whether a directory yields a file.
pub(crate) type Accept = fn(&Path) -> bool;

pub(crate) enum Found {
    File {
        path: PathBuf,
        size: u64,
    },
    /// Standard input or a named pipe, which can be read only once.
    Stream(PathBuf),
    /// A file in a directory that is not of a kind that the command reads.
    Other,
    Problem(PathBuf, Finding),
}

impl Found {
    #[cfg(feature = "sql")]
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::File { path, .. } | Self::Stream(path) | Self::Problem(path, _) => Some(path),
            Self::Other => None,
        }
    }

    pub(crate) fn size(&self) -> u64 {
        if let Self::File { size, .. } = self { *size } else { 0 }
    }
}

/// The ending that says what a file holds, in lower case and behind that of any compression.
pub(crate) fn ending(path: &Path) -> Option<String> {
    let inner = if Compression::of_name(path).is_some() { Path::new(path.file_stem()?) } else { path };
    Some(inner.extension()?.to_string_lossy().to_ascii_lowercase())
}

/// The commonest case, which is told without taking the path apart.
fn is_plain_json(path: &Path) -> bool {
    matches!(path.as_os_str().as_encoded_bytes().strip_suffix(b".json"), Some([.., last]) if *last != b'/')
}

pub(crate) fn is_bundle(path: &Path) -> bool {
    !is_plain_json(path) && matches!(ending(path).as_deref(), Some("ndjson" | "jsonl"))
}

pub(crate) fn holds_json(path: &Path) -> bool {
    if is_plain_json(path) {
        return true;
    }
    match ending(path).as_deref() {
        Some(ending) => ["json", "ndjson", "jsonl"].contains(&ending),
        None => Compression::of_name(path).is_some(),
    }
}

pub(crate) fn discover(arguments: &[PathBuf], accept: Accept) -> impl Iterator<Item = Found> + Send + use<> {
    ahead::Discovery::new(arguments, accept, Watch::default())
}

/// Finds documents, and notes in `watch` the directories that another run may change.
pub(crate) fn documents(arguments: &[PathBuf], watch: &Watch) -> impl Iterator<Item = Found> + Send + use<> {
    ahead::Discovery::new(arguments, holds_json, watch.clone())
}

#[cfg(feature = "sql")]
pub(crate) fn discover_one(argument: &Path, accept: Accept) -> impl Iterator<Item = Found> + Send + use<> {
    discover(&[argument.to_owned()], accept)
}

/// A pipe in a directory is refused, as opening it would wait for ever.
pub(crate) fn regular_size(metadata: Metadata) -> io::Result<u64> {
    if metadata.is_file() {
        Ok(metadata.len())
    } else {
        Err(io::Error::other("it is a pipe or a device, not a regular file"))
    }
}
