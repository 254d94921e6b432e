//! Joins the extracts of documents into one graph.

use std::mem;

use super::evidence::EvidenceOptions;
use super::extract::{Extract, LocalResults};
use super::gaps;
use super::numbering::Numbering;
use super::parts::{Claim, GraphNode, UnitName};
use super::reads;
use super::spellings::NodeSpelling;
use super::store::Graph;
use super::temporaries;
use crate::document::Document;
use crate::parallel::{self, Joined};
use crate::registry::EndpointKind;
use crate::validate::with_decoded;

impl Graph {
    /// The graph of these documents, which are read on the current rayon pool.
    pub fn new<'d>(documents: impl IntoIterator<Item = &'d Document>) -> Self {
        Self::of_documents(documents, LocalResults::Apart, None)
    }

    /// The same, with the [evidence](super::Edge::evidence) of each edge.
    pub fn with_evidence<'d>(
        documents: impl IntoIterator<Item = &'d Document>,
        options: &EvidenceOptions,
    ) -> Self {
        Self::of_documents(documents, LocalResults::Apart, Some(options))
    }

    pub(super) fn of_documents<'d>(
        documents: impl IntoIterator<Item = &'d Document>,
        results: LocalResults,
        evidence: Option<&EvidenceOptions>,
    ) -> Self {
        let documents: Vec<&Document> = documents.into_iter().collect();
        let extract = |(at, document): (usize, &Document)| {
            with_decoded(document.as_bytes(), |index| {
                Extract::of(index, results, || at.to_string()).citing(index, evidence)
            })
            .expect("a document is valid")
        };
        let mut builder = GraphBuilder::default();
        for extract in parallel::map(documents.into_iter().enumerate(), extract) {
            builder.add(extract);
        }
        builder.finish()
    }
}

/// How many nodes and claims wait for each worker. More would take memory, and fewer make tasks too short.
const WAITING_PER_WORKER: usize = 4096;

/// Takes extracts in the order of their documents, and joins them in waves that all workers share.
///
/// Of the nodes that have one key, the first is kept.
#[derive(Default)]
pub(crate) struct GraphBuilder {
    graph: Graph,
    nodes: Numbering,
    relations: Numbering,
    waiting: Vec<Extract>,
    waiting_size: usize,
    /// They are joined last, so that their nodes come after all that documents mention.
    listed: Vec<Extract>,
    /// The graph's index of each unit of each waiting extract.
    waiting_units: Vec<u32>,
    /// For each waiting extract, where its units start among those.
    unit_starts: Vec<usize>,
}

impl GraphBuilder {
    pub(crate) fn add(&mut self, mut extract: Extract) {
        self.unit_starts.push(self.waiting_units.len());
        for (at, name) in extract.units.drain(..).enumerate() {
            let unit = self.unit(name, extract.times.of_unit(at));
            self.waiting_units.push(unit);
            if let Some(&Some(digest)) = extract.unit_digests.get(at) {
                self.graph.unit_digests.push((unit, digest));
            }
        }
        if let Some(citations) = extract.citations.take() {
            self.graph.citations.get_or_insert_default().append(citations);
        }
        self.listed.append(&mut extract.listed);
        self.graph.coverage += extract.coverage;
        // An extract takes room even if it is empty.
        self.waiting_size += 1 + extract.node_count() + extract.claims.len();
        self.waiting.push(extract);
        if self.waiting_size >= WAITING_PER_WORKER * parallel::workers().clamp(8, 32) {
            self.join_waiting();
        }
    }

    pub(crate) fn finish(mut self) -> Graph {
        self.join_waiting();
        self.graph.first_listed = self.graph.nodes.len();
        for extract in mem::take(&mut self.listed) {
            self.add(extract);
        }
        self.join_waiting();
        let mut graph = mem::take(&mut self.graph);
        drop(self);
        parallel::phase("settle gaps", || gaps::settle(&mut graph));
        graph.citations = graph.citations.take().map(|citations| citations.paired_with(&graph));
        if graph.relations.iter().any(|relation| relation.kind == EndpointKind::TempTable) {
            let read = reads::read_into_temporaries(&graph);
            graph.scanned.extend(read);
            graph.claims = parallel::phase("see through temporaries", || temporaries::see_through(&graph));
        }
        graph
    }

    fn unit(&mut self, name: UnitName, time: Option<jiff::Timestamp>) -> u32 {
        let entry = self.graph.units.entry(name);
        let index = entry.index() as u32;
        let latest = entry.or_default();
        *latest = time.max(*latest);
        index
    }

    fn join_waiting(&mut self) {
        if self.waiting.is_empty() {
            return;
        }
        parallel::phase("join documents", || {
            self.extend_graph();
            parallel::clear_each(&mut self.waiting);
        });
        self.waiting.clear();
        self.waiting_units.clear();
        self.unit_starts.clear();
        self.waiting_size = 0;
    }

    fn extend_graph(&mut self) {
        let Self { graph, waiting, waiting_units, unit_starts, .. } = self;
        let extracts: &[Extract] = waiting;
        let unit_number = |extract: usize, unit: usize| waiting_units[unit_starts[extract] + unit];
        let all_nodes = Joined::new(extracts.iter().map(Extract::node_count));
        let all_relations = Joined::new(extracts.iter().map(Extract::relation_count));
        let all_claims = Joined::new(extracts.iter().map(|extract| extract.claims.len()));

        let nodes = self.nodes.add(all_nodes.len(), |position| {
            let (extract, at) = all_nodes.locate(position);
            extracts[extract].node(at).key
        });
        let relations = self.relations.add(all_relations.len(), |position| {
            let (extract, at) = all_relations.locate(position);
            extracts[extract].relation_key(at)
        });
        let node_number = |extract: usize, node: u32| nodes.number(all_nodes.start(extract) + node as usize);

        let units = &graph.units;
        let new_relations = parallel::map(relations.new.chunks(128), |positions| {
            let relation = |&position: &usize| {
                let (extract, at) = all_relations.locate(position);
                extracts[extract]
                    .relation(at, |unit| units.keys()[unit_number(extract, unit) as usize].to_string())
            };
            positions.iter().map(relation).collect::<Vec<_>>()
        });
        graph.relations.extend(new_relations.into_iter().flatten());
        for (position, (is_reported, is_analysed, kind)) in
            extracts.iter().flat_map(Extract::relation_origins).enumerate()
        {
            let relation = &mut graph.relations[relations.number(position) as usize];
            relation.is_reported |= is_reported;
            relation.is_analysed |= is_analysed;
            // A document that only reads a relation does not know its kind, and RELATION is the least.
            relation.kind = relation.kind.max(kind);
        }
        let all_spellings = Joined::new(extracts.iter().map(|extract| extract.spellings.len()));
        parallel::extend(&mut graph.spellings, all_spellings.len(), |position| {
            let (extract, at) = all_spellings.locate(position);
            let spelling = extracts[extract].spellings[at].clone();
            NodeSpelling { node: node_number(extract, spelling.node), ..spelling }
        });
        for (at, extract) in extracts.iter().enumerate() {
            let node = |node| node_number(at, node);
            let unit = |unit| unit_number(at, unit as usize);
            graph.gaps.extend(extract.gaps.iter().map(|gap| gap.renumbered(node, unit)));
        }
        let all_scanned = Joined::new(extracts.iter().map(|extract| extract.scanned.len()));
        parallel::extend(&mut graph.scanned, all_scanned.len(), |position| {
            let (extract, at) = all_scanned.locate(position);
            node_number(extract, extracts[extract].scanned[at])
        });
        graph.column_keys.extend(nodes.new.len(), |new| {
            let (extract, at) = all_nodes.locate(nodes.new[new]);
            extracts[extract].column_key(at)
        });
        parallel::extend(&mut graph.nodes, nodes.new.len(), |new| {
            let (extract, at) = all_nodes.locate(nodes.new[new]);
            let node = extracts[extract].node(at);
            let relation = all_relations.start(extract) + extracts[extract].relation_of(node);
            GraphNode {
                id: node.id,
                key: node.key,
                root: node_number(extract, node.root),
                owner: node.owner().map(|owner| node_number(extract, owner)),
                relation: relations.number(relation),
            }
        });
        parallel::extend(&mut graph.claims, all_claims.len(), |position| {
            let (extract, at) = all_claims.locate(position);
            let claim = extracts[extract].claims[at];
            Claim {
                source: node_number(extract, claim.source),
                target: node_number(extract, claim.target),
                unit: unit_number(extract, claim.unit as usize),
                ..claim
            }
        });
    }
}
