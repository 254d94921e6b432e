//! The importers of SQL and dbt, and their jobs, through the public API.

use serde_json::json;
use sqllr_batch::import::dbt::{DbtImportError, DbtImporter};
use sqllr_batch::import::sql::{SqlDialect, SqlImportError, SqlImporter, SqlScript, StatementCounts};
use sqllr_batch::jobs::{ErrorKind, ImportDbt, ImportSql, Inputs, Record, Status};
use sqllr_batch::{Code, DiagnosticCode};

use crate::support::*;

const SCHEMA: &str = "CREATE TABLE raw.orders (id int, cents int)";
const FILES: [(&str, &str); 2] = [
    ("a.sql", "CREATE VIEW revenue AS SELECT sum(cents) AS total FROM paid"),
    ("b.sql", "CREATE TABLE paid AS SELECT * FROM raw.orders;\nSELECT x FROM t, u;\nCALL p()"),
];

fn postgres() -> SqlImporter {
    SqlImporter::new("postgres".parse().unwrap())
}

fn scripts() -> [SqlScript; 2] {
    FILES.map(|(name, text)| SqlScript::new("sql", name, text))
}

fn by_coverage(counts: StatementCounts) -> [u64; 3] {
    [counts.complete, counts.partial, counts.unanalysed]
}

fn manifest() -> serde_json::Value {
    let model = |name: &str, code: Option<&str>| json!({"resource_type": "model", "name": name, "schema": "s", "compiled_code": code});
    json!({
        "metadata": {"adapter_type": "postgres", "project_name": "shop"},
        "nodes": {
            "model.shop.all": model("all", Some("select * from raw.orders")),
            "model.shop.later": model("later", None),
            "test.shop.unique": {"resource_type": "test"},
        },
    })
}

#[test]
fn the_library_makes_the_files_that_the_command_writes_on_any_pool() {
    let sandbox = Sandbox::new();
    for (name, text) in FILES {
        sandbox.write(format!("sql/{name}"), text);
    }
    let options =
        "--instance postgresql://me:secret@DB --default-catalog shop --default-schema core --embed-source";
    sandbox.write("schema.sql", SCHEMA);
    sandbox
        .run(&format!("import sql sql -o state --dialect postgres --catalog schema.sql {options}"))
        .exits(0);
    let written: Vec<_> = sandbox.snapshot("state").into_iter().collect();

    let importer = postgres()
        .catalog_ddl("schema", SCHEMA)
        .instance("postgres://db:5432")
        .default_catalog("shop")
        .default_schema("core")
        .embed_source();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let report = pool.install(|| importer.import(scripts())).unwrap();
        let listing = report.catalog_document.as_ref().unwrap();
        let mut made = vec![(listing.file_name.clone(), listing.as_ref().to_vec())];
        made.extend(report.documents.iter().map(|each| (each.file_name.clone(), each.as_ref().to_vec())));
        assert_eq!(made, written);
        assert_eq!(merger().merge(&report.documents).unwrap().digests.len(), 2);
    }
}

#[test]
fn each_document_comes_with_its_findings_and_counts() {
    let report = postgres().catalog_ddl("schema", SCHEMA).import(scripts()).unwrap();
    let [clean, doubtful] = &report.documents[..] else { panic!() };
    assert_eq!(clean.findings, []);
    assert_eq!(by_coverage(clean.statements), [1, 0, 0]);
    assert_eq!(by_coverage(doubtful.statements), [1, 1, 1]);
    assert_eq!(by_coverage(report.statements), [2, 1, 1]);

    let findings: Vec<_> = doubtful.findings.iter().map(|each| (each.code, each.line, each.column)).collect();
    assert_eq!(
        findings,
        [(Code::ImportSqlPartial, Some(2), Some(8)), (Code::ImportSqlNotAnalysed, Some(3), Some(1))]
    );
    let codes: Vec<_> =
        doubtful.document.diagnostics().map(|each| DiagnosticCode::named(each.code())).collect();
    assert_eq!(codes, [Some(DiagnosticCode::AmbiguousColumn), Some(DiagnosticCode::NotAnalysed)]);
}

#[test]
fn a_dump_and_ddl_are_the_same_catalog() {
    let dump = "table_schema,table_name,column_name,ordinal_position\nraw,orders,cents,2\nraw,orders,id,1\n";
    for importer in [postgres().catalog_csv("dump", dump), postgres().catalog_ddl("schema", SCHEMA)] {
        let script = SqlScript::new("sql", "a.sql", "INSERT INTO o (p, q) SELECT * FROM raw.orders");
        let document = importer.import([script]).unwrap().documents.remove(0).document;
        let graph = sqllr_batch::graph::Graph::new(&[document]);
        let edges = graph
            .edges()
            .into_iter()
            .map(|edge| format!("{} > {}", edge.source().name(), edge.target().name()));
        assert_eq!(
            edges.collect::<Vec<_>>(),
            ["raw.orders > o", "raw.orders.cents > o.q", "raw.orders.id > o.p"]
        );
    }
}

#[test]
fn a_lost_statement_of_the_catalog_is_reported_under_its_name() {
    let importer = postgres().catalog_ddl("good", SCHEMA).catalog_ddl("broken", "\nCREATE TABLE (");
    let report = importer.import(scripts()).unwrap();
    let [lost] = &report.catalog_findings[..] else { panic!() };
    assert_eq!(lost.name, "broken");
    assert_eq!(lost.findings[0].line, Some(2));
}

#[test]
fn an_import_that_cannot_be_done_says_why() {
    let error = postgres().catalog_csv("dump", "table_name,column_name\nt,\n").import(scripts()).unwrap_err();
    assert!(
        matches!(&error, SqlImportError::Catalog { name, line: Some(2), .. } if name == "dump"),
        "{error}"
    );

    let error = postgres().catalog_ddl("empty", "COMMIT").import(scripts()).unwrap_err();
    assert!(matches!(error, SqlImportError::EmptyCatalog), "{error}");

    let error = postgres().import([scripts(), scripts()].concat()).unwrap_err();
    assert!(matches!(&error, SqlImportError::DuplicateName { name, .. } if name == "a.sql"), "{error}");

    let error =
        postgres().import([SqlScript::new("sql", "big.sql", " ".repeat((64 << 20) + 1))]).unwrap_err();
    assert!(matches!(error, SqlImportError::TooLarge { .. }), "{error}");
}

#[test]
fn every_dialect_of_the_format_can_be_imported() {
    let registry = load(project("registry/dialects.json"));
    let names: std::collections::BTreeSet<_> = SqlDialect::all().map(SqlDialect::as_str).collect();
    assert_eq!(names, registry.as_object().unwrap().keys().map(String::as_str).collect());
    for dialect in SqlDialect::all() {
        let report =
            SqlImporter::new(dialect).import([SqlScript::new("sql", "a.sql", "SELECT x FROM t")]).unwrap();
        assert_eq!(report.statements.complete, 1, "{dialect}");
    }
    assert_eq!("TSQL".parse::<SqlDialect>().unwrap().as_str(), "mssql");
    assert!("exotic".parse::<SqlDialect>().unwrap_err().to_string().contains("postgres"));
}

#[test]
fn a_dbt_project_gives_the_files_that_the_command_writes() {
    let table = json!({"metadata": {"schema": "raw", "name": "orders"}, "columns": {"id": {"name": "id", "index": 1}}});
    let catalog = json!({"nodes": {"orders": table}}).to_string();
    let sandbox = Sandbox::new();
    sandbox.write("manifest.json", manifest().to_string()).write("catalog.json", &catalog);
    sandbox.run("import dbt manifest.json --catalog catalog.json -o state").exits(0);

    let report = DbtImporter::new().catalog(catalog).import(&format!("\u{feff}{}", manifest())).unwrap();
    let made = report.documents.iter().map(|each| (each.file_name.clone(), each.as_ref().to_vec()));
    let listing = report.catalog_document.iter().map(|each| (each.file_name.clone(), each.as_ref().to_vec()));
    assert_eq!(sandbox.snapshot("state"), made.chain(listing).collect());
    assert_eq!(by_coverage(report.statements), [1, 0, 0]);
    assert_eq!(report.uncompiled[0].unique_id, "model.shop.later");
    assert_eq!(report.other_nodes, 1);

    let without_catalog = DbtImporter::new().import(&manifest().to_string()).unwrap();
    assert_eq!(by_coverage(without_catalog.statements), [0, 1, 0]);
}

#[test]
fn a_dbt_import_that_cannot_be_done_says_why() {
    let whole = manifest().to_string();
    let exotic = whole.replace("postgres", "exotic");
    let error_of = |text: &str| DbtImporter::new().import(text).unwrap_err();
    assert!(matches!(error_of("[]"), DbtImportError::Manifest { .. }));
    assert!(
        matches!(error_of(&exotic), DbtImportError::UnknownAdapter { adapter, .. } if adapter == "exotic")
    );
    assert!(matches!(error_of(&whole.replace("\"model\"", "\"test\"")), DbtImportError::NoModels));
    assert!(matches!(error_of(&whole.replace("compiled_code", "raw_code")), DbtImportError::NotCompiled));
    assert!(matches!(DbtImporter::new().catalog("{}").import(&whole), Err(DbtImportError::Catalog { .. })));
    assert!(DbtImporter::new().dialect("duckdb".parse().unwrap()).import(&exotic).is_ok());
}

#[test]
fn the_jobs_give_records_and_a_typed_summary() {
    let sandbox = Sandbox::new();
    for (name, text) in FILES {
        sandbox.write(format!("sql/{name}"), text);
    }
    let state = sandbox.path("state");
    let job =
        ImportSql::new(Inputs::new([sandbox.path("sql")]), &state, postgres().catalog_ddl("schema", SCHEMA));
    let mut records: Vec<Record> = Vec::new();
    let summary = job.run(&mut records).unwrap();
    assert_eq!(by_coverage(summary.statements), [2, 1, 1]);
    assert_eq!(summary.changes.added, 2);
    assert_eq!(summary.totals.status, Status::Clean);
    assert!(matches!(
        records[..],
        [
            Record::Finding(_),
            Record::Finding(_),
            Record::Written { .. },
            Record::Written { .. },
            Record::Catalog { .. }
        ]
    ));

    let job = ImportDbt::new(sandbox.path("manifest.json"), &state);
    assert_eq!(job.run(&mut records).unwrap_err().kind(), ErrorKind::Input);
    sandbox.write("manifest.json", manifest().to_string());
    let summary = job.run(&mut records).unwrap();
    assert_eq!([summary.changes.added, summary.changes.retired, summary.other_nodes], [1, 0, 1]);
}
