//! The file in which an import remembers runs.

use serde_json::{Value, json};
use sqllr_batch::import::openlineage::{EventImportError, EventImporter, ImportState};

use crate::support::command::RUNS_FILE;
use crate::support::events::*;
use crate::support::*;

fn runs_file(sandbox: &Sandbox) -> String {
    String::from_utf8(sandbox.read(format!("state/{RUNS_FILE}"))).unwrap()
}

/// A directory as a release without the file leaves it.
fn inherited(events: &[Value]) -> Sandbox {
    let sandbox = imported(events);
    sandbox.shell("rm state/.keep-*").exits(0);
    sandbox
}

fn streaming(mut event: Value) -> Value {
    event["job"]["facets"] = json!({"jobType": {"processingType": "STREAMING"}});
    event
}

#[test]
fn a_complete_event_finds_its_start_in_an_earlier_import() {
    let sandbox = imported(&[event("START", 1, "job#1", &["a"], &[])]);
    let run = sandbox.import(&[event("COMPLETE", 2, "job#1", &[], &["t"])], "").exits(0);
    assert_eq!(run.counts(["events", "used", "added", "retired"]), [1, 1, 1, 1]);
    assert_eq!(sandbox.edges(), ["a -> t DEPENDS"]);
}

#[test]
fn a_run_that_fails_later_gives_back_what_it_displaced() {
    let first = [event("COMPLETE", 1, "job#1", &["a"], &["t"])];
    let displacing = [
        event("COMPLETE", 2, "job#2", &["b"], &["t"]),
        streaming(event("START", 2, "job#2", &["b"], &["t"])),
    ];
    for second in displacing {
        for sandbox in [imported(&first), inherited(&first)] {
            let before = sandbox.snapshot("state");
            sandbox.import(std::slice::from_ref(&second), "").exits(0);
            sandbox.import(&[event("START", 3, "other", &[], &[])], "").exits(0);
            assert_eq!(sandbox.edges(), ["b -> t DEPENDS"]);
            let run = sandbox.import(&[event("FAIL", 3, "job#2", &[], &[])], "").exits(0);
            assert_eq!(run.counts(["replaced", "retired"]), [1, 0]);
            assert_eq!(sandbox.snapshot("state"), before);
            sandbox.import(std::slice::from_ref(&second), "").exits(0);
            assert_eq!(sandbox.snapshot("state"), before);
        }
    }
}

#[test]
fn heartbeats_keep_a_streaming_job_from_expiring() {
    let start = [streaming(event("START", 1, "job#1", &["a"], &["t"]))];
    for sandbox in [imported(&start), inherited(&start)] {
        let heartbeat = streaming(event("RUNNING", 20, "job#1", &[], &[]));
        sandbox.import(&[heartbeat], "--expire-before 2026-01-10").exits(0);
        assert_eq!(sandbox.edges(), ["a -> t DEPENDS"]);
        let run =
            sandbox.import(&[event("FAIL", 30, "other", &[], &[])], "--expire-before 2026-01-21").exits(0);
        assert_eq!(run.members("retired", "reason"), ["expired"]);
        assert_eq!(runs_file(&sandbox).lines().count(), 2, "only the other job is left");
    }
}

#[test]
fn an_expired_or_deleted_document_stays_away_until_its_job_runs() {
    let sandbox = imported(&[
        event("COMPLETE", 1, "expired", &["a"], &["t"]),
        event("COMPLETE", 3, "deleted", &["b"], &["t"]),
        event("START", 4, "deleted", &["open"], &["t"]),
    ]);
    let other = [event("COMPLETE", 4, "other", &["c"], &["t"])];
    sandbox.import(&other, "--expire-before 2026-01-02").exits(0);
    sandbox.shell("rm state/ol-deleted-*").exits(0);
    sandbox.import(&other, "").exits(0);
    assert_eq!(sandbox.edges(), ["c -> t DEPENDS"]);
    sandbox.import(&[event("COMPLETE", 5, "deleted#day 4", &[], &[])], "").exits(0);
    assert_eq!(sandbox.edges(), ["c -> t DEPENDS", "open -> t DEPENDS"]);
}

#[test]
fn the_file_stops_growing_and_the_last_good_run_outlasts_many_failures() {
    let sandbox = imported(&[event("COMPLETE", 1, "job", &["a"], &["t"])]);
    let mut sizes = Vec::new();
    for days in [2..16, 16..30] {
        let nights =
            |kind| days.clone().map(|day| event(kind, day, "job", &["b"], &["t"])).collect::<Vec<_>>();
        sandbox.import(&[nights("START"), nights("FAIL")].concat(), "").exits(0);
        sizes.push(runs_file(&sandbox).len());
    }
    assert_eq!(sizes[0], sizes[1]);
    assert_eq!(sandbox.edges(), ["a -> t DEPENDS"]);
}

#[test]
fn events_that_are_read_again_under_other_rules_replace_their_old_reading() {
    let events = [event("START", 1, "job#1", &["a"], &[]), event("COMPLETE", 2, "job#1", &[], &["t"])];
    let sandbox = imported(&events);
    sandbox.write("names.toml", "[[dataset]]\nname = 'a'\nto-name = 'b'");
    sandbox.import(&events, "--names names.toml").exits(0);
    assert_eq!(sandbox.edges(), ["b -> t DEPENDS"]);
}

#[test]
fn the_file_has_no_secret_and_has_sql_only_on_request() {
    let run = |day| {
        let mut run = event("START", day, "job", &["postgres://me:hunter2@db|d.s.t"], &["t"]);
        run["job"]["facets"] = json!({"sql": {"query": "SELECT 'private'"}});
        run
    };
    let sandbox = imported(&[run(1)]);
    assert!(!runs_file(&sandbox).contains("hunter2") && !runs_file(&sandbox).contains("private"));
    sandbox.import(&[run(2)], "--embed-source").exits(0);
    assert!(runs_file(&sandbox).contains("private"));
    sandbox.import(&[run(3)], "").exits(0);
    assert!(!runs_file(&sandbox).contains("private"));
}

#[test]
fn a_damaged_or_later_file_stops_the_import_and_is_no_input_of_a_reader() {
    let events = [event("COMPLETE", 1, "job", &["a"], &["t"])];
    let sandbox = imported(&events);
    let good = runs_file(&sandbox);
    for (bad, cause) in [
        (good.replace("runs 1", "runs 2"), "from a later release"),
        (good.replace("\"a\"", "\"b\""), "damaged in line 2"),
        (good[..good.len() - 9].to_owned(), "damaged"),
        (format!("{}\n", good.lines().next().unwrap()), "damaged"),
        (String::new(), "damaged in line 1"),
    ] {
        let before = sandbox.write(format!("state/{RUNS_FILE}"), &bad).full_snapshot("state");
        sandbox.import(&events, "").exits(2).says(RUNS_FILE).says(cause);
        assert_eq!(sandbox.full_snapshot("state"), before);
        for input in ["state", "state/*"] {
            assert_eq!(
                sandbox.run_on("validate", input).exits(0).counts(["documents", "otherFiles"]),
                [1, 0]
            );
        }
        let error = EventImporter::new().import(&[""], &mut ImportState::new().with_runs(bad)).unwrap_err();
        assert!(matches!(error, EventImportError::UnusableRuns { .. }) && error.to_string().contains(cause));
    }
}

/// If this fails, mend the code: users have stored such files.
#[test]
fn a_file_of_version_1_is_read() {
    let stored = std::fs::read(project("tests/it/import/runs-1.txt")).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write(format!("state/{RUNS_FILE}"), stored);
    sandbox.import(&[event("COMPLETE", 3, "job#2", &[], &[])], "").exits(0);
    assert_eq!(sandbox.edges(), ["b -> t DEPENDS", "b:id -> t:c DIRECT IDENTITY"]);
}

#[test]
fn a_written_record_says_whether_the_lineage_changed() {
    let night = |day, source| {
        [event("COMPLETE", day, "changed", &[source], &["t"]), event("COMPLETE", day, "same", &["a"], &[])]
    };
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.import(&night(1, "a"), "").counts(["added", "lineageChanged"]), [2, 2]);
    let run = sandbox.import(&night(2, "b"), "");
    assert_eq!(run.counts(["replaced", "lineageChanged"]), [2, 1]);
    assert_eq!(run.members("written", "lineageChanged"), ["true", "false"]);
}

#[cfg(feature = "sql")]
#[test]
fn a_comment_in_sql_changes_no_lineage() {
    let sandbox = Sandbox::new();
    let import = |query: &str| {
        let run = sandbox.write("sql/q.sql", query).run("import sql sql --dialect postgres -o state");
        run.exits(0).counts(["replaced", "lineageChanged"])
    };
    import("SELECT a AS x FROM t");
    assert_eq!(import("-- note\nSELECT a AS x FROM t"), [1, 0]);
    assert_eq!(import("SELECT a AS y FROM t"), [1, 1]);
    assert_eq!(import("SELECT a + 1 AS y FROM t"), [1, 1]);
}
