//! Any text gives a valid document in any dialect. The text's length picks the dialect.
#![no_main]

use sqllr_batch::{Validator, internals};

const DIALECTS: [&str; 11] = [
    "postgres",
    "snowflake",
    "bigquery",
    "redshift",
    "databricks",
    "spark",
    "hive",
    "mysql",
    "mssql",
    "duckdb",
    "trino",
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let document = internals::import_sql(text, DIALECTS[text.len() % DIALECTS.len()]).unwrap();
    assert_eq!(Validator::new().validate(&document).findings, []);
});
