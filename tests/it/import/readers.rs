//! A reader of an import's directory sees a whole state, or is told.

use std::fs::File;
use std::process::Stdio;

use serde_json::Value;

use crate::support::command::{RUNS_FILE, STAMP};
use crate::support::events::*;
use crate::support::*;

fn night(day: u32, source: &str, jobs: usize) -> Vec<Value> {
    (0..jobs).map(|job| event("COMPLETE", day, &format!("job{job}"), &[source], &["t"])).collect()
}

/// A directory of the old night, in which an import of the new one got SIGKILL among its renames.
fn killed_while_publishing(jobs: usize) -> Sandbox {
    for _ in 0..30 {
        let sandbox = imported(&night(1, "old", jobs + 1));
        sandbox.write("new.ndjson", lines(&night(2, "new", jobs)));
        let mut command =
            sandbox.command("import openlineage new.ndjson -o state --expire-before 2026-01-02");
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        let stamp = sandbox.path("state").join(STAMP);
        let is_publishing = || stamp.metadata().unwrap().len() > 0;
        while !is_publishing() && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();
        if is_publishing() {
            return sandbox;
        }
    }
    panic!("no kill came in time");
}

#[test]
fn after_a_kill_every_reader_is_told_and_the_next_import_finishes_the_night() {
    let sandbox = killed_while_publishing(200);
    sandbox.write("other.json", &generated(1)[0]);
    for reader in [
        "validate state",
        "validate 'state/ol-*.json'",
        "validate state/*.json",
        "validate '*/*.json'",
        "merge state -o all.json --keep-going",
        "trace t state",
        "export edges state",
        "export edges state -o edges.csv",
        "diff other.json state",
    ] {
        sandbox.shell(&format!("sqllr-batch {reader}")).exits(2).says("state holds only part of an import");
    }
    assert!(!sandbox.path("all.json").exists() && !sandbox.path("edges.csv").exists());
    sandbox.run("validate **/other.json").exits(0);

    // The killed night's events are not given again.
    sandbox.import(&night(2, "new", 1), "").exits(0);
    let clean = imported(&night(1, "old", 201));
    clean.import(&night(2, "new", 200), "--expire-before 2026-01-02").exits(0);
    assert!(sandbox.full_snapshot("state") == clean.full_snapshot("state"));
    assert_eq!(sandbox.edges(), ["new -> t DEPENDS"]);
}

/// The pipe among the inputs holds the reader back while `writer` starts and ends.
fn read_around(sandbox: &Sandbox, reader: &str, writer: &str) -> command::Run {
    sandbox.write("other.json", &generated(1)[0]).shell(&format!(
        "rm -f pipe; mkfifo pipe; sqllr-batch {reader} &
        {{ sqllr-batch {writer} >&2; cat other.json; }} > pipe; wait $!"
    ))
}

#[test]
fn a_reader_is_told_of_an_import_that_starts_and_ends_while_it_reads() {
    for reader in ["validate state pipe", "merge state pipe -o all.json", "export edges 'state/*.json' pipe"]
    {
        for prepare in ["true", "rm state/.keep-*"] {
            let sandbox = imported(&night(1, "old", 2));
            sandbox.write("new.ndjson", lines(&night(2, "new", 2))).shell(prepare).exits(0);
            let import = "import openlineage new.ndjson -o state";
            read_around(&sandbox, reader, import).exits(2).says("while it was being read");
            assert!(!sandbox.path("all.json").exists());
            // The second time it changes nothing.
            read_around(&sandbox, reader, import).exits(0);
        }
    }
}

#[test]
fn a_reader_is_told_of_parts_that_are_replaced_while_it_reads() {
    let sandbox = imported(&night(1, "old", 2));
    let merge = "merge state -o parts --split-size 1MB";
    sandbox.run(merge).exits(0);
    read_around(&sandbox, "validate parts pipe", merge).exits(2).says("while it was being read");
}

#[test]
fn a_reader_needs_no_right_to_write_and_does_not_mind_an_import_that_is_still_reading() {
    let sandbox = imported(&night(1, "old", 2));
    sandbox.write(format!("state/.sqllr-tmp/{RUNS_FILE}"), "staged");
    let as_user = "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override,-dac_read_search)";
    let script = format!(
        "chmod -R a-w state; {as_user} sqllr-batch validate state; code=$?; chmod -R u+w state; exit $code"
    );
    assert_eq!(sandbox.shell(&script).exits(0).counts(["valid"]), [2]);
}

#[test]
fn a_lock_on_the_regular_file_or_on_the_directory_keeps_a_writer_out() {
    let sandbox = imported(&night(1, "old", 1));
    sandbox.write("state/.sqllr-tmp/lock", "").write(".all.json.sqllr-tmp/lock", "");
    for locked in ["/lock", ""] {
        let locks = ["state/.sqllr-tmp", ".all.json.sqllr-tmp"]
            .map(|staging| File::open(sandbox.path(format!("{staging}{locked}"))).unwrap());
        for lock in &locks {
            lock.lock().unwrap();
        }
        sandbox.import(&night(2, "new", 1), "").exits(2).says("another run is writing");
        sandbox.run("merge state -o all.json").exits(2).says("another run is writing");
    }
}
