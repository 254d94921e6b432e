//! Analyses each script once, and makes its document.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::history::History;
use super::intake::Place;
use super::readings::{ReadingId, Readings};
use super::replay::Script;
use super::staging::{Renumbered, renumber};
use super::update::{Tally, Update};
use super::{FILE_PREFIX, QueryCounts};
use crate::finding::Finding;
use crate::import::file_name;
use crate::parallel;
use crate::sql::{Catalog, Causes, Engine, LoggedQuery, LoggedUnit, StatementCounts};

/// Scripts with the same texts, each with the names that its temporary tables have got in those.
type Family<'s> = Vec<(&'s Script, Vec<String>)>;

pub(super) struct Documents<'d> {
    pub engine: &'d Engine,
    pub given: &'d Catalog,
    pub readings: &'d Readings<'d>,
    pub tallies: &'d [Tally],
}

impl Documents<'_> {
    pub(super) fn build<T: Send>(
        &self,
        scripts: &[Script],
        earlier: &BTreeSet<String>,
        rows: QueryCounts,
        store: &(impl Fn(&str, Vec<u8>) -> T + Sync),
    ) -> Update<T> {
        let mut update = Update {
            documents: BTreeMap::new(),
            expired: BTreeSet::new(),
            history: History::default(),
            rows,
            statements: StatementCounts::default(),
            findings: Vec::new(),
            causes: Vec::new(),
        };
        let mut is_used = vec![false; self.tallies.len()];
        let mut causes = Causes::default();
        let mut examples = Vec::new();
        // Scripts that differ only in what the analysis did not use are one document, so all with the same
        // texts are one task.
        let mut families: IndexMap<Vec<Cow<'_, str>>, Family<'_>, RandomState> = IndexMap::default();
        for script in scripts.iter().filter(|script| !script.has_expired || !earlier.is_empty()) {
            let texts = self.readings.script(&script.steps).iter().map(|query| query.text).collect();
            let temporary = script.steps.iter().flat_map(|&step| &self.readings.effects_of(step).temporary);
            let Renumbered { texts, new_names } = renumber(texts, temporary);
            families.entry(texts).or_default().push((script, new_names));
        }
        let families = Vec::from_iter(families);
        for outcome in parallel::map(&families, |(texts, family)| self.build_family(texts, family, store))
            .into_iter()
            .flatten()
        {
            let Some(made) = outcome.made else {
                update.expired.insert(outcome.file_name);
                continue;
            };
            update.documents.insert(outcome.file_name, made.stored);
            for step in made.steps {
                is_used[self.readings.query_of(step) as usize] = true;
            }
            if let Some(report) = made.report {
                update.statements += report.statements;
                update.findings.extend(report.findings);
                causes.absorb(examples.len(), report.causes);
                examples.push(report.places);
            }
        }
        for (tally, is_used) in self.tallies.iter().zip(is_used) {
            *(if is_used { &mut update.rows.used } else { &mut update.rows.no_lineage }) += tally.rows;
        }
        for mut cause in causes.ranked_unplaced() {
            let place;
            (place, cause.example) = examples[cause.example_script].locate(cause.example);
            update.causes.push((place, cause));
        }
        update
    }

    /// Analyses the script with the texts of its family, unless one of their new names is not only a temporary table's.
    fn analyse(&self, script: &Script, texts: &[Cow<'_, str>], new_names: &[String]) -> Arc<LoggedUnit> {
        let surveyed = self.readings.as_surveyed(&script.steps).and_then(|effects| effects.unit.as_ref());
        if let Some(unit) = surveyed.filter(|_| new_names.is_empty()) {
            return Arc::clone(unit);
        }
        let own = self.readings.script(&script.steps);
        let renumbered: Vec<_> =
            own.iter().zip(texts).map(|(query, text)| LoggedQuery { text, ..*query }).collect();
        let unit = self.engine.logged_unit(&renumbered, self.given);
        if !new_names.is_empty() && unit.has_lasting_name(new_names) {
            return Arc::new(self.engine.logged_unit(&own, self.given));
        }
        Arc::new(unit)
    }

    fn build_family<T>(
        &self,
        texts: &[Cow<'_, str>],
        family: &Family<'_>,
        store: &impl Fn(&str, Vec<u8>) -> T,
    ) -> Vec<Outcome<T>> {
        let mut by_name: BTreeMap<String, (Arc<LoggedUnit>, Vec<&Script>)> = BTreeMap::new();
        for &(script, ref new_names) in family {
            let unit = self.analyse(script, texts, new_names);
            if unit.has_lineage() {
                let identity = [self.engine.language.dialect.name, &self.engine.instance, &unit.identity()];
                let name = file_name(FILE_PREFIX, unit.target().as_slice(), &identity);
                let (_, live) = by_name.entry(name).or_insert((unit, Vec::new()));
                live.extend(Some(script).filter(|script| !script.has_expired));
            }
        }
        let outcome = |(file_name, (unit, live)): (String, (Arc<LoggedUnit>, Vec<&Script>))| {
            if live.is_empty() {
                return Outcome { file_name, made: None };
            }
            let seen = live.iter().filter_map(|script| script.seen);
            let seen = seen.reduce(|[first, last], [start, end]| [first.min(start), last.max(end)]);
            let seen = seen.and_then(|[first, last]| time_as_text(first).zip(time_as_text(last)));
            let document =
                self.engine.logged_document(&unit, seen.as_ref().map(|(first, last)| [first.as_str(), last]));
            let made = Made {
                stored: store(&file_name, document),
                steps: live.iter().flat_map(|script| script.steps.iter().copied()).collect(),
                report: live.iter().find_map(|script| self.report(&unit, script)),
            };
            Outcome { file_name, made: Some(made) }
        };
        by_name.into_iter().map(outcome).collect()
    }

    /// `None` if the input has none of its queries.
    fn report(&self, unit: &LoggedUnit, script: &Script) -> Option<Report> {
        let tallies = script.steps.iter().map(|&step| &self.tallies[self.readings.query_of(step) as usize]);
        let any = tallies.clone().filter(|tally| tally.rows > 0).find_map(|tally| tally.place.as_ref())?;
        let places = tallies.map(|tally| tally.place.as_ref().unwrap_or(any).clone());
        let places = Places(unit.starts().iter().copied().zip(places).collect());
        let findings = unit.findings().map(|finding| places.locate(finding)).collect();
        Some(Report { statements: unit.counts(), causes: unit.causes(), findings, places })
    }
}

fn time_as_text(microseconds: i64) -> Option<String> {
    jiff::Timestamp::from_microsecond(microseconds).ok().map(|time| time.to_string())
}

struct Outcome<T> {
    file_name: String,
    /// `None` if it has expired.
    made: Option<Made<T>>,
}

struct Made<T> {
    stored: T,
    steps: Vec<ReadingId>,
    report: Option<Report>,
}

struct Report {
    statements: StatementCounts,
    causes: Causes,
    findings: Vec<(Place, Finding)>,
    places: Places,
}

/// For each query of a unit, where it starts in the unit's text, and a row that has it. It is never empty.
struct Places(Vec<(usize, Place)>);

impl Places {
    /// A place in a text without literals is none in the log, so a finding gets the line of its row.
    fn locate(&self, finding: Finding) -> (Place, Finding) {
        let after = self.0.partition_point(|(start, _)| *start <= finding.offset.unwrap_or(0));
        let place = self.0[after.saturating_sub(1)].1.clone();
        let finding = Finding { line: Some(place.line), column: None, offset: None, ..finding };
        (place, finding)
    }
}
