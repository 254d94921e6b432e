//! A difference as a reviewer thinks of it: what happened to each table and its columns.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::diff::{Comparison, Difference};
use super::edge::Edge;
use super::parts::{Claim, NodeIndex, UnitName};
use super::store::Graph;
use super::vertex::Vertex;
use crate::model::Id;
use crate::registry::{FactKind, Proof, Role};

/// A rename is followed through this many tables. Beyond them it shows as a removal and an addition.
const RENAME_ROUNDS: usize = 32;

pub(crate) struct Review<'g> {
    /// Those that lose something come first.
    pub tables: Vec<TableChange<'g>>,
    /// The tables that only read a renamed column by its new name.
    pub followers: Vec<Vertex<'g>>,
}

pub(crate) struct TableChange<'g> {
    /// In the later graph, unless nothing writes it there.
    pub table: Vertex<'g>,
    /// The units behind its changed edges.
    pub units: BTreeSet<&'g UnitName>,
    /// By kind and then by name. If the table as a whole came or went, that is its one change.
    pub changes: Vec<Change<'g>>,
}

/// What happened to a column, or to the rows or the whole of a table.
pub(crate) struct Change<'g> {
    pub kind: ChangeKind,
    /// In the earlier graph if it is gone or renamed, and else in the later one.
    pub subject: Vertex<'g>,
    pub new_name: Option<Vertex<'g>>,
    /// It is renamed along with one of its sources.
    pub is_inherited: bool,
    pub gained: Vec<Edge<'g>>,
    pub lost: Vec<Edge<'g>>,
    /// What still reads the subject in the later graph, although nothing feeds it there.
    pub readers: Vec<Vertex<'g>>,
}

/// From the gravest on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ChangeKind {
    Removed,
    /// It is still named, so it is either a constant now, or gone and still read.
    NoLongerFed,
    Renamed,
    FedDifferently,
    Added,
}

/// The key of an edge's source, and all that a difference compares of the edge.
type Feed = (Id, FactKind, Vec<Role>, Proof, bool);

/// The later key of each renamed column, by its earlier one.
type Renames = HashMap<Id, Id>;

/// The end of a changed edge, in both graphs and with all the edges into it.
struct Target<'g> {
    key: Id,
    old: Option<Vertex<'g>>,
    new: Option<Vertex<'g>>,
    before: Vec<Edge<'g>>,
    after: Vec<Edge<'g>>,
}

struct TouchedTable<'g> {
    whole: Target<'g>,
    /// The table itself stands for its rows.
    targets: Vec<Target<'g>>,
    units: BTreeSet<&'g UnitName>,
}

impl<'g> Review<'g> {
    pub(crate) fn new(comparison: &'g Comparison, difference: &Difference<'g>) -> Self {
        let touched = touched_tables(comparison, difference);
        let mut renames = Renames::default();
        for _ in 0..RENAME_ROUNDS {
            let found: Vec<_> = touched.iter().flat_map(|table| table.renames(&renames)).collect();
            let known = renames.len();
            renames.extend(found);
            if renames.len() == known {
                break;
            }
        }
        let (mut tables, unchanged): (Vec<_>, Vec<_>) = touched
            .into_iter()
            .filter_map(|table| table.into_change(&renames))
            .partition(|table| !table.changes.is_empty());
        tables.sort_by_cached_key(|each| {
            (each.changes[0].kind, each.changes[0].is_inherited, each.table.to_string())
        });
        let mut followers: Vec<_> = unchanged.into_iter().map(|each| each.table).collect();
        followers.sort_by_cached_key(ToString::to_string);
        Self { tables, followers }
    }
}

fn touched_tables<'g>(comparison: &'g Comparison, difference: &Difference<'g>) -> Vec<TouchedTable<'g>> {
    let mut by_table: BTreeMap<Id, (BTreeSet<Id>, BTreeSet<&UnitName>)> = BTreeMap::new();
    for edge in difference.all_edges() {
        let (targets, units) = by_table.entry(edge.target().table().key()).or_default();
        targets.insert(edge.target().key());
        units.extend(edge.units());
    }
    let keys: HashSet<Id> =
        by_table.iter().flat_map(|(table, (targets, _))| targets.iter().chain([table])).copied().collect();
    let vertices_in = |graph: &'g Graph| -> HashMap<Id, Vertex<'g>> {
        let nodes = graph.pick_lasting(|node| keys.contains(&graph.node(node).key).then_some(node));
        nodes.into_iter().map(|node| (graph.node(node).key, graph.vertex(node))).collect()
    };
    let (in_old, in_new) = (vertices_in(&comparison.old), vertices_in(&comparison.new));
    let target = |key: Id| {
        let (old, new) = (in_old.get(&key).copied(), in_new.get(&key).copied());
        let edges = |vertex: Option<Vertex<'g>>| vertex.map(edges_into).unwrap_or_default();
        Target { key, old, new, before: edges(old), after: edges(new) }
    };
    let touched = by_table.into_iter().map(|(table, (targets, units))| TouchedTable {
        whole: target(table),
        targets: targets.into_iter().map(target).collect(),
        units,
    });
    touched.collect()
}

impl<'g> TouchedTable<'g> {
    /// A column is renamed if it alone lost, and another alone gained, the very same edges.
    fn renames(&self, known: &Renames) -> Vec<(Id, Id)> {
        let mut by_feeds: BTreeMap<BTreeSet<Feed>, (Vec<Id>, Vec<Id>)> = BTreeMap::new();
        for column in self.targets.iter().filter(|target| target.key != self.whole.key) {
            // An incremental table feeds a column from itself, which is the same under either name.
            let nameless = |edge: &Edge<'_>| match feed(edge) {
                (source, kind, roles, proof, masking) if source == column.key => {
                    (self.whole.key, kind, roles, proof, masking)
                }
                other => other,
            };
            if column.after.is_empty() {
                let feeds = column.before.iter().map(|edge| renamed(nameless(edge), known)).collect();
                by_feeds.entry(feeds).or_default().0.push(column.key);
            } else if column.before.is_empty() {
                by_feeds.entry(column.after.iter().map(nameless).collect()).or_default().1.push(column.key);
            }
        }
        let pairs = by_feeds.into_values().filter(|(gone, come)| gone.len() == 1 && come.len() == 1);
        pairs.map(|(gone, come)| (gone[0], come[0])).collect()
    }

    fn into_change(self, renames: &Renames) -> Option<TableChange<'g>> {
        let Self { whole, targets, units } = self;
        let was_written = whole.old.is_some_and(is_written);
        if !whole.new.is_some_and(is_written) {
            let change = whole.unfed()?;
            return Some(TableChange { table: change.subject, units, changes: vec![change] });
        }
        let table = whole.new?;
        if !was_written {
            let change = Change { gained: whole.after, ..Change::new(ChangeKind::Added, table) };
            return Some(TableChange { table, units, changes: vec![change] });
        }
        let later: HashMap<Id, Vertex<'g>> =
            targets.iter().filter_map(|target| Some((target.key, target.new?))).collect();
        let new_names: HashSet<_> = targets.iter().filter_map(|target| renames.get(&target.key)).collect();
        let change_of = |target: &Target<'g>| match renames.get(&target.key) {
            Some(key) => Some(Change {
                kind: ChangeKind::Renamed,
                new_name: later.get(key).copied(),
                is_inherited: (target.before.iter().map(|edge| edge.source().key()))
                    .any(|source| source != target.key && renames.contains_key(&source)),
                ..target.unfed()?
            }),
            None if new_names.contains(&target.key) => None,
            None if target.after.is_empty() && target.key != whole.key => target.unfed(),
            None => target.refed(renames),
        };
        let mut changes: Vec<_> = targets.iter().filter_map(change_of).collect();
        changes.sort_by_cached_key(|change| (change.kind, change.is_inherited, change.subject.column_name()));
        Some(TableChange { table, units, changes })
    }
}

impl<'g> Target<'g> {
    /// Its change, given that nothing feeds it any more.
    fn unfed(&self) -> Option<Change<'g>> {
        let kind = if self.new.is_some() { ChangeKind::NoLongerFed } else { ChangeKind::Removed };
        Some(Change { readers: self.new.map(readers).unwrap_or_default(), ..Change::new(kind, self.old?) })
    }

    /// `None` if its edges differ only in the names of renamed sources.
    fn refed(&self, renames: &Renames) -> Option<Change<'g>> {
        let spellings = |edge: &Edge<'_>| [feed(edge), renamed(feed(edge), renames)];
        let before: BTreeSet<Feed> = self.before.iter().flat_map(spellings).collect();
        let after: BTreeSet<Feed> = self.after.iter().map(feed).collect();
        let is_kept = |edge: &Edge<'_>| spellings(edge).iter().any(|feed| after.contains(feed));
        let gained: Vec<_> =
            self.after.iter().filter(|edge| !before.contains(&feed(edge))).cloned().collect();
        let lost: Vec<_> = self.before.iter().filter(|edge| !is_kept(edge)).cloned().collect();
        if gained.is_empty() && lost.is_empty() {
            return None;
        }
        let kind = if self.old.is_some() { ChangeKind::FedDifferently } else { ChangeKind::Added };
        Some(Change { gained, lost, ..Change::new(kind, self.new?) })
    }
}

impl<'g> Change<'g> {
    fn new(kind: ChangeKind, subject: Vertex<'g>) -> Self {
        Self {
            kind,
            subject,
            new_name: None,
            is_inherited: false,
            gained: Vec::new(),
            lost: Vec::new(),
            readers: Vec::new(),
        }
    }
}

fn feed(edge: &Edge<'_>) -> Feed {
    (edge.source().key(), edge.kind(), edge.roles(), edge.proof(), edge.is_masking())
}

fn renamed(mut feed: Feed, renames: &Renames) -> Feed {
    feed.0 = renames.get(&feed.0).copied().unwrap_or(feed.0);
    feed
}

fn edges_into(Vertex { graph, node }: Vertex<'_>) -> Vec<Edge<'_>> {
    let mut claims: Vec<Claim> =
        graph.claims_into(node).iter().map(|&at| graph.claims[at as usize]).collect();
    let fact = |claim: &Claim| (claim.source, claim.kind);
    claims.sort_unstable_by_key(fact);
    claims.chunk_by(|one, other| fact(one) == fact(other)).map(|claims| Edge::new(graph, claims)).collect()
}

/// The node of a vertex, and those of its columns and fields.
fn with_parts(Vertex { graph, node }: Vertex<'_>) -> Vec<NodeIndex> {
    let mut nodes = vec![node];
    let mut next = 0;
    while let Some(&holder) = nodes.get(next) {
        nodes.extend(graph.owned_by(holder));
        next += 1;
    }
    nodes
}

fn is_written(table: Vertex<'_>) -> bool {
    with_parts(table).into_iter().any(|node| !table.graph.claims_into(node).is_empty())
}

/// The tables that a vertex feeds in one step, by name.
fn readers(vertex: Vertex<'_>) -> Vec<Vertex<'_>> {
    let graph = vertex.graph;
    let claims = with_parts(vertex).into_iter().flat_map(|node| graph.claims_from(node));
    let tables: BTreeSet<_> = claims.map(|&at| graph.node(graph.claims[at as usize].target).root).collect();
    let mut tables: Vec<_> = tables.into_iter().map(|node| graph.vertex(node)).collect();
    tables.sort_by_cached_key(ToString::to_string);
    tables
}
