//! The lasting tables as one script sees them at its present statement.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::json;

use super::ledger::routine_key;
use super::record::{AlteredTable, Lookup, Matching};
use super::{
    Alteration, Catalog, Changes, ColumnConflict, Definition, DefinitionInput, NameIndex, OrderProblem,
    OwnTable, Questions, Referent, SCHEMA_AND_TABLE, ScriptRecord, TableVersion, Timelines,
};
use crate::model::Digest;
use crate::registry::Basis;
use crate::sql::name::{Name, TableKey, table_key};
use crate::sql::routine::{RoutineIndex, RoutineView};

/// The two places where a script looks for the tables that it does not create.
#[derive(Clone, Copy)]
pub(in crate::sql) struct Catalogs<'c> {
    /// What the user gave as a catalog.
    pub given: &'c Catalog,
    /// What the scripts of the project define.
    pub derived: &'c Timelines,
    pub routines: &'c RoutineIndex,
}

/// A schema or a whole database, by the keys of its name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::sql) struct Container {
    pub catalog: Option<Arc<str>>,
    pub schema: Option<Arc<str>>,
}

impl Container {
    /// Each way to name something that holds the table.
    pub(super) fn all_around(table: &[Arc<str>]) -> [Self; 3] {
        let schema = table.iter().nth_back(1);
        let catalog = table.iter().nth_back(2);
        [(catalog, schema), (None, schema), (catalog, None)]
            .map(|(catalog, schema)| Self { catalog: catalog.cloned(), schema: schema.cloned() })
    }
}

/// The tables that the present statement has looked at.
#[derive(Default)]
struct StatementInputs {
    inputs: Vec<DefinitionInput>,
    /// All the columns of one of them were known.
    has_closed_table: bool,
}

pub(in crate::sql) struct CatalogView<'c> {
    catalogs: Catalogs<'c>,
    /// The index of the script in its project.
    script: usize,
    created: NameIndex<OwnTable>,
    /// The tables that are created elsewhere, as this script has altered them so far.
    altered: HashMap<TableKey, Arc<Definition>>,
    dropped: HashSet<TableKey>,
    dropped_containers: HashSet<Container>,
    statement: StatementInputs,
    /// Of the last table that was looked up.
    problem: Option<OrderProblem>,
    record: ScriptRecord,
    /// The first answer for each name that the script did not define itself.
    answers: BTreeMap<TableKey, Arc<Definition>>,
    routine_answers: Vec<String>,
}

impl<'c> CatalogView<'c> {
    pub(in crate::sql) fn new(catalogs: Catalogs<'c>, script: usize) -> Self {
        Self {
            catalogs,
            script,
            created: NameIndex::default(),
            altered: HashMap::default(),
            dropped: HashSet::default(),
            dropped_containers: HashSet::default(),
            statement: StatementInputs::default(),
            problem: None,
            record: ScriptRecord::default(),
            answers: BTreeMap::new(),
            routine_answers: Vec::new(),
        }
    }

    /// The routines as the script finds them at its start.
    pub(in crate::sql) fn routines(&self) -> RoutineView<'c> {
        RoutineView::new(self.catalogs.routines, self.script)
    }

    /// Adds what the script has done with routines to its record and its digest.
    pub(in crate::sql) fn add_routines(&mut self, routines: RoutineView<'_>) {
        self.record.routines.extend(routines.record);
        self.routine_answers.extend(routines.answers);
    }

    pub(in crate::sql) fn begin_statement(&mut self) {
        self.statement = StatementInputs::default();
    }

    pub(in crate::sql) fn into_record(self) -> ScriptRecord {
        ScriptRecord { created: self.created.into_entries(), ..self.record }
    }

    /// The next query of a log meets other versions of the tables.
    pub(in crate::sql) fn look_in(&mut self, catalogs: Catalogs<'c>) {
        self.catalogs = catalogs;
    }

    /// The [digest](Self::digest) of what was looked up since the last call.
    pub(in crate::sql) fn take_digest(&mut self) -> Option<Digest> {
        let digest = self.digest();
        self.answers.clear();
        self.routine_answers.clear();
        digest
    }

    pub(in crate::sql) fn questions(&self) -> Questions {
        let created = self.created.entries().map(|(key, _)| key);
        let changed = created.chain(&self.dropped).chain(self.record.altered.iter().map(|table| &table.key));
        let active = self.record.routines.routines.iter().filter(|routine| !routine.is_plain());
        Questions {
            active_functions: active.map(|routine| routine_key(routine)).collect(),
            changed: changed.filter_map(|key| key.last().cloned()).collect(),
            drops_containers: !self.dropped_containers.is_empty(),
            defined_routines: self
                .record
                .routines
                .routines
                .iter()
                .map(|routine| routine_key(routine))
                .collect(),
            routines: self.record.routines.asked_names(),
            tables: self.record.lookups.keys().cloned().collect(),
        }
    }

    pub(in crate::sql) fn into_changes(self) -> Changes {
        let mut changes = Changes::default();
        for (key, definition) in &self.altered {
            if !self.is_dropped(key) && self.created.exact(key).is_none() {
                changes.define(key.clone(), Arc::clone(definition), false);
            }
        }
        for (key, own) in self.created.into_entries() {
            changes.define(key, own.definition, own.is_conditional);
        }
        for routine in self.record.routines.routines {
            changes.define_routine(routine);
        }
        changes.drop_all(Vec::from_iter(self.dropped), Vec::from_iter(self.dropped_containers));
        changes
    }

    /// Takes in another reading of the same template. A table that differs between the two has unknown columns.
    pub(in crate::sql) fn absorb(&mut self, mut other: Self) {
        for (key, answer) in std::mem::take(&mut other.answers) {
            self.answers.entry(key).or_insert(answer);
        }
        self.routine_answers.append(&mut other.routine_answers);
        let mut created = Vec::from_iter(self.record.absorb(other.into_record()));
        created.sort_by(|(left, _), (right, _)| left.cmp(right));
        for (key, theirs) in created {
            let Some(own) = self.created.exact_mut(&key) else {
                self.created.insert(key, theirs);
                continue;
            };
            if !own.definition.has_same_columns(&theirs.definition) {
                own.definition =
                    Arc::new(Definition::open(own.definition.name.clone(), own.definition.basis));
            }
            if theirs.derivation.is_some() {
                let both = own.derivation.into_iter().chain(theirs.derivation);
                self.record.derivations.push(both.map(DefinitionInput::Derivation).collect());
                own.derivation = Some(self.record.derivations.len() - 1);
            }
        }
    }

    pub(in crate::sql) fn take_problem(&mut self) -> Option<OrderProblem> {
        self.problem.take()
    }

    /// The script's own table wins, then one of the project, then a given one.
    pub(in crate::sql) fn definition(&mut self, name: &[Name]) -> Option<Arc<Definition>> {
        let key = table_key(name);
        if let Some(own) = self.created.exact(&key).cloned() {
            return Some(self.use_own(own));
        }
        if self.is_dropped(&key) {
            return None;
        }
        let found = match self.created.find(&key, SCHEMA_AND_TABLE).cloned() {
            // The script's `db.s.t` is meant by `s.t`, unless another script has exactly that name.
            Some(own) => {
                self.statement.has_closed_table |= !own.definition.is_open;
                match self.ask_project(key.clone(), Matching::Exact) {
                    Some(version) => version.definition?,
                    None => return Some(self.use_own(own)),
                }
            }
            None => self.defined_elsewhere(&key)?,
        };
        let definition = self.as_changed_so_far(found);
        self.statement.has_closed_table |= !definition.is_open;
        self.answers.entry(key).or_insert_with(|| Arc::clone(&definition));
        Some(definition)
    }

    fn defined_elsewhere(&mut self, key: &TableKey) -> Option<Arc<Definition>> {
        if let Some(version) = self.ask_project(key.clone(), Matching::Suffix)
            && version.definition.is_some()
        {
            return version.definition;
        }
        let given = self.catalogs.given.find(key)?;
        // The catalog says that `t` is `s.t`, which the project may have changed.
        if given.name.len() != key.len()
            && let Some(version) = self.ask_project(table_key(&given.name), Matching::Exact)
            && version.definition.is_some()
        {
            return version.definition;
        }
        Some(Arc::clone(given))
    }

    fn as_changed_so_far(&mut self, found: Arc<Definition>) -> Arc<Definition> {
        let key = table_key(&found.name);
        if let Some(own) = self.created.exact(&key).cloned() {
            self.use_own(own)
        } else if self.is_dropped(&key) {
            Arc::new(Definition::open(found.name.clone(), Basis::Usage))
        } else {
            self.altered.get(&key).cloned().unwrap_or(found)
        }
    }

    fn is_dropped(&self, key: &TableKey) -> bool {
        self.dropped.contains(key)
            || (!self.dropped_containers.is_empty()
                && Container::all_around(key).iter().any(|each| self.dropped_containers.contains(each)))
    }

    /// `None` if the other scripts have nothing to say of the table.
    fn ask_project(&mut self, key: TableKey, matching: Matching) -> Option<TableVersion> {
        let Catalogs { given, derived, .. } = self.catalogs;
        let lookup = Lookup { key, matching };
        let version = derived.version_for(self.script, &lookup).map(|id| {
            if derived.withheld.contains(&(self.script, id)) {
                // The catalog may show the table before or after the cycle, so it may have other columns.
                let opened =
                    |known: &Arc<Definition>| Definition { is_open: true, ..Definition::clone(known) };
                let definition = given.find(&lookup.key).map(opened).map(Arc::new);
                return TableVersion { definition, problem: Some(OrderProblem::Cycle) };
            }
            derived.versions[id].clone().unwrap_or_default()
        });
        self.problem = version.as_ref().and_then(|version| version.problem).or(self.problem);
        let entry = self.record.lookups.entry(lookup);
        self.statement.inputs.push(DefinitionInput::Lookup(entry.index()));
        entry.or_default();
        version
    }

    /// Records that the present statement looks at a table that the script has made.
    pub(in crate::sql) fn use_own(&mut self, table: OwnTable) -> Arc<Definition> {
        if let Some(derivation) = table.derivation {
            self.statement.inputs.push(DefinitionInput::Derivation(derivation));
            self.statement.has_closed_table |= !table.definition.is_open;
        }
        table.definition
    }

    /// Records that the present statement makes a table from those that it has looked at.
    pub(in crate::sql) fn derive(&mut self, definition: Definition) -> OwnTable {
        let StatementInputs { inputs, has_closed_table } = &self.statement;
        for input in inputs {
            if let DefinitionInput::Lookup(at) = *input {
                self.record.lookups[at].is_for_definition = true;
            }
        }
        // `SELECT x, y FROM unknown` has the same columns whatever that table turns out to be.
        let mut derivation = None;
        if !inputs.is_empty() && (definition.is_open || *has_closed_table) {
            derivation = Some(self.record.derivations.len());
            self.record.derivations.push(inputs.clone());
        }
        OwnTable { definition: Arc::new(definition), derivation, is_conditional: false }
    }

    /// The name of the project's `public.t` for the name `t`, or of its `t` for the name `public.t`.
    pub(in crate::sql) fn namesake(&mut self, name: &[Name], usual_schema: Name) -> Option<Vec<Name>> {
        let (key, matching) = match name {
            [only] => (table_key(&[usual_schema, only.clone()]), Matching::Suffix),
            [.., schema, last] if *schema == usual_schema => (vec![Arc::clone(&last.key)], Matching::Exact),
            _ => return None,
        };
        if let Some(own) = self.created.find(&key, SCHEMA_AND_TABLE) {
            return Some(own.definition.name.clone());
        }
        // The statement takes no columns from that table, so it is none of its inputs.
        let lookup = Lookup { key, matching };
        let version = self.catalogs.derived.version_for(self.script, &lookup);
        self.record.lookups.entry(lookup).or_default();
        let found = self.catalogs.derived.versions[version?].as_ref()?.definition.as_ref()?;
        self.answers.entry(table_key(&found.name)).or_insert_with(|| Arc::clone(found));
        Some(found.name.clone())
    }

    pub(in crate::sql) fn create(&mut self, name: &[Name], definition: Definition) {
        let table = self.derive(definition);
        self.created.insert(table_key(name), table);
    }

    pub(in crate::sql) fn create_if_missing(&mut self, name: &[Name], definition: Definition) {
        let key = table_key(name);
        if self.created.exact(&key).is_none() {
            let table = OwnTable { is_conditional: !self.is_dropped(&key), ..self.derive(definition) };
            self.created.insert(key, table);
        }
    }

    pub(in crate::sql) fn remove(&mut self, name: &[Name]) {
        let key = table_key(name);
        self.created.remove(&key);
        self.dropped.insert(key);
    }

    /// Drops every table in a schema or a database.
    pub(in crate::sql) fn remove_all(&mut self, container: Container) {
        self.created.remove_if(|key| Container::all_around(key).contains(&container));
        self.dropped_containers.insert(container);
    }

    /// `known` is what [`Self::definition`] gave for `name`.
    pub(in crate::sql) fn alter(
        &mut self,
        name: &[Name],
        known: Option<Arc<Definition>>,
        changes: &[Alteration],
    ) -> Vec<ColumnConflict> {
        let key = table_key(known.as_ref().map_or(name, |known| &known.name));
        if let Some(own) = self.created.exact_mut(&key) {
            return Arc::make_mut(&mut own.definition).alter(changes);
        }
        if changes.is_empty() || self.is_dropped(&key) {
            return Vec::new();
        }
        let asked = self.statement.inputs.iter().filter_map(|input| match *input {
            DefinitionInput::Lookup(at) => self.record.lookups.get_index(at).map(|(lookup, _)| &lookup.key),
            DefinitionInput::Derivation(_) => None,
        });
        let candidates = asked.filter(|other| other.last() == key.last()).cloned().collect();
        self.record.altered.push(AlteredTable { candidates, key: key.clone(), changes: changes.to_vec() });
        match known {
            Some(known) => Arc::make_mut(self.altered.entry(key).or_insert(known)).alter(changes),
            None => Vec::new(),
        }
    }

    /// Makes the folder of a table count for the digest.
    pub(in crate::sql) fn rely_on_location(&mut self, folder: &str) {
        self.routine_answers.push(json!(folder).to_string());
    }

    /// Covers the definitions that were looked up and no others, so that an unrelated table changes no id.
    pub(in crate::sql) fn digest(&self) -> Option<Digest> {
        let tables = self.answers.iter().map(|(key, found)| digest_entry(key, found));
        let entries: Vec<String> = tables.chain(self.routine_answers.iter().cloned()).collect();
        (!entries.is_empty()).then(|| Digest::of(entries.join("\n").as_bytes()))
    }
}

/// Stored ids rest on this exact text.
pub(super) fn digest_entry(key: &TableKey, found: &Definition) -> String {
    fn spellings<'n>(names: impl IntoIterator<Item = &'n Name>) -> Vec<(&'n str, bool)> {
        names.into_iter().map(|name| (&*name.text, name.quoted)).collect()
    }
    let key: Vec<&str> = key.iter().map(|part| &**part).collect();
    let mut entry = json!([key, spellings(&found.name), found.is_open]).to_string();
    entry += &found.columns.declared_digest().to_string();
    if found.is_order_assumed || !found.automatic.is_empty() {
        entry += &json!([found.is_order_assumed, spellings(&found.automatic)]).to_string();
    }
    for nested in &found.nested {
        entry += &json!([&*nested.name.key, spellings(&nested.fields)]).to_string();
    }
    match &found.referent {
        Some(Referent::Url(url)) => entry += &json!(url).to_string(),
        Some(Referent::Table(table)) => entry += &json!(spellings(table)).to_string(),
        // Only a statement that writes there rests on the folder. See `rely_on_location`.
        Some(Referent::Location(_)) | None => {}
    }
    if let Some(changes) = found.columns.changes_digest() {
        entry += &changes.to_string();
    }
    entry
}
