//! How a database itself cuts a text into strings, names and comments.

use super::{Capability, Language};

/// The rules that the folding of queries needs. They are those of the database, which the parser may not know.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexis {
    /// `'it\'s'`
    pub backslash_escapes: bool,
    /// `$$text$$`
    pub dollar_quotes: bool,
    /// `$tag$text$tag$`
    pub dollar_tags: bool,
    /// `"text"`
    pub double_quoted_strings: bool,
    /// `'''text'''`. In such a dialect a backslash shields a quote even in a raw string.
    pub triple_quotes: bool,
    /// `r'\d'`
    pub raw_strings: bool,
    /// `q'[it's]'`
    pub chosen_quotes: bool,
    /// `[name]`
    pub bracketed_names: bool,
    /// `my-project.sales.events_*`
    pub dashed_names: bool,
    /// `2024_sales`
    pub digits_start_names: bool,
    /// `# comment`
    pub hash_comments: bool,
    /// `// comment`
    pub slash_comments: bool,
    /// `/* a /* b */ c */`
    pub nested_comments: bool,
    /// `/*! code */` is run, and `1--1` has no comment.
    pub code_comments: bool,
    /// `@stage/path`, whose columns are `$1`, `$2` and so on.
    pub stages: bool,
    /// `IDENTIFIER('t')`
    pub identifier_clause: bool,
    /// `SELECT a 'Total'`
    pub string_aliases: bool,
    /// `SELECT 'Total' = a`, the label `done:` and the money `$1.50`
    pub is_transact: bool,
    /// `DATE '2020-01-01'`
    pub typed_literals: bool,
    /// `s['a']` may be a field.
    pub fields: bool,
    /// `INSERT INTO t FORMAT CSV` is followed by its rows.
    pub rows_after_format: bool,
    /// What ends a batch, on a line of its own.
    pub batch_end: Option<&'static str>,
}

impl Language {
    pub(crate) fn lexis(self) -> Lexis {
        let is = |families: &str| families.split(' ').any(|family| family == self.row.family);
        Lexis {
            backslash_escapes: is("bigquery clickhouse databricks hive mysql redshift snowflake spark"),
            dollar_quotes: !is("bigquery db2 hive mssql mysql oracle sqlite teradata"),
            dollar_tags: is("clickhouse databricks duckdb generic postgres redshift spark"),
            double_quoted_strings: self.has(Capability::DoubleQuotedStrings),
            triple_quotes: is("bigquery"),
            raw_strings: is("bigquery databricks spark"),
            chosen_quotes: is("generic oracle"),
            bracketed_names: is("mssql sqlite"),
            dashed_names: self.has(Capability::ShardedTables),
            digits_start_names: is("clickhouse databricks hive mysql spark"),
            hash_comments: is("bigquery clickhouse mysql"),
            slash_comments: is("clickhouse snowflake"),
            nested_comments: is("clickhouse databricks db2 duckdb generic mssql postgres redshift spark"),
            code_comments: is("mysql"),
            stages: self.has(Capability::Stages),
            identifier_clause: self.has_identifier_clause(),
            string_aliases: is("mssql mysql sqlite"),
            is_transact: is("mssql"),
            typed_literals: !self.has(Capability::NoTypedLiterals),
            fields: self.has(Capability::DottedFields),
            rows_after_format: is("clickhouse"),
            batch_end: if is("oracle") { Some("/") } else { self.has(Capability::GoBatches).then_some("GO") },
        }
    }
}
