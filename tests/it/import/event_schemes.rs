//! The namespaces of OpenLineage's naming specification, and those that its integrations write.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::events::*;
use crate::support::*;

/// A row is one dataset: its instance and name in documents, then the ways that producers write it.
///
/// A port in brackets is tried with and without. `=` stands for the instance or the name of the first column.
const DATASETS: &str = r"
awsathena://athena.eu-west-1.amazonaws.com|c.d.t    =|=  =|C.d.t
arn:aws:glue:eu-west-1:1|d.t                        =|table/d/t  =|=  aws:glue:eu-west-1:1|=
arn:aws:glue:eu-west-1:2|d.t                        =|table/d/t
arn:aws:s3tables:eu-west-1:1:bucket/b|c.d.t         =|=
azurecosmos://a.documents.azure.com/dbs/d|colls/t   =|=  =|/colls/t
azurekusto://a.kusto.windows.net|d/t                =|=
awsathena://athena.amazonaws.com|c.d.t              =|=
bigquery|p.d.t                                      =|=  bigquery://|=  =|p:d.t  =|p.d.t$20260131
bigtable://p/i|t                                    =|=
cassandra://h:9042|d.t                              cassandra://h[:9042]|=
cassandra://h:9043|d.t                              =|=
clickhouse://h:8123|d.t                             clickhouse://h[:8123]|=
clickhouse://h|d.t                                  clickhouse://h:443|=
crate://h:5432|d.s.t                                crate://h[:5432]|=
databricks://h|c.s.t                                databricks://h[:443]|=
datafusion|p:pipeline                               =|=
db2://h:50000|D.S.T                                 db2://h[:50000]|=  db2://h[:50000]/d|s.t
db2://h:50000|E.S.T                                 db2://h/e|s.t
dremio://h:9047|d.s.t                               =|=
duckdb:///data/a.db|d.s.t                           =|=
fabric-warehouse://h:1433|d.s.t                     fabric-warehouse://h[:1433]|=
gcp_lakehouse|d.t                                   =|=
hive://h:9083|d.t                                   hive://h[:9083]|=  thrift://h[:9083]|=
http://h|d.t                                        http://h[:80]|=
http://h:8181|d.t                                   =|=
https://h/api/v1|d.t                                https://h[:443]/api/v1|=
https://h/api/v2|d.t                                =|=
milvus://h:19530|d.t                                milvus://h[:19530]|=
mongodb://h:27017|d.t                               mongodb://h[:27017]|=
mssql://h:1433|d.s.t                                mssql://h[:1433]|=  sqlserver://h[:1433]|=  mssql://h/d|s.t  mssql://h/d|=
mssql://h:1433|e.s.t                                sqlserver://h[:1433];databaseName=e|s.t  sqlserver://h/MSSQLSERVER|=
mssql://h:1433|s.t                                  sqlserver://h[:1433]|=
mssql://h\test:1433|d.s.t                           sqlserver://h[:1433]/TEST|=  mssql://h\TEST[:1433]|=  sqlserver://h;instanceName=test|=
mssql://h\test:1433|s.t                             sqlserver://h/TEST|=
mssql://h\prod:1433|d.s.t                           sqlserver://h[:1433]/PROD|=  mssql://h/PROD|=
mssql://h\d:1433|d.s.t                              sqlserver://h/D|=
mysql://h:3306|d.t                                  mysql://h[:3306]|=  mysql://h/d|t  mariadb://h[:3306]|=
oceanbase://h:2881|d.t                              oceanbase://h[:2881]|=
oracle://h:1521|ORCL.HR.O                           oracle://h[:1521]|=  oracle://h[:1521]/orcl|hr.o  oracle://h/ORCL|=
oracle://h:1521|PDB2.HR.O                           =|=  oracle://h/PDB2|HR.O
postgres://h:5432|d.s.t                             postgres://h[:5432]|=  postgresql://h[:5432]/d|s.t  =|d.d.s.t
postgres://h:5432|d.d.t                             =|=
presto://h:8080|c.s.t                               =|=
redshift://c.eu-west-1:5439|d.s.t                   redshift://c.eu-west-1[:5439]|=
redshift://c.x1.eu-west-1.redshift.amazonaws.com:5439|d.s.t  =|=
snowflake://org-acc|D.S.T                           snowflake://org-acc[:443]|d.s.t
snowflake://xy1.us-east-1.aws|D.S.T                 =|=  snowflake://XY1.us-east-1.snowflakecomputing.com|=
snowflake://xy1.us-west-1.aws|D.S.T                 =|=
spanner://p:i|d.s.t                                 =|=  spanner://p/i|=
spanner://p:j|d.s.t                                 spanner://p/j|=
spark://h|d.t                                       spark://h[:443]|=
spark://h:10001|d.t                                 =|=
teradata://h:1025|d.t                               teradata://h[:1025]|=  =|d.d.t
trino://h|c.s.t                                     trino://h[:443]|=  trino://h:443|c/s.t  =|c/x.s.t  =|a/b.c.s.t  =|c.c.s.t
trino://h:8080|c.s.t                                =|=
unitycatalog|c.s.t                                  unity-catalog|=  unity-catalog|C.s.t
unitycatalog://h|c.s.t                              unitycatalog://h[:443]|=
vertica://h:5433|d.s.t                              vertica://h[:5433]|=
abfss://c@a.dfs.core.windows.net|x/y                =|=  abfs://c@a.dfs.core.windows.net|/x/y  abfss|c@a.dfs.core.windows.net/x/y
abfss://d@a.dfs.core.windows.net|x/y                =|=
wasbs://c@a.blob.core.windows.net|x/y               =|=  =|/x/y  wasbs://c@a|=  wasbs://c@a.dfs.core.windows.net|=  wasb|c@a/x/y
wasbs://c@b.blob.core.windows.net|x/y               wasbs://c@b|=
wasbs://c@a.blob.core.chinacloudapi.cn|x/y          =|=
oss://b|x/y                                         =|=  oss|b/x/y
dbfs://w|/x/y                                       =|=
dbfs|/x/y                                           =|=  dbfs:|=
gs://b|x/y                                          =|=  =|/x/y/
s3://b|x/y                                          =|=  s3a://b|/x/y
hdfs://h:8020|/x/y                                  hdfs://h[:8020]|=  hdfs://h[:8020]|x/y
file|/x/y                                           =|=  file:|=  file://|x/y
file|x/y                                            =|=
file://h|/x/y                                       =|=
file://h:22|/x/y                                    =|=
sftp://h:22|/x/y                                    sftp://h[:22]|=
box://h:443/e|x/y                                   box://h[:443]/e|=
filenet://h:443/r|x/y                               filenet://h[:443]/r|=
mssharepoint://h:443/site|x/y                       mssharepoint://h[:443]/site|=
kafka://h:9092|t                                    kafka://h[:9092]|=  kafka://PLAINTEXT://h[:9092]|=
kinesis://kinesis.eu-west-1.amazonaws.com|t         kinesis://kinesis.eu-west-1.amazonaws.com[:443]|=
pubsub|topic:p:t                                    =|=
pubsub|subscription:p:t                             =|=
inmemory://|t                                       =|=
";

/// These are opaque texts or a file's name, in which a slash at the end may count.
const WITHOUT_SLASH: [&str; 5] = ["arn:aws:s3tables", "datafusion", "duckdb", "gcp_lakehouse", "inmemory"];

/// The expected `instance|name` by each written `namespace|name`.
fn spellings() -> BTreeMap<String, &'static str> {
    let mut all = BTreeMap::new();
    for row in DATASETS.trim().lines() {
        let mut words = row.split_whitespace();
        let expected = words.next().unwrap();
        let (instance, own_name) = expected.split_once('|').unwrap();
        for (namespace, name) in words.map(|word| word.split_once('|').unwrap()) {
            let namespace = namespace.strip_prefix('=').map_or(namespace, |_| instance);
            let name = if name == "=" { own_name } else { name };
            let without_port: String = namespace.split(['[', ']']).step_by(2).collect();
            for namespace in [namespace.replace(['[', ']'], ""), without_port] {
                all.insert(format!("{namespace}|{name}"), expected);
                let is_opaque = WITHOUT_SLASH.iter().any(|start| namespace.starts_with(start));
                // Only Airflow respells the name beside a lone scheme, and it adds no slash.
                let is_of_airflow = name != own_name && !namespace.contains(':');
                if !is_opaque && !is_of_airflow && !namespace.ends_with('/') {
                    all.insert(format!("{namespace}/|{name}"), expected);
                }
            }
        }
    }
    all
}

/// Has a job of its own read each spelling, and checks the name and id that it gets.
fn check(input: impl Fn(usize, &str) -> Option<Value>) {
    let spellings: Vec<_> = spellings().into_iter().collect();
    let event = |(number, (written, _)): (usize, &(String, &str))| {
        let mut event = event("COMPLETE", 1, &format!("job {number}"), &[], &[&number.to_string()]);
        event["inputs"] = vec![input(number, written)?].into();
        Some(event)
    };
    let events: Vec<_> = spellings.iter().enumerate().filter_map(event).collect();
    let run = imported(&events).run("export edges state").exits(0);
    let edges = run.of_type("edge");
    assert_eq!(edges.len(), events.len());

    let mut ids = BTreeMap::<_, BTreeSet<_>>::new();
    let mut wrong = Vec::new();
    for edge in edges {
        let (written, expected) = &spellings[text(&edge["target"]).parse::<usize>().unwrap()];
        let found = format!("{}|{}", text(&edge["sourceInstance"]), text(&edge["source"]));
        if found != *expected {
            wrong.push(format!("{written} gives {found}, not {expected}"));
        }
        ids.entry(expected).or_default().insert(text(&edge["sourceId"]));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    ids.retain(|_, ids| ids.len() > 1);
    assert!(ids.is_empty(), "{ids:?}");
}

fn is_path(written: &str) -> bool {
    written.contains("x/y")
        && !["box", "filenet", "mssharepoint"].iter().any(|start| written.starts_with(start))
}

#[test]
fn each_spelling_of_a_dataset_gives_its_one_name() {
    check(|_, written| Some(dataset(written)));
}

#[test]
fn a_table_symlink_names_the_dataset_whatever_its_scheme() {
    check(|number, written| {
        (!is_path(written)).then(|| linked(&format!("s3://store|{number}"), written, "TABLE"))
    });
}

#[test]
fn each_spelling_of_a_location_joins_the_path_to_its_table() {
    for (written, path) in spellings().into_iter().filter(|(written, _)| is_path(written)) {
        let link = linked("hive://h|d.t", &written, "LOCATION");
        let events = [complete(&[dataset("in")], &[link]), event("COMPLETE", 1, "reader", &[path], &["out"])];
        assert_eq!(imported(&events).edges(), ["d.t -> out DEPENDS", "in -> d.t DEPENDS"], "{written}");
    }
}

#[test]
fn a_warehouse_directory_without_a_store_is_in_that_of_its_table() {
    let input = |bucket| linked(&format!("s3://{bucket}|wh/t"), "/wh|d.t", "TABLE");
    let sandbox = imported(&[complete(&[input("a"), input("b")], &[dataset("out")])]);
    assert_eq!(
        sandbox.run("export edges state").members("edge", "sourceInstance"),
        ["s3://a/wh", "s3://b/wh"]
    );
}

#[test]
fn a_list_of_topics_stands_for_each_of_them() {
    let events = [event("COMPLETE", 1, "job", &["kafka://h|a;b"], &["kafka://h|c; d"])];
    assert_eq!(
        imported(&events).edges(),
        ["a -> c DEPENDS", "a -> d DEPENDS", "b -> c DEPENDS", "b -> d DEPENDS"]
    );
}

#[test]
fn a_symlink_between_tables_of_one_rank_is_reported() {
    for (symlink, warnings) in [("postgres://h|d.s.t", 1), ("hive://h|s.t", 0), ("trino://h:443|C.s.t", 0)] {
        let sandbox = Sandbox::new();
        let event = complete(&[linked("trino://h|c.s.t", symlink, "TABLE")], &[dataset("out")]);
        sandbox.write("events.json", event.to_string());
        let run = sandbox.run("import openlineage events.json -o state").exits(0);
        assert_eq!(run.members("finding", "code"), vec!["IMPORT_ENTRY_SKIPPED"; warnings], "{symlink}");
    }
}

#[cfg(feature = "sql")]
#[test]
fn sql_and_events_give_one_table() {
    for (options, reported) in [
        ("oracle --instance oracle://h:1521 --default-catalog ORCL", "oracle://h:1521|ORCL.HR.O"),
        ("db2 --instance db2://h --default-catalog shop", "db2://h:50000|SHOP.HR.O"),
        ("mssql --instance sqlserver://h/TEST --default-catalog shop", "sqlserver://h/TEST|shop.hr.o"),
        ("databricks --instance unity-catalog --default-catalog main", "unity-catalog|main.hr.o"),
    ] {
        let sandbox = imported(&[event("COMPLETE", 1, "job", &[reported], &["out"])]);
        sandbox.write("a.sql", "CREATE TABLE o (a INT); INSERT INTO hr.o SELECT hr.p.a FROM p;");
        sandbox.run(&format!("import sql a.sql -o sql --default-schema HR --dialect {options}")).exits(0);
        let written = sandbox.run("export edges sql").members("edge", "targetId");
        let read = sandbox.run("export edges state").members("edge", "sourceId");
        assert_eq!(written.len(), 2, "{options}");
        assert!(written.contains(&read[0]), "{options}");
    }
}
