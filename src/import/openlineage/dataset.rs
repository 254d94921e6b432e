//! From a dataset's namespace and name to one relation.

use std::cmp::Ordering;

use super::NameRules;
use super::rules::NamespacedName;
use crate::model::identity::IdentityWriter;
use crate::model::{Id, Segment, names};
use crate::names::dotted::{Part, split_name};
use crate::names::namespace::{GLUE_PREFIX, Namespace, System, normalise_file};
use crate::names::secrets::{scrub, scrub_address};
use crate::registry::{Dialect, EndpointKind};

/// When symlinks give a dataset several names, documents use the one with the highest priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NamePriority {
    /// A path, a topic, or a name in an unknown system.
    NotATable,
    /// A table under a warehouse directory, as Spark names it without a metastore.
    TableInDirectory,
    TableInDatabase,
}

/// What an event says that a name is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DeclaredType {
    /// The namespace decides.
    Unknown,
    /// A symlink of the type TABLE, which is a table even if its namespace is a directory.
    Table,
}

/// A dataset under one spelling of its normalised name. Spellings of one relation have the same id.
#[derive(Clone, Debug)]
pub(super) struct Dataset {
    pub id: Id,
    pub dialect: &'static Dialect,
    pub instance: String,
    /// Never empty.
    pub parts: Vec<Part>,
    pub kind: EndpointKind,
}

impl Dataset {
    pub(super) fn new(
        dialect: &'static Dialect,
        instance: String,
        parts: Vec<Part>,
        kind: EndpointKind,
    ) -> Self {
        let keys = keys(dialect, &parts);
        // Only the keys go into the id, so any role will do.
        let role = dialect.profile[0];
        let segments: Vec<_> = keys.iter().map(|key| Segment { role, key, bare: &[], quoted: &[] }).collect();
        let id = IdentityWriter::default().relation(dialect.name, &instance, &segments).id();
        Self { id, dialect, instance, parts, kind }
    }

    /// A dataset whose name is one key, in which case counts.
    pub(super) fn generic(instance: String, name: &str, kind: EndpointKind) -> Self {
        Self::new(Dialect::generic(), instance, vec![Part::bare(name)], kind)
    }

    /// The dataset that an event means by this namespace and name.
    pub(super) fn named(namespace: &str, name: &str, declared: DeclaredType, rules: &NameRules) -> Self {
        // Rules see normalised names, and what they give is normalised again.
        let (namespace, name) = normalise(&scrub_address(namespace), scrub(name), declared);
        let renamed = rules.rename_dataset(NamespacedName { namespace: namespace.with_path(), name });
        let (namespace, name) = normalise(&renamed.namespace, renamed.name, declared);

        let table = match namespace.system {
            System::Database(dialect) => Self::table(&namespace, &name, dialect),
            _ if declared == DeclaredType::Table && namespace.holds_files() => {
                Self::table(&namespace, &name, "hive")
            }
            _ => None,
        };
        let kind = match namespace.system {
            System::Broker => EndpointKind::Stream,
            System::Files | System::ObjectStore => EndpointKind::File,
            System::Database(_) | System::Unknown => EndpointKind::Relation,
        };
        table.unwrap_or_else(|| Self::generic(namespace.with_path(), &name, kind))
    }

    /// Whether two names are spellings of one dataset.
    pub(super) fn is_same_name(namespace: &str, one: &str, other: &str) -> bool {
        if one == other {
            return true;
        }
        let namespace = Namespace::parse(namespace);
        let System::Database(dialect) = namespace.system else { return false };
        match (Self::table(&namespace, one, dialect), Self::table(&namespace, other, dialect)) {
            (Some(one), Some(other)) => one.id == other.id,
            _ => false,
        }
    }

    /// `None` if `name` cannot be a table's.
    fn table(namespace: &Namespace, name: &str, dialect: &str) -> Option<Self> {
        let dialect = Dialect::named(dialect)?;
        let mut parts = match name.strip_prefix("table/") {
            // Glue writes `table/shop/orders`.
            Some(path) if namespace.instance.starts_with(GLUE_PREFIX) => {
                path.split('/').map(Part::bare).collect()
            }
            _ => split_name(name)?,
        };
        if dialect.name == "bigquery" {
            // Backticks may go round a whole path, and quoting changes nothing there.
            parts = parts.iter().flat_map(|part| part.text.split('.').map(Part::bare)).collect();
        }
        if parts.iter().any(|part| part.text.is_empty() || (!part.quoted && part.text.contains('/'))) {
            return None;
        }
        // In `postgres://db/shop`, the path is a database. It belongs to the name `public.orders`, which
        // lacks one, and is dropped beside `shop.public.orders`. With any other name it stays in the
        // instance.
        let missing_parts = dialect.profile.len().checked_sub(parts.len());
        let instance = match (namespace.database(), missing_parts) {
            (Some(database), Some(1)) => {
                parts.insert(0, Part::bare(database));
                namespace.instance.clone()
            }
            (Some(_), Some(0)) => namespace.instance.clone(),
            _ => namespace.with_path(),
        };
        Some(Self::new(dialect, instance, parts, EndpointKind::Relation))
    }

    pub(super) fn keys(&self) -> Vec<String> {
        keys(self.dialect, &self.parts)
    }

    /// The keys of the name, joined by dots.
    pub(super) fn name(&self) -> String {
        names::join_keys(keys(self.dialect, &self.parts).iter().map(String::as_str))
    }

    pub(super) fn priority(&self) -> NamePriority {
        if self.dialect.is_generic() {
            NamePriority::NotATable
        } else if Namespace::parse(&self.instance).holds_files() {
            NamePriority::TableInDirectory
        } else {
            NamePriority::TableInDatabase
        }
    }

    /// The id stands in for the dialect, which has no order.
    fn sort_key(&self) -> impl Ord {
        (&self.instance, &self.parts, self.id, self.kind)
    }
}

impl Ord for Dataset {
    fn cmp(&self, other: &Self) -> Ordering {
        // The edges of an event share their datasets.
        if std::ptr::eq(self, other) { Ordering::Equal } else { self.sort_key().cmp(&other.sort_key()) }
    }
}

impl PartialOrd for Dataset {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Dataset {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Dataset {}

fn keys(dialect: &Dialect, parts: &[Part]) -> Vec<String> {
    let key = |(position, part): (usize, &Part)| {
        let role = dialect.role_at(position, parts.len());
        dialect.key(role, part.spelling()).into_owned()
    };
    parts.iter().enumerate().map(key).collect()
}

fn normalise(namespace: &str, name: String, declared: DeclaredType) -> (Namespace, String) {
    let namespace = Namespace::parse(namespace);
    if namespace.holds_files() && declared != DeclaredType::Table {
        normalise_file(namespace, name)
    } else {
        (namespace, name)
    }
}
