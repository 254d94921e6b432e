//! Tells from the start of a log whose it is, and where each role stands in its rows.

use std::collections::BTreeSet;

use serde_json::Value;

use super::cells::Members;
use super::columns::{Columns, Role, plain};
use super::csv_cells::CsvCells;
use super::postgres;
use super::records::Format;
use super::sources::{ANY, CSVLOG_COLUMNS, CSVLOG_WIDTH, POSTGRES, SOURCES, Source};
use crate::finding::Finding;
use crate::json::Quoted;
use crate::registry::codes::Code;

/// How much of a log is searched for its headings.
pub(super) const SAMPLE_BYTES: usize = 1 << 20;

/// How many rows may stand above the headings.
const TITLE_ROWS: usize = 20;

/// Exports leave out the members that are null, so one object does not show them all.
const SAMPLE_OBJECTS: usize = 200;

const SEPARATORS: [u8; 4] = *b",\t;|";

pub(super) struct Layout {
    pub source: &'static Source,
    pub format: Format,
    /// The offset of the first row.
    pub start: usize,
    /// The headings of CSV, in plain form. csvlog has none.
    pub headings: Vec<String>,
    /// The cells of CSV that have a role.
    pub cells: Vec<(Role, usize)>,
    /// The cells of CSV that hold JSON with members that have one.
    pub json_cells: Vec<usize>,
    pub members: Members,
}

/// Headings, in plain form, and the source that they fit best.
struct Candidate {
    format: Format,
    start: usize,
    headings: Vec<String>,
    source: &'static Source,
    fit: Fit,
}

/// The better fit is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    known_headings: usize,
    has_query: bool,
}

/// Whether a text that was given as SQL is a log. A list of columns in a query can look like headings, so
/// unless the file `is_table` by its name, they must be the first line, and no SQL.
pub(crate) fn is_log(bytes: &[u8], is_table: bool) -> bool {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let Ok((layout, _)) = Layout::find(sample, true, &Columns::default()) else { return false };
    let above_rows = sample[..layout.start].trim_ascii();
    is_table || !above_rows.iter().any(|byte| b" \n".contains(byte))
}

impl Layout {
    /// The layout comes with a warning for each column that is missed.
    pub(super) fn find(
        sample: &[u8],
        is_all: bool,
        columns: &Columns,
    ) -> Result<(Self, Vec<Finding>), Finding> {
        if let Some(message) = other_form_of_json(sample) {
            return Err(Finding::new(Code::ImportLogUnrecognised, message));
        }
        let in_json = json_candidate(sample, is_all, columns);
        if in_json.is_none()
            && let Some(layout) = Self::of_csvlog(sample, is_all)
        {
            return Ok((layout.without_chosen(columns)?, Vec::new()));
        }
        let candidate = in_json.or_else(|| csv_candidate(sample, is_all, columns));
        match candidate.filter(|found| found.fit.has_query || found.fit.known_headings > 1) {
            Some(candidate) => candidate.into_layout(columns),
            None => Err(unrecognised(columns)),
        }
    }

    fn new(source: &'static Source, format: Format, start: usize) -> Self {
        let (headings, cells, json_cells, members) = Default::default();
        Self { source, format, start, headings, cells, json_cells, members }
    }

    /// csvlog has no headings, so the user can only turn a role off.
    fn without_chosen(mut self, columns: &Columns) -> Result<Self, Finding> {
        for (role, heading) in &columns.chosen {
            if !heading.is_empty() {
                let message =
                    format!("this is PostgreSQL's csvlog, which has no heading {}", Quoted(heading));
                return Err(Finding::new(Code::ImportLogUnrecognised, message));
            }
            self.cells.retain(|(each, _)| each != role);
        }
        Ok(self)
    }

    fn of_csvlog(sample: &[u8], is_all: bool) -> Option<Self> {
        SEPARATORS.into_iter().find_map(|separator| {
            let format = Format::Csv { separator };
            let mut cells = CsvCells::new(separator);
            for (bytes, record) in format.records(sample, is_all).take(TITLE_ROWS) {
                if record.fault.is_some() {
                    continue;
                }
                cells.read(bytes);
                if cells.headings().iter().any(|heading| heading == "errorseverity") {
                    return None;
                }
                if cells.len() >= CSVLOG_WIDTH && postgres::is_session_and_line(cells.get(5), cells.get(6)) {
                    return Some(Self { cells: CSVLOG_COLUMNS.into(), ..Self::new(&POSTGRES, format, 0) });
                }
            }
            None
        })
    }
}

/// It is `None` if no line is an object.
fn json_candidate(sample: &[u8], is_all: bool, columns: &Columns) -> Option<Candidate> {
    let mut paths = BTreeSet::new();
    let lines = Format::Ndjson.records(sample, is_all).map(|(line, _)| line.trim_ascii());
    for (index, line) in lines.filter(|line| !line.is_empty()).take(SAMPLE_OBJECTS).enumerate() {
        // A file may start in the middle of a row. Further down, an object may be part of a cell of CSV.
        if index == 2 && paths.is_empty() {
            break;
        }
        if let Ok(object @ Value::Object(_)) = serde_json::from_str(&String::from_utf8_lossy(line)) {
            collect_paths(&object, "", &mut paths);
        }
    }
    (!paths.is_empty()).then(|| Candidate::new(Format::Ndjson, 0, paths.into_iter().collect(), columns))
}

fn collect_paths(value: &Value, path: &str, paths: &mut BTreeSet<String>) {
    for (name, member) in value.as_object().into_iter().flatten() {
        let path = format!("{path}{}", plain(name));
        collect_paths(member, &path, paths);
        paths.insert(path);
    }
}

fn csv_candidate(sample: &[u8], is_all: bool, columns: &Columns) -> Option<Candidate> {
    let mut best: Option<Candidate> = None;
    for separator in SEPARATORS {
        let format = Format::Csv { separator };
        let mut cells = CsvCells::new(separator);
        let mut end = 0;
        for (bytes, record) in format.records(sample, is_all).take(TITLE_ROWS) {
            // Once headings are found, only a line that is no lower can do better: the rest are rows.
            if best.as_ref().is_some_and(|best| best.fit.known_headings > 1 && end >= best.start) {
                break;
            }
            end += record.length;
            if record.fault.is_none() {
                cells.read(bytes);
                let candidate = Candidate::new(format, end, cells.headings(), columns);
                if best.as_ref().is_none_or(|best| candidate.fit > best.fit) {
                    best = Some(candidate);
                }
            }
        }
    }
    best
}

/// The advice for JSON that does not have one object a line.
fn other_form_of_json(sample: &[u8]) -> Option<&'static str> {
    let sample = sample.trim_ascii_start();
    let first_line = sample.split(|byte| *byte == b'\n').next()?.trim_ascii();
    // A heading may start with a bracket too, as in `[Query Text]`.
    let after_bracket = sample.strip_prefix(b"[").map(<[u8]>::trim_ascii_start);
    if after_bracket.is_some_and(|rest| rest.starts_with(b"{") || rest.starts_with(b"]")) {
        Some("the JSON is an array; write one object a line, as `jq -c '.[]'` does")
    } else if first_line == b"{" {
        Some("each JSON object takes several lines; write one a line, as `jq -c .` does")
    } else if first_line.starts_with(b"{") && memchr::memmem::find(first_line, b"}\r{").is_some() {
        Some("its lines end in a carriage return alone; end them with a line feed, as `jq -c .` does")
    } else {
        None
    }
}

fn unrecognised(columns: &Columns) -> Finding {
    let message = if let Some((_, heading)) = columns.chosen.iter().find(|(role, _)| *role == Role::Query) {
        format!("the log has no column {}, which --column names for the query", Quoted(heading))
    } else {
        "no column of queries was found, such as query, query_text or statement_text; if this is CSV or NDJSON \
         with another heading, give it as --column query=HEADING"
            .to_owned()
    };
    Finding::new(Code::ImportLogUnrecognised, message)
}

/// Where a heading is found.
#[derive(Clone, Copy)]
enum Place {
    At(usize),
    /// In the JSON of this cell.
    Within(usize),
}

fn place_of(heading: &str, headings: &[String], format: Format) -> Option<Place> {
    let index_of = |wanted: &str| {
        let wanted = plain(wanted);
        headings.iter().position(|each| *each == wanted && !each.is_empty())
    };
    let within = || {
        let parents = heading.match_indices('.').map(|(dot, _)| &heading[..dot]);
        parents.filter(|_| format != Format::Ndjson).find_map(index_of).map(Place::Within)
    };
    index_of(heading).map(Place::At).or_else(within)
}

/// The headings that may have this role, the preferred one first.
fn headings_for<'c>(role: Role, source: &Source, columns: &'c Columns) -> Vec<&'c str> {
    match columns.chosen.iter().find(|(each, _)| *each == role) {
        Some((_, heading)) if heading.is_empty() => Vec::new(),
        Some((_, heading)) => vec![heading],
        None if role == Role::Query || source.is_server_log => source.own_headings(role).into(),
        None => [source.own_headings(role), ANY.own_headings(role)].concat(),
    }
}

fn roles_of(source: &Source) -> impl Iterator<Item = Role> {
    let unnamed = source.headings.iter().map(|(role, _)| *role).filter(|role| role.name().is_none());
    Role::NAMED.into_iter().map(|(role, _)| role).chain(unnamed)
}

impl Candidate {
    fn new(format: Format, start: usize, headings: Vec<String>, columns: &Columns) -> Self {
        let has = |heading: &&str| place_of(heading, &headings, format).is_some();
        let fit_of = |source: &Source| {
            let has_role = |role: Role| headings_for(role, source, columns).iter().any(has);
            let has_query = has_role(Role::Query);
            // Many files have a column `message`, and few of those are PostgreSQL's.
            if source.is_server_log && !has_role(Role::Severity) {
                return Fit { known_headings: 0, has_query: false };
            }
            let roles = roles_of(source).filter(|role| has_role(*role)).count();
            Fit { known_headings: roles + source.marks.iter().copied().filter(has).count(), has_query }
        };
        // Among the sources, one that has its text beats one that has more of the rest.
        let fits = SOURCES.into_iter().map(|source| (source, fit_of(source))).rev();
        let best = fits.max_by_key(|(_, fit)| (fit.has_query, fit.known_headings));
        let (source, fit) = best.unwrap_or((&ANY, fit_of(&ANY)));
        Self { format, start, headings, source, fit }
    }

    fn into_layout(mut self, columns: &Columns) -> Result<(Layout, Vec<Finding>), Finding> {
        let mut layout = Layout::new(self.source, self.format, self.start);
        let is_json = self.format == Format::Ndjson;
        let mut warnings = Vec::new();
        for role in roles_of(self.source) {
            let wanted = headings_for(role, self.source, columns);
            let place =
                |heading: &&str| Some((plain(heading), place_of(heading, &self.headings, self.format)?));
            match wanted.iter().find_map(place) {
                Some((_, Place::At(index))) if !is_json => layout.cells.push((role, index)),
                Some((path, place)) => {
                    layout.members.0.push((path, role));
                    if let Place::Within(index) = place {
                        layout.json_cells.push(index);
                    }
                }
                None => {
                    let Some(first) = wanted.first() else { continue };
                    warnings.extend(self.missing(role, first, columns)?);
                    if is_json {
                        // A later row may have it.
                        layout.members.0.extend(wanted.iter().map(|heading| (plain(heading), role)));
                    }
                }
            }
        }
        layout.json_cells.dedup();
        layout.members.0.dedup();
        if !is_json {
            while self.headings.pop_if(|heading| heading.is_empty()).is_some() {}
            layout.headings = self.headings;
        }
        Ok((layout, warnings))
    }

    /// The error or the warning, if any, for a role that has no column.
    fn missing(&self, role: Role, heading: &str, columns: &Columns) -> Result<Option<Finding>, Finding> {
        let is_chosen = columns.chosen.iter().any(|(each, _)| *each == role);
        let is_json = self.format == Format::Ndjson;
        let mut message =
            format!("this is read as {}, but has no column {}", self.source.name, Quoted(heading));
        let advice =
            role.name().map(|name| format!("; if it has another heading, give --column {name}=HEADING"));
        if role == Role::Query || (is_chosen && !is_json) {
            message += &advice.unwrap_or_default();
            return Err(Finding::new(Code::ImportLogUnrecognised, message));
        }
        let may_be_null = is_json && ![Role::Time, Role::Status].contains(&role);
        if !is_chosen && (may_be_null || !self.source.expected.contains(&role)) {
            return Ok(None);
        }
        message += &format!(", so {}{}", role.loss(), advice.unwrap_or_default());
        Ok(Some(Finding::new(Code::ImportColumnMissing, message)))
    }
}
