//! What a name can reach at one point of a statement: FROM items, CTEs and the parameters of lambdas.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use sqlparser::ast::NamedWindowDefinition;
use sqlparser::tokenizer::Span;

use crate::registry::{Join, Role};
use crate::sql::Name;
use crate::sql::language::AliasRule;
use crate::sql::plan::{ColumnLink, NodeId, ScopeId};
use crate::sql::script::Brackets;

#[derive(Default)]
pub(super) struct ScopeStack {
    /// The queries that are being analysed, innermost last. An index into this is a *level*.
    pub frames: Vec<Frame>,
    /// A later one hides an earlier one.
    pub ctes: Vec<CteEntry>,
    /// The subqueries of EXISTS, whose select lists give no values.
    pub exists_scopes: HashSet<ScopeId>,
    pub lambda_parameters: Vec<Name>,
}

pub(super) struct CteEntry {
    pub name: Name,
    pub node: NodeId,
    pub scope: ScopeId,
}

/// Where a FROM item is in the stack.
#[derive(Clone, Copy)]
pub(super) struct EntryId {
    pub level: usize,
    pub index: usize,
}

impl ScopeStack {
    pub(super) fn innermost(&self) -> &Frame {
        self.frames.last().expect("expressions are analysed within a frame")
    }

    pub(super) fn innermost_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("expressions are analysed within a frame")
    }

    pub(super) fn innermost_level(&self) -> usize {
        self.frames.len() - 1
    }

    pub(super) fn entry(&self, id: EntryId) -> &FromEntry {
        &self.frames[id.level].entries[id.index]
    }

    /// The innermost FROM item that `qualifier` names.
    pub(super) fn find_entry(&self, qualifier: &[Name]) -> Option<EntryId> {
        self.frames.iter().enumerate().rev().find_map(|(level, frame)| {
            let index = frame.entries.iter().position(|entry| entry.qualifier.is_named_by(qualifier))?;
            Some(EntryId { level, index })
        })
    }

    pub(super) fn find_cte(&self, name: &Name) -> Option<&CteEntry> {
        self.ctes.iter().rev().find(|cte| cte.name == *name)
    }
}

/// What stands before the dot in a column of a FROM item.
pub(super) enum Qualifier {
    Alias(Name),
    /// The parts of its own name. A subquery without an alias has none.
    OwnName(Vec<Name>),
}

impl Qualifier {
    pub(super) fn is_one_word(&self) -> bool {
        match self {
            Self::Alias(_) => true,
            Self::OwnName(own) => own.len() == 1,
        }
    }

    /// `FROM s.t` is named by `t`, by `s.t` and by `db.s.t`. But `FROM t` is not named by `s.t`.
    fn is_named_by(&self, written: &[Name]) -> bool {
        match self {
            Self::Alias(alias) => std::slice::from_ref(alias).ends_with(written),
            Self::OwnName(own) => own.ends_with(written) || (own.len() > 1 && written.ends_with(own)),
        }
    }
}

/// One FROM item.
pub(super) struct FromEntry {
    pub qualifier: Qualifier,
    pub node: NodeId,
    /// The keys of its columns that USING has merged. One of them may name the merged column, as an index
    /// into the frame's, that `*` gives at its position.
    pub merged: HashMap<Arc<str>, Option<usize>>,
    /// Only a qualified name reaches it, as on the right of a semi join.
    pub is_hidden: bool,
    pub element: Option<Element>,
}

/// The element that an UNNEST without a list of columns gives. `alias.x` is a field of it.
pub(super) struct Element {
    /// The alias.
    pub name: Option<Name>,
    pub links: Vec<ColumnLink>,
}

impl FromEntry {
    pub(super) fn new(qualifier: Qualifier, node: NodeId) -> Self {
        Self { qualifier, node, merged: HashMap::default(), is_hidden: false, element: None }
    }

    pub(super) fn has_alias(&self) -> bool {
        matches!(self.qualifier, Qualifier::Alias(_))
    }
}

/// The one column that `JOIN … USING (id)` makes of two.
pub(super) struct MergedColumn {
    pub name: Name,
    pub links: Vec<ColumnLink>,
    /// The entries on the left, if the join is RIGHT or FULL.
    pub optional_left: Range<usize>,
}

impl MergedColumn {
    /// A FULL join gives whichever of the two is not null. Any other join gives one of them as it is.
    pub(super) fn new(
        name: Name,
        join: Join,
        left_entries: Range<usize>,
        left: &[ColumnLink],
        right: &[ColumnLink],
    ) -> Self {
        let links = match join {
            Join::Right => right.to_vec(),
            Join::Full => left.iter().chain(right).map(|link| link.then(Role::Transformation)).collect(),
            _ => left.to_vec(),
        };
        let optional_left = if matches!(join, Join::Right | Join::Full) { left_entries } else { 0..0 };
        Self { name, links, optional_left }
    }
}

/// One part of what `*` gives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StarPart {
    /// An index into the frame's entries.
    Entry(usize),
    /// An index into the frame's merged columns.
    Merged(usize),
}

/// What the clause that is being analysed sees of the select list. Names are held by their keys.
#[derive(Default)]
pub(super) struct SelectAliases {
    pub rule: AliasRule,
    /// While FROM is analysed, the aliases that its conditions may use.
    pub later: HashSet<Arc<str>>,
    /// The same aliases, where only some engines of the dialect let the ORDER BY of a window prefer them.
    pub contested: HashSet<Arc<str>>,
    /// What the items read that were analysed before their turn.
    pub early: HashMap<Arc<str>, Vec<ColumnLink>>,
    /// The items that hold an aggregate or a window.
    pub aggregates: HashSet<Arc<str>>,
    /// One of those has been used in the present item.
    pub has_met_aggregate: bool,
    /// The columns that are keys of GROUP BY as they are.
    pub grouped_columns: HashSet<Arc<str>>,
    /// Where a name stands within the call of an aggregate.
    pub in_aggregates: HashSet<Span>,
}

/// The `d` of `WITH d AS (SELECT … FROM t) UPDATE d`.
#[derive(Clone, Copy)]
pub(super) struct ChangedQuery {
    pub node: NodeId,
    /// That of the table which gets the change.
    pub scan: NodeId,
}

/// One SELECT, or another construct whose expressions see a list of FROM items.
#[derive(Default)]
pub(super) struct Frame {
    /// The node that gets its columns and conditions.
    pub node: NodeId,
    pub scope: ScopeId,
    /// Of a change whose target is no table.
    pub changed_query: Option<ChangedQuery>,
    /// The brackets that its expressions stand in.
    pub brackets: Brackets,
    pub entries: Vec<FromEntry>,
    /// A later one hides an earlier one.
    pub merged: Vec<MergedColumn>,
    pub star: Vec<StarPart>,
    pub aliases: SelectAliases,
    pub is_in_select_list: bool,
    /// An ARRAY JOIN has been met, so that further items of FROM are arrays too.
    pub has_array_join: bool,
    pub windows: Rc<[NamedWindowDefinition]>,
    /// It has CONNECT BY, and so pseudocolumns such as LEVEL.
    pub is_hierarchical: bool,
    /// It has GROUP BY ALL, so its keys depend on which functions are aggregates.
    pub groups_by_all: bool,
    /// With GROUP BY ALL, a function in the present select item that may or may not be an aggregate.
    pub unknown_function: Option<String>,
    pub has_aggregate: bool,
    /// What its calls of `min` and `max` read, where those choose the row of its ungrouped columns.
    pub extremes: Vec<ColumnLink>,
    pub has_window: bool,
}

impl Frame {
    pub(super) fn new(node: NodeId, scope: ScopeId) -> Self {
        Self { node, scope, ..Self::default() }
    }

    pub(super) fn all_entries(&self) -> Range<usize> {
        0..self.entries.len()
    }

    pub(super) fn nodes_of(&self, entries: Range<usize>) -> Vec<NodeId> {
        self.entries[entries].iter().map(|entry| entry.node).collect()
    }

    /// The last merged column of this name, if a RIGHT or FULL join has merged that of `entry` into it.
    pub(super) fn merged_by_outer_join(&self, entry: usize, name: &Name) -> Option<usize> {
        let is_merged = |merged: &MergedColumn| merged.name == *name && merged.optional_left.contains(&entry);
        self.merged.iter().find(|merged| is_merged(merged))?;
        self.merged.iter().rposition(|merged| merged.name == *name)
    }

    /// Takes these entries out of `*`, and out of the reach of names without a qualifier.
    pub(super) fn hide(&mut self, entries: Range<usize>) {
        for entry in &mut self.entries[entries.clone()] {
            entry.is_hidden = true;
        }
        self.star.retain(|part| !matches!(part, StarPart::Entry(at) if entries.contains(at)));
    }
}
