//! From a run to what it says about each of its outputs. Each output can become one document.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::FILE_PREFIX;
use super::aliases::{DatasetAliases, field_key};
use super::dataset::{Dataset, NamePriority};
use super::lineage::{FacetEdge, FacetLineage, ListedDataset};
use super::rules::NamespacedName;
use super::runs::CandidateRun;
use super::sources::meant_input;
use crate::import::file_name;
use crate::model::Id;
use crate::names::dotted::Part;
use crate::registry::WriteMode;

/// What a run's events say about one dataset, under any of its names.
#[derive(Default)]
pub(super) struct DatasetDetails<'r> {
    pub dataset_type: Option<&'r str>,
    /// The paths, and the names in engines, that stand for it.
    pub paths: BTreeSet<&'r Arc<Dataset>>,
    /// The names that it would have with fewer symlinks, or without corrections.
    former_names: BTreeSet<&'r Arc<Dataset>>,
    /// The path of each nested field, by its [`field_key`].
    nested_fields: HashMap<String, &'r [String]>,
}

/// What one lineage facet of an output says over all events of a run.
#[derive(Default)]
struct CombinedFacet<'r> {
    lists_sources: bool,
    /// Sorted and distinct, once all events are added.
    edges: Vec<&'r FacetEdge>,
}

impl<'r> CombinedFacet<'r> {
    fn add(&mut self, facet: &'r FacetLineage) {
        if facet.is_deleted {
            *self = Self::default();
        }
        self.lists_sources |= facet.lists_sources;
        self.edges.extend(&facet.edges);
    }

    fn finish(&mut self) {
        self.edges.sort_unstable();
        self.edges.dedup();
    }
}

/// What a run says about one output. A run that only reads has one of these without a dataset.
#[derive(Default)]
pub(super) struct OutputLineage<'r> {
    pub dataset: Option<&'r Arc<Dataset>>,
    pub mode: Option<WriteMode>,
    /// The inputs that it depends on because events list them together.
    pub paired_inputs: BTreeSet<&'r Arc<Dataset>>,
    column_lineage: CombinedFacet<'r>,
    lineage: CombinedFacet<'r>,
    /// A DatasetEvent marked one of the two facets `_deleted`.
    is_lineage_deleted: bool,
}

impl<'r> OutputLineage<'r> {
    pub(super) fn facet_edges(&self) -> impl Iterator<Item = &'r FacetEdge> {
        self.column_lineage.edges.iter().chain(&self.lineage.edges).copied()
    }

    fn lists_sources(&self) -> bool {
        self.column_lineage.lists_sources || self.lineage.lists_sources
    }

    fn is_dropped(&self) -> bool {
        self.mode == Some(WriteMode::Drop)
    }

    pub(super) fn has_edges(&self) -> bool {
        !self.paired_inputs.is_empty() || self.facet_edges().next().is_some()
    }

    /// Whether the run says where the output comes from, be it from nowhere, and does not just name it.
    pub(super) fn states_lineage(&self) -> bool {
        self.has_edges() || self.lists_sources() || self.is_lineage_deleted || self.is_dropped()
    }
}

/// A run, taken apart by its outputs. Its datasets are resolved: each has the name that documents give it.
pub(super) struct RunOutputs<'r> {
    pub candidate: &'r CandidateRun,
    aliases: &'r DatasetAliases,
    /// The better name that the run's own symlinks give, by the id of the worse one.
    own_aliases: HashMap<Id, &'r Arc<Dataset>>,
    /// By the id of the resolved dataset.
    details: HashMap<Id, DatasetDetails<'r>>,
    /// Never empty.
    pub outputs: Vec<OutputLineage<'r>>,
    /// The inputs that no output is paired with or names as a source.
    pub unpaired_inputs: BTreeSet<&'r Arc<Dataset>>,
}

impl<'r> RunOutputs<'r> {
    pub(super) fn of(run: &'r CandidateRun, aliases: &'r DatasetAliases) -> Self {
        let mut this = Self {
            candidate: run,
            aliases,
            own_aliases: HashMap::default(),
            details: HashMap::default(),
            outputs: Vec::new(),
            unpaired_inputs: BTreeSet::new(),
        };
        let datasets = || run.lineages.iter().flat_map(|lineage| lineage.datasets());
        // One event of a run may have the symlink that another lacks, so all symlinks come first.
        for listed in datasets().filter(|listed| !listed.symlinks.is_empty()) {
            let resolved = aliases.resolve(listed);
            for name in listed.names().filter(|name| name.yields_to(resolved)) {
                this.own_aliases.insert(name.id, resolved);
            }
        }
        for listed in datasets() {
            this.add_details(listed);
        }
        this.join_sources_of_other_events();
        let all_inputs = this.combine_events();
        this.pair_with_inputs(all_inputs);
        this
    }

    /// An event without inputs has column lineage whose sources may be short for the inputs of the others.
    fn join_sources_of_other_events(&mut self) {
        let events = &self.candidate.lineages;
        let inputs = events.iter().flat_map(|event| &event.inputs);
        let outputs = events.iter().filter(|event| event.inputs.is_empty()).flat_map(|event| &event.outputs);
        let mut seen = HashSet::default();
        for source in outputs.flat_map(|output| &output.column_lineage.edges).map(|edge| &edge.source) {
            let is_unknown = seen.insert(source.id) && !self.details.contains_key(&self.resolve(source).id);
            if is_unknown && let Some(input) = meant_input(source, inputs.clone()) {
                let resolved = self.resolve(input);
                self.own_aliases.insert(source.id, resolved);
            }
        }
    }

    /// `None` for a DatasetEvent.
    pub(super) fn job(&self) -> Option<&'r NamespacedName> {
        self.candidate.lineages[0].job.as_ref()
    }

    /// The name that documents give a dataset which comes without symlinks.
    pub(super) fn resolve(&self, dataset: &'r Arc<Dataset>) -> &'r Arc<Dataset> {
        let own = self.own_aliases.get(&dataset.id).copied();
        own.or_else(|| self.aliases.table_at(dataset)).unwrap_or(dataset)
    }

    fn resolve_listed(&self, listed: &'r ListedDataset) -> &'r Arc<Dataset> {
        if listed.symlinks.is_empty() { self.resolve(&listed.dataset) } else { self.aliases.resolve(listed) }
    }

    pub(super) fn details(&self, resolved: &Dataset) -> Option<&DatasetDetails<'r>> {
        self.details.get(&resolved.id)
    }

    fn add_details(&mut self, listed: &'r ListedDataset) {
        let resolved = self.resolve_listed(listed);
        let details = self.details.entry(resolved.id).or_default();
        if let Some(dataset_type) = &listed.dataset_type {
            details.dataset_type = Some(dataset_type);
        }
        for name in listed.names().filter(|name| name.yields_to(resolved)) {
            details.former_names.insert(name);
            if name.priority() != NamePriority::TableInDirectory {
                details.paths.insert(name);
            }
        }
        let names = listed.names().chain([resolved]);
        details.former_names.extend(names.filter_map(|name| name.uncorrected.as_ref()));
        for path in &listed.nested_fields {
            details.nested_fields.insert(field_key(resolved.dialect, &path.join(".")), path);
        }
    }

    /// The columns that a field's name stands for, from the outermost on.
    ///
    /// `address.city` is two columns if a schema shows it nested, and otherwise one with a dot in its name.
    pub(super) fn column_path(&self, resolved: &Dataset, field: &str) -> Vec<Part> {
        let column = |name: &str| Part::of_field(name, resolved.dialect);
        match self.nested_field(resolved, field) {
            Some(path) => path.iter().map(|name| column(name)).collect(),
            None => vec![column(field)],
        }
    }

    fn nested_field(&self, resolved: &Dataset, field: &str) -> Option<&[String]> {
        if !field.contains('.') {
            return None;
        }
        let key = field_key(resolved.dialect, field);
        let own = self.details(resolved).and_then(|details| details.nested_fields.get(&key).copied());
        own.or_else(|| self.aliases.nested_field(resolved, field))
    }

    /// Adds up what the events say about each output, and gives the inputs of them all.
    fn combine_events(&mut self) -> BTreeSet<&'r Arc<Dataset>> {
        let mut outputs = BTreeMap::<Id, OutputLineage<'r>>::new();
        let mut all_inputs = BTreeSet::new();
        for event in &self.candidate.lineages {
            let inputs: Vec<_> = event.inputs.iter().map(|input| self.resolve_listed(input)).collect();
            if event.deletes_job_lineage {
                for output in outputs.values_mut() {
                    output.lineage = CombinedFacet::default();
                }
            }
            for listed in &event.outputs {
                let resolved = self.resolve_listed(listed);
                let output = outputs.entry(resolved.id).or_default();
                output.dataset.get_or_insert(resolved);
                output.mode = listed.mode.or(output.mode);
                output.paired_inputs.extend(&inputs);
                output.column_lineage.add(&listed.column_lineage);
                output.lineage.add(&listed.lineage);
                if event.job.is_none() && (listed.column_lineage.is_deleted || listed.lineage.is_deleted) {
                    output.is_lineage_deleted = true;
                }
            }
            all_inputs.extend(inputs);
        }
        for output in outputs.values_mut() {
            output.column_lineage.finish();
            output.lineage.finish();
        }
        self.outputs =
            if outputs.is_empty() { vec![OutputLineage::default()] } else { outputs.into_values().collect() };
        all_inputs
    }

    /// Settles which inputs each output depends on, and which are left over.
    fn pair_with_inputs(&mut self, mut all_inputs: BTreeSet<&'r Arc<Dataset>>) {
        for output in &mut self.outputs {
            if output.lists_sources() {
                output.paired_inputs.clear();
            } else if output.paired_inputs.is_empty() && !output.is_dropped() {
                // The inputs may be in the START event, and the outputs in the COMPLETE.
                output.paired_inputs.clone_from(&all_inputs);
            }
        }
        let mut sources = HashSet::default();
        for output in &self.outputs {
            sources.extend(output.paired_inputs.iter().map(|input| input.id));
            sources.extend(output.facet_edges().map(|edge| self.resolve(&edge.source).id));
        }
        all_inputs.retain(|input| !sources.contains(&input.id));
        self.unpaired_inputs = all_inputs;
    }

    /// The name of the file for this run's job and `dataset`.
    pub(super) fn file_name(&self, dataset: Option<&Arc<Dataset>>) -> String {
        let label = dataset.map_or_else(|| "result".to_owned(), |dataset| dataset.name());
        let id = dataset.map(|dataset| dataset.id.to_string()).unwrap_or_default();
        match self.job() {
            Some(job) => {
                file_name(FILE_PREFIX, &[&job.name, &label], &["job", &job.namespace, &job.name, &id])
            }
            None => file_name(FILE_PREFIX, &["dataset", &label], &["dataset", &id]),
        }
    }

    /// The names that the output's file would have had while the output was known by another name.
    pub(super) fn former_file_names(&self, output: &OutputLineage<'r>) -> impl Iterator<Item = String> {
        let details = output.dataset.and_then(|dataset| self.details(dataset));
        details.into_iter().flat_map(|details| &details.former_names).map(|&name| self.file_name(Some(name)))
    }
}
