//! The statements among the messages of a PostgreSQL server.

use super::cells::Cells;
use super::columns::Role;
use super::meaning::{Meaning, cut_off, row, sign_of_loss};
use super::times;

pub(super) fn meaning(cells: &Cells, line: u64) -> Result<Meaning<'_>, &'static str> {
    match cells.get(Role::Severity) {
        Some("LOG") | None => {}
        Some("ERROR" | "FATAL" | "PANIC") => return error(cells, line),
        Some(_) => return Ok(Meaning::NoQuery),
    }
    let message = cells.get(Role::Query).unwrap_or_default();
    // log_min_duration_statement writes after a statement has succeeded, and log_statement before it starts.
    let timed = message.strip_prefix("duration: ").and_then(|rest| rest.split_once(" ms  "));
    let Some(text) = statement_in(timed.map_or(message, |(_, rest)| rest)) else {
        return Ok(Meaning::NoQuery);
    };
    if let Some(message) = sign_of_loss(text) {
        return Ok(cut_off(message, cells, text, line));
    }
    let row = row(cells, text, line)?;
    Ok(if timed.is_some() { Meaning::Succeeded(row) } else { Meaning::Started(row) })
}

fn statement_in(message: &str) -> Option<&str> {
    let text = match message.strip_prefix("execute ") {
        // It only gets more rows of a statement that was logged before.
        Some(rest) if rest.starts_with("fetch from ") => return None,
        Some(rest) => rest.split_once(": ")?.1,
        None => message.strip_prefix("statement:")?,
    };
    Some(text.trim())
}

fn error(cells: &Cells, line: u64) -> Result<Meaning<'_>, &'static str> {
    // These steps come before a statement is logged, so an equal text before them was an earlier run.
    let was_logged = !matches!(cells.get(Role::Kind), Some("PARSE" | "BIND"));
    let text = cells.get(Role::FailedQuery).filter(|_| was_logged);
    row(cells, text.unwrap_or_default(), line).map(Meaning::Error)
}

pub(super) fn is_commit(statement: &str) -> bool {
    statement.trim_end_matches(';').trim_ascii().eq_ignore_ascii_case("commit")
}

/// Whether a request of several statements has a COMMIT before its last.
pub(super) fn commits_midway(text: &str) -> bool {
    text.trim_end_matches(';').rsplit(';').skip(1).any(is_commit)
}

/// A session's id is the second of its start and its process, in hex.
fn start_of_session(id: &str) -> Option<i64> {
    let (start, process) = id.split_once('.')?;
    u32::from_str_radix(process, 16).ok()?;
    u32::from_str_radix(start, 16).ok().filter(|_| start.len() == 8).map(i64::from)
}

pub(super) fn is_session_and_line(session: &[u8], line: &[u8]) -> bool {
    let is_number = !line.is_empty() && line.iter().all(u8::is_ascii_digit);
    is_number && str::from_utf8(session).ok().and_then(start_of_session).is_some()
}

/// The server's seconds east of UTC. A row has the start of its session both in UTC and in local time.
pub(super) fn local_offset(cells: &Cells) -> Option<i64> {
    let (clock, _) = times::clock_and_zone(cells.get(Role::SessionStart)?)?;
    Some(clock / 1_000_000 - start_of_session(cells.get(Role::Session)?)?)
}
