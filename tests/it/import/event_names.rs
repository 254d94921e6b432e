//! One table is one node.

use serde_json::json;

use crate::support::events::*;
use crate::support::*;

/// `KIND dialect instance key/key` of the one relation that the datasets are.
fn relation(datasets: &[&str]) -> String {
    let sandbox = imported(&[event("COMPLETE", 1, "job", datasets, &[])]);
    let document = parse(sandbox.snapshot("state").into_values().next().unwrap());
    let [_result, only] = list(&document["endpoints"]) else {
        panic!("{datasets:?} are several: {}", document["endpoints"])
    };
    let keys: Vec<_> = list(&only["name"]).iter().map(|segment| text(&segment["key"])).collect();
    format!(
        "{} {} {} {}",
        text(&only["kind"]),
        text(&only["dialect"]),
        text(&only["instance"]),
        keys.join("|")
    )
}

#[test]
fn spellings_of_one_dataset_give_one_relation() {
    for (datasets, expected) in [
        (
            &["snowflake://org-acc|d.s.t", "snowflake://ORG-ACC.snowflakecomputing.com|D.S.\"T\""][..],
            "RELATION snowflake snowflake://org-acc D|S|T",
        ),
        (
            &[
                "postgres://DB|d.s.T",
                "postgresql://db:5432/|d.s.t",
                "jdbc:postgresql://db/d|s.t",
                "postgres:/db|d.s.t",
            ],
            "RELATION postgres postgres://db:5432 d|s|t",
        ),
        (&["postgres://db|d.s.\"A.\"\"b\""], "RELATION postgres postgres://db:5432 d|s|A.\"b"),
        (&["postgres://db|.public.t"], "RELATION postgres postgres://db:5432 public|t"),
        (
            &["sqlserver://db;databaseName=d|[d].[s].[T]", "mssql://db:1433|d.s.t"],
            "RELATION mssql mssql://db:1433 d|s|t",
        ),
        (&["bigquery|`p-1.d.T`", "bigquery|p-1.d.T"], "RELATION bigquery bigquery p-1|d|T"),
        (&["trino://h:8080|c.s.a\\.b"], "RELATION trino trino://h:8080 c|s|a.b"),
        (&["arn:aws:glue:eu-west-1:1|table/DB/t"], "RELATION hive arn:aws:glue:eu-west-1:1 db|t"),
        (
            &["s3://b|x/Y.csv", "s3a://b|/x/Y.csv", "s3://b/x|Y.csv", "s3://b|s3://b/x/Y.csv"],
            "FILE generic s3://b x/Y.csv",
        ),
        (&["file|/tmp/x", "file://|/tmp/x/", "file|file:/tmp/x"], "FILE generic file /tmp/x"),
        (&["kafka://b2,b1:9092|a.b", "kafka://b1,b2|a.b"], "STREAM generic kafka://b1:9092,b2:9092 a.b"),
        (&["hive|/warehouse/t"], "RELATION generic hive /warehouse/t"),
        (&["postgres://db|d..\"t"], "RELATION generic postgres://db:5432 d..\"t"),
        (&["My Kitchen|Apple.Pie"], "RELATION generic My Kitchen Apple.Pie"),
    ] {
        assert_eq!(relation(datasets), expected);
    }
}

const PATH: &str = "hdfs://nn|/warehouse/t";
const TABLE: &str = "hive://meta|db.t";

#[test]
fn the_tables_name_wins_over_its_path_in_both_directions() {
    for input in [linked(PATH, TABLE, "TABLE"), linked(TABLE, PATH, "LOCATION")] {
        let output = with_facets(
            "out",
            json!({"columnLineage": {"fields": {"y": {"inputFields": [field(PATH, "X", &[])]}}}}),
        );
        assert_eq!(
            imported(&[complete(&[input], &[output])]).edges(),
            ["db.t -> out DEPENDS", "db.t:x -> out:y DEPENDS"]
        );
    }
}

#[test]
fn a_symlink_is_remembered_for_later_nights_and_retires_the_document_by_path() {
    let sandbox = imported(&[event("COMPLETE", 1, "writer", &["a"], &[PATH])]);
    let run = sandbox.import(&[complete(&[linked(PATH, TABLE, "TABLE")], &[dataset("out")])], "").exits(0);
    assert_eq!(run.members("retired", "reason"), ["renamed"]);
    sandbox.import(&[event("COMPLETE", 2, "writer", &["a"], &[PATH])], "").exits(0);
    assert_eq!(sandbox.edges(), ["a -> db.t DEPENDS", "db.t -> out DEPENDS"]);
}

#[test]
fn a_path_with_two_tables_is_not_guessed() {
    let events = [
        complete(&[linked(PATH, TABLE, "TABLE"), linked(PATH, "hive://meta|db.u", "TABLE")], &[dataset("x")]),
        event("COMPLETE", 1, "other", &[PATH], &["y"]),
    ];
    assert_eq!(
        imported(&events).edges(),
        ["/warehouse/t -> y DEPENDS", "db.t -> x DEPENDS", "db.u -> x DEPENDS"]
    );
}

#[test]
fn rules_apply_to_datasets_column_lineage_and_jobs() {
    let day = |day: u32| {
        let mut event = event("COMPLETE", day, &format!("load_{day}"), &[], &[]);
        let partition = format!("s3a://shop-lake|/in/dt={day}");
        event["inputs"] = json!([dataset(&partition)]);
        let lineage =
            json!({"columnLineage": {"fields": {"y": {"inputFields": [field(&partition, "x", &[])]}}}});
        event["outputs"] = json!([with_facets("postgresql://REPLICA.shop.example:5432|d.s.t", lineage)]);
        event
    };
    let rules = std::fs::read_to_string(project("examples/names.toml")).unwrap();
    for saved in [rules.clone(), format!("\u{feff}{}", rules.replace('\n', "\r\n"))] {
        let sandbox = Sandbox::new();
        assert_eq!(
            sandbox
                .write("names.toml", saved)
                .import(&[day(1), day(2)], "--names names.toml")
                .exits(0)
                .counts(["documents"]),
            [1]
        );
        assert_eq!(sandbox.edges(), ["in -> d.s.t DEPENDS", "in:x -> d.s.t:y DEPENDS"]);
        assert_eq!(
            sandbox.run("export edges state").members("edge", "targetInstance")[0],
            "postgres://db.shop.example:5432"
        );
    }
}

#[test]
fn a_bad_rule_is_refused_with_its_place() {
    for (rules, words) in [
        ("[[job]]\nname = 'a'\nto_name = 'b'", "line 3, column 1: unknown field `to_name`"),
        ("[[job]]\nname-pattern = '('\nto-name = ''", "line 2, column 16: not a pattern"),
        ("[[dataset]]\nname = 'a'", "dataset rule 1 changes nothing"),
        ("[[dataset]]\nto-name = 'a'", "would match everything"),
    ] {
        Sandbox::new().write("names.toml", rules).import(&[], "--names names.toml").exits(2).says(words);
    }
}

#[test]
fn secrets_reach_no_document_file_name_or_record() {
    let database = "postgres://etl:SECRET@db|d.s.t";
    let url = "s3://b|x.csv?X-Amz-Signature=SECRET";
    let output = with_facets(
        url,
        json!({"columnLineage": {"fields": {"y": {"inputFields": [field(database, "x", &[])]}}}}),
    );
    let mut good = complete(
        &[linked("hdfs://u:SECRET@nn|/t", "hive://u:SECRET@meta|db.t", "TABLE"), dataset(database)],
        &[output],
    );
    good["job"] = json!({"namespace": "https://u:SECRET@scheduler", "name": "load password=SECRET"});
    let bad = json!({"eventTime": "2026-01-01T00:00:00Z", "job": {"namespace": "a", "name": "b"}, "inputs": "postgres://etl:SECRET@db"});
    for format in ["--format ndjson", "--format human"] {
        let sandbox = Sandbox::new();
        let run = sandbox.import(&[good.clone(), bad.clone()], format).exits(1);
        let stored = sandbox
            .snapshot("state")
            .into_iter()
            .map(|(name, bytes)| name + &String::from_utf8(bytes).unwrap());
        assert!(!stored.chain([run.stdout, run.stderr]).any(|each| each.to_uppercase().contains("SECRET")));
        assert_eq!(sandbox.edges().len(), 3);
    }
}

#[test]
fn a_rule_fits_every_spelling_of_a_table_and_may_not_empty_a_name() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "names.toml",
        "[[dataset]]\nname = 'D.S.OLD'\nto-name = 'D.S.NEW'\n[[dataset]]\nname = 'gone'\nto-name = ''",
    );
    let events = [
        event("COMPLETE", 1, "job", &["snowflake://a|d.s.old"], &["t"]),
        event("COMPLETE", 1, "other", &["gone"], &["t"]),
    ];
    sandbox.import(&events, "--names names.toml").exits(1).says("the rules left none");
    assert_eq!(sandbox.edges(), ["D.S.NEW -> t DEPENDS"]);
}

const GLUE: &str = "arn:aws:glue:eu-west-1:1|table/shop/sales";
const ATHENA: &str = "awsathena://athena.eu-west-1.amazonaws.com|AwsDataCatalog.shop.sales";

#[test]
fn an_engines_table_is_the_catalogs_by_a_symlink_or_by_its_path_and_name() {
    let spark = complete(&[dataset("in")], &[linked("s3://wh|shop/sales", GLUE, "TABLE")]);
    // The first is how dbt reports it, and the second how Airflow does.
    for input in [linked(ATHENA, GLUE, "TABLE"), linked(ATHENA, "s3://wh|/shop/sales/", "TABLE")] {
        let nights = [
            spark.clone(),
            complete(&[input], &[dataset("x")]),
            event("COMPLETE", 1, "without_link", &[ATHENA], &["y"]),
        ];
        let expected = ["in -> shop.sales DEPENDS", "shop.sales -> x DEPENDS", "shop.sales -> y DEPENDS"];
        assert_eq!(imported(&nights).edges(), expected);
        let sandbox = Sandbox::new();
        for night in nights {
            sandbox.import(&[night], "").exits(0);
        }
        assert_eq!(sandbox.edges(), expected);
    }
}

#[test]
fn another_table_at_the_same_path_stays_apart() {
    let inputs =
        [linked("s3://wh|p", GLUE, "TABLE"), linked("trino://t|c.shop.other", "s3://wh|/p", "TABLE")];
    let events =
        [complete(&inputs, &[dataset("x")]), event("COMPLETE", 1, "by_path", &["s3://wh|p"], &["y"])];
    assert_eq!(
        imported(&events).edges(),
        ["c.shop.other -> x DEPENDS", "p -> y DEPENDS", "shop.sales -> x DEPENDS"]
    );
}

#[test]
fn a_table_in_an_unknown_system_is_remembered_at_its_path() {
    let table = "http://rest:8181|db.t";
    for link in [linked(PATH, table, "TABLE"), linked(table, PATH, "LOCATION")] {
        let sandbox = imported(&[complete(&[dataset("in")], &[link])]);
        sandbox.import(&[event("COMPLETE", 2, "reader", &[PATH], &["out"])], "").exits(0);
        assert_eq!(sandbox.edges(), ["db.t -> out DEPENDS", "in -> db.t DEPENDS"]);
    }
}

#[test]
fn a_rule_matches_a_namespace_before_or_after_its_correction() {
    for test in ["namespace-pattern = '^unity-catalog$'", "namespace = 'unitycatalog'"] {
        let sandbox = Sandbox::new();
        sandbox.write("names.toml", format!("[[dataset]]\n{test}\nto-namespace = 'databricks://w'"));
        let events = [event("COMPLETE", 1, "job", &["unity-catalog|c.s.t"], &["x"])];
        sandbox.import(&events, "--names names.toml").exits(0);
        assert_eq!(sandbox.run("export edges state").members("edge", "sourceInstance"), ["databricks://w"]);
    }
}

#[test]
fn a_job_that_writes_to_two_instances_in_turn_keeps_both_documents() {
    let run = |day, output| [event("COMPLETE", day, "job", &["in"], &[output])];
    let sandbox = imported(&run(1, "sqlserver://db|d.s.t"));
    sandbox.import(&run(2, "sqlserver://db/TEST|d.s.t"), "").exits(0);
    sandbox.import(&run(3, "sqlserver://db/TEST|d.s.t"), "").exits(0);
    assert_eq!(sandbox.edges().len(), 2);
}
