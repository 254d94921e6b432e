//! The importer's options, and an import from values to values.

use std::fmt;
use std::path::Path;

use super::history::History;
use super::intake::{Fresh, Intake};
use super::log::{self, Columns, RowCounts};
use super::update::Collected;
use crate::Time;
use crate::document::Document;
use crate::finding::Finding;
use crate::import::sql::{SqlDialect, SqlImportError, SqlImporter, StatementCounts};
use crate::import::{ImportedDocument, file_name};

/// Folds a log of queries into documents. The [module](super) has an example.
#[derive(Clone, Debug)]
pub struct QueryImporter {
    pub(crate) sql: SqlImporter,
    pub(crate) columns: Columns,
    pub(super) keeps_reads: bool,
    /// In microseconds since 1970.
    pub(super) expiry: Option<i64>,
}

/// What became of the rows of a log. Each is in exactly one count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueryCounts {
    /// Their query is in a document.
    pub used: u64,
    /// Plain reads, which were not asked for.
    pub plain_reads: u64,
    /// Their query moves no data and changes no table, as COMMIT does not.
    pub no_lineage: u64,
    /// Their query failed, was cancelled or had not finished.
    pub failed: u64,
    /// Their query succeeded, and its transaction was rolled back.
    pub rolled_back: u64,
    /// They have no query of their own, as a server's other messages have none.
    pub no_query: u64,
    /// They are older than the time of expiry.
    pub expired: u64,
    /// Their text is not whole.
    pub cut_off: u64,
    /// They cannot be read.
    pub rejected: u64,
}

impl QueryCounts {
    pub(super) fn of(counts: RowCounts, unfoldable: u64) -> Self {
        let RowCounts { queries: _, failed, no_query, cut_off, rejected } = counts;
        Self { failed, no_query, cut_off: cut_off + unfoldable, rejected, ..Self::default() }
    }

    /// How many rows were passed over with nothing wrong.
    pub fn skipped(self) -> u64 {
        self.plain_reads + self.no_lineage + self.failed + self.rolled_back + self.no_query + self.expired
    }

    /// How many rows there are.
    pub fn total(self) -> u64 {
        self.used + self.skipped() + self.cut_off + self.rejected
    }
}

/// The result of [`QueryImporter::import`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueryReport {
    /// In the order of their file names.
    pub documents: Vec<ImportedDocument>,
    /// What is wrong with rows, and why statements are not COMPLETE, with lines in the log.
    pub findings: Vec<Finding>,
    /// What became of each row.
    pub rows: QueryCounts,
    /// The statements of all documents.
    pub statements: StatementCounts,
}

/// A role or a heading cannot be given to a column. The message says why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidColumn(String);

impl fmt::Display for InvalidColumn {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for InvalidColumn {}

impl QueryImporter {
    /// Takes the dialect, catalog, instance and defaults of `sql`, and whether it keeps texts.
    ///
    /// A text that is kept has no literals. Targets and variables do not apply to a log.
    pub fn new(sql: SqlImporter) -> Self {
        Self { sql, columns: Columns::default(), keeps_reads: false, expiry: None }
    }

    /// Says which column has a role such as `query`, `session` or `time`. An empty heading says that none has.
    ///
    /// # Errors
    ///
    /// There is no such role, or it needs a heading.
    pub fn column(mut self, role: &str, heading: &str) -> Result<Self, InvalidColumn> {
        self.columns.set(role, heading).map_err(InvalidColumn)?;
        Ok(self)
    }

    /// Also makes documents of the queries that only read.
    #[must_use]
    pub fn keep_reads(self) -> Self {
        Self { keeps_reads: true, ..self }
    }

    /// Leaves out what was last seen before this time. Older definitions of tables still count.
    #[must_use]
    pub fn expire_before(self, time: Time) -> Self {
        Self { expiry: Some(time.timestamp().as_microsecond()), ..self }
    }

    /// Imports one log in CSV or NDJSON, on the current rayon pool.
    ///
    /// To add to an earlier import, or for a log that is too large for memory, use
    /// [`ImportQueries`](crate::jobs::ImportQueries).
    ///
    /// # Errors
    ///
    /// The catalog cannot be used.
    pub fn import(&self, log: impl AsRef<[u8]>) -> Result<QueryReport, SqlImportError> {
        let (catalog, _) = self.sql.catalog_builder::<String>()?.finish();
        if self.sql.has_catalog() && catalog.is_empty() {
            return Err(SqlImportError::EmptyCatalog);
        }
        let log::WholeLog { rows, mut findings, counts } = log::read_text(log.as_ref(), &self.columns);
        let mut collected = Collected { counts, ..self.start(History::default()) };
        let taken = collected.intake.take(Path::new(""), &rows);
        collected.fresh.add(&taken);
        findings.extend(taken.findings);
        let update = self.update(collected, &catalog, |_, bytes| Document::parse(bytes));
        findings.extend(update.findings.into_iter().map(|(_, finding)| finding));
        let documents = update.documents.into_iter().map(|(file_name, parsed)| match parsed {
            Ok(document) => Ok(ImportedDocument { file_name, document }),
            Err(cause) => Err(SqlImportError::InvalidResult { file_name, cause }),
        });
        let documents = documents.collect::<Result<_, _>>()?;
        Ok(QueryReport { documents, findings, rows: update.rows, statements: update.statements })
    }

    pub(crate) fn start(&self, mut history: History) -> Collected {
        let intake = Intake::new(SqlDialect(self.sql.engine().language), &mut history);
        Collected { intake, history, fresh: Fresh::default(), counts: RowCounts::default() }
    }

    /// The dialect and the instance. Each such system has a history of its own in a directory.
    pub(crate) fn system(&self) -> String {
        let engine = self.sql.engine();
        format!("{} {}", engine.language.dialect.name, engine.instance).trim_end().to_owned()
    }

    /// Every release passes over a name with this ending, also in a glob.
    pub(crate) fn history_file(&self) -> String {
        let name = file_name(".keep-queries", &[], &[&self.system()]);
        format!("{}.sqllr-tmp", name.trim_end_matches(".json"))
    }
}
