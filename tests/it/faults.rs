//! What can go wrong at night. Each fault ends with a cause and an exit code, and the last good output stays.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::command::Run;
use crate::support::events::{event, lines};
use crate::support::*;

/// A command that writes an output, and reads `-`.
#[derive(Clone, Copy)]
struct Writer {
    command: &'static str,
    /// The directory in which it prepares its output, and which it locks.
    staging: &'static str,
}

const WRITERS: [Writer; 4] = [
    Writer { command: "merge - -o out/all.json", staging: "out/.all.json.sqllr-tmp" },
    Writer { command: "merge - -o out/parts --split-size 30KB", staging: "out/.parts.sqllr-tmp" },
    Writer { command: "export edges - -o out/edges.csv", staging: "out/.edges.csv.sqllr-tmp" },
    Writer { command: "import openlineage - -o out/state", staging: "out/state/.sqllr-tmp" },
];

/// `count` documents, or for an import one event with `count` inputs. A larger event is also a later one.
fn input_of(command: &str, count: usize) -> Vec<u8> {
    if !command.starts_with("import") {
        return generated(count).concat();
    }
    let sources: Vec<String> = (0..count).map(|number| format!("source {number}")).collect();
    let sources: Vec<&str> = sources.iter().map(String::as_str).collect();
    let day = 1 + count as u32 % 28;
    lines(&[event("COMPLETE", day, "job", &sources, &["t"])]).into()
}

/// A sandbox in which `command` has written its last good output, and has a larger input waiting in `in.ndjson`.
fn after_a_good_night(command: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("out/keep", "")
        .write("in.ndjson", input_of(command, 20))
        .pipe(&input_of(command, 2), command)
        .exits(0);
    sandbox
}

/// The files in `out` with their content, and the names of all that is there, empty directories too.
#[derive(PartialEq)]
struct OutputState {
    files: BTreeMap<String, Vec<u8>>,
    listing: String,
}

fn output_state(sandbox: &Sandbox) -> OutputState {
    OutputState { files: sandbox.full_snapshot("out"), listing: sandbox.shell("find out | sort").stdout }
}

fn is_locked(directory: &Path) -> bool {
    let Ok(metadata) = directory.metadata() else { return false };
    match std::fs::read_to_string("/proc/locks") {
        Ok(locks) => locks.contains(&format!(":{} ", metadata.ino())),
        // Where locks cannot be listed, the directory itself is the best sign.
        Err(_) => true,
    }
}

/// Starts a command, and waits until it has locked its output and is waiting for input.
fn started(sandbox: &Sandbox, writer: Writer) -> Child {
    let child = sandbox.command(writer.command).stdin(Stdio::piped()).spawn().unwrap();
    let staging = sandbox.path(writer.staging);
    for _ in (0..3000).take_while(|_| !is_locked(&staging)) {
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(is_locked(&staging), "`{}` did not lock its output", writer.command);
    child
}

#[test]
fn a_file_size_limit_leaves_the_last_good_output() {
    for Writer { command, .. } in WRITERS {
        let sandbox = after_a_good_night(command);
        let before = output_state(&sandbox);
        for input in ["in.ndjson", "- < in.ndjson"] {
            sandbox
                .shell(&format!(
                    "ulimit -f 4; sqllr-batch {}",
                    command.replacen(" - ", &format!(" {input} "), 1)
                ))
                .exits(2)
                .says("File too large");
            assert!(output_state(&sandbox) == before, "{command}");
        }
    }
    let sandbox = Sandbox::new();
    let pretty = format!("{:#}", parse(&generated(1)[0]));
    sandbox
        .write("out/a.json", &pretty)
        .shell("ulimit -f 1; sqllr-batch fmt out")
        .exits(2)
        .says("File too large");
    assert_eq!(sandbox.snapshot("out"), [("a.json".to_owned(), pretty.into_bytes())].into());
}

#[test]
fn a_full_standard_output_fails_every_command_and_publishes_nothing() {
    let sandbox = after_a_good_night(WRITERS[0].command);
    let before = sandbox.write("events", input_of("import", 3)).snapshot("out");
    let commands = [
        "validate in.ndjson",
        "export edges in.ndjson",
        "export edges in.ndjson --format csv",
        "export openlineage in.ndjson",
        "trace raw.orders_0 in.ndjson",
        "diff in.ndjson out/all.json",
        "merge in.ndjson -o out/all.json",
        "import openlineage events -o out",
        "explain",
        "man",
        "completions bash",
    ];
    for command in commands {
        sandbox
            .shell(&format!("sqllr-batch {command} > /dev/full"))
            .exits(2)
            .says("standard output: No space left");
    }
    sandbox.shell("ulimit -f 1; sqllr-batch export edges in.ndjson > edges").exits(2).says("File too large");
    assert!(sandbox.snapshot("out") == before);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_and_not_with_zero() {
    let sandbox = Sandbox::new();
    for command in ["validate -", "export edges - --format csv", "merge - -o all.json"] {
        let mut child = sandbox.command(command).stdin(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        _ = child.stdin.take().unwrap().write_all(&generated(3).concat());
        assert_eq!(Run::from(child.wait_with_output().unwrap()).exits(2).stderr, "", "{command}");
    }
}

#[test]
fn an_interruption_leaves_no_temporary_file() {
    for (writer, signal) in WRITERS.into_iter().flat_map(|writer| [(writer, "INT"), (writer, "TERM")]) {
        let sandbox = after_a_good_night(writer.command);
        let before = output_state(&sandbox);
        let mut child = started(&sandbox, writer);
        let _held_open = child.stdin.take();
        sandbox.shell(&format!("kill -{signal} {}", child.id())).exits(0);
        Run::from(child.wait_with_output().unwrap()).exits(2).says(&format!("interrupted by SIG{signal}"));
        assert!(output_state(&sandbox) == before, "{}", writer.command);
    }
}

#[test]
fn after_a_kill_at_any_moment_the_output_is_whole_and_the_next_run_cleans_up() {
    for writer @ Writer { command, staging } in WRITERS {
        let clean = after_a_good_night(command);
        let input = input_of(command, 20);
        let old = clean.snapshot("out");
        clean.pipe(&input, command).exits(0);
        for pause in [0, 2, 5, 10, 20, 40, 80, 160] {
            let sandbox = after_a_good_night(command);
            let mut child = started(&sandbox, writer);
            child.stdin.take().unwrap().write_all(&input).unwrap();
            std::thread::sleep(Duration::from_millis(pause));
            child.kill().unwrap();
            child.wait().unwrap();
            let mut left = sandbox.snapshot("out");
            left.retain(|name, _| !format!("out/{name}").starts_with(staging));
            assert!(left == old || left == clean.snapshot("out"), "{command} after {pause} ms");
            sandbox.pipe(&input, command).exits(0);
            assert!(output_state(&sandbox) == output_state(&clean), "{command} after {pause} ms");
        }
    }
}

#[test]
fn a_second_run_on_one_output_is_refused_and_the_first_goes_on() {
    for writer @ Writer { command, .. } in WRITERS {
        let sandbox = after_a_good_night(command);
        let input = input_of(command, 3);
        let mut first = started(&sandbox, writer);
        sandbox.pipe(&input, command).exits(2).says("another run is writing");
        first.stdin.take().unwrap().write_all(&input).unwrap();
        Run::from(first.wait_with_output().unwrap()).exits(0);
    }
}

#[test]
fn an_output_that_would_be_read_back_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write_all("in", &generated(2)).shell("ln -s in link").exits(0);
    let before = sandbox.snapshot("in");
    for command in [
        "merge in/000.json -o ./in/000.json",
        "merge in -o link/all.json",
        "merge **/*.json -o all.json",
        "merge in -o in/parts --split-size 1MB",
        "merge in/000.json -o in --split-size 1MB",
        "export edges in -o in/edges.ndjson",
        "import openlineage . -o state",
    ] {
        sandbox.run(command).exits(2).says("the output");
        assert!(sandbox.snapshot("in") == before, "{command}");
    }
    sandbox.run("merge in/0*.json -o in/all.json").exits(0);
    sandbox.run("merge in -o /dev/null").exits(2).says("not a regular file");
}

/// The pipe among the inputs holds the run back while the file before it is changed.
#[test]
fn an_input_that_vanishes_or_changes_during_a_merge_is_named() {
    for (change, status, words) in
        [("rm a.json", 2, "No such file"), ("echo > a.json", 1, "SCHEMA_INVALID_JSON")]
    {
        let sandbox = Sandbox::new();
        sandbox.write("a.json", &generated(1)[0]).write("b", &generated(2)[1]).write("all.json", "old");
        let run = sandbox.shell(&format!(
            "mkfifo pipe; sqllr-batch merge a.json pipe -o all.json & {{ {change}; cat b; }} > pipe; wait $!"
        ));
        assert_eq!(run.exits(status).says(words).members("finding", "file"), ["a.json"]);
        assert_eq!(sandbox.read("all.json"), b"old");
    }
}

/// A merge prints its inputs between its two passes, and waits there while nobody reads them.
#[test]
fn an_input_that_changes_between_the_passes_is_named() {
    let sandbox = Sandbox::new();
    let long_name = "n".repeat(200);
    sandbox.write_all(&long_name, &vec![cases::base("empty").to_string().into_bytes(); 900]);
    let mut child = sandbox.command(&format!("merge {long_name} -o all.json")).spawn().unwrap();
    let mut records = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    records.next();
    sandbox.write(format!("{long_name}/500.json"), cases::base("table").to_string());
    assert!(
        records.any(|line| line.contains("500.json") && line.contains("changed while the merge was running"))
    );
    records.for_each(drop);
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert!(!sandbox.path("all.json").exists());
}

/// Each line gives a finding, so the run waits for its reader with most of the file still to come.
#[test]
fn a_file_that_is_truncated_while_mapped_is_unreadable() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.ndjson", format!("[{}1.5]\n", " ".repeat(500)).repeat(40_000))
        .write("b.json", &generated(1)[0]);
    let mut child = sandbox.command("validate a.ndjson b.json --mmap always --jobs 1").spawn().unwrap();
    let mut records = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    records.next();
    sandbox.write("a.ndjson", "");
    let rest: Vec<String> = records.collect();
    assert!(rest.iter().any(|line| line.contains("truncated while it was being read")));
    assert_eq!(parse(rest.last().unwrap())["valid"], 1);
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn odd_things_in_a_directory_are_named_and_the_rest_is_read() {
    let sandbox = Sandbox::new();
    sandbox.write_all("in", &generated(1));
    let script = "cd in
        mkfifo pipe.json
        ln -s . loop
        ln -s self.json self.json
        ln -s gone dangling.json
        gzip -c 000.json | head -c 200 > cut.json.gz";
    sandbox.shell(script).exits(0);
    let run = sandbox
        .run("validate in")
        .exits(2)
        .says("gzip data is cut off")
        .says("loops back")
        .says("a pipe or a device");
    assert_eq!(
        run.members("finding", "file"),
        ["in/cut.json.gz", "in/dangling.json", "in/loop", "in/pipe.json", "in/self.json"]
    );
    assert_eq!(run.counts(["valid"]), [1]);
    assert_eq!(
        sandbox.shell("sqllr-batch merge <(cat in/000.json) -o all.json").exits(0).counts(["valid"]),
        [1]
    );
}

#[test]
fn a_file_without_permission_is_unreadable() {
    let sandbox = Sandbox::new();
    // The superuser may read anything unless it gives that right up.
    let as_user = "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override,-dac_read_search)";
    let run = sandbox
        .write_all("in", &generated(2))
        .shell(&format!("chmod 0 in/000.json; {as_user} sqllr-batch validate in"));
    assert_eq!(run.exits(2).says("Permission denied").counts(["valid"]), [1]);
}

#[test]
fn sixty_four_descriptors_are_enough_for_thirty_two_jobs() {
    let sandbox = Sandbox::new();
    let documents = generated(300);
    sandbox.write_all("in", &documents).write("events", input_of("import", 3));
    for (number, bytes) in documents.iter().enumerate() {
        sandbox.write(format!("in/deep/er/{number}.ndjson"), bytes);
    }
    for command in [
        "validate in --mmap always",
        "merge in -o all.json",
        "merge in -o parts --split-size 20KB",
        "generate -o set --documents 300",
        "import openlineage events -o state",
    ] {
        sandbox.shell(&format!("ulimit -n 64; sqllr-batch {command} --jobs 32 --quiet")).exits(0);
    }
}

#[test]
fn any_name_stays_one_record_and_no_control_character_is_raw() {
    let sandbox = Sandbox::new();
    sandbox.write(OsStr::from_bytes(b"in/a\n\xFF\x1b[2J\xC2\x9B.json"), "{\"\\u001b[2J\u{9b}\u{7f}\": 1.5}");
    let run = sandbox.run("validate in").exits(1);
    assert_eq!(run.members("finding", "file"), ["in/a\n\\xFF\x1b[2J\u{9b}.json"]);
    assert_eq!(run.stdout.lines().count(), 2);
    sandbox.import(&[event("COMPLETE", 1, "\x1b[2J", &["a"], &["\x1b[2J\u{9b}"])], "").exits(0);
    let commands = [
        "validate in",
        "validate in --format human",
        "merge in -o x --format human",
        "trace a state --format human",
        "export edges state --format human",
        "export openlineage state",
        "trace a state --format dot",
        "trace \x1b[2 state",
        "validate state --schema \x1b[2J",
        "validate --jobs \x1b[2J",
        "\x1b[2J",
    ];
    for run in commands.map(|command| sandbox.run(command)) {
        let shown = run.stdout + &run.stderr;
        assert!(
            !shown.is_empty() && !shown.contains(|each: char| each.is_control() && each != '\n'),
            "{shown:?}"
        );
    }
}
