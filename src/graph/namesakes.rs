//! Finds the tables that have another id than some table, and may yet be that one.
//!
//! `orders` may be `raw.orders`, and so may `${db}.orders`. `events_*` may be `events_2026`.

use foldhash::HashMap;

use super::parts::NodeIndex;
use super::store::Graph;

/// Some tables, by the end of their names. All keys are in lower case.
pub(super) struct Namesakes<'g> {
    graph: &'g Graph,
    names: HashMap<NodeIndex, Vec<String>>,
    /// By the table's own name, and then by its schema.
    plain: HashMap<String, HashMap<Option<String>, Vec<NodeIndex>>>,
    /// Those whose own name is a pattern.
    patterns: Vec<NodeIndex>,
}

impl<'g> Namesakes<'g> {
    pub(super) fn among(graph: &'g Graph, tables: impl IntoIterator<Item = NodeIndex>) -> Self {
        let mut index =
            Self { graph, names: HashMap::default(), plain: HashMap::default(), patterns: Vec::new() };
        for table in tables {
            let name = last_first(graph, table);
            match plain_key(&name, 0) {
                Some(own) => {
                    index.plain.entry(own).or_default().entry(plain_key(&name, 1)).or_default().push(table);
                }
                None => index.patterns.push(table),
            }
            index.names.insert(table, name);
        }
        index
    }

    /// In the order of their names.
    pub(super) fn of(&self, table: NodeIndex) -> Vec<NodeIndex> {
        let name = last_first(self.graph, table);
        let mut found = self.candidates(&name);
        let instance = |table| self.graph.relation(table).instance.as_str();
        found.retain(|&other| {
            let instances = [instance(table), instance(other)];
            other != table
                && (instances[0] == instances[1] || instances.contains(&""))
                && name.iter().zip(&self.names[&other]).all(|(own, other)| may_be_equal(own, other))
        });
        found.sort_by_cached_key(|&other| self.graph.order(other));
        found
    }

    fn candidates(&self, name: &[String]) -> Vec<NodeIndex> {
        let Some(own) = plain_key(name, 0) else { return self.names.keys().copied().collect() };
        let mut candidates = self.patterns.clone();
        match (self.plain.get(&own), plain_key(name, 1)) {
            (None, _) => {}
            (Some(by_schema), None) => candidates.extend(by_schema.values().flatten()),
            (Some(by_schema), schema) => {
                candidates.extend([schema, None].iter().filter_map(|schema| by_schema.get(schema)).flatten());
            }
        }
        candidates
    }
}

fn last_first(graph: &Graph, table: NodeIndex) -> Vec<String> {
    graph.relation(table).keys.iter().rev().map(|key| key.to_lowercase()).collect()
}

fn plain_key(name: &[String], at: usize) -> Option<String> {
    name.get(at).filter(|key| fixed_ends(key).is_none()).cloned()
}

/// For a key with a wildcard or a template's symbol, the text before the first and after the last.
fn fixed_ends(key: &str) -> Option<(&str, &str)> {
    let first = [key.find('*'), key.find("${")].into_iter().flatten().min()?;
    let after_last = key[first..].rfind(['*', '}']).map_or(key.len(), |last| first + last + 1);
    Some((&key[..first], &key[after_last..]))
}

/// Both keys are in lower case.
pub(super) fn may_be_equal(one: &str, other: &str) -> bool {
    let fits = |pattern: &str, key: &str| {
        fixed_ends(pattern).is_some_and(|(start, end)| key.starts_with(start) && key.ends_with(end))
    };
    one == other || fits(one, other) || fits(other, one)
}
