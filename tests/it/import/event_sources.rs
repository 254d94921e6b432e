//! Sources that an event names outside its inputs.

use serde_json::{Value, json};

use crate::support::events::*;
use crate::support::*;

fn output_from(source: &str) -> Value {
    with_facets(
        "out",
        json!({"columnLineage": {"fields": {"y": {"inputFields": [field(source, "x", &[])]}}}}),
    )
}

fn column_edges(sandbox: &Sandbox) -> Vec<String> {
    sandbox.edges().into_iter().filter(|edge| edge.contains(":x")).collect()
}

#[test]
fn a_source_is_joined_to_the_one_input_that_it_can_mean() {
    for (input, source, expected) in [
        (
            dataset("postgres://db|shop.public.visits"),
            "postgres://db:5432|public.visits",
            "shop.public.visits",
        ),
        (dataset("mssql://a|D.S.T"), "mssql://a|t", "d.s.t"),
        (dataset("crate://h|d.s.t"), "crate://h|s.t", "d.s.t"),
        (linked("s3://b|p", "hive://m|d.t", "TABLE"), "hive://m|t", "d.t"),
        (linked("s3://b|p", "hive://m|d.t", "TABLE"), "s3://b|p/day=1", "d.t"),
        (linked("kafka://b|topic", "kafka://b|c.d.t", "TABLE"), "kafka://b|c.d.t", "topic"),
        (dataset("s3://b|raw/trips"), "s3://b|raw/trips/year=2026/month=01", "raw/trips"),
        (dataset("file|/trips"), "file|/trips/part-0.csv", "/trips"),
    ] {
        let inputs = [input, dataset("postgres://other|shop.public.visits")];
        let output = [output_from(source)];
        let mut start = complete(&inputs, &[]);
        start["eventType"] = "START".into();
        for events in [vec![complete(&inputs, &output)], vec![start, complete(&[], &output)]] {
            let sandbox = Sandbox::new();
            assert!(sandbox.import(&events, "").exits(0).of_type("finding").is_empty(), "{source}");
            assert_eq!(column_edges(&sandbox), [format!("{expected}:x -> out:y DEPENDS")]);
        }
    }
}

#[test]
fn any_other_source_keeps_its_name_and_is_reported() {
    for (inputs, source) in [
        (&["postgres://db|a.s.t", "postgres://db|b.s.t"][..], "postgres://db|s.t"),
        (&["postgres://db|d.s.visits"], "postgres://other|s.visits"),
        (&["postgres://db|d.s.old_visits"], "postgres://db|visits"),
        (&["ns|d.old_visits"], "ns|visits"),
        (&["s3://b|raw"], "s3://b|raw/users"),
        (&["s3://b|raw/trip"], "s3://b|raw/trips/day=1"),
    ] {
        let inputs: Vec<_> = inputs.iter().map(|names| dataset(names)).collect();
        let name = source.split_once('|').unwrap().1;
        let sandbox = Sandbox::new();
        let run = sandbox.import(&[complete(&inputs, &[output_from(source)])], "").exits(0);
        assert_eq!(run.members("finding", "code"), ["IMPORT_SOURCE_UNLISTED"], "{source}");
        assert!(run.members("finding", "message")[0].contains(&format!("name = \"{name}\"")));
        assert_eq!(column_edges(&sandbox), [format!("{name}:x -> out:y DEPENDS")]);
    }
}

#[test]
fn a_renamed_table_depends_on_its_previous_name() {
    let renamed = |previous| {
        let change = json!({"lifecycleStateChange": "RENAME", "previousIdentifier": dataset(previous)});
        with_facets("hive://m|d.t", json!({"lifecycleStateChange": change}))
    };
    let old = "hive://m:9083|d.tmp";
    for inputs in [vec![], vec![dataset(old)]] {
        assert_eq!(imported(&[complete(&inputs, &[renamed(old)])]).edges(), ["d.tmp -> d.t DEPENDS"]);
    }
    assert!(imported(&[complete(&[], &[renamed("hive://m|D.T")])]).edges().is_empty());
}
