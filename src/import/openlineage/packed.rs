//! Lineage as the [file of runs](super::memory) holds it, with each dataset of a job written once.
//!
//! Structs are taken apart without `..`, so that a new field cannot be forgotten here.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::dataset::Dataset;
use super::lineage::{Dependency, EventLineage, FacetEdge, FacetLineage, ListedDataset};
use super::rules::NamespacedName;
use super::written::WrittenName;
use crate::model::Id;
use crate::names::dotted::Part;
use crate::registry::{Coded, Dialect};

/// serde borrows a `Cow` only when it is a field by itself.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Text<'t>(#[serde(borrow)] Cow<'t, str>);

impl<'t> Text<'t> {
    fn of(text: &'t str) -> Self {
        Self(Cow::Borrowed(text))
    }

    fn of_code(code: impl Coded) -> Self {
        Self::of(code.code())
    }

    fn owned(self) -> String {
        self.0.into_owned()
    }

    fn code<C: Coded>(&self) -> Option<C> {
        C::from_code(&self.0)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 't"))]
pub(super) struct PackedDataset<'t> {
    dialect: Text<'t>,
    instance: Text<'t>,
    /// Each with whether it is quoted.
    parts: Vec<(Text<'t>, bool)>,
    kind: Text<'t>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    table: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    uncorrected: Option<Box<Self>>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 't"))]
pub(super) struct PackedLineage<'t> {
    job: Option<PackedName<'t>>,
    streaming: bool,
    sql: Option<Text<'t>>,
    inputs: Vec<PackedListing<'t>>,
    outputs: Vec<PackedListing<'t>>,
    deletes: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<Text<'t>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    written: Vec<PackedWrittenName<'t>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unlisted: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 't"))]
struct PackedWrittenName<'t> {
    #[serde(with = "super::memory::hex")]
    dataset: Id,
    path: bool,
    name: PackedName<'t>,
}

/// A namespace and a name.
type PackedName<'t> = (Text<'t>, Text<'t>);

fn pack_name(NamespacedName { namespace, name }: &NamespacedName) -> PackedName<'_> {
    (Text::of(namespace), Text::of(name))
}

fn unpack_name((namespace, name): PackedName<'_>) -> NamespacedName {
    NamespacedName { namespace: namespace.owned(), name: name.owned() }
}

/// Datasets are given by their indexes.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 't"))]
struct PackedListing<'t> {
    dataset: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    symlinks: Vec<usize>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    nested: Cow<'t, [Vec<String>]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dataset_type: Option<Text<'t>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<Text<'t>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<PackedFacet<'t>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lineage: Option<PackedFacet<'t>>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 't"))]
struct PackedFacet<'t> {
    deleted: bool,
    lists_sources: bool,
    edges: Vec<PackedEdge<'t>>,
}

/// The source, its field, the target's field, the kind, the role, and whether it masks.
type PackedEdge<'t> = (usize, Option<Text<'t>>, Option<Text<'t>>, Text<'t>, Text<'t>, bool);

/// Numbers the datasets of one job in the order in which they come.
#[derive(Default)]
pub(super) struct Packer<'t> {
    datasets: Vec<PackedDataset<'t>>,
    by_value: BTreeMap<&'t Dataset, usize>,
    /// It spares most edges the comparison of names.
    by_address: HashMap<*const Dataset, usize>,
}

impl<'t> Packer<'t> {
    pub(super) fn into_datasets(self) -> Vec<PackedDataset<'t>> {
        self.datasets
    }

    pub(super) fn lineage(&mut self, lineage: &'t EventLineage) -> PackedLineage<'t> {
        let EventLineage {
            job,
            is_streaming,
            sql,
            inputs,
            outputs,
            deletes_job_lineage,
            left_out,
            written_names,
            unlisted_sources,
        } = lineage;
        PackedLineage {
            job: job.as_ref().map(pack_name),
            streaming: *is_streaming,
            sql: sql.as_deref().map(Text::of),
            inputs: inputs.iter().map(|each| self.listing(each)).collect(),
            outputs: outputs.iter().map(|each| self.listing(each)).collect(),
            deletes: *deletes_job_lineage,
            left_out: left_out.iter().map(|what| Text::of(what)).collect(),
            written: written_names.iter().map(PackedWrittenName::of).collect(),
            unlisted: unlisted_sources.iter().map(|each| self.dataset(each)).collect(),
        }
    }

    fn listing(&mut self, listed: &'t ListedDataset) -> PackedListing<'t> {
        let ListedDataset { dataset, symlinks, nested_fields, dataset_type, mode, column_lineage, lineage } =
            listed;
        PackedListing {
            dataset: self.dataset(dataset),
            symlinks: symlinks.iter().map(|each| self.dataset(each)).collect(),
            nested: Cow::Borrowed(nested_fields),
            dataset_type: dataset_type.as_deref().map(Text::of),
            mode: mode.map(Text::of_code),
            columns: self.facet(column_lineage),
            lineage: self.facet(lineage),
        }
    }

    fn facet(&mut self, facet: &'t FacetLineage) -> Option<PackedFacet<'t>> {
        if *facet == FacetLineage::default() {
            return None;
        }
        let FacetLineage { is_deleted, lists_sources, edges } = facet;
        let edges = edges.iter().map(|edge| self.edge(edge)).collect();
        Some(PackedFacet { deleted: *is_deleted, lists_sources: *lists_sources, edges })
    }

    fn edge(&mut self, edge: &'t FacetEdge) -> PackedEdge<'t> {
        let FacetEdge { source, source_field, target_field, dependency } = edge;
        let Dependency { kind, role, masking } = *dependency;
        let [from, to] = [source_field, target_field].map(|field| field.as_deref().map(Text::of));
        (self.dataset(source), from, to, Text::of_code(kind), Text::of_code(role), masking)
    }

    fn dataset(&mut self, dataset: &'t Dataset) -> usize {
        let Self { datasets, by_value, by_address } = self;
        let add = || {
            datasets.push(PackedDataset::of(dataset));
            datasets.len() - 1
        };
        *by_address.entry(dataset).or_insert_with(|| *by_value.entry(dataset).or_insert_with(add))
    }
}

impl<'t> PackedWrittenName<'t> {
    fn of(WrittenName { dataset, is_path, name }: &'t WrittenName) -> Self {
        Self { dataset: *dataset, path: *is_path, name: pack_name(name) }
    }

    fn unpack(self) -> WrittenName {
        WrittenName { dataset: self.dataset, is_path: self.path, name: unpack_name(self.name) }
    }
}

// Each further `unpack` gives `None` for what no import can have written.

impl<'t> PackedDataset<'t> {
    fn of(dataset: &'t Dataset) -> Self {
        let Dataset { id: _, dialect, instance, parts, kind, is_declared_table, uncorrected } = dataset;
        Self {
            dialect: Text::of(dialect.name),
            instance: Text::of(instance),
            parts: parts.iter().map(|part| (Text::of(&part.text), part.quoted)).collect(),
            kind: Text::of_code(*kind),
            table: *is_declared_table,
            uncorrected: uncorrected.as_deref().map(|dataset| Box::new(Self::of(dataset))),
        }
    }

    pub(super) fn unpack(self) -> Option<Arc<Dataset>> {
        let parts: Vec<_> =
            self.parts.into_iter().map(|(text, quoted)| Part { text: text.owned(), quoted }).collect();
        if parts.is_empty() {
            return None;
        }
        let dialect = Dialect::named(&self.dialect.0)?;
        let uncorrected = match self.uncorrected {
            Some(packed) => Some(packed.unpack()?),
            None => None,
        };
        let dataset = Dataset::new(dialect, self.instance.owned(), parts, self.kind.code()?);
        Some(Arc::new(Dataset { is_declared_table: self.table, uncorrected, ..dataset }))
    }
}

impl PackedLineage<'_> {
    pub(super) fn unpack(self, datasets: &[Arc<Dataset>]) -> Option<EventLineage> {
        let unpack_all = |all: Vec<PackedListing<'_>>| -> Option<Vec<_>> {
            all.into_iter().map(|each| each.unpack(datasets)).collect()
        };
        Some(EventLineage {
            job: self.job.map(unpack_name),
            is_streaming: self.streaming,
            sql: self.sql.map(Text::owned),
            inputs: unpack_all(self.inputs)?,
            outputs: unpack_all(self.outputs)?,
            deletes_job_lineage: self.deletes,
            left_out: self.left_out.into_iter().map(|what| what.owned().into()).collect(),
            written_names: self.written.into_iter().map(PackedWrittenName::unpack).collect(),
            unlisted_sources: self
                .unlisted
                .iter()
                .map(|&at| datasets.get(at).cloned())
                .collect::<Option<_>>()?,
        })
    }
}

impl PackedListing<'_> {
    fn unpack(self, datasets: &[Arc<Dataset>]) -> Option<ListedDataset> {
        let facet = |packed: Option<PackedFacet<'_>>| match packed {
            Some(packed) => packed.unpack(datasets),
            None => Some(FacetLineage::default()),
        };
        Some(ListedDataset {
            dataset: Arc::clone(datasets.get(self.dataset)?),
            symlinks: self.symlinks.iter().map(|&at| datasets.get(at).cloned()).collect::<Option<_>>()?,
            nested_fields: self.nested.into_owned(),
            dataset_type: self.dataset_type.map(Text::owned),
            mode: match self.mode {
                Some(mode) => Some(mode.code()?),
                None => None,
            },
            column_lineage: facet(self.columns)?,
            lineage: facet(self.lineage)?,
        })
    }
}

impl PackedFacet<'_> {
    fn unpack(self, datasets: &[Arc<Dataset>]) -> Option<FacetLineage> {
        let mut edges = Vec::with_capacity(self.edges.len());
        for (source, from, to, kind, role, masking) in self.edges {
            edges.push(FacetEdge {
                source: Arc::clone(datasets.get(source)?),
                source_field: from.map(|field| SmolStr::new(field.0)),
                target_field: to.map(|field| SmolStr::new(field.0)),
                dependency: Dependency { kind: kind.code()?, role: role.code()?, masking },
            });
        }
        Some(FacetLineage { is_deleted: self.deleted, lists_sources: self.lists_sources, edges })
    }
}
