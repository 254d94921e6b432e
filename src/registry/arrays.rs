//! The kind and order of every array that a document may hold.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "UPPERCASE")]
pub(crate) enum ArrayKind {
    /// Ordered by these members of its elements, or by the elements themselves if none is named.
    Set {
        #[serde(default, rename = "orderBy")]
        order_by: Vec<String>,
    },
    Sequence,
    List,
}

/// What the registry says of one place in a document, and of the places below it.
#[derive(Default)]
pub(crate) struct Place {
    pub kind: Option<ArrayKind>,
    below: BTreeMap<&'static str, Place>,
}

impl Place {
    pub(crate) fn root() -> &'static Place {
        static ROOT: LazyLock<Place> = LazyLock::new(|| {
            let mut root = Place::default();
            let arrays: BTreeMap<&str, ArrayKind> = super::load(include_str!("../../registry/arrays.json"));
            for (pattern, kind) in arrays {
                let steps = pattern.split('/').skip(1);
                steps.fold(&mut root, |place, step| place.below.entry(step).or_default()).kind = Some(kind);
            }
            root
        });
        &ROOT
    }

    pub(crate) fn member(&self, key: &str) -> &Place {
        static UNREGISTERED: Place = Place { kind: None, below: BTreeMap::new() };
        self.below.get(key).unwrap_or(&UNREGISTERED)
    }

    pub(crate) fn element(&self) -> &Place {
        self.member("*")
    }
}
