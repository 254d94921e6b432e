//! `unused`, and the document in which an import lists its catalog.
#![cfg(feature = "sql")]

use serde_json::json;

use crate::support::command::Run;
use crate::support::events::*;
use crate::support::*;

const SCHEMA: &str = "CREATE TABLE raw.t (a int, b int)";
const IMPORT: &str = "import sql w -o out --dialect postgres --catalog c.sql";

/// The names within `raw`, each with the reason why it may be read.
fn listed(run: &Run) -> Vec<String> {
    let describe = |record: &serde_json::Value| {
        let name = text(&record["table"]).strip_prefix("raw.")?.to_owned();
        let name = record["column"].as_str().map_or(name.clone(), |column| format!("{name}.{column}"));
        Some(record["reason"].as_str().map_or(name.clone(), |reason| format!("{name}? {reason}")))
    };
    run.of_type("unused").into_iter().filter_map(describe).collect()
}

fn imported(sql: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("c.sql", SCHEMA).write("w/q.sql", sql).run(IMPORT).exits(0);
    sandbox
}

fn unused_after(sql: &str) -> Vec<String> {
    listed(&imported(sql).run("unused out").exits(0))
}

#[test]
fn any_use_of_a_column_is_a_read() {
    for sql in [
        "SELECT a FROM raw.t",
        "INSERT INTO o SELECT 1 FROM raw.t WHERE a > 0",
        "SELECT 1 FROM raw.t JOIN (SELECT 1 AS a) u USING (a)",
        "SELECT 1 FROM raw.t ORDER BY a",
        "SELECT count(*) FROM raw.t GROUP BY a",
        "WITH idle AS (SELECT a FROM raw.t) SELECT 1",
        "SELECT 1 FROM (SELECT DISTINCT a FROM raw.t) d",
        "CREATE TEMP TABLE idle AS SELECT a FROM raw.t",
        "DELETE FROM raw.t WHERE a = 1",
        "UPDATE raw.t SET b = a",
        "DO $$ BEGIN IF EXISTS (SELECT 1 FROM raw.t WHERE a = 1) THEN RAISE NOTICE 'x'; END IF; END $$",
        "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS $$ SELECT max(a) FROM raw.t $$",
    ] {
        assert_eq!(unused_after(sql), ["t.b"], "{sql}");
    }
    for sql in ["SELECT * FROM raw.t", "SELECT to_json(t) FROM raw.t", "COPY raw.t TO '/x.csv'"] {
        assert_eq!(unused_after(sql), [""; 0], "{sql}");
    }
    assert_eq!(unused_after("SELECT count(*) FROM raw.t"), ["t.a", "t.b"]);
    for sql in ["SELECT 1", "INSERT INTO raw.t VALUES (1, 2)", "TRUNCATE raw.t"] {
        assert_eq!(unused_after(sql), ["t", "t.a", "t.b"], "{sql}");
    }
}

#[test]
fn a_struct_is_read_with_its_field_and_a_field_with_its_struct() {
    let sandbox = Sandbox::new();
    let sql = "CREATE TABLE raw.t (p STRUCT<x INT64>, q STRUCT<x INT64>, r STRUCT<x INT64>);
        UPDATE raw.t SET q.x = 1, r.x = 2 WHERE true;
        SELECT p.x, q FROM raw.t";
    sandbox.write("w/q.sql", sql).run("import sql w -o out --dialect bigquery").exits(0);
    assert_eq!(listed(&sandbox.run("unused out").exits(0)), ["t.r"]);
}

#[test]
fn what_a_gap_or_another_name_may_hide_is_marked() {
    let hidden = ["t? SIMILAR_NAME", "t.a? SIMILAR_NAME", "t.b"];
    assert_eq!(unused_after("SELECT a FROM shop.raw.t"), hidden);
    assert_eq!(unused_after("SELECT a FROM ${db}.t"), hidden);
    assert_eq!(unused_after("SELECT a FROM other.t"), ["t", "t.a", "t.b"]);

    let sandbox = imported("SELECT a FROM raw.t");
    sandbox.write("v/star.sql", "\nCREATE TABLE o AS SELECT * FROM raw.t");
    sandbox.run("import sql v -o stars --dialect postgres").exits(0);
    assert_eq!(listed(&sandbox.run("unused out stars").exits(0)), ["t.b? UNKNOWN_COLUMNS"]);
    sandbox.run("unused out stars --format human").says("b  ? may be read by v:star.sql:2");
}

#[test]
fn a_job_may_filter_on_columns_that_it_does_not_report() {
    let copy = |from: &str, to: &str, columns: &[&str]| {
        let input = |name: &str| json!({"inputFields": [field(from, name, &["DIRECT/IDENTITY"])]});
        let fields: serde_json::Map<_, _> =
            columns.iter().map(|&name| (name.to_owned(), input(name))).collect();
        let output = with_facets(to, json!({"columnLineage": {"fields": fields}}));
        let mut event = complete(&[dataset(from)], &[output]);
        event["job"]["name"] = to.into();
        format!("{event}\n")
    };
    let sandbox = Sandbox::new();
    sandbox.write("events.ndjson", copy("s", "t", &["a", "b"]) + &copy("t", "o", &["a"]));
    sandbox.run("import openlineage events.ndjson -o out").exits(0);
    let run = sandbox.run("unused out").exits(0);
    let marked: Vec<_> = run.of_type("unused").into_iter().filter(|each| each["mayBeRead"] == true).collect();
    let [marked] = marked[..] else { panic!("{marked:?}") };
    assert_eq!([&marked["column"], &marked["reason"]], ["b", "REPORTED_READ"]);
}

#[test]
fn statements_that_were_not_analysed_are_counted_and_named() {
    let sandbox = imported("SELECT a FROM raw.t;\nSELECT b FROM FROM (");
    let run = sandbox.run("unused out").exits(0);
    assert_eq!(run.counts(["unusedTables", "unusedColumns", "unanalysedStatements"]), [0, 1, 1]);
    sandbox.run("unused out --format human").says("w:q.sql:2 was not analysed at all");
}

#[test]
fn a_trace_calls_a_column_of_the_catalog_unused_and_prefers_names_with_lineage() {
    let sandbox = imported("CREATE TABLE mart.u AS SELECT a AS b FROM raw.t");
    assert_eq!(listed(&sandbox.run("trace raw.t.b out").exits(0)), ["t.b"]);
    sandbox.run("trace raw.t.b out --format human").exits(0).says("unused");
    sandbox.run("trace raw.t.c out").exits(2);
    assert_eq!(sandbox.run("trace b out --upstream").exits(0).members("edge", "target"), ["mart.u"]);
}

#[test]
fn a_trace_tells_of_a_read_that_gives_no_edge() {
    let sandbox = imported("CREATE TABLE mart.u AS SELECT a FROM (SELECT a, b FROM raw.t) AS both_columns");
    let is_told = |name| {
        let run = sandbox.run(&format!("trace {name} out")).exits(0);
        run.of_type("summary")[0]["readWithoutEdge"] == true
    };
    assert_eq!(["raw.t.a", "raw.t.b", "mart.u.a"].map(is_told), [false, true, false]);
}

#[test]
fn the_listing_follows_the_catalog_through_imports_and_merges() {
    let sandbox = imported("SELECT a FROM raw.t");
    let changes = |run: Run| run.exits(0).members("catalog", "change");
    assert_eq!(changes(sandbox.run(IMPORT)), [""; 0]);
    sandbox.run("merge out -o first.json").exits(0);

    sandbox.write("c.sql", format!("{SCHEMA}; CREATE TABLE raw.\"Old.U\" (\"X y\" int)"));
    let run = sandbox.run(IMPORT);
    assert_eq!(run.counts(["documents", "unchanged", "replaced", "outputBytes"]), [1, 1, 0, 0]);
    assert_eq!(changes(run), ["replaced"]);
    let with_more = ["\"Old.U\"", "\"Old.U\".X y", "t.b"];
    assert_eq!(listed(&sandbox.run("unused out")), with_more);
    sandbox.run("merge first.json out -o second.json --supersede").exits(0);
    sandbox.run("merge second.json -o parts --split-size 1KB").exits(0);
    assert_eq!(listed(&sandbox.run("unused parts")), with_more);
    sandbox.run("merge second.json first.json -o third.json --supersede").exits(0);
    assert_eq!(listed(&sandbox.run("unused third.json")), ["t.b"]);

    assert_eq!(changes(sandbox.run("import sql w -o out --dialect postgres")), ["retired"]);
    assert_eq!(sandbox.snapshot("out").len(), 1);
}

#[test]
fn the_listing_of_a_dump_has_the_ids_that_sql_gives_in_every_kind_of_dialect() {
    for (dialect, table) in [
        ("snowflake", "RAW,T,A\nRAW,T,B"),
        ("bigquery", "RAW,T,A\nRAW,T,b"),
        ("mssql", "Raw,t,A\nRaw,t,B"),
        ("postgres", "raw,t,a\nraw,t,b"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("c.csv", format!("table_schema,table_name,column_name\n{table}"));
        sandbox.write("w/q.sql", "SELECT a FROM RAW.T");
        sandbox
            .run(&format!("import sql w -o out --dialect {dialect} --catalog c.csv --instance dw"))
            .exits(0);
        let columns = sandbox.run("unused out").exits(0).members("unused", "column");
        assert_eq!(columns.concat().to_lowercase(), "b", "{dialect}");
    }
}
