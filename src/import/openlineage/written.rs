//! The names of datasets as the producer wrote them, which an export gives back.
//!
//! They are kept beside the datasets and not within them, so that they bear on no id and no revision.

use super::NameRules;
use super::dataset::{Dataset, DeclaredType};
use super::lineage::EventLineage;
use super::rules::NamespacedName;
use crate::model::Id;
use crate::names::published;
use crate::names::secrets::{scrub, scrub_address};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WrittenName {
    pub dataset: Id,
    /// The dataset is a table, and the event listed it by this path.
    pub is_path: bool,
    pub name: NamespacedName,
}

/// A namespace and a name in an event, before anything is done with them.
#[derive(Clone, Copy)]
pub(super) struct RawName<'e> {
    pub namespace: &'e str,
    pub name: &'e str,
    pub declared: DeclaredType,
}

impl RawName<'_> {
    /// As the name of `dataset`, unless an export would arrive at the same name by itself.
    pub(super) fn of(self, dataset: &Dataset, rules: &NameRules) -> Option<WrittenName> {
        let keys = dataset.keys();
        let usual = published_name(dataset, keys.iter().map(String::as_str));
        if usual.namespace == self.namespace && usual.name == self.name {
            return None;
        }
        let name = self.fit_to_keep(dataset, rules);
        (name != usual).then_some(WrittenName { dataset: dataset.id, is_path: false, name })
    }

    /// As the name of `path`, which stands for `table`.
    pub(super) fn of_path(self, path: &Dataset, table: &Dataset, rules: &NameRules) -> WrittenName {
        WrittenName { dataset: table.id, is_path: true, name: self.fit_to_keep(path, rules) }
    }

    /// A rule may be there to remove a secret, so nothing is kept of a name that one has changed.
    fn fit_to_keep(self, dataset: &Dataset, rules: &NameRules) -> NamespacedName {
        let under = |rules| Dataset::named(self.namespace, self.name, self.declared, rules);
        let respelt = || published_name(dataset, dataset.parts.iter().map(|part| part.text.as_str()));
        if rules.renames_datasets() && under(rules) != under(&NameRules::default()) {
            return respelt();
        }
        let namespace = scrub_address(self.namespace);
        // The settings of a connection may hold a secret under any key.
        if namespace.contains([';', '=']) && namespace != dataset.instance {
            return respelt();
        }
        NamespacedName { namespace, name: scrub(self.name) }
    }
}

fn published_name<'p>(dataset: &Dataset, parts: impl Iterator<Item = &'p str>) -> NamespacedName {
    NamespacedName {
        namespace: published::namespace(dataset.dialect, &dataset.instance),
        name: published::name(dataset.dialect, &dataset.instance, &parts.collect::<Vec<_>>()),
    }
}

impl EventLineage {
    /// The least of the names, or of the paths, that the event wrote for a dataset.
    pub(super) fn written_name(&self, dataset: Id, is_path: bool) -> Option<&NamespacedName> {
        let key = |written: &WrittenName| (written.dataset, written.is_path);
        let first = self.written_names.partition_point(|written| key(written) < (dataset, is_path));
        let found = self.written_names.get(first).filter(|written| key(written) == (dataset, is_path))?;
        Some(&found.name)
    }
}
