//! Analyses each reading of a template as a plain script, and joins what they give.

use std::fmt::Write;

use foldhash::{HashMap, HashSet};

use super::{Engine, Script, ScriptAnalysis};
use crate::model::Digest;
use crate::sql::analyse::AnalysisPass;
use crate::sql::catalog::Catalogs;
use crate::sql::name::dotted;
use crate::sql::plan::{AnalysedStatement, TableHome};
use crate::sql::script::ByteRange;
use crate::sql::template::{self, Expansion, Reading, symbol};

impl Engine {
    /// `index` is the script's place in the project that `catalogs` was derived from.
    pub(in crate::sql) fn analyse<'c>(
        &self,
        script: &Script,
        index: usize,
        catalogs: Catalogs<'c>,
        pass: AnalysisPass,
    ) -> ScriptAnalysis<'c> {
        let expansion =
            self.variables.as_ref().map(|variables| template::expand(script, self.language, variables));
        let Some(expansion) = expansion.and_then(Result::transpose) else {
            return self.analyse_plain(script, &script.text, index, catalogs, pass);
        };
        let engine = Self { file_tag: Some(symbol::file_tag(script)), ..self.clone() };
        let analyse_text = |text: &str| engine.analyse_plain(script, text, index, catalogs, pass);
        let Expansion { first, others, values_digest } = match expansion {
            Ok(expansion) => expansion,
            Err(error) => {
                let mut analysis = analyse_text("");
                let whole = ByteRange { start: 0, end: script.text.len() };
                analysis.statements.push(AnalysedStatement::failed(Some(whole), error));
                return analysis;
            }
        };
        let mut joined = analyse_text(first.text());
        let mut statements =
            JoinedStatements { has_several_readings: !others.is_empty(), ..Default::default() };
        statements.add(&first, std::mem::take(&mut joined.statements));
        for reading in &others {
            let analysis = analyse_text(reading.text());
            statements.add(reading, analysis.statements);
            joined.catalog.absorb(analysis.catalog);
        }
        ScriptAnalysis { statements: statements.all, values_digest, ..joined }
    }
}

/// The statements of all readings. One that comes out the same in several is kept once.
#[derive(Default)]
struct JoinedStatements {
    has_several_readings: bool,
    all: Vec<AnalysedStatement>,
    /// The ordinals of the statements with each signature. A loop may give several.
    by_signature: HashMap<Digest, Vec<usize>>,
    /// The places of the symbols that have been reported as statements of their own.
    strays: HashSet<Option<ByteRange>>,
}

impl JoinedStatements {
    fn add(&mut self, reading: &Reading, statements: Vec<AnalysedStatement>) {
        // For each statement of this reading, its ordinal among all.
        let mut ordinals = Vec::new();
        let mut times_met: HashMap<Digest, usize> = HashMap::default();
        let strays = reading.stray_symbols(&statements);
        for mut statement in statements {
            let text = statement.bytes.and_then(|bytes| reading.text().get(bytes.start..bytes.end));
            reading.restore(&mut statement);
            let mut ordinal = self.all.len();
            if self.has_several_readings {
                let signature = signature(&mut statement, text, &ordinals);
                let twins = self.by_signature.entry(signature).or_default();
                let earlier = times_met.entry(signature).or_default();
                match twins.get(*earlier) {
                    Some(&twin) => ordinal = twin,
                    None => twins.push(ordinal),
                }
                *earlier += 1;
            }
            ordinals.push(ordinal);
            if ordinal == self.all.len() {
                for table in statement.plan.tables_mut() {
                    if let TableHome::Scoped { declared_by, .. } = &mut table.home {
                        *declared_by = ordinals.get(*declared_by).copied().unwrap_or(ordinal);
                    }
                }
                self.all.push(statement);
            }
        }
        self.all.extend(strays.into_iter().filter(|stray| self.strays.insert(stray.bytes)));
    }
}

/// Covers the statement's place and text, and what its names mean. `ordinals` are those of the statements before it.
fn signature(statement: &mut AnalysedStatement, text: Option<&str>, ordinals: &[usize]) -> Digest {
    let mut parts = format!("{:?} {text:?} {}", statement.bytes, statement.flows.len());
    for note in statement.plan.notes.all() {
        parts += &note.message;
    }
    for column in statement.plan.nodes.iter().flat_map(|node| &node.columns) {
        _ = write!(parts, " {:?} {}", column.name.as_ref().map(|name| &name.key), dotted(&column.path));
    }
    for table in statement.plan.tables_mut() {
        let declarer = match table.home {
            TableHome::Scoped { declared_by, .. } => ordinals.get(declared_by),
            TableHome::Lasting(_) => None,
        };
        _ = write!(parts, " {} {declarer:?}", dotted(&table.name));
    }
    Digest::of(parts.as_bytes())
}
