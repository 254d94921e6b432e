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
        "oceanbase" => Some(2881),
        _ => None,
    }
}

/// `None` if the name is right as it is. `normal` is the normal form of `written`, which has no secrets.
pub(crate) fn correct(written: &str, normal: &Namespace, name: &str) -> Option<Correction> {
    let moved_to = |namespace: String| Correction { namespace, name: name.to_owned() };
    let Some((scheme, address)) = normal.instance.split_once("://") else {
        return without_host(normal).map(moved_to);
    };
    match scheme {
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
