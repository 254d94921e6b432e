//! What the graph needs of one document, in a form that outlives the document's bytes.

use std::ops::Range;

use foldhash::HashMap;

use super::citations::Citations;
use super::evidence::EvidenceOptions;
use super::gaps::{self, StoredGap};
use super::inventory::CoverageCounts;
use super::parts::{Claim, NodeIndex, Relation, UnitName};
use super::spellings::NodeSpelling;
use super::times::UnitTimes;
use super::{listed, reads};
use crate::model::identity::IdentityWriter;
use crate::model::{Context, Endpoint, Fact, Home, Id, Index, Occurrence, Statement, Unit};
use crate::parallel;
use crate::registry::{Basis, Dialect, EndpointKind, UnitKind};

/// What becomes of the results of LOCAL units, which have no id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LocalResults {
    /// Each is a node of its own.
    Apart,
    /// They are known by their names, so that two graphs can be compared.
    ByName,
}

const RESOLVES: &str = "every reference of a valid document resolves";

/// The endpoints of a large document are read in parts of this length, side by side.
const NODES_PER_PART: usize = 4096;

/// It has a node for each endpoint, at the same index.
#[derive(Default)]
pub(crate) struct Extract {
    parts: Vec<Part>,
    pub(super) units: Vec<UnitName>,
    /// For a comparison, the digest of each unit's text.
    pub(super) unit_digests: Vec<Option<crate::model::Digest>>,
    pub(super) claims: Vec<Claim>,
    pub(super) scanned: Vec<NodeIndex>,
    /// The tables of the catalogs that it lists.
    pub(super) listed: Vec<Extract>,
    pub(super) citations: Option<Citations>,
    pub(super) spellings: Vec<NodeSpelling>,
    pub(super) gaps: Vec<StoredGap>,
    pub(super) coverage: CoverageCounts,
    pub(super) times: UnitTimes,
}

struct Part {
    nodes: Vec<ExtractedNode>,
    relations: Vec<ExtractedRelation>,
    /// How many relations the earlier parts have.
    relations_before: usize,
    keys: Vec<TextRange>,
    /// Each piece is from another place in the document, so its length fits in 32 bits.
    text: String,
    /// The nodes that are a query's result or lie within one.
    in_results: Vec<usize>,
    spellings: Vec<NodeSpelling>,
}

#[derive(Clone, Copy)]
pub(super) struct ExtractedNode {
    /// What makes it the same node in every document.
    pub key: Id,
    pub id: Id,
    /// The node of its relation, which is its own if it is one.
    pub root: NodeIndex,
    kind: NodeKind,
}

#[derive(Clone, Copy)]
enum NodeKind {
    Relation { index_in_part: u32 },
    Column { owner: NodeIndex, name: TextRange },
}

impl ExtractedNode {
    pub(super) fn owner(&self) -> Option<NodeIndex> {
        match self.kind {
            NodeKind::Relation { .. } => None,
            NodeKind::Column { owner, .. } => Some(owner),
        }
    }
}

/// A range of a part's text. Most names are met again and again, and are spared a string of their own.
#[derive(Clone, Copy)]
struct TextRange {
    start: u32,
    end: u32,
}

struct ExtractedRelation {
    key: Id,
    dialect: &'static Dialect,
    instance: Instance,
    /// A range of the part's keys.
    keys: Range<usize>,
    kind: EndpointKind,
    is_reported: bool,
    is_analysed: bool,
    is_ephemeral: bool,
}

enum Instance {
    System(TextRange),
    /// The index of the unit that declares it.
    Unit(usize),
}

impl Extract {
    /// `origin` tells this document's local objects from those of any other.
    pub(crate) fn of(
        index: &Index<'_, '_>,
        results: LocalResults,
        origin: impl Fn() -> String + Sync,
    ) -> Self {
        let document = index.document;
        let (units, occurrences) = (&document.units[..], &document.occurrences[..]);
        let ranges = parallel::ranges(document.endpoints.len(), NODES_PER_PART);
        let part = |range| Part::of(range, index, results, &origin);
        let is_large = document.endpoints.len() > NODES_PER_PART;
        let annotations = document.annotations.iter();
        let mut extract = Self {
            parts: if is_large { parallel::map(ranges, part) } else { ranges.map(part).collect() },
            units: parallel::list_of(units.len(), |at| UnitName::of(&units[at])),
            unit_digests: match results {
                LocalResults::ByName => units.iter().map(|unit| unit.digest).collect(),
                LocalResults::Apart => Vec::new(),
            },
            claims: parallel::list_of(occurrences.len(), |at| {
                claim_of(&occurrences[at], index).expect(RESOLVES)
            }),
            scanned: reads::scanned_in(index),
            listed: listed::listed_in(index),
            citations: None,
            spellings: annotations.filter_map(|each| NodeSpelling::of_annotation(each, index)).collect(),
            gaps: Vec::new(),
            coverage: CoverageCounts::of(&document.statements),
            times: UnitTimes::of(document),
        };
        let mut relations = 0;
        for part in &mut extract.parts {
            part.relations_before = relations;
            relations += part.relations.len();
            extract.spellings.append(&mut part.spellings);
        }
        extract.gaps = gaps::gaps_of(index, &extract.claims);
        extract.key_results();
        extract
    }

    /// Adds what evidence needs, if there are `options`.
    pub(crate) fn citing(self, index: &Index<'_, '_>, options: Option<&EvidenceOptions>) -> Self {
        Self { citations: options.map(|options| Citations::of(index, options)), ..self }
    }

    /// Drops all that could change how the nodes of other documents are named or exported.
    pub(super) fn with_nodes_alone(mut self) -> Self {
        self.spellings.clear();
        for relation in self.parts.iter_mut().flat_map(|part| &mut part.relations) {
            relation.is_analysed = false;
        }
        self
    }

    pub(super) fn node_count(&self) -> usize {
        self.parts.iter().map(|part| part.nodes.len()).sum()
    }

    pub(super) fn relation_count(&self) -> usize {
        self.parts.last().map_or(0, |part| part.relations_before + part.relations.len())
    }

    pub(super) fn node(&self, at: usize) -> &ExtractedNode {
        &self.parts[at / NODES_PER_PART].nodes[at % NODES_PER_PART]
    }

    fn node_mut(&mut self, at: usize) -> &mut ExtractedNode {
        &mut self.parts[at / NODES_PER_PART].nodes[at % NODES_PER_PART]
    }

    /// It is empty for a relation.
    pub(super) fn column_key(&self, at: usize) -> &str {
        match self.node(at).kind {
            NodeKind::Relation { .. } => "",
            NodeKind::Column { name, .. } => self.parts[at / NODES_PER_PART].text(name),
        }
    }

    /// The index of a node's relation.
    pub(super) fn relation_of(&self, node: &ExtractedNode) -> usize {
        let root = node.root as usize;
        let NodeKind::Relation { index_in_part } = self.node(root).kind else {
            unreachable!("a root has no owner")
        };
        self.parts[root / NODES_PER_PART].relations_before + index_in_part as usize
    }

    fn locate_relation(&self, at: usize) -> (&Part, &ExtractedRelation) {
        let part = &self.parts[self.parts.partition_point(|part| part.relations_before <= at) - 1];
        (part, &part.relations[at - part.relations_before])
    }

    pub(super) fn relation_key(&self, at: usize) -> Id {
        self.locate_relation(at).1.key
    }

    pub(super) fn relation(&self, at: usize, name_of_unit: impl FnOnce(usize) -> String) -> Relation {
        let (part, relation) = self.locate_relation(at);
        let instance = match relation.instance {
            Instance::System(text) => part.text(text).to_owned(),
            Instance::Unit(unit) => name_of_unit(unit),
        };
        let keys = part.keys[relation.keys.clone()].iter().map(|&key| part.text(key).into()).collect();
        let ExtractedRelation { dialect, kind, is_reported, is_analysed, is_ephemeral, .. } = *relation;
        Relation { dialect, instance, keys, kind, is_reported, is_analysed, is_ephemeral }
    }

    /// For each relation, whether it is reported, whether it is analysed, and its kind.
    pub(super) fn relation_origins(&self) -> impl Iterator<Item = (bool, bool, EndpointKind)> {
        let relations = self.parts.iter().flat_map(|part| &part.relations);
        relations.map(|relation| (relation.is_reported, relation.is_analysed, relation.kind))
    }

    /// Gives the columns of each result that is known by its name the keys that follow from that.
    fn key_results(&mut self) {
        let order = self.results_with_owners_first();
        if order.is_empty() {
            return;
        }
        let mut identity = IdentityWriter::default();
        for &at in &order {
            let Some(owner) = self.node(at).owner() else { continue };
            let holder = *self.node(owner as usize);
            if holder.key != holder.id {
                self.node_mut(at).key = identity.column(holder.key, self.column_key(at)).id();
            }
        }
        // Results of one name share a key, and the first lends its id. An owner is as early as its first column.
        if !order.is_sorted() {
            let mut first_ids: HashMap<Id, Id> = HashMap::default();
            for at in order {
                let node = self.node_mut(at);
                node.id = *first_ids.entry(node.key).or_insert(node.id);
            }
        }
    }

    /// A document may list a column before its owner.
    fn results_with_owners_first(&self) -> Vec<usize> {
        let mut order = Vec::new();
        let mut is_listed = Vec::new();
        for &start in self.parts.iter().flat_map(|part| &part.in_results) {
            if is_listed.is_empty() {
                is_listed = vec![false; self.node_count()];
            }
            let listed = order.len();
            let with_owners = std::iter::successors(Some(start), |&at| Some(self.node(at).owner()? as usize));
            order.extend(with_owners.take_while(|&at| !std::mem::replace(&mut is_listed[at], true)));
            order[listed..].reverse();
        }
        order
    }
}

impl Part {
    fn of(
        range: Range<usize>,
        index: &Index<'_, '_>,
        results: LocalResults,
        origin: impl Fn() -> String,
    ) -> Self {
        let mut part = Self {
            nodes: Vec::with_capacity(range.len()),
            relations: Vec::with_capacity(8),
            relations_before: 0,
            keys: Vec::with_capacity(24),
            text: String::with_capacity(12 * range.len()),
            in_results: Vec::new(),
            spellings: Vec::new(),
        };
        let node_of = |reference| index.find::<Endpoint>(reference).expect(RESOLVES) as NodeIndex;
        for at in range {
            let endpoint = &index.document.endpoints[at];
            let local_id = || Id::of(format!("local {} {}", endpoint.reference, origin()).as_bytes());
            let id = endpoint.id.unwrap_or_else(local_id);
            let root = index.root(endpoint.reference).expect(RESOLVES);
            if root.kind == EndpointKind::Result {
                part.in_results.push(at);
            }
            part.spellings.extend(NodeSpelling::of_sql(at as NodeIndex, endpoint, root));
            let (key, kind) = match endpoint.owner() {
                Some(owner) => (
                    id,
                    NodeKind::Column { owner: node_of(owner), name: part.add_text(endpoint.name[0].key) },
                ),
                None => part.add_relation(endpoint, id, index, results),
            };
            part.nodes.push(ExtractedNode { key, id, root: node_of(root.reference), kind });
        }
        part
    }

    fn text(&self, TextRange { start, end }: TextRange) -> &str {
        &self.text[start as usize..end as usize]
    }

    fn add_text(&mut self, piece: &str) -> TextRange {
        let start = self.text.len() as u32;
        self.text.push_str(piece);
        TextRange { start, end: self.text.len() as u32 }
    }

    /// Gives the key and the kind of its node.
    fn add_relation(
        &mut self,
        endpoint: &Endpoint<'_>,
        id: Id,
        index: &Index<'_, '_>,
        results: LocalResults,
    ) -> (Id, NodeKind) {
        let unit = index.declaring_unit(endpoint.reference).flatten();
        let instance = match endpoint.home {
            Home::System { instance, .. } => Instance::System(self.add_text(instance)),
            _ => Instance::Unit(unit.and_then(|unit| index.find::<Unit>(unit.reference)).unwrap_or(0)),
        };
        // A result's id changes with its unit's text. Known by the unit's name, it stays one node.
        let naming_unit = unit.filter(|unit| {
            endpoint.kind == EndpointKind::Result
                && (unit.kind != UnitKind::Local || results == LocalResults::ByName)
        });
        let (key, dialect) = match naming_unit {
            Some(unit) => {
                (IdentityWriter::default().relation("generic", &unit.label(), endpoint.name).id(), None)
            }
            None => (id, index.dialect_of(endpoint.reference)),
        };
        let first_key = self.keys.len();
        for segment in endpoint.name {
            let key = self.add_text(segment.key);
            self.keys.push(key);
        }
        let kind = NodeKind::Relation { index_in_part: self.relations.len() as u32 };
        self.relations.push(ExtractedRelation {
            key,
            dialect: dialect.unwrap_or_else(Dialect::generic),
            instance,
            keys: first_key..self.keys.len(),
            kind: endpoint.kind,
            is_reported: endpoint.bases.iter().any(|basis| basis == Basis::Reported),
            is_analysed: endpoint.bases.iter().any(|basis| basis != Basis::Reported),
            is_ephemeral: naming_unit.is_some_and(|unit| is_dbt_model(unit, index)),
        });
        (key, kind)
    }
}

/// Of the units that our SQL analyser writes, only dbt's have a revision. One with a result is ephemeral.
fn is_dbt_model(unit: &Unit<'_>, index: &Index<'_, '_>) -> bool {
    let analyzer = index.get::<Context>(unit.context).and_then(|context| context.analyzer);
    unit.revision.is_some() && analyzer.is_some_and(|name| name.starts_with("sqllr-batch sql "))
}

fn claim_of(occurrence: &Occurrence, index: &Index<'_, '_>) -> Option<Claim> {
    let fact = index.get::<Fact>(occurrence.fact)?;
    let statement = index.get::<Statement>(occurrence.statement)?;
    Some(Claim {
        source: index.find::<Endpoint>(fact.source)? as NodeIndex,
        target: index.find::<Endpoint>(fact.target)? as NodeIndex,
        kind: fact.kind,
        role: occurrence.role,
        proof: occurrence.proof,
        masking: occurrence.masking,
        unit: index.find::<Unit>(statement.unit)? as u32,
    })
}
