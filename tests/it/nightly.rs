//! The cron script of `docs/nightly.md`, and its records in rsyslog.

use crate::support::events::*;
use crate::support::*;

fn night(sandbox: &Sandbox, events: &str) -> command::Run {
    sandbox
        .write("events.ndjson", events)
        .shell(&format!("'{}' events.ndjson work", project("examples/nightly.sh").display()))
}

#[test]
fn the_script_survives_bad_producers_and_stops_at_mass_loss() {
    let sandbox = Sandbox::new();
    night(&sandbox, &lines(&[event("COMPLETE", 1, "job", &["a", "b"], &["t"])])).exits(0);
    sandbox.write("work/lineage/theirs.json", "{");
    let grown =
        night(&sandbox, &(lines(&[event("COMPLETE", 2, "job", &["a", "b", "c"], &["t"])]) + "{\n")).exits(1);
    assert_eq!(grown.edges(), ["c -> t DEPENDS"]);
    assert_eq!(grown.of_type("set-aside").len(), 1);
    let published = sandbox.read("work/warehouse.json");
    assert_eq!(list(&parse(&published)["facts"]).len(), 3);

    night(&sandbox, &lines(&[event("COMPLETE", 3, "job", &["a"], &["t"])]))
        .exits(1)
        .says("\"tooManyRemoved\":true");
    let script = project("examples/nightly.sh");
    for locked in ["work", "work/nightly.lock"] {
        sandbox
            .shell(&format!("flock {locked} '{}' events.ndjson work", script.display()))
            .exits(2)
            .says("another night");
    }
    night(&sandbox, "").exits(2).says("no event");
    assert_eq!(sandbox.read("work/warehouse.json"), published);
}

#[test]
fn the_published_graph_is_exported_with_the_time_of_the_latest_run() {
    let sandbox = Sandbox::new();
    let events =
        [event("COMPLETE", 2, "late", &["a"], &["t"]), event("COMPLETE", 1, "early", &["a"], &["u"])];
    night(&sandbox, &lines(&events)).exits(0);
    let exported = sandbox.run("export openlineage work/warehouse.json").exits(0).stdout;
    let times: Vec<_> = exported.lines().map(|line| parse(line)["eventTime"].clone()).collect();
    assert_eq!(times, [events[0]["eventTime"].clone(), events[0]["eventTime"].clone()]);
}

#[test]
fn a_work_directory_goes_over_to_parts_and_keeps_its_gate() {
    let sandbox = Sandbox::new();
    let jobs = |day, source: &str| {
        lines(&["t", "u", "v"].map(|table| event("COMPLETE", day, table, &[source], &[table])))
    };
    let in_parts = |events: String| {
        let script = project("examples/nightly.sh");
        let command = format!("NIGHTLY_SPLIT_SIZE=2KB '{}' events.ndjson work", script.display());
        sandbox.write("events.ndjson", events).shell(&command)
    };
    let published = || sandbox.run("export edges work/warehouse").exits(0).edges();
    night(&sandbox, &jobs(1, "a")).exits(0);
    in_parts(jobs(2, "b")).exits(1).says("\"tooManyRemoved\":true");
    assert!(!sandbox.path("work/warehouse").exists());

    in_parts(jobs(3, "a")).exits(0);
    assert!(sandbox.snapshot("work/warehouse").len() > 1);
    assert!(!sandbox.path("work/warehouse.json").exists());
    for day in [4, 5] {
        in_parts(jobs(day, "b")).exits(1);
        assert_eq!(published(), ["a -> t DEPENDS", "a -> u DEPENDS", "a -> v DEPENDS"]);
    }
    sandbox.shell("mv -T work/tonight work/warehouse").exits(0);
    night(&sandbox, &(jobs(6, "b") + &lines(&[event("COMPLETE", 6, "w", &["b"], &["w"])]))).exits(0);
    assert_eq!(published(), ["b -> t DEPENDS", "b -> u DEPENDS", "b -> v DEPENDS", "b -> w DEPENDS"]);
}

#[test]
#[ignore = "needs rsyslogd on the PATH"]
fn rsyslog_parses_the_records_into_fields() {
    let sandbox = Sandbox::new();
    sandbox.shell("rsyslogd -v").exits(0);
    let records =
        night(&sandbox, &(lines(&[event("COMPLETE", 1, "job", &["a"], &["t"])]) + "{}\n")).exits(1).stdout;
    let here = sandbox.path("").display().to_string();
    let config = std::fs::read_to_string(project("examples/rsyslog.conf")).unwrap();
    sandbox.write("records.ndjson", records).write(
        "rsyslog.conf",
        format!("global(workDirectory=\"{here}\")\n{}", config.replace("/var/log/lineage/", &here)),
    );
    sandbox.shell(
        r#"rsyslogd -n -f "$PWD/rsyslog.conf" -i "$PWD/pid" &
        for _ in $(seq 300); do
            [ -s findings.log ] && [ "$(wc -l < summaries.log)" = 2 ] && break
            sleep 0.1
        done
        kill $!
        wait"#,
    );
    assert_eq!(
        sandbox.read("findings.log"),
        b"error IMPORT_INVALID_EVENT events.ndjson:2 the event is rejected: it has no `eventTime`\n"
    );
    assert_eq!(sandbox.read("summaries.log"), b"documents=1 findings=1\ndocuments=1 findings=0\n");
}
