//! No text makes the folding of queries panic, and what a folder remembers never changes a key.
//! A first line such as `-- mssql` picks the dialect, or else the text's length does.
#![no_main]

use sqllr_batch::import::sql::SqlDialect;
use sqllr_batch::internals::{fold_query, query_keys};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let dialects: Vec<SqlDialect> = SqlDialect::all().collect();
    let named = text.lines().next().and_then(|line| line.strip_prefix("-- ")?.parse().ok());
    let dialect = named.unwrap_or(dialects[text.len() % dialects.len()]);
    let changed = [text.replace('1', "20"), text.replace('a', "'"), text.replace('1', "1, 2")];
    let texts: Vec<&str> = text.lines().chain([text]).chain(changed.iter().map(String::as_str)).collect();
    let afresh: Vec<_> = texts.iter().map(|text| Some(fold_query(dialect, text).ok()?.key)).collect();
    assert_eq!(query_keys(dialect, &texts), afresh);
});
