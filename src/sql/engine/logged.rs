//! Analyses the queries of a log: one alone, to learn what it touches, and several as one anonymous unit.

use std::sync::Arc;

use bumpalo::Bump;

use super::steps::DynamicWork;
use super::{Engine, STACK_BYTES, STACK_PER_TEXT_BYTE, ScriptWalk};
use crate::finding::Finding;
use crate::json::Value;
use crate::model::builder::Builder;
use crate::model::{Context, Digest, Unit};
use crate::names::dotted::Part;
use crate::registry::{
    Coverage, EndpointKind, Operator, SegmentRole, Spelling, StatementKind, UnitKind, WriteMode,
};
use crate::sql::analyse::{AnalysisPass, BACKUP_SUFFIX, has_suffix};
use crate::sql::catalog::{Answers, Catalog, CatalogView, Catalogs, Changes, Questions};
use crate::sql::emit::Emitter;
use crate::sql::name::{TableKey, table_key};
use crate::sql::path_target::PlainQueries;
use crate::sql::plan::{AnalysedStatement, TableHome, TableRef};
use crate::sql::script::{self, ByteRange};
use crate::sql::session::{NameDefaults, Session};
use crate::sql::{Causes, StatementCounts};

/// Follows the analyser's own name in every id. Its number changes whenever the same log comes to give other content.
const IMPORTER: &str = "queries 1";

/// Its subject is a table: a unit owns its annotations, and would then differ from that of yesterday.
const SEEN_ANNOTATION: &str = "queries.seen";

const SEPARATOR: &str = ";\n";

/// Where a name without a catalog or schema is sought. Each is spelt as for `--default-schema`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Defaults {
    pub catalog: Option<String>,
    pub schema: Option<String>,
    pub later_schemas: Vec<String>,
}

impl Defaults {
    fn parsed(&self) -> NameDefaults {
        NameDefaults {
            catalog: self.catalog.as_deref().map(NameDefaults::parse_name),
            schema: self.schema.as_deref().map(NameDefaults::parse_name),
            later_schemas: self.later_schemas.iter().map(|name| NameDefaults::parse_name(name)).collect(),
            ..NameDefaults::default()
        }
    }

    fn spelt(parsed: &NameDefaults) -> Self {
        let spelt = |part: &Part| if part.quoted { format!("\"{}\"", part.text) } else { part.text.clone() };
        Self {
            catalog: parsed.catalog.as_ref().map(spelt),
            schema: parsed.schema.as_ref().map(spelt),
            later_schemas: parsed.later_schemas.iter().map(spelt).collect(),
        }
    }
}

/// A query, with all that its analysis rests on.
#[derive(Clone, Copy)]
pub(crate) struct LoggedQuery<'q> {
    pub text: &'q str,
    pub defaults: &'q Defaults,
    pub answers: &'q Answers,
    /// See [`LogNotes::doubted`].
    pub doubted: &'q [Arc<str>],
}

/// A temporary or staging table that a query makes.
#[derive(Clone)]
pub(crate) struct MadeTable {
    pub name: TableKey,
    /// Other sessions can see it.
    pub is_shared: bool,
    pub is_staging: bool,
}

/// What a [`Session`] keeps only for the queries of a log.
#[derive(Default)]
pub(in crate::sql) struct LogNotes {
    pub made: Vec<MadeTable>,
    /// The tables that are temporary by their names, and that the script has not made.
    pub unseen: Vec<TableKey>,
    /// Names that the log has for temporary tables, if the query is from no known session.
    pub doubted: Vec<Arc<str>>,
    /// The present name is that of a DROP.
    pub is_dropping: bool,
}

/// What a query touches, whichever tables there are. Its own temporary tables are only in `made`.
#[derive(Default)]
pub(crate) struct Effects {
    pub questions: Questions,
    pub named: Vec<TableKey>,
    pub read: Vec<TableKey>,
    pub written: Vec<(TableKey, WriteMode)>,
    /// Those that it leaves behind.
    pub made: Vec<MadeTable>,
    /// From and to.
    pub renamed: Vec<(TableKey, TableKey)>,
    /// Those of `named` that are temporary by their names.
    pub unseen: Vec<TableKey>,
    /// What it leaves, if it changes them.
    pub defaults: Option<Defaults>,
    /// It has no bearing on lineage, as COMMIT and GRANT have none.
    pub is_idle: bool,
}

/// Queries that have been analysed as one unit.
pub(crate) struct LoggedUnit {
    text: String,
    statements: Vec<AnalysedStatement>,
    repeats: StatementCounts,
    defaults: Defaults,
    catalog_digest: Option<Digest>,
    /// Where each query starts in `text`.
    starts: Vec<usize>,
}

/// What is left when all queries have been walked.
struct Walked<'c> {
    unit: LoggedUnit,
    session: Session<'c>,
}

impl Engine {
    /// The defaults of a row, before those of its session and of the options. A log has names as they are stored.
    pub(crate) fn logged_defaults(&self, database: Option<&str>, schema: Option<&str>) -> Defaults {
        let dialect = self.language.dialect;
        let spelt = |role, name: &str| {
            let is_plain =
                dialect.key(role, Spelling::bare(name)) == dialect.key(role, Spelling::quoted(name));
            if is_plain { name.to_owned() } else { format!("\"{name}\"") }
        };
        let is_schema =
            !dialect.profile.contains(&SegmentRole::Catalog) && !["oracle", "db2"].contains(&dialect.name);
        Defaults {
            catalog: database.filter(|_| !is_schema).map(|name| spelt(SegmentRole::Catalog, name)),
            schema: schema.or(database.filter(|_| is_schema)).map(|name| spelt(SegmentRole::Schema, name)),
            later_schemas: Vec::new(),
        }
    }

    pub(crate) fn effects(&self, text: &str, defaults: &Defaults, given: &Catalog) -> Effects {
        let query = LoggedQuery { text, defaults, answers: &Answers::default(), doubted: &[] };
        self.walk_logged(&[query], given, AnalysisPass::Lineage, |Walked { unit, mut session }| {
            let LogNotes { mut made, unseen, .. } = session.log.take().unwrap_or_default();
            made.retain(|table| table.name.last().is_some_and(|last| session.has_temporary(last)));
            let defaults = Some(Defaults::spelt(&session.defaults)).filter(|after| after != defaults);
            let questions = session.catalog.into_questions();
            let mut effects = Effects { questions, made, unseen, defaults, ..Effects::default() };
            for statement in &unit.statements {
                effects.add(statement);
            }
            effects.is_idle = unit.statements.iter().all(moves_backup)
                || (effects.named.is_empty() && effects.made.is_empty() && !effects.questions.may_define())
                    && !unit.has_lineage();
            effects
        })
    }

    /// What the queries do to lasting tables and to routines.
    pub(crate) fn logged_changes(&self, queries: &[LoggedQuery<'_>], given: &Catalog) -> Changes {
        self.walk_logged(queries, given, AnalysisPass::DefinitionsOnly, |walked| {
            walked.session.catalog.into_changes()
        })
    }

    pub(crate) fn logged_unit(&self, queries: &[LoggedQuery<'_>], given: &Catalog) -> LoggedUnit {
        self.walk_logged(queries, given, AnalysisPass::Lineage, |walked| walked.unit)
    }

    /// Each query is cut and parsed alone, so that a broken one cannot swallow the next.
    fn walk_logged<T>(
        &self,
        queries: &[LoggedQuery<'_>],
        given: &Catalog,
        pass: AnalysisPass,
        then: impl FnOnce(Walked<'_>) -> T,
    ) -> T {
        let projects: Vec<_> = queries.iter().map(|query| query.answers.as_project()).collect();
        let nothing = Answers::default().as_project();
        let start = Catalogs { given, derived: &nothing.0, routines: &nothing.1 };
        let mut session =
            Session::new(self.language, CatalogView::new(start, Answers::SCRIPT), NameDefaults::default());
        session.log = Some(LogNotes::default());
        let mut walk = ScriptWalk {
            text: "",
            language: self.language,
            target: None,
            queries: PlainQueries::default(),
            pass,
            session,
            pending_insert: None,
            dynamic: DynamicWork::default(),
            outer_defaults: Vec::new(),
            statements: Vec::new(),
            repeats: StatementCounts::default(),
        };
        let defaults = queries.first().map(|first| first.defaults.clone()).unwrap_or_default();
        let mut text = String::new();
        let mut starts = Vec::new();
        // All that the analysis rests on, and that the text and the other members of the context do not show.
        let mut grounds = Vec::new();
        for (at, (query, (derived, routines))) in queries.iter().zip(&projects).enumerate() {
            if at > 0 {
                text += SEPARATOR;
            }
            let start = text.len();
            starts.push(start);
            text += query.text;
            let first_statement = walk.statements.len();
            walk.follow_logged(query, Catalogs { given, derived, routines });
            for statement in &mut walk.statements[first_statement..] {
                statement
                    .relocate(&mut |bytes| ByteRange { start: bytes.start + start, end: bytes.end + start });
            }
            grounds.extend(walk.session.catalog.take_digest().map(|digest| format!("{at} tables {digest}")));
            if *query.defaults != defaults || !defaults.later_schemas.is_empty() {
                let Defaults { catalog, schema, later_schemas } = query.defaults;
                grounds
                    .push(format!("{at} defaults {}", serde_json::json!([catalog, schema, later_schemas])));
            }
            grounds.extend(query.doubted.iter().map(|name| format!("{at} doubts {name}")));
        }
        // Queries that are cut elsewhere may join to the same text.
        grounds.extend(starts.iter().skip(1).map(|start| format!("cut {start}")));
        let catalog_digest = (!grounds.is_empty()).then(|| Digest::of(grounds.join("\n").as_bytes()));
        let ScriptWalk { session, statements, repeats, .. } = walk;
        then(Walked {
            unit: LoggedUnit { text, statements, repeats, defaults, catalog_digest, starts },
            session,
        })
    }

    /// `seen` is the first and the last time, as text.
    pub(crate) fn logged_document(&self, unit: &LoggedUnit, seen: Option<[&str; 2]>) -> Vec<u8> {
        let analyzer = format!("{}, {IMPORTER}", super::ANALYZER);
        let context = Context {
            analyzer: Some(&analyzer),
            instance: Some(self.instance.as_str()).filter(|instance| !instance.is_empty()),
            default_catalog: unit.defaults.catalog.as_deref(),
            default_schema: unit.defaults.schema.as_deref(),
            catalog_digest: unit.catalog_digest,
            ..Context::new(self.language.dialect)
        };
        let anonymous = Unit {
            kind: UnitKind::Anonymous,
            digest: Some(Digest::of(unit.text.as_bytes())),
            text: self.embeds_source.then_some(unit.text.as_str()),
            namespace: None,
            name: None,
            ..Unit::named("", "")
        };
        let arena = Bump::new();
        let builder = Builder::new(&arena, context, anonymous);
        let Unit { id, context, .. } = *builder.get::<Unit>(Builder::UNIT);
        let [unit_id, context_id] =
            [id.unwrap_or_default(), builder.get::<Context>(context).id].map(|id| id.to_string());
        let mut emitter = Emitter::new(builder, self, Some(&unit.text)).without_kinds();
        for statement in &unit.statements {
            emitter.statement(statement);
        }
        if let Some(([first, last], table)) = seen.zip(unit.main_table()) {
            let members = [("context", &*context_id), ("first", first), ("last", last), ("unit", &*unit_id)];
            let members = members.map(|(name, text)| (name, Value::String(text)));
            emitter.annotate(table, SEEN_ANNOTATION, Value::Object(&members));
        }
        emitter.finish()
    }
}

impl<'t, 'c> ScriptWalk<'t, 'c> {
    fn follow_logged(&mut self, query: &LoggedQuery<'t>, catalogs: Catalogs<'c>) {
        self.text = query.text;
        self.queries = PlainQueries::default();
        self.dynamic = DynamicWork::default();
        self.session.defaults = query.defaults.parsed();
        self.session.catalog.look_in(catalogs);
        self.session.routines = self.session.catalog.routines();
        if let Some(log) = &mut self.session.log {
            log.doubted = query.doubted.to_vec();
        }
        let stack_needed = STACK_BYTES.min((query.text.len() + 1024).saturating_mul(STACK_PER_TEXT_BYTE));
        stacker::maybe_grow(stack_needed, STACK_BYTES, || {
            script::statements(query.text, self.language, self)
        });
        let routines = std::mem::replace(&mut self.session.routines, self.session.catalog.routines());
        self.session.catalog.add_routines(routines);
    }
}

impl Effects {
    fn add(&mut self, statement: &AnalysedStatement) {
        let plan = &statement.plan;
        let outer_name = |table: &TableRef| {
            let name = table_key(&table.name);
            (table.is_lasting() || self.unseen.contains(&name)).then_some(name)
        };
        let scans = plan.nodes.iter().filter(|node| node.op == Operator::Scan);
        let read: Vec<_> = scans.filter_map(|node| outer_name(&node.table.as_ref()?.table)).collect();
        let written: Vec<_> =
            plan.writes.iter().filter_map(|(table, mode)| Some((outer_name(table)?, *mode))).collect();
        if let [(to, WriteMode::Rename), (from, WriteMode::Drop)] = &written[..] {
            self.renamed.push((from.clone(), to.clone()));
        }
        // What it creates as a lasting table is no temporary table of that name.
        let changed = written.iter().filter(|(_, mode)| *mode != WriteMode::Create).map(|(name, _)| name);
        for name in read.iter().chain(changed) {
            if !self.named.contains(name) {
                self.named.push(name.clone());
            }
        }
        self.read.extend(read);
        self.written.extend(written);
    }
}

/// The old table is put aside, or dropped from there. The model's own name has the lineage.
fn moves_backup(statement: &AnalysedStatement) -> bool {
    let is_backup =
        |table: &TableRef| table.name.last().is_some_and(|last| has_suffix(&last.key, BACKUP_SUFFIX));
    let writes = &statement.plan.writes;
    match statement.kind {
        StatementKind::Alter => writes.iter().any(|(table, _)| is_backup(table)),
        StatementKind::Drop => writes.iter().all(|(table, _)| is_backup(table)),
        _ => false,
    }
}

impl LoggedUnit {
    /// Whether a document of it would say anything. A DROP of an unknown table may be that of a temporary one.
    pub(crate) fn has_lineage(&self) -> bool {
        let is_news = |(table, mode): &(TableRef, WriteMode)| {
            table.is_lasting() && (*mode != WriteMode::Drop || table.definition.is_some())
        };
        self.statements.iter().any(|statement| {
            statement.coverage != Coverage::Complete
                || !statement.flows.is_empty()
                || statement.plan.writes.iter().any(is_news)
                || statement.plan.definitions.iter().any(|(table, _)| table.is_lasting())
        })
    }

    /// Two units of one importer that have the same identity have the same ids.
    pub(crate) fn identity(&self) -> String {
        let Defaults { catalog, schema, .. } = &self.defaults;
        let digests = [Some(Digest::of(self.text.as_bytes())), self.catalog_digest];
        serde_json::json!([digests.map(|digest| digest.map(|known| known.to_string())), catalog, schema])
            .to_string()
    }

    /// The last lasting table that it writes, or else the last that it reads, or else any that it writes.
    fn main_table(&self) -> Option<&TableRef> {
        let plans = || self.statements.iter().map(|statement| &statement.plan);
        let written = || plans().flat_map(|plan| &plan.writes).map(|(table, _)| table);
        let read = plans().flat_map(|plan| &plan.nodes).filter_map(|node| Some(&node.table.as_ref()?.table));
        read.chain(written()).rfind(|table| table.is_lasting()).or_else(|| written().next_back())
    }

    /// The last lasting table that it writes.
    pub(crate) fn target(&self) -> Option<&str> {
        let writes = self.statements.iter().flat_map(|statement| &statement.plan.writes);
        let is_table =
            |table: &&TableRef| matches!(table.home, TableHome::Lasting(kind) if kind != EndpointKind::File);
        writes.map(|(table, _)| table).rfind(is_table)?.name.last().map(|last| &*last.key)
    }

    pub(crate) fn counts(&self) -> StatementCounts {
        [StatementCounts::of(&self.statements, &self.text), self.repeats].into_iter().sum()
    }

    pub(crate) fn causes(&self) -> Causes {
        Causes::of(&self.statements, &self.text)
    }

    /// Their offsets are in its text.
    pub(crate) fn findings(&self) -> impl Iterator<Item = Finding> {
        self.statements.iter().flat_map(AnalysedStatement::gaps).map(|(_, finding)| finding)
    }

    /// Where each query starts in its text.
    pub(crate) fn starts(&self) -> &[usize] {
        &self.starts
    }
}
