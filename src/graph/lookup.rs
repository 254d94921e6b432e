//! Finds a table or column by a name as people type it.

use std::cmp::Reverse;
use std::fmt;

use super::parts::NodeIndex;
use super::store::Graph;
use super::vertex::Vertex;
use crate::json::Quoted;
use crate::model::Id;
use crate::names::namespace::Namespace;
use crate::parallel;
use crate::registry::{Dialect, SegmentRole, Spelling};

/// How many names are offered for one that is not known.
const SUGGESTIONS: usize = 10;

/// How similar, from 0 to 1, a name must be to be offered.
const SIMILAR: f64 = 0.6;

const ID_DIGITS: usize = 32;

/// A name does not pick out one table or column.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LookupError {
    /// Nothing has the name.
    #[non_exhaustive]
    Unknown {
        /// The name that was asked for.
        name: String,
        /// A few that are like it, the most similar first.
        similar: Vec<Candidate>,
    },
    /// Several fit it equally well.
    #[non_exhaustive]
    Ambiguous {
        /// The name that was asked for.
        name: String,
        /// All of them.
        fitting: Vec<Candidate>,
    },
}

/// A table or column that may have been meant. [`Graph::find`] takes its name and its id.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its whole name, with its instance.
    pub name: String,
    /// Its id.
    pub id: Id,
}

impl fmt::Display for LookupError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown { name, .. } => write!(out, "no table or column is named {}", Quoted(name)),
            Self::Ambiguous { name, fitting } => write!(out, "{} fits {} names", Quoted(name), fitting.len()),
        }
    }
}

impl std::error::Error for LookupError {}

/// How a name falls short of a node's whole and exact name. The least is the best.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Misfit {
    /// Only a catalog has it. That may well have a short name for a table whose lineage is under a longer one.
    is_only_listed: bool,
    /// A column's name without its table's.
    is_lone_column: bool,
    is_partial: bool,
    /// It fits only if case is ignored where the dialect does not ignore it.
    is_loose: bool,
}

impl Graph {
    /// The table or column that `name` means: the end of its name in any case, `INSTANCE/NAME`, or its id.
    ///
    /// A whole name is preferred to the end of a longer one, and the exact case to another. What only a
    /// catalog lists is found if nothing else fits.
    ///
    /// # Errors
    ///
    /// Nothing has the name, or several things fit it equally well.
    pub fn find(&self, name: &str) -> Result<Vertex<'_>, LookupError> {
        let typed = name.trim();
        let misfit = |node| self.misfit_of_name_or_id(node, typed);
        let fits = parallel::phase("find the name", || self.pick_lasting(|node| Some((misfit(node)?, node))));
        let Some(least) = fits.iter().map(|&(misfit, _)| misfit).min() else {
            let similar = self.candidates(self.most_similar(typed));
            return Err(LookupError::Unknown { name: name.to_owned(), similar });
        };
        let best: Vec<_> =
            fits.iter().filter(|(misfit, _)| *misfit == least).map(|&(_, node)| node).collect();
        if let [node] = best[..] {
            return Ok(self.vertex(node));
        }
        let best = self.sorted_by_name(&best);
        Err(LookupError::Ambiguous { name: name.to_owned(), fitting: self.candidates(best) })
    }

    pub(super) fn is_named(&self, node: NodeIndex, typed: &str) -> bool {
        self.misfit_of_name_or_id(node, typed).is_some()
    }

    fn misfit_of_name_or_id(&self, node: NodeIndex, typed: &str) -> Option<Misfit> {
        let is_id = typed.len() == ID_DIGITS && self.node(node).id.hex() == typed.as_bytes();
        if is_id { Some(Misfit::default()) } else { self.misfit(node, typed) }
    }

    fn most_similar(&self, typed: &str) -> Vec<NodeIndex> {
        let wanted = typed.to_lowercase();
        let permille = |similarity: f64| (1000.0 * similarity) as u32;
        let score = |node| permille(similarity(&self.name(node).to_lowercase(), &wanted));
        let similar = self.pick_lasting(|node| (score(node) >= permille(SIMILAR)).then_some(node));
        let similar = self.sorted_by_name(&similar);
        let mut scored = parallel::list_of(similar.len(), |at| (Reverse(score(similar[at])), at));
        scored.sort_unstable();
        scored.iter().take(SUGGESTIONS).map(|&(_, at)| similar[at]).collect()
    }

    fn candidates(&self, nodes: Vec<NodeIndex>) -> Vec<Candidate> {
        nodes
            .into_iter()
            .map(|node| Candidate { name: self.typeable_name(node), id: self.node(node).id })
            .collect()
    }

    /// Takes the node's keys off the end of `typed`, last first. It is `None` if the name is another.
    fn misfit(&self, node: NodeIndex, typed: &str) -> Option<Misfit> {
        let relation = self.relation(node);
        let columns = self.columns_from(node).map(|column| (SegmentRole::Column, self.column_key(column)));
        let mut keys = columns.chain(self.relation_keys(node).rev()).peekable();
        let mut rest = typed;
        let mut misfit = Misfit { is_only_listed: self.is_only_listed(node), ..Misfit::default() };
        while let Some((role, key)) = keys.next() {
            let is_outermost = keys.peek().is_none();
            let Some(stripped) = strip_key(rest, key, relation.dialect, role) else {
                // `raw/orders.csv` fits the file `/lake/raw/orders.csv`, whose whole path is one key.
                let ends_path = is_outermost
                    && !rest.is_empty()
                    && key.strip_suffix(rest).is_some_and(|directory| directory.ends_with('/'));
                return ends_path.then_some(Misfit { is_partial: true, ..misfit });
            };
            misfit.is_loose |= !stripped.is_exact;
            if stripped.before.is_empty() && !is_outermost {
                return Some(Misfit {
                    is_lone_column: role == SegmentRole::Column,
                    is_partial: true,
                    ..misfit
                });
            }
            rest = if is_outermost { stripped.before } else { stripped.before.strip_suffix('.')? };
        }
        let instance = rest.trim_end_matches(['/', ':', ' ']);
        let is_own =
            || instance == relation.instance || Namespace::parse(instance).with_path() == relation.instance;
        (rest.is_empty() || is_own()).then_some(misfit)
    }

    /// The keys of a node's relation, outermost first, each with its role.
    fn relation_keys(&self, node: NodeIndex) -> impl DoubleEndedIterator<Item = (SegmentRole, &str)> {
        let relation = self.relation(node);
        let keys = relation.keys.iter().enumerate();
        keys.map(|(at, key)| (relation.dialect.role_at(at, relation.keys.len()), &**key))
    }

    /// A name that [`Graph::find`] takes for this node.
    fn typeable_name(&self, node: NodeIndex) -> String {
        let relation = self.relation(node);
        let mut name = self.sql_name(node);
        for key in self.column_keys(node) {
            name.push('.');
            name += &spelled(key, relation.dialect, SegmentRole::Column);
        }
        let separator = if relation.instance.is_empty() || name.starts_with('/') { "" } else { "/" };
        format!("{}{separator}{name}", relation.instance)
    }

    /// The name of a node's relation, with quotes where its dialect needs them.
    fn sql_name(&self, node: NodeIndex) -> String {
        let dialect = self.relation(node).dialect;
        let parts: Vec<_> = self.relation_keys(node).map(|(role, key)| spelled(key, dialect, role)).collect();
        parts.join(".")
    }
}

/// `key` as it must be written to give that key. The generic dialect has no quotes.
pub(crate) fn spelled(key: &str, dialect: &Dialect, role: SegmentRole) -> String {
    let is_plain = dialect.gives_key(role, Spelling::bare(key), key)
        && !key.contains(['.', '"', '`', '[', '/', '\\'])
        && !key.is_empty();
    if is_plain || dialect.is_generic() {
        key.to_owned()
    } else {
        format!("\"{}\"", key.replace('"', "\"\""))
    }
}

/// A typed name without the key at its end.
struct Stripped<'t> {
    before: &'t str,
    /// The dialect reads that end as the key. Otherwise they are alike only but for case.
    is_exact: bool,
}

fn strip_key<'t>(typed: &'t str, key: &str, dialect: &Dialect, role: SegmentRole) -> Option<Stripped<'t>> {
    let is_alike = |text: &str| {
        text.eq_ignore_ascii_case(key) || (!text.is_ascii() && text.to_lowercase() == key.to_lowercase())
    };
    if let Some((before, text)) = split_end(typed, key.len())
        && is_alike(text)
    {
        return Some(Stripped { before, is_exact: dialect.gives_key(role, Spelling::bare(text), key) });
    }
    let quotes = [('"', '"'), ('`', '`'), ('[', ']')];
    let (open, close) = quotes.into_iter().find(|&(_, close)| typed.ends_with(close))?;
    // Within quotes, the closing quote is written twice.
    let (before, inner) = split_end(typed.strip_suffix(close)?, key.len() + key.matches(close).count())?;
    let text = inner.replace(&format!("{close}{close}"), &close.to_string());
    let before = before.strip_suffix(open)?;
    is_alike(&text)
        .then(|| Stripped { before, is_exact: dialect.gives_key(role, Spelling::quoted(&text), key) })
}

/// Splits off the last `length` bytes, if they are whole characters.
fn split_end(text: &str, length: usize) -> Option<(&str, &str)> {
    text.split_at_checked(text.len().checked_sub(length)?)
}

/// From 0 to 1, between `wanted` and as many parts of the end of `name` as it has.
fn similarity(name: &str, wanted: &str) -> f64 {
    let separators = wanted.matches(['.', '/']).count();
    let start = name.rmatch_indices(['.', '/']).nth(separators).map_or(0, |(at, _)| at + 1);
    let end = &name[start..];
    let at_least = if end.contains(wanted) { SIMILAR } else { 0.0 };
    // A much longer name cannot be near, and its distance would be dear to work out.
    if end.len() > 2 * wanted.len() {
        return at_least;
    }
    strsim::normalized_damerau_levenshtein(end, wanted).max(at_least)
}
