//! The names in FROM that are not those of ordinary tables.

use super::Language;

/// The `parquet` of ``parquet.`/lake/raw` ``.
const FILE_FORMATS: [&str; 9] =
    ["avro", "binaryfile", "csv", "delta", "json", "orc", "parquet", "text", "xml"];

/// What DuckDB reads as a file without being told to.
const FILE_EXTENSIONS: [&str; 10] =
    ["avro", "csv", "gz", "json", "jsonl", "ndjson", "parquet", "tsv", "xlsx", "zst"];

fn is_among(words: &[&str], text: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

impl Language {
    /// Whether `schema.t` may name the temporary table `t`.
    pub(in crate::sql) fn is_temporary_schema(self, schema: &str) -> bool {
        is_among(self.temporary_schemas(), schema)
    }

    /// BigQuery keeps the result of each query for a day, in a hidden dataset.
    pub(in crate::sql) fn is_cached_result(self, schema: &str, table: &str) -> bool {
        self.dialect.family() == "bigquery" && schema.starts_with('_') && table.starts_with("anon")
    }

    pub(in crate::sql) fn has_temporary_schema(self) -> bool {
        !self.temporary_schemas().is_empty()
    }

    fn temporary_schemas(self) -> &'static [&'static str] {
        match self.dialect.family() {
            "bigquery" => &["_session"],
            "databricks" | "spark" => &["global_temp", "session"],
            "db2" => &["session"],
            "duckdb" | "sqlite" => &["temp"],
            "generic" => &["pg_temp", "temp", "_session"],
            "postgres" | "redshift" => &["pg_temp"],
            _ => &[],
        }
    }

    /// Whether ``format.`path` `` reads a file.
    pub(in crate::sql) fn is_file_with_format(self, format: &str, path: &str) -> bool {
        matches!(self.dialect.family(), "databricks" | "spark")
            && (path.contains(":/") || (is_among(&FILE_FORMATS, format) && path.contains(['/', '.'])))
    }

    /// Whether `FROM 'path'` reads a file.
    pub(in crate::sql) fn is_file(self, path: &str, quote: Option<char>) -> bool {
        match self.dialect.family() {
            "databricks" | "spark" => quote == Some('\'') || (quote == Some('"') && path.contains('/')),
            "duckdb" => {
                let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
                is_among(&FILE_EXTENSIONS, extension) || path.contains("://")
            }
            _ => false,
        }
    }

    /// Whether `` `db.t` `` is the table `t` of `db`.
    pub(in crate::sql) fn splits_backticked_names(self) -> bool {
        matches!(self.dialect.family(), "athena" | "bigquery" | "hive")
    }

    /// Whether `item.item` is the whole element of `UNNEST(items) AS item`, even if that has a field `item`.
    pub(in crate::sql) fn names_element_column_by_alias(self) -> bool {
        self.dialect.family() == "duckdb"
    }

    /// Whether `SELECT 1 FROM name` reads no table at all.
    pub(in crate::sql) fn is_dummy_table(self, name: &[&str]) -> bool {
        let dummies: &[&str] = match self.dialect.family() {
            "db2" => &["sysibm.sysdummy1", "sysibm.dual"],
            "mysql" | "snowflake" => &["dual"],
            "oracle" => &["dual", "sys.dual"],
            _ => return false,
        };
        is_among(dummies, &name.join("."))
    }
}
