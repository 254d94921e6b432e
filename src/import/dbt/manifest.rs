//! The models, snapshots and seeds of a dbt manifest, as scripts to analyse.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::json;

use super::DbtImportError;
use super::config::Config;
use crate::model::Digest;
use crate::names::dotted::{Part, split_name};
use crate::parallel;
use crate::registry::Dialect;
use crate::sql::{Catalog, Name, Script, SnapshotConfig, TargetTable, table_key};

#[derive(Deserialize)]
#[serde(expecting = "a dbt manifest")]
pub(super) struct Manifest {
    metadata: Metadata,
    nodes: BTreeMap<String, Resource>,
    #[serde(default)]
    sources: BTreeMap<String, Resource>,
}

#[derive(Deserialize)]
struct Metadata {
    dbt_schema_version: Option<String>,
    adapter_type: Option<String>,
    project_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource {
    resource_type: String,
    package_name: String,
    name: String,
    database: Option<String>,
    schema: Option<String>,
    alias: Option<String>,
    identifier: Option<String>,
    relation_name: Option<String>,
    language: Option<String>,
    compiled_code: Option<String>,
    compiled_sql: Option<String>,
    compiled_path: Option<String>,
    original_file_path: Option<String>,
    config: Config,
    depends_on: Dependencies,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dependencies {
    nodes: Vec<String>,
}

impl Resource {
    fn is_imported(&self) -> bool {
        ["model", "snapshot", "seed"].contains(&self.resource_type.as_str())
    }

    fn is_seed(&self) -> bool {
        self.resource_type == "seed"
    }

    fn has_sql(&self) -> bool {
        !self.is_seed() && self.language.as_deref().is_none_or(|language| language == "sql")
    }

    fn is_snapshot(&self) -> bool {
        self.resource_type == "snapshot"
    }

    /// Empty if the node is not written in SQL, and `None` if dbt has not compiled it.
    fn sql(&self) -> Option<&str> {
        // Older versions of dbt call it `compiled_sql`.
        if self.has_sql() { self.compiled_code.as_deref().or(self.compiled_sql.as_deref()) } else { Some("") }
    }

    fn table_name(&self, dialect: &Dialect) -> Vec<Name> {
        let parts = self.relation_name.as_deref().and_then(split_name).unwrap_or_else(|| {
            let database = self.database.as_ref().filter(|_| dialect.profile.len() > 2);
            let own = self.alias.as_ref().or(self.identifier.as_ref()).unwrap_or(&self.name);
            database.into_iter().chain(&self.schema).chain([own]).map(|text| Part::bare(text)).collect()
        });
        Name::table(dialect, &parts.iter().map(Part::spelling).collect::<Vec<_>>())
    }
}

impl Manifest {
    pub(super) fn parse(text: &str) -> Result<Self, DbtImportError> {
        let manifest: Self = serde_json::from_str(text).map_err(|error| DbtImportError::Manifest {
            message: format!("it is not a dbt manifest: {error}"),
        })?;
        match &manifest.metadata.dbt_schema_version {
            Some(version) if !version.contains("manifest") => Err(DbtImportError::Manifest {
                message: format!("it is not a dbt manifest, but has the schema {version}"),
            }),
            _ => Ok(manifest),
        }
    }

    pub(super) fn adapter(&self) -> &str {
        self.metadata.adapter_type.as_deref().unwrap_or_default()
    }

    /// Older manifests do not name their project, and the package of most models is then taken for it.
    pub(super) fn project(&self) -> String {
        if let Some(name) = &self.metadata.project_name {
            return name.clone();
        }
        let mut counts = BTreeMap::new();
        for node in self.nodes.values() {
            *counts.entry(&node.package_name).or_insert(0) += 1;
        }
        let largest = counts.into_iter().max_by_key(|&(_, count)| count);
        largest.map(|(package, _)| package.clone()).unwrap_or_default()
    }

    /// How many nodes are not imported, such as tests and analyses.
    pub(super) fn other_nodes(&self) -> usize {
        self.nodes.values().filter(|node| !node.is_imported()).count()
    }

    /// Each model, snapshot and seed by its unique id. It has no script if dbt has not compiled it.
    pub(super) fn scripts(
        &self,
        project: &str,
        dialect: &Dialect,
        catalog: &Catalog,
    ) -> Vec<(&str, Option<Script>)> {
        let script = |unique_id: &str, node: &Resource| {
            let text = node.sql()?.to_owned();
            let name = match &node.compiled_path {
                Some(path) if node.has_sql() => path.replace('\\', "/"),
                _ => unique_id.to_owned(),
            };
            let target = self.target(node, dialect, catalog);
            let revision = revision(&target, &text);
            Some(Script {
                namespace: project.to_owned(),
                name,
                text,
                file_digest: None,
                revision: Some(revision),
                target: if node.config.is_ephemeral() { None } else { Some(target) },
            })
        };
        let imported: Vec<_> = self.nodes.iter().filter(|(_, node)| node.is_imported()).collect();
        parallel::map_in_batches(imported, |(unique_id, node)| (unique_id.as_str(), script(unique_id, node)))
    }

    /// The path of a node's own file. That of another package is where `dbt deps` puts it by default.
    pub(super) fn model_path(&self, unique_id: &str, project: &str) -> Option<String> {
        let node = self.nodes.get(unique_id)?;
        let path = node.original_file_path.as_ref()?.replace('\\', "/");
        let is_own = node.package_name == project || node.package_name.is_empty();
        Some(if is_own { path } else { format!("dbt_packages/{}/{path}", node.package_name) })
    }

    /// Quicker than dropping it.
    pub(super) fn close(self) {
        parallel::drop_all(self.nodes);
    }

    fn target(&self, node: &Resource, dialect: &Dialect, catalog: &Catalog) -> TargetTable {
        let name = node.table_name(dialect);
        let (kind, mode) = node.config.kind_and_mode(self.adapter());
        let columns =
            if node.has_sql() && !node.is_snapshot() { Vec::new() } else { catalog.columns_of(&name) };
        TargetTable {
            name,
            kind,
            mode,
            is_seed: node.is_seed(),
            columns,
            snapshot: node.is_snapshot().then(|| node.config.snapshot(dialect)),
            // Some versions of dbt write no compiled file for a snapshot.
            lacks_file: node.is_snapshot() && node.compiled_path.is_none(),
            parents: self.parents(node, dialect),
        }
    }

    /// The tables that a node refers to, seen through ephemeral models.
    fn parents(&self, node: &Resource, dialect: &Dialect) -> Vec<Vec<Name>> {
        let mut ids: IndexSet<&String> = node.depends_on.nodes.iter().collect();
        let mut parents = Vec::new();
        let mut next = 0;
        while let Some(&id) = ids.get_index(next) {
            match self.nodes.get(id).or_else(|| self.sources.get(id)) {
                Some(parent) if parent.config.is_ephemeral() => ids.extend(&parent.depends_on.nodes),
                Some(parent) => parents.push(parent.table_name(dialect)),
                None => {}
            }
            next += 1;
        }
        parents.sort_by_key(|parent| table_key(parent));
        parents
    }
}

/// The same text under another name or materialisation is other lineage. Stored ids rest on this exact text.
fn revision(target: &TargetTable, text: &str) -> String {
    let keys = |name: &[Name]| name.iter().map(|part| part.key.to_string()).collect::<Vec<_>>();
    let parents: Vec<_> = target.parents.iter().map(|parent| keys(parent)).collect();
    let mut built_as =
        json!([keys(&target.name), target.kind.as_str(), target.mode.as_str(), parents]).to_string();
    if !target.columns.is_empty() {
        built_as += &json!(keys(&target.columns)).to_string();
    }
    // Its unit may have no digest, and then only this tells one text from another.
    if let Some(SnapshotConfig { unique_key, updated_at, names }) = &target.snapshot {
        let names: Vec<&str> = names.all().map(|name| &*name.key).collect();
        built_as += &json!([unique_key, updated_at, names, text]).to_string();
    }
    Digest::of(built_as.as_bytes()).to_string()
}
