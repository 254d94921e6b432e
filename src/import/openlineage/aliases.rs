//! What all events and stored documents together say about names: which table a path stands for, and which
//! dotted field names are nested columns.
//!
//! One job may write `s3://lake/orders` with a symlink to its table, and another read the path with no
//! symlink. Their lineage joins only if both documents use the table's name.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::StoredDocument;
use super::dataset::{Dataset, NamePriority};
use super::lineage::ListedDataset;
use super::runs::CandidateRun;
use crate::model::Id;
use crate::registry::{Dialect, SegmentRole, Spelling};

/// The tables that symlinks give for each path or other name, by its id.
type Claims = HashMap<Id, BTreeSet<Arc<Dataset>>>;

#[derive(Default)]
pub(super) struct DatasetAliases {
    /// By the id of a path, or of an engine's name for a table in a catalog.
    tables: HashMap<Id, Arc<Dataset>>,
    /// The path of each nested field, by its relation's id and its [`field_key`].
    nested_fields: HashMap<(Id, String), Vec<String>>,
}

/// What the spellings of one dotted field name have in common.
pub(super) fn field_key(dialect: &Dialect, dotted: &str) -> String {
    dialect.key(SegmentRole::Column, Spelling::bare(dotted)).into_owned()
}

impl DatasetAliases {
    pub(super) fn learn(runs: &[CandidateRun], stored: &[&StoredDocument]) -> Self {
        let mut seen = HashSet::default();
        let lineages =
            runs.iter().flat_map(|run| &run.lineages).filter(|each| seen.insert(Arc::as_ptr(each)));
        let datasets: Vec<_> = lineages.flat_map(|lineage| lineage.datasets()).collect();

        let mut aliases = Self::default();
        let linked = || datasets.iter().copied().filter(|listed| !listed.symlinks.is_empty());
        let mut claims = Claims::default();
        for listed in linked() {
            claim_paths(listed, &mut claims);
        }
        for symlink in stored.iter().flat_map(|document| &document.symlinks) {
            let table = Dataset::clone(&symlink.table).into_table();
            claims.entry(symlink.path).or_default().insert(Arc::new(table));
        }
        aliases.settle(&claims);
        // An engine's table may be linked to the catalog's only by their path, so these come second.
        let mut has_changed = false;
        for listed in linked() {
            has_changed |= aliases.claim_engine_names(listed, &mut claims);
        }
        if has_changed {
            aliases.settle(&claims);
        }
        // Fields are kept under the resolved name, so they come after all symlinks.
        for listed in datasets.iter().filter(|listed| !listed.nested_fields.is_empty()) {
            let relation = Arc::clone(aliases.resolve(listed));
            for path in &listed.nested_fields {
                aliases.add_nested_field(relation.id, relation.dialect, path);
            }
        }
        for field in stored.iter().flat_map(|document| &document.nested_fields) {
            aliases.add_nested_field(field.relation, field.dialect, &field.path);
        }
        aliases
    }

    fn settle(&mut self, claims: &Claims) {
        let settled =
            claims.iter().filter_map(|(&name, tables)| Some((name, Arc::clone(sole_table(tables)?))));
        self.tables = settled.collect();
    }

    /// Claims the names that engines have for the dataset for its table in a catalog, and tells if it did.
    fn claim_engine_names(&self, listed: &ListedDataset, claims: &mut Claims) -> bool {
        let is_in_catalog = |table: &&Arc<Dataset>| table.priority() == NamePriority::TableInCatalog;
        let mut has_claimed = false;
        for name in listed.names().filter(|name| name.priority() == NamePriority::TableInDatabase) {
            let at_its_paths = listed.names().filter(|path| path.dialect.is_generic());
            // Two tables can share a path, so the names must agree too.
            let at_its_paths = at_its_paths.filter_map(|path| self.tables.get(&path.id));
            let mut namesakes = at_its_paths.filter(is_in_catalog).filter(|table| table.ends_like(name));
            if let Some(table) = listed.table_name().filter(is_in_catalog).or_else(|| namesakes.next()) {
                has_claimed |= claims.entry(name.id).or_default().insert(Arc::clone(table));
            }
        }
        has_claimed
    }

    fn add_nested_field(&mut self, relation: Id, dialect: &Dialect, path: &[String]) {
        let key = field_key(dialect, &path.join("."));
        let known = self.nested_fields.entry((relation, key)).or_insert_with(|| path.to_vec());
        // Here too the least spelling is kept.
        if path < known.as_slice() {
            *known = path.to_vec();
        }
    }

    pub(super) fn nested_field(&self, relation: &Dataset, dotted: &str) -> Option<&[String]> {
        self.nested_fields.get(&(relation.id, field_key(relation.dialect, dotted))).map(Vec::as_slice)
    }

    /// The table that a path or an engine's name stands for, unless it stands for several.
    pub(super) fn table_at(&self, name: &Dataset) -> Option<&Arc<Dataset>> {
        let table = self.tables.get(&name.id)?;
        Some(self.tables.get(&table.id).unwrap_or(table))
    }

    /// The name that documents give a dataset. Its own symlinks decide, unless others know a name of higher
    /// priority.
    pub(super) fn resolve<'a>(&'a self, listed: &'a ListedDataset) -> &'a Arc<Dataset> {
        let own = listed.best_name();
        let is_in_database = own.priority() == NamePriority::TableInDatabase;
        let at_its_path = self.table_at(&listed.dataset).filter(|_| !is_in_database);
        at_its_path.filter(|known| own.yields_to(known)).or_else(|| self.table_at(own)).unwrap_or(own)
    }
}

fn claim_paths(listed: &ListedDataset, claims: &mut Claims) {
    let Some(table) = listed.table_name() else { return };
    for path in listed.names().filter(|name| name.dialect.is_generic() && name.yields_to(table)) {
        claims.entry(path.id).or_default().insert(Arc::clone(table));
    }
}

/// The best name of the one table that all of `tables` are, if they are one.
fn sole_table(tables: &BTreeSet<Arc<Dataset>>) -> Option<&Arc<Dataset>> {
    if tables.len() == 1 {
        return tables.first();
    }
    // A stored document may still have the name that an event now corrects.
    let outdated: HashSet<Id> =
        tables.iter().filter_map(|table| Some(table.uncorrected.as_ref()?.id)).collect();
    let current = || tables.iter().filter(|table| !outdated.contains(&table.id));
    // The least spelling is taken, so that the order of events does not matter.
    let best = current().min_by_key(|table| std::cmp::Reverse(table.priority()))?;
    let is_rival = |table: &Arc<Dataset>| match table.priority() {
        priority if priority == best.priority() => table.id != best.id,
        NamePriority::TableInDatabase => !table.ends_like(best),
        _ => false,
    };
    (!current().any(is_rival)).then_some(best)
}
