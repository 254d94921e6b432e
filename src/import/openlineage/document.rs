//! From one output of a run to its document.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::Arc;

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};

use super::dataset::Dataset;
use super::outputs::{DatasetDetails, OutputLineage, RunOutputs};
use crate::diagnostic::DiagnosticCode;
use crate::json::Value;
use crate::model::builder::{Builder, Evidence, Spelling};
use crate::model::*;
use crate::names::dotted::Part;
use crate::names::published::{FIELD_ANNOTATION, NAME_ANNOTATION, PATH_ANNOTATION};
use crate::registry::*;

/// Part of every id. Its number changes only if the same event comes to give other content.
const ANALYZER: &str = "sqllr-batch openlineage 1";

/// The annotation that keeps a table's path for later imports.
pub(super) const SYMLINK_ANNOTATION: &str = "openlineage.symlink";

const DATASET_TYPE_ANNOTATION: &str = "openlineage.datasetType";

/// How many unpaired inputs a diagnostic names.
const NAMED_INPUTS: usize = 10;

/// Up to this many edges, growing the lists of a document would cost more than filling them.
const RESERVED_EDGES: usize = 1024;

/// Enough for the names of a usual document.
const FIRST_ARENA_BYTES: usize = 16 << 10;

pub(super) struct BuiltDocument {
    pub edge_count: usize,
    pub bytes: Vec<u8>,
}

impl BuiltDocument {
    pub(super) fn digest(&self) -> Digest {
        Digest::of(&self.bytes)
    }

    /// Of two documents from runs of equal rank, the greater wins: the one with more edges, or else by its
    /// digest.
    pub(super) fn compare(&self, other: &Self) -> Ordering {
        self.edge_count.cmp(&other.edge_count).then_with(|| self.digest().cmp(&other.digest()))
    }
}

pub(super) fn build_document<'r>(run: &RunOutputs<'r>, output: &OutputLineage<'r>) -> BuiltDocument {
    let arena = Bump::with_capacity(FIRST_ARENA_BYTES);
    // The unit's revision is a digest of its lineage, so it is known only once that is built.
    let unit = unit(run, output, &arena);
    let mut builder = OutputBuilder::build(run, output, unit, &arena);
    let revision = revision(&mut builder, run);
    let digest = unit.text.map(|text| Digest::of(text.as_bytes()));
    let unit = Unit { revision: Some(arena.alloc_str(&revision)), digest, ..unit };
    if output.dataset.is_some() {
        builder.replace_unit(unit);
    } else {
        // The id of a result is made from that of its unit.
        builder = OutputBuilder::build(run, output, unit, &arena);
    }

    if !run.candidate.is_complete {
        // A later import finds the run by this. It has no subject, so that it is part of no id.
        builder.add(Diagnostic {
            reference: 0,
            subject: None,
            code: DiagnosticCode::UnfinishedRunDigest.as_str(),
            severity: DiagnosticSeverity::Info,
            message: arena.alloc_str(&run.candidate.id.to_string()),
            span: None,
        });
    }
    let edge_count = builder.occurrence_count();
    let bytes = builder.finish(Some(arena.alloc_str(&run.candidate.time.to_string())));
    BuiltDocument { edge_count, bytes }
}

/// The unit is named after the job, or for a DatasetEvent after the dataset. It has no revision yet.
fn unit<'a>(run: &RunOutputs<'_>, output: &OutputLineage<'_>, arena: &'a Bump) -> Unit<'a> {
    let named = |namespace: &str, name: &str| Unit::named(arena.alloc_str(namespace), arena.alloc_str(name));
    let mut unit = match (run.job(), output.dataset) {
        (Some(job), _) => named(&job.namespace, &job.name),
        (None, Some(dataset)) => named(&dataset.instance, &dataset.name()),
        (None, None) => named("", ""),
    };
    if let Some(latest_sql) = run.candidate.lineages.iter().rev().find_map(|event| event.sql.as_deref()) {
        unit.text = Some(arena.alloc_str(latest_sql));
    }
    unit
}

/// A relation that is in the document, with the spellings under which it was added.
struct AddedRelation {
    reference: Ref,
    spellings: BTreeSet<Arc<Dataset>>,
}

/// Fills a document that has one unit and one statement.
struct OutputBuilder<'b, 'r, 'a> {
    run: &'b RunOutputs<'r>,
    builder: Builder<'a>,
    statement: Ref,
    relations: HashMap<Id, AddedRelation>,
    /// The columns that have the annotation with their spelling.
    respelt_columns: HashSet<Ref>,
}

impl<'b, 'r, 'a> OutputBuilder<'b, 'r, 'a> {
    fn build(
        run: &'b RunOutputs<'r>,
        output: &OutputLineage<'r>,
        unit: Unit<'a>,
        arena: &'a Bump,
    ) -> Builder<'a> {
        let context = Context { analyzer: Some(ANALYZER), ..Context::new(Dialect::generic()) };
        let mut builder = Builder::new(arena, context, unit);
        let edge_count = output.paired_inputs.len() + output.facet_edges().count();
        // A wide table has about two columns for each edge.
        builder.reserve_edges(2 * edge_count.min(RESERVED_EDGES));
        let kind = if run.job().is_some() { StatementKind::Job } else { StatementKind::Other };
        let coverage = if run.candidate.is_complete { Coverage::Complete } else { Coverage::Partial };
        let statement = builder.statement(kind, coverage, None);

        let mut this = Self {
            run,
            builder,
            statement,
            relations: HashMap::default(),
            respelt_columns: HashSet::default(),
        };
        this.add_lineage(output);
        this.add_diagnostics(output);
        this.builder
    }

    fn add_lineage(&mut self, output: &OutputLineage<'r>) {
        let target = match output.dataset {
            Some(dataset) => self.relation(dataset),
            None => {
                let name = [Spelling::bare("result")];
                self.builder.scoped_relation(self.statement, &name, EndpointKind::Result, Basis::Reported)
            }
        };
        // A DatasetEvent that only describes its dataset writes nothing.
        if self.run.job().is_some() || output.has_edges() || output.mode.is_some() {
            self.builder.write(self.statement, target, output.mode.unwrap_or(WriteMode::Unspecified));
        }
        for input in &output.paired_inputs {
            let source = self.relation(input);
            let evidence = Evidence::new(Role::Unspecified, Proof::Reported);
            self.builder.occurrence(self.statement, (FactKind::Depends, source, target), evidence);
        }
        let Some(dataset) = output.dataset else { return };
        for edge in output.facet_edges() {
            let source = self.endpoint(self.run.resolve(&edge.source), edge.source_field.as_deref());
            let target = self.endpoint(dataset, edge.target_field.as_deref());
            let dependency = edge.dependency;
            let evidence =
                Evidence { masking: dependency.masking, ..Evidence::new(dependency.role, Proof::Reported) };
            self.builder.occurrence(self.statement, (dependency.kind, source, target), evidence);
        }
    }

    /// The messages are part of the revision, and so of stored ids.
    fn add_diagnostics(&mut self, output: &OutputLineage<'r>) {
        let mut add = |severity, code: DiagnosticCode, message: &str| {
            self.builder.diagnostic(self.statement, severity, code.as_str(), message, None);
        };
        if !self.run.candidate.is_complete {
            let message = "The run had not completed, so there may be more lineage.";
            add(DiagnosticSeverity::Warning, DiagnosticCode::RunUnfinished, message);
        }
        if !output.states_lineage() {
            let message = "The events name no source of this dataset.";
            add(DiagnosticSeverity::Info, DiagnosticCode::NoLineageStated, message);
        }
        let unpaired = &self.run.unpaired_inputs;
        if !unpaired.is_empty() {
            let names: Vec<_> = unpaired.iter().take(NAMED_INPUTS).map(|input| input.name()).collect();
            let more = if unpaired.len() > names.len() { " and more" } else { "" };
            let message =
                format!("The run also read {}{more}, which no event ties to an output.", names.join(", "));
            add(DiagnosticSeverity::Info, DiagnosticCode::InputUnpaired, &message);
        }
    }

    /// Adds the relation in this spelling, and the first time also its annotations.
    fn relation(&mut self, dataset: &Arc<Dataset>) -> Ref {
        if let Some(added) = self.relations.get(&dataset.id)
            && added.spellings.contains(dataset)
        {
            return added.reference;
        }
        let parts: Vec<_> = dataset.parts.iter().map(Part::spelling).collect();
        let reference = self.builder.relation(
            (dataset.dialect, &dataset.instance),
            &parts,
            dataset.kind,
            Basis::Reported,
        );
        let added = self
            .relations
            .entry(dataset.id)
            .or_insert(AddedRelation { reference, spellings: BTreeSet::new() });
        let is_first = added.spellings.is_empty();
        added.spellings.insert(Arc::clone(dataset));
        if is_first {
            if let Some(details) = self.run.details(dataset) {
                self.annotate(reference, details);
            }
            self.keep_written_names(reference, dataset);
        }
        reference
    }

    /// No unit owns an annotation of an endpoint, so documents with and without these merge.
    fn keep_written_names(&mut self, relation: Ref, dataset: &Dataset) {
        for (key, is_path) in [(NAME_ANNOTATION, false), (PATH_ANNOTATION, true)] {
            let events = self.run.candidate.lineages.iter();
            let Some(written) = events.filter_map(|event| event.written_name(dataset.id, is_path)).min()
            else {
                continue;
            };
            let members =
                [("name", Value::String(&written.name)), ("namespace", Value::String(&written.namespace))];
            self.builder.annotation(relation, key, Value::Object(&members));
        }
    }

    /// Adds a column, and keeps what the event called it if that is not its key.
    fn column(&mut self, owner: Ref, spelling: Spelling<'_>, written: Option<&str>) -> Ref {
        let column = self.builder.column(owner, spelling, Basis::Reported);
        if let Some(written) = written
            && written != self.builder.get::<Endpoint>(column).name[0].key
            && self.respelt_columns.insert(column)
        {
            self.builder.annotation(column, FIELD_ANNOTATION, Value::String(written));
        }
        column
    }

    fn annotate(&mut self, relation: Ref, details: &DatasetDetails<'_>) {
        if let Some(dataset_type) = details.dataset_type {
            self.builder.annotation(relation, DATASET_TYPE_ANNOTATION, Value::String(dataset_type));
        }
        for path in &details.paths {
            let name = path.name();
            let members = [("name", Value::String(&name)), ("namespace", Value::String(&path.instance))];
            self.builder.annotation(relation, SYMLINK_ANNOTATION, Value::Object(&members));
        }
    }

    /// The field's column, or without a field the relation.
    fn endpoint(&mut self, dataset: &Arc<Dataset>, field: Option<&str>) -> Ref {
        let mut endpoint = self.relation(dataset);
        let Some(field) = field else { return endpoint };
        // Most names are neither nested nor quoted, and need not be taken apart.
        if field.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return self.column(endpoint, Spelling::bare(field), Some(field));
        }
        let path = self.run.column_path(dataset, field);
        let levels: Vec<_> = if path.len() == 1 { vec![field] } else { field.split('.').collect() };
        for (at, column) in path.iter().enumerate() {
            let written = (levels.len() == path.len()).then(|| levels[at]);
            endpoint = self.column(endpoint, column.spelling(), written);
        }
        endpoint
    }
}

/// A digest of all that the unit owns, by ids and codes alone. Stored ids rest on this exact text.
fn revision(builder: &mut Builder<'_>, run: &RunOutputs<'_>) -> String {
    let word = |flag: bool| -> &[u8] { if flag { b"true" } else { b"false" } };
    builder.make_fact_ids();
    let document = builder.document();
    let mut text = Vec::with_capacity(64 * (document.occurrences.len() + 2));
    let mut lines = Vec::with_capacity(document.occurrences.len() + 2);
    let mut add_line = |words: &[&[u8]]| {
        let start = text.len();
        for word in words {
            text.extend_from_slice(word);
            text.push(b' ');
        }
        lines.push(start..text.len() - 1);
    };
    add_line(&[b"complete", word(run.candidate.is_complete)]);
    for occurrence in &document.occurrences {
        let fact = builder.get::<Fact>(occurrence.fact).id.unwrap_or_default();
        add_line(&[b"flow", &fact.hex(), occurrence.role.as_str().as_bytes(), word(occurrence.masking)]);
    }
    for write in &document.writes {
        let target = builder.get::<Endpoint>(write.target).id.unwrap_or_default();
        add_line(&[b"write", &target.hex(), write.mode.as_str().as_bytes()]);
    }
    for diagnostic in &document.diagnostics {
        add_line(&[b"note", diagnostic.code.as_bytes(), &Id::of(diagnostic.message.as_bytes()).hex()]);
    }
    let mut lines: Vec<&[u8]> = lines.into_iter().map(|line| &text[line]).collect();
    lines.sort_unstable();
    Digest::of(&lines.join(&b'\n')).to_string()
}
