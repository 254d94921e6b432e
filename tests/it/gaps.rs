//! The gaps of a trace, its several starts, and its tables.

use serde_json::{Value, json};

use crate::support::command::Run;
use crate::support::events::*;
use crate::support::*;

const NONE: [&str; 0] = [];

/// A job that copies `columns` from the first of its inputs.
fn copy(inputs: &[&str], to: &str, columns: &[&str]) -> Value {
    let lineage = |&name: &&str| {
        (name.to_owned(), json!({"inputFields": [field(inputs[0], name, &["DIRECT/IDENTITY"])]}))
    };
    let fields: serde_json::Map<_, _> = columns.iter().map(lineage).collect();
    let mut event = event("COMPLETE", 1, &format!("make {to}"), inputs, &[]);
    event["outputs"] = json!([with_facets(to, json!({"columnLineage": {"fields": fields}}))]);
    event
}

/// Each as `table other REASON line`, in the order of their text.
fn gaps_in(run: &Run) -> Vec<String> {
    let brief = |gap: &Value| {
        let name = |member: &str| gap[member].as_str().unwrap_or("?");
        let line = gap["line"].as_u64().map(|line| format!(" {line}")).unwrap_or_default();
        format!("{} {} {}{line}", name("table"), name("otherTable"), name("reason"))
    };
    let mut gaps: Vec<_> = run.of_type("gap").into_iter().map(brief).collect();
    gaps.sort();
    gaps
}

/// The documents in `state` and their merge must give the same.
fn gaps(sandbox: &Sandbox, question: &str) -> Vec<String> {
    if !sandbox.path("all.json").exists() {
        sandbox.run("merge state -o all.json").exits(0);
    }
    let run = sandbox.run(&format!("trace {question} state")).exits(0);
    let gaps = gaps_in(&run);
    assert_eq!(run.counts(["gaps"]), [gaps.len() as u64]);
    assert_eq!(gaps_in(&sandbox.run(&format!("trace {question} all.json")).exits(0)), gaps);
    gaps
}

/// a → b with column lineage, b → c without, and c → d with.
fn broken_chain() -> Sandbox {
    imported(&[
        copy(&["a"], "b", &["x"]),
        event("COMPLETE", 1, "opaque", &["b"], &["c"]),
        copy(&["c"], "d", &["x"]),
    ])
}

#[test]
fn a_job_without_column_lineage_is_a_gap_for_columns_but_not_for_tables() {
    let sandbox = broken_chain();
    assert_eq!(gaps(&sandbox, "a.x"), ["b c NO_COLUMN_LINEAGE"]);
    assert_eq!(gaps(&sandbox, "d.x --upstream"), ["c b NO_COLUMN_LINEAGE"]);
    assert_eq!(gaps(&sandbox, "a --direct-only"), ["b c NO_COLUMN_LINEAGE"]);
    for question in ["a", "d --upstream", "c.x", "b.x --upstream", "a.x --depth 1"] {
        assert_eq!(gaps(&sandbox, question), NONE, "{question}");
    }
}

#[test]
fn a_gap_is_in_the_tree_and_in_drawings() {
    let sandbox = broken_chain();
    let tree = "└→ b.x  IDENTITY  [etl:make b]\n   └? c  gap: NO_COLUMN_LINEAGE  [etl:opaque]\n";
    sandbox.run("trace a.x state --format human").says(tree).says("gaps: 1");
    sandbox.run("trace a.x state --format human --tables").says("└→ b  x, 1 gap\n? b → c  gap: NO_COL");
    sandbox.run("trace a.x state --format mermaid").says("n1 -.->|\"gap - no column lineage\"| n2");
    sandbox.run("trace d.x state --format dot --upstream --tables").says("n2 -> n1 [label=\"gap - no");
}

#[test]
fn column_lineage_that_leaves_out_an_input_or_a_column_is_a_gap() {
    let sandbox = imported(&[
        copy(&["a", "side"], "b", &["x"]),
        copy(&["b"], "c", &["x", "y"]),
        copy(&["side"], "e", &["z"]),
    ]);
    assert_eq!(gaps(&sandbox, "side.z"), ["side b NO_COLUMN_LINEAGE"]);
    assert_eq!(gaps(&sandbox, "a.x"), ["a b SOME_COLUMN_LINEAGE"]);
    assert_eq!(gaps(&sandbox, "c.x --upstream"), ["b side NO_COLUMN_LINEAGE"]);
    assert_eq!(gaps(&sandbox, "c.y --upstream"), ["b a SOME_COLUMN_LINEAGE", "b side NO_COLUMN_LINEAGE"]);
    assert_eq!(gaps(&sandbox, "b.x"), NONE);
}

#[test]
fn unfinished_runs_unpaired_inputs_and_outputs_without_inputs_are_gaps() {
    let sandbox = imported(&[
        copy(&["a"], "b", &["x"]),
        event("START", 1, "open", &["b"], &["c"]),
        event("START", 1, "two", &["a"], &[]),
        event("COMPLETE", 1, "two", &["p"], &["q"]),
        event("COMPLETE", 1, "mute", &[], &["a"]),
    ]);
    assert_eq!(gaps(&sandbox, "a.x"), ["a q INPUT_UNPAIRED", "b c RUN_UNFINISHED"]);
    assert_eq!(gaps(&sandbox, "b"), ["b ? RUN_UNFINISHED"]);
    assert_eq!(gaps(&sandbox, "c --upstream"), ["a ? NO_LINEAGE_STATED", "c ? RUN_UNFINISHED"]);
    assert_eq!(sandbox.run("trace q state").counts(["statementsWithUnknownReads"]), [2]);
}

#[test]
fn a_column_that_no_document_names_shows_the_gaps_of_its_table() {
    let sandbox = broken_chain();
    let run = sandbox.run("trace b.email state").exits(2).says("may flow on unseen");
    assert_eq!(gaps_in(&run), ["b c NO_COLUMN_LINEAGE"]);
    sandbox.run("trace c.address.city state --upstream --format human").exits(2).says("c ← b  gap");
    assert_eq!(gaps_in(&sandbox.run("trace *.email state --all").exits(2)), ["b c NO_COLUMN_LINEAGE"]);
    assert_eq!(gaps_in(&sandbox.run("trace a.email state").exits(2)), NONE);
}

#[test]
fn a_pattern_starts_from_every_match_and_gives_each_edge_once() {
    let sandbox = imported(&[
        copy(&["a"], "b", &["email", "has_email"]),
        copy(&["b"], "c", &["email"]),
        copy(&["p"], "q", &["Email"]),
        event("COMPLETE", 1, "opaque", &["u"], &["v"]),
    ]);
    for pattern in ["*.email", "email", "?.EMAIL"] {
        let run = sandbox.run(&format!("trace {pattern} state --all")).exits(0);
        assert_eq!(run.members("edge", "target"), ["b", "c", "q"], "{pattern}");
        assert_eq!(run.counts(["matches", "tablesWithUnknownColumns"]), [5, 1]);
    }
    assert_eq!(sandbox.run("trace *email state --all").edges().len(), 4);
    sandbox.run("trace *.email state --all --expand --format human").says("p.Email (ns)\n└→ q.Email");
    sandbox.run("trace *.email state").exits(2).says("needs --all");
}

#[test]
fn a_large_tree_is_folded_and_says_how_to_see_the_rest() {
    let readers: Vec<_> = (0..100).map(|at| copy(&["hub"], &format!("t{at}"), &["x", "y"])).collect();
    let sandbox = imported(&readers);
    let branches = |options: &str| {
        let run = sandbox.run(&format!("trace hub state --format human {options}")).exits(0);
        run.stdout.matches('→').count()
    };
    assert_eq!([branches(""), branches("--tables"), branches("--expand")], [29, 100, 300]);
    sandbox
        .run("trace hub state --format human")
        .says("71 more tables; --tables")
        .says("--expand shows all 300");
    let run = sandbox.run("trace hub.x state --tables").exits(0);
    assert_eq!((run.of_type("table").len(), run.edges().len()), (101, 0));
    let first = run.of_type("table")[1];
    assert_eq!(
        json!([first["table"], first["depth"], first["columns"], first["whole"]]),
        json!(["t0", 1, ["x"], false])
    );
}

#[test]
fn documents_that_a_release_stored_have_their_gaps() {
    let merged = project("tests/frozen/0.1/merged.json");
    let run = Sandbox::new().run_on("trace web.clicks --upstream", merged).exits(0);
    assert!(gaps_in(&run).contains(&"web.clicks ? RUN_UNFINISHED".to_owned()));
}

#[cfg(feature = "sql")]
mod from_sql {
    use super::*;

    /// Line 1 defines `k`, and line 2 names `u.email`. So `statements` start on line 3.
    fn analysed(statements: &[&str]) -> Sandbox {
        let sandbox = Sandbox::new();
        let start =
            "CREATE TABLE k (id int, email text, age int);\nCREATE TABLE seen AS SELECT email FROM u;";
        sandbox.write("sql/a.sql", format!("{start}\n{};", statements.join(";\n")));
        sandbox.run("import sql sql --output state --dialect postgres").exits(0);
        sandbox
    }

    #[test]
    fn a_star_is_a_gap_only_for_the_table_whose_columns_are_unknown() {
        let sandbox = analysed(&[
            "CREATE TABLE a AS SELECT k.id, u.* FROM k JOIN u ON u.id = k.id",
            "CREATE TABLE b AS SELECT count(*) AS n FROM u",
            "CREATE TABLE c AS SELECT * FROM k",
            "CREATE TABLE d AS SELECT email FROM a",
        ]);
        assert_eq!(gaps(&sandbox, "u.email"), ["u a UNKNOWN_COLUMNS 3"]);
        assert_eq!(gaps(&sandbox, "d.email --upstream"), ["a u UNKNOWN_COLUMNS 3"]);
        for question in ["k.email", "b.n --upstream", "u"] {
            assert_eq!(gaps(&sandbox, question), NONE, "{question}");
        }
    }

    #[test]
    fn a_known_column_whose_position_a_star_hides_is_not_calm() {
        for statement in [
            "CREATE TABLE a AS SELECT * FROM u UNION ALL SELECT email FROM k",
            "INSERT INTO a (x, y, z) SELECT u.*, k.email FROM u, k",
            "INSERT INTO a SELECT email FROM k",
        ] {
            let sandbox = analysed(&[statement]);
            assert!(gaps(&sandbox, "k.email").iter().any(|gap| gap.starts_with("k a ")), "{statement}");
            assert_eq!(gaps(&sandbox, "k.age"), NONE, "{statement}");
        }
    }

    #[test]
    fn a_guess_is_a_gap_for_the_guessed_column_alone() {
        let sandbox = analysed(&["CREATE TABLE a AS SELECT region, u.id FROM u, v"]);
        assert_eq!(gaps(&sandbox, "v.region"), ["v a AMBIGUOUS_COLUMN 3"]);
        assert_eq!(gaps(&sandbox, "u.email"), NONE);
        assert_eq!(gaps(&sandbox, "a.id --upstream"), NONE);
    }

    #[test]
    fn a_table_that_may_be_another_is_a_gap_of_that_other() {
        let sandbox = analysed(&["CREATE TABLE public.t (x int)", "CREATE TABLE a AS SELECT x FROM t"]);
        let run = sandbox.run("trace public.t.x state").exits(0);
        assert_eq!(gaps_in(&run), ["public.t a AMBIGUOUS_TABLE 4"]);
    }

    #[test]
    fn gaps_are_seen_through_temporary_tables() {
        let sandbox = analysed(&[
            "CREATE TEMP TABLE t1 AS SELECT * FROM u",
            "CREATE TEMP TABLE t2 AS SELECT email FROM t1",
            "CREATE TABLE a AS SELECT email FROM t2",
            "CREATE TEMP TABLE t3 AS SELECT email FROM k",
            "INSERT INTO b SELECT email FROM t3",
        ]);
        assert_eq!(gaps(&sandbox, "u.email"), ["u a UNKNOWN_COLUMNS 3"]);
        assert_eq!(gaps(&sandbox, "a.email --upstream"), ["a u UNKNOWN_COLUMNS 3"]);
        assert_eq!(gaps(&sandbox, "k.email"), ["k b UNKNOWN_TARGET_COLUMNS 7"]);
        assert_eq!(gaps(&sandbox, "k.age"), NONE);
    }

    #[test]
    fn statements_that_may_read_anything_are_counted_and_listed() {
        let sandbox = analysed(&[
            "CREATE TEMP TABLE t AS SELECT email FROM k",
            "CALL unknown()",
            "CREATE TABLE a AS SELECT x FROM unknown_rows(1)",
        ]);
        assert_eq!(gaps(&sandbox, "k.email"), ["k ? NOT_ANALYSED 4"]);
        assert_eq!(gaps(&sandbox, "a.x --upstream"), ["a ? UNSUPPORTED 5"]);
        let run = sandbox.run("trace k.age state --expand").exits(0);
        assert_eq!(run.counts(["gaps", "unanalysedStatements", "statementsWithUnknownReads"]), [0, 1, 1]);
        assert_eq!(gaps_in(&run), ["? ? NOT_ANALYSED 4", "a ? UNSUPPORTED 5"]);
        sandbox
            .run("trace k.age state --format human")
            .says("may use any table")
            .says("unanalysed statements: 1");
        sandbox.run("trace k.age state --format dot").says("statements not analysed - 1");
    }
}
