//! What is known of one table, and how ALTER changes that.

use super::columns::Columns;
use crate::registry::Basis;
use crate::sql::Name;

#[derive(Clone, Debug)]
pub(in crate::sql) struct Definition {
    pub name: Vec<Name>,
    pub columns: Columns,
    /// It has further columns that are not known, so the order is not known either.
    pub is_open: bool,
    /// The catalog gave no positions, so the order of its rows stands in for them.
    pub is_order_assumed: bool,
    /// The columns that the database fills, and that an INSERT without a list may pass over.
    /// Of a folder, its last columns, which it is partitioned by.
    pub automatic: Vec<Name>,
    /// What DDL says of its structs and arrays. Any change to the table forgets that.
    pub nested: Vec<NestedColumn>,
    pub basis: Basis,
    /// What a stage, a stream or a table over files stands for.
    pub referent: Option<Referent>,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::sql) enum Referent {
    /// That of a stage, or of a stream on one. It has no secrets.
    Url(String),
    /// That of a stream.
    Table(Vec<Name>),
    /// The folder in which a table keeps its rows. It has no secrets.
    Location(String),
}

/// A column that is a struct or an array.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::sql) struct NestedColumn {
    pub name: Name,
    /// Those of the struct, or of the array's elements. An array of numbers has none.
    pub fields: Vec<Name>,
}

#[derive(Clone, Debug)]
pub(in crate::sql) enum Alteration {
    Add(Name),
    Drop(Name),
    /// All at once, as `RENAME COLUMN a TO b, RENAME COLUMN b TO a` swaps two names.
    Rename(Vec<Renaming>),
    /// `FIRST`, or `AFTER previous`.
    Move {
        column: Name,
        previous: Option<Name>,
    },
    /// From now on the database fills the column.
    MakeAutomatic(Name),
    /// From now on its rows are kept in this folder, or in one that is not known.
    Relocate(Option<String>),
    /// A change that is not understood, so the table may have other columns now.
    Unknown,
}

#[derive(Clone, Debug)]
pub(in crate::sql) struct Renaming {
    pub old: Name,
    pub new: Name,
}

/// Why a database would refuse an alteration, if the table were as it is known here.
pub(in crate::sql) enum ColumnConflict {
    Missing(Name),
    Taken(Name),
}

impl Definition {
    /// A table that has these columns and no others.
    pub(in crate::sql) fn new(
        name: Vec<Name>,
        columns: impl IntoIterator<Item = Name>,
        basis: Basis,
    ) -> Self {
        Self {
            name,
            columns: columns.into_iter().collect(),
            is_open: false,
            is_order_assumed: false,
            automatic: Vec::new(),
            nested: Vec::new(),
            basis,
            referent: None,
        }
    }

    /// A table of which no column is known.
    pub(in crate::sql) fn open(name: Vec<Name>, basis: Basis) -> Self {
        Self { is_open: true, ..Self::new(name, [], basis) }
    }

    pub(in crate::sql) fn has_column(&self, name: &Name) -> bool {
        self.columns.contains(name)
    }

    pub(in crate::sql) fn column_names(&self) -> Vec<Name> {
        self.columns.values().cloned().collect()
    }

    pub(in crate::sql) fn has_same_columns(&self, other: &Self) -> bool {
        self.is_open == other.is_open
            && self.is_order_assumed == other.is_order_assumed
            && self.automatic == other.automatic
            && self.nested == other.nested
            && self.referent == other.referent
            && self.columns.values().eq(other.columns.values())
    }

    /// A change that the table shows already is no conflict, as a catalog may be newer than a script. A
    /// conflict proves the definition wrong, so it leaves the table open.
    pub(in crate::sql) fn alter(&mut self, changes: &[Alteration]) -> Vec<ColumnConflict> {
        self.nested.clear();
        let mut conflicts = Vec::new();
        for change in changes {
            match change {
                Alteration::Add(column) if self.has_column(column) => {}
                Alteration::Add(column) => self.columns.push(column),
                Alteration::Drop(column) => {
                    self.columns.remove(column);
                    self.automatic.retain(|other| other != column);
                }
                Alteration::Rename(renamings) => self.rename(renamings, &mut conflicts),
                Alteration::Move { column, previous } => {
                    match previous.iter().chain([column]).find(|name| !self.has_column(name)) {
                        None => self.columns.place(column, previous.as_ref()),
                        Some(_) if self.is_open => {}
                        Some(missing) => conflicts.push(ColumnConflict::Missing(missing.clone())),
                    }
                }
                Alteration::MakeAutomatic(column) => self.automatic.push(column.clone()),
                Alteration::Relocate(folder) => self.referent = folder.clone().map(Referent::Location),
                Alteration::Unknown => self.is_open = true,
            }
        }
        self.is_open |= !conflicts.is_empty();
        conflicts
    }

    fn rename(&mut self, renamings: &[Renaming], conflicts: &mut Vec<ColumnConflict>) {
        let freed: Vec<_> = renamings.iter().map(|renaming| self.columns.remove(&renaming.old)).collect();
        for (Renaming { old, new }, position) in renamings.iter().zip(freed) {
            match position {
                Some(position) if !self.has_column(new) => self.columns.insert(new, position),
                Some(position) => {
                    conflicts.push(ColumnConflict::Taken(new.clone()));
                    if !self.has_column(old) {
                        self.columns.insert(old, position);
                    }
                }
                None if self.is_open || self.has_column(new) => {}
                None => conflicts.push(ColumnConflict::Missing(old.clone())),
            }
        }
        for column in &mut self.automatic {
            if let Some(renaming) = renamings.iter().find(|renaming| renaming.old == *column) {
                column.clone_from(&renaming.new);
            }
        }
    }
}
