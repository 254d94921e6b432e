//! The directory provider of source texts.

use std::collections::BTreeMap;
use std::io::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

use crate::limits;
use crate::validate::SourceProvider;

/// Maps namespaces to directories, and reads a unit's `name` below one.
///
/// It never reads a name that is absolute, has a `..` segment, ends in `/` or links out of the directory.
///
/// ```
/// let sources = sqllr_batch::DirectorySources::new().with("repo", ".")?;
/// let validator = sqllr_batch::Validator::new().sources(sources).require_sources(true);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct DirectorySources {
    directories: BTreeMap<String, PathBuf>,
}

impl DirectorySources {
    /// A provider without any namespace.
    pub fn new() -> Self {
        Self::default()
    }

    /// Looks for the units of `namespace` in `directory`.
    ///
    /// # Errors
    ///
    /// `directory` is not a directory, or the namespace already has one.
    pub fn with(mut self, namespace: impl Into<String>, directory: impl AsRef<Path>) -> Result<Self> {
        let directory = directory.as_ref().canonicalize()?;
        if !directory.is_dir() {
            return Err(ErrorKind::NotADirectory.into());
        }
        match self.directories.insert(namespace.into(), directory) {
            Some(_) => Err(Error::new(ErrorKind::AlreadyExists, "the namespace already has a directory")),
            None => Ok(self),
        }
    }
}

impl SourceProvider for DirectorySources {
    fn read(&self, namespace: &str, name: &str) -> Result<Vec<u8>> {
        let refuse = |reason: &str| Error::new(ErrorKind::NotFound, reason);
        let directory = self
            .directories
            .get(namespace)
            .ok_or_else(|| refuse("no directory is given for its namespace"))?;
        if name.starts_with('/') || name.ends_with('/') || name.split('/').any(|segment| segment == "..") {
            return Err(refuse("a name that is absolute, has a `..` segment or ends in `/` is never read"));
        }
        let path = directory.join(name).canonicalize()?;
        if !path.starts_with(directory) {
            return Err(refuse("its name links out of the directory"));
        }
        match path.metadata()? {
            metadata if !metadata.is_file() => Err(refuse("its name is not that of a regular file")),
            metadata if metadata.len() > limits::DOCUMENT_BYTES => Err(ErrorKind::FileTooLarge.into()),
            _ => std::fs::read(path),
        }
    }
}
