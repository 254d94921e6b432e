//! From the JSON of an event to its lineage.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::NameRules;
use super::dataset::{Dataset, DeclaredType, NamePriority};
use super::event::{
    DatasetReference, Event, EventDataset, EventJob, IdentityFacet, JobFacets, JsonStr, LineageFacet,
    SchemaField, SimpleFacet, Transformation, elements, members,
};
use super::lineage::{Dependency, EventLineage, FacetEdge, FacetLineage, ListedDataset};
use super::rules::NamespacedName;
use super::sources::join_sources_to_inputs;
use super::written::{RawName, WrittenName};
use crate::finding::Finding;
use crate::limits;
use crate::names::dotted::Part;
use crate::names::secrets::{scrub, scrub_address};
use crate::registry::codes::Code;
use crate::registry::{Coded, Dialect, EndpointKind, FactKind, Role, WriteMode};

// What a document has no place for. Each text follows "left out" in a warning.
const OTHER_JOB: &str = "lineage to or from another job, which has no dataset to stand for it";
const INPUT_LINEAGE: &str = "the lineage facet of an input, which tells how another job made it";
const FIELD_OF_JOB: &str = "the field by which a job, and not a dataset, depends on a dataset";
const RIVAL_NAME: &str = "a symlink between two tables of one rank, as neither name is the better; join them with a [[dataset]] rule";
const UNNAMED_DATASET: &str = "a lineage entry whose dataset lacks a namespace or a name";

/// The values of `processingType` for a job that never completes.
const STREAMING_TYPES: [&str; 3] = ["STREAMING", "STREAM", "SERVICE"];

/// The lineage of `event`, or the reason to reject it.
pub(super) fn extract_lineage(event: &Event<'_>, rules: &NameRules) -> Result<EventLineage, Finding> {
    let mut extractor =
        LineageExtractor { rules, lineage: EventLineage::default(), datasets: HashMap::default() };
    match (&event.job, &event.dataset) {
        (Some(job), _) => extractor.add_job(job, event)?,
        (None, Some(dataset)) => {
            let output = extractor.listed_dataset(dataset, "dataset")?;
            extractor.lineage.outputs.push(output);
        }
        (None, None) => return Err(rejection("it has neither `job` nor `dataset`")),
    }
    check_pair_limit(&extractor.lineage)?;
    extractor.note_written_names();
    join_sources_to_inputs(&mut extractor.lineage);
    Ok(extractor.lineage)
}

/// The finding for an event that cannot be used.
pub(super) fn rejection(reason: impl std::fmt::Display) -> Finding {
    Finding::new(Code::ImportInvalidEvent, format_args!("the event is rejected: {reason}"))
}

fn check_pair_limit(lineage: &EventLineage) -> Result<(), Finding> {
    let inputs = lineage.inputs.len();
    let outputs = lineage.outputs.len();
    if inputs.saturating_mul(outputs) <= limits::EVENT_PAIRS {
        return Ok(());
    }
    let message = format!(
        "the event pairs {inputs} inputs with {outputs} outputs, past the limit of {} pairs",
        limits::EVENT_PAIRS
    );
    Err(Finding::new(Code::InputLimitExceeded, message))
}

/// The dataset, or each topic if its name is a list of them.
fn each_topic(listed: ListedDataset, rules: &NameRules) -> impl Iterator<Item = ListedDataset> {
    let topics = listed.dataset.listed_topics(rules);
    // Lineage in its facets does not say which topic it is about, so the list then stays too.
    let whole = (topics.is_empty() || listed.has_edges()).then_some(listed);
    whole.into_iter().chain(topics.into_iter().map(Arc::new).map(ListedDataset::without_facets))
}

struct LineageExtractor<'e> {
    rules: &'e NameRules,
    lineage: EventLineage,
    /// By the namespace and name that the event wrote. Column lineage repeats them for every field.
    datasets: HashMap<(&'e str, &'e str), Arc<Dataset>>,
}

impl<'e> LineageExtractor<'e> {
    fn add_job(&mut self, job: &'e EventJob<'_>, event: &'e Event<'_>) -> Result<(), Finding> {
        self.lineage.job = Some(self.job_name(job)?);
        for input in elements(&event.inputs) {
            let input = self.listed_dataset(input, "inputs")?;
            if input.has_edges() {
                self.leave_out(INPUT_LINEAGE);
            }
            self.lineage.inputs.extend(each_topic(input, self.rules));
        }
        for output in elements(&event.outputs) {
            let output = self.listed_dataset(output, "outputs")?;
            self.lineage.outputs.extend(each_topic(output, self.rules));
        }
        if let Some(facets) = &job.facets {
            self.add_job_facets(facets);
        }
        Ok(())
    }

    fn job_name(&self, job: &EventJob<'_>) -> Result<NamespacedName, Finding> {
        let Some((namespace, name)) = full_name(&job.namespace, &job.name) else {
            return Err(rejection("`job` needs a `namespace` and a `name`"));
        };
        let scrubbed = NamespacedName { namespace: scrub_address(namespace), name: scrub(name) };
        let renamed = self.rules.rename_job(scrubbed);
        if renamed.name.is_empty() {
            return Err(rejection("nothing is left of the job's name after the rules"));
        }
        Ok(renamed)
    }

    fn add_job_facets(&mut self, facets: &'e JobFacets<'_>) {
        if let Some(job_type) = SimpleFacet::present(&facets.job_type) {
            self.lineage.is_streaming =
                STREAMING_TYPES.iter().any(|word| is_word(&job_type.processing_type, word));
        }
        if let Some(sql) = SimpleFacet::present(&facets.sql) {
            self.lineage.sql = sql.query.as_deref().map(str::to_owned);
        }
        let Some(facet) = &facets.lineage else { return };
        if facet.deleted == Some(true) {
            self.lineage.deletes_job_lineage = true;
            return;
        }
        for entry in elements(&facet.entries) {
            self.add_job_lineage_entry(entry);
        }
    }

    /// An entry gives the sources of a dataset or of a job. A job without a name is the event's own.
    fn add_job_lineage_entry(&mut self, entry: &'e LineageFacet<'_>) {
        let is_job = is_word(&entry.kind, "JOB");
        if is_job && entry.name.is_some() {
            self.leave_out(OTHER_JOB);
        } else if is_job {
            for edge in self.facet_lineage(entry).edges {
                if edge.source_field.is_some() {
                    self.leave_out(FIELD_OF_JOB);
                }
                self.lineage.inputs.push(ListedDataset::without_facets(edge.source));
            }
        } else if let Some(dataset) = self.dataset(&entry.namespace, &entry.name) {
            let lineage = self.facet_lineage(entry);
            self.lineage.outputs.push(ListedDataset { lineage, ..ListedDataset::without_facets(dataset) });
        } else {
            self.leave_out(UNNAMED_DATASET);
        }
    }

    fn note_written_names(&mut self) {
        let written_names = &mut self.lineage.written_names;
        for (&(namespace, name), dataset) in &self.datasets {
            let raw = RawName { namespace, name, declared: DeclaredType::Unknown };
            written_names.extend(raw.of(dataset, self.rules));
        }
        // In our own export a path stands for its table, but is not the table's name.
        let paths: BTreeSet<_> = written_names.iter().filter(|each| each.is_path).cloned().collect();
        written_names
            .retain(|each| each.is_path || !paths.contains(&WrittenName { is_path: true, ..each.clone() }));
        written_names.sort_unstable();
    }

    fn leave_out(&mut self, what: &'static str) {
        self.lineage.left_out.insert(what.into());
    }

    fn dataset(
        &mut self,
        namespace: &'e Option<JsonStr<'_>>,
        name: &'e Option<JsonStr<'_>>,
    ) -> Option<Arc<Dataset>> {
        let (namespace, name) = full_name(namespace, name)?;
        let normalise = || Arc::new(Dataset::named(namespace, name, DeclaredType::Unknown, self.rules));
        let dataset = self.datasets.entry((namespace, name)).or_insert_with(normalise);
        // A rule, or the removal of a secret, may have left nothing of the name.
        if dataset.parts[0].text.is_empty() {
            return None;
        }
        Some(Arc::clone(dataset))
    }

    /// `member` is the member of the event that has the dataset, for a message.
    fn listed_dataset(&mut self, json: &'e EventDataset<'_>, member: &str) -> Result<ListedDataset, Finding> {
        let Some(dataset) = self.dataset(&json.namespace, &json.name) else {
            return Err(rejection(format_args!(
                "a dataset in `{member}` lacks a `namespace` or a `name`, or the rules left none"
            )));
        };
        let mut listed = ListedDataset::without_facets(dataset);
        let Some(facets) = &json.facets else { return Ok(listed) };

        let as_named = Arc::clone(&listed.dataset);
        if let Some(exact) = facets.identity.as_ref().and_then(exported_dataset) {
            listed.dataset = Arc::new(exact);
            // Column lineage refers to the dataset by its namespace and name alone.
            if let Some(written) = full_name(&json.namespace, &json.name) {
                self.datasets.insert(written, Arc::clone(&listed.dataset));
            }
        }
        if let Some(facet) = facets.symlinks.as_ref().filter(|facet| facet.deleted != Some(true)) {
            let symlinks =
                elements(&facet.identifiers).filter_map(|each| self.symlink(each, &listed.dataset));
            listed.symlinks = symlinks.collect();
            // Whatever its system, what has a location is a table.
            let has_location = listed.symlinks.iter().any(|link| link.kind == EndpointKind::File);
            if has_location
                && listed.dataset.dialect.is_generic()
                && listed.dataset.kind == EndpointKind::Relation
            {
                listed.dataset = Arc::new(Dataset::clone(&listed.dataset).into_table());
            }
            if listed.has_rival_names() {
                self.leave_out(RIVAL_NAME);
            }
        }
        if let Some(schema) = facets.schema.as_ref().filter(|schema| schema.deleted != Some(true)) {
            listed.nested_fields = nested_fields(schema);
        }
        if let Some(structs) = facets.identity.as_ref().and_then(|identity| identity.structs.as_ref()) {
            listed.nested_fields = nested_fields(structs);
        }
        if as_named.priority() == NamePriority::NotATable
            && !listed.symlinks.is_empty()
            && let Some(table) = listed.table_name().filter(|table| table.id != as_named.id)
            && let Some((namespace, name)) = full_name(&json.namespace, &json.name)
        {
            let raw = RawName { namespace, name, declared: DeclaredType::Unknown };
            self.lineage.written_names.push(raw.of_path(&as_named, table, self.rules));
        }
        if let Some(facet) = SimpleFacet::present(&facets.dataset_type) {
            listed.dataset_type = facet.dataset_type.as_deref().map(str::to_owned);
        }
        if let Some(facet) = SimpleFacet::present(&facets.lifecycle_state_change) {
            listed.mode = WriteMode::from_code(&upper_case(&facet.lifecycle_state_change));
        }
        if let Some(facet) = &facets.column_lineage {
            listed.column_lineage = self.facet_lineage(facet);
        }
        if let Some(facet) = &facets.lineage {
            listed.lineage = self.facet_lineage(facet);
        }
        if member != "inputs"
            && let Some(facet) = SimpleFacet::present(&facets.lifecycle_state_change)
            && let Some(previous) = &facet.previous_identifier
        {
            self.add_previous_name(previous, &mut listed);
        }
        Ok(listed)
    }

    /// A table that was renamed has the rows of the one with its previous name.
    fn add_previous_name(&mut self, previous: &'e DatasetReference<'_>, output: &mut ListedDataset) {
        let Some(source) = self.dataset(&previous.namespace, &previous.name) else {
            self.leave_out(UNNAMED_DATASET);
            return;
        };
        let is_paired = !output.lineage.lists_sources
            && self.lineage.inputs.iter().flat_map(ListedDataset::names).any(|name| name.id == source.id);
        if !is_paired && output.names().all(|name| name.id != source.id) {
            let edge = FacetEdge { source, source_field: None, target_field: None, dependency: UNSPECIFIED };
            output.lineage.edges.push(edge);
        }
    }

    fn symlink(&mut self, symlink: &DatasetReference<'_>, owner: &Dataset) -> Option<Arc<Dataset>> {
        let (namespace, name) = full_name(&symlink.namespace, &symlink.name)?;
        let declared =
            if is_word(&symlink.kind, "TABLE") { DeclaredType::Table } else { DeclaredType::Unknown };
        // A directory without its store is in the store of the dataset.
        let in_store = (namespace.starts_with('/') && owner.kind == EndpointKind::File).then(|| {
            let separator = if owner.instance.contains(':') { "" } else { ":" };
            format!("{}{separator}{namespace}", owner.instance)
        });
        let namespace = in_store.as_deref().unwrap_or(namespace);
        let dataset = Dataset::named(namespace, name, declared, self.rules);
        self.lineage.written_names.extend(RawName { namespace, name, declared }.of(&dataset, self.rules));
        (!dataset.parts[0].text.is_empty()).then(|| Arc::new(dataset))
    }

    fn facet_lineage(&mut self, facet: &'e LineageFacet<'_>) -> FacetLineage {
        if facet.deleted == Some(true) {
            return FacetLineage { is_deleted: true, ..FacetLineage::default() };
        }
        let mut edges = Vec::new();
        for source in elements(&facet.inputs).chain(elements(&facet.dataset)) {
            self.add_edges(source, None, UNSPECIFIED, &mut edges);
        }
        for (name, field) in members(&facet.fields) {
            let fallback = dependency_of_old_type(&field.transformation_type);
            for source in elements(&field.input_fields).chain(elements(&field.inputs)) {
                self.add_edges(source, Some(name), fallback, &mut edges);
            }
        }
        // A source that is the event's own job stands for all that the job reads.
        let reads_own_job =
            elements(&facet.inputs).any(|input| is_word(&input.kind, "JOB") && input.name.is_none());
        edges.shrink_to_fit();
        FacetLineage { is_deleted: false, lists_sources: facet.inputs.is_some() && !reads_own_job, edges }
    }

    /// Adds an edge for each of the source's transformations, or one with `fallback` if it has none.
    fn add_edges(
        &mut self,
        source: &'e DatasetReference<'_>,
        target_field: Option<&str>,
        fallback: Dependency,
        edges: &mut Vec<FacetEdge>,
    ) {
        if is_word(&source.kind, "JOB") {
            if source.name.is_some() {
                self.leave_out(OTHER_JOB);
            }
            return;
        }
        let Some(dataset) = self.dataset(&source.namespace, &source.name) else {
            self.leave_out(UNNAMED_DATASET);
            return;
        };
        let source_field = source.field.as_deref().filter(|field| !field.is_empty());
        let stated = elements(&source.transformations).map(dependency_of);
        let states_none = elements(&source.transformations).next().is_none();
        for mut dependency in stated.chain(states_none.then_some(fallback)) {
            // The format allows a role only from a column, and a DIRECT fact only to a column.
            if source_field.is_none() || (target_field.is_none() && dependency.kind == FactKind::Direct) {
                dependency = Dependency { masking: dependency.masking, ..UNSPECIFIED };
            }
            edges.push(FacetEdge {
                source: Arc::clone(&dataset),
                source_field: source_field.map(SmolStr::new),
                target_field: target_field.map(SmolStr::new),
                dependency,
            });
        }
    }
}

/// The namespace and the name, if both are there. Only the namespace may be empty.
fn full_name<'e>(
    namespace: &'e Option<JsonStr<'_>>,
    name: &'e Option<JsonStr<'_>>,
) -> Option<(&'e str, &'e str)> {
    namespace.as_deref().zip(name.as_deref().filter(|name| !name.is_empty()))
}

/// Producers write the specification's words in either case.
fn is_word(text: &Option<JsonStr<'_>>, word: &str) -> bool {
    text.as_deref().is_some_and(|text| text.eq_ignore_ascii_case(word))
}

fn upper_case(text: &Option<JsonStr<'_>>) -> String {
    text.as_deref().unwrap_or_default().to_ascii_uppercase()
}

const UNSPECIFIED: Dependency =
    Dependency { kind: FactKind::Depends, role: Role::Unspecified, masking: false };

fn dependency_of(transformation: &Transformation<'_>) -> Dependency {
    let kind = FactKind::from_code(&upper_case(&transformation.kind)).unwrap_or(FactKind::Depends);
    let role = Role::from_code(&upper_case(&transformation.subtype)).filter(|role| role.fact_kind() == kind);
    Dependency {
        kind,
        role: role.unwrap_or(Role::Unspecified),
        masking: transformation.masking == Some(true),
    }
}

/// Before `transformations`, the specification had one `transformationType` for a field.
fn dependency_of_old_type(transformation_type: &Option<JsonStr<'_>>) -> Dependency {
    if is_word(transformation_type, "IDENTITY") {
        Dependency { kind: FactKind::Direct, role: Role::Identity, masking: false }
    } else if is_word(transformation_type, "MASKED") {
        Dependency { kind: FactKind::Direct, role: Role::Transformation, masking: true }
    } else {
        UNSPECIFIED
    }
}

/// The relation that our own export wrote, if the facet is whole.
fn exported_dataset(identity: &IdentityFacet<'_>) -> Option<Dataset> {
    let dialect = Dialect::named(identity.dialect.as_deref()?)?;
    let instance = scrub_address(identity.instance.as_deref()?);
    let parts: Vec<_> = elements(&identity.keys).map(|key| Part { text: scrub(key), quoted: true }).collect();
    if parts.is_empty() {
        return None;
    }
    let kind = match identity.kind.as_deref().and_then(EndpointKind::from_code) {
        Some(kind @ (EndpointKind::File | EndpointKind::Stream)) => kind,
        _ => EndpointKind::Relation,
    };
    Some(Dataset::new(dialect, instance, parts, kind))
}

/// The path of each field within another.
///
/// If the schema also has a top-level field named `a.b`, lineage that says `a.b` is taken to mean that one,
/// and the path `["a", "b"]` is left out.
fn nested_fields(schema: &SchemaField<'_>) -> Vec<Vec<String>> {
    let top_level_names = elements(&schema.fields).filter_map(|field| field.name.as_deref());
    let dotted_names: BTreeSet<&str> = top_level_names.filter(|name| name.contains('.')).collect();
    let mut paths = Vec::new();
    let mut pending = vec![(Vec::new(), schema)];
    while let Some((parent_path, parent)) = pending.pop() {
        for field in elements(&parent.fields) {
            let Some(name) = field.name.as_deref() else { continue };
            let own_path = || [&parent_path[..], &[name.to_owned()]].concat();
            if !parent_path.is_empty() {
                let path = own_path();
                if !dotted_names.contains(path.join(".").as_str()) {
                    paths.push(path);
                }
            }
            if field.fields.is_some() {
                pending.push((own_path(), field));
            }
        }
    }
    paths
}
