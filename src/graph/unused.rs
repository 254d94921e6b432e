//! The tables and columns that nothing reads, and the reasons to doubt that.

use foldhash::HashMap;

use super::namesakes::{Namesakes, may_be_equal};
use super::parts::{NodeIndex, UnitName};
use super::reads;
use super::store::Graph;
use super::vertex::Vertex;
use crate::parallel;
use crate::registry::{EndpointKind, Proof};

/// A table or column that no statement or job of the graph is known to read.
#[derive(Clone, Copy, Debug)]
pub struct Unused<'g> {
    vertex: Vertex<'g>,
    is_table_read: bool,
    doubt: Option<PossibleRead<'g>>,
}

/// Why something that seems unused may be read after all.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PossibleRead<'g> {
    /// The [reason](super::Gap::reason) of a gap, or one of these:
    ///
    /// - `REPORTED_READ`: a job reads the table, and events need not name every column that it uses.
    /// - `SIMILAR_NAME`: it is read in a table that has another id, but may be the same.
    pub reason: &'g str,
    /// The file, model or job that may read it.
    pub unit: Option<&'g UnitName>,
    /// The line in that unit, from 1.
    pub line: Option<u64>,
    /// For `SIMILAR_NAME`, the other table.
    pub similar_table: Option<Vertex<'g>>,
}

impl<'g> Unused<'g> {
    /// The table or column.
    pub fn vertex(&self) -> Vertex<'g> {
        self.vertex
    }

    /// Whether anything reads its table. For a table, that is never so.
    pub fn is_table_read(&self) -> bool {
        self.is_table_read
    }

    /// The first reason to think that it may be read. The [blind spots](Graph::blind_spots) of the graph may
    /// hide a read of anything, and are not given here.
    pub fn possible_read(&self) -> Option<PossibleRead<'g>> {
        self.doubt
    }
}

impl<'g> Vertex<'g> {
    /// Whether a statement or job is known to read it, with an edge or without. It looks at the whole graph.
    pub fn is_read(self) -> bool {
        reads::is_read(self.graph)[self.node as usize]
    }

    /// Its entry in [`Graph::unused`], if it has one. For many vertices, that list is quicker.
    pub fn unused(self) -> Option<Unused<'g>> {
        let Self { graph, node } = self;
        let of_table = graph.unused_among(|other| graph.node(other).root == graph.node(node).root);
        of_table.into_iter().find(|unused| unused.vertex == self)
    }
}

impl Graph {
    /// Every table and column that nothing reads, in the order of their names. A table is followed by its columns.
    ///
    /// Any use is a read, such as one in a filter or in a CTE that feeds nothing. Temporary tables, the results
    /// of queries and the fields of an unused struct are left out.
    ///
    /// ```
    /// # #[cfg(feature = "sql")] {
    /// use sqllr_batch::graph::Graph;
    /// use sqllr_batch::import::sql::{SqlImporter, SqlScript};
    ///
    /// let report = SqlImporter::new("postgres".parse()?)
    ///     .catalog_ddl("schema.sql", "CREATE TABLE orders (id int, cents int, note text)")
    ///     .import([SqlScript::new("shop", "paid.sql", "SELECT id FROM orders WHERE cents > 0")])?;
    /// let catalog = report.catalog_document.iter().map(|each| &each.document);
    /// let graph = Graph::new(report.documents.iter().map(|each| &each.document).chain(catalog));
    /// let names: Vec<_> = graph.unused().iter().map(|each| each.vertex().name()).collect();
    /// assert_eq!(names, ["orders.note"]);
    /// # }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn unused(&self) -> Vec<Unused<'_>> {
        self.unused_among(|_| true)
    }

    fn unused_among(&self, is_wanted: impl Fn(NodeIndex) -> bool + Sync) -> Vec<Unused<'_>> {
        let (is_read, doubts) = parallel::join(|| reads::is_read(self), || self.possible_reads());
        let is_listed = |node: NodeIndex| {
            let is_in_unused_struct =
                self.columns_from(node).nth(1).is_some_and(|holder| !is_read[holder as usize]);
            is_wanted(node) && !is_read[node as usize] && !is_in_unused_struct && self.is_stored(node)
        };
        let nodes = self.sorted_by_name(&self.pick_lasting(|node| is_listed(node).then_some(node)));
        let is_read_table = |node| !self.is_column(node) && is_read[node as usize] && self.is_stored(node);
        let read_tables = self.pick_lasting(|node| is_read_table(node).then_some(node));
        let search = Search { graph: self, namesakes: Namesakes::among(self, read_tables), is_read, doubts };
        let by_table = nodes.chunk_by(|&one, &other| self.node(one).root == self.node(other).root);
        parallel::concat(parallel::map_in_batches(by_table.collect::<Vec<_>>(), |nodes| {
            search.in_table(nodes)
        }))
    }

    fn is_stored(&self, node: NodeIndex) -> bool {
        self.relation(node).kind != EndpointKind::Result
    }

    /// The first for each node that has one. That of a table holds for its columns too.
    fn possible_reads(&self) -> HashMap<NodeIndex, PossibleRead<'_>> {
        let mut doubts = HashMap::default();
        for gap in self.gaps() {
            let Some(source) = gap.source() else { continue };
            let (reason, unit, line) = (gap.reason(), Some(gap.unit()), gap.line());
            doubts.entry(source.node).or_insert(PossibleRead { reason, unit, line, similar_table: None });
        }
        let mut first_jobs: HashMap<NodeIndex, u32> = HashMap::default();
        for claim in self.claims.iter().filter(|claim| claim.proof == Proof::Reported) {
            let first = first_jobs.entry(self.node(claim.source).root).or_insert(claim.unit);
            if claim.unit != *first && self.unit(claim.unit) < self.unit(*first) {
                *first = claim.unit;
            }
        }
        for (table, job) in first_jobs {
            let unit = Some(self.unit(job));
            let doubt = PossibleRead { reason: "REPORTED_READ", unit, line: None, similar_table: None };
            doubts.entry(table).or_insert(doubt);
        }
        doubts
    }
}

struct Search<'g> {
    graph: &'g Graph,
    is_read: Vec<bool>,
    doubts: HashMap<NodeIndex, PossibleRead<'g>>,
    namesakes: Namesakes<'g>,
}

impl<'g> Search<'g> {
    /// `nodes` are the unused ones of one table.
    fn in_table(&self, nodes: &[NodeIndex]) -> Vec<Unused<'g>> {
        let graph = self.graph;
        let table = graph.node(nodes[0]).root;
        let namesakes = self.namesakes.of(table);
        let unused = |&node: &NodeIndex| Unused {
            vertex: graph.vertex(node),
            is_table_read: self.is_read[table as usize],
            doubt: self.own_doubt(node).or_else(|| self.doubt_by_name(node, &namesakes)),
        };
        let mut found: Vec<_> = nodes.iter().map(unused).collect();
        // What may read a column may read its table.
        if nodes[0] == table {
            found[0].doubt = found.iter().find_map(|each| each.doubt);
        }
        found
    }

    fn own_doubt(&self, node: NodeIndex) -> Option<PossibleRead<'g>> {
        let mut with_holders = self.graph.columns_from(node).chain([self.graph.node(node).root]);
        with_holders.find_map(|holder| self.doubts.get(&holder)).copied()
    }

    fn doubt_by_name(&self, node: NodeIndex, namesakes: &[NodeIndex]) -> Option<PossibleRead<'g>> {
        let graph = self.graph;
        let column = graph.columns_from(node).last().map(|column| graph.column_key(column).to_lowercase());
        let may_read = |&&other: &&NodeIndex| {
            let Some(column) = &column else { return true };
            let is_read_there = |&own: &NodeIndex| {
                (self.is_read[own as usize] || self.doubts.contains_key(&own))
                    && may_be_equal(column, &graph.column_key(own).to_lowercase())
            };
            self.doubts.contains_key(&other) || graph.owned_by(other).iter().any(is_read_there)
        };
        let similar_table = Some(graph.vertex(*namesakes.iter().find(may_read)?));
        Some(PossibleRead { reason: "SIMILAR_NAME", unit: None, line: None, similar_table })
    }
}
