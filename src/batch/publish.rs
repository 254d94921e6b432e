//! Outputs that appear whole or not at all.
//!
//! An output is made in a hidden staging directory beside it, synced, and renamed. That directory has a
//! fixed name and holds the lock: a second run finds it held, and the run after a crash clears it.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use rustix::fs::{Advice, CWD, RenameFlags, fadvise, renameat_with};

use super::compression::Compression;
use super::lock::{self, Lock};
use super::{display, interruption};
use crate::model::Id;

/// A directory walk passes over names that end in this.
pub(super) const STAGING_SUFFIX: &str = ".sqllr-tmp";

/// A locked, empty directory that is removed when this is dropped.
pub(crate) struct Staging {
    path: PathBuf,
    lock: Option<Lock>,
}

impl Staging {
    /// `rescue` sees what a crashed run left, before it is cleared.
    pub(super) fn acquire(path: PathBuf, rescue: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<Self> {
        // An interruption must not remove what is still to be rescued.
        let lock = interruption::register(&path, || {
            let lock = Lock::acquire(&path)?;
            rescue(&path).map(|()| lock)
        })?;
        let staging = Self { path, lock: Some(lock) };
        lock::clear(&staging.path)?;
        Ok(staging)
    }

    /// Runs `step` without interruption. If it fails, the directory stays for the next run to rescue.
    pub(super) fn finish_with(mut self, step: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let lock = self.lock.take();
        interruption::unregister(&self.path, || step().map(|()| release(&self.path, lock)))
    }

    pub(super) fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }

    /// Writes a file in the staging directory, and does not sync it.
    pub(super) fn write(
        &self,
        name: impl AsRef<Path>,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> io::Result<File> {
        let mut out = BufWriter::new(interruption::uninterrupted(|| File::create_new(self.join(name)))?);
        fill(&mut out)?;
        out.into_inner().map_err(io::IntoInnerError::into_error)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if let Some(lock) = self.lock.take() {
            interruption::unregister(&self.path, || release(&self.path, Some(lock)));
        }
    }
}

fn release(path: &Path, lock: Option<Lock>) {
    if lock::remove(path).is_err() {
        // On NFS the directory is not empty until the lock's file is closed.
        drop(lock);
        _ = fs::remove_dir(path);
    }
}

pub(crate) fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// The absolute path that `path` names, through symbolic links, whether or not it exists yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Err(error), Some((parent, name))) if error.kind() == ErrorKind::NotFound => {
            let parent = resolve(&Path::new(".").join(parent))?;
            fs::read_link(path).map_or_else(|_| Ok(parent.join(name)), |target| resolve(&parent.join(target)))
        }
        (outcome, _) => outcome,
    }
}

/// The right to replace one file or one directory.
pub(crate) struct Output {
    target: PathBuf,
    staging: Staging,
    /// For a file, as its name says.
    compression: Option<Compression>,
}

const NEW: &str = "new";
const OLD: &str = "old";

impl Output {
    pub(crate) fn file(path: &Path) -> io::Result<Self> {
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => Err(ErrorKind::IsADirectory.into()),
            Ok(metadata) if !metadata.is_file() => {
                Err(io::Error::other("it is not a regular file, so it cannot be replaced whole"))
            }
            _ => Self::acquire(path),
        }
    }

    /// An existing file that keeps its compression, whatever its name.
    pub(crate) fn in_place(path: &Path) -> io::Result<Self> {
        Ok(Self { compression: Compression::of_file(path)?, ..Self::file(path)? })
    }

    /// An existing directory is replaced only if `is_ours` holds for all its entries.
    pub(crate) fn directory(path: &Path, is_ours: fn(&OsStr) -> bool) -> io::Result<Self> {
        let output = Self::acquire(path)?;
        if output.target.exists() {
            for entry in fs::read_dir(&output.target)? {
                let name = entry?.file_name();
                if !is_ours(&name) {
                    let name = display(name.as_ref());
                    return Err(io::Error::other(format!(
                        "it holds {name}, which this command did not write and would remove"
                    )));
                }
            }
        }
        interruption::uninterrupted(|| fs::create_dir(output.staging.join(NEW)))?;
        Ok(output)
    }

    fn acquire(path: &Path) -> io::Result<Self> {
        let target = resolve(path)?;
        let name = target.file_name().ok_or(ErrorKind::IsADirectory)?;
        let mut staging_name = OsString::from(".");
        // A name near the file system's limit leaves no room for the suffix.
        staging_name.push(if name.len() > 200 {
            Id::of(name.as_encoded_bytes()).to_string().into()
        } else {
            name.to_owned()
        });
        staging_name.push(STAGING_SUFFIX);
        let rescue = |left: &Path| {
            if left.join(OLD).exists() && !target.exists() {
                fs::rename(left.join(OLD), &target)
            } else {
                Ok(())
            }
        };
        Ok(Self {
            staging: Staging::acquire(target.with_file_name(staging_name), rescue)?,
            target,
            compression: Compression::of_name(path),
        })
    }

    /// A file without a name, on the output's file system.
    pub(crate) fn scratch_file(&self) -> io::Result<File> {
        interruption::uninterrupted(|| tempfile::tempfile_in(&self.staging.path))
    }

    /// Writes and syncs the new content of a file, and gives where it is until it is committed.
    pub(crate) fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<PathBuf> {
        let path = self.write_unsynced(fill)?;
        sync(&path).map(|()| path)
    }

    /// Like [`Output::write`], for a caller that syncs the file itself.
    pub(crate) fn write_unsynced(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        self.staging.write(NEW, |out| match self.compression {
            Some(compression) => compression.write(out, fill),
            None => fill(out),
        })?;
        Ok(self.staging.join(NEW))
    }

    /// Writes one file of a new directory, and does not sync it.
    pub(crate) fn write_entry(&self, name: &str, bytes: &[u8]) -> io::Result<File> {
        self.staging.write(Path::new(NEW).join(name), |out| out.write_all(bytes))
    }

    /// Like [`Output::write_entry`], but the disk starts on it at once, so that a later sync is short.
    pub(crate) fn write_part(&self, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
        let file = self.write_entry(name, bytes)?;
        // Linux answers this advice by starting to write the pages out. If it does not, the sync does.
        _ = fadvise(&file, 0, None, Advice::DontNeed);
        Ok(self.staging.join(NEW).join(name))
    }

    pub(crate) fn rename_entry(&self, entry: &Path, name: &str) -> io::Result<()> {
        interruption::uninterrupted(|| fs::rename(entry, entry.with_file_name(name)))
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        let new = self.staging.join(NEW);
        let old = self.target.metadata().ok();
        if let Some(old) = &old {
            fs::set_permissions(&new, old.permissions())?;
        }
        sync(&new)?;
        interruption::uninterrupted(|| match old {
            Some(old) if old.is_dir() => self.exchange(&new),
            _ => fs::rename(&new, &self.target),
        })?;
        self.target.parent().map_or(Ok(()), sync)
    }

    /// Where the file system cannot swap two names, the old directory is moved aside for a moment.
    fn exchange(&self, new: &Path) -> io::Result<()> {
        if renameat_with(CWD, new, CWD, &self.target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
        let aside = self.staging.join(OLD);
        fs::rename(&self.target, &aside)?;
        fs::rename(new, &self.target).inspect_err(|_| _ = fs::rename(&aside, &self.target))
    }
}
