//! `import queries`: sessions, staging tables, definitions over time, and the directory as the state.

use serde_json::json;
use sqllr_batch::import::queries::QueryImporter;
use sqllr_batch::import::sql::SqlImporter;

use crate::support::events::lines;
use crate::support::queries::*;
use crate::support::*;

const TWO_SESSIONS: [Row<'static>; 7] = [
    (1, 1, "create temp table t as select a from s.one"),
    (2, 2, "create temp table t as select a from s.two"),
    (1, 3, "insert into s.first (a) select a from t"),
    (2, 4, "insert into s.second (a) select a from t"),
    (2, 5, "drop table t"),
    (2, 6, "insert into s.third (a) select a from t"),
    (3, 7, "commit"),
];

#[test]
fn temporary_tables_are_seen_through_and_never_mix() {
    let mut rows = TWO_SESSIONS;
    rows.reverse();
    let sandbox = imported(&rows, "");
    assert_eq!(pairs(&sandbox), ["s.one:a -> s.first:a", "s.two:a -> s.second:a", "t:a -> s.third:a"]);
    assert!(documents(&sandbox).iter().all(|document| document["units"][0]["kind"] == "ANONYMOUS"));
}

#[test]
fn a_log_that_is_cut_anywhere_or_overlaps_gives_the_same_directory() {
    assert_cuts_do_not_matter(&TWO_SESSIONS, "");
}

#[test]
fn repeated_sessions_and_loops_are_one_unit() {
    let mut rows = Vec::new();
    for (session, rounds) in [(1, 1), (2, 2), (3, 9)] {
        rows.push((session, rows.len() as u32, "create temp table t (a int)"));
        for _ in 0..rounds {
            for sql in
                ["truncate t", "insert into t select a from s.src", "insert into s.dst (a) select a from t"]
            {
                rows.push((session, rows.len() as u32, sql));
            }
        }
    }
    let sandbox = imported(&rows, "");
    assert_eq!(documents(&sandbox).len(), 1);
    assert_eq!(pairs(&sandbox), ["s.src:a -> s.dst:a"]);
}

#[test]
fn a_folded_loop_keeps_what_one_round_hands_to_the_next() {
    let round = [
        "insert into s.dst (a) select a from u",
        "insert into u select a from t",
        "insert into t select a from s.src",
    ];
    let texts =
        ["create temp table t (a int)", "create temp table u (a int)"].into_iter().chain(round.repeat(6));
    let rows: Vec<_> = texts.zip(0..).map(|(sql, minute)| (1, minute, sql)).collect();
    assert_eq!(pairs(&imported(&rows, "")), ["s.src:a -> s.dst:a"]);
}

#[test]
fn a_session_keeps_its_search_path_until_it_is_reset() {
    let insert = "insert into dst (a) select a from src";
    let rows = [
        (1, 1, "set search_path to x"),
        (2, 2, "set local search_path to y"),
        (1, 3, insert),
        (2, 4, insert),
        (1, 5, "discard all"),
        (2, 5, "commit"),
        (1, 6, "insert into p (a) select a from src"),
        (2, 6, "insert into q (a) select a from src"),
    ];
    let sandbox = imported(&rows[..2], "--default-schema d");
    import(&sandbox, &rows[2..], "--default-schema d");
    assert_eq!(
        pairs(&sandbox),
        ["d.src:a -> d.p:a", "d.src:a -> d.q:a", "x.src:a -> x.dst:a", "y.src:a -> y.dst:a"]
    );
    sandbox.run("merge state --output merged.json").exits(0);
}

#[test]
fn definitions_count_from_their_time_on() {
    let copy = "create or replace view s.v as select * from s.t";
    let sandbox = imported(&[(1, 1, "create table s.t (a int)"), (2, 2, copy), (2, 3, copy)], "");
    assert_eq!(pairs(&sandbox), ["s.t:a -> s.v:a"]);
    let later = [(3, 4, "alter table s.t add column b int"), (4, 5, "create table s.w as select * from s.t")];
    import(&sandbox, &later, "");
    assert_eq!(pairs(&sandbox), ["s.t:a -> s.v:a", "s.t:a -> s.w:a", "s.t:b -> s.w:b"]);
    import(&sandbox, &[(5, 6, copy)], "");
    assert!(pairs(&sandbox).contains(&"s.t:b -> s.v:b".to_owned()));
    sandbox.run("merge state --output merged.json").exits(0);
}

#[test]
fn the_staging_tables_of_dbt_leave_the_edges_of_the_models() {
    let orders = "select id, cents from d.raw.o where cents > 0";
    let sandbox = Sandbox::new();
    let mut sizes = Vec::new();
    for run in 0..3 {
        let increment = format!(r#""daily__dbt_tmp10{run}""#);
        let texts = [
            r#"drop table if exists "d"."s"."orders__dbt_tmp" cascade"#,
            &format!(r#"create table "d"."s"."orders__dbt_tmp" as ({orders})"#),
            r#"alter table "d"."s"."orders" rename to "orders__dbt_backup""#,
            r#"alter table "d"."s"."orders__dbt_tmp" rename to "orders""#,
            r#"drop table if exists "d"."s"."orders__dbt_backup" cascade"#,
            &format!("create temporary table {increment} as (select * from d.s.orders)"),
            &format!("insert into d.s.daily (id, cents) (select id, cents from {increment})"),
        ];
        // The swap comes from another connection than the build.
        let rows: Vec<_> = texts
            .into_iter()
            .zip(0..)
            .map(|(sql, at)| (10 * run + at.min(5) + 1, 10 * run + at, sql))
            .collect();
        assert_eq!(import(&sandbox, &rows, "").counts(["partialStatements", "unanalysedStatements"]), [0, 0]);
        sizes.push(documents(&sandbox).len());
    }
    assert_eq!(sizes[1], sizes[2]);

    let models = Sandbox::new();
    let script =
        format!("create table d.s.orders as {orders}; create table d.s.daily as select * from d.s.orders");
    models.write("sql/models.sql", script).run("import sql sql -o state --dialect postgres").exits(0);
    assert_eq!(sandbox.edges(), models.edges());
}

#[test]
fn a_temporary_table_that_the_log_does_not_make_is_a_gap() {
    for (dialect, name) in
        [("mssql", "#t"), ("postgres", "pg_temp.t"), ("bigquery", "_SESSION.t"), ("postgres", "s.t__dbt_tmp")]
    {
        let sandbox = Sandbox::new();
        let sql = format!("insert into s.dst (a) select a from {name}");
        let run = import(&sandbox, &[(1, 1, &sql)], &format!("--dialect {dialect}"));
        assert_eq!(run.counts(["completeStatements", "partialStatements"]), [0, 1], "{name}");
        assert!(list(&documents(&sandbox)[0]["endpoints"]).iter().any(|each| each["kind"] == "TEMP_TABLE"));
    }
    let rows = TWO_SESSIONS.map(|(_, minute, sql)| (0, minute, sql));
    assert_eq!(import(&Sandbox::new(), &rows[..3], "").counts(["partialStatements"]), [1]);
}

#[test]
fn a_name_that_is_temporary_in_other_sessions_is_in_doubt_unless_the_table_is_known() {
    let rows = [
        (1, 1, "create table t (a int)"),
        (2, 2, "insert into s.dst (a) select a from t"),
        (3, 3, "create temp table t as select a from s.src"),
    ];
    let partial =
        |rows: &[Row<'_>], options| import(&Sandbox::new(), rows, options).counts(["partialStatements"]);
    assert_eq!([partial(&rows, ""), partial(&rows[1..], "")], [[0], [1]]);

    let rows = [(2, 2, "insert into s.dst (a) select a from s.t"), (3, 3, "create temp table t (a int)")];
    assert_eq!(partial(&rows, "--default-schema s"), [0]);
    assert_eq!(partial(&rows, "--default-schema s --dialect snowflake"), [1]);
}

#[test]
fn a_query_that_is_cut_off_or_not_understood_casts_doubt_on_what_it_wrote() {
    for end in ["where b = 'hunter2", "where b in (1, 2, ...", "nonsense goes here"] {
        let broken = |start: &str| format!("/* job */ {start} select b from s.new {end}");
        let texts = ["create or replace table s.t as", "create temp table u as", "insert into v"].map(broken);
        let rows = [
            (1, 1, "create table s.t (a int)"),
            (1, 2, "create temp table v (b int)"),
            (1, 3, &texts[0]),
            (1, 4, &texts[1]),
            (1, 5, &texts[2]),
            (1, 6, "create table s.of_t as select * from s.t"),
            (1, 7, "insert into s.of_u (b) select b from u"),
            (1, 8, "insert into s.of_v (b) select b from v"),
        ];
        let sandbox = Sandbox::new();
        let run = import(&sandbox, &rows, "--embed-source");
        assert_eq!(run.counts(["rows", "partialStatements"]), [8, 3], "{end}");
        assert_eq!(pairs(&sandbox), [""; 0], "{end}");
        assert!(!stored_text(&sandbox).contains("hunter2"));
        sandbox.run("merge state --output merged.json").exits(0);
        assert_cuts_do_not_matter(&rows[1..7], "");
    }
}

#[test]
fn each_statement_of_a_text_that_is_cut_off_counts() {
    for cut_off in [
        "create index i on z (a); create or replace table s.t as select ...",
        "begin create or replace table s.t as select ...",
        "alter table s.t add key text default ...",
        "drop table s.t; alter table s.n rename to t; select ...",
    ] {
        let rows = [
            (1, 1, "create table s.t (a int)"),
            (1, 2, cut_off),
            (1, 3, "create table s.o as select * from s.t"),
        ];
        assert_eq!(import(&Sandbox::new(), &rows, "").counts(["partialStatements"]), [1], "{cut_off}");
    }
}

#[test]
fn a_column_that_is_added_and_never_read_is_unused() {
    let rows = [(1, 1, "alter table s.t add column b int"), (1, 2, "insert into s.t (a) select a from s.t")];
    assert_eq!(imported(&rows, "").run("unused state").exits(0).members("unused", "column"), ["b"]);
}

#[test]
fn a_dump_of_a_table_is_a_plain_read() {
    let rows = [(1, 1, "COPY s.t (a) TO stdout;"), (1, 2, "copy s.t (a) from stdin")];
    let run = import(&Sandbox::new(), &rows, "");
    assert_eq!(run.of_type("summary")[0]["skippedBecause"]["plainRead"], 1);
}

#[test]
fn a_repeat_changes_the_times_and_no_id() {
    let sandbox = imported(&[(1, 1, "insert into s.dst (a) select a from s.src where b = 'x'")], "");
    let before = documents(&sandbox).remove(0);
    let run = import(&sandbox, &[(2, 90, "insert into s.dst (a) select a from s.src where b = 'y'")], "");
    assert_eq!(run.counts(["added", "replaced", "lineageChanged"]), [0, 1, 0]);
    let after = documents(&sandbox).remove(0);
    let seen = &after["annotations"][0]["value"];
    assert_eq!([&seen["first"], &seen["last"]], ["2026-01-01T00:01:00Z", "2026-01-01T01:30:00Z"]);
    assert_eq!([&before["units"], &before["occurrences"]], [&after["units"], &after["occurrences"]]);
    sandbox
        .write("yesterday.json", before.to_string())
        .run("merge state yesterday.json --output merged.json")
        .exits(0);
}

#[test]
fn an_exported_query_has_the_time_of_its_last_run_also_after_a_merge() {
    let loads = ["insert into s.a (x) select x from s.src", "insert into s.b (x) select x from s.src"];
    let sandbox = imported(&[(1, 1, loads[0]), (1, 2, loads[1])], "");
    sandbox.run("merge state --output yesterday.json").exits(0);
    import(&sandbox, &[(1, 3, loads[0])], "");
    sandbox.run("merge state yesterday.json --output today.json").exits(0);
    for input in ["state", "today.json"] {
        let exported = sandbox.run(&format!("export openlineage {input}")).exits(0).stdout;
        let dated = |event: serde_json::Value| {
            format!("{} {}", text(&event["outputs"][0]["name"]), text(&event["eventTime"]))
        };
        let mut events: Vec<_> = exported.lines().map(parse).map(dated).collect();
        events.sort();
        assert_eq!(events, ["s.a 2026-01-01T00:03:00Z", "s.b 2026-01-01T00:02:00Z"], "{input}");
    }
}

#[test]
fn a_table_that_becomes_a_view_still_merges() {
    let rows = [
        (1, 1, "create table s.t as select a from s.x"),
        (1, 2, "drop table s.t"),
        (1, 3, "create view s.t as select a from s.y"),
    ];
    imported(&rows, "").run("merge state --output merged.json").exits(0);
}

#[test]
fn expiry_retires_documents_and_keeps_definitions() {
    let old = [(1, 1, "create table s.t (a int)"), (1, 2, "insert into s.old_one (a) select a from s.t")];
    let sandbox = imported(&old, "");
    let expire = "--expire-before 2026-01-01T01:00:00Z";
    let run = import(&sandbox, &[old[1], (2, 70, "commit")], expire);
    assert_eq!(run.members("retired", "reason"), ["expired"; 2]);
    assert!(
        sandbox
            .full_snapshot("state")
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains("old_one"))
    );
    import(&sandbox, &[(3, 80, "create table s.u as select * from s.t")], expire);
    assert_eq!(pairs(&sandbox), ["s.t:a -> s.u:a"]);
}

#[test]
fn the_summary_accounts_for_every_row_and_reads_are_kept_on_request() {
    let rows = [
        (1, 1, "create table s.t (a int, b int)"),
        (1, 2, "select a from s.t"),
        (1, 3, "commit"),
        (1, 4, "insert into s.t select 'never ends"),
    ];
    let sandbox = Sandbox::new();
    let run = import(&sandbox, &rows, "");
    assert_eq!(run.counts(["rows", "used", "skipped", "cutOff", "rejected"]), [4, 1, 2, 1, 0]);
    assert!(pairs(&sandbox).is_empty());
    assert_eq!(import(&sandbox, &rows, "--keep-reads").counts(["used", "skipped"]), [2, 1]);
    let unused = sandbox.run("unused state").exits(0).stdout;
    assert!(unused.contains(r#""b""#) && !unused.contains(r#""a""#), "{unused}");
}

#[test]
fn a_routine_has_the_edges_of_its_calls_and_outlives_expiry() {
    let define = |source: &str| {
        format!(
            "create or replace procedure s.p() language plpgsql as $$ begin insert into s.dst (a) select a from {source}; end $$"
        )
    };
    let sandbox = Sandbox::new();
    let rows =
        [(1, 1, &*define("s.one")), (1, 2, &*define("s.two")), (2, 90, "call s.p()"), (2, 91, "discard all")];
    assert_eq!(import(&sandbox, &rows, "--expire-before 2026-01-01T01:00:00Z").counts(["findings"]), [0]);
    assert_eq!(pairs(&sandbox), ["s.two:a -> s.dst:a"]);
    assert_eq!(import(&Sandbox::new(), &rows[2..], "").counts(["completeStatements"]), [0]);
}

#[test]
fn a_destination_is_the_target_of_its_query() {
    let row = |dataset: &str, table: &str| json!({"sql": "select a from `p.s.src`", "p": "p", "d": dataset, "t": table});
    let importer = QueryImporter::new(SqlImporter::new("bigquery".parse().unwrap()));
    let roles = [("query", "sql"), ("target-database", "p"), ("target-schema", "d"), ("target-table", "t")];
    let importer =
        roles.into_iter().fold(importer, |importer, (role, heading)| importer.column(role, heading).unwrap());
    let report =
        importer.import(lines(&[row("s", "one"), row("s", "two$20260101"), row("_1f", "anon9c")])).unwrap();
    assert_eq!((report.rows.used, report.rows.plain_reads), (2, 1));
    let sandbox = Sandbox::new();
    sandbox.write_all("state", &Vec::from_iter(report.documents.iter().map(|each| each.as_ref().to_vec())));
    assert_eq!(pairs(&sandbox), ["p.s.src:a -> p.s.one:a", "p.s.src:a -> p.s.two:a"]);
}

#[test]
fn no_literal_is_stored_or_printed() {
    let rows = [
        (1, 1, "create temp table t as select a, 'hunter2' as b from s.src -- hunter2"),
        (1, 2, "insert into s.dst select * from t where a = 9876543210987"),
        (1, 3, "alter user bob password 'hunter2'"),
        (1, 4, "insert nonsense 'hunter2' 9876543210987"),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("log.ndjson", log(&rows));
    let command = format!("import queries log.ndjson -o state --dialect postgres {COLUMNS} --embed-source");
    let mut texts = Vec::new();
    for format in ["ndjson", "human"] {
        let run = sandbox.run(&format!("{command} --format {format}"));
        texts.extend([run.stdout, run.stderr]);
    }
    assert!(texts[0].contains("IMPORT_SQL_NOT_ANALYSED") && texts[0].contains(r#""line":4"#), "{}", texts[0]);
    texts.extend(sandbox.full_snapshot("state").into_values().map(|bytes| String::from_utf8(bytes).unwrap()));
    for text in texts {
        assert!(!text.contains("hunter2") && !text.contains("9876543210987"), "{text}");
    }
}

#[test]
fn a_damaged_history_changes_nothing_and_a_lost_one_retires_nothing() {
    let sandbox = imported(&TWO_SESSIONS, "");
    let (name, history) =
        sandbox.full_snapshot("state").into_iter().find(|(name, _)| name.contains(".keep-queries")).unwrap();
    let path = sandbox.path("state").join(name);
    std::fs::write(&path, &history[..history.len() - 5]).unwrap();
    let command = format!("import queries log.ndjson -o state --dialect postgres {COLUMNS}");
    sandbox.run(&command).exits(2).says("is damaged");
    std::fs::remove_file(path).unwrap();
    assert_eq!(import(&sandbox, &TWO_SESSIONS[6..], "").counts(["retired"]), [0]);
    assert_eq!(documents(&sandbox).len(), 3);
}
