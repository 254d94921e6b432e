//! The lock of a staging directory. It is on a regular file in there, as NFS shares no other lock between hosts.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::display;

const LOCK_FILE: &str = "lock";

/// NFS keeps a file that was removed while open under a name that starts with this.
const NFS_REMAINS: &[u8] = b".nfs";

pub(super) struct Lock {
    _file: File,
    /// The first release locks only the directory, and must be kept out too.
    _directory: File,
}

impl Lock {
    /// Creates the directory if need be.
    pub(super) fn acquire(path: &Path) -> io::Result<Self> {
        loop {
            match fs::create_dir(path) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
                _ => {}
            }
            if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir()) {
                return Err(io::Error::other(format!("{} is in the way", display(path))));
            }
            // The run before may remove the directory at any moment until both locks are held.
            match Self::try_in(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                outcome => return outcome,
            }
        }
    }

    fn try_in(path: &Path) -> io::Result<Self> {
        let busy = || io::Error::other("another run is writing to it");
        let directory = File::open(path)?;
        // Not every file system can lock a directory.
        if let Err(TryLockError::WouldBlock) = directory.try_lock() {
            return Err(busy());
        }
        let file_path = path.join(LOCK_FILE);
        if file_path.is_symlink() {
            return Err(io::Error::other(format!("{} is in the way", display(&file_path))));
        }
        let file = File::options().write(true).create(true).truncate(false).open(&file_path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(busy()),
            other => other?,
        }
        for (held, path) in [(&directory, path), (&file, &file_path)] {
            if held.metadata()?.ino() != path.metadata()?.ino() {
                return Err(ErrorKind::NotFound.into());
            }
        }
        Ok(Self { _file: file, _directory: directory })
    }
}

/// Removes all but the lock from a staging directory.
pub(super) fn clear(path: &Path) -> io::Result<()> {
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let name = entry.file_name();
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else if name != LOCK_FILE && !name.as_encoded_bytes().starts_with(NFS_REMAINS) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// Removes a staging directory. The lock goes last, as another run may move in as soon as it is gone.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    clear(path)?;
    fs::remove_file(path.join(LOCK_FILE))?;
    fs::remove_dir(path)
}
