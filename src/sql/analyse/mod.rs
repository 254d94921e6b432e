//! Name resolution: from the syntax of one statement to its plan.
//!
//! The [`Planner`] walks the tree. Its methods are in one folder for each part of the grammar: `statement`,
//! `query`, `from`, `expression` and `routine`. `tables` and `columns` say what a name means.

mod columns;
mod expression;
mod files;
mod from;
mod logged;
mod query;
mod routine;
mod scope;
mod source_map;
mod statement;
mod syntax;
mod tables;
mod types;
mod unanalysed;

use sqlparser::ast::{Ident, ObjectName, Statement};
use sqlparser::keywords::Keyword;

pub(super) use self::logged::is_backup;
pub(crate) use self::logged::{DBT_STAGING_SUFFIX, OWN_BACKUP_SUFFIX, OWN_STAGING_SUFFIX};
use self::routine::RoutineState;
pub(super) use self::routine::{StepContext, dynamic_arguments, step};
use self::scope::{Frame, ScopeStack};
use self::source_map::SourceMap;
use self::syntax::{idents, spelling};
pub(super) use self::unanalysed::pass_over;
use super::grammar::Syntax;
use super::plan::{AnalysedStatement, Plan};
use super::report::kind_of;
use super::script::{ByteRange, ParsedStatement, StatementError, Tokens};
use super::session::Session;
use super::{Capability, Language, Name, TargetTable};
use crate::diagnostic::DiagnosticCode;
use crate::limits;
use crate::registry::{SegmentRole, Spelling, StatementKind};

/// What an analysis is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AnalysisPass {
    Lineage,
    /// Only to learn which tables the script defines. Statements that change rows are passed over.
    DefinitionsOnly,
}

/// `target` is the table that a plain query fills.
pub(super) fn statement(
    parsed: ParsedStatement<'_>,
    language: Language,
    session: &mut Session<'_>,
    target: Option<&TargetTable>,
    pass: AnalysisPass,
) -> AnalysedStatement {
    let ParsedStatement { bytes, tokens, opening, syntax } = parsed;
    let analysed = syntax.and_then(|syntax| {
        let mut planner = Planner::new(language, session, tokens, bytes);
        let only_definitions = pass == AnalysisPass::DefinitionsOnly;
        let kind = match &syntax {
            Syntax::Standard(syntax) if only_definitions && statement::only_changes_rows(syntax) => {
                StatementKind::Other
            }
            Syntax::Standard(syntax) => planner.whole_statement(syntax, opening, bytes, target)?,
            Syntax::Transfer(transfer) => planner.whole_transfer(transfer, bytes),
            Syntax::MovesNoData => StatementKind::Other,
        };
        let mut analysed = planner.finish(kind, bytes, pass)?;
        if let Some(target) = target {
            target.add_unseen_parents(&mut analysed);
        }
        Ok(analysed)
    });
    analysed.unwrap_or_else(|error| AnalysedStatement::failed(Some(bytes), error))
}

/// Analyses one statement. Each of its parts has one job, and none of them knows the planner.
struct Planner<'s, 'c> {
    language: Language,
    /// Which tables there are.
    session: &'s mut Session<'c>,
    /// Where things stand in the text.
    source: SourceMap<'s>,
    /// Which FROM items, CTEs and parameters a name can reach at this point.
    scope: ScopeStack,
    /// The output.
    plan: Plan,
    nesting: Nesting,
    routine: RoutineState,
    /// The LOCATION of the table that is about to be defined.
    new_location: Option<String>,
    /// The query is that of a CREATE VIEW.
    is_in_view: bool,
    /// The statement is a MERGE WITH SCHEMA EVOLUTION.
    may_add_columns: bool,
    /// Of the whole statement or step.
    bytes: ByteRange,
}

/// How deep the planner's recursion is.
#[derive(Default)]
struct Nesting {
    depth: usize,
    has_passed_limit: bool,
}

impl<'s, 'c> Planner<'s, 'c> {
    fn new(language: Language, session: &'s mut Session<'c>, tokens: &'s Tokens, bytes: ByteRange) -> Self {
        Self {
            language,
            session,
            source: SourceMap::new(tokens),
            scope: ScopeStack::default(),
            plan: Plan::default(),
            nesting: Nesting::default(),
            routine: RoutineState::default(),
            new_location: None,
            is_in_view: false,
            may_add_columns: false,
            bytes,
        }
    }

    fn whole_statement(
        &mut self,
        syntax: &Statement,
        opening: [Keyword; 2],
        bytes: ByteRange,
        target: Option<&TargetTable>,
    ) -> Result<StatementKind, StatementError> {
        if let Some(kind) = self.statement(syntax, bytes, target) {
            self.note_missed_query(bytes);
            self.follow_temporary_tables(Some(syntax));
            self.follow_writes();
            Ok(kind)
        } else if statement::moves_no_data(opening, syntax) {
            Ok(StatementKind::Other)
        } else if statement::is_change(syntax) {
            let message =
                "What this statement changes is not one table, so any data that it moves is missing.";
            Err(StatementError::not_analysed(bytes.start, message))
        } else {
            let kind = kind_of(&syntax.to_string()).map(|kind| format!(" ({kind})")).unwrap_or_default();
            let message = format!(
                "This kind of statement{kind} is not analysed, so any data that it moves is missing."
            );
            Err(StatementError::not_analysed(bytes.start, message))
        }
    }

    /// The parser takes a subquery in more places than are analysed, and none of them may pass in silence.
    fn note_missed_query(&mut self, statement: ByteRange) {
        if let Some(select) = self.source.first_missed_select(statement)
            && !self.plan.notes.has_gap()
        {
            let message = "A subquery in this place is not analysed, so what it reads is missing.";
            self.plan.notes.add(DiagnosticCode::Unsupported, Some(select), message.to_owned());
        }
    }

    fn finish(
        self,
        kind: StatementKind,
        bytes: ByteRange,
        pass: AnalysisPass,
    ) -> Result<AnalysedStatement, StatementError> {
        if self.nesting.has_passed_limit {
            return Err(StatementError::too_deep(bytes.start));
        }
        let flows = match pass {
            _ if self.plan.is_too_large() => None,
            AnalysisPass::Lineage => self.plan.flows(),
            AnalysisPass::DefinitionsOnly => Some(Vec::new()),
        };
        let flows = flows.ok_or_else(|| Plan::too_large(bytes.start))?;
        Ok(AnalysedStatement::new(kind, Some(bytes), self.plan, flows))
    }

    /// Runs `step` one level deeper. `None` if the statement has passed a limit, and will be refused.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.nesting.has_passed_limit |= self.nesting.depth >= limits::SQL_PARSER_DEPTH;
        if self.nesting.has_passed_limit || self.plan.is_too_large() {
            return None;
        }
        self.nesting.depth += 1;
        let result = step(self);
        self.nesting.depth -= 1;
        Some(result)
    }

    fn unsupported(&mut self, what: &str) {
        self.plan.notes.unsupported(what);
    }

    /// Of the innermost query.
    fn frame(&mut self) -> &mut Frame {
        self.scope.innermost_mut()
    }

    /// The name of a column, a field, a window or a variable.
    fn name(&self, ident: &Ident) -> Name {
        Name::column(self.language.dialect, spelling(ident))
    }

    /// The name of a column that the text does not spell.
    fn implicit_name(&self, text: &str) -> Name {
        Name::column(self.language.dialect, Spelling::bare(text))
    }

    fn last_name(&self, name: &ObjectName) -> Option<Name> {
        idents(name).last().map(|ident| self.name(ident))
    }

    /// The name of a CTE or an alias, or one part of what qualifies a column.
    fn qualifier_name(&self, spelling: Spelling<'_>) -> Name {
        let folds_like_column = self.language.has(Capability::AliasesFoldLikeColumns);
        let role = if folds_like_column { SegmentRole::Column } else { SegmentRole::Object };
        Name::new(self.language.dialect, role, spelling)
    }
}
