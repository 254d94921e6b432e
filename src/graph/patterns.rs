//! Finds all tables and columns whose names fit a pattern.

use regex::{Regex, RegexBuilder};

use super::store::Graph;
use super::vertex::Vertex;
use crate::parallel;

impl Graph {
    /// Every table and column whose name ends in `pattern`, in any case, in the order of their names.
    ///
    /// `*` stands for any text and `?` for one character. The end starts after a dot or a slash, so `email` fits
    /// `users.email` but not `users.has_email`. Whatever [`Graph::find`] would take for `pattern` fits too.
    pub fn find_all(&self, pattern: &str) -> Vec<Vertex<'_>> {
        let typed = pattern.trim();
        let glob = ending_in(typed);
        let fits = |node| {
            // Without the slash, a leading `*.` would take an instance's host for a table.
            let name = || match &*self.relation(node).instance {
                instance if typed.contains('/') && !instance.is_empty() => {
                    format!("{instance}/{}", self.name(node).trim_start_matches('/'))
                }
                _ => self.name(node),
            };
            self.is_named(node, typed) || glob.as_ref().is_some_and(|glob| glob.is_match(&name()))
        };
        let nodes =
            parallel::phase("find the names", || self.pick_lasting(|node| fits(node).then_some(node)));
        self.sorted_by_name(&nodes).into_iter().map(|node| self.vertex(node)).collect()
    }
}

/// It is `None` for a pattern that is too long to compile.
fn ending_in(pattern: &str) -> Option<Regex> {
    let expression = regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    let mut builder = RegexBuilder::new(&format!("(^|[./]){expression}$"));
    builder.case_insensitive(true).dot_matches_new_line(true).build().ok()
}
