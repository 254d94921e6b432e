//! Analyses queries of a log as one anonymous unit.

use std::sync::Arc;

use bumpalo::Bump;

use super::effects::MadeTable;
use super::steps::DynamicWork;
use super::{Engine, ScriptWalk, markers};
use crate::finding::Finding;
use crate::json::Value;
use crate::model::builder::Builder;
use crate::model::{Context, Digest, Unit};
use crate::names::dotted::Part;
use crate::names::published::SEEN_ANNOTATION;
use crate::registry::{Coverage, EndpointKind, SegmentRole, Spelling, UnitKind, WriteMode};
use crate::sql::analyse::AnalysisPass;
use crate::sql::catalog::{Answers, Catalog, CatalogView, Catalogs, Changes};
use crate::sql::emit::Emitter;
use crate::sql::name::{Name, TableKey};
use crate::sql::path_target::PlainQueries;
use crate::sql::plan::{AnalysedStatement, TableHome, TableRef};
use crate::sql::routine::SessionVariable;
use crate::sql::script::{ByteRange, ParsedStatement, StatementError};
use crate::sql::session::{NameDefaults, Session};
use crate::sql::{Causes, StatementCounts};

/// Follows the analyser's own name in every id. Its number changes whenever the same log comes to give other content.
const IMPORTER: &str = "queries 2";

const SEPARATOR: &str = ";\n";

/// What a name without a catalog or schema means. Those are spelt as for `--default-schema`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Defaults {
    pub catalog: Option<String>,
    pub schema: Option<String>,
    pub later_schemas: Vec<String>,
    /// Those that earlier queries of the session have left, in order.
    pub variables: Vec<SessionVariable>,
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

    pub(super) fn spelt(parsed: &NameDefaults) -> Self {
        let spelt = |part: &Part| if part.quoted { format!("\"{}\"", part.text) } else { part.text.clone() };
        Self {
            catalog: parsed.catalog.as_ref().map(spelt),
            schema: parsed.schema.as_ref().map(spelt),
            later_schemas: parsed.later_schemas.iter().map(spelt).collect(),
            variables: Vec::new(),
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
    pub doubted: &'q [TableKey],
}

/// What a [`Session`] keeps only for the queries of a log.
#[derive(Default)]
pub(in crate::sql) struct LogNotes {
    pub made: Vec<MadeTable>,
    /// The tables that are temporary by their names, and that the script has not made.
    pub unseen: Vec<TableKey>,
    /// The temporary tables that other queries of the log make, as far as this query has their names.
    pub doubted: Vec<TableKey>,
    /// The last part of each name that is in doubt for that reason.
    pub raised_doubts: Vec<Arc<str>>,
    /// What the statements that could not be analysed seem to write.
    pub unanalysed_writes: Vec<(TableRef, WriteMode)>,
    /// See [`markers::DESTINATION`].
    pub has_destination: bool,
    /// The present name is that of a DROP.
    pub is_dropping: bool,
}

/// Queries that have been analysed as one unit.
pub(crate) struct LoggedUnit {
    text: String,
    pub(super) statements: Vec<AnalysedStatement>,
    repeats: StatementCounts,
    defaults: Defaults,
    catalog_digest: Option<Digest>,
    /// Where each query starts in `text`.
    starts: Vec<usize>,
}

/// What is left when all queries have been walked.
pub(super) struct Walked<'c> {
    pub unit: LoggedUnit,
    pub session: Session<'c>,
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
            ..Defaults::default()
        }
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
    pub(super) fn walk_logged<T>(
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
        let mut walk = ScriptWalk::new(self.language, pass, session);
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
                let Defaults { catalog, schema, later_schemas, .. } = query.defaults;
                grounds
                    .push(format!("{at} defaults {}", serde_json::json!([catalog, schema, later_schemas])));
            }
            let variables = query.defaults.variables.iter();
            grounds.extend(variables.map(|each| format!("{at} variable {} {}", each.key, each.has_sources)));
            let doubts = walk.session.log.iter_mut().flat_map(|log| log.raised_doubts.drain(..));
            grounds.extend(doubts.map(|name| format!("{at} doubts {name}")));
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
        self.queries = PlainQueries::default();
        self.dynamic = DynamicWork::default();
        self.session.defaults = query.defaults.parsed();
        self.session.catalog.look_in(catalogs);
        self.session.routines = self.session.catalog.routines();
        if let Some(log) = &mut self.session.log {
            log.doubted = query.doubted.to_vec();
            log.has_destination = query.text.contains(markers::DESTINATION);
        }
        for variable in &query.defaults.variables {
            self.session.variables.restore(variable);
        }
        if let Some(message) = markers::gap_of(query.text) {
            self.text = query.text;
            let bytes = ByteRange { start: 0, end: query.text.len() };
            ParsedStatement::hand_on_error(bytes, StatementError::not_analysed(0, message), self);
        } else {
            self.follow_text(query.text);
        }
        let routines = std::mem::replace(&mut self.session.routines, self.session.catalog.routines());
        self.session.catalog.add_routines(routines);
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

    /// The number of its nodes, columns and flows, which its memory grows with.
    pub(crate) fn size(&self) -> usize {
        let nodes = self.statements.iter().flat_map(|statement| &statement.plan.nodes);
        let flows = self.statements.iter().map(|statement| statement.flows.len());
        nodes.map(|node| 1 + node.columns.len()).chain(flows).sum()
    }

    /// Whether a lasting table, or a column in any edge, has one of these names in any case.
    pub(crate) fn has_lasting_name(&self, names: &[String]) -> bool {
        let is_listed = |name: &Name| names.iter().any(|each| each.eq_ignore_ascii_case(&name.text));
        self.statements.iter().any(|AnalysedStatement { plan, flows, .. }| {
            let scanned = plan.nodes.iter().filter_map(|node| Some(&node.table.as_ref()?.table));
            let tables = scanned.chain(plan.writes.iter().map(|(table, _)| table));
            let ends = flows.iter().flat_map(|flow| [flow.source, flow.target]);
            let columns = ends.filter_map(|end| plan.place(end)).flat_map(|(_, path)| path);
            tables
                .filter(|table| table.is_lasting())
                .flat_map(|table| &table.name)
                .chain(columns)
                .any(is_listed)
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
