//! What the cells of one row say.

use super::cells::Cells;
use super::columns::Role;
use super::rows::{Row, RowKind};
use super::sources::Source;
use super::{postgres, times};

pub(super) enum Meaning<'r> {
    Succeeded(Row<'r>),
    /// It succeeded unless the next thing that its session logs is its error.
    Started(Row<'r>),
    /// An error of a server's session, with the text of the logged statement that it is about, if any.
    Error(Row<'r>),
    Failed,
    NoQuery,
    /// Each statement that it ran has a row of its own, also if a later one failed.
    Script(Option<Row<'r>>),
    /// With the message, and the row if it has some of the text and can be read.
    CutOff(&'static str, Option<Row<'r>>),
}

const SUCCESSES: [&str; 8] =
    ["success", "finished", "done", "succeeded", "successful", "completed", "ok", "true"];

/// How the other states start: Snowflake has FAIL, FAILED_WITH_ERROR and FAILED_WITH_INCIDENT.
const NO_SUCCESSES: [&str; 17] = [
    "fail",
    "incident",
    "cancel",
    "abort",
    "error",
    "false",
    "running",
    "queued",
    "pending",
    "blocked",
    "resuming",
    "waiting",
    "dispatching",
    "planning",
    "starting",
    "finishing",
    "compil",
];

/// What stands in place of a text that the exporting user may not see.
const WITHHELD: [&str; 3] = ["<redacted>", "<insufficient privilege>", "<encrypted>"];

/// What clients and log collectors put where they cut a text.
const CUT_MARKS: [&str; 5] = ["...", "…", "[truncated]", "<truncated>", "(truncated)"];

/// The most characters that Excel keeps in a cell.
const SPREADSHEET_CELL: usize = 32_767;

/// The error is the cause, which never quotes a cell.
pub(super) fn of<'r>(cells: &'r Cells, source: &Source, line: u64) -> Result<Meaning<'r>, &'static str> {
    if source.is_server_log {
        return postgres::meaning(cells, line);
    }
    let text = cells.get(Role::Prepared).or(cells.get(Role::Query));
    if is_of_kind(cells, &["SCRIPT", "MULTI_STATEMENT"]) {
        return Ok(Meaning::Script(text.and_then(|text| script_row(cells, text, line))));
    }
    if has_failed(cells)? {
        return Ok(Meaning::Failed);
    }
    let Some(text) = text else { return Ok(Meaning::NoQuery) };
    if let Some(message) = length_of_loss(cells.untrimmed(Role::Query), source).or_else(|| sign_of_loss(text))
    {
        return Ok(cut_off(message, cells, text, line));
    }
    row(cells, text, line).map(Meaning::Succeeded)
}

pub(super) fn cut_off<'r>(message: &'static str, cells: &'r Cells, text: &'r str, line: u64) -> Meaning<'r> {
    let row = row(cells, text, line).ok().filter(|_| !is_withheld(text));
    Meaning::CutOff(message, row.map(|row| Row { kind: RowKind::CutOff, ..row }))
}

fn is_withheld(text: &str) -> bool {
    WITHHELD.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

fn is_of_kind(cells: &Cells, kinds: &[&str]) -> bool {
    cells.get(Role::Kind).is_some_and(|found| kinds.iter().any(|kind| kind.eq_ignore_ascii_case(found)))
}

/// The statements of a BigQuery script use its variables, and name it in place of a session.
fn script_row<'r>(cells: &'r Cells, text: &'r str, line: u64) -> Option<Row<'r>> {
    let job = session_hash(cells.get(Role::Job)?).ok();
    let row = row(cells, text, line).ok()?;
    Some(Row { kind: RowKind::Script, session: row.session.or(job), destination: None, ..row })
}

fn starts_with(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start))
}

fn has_failed(cells: &Cells) -> Result<bool, &'static str> {
    let has_error =
        cells.get(Role::Error).is_some_and(|error| error != "0" && !error.eq_ignore_ascii_case("false"));
    let Some(status) = cells.get(Role::Status).filter(|_| !has_error) else { return Ok(has_error) };
    if SUCCESSES.iter().any(|word| word.eq_ignore_ascii_case(status)) {
        Ok(false)
    } else if NO_SUCCESSES.iter().any(|start| starts_with(status, start)) {
        Ok(true)
    } else {
        Err("its status is no known word for success or failure; `--column status=` ignores that column")
    }
}

fn length_of_loss(written: &str, source: &Source) -> Option<&'static str> {
    let characters = || written.encode_utf16().count();
    if source.longest_text.is_some_and(|most| written.len() >= most && characters() >= most) {
        Some("the text has reached the length at which the warehouse cuts it off")
    } else if written.len() >= SPREADSHEET_CELL && characters() == SPREADSHEET_CELL {
        Some("the text has the length at which a spreadsheet cuts a cell off")
    } else {
        None
    }
}

pub(super) fn sign_of_loss(text: &str) -> Option<&'static str> {
    let ends_with = |mark: &str| {
        let end = text.len().checked_sub(mark.len()).map(|start| &text.as_bytes()[start..]);
        end.is_some_and(|end| end.eq_ignore_ascii_case(mark.as_bytes()))
    };
    if is_withheld(text) {
        Some("the warehouse withheld the text from the user who exported it")
    } else if CUT_MARKS.into_iter().any(ends_with) {
        Some("the text ends with a mark that it was cut off")
    } else {
        None
    }
}

/// All that the sources have in common.
pub(super) fn row<'r>(cells: &'r Cells, text: &'r str, line: u64) -> Result<Row<'r>, &'static str> {
    let time = cells.get(Role::Time).map(|time| times::parse(time, || postgres::local_offset(cells)));
    let sequence = cells.get(Role::Sequence).map(|number| without_zero_fraction(number).parse());
    Ok(Row {
        line,
        kind: RowKind::Whole,
        text,
        database: cells.get(Role::Database),
        schema: cells.get(Role::Schema),
        session: cells.get(Role::Session).or(cells.get(Role::Parent)).map(session_hash).transpose()?,
        time: time.transpose()?,
        sequence: sequence.unwrap_or(Ok(0)).map_err(|_| "its sequence is not a whole number")?,
        destination: destination(cells),
    })
}

/// A data frame writes the whole numbers of a column with gaps as fractions.
fn without_zero_fraction(number: &str) -> &str {
    number.strip_suffix(".0").unwrap_or(number)
}

/// FNV-1a, which is the same on every machine and in every release.
fn session_hash(id: &str) -> Result<u64, &'static str> {
    if matches!(id.as_bytes(), [b'1'..=b'9', b'.' | b',', .., b'E' | b'e', b'+', _, _]) {
        return Err(
            "a spreadsheet has rounded its session id, so sessions would mix; use the file as exported",
        );
    }
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    Ok(without_zero_fraction(id).bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

fn destination(cells: &Cells) -> Option<[&str; 3]> {
    let table = cells.get(Role::TargetTable)?;
    let schema = cells.get(Role::TargetSchema).or(cells.get(Role::Schema)).unwrap_or_default();
    let database = cells.get(Role::TargetDatabase).or(cells.get(Role::Database)).unwrap_or_default();
    // BigQuery keeps every other result in a table of a hidden dataset.
    if schema.starts_with('_') && (table.starts_with("anon") || schema.starts_with("_script")) {
        return None;
    }
    // `sales$20260131` is one partition of `sales`.
    let is_partition = |suffix: &str| !suffix.is_empty() && suffix.bytes().all(|byte| byte.is_ascii_digit());
    let whole = table.rsplit_once('$').filter(|(_, suffix)| is_partition(suffix));
    Some([database, schema, whole.map_or(table, |(name, _)| name)])
}
