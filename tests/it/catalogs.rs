//! `export openlineage`, held to what the sources of Marquez and DataHub ask of an event, and the hints.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::answers::assert_round_trip;
use crate::support::events::*;
use crate::support::*;

fn names(dataset: &Value) -> String {
    format!("{}|{}", text(&dataset["namespace"]), text(&dataset["name"]))
}

fn all_names(datasets: &Value) -> BTreeSet<String> {
    list(datasets).iter().map(names).collect()
}

fn set(all: &[&str]) -> BTreeSet<String> {
    all.iter().map(|&each| each.to_owned()).collect()
}

fn schema(dataset: &Value) -> Vec<&str> {
    list(&dataset["facets"]["schema"]["fields"]).iter().map(|field| text(&field["name"])).collect()
}

/// The events of `input`, which must keep every rule of the two catalogs.
fn exported(sandbox: &Sandbox, input: &str) -> Vec<Value> {
    let run = sandbox.run(&format!("export openlineage {input}")).exits(0);
    let events: Vec<_> = run.stdout.lines().map(parse).collect();
    let mut writing_jobs = BTreeSet::new();
    let mut runs = BTreeSet::new();
    for event in &events {
        assert!(!writing_jobs.contains(&names(&event["job"])), "Marquez keeps a job's last event: {event}");
        if !list(&event["outputs"]).is_empty() {
            writing_jobs.insert(names(&event["job"]));
        }
        assert!(runs.insert(text(&event["run"]["runId"])), "Marquez adds up the events of a run");
        assert!(event["run"]["facets"]["processing_engine"]["name"].is_string(), "DataHub's platform");
        list(&event["inputs"]).iter().chain(list(&event["outputs"])).for_each(assert_is_accepted);
        for output in list(&event["outputs"]) {
            assert_columns_are_found(output, list(&event["inputs"]));
        }
    }
    events
}

fn assert_is_accepted(dataset: &Value) {
    let namespace = text(&dataset["namespace"]);
    let fits = |each: char| each.is_ascii_alphanumeric() || ":/-_.@+".contains(each);
    assert!(!namespace.is_empty() && namespace.chars().all(fits), "Marquez refuses {namespace}");
    assert!(!namespace.ends_with("://"), "DataHub finds no host in {namespace}");
    for field in list(&dataset["facets"]["schema"]["fields"]) {
        assert!(field["type"].is_string(), "DataHub needs the type of {field}");
    }
}

/// Marquez looks for both ends, by their exact names, at the top level of the schemas in the same event.
fn assert_columns_are_found(output: &Value, inputs: &[Value]) {
    for (column, feeds) in output["facets"]["columnLineage"]["fields"].as_object().into_iter().flatten() {
        assert!(schema(output).contains(&column.as_str()), "{column} is not in {output}");
        for source in list(&feeds["inputFields"]) {
            let input = inputs.iter().find(|input| names(input) == names(source));
            assert!(input.is_some_and(|input| schema(input).contains(&text(&source["field"]))), "{source}");
        }
    }
}

fn copying(from: &str, from_field: &str, to: &str, to_field: &str) -> Value {
    let inputs = [field(from, from_field, &["DIRECT/IDENTITY"])];
    with_facets(to, json!({"columnLineage": {"fields": {to_field: {"inputFields": inputs}}}}))
}

/// The conformance suite's document from SQL, which reads `sales` and writes `totals` in PostgreSQL.
fn from_sql(instance: &str, mut edits: Vec<(&str, Value)>) -> Vec<u8> {
    edits.extend([("/endpoints/0/instance", json!(instance)), ("/endpoints/1/instance", json!(instance))]);
    cases::edited_with_ids("graph", &edits)
}

#[test]
fn generated_lineage_keeps_the_rules_of_both_catalogs() {
    let sandbox = Sandbox::new();
    let events = exported(sandbox.write_all("in", &generated(30)), "in");
    assert!(events.iter().any(|event| event["outputs"][0]["facets"]["columnLineage"].is_object()));
}

#[test]
fn datasets_have_the_names_that_their_producer_wrote() {
    let written = [
        "arn:aws:glue:eu-west-1:111122223333|table/shop/orders",
        "arn:aws:glue:eu-west-1:111122223333|shop.dotted",
        "trino://t:443|c.s.t",
        "sqlserver://h:1433|Shop.dbo.Orders",
        "hdfs://nameservice1|/data/x",
        "postgres://h:5432|db.public.Orders",
        "postgresql://h/db|public.lines",
        "s3a://wh/raw|day/",
        "s3://wh|shop/x",
    ];
    let mut inputs = written.map(dataset);
    let symlinks = json!([{"namespace": "hive://ms", "name": "shop.X", "type": "TABLE"}]);
    inputs[8]["facets"] = json!({"symlinks": {"identifiers": symlinks}});
    let sandbox = imported(&[complete(&inputs, &[dataset("bigquery|p.d.t")])]);
    sandbox.run("merge state -o all.json").exits(0);
    assert_round_trip(&sandbox, "state");
    for input in ["state", "all.json", "again"] {
        let event = &exported(&sandbox, input)[0];
        assert_eq!(all_names(&event["inputs"]), set(&written), "{input}");
        assert_eq!(all_names(&event["outputs"]), set(&["bigquery|p.d.t"]));
        let path = list(&event["inputs"]).iter().find(|input| input["name"] == "shop/x").unwrap();
        assert_eq!(path["facets"]["symlinks"]["identifiers"], symlinks, "{input}");
    }
}

#[test]
fn fields_are_spelt_as_written_and_nested_ones_are_in_the_schema() {
    let source = "snowflake://acct|d.s.a";
    let nested = json!({"schema": {"fields": [{"name": "home", "fields": [{"name": "City"}]}]}});
    let outputs = [
        copying(source, "home.City", "snowflake://acct|d.s.b", "town"),
        copying(source, "Id", "snowflake://acct|d.s.c", "ID"),
    ];
    let sandbox = imported(&[complete(&[with_facets(source, nested)], &outputs)]);
    let event = &exported(&sandbox, "state")[0];
    assert_eq!(schema(&event["inputs"][0]), ["Id", "home", "home.City"]);
    assert_eq!(list(&event["outputs"]).iter().map(schema).collect::<Vec<_>>(), [["town"], ["ID"]]);
    assert_round_trip(&sandbox, "state");
}

#[test]
fn no_secret_and_no_renamed_name_is_kept() {
    let inputs = [
        "postgresql://bob:hunter2@db/shop?sslkey=hunter2|public.a",
        "sqlserver://h;anything=hunter2|D.dbo.B",
        "s3a://lake|hunter2/c",
    ];
    let sandbox = Sandbox::new();
    sandbox.write("names.toml", "[[dataset]]\nname-pattern = '^hunter2/'\nto-name = 'safe/'\n");
    sandbox.import(&[event("COMPLETE", 1, "job", &inputs, &["out"])], "--names names.toml").exits(0);
    for bytes in sandbox.snapshot("state").into_values() {
        assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"));
    }
    let expected = ["postgresql://db/shop|public.a", "mssql://h:1433|D.dbo.B", "s3://lake|safe/c"];
    assert_eq!(all_names(&exported(&sandbox, "state")[0]["inputs"]), set(&expected));
}

#[test]
fn a_spelling_changes_no_id_and_both_spellings_merge() {
    let import = |source: &str, column: &str| {
        imported(&[complete(&[dataset(source)], &[copying(source, column, "out", "x")])])
    };
    let plain = import("postgres://db:5432|d.s.t", "id");
    let respelt = import("postgresql://DB|D.S.T", "ID");
    let only_document = |sandbox: &Sandbox| {
        sandbox.run("merge state -o one.json").exits(0);
        parse(sandbox.read("one.json"))
    };
    let (one, other) = (only_document(&plain), only_document(&respelt));
    assert_eq!((list(&one["annotations"]).len(), list(&other["annotations"]).len()), (0, 2));
    assert_eq!(one["units"], other["units"]);
    plain
        .write("other.json", respelt.read("one.json"))
        .run("merge one.json other.json -o both.json")
        .exits(0);
    assert_eq!(list(&parse(plain.read("both.json"))["units"]).len(), 1);
}

#[test]
fn one_event_has_all_outputs_of_a_job_and_pairs_them_with_their_own_inputs() {
    let sandbox = imported(&[
        event("COMPLETE", 1, "job", &["a"], &["x"]),
        event("COMPLETE", 2, "job", &["a", "b"], &["y"]),
        event("COMPLETE", 3, "job", &["c"], &[]),
        complete(&[], &[copying("b", "id", "z", "id")]),
    ]);
    let events = exported(&sandbox, "state");
    let datasets = |event: &Value| [all_names(&event["inputs"]), all_names(&event["outputs"])];
    let expected =
        [[set(&["ns|c"]), set(&[])], [set(&["ns|a", "ns|b", "ns|c"]), set(&["ns|x", "ns|y", "ns|z"])]];
    assert_eq!(events.iter().map(datasets).collect::<Vec<_>>(), expected);
    assert_round_trip(&sandbox, "state");
}

#[test]
fn two_tables_at_one_path_stay_apart() {
    let at_path = |name: &str| {
        let table = json!({"namespace": "hive://ms:9083", "name": name, "type": "TABLE"});
        with_facets("s3://wh|x", json!({"symlinks": {"identifiers": [table]}}))
    };
    let sandbox = imported(&[complete(&[at_path("d.a")], &[at_path("d.b")])]);
    let event = &exported(&sandbox, "state")[0];
    assert_ne!(names(&event["inputs"][0]), names(&event["outputs"][0]));
    assert_round_trip(&sandbox, "state");
}

#[test]
fn tables_from_sql_have_the_form_of_the_naming_specification() {
    let glue = "arn:aws:glue:eu-west-1:111122223333";
    for (dialect, instance, table, expected) in [
        ("postgres", "dw", json!({"quoted": ["Sales"]}), "postgres://dw|shop.Sales"),
        ("postgres", "", json!({"bare": ["Sales"]}), "postgres|shop.sales"),
        ("postgres", "my dw", json!({"quoted": ["a.b"]}), r"postgres://my_dw|shop.a\.b"),
        ("bigquery", "", json!({"bare": ["Sales"]}), "bigquery|shop.Sales"),
        ("mssql", "mssql://h:1433", json!({"bare": ["Sales"]}), "mssql://h:1433|shop.Sales"),
        ("hive", glue, json!({"bare": ["Sales"]}), &format!("{glue}|table/shop/sales")),
    ] {
        let mut name = json!([{"role": "SCHEMA", "bare": ["shop"]}, table]);
        name[1]["role"] = "OBJECT".into();
        let edits = vec![("/endpoints/0/name", name), ("/endpoints/0/dialect", json!(dialect))];
        let sandbox = Sandbox::new();
        let events = exported(sandbox.write("a.json", from_sql(instance, edits)), "a.json");
        assert_eq!(names(&events[0]["inputs"][0]), expected);
    }
}

#[test]
fn a_unit_without_a_time_gets_the_latest_of_the_others() {
    let sandbox =
        imported(&[event("COMPLETE", 3, "a", &["i"], &["o"]), event("COMPLETE", 9, "b", &["i"], &["p"])]);
    sandbox.write("sql.json", from_sql("dw", vec![]));
    let times: Vec<_> =
        exported(&sandbox, "state sql.json").iter().map(|event| event["eventTime"].clone()).collect();
    assert_eq!(times, ["2026-01-03T02:00:00Z", "2026-01-09T02:00:00Z", "2026-01-09T02:00:00Z"]);

    let hints =
        |options| sandbox.run(&format!("export openlineage {options} -o out")).members("hint", "option");
    assert_eq!(hints("sql.json"), ["--event-time"]);
    assert!(
        hints("sql.json state").is_empty() && hints("sql.json --event-time 2026-01-01T00:00:00Z").is_empty()
    );
}

/// A job that only reads has a revision and a result, as an ephemeral model has. Only the analyser differs.
#[test]
fn only_the_result_of_a_dbt_model_is_left_out() {
    let sandbox = imported(&[event("COMPLETE", 1, "job", &["a"], &[])]);
    sandbox.run("merge state -o job.json").exits(0);
    let mut model = parse(sandbox.read("job.json"));
    model["contexts"][0]["analyzer"] = "sqllr-batch sql 1".into();
    sandbox.write("model.json", sqllr_batch::internals::fix_ids(model.to_string().as_bytes()).unwrap());
    assert_eq!(["job.json", "model.json"].map(|input| exported(&sandbox, input).len()), [1, 0]);
}

#[test]
fn a_hint_names_the_instance_that_would_join_sql_to_events() {
    let sandbox = imported(&[
        event("COMPLETE", 1, "prod", &["postgres://prod|sales"], &["postgres://prod|totals"]),
        event("COMPLETE", 1, "test", &["postgres://dev|sales"], &["mysql://other|totals"]),
    ]);
    sandbox
        .write("bare.json", from_sql("", vec![]))
        .write("dev.json", from_sql("postgres://dev:5432", vec![]));
    let hints = |command: &str| sandbox.run(command).members("hint", "message");
    for command in
        ["trace price state bare.json", "export edges state bare.json -o out", "diff bare.json state"]
    {
        let [hint] = &hints(command)[..] else { panic!("{command} gives not one hint") };
        assert!(
            hint.starts_with("2 tables") && hint.contains("with --instance postgres://prod:5432"),
            "{hint}"
        );
        assert!(hint.ends_with("--instance postgres://dev:5432 would join 1"), "{hint}");
    }
    // Two reported systems share names, and SQL that is at one of them belongs there.
    assert!(hints("export edges state -o out").is_empty());
    assert!(hints("export edges state dev.json -o out").is_empty());

    for export in ["edges", "openlineage"] {
        let run = sandbox.run(&format!("export {export} state bare.json")).exits(0);
        assert!(run.stderr.contains("--instance") && !run.stdout.contains("--instance"));
        assert!(sandbox.run(&format!("export {export} state bare.json --quiet")).stderr.is_empty());
    }
}
