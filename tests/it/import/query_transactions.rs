//! `import queries`: what a rollback takes back.

use serde_json::json;

use crate::support::events::lines;
use crate::support::queries::*;
use crate::support::*;

/// A single letter stands for a load of the table with that name.
fn statements(script: &str) -> Vec<String> {
    let statement = |text: &str| match text.len() {
        1 => format!("insert into s.{text} (x) select x from s.src"),
        _ => text.to_owned(),
    };
    script.split(", ").map(|row| row.split("; ").map(statement).collect::<Vec<_>>().join("; ")).collect()
}

fn of_one_session(texts: &[String]) -> Vec<Row<'_>> {
    texts.iter().zip(0..).map(|(text, minute)| (1, minute, text.as_str())).collect()
}

/// The letters of the tables that are loaded.
fn loaded(sandbox: &Sandbox) -> String {
    if documents(sandbox).is_empty() {
        return String::new();
    }
    pairs(sandbox).iter().map(|pair| pair.to_lowercase().chars().nth_back(2).unwrap()).collect()
}

#[test]
fn a_rollback_takes_back_its_transaction_and_no_more() {
    for (dialect, script, expected) in [
        ("postgres", "a, begin, b, rollback, c", "ac"),
        ("postgres", "begin, a, commit, b, rollback", "ab"),
        ("postgres", "begin, a", "a"),
        ("postgres", "start transaction read write, a, abort", ""),
        ("postgres", "begin, a, savepoint p, b, savepoint q, c, rollback to savepoint p, d, commit", "ad"),
        ("postgres", "begin, a, rollback to unseen, commit", "a"),
        ("postgres", "begin, a, commit and chain, b, rollback", "a"),
        ("postgres", "begin, savepoint p, a, savepoint p, b, release p, rollback to p, c, commit", "c"),
        ("postgres", "begin, savepoint p, set search_path = x, rollback to p, a, commit", "a"),
        ("postgres", "begin; a; rollback, b", "b"),
        ("postgres", "begin, a; commit, b, rollback", "ab"),
        ("postgres", "begin, a, rollback; b", "ab"),
        ("postgres", "begin, a, create table s.t (x int), rollback", ""),
        ("snowflake", "begin, a, create table s.t (x int), b, rollback", "ab"),
        ("snowflake", "begin, a, rollback, b", "b"),
        ("mysql", "start transaction, a, truncate table s.t, rollback", "a"),
        ("mssql", "begin tran, a, save tran p, b, rollback tran p, commit tran", "a"),
        ("bigquery", "begin transaction, a, rollback transaction, b", "b"),
    ] {
        let texts = statements(script);
        let sandbox = Sandbox::new();
        let run = import(&sandbox, &of_one_session(&texts), &format!("--dialect {dialect}"));
        assert_eq!(loaded(&sandbox), expected, "{dialect}: {script}");
        assert_eq!(run.counts(["rows", "findings"]), [texts.len() as u64, 0], "{dialect}: {script}");
    }
}

#[test]
fn definitions_and_settings_are_rolled_back_and_other_sessions_are_not() {
    let rows = [
        (1, 1, "create table s.t (a int)"),
        (1, 2, "begin"),
        (1, 3, "alter table s.t add column b int"),
        (1, 4, "set search_path to other"),
        (2, 5, "insert into kept (a) select a from s.t"),
        (1, 6, "rollback"),
        (1, 7, "create table u as select * from s.t"),
    ];
    let sandbox = Sandbox::new();
    let run = import(&sandbox, &rows, "--default-schema s");
    assert_eq!(pairs(&sandbox), ["s.t:a -> s.kept:a", "s.t:a -> s.u:a"]);
    assert_eq!(run.of_type("summary")[0]["skippedBecause"]["rolledBack"], 2);
}

#[test]
fn nothing_is_taken_back_if_the_order_is_not_known() {
    let load = &statements("a")[0];
    for rows in [
        [(1, 1, "begin"), (1, 2, "rollback"), (1, 2, load), (2, 3, "commit")],
        [(1, 1, load), (1, 1, "begin"), (1, 2, "rollback"), (2, 3, "commit")],
        [(1, 1, "begin"), (1, 2, load), (1, 3, "commit"), (1, 3, "ROLLBACK")],
    ] {
        let sandbox = imported(&rows, "");
        assert_eq!(loaded(&sandbox), "a", "{rows:?}");
        import(&sandbox, &[(3, 9, "commit")], "");
        assert_eq!(loaded(&sandbox), "a", "{rows:?}");
    }
}

#[test]
fn a_transaction_may_span_imports() {
    let texts = statements("a, a, begin, b, commit, begin, a, c, rollback, d, rollback, begin, commit");
    assert_cuts_do_not_matter(&of_one_session(&texts), "");
}

#[test]
fn after_an_error_of_postgres_a_commit_rolls_back() {
    for (script, expected) in [
        ("begin, a, ERROR, commit, b", "b"),
        ("begin, a, ERROR", ""),
        ("begin, a, savepoint p, ERROR, rollback to p; b, commit", "ab"),
        ("begin, a, commit, ERROR OF commit, b", "b"),
        ("a, ERROR, begin, b, commit", "ab"),
        ("begin, a, savepoint p, b, ERROR, rollback to p, c, commit", "ac"),
    ] {
        let row = |(text, number): (String, u32)| {
            let severity = if text.starts_with("ERROR") { "ERROR" } else { "LOG" };
            json!({"timestamp": "2026-01-31 14:00:00 UTC", "session_id": "697e0ae0.1", "line_num": number,
                "error_severity": severity, "message": format!("statement: {text}"),
                "statement": text.strip_prefix("ERROR OF ")})
        };
        let rows: Vec<_> = statements(script).into_iter().zip(1..).map(row).collect();
        let sandbox = Sandbox::new();
        sandbox.write("log.json", lines(&rows));
        let run = sandbox.run("import queries log.json -o state --dialect postgres").exits(0);
        assert_eq!(
            (loaded(&sandbox).as_str(), run.counts(["rows"])),
            (expected, [rows.len() as u64]),
            "{script}"
        );
    }
}

#[test]
fn a_request_that_fails_after_its_commit_is_reported() {
    let text = &statements("begin; a; commit; select 1/0")[0];
    let row = |severity| {
        json!({"timestamp": "2026-01-31 14:00:00 UTC", "session_id": "697e0ae0.1", "line_num": 1,
            "error_severity": severity, "message": format!("statement: {text}"), "statement": text})
    };
    let sandbox = Sandbox::new();
    let run = sandbox
        .write("log.json", lines(&["LOG", "ERROR"].map(row)))
        .run("import queries log.json -o state --dialect postgres");
    assert_eq!(run.exits(0).members("finding", "code"), ["IMPORT_QUERY_CUT_OFF"]);
    assert_eq!(sandbox.run("unused state").counts(["unanalysedStatements"]), [1]);
}

#[test]
fn a_table_or_a_search_path_may_end_with_its_transaction() {
    let rows = [
        (1, 1, "create table s.t (x int)"),
        (1, 2, "SELECT pg_catalog.set_config('search_path', 's', false);"),
        (2, 2, "SELECT pg_catalog.set_config('app.password', 'hunter2', false);"),
        (1, 3, "begin"),
        (1, 4, "select set_config('search_path', 'other', true)"),
        (1, 5, "create temp table t on commit drop as select x from src"),
        (1, 6, "insert into a (x) select x from t"),
        (1, 7, "commit"),
        (1, 8, "insert into b (x) select x from t"),
    ];
    let sandbox = imported(&rows, "--keep-reads --embed-source");
    assert_eq!(pairs(&sandbox), ["other.src:x -> other.a:x", "s.t:x -> s.b:x"]);
    assert!(!stored_text(&sandbox).contains("hunter2"));
    assert_cuts_do_not_matter(&rows[3..], "");
}
