//! Runs the files in `sql_cases/`, whose README gives their form.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use sqllr_batch::document::Proof;
use sqllr_batch::graph::{Edge, Graph, Vertex};
use sqllr_batch::import::sql::{SqlImporter, SqlScript};
use sqllr_batch::{Document, FactKind, Validator};

use crate::support::*;

const CATALOG: &str =
    "CREATE TABLE a (id int, x int, y int); CREATE TABLE b (id int, z int); CREATE TABLE t (id int, v int);";

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[test]
fn each_case_gives_its_edges_and_diagnostics() {
    let folder = project("tests/it/import/sql_cases");
    let mut cases = files_below(&folder);
    cases.retain(|path| !path.ends_with("README.md"));
    assert!(!cases.is_empty());
    let failure = |path: &std::path::PathBuf| {
        let outcome = std::panic::catch_unwind(|| check(path)).unwrap_or_else(|_| Err("it panicked".into()));
        outcome.err().map(|error| format!("{}: {error}", path.strip_prefix(&folder).unwrap().display()))
    };
    let failures: Vec<String> = cases.par_iter().filter_map(failure).collect();
    assert!(
        failures.is_empty(),
        "{} of {} cases fail:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

fn check(path: &Path) -> Outcome<()> {
    let case = std::fs::read_to_string(path)?.replace("\r\n", "\n");
    let (sql, expected) = case.split_once("\n-- expect:").ok_or("it has no line `-- expect:`")?;
    let dialect = path.parent().and_then(Path::file_name).unwrap().to_string_lossy();
    let documents = import(sql, &dialect)?;

    let diagnostics = || documents.iter().flat_map(Document::diagnostics);
    let mut found: BTreeSet<String> = Graph::new(&documents).edges().into_iter().map(line_of).collect();
    found.extend(diagnostics().map(|diagnostic| diagnostic.code().to_owned()));
    let expected: BTreeSet<String> = expected.lines().flat_map(expected_lines).collect();
    if found == expected {
        return Ok(());
    }
    let mut report = String::new();
    report.extend(expected.difference(&found).map(|line| format!("\n  missing  {line}")));
    report.extend(found.difference(&expected).map(|line| format!("\n  extra    {line}")));
    report.extend(diagnostics().map(|diagnostic| format!("\n  it says  {}", diagnostic.message())));
    Err(report.into())
}

pub(super) fn import(sql: &str, dialect: &str) -> Outcome<Vec<Document>> {
    let mut importer = SqlImporter::new(dialect.parse()?).embed_source();
    let catalog = sql.lines().find_map(|line| line.strip_prefix("-- catalog: ")).unwrap_or(CATALOG);
    if catalog != "none" {
        importer = importer.catalog_ddl("catalog", catalog);
    }
    let report = importer.import(sql.split("\n-- next file\n").enumerate().map(script))?;
    if let Some(unread) = report.catalog_findings.first() {
        return Err(format!("its catalog has {:?}", unread.findings).into());
    }
    // This holds every span to the embedded text.
    let validator = Validator::new().require_sources(true);
    report.documents.iter().map(|each| Ok(Document::parse_with(each.as_ref(), &validator)?)).collect()
}

fn script((number, text): (usize, &str)) -> SqlScript {
    let name = text.lines().find_map(|line| line.strip_prefix("-- name: "));
    SqlScript::new("case", name.map_or_else(|| format!("{number}.sql"), str::to_owned), text)
}

pub(super) fn line_of(edge: Edge<'_>) -> String {
    let name = |vertex: Vertex<'_>| match vertex.column_name() {
        Some(column) => format!("{}:{column}", vertex.table_name()),
        None => vertex.table_name(),
    };
    let mut words = vec![name(edge.source()), ">".to_owned(), name(edge.target())];
    if edge.kind() == FactKind::Depends {
        words.push("DEPENDS".to_owned());
    } else {
        words.extend(edge.roles().iter().map(|role| role.as_str().to_owned()));
    }
    if edge.proof() != Proof::Proven {
        words.push("?".to_owned());
    }
    words.join(" ")
}

/// `o < a b` is short for two lines.
fn expected_lines(line: &str) -> Vec<String> {
    let line = line.trim_start_matches('-').trim();
    match line.split_once(" < ") {
        Some((target, sources)) => {
            sources.split(' ').map(|source| format!("{source} > {target} DEPENDS")).collect()
        }
        None if line.is_empty() => Vec::new(),
        None => vec![line.to_owned()],
    }
}
