//! `import dbt` on small manifests. `crosscheck/` runs it on one that dbt itself has made.

use serde_json::{Value, json};
use sqllr_batch::import::dbt::DbtImporter;

use crate::support::*;

const IMPORT: &str = "import dbt manifest.json --output state";

fn node(kind: &str, name: &str, materialized: &str, code: Option<&str>, parents: &[&str]) -> (String, Value) {
    let node = json!({
        "resource_type": kind, "package_name": "shop", "name": name, "relation_name": format!("\"d\".\"s\".\"{name}\""),
        "config": {"materialized": materialized}, "depends_on": {"nodes": parents}, "compiled_code": code,
    });
    (format!("{kind}.shop.{name}"), node)
}

fn manifest() -> Value {
    let mut nodes: serde_json::Map<_, _> = [
        node("seed", "rates", "seed", None, &[]),
        node("model", "a_report", "view", Some("select * from d.s.orders"), &["model.shop.orders"]),
        node(
            "model",
            "orders",
            "table",
            Some("with __dbt__cte__e as (select * from d.raw.o) select * from __dbt__cte__e"),
            &["model.shop.e"],
        ),
        node("model", "e", "ephemeral", Some("select * from d.raw.o"), &["source.shop.raw.o"]),
        node("snapshot", "history", "snapshot", Some("select rate from d.s.rates"), &["seed.shop.rates"]),
        node("model", "forecast", "table", Some("def model(dbt, session): ..."), &["model.shop.e"]),
        node("test", "unique", "test", Some("select 1"), &[]),
    ]
    .into_iter()
    .collect();
    nodes["model.shop.forecast"]["language"] = json!("python");
    let source =
        json!({"resource_type": "source", "name": "o", "identifier": "o", "database": "d", "schema": "raw"});
    json!({"metadata": {"adapter_type": "postgres", "project_name": "shop"}, "nodes": nodes, "sources": {"source.shop.raw.o": source}})
}

#[test]
fn an_ephemeral_model_is_not_exported_as_a_dataset() {
    let sandbox = Sandbox::new();
    sandbox.write("manifest.json", manifest().to_string()).run(IMPORT).exits(0);
    let events: Vec<_> = sandbox.run("export openlineage state").exits(0).stdout.lines().map(parse).collect();
    let jobs: Vec<_> = events.iter().map(|event| text(&event["job"]["name"])).collect();
    assert!(!jobs.contains(&"model.shop.e"), "{jobs:?}");
    let orders = events.iter().find(|event| event["outputs"][0]["name"] == "d.s.orders").unwrap();
    assert_eq!(orders["inputs"][0]["name"], "d.raw.o");
}

#[test]
fn models_snapshots_seeds_and_ephemeral_models() {
    let table = json!({"metadata": {"database": "d", "schema": "raw", "name": "o"}, "columns": {"id": {"name": "id", "index": 1}}});
    let expected = [
        "d.raw.o -> d.s.forecast DEPENDS",
        "d.raw.o -> d.s.orders DEPENDS",
        "d.raw.o -> result DEPENDS",
        "d.raw.o:id -> d.s.orders:id DIRECT IDENTITY",
        "d.raw.o:id -> result:id DIRECT IDENTITY",
        "d.s.orders -> d.s.a_report DEPENDS",
        "d.s.orders:id -> d.s.a_report:id DIRECT IDENTITY",
        "d.s.rates -> d.s.history DEPENDS",
        "d.s.rates:rate -> d.s.history:rate DIRECT IDENTITY",
    ];
    for text in [manifest().to_string(), manifest().to_string().replace("compiled_code", "compiled_sql")] {
        let sandbox = Sandbox::new();
        sandbox
            .write("manifest.json", text)
            .write("catalog.json", json!({"nodes": {}, "sources": {"o": table}}).to_string());
        let run = sandbox.run(&format!("{IMPORT} --catalog catalog.json --embed-source")).exits(0);
        assert_eq!(run.counts(["documents", "otherNodes", "partialStatements"]), [6, 1, 1]);
        assert_eq!(run.members("finding", "file"), ["model.shop.forecast"]);
        assert_eq!(sandbox.edges(), expected);
        sandbox.run("merge state -o all.json --require-sources").exits(0);
    }
}

#[test]
fn a_removed_model_is_retired_and_one_that_was_not_compiled_is_kept() {
    let (sandbox, mut later) = (Sandbox::new(), manifest());
    sandbox.write("manifest.json", manifest().to_string()).run(IMPORT).exits(0);
    later["nodes"].as_object_mut().unwrap().remove("model.shop.a_report");
    later["nodes"]["model.shop.orders"]["compiled_code"] = Value::Null;
    let run = sandbox.write("manifest.json", later.to_string()).run(IMPORT).exits(0);
    assert!(run.codes().contains("IMPORT_DBT_NOT_COMPILED"));
    assert_eq!((run.counts(["retired"]), sandbox.snapshot("state").len()), ([1], 5));
}

#[test]
fn a_manifest_that_cannot_be_used_says_why() {
    let whole = manifest().to_string();
    for (text, words) in [
        (whole.replace("compiled_code", "raw_code"), "was not compiled"),
        (whole.replace("postgres", "exotic"), "pass --dialect"),
        (whole[..100].to_owned(), "line 1 column 100"),
        ("[]".to_owned(), "not a dbt manifest"),
    ] {
        Sandbox::new().write("manifest.json", text).run(IMPORT).exits(2).says(words);
    }
}

#[test]
fn a_python_model_without_parents_is_not_complete() {
    let mut manifest = manifest();
    manifest["nodes"]["model.shop.forecast"]["depends_on"]["nodes"] = json!([]);
    let run = Sandbox::new().write("manifest.json", manifest.to_string()).run(IMPORT).exits(0);
    assert!(run.members("finding", "file").contains(&"model.shop.forecast".to_owned()));
}

fn project(adapter: &str, nodes: impl IntoIterator<Item = (String, Value)>) -> String {
    let nodes: serde_json::Map<_, _> = nodes.into_iter().collect();
    json!({"metadata": {"adapter_type": adapter, "project_name": "shop"}, "nodes": nodes}).to_string()
}

/// A catalog with one table.
fn catalog(schema: &str, name: &str, columns: &[&str]) -> String {
    let column = |(index, name): (usize, &&str)| (name.to_string(), json!({"name": name, "index": index}));
    let columns: serde_json::Map<_, _> = columns.iter().enumerate().map(column).collect();
    let table = json!({"metadata": {"database": "d", "schema": schema, "name": name}, "columns": columns});
    json!({"nodes": {"only": table}}).to_string()
}

/// The snapshot `history` with this config, and a model with this SQL.
fn snapshot_project(config: Value, reader: &str) -> Sandbox {
    let (id, mut snapshot) =
        node("snapshot", "history", "snapshot", Some("select id, seen from d.raw.o"), &[]);
    snapshot["config"] = config;
    snapshot["config"]["materialized"] = json!("snapshot");
    let reader = node("model", "reader", "view", Some(reader), &[&id]);
    let sandbox = Sandbox::new();
    sandbox.write("manifest.json", project("postgres", [(id, snapshot), reader]));
    sandbox
}

fn edges_into(sandbox: &Sandbox, table: &str) -> Vec<String> {
    sandbox.edges().into_iter().filter(|edge| edge.contains(&format!("-> {table}:"))).collect()
}

#[test]
fn a_snapshot_has_the_columns_that_dbt_adds() {
    let config = json!({
        "unique_key": "id || '-'", "updated_at": "seen", "hard_deletes": "new_record",
        "snapshot_meta_column_names": {"dbt_valid_to": "Ended", "dbt_valid_from": null},
    });
    let sandbox = snapshot_project(config, "select * from d.s.history");
    assert_eq!(sandbox.run(IMPORT).exits(0).counts(["partialStatements"]), [0]);
    let filled = [
        "d.raw.o:id -> d.s.history:dbt_scd_id DIRECT TRANSFORMATION",
        "d.raw.o:id -> d.s.history:id DIRECT IDENTITY",
        "d.raw.o:seen -> d.s.history:dbt_scd_id DIRECT TRANSFORMATION",
        "d.raw.o:seen -> d.s.history:dbt_updated_at DIRECT IDENTITY",
        "d.raw.o:seen -> d.s.history:dbt_valid_from DIRECT IDENTITY",
        "d.raw.o:seen -> d.s.history:ended DIRECT TRANSFORMATION",
        "d.raw.o:seen -> d.s.history:seen DIRECT IDENTITY",
    ];
    assert_eq!(edges_into(&sandbox, "d.s.history"), filled);
    let copied = ["dbt_is_deleted", "dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "ended", "id", "seen"]
        .map(|column| format!("d.s.history:{column} -> d.s.reader:{column} DIRECT IDENTITY"));
    assert_eq!(edges_into(&sandbox, "d.s.reader"), copied);
}

#[test]
fn a_snapshot_keeps_the_columns_and_the_order_that_the_catalog_lists() {
    let sandbox = snapshot_project(json!({"unique_key": ["id"]}), "select p, q from d.s.history as h (p, q)");
    sandbox.write("catalog.json", catalog("s", "history", &["lost", "id", "dbt_scd_id", "seen"]));
    sandbox.run(&format!("{IMPORT} --catalog catalog.json")).exits(0);
    let expected = [
        "d.s.history:id -> d.s.reader:q DIRECT IDENTITY",
        "d.s.history:lost -> d.s.reader:p DIRECT IDENTITY",
    ];
    assert_eq!(edges_into(&sandbox, "d.s.reader"), expected);
}

#[test]
fn a_snapshot_whose_key_cannot_be_read_is_not_complete() {
    for key in ["id id id", "absent", &"id || ".repeat(100_000)] {
        let sandbox = snapshot_project(json!({"unique_key": key}), "select id from d.s.history");
        assert_eq!(sandbox.run(IMPORT).exits(0).members("finding", "file"), ["snapshot.shop.history"]);
    }
}

#[test]
fn a_snapshot_without_a_compiled_file_asks_for_no_source() {
    let sandbox = Sandbox::new();
    for (output, column) in [("first", "id"), ("second", "seen")] {
        let sql = format!("select {column} from d.raw.o");
        sandbox.write(
            "manifest.json",
            project("postgres", [node("snapshot", "h", "snapshot", Some(&sql), &[])]),
        );
        sandbox.run(&format!("import dbt manifest.json --output {output}")).exits(0);
    }
    // The two texts must not give one unit, which would then have two contents.
    sandbox.run("merge first second -o both.json --require-sources").exits(0);
}

#[test]
fn a_table_whose_columns_the_catalog_could_not_see_is_unknown() {
    let manifest = project("bigquery", [node("model", "m", "table", Some("select * from d.raw.o"), &[])]);
    for columns in [&["<unknown>"][..], &[]] {
        let sandbox = Sandbox::new();
        sandbox.write("manifest.json", &manifest).write("catalog.json", catalog("raw", "o", columns));
        let run = sandbox.run(&format!("{IMPORT} --catalog catalog.json")).exits(0);
        assert_eq!(run.counts(["partialStatements"]), [1]);
        assert_eq!(sandbox.edges(), ["d.raw.o -> d.s.m DEPENDS"]);
    }
}

#[test]
fn the_write_mode_follows_the_strategy_and_the_adapters_default() {
    for (adapter, mut config, mode) in [
        ("postgres", json!({}), "APPEND"),
        ("postgres", json!({"unique_key": "id"}), "MERGE"),
        ("postgres", json!({"unique_key": []}), "APPEND"),
        ("postgres", json!({"unique_key": "id", "incremental_strategy": "append"}), "APPEND"),
        ("postgres", json!({"unique_key": ["id"], "incremental_strategy": "delete+insert"}), "MERGE"),
        ("postgres", json!({"unique_key": "id", "incremental_strategy": "microbatch"}), "MERGE"),
        ("postgres", json!({"incremental_strategy": "our_own"}), "UNSPECIFIED"),
        ("snowflake", json!({"incremental_strategy": "merge"}), "APPEND"),
        ("snowflake", json!({"incremental_strategy": "microbatch"}), "OVERWRITE"),
        ("bigquery", json!({"incremental_strategy": "insert_overwrite"}), "OVERWRITE"),
        ("databricks", json!({"unique_key": "id", "incremental_strategy": null}), "MERGE"),
        ("databricks", json!({"incremental_strategy": "replace_where"}), "OVERWRITE"),
        ("spark", json!({"unique_key": "id"}), "APPEND"),
        ("athena", json!({"partitioned_by": ["day"]}), "OVERWRITE"),
        ("athena", json!({}), "APPEND"),
        ("clickhouse", json!({"unique_key": "id", "inserts_only": true}), "APPEND"),
    ] {
        let (id, mut model) = node("model", "m", "incremental", Some("select 1 as id"), &[]);
        config["materialized"] = json!("incremental");
        model["config"] = config.clone();
        let report = DbtImporter::new().import(&project(adapter, [(id, model)])).unwrap();
        let document: Value = serde_json::from_slice(report.documents[0].document.as_bytes()).unwrap();
        assert_eq!(document["writes"][0]["mode"], mode, "{adapter} {config}");
    }
}

#[test]
fn a_parent_that_the_compiled_sql_lacks_is_inferred() {
    let parents = ["seed.shop.rates", "seed.shop.days"];
    let nodes = [
        node("seed", "rates", "seed", None, &[]),
        node("seed", "days", "seed", None, &[]),
        node("model", "m", "table", Some("select 1 as n from d.s.rates"), &parents),
    ];
    let sandbox = Sandbox::new();
    let run = sandbox.write("manifest.json", project("postgres", nodes)).run(IMPORT).exits(0);
    assert_eq!(run.counts(["statements", "partialStatements"]), [3, 1]);
    let edges = sandbox.run("export edges state").records;
    let proof = |source: &str| edges.iter().find(|edge| edge["source"] == source).map(|edge| &edge["proof"]);
    assert_eq!(proof("d.s.days"), Some(&json!("INFERRED")));
    assert_eq!(proof("d.s.rates"), Some(&json!("PROVEN")));
}
