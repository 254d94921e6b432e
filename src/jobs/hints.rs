//! The options that would make more of a graph that was loaded.

use super::Record;
use super::error::Result;
use super::reporter::Reporter;
use crate::export::Format;
use crate::graph::{Comparison, Graph, UnjoinedInstance, unjoined_instances};

/// How many further instances a hint names.
const NAMED_RUNNERS_UP: usize = 3;

pub(super) fn about_graph(graph: &Graph, export: Option<Format>, reporter: &mut Reporter<'_>) -> Result<()> {
    if export == Some(Format::OpenLineage(None)) && graph.latest_time().is_none() {
        let message = "no document has a time, so the events are dated 1970, and a catalog may take them for \
                       outdated; give a time with --event-time, or keep that of events with \
                       merge --created-at latest";
        reporter.record(Record::Hint { option: "--event-time".to_owned(), message: message.to_owned() })?;
    }
    about_sources(graph, "the lineage", reporter)?;
    about_instances(&[graph], reporter)
}

pub(super) fn about_comparison(comparison: &Comparison, reporter: &mut Reporter<'_>) -> Result<()> {
    let Comparison { old, new } = comparison;
    about_sources(old, "the earlier lineage", reporter)?;
    about_sources(new, "the later lineage", reporter)?;
    // If neither side is mixed, one may be from SQL and the other from events.
    if old.is_mixed() || new.is_mixed() {
        about_instances(&[new], reporter)
    } else {
        about_instances(&[old, new], reporter)
    }
}

fn about_sources(graph: &Graph, lineage: &str, reporter: &mut Reporter<'_>) -> Result<()> {
    let Some(changed) = graph.citations.as_ref().map(|citations| &citations.changed_units) else {
        return Ok(());
    };
    let Some(first) = changed.first() else { return Ok(()) };
    let others = match changed.len() - 1 {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let message = format!(
        "the evidence from {first}{others} has no text, as {lineage} was made from another version of the file; \
         give a directory with that version as one more --source"
    );
    reporter.record(Record::Hint { option: "--source".to_owned(), message })
}

fn about_instances(graphs: &[&Graph], reporter: &mut Reporter<'_>) -> Result<()> {
    for unjoined in unjoined_instances(graphs) {
        reporter.record(Record::Hint { option: "--instance".to_owned(), message: advice(&unjoined) })?;
    }
    reporter.flush()
}

fn advice(unjoined: &UnjoinedInstance<'_>) -> String {
    let best = &unjoined.candidates[0];
    let tables = match best.tables {
        1 => format!("the table {} from SQL or dbt has", best.example),
        count => format!("{count} tables from SQL or dbt, such as {}, have", best.example),
    };
    let instance = match unjoined.instance {
        "" => "no instance".to_owned(),
        instance => format!("the instance {instance}"),
    };
    let mut advice = format!(
        "{tables} {instance}, but events report the same name in {0}; \
         if that is the same system, import the SQL or dbt project with --instance {0}",
        best.instance
    );
    for other in unjoined.candidates[1..].iter().take(NAMED_RUNNERS_UP) {
        advice += &format!("; --instance {} would join {}", other.instance, other.tables);
    }
    advice
}
