//! Rules that rename datasets and jobs.

use std::fmt;
use std::str::FromStr;

use regex::Regex;
use serde::Deserialize;

use super::dataset::Dataset;
use crate::json::locate::LineCounter;
use crate::names::namespace::Namespace;

/// Aliases and rewrites for the names of datasets and jobs, parsed from the TOML that `--names` takes.
///
/// The text has `[[dataset]]` and `[[job]]` tables. Each matches by `namespace` or `namespace-pattern`, and
/// by `name` or `name-pattern`, and gives a `to-namespace` or a `to-name`. They apply in order, each to the
/// result of those before it.
///
/// ```
/// use sqllr_batch::import::openlineage::{EventImporter, NameRules};
///
/// let rules: NameRules = r#"
///     [[dataset]]
///     namespace = "postgres://replica"
///     to-namespace = "postgres://db"
/// "#.parse()?;
/// let importer = EventImporter::new().names(rules);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct NameRules(RulesFile);

/// Why a text is not a set of [`NameRules`]. The message names the line and column, or the number of the
/// rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameRulesError(String);

impl fmt::Display for NameRulesError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for NameRulesError {}

/// How OpenLineage names a job or a dataset.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NamespacedName {
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RulesFile {
    dataset: Vec<Rule>,
    job: Vec<Rule>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Rule {
    namespace: Option<String>,
    namespace_pattern: Option<NamePattern>,
    name: Option<String>,
    name_pattern: Option<NamePattern>,
    to_namespace: Option<String>,
    to_name: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
struct NamePattern(Regex);

impl TryFrom<String> for NamePattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Regex::new(&text).map(Self).map_err(|error| {
            // The lines before the last draw the pattern with a marker under it.
            let message = error.to_string();
            let cause = message.lines().last().unwrap_or_default();
            cause.replacen("error:", "not a pattern:", 1)
        })
    }
}

impl FromStr for NameRules {
    type Err = NameRulesError;

    fn from_str(text: &str) -> Result<Self, NameRulesError> {
        let mut file: RulesFile = toml::from_str(text).map_err(|error| {
            let offset = error.span().unwrap_or_default().start;
            let (line, column) = LineCounter::new(text.as_bytes()).advance_to(offset);
            NameRulesError(format!("line {line}, column {column}: {}", error.message()))
        })?;
        for (kind, rules) in [("dataset", &file.dataset), ("job", &file.job)] {
            for (number, rule) in (1..).zip(rules) {
                rule.check().map_err(|problem| NameRulesError(format!("{kind} rule {number} {problem}")))?;
            }
        }
        // A dataset's namespace is normalised before the rules see it.
        for namespace in file.dataset.iter_mut().filter_map(|rule| rule.namespace.as_mut()) {
            *namespace = Namespace::parse(namespace).with_path();
        }
        Ok(Self(file))
    }
}

impl NameRules {
    /// The namespace must be normalised, and stays so.
    ///
    /// A rule may also name it as `corrected`, which is what the user sees in documents.
    pub(super) fn rename_dataset(
        &self,
        mut dataset: NamespacedName,
        mut corrected: Option<&str>,
    ) -> NamespacedName {
        for rule in &self.0.dataset {
            let is_its_name = |exact: &str| {
                Dataset::is_same_name(&dataset.namespace, exact, &dataset.name)
                    || corrected
                        .is_some_and(|namespace| Dataset::is_same_name(namespace, exact, &dataset.name))
            };
            if rule.matches(&dataset, corrected, is_its_name) {
                rule.rewrite(&mut dataset);
                corrected = corrected.filter(|_| rule.to_namespace.is_none());
            }
            if rule.to_namespace.is_some() {
                dataset.namespace = Namespace::parse(&dataset.namespace).with_path();
            }
        }
        dataset
    }

    pub(super) fn renames_datasets(&self) -> bool {
        !self.0.dataset.is_empty()
    }

    pub(super) fn rename_job(&self, mut job: NamespacedName) -> NamespacedName {
        for rule in &self.0.job {
            if rule.matches(&job, None, |exact| exact == job.name) {
                rule.rewrite(&mut job);
            }
        }
        job
    }
}

impl Rule {
    fn check(&self) -> Result<(), &'static str> {
        if self.to_namespace.is_none() && self.to_name.is_none() {
            return Err("changes nothing: it needs to-namespace or to-name");
        }
        let tests_namespace = self.namespace.is_some() || self.namespace_pattern.is_some();
        let tests_name = self.name.is_some() || self.name_pattern.is_some();
        if !tests_namespace && !tests_name {
            return Err("would match everything: it needs namespace, name or a pattern");
        }
        let tests_namespace_twice = self.namespace.is_some() && self.namespace_pattern.is_some();
        let tests_name_twice = self.name.is_some() && self.name_pattern.is_some();
        if tests_namespace_twice || tests_name_twice {
            return Err("has both an exact text and a pattern for one part");
        }
        Ok(())
    }

    /// `is_its_name` tells whether the rule's exact `name` is a spelling of the subject's.
    fn matches(
        &self,
        subject: &NamespacedName,
        corrected: Option<&str>,
        is_its_name: impl FnOnce(&str) -> bool,
    ) -> bool {
        self.namespace
            .as_ref()
            .is_none_or(|exact| *exact == subject.namespace || Some(exact.as_str()) == corrected)
            && self.name.as_deref().is_none_or(is_its_name)
            && self.namespace_pattern.as_ref().is_none_or(|pattern| pattern.0.is_match(&subject.namespace))
            && self.name_pattern.as_ref().is_none_or(|pattern| pattern.0.is_match(&subject.name))
    }

    fn rewrite(&self, subject: &mut NamespacedName) {
        if let Some(replacement) = &self.to_namespace {
            subject.namespace = replace(&subject.namespace, self.namespace_pattern.as_ref(), replacement);
        }
        if let Some(replacement) = &self.to_name {
            subject.name = replace(&subject.name, self.name_pattern.as_ref(), replacement);
        }
    }
}

/// Replaces each match of the pattern, or without one the whole text.
fn replace(text: &str, pattern: Option<&NamePattern>, replacement: &str) -> String {
    match pattern {
        Some(pattern) => pattern.0.replace_all(text, replacement).into_owned(),
        None => replacement.to_owned(),
    }
}
