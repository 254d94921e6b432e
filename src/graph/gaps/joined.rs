//! What only the whole graph can tell of a gap: which tables a name may mean, and which columns there are.

use std::mem;

use foldhash::{HashMap, HashSet};

use super::{SOME_COLUMN_LINEAGE, StoredGap, temporaries};
use crate::diagnostic::DiagnosticCode;
use crate::graph::parts::NodeIndex;
use crate::graph::store::Graph;
use crate::model::groups::Groups;
use crate::parallel;

/// Gives the gaps their last form. The claims must still be those of the documents, with temporary tables.
pub(in crate::graph) fn settle(graph: &mut Graph) {
    let mut gaps = mem::take(&mut graph.gaps);
    name_unpaired_inputs(graph, &mut gaps);
    add_namesakes(graph, &mut gaps);
    narrow_to_unfed_columns(graph, &mut gaps);
    graph.gaps = temporaries::see_through(graph, gaps);
}

fn has_reason(gap: &StoredGap, code: DiagnosticCode) -> bool {
    gap.cause.reason == code.as_str()
}

fn tables_by(graph: &Graph, key: impl Fn(NodeIndex) -> String) -> HashMap<String, Vec<NodeIndex>> {
    let mut tables: HashMap<String, Vec<NodeIndex>> = HashMap::default();
    for table in graph.pick_lasting(|node| (!graph.is_column(node)).then_some(node)) {
        tables.entry(key(table)).or_default().push(table);
    }
    tables
}

/// A document has such inputs only in a message, without their instances.
fn name_unpaired_inputs(graph: &Graph, gaps: &mut Vec<StoredGap>) {
    let unpaired: Vec<_> =
        gaps.extract_if(.., |gap| has_reason(gap, DiagnosticCode::InputUnpaired)).collect();
    if unpaired.is_empty() {
        return;
    }
    let tables = tables_by(graph, |table| graph.name(table).to_lowercase());
    for gap in unpaired {
        let message = gap.cause.message.to_lowercase();
        let list = message.trim_start_matches("the run also read ");
        let list = list.trim_end_matches(", which no event ties to an output.");
        let names = list.trim_end_matches(" and more");
        let mut has_others = names != list;
        for name in names.split(", ") {
            let named = tables.get(name).map_or(&[][..], Vec::as_slice);
            has_others |= named.is_empty();
            gaps.extend(named.iter().map(|&table| StoredGap { source: Some(table), ..gap.clone() }));
        }
        if has_others {
            gaps.push(gap);
        }
    }
}

/// A table that may be another one hides the edges of that other.
fn add_namesakes(graph: &Graph, gaps: &mut Vec<StoredGap>) {
    let ambiguous: Vec<_> =
        gaps.iter().filter(|gap| has_reason(gap, DiagnosticCode::AmbiguousTable)).cloned().collect();
    if ambiguous.is_empty() {
        return;
    }
    let short_name =
        |table| graph.relation(table).keys.last().map(|key| key.to_lowercase()).unwrap_or_default();
    let tables = tables_by(graph, short_name);
    for gap in ambiguous {
        let message = gap.cause.message.to_lowercase();
        let namesakes = |end: Option<NodeIndex>| {
            let doubted = end.filter(|&table| message.contains(&short_name(table)));
            let all = doubted.and_then(|table| tables.get(&short_name(table))).into_iter().flatten();
            all.copied().filter(move |&other| {
                end.is_some_and(|own| {
                    own != other && graph.relation(own).instance == graph.relation(other).instance
                })
            })
        };
        gaps.extend(namesakes(gap.source).map(|table| StoredGap { source: Some(table), ..gap.clone() }));
        gaps.extend(namesakes(gap.target).map(|table| StoredGap { target: Some(table), ..gap.clone() }));
    }
}

/// A job's column lineage is whole unless some document knows a column of its output that the job does not feed.
fn narrow_to_unfed_columns(graph: &Graph, gaps: &mut Vec<StoredGap>) {
    const GAPS_PER_TASK: usize = 256;
    let mut doubted: Vec<_> = gaps.extract_if(.., |gap| gap.cause.reason == SOME_COLUMN_LINEAGE).collect();
    if doubted.is_empty() {
        return;
    }
    let outermost = |node| graph.columns_from(node).last();
    let (claims_by_table, _) = parallel::join(
        || {
            Groups::new(graph.nodes.len(), &graph.claims, |claim| {
                Some(graph.node(claim.target).root as usize)
            })
        },
        || graph.columns_by_owner(),
    );
    let unfed_columns = |table: NodeIndex, unit: u32| {
        let claims = claims_by_table.get(table as usize).iter().map(|&at| &graph.claims[at as usize]);
        let fed: HashSet<_> =
            claims.filter(|claim| claim.unit == unit).filter_map(|claim| outermost(claim.target)).collect();
        graph.owned_by(table).iter().copied().filter(move |column| !fed.contains(column))
    };
    doubted.sort_by_key(|gap| (gap.target, gap.unit));
    let narrow = |gaps: &[StoredGap]| {
        let mut narrowed = Vec::new();
        for of_output in gaps.chunk_by(|one, other| (one.target, one.unit) == (other.target, other.unit)) {
            let StoredGap { target, unit, .. } = of_output[0];
            for column in target.into_iter().flat_map(|table| unfed_columns(table, unit)) {
                narrowed
                    .extend(of_output.iter().map(|gap| StoredGap { target: Some(column), ..gap.clone() }));
            }
        }
        narrowed
    };
    gaps.extend(parallel::map(doubted.chunks(GAPS_PER_TASK), narrow).into_iter().flatten());
}
