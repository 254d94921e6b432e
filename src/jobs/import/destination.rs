//! The output directory of an import.

use std::io::ErrorKind::NotFound;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashMap;

use super::lineage_hash::lineage_hash;
use crate::batch::discover::regular_size;
use crate::batch::pieces::Origin;
use crate::batch::state::StateDirectory;
use crate::batch::{display, read};
use crate::finding::Finding;
use crate::import::{Change, Retirement, is_file_name};
use crate::jobs::error::{Error, ErrorKind, Result};
use crate::jobs::reporter::{Checked, Reporter};
use crate::jobs::{CatalogChange, Mmap, Record};
use crate::model::Index;
use crate::parallel::{self, phase};
use crate::registry::codes::Code;
use crate::validate::{Validator, Verdict};

/// What an import did to its directory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DirectoryChanges {
    /// How many documents are new.
    pub added: u64,
    /// How many took the place of an older one.
    pub replaced: u64,
    /// How many were made again just as they are stored.
    pub unchanged: u64,
    /// How many were removed.
    pub retired: u64,
    /// The size of those that were written.
    pub output_bytes: u64,
    /// How many of those that were written are new, or have other edges, writes or coverage than before.
    pub lineage_changed: u64,
}

/// What an import is about to do to its directory, by file name.
#[derive(Default)]
pub(super) struct PlannedChanges {
    pub written: Vec<(String, Change)>,
    pub unchanged: u64,
    pub retired: Vec<(String, Retirement)>,
    /// The documents that list catalogs. They are in no count.
    pub catalogs: Vec<PlannedCatalog>,
    /// The name and the new content of a file that is no document, and changes together with them.
    pub companion: Option<(String, Vec<u8>)>,
}

pub(super) struct PlannedCatalog {
    pub name: String,
    pub change: CatalogChange,
    /// A retired one has none.
    pub content: Option<Vec<u8>>,
}

#[cfg(feature = "sql")]
impl PlannedCatalog {
    /// `None` if the directory has this content under the name, or neither has any.
    pub(super) fn of(
        destination: &Destination<'_>,
        name: String,
        content: Option<Vec<u8>>,
    ) -> Result<Option<Self>> {
        let change = match (destination.read(&name)?, &content) {
            (old, new) if old == *new => return Ok(None),
            (None, _) => CatalogChange::Added,
            (Some(_), Some(_)) => CatalogChange::Replaced,
            (Some(_), None) => CatalogChange::Retired,
        };
        Ok(Some(Self { name, change, content }))
    }
}

/// The lineage of a stored document.
struct StoredLineage {
    hash: u64,
    /// The document that was staged in its place has the same.
    is_repeated: AtomicBool,
}

/// The locked output directory of one import.
pub(super) struct Destination<'d> {
    path: &'d Path,
    state: StateDirectory,
    validator: Validator,
    /// By file name.
    stored_lineage: OnceLock<HashMap<String, StoredLineage>>,
}

impl<'d> Destination<'d> {
    pub(super) fn open(path: &'d Path) -> Result<Self> {
        let state = StateDirectory::open(path).map_err(Error::cannot_write(path))?;
        Ok(Self { path, state, validator: Validator::new(), stored_lineage: OnceLock::new() })
    }

    /// The stored content of a file, if there is one of this name.
    pub(super) fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.state.path_of(name);
        match path.metadata().and_then(regular_size).and_then(|_| std::fs::read(&path)) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(cause) if cause.kind() == NotFound => Ok(None),
            Err(cause) => Err(Error::input(format_args!("cannot read {}: {cause}", display(&path)))),
        }
    }

    /// What `inspect` makes of each document that the importer with this prefix stored before, by file name.
    ///
    /// A damaged one is reported, and may be replaced. One that may be good but cannot be read ends the import.
    pub(super) fn stored<T: Send>(
        &self,
        prefix: &str,
        inspect: impl Fn(&Index<'_, '_>, &[u8]) -> T + Sync,
        reporter: &mut Reporter<'_>,
    ) -> Result<Vec<(String, T)>> {
        let cannot_list = |cause| Error::output(format_args!("cannot list {}", display(self.path)), cause);
        let mut names = phase("list stored", || self.state.names()).map_err(cannot_list)?;
        names.retain(|name| is_file_name(prefix, name));
        let inspect = |index: &Index<'_, '_>, bytes: &[u8]| (inspect(index, bytes), lineage_hash(index));
        let outcomes =
            phase("read stored", || parallel::map_in_batches(&names, |name| self.load(name, &inspect)));

        let mut stored = Vec::new();
        let mut lineage = HashMap::default();
        for (name, outcome) in names.into_iter().zip(outcomes) {
            match outcome {
                Ok((inspected, hash)) => {
                    lineage.insert(name.clone(), StoredLineage { hash, is_repeated: AtomicBool::new(false) });
                    stored.push((name, inspected));
                }
                Err(verdict) => report_damaged(&self.state.path_of(&name), verdict, reporter)?,
            }
        }
        self.stored_lineage.get_or_init(|| lineage);
        Ok(stored)
    }

    /// The kinds in the documents that the other importers of SQL have stored. Those report any that is damaged.
    #[cfg(feature = "sql")]
    pub(super) fn kinds_beside(&self, own_prefix: &str) -> Result<Vec<crate::import::kinds::KindClaims>> {
        use crate::import::kinds::KindClaims;
        use crate::import::{dbt, sql};
        let others = [sql::FILE_PREFIX, dbt::FILE_PREFIX].into_iter().filter(|&prefix| prefix != own_prefix);
        let mut names = self.state.names().map_err(Error::cannot_write(self.path))?;
        names.retain(|name| others.clone().any(|prefix| is_file_name(prefix, name)));
        let claims = |name: &String| self.load(name, &|index, _| KindClaims::of(index)).unwrap_or_default();
        Ok(parallel::map_in_batches(&names, claims))
    }

    /// Takes back what [`Destination::stage`] was given.
    #[cfg(feature = "sql")]
    pub(super) fn unstage(&self, name: &str) -> Result<()> {
        self.state.unstage(name).map_err(Error::cannot_write(self.path))
    }

    fn lineage_before(&self, name: &str) -> Option<&StoredLineage> {
        self.stored_lineage.get()?.get(name)
    }

    fn has_new_lineage(&self, staged: &str) -> bool {
        self.lineage_before(staged).is_none_or(|before| !before.is_repeated.load(Relaxed))
    }

    fn load<T>(
        &self,
        name: &str,
        inspect: &(impl Fn(&Index<'_, '_>, &[u8]) -> T + Sync),
    ) -> Result<T, Verdict> {
        let path = self.state.path_of(name);
        let size = path.metadata().and_then(regular_size).map_err(Finding::unreadable)?;
        let check = |bytes: &[u8]| self.validator.check(bytes, |index| inspect(index, bytes));
        let (verdict, inspected) = read::with_file(&path, size, Mmap::Auto, check)?;
        inspected.ok_or(verdict)
    }

    /// No document is stored without passing all four stages. Any thread may call this, once for a name.
    pub(super) fn stage(&self, name: &str, document: &[u8]) -> Result<()> {
        let (verdict, _) = self.validator.check(document, |index| {
            if let Some(before) = self.lineage_before(name) {
                before.is_repeated.store(before.hash == lineage_hash(index), Relaxed);
            }
        });
        if let Some(finding) = verdict.findings.first() {
            let message =
                format!("the document made for {name} is not valid, so nothing was changed: {finding}");
            return Err(Error::new(ErrorKind::InvalidResult, message));
        }
        self.stage_bytes(name, document)
    }

    fn stage_bytes(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.state.stage(name, bytes).map_err(|cause| Error::cannot_write(&self.state.path_of(name))(cause))
    }

    /// Reports the changes and then makes them. From here on, the totals count the documents that were made.
    pub(super) fn commit(
        self,
        planned: &PlannedChanges,
        reporter: &mut Reporter<'_>,
    ) -> Result<DirectoryChanges> {
        let output_bytes = self.state.staged_bytes();
        let mut staged: Vec<_> = planned.written.iter().map(|(name, _)| name.clone()).collect();
        let lineage_changed = staged.iter().filter(|name| self.has_new_lineage(name)).count() as u64;
        if let Some((name, content)) = &planned.companion {
            self.stage_bytes(name, content)?;
            staged.push(name.clone());
        }
        let mut retired: Vec<_> = planned.retired.iter().map(|(name, _)| name.clone()).collect();
        for PlannedCatalog { name, content, .. } in &planned.catalogs {
            match content {
                Some(content) => {
                    self.stage(name, content)?;
                    staged.push(name.clone());
                }
                None => retired.push(name.clone()),
            }
        }
        // Nothing is removed unless the record of it is out.
        phase("report", || self.report(planned, reporter))?;
        phase("publish", || self.state.commit(staged, retired)).map_err(Error::cannot_write(self.path))?;

        let written = planned.written.len() as u64;
        let added = planned.written.iter().filter(|(_, change)| *change == Change::Added).count() as u64;
        reporter.totals = reporter.totals.with_documents(written + planned.unchanged, 0);
        Ok(DirectoryChanges {
            added,
            replaced: written - added,
            unchanged: planned.unchanged,
            retired: planned.retired.len() as u64,
            output_bytes,
            lineage_changed,
        })
    }

    fn report(&self, planned: &PlannedChanges, reporter: &mut Reporter<'_>) -> Result<()> {
        for (name, change) in &planned.written {
            reporter.record(Record::Written {
                file: self.state.path_of(name),
                change: *change,
                lineage_changed: self.has_new_lineage(name),
            })?;
        }
        for (name, reason) in &planned.retired {
            reporter.record(Record::Retired { file: self.state.path_of(name), reason: *reason })?;
        }
        for PlannedCatalog { name, change, .. } in &planned.catalogs {
            reporter.record(Record::Catalog { file: self.state.path_of(name), change: *change })?;
        }
        reporter.flush()
    }
}

fn report_damaged(path: &Path, verdict: Verdict, reporter: &mut Reporter<'_>) -> Result<()> {
    // With these findings the fault may lie with this run or this release, and not with the document.
    let may_be_good = verdict.findings.iter().any(|finding| {
        finding.code == Code::InputUnreadable || finding.code.as_str().starts_with("VERSION_")
    });
    reporter.add(Checked::new(Origin::file(path), verdict))?;
    if !may_be_good {
        return Ok(());
    }
    reporter.flush()?;
    Err(Error::input(format_args!(
        "{} cannot be read here and might be replaced by older lineage, so nothing was changed",
        display(path)
    )))
}
