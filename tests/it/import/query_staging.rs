//! `import queries`: the tables that tools name anew in each run.

use crate::support::queries::*;
use crate::support::*;

/// Each `@` stands for the run's number, and each text has a session of its own unless `in_one_session`.
fn runs(script: &[&str], numbers: &[&str], in_one_session: bool) -> Vec<(u32, u32, String)> {
    let mut rows = Vec::new();
    for (number, run) in numbers.iter().zip(1..) {
        for text in script {
            let minute = rows.len() as u32;
            rows.push((if in_one_session { run } else { minute + 1 }, minute, text.replace('@', number)));
        }
    }
    rows
}

fn borrowed(rows: &[(u32, u32, String)]) -> Vec<Row<'_>> {
    rows.iter().map(|(session, minute, text)| (*session, *minute, text.as_str())).collect()
}

const NUMBERS: [&str; 4] = ["20260101", "1769868000123", "4f2a9c1e7b", "x7k2m9qa"];

const SWAP: [&str; 4] = [
    "create table s.orders_tmp_@ as select a from s.src",
    "alter table s.orders rename to orders_old_@",
    "alter table s.orders_tmp_@ rename to orders",
    "drop table s.orders_old_@",
];

#[test]
fn staging_tables_leave_the_chain_whole_and_do_not_pile_up() {
    let load = [
        "create table staging.load_@ (a int)",
        "insert into staging.load_@ select a from s.src",
        "insert into s.orders (a) select a from staging.load_@",
        "drop table staging.load_@",
    ];
    let temporary = [
        "create temp table t_@_1 as select a from s.src",
        "create temp table t_@_2 as select a from s.other",
        "insert into s.orders (a) select t_@_1.a from t_@_1 cross join t_@_2",
    ];
    let one_row = [
        "create temp table t@ as select a from s.src; insert into s.orders (a) select a from t@; drop table t@",
    ];
    for (script, in_one_session) in [(&SWAP[..], false), (&load, false), (&temporary, true), (&one_row, true)]
    {
        let numbers = if script.len() == 1 { &NUMBERS[..2] } else { &NUMBERS };
        let sandbox = Sandbox::new();
        let run = import(&sandbox, &borrowed(&runs(script, numbers, in_one_session)), "");
        assert_eq!(pairs(&sandbox), ["s.src:a -> s.orders:a"], "{script:?}");
        assert_eq!(run.counts(["added", "findings"]), [1, 0], "{script:?}");
    }
}

#[test]
fn a_swap_and_the_random_names_of_snowpark_do_not_pile_up() {
    let swap = [
        "create table s.orders_staging_@ as select a from s.src",
        r#"alter table s.orders swap with s."ORDERS_STAGING_@""#,
        "drop table s.orders_staging_@",
    ];
    let snowpark = [
        "CREATE SCOPED TEMPORARY TABLE s.SNOWPARK_TEMP_TABLE_@ AS SELECT a FROM s.src",
        "INSERT INTO s.orders (a) SELECT a FROM s.SNOWPARK_TEMP_TABLE_@",
    ];
    // Only the first swap meets a table whose columns are not known.
    for (script, numbers, count) in [
        (&swap[..], ["123456", "9876543", "555555"], 2),
        (&snowpark, ["ABCDEFGHIJ", "K1L2M3N4O5", "0123456789"], 1),
    ] {
        let sandbox = imported(&borrowed(&runs(script, &numbers, true)), "--dialect snowflake");
        assert_eq!(pairs(&sandbox), ["S.SRC:A -> S.ORDERS:A"], "{script:?}");
        assert_eq!(documents(&sandbox).len(), count, "{script:?}");
    }
}

#[test]
fn a_table_that_lasts_keeps_its_name() {
    for (script, table) in [
        (
            &["drop table if exists s.tmp_@", "create table s.tmp_@ as select a from s.src"][..],
            "s.tmp_20260101",
        ),
        (
            &[
                "create table s.t_@ as select a from s.src",
                "create table tmp.t_@ (a int)",
                "drop table tmp.t_@",
            ],
            "s.t_20260101",
        ),
        (&["create table s.events_@ as select a from s.src", "drop table s.events_@"], "s.events_20260101"),
        (
            &["create temp table t_@ as select a from s.src", "insert into s.t_@ (a) select a from t_@"],
            "s.t_20260101",
        ),
    ] {
        let sandbox = imported(&borrowed(&runs(script, &NUMBERS[..1], true)), "");
        assert_eq!(pairs(&sandbox), [format!("s.src:a -> {table}:a")]);
    }
}

#[test]
fn a_run_may_span_imports() {
    assert_cuts_do_not_matter(&borrowed(&runs(&SWAP, &NUMBERS[..2], false)), "");
    let load = "insert into s.orders (a) select a from s.tmp_@";
    let refill =
        ["b", "c", "d"].map(|source| format!("create or replace table s.tmp_@ as select a from s.{source}"));
    let script = [&refill[0], load, &refill[1], load, &refill[2], load, "drop table s.tmp_@"];
    assert_cuts_do_not_matter(&borrowed(&runs(&script, &NUMBERS[..1], false)), "");
}
