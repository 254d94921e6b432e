//! No text makes the folding of queries panic, and a comment or a compared value does not change a shape.
//! A first line such as `-- mssql` picks the dialect, or else the text's length does.
#![no_main]

use sqllr_batch::import::sql::SqlDialect;
use sqllr_batch::internals::fold_query;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let dialects: Vec<SqlDialect> = SqlDialect::all().collect();
    let named = text.lines().next().and_then(|line| line.strip_prefix("-- ")?.parse().ok());
    let dialect = named.unwrap_or(dialects[text.len() % dialects.len()]);
    _ = fold_query(dialect, text);

    let after = |start: &str| fold_query(dialect, &format!("{start};\n{text}"));
    assert_eq!(after("SELECT a FROM t WHERE b IN (1)"), after("/* c */ SELECT a FROM t WHERE b IN ('d', 2)"));
});
