//! A trace taken table by table.

use foldhash::HashMap;

use super::parts::NodeIndex;
use super::trace::Trace;
use super::vertex::Vertex;

/// All that a trace reaches of one table.
#[derive(Clone, Debug)]
pub struct ReachedTable<'g> {
    table: Vertex<'g>,
    depth: usize,
    parent: Option<usize>,
    columns: Vec<Vertex<'g>>,
    is_whole: bool,
}

impl<'g> Trace<'g> {
    /// Each table that it starts from or reaches, once, and nearest first.
    pub fn tables(&self) -> Vec<ReachedTable<'g>> {
        let starts = self.starts().iter().map(|&start| (start, 0, None));
        let arrivals = self.steps().iter().filter(|step| !step.is_repeat());
        let arrivals = arrivals.map(|step| (step.far(), step.depth(), Some(step.near().table().node)));
        let mut tables: Vec<ReachedTable<'g>> = Vec::new();
        let mut places: HashMap<NodeIndex, usize> = HashMap::default();
        for (vertex, depth, from) in starts.chain(arrivals) {
            let table = vertex.table();
            let parent = from.and_then(|from| places.get(&from).copied());
            let place = *places.entry(table.node).or_insert(tables.len());
            if place == tables.len() {
                tables.push(ReachedTable { table, depth, parent, columns: Vec::new(), is_whole: false });
            }
            if vertex == table {
                tables[place].is_whole = true;
            } else {
                tables[place].columns.push(vertex);
            }
        }
        tables
    }
}

impl<'g> ReachedTable<'g> {
    /// The table.
    pub fn table(&self) -> Vertex<'g> {
        self.table
    }

    /// The fewest steps to it or to one of its columns, which for a start is 0.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The index in [`Trace::tables`] of the table from which the trace first came here.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// Its columns that the trace reaches, nearest first.
    pub fn columns(&self) -> &[Vertex<'g>] {
        &self.columns
    }

    /// Whether the trace reaches the table itself, as it does through a filter on its rows.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }
}
