//! The JSON of an event, as far as it bears on lineage. Strings are borrowed from the input where they can
//! be.
//!
//! Producers write `null` for anything that they lack, even within arrays, so every value is optional.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Deref;

use serde::Deserialize;

/// serde borrows a `Cow` only when it is a field by itself, and not within an `Option` or a `Vec`.
#[derive(Deserialize, Hash, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
pub(super) struct JsonStr<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for JsonStr<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

pub(super) type JsonArray<T> = Option<Vec<Option<T>>>;
pub(super) type JsonMap<'a, T> = Option<BTreeMap<JsonStr<'a>, Option<T>>>;

/// The elements that are not null.
pub(super) fn elements<T>(array: &JsonArray<T>) -> impl Iterator<Item = &T> {
    array.iter().flatten().flatten()
}

/// The members that are not null.
pub(super) fn members<'m, T>(map: &'m JsonMap<'_, T>) -> impl Iterator<Item = (&'m str, &'m T)> {
    map.iter().flatten().filter_map(|(key, value)| Some((&**key, value.as_ref()?)))
}

/// Declares the structs for JSON objects. The text after each name is what an error message calls the object.
///
/// They derive `Hash` because the [cache](super::cache) makes its keys with it.
macro_rules! json_objects {
    ($($(#[$doc:meta])* $name:ident $what:literal { $($(#[$attribute:meta])* $member:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Deserialize, Hash)]
        #[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"), expecting = $what)]
        pub(super) struct $name<'a> {
            $($(#[$attribute])* pub $member: $type,)*
        }
    )*};
}

pub(super) use json_objects;

/// Declares `Event` and the objects in it that hold facets.
///
/// It is used twice. Here a `Facet<T>` is parsed as a `T`, and in [`super::outline`] it is kept as text.
macro_rules! declare_event {
    () => {
        json_objects! {
            Event "an event" {
                event_type: Option<JsonStr<'a>>,
                event_time: Option<JsonStr<'a>>,
                run: Option<EventRun<'a>>,
                job: Option<EventJob<'a>>,
                inputs: JsonArray<EventDataset<'a>>,
                outputs: JsonArray<EventDataset<'a>>,
                dataset: Option<EventDataset<'a>>,
            }
            EventJob "a job" {
                namespace: Option<JsonStr<'a>>,
                name: Option<JsonStr<'a>>,
                facets: Option<JobFacets<'a>>,
            }
            JobFacets "an object of facets" {
                job_type: Option<Facet<'a, SimpleFacet<'a>>>,
                sql: Option<SimpleFacet<'a>>,
                lineage: Option<Facet<'a, LineageFacet<'a>>>,
            }
            EventDataset "a dataset" {
                namespace: Option<JsonStr<'a>>,
                name: Option<JsonStr<'a>>,
                facets: Option<Box<DatasetFacets<'a>>>,
            }
            DatasetFacets "an object of facets" {
                schema: Option<Facet<'a, SchemaField<'a>>>,
                symlinks: Option<Facet<'a, SymlinksFacet<'a>>>,
                dataset_type: Option<Facet<'a, SimpleFacet<'a>>>,
                lifecycle_state_change: Option<Facet<'a, SimpleFacet<'a>>>,
                column_lineage: Option<Facet<'a, LineageFacet<'a>>>,
                lineage: Option<Facet<'a, LineageFacet<'a>>>,
                #[serde(rename = "sqllr_identity")]
                identity: Option<Facet<'a, IdentityFacet<'a>>>,
            }
        }

        impl Event<'_> {
            pub(super) fn header(&self) -> EventHeader<'_> {
                EventHeader {
                    event_type: self.event_type.as_deref(),
                    event_time: self.event_time.as_deref(),
                    run_id: self.run.as_ref().map(|run| run.run_id.as_deref().unwrap_or_default()),
                }
            }

            pub(super) fn remove_sql(&mut self) {
                if let Some(facets) = self.job.as_mut().and_then(|job| job.facets.as_mut()) {
                    facets.sql = None;
                }
            }

            /// Everything but the header. The module's path keeps an outline's apart from a parsed event's.
            pub(super) fn body(&self) -> impl std::hash::Hash {
                (module_path!(), &self.job, &self.inputs, &self.outputs, &self.dataset)
            }
        }
    };
}

pub(super) use declare_event;

/// The members in which two events with the same lineage differ.
pub(super) struct EventHeader<'e> {
    pub event_type: Option<&'e str>,
    pub event_time: Option<&'e str>,
    /// `None` for an event without a run, and empty for a run without an id.
    pub run_id: Option<&'e str>,
}

type Facet<'a, T> = T;

declare_event!();

json_objects! {
    EventRun "a run" {
        run_id: Option<JsonStr<'a>>,
    }
    /// Any of the facets from which little is wanted: `jobType`, `sql`, `datasetType`,
    /// `lifecycleStateChange`.
    SimpleFacet "a facet" {
        #[serde(rename = "_deleted")]
        deleted: Option<bool>,
        processing_type: Option<JsonStr<'a>>,
        query: Option<JsonStr<'a>>,
        dataset_type: Option<JsonStr<'a>>,
        lifecycle_state_change: Option<JsonStr<'a>>,
        previous_identifier: Option<Box<DatasetReference<'a>>>,
    }
    /// The `schema` facet, or a field within it.
    SchemaField "a schema or one of its fields" {
        #[serde(rename = "_deleted")]
        deleted: Option<bool>,
        name: Option<JsonStr<'a>>,
        fields: JsonArray<SchemaField<'a>>,
    }
    SymlinksFacet "the symlinks facet" {
        #[serde(rename = "_deleted")]
        deleted: Option<bool>,
        identifiers: JsonArray<DatasetReference<'a>>,
    }
    /// A dataset's `columnLineage` or `lineage` facet, a job's `lineage` facet, or one of the latter's
    /// `entries`.
    LineageFacet "a lineage facet or one of its entries" {
        #[serde(rename = "_deleted")]
        deleted: Option<bool>,
        namespace: Option<JsonStr<'a>>,
        name: Option<JsonStr<'a>>,
        #[serde(rename = "type")]
        kind: Option<JsonStr<'a>>,
        entries: JsonArray<LineageFacet<'a>>,
        inputs: JsonArray<DatasetReference<'a>>,
        dataset: JsonArray<DatasetReference<'a>>,
        fields: JsonMap<'a, FieldLineage<'a>>,
    }
    FieldLineage "the lineage of a field" {
        input_fields: JsonArray<DatasetReference<'a>>,
        inputs: JsonArray<DatasetReference<'a>>,
        transformation_type: Option<JsonStr<'a>>,
    }
    /// A symlink, or a source in a lineage facet. The latter may also be a job, or one field of a dataset.
    DatasetReference "a reference to a dataset" {
        namespace: Option<JsonStr<'a>>,
        name: Option<JsonStr<'a>>,
        #[serde(rename = "type")]
        kind: Option<JsonStr<'a>>,
        field: Option<JsonStr<'a>>,
        transformations: JsonArray<Transformation<'a>>,
    }
    Transformation "a transformation" {
        #[serde(rename = "type")]
        kind: Option<JsonStr<'a>>,
        subtype: Option<JsonStr<'a>>,
        masking: Option<bool>,
    }
    /// What `export openlineage` adds to a dataset, so that an import gives it the same id again.
    IdentityFacet "the sqllr_identity facet" {
        dialect: Option<JsonStr<'a>>,
        instance: Option<JsonStr<'a>>,
        kind: Option<JsonStr<'a>>,
        keys: JsonArray<JsonStr<'a>>,
        structs: Option<SchemaField<'a>>,
    }
}

impl SimpleFacet<'_> {
    /// The facet, unless it is absent or marked `_deleted`.
    pub(super) fn present(facet: &Option<Self>) -> Option<&Self> {
        facet.as_ref().filter(|facet| facet.deleted != Some(true))
    }
}
