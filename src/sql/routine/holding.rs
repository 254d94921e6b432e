//! What a variable may hold at one point of a script.

use std::sync::Arc;

use super::Constant;
use crate::limits;
use crate::sql::Name;
use crate::sql::plan::TableRef;

/// The value that one assignment gives a variable.
#[derive(Clone)]
pub(in crate::sql) struct Version {
    pub table: Arc<TableRef>,
    pub layout: Layout,
    /// The fields that have been assigned since.
    pub replaced: Vec<Name>,
    /// Nothing writes its table, which only gives the order of a record's fields.
    pub is_blank: bool,
}

/// Where a value is in its table. But for a [`Layout::Row`], that has the one column `value`.
#[derive(Clone, PartialEq)]
pub(in crate::sql) enum Layout {
    /// Nothing is known of its fields.
    Whole,
    /// The rows of a query.
    Record(Arc<RecordLayout>),
    /// `r.a := 1` gives only this field.
    Field(Name),
    /// The columns of the table are its fields, as with a trigger's NEW.
    Row,
}

pub(in crate::sql) struct RecordLayout {
    pub fields: Vec<Name>,
    /// It has further fields that are not known.
    pub is_open: bool,
    /// The table that has those, after `SELECT * FROM t`.
    pub rest: Option<TableRef>,
}

impl PartialEq for RecordLayout {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields && self.is_open == other.is_open
    }
}

impl RecordLayout {
    /// `SELECT a INTO v` may set a record or a plain value, so a lone field is stored as the whole.
    pub(in crate::sql) fn is_single(&self) -> bool {
        self.fields.len() == 1 && !self.is_open
    }
}

impl Version {
    pub(in crate::sql) fn new(table: TableRef, layout: Layout) -> Self {
        Self { table: Arc::new(table), layout, replaced: Vec::new(), is_blank: false }
    }
}

#[derive(Clone, Default)]
pub(in crate::sql) struct Holding {
    /// It has one of these. A value that comes from no table needs none.
    pub versions: Vec<Version>,
    pub constant: Option<Constant>,
    /// It may also have a value whose sources are not known.
    pub is_incomplete: bool,
    /// A statement has read it since it was last assigned.
    pub(super) is_read: bool,
    /// When it was last assigned on every way to this point.
    pub(super) settled_at: usize,
}

impl Holding {
    pub(super) fn has_lineage(&self) -> bool {
        self.is_incomplete || self.versions.iter().any(|version| !version.is_blank)
    }

    pub(in crate::sql) fn of(versions: Vec<Version>) -> Self {
        Self { versions, ..Self::default() }
    }

    pub(in crate::sql) fn unknown() -> Self {
        Self { is_incomplete: true, ..Self::default() }
    }

    /// From now on it holds either its own value or `other`.
    pub(super) fn unite(&mut self, other: Self) {
        let others_text = other.constant.map(|constant| constant.text);
        self.constant.take_if(|own| Some(&own.text) != others_text.as_ref());
        self.is_read &= other.is_read || other.versions.is_empty();
        self.is_incomplete |= other.is_incomplete;
        self.settled_at = self.settled_at.min(other.settled_at);
        for version in other.versions {
            if let Some(own) = self.versions.iter_mut().find(|own| Arc::ptr_eq(&own.table, &version.table)) {
                own.replaced.retain(|field| version.replaced.contains(field));
            } else if self.versions.len() < limits::SQL_VARIABLE_VALUES {
                self.versions.push(version);
            } else {
                self.is_incomplete = true;
            }
        }
    }

    /// Leaves out what it holds in one field.
    pub(super) fn clear_field(&mut self, field: &Name) {
        self.versions.retain(|version| !matches!(&version.layout, Layout::Field(only) if only == field));
        for version in &mut self.versions {
            let can_hide = matches!(version.layout, Layout::Whole | Layout::Record(_));
            if can_hide && !version.replaced.contains(field) {
                version.replaced.push(field.clone());
            }
        }
    }
}
