//! What statements read, whether or not an edge comes of it.

use super::parts::NodeIndex;
use super::store::Graph;
use crate::model::{Endpoint, Index, Node, Scope};
use crate::parallel;
use crate::registry::Operator;

/// The endpoints that the FROM items and the SCANs of a document name. One may be there many times.
pub(super) fn scanned_in(index: &Index<'_, '_>) -> Vec<NodeIndex> {
    const OBJECTS_PER_TASK: usize = 4096;
    let node_of = |reference| index.find::<Endpoint>(reference).map(|at| at as NodeIndex);
    let in_nodes = |nodes: &[Node<'_>]| -> Vec<NodeIndex> {
        let scans = nodes.iter().filter(|node| node.op == Operator::Scan);
        let named =
            scans.flat_map(|scan| scan.columns.iter().map(|column| column.endpoint).chain([scan.relation]));
        named.flatten().filter_map(node_of).collect()
    };
    let in_scopes = |scopes: &[Scope<'_>]| -> Vec<NodeIndex> {
        scopes.iter().flat_map(|scope| scope.from_items).filter_map(|item| node_of(item.source)).collect()
    };
    let mut lists = parallel::map(index.document.nodes.chunks(OBJECTS_PER_TASK), in_nodes);
    lists.extend(parallel::map(index.document.scopes.chunks(OBJECTS_PER_TASK), in_scopes));
    if lists.len() > 2 { parallel::concat(lists) } else { lists.concat() }
}

/// The sources of the claims that fill temporary tables. Those that lead no further are about to be dropped.
pub(super) fn read_into_temporaries(graph: &Graph) -> Vec<NodeIndex> {
    parallel::filter_map(graph.claims.len(), |at| {
        let claim = graph.claims[at];
        graph.is_temporary(claim.target).then_some(claim.source)
    })
}

/// For each node, whether something reads it.
///
/// To read a field is to read its struct and its table, and to read a whole struct is to read its fields.
pub(super) fn is_read(graph: &Graph) -> Vec<bool> {
    let mut is_named = vec![false; graph.nodes.len()];
    for node in graph.claims.iter().map(|claim| claim.source).chain(graph.scanned.iter().copied()) {
        is_named[node as usize] = true;
    }
    let mut is_read = parallel::list_of(graph.nodes.len(), |at| {
        is_named[at] || graph.columns_from(at as NodeIndex).any(|holder| is_named[holder as usize])
    });
    for named in (0..graph.nodes.len()).filter(|&at| is_named[at]) {
        let mut holder = graph.nodes[named].owner;
        while let Some(node) = holder.filter(|&node| !is_read[node as usize]) {
            is_read[node as usize] = true;
            holder = graph.node(node).owner;
        }
    }
    is_read
}
