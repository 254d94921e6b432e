//! An importer's output directory, in which a run replaces some files and leaves the rest.
//!
//! Every new file is staged and synced before the first is renamed, so a failed write changes nothing.
//! After a crash among the renames, the next run finishes them from the [journal](super::journal).

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;

use rustix::fs::{Mode, OFlags, openat};

use super::interruption;
use super::journal::Journal;
use super::publish::{STAGING_SUFFIX, Staging, sync};

/// Past this many files, one sync of the file system is quicker than one for each.
const SYNCED_SINGLY: usize = 64;

/// Each time that this much more is staged, the disk is set to work, so that the last sync has little to wait for.
const EARLY_SYNC_BYTES: u64 = 32 << 20;

pub(crate) struct StateDirectory {
    path: PathBuf,
    /// It is open from the start, as a sync reports the writes that have failed since the opening.
    directory: File,
    staging: Staging,
    /// Names are looked up from here, which spares each file a walk along the whole path.
    staging_directory: File,
    staged_bytes: AtomicU64,
    early_sync: Mutex<Option<JoinHandle<io::Result<()>>>>,
}

impl StateDirectory {
    /// Creates the directory if need be, and locks it.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(path)?;
        let staging = Staging::acquire(path.join(STAGING_SUFFIX), |left| Journal::resume(path, left))?;
        Ok(Self {
            path: path.to_owned(),
            directory: File::open(path)?,
            staging_directory: File::open(staging.join(""))?,
            staging,
            staged_bytes: AtomicU64::new(0),
            early_sync: Mutex::new(None),
        })
    }

    pub(crate) fn path_of(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// The names of the `.json` files directly in it, sorted.
    pub(crate) fn names(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.path)? {
            names.extend(entry?.file_name().into_string().ok().filter(|name| name.ends_with(".json")));
        }
        names.sort_unstable();
        Ok(names)
    }

    /// Holds a file's new content until [`StateDirectory::commit`]. Any thread may call this, once a name.
    pub(crate) fn stage(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let create = || openat(&self.staging_directory, name, flags, Mode::from_raw_mode(0o666));
        File::from(interruption::uninterrupted(create)?).write_all(bytes)?;

        let size = bytes.len() as u64;
        let before = self.staged_bytes.fetch_add(size, Ordering::Relaxed);
        if before % EARLY_SYNC_BYTES + size >= EARLY_SYNC_BYTES && before > size * SYNCED_SINGLY as u64 {
            self.start_early_sync()?;
        }
        Ok(())
    }

    /// Takes back what [`StateDirectory::stage`] was given.
    #[cfg(feature = "sql")]
    pub(crate) fn unstage(&self, name: &str) -> io::Result<()> {
        let path = self.staging.join(name);
        self.staged_bytes.fetch_sub(path.metadata()?.len(), Ordering::Relaxed);
        fs::remove_file(path)
    }

    pub(crate) fn staged_bytes(&self) -> u64 {
        self.staged_bytes.load(Ordering::Relaxed)
    }

    /// Does nothing while one is running. The error is that of the one before.
    fn start_early_sync(&self) -> io::Result<()> {
        let mut running = self.early_sync.lock().unwrap_or_else(PoisonError::into_inner);
        running.take_if(|sync| sync.is_finished()).map_or(Ok(()), outcome_of)?;
        // It only saves time, so the run goes on without a descriptor or a thread for it.
        if running.is_none()
            && let Ok(directory) = self.directory.try_clone()
        {
            *running = std::thread::Builder::new().spawn(move || sync_file_system(&directory)).ok();
        }
        Ok(())
    }

    /// Puts the files of `staged` in place, then removes those of `retired`.
    pub(crate) fn commit(self, staged: Vec<String>, retired: Vec<String>) -> io::Result<()> {
        self.early_sync.into_inner().unwrap_or_else(PoisonError::into_inner).map_or(Ok(()), outcome_of)?;
        if staged.is_empty() && retired.is_empty() {
            return Ok(());
        }
        if staged.len() <= SYNCED_SINGLY {
            staged.iter().try_for_each(|name| sync(&self.staging.join(name)))?;
            self.staging_directory.sync_all()?;
        } else {
            sync_file_system(&self.directory)?;
        }
        let journal = Journal { staged, retired };
        let staging_path = self.staging.join("");
        self.staging.finish_with(|| {
            journal.publish(&self.path, &staging_path)?;
            journal.carry_out(&self.path, &staging_path)
        })
    }
}

/// A failed write is reported to one sync only, so no outcome may be left unread.
fn outcome_of(sync: JoinHandle<io::Result<()>>) -> io::Result<()> {
    sync.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(target_os = "linux")]
fn sync_file_system(directory: &File) -> io::Result<()> {
    Ok(rustix::fs::syncfs(directory)?)
}

#[cfg(not(target_os = "linux"))]
fn sync_file_system(_: &File) -> io::Result<()> {
    rustix::fs::sync();
    Ok(())
}
