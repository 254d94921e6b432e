//! The members of an event that bear on lineage, borrowed from its bytes. Any of them may be null.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Deref;

use serde::Deserialize;

#[derive(Deserialize, Hash, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
pub(super) struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

pub(super) type List<T> = Option<Vec<Option<T>>>;
pub(super) type Fields<'a, T> = Option<BTreeMap<Text<'a>, Option<T>>>;

pub(super) fn each<T>(list: &List<T>) -> impl Iterator<Item = &T> {
    list.iter().flatten().flatten()
}

pub(super) fn each_field<'f, T>(fields: &'f Fields<'_, T>) -> impl Iterator<Item = (&'f str, &'f T)> {
    fields.iter().flatten().filter_map(|(name, field)| Some((&**name, field.as_ref()?)))
}

/// Declares objects whose members are all optional. `Hash` is how equal lineage is recognised.
macro_rules! objects {
    ($($name:ident $what:literal { $($(#[$attribute:meta])* $member:ident: $type:ty,)* })*) => {$(
        #[derive(Deserialize, Hash)]
        #[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"), expecting = $what)]
        pub(super) struct $name<'a> {
            $($(#[$attribute])* pub $member: $type,)*
        }
    )*};
}

pub(super) use objects;

/// Declares an event down to its facets. The module's `Facet` says how far those are read.
macro_rules! envelope {
    () => {
        objects! {
            Event "an event" {
                event_type: Option<Text<'a>>,
                event_time: Option<Text<'a>>,
                run: Option<Run<'a>>,
                job: Option<Job<'a>>,
                inputs: List<Dataset<'a>>,
                outputs: List<Dataset<'a>>,
                dataset: Option<Dataset<'a>>,
            }
            Job "a job" {
                namespace: Option<Text<'a>>,
                name: Option<Text<'a>>,
                facets: Option<JobFacets<'a>>,
            }
            JobFacets "an object of facets" {
                job_type: Option<Facet<'a, Label<'a>>>,
                sql: Option<Label<'a>>,
                lineage: Option<Facet<'a, Lineage<'a>>>,
            }
            Dataset "a dataset" {
                namespace: Option<Text<'a>>,
                name: Option<Text<'a>>,
                facets: Option<Box<DatasetFacets<'a>>>,
            }
            DatasetFacets "an object of facets" {
                schema: Option<Facet<'a, SchemaField<'a>>>,
                symlinks: Option<Facet<'a, Symlinks<'a>>>,
                dataset_type: Option<Facet<'a, Label<'a>>>,
                lifecycle_state_change: Option<Facet<'a, Label<'a>>>,
                column_lineage: Option<Facet<'a, Lineage<'a>>>,
                lineage: Option<Facet<'a, Lineage<'a>>>,
                #[serde(rename = "sqllr_identity")]
                identity: Option<Facet<'a, Identity<'a>>>,
            }
        }

        impl Event<'_> {
            pub(super) fn stamp(&self) -> Stamp<'_> {
                let run = self.run.as_ref().map(|run| run.run_id.as_deref().unwrap_or_default());
                Stamp { kind: self.event_type.as_deref(), time: self.event_time.as_deref(), run }
            }

            pub(super) fn forget_sql(&mut self) {
                if let Some(facets) = self.job.as_mut().and_then(|job| job.facets.as_mut()) {
                    facets.sql = None;
                }
            }

            /// All but the stamp. It never equals that of an event whose facets are read to another depth.
            pub(super) fn lineage(&self) -> impl std::hash::Hash {
                (module_path!(), &self.job, &self.inputs, &self.outputs, &self.dataset)
            }
        }
    };
}

pub(super) use envelope;

/// The members in which two events with the same lineage differ.
pub(super) struct Stamp<'e> {
    pub kind: Option<&'e str>,
    pub time: Option<&'e str>,
    /// The run's id, which is empty if it has none.
    pub run: Option<&'e str>,
}

type Facet<'a, T> = T;

envelope!();

objects! {
    Run "a run" {
        run_id: Option<Text<'a>>,
    }
    Label "a facet" {
        #[serde(rename = "_deleted")]
        deleted: Option<bool>,
        processing_type: Option<Text<'a>>,
        query: Option<Text<'a>>,
        dataset_type: Option<Text<'a>>,
        lifecycle_state_change: Option<Text<'a>>,
    }
    SchemaField "a schema or one of its fields" {
        #[serde(rename = "_deleted")]
        deleted: Option<bool>,
        name: Option<Text<'a>>,
        fields: List<SchemaField<'a>>,
    }
    Symlinks "the symlinks facet" {
        #[serde(rename = "_deleted")]
        deleted: Option<bool>,
        identifiers: List<Input<'a>>,
    }
    Lineage "a lineage facet or one of its entries" {
        #[serde(rename = "_deleted")]
        deleted: Option<bool>,
        namespace: Option<Text<'a>>,
        name: Option<Text<'a>>,
        #[serde(rename = "type")]
        kind: Option<Text<'a>>,
        entries: List<Lineage<'a>>,
        inputs: List<Input<'a>>,
        dataset: List<Input<'a>>,
        fields: Fields<'a, FieldLineage<'a>>,
    }
    FieldLineage "the lineage of a field" {
        input_fields: List<Input<'a>>,
        inputs: List<Input<'a>>,
        transformation_type: Option<Text<'a>>,
    }
    Input "a reference to a dataset" {
        namespace: Option<Text<'a>>,
        name: Option<Text<'a>>,
        #[serde(rename = "type")]
        kind: Option<Text<'a>>,
        field: Option<Text<'a>>,
        transformations: List<Transformation<'a>>,
    }
    Transformation "a transformation" {
        #[serde(rename = "type")]
        kind: Option<Text<'a>>,
        subtype: Option<Text<'a>>,
        masking: Option<bool>,
    }
    Identity "the sqllr_identity facet" {
        dialect: Option<Text<'a>>,
        instance: Option<Text<'a>>,
        kind: Option<Text<'a>>,
        keys: List<Text<'a>>,
    }
}

impl Label<'_> {
    pub(super) fn live(label: &Option<Self>) -> Option<&Self> {
        label.as_ref().filter(|label| label.deleted != Some(true))
    }
}
