//! `sqllr-batch diff`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::{Context, Result};
use sqllr_batch::export::Drawing;
use sqllr_batch::graph::Allowance;
use sqllr_batch::jobs::{Compare, Inputs, Loaded, Status, Totals};

use super::evidence::EvidenceArguments;
use super::options::{Format, Global};

/// List the edges that were added, removed or changed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sqllr-batch diff yesterday.json today.json
  sqllr-batch diff warehouse.json lineage --max-removed 5%
  sqllr-batch diff base head --format markdown > comment.md")]
pub(super) struct Arguments {
    /// The earlier lineage: a file, a directory, a quoted glob, or -
    old: PathBuf,
    /// The later lineage
    new: PathBuf,
    /// Exit with 1 only if more edges than this were removed: a count, or a share of the old edges
    #[arg(long, value_name = "N|PERCENT%", value_parser = allowance)]
    max_removed: Option<Allowance>,
    #[command(flatten)]
    evidence: EvidenceArguments,
}

fn allowance(text: &str) -> Result<Allowance> {
    let allowance = match text.strip_suffix('%') {
        Some(share) => {
            share.parse().ok().filter(|share| (0.0..=100.0).contains(share)).map(Allowance::Percent)
        }
        None => text.parse().ok().map(Allowance::Count),
    };
    allowance.context("expected a count such as 20, or a share from 0% to 100%")
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct DiffSummary {
    #[serde(flatten)]
    totals: Totals,
    old_edges: usize,
    edges: usize,
    added: usize,
    removed: usize,
    changed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    too_many_removed: Option<bool>,
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    let job = Compare::new(Inputs::new([arguments.old]), Inputs::new([arguments.new]));
    let job = arguments.evidence.apply(job, Compare::evidence)?;
    let mut printer = global.sink_beside(&[Format::Mermaid, Format::Dot, Format::Markdown])?;
    let Loaded { totals, value, .. } = job.run(&mut printer)?;
    let Some(comparison) = value else {
        printer.finish(&totals)?;
        return Ok(totals.status);
    };
    // The process ends after one answer, and freeing two large graphs piece by piece would only delay that.
    let comparison = ManuallyDrop::new(comparison);
    let difference = ManuallyDrop::new(comparison.difference());
    match global.format.and_then(Format::drawing) {
        Some(draw) => {
            let drawing = Drawing::from(&*difference);
            printer.answer(|out| out.write_all(draw(&drawing).as_bytes()))?;
            global.check_size(&drawing, "use --format markdown or --format dot, or compare fewer documents");
        }
        None if global.format == Some(Format::Markdown) => {
            printer.answer(|out| out.write_all(sqllr_batch::export::markdown(&comparison).as_bytes()))?;
        }
        None => printer.changes(&difference)?,
    }
    let too_many_removed = arguments.max_removed.map(|allowance| difference.removes_more_than(allowance));
    printer.finish(&DiffSummary {
        totals,
        old_edges: difference.old_edges,
        edges: difference.new_edges,
        added: difference.added.len(),
        removed: difference.removed.len(),
        changed: difference.changed.len(),
        too_many_removed,
    })?;
    let fails = too_many_removed.unwrap_or(!difference.is_empty());
    Ok(if fails { Status::Findings } else { Status::Clean })
}
