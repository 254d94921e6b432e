//! What the normal form of a namespace gets wrong: spellings that it keeps apart, and systems that it fuses.
//!
//! Corrections come after the normal form and are kept out of it. So users' rules go on seeing the text that
//! they were written for, and an import still knows the name under which a document was stored before.

use super::dotted::split_name;
use super::namespace::{GLUE_PREFIX, Namespace, System};

/// A name that is to be put in normal form again.
pub(crate) struct Correction {
    pub namespace: String,
    pub name: String,
}

/// The port that an address without one has, for the schemes whose normal form does not add it.
fn missing_port(scheme: &str) -> Option<u16> {
    match scheme {
        "box" | "filenet" | "mssharepoint" => Some(443),
        "cassandra" => Some(9042),
        "clickhouse" => Some(8123),
        "crate" => Some(5432),
        "fabric-warehouse" => Some(1433),
        "milvus" => Some(19530),
        "mongodb" => Some(27017),
        "oceanbase" => Some(2881),
        "vertica" => Some(5433),
        _ => None,
    }
}

/// `None` if the name is right as it is. `normal` is the normal form of `written`, which has no secrets.
pub(crate) fn correct(written: &str, normal: &Namespace, name: &str) -> Option<Correction> {
    let moved_to = |namespace: String| Correction { namespace, name: name.to_owned() };
    let renamed = |name: String| Correction { namespace: normal.with_path(), name };
    let Some((scheme, address)) = normal.instance.split_once("://") else {
        return match normal.instance.as_str() {
            "bigquery" => bigquery_name(name).map(renamed),
            _ => without_host(normal).map(moved_to),
        };
    };
    match scheme {
        "abfss" | "wasbs" => azure_store(scheme, address).map(|store| moved_to(store + &normal.path)),
        "kafka" => without_listener(written).map(moved_to),
        "postgres" | "redshift" => without_repeated_database(name, 3).map(renamed),
        "teradata" => without_repeated_database(name, 2).map(renamed),
        "presto" | "trino" => trino_name(name).map(renamed),
        // Airflow writes a slash for the specification's colon.
        "spanner" if !address.contains(':') => address
            .split_once('/')
            .map(|(project, instance)| moved_to(format!("spanner://{project}:{instance}"))),
        "mssql" => sql_server(written, normal, name),
        "oracle" | "db2" => with_database_in_name(normal, name),
        "snowflake" => {
            lacks_cloud(address).then(|| moved_to(format!("{}.aws{}", normal.instance, normal.path)))
        }
        // Spark writes `/colls/t` for the specification's `colls/t`.
        "azurecosmos" => name
            .strip_prefix('/')
            .map(|name| Correction { namespace: normal.instance.clone(), name: name.to_owned() }),
        "http" => without_port(scheme, address, ":80").map(moved_to),
        "https" => without_port(scheme, address, ":443").map(moved_to),
        // The normal form has dropped this port, so it is not missing.
        "clickhouse" if written.contains(":443") => None,
        _ => {
            let address = with_port(address, missing_port(scheme)?)?;
            Some(moved_to(format!("{scheme}://{address}{}", normal.path)))
        }
    }
}

/// Like [`correct`], for a file. Airflow makes these names from the URI of an asset.
pub(crate) fn correct_file(written: &str, normal: &Namespace, path: &str) -> Option<Correction> {
    let instance = normal.instance.as_str();
    // Only after `file://` is it certain that a local path was not relative.
    let starts_at_root = instance.starts_with("hdfs") || written == "file://";
    if starts_at_root && !path.starts_with('/') {
        return Some(Correction { namespace: instance.to_owned(), name: format!("/{path}") });
    }
    if matches!(instance, "abfss" | "wasbs" | "oss") {
        let (address, key) = split_at_path(path);
        let store = azure_store(instance, address).unwrap_or_else(|| format!("{instance}://{address}"));
        let names_store = !address.is_empty() && (instance == "oss" || address.contains('@'));
        return names_store.then(|| Correction { namespace: store, name: key.to_owned() });
    }
    correct(written, normal, path)
}

/// The store with the host that its scheme reaches. Airflow gives only the account, which is unique in Azure.
fn azure_store(scheme: &str, address: &str) -> Option<String> {
    let service = if scheme == "abfss" { "dfs" } else { "blob" };
    let (container, host) = address.split_once('@')?;
    // The specification gives `wasbs` the host of `abfss`.
    let account = host.strip_suffix(".dfs.core.windows.net").filter(|_| scheme == "wasbs").unwrap_or(host);
    (!account.contains('.')).then(|| format!("{scheme}://{container}@{account}.{service}.core.windows.net"))
}

/// Flink writes `kafka://` before a setting that may be `SASL_SSL://broker:9093`.
fn without_listener(written: &str) -> Option<String> {
    let (_, brokers) = written.split_once("://")?;
    let brokers: Vec<_> = brokers.split(',').filter_map(|broker| broker.rsplit("://").next()).collect();
    (written.matches("://").count() > 1).then(|| format!("kafka://{}", brokers.join(",")))
}

/// Airflow passes on what the user wrote, such as `project:dataset.table` or the partition `table$20260131`.
fn bigquery_name(name: &str) -> Option<String> {
    let table = name.split_once('$').filter(|_| !name.contains('`')).map_or(name, |(table, _)| table);
    // With more dots, the colon is part of a project such as `example.com:shop`.
    let has_old_form = table.matches('.').count() == 1 && table.find(':') < table.find('.');
    let table = if has_old_form { table.replacen(':', ".", 1) } else { table.to_owned() };
    (table != name && !table.is_empty()).then_some(table)
}

/// The Java client puts the database of a JDBC address before a name, even if the name has it.
fn without_repeated_database(name: &str, full_length: usize) -> Option<String> {
    let (database, rest) = name.split_once('.')?;
    let (next, _) = rest.split_once('.')?;
    let is_repeated = next.eq_ignore_ascii_case(database) && split_name(rest)?.len() == full_length;
    is_repeated.then(|| rest.to_owned())
}

/// The Java client takes all of `catalog/schema` in a JDBC address for the database.
fn trino_name(name: &str) -> Option<String> {
    let (database, rest) = name.split_once('.')?;
    let Some((catalog, schema)) = database.split_once('/').filter(|_| !database.contains('"')) else {
        return without_repeated_database(name, 3);
    };
    match split_name(rest)?.len() {
        1 => Some(format!("{catalog}.{schema}.{rest}")),
        2 => Some(format!("{catalog}.{rest}")),
        _ => Some(rest.to_owned()),
    }
}

fn without_host(normal: &Namespace) -> Option<String> {
    let text = normal.instance.trim_end_matches('/');
    let has_slash = text.len() < normal.instance.len();
    if text == "unity-catalog" {
        Some("unitycatalog".to_owned())
    } else if text.starts_with("aws:glue:") {
        Some(format!("arn:{text}"))
    } else if has_slash && (text.starts_with(GLUE_PREFIX) || is_lone_scheme(text)) {
        Some(text.to_owned())
    } else {
        None
    }
}

fn is_lone_scheme(text: &str) -> bool {
    !text.contains(':') && Namespace::parse(text).system != System::Unknown
}

fn split_at_path(address: &str) -> (&str, &str) {
    address.split_at(address.find('/').unwrap_or(address.len()))
}

/// `None` if each host has a port.
fn with_port(address: &str, port: u16) -> Option<String> {
    let (hosts, path) = split_at_path(address);
    let lacks_port = |host: &str| !host.is_empty() && (host.ends_with(']') || !host.contains(':'));
    if !hosts.split(',').any(lacks_port) {
        return None;
    }
    let complete = |host: &str| if lacks_port(host) { format!("{host}:{port}") } else { host.to_owned() };
    let hosts: Vec<_> = hosts.split(',').map(complete).collect();
    Some(hosts.join(",") + path)
}

fn without_port(scheme: &str, address: &str, port: &str) -> Option<String> {
    let (host, path) = split_at_path(address);
    Some(format!("{scheme}://{}{path}", host.strip_suffix(port)?))
}

/// Whether this is an account locator with a region of AWS, to which OpenLineage's clients add `.aws`.
fn lacks_cloud(account: &str) -> bool {
    let Some((locator, region)) = account.split_once('.') else { return false };
    let is_region = region.rsplit_once('-').is_some_and(|(_, number)| number.parse::<u8>().is_ok());
    is_region && !locator.contains('-') && !region.contains('.')
}

/// One host of Oracle or Db2 serves several databases, and the specification puts theirs first in the name.
fn with_database_in_name(normal: &Namespace, name: &str) -> Option<Correction> {
    let database = normal.database()?;
    let name = match split_name(name)?.as_slice() {
        [_, _] => format!("{database}.{}", name.trim_start_matches('.')),
        [first, _, _] if first.text.eq_ignore_ascii_case(database) => name.to_owned(),
        _ => return None,
    };
    Some(Correction { namespace: normal.instance.clone(), name })
}

/// Gives a named instance the spelling `host\instance:port`, and a short name its database.
fn sql_server(written: &str, normal: &Namespace, name: &str) -> Option<Correction> {
    if normal.path.is_empty() && !written.contains(';') {
        return None;
    }
    let parts = split_name(name).unwrap_or_default();
    // After `sqlserver:`, OpenLineage's clients write the instance as the path. After `mssql:` it is a
    // database, as in SQLAlchemy, unless the name has another.
    let is_instance = |path: &&str| {
        written.to_ascii_lowercase().contains("sqlserver:/")
            || matches!(parts.as_slice(), [database, _, _] if !database.text.eq_ignore_ascii_case(path))
    };
    let instance_in_path = normal.database().filter(is_instance);
    let instance = instance_in_path.or_else(|| setting(written, ["instanceName", "instance"]));
    let database = setting(written, ["databaseName", "database"]).filter(|_| parts.len() == 2);
    if instance.is_none() && database.is_none() {
        return None;
    }

    let (host, port) = normal.instance.rsplit_once(':')?;
    let is_named = |instance: &&str| !instance.eq_ignore_ascii_case("MSSQLSERVER") && !host.contains('\\');
    let suffix = instance.filter(is_named).map(|instance| format!("\\{instance}")).unwrap_or_default();
    let path = if instance_in_path.is_some() { "" } else { &normal.path };
    let name = match database {
        Some(database) => format!("{database}.{}", name.trim_start_matches('.')),
        None => name.to_owned(),
    };
    Some(Correction { namespace: format!("{host}{suffix}:{port}{path}"), name })
}

/// The value of `;key=value` in a JDBC address, under either of its keys.
fn setting<'t>(address: &'t str, keys: [&str; 2]) -> Option<&'t str> {
    let mut settings = address.split(';').skip(1).filter_map(|setting| setting.split_once('='));
    let (_, value) =
        settings.find(|(key, _)| keys.iter().any(|each| each.eq_ignore_ascii_case(key.trim())))?;
    Some(value.trim_matches([' ', '{', '}', '/'])).filter(|value| !value.is_empty())
}
