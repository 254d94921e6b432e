//! The document that lists a catalog, so that tables and columns which no SQL mentions are known too.

use bumpalo::Bump;

use super::{Catalog, Definition};
use crate::json::Value;
use crate::json::write::to_text;
use crate::model::builder::Builder;
use crate::model::listing::LISTING_KEY;
use crate::model::{Annotation, Context, Digest, Ref, Unit, render};
use crate::parallel;
use crate::registry::{CodeSet, Module, SourceEmbedding};
use crate::sql::Engine;

/// Part of the context's id. Its number changes whenever the same catalog comes to give other content.
const ANALYZER: &str = "sqllr-batch catalog 1";

impl Catalog {
    /// One unit without statements, which has an annotation for each table. `None` if there is no table.
    pub(crate) fn listing(&self, engine: &Engine, namespace: &str, name: &str) -> Option<Vec<u8>> {
        let mut tables: Vec<_> = self.tables.entries().filter(|(_, table)| is_listed(table)).collect();
        if tables.is_empty() {
            return None;
        }
        tables.sort_unstable_by_key(|&(key, _)| key);
        let values = parallel::map_in_batches(tables, |(_, table)| annotation_value(table));
        let revision = Digest::of(values.concat().as_bytes()).to_string();
        let context = Context {
            analyzer: Some(ANALYZER),
            instance: Some(engine.instance.as_str()).filter(|instance| !instance.is_empty()),
            default_catalog: engine.default_catalog.as_deref(),
            default_schema: engine.default_schema.as_deref(),
            ..Context::new(engine.language.dialect)
        };
        let arena = Bump::new();
        let unit = Unit { revision: Some(&revision), ..Unit::named(namespace, name) };
        let mut builder = Builder::new(&arena, context, unit);
        for value in &values {
            builder.add(Annotation { reference: 0, subject: Builder::UNIT, key: LISTING_KEY, value });
        }
        let mut document = builder.into_document();
        document.header.modules = CodeSet::of(Module::Annotations);
        // It has no text, so both hold. With that of the other documents, their merge does not become MIXED.
        if engine.embeds_source {
            document.header.source_embedding = SourceEmbedding::All;
        }
        Some(render::to_bytes(&document, &|reference: Ref| reference))
    }
}

/// A stage stands for files, which documents know by other names.
fn is_listed(table: &Definition) -> bool {
    let is_stage = matches!(table.referent, Some(super::Referent::Url(_)));
    !is_stage && table.name.first().is_some_and(|part| !part.key.starts_with('@'))
}

/// The canonical form of a [`ListedTable`](crate::model::listing::ListedTable).
fn annotation_value(table: &Definition) -> String {
    const DISTINCT: &str = "a table has each column and each position once";
    let positions: Vec<String> = (0..table.name.len()).map(|at| at.to_string()).collect();
    let mut name: Vec<_> =
        positions.iter().zip(&table.name).map(|(at, part)| (at.as_str(), Value::String(&part.key))).collect();
    let mut columns: Vec<_> =
        table.columns.values().zip(0..).map(|(column, at)| (&*column.key, Value::Integer(at))).collect();
    let columns = Value::object(&mut columns).expect(DISTINCT);
    let name = Value::object(&mut name).expect(DISTINCT);
    to_text(Value::Object(&[("columns", columns), ("name", name)]))
}
