//! The annotation in which an import keeps one table of its catalog.
//!
//! An endpoint takes ten times the room of a name, and no unit owns it. An annotation of a unit goes with that
//! unit when a merge supersedes it.

use std::collections::BTreeMap;

use serde::Deserialize;

pub(crate) const LISTING_KEY: &str = "catalog.table";

/// An annotation can hold no array, so each list is an object that gives the position of each key.
#[derive(Deserialize)]
pub(crate) struct ListedTable {
    /// The keys of its columns, each with its position from 0.
    pub columns: BTreeMap<String, usize>,
    /// The keys of its name, by their position from 0.
    pub name: BTreeMap<usize, String>,
}
