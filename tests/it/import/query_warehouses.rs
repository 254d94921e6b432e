//! `import queries`: what one warehouse's log leaves unsaid, or says twice.

use serde_json::{Value, json};

use crate::support::command::Run;
use crate::support::events::lines;
use crate::support::queries::*;
use crate::support::*;

/// Gives each row a later time than the one before it.
fn import_rows(sandbox: &Sandbox, dialect: &str, mut rows: Vec<Value>) -> Run {
    for (row, second) in rows.iter_mut().zip(0..) {
        row["start_time"] = (1_769_868_000 + second).into();
    }
    sandbox.write("log.ndjson", lines(&rows));
    sandbox.run(&format!("import queries log.ndjson -o state --dialect {dialect} --embed-source")).exits(0)
}

/// A job in the project `p`.
fn job(query: &str, kind: &str, destination: &str) -> Value {
    let mut job =
        json!({"job_id": "j", "project_id": "p", "state": "DONE", "query": query, "statement_type": kind});
    if let [project, dataset, table] = destination.split('.').collect::<Vec<_>>()[..] {
        job["destination_table"] = json!({"project_id": project, "dataset_id": dataset, "table_id": table});
    }
    job
}

#[test]
fn the_destination_of_a_job_completes_its_text() {
    for (query, kind, expected) in [
        (
            "create temp function f(x int64) as (x + 1); select f(a) as a from s.src",
            "SELECT",
            "p.s.src:a -> q.d.t:a",
        ),
        ("insert into t (a) select a from src", "INSERT", "q.d.src:a -> q.d.t:a"),
        ("create table `d.t` as select a from s.src", "CREATE_TABLE_AS_SELECT", "q.s.src:a -> q.d.t:a"),
        ("insert q.d.t (a) select a from s.src", "INSERT", "p.s.src:a -> q.d.t:a"),
    ] {
        let sandbox = Sandbox::new();
        import_rows(&sandbox, "bigquery", vec![job(query, kind, "q.d.t")]);
        assert_eq!(pairs(&sandbox), [expected], "{query}");
    }
}

#[test]
fn a_partition_without_a_date_belongs_to_its_table() {
    let sandbox = Sandbox::new();
    import_rows(&sandbox, "bigquery", vec![job("select a from s.src", "SELECT", "p.s.t$__NULL__")]);
    assert_eq!(pairs(&sandbox), ["p.s.src:a -> p.s.t:a"]);
}

#[test]
fn a_destination_may_have_more_columns_and_a_cached_result_does_not_last() {
    for (first, second) in [("p.s.t", "s.t"), ("p._8f1c.anon9d", "`p._8f1c.anon9d`")] {
        let rows = vec![
            job("select a from s.src", "SELECT", first),
            job(&format!("select * from {second}"), "SELECT", "p.s.u"),
        ];
        assert_eq!(
            import_rows(&Sandbox::new(), "bigquery", rows).counts(["partialStatements"]),
            [1],
            "{first}"
        );
    }
}

#[test]
fn the_variable_of_a_script_is_no_column() {
    let insert = "insert s.t (a, b) select a, cutoff from s.src";
    for (value, partial) in [("1", 0), ("(select max(b) from s.other)", 1)] {
        let script = job(&format!("begin declare cutoff int64 default {value}; {insert}; end"), "SCRIPT", "");
        let mut child = job(insert, "INSERT", "p.s.t");
        child["parent_job_id"] = script["job_id"].clone();
        let sandbox = Sandbox::new();
        let run = import_rows(&sandbox, "bigquery", vec![script, child]);
        assert_eq!(pairs(&sandbox), ["p.s.src:a -> p.s.t:a"]);
        assert_eq!(run.counts(["rows", "used", "partialStatements"]), [2, 1, partial], "{value}");
    }
}

#[test]
fn the_variable_of_a_session_is_no_column_and_its_sources_are_a_gap() {
    for (dialect, setting, name, partial) in [
        ("databricks", "declare variable v int default 1", "v", 0),
        ("databricks", "declare variable v int default (select max(b) from s.other)", "v", 1),
        ("mysql", "set @v = 1", "@v", 0),
        ("mysql", "select max(b) into @v from s.other", "@v", 1),
        ("mysql", "set @v = (select max(b) from s.other where ...", "@v", 1),
        ("mysql", "select @v := max(b) from s.other", "@v", 2),
        ("databricks", "declare variable v int default 1", "session.v", 0),
        ("snowflake", "set v = (select max(b) from s.other)", "$v", 1),
    ] {
        let insert = format!("insert into s.t (a) select {name} from s.src");
        let rows = [(1, 1, setting), (1, 2, "use s"), (1, 3, &insert)];
        let options = format!("--dialect {dialect}");
        let sandbox = Sandbox::new();
        assert_eq!(import(&sandbox, &rows, &options).counts(["partialStatements"]), [partial], "{setting}");
        assert!(pairs(&sandbox).iter().all(|pair| !pair.to_lowercase().contains("src:")), "{setting}");
        assert_cuts_do_not_matter(&rows, &options);
    }
}

#[test]
fn a_dropped_variable_hides_no_column() {
    let rows = [
        (1, 1, "declare variable v int default 1"),
        (1, 2, "drop temporary variable v"),
        (1, 3, "insert into s.t (a) select v from s.src"),
    ];
    assert_eq!(pairs(&imported(&rows, "--dialect databricks")), ["s.src:v -> s.t:a"]);
}

#[test]
fn a_request_with_several_statements_counts_once() {
    let row = |(query, kind)| json!({"query_text": query, "query_type": kind, "execution_status": "SUCCESS"});
    let rows = [
        ("create table a (x int)", "CREATE_TABLE"),
        ("create table b (y int)", "CREATE_TABLE"),
        ("alter table a swap with b; select 1", "MULTI_STATEMENT"),
        ("alter table a swap with b", "RENAME_TABLE"),
        ("create table c as select * from a", "CREATE_TABLE_AS_SELECT"),
    ];
    let sandbox = Sandbox::new();
    import_rows(&sandbox, "snowflake", rows.map(row).into());
    assert_eq!(pairs(&sandbox), ["A:X -> B:X", "A:Y -> C:Y", "B:Y -> A:Y"]);
}

#[test]
fn the_python_of_a_notebook_is_a_gap_and_is_not_stored() {
    let cells = [
        "# don't rerun\nspark.table('s.u').filter(col('pw') == 'hunter2')\n# it's done",
        "display(df) # token hunter2",
        "from secrets import hunter2",
        "table = hunter2",
        "# don't share\npw = 'log into hunter2'",
    ];
    let sandbox = Sandbox::new();
    let mut rows = cells.map(|cell| (1, 1, cell)).to_vec();
    rows.extend([
        (1, 2, "set catalog c"),
        (1, 3, "with _a as (select `#` from s.src) insert into s.t (a) select * from _a"),
    ]);
    let run = import(&sandbox, &rows, "--dialect databricks --embed-source");
    assert_eq!(pairs(&sandbox), ["c.s.src:# -> c.s.t:a"]);
    assert_eq!(run.members("finding", "code"), ["IMPORT_QUERY_CUT_OFF", "IMPORT_SQL_NOT_ANALYSED"]);
    assert!(!stored_text(&sandbox).contains("hunter2") && !run.stdout.contains("hunter2"));
}
