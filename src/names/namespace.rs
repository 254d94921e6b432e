//! OpenLineage namespaces: what kind of system one names, and its one spelling as an `instance`.
//!
//! Instances are hashed into stored ids, and users' rules match this text, so it never changes. What it gets
//! wrong is mended in [`super::corrections`].

use crate::registry::Dialect;

/// What a namespace holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum System {
    /// Tables, named by the rules of this dialect.
    Database(&'static str),
    /// Files, whose paths start at a root.
    Files,
    /// Files, whose keys have no leading slash.
    ObjectStore,
    Broker,
    Unknown,
}

struct Scheme {
    /// The spelling that instances have.
    name: &'static str,
    other_names: &'static [&'static str],
    system: System,
    default_port: Option<u16>,
}

impl Scheme {
    const fn new(name: &'static str, system: System) -> Self {
        Self { name, other_names: &[], system, default_port: None }
    }

    const fn port(self, port: u16) -> Self {
        Self { default_port: Some(port), ..self }
    }

    const fn also(self, other_names: &'static [&'static str]) -> Self {
        Self { other_names, ..self }
    }
}

const SCHEMES: &[Scheme] = &[
    Scheme::new("postgres", System::Database("postgres")).port(5432).also(&["postgresql"]),
    Scheme::new("redshift", System::Database("redshift")).port(5439),
    Scheme::new("snowflake", System::Database("snowflake")),
    Scheme::new("bigquery", System::Database("bigquery")),
    Scheme::new("mysql", System::Database("mysql")).port(3306).also(&["mariadb"]),
    Scheme::new("mssql", System::Database("mssql")).port(1433).also(&["sqlserver"]),
    Scheme::new("oracle", System::Database("oracle")).port(1521),
    Scheme::new("db2", System::Database("db2")).port(50000),
    Scheme::new("teradata", System::Database("teradata")).port(1025),
    Scheme::new("hive", System::Database("hive")).port(9083).also(&["thrift"]),
    Scheme::new("spark", System::Database("spark")),
    Scheme::new("databricks", System::Database("databricks")),
    Scheme::new("unitycatalog", System::Database("databricks")),
    Scheme::new("trino", System::Database("trino")),
    Scheme::new("presto", System::Database("trino")),
    Scheme::new("awsathena", System::Database("athena")).also(&["athena"]),
    Scheme::new("clickhouse", System::Database("clickhouse")),
    Scheme::new("duckdb", System::Database("duckdb")),
    Scheme::new("sqlite", System::Database("sqlite")),
    Scheme::new("file", System::Files),
    Scheme::new("hdfs", System::Files).port(8020),
    Scheme::new("dbfs", System::Files),
    Scheme::new("ftp", System::Files).port(21),
    Scheme::new("sftp", System::Files).port(22),
    Scheme::new("s3", System::ObjectStore).also(&["s3a", "s3n"]),
    Scheme::new("gs", System::ObjectStore).also(&["gcs"]),
    Scheme::new("abfss", System::ObjectStore).also(&["abfs"]),
    Scheme::new("wasbs", System::ObjectStore).also(&["wasb"]),
    Scheme::new("oss", System::ObjectStore),
    Scheme::new("kafka", System::Broker).port(9092),
    Scheme::new("pubsub", System::Broker),
    Scheme::new("kinesis", System::Broker),
    Scheme::new("pulsar", System::Broker),
];

pub(crate) const GLUE_PREFIX: &str = "arn:aws:glue:";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Namespace {
    pub system: System,
    /// `scheme://host:port`, a lone scheme, or for an unknown system the text as it came.
    pub instance: String,
    /// What follows the host, from its slash on: a database, or a directory. It may be empty.
    pub path: String,
}

impl Namespace {
    /// `text` must be free of secrets.
    pub(crate) fn parse(text: &str) -> Self {
        let text = text.trim();
        let address = text.strip_prefix("jdbc:").unwrap_or(text);
        let (scheme, rest) = address.split_once(':').unwrap_or((address, ""));
        // As in `postgresql+psycopg2`, a driver may follow the scheme.
        let scheme = scheme.split('+').next().unwrap_or_default().to_ascii_lowercase();
        let is_meant = |known: &&Scheme| known.name == scheme || known.other_names.contains(&scheme.as_str());
        if let Some(known) = SCHEMES.iter().find(is_meant) {
            Self::of_known_scheme(known, rest)
        } else if text.starts_with(GLUE_PREFIX) {
            Self::without_path(System::Database("hive"), text.to_owned())
        } else if let Some(rest) = rest.strip_prefix("//") {
            let (host, path) = split_off_path(rest);
            Self::without_path(System::Unknown, format!("{scheme}://{}{path}", host.to_ascii_lowercase()))
        } else {
            Self::without_path(System::Unknown, text.to_owned())
        }
    }

    fn without_path(system: System, instance: String) -> Self {
        Self { system, instance, path: String::new() }
    }

    /// `rest` is what follows the scheme and its colon.
    fn of_known_scheme(scheme: &Scheme, mut rest: &str) -> Self {
        let &Scheme { name, system, default_port, .. } = scheme;
        if matches!(name, "duckdb" | "sqlite") {
            // The address is the path of the database's file.
            let instance = if rest.is_empty() { name.to_owned() } else { format!("{name}:{rest}") };
            return Self::without_path(system, instance);
        }
        if name == "oracle" {
            rest = rest.strip_prefix("thin:").unwrap_or(rest);
        }
        rest = match rest.strip_prefix("//") {
            Some(rest) => rest,
            None if system == System::Files => rest,
            // Early producers wrote one slash before the host.
            None => rest.trim_start_matches('/'),
        };
        if let System::Database(_) = system {
            // Settings may follow, as in `db:1433;encrypt=true`.
            rest = rest.split(';').next().unwrap_or_default();
        }
        let (hosts, path) = split_off_path(rest);
        let hosts = hosts.split(',').map(str::trim).filter(|host| !host.is_empty());
        let mut hosts: Vec<String> = hosts.map(|host| normal_host(host, default_port)).collect();
        hosts.sort_unstable();
        let instance =
            if hosts.is_empty() { name.to_owned() } else { format!("{name}://{}", hosts.join(",")) };
        Self { system, instance, path: path.to_owned() }
    }

    /// The instance with its path.
    pub(crate) fn with_path(&self) -> String {
        let separator = if self.path.is_empty() || self.instance.contains(':') { "" } else { ":" };
        format!("{}{separator}{}", self.instance, self.path)
    }

    /// The database that the path names, as in `postgres://db/shop`.
    pub(crate) fn database(&self) -> Option<&str> {
        self.path.strip_prefix('/').filter(|name| !self.holds_files() && !name.contains('/'))
    }

    pub(crate) fn holds_files(&self) -> bool {
        matches!(self.system, System::Files | System::ObjectStore)
    }
}

/// What stands before the first slash, and the path from there on without slashes at its end.
fn split_off_path(address: &str) -> (&str, &str) {
    let (hosts, path) = address.split_at(address.find('/').unwrap_or(address.len()));
    (hosts, path.trim_end_matches('/'))
}

/// The host in lower case with its port, but without what every address of a cloud service ends in.
fn normal_host(host: &str, default_port: Option<u16>) -> String {
    let host = host.to_ascii_lowercase();
    // The colons within the brackets of an IPv6 address do not count.
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| !port.contains(']'));
    match default_port {
        Some(port) if !has_port => format!("{host}:{port}"),
        _ => host.trim_end_matches(":443").trim_end_matches(".snowflakecomputing.com").to_owned(),
    }
}

/// Gives a file one spelling: the store as its namespace, and all of the path as its name.
///
/// So `s3://bucket/raw` with `orders/` becomes `s3://bucket` with `raw/orders`.
pub(crate) fn normalise_file(mut namespace: Namespace, mut name: String) -> (Namespace, String) {
    // Some producers write the whole URL as the name.
    if name.contains(":/") {
        let url = Namespace::parse(&name);
        if url.holds_files() {
            namespace = url;
            name.clear();
        }
    }
    let directory = std::mem::take(&mut namespace.path);
    let path =
        if directory.is_empty() { name } else { format!("{directory}/{}", name.trim_start_matches('/')) };
    let path = match namespace.system {
        System::ObjectStore => path.trim_matches('/'),
        _ => path.trim_end_matches('/'),
    };
    let name = if path.is_empty() { "/" } else { path };
    (namespace, name.to_owned())
}

/// The usual scheme of a dialect's namespaces, if it has one.
pub(crate) fn scheme_of(dialect: &Dialect) -> Option<&'static str> {
    SCHEMES
        .iter()
        .find(|known| matches!(known.system, System::Database(name) if name == dialect.family()))
        .map(|known| known.name)
}

/// The instance that a user means by `text`: the one that events with this namespace would have.
pub(crate) fn instance_named(text: &str) -> String {
    let text = super::secrets::scrub_address(text);
    let text = match super::corrections::correct(&text, &Namespace::parse(&text), "") {
        Some(correction) => correction.namespace,
        None => text,
    };
    match Namespace::parse(&text) {
        address if !text.contains(':') || address.system == System::Unknown => text,
        address if address.holds_files() => address.with_path(),
        address => address.instance,
    }
}
