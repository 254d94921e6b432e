//! Takes one script through the analyser: from its text to its statements, and on to its document.

pub(super) mod effects;
pub(super) mod logged;
pub(crate) mod markers;
mod readings;
mod steps;

use std::sync::Arc;

use bumpalo::Bump;
use sqlparser::ast::{Ident, ObjectName};

use self::steps::DynamicWork;
use super::analyse::{self, AnalysisPass};
use super::catalog::{CatalogView, Catalogs};
use super::emit::Emitter;
use super::path_target::{PlainQueries, TargetPattern};
use super::plan::{AnalysedStatement, Plan};
use super::report::{Causes, StatementCounts};
use super::script::{ParsedStatement, RepeatedInserts, StatementError, StatementSink, Step};
use super::session::{NameDefaults, Session};
use super::{Language, TargetTable, script};
use crate::diagnostic::DiagnosticCode;
use crate::finding::Findings;
use crate::limits;
use crate::model::builder::Builder;
use crate::model::{Context, Digest, Unit};
use crate::registry::{Coverage, StatementKind};
use crate::validate::Verdict;

/// Part of every id. Its number changes whenever the same text comes to give other content.
const ANALYZER: &str = "sqllr-batch sql 4";

/// The syntax tree is walked and dropped by recursion, which the limits keep within this.
const STACK_BYTES: usize = 64 << 20;

/// A short text cannot nest deeply, and is spared a stack of its own.
const STACK_PER_TEXT_BYTE: usize = 1024;

/// The analyser, with the options that hold for a whole import.
#[derive(Clone, Debug)]
pub(crate) struct Engine {
    pub language: Language,
    /// The system that holds the tables. It is empty if that is not known.
    pub instance: String,
    pub default_catalog: Option<String>,
    pub default_schema: Option<String>,
    pub embeds_source: bool,
    /// The first that matches a script's name gives the table that its last plain query fills.
    pub targets: Vec<TargetPattern>,
    /// The values for templates. `None` if the texts are never templates, as what dbt has compiled is not.
    pub variables: Option<Arc<super::Variables>>,
    /// Set while a template is analysed. See [`NameDefaults::file_tag`].
    pub file_tag: Option<String>,
}

/// One file or dbt model. It becomes one unit, in a document of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    pub namespace: String,
    pub name: String,
    pub text: String,
    /// The digest of the file, if its bytes are not those of `text`. There are then no spans.
    pub file_digest: Option<Digest>,
    pub revision: Option<String>,
    /// Where the text's query is written to, if the text does not say.
    pub target: Option<TargetTable>,
}

impl Script {
    /// The text, if it is the unit's source byte for byte. A seed or a model in Python has none.
    fn exact_text(&self) -> Option<&str> {
        let has_sql = self.target.is_none() || !self.text.is_empty();
        (has_sql && self.file_digest.is_none()).then_some(&self.text)
    }
}

/// All that the import of one script gives.
pub(crate) struct ScriptOutput {
    pub document: Vec<u8>,
    pub verdict: Verdict,
    pub statements: StatementCounts,
    pub causes: Causes,
    /// It has a plain query, and writes no table that another script could read.
    pub only_queries: bool,
}

/// One pass over a script.
pub(super) struct ScriptAnalysis<'c> {
    statements: Vec<AnalysedStatement>,
    /// The statements of the text that one of `statements` stands for besides itself.
    repeats: StatementCounts,
    queries: PlainQueries,
    /// The tables as the script leaves them.
    pub catalog: CatalogView<'c>,
    /// Of the given values that its template has used.
    values_digest: Option<Digest>,
}

impl ScriptAnalysis<'_> {
    fn only_queries(&self) -> bool {
        let mut writes = self.statements.iter().flat_map(|statement| &statement.plan.writes);
        !self.queries.is_empty() && !writes.any(|(table, _)| table.is_lasting())
    }

    pub(super) fn verdict(&self, script: &Script) -> Verdict {
        let mut findings = Findings::new(limits::FINDINGS_PER_DOCUMENT);
        for statement in &self.statements {
            statement.report(&mut findings);
        }
        Verdict::new(findings, script.text.as_bytes())
    }
}

/// A pass that is under way.
struct ScriptWalk<'t, 'c> {
    text: &'t str,
    language: Language,
    target: Option<&'t TargetTable>,
    queries: PlainQueries,
    pass: AnalysisPass,
    session: Session<'c>,
    /// The table and the columns of an `INSERT … EXEC`, which the next step fills.
    pending_insert: Option<(ObjectName, Vec<Ident>)>,
    dynamic: DynamicWork,
    /// The defaults outside each routine that is open.
    outer_defaults: Vec<NameDefaults>,
    statements: Vec<AnalysedStatement>,
    repeats: StatementCounts,
}

impl<'t, 'c> ScriptWalk<'t, 'c> {
    fn new(language: Language, pass: AnalysisPass, session: Session<'c>) -> Self {
        Self {
            text: "",
            language,
            target: None,
            queries: PlainQueries::default(),
            pass,
            session,
            pending_insert: None,
            dynamic: DynamicWork::default(),
            outer_defaults: Vec::new(),
            statements: Vec::new(),
            repeats: StatementCounts::default(),
        }
    }

    fn follow_text(&mut self, text: &'t str) {
        self.text = text;
        let stack_needed = STACK_BYTES.min((text.len() + 1024).saturating_mul(STACK_PER_TEXT_BYTE));
        stacker::maybe_grow(stack_needed, STACK_BYTES, || script::statements(text, self.language, self));
    }

    fn add(&mut self, mut statement: AnalysedStatement) {
        if self.present_pass() == AnalysisPass::DefinitionsOnly {
            statement.keep_only_notes();
        }
        self.statements.push(statement);
        self.session.statement_count = self.statements.len();
    }
}

impl StatementSink for ScriptWalk<'_, '_> {
    fn statement(&mut self, parsed: ParsedStatement<'_>) -> Coverage {
        self.session.begin_statement(self.statements.len());
        // A query in a routine runs when that is called, and one in a string may be for the step that runs it.
        let is_of_file = self.session.routines.open.is_empty() && self.session.routines.receiver.is_none();
        let target = if is_of_file { self.queries.target_at(parsed.bytes, self.target) } else { None };
        let pass = self.present_pass();
        let analysed = analyse::statement(parsed, self.language, &mut self.session, target, pass);
        if is_of_file {
            self.queries.note(&analysed, self.text);
        }
        let coverage = analysed.coverage;
        if coverage == Coverage::None
            && let Some(text) = analysed.bytes.and_then(|bytes| self.text.get(bytes.start..bytes.end))
        {
            analyse::pass_over(text, self.language, &mut self.session);
        }
        self.add(analysed);
        coverage
    }

    fn step(&mut self, step: Step) {
        self.queries.follow(&step.action);
        self.follow_step(step);
    }

    fn repeated_inserts(&mut self, RepeatedInserts { bytes, count, coverage }: RepeatedInserts) {
        let what =
            format!("This stands for {count} INSERTs that differ from earlier ones only in their values");
        let statement = if coverage == Coverage::Complete {
            self.repeats.complete += count - 1;
            let mut plan = Plan::default();
            plan.notes.add(DiagnosticCode::RepeatedInserts, None, format!("{what}."));
            AnalysedStatement::new(StatementKind::Insert, Some(bytes), plan, Vec::new())
        } else {
            self.repeats.unanalysed += count - 1;
            self.repeats.moving_data.unanalysed += count - 1;
            let message = format!("{what}, and those could not be analysed in full.");
            AnalysedStatement::failed(Some(bytes), StatementError::not_analysed(bytes.start, message))
        };
        self.add(statement);
    }
}

impl Engine {
    pub(crate) fn new(language: Language) -> Self {
        Self {
            language,
            instance: String::new(),
            default_catalog: None,
            default_schema: None,
            embeds_source: false,
            targets: Vec::new(),
            variables: None,
            file_tag: None,
        }
    }

    pub(super) fn defaults(&self) -> NameDefaults {
        NameDefaults {
            catalog: self.default_catalog.as_deref().map(NameDefaults::parse_name),
            schema: self.default_schema.as_deref().map(NameDefaults::parse_name),
            later_schemas: Vec::new(),
            file_tag: self.file_tag.clone(),
            stage_tag: String::new(),
        }
    }

    /// `text` is SQL, and no template: the script's own, or one reading of it.
    fn analyse_plain<'c>(
        &self,
        script: &Script,
        text: &str,
        index: usize,
        catalogs: Catalogs<'c>,
        pass: AnalysisPass,
    ) -> ScriptAnalysis<'c> {
        let path_target = self.path_target(script);
        let target = script.target.as_ref().or(path_target.as_ref());
        let walk =
            |queries| self.walk(script, text, CatalogView::new(catalogs, index), pass, target, queries);
        let first = walk(PlainQueries::default());
        match first.queries.for_second_walk() {
            Some(queries) if path_target.is_some() => {
                drop(first);
                walk(queries)
            }
            _ => first,
        }
    }

    fn walk<'c>(
        &self,
        script: &Script,
        text: &str,
        catalog: CatalogView<'c>,
        pass: AnalysisPass,
        target: Option<&TargetTable>,
        queries: PlainQueries,
    ) -> ScriptAnalysis<'c> {
        let defaults =
            NameDefaults { stage_tag: super::template::symbol::file_tag(script), ..self.defaults() };
        let session = Session::new(self.language, catalog, defaults);
        let mut walk = ScriptWalk { target, queries, ..ScriptWalk::new(self.language, pass, session) };
        walk.follow_text(text);
        let ScriptWalk { mut session, mut statements, repeats, queries, .. } = walk;
        if pass == AnalysisPass::Lineage
            && let Some(target) = &script.target
            && !target.is_written_by(&statements)
        {
            statements.push(target.declared_statement());
        }
        session.catalog.add_routines(session.routines);
        ScriptAnalysis { statements, repeats, queries, catalog: session.catalog, values_digest: None }
    }

    /// `analysis` is from the pass [`AnalysisPass::Lineage`].
    pub(super) fn output(&self, script: &Script, analysis: &ScriptAnalysis<'_>) -> ScriptOutput {
        let with_values = analysis.values_digest.map(|digest| format!("{ANALYZER} with variables {digest}"));
        let context = Context {
            analyzer: Some(with_values.as_deref().unwrap_or(ANALYZER)),
            instance: Some(self.instance.as_str()).filter(|instance| !instance.is_empty()),
            default_catalog: self.default_catalog.as_deref(),
            default_schema: self.default_schema.as_deref(),
            catalog_digest: analysis.catalog.digest(),
            ..Context::new(self.language.dialect)
        };
        let lacks_file = script.target.as_ref().is_some_and(|target| target.lacks_file);
        let exact_text = script.exact_text().filter(|_| self.embeds_source || !lacks_file);
        let unit = Unit {
            digest: exact_text.map(|text| Digest::of(text.as_bytes())).or(script.file_digest),
            text: if self.embeds_source { exact_text } else { None },
            revision: script.revision.as_deref(),
            ..Unit::named(&script.namespace, &script.name)
        };
        let arena = Bump::new();
        let mut emitter = Emitter::new(Builder::new(&arena, context, unit), self, exact_text);
        for statement in &analysis.statements {
            emitter.statement(statement);
        }
        ScriptOutput {
            document: emitter.finish(),
            verdict: analysis.verdict(script),
            statements: [StatementCounts::of(&analysis.statements, &script.text), analysis.repeats]
                .into_iter()
                .sum(),
            causes: Causes::of(&analysis.statements, &script.text),
            only_queries: analysis.only_queries(),
        }
    }
}
