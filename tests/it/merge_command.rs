//! `merge` as a command: its records, its refusals, its parts, and inputs that can be read only once.

use serde_json::json;

use crate::support::cases::edited;
use crate::support::content::assertions;
use crate::support::*;

fn with_kind(kind: &str) -> Vec<u8> {
    edited("table", &[("/endpoints/0/kind", json!(kind)), ("/endpoints/0/bases", json!(["DDL"]))])
}

fn with_mode(mode: &str) -> Vec<u8> {
    edited("flow", &[("/writes/0/mode", json!(mode))])
}

#[test]
fn the_bytes_and_records_do_not_depend_on_jobs_or_on_the_form_of_input() {
    let documents = generated(80);
    let sandbox = Sandbox::new();
    sandbox.write_all("in", &documents).write("all.ndjson", documents.concat());
    let one = sandbox.run("merge in --output one.json --jobs 1").exits(0);
    assert_eq!(one.members("input", "digest"), documents.iter().map(sha256).collect::<Vec<_>>());
    assert_eq!(one.counts(["bytes"]), [documents.concat().len() as u64]);
    // The first model reads a raw table, and the second reads the first.
    assert_eq!(one.of_type("ledger")[0]["name"], "shop.staging.orders_0");
    assert_eq!(one.of_type("ledger")[0]["file"], "in/000.json");
    assert_eq!(sandbox.run("merge in --output many.json --jobs 32").without_timings(), one.without_timings());
    sandbox.run("merge all.ndjson --output bundle.json").exits(0);
    assert_eq!(
        sandbox.pipe(&documents.concat(), "merge - --output piped.json").exits(0).members("input", "line")
            [79],
        "80"
    );
    for other in ["many.json", "bundle.json", "piped.json"] {
        assert!(sandbox.read(other) == sandbox.read("one.json"), "{other}");
    }
    sandbox.run("validate one.json").exits(0);
}

#[test]
fn a_refusal_lists_every_conflict_and_leaves_the_old_output() {
    let sandbox = Sandbox::new();
    sandbox.write_all(
        "in",
        &[
            with_kind("TABLE"),
            with_mode("UPDATE"),
            with_kind("RELATION"),
            with_kind("VIEW"),
            with_mode("DELETE"),
        ],
    );
    let before = sandbox.write("out.json", "yesterday").snapshot("");
    let run = sandbox.run("merge in --output out.json").exits(1);
    assert_eq!(run.members("finding", "code"), ["MERGE_KIND_CONFLICT", "MERGE_UNIT_CONFLICT"]);
    assert_eq!(run.of_type("finding")[1]["files"], json!(["in/001.json", "in/004.json"]));
    run.says("TABLE in in/000.json")
        .says("VIEW in in/003.json")
        .says("etl:totals.sql")
        .says("remove the input that is out of date");
    assert_eq!(sandbox.snapshot(""), before);
}

#[test]
fn an_unreadable_input_is_not_set_aside() {
    let sandbox = Sandbox::new();
    sandbox.write_all("in", &generated(2)).run("merge in gone.json --output out.json --keep-going").exits(2);
    assert!(!sandbox.path("out.json").exists());
}

#[test]
fn the_time_is_written_in_utc() {
    let sandbox = Sandbox::new();
    sandbox
        .write_all("in", &generated(1))
        .run("merge in -o out.json --created-at 2026-01-31T03:00:00+01:00")
        .exits(0);
    assert_eq!(parse(sandbox.read("out.json"))["header"]["createdAt"], "2026-01-31T02:00:00Z");
    sandbox.run("merge in -o out.json --created-at yesterday").exits(2).says("expected a time");
}

#[test]
fn the_latest_time_of_the_merged_inputs_is_taken_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write_all("in", &generated(1));
    let time_of = |inputs: &str| {
        sandbox.run(&format!("merge {inputs} -o out.json")).exits(0);
        parse(sandbox.read("out.json"))["header"]["createdAt"].clone()
    };
    for (name, time) in [("a", "2026-01-31T02:00:00.5Z"), ("b", "2026-01-31T02:00:00Z")] {
        sandbox.run(&format!("merge in -o {name}.json --created-at {time}")).exits(0);
    }
    assert_eq!(time_of("a.json b.json in --created-at latest"), "2026-01-31T02:00:00.5Z");
    assert_eq!(time_of("in b.json a.json --created-at latest"), "2026-01-31T02:00:00.5Z");
    assert!(time_of("in --created-at latest").is_null());
    assert!(time_of("a.json b.json").is_null());
}

#[test]
fn parts_replace_their_directory_whole() {
    let sandbox = Sandbox::new();
    sandbox.write_all("in", &generated(60)).run("merge in -o whole.json").exits(0);
    let [many] = sandbox.run("merge in -o parts --split-size 50KB --jobs 1").exits(0).counts(["parts"]);
    let first = sandbox.snapshot("parts");
    assert!(many > 8 && first.len() as u64 == many && first.values().all(|part| part.len() <= 50_000));
    sandbox.run("merge in -o parts --split-size 50KB --jobs 16").exits(0);
    assert!(sandbox.snapshot("parts") == first);
    sandbox.run("merge parts -o again.json").exits(0);
    assert_eq!(assertions(&sandbox.read("again.json")), assertions(&sandbox.read("whole.json")));

    sandbox.run("merge in -o parts --split-size 1GiB").exits(0);
    assert_eq!(sandbox.snapshot("parts").into_keys().collect::<Vec<_>>(), ["part-00000.json"]);
    let [parts, oversized] =
        sandbox.run("merge in -o small --split-size 100").counts(["parts", "oversizedParts"]);
    assert!(parts >= 60 && oversized == parts);
}

#[test]
fn a_directory_with_files_of_the_users_is_not_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write_all("in", &generated(2)).write("parts/notes.txt", "mine");
    sandbox.run("merge in -o parts --split-size 1MB").exits(2).says("notes.txt");
    sandbox.run("generate -o parts --documents 1").exits(2).says("notes.txt");
    assert_eq!(sandbox.snapshot("parts").len(), 1);
}

#[test]
fn a_generated_set_is_seeded_valid_and_of_the_size_asked_for() {
    let sandbox = Sandbox::new();
    let [bytes] = sandbox.run("generate -o a --documents 200 --seed 5").exits(0).counts(["bytes"]);
    assert!((16_000..24_000).contains(&(bytes / 200)), "{bytes}");
    sandbox.run("validate a --require-sources").exits(0);
    sandbox.run("generate -o b --documents 200 --seed 5 --jobs 1").exits(0);
    assert!(sandbox.snapshot("a") == sandbox.snapshot("b"));
    sandbox.run("generate -o b --documents 200 --seed 6").exits(0);
    assert!(sandbox.snapshot("a") != sandbox.snapshot("b"));
}
