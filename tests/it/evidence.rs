//! `--evidence`: the places that cause an edge.
#![cfg(feature = "sql")]

use serde_json::{Value, json};
use sqllr_batch::graph::{EvidenceOptions, Graph};
use sqllr_batch::import::sql::{SqlImporter, SqlScript};

use crate::support::command::Run;
use crate::support::*;

const LOWER: &str = "-- für alle\nCREATE TABLE b AS\nSELECT lower(x) y FROM a";

fn imported(sql: &str, options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("w/q.sql", sql).run(&format!("import sql w -o out --dialect postgres {options}")).exits(0);
    sandbox
}

fn edge<'r>(run: &'r Run, kind: &str, source_column: &str) -> &'r Value {
    let mut edges = run.of_type("edge").into_iter();
    edges.find(|edge| edge["kind"] == kind && edge["sourceColumn"] == source_column).unwrap()
}

fn lines(edge: &Value) -> Vec<u64> {
    list(&edge["evidence"]).iter().map(|place| place["line"].as_u64().unwrap()).collect()
}

#[test]
fn the_text_is_embedded_or_found_and_never_taken_from_a_changed_file() {
    let with_text = json!([{"unit": "w:q.sql", "line": 3, "text": "lower(x) y"}]);
    let without_text = json!([{"unit": "w:q.sql", "line": 3}]);
    for command in ["export edges out", "trace a.x out"] {
        let run = |sandbox: &Sandbox, flags: &str| sandbox.run(&format!("{command} {flags}")).exits(0);
        let evidence = |run: Run| edge(&run, "DIRECT", "x")["evidence"].clone();
        assert_eq!(evidence(run(&imported(LOWER, "--embed-source"), "--evidence")), with_text);
        let sandbox = imported(LOWER, "");
        assert_eq!(evidence(run(&sandbox, "")), Value::Null);
        assert_eq!(evidence(run(&sandbox, "--evidence")), without_text);
        assert_eq!(evidence(run(&sandbox, "--evidence --source w=w")), with_text);
        run(&sandbox, "--evidence --source w=w --format human").says("w:q.sql:3  lower(x) y");
        sandbox.write("w/q.sql", LOWER.replace("lower", "upper"));
        assert_eq!(evidence(run(&sandbox, "--evidence --source w=w").says("another version")), without_text);
        sandbox.run(&format!("{command} --source w=w")).exits(2).says("--evidence");
    }
}

#[test]
fn an_edge_through_temporary_tables_has_its_own_steps_and_no_others() {
    let sql = "CREATE TEMP TABLE t AS SELECT
        x + 1 AS v,
        x + 2 AS idle FROM a;
        INSERT INTO t (v) SELECT CASE WHEN x > 0 THEN 1 END FROM a;
        INSERT INTO t (v) SELECT z FROM a;
        INSERT INTO t (v) SELECT v * 2 FROM t;
        CREATE TABLE b AS SELECT sum(v) AS y FROM t";
    let run = imported(sql, "").run("export edges out --evidence").exits(0);
    assert_eq!(lines(edge(&run, "DIRECT", "x")), [2, 6, 7]);
    assert_eq!(lines(edge(&run, "INDIRECT", "x")), [4, 6, 7]);
    assert_eq!(lines(edge(&run, "DIRECT", "z")), [5, 6, 7]);
}

#[test]
fn both_sides_of_a_difference_have_their_own_text() {
    let sandbox = imported(LOWER, "");
    sandbox.write("new/q.sql", "CREATE TABLE b AS SELECT max(x) y FROM a");
    sandbox.run("import sql new --namespace w -o later --dialect postgres").exits(0);
    let command = "diff out later --evidence --source w=new --source w=w";
    let run = sandbox.run(command).exits(1);
    let changed = edge(&run, "DIRECT", "x");
    assert_eq!(changed["oldEvidence"], json!([{"unit": "w:q.sql", "line": 3, "text": "lower(x) y"}]));
    assert_eq!(changed["evidence"], json!([{"unit": "w:q.sql", "line": 1, "text": "max(x) y"}]));
    sandbox.run(&format!("{command} --format human")).says("was w:q.sql:3  lower(x) y").says(":1  max(x) y");
}

#[test]
fn csv_has_a_line_for_each_place_and_repeated_documents_add_none() {
    let sandbox =
        imported("INSERT INTO b (y) SELECT x +\n 1 FROM a;\nINSERT INTO b (y) SELECT -x FROM a", "");
    sandbox.run("export edges out out --evidence --source w=w -o edges.csv").exits(0);
    let bytes = sandbox.read("edges.csv");
    let mut table = csv::Reader::from_reader(&bytes[..]);
    assert_eq!(table.headers().unwrap().iter().next_back(), Some("evidence"));
    let direct = table.records().map(Result::unwrap).find(|row| &row[0] == "DIRECT").unwrap();
    assert_eq!(direct.iter().next_back(), Some("w:q.sql:1  x + 1\nw:q.sql:3  -x"));
}

#[test]
fn the_edges_of_a_statement_share_its_text() {
    let statement = "INSERT INTO b (p, q)\nSELECT 'é' || x, -z FROM a";
    let importer = SqlImporter::new("postgres".parse().unwrap()).embed_source();
    let report = importer.import([SqlScript::new("w", "q.sql", format!("COMMIT;\n{statement}"))]).unwrap();
    let documents = [&report.documents[0].document];
    assert!(Graph::new(documents).edges().iter().all(|edge| edge.evidence().is_empty()));
    let graph = Graph::with_evidence(documents, &EvidenceOptions::new());
    let evidence: Vec<_> = graph.edges().iter().flat_map(|edge| edge.evidence()).collect();
    let marked: Vec<_> = evidence.iter().map(|each| &statement[each.span_in_statement().unwrap()]).collect();
    assert_eq!(marked, ["a", "'é' || x", "-z"]);
    for each in &evidence {
        assert_eq!((each.statement_text(), each.statement_line()), (Some(statement), 2));
        assert!(std::ptr::eq(each.statement_text().unwrap(), evidence[0].statement_text().unwrap()));
    }
}
