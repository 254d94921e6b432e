//! The names that OpenLineage's naming specification gives a dataset.
//!
//! The importer of events notes a producer's name only where it differs from these, and the export falls back
//! on them. So a change here changes what stored documents export.

use super::namespace::{GLUE_PREFIX, Namespace, System, scheme_of};
use crate::registry::Dialect;

/// The annotation of a relation with the `namespace` and `name` that an event gave it.
pub(crate) const NAME_ANNOTATION: &str = "openlineage.name";

/// The same for a table that an event listed by its path, with the table's name as a symlink.
pub(crate) const PATH_ANNOTATION: &str = "openlineage.listedAs";

/// The annotation of a column with the name that an event gave it.
pub(crate) const FIELD_ANNOTATION: &str = "openlineage.field";

/// The annotation with the first and last time at which a log shows a unit, which the export dates it by.
///
/// Its subject is a table: a unit owns its annotations, and would then differ from that of yesterday.
pub(crate) const SEEN_ANNOTATION: &str = "queries.seen";

pub(crate) fn namespace(dialect: &Dialect, instance: &str) -> String {
    // OpenLineage's clients write a named instance of SQL Server as the path.
    if let Some((host, rest)) = instance.strip_prefix("mssql://").and_then(|address| address.split_once('\\'))
        && let Some((named_instance, port)) = rest.split_once(':')
    {
        return format!("sqlserver://{host}:{port}/{named_instance}");
    }
    match scheme_of(dialect) {
        // BigQuery is one system for all the world.
        Some(scheme) if instance.is_empty() || scheme == "bigquery" => scheme.to_owned(),
        Some(scheme) if !instance.contains("://") && Namespace::parse(instance).system == System::Unknown => {
            format!("{scheme}://{instance}")
        }
        _ => instance.to_owned(),
    }
}

/// Names have no quotes. A backslash goes before a dot within a part.
pub(crate) fn name(dialect: &Dialect, instance: &str, parts: &[&str]) -> String {
    if dialect.is_generic() {
        parts.join(".")
    } else if instance.starts_with(GLUE_PREFIX) {
        format!("table/{}", parts.join("/"))
    } else if parts.iter().any(|part| part.contains(['.', '\\'])) {
        let escaped = parts.iter().map(|part| part.replace('\\', r"\\").replace('.', r"\."));
        escaped.collect::<Vec<_>>().join(".")
    } else {
        parts.join(".")
    }
}
