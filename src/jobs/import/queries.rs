//! Imports logs of queries into a directory.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::ser::{SerializeMap, Serializer};

use super::DirectoryChanges;
use super::analysis::{CauseRecord, serialize_counts};
use super::destination::{Destination, PlannedCatalog, PlannedChanges};
use super::query_files::{holds_log, read_logs};
use super::sql::load_catalog;
use crate::batch::display;
use crate::batch::pieces::Origin;
use crate::import::listing::Listing;
use crate::import::queries::{FILE_PREFIX, History, QueryCounts, QueryImporter};
use crate::import::sql::StatementCounts;
use crate::import::{Change, Retirement};
use crate::jobs::error::{Error, Result};
use crate::jobs::reporter::Reporter;
use crate::jobs::{FindingRecord, Inputs, Sink, Status, Totals};
use crate::limits;
use crate::model::Digest;
use crate::parallel::phase;
use crate::sql::Catalog;

/// Folds logs of queries into a directory that has one document for each distinct query or chain of queries.
///
/// It does for files what [`QueryImporter::import`] does for values. It holds no whole file in memory, and adds to
/// what earlier imports have left in the directory.
#[derive(Clone, Debug)]
pub struct ImportQueries {
    inputs: Inputs,
    output: PathBuf,
    importer: QueryImporter,
    catalog_files: Vec<PathBuf>,
}

/// What [`ImportQueries`] counted.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ImportQueriesSummary {
    /// The counts and the status.
    #[serde(flatten)]
    pub totals: Totals,
    /// What happened to the directory.
    #[serde(flatten)]
    pub changes: DirectoryChanges,
    /// What became of each row.
    #[serde(flatten, serialize_with = "serialize_rows")]
    pub rows: QueryCounts,
    /// How well the SQL was understood, in the documents that have a query of the input.
    #[serde(flatten, serialize_with = "serialize_counts")]
    pub statements: StatementCounts,
    /// Why statements are not COMPLETE, the most costly cause first. It is not serialized.
    #[serde(skip)]
    pub causes: Vec<CauseRecord>,
}

impl ImportQueries {
    /// A job that updates the directory `output`, and creates it if need be.
    pub fn new(inputs: Inputs, output: impl Into<PathBuf>, importer: QueryImporter) -> Self {
        Self { inputs, output: output.into(), importer, catalog_files: Vec::new() }
    }

    /// Adds DDL, or CSV dumps of `information_schema.columns`, to any catalog that the importer has.
    ///
    /// A directory or a glob gives several files.
    #[must_use]
    pub fn catalog_files(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.catalog_files.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Does the job.
    ///
    /// # Errors
    ///
    /// There is no input, the catalog cannot be used, the directory overlaps an input or cannot be written, a
    /// stored document or the history cannot be read, or the sink fails.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<ImportQueriesSummary, Error> {
        self.inputs.ensure_usable()?;
        self.inputs.ensure_apart(&self.output, Some("query.json"), holds_log)?;
        let mut reporter = Reporter::new(sink);
        let catalog =
            phase("read catalog", || load_catalog(&self.importer.sql, &self.catalog_files, &mut reporter))?;
        let destination = Destination::open(&self.output)?;
        let history_name = self.importer.history_file();
        let (history, history_digest) =
            phase("read history", || self.read_history(&destination, &history_name))?;
        let earlier = history.documents.clone();

        let mut collected = self.importer.start(history);
        let mut unfoldable = Vec::new();
        collected.counts = phase("read logs", || {
            let take = |file: &_, rows: &_| collected.intake.take(file, rows);
            read_logs(&self.inputs, &self.importer.columns, &mut reporter, take, |taken| {
                collected.fresh.add(&taken);
                let room = limits::FINDINGS_PER_DOCUMENT - unfoldable.len();
                unfoldable.extend(
                    taken.findings.into_iter().take(room).map(|finding| (taken.file.clone(), finding)),
                );
                Ok(())
            })
        })?;
        reporter.totals.omitted_findings += collected.fresh.unfoldable - unfoldable.len() as u64;
        for (file, finding) in unfoldable {
            reporter.finding(Origin::file(&file), finding)?;
        }

        let stored: BTreeMap<String, Digest> = destination
            .stored(FILE_PREFIX, |_, bytes| Digest::of(bytes), &mut reporter)?
            .into_iter()
            .collect();
        let update = self.importer.update(collected, &catalog, |name, document| {
            let change = match stored.get(name) {
                None => Change::Added,
                Some(old) if *old == Digest::of(&document) => return Ok(None),
                Some(_) => Change::Replaced,
            };
            destination.stage(name, &document).map(|()| Some(change))
        });
        for (place, finding) in update.findings {
            reporter.finding(Origin::file(&place.file), finding)?;
        }

        let mut planned = PlannedChanges::default();
        for name in earlier
            .into_iter()
            .filter(|name| stored.contains_key(name) && !update.documents.contains_key(name))
        {
            let reason =
                if update.expired.contains(&name) { Retirement::Expired } else { Retirement::Withdrawn };
            planned.retired.push((name, reason));
        }
        for (name, staged) in update.documents {
            match staged? {
                Some(change) => planned.written.push((name, change)),
                None => planned.unchanged += 1,
            }
        }
        let has_rows = update.rows.total() > 0;
        let history = update.history.to_bytes();
        let has_changed = history_digest.map_or(has_rows, |before| before != Digest::of(&history));
        planned.companion = has_changed.then_some((history_name, history));
        planned.catalogs.extend(self.plan_catalog(&destination, &catalog)?);
        let changes = destination.commit(&planned, &mut reporter)?;

        let mut totals = reporter.totals;
        if !has_rows && totals.status == Status::Clean {
            totals.status = Status::NoInput;
        }
        let causes = update.causes.into_iter().map(|(place, cause)| CauseRecord {
            example: FindingRecord::new(Origin::file(&place.file), cause.example.clone()),
            cause,
        });
        Ok(ImportQueriesSummary {
            totals,
            changes,
            rows: update.rows,
            statements: update.statements,
            causes: causes.collect(),
        })
    }

    /// Also gives the digest of the file, if there is one.
    fn read_history(&self, destination: &Destination<'_>, name: &str) -> Result<(History, Option<Digest>)> {
        let Some(bytes) = destination.read(name)? else { return Ok((History::default(), None)) };
        let history = History::parse(&bytes).map_err(|cause| {
            Error::input(format_args!(
                "cannot use {}, so nothing was changed: {cause}. If you delete it, the documents stay, but they \
                are not updated or expired until their queries are imported again",
                display(&self.output.join(name))
            ))
        })?;
        Ok((history, Some(Digest::of(&bytes))))
    }

    fn plan_catalog(
        &self,
        destination: &Destination<'_>,
        catalog: &Catalog,
    ) -> Result<Option<PlannedCatalog>> {
        let listing = Listing { importer: FILE_PREFIX, namespace: &self.importer.system() };
        PlannedCatalog::of(
            destination,
            listing.file_name(),
            listing.bytes(self.importer.sql.engine(), catalog),
        )
    }
}

/// The members that the `summary` record has for rows.
fn serialize_rows<S: Serializer>(counts: &QueryCounts, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(serde::Serialize)]
    #[serde(rename_all = "camelCase")]
    struct SkippedBecause {
        expired: u64,
        failed: u64,
        no_lineage: u64,
        no_query: u64,
        plain_read: u64,
        rolled_back: u64,
    }

    let QueryCounts {
        used,
        plain_reads,
        no_lineage,
        failed,
        rolled_back,
        no_query,
        expired,
        cut_off,
        rejected,
    } = *counts;
    let because =
        SkippedBecause { expired, failed, no_lineage, no_query, plain_read: plain_reads, rolled_back };
    let mut members = serializer.serialize_map(None)?;
    members.serialize_entry("rows", &counts.total())?;
    members.serialize_entry("used", &used)?;
    members.serialize_entry("skipped", &counts.skipped())?;
    members.serialize_entry("skippedBecause", &because)?;
    members.serialize_entry("cutOff", &cut_off)?;
    members.serialize_entry("rejected", &rejected)?;
    members.end()
}
