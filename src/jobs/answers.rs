//! From files of documents to the graph that answers questions about them.
//!
//! If any document is invalid there is no graph, as an answer from the rest could mislead.

use std::path::{Path, PathBuf};

use super::error::{Error, Result};
use super::inputs::ensure_stdin_is_read_once;
use super::reporter::Reporter;
use super::{Inputs, Sink, Totals, hints};
use crate::batch::discover::{ending, holds_json};
use crate::batch::pieces::Origin;
use crate::batch::publish::Output;
use crate::export::{self, Format};
use crate::graph::{Comparison, EvidenceOptions, Extract, Graph, GraphBuilder, LocalResults};
use crate::parallel;
use crate::validate::Validator;

/// What a job read, and what it made of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// The counts and the status.
    pub totals: Totals,
    /// It is `None` if a document is invalid or could not be read. The sink has the findings.
    pub value: Option<T>,
}

/// Validates documents and joins them into a [`Graph`], without holding them all in memory.
#[derive(Clone, Debug)]
pub struct LoadGraph {
    inputs: Inputs,
    export: Option<Format>,
    evidence: Option<EvidenceOptions>,
}

impl LoadGraph {
    /// A job over these inputs.
    pub fn new(inputs: Inputs) -> Self {
        Self { inputs, export: None, evidence: None }
    }

    /// Keeps the [evidence](crate::graph::Edge::evidence) of each edge, which takes more memory.
    #[must_use]
    pub fn evidence(self, options: EvidenceOptions) -> Self {
        Self { evidence: Some(options), ..self }
    }

    /// Also gives the hints that bear on an export of the graph in this format.
    #[must_use]
    pub fn for_export(self, format: Format) -> Self {
        Self { export: Some(format), ..self }
    }

    /// Does the job.
    ///
    /// # Errors
    ///
    /// The inputs hold no document, or the sink fails.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<Loaded<Graph>, Error> {
        let mut reporter = Reporter::new(sink);
        let value = load(&self.inputs, LocalResults::Apart, self.evidence.as_ref(), &mut reporter)?;
        if let Some(graph) = &value {
            hints::about_graph(graph, self.export, &mut reporter)?;
        }
        Ok(Loaded { totals: reporter.totals, value })
    }
}

/// Validates earlier and later documents, and joins them into a [`Comparison`].
#[derive(Clone, Debug)]
pub struct Compare {
    old: Inputs,
    new: Inputs,
    evidence: Option<EvidenceOptions>,
}

impl Compare {
    /// A job over these two sets.
    pub fn new(old: Inputs, new: Inputs) -> Self {
        Self { old, new, evidence: None }
    }

    /// Keeps the [evidence](crate::graph::Edge::evidence) of the edges of both sets.
    #[must_use]
    pub fn evidence(self, options: EvidenceOptions) -> Self {
        Self { evidence: Some(options), ..self }
    }

    /// Does the job.
    ///
    /// # Errors
    ///
    /// One of the sets holds no document, or the sink fails.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<Loaded<Comparison>, Error> {
        ensure_stdin_is_read_once(&[&self.old, &self.new])?;
        let mut reporter = Reporter::new(sink);
        let old = load(&self.old, LocalResults::ByName, self.evidence.as_ref(), &mut reporter)?;
        let new = load(&self.new, LocalResults::ByName, self.evidence.as_ref(), &mut reporter)?;
        let value = old.zip(new).map(|(old, new)| Comparison { old, new });
        if let Some(comparison) = &value {
            hints::about_comparison(comparison, &mut reporter)?;
        }
        Ok(Loaded { totals: reporter.totals, value })
    }
}

/// Validates documents, and replaces a file with their edges. Nothing is written if a document is invalid.
#[derive(Clone, Debug)]
pub struct Export {
    inputs: Inputs,
    format: Format,
    output: PathBuf,
    evidence: Option<EvidenceOptions>,
}

impl Export {
    /// A job that writes the file `output`, compressed if its name ends in `.gz` or `.zst`.
    pub fn new(inputs: Inputs, format: Format, output: impl Into<PathBuf>) -> Self {
        Self { inputs, format, output: output.into(), evidence: None }
    }

    /// Writes each edge with its evidence. Events have no place for it.
    #[must_use]
    pub fn evidence(self, options: EvidenceOptions) -> Self {
        Self { evidence: Some(options), ..self }
    }

    /// The format of edges that a file's name asks for: CSV if it ends in `.csv`, else NDJSON.
    pub fn format_for(output: &Path) -> Format {
        if ending(output).is_some_and(|ending| ending == "csv") { Format::Csv } else { Format::Ndjson }
    }

    /// Does the job.
    ///
    /// # Errors
    ///
    /// The inputs hold no document, the output lies inside them or cannot be written, or the sink fails.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<Totals, Error> {
        self.inputs.ensure_apart(&self.output, None, holds_json)?;
        let cannot_write = Error::cannot_write(&self.output);
        let output = Output::file(&self.output).map_err(&cannot_write)?;
        let mut reporter = Reporter::new(sink);
        if let Some(graph) = load(&self.inputs, LocalResults::Apart, self.evidence.as_ref(), &mut reporter)? {
            hints::about_graph(&graph, Some(self.format), &mut reporter)?;
            output.write(|out| export::write(&graph, self.format, out)).map_err(&cannot_write)?;
            output.commit().map_err(&cannot_write)?;
        }
        Ok(reporter.totals)
    }
}

fn load(
    inputs: &Inputs,
    results: LocalResults,
    evidence: Option<&EvidenceOptions>,
    reporter: &mut Reporter<'_>,
) -> Result<Option<Graph>> {
    inputs.ensure_usable()?;
    let before = reporter.totals;
    let validator = Validator::new();
    let check = |origin: Origin<'_>, bytes: &[u8]| {
        validator.check(bytes, |index| Extract::of(index, results, || origin.name()).citing(index, evidence))
    };
    let mut builder = GraphBuilder::default();
    parallel::phase("read and join", || {
        reporter.over_documents(inputs, check, |extract| builder.add(extract))
    })?;
    if reporter.totals.documents == before.documents {
        return Err(Error::input("there is no input: the files hold no document"));
    }
    Ok((reporter.totals.invalid == 0).then(|| builder.finish()))
}
