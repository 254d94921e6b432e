//! The queries of a log, and the count of its other rows.

use std::ops::{AddAssign, Range};

/// What a row shows. Only a whole query counts as one; the others matter for the queries around them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum RowKind {
    #[default]
    Whole,
    /// The start of a query that succeeded.
    CutOff,
    /// An error of a session of PostgreSQL. It has no text.
    Error,
    /// A script whose statements have rows of their own.
    Script,
}

/// One query that succeeded. Names are as the warehouse stores them, without quotes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Row<'r> {
    /// The line of its file on which it starts, from 1.
    pub line: u64,
    pub kind: RowKind,
    pub text: &'r str,
    pub database: Option<&'r str>,
    pub schema: Option<&'r str>,
    /// A hash of the session's id, the same in every run.
    pub session: Option<u64>,
    /// Microseconds since 1970, in UTC.
    pub time: Option<i64>,
    /// Orders the queries of one session and time. It is 0 if the log has no such number.
    pub sequence: u64,
    /// The database, schema and name of the table that it wrote.
    pub destination: Option<[&'r str; 3]>,
}

/// Rows that keep all their texts in one buffer.
#[derive(Default)]
pub(crate) struct Rows {
    texts: String,
    rows: Vec<StoredRow>,
}

/// An empty range stands for a name that is absent.
struct StoredRow {
    /// All that is no text.
    numbers: Row<'static>,
    text: Range<usize>,
    database: Range<usize>,
    schema: Range<usize>,
    destination: [Range<usize>; 3],
}

impl Rows {
    pub(super) fn with_capacity(text_bytes: usize) -> Self {
        Self { texts: String::with_capacity(text_bytes), rows: Vec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn whole_queries(&self) -> u64 {
        self.rows.iter().filter(|row| row.numbers.kind == RowKind::Whole).count() as u64
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(super) fn get(&self, index: usize) -> Row<'_> {
        let stored = &self.rows[index];
        let text = |range: &Range<usize>| &self.texts[range.clone()];
        let name = |range: &Range<usize>| (!range.is_empty()).then(|| text(range));
        Row {
            text: text(&stored.text),
            database: name(&stored.database),
            schema: name(&stored.schema),
            destination: name(&stored.destination[2]).map(|_| stored.destination.each_ref().map(text)),
            ..stored.numbers
        }
    }

    pub(super) fn push(&mut self, row: Row<'_>) {
        let Row { line, kind, session, time, sequence, .. } = row;
        let mut store = |text: &str| {
            let start = self.texts.len();
            self.texts.push_str(text);
            start..self.texts.len()
        };
        self.rows.push(StoredRow {
            numbers: Row { line, kind, session, time, sequence, ..Row::default() },
            text: store(row.text),
            database: store(row.database.unwrap_or_default()),
            schema: store(row.schema.unwrap_or_default()),
            destination: row.destination.unwrap_or_default().map(store),
        });
    }

    /// Takes out the rows with these indexes.
    pub(super) fn remove(&mut self, mut indexes: Vec<usize>) {
        indexes.sort_unstable();
        let mut unwanted = indexes.into_iter().peekable();
        let mut all = 0..;
        self.rows.retain(|_| all.next().is_some_and(|index| unwanted.next_if_eq(&index).is_none()));
    }
}

impl<'r> Extend<Row<'r>> for Rows {
    fn extend<I: IntoIterator<Item = Row<'r>>>(&mut self, rows: I) {
        for row in rows {
            self.push(row);
        }
    }
}

/// Each row of a log is in exactly one of these. Headings, titles and empty rows are not rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RowCounts {
    /// Queries that succeeded.
    pub queries: u64,
    /// Queries that failed, were cancelled or had not finished.
    pub failed: u64,
    /// Rows without a query of their own, such as a server's other messages.
    pub no_query: u64,
    /// Queries whose text the warehouse cut off or withheld.
    pub cut_off: u64,
    /// Rows that cannot be read.
    pub rejected: u64,
}

impl AddAssign for RowCounts {
    fn add_assign(&mut self, other: Self) {
        self.queries += other.queries;
        self.failed += other.failed;
        self.no_query += other.no_query;
        self.cut_off += other.cut_off;
        self.rejected += other.rejected;
    }
}
