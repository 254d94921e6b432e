//! From a dataset's namespace and name to one relation.

use std::cmp::Ordering;
use std::sync::Arc;

use super::NameRules;
use super::rules::NamespacedName;
use crate::model::identity::IdentityWriter;
use crate::model::{Id, Segment, names};
use crate::names::corrections::{Correction, correct, correct_file};
use crate::names::dotted::{Part, split_name};
use crate::names::namespace::{GLUE_PREFIX, Namespace, System, normalise_file};
use crate::names::secrets::{scrub, scrub_address};
use crate::registry::{Dialect, EndpointKind};

/// When symlinks give a dataset several names, documents use the one with the highest priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NamePriority {
    /// A path, a topic, or a name in an unknown system.
    NotATable,
    /// A name in an unknown system, which a symlink shows to be a table's.
    DeclaredTable,
    /// A table under a warehouse directory, as Spark names it without a metastore.
    TableInDirectory,
    TableInDatabase,
    /// A table in a catalog that several engines share: a Hive metastore, Glue or Unity Catalog.
    TableInCatalog,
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
    /// A symlink shows that this generic name is a table's.
    pub is_declared_table: bool,
    /// The name before it was corrected, under which earlier versions stored documents.
    pub uncorrected: Option<Arc<Self>>,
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
        Self { id, dialect, instance, parts, kind, is_declared_table: false, uncorrected: None }
    }

    /// A dataset whose name is one key, in which case counts.
    pub(super) fn generic(instance: String, name: &str, kind: EndpointKind) -> Self {
        Self::new(Dialect::generic(), instance, vec![Part::bare(name)], kind)
    }

    /// The dataset that an event means by this namespace and name.
    pub(super) fn named(namespace: &str, name: &str, declared: DeclaredType, rules: &NameRules) -> Self {
        let written = scrub_address(namespace);
        let (namespace, name) = normalise(&written, scrub(name), declared);
        // Rules see normalised names, and what they give is normalised again.
        let normal = namespace.with_path();
        let corrected = correct(&written, &namespace, &name)
            .map(|correction| Namespace::parse(&correction.namespace).with_path());
        let renamed =
            rules.rename_dataset(NamespacedName { namespace: normal.clone(), name }, corrected.as_deref());
        let written = if renamed.namespace == normal { &written } else { &renamed.namespace };
        let (namespace, name) = normalise(&renamed.namespace, renamed.name, declared);

        let plain = Self::of_normal_name(&namespace, &name, declared);
        let dataset = if plain.kind != EndpointKind::File {
            plain.corrected(correct(written, &namespace, &name), declared)
        } else if declared == DeclaredType::Table {
            // Airflow gives the location of an Athena table the type TABLE.
            let (namespace, name) = normalise_file(namespace, name);
            let file = Self::of_normal_name(&namespace, &name, DeclaredType::Unknown);
            file.corrected(correct_file(written, &namespace, &name), DeclaredType::Unknown)
        } else {
            plain.corrected(correct_file(written, &namespace, &name), declared)
        };
        if declared == DeclaredType::Table { dataset.into_table() } else { dataset }
    }

    /// The dataset that a document's symlink annotation names.
    pub(super) fn annotated(instance: String, name: &str) -> Self {
        let namespace = Namespace::parse(&instance);
        let table = match namespace.system {
            System::Database(dialect) => Self::table(&namespace, name, dialect),
            _ => None,
        };
        table.unwrap_or_else(|| Self::generic(instance, name, EndpointKind::File))
    }

    /// The same dataset, known to be a table unless it is a file.
    pub(super) fn into_table(self) -> Self {
        Self { is_declared_table: self.dialect.is_generic() && self.kind != EndpointKind::File, ..self }
    }

    /// The topics that Flink lists in one name, as `a;b`. No topic's own name has a semicolon.
    pub(super) fn listed_topics(&self, rules: &NameRules) -> Vec<Self> {
        let list = &self.parts[0].text;
        if !self.instance.starts_with("kafka://") || !list.contains(';') {
            return Vec::new();
        }
        let topic = |name| Self::named(&self.instance, name, DeclaredType::Unknown, rules);
        let topics =
            list.split(';').map(str::trim).map(topic).filter(|topic| !topic.parts[0].text.is_empty());
        topics.map(|topic| topic.in_place_of(self.clone())).collect()
    }

    fn corrected(self, correction: Option<Correction>, declared: DeclaredType) -> Self {
        let Some(correction) = correction else { return self };
        let (namespace, name) = normalise(&correction.namespace, correction.name, declared);
        Self::of_normal_name(&namespace, &name, declared).in_place_of(self)
    }

    fn in_place_of(self, plain: Self) -> Self {
        Self { uncorrected: (plain.id != self.id).then(|| Arc::new(plain)), ..self }
    }

    fn of_normal_name(namespace: &Namespace, name: &str, declared: DeclaredType) -> Self {
        let table = match namespace.system {
            System::Database(dialect) => Self::table(namespace, name, dialect),
            _ if declared == DeclaredType::Table && namespace.holds_files() => {
                Self::table(namespace, name, "hive")
            }
            _ => None,
        };
        let kind = match namespace.system {
            System::Broker => EndpointKind::Stream,
            System::Files | System::ObjectStore => EndpointKind::File,
            System::Database(_) | System::Unknown => EndpointKind::Relation,
        };
        table.unwrap_or_else(|| Self::generic(namespace.with_path(), name, kind))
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
        names::join_keys(self.keys().iter().map(String::as_str))
    }

    /// Whether both have the same schema and table, in whichever system.
    pub(super) fn ends_like(&self, other: &Self) -> bool {
        match (self.parts.as_slice(), other.parts.as_slice()) {
            ([.., schema, table], [.., other_schema, other_table]) => {
                schema.text.eq_ignore_ascii_case(&other_schema.text)
                    && table.text.eq_ignore_ascii_case(&other_table.text)
            }
            _ => false,
        }
    }

    pub(super) fn priority(&self) -> NamePriority {
        if self.is_declared_table {
            NamePriority::DeclaredTable
        } else if self.dialect.is_generic() {
            NamePriority::NotATable
        } else if ["hive", GLUE_PREFIX, "unitycatalog"].iter().any(|start| self.instance.starts_with(start)) {
            NamePriority::TableInCatalog
        } else if Namespace::parse(&self.instance).holds_files() {
            NamePriority::TableInDirectory
        } else {
            NamePriority::TableInDatabase
        }
    }

    /// Whether documents give this dataset the name `better`, when a symlink links the two.
    pub(super) fn yields_to(&self, better: &Self) -> bool {
        self.id != better.id && self.priority() < better.priority()
    }

    /// The id stands in for the dialect, which has no order.
    fn sort_key(&self) -> impl Ord {
        let uncorrected = self.uncorrected.as_ref().map(|dataset| dataset.id);
        (&self.instance, &self.parts, self.id, self.kind, self.is_declared_table, uncorrected)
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
