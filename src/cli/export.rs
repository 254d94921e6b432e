//! `sqllr-batch export`.

use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sqllr_batch::jobs::{Export, LoadGraph, Loaded, Status};
use sqllr_batch::{Time, export};

use super::evidence::EvidenceArguments;
use super::options::{Format, Global, InputArguments};
use super::report::Printer;

/// Write the lineage of documents in another form
#[derive(clap::Subcommand)]
pub(super) enum Arguments {
    /// One record for each edge, as NDJSON or CSV
    #[command(
        after_help = "Examples:\n  sqllr-batch export edges warehouse.json\n  sqllr-batch export edges lineage --output edges.csv"
    )]
    Edges {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        evidence: EvidenceArguments,
    },
    /// One OpenLineage event a line, for each unit
    #[command(
        after_help = "Example:\n  sqllr-batch export openlineage warehouse.json --output events.ndjson"
    )]
    Openlineage {
        #[command(flatten)]
        common: Common,
        /// The time of every event [default: its last run in a query log, or its document's createdAt, or the latest of any]
        #[arg(long, value_name = "TIME")]
        event_time: Option<Time>,
    },
    /// One page in which to browse the lineage, which opens from disk and makes no request
    #[command(after_help = "\
Examples:
  sqllr-batch export html lineage --output lineage.html
  sqllr-batch export html lineage --output lineage.html --evidence --source warehouse=sql/warehouse")]
    Html {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        evidence: EvidenceArguments,
    },
}

#[derive(clap::Args)]
pub(super) struct Common {
    #[command(flatten)]
    inputs: InputArguments,
    /// The file to replace; for edges, a name that ends in .csv means CSV [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Common {
    fn file(&self) -> Option<PathBuf> {
        self.output.clone().filter(|path| path != "-")
    }
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    match arguments {
        Arguments::Html { common, evidence } => {
            ensure!(
                common.output.is_some() || !io::stdout().is_terminal(),
                "a page is for a browser; name a file, such as --output lineage.html"
            );
            write(common, export::Format::Html, &evidence, global.sink()?)
        }
        Arguments::Edges { common, evidence } => {
            let format = format_of_edges(global.format, common.file().as_deref());
            write(common, format, &evidence, global.sink_beside(&[Format::Csv])?)
        }
        Arguments::Openlineage { common, event_time } => write(
            common,
            export::Format::OpenLineage(event_time),
            &EvidenceArguments::default(),
            global.sink()?,
        ),
    }
}

fn format_of_edges(asked_for: Option<Format>, file: Option<&Path>) -> export::Format {
    let is_for_terminal = file.is_none() && io::stdout().is_terminal();
    match asked_for {
        Some(Format::Csv) if is_for_terminal => export::Format::PrintableCsv,
        Some(Format::Csv) => export::Format::Csv,
        Some(Format::Human) => export::Format::Text,
        None if is_for_terminal => export::Format::Text,
        None | Some(Format::Sarif | Format::Github) => {
            file.map_or(export::Format::Ndjson, Export::format_for)
        }
        Some(_) => export::Format::Ndjson,
    }
}

fn write(
    common: Common,
    format: export::Format,
    evidence: &EvidenceArguments,
    mut printer: Printer,
) -> Result<Status> {
    let file = common.file();
    let inputs = common.inputs.into_inputs()?;
    if let Some(file) = file {
        let job = evidence.apply(Export::new(inputs, format, file), Export::evidence)?;
        return Ok(job.run(&mut printer)?.status);
    }
    anyhow::ensure!(!printer.gate.takes_findings(), "standard output carries the findings, so give --output");
    printer.hints_use_stderr = true;
    let job = evidence.apply(LoadGraph::new(inputs).for_export(format), LoadGraph::evidence)?;
    let Loaded { totals, value, .. } = job.run(&mut printer)?;
    // The process ends after one answer, and freeing a large graph piece by piece would only delay that.
    if let Some(graph) = &*ManuallyDrop::new(value) {
        printer.answer(|out| export::write(graph, format, out))?;
    }
    Ok(totals.status)
}
