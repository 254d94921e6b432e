//! Writes the result of a merge where it waits until the output is committed.

use std::io;
use std::path::{Path, PathBuf};

use crate::batch::publish::{self, Output};
use crate::batch::read;
use crate::jobs::Mmap;
use crate::jobs::error::{Error, Result};
use crate::merge::{MergeFailure, PartKey, RenderedDocument, ResultStore, Stop};
use crate::registry::codes::Code;

pub(super) struct StagedFiles<'o> {
    pub output: &'o Output,
    pub output_name: &'o Path,
    pub mmap: Mmap,
}

pub(super) struct StagedFile {
    path: PathBuf,
    pub size: u64,
}

impl StagedFiles<'_> {
    fn cannot_write(&self) -> impl Fn(io::Error) -> Error {
        Error::cannot_write(self.output_name)
    }

    /// Gives the parts their final names, which sort in their order.
    pub(super) fn number_parts(&self, parts: &[StagedFile]) -> Result<()> {
        let digits = parts.len().to_string().len().max(5);
        for (number, part) in parts.iter().enumerate() {
            let name = format!("part-{number:0digits$}.json");
            self.output.rename_entry(&part.path, &name).map_err(self.cannot_write())?;
        }
        Ok(())
    }
}

impl ResultStore for StagedFiles<'_> {
    type Stored = StagedFile;
    type Error = Error;

    fn store_whole(&self, document: &RenderedDocument<'_>) -> Result<StagedFile> {
        let path = self.output.write_unsynced(|out| document.write_to(out)).map_err(self.cannot_write())?;
        let size = path.metadata().map_err(self.cannot_write())?.len();
        Ok(StagedFile { path, size })
    }

    fn read_whole<T>(&self, file: &StagedFile, then: impl FnOnce(&[u8]) -> T) -> Result<T, Stop<Error>> {
        read::with_file(&file.path, file.size, self.mmap, then).map_err(|finding| match finding.code {
            Code::InputLimitExceeded => Stop::Refused(MergeFailure::TooLarge),
            _ => Stop::Caller(self.cannot_write()(io::Error::other(finding.message))),
        })
    }

    fn store_part(&self, key: PartKey, part: &[u8]) -> Result<StagedFile> {
        let interim_name = format!("{}-{}", key.batch, key.number);
        let path = self.output.write_part(&interim_name, part).map_err(self.cannot_write())?;
        Ok(StagedFile { path, size: part.len() as u64 })
    }

    fn secure(&self, file: &StagedFile) -> Result<()> {
        publish::sync(&file.path).map_err(self.cannot_write())
    }
}
