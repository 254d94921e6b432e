//! Leads from a place in the SQL that dbt compiled to the model's own file.
//!
//! dbt keeps no map between the two, so lines are matched by their text.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::jobs::reporter::read_option_file;
use crate::jobs::{FindingRecord, ModelPlace};
use crate::text;

/// The nearest directory above the manifest that holds a project, or else the current one.
pub(super) fn project_directory(manifest: &Path) -> PathBuf {
    let holder = manifest.ancestors().skip(1).find(|directory| directory.join("dbt_project.yml").is_file());
    holder.map(Path::to_owned).unwrap_or_default()
}

/// Gives each finding in the text `compiled` its place in `file`. If that cannot be read, it has no line.
pub(super) fn place_in_model(records: &mut [FindingRecord], compiled: &str, file: &Path) {
    if records.is_empty() {
        return;
    }
    let bytes = if file.is_file() { read_option_file(file).unwrap_or_default() } else { Vec::new() };
    let source = text::decode(&bytes).map(|decoded| decoded.text).unwrap_or_default();
    let lines = Lines::new(compiled, &source);
    for record in records {
        let compiled_line = record.finding.line.and_then(|line| (line as usize).checked_sub(1));
        let pair = compiled_line.and_then(|at| Some((at, lines.origin_of(at)?)));
        let column = pair.zip(record.finding.column).and_then(|((at, origin), column)| {
            same_column(lines.compiled[at], lines.source[origin], column as usize)
        });
        let line = pair.map(|(_, origin)| origin as u64 + 1);
        record.model = Some(Box::new(ModelPlace { file: file.to_owned(), line, column }));
    }
}

/// Lines are counted from 0 here.
struct Lines<'t> {
    compiled: Vec<&'t str>,
    source: Vec<&'t str>,
    /// For each compiled line, the same line of the source. Both must have it equally often.
    twins: Vec<Option<usize>>,
}

impl<'t> Lines<'t> {
    fn new(compiled: &'t str, source: &'t str) -> Self {
        let compiled: Vec<_> = compiled.lines().collect();
        let source: Vec<_> = source.lines().collect();
        let in_source = positions(&source);
        let mut twins = vec![None; compiled.len()];
        for (text, places) in positions(&compiled) {
            let origins = in_source.get(text).filter(|origins| origins.len() == places.len());
            for (&place, &origin) in places.iter().zip(origins.into_iter().flatten()) {
                twins[place] = Some(origin);
            }
        }
        Self { compiled, source, twins }
    }

    /// A line that Jinja changed is sought between the nearest that it left alone.
    fn origin_of(&self, at: usize) -> Option<usize> {
        if let Some(twin) = *self.twins.get(at)? {
            return Some(twin);
        }
        let start = self.twins[..at].iter().rev().flatten().next().map_or(0, |twin| twin + 1);
        let end = self.twins[at..].iter().flatten().copied().find(|&twin| twin >= start);
        let likeness = |&origin: &usize| {
            let line = self.source[origin];
            let is_output = line.contains("{{") && !line.contains("config(");
            (shared_start(line, self.compiled[at]), is_output)
        };
        // Of equals, the last is taken, and so from the end the first.
        (start..end.unwrap_or(self.source.len())).rev().max_by_key(likeness)
    }
}

fn positions<'t>(lines: &[&'t str]) -> HashMap<&'t str, Vec<usize>> {
    let mut positions: HashMap<_, Vec<_>> = HashMap::default();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        positions.entry(line.trim()).or_default().push(at);
    }
    positions
}

/// How many characters two lines start with, after their indentation.
fn shared_start(one: &str, other: &str) -> usize {
    let pairs = one.trim_start().chars().zip(other.trim_start().chars());
    pairs.take_while(|(one, other)| one == other).count()
}

/// The column in `source`, if the lines are the same up to there.
fn same_column(compiled: &str, source: &str, column: usize) -> Option<u64> {
    let indentation = |line: &str| line.chars().take_while(|character| character.is_whitespace()).count();
    let within = column.checked_sub(indentation(compiled))?;
    (within <= shared_start(compiled, source)).then(|| (indentation(source) + within) as u64)
}
