//! The queries of a log, and the count of its other rows.

use std::ops::AddAssign;

/// What a row shows. Only a whole query counts as one; the others matter for the queries around them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum RowKind {
    #[default]
    Whole,
    /// The start of a query that succeeded.
    CutOff,
    /// An error of a session of PostgreSQL. Its text, if any, is the statement that it amounts to.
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

/// Its texts stand one after the other. An empty one is absent.
struct StoredRow {
    line: u64,
    kind: RowKind,
    session: Option<u64>,
    time: Option<i64>,
    sequence: u64,
    /// Where its query, database and schema and the parts of its destination start, and where the last ends.
    bounds: [usize; 7],
}

impl Rows {
    pub(super) fn with_capacity(rows: usize, text_bytes: usize) -> Self {
        Self { texts: String::with_capacity(text_bytes), rows: Vec::with_capacity(rows) }
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn whole_queries(&self) -> u64 {
        self.rows.iter().filter(|row| row.kind == RowKind::Whole).count() as u64
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Row<'_> {
        let StoredRow { line, kind, session, time, sequence, ref bounds } = self.rows[index];
        let text = |at: usize| &self.texts[bounds[at]..bounds[at + 1]];
        let name = |at: usize| (bounds[at] < bounds[at + 1]).then(|| text(at));
        let destination = name(5).map(|table| [text(3), text(4), table]);
        Row {
            line,
            kind,
            text: text(0),
            database: name(1),
            schema: name(2),
            session,
            time,
            sequence,
            destination,
        }
    }

    #[inline]
    pub(super) fn push(&mut self, row: Row<'_>) {
        let Row { line, kind, text, database, schema, session, time, sequence, destination } = row;
        let [target_database, target_schema, target_table] = destination.unwrap_or_default();
        let texts = [
            text,
            database.unwrap_or_default(),
            schema.unwrap_or_default(),
            target_database,
            target_schema,
            target_table,
        ];
        let mut bounds = [self.texts.len(); 7];
        for (text, end) in texts.into_iter().zip(&mut bounds[1..]) {
            if !text.is_empty() {
                self.texts.push_str(text);
            }
            *end = self.texts.len();
        }
        self.rows.push(StoredRow { line, kind, session, time, sequence, bounds });
    }

    /// Takes out the rows with these indexes.
    pub(super) fn remove(&mut self, mut indexes: Vec<usize>) {
        if indexes.is_empty() {
            return;
        }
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
