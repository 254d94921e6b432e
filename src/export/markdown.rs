//! A comparison as a comment on a pull request. Names appear only in code spans, where they mention nobody.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::{printable, role_label};
use crate::graph::{
    Change, ChangeKind, Comparison, Edge, Edit, EditKind, Review, TableChange, TraceOptions, UnitName,
    Vertex, edits,
};
use crate::registry::{Proof, Role};

/// GitHub's limit is in characters, of which a text has no more than bytes.
const COMMENT_BYTES: usize = 65_536;

/// Room for the lines that count what is left out.
const CLOSING_BYTES: usize = 512;

/// The list of units always gets this much, so that many changed tables do not crowd it out.
const EDIT_BYTES: usize = 12_000;

const NAMES_PER_LIST: usize = 3;
const NAME_CHARACTERS: usize = 200;

type Units<'g> = BTreeSet<&'g UnitName>;

/// What changed, by table and with all that lies downstream, in GitHub's Markdown and at most 65,536 bytes.
///
/// It counts what does not fit. The text is for people, and may change between releases.
pub fn markdown(comparison: &Comparison) -> String {
    let difference = comparison.difference();
    let Review { tables, followers } = Review::new(comparison, &difference);
    let edits = edits(comparison, &difference);

    let with_gaps: Units<'_> = comparison.later().gaps().iter().map(|gap| gap.unit()).collect();

    let mut comment = headline(&tables, &edits);
    let mut ending = String::new();
    if !followers.is_empty() {
        let names = list(followers.iter().map(code));
        ending += &format!("\nOnly reading a renamed column by its new name: {names}.\n");
    }
    ending += &edit_section(&edits, &with_gaps);
    write_tables(&tables, &with_gaps, COMMENT_BYTES - CLOSING_BYTES - ending.len(), &mut comment);
    comment + &ending
}

fn headline(tables: &[TableChange<'_>], edits: &[Edit<'_>]) -> String {
    if tables.is_empty() {
        let title = if edits.is_empty() { "no change" } else { "no edge changed" };
        return format!("### Lineage: {title}\n");
    }
    let changes = || tables.iter().flat_map(|table| &table.changes);
    let mut counts = Vec::new();
    for kind in [
        ChangeKind::Removed,
        ChangeKind::NoLongerFed,
        ChangeKind::Renamed,
        ChangeKind::FedDifferently,
        ChangeKind::Added,
    ] {
        for (noun, of_columns) in [("table", false), ("column", true)] {
            let count =
                changes().filter(|each| each.kind == kind && is_column(each.subject) == of_columns).count();
            if count > 0 {
                counts.push(format!("{} {}", counted(count, noun), words_for(kind).to_lowercase()));
            }
        }
    }
    let total = counted(tables.len(), "table");
    format!("### Lineage: {total} changed\n\n{}.\n", counts.join(", "))
}

/// Stops at the first line that would make `comment` longer than `room`.
fn write_tables(tables: &[TableChange<'_>], with_gaps: &Units<'_>, room: usize, comment: &mut String) {
    for (number, table) in tables.iter().enumerate() {
        let units = list(table.units.iter().map(|unit| unit_name(unit, with_gaps)));
        let mut heading = format!("\n#### {}\n\nIn {units}:\n\n", code(table.table));
        for (shown, change) in table.changes.iter().enumerate() {
            let text = std::mem::take(&mut heading) + &item(change);
            if comment.len() + text.len() > room {
                let changes = tables[number..].iter().map(|table| table.changes.len()).sum::<usize>() - shown;
                *comment += &format!(
                    "\n**Left out for lack of room: {} in {}.** `sqllr-batch diff` lists every edge.\n",
                    counted(changes, "change"),
                    counted(tables.len() - number, "table"),
                );
                return;
            }
            *comment += &text;
        }
    }
}

fn words_for(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Removed => "Removed",
        ChangeKind::NoLongerFed => "No longer fed",
        ChangeKind::Renamed => "Renamed",
        ChangeKind::FedDifferently => "Fed differently",
        ChangeKind::Added => "Added",
    }
}

fn item(Change { kind, subject, new_name, is_inherited, gained, lost, readers }: &Change<'_>) -> String {
    let what = match subject.column_name() {
        Some(column) => code(column),
        None if *kind == ChangeKind::FedDifferently => "its rows".to_owned(),
        None => "the table".to_owned(),
    };
    let mut text = format!("- **{}:** {what}", words_for(*kind));
    if let Some(column) = new_name.and_then(Vertex::column_name) {
        text += &format!(" to {}", code(column));
    }
    if *is_inherited {
        text += ", as upstream";
    }
    if !gained.is_empty() {
        let now = if *kind == ChangeKind::Added { "" } else { "now " };
        text += &format!(", {now}from {}", sources(gained));
    }
    if !lost.is_empty() {
        text += &format!(", no longer from {}", sources(lost));
    }
    text.push('\n');
    if !readers.is_empty() {
        text +=
            &format!("  - **Still read by** {}\n", list(readers.iter().map(|&table| name(table, *subject))));
    }
    // The line of the first rename has all that lies downstream.
    if *is_inherited { text } else { text + &downstream(*subject) }
}

fn sources(edges: &[Edge<'_>]) -> String {
    let source = |edge: &Edge<'_>| {
        let mut remarks = Vec::new();
        if is_column(edge.source()) || edge.roles() != [Role::Unspecified] {
            remarks.push(role_label(edge));
        }
        if edge.proof() != Proof::Proven {
            remarks.push(edge.proof().as_str().to_owned());
        }
        let name = name(edge.source(), edge.target());
        let remarks = remarks.join(", ").replace('_', " ").to_lowercase();
        if remarks.is_empty() { name } else { format!("{name} ({remarks})") }
    };
    list(edges.iter().map(source).collect::<BTreeSet<_>>().into_iter())
}

/// Lines on all that `trace` reaches from `start`, nearest first, and on what it cannot see.
fn downstream(start: Vertex<'_>) -> String {
    let trace = start.trace(TraceOptions::downstream());
    let mut tables = BTreeSet::from([start.table().key()]);
    // The first that is reached in each table stands for it.
    let reached = trace.steps().iter().map(|step| step.far()).filter(|far| tables.insert(far.table().key()));
    let shown: Vec<_> = reached.map(|far| if is_column(start) { far } else { far.table() }).collect();
    let mut lines = String::new();
    if !shown.is_empty() {
        let names = list(shown.iter().map(|&vertex| name(vertex, start)));
        lines += &format!("  - Downstream, {}: {names}\n", counted(shown.len(), "table"));
    }
    let gaps = trace.gaps().len();
    if gaps > 0 {
        lines += &format!("  - There may be more, behind {} in the lineage\n", counted(gaps, "gap"));
    }
    lines
}

fn edit_section(edits: &[Edit<'_>], with_gaps: &Units<'_>) -> String {
    if edits.is_empty() {
        return String::new();
    }
    let mut text = "\n#### Other text, same edges\n\nThe values may differ all the same.\n\n".to_owned();
    for (shown, Edit { kind, unit, tables }) in edits.iter().enumerate() {
        let word = match kind {
            EditKind::Edited => "Edited",
            EditKind::Added => "Added",
            EditKind::Removed => "Removed",
        };
        let mut line = format!("- **{word}:** {}", unit_name(unit, with_gaps));
        if !tables.is_empty() {
            line += &format!(", which feeds {}", list(tables.iter().map(code)));
        }
        line.push('\n');
        if let [table] = tables[..] {
            line += &downstream(table);
        }
        if text.len() + line.len() > EDIT_BYTES {
            let rest = counted(edits.len() - shown, "unit");
            return text + &format!("\n**Left out for lack of room: {rest}.**\n");
        }
        text += &line;
    }
    text
}

/// SQL that is no longer understood looks like SQL that was deleted, so the reader is told.
fn unit_name(unit: &UnitName, with_gaps: &Units<'_>) -> String {
    code(unit) + if with_gaps.contains(unit) { " (**its lineage has gaps**)" } else { "" }
}

fn is_column(vertex: Vertex<'_>) -> bool {
    vertex.table() != vertex
}

/// The instance and the catalog are shown only if they are not those of `beside`.
fn name(vertex: Vertex<'_>, beside: Vertex<'_>) -> String {
    if vertex.instance() != beside.instance() {
        return code(vertex);
    }
    let catalog = |vertex: Vertex<'_>| {
        let table = vertex.table_name();
        let (catalog, rest) = table.split_once('.')?;
        (rest.contains('.') && !catalog.contains('"')).then(|| format!("{catalog}."))
    };
    let shared = catalog(vertex).filter(|own| Some(own) == catalog(beside).as_ref());
    code(&vertex.name()[shared.map_or(0, |catalog| catalog.len())..])
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(NAMES_PER_LIST);
    let named = items.take(NAMES_PER_LIST).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A code span, which ends only at a run of as many backticks as it starts with.
fn code(name: impl Display) -> String {
    // GitHub knows no span that starts with very many backticks, so long runs are broken.
    let mut text = printable(&name.to_string()).to_string().replace("```", "\\u{60}``");
    if let Some((end, _)) = text.char_indices().nth(NAME_CHARACTERS) {
        text.replace_range(end.., "…");
    }
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let needs_padding = text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let padding = if needs_padding { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
