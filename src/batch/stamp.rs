//! How a reader learns, without writing anything, that a directory changed under it.
//!
//! An import replaces its directory's stamp twice: with the list of its changes before it makes the first, and
//! with an empty file after the last. So a reader has seen one whole state if the stamp was empty before it
//! listed the directory, and is the same file after it has read the documents.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::display;

/// Every release passes over a name with this ending, also in a glob.
pub(super) const STAMP: &str = ".keep-stamp.sqllr-tmp";

/// How the names of imported documents and of the parts of a merge start.
const PREFIXES_OF_SETS: [&str; 4] = ["ol-", "sql-", "dbt-", "part-"];

/// Whether a file of this name may be one of several that are replaced together.
pub(super) fn is_of_a_set(name: &OsStr) -> bool {
    name == STAMP || PREFIXES_OF_SETS.iter().any(|each| name.as_encoded_bytes().starts_with(each.as_bytes()))
}

#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    modified: (i64, i64),
    lists_changes: bool,
}

impl Stamp {
    fn of(directory: &Path) -> Option<Self> {
        let path = directory.join(STAMP);
        // Only opening a file makes NFS ask the server about it.
        let metadata = match File::open(&path) {
            Ok(file) => file.metadata(),
            Err(error) if error.kind() == ErrorKind::NotFound => return None,
            Err(_) => fs::metadata(&path),
        };
        metadata.ok().map(|metadata| Self {
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            lists_changes: metadata.len() > 0,
        })
    }
}

/// A directory as it was at one moment.
#[derive(PartialEq)]
pub(super) struct Sighting {
    directory: PathBuf,
    /// The device and the inode. A directory of parts is replaced as a whole.
    pub identity: (u64, u64),
    stamp: Option<Stamp>,
}

impl Sighting {
    /// An empty path is the current directory.
    pub(super) fn of(directory: &Path) -> std::io::Result<Self> {
        let directory = if directory.as_os_str().is_empty() { Path::new(".") } else { directory };
        let metadata = fs::metadata(directory)?;
        let identity = (metadata.dev(), metadata.ino());
        Ok(Self { directory: directory.to_owned(), identity, stamp: Stamp::of(directory) })
    }

    fn fault(&self) -> Option<&'static str> {
        if self.stamp.as_ref().is_some_and(|stamp| stamp.lists_changes) {
            return Some(
                "holds only part of an import, which is still running or was killed; \
                wait for it to end, or import into the directory again",
            );
        }
        let is_same = Self::of(&self.directory).is_ok_and(|now| now == *self);
        (!is_same).then_some("was written to by another run while it was being read; read it again")
    }
}

/// The directories that one walk took documents from.
#[derive(Clone, Default)]
pub(crate) struct Watch(Arc<Mutex<Vec<Sighting>>>);

impl Watch {
    pub(super) fn add(&self, sighting: Sighting) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(sighting);
    }

    /// The message for the user, if what was read so far may be a mixture of two states.
    pub(crate) fn fault(&self) -> Option<String> {
        let sightings = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let faults = sightings.iter().filter_map(|each| Some((&each.directory, each.fault()?)));
        faults.min().map(|(directory, fault)| format!("{} {fault}", display(directory)))
    }
}
