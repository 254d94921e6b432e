//! Reads the rows of one chunk.

use std::borrow::Cow;

use super::cells::{Cells, is_null};
use super::chunks::Chunk;
use super::columns::Role;
use super::csv_cells::CsvCells;
use super::meaning::{self, Meaning};
use super::outcomes::{Sessions, Unsettled};
use super::postgres;
use super::records::{Format, QuoteFault, line_breaks};
use super::rows::{Row, RowCounts, RowKind, Rows};
use super::sources::CSVLOG_WIDTH;
use crate::finding::Finding;
use crate::registry::codes::Code;

/// What a chunk holds.
#[derive(Default)]
pub(crate) struct ReadChunk {
    pub rows: Rows,
    pub findings: Vec<Finding>,
    /// Without the statements that are unsettled.
    pub counts: RowCounts,
    pub unsettled: Unsettled,
}

/// Why a row cannot be read.
type Cause = Cow<'static, str>;

impl Chunk {
    pub(crate) fn read(&self) -> ReadChunk {
        let mut read = ReadChunk {
            rows: Rows::with_capacity(self.records.len(), self.bytes.len()),
            ..ReadChunk::default()
        };
        let mut sessions = Sessions::default();
        let mut reader = RowReader::new(self);
        let mut start = 0;
        for &(record, line) in &self.records {
            let bytes = &self.bytes[start..start + record.length];
            let meaning = match reader.fill(bytes, record.fault, line) {
                Ok(false) => None,
                Ok(true) => Some(meaning::of(&reader.cells, self.layout.source, line).map_err(Cause::from)),
                Err(cause) => Some(Err(cause)),
            };
            if let Some(meaning) = meaning {
                read.add(meaning, line, &mut sessions);
            }
            start += record.length;
        }
        read.findings.splice(..0, reader.encoding_guess);
        read.unsettled = sessions.finish(&mut read.rows, &mut read.counts);
        read.counts.queries = read.rows.whole_queries();
        read
    }
}

impl ReadChunk {
    fn add(&mut self, meaning: Result<Meaning<'_>, Cause>, line: u64, sessions: &mut Sessions) {
        let mut report =
            |code, message| self.findings.push(Finding { line: Some(line), ..Finding::new(code, message) });
        match meaning {
            Ok(Meaning::Succeeded(row)) => self.rows.push(row),
            Ok(Meaning::Started(row)) => {
                if let Some(session) = row.session {
                    sessions.start(session, self.rows.len());
                }
                self.rows.push(row);
            }
            Ok(Meaning::Error(error)) => {
                self.counts.no_query += 1;
                // A COMMIT that fails has rolled back.
                let text = if postgres::is_commit(error.text) { "ROLLBACK" } else { "" };
                self.rows.push(Row { kind: RowKind::Error, text, ..error });
                if postgres::commits_midway(error.text) {
                    self.rows.push(Row { kind: RowKind::CutOff, ..error });
                    let cause = "it failed, but what stands before its COMMIT may have lasted";
                    report(Code::ImportQueryCutOff, format!("the query is not analysed: {cause}"));
                }
                if !error.text.is_empty() {
                    sessions.error(error, &self.rows);
                }
            }
            Ok(Meaning::Failed) => self.counts.failed += 1,
            Ok(Meaning::NoQuery) => self.counts.no_query += 1,
            Ok(Meaning::Script(row)) => {
                self.rows.extend(row);
                self.counts.no_query += 1;
            }
            Ok(Meaning::CutOff(cause, row)) => {
                self.rows.extend(row);
                self.counts.cut_off += 1;
                report(Code::ImportQueryCutOff, format!("the query is not analysed: {cause}"));
            }
            Err(cause) => {
                self.counts.rejected += 1;
                report(Code::ImportInvalidRow, format!("the row is skipped: {cause}"));
            }
        }
    }
}

struct RowReader<'c> {
    chunk: &'c Chunk,
    /// It is `None` for JSON.
    csv: Option<CsvCells>,
    cells: Cells,
    path: String,
    encoding_guess: Option<Finding>,
}

impl<'c> RowReader<'c> {
    fn new(chunk: &'c Chunk) -> Self {
        let csv = match chunk.layout.format {
            Format::Csv { separator } => Some(CsvCells::new(separator)),
            Format::Ndjson => None,
        };
        Self { chunk, csv, cells: Cells::default(), path: String::new(), encoding_guess: None }
    }

    /// Puts a record into `cells`, and tells whether it is a row.
    fn fill(&mut self, record: &[u8], fault: Option<QuoteFault>, line: u64) -> Result<bool, Cause> {
        if let Some(fault) = fault {
            return Err(quote_cause(fault, record, line));
        }
        self.cells.clear();
        let layout = &*self.chunk.layout;
        let mut decode = |bytes| {
            let decoded = self.chunk.encoding.text_of(bytes);
            if let (None, Some(guess)) = (&self.encoding_guess, decoded.guess) {
                self.encoding_guess = Some(Finding { line: Some(line), column: None, ..guess });
            }
            decoded.text
        };
        let Some(csv) = &mut self.csv else {
            // Files that were joined may each have had a byte order mark.
            let json = decode(record.strip_prefix("\u{feff}".as_bytes()).unwrap_or(record).trim_ascii());
            if json.is_empty() {
                return Ok(false);
            }
            if !json.starts_with('{') {
                return Err("it is not a JSON object".into());
            }
            self.path.clear();
            return layout
                .members
                .read(&json, &mut self.path, &mut self.cells)
                .map(|()| true)
                .map_err(json_cause);
        };
        csv.read(record);
        if !is_row(csv, &layout.headings)? {
            return Ok(false);
        }
        // One check of the whole row costs less than one for each cell.
        if let Some(whole) = csv.text() {
            self.cells.set_all(whole, layout.cells.iter().map(|&(role, index)| (role, csv.range(index))));
        } else {
            for &(role, index) in &layout.cells {
                self.cells.set(role, decode(csv.get(index)));
            }
        }
        let has_tabs = layout.format == Format::Csv { separator: b'\t' };
        if has_tabs && self.cells.get(Role::Query).is_some_and(has_escaped_line_breaks) {
            return Err(
                "its line breaks are written as \\n, as `mysql --batch` and COPY do; export CSV or JSON"
                    .into(),
            );
        }
        for &index in &layout.json_cells {
            let json = decode(csv.get(index).trim_ascii());
            if !is_null(&json) {
                self.path.clone_from(&layout.headings[index]);
                let is_read = json.starts_with('{')
                    && layout.members.read(&json, &mut self.path, &mut self.cells).is_ok();
                if !is_read {
                    return Err(format!("its cell {} is not a JSON object", index + 1).into());
                }
            }
        }
        Ok(true)
    }
}

/// Empty rows, headings that come again and psql's count of rows are not.
fn is_row(csv: &CsvCells, headings: &[String]) -> Result<bool, Cause> {
    let first = csv.get(0);
    let is_footer = first.starts_with(b"(") && (first.ends_with(b" rows)") || first == b"(1 row)");
    if csv.is_blank_from(usize::from(is_footer && first.get(1).is_some_and(u8::is_ascii_digit))) {
        return Ok(false);
    }
    let (count, width) = (csv.len(), headings.len());
    if headings.is_empty() {
        let cause = || format!("it has {count} cells, and csvlog has at least {CSVLOG_WIDTH}").into();
        return if count < CSVLOG_WIDTH { Err(cause()) } else { Ok(true) };
    }
    if count < width || !csv.is_blank_from(width) {
        return Err(format!("it has {count} cells, and there are {width} headings").into());
    }
    // The first cell settles it for nearly every row, and at no cost.
    let letters = first.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase);
    let may_be_headings = letters.eq(headings[0].bytes().filter(u8::is_ascii));
    Ok(!(may_be_headings && csv.headings().starts_with(headings)))
}

/// A comment would then hide all the lines after it.
fn has_escaped_line_breaks(query: &str) -> bool {
    let mut outside_strings = query.split('\'').step_by(2);
    !query.contains('\n') && outside_strings.any(|piece| piece.contains("\\n"))
}

fn quote_cause(fault: QuoteFault, record: &[u8], line: u64) -> Cause {
    match fault {
        QuoteFault::Stray => "a quoted cell is cut short, or has a quote that is not doubled".into(),
        QuoteFault::Unclosed => {
            let last = line + line_breaks(record.trim_ascii_end());
            format!("a quote is never closed, so it runs to the end of the file, on line {last}").into()
        }
    }
}

/// serde's own message may repeat a value.
fn json_cause(error: serde_json::Error) -> Cause {
    if error.is_eof() {
        "its JSON is cut short".into()
    } else if error.is_data() {
        format!("it has an object or a list where a text is expected, near byte {}", error.column()).into()
    } else {
        format!("it is not valid JSON, near byte {}", error.column()).into()
    }
}
