//! What the statements of one script have set up so far, and which table a name means there.

mod erasures;
mod regions;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

pub(super) use self::erasures::Content;
use self::regions::Region;
use super::Language;
use super::catalog::{Alteration, CatalogView, ColumnConflict, Definition, OwnTable};
use super::engine::logged::LogNotes;
use super::name::Name;
use super::plan::{TableHome, TableRef};
use super::routine::{RoutineView, Variables};
use crate::names::dotted::Part;
use crate::registry::{Dialect, EndpointKind, SegmentRole, Spelling};

/// The catalog and schema of a name that gives none.
#[derive(Clone, Default)]
pub(super) struct NameDefaults {
    pub catalog: Option<Part>,
    pub schema: Option<Part>,
    /// The rest of a search path.
    pub later_schemas: Vec<Part>,
    /// In a template, what is added to a table that is only a symbol, as `${source}` differs from file to file.
    pub file_tag: Option<String>,
    /// What is added to the name of a temporary stage, which no other file can see.
    pub stage_tag: String,
}

impl NameDefaults {
    /// A name as a flag or a string gives it: bare unless it is in double quotes.
    pub(super) fn parse_name(text: &str) -> Part {
        match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
            Some(inner) => Part { text: inner.to_owned(), quoted: true },
            None => Part::bare(text),
        }
    }

    /// `parts` with as many of the missing ones before it as are known.
    pub(super) fn complete(&self, dialect: &Dialect, parts: &[Spelling<'_>]) -> Vec<Name> {
        // T-SQL's `##t` is one table, whichever database it is named from.
        if let [.., last] = parts
            && last.text.starts_with("##")
        {
            return Name::table(dialect, &[*last]);
        }
        if let (Some(tag), [qualifier @ .., last]) = (&self.file_tag, parts)
            && super::template::symbol::is_only_symbols(last.text)
        {
            let own = format!("{}{tag}", last.text);
            return Name::table(dialect, &[qualifier, &[Spelling::quoted(&own)]].concat());
        }
        let missing = dialect.profile[..dialect.profile.len().saturating_sub(parts.len())].iter().rev();
        let default = |role: &SegmentRole| match role {
            SegmentRole::Catalog => self.catalog.as_ref(),
            _ => self.schema.as_ref(),
        };
        let mut full: Vec<_> = missing.map_while(default).map(Part::spelling).collect();
        full.reverse();
        full.extend(parts);
        // Their SQL leaves the database out, but one host serves several, so events name it.
        if let Some(database) = &self.catalog
            && full.len() == 2
            && ["oracle", "db2"].contains(&dialect.name)
        {
            full.insert(0, database.spelling());
        }
        Name::table(dialect, &full)
    }
}

struct TemporaryTable {
    /// The ordinal of the statement that declares it.
    declared_by: usize,
    /// The ordinal of the statement that declared the first table of its name, which it may have rows of.
    since: usize,
    own: OwnTable,
    readers: Readers,
    content: Content,
}

/// By the key of the last part of the name.
type TemporaryTables = HashMap<Arc<str>, TemporaryTable>;

/// Who reads a temporary table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Readers {
    Nobody,
    /// Statements that have run, and that a later load cannot reach.
    Past,
    /// A view, which reads it again after a later load.
    View,
}

pub(super) struct Session<'c> {
    language: Language,
    pub catalog: CatalogView<'c>,
    pub defaults: NameDefaults,
    pub variables: Variables,
    pub routines: RoutineView<'c>,
    /// The present statement has `IF NOT EXISTS`.
    pub keeps_existing: bool,
    /// It is there if the statements are from a query log.
    pub log: Option<LogNotes>,
    temporary: TemporaryTables,
    /// Those around the present statement, innermost last.
    regions: Vec<Region>,
    /// The keys of the temporary tables that earlier routines leave behind when they run.
    left_by_routines: HashSet<Arc<str>>,
    /// How many statements have ended.
    pub statement_count: usize,
    /// The ordinal of the present statement.
    statement: usize,
    /// How many plain queries there have been.
    results: usize,
}

impl<'c> Session<'c> {
    pub(super) fn new(language: Language, catalog: CatalogView<'c>, defaults: NameDefaults) -> Self {
        Self {
            language,
            routines: catalog.routines(),
            catalog,
            defaults,
            variables: Variables::default(),
            regions: Vec::new(),
            left_by_routines: HashSet::default(),
            statement_count: 0,
            keeps_existing: false,
            log: None,
            temporary: HashMap::default(),
            statement: 0,
            results: 0,
        }
    }

    pub(super) fn begin_statement(&mut self, ordinal: usize) {
        self.statement = ordinal;
        self.keeps_existing = false;
        self.catalog.begin_statement();
    }

    /// The ordinal of the present statement.
    pub(super) fn statement(&self) -> usize {
        self.statement
    }

    /// The home of a table that the present statement declares, and that no other script can see.
    pub(super) fn scoped_home(&self, kind: EndpointKind) -> TableHome {
        TableHome::Scoped { declared_by: self.statement, kind }
    }

    /// What the next plain query writes: `result`, `result_2` and so on.
    pub(super) fn next_result(&mut self) -> TableRef {
        self.results += 1;
        let name = match self.results {
            1 => "result".to_owned(),
            number => format!("result_{number}"),
        };
        let name = Name::table(self.language.dialect, &[Spelling::bare(&name)]);
        TableRef { name, home: self.scoped_home(EndpointKind::Result), definition: None, is_completed: false }
    }

    /// The table that `parts` names, under its fullest known name. The first known one of a search path wins.
    pub(super) fn table(&mut self, parts: &[Spelling<'_>]) -> TableRef {
        let first = self.table_by_defaults(parts);
        if let [only] = parts
            && first.definition.is_none()
        {
            for schema in self.defaults.later_schemas.clone() {
                let table = self.table_by_defaults(&[schema.spelling(), *only]);
                if table.definition.is_some() {
                    return table;
                }
            }
        }
        first
    }

    fn table_by_defaults(&mut self, parts: &[Spelling<'_>]) -> TableRef {
        let name = self.defaults.complete(self.language.dialect, parts);
        if let Some(temporary) = self.temporary_table(parts, &name) {
            return temporary;
        }
        let definition = self.catalog.definition(&name);
        let known = definition.as_ref().map_or(&[][..], |definition| &definition.name);
        let added = &known[..known.len().saturating_sub(name.len())];
        TableRef {
            is_completed: !added.is_empty(),
            name: [added, &name].concat(),
            home: TableHome::Lasting(EndpointKind::Relation),
            definition,
        }
    }

    /// A temporary `t` is meant by `t`, by `pg_temp.t` and by its own full name, but not by `other.t`.
    /// T-SQL ignores what stands before `#t`, as in `tempdb..#t`.
    fn temporary_table(&mut self, written: &[Spelling<'_>], completed: &[Name]) -> Option<TableRef> {
        let key = &completed.last()?.key;
        let outer = self.regions.iter().rev().filter_map(|region| region.temporary.as_ref());
        let mut visible = [&self.temporary].into_iter().chain(outer);
        let TemporaryTable { declared_by, own, .. } = visible.find_map(|tables| tables.get(key))?;
        let has_no_other_schema = match written {
            [.., last] if last.text.starts_with('#') => true,
            [.., schema, _] => self.language.is_temporary_schema(schema.text),
            _ => true,
        };
        (has_no_other_schema || own.definition.name == completed).then(|| TableRef {
            name: own.definition.name.clone(),
            home: TableHome::Scoped { declared_by: *declared_by, kind: EndpointKind::TempTable },
            definition: Some(self.catalog.use_own(own.clone())),
            is_completed: false,
        })
    }

    /// The home of a temporary table that the present statement makes. If the statement may not run, later ones
    /// may find an earlier table of the name, so the two are one.
    pub(super) fn temporary_home(&self, name: &[Name]) -> TableHome {
        let old = name.last().and_then(|last| self.temporary.get(&last.key));
        let spared = old.filter(|old| old.since < self.branch_start());
        let declared_by = spared.map_or(self.statement, |old| old.declared_by);
        TableHome::Scoped { declared_by, kind: EndpointKind::TempTable }
    }

    pub(super) fn define(&mut self, table: &TableRef, mut definition: Definition) {
        if self.defaults.file_tag.is_some() {
            let mut columns = definition.column_names().into_iter();
            definition.is_open |= columns.any(|column| super::template::symbol::may_be_columns(&column.text));
        }
        definition.is_open |= self.log.as_ref().is_some_and(|log| log.has_destination);
        match (table.home, table.name.last()) {
            (TableHome::Scoped { declared_by, kind: EndpointKind::TempTable }, Some(last)) => {
                if self.keeps_existing && self.temporary.contains_key(&last.key) {
                    return;
                }
                let own = self.catalog.derive(definition);
                let old = self.temporary.get(&last.key);
                let since = old.map_or(declared_by, |old| old.since);
                let same = old.filter(|old| old.declared_by == declared_by);
                let readers = same.map_or(Readers::Nobody, |old| old.readers);
                let content = same.map_or(Content::Empty, |old| old.content);
                let temporary = TemporaryTable { declared_by, since, own, readers, content };
                self.temporary.insert(Arc::clone(&last.key), temporary);
                self.note_erasure(table);
            }
            (TableHome::Lasting(_), _) if self.keeps_existing => {
                self.catalog.create_if_missing(&table.name, definition);
            }
            (TableHome::Lasting(_), _) => self.catalog.create(&table.name, definition),
            // No later statement can name a result.
            _ => {}
        }
    }

    pub(super) fn forget(&mut self, table: &TableRef) {
        if self.may_spare(table) {
            return self.note_erasure(table);
        }
        if table.is_lasting() {
            self.catalog.remove(&table.name);
        } else if let Some(last) = table.name.last() {
            self.temporary.remove(&last.key);
        }
    }

    pub(super) fn alter(&mut self, table: &TableRef, changes: &[Alteration]) -> Vec<ColumnConflict> {
        if table.is_lasting() {
            return self.catalog.alter(&table.name, table.definition.clone(), changes);
        }
        match self.temporary_mut(table) {
            Some(temporary) => Arc::make_mut(&mut temporary.own.definition).alter(changes),
            None => Vec::new(),
        }
    }

    fn temporary_mut(&mut self, table: &TableRef) -> Option<&mut TemporaryTable> {
        let TableHome::Scoped { declared_by, kind: EndpointKind::TempTable } = table.home else {
            return None;
        };
        let found = self.temporary.get_mut(&table.name.last()?.key);
        found.filter(|temporary| temporary.declared_by == declared_by)
    }

    /// How a temporary table has been read since it was declared. `None` for any other table.
    pub(super) fn readers(&mut self, table: &TableRef) -> Option<Readers> {
        Some(self.temporary_mut(table)?.readers)
    }

    /// Whether the name of a table that was read earlier has come to mean another temporary table.
    pub(super) fn is_superseded(&self, table: &TableRef) -> bool {
        let present = table.name.last().and_then(|last| self.temporary.get(&last.key));
        present.is_some_and(|present| match table.home {
            TableHome::Scoped { declared_by, .. } => declared_by != present.declared_by,
            TableHome::Lasting(_) => table.name == present.own.definition.name,
        })
    }

    /// `key` is that of the last part of a name.
    pub(super) fn has_temporary(&self, key: &str) -> bool {
        self.temporary.contains_key(key)
    }

    pub(super) fn has_temporary_tables(&self) -> bool {
        !self.temporary.is_empty()
    }

    pub(super) fn note_reader(&mut self, table: &TableRef, readers: Readers) {
        if let Some(temporary) = self.temporary_mut(table) {
            temporary.readers = temporary.readers.max(readers);
        }
    }
}
