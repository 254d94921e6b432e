//! The changes that an import has decided on. Once they are in the [stamp](super::stamp), they will be made:
//! by this import, or if it is killed by the next.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use rustix::fs::{AtFlags, renameat, unlinkat};
use rustix::io::Errno;

use super::display;
use super::stamp::STAMP;

#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Journal {
    /// The files to move out of the staging directory.
    pub staged: Vec<String>,
    /// The files to remove.
    pub retired: Vec<String>,
}

impl Journal {
    /// Makes the changes that a killed import has left undone, if there are any.
    pub(super) fn resume(directory: &Path, staging: &Path) -> io::Result<()> {
        let path = directory.join(STAMP);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            other => other?,
        };
        if bytes.is_empty() {
            return Ok(());
        }
        let Some(journal) = serde_json::from_slice(&bytes).ok().filter(Self::has_plain_names) else {
            return Err(io::Error::other(format!(
                "{} is damaged or of a later release, so the import that left it cannot be finished; \
                delete it, and import that input again",
                display(&path)
            )));
        };
        journal.carry_out(directory, staging)
    }

    fn has_plain_names(&self) -> bool {
        self.staged.iter().chain(&self.retired).all(|name| !name.contains('/'))
    }

    /// The point of no return. The staged files must be on the disk by now.
    pub(super) fn publish(&self, directory: &Path, staging: &Path) -> io::Result<()> {
        replace_stamp(directory, staging, &serde_json::to_vec(self)?)
    }

    /// It can be repeated, as a file that is missing was moved or removed before.
    ///
    /// One thread does it all, as the kernel lets only one at a time move a file between directories.
    pub(super) fn carry_out(&self, directory: &Path, staging: &Path) -> io::Result<()> {
        let unless_done = |outcome| if outcome == Err(Errno::NOENT) { Ok(()) } else { outcome };
        let (from, to) = (File::open(staging)?, File::open(directory)?);
        // No change may reach the disk before the journal does, nor the empty stamp before the changes.
        to.sync_all()?;
        for name in &self.staged {
            unless_done(renameat(&from, name.as_str(), &to, name.as_str()))?;
        }
        for name in &self.retired {
            unless_done(unlinkat(&to, name.as_str(), AtFlags::empty()))?;
        }
        to.sync_all()?;
        replace_stamp(directory, staging, b"")?;
        to.sync_all()
    }
}

fn replace_stamp(directory: &Path, staging: &Path, content: &[u8]) -> io::Result<()> {
    let new = staging.join(STAMP);
    fs::write(&new, content)?;
    super::publish::sync(&new)?;
    fs::rename(new, directory.join(STAMP))
}
