//! `import dbt` on small manifests. `crosscheck/` runs it on one that dbt itself has made.

use serde_json::{Value, json};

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
