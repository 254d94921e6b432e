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
    Run "a run" {
        run_id: Option<Text<'a>>,
    }
    Job "a job" {
        namespace: Option<Text<'a>>,
        name: Option<Text<'a>>,
        facets: Option<JobFacets<'a>>,
    }
    JobFacets "an object of facets" {
        job_type: Option<Label<'a>>,
        sql: Option<Label<'a>>,
        lineage: Option<Lineage<'a>>,
    }
    Dataset "a dataset" {
        namespace: Option<Text<'a>>,
        name: Option<Text<'a>>,
        facets: Option<Box<DatasetFacets<'a>>>,
    }
    DatasetFacets "an object of facets" {
        schema: Option<SchemaField<'a>>,
        symlinks: Option<Symlinks<'a>>,
        dataset_type: Option<Label<'a>>,
        lifecycle_state_change: Option<Label<'a>>,
        column_lineage: Option<Lineage<'a>>,
        lineage: Option<Lineage<'a>>,
        #[serde(rename = "sqllr_identity")]
        identity: Option<Identity<'a>>,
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
