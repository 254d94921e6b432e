//! What one event says about lineage, with its names normalised.
//!
//! The derived order decides between two events of one run at the same instant, so the order of the fields is
//! part of the result.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use smol_str::SmolStr;

use super::dataset::{Dataset, NamePriority};
use super::rules::NamespacedName;
use super::written::WrittenName;
use crate::registry::{EndpointKind, FactKind, Role, WriteMode};

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct EventLineage {
    /// `None` for a DatasetEvent, whose dataset is the one output.
    pub job: Option<NamespacedName>,
    pub is_streaming: bool,
    pub sql: Option<String>,
    pub inputs: Vec<ListedDataset>,
    pub outputs: Vec<ListedDataset>,
    /// The job's `lineage` facet is marked `_deleted`.
    pub deletes_job_lineage: bool,
    /// The kinds of entry that were left out, as messages describe them.
    pub left_out: BTreeSet<Cow<'static, str>>,
    /// Sorted.
    pub written_names: Vec<WrittenName>,
    /// The sources in column lineage that are none of the inputs.
    pub unlisted_sources: Vec<Arc<Dataset>>,
}

impl EventLineage {
    pub(super) fn names_datasets(&self) -> bool {
        !self.inputs.is_empty() || !self.outputs.is_empty()
    }

    /// Its job, or the dataset of a DatasetEvent. All events of a run have the same.
    pub(super) fn subject(&self) -> impl Hash {
        let dataset = if self.job.is_none() { self.outputs.first() } else { None };
        (&self.job, dataset.map(|listed| listed.dataset.id))
    }

    pub(super) fn datasets(&self) -> impl Iterator<Item = &ListedDataset> {
        self.inputs.iter().chain(&self.outputs)
    }
}

/// An input or output of an event, with what its facets say.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ListedDataset {
    pub dataset: Arc<Dataset>,
    pub symlinks: Vec<Arc<Dataset>>,
    /// The path of each field that the schema shows within another, such as `["address", "city"]`.
    pub nested_fields: Vec<Vec<String>>,
    pub dataset_type: Option<String>,
    pub mode: Option<WriteMode>,
    /// From its `columnLineage` facet.
    pub column_lineage: FacetLineage,
    /// From its `lineage` facet, or from its entry in the job's.
    pub lineage: FacetLineage,
}

impl ListedDataset {
    pub(super) fn without_facets(dataset: Arc<Dataset>) -> Self {
        Self {
            dataset,
            symlinks: Vec::new(),
            nested_fields: Vec::new(),
            dataset_type: None,
            mode: None,
            column_lineage: FacetLineage::default(),
            lineage: FacetLineage::default(),
        }
    }

    pub(super) fn has_edges(&self) -> bool {
        !self.column_lineage.edges.is_empty() || !self.lineage.edges.is_empty()
    }

    /// Its own name, then its symlinks.
    pub(super) fn names(&self) -> impl Iterator<Item = &Arc<Dataset>> {
        std::iter::once(&self.dataset).chain(&self.symlinks)
    }

    pub(super) fn best_name(&self) -> &Arc<Dataset> {
        self.table_name().unwrap_or(&self.dataset)
    }

    /// Whether another of its names is as good as the best, so that other events may use that one.
    pub(super) fn has_rival_names(&self) -> bool {
        let Some(best) = self.table_name() else { return false };
        self.names().any(|name| name.priority() == best.priority() && name.id != best.id)
    }

    /// The best of its names that is a table's. Among equally good ones, its own name wins.
    pub(super) fn table_name(&self) -> Option<&Arc<Dataset>> {
        // A topic keeps its name, as Flink's tables over it are known only within one session.
        let is_topic = self.dataset.kind == EndpointKind::Stream;
        let symlinks = if is_topic { &[] } else { self.symlinks.as_slice() };
        let names = std::iter::once(&self.dataset).chain(symlinks);
        names.filter(|name| name.priority() != NamePriority::NotATable).min_by_key(|&name| {
            let is_symlink = *name != self.dataset;
            (std::cmp::Reverse(name.priority()), is_symlink, name)
        })
    }
}

/// What one lineage facet says about an output.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FacetLineage {
    /// It withdraws what earlier events of the run said in this facet.
    pub is_deleted: bool,
    /// It lists the output's sources, so the event's inputs are not paired with the output.
    pub lists_sources: bool,
    pub edges: Vec<FacetEdge>,
}

/// An edge to the output that has the facet. An end without a field is the dataset as a whole.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FacetEdge {
    pub source: Arc<Dataset>,
    pub source_field: Option<SmolStr>,
    pub target_field: Option<SmolStr>,
    pub dependency: Dependency,
}

/// How the target of an edge depends on its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Dependency {
    pub kind: FactKind,
    pub role: Role,
    pub masking: bool,
}
