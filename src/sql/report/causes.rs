//! Groups the gaps of an import by their cause.

use std::cmp::Reverse;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::counts::moves_data;
use super::kind_of;
use crate::diagnostic::DiagnosticCode;
use crate::finding::{Finding, Findings};
use crate::registry::Coverage;
use crate::sql::Script;
use crate::sql::plan::AnalysedStatement;

/// One reason why statements are not COMPLETE, and what it costs. A statement may have several.
///
/// The counts are whole, even where a script has more findings than the limit lets through.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// The diagnostic that the statements have. Its [advice](DiagnosticCode::advice) says what to do.
    pub diagnostic: DiagnosticCode,
    /// What sets it apart from other causes with this diagnostic, for people. It may be empty.
    pub detail: String,
    /// How many statements it affects.
    pub statements: u64,
    /// How many of those move data.
    pub data_statements: u64,
    /// How many scripts they are in.
    pub scripts: u64,
    /// Its first finding, in a statement that moves data if there is one.
    pub example: Finding,
    /// The position of the example's script among those of the import, from 0.
    pub example_script: usize,
}

/// The causes of one script or of many, in the order in which they were met.
#[derive(Clone, Debug, Default)]
pub(crate) struct Causes(IndexMap<(DiagnosticCode, String), Cause>);

impl Causes {
    /// `script` is the text that the statements are from.
    pub(in crate::sql) fn of(statements: &[AnalysedStatement], script: &str) -> Self {
        let mut causes = Self::default();
        for statement in statements.iter().filter(|statement| statement.coverage != Coverage::Complete) {
            let data_statements = u64::from(moves_data(statement, script));
            let mut met = Vec::new();
            for (diagnostic, example) in statement.gaps() {
                let detail = detail(diagnostic, &example.message, statement.text_in(script));
                if met.contains(&(diagnostic, detail.clone())) {
                    continue;
                }
                met.push((diagnostic, detail.clone()));
                let scripts = u64::from(!causes.0.contains_key(&(diagnostic, detail.clone())));
                let example_script = 0;
                causes.add(Cause {
                    diagnostic,
                    detail,
                    statements: 1,
                    data_statements,
                    scripts,
                    example,
                    example_script,
                });
            }
        }
        causes
    }

    /// Adds the causes of the script at this position.
    pub(crate) fn absorb(&mut self, position: usize, of_script: Self) {
        for cause in of_script.0.into_values() {
            self.add(Cause { example_script: position, ..cause });
        }
    }

    fn add(&mut self, new: Cause) {
        let key = (new.diagnostic, new.detail.clone());
        let Some(known) = self.0.get_mut(&key) else {
            self.0.insert(key, new);
            return;
        };
        if known.data_statements == 0 && new.data_statements > 0 {
            known.example = new.example;
            known.example_script = new.example_script;
        }
        known.statements += new.statements;
        known.data_statements += new.data_statements;
        known.scripts += new.scripts;
    }

    /// The most costly first.
    pub(crate) fn ranked_unplaced(self) -> Vec<Cause> {
        let mut causes: Vec<Cause> = self.0.into_values().collect();
        causes.sort_by_key(|cause| {
            let loses_all = cause.diagnostic == DiagnosticCode::NotAnalysed;
            Reverse((cause.data_statements, loses_all, cause.statements))
        });
        causes
    }

    /// The most costly first, each with the line and column of its example.
    pub(crate) fn ranked(self, scripts: &[Script]) -> Vec<Cause> {
        let mut causes = self.ranked_unplaced();
        for cause in &mut causes {
            let mut findings = Findings::new(1);
            findings.push(cause.example.clone());
            if let Some(located) = findings.locate(scripts[cause.example_script].text.as_bytes()).0.pop() {
                cause.example = located;
            }
        }
        causes
    }
}

/// Most diagnostics are one cause. These two stand for whatever is not analysed, so their messages tell more.
fn detail(diagnostic: DiagnosticCode, message: &str, statement: &str) -> String {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#" "(?:[^"\\]|\\.)*"…?"#).expect("the pattern is constant"));
    match diagnostic {
        DiagnosticCode::NotAnalysed if message.contains("does not parse") => {
            format!("{} does not parse", kind_of(statement).as_deref().unwrap_or("Text of no known kind"))
        }
        DiagnosticCode::NotAnalysed | DiagnosticCode::Unsupported => {
            let without_names = QUOTED.replace_all(message, " …");
            let before_effect = without_names.split(", so ").next().unwrap_or_default();
            before_effect.split([';', ':']).next().unwrap_or_default().trim_end_matches('.').to_owned()
        }
        _ => String::new(),
    }
}
