//! What the export calls a dataset or a field: what a producer wrote, or else what the specification says.

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::graph::{Graph, NodeIndex, SpellingKind, spelled};
use crate::limits;
use crate::names::dotted::Part;
use crate::names::published;
use crate::registry::{EndpointKind, SegmentRole};

/// For a job or a dataset that has none.
pub(super) const DEFAULT_NAMESPACE: &str = "sqllr";

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub(super) struct DatasetName {
    pub namespace: String,
    pub name: String,
}

pub(super) struct Names<'g> {
    pub graph: &'g Graph,
    /// Of several spellings the least is taken, so that the order of documents does not matter.
    spellings: HashMap<(NodeIndex, SpellingKind), &'g str>,
}

impl<'g> Names<'g> {
    pub(super) fn of(graph: &'g Graph) -> Self {
        let mut spellings: HashMap<_, &str> = HashMap::default();
        for spelling in &graph.spellings {
            let least = spellings.entry((spelling.node, spelling.kind)).or_insert(&spelling.text);
            *least = spelling.text.as_str().min(*least);
        }
        Self { graph, spellings }
    }

    /// Any producer may write an annotation, so one of another shape is passed over.
    fn annotation<T: DeserializeOwned>(&self, node: NodeIndex, kind: SpellingKind) -> Option<T> {
        serde_json::from_str(self.spellings.get(&(node, kind))?).ok()
    }

    fn written(&self, table: NodeIndex, kind: SpellingKind) -> Option<DatasetName> {
        self.annotation(table, kind).filter(|written: &DatasetName| !written.name.is_empty())
    }

    /// If events name the table and left no annotation, they wrote its keys. That goes before what SQL wrote.
    fn in_sql(&self, node: NodeIndex) -> Option<&str> {
        let spelling = self.spellings.get(&(node, SpellingKind::Sql))?;
        (!self.graph.relation(node).is_reported).then_some(*spelling)
    }

    /// The path by which a producer listed the table.
    pub(super) fn path(&self, table: NodeIndex) -> Option<DatasetName> {
        self.written(table, SpellingKind::Path)
    }

    pub(super) fn table(&self, table: NodeIndex) -> DatasetName {
        if let Some(written) = self.written(table, SpellingKind::Name) {
            return written;
        }
        let relation = self.graph.relation(table);
        let keys: Vec<&str> = relation.keys.iter().map(|key| &**key).collect();
        let name = match self.in_sql(table) {
            Some(name) => name.to_owned(),
            None => published::name(relation.dialect, &relation.instance, &keys),
        };
        let namespace = match published::namespace(relation.dialect, &relation.instance) {
            namespace if relation.is_reported && relation.kind != EndpointKind::Result => namespace,
            namespace if !namespace.is_empty() => namespace.replace(|each| !fits_namespace(each), "_"),
            _ if relation.kind == EndpointKind::File => "file".to_owned(),
            _ => DEFAULT_NAMESPACE.to_owned(),
        };
        DatasetName { namespace, name }
    }

    /// From the outermost column on. Levels past the limit are joined, so that the event can still be read.
    pub(super) fn field_path(&self, column: NodeIndex) -> Vec<String> {
        let mut path: Vec<_> = self.graph.columns_from(column).map(|level| self.column(level)).collect();
        path.reverse();
        if path.len() > limits::NAME_LEVELS {
            let deepest = path.split_off(limits::NAME_LEVELS - 1).join(".");
            path.push(deepest);
        }
        path
    }

    pub(super) fn field(&self, column: NodeIndex) -> String {
        self.field_path(column).join(".")
    }

    /// A spelling is used only if it is read as the same column again.
    fn column(&self, column: NodeIndex) -> String {
        let dialect = self.graph.relation(column).dialect;
        let key = self.graph.column_key(column);
        let gives_key = |text: &String| {
            dialect.gives_key(SegmentRole::Column, Part::of_field(text, dialect).spelling(), key)
        };
        let written = self.annotation(column, SpellingKind::Field);
        written
            .or_else(|| self.in_sql(column).filter(|text| !text.contains('.')).map(str::to_owned))
            .filter(gives_key)
            .unwrap_or_else(|| spelled(key, dialect, SegmentRole::Column))
    }
}

/// Marquez refuses an event, or loses its column lineage, if a dataset's namespace has another character.
fn fits_namespace(character: char) -> bool {
    character.is_ascii_alphanumeric() || ":/-_.@+".contains(character)
}
