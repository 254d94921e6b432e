//! How dialects name files, shards, and the columns of PIVOT.

use super::Language;

/// How PIVOT names the column of a value that has no alias, as for `sum(x) AS total FOR k IN ('a')`.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::sql) enum PivotNaming {
    /// `a_total`
    Text,
    /// `'a'_total`
    Literal,
    /// `total_a`
    AggregateFirst,
    /// `a`, and `a_total` only if there is a second aggregate.
    AggregateIfSeveral,
    /// `a_total`, where any value is printed as the database does, and a name that is taken gets a number.
    Printed,
}

/// How many digits a shard's name ends in: a day, as in `events_20240101`, or an hour.
const SHARD_DIGITS: [usize; 2] = [8, 10];

impl Language {
    /// Which argument of a table function that reads files is their path. It counts from 0.
    pub(crate) fn path_argument(self, function: &str) -> Option<usize> {
        let function = function.to_ascii_lowercase();
        let (function, position) = match function.strip_suffix("cluster") {
            Some(plain) => (plain, 1),
            None => (function.as_str(), 0),
        };
        let readers = match self.dialect.family() {
            "clickhouse" => "cosn deltalake file gcs hdfs hudi iceberg icebergs3 oss s3 url",
            "databricks" | "spark" => "cloud_files read_files",
            "duckdb" => {
                "delta_scan iceberg_scan parquet_scan read_avro read_blob read_csv read_csv_auto read_json \
                 read_json_auto read_json_objects read_ndjson read_ndjson_auto read_ndjson_objects read_parquet \
                 read_text read_xlsx st_read"
            }
            // This is how `OPENROWSET(BULK …)` is respelled.
            "mssql" => "openrowset_bulk",
            _ => return None,
        };
        readers.split(' ').any(|reader| reader == function).then_some(position)
    }

    /// `events_*` for `events_20240101`.
    pub(in crate::sql) fn wildcard_of_shard(self, table: &str) -> Option<String> {
        let stem = table.trim_end_matches(|each: char| each.is_ascii_digit());
        let date = &table[stem.len()..];
        let is_date =
            SHARD_DIGITS.contains(&date.len()) && (date.starts_with("19") || date.starts_with("20"));
        (is_date && !stem.is_empty()).then(|| format!("{stem}*"))
    }

    /// `events_*` for `events_2024*`, which is a part of it, and `t` for its partition `t$20240101`.
    pub(in crate::sql) fn whole_table_of(self, table: &str) -> Option<String> {
        if let Some((whole, partition)) = table.rsplit_once('$') {
            let is_partition =
                partition.starts_with("__") || partition.starts_with(|each: char| each.is_ascii_digit());
            return (is_partition && !whole.is_empty()).then(|| whole.to_owned());
        }
        let prefix = table.strip_suffix('*')?;
        let stem = prefix.trim_end_matches(|each: char| each.is_ascii_digit());
        let date = &prefix[stem.len()..];
        (date.starts_with("19") || date.starts_with('2'))
            .then(|| format!("{stem}*"))
            .filter(|_| stem.ends_with('_'))
    }

    pub(in crate::sql) fn pivot_naming(self) -> PivotNaming {
        match self.dialect.family() {
            "bigquery" => PivotNaming::AggregateFirst,
            "databricks" | "spark" => PivotNaming::AggregateIfSeveral,
            "duckdb" => PivotNaming::Printed,
            "oracle" | "snowflake" | "teradata" => PivotNaming::Literal,
            _ => PivotNaming::Text,
        }
    }

    /// Whether UNPIVOT gives its values before the column that says where they are from.
    pub(in crate::sql) fn unpivots_value_first(self) -> bool {
        matches!(self.dialect.family(), "bigquery" | "mssql")
    }
}
