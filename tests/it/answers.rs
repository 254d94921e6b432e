//! `export`, `trace` and `diff`.

use serde_json::{Value, json};

use crate::support::command::Run;
use crate::support::events::*;
use crate::support::*;

/// A job that copies `x` from one table to the next, and keeps the rows that `flag` allows.
fn copy(from: &str, to: &str, way: &str) -> Value {
    let lineage = json!({
        "fields": {"x": {"inputFields": [field(from, "x", &[way])]}},
        "dataset": [field(from, "flag", &["INDIRECT/FILTER"])],
    });
    let mut event = complete(&[dataset(from)], &[with_facets(to, json!({"columnLineage": lineage}))]);
    event["job"]["name"] = format!("make {to}").into();
    event
}

/// a → b → c → a, and b → d.
fn ring() -> Vec<Value> {
    [("a", "b"), ("b", "c"), ("c", "a"), ("b", "d")]
        .map(|(from, to)| copy(from, to, "DIRECT/IDENTITY"))
        .into()
}

/// The edges of a trace, each after its depth.
fn steps(run: Run) -> Vec<String> {
    run.exits(0)
        .of_type("edge")
        .into_iter()
        .map(|edge| format!("{} {}", edge["depth"], brief(edge)))
        .collect()
}

#[test]
fn a_directory_a_merged_document_and_its_parts_give_the_same_edges() {
    let sandbox = Sandbox::new();
    sandbox
        .write_all("in", &generated(40))
        .shell("sqllr-batch merge in -o all.json && sqllr-batch merge in -o parts --split-size 40KB")
        .exits(0);
    let edges = sandbox.run("export edges in").exits(0);
    assert_eq!(edges.records.len(), list(&parse(sandbox.read("all.json"))["facts"]).len());
    assert!(sandbox.run("export edges all.json").stdout == edges.stdout);
    assert!(sandbox.run("export edges parts --jobs 1").stdout == edges.stdout);
}

#[test]
fn no_answer_comes_from_invalid_input() {
    let sandbox = imported(&ring());
    sandbox.write("state/bad.json", "{}").write("edges.csv", "old");
    for command in [
        "export edges state",
        "export edges state -o edges.csv",
        "export openlineage state",
        "trace a state",
        "diff state state",
    ] {
        let run = sandbox.run(command).exits(1).says("SCHEMA_VIOLATION");
        let accounted = run.of_type("finding").len() + run.of_type("summary").len();
        assert_eq!(run.stdout.lines().count(), accounted, "{command}");
    }
    assert_eq!(sandbox.read("edges.csv"), b"old");
}

#[test]
fn no_cell_of_the_csv_is_a_formula() {
    let names = ["=1+1", "+a", "-a", "@a", " =a", "a;=b", "a\n=b", "plain,\"x\""];
    let sandbox = imported(&[event("COMPLETE", 1, "job", &names, &["t"])]);
    sandbox.run("export edges state --output edges.csv").exits(0);
    assert_eq!(sandbox.run("export edges state --format csv").stdout.as_bytes(), sandbox.read("edges.csv"));
    let mut csv = csv::Reader::from_path(sandbox.path("edges.csv")).unwrap();
    assert_eq!(&csv.headers().unwrap()[5], "source");
    let sources: Vec<String> = csv.records().map(|row| row.unwrap()[5].to_owned()).collect();
    assert_eq!(sources, ["' =a", "'+a", "'-a", "'=1+1", "'@a", "a\n'=b", "a;'=b", "plain,\"x\""]);
}

/// Exports `input` as events and imports them. The edges must be the same but for their proof, which
/// becomes REPORTED.
pub fn assert_round_trip(sandbox: &Sandbox, input: &str) {
    sandbox.run(&format!("export openlineage {input} -o events.ndjson")).exits(0);
    sandbox.run("import openlineage events.ndjson -o again").exits(0);
    let edges = |input| {
        let mut edges = sandbox.run(&format!("export edges {input}")).exits(0).records;
        for edge in &mut edges {
            edge["proof"] = Value::Null;
        }
        edges
    };
    assert!(!edges(input).is_empty());
    assert_eq!(edges("again"), edges(input));
}

#[test]
fn exported_events_import_to_the_same_edges() {
    let sandbox = Sandbox::new();
    assert_round_trip(sandbox.write_all("in", &generated(12)), "in");

    let schema = json!({"schema": {"fields": [{"name": "a", "fields": [{"name": "\"B\""}]}]}});
    let source = "postgres://db|d.s.\"Mixed.Case\"";
    let inputs = [
        field(source, "a.\"B\"", &["DIRECT/IDENTITY/masked", "INDIRECT"]),
        field(source, "\"Up\"", &[]),
        field("unlisted", "a.b", &["DIRECT"]),
    ];
    let output = with_facets(
        "kafka://b|topic",
        json!({
            "columnLineage": {"fields": {"y": {"inputFields": inputs}}},
            "lineage": {"fields": {"z": {"inputs": [dataset("whole")]}}},
        }),
    );
    assert_round_trip(
        &imported(&[
            complete(&[with_facets(source, schema)], &[output]),
            event("COMPLETE", 1, "reader", &["s3://b|k"], &[]),
        ]),
        "state",
    );
}

#[test]
#[ignore = "needs the public test data that SQLLR_CORPUS names"]
fn the_public_events_export_and_import_to_the_same_edges() {
    let sandbox = Sandbox::new();
    // One of the events lacks its run's id on purpose.
    sandbox.run_on("import openlineage --output state", corpus("openlineage")).exits(1);
    assert_round_trip(&sandbox, "state");
}

#[test]
fn a_trace_goes_round_a_cycle_once() {
    let sandbox = imported(&ring());
    let expected = [
        "1 a:x -> b:x DIRECT IDENTITY",
        "2 b:x -> c:x DIRECT IDENTITY",
        "2 b:x -> d:x DIRECT IDENTITY",
        "3 c:x -> a:x DIRECT IDENTITY",
    ];
    assert_eq!(steps(sandbox.run("trace a.x state")), expected);
    assert_eq!(steps(sandbox.run("trace a.x state --downstream --depth 2")), expected[..3]);
    assert_eq!(steps(sandbox.run("trace a state --direct-only")), expected);
    assert_eq!(sandbox.run("trace a.x state").of_type("edge")[0]["units"], json!(["etl:make b"]));
    assert_eq!(steps(sandbox.run("trace a state")).len(), 12);
}

#[test]
fn what_decides_a_tables_rows_bears_on_its_columns() {
    let sandbox = imported(&ring()[..2]);
    let downstream = [
        "1 a:flag -> b INDIRECT FILTER",
        "2 b -> c DEPENDS",
        "2 b:flag -> c INDIRECT FILTER",
        "2 b:x -> c:x DIRECT IDENTITY",
    ];
    assert_eq!(steps(sandbox.run("trace a.flag state")), downstream);
    assert_eq!(
        steps(sandbox.run("trace b.x state --upstream")),
        ["1 a:flag -> b INDIRECT FILTER", "1 a:x -> b:x DIRECT IDENTITY"]
    );
}

#[test]
fn a_person_sees_a_tree() {
    let expected = "\
a.x (ns)
└→ b.x  IDENTITY  [etl:make b]
   ├→ c.x  IDENTITY  [etl:make c]
   │  └→ a.x  IDENTITY  [etl:make a] ↺
   └→ d.x  IDENTITY  [etl:make d]
";
    // No job says where `flag` comes from, which would be a gap.
    let mut events = ring();
    for event in &mut events {
        event["outputs"][0]["facets"]["columnLineage"]["dataset"] = json!([]);
    }
    let sandbox = imported(&events);
    sandbox.run("trace a.x state --format human --expand").exits(0).says(expected);
    let folded =
        sandbox.run("trace a.x state --format human").exits(0).says("1 more edge to the names above");
    assert!(!folded.stdout.contains('↺'));
}

#[test]
fn a_name_is_taken_as_people_type_it() {
    let sources = [
        "snowflake://acc|d.s.orders",
        "postgres://one|d.s.items",
        "postgres://two|d.s.items",
        "postgres://one|d.s.\"Items\"",
        "s3://b|in/a.csv",
    ];
    let job = |source: &str| {
        let mut event = copy(source, "out", "DIRECT/IDENTITY");
        event["job"]["name"] = source.into();
        event
    };
    let sandbox = imported(&sources.map(job));
    let found = |name: &str| sandbox.command("trace").args([name, "state"]).output().map(Run::from).unwrap();
    let id = found("orders").members("edge", "sourceId").remove(0);
    for (name, source) in [
        ("orders", "D.S.ORDERS"),
        ("S.Orders.X", "D.S.ORDERS"),
        ("`d`.[s].\"ORDERS\"", "D.S.ORDERS"),
        (&id, "D.S.ORDERS"),
        ("\"Items\"", "d.s.Items"),
        ("postgresql://two/d.s.items", "d.s.items"),
        ("s3://b/in/a.csv", "in/a.csv"),
        ("a.csv.x", "in/a.csv"),
    ] {
        assert_eq!(found(name).exits(0).members("edge", "source")[0], source, "{name}");
    }
    found("items")
        .exits(2)
        .says("fits 2 names")
        .says("postgres://one:5432/d.s.items")
        .says("postgres://two:5432/d.s.items");
    found("ordres").exits(2).says("the nearest are").says("snowflake://acc/D.S.ORDERS");
}

#[test]
fn names_are_only_text_in_a_drawing() {
    let sandbox = imported(&[event("COMPLETE", 1, "job", &["a"], &["x\"]; <b>`%%\\N&\n"])]);
    let mermaid = "flowchart LR\n  n0[\"a (ns)\"]\n  n1[\"x#34;#93;#59; #60;b#62;#96;#37;#37;#92;N#38;#92;n (ns)\"]\n  n0 -.->|\"DEPENDS\"| n1\n";
    assert_eq!(sandbox.run("trace a state --format mermaid").exits(0).stdout, mermaid);
    sandbox
        .run("trace a state --format dot")
        .exits(0)
        .says(r#"  n1 [label="x\"]; <b>`%%\\N&amp;\\n (ns)"];"#);
    sandbox.run("validate state --format dot").exits(2).says("no format dot");
}

#[test]
fn diff_lists_changes_and_gates_on_removals() {
    let sandbox = imported(&ring());
    sandbox.shell("sqllr-batch merge state -o old.json").exits(0);
    let later = |mut event: Value| {
        event["eventTime"] = json!("2026-02-01T00:00:00Z");
        event
    };
    sandbox.import(&ring().into_iter().map(later).collect::<Vec<_>>(), "").exits(0);
    assert_eq!(sandbox.run("diff old.json state").exits(0).records.len(), 1);

    let mut moved = copy("e", "d", "DIRECT/IDENTITY");
    (moved["eventTime"], moved["run"]) = (json!("2026-02-02T00:00:00Z"), json!({"runId": "next"}));
    moved["outputs"][0]["facets"]["columnLineage"]["dataset"] =
        json!([field("b", "flag", &["INDIRECT/JOIN"])]);
    sandbox.import(&[moved], "").exits(0);
    let run = sandbox.run("diff old.json state").exits(1);
    let changes: Vec<_> = run
        .members("edge", "change")
        .into_iter()
        .zip(run.edges())
        .map(|(change, edge)| format!("{change} {edge}"))
        .collect();
    let expected = [
        "removed b -> d DEPENDS",
        "removed b:x -> d:x DIRECT IDENTITY",
        "changed b:flag -> d INDIRECT JOIN",
        "added e -> d DEPENDS",
        "added e:x -> d:x DIRECT IDENTITY",
    ];
    assert_eq!(changes, expected);
    // Two of twelve edges are gone.
    for (limit, status) in [("2", 0), ("1", 1), ("16.7%", 0), ("16.6%", 1), ("lots", 2)] {
        sandbox.run(&format!("diff old.json state --max-removed {limit}")).exits(status);
    }
    sandbox
        .run("diff old.json state --format dot")
        .exits(1)
        .says("label=\"removed: DEPENDS\", style=dashed, color=red");
}

#[test]
fn a_reader_that_reads_one_table_more_adds_one_edge() {
    let sandbox = imported(&[event("COMPLETE", 1, "job", &["a"], &[])]);
    sandbox.run("merge state -o old.json").exits(0);
    sandbox.import(&[event("COMPLETE", 2, "job", &["a", "b"], &[])], "").exits(0);
    assert_eq!(sandbox.run("diff old.json state").edges(), ["b -> result DEPENDS"]);
}

#[cfg(feature = "sql")]
#[test]
fn copies_of_a_local_unit_with_a_result_do_not_differ() {
    let sandbox = Sandbox::new();
    sandbox.write("q.sql", "SELECT x FROM a").run("import sql q.sql -o state --dialect postgres").exits(0);
    let mut document = parse(sandbox.snapshot("state").into_values().next().unwrap());
    let unit = &document["units"][0];
    document["units"][0] = json!({"ref": unit["ref"], "context": unit["context"], "kind": "LOCAL"});
    for section in ["statements", "scopes", "occurrences"] {
        for object in document[section].as_array_mut().unwrap() {
            object.as_object_mut().unwrap().remove("span");
        }
    }
    let local = sqllr_batch::internals::fix_ids(document.to_string().as_bytes()).unwrap();
    let run =
        sandbox.write("old.json", &local).write("new.json", &local).run("diff old.json new.json").exits(0);
    assert_eq!(run.counts(["oldEdges", "removed", "added"]), [2, 0, 0]);
}

#[test]
fn an_output_is_compressed_as_its_name_says_and_fmt_keeps_what_it_finds() {
    let sandbox = imported(&ring());
    for name in ["all.json", "all.json.gz", "all.json.zst"] {
        sandbox.run(&format!("merge state -o {name}")).exits(0);
    }
    assert_eq!(zstd::decode_all(&sandbox.read("all.json.zst")[..]).unwrap(), sandbox.read("all.json"));
    sandbox.run("export edges state -o edges.csv.gz").exits(0);
    sandbox.shell("zcat all.json.gz | cmp - all.json").exits(0);
    sandbox.shell("zcat edges.csv.gz | cmp - <(sqllr-batch export edges state --format csv)").exits(0);
    sandbox
        .shell("cp all.json.gz packed.json; sqllr-batch fmt packed.json --pretty && zcat < packed.json")
        .exits(0)
        .says("\n  \"contexts\"");
}
