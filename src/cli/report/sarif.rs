//! Findings as one log of SARIF 2.1.0, with all that GitHub's code scanning asks of it.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};
use sqllr_batch::Code;
use sqllr_batch::export::json_line;

use super::annotation::{Annotation, Severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// GitHub refuses a log with more.
const MOST_RESULTS: usize = 25_000;

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Default)]
pub(super) struct SarifLog {
    errors: Vec<Annotation>,
    warnings: Vec<Annotation>,
    findings: usize,
    notifications: Vec<Value>,
}

impl SarifLog {
    pub(super) fn add(&mut self, annotation: Annotation) {
        self.findings += 1;
        let kept = if annotation.code.is_error() { &mut self.errors } else { &mut self.warnings };
        if kept.len() < MOST_RESULTS {
            kept.push(annotation);
        }
    }

    /// Notes something about the run as a whole.
    pub(super) fn notify(&mut self, severity: Severity, text: &str) {
        self.notifications.push(json!({"level": severity.as_str(), "message": message(text)}));
    }

    /// What to tell the user if not all findings fit.
    pub(super) fn omission(&self) -> Option<String> {
        let omitted = self.findings.checked_sub(MOST_RESULTS).filter(|&count| count > 0)?;
        Some(format!(
            "a SARIF log holds {MOST_RESULTS} findings, so it leaves out {omitted}; --format ndjson has them all"
        ))
    }

    pub(super) fn to_json(&self, was_done: bool) -> io::Result<Vec<u8>> {
        let mut codes = IndexSet::new();
        let annotations = self.errors.iter().chain(&self.warnings).take(MOST_RESULTS);
        let results: Vec<_> = annotations.map(|each| result(each, codes.insert_full(each.code).0)).collect();
        let rules: Vec<_> = codes.into_iter().map(rule).collect();
        let log = json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "sqllr-batch", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
                "invocations": [{"executionSuccessful": was_done, "toolExecutionNotifications": self.notifications}],
                "columnKind": "unicodeCodePoints",
                "results": results,
            }],
        });
        let mut out = Vec::new();
        json_line(&log, &mut out)?;
        Ok(out)
    }
}

fn rule(code: Code) -> Value {
    json!({
        "id": code.as_str(),
        "shortDescription": message(&code.as_str().replace('_', " ").to_lowercase()),
        "fullDescription": message(&format!("The rule: {} {}", code.rule(), code.why())),
        "help": message(code.advice()),
        "defaultConfiguration": {"level": code.severity()},
    })
}

fn result(annotation: &Annotation, rule_index: usize) -> Value {
    // GitHub wants a whole region, also for a finding about a whole file.
    let line = annotation.line.unwrap_or(1);
    let (start, end) = annotation.columns.unwrap_or((1, 1));
    let text = match annotation.diagnostic {
        Some(diagnostic) => format!("{}\n{diagnostic}: {}", annotation.message, diagnostic.advice()),
        None => annotation.message.clone(),
    };
    json!({
        "ruleId": annotation.code.as_str(),
        "ruleIndex": rule_index,
        "level": annotation.severity().as_str(),
        "message": message(&text),
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&annotation.file)},
            "region": {"startLine": line, "startColumn": start, "endLine": line, "endColumn": end},
        }}],
    })
}

/// In SARIF, `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({"text": text})
}

fn uri(file: &Path) -> String {
    let scheme = if file.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", percent_encode(file.as_os_str().as_bytes(), ESCAPED_IN_PATHS))
}
