//! Makes nodes of the tables and columns that an import has listed from its catalog.

use bumpalo::Bump;

use super::extract::{Extract, LocalResults};
use crate::model::builder::Builder;
use crate::model::listing::{LISTING_KEY, ListedTable};
use crate::model::{Annotation, Context, Index, Unit};
use crate::parallel;
use crate::registry::{Basis, EndpointKind, Spelling};

const TABLES_PER_TASK: usize = 64;

/// Extracts that have nothing but nodes.
pub(super) fn listed_in(index: &Index<'_, '_>) -> Vec<Extract> {
    let listings: Vec<_> = index.document.annotations.iter().filter(|each| each.key == LISTING_KEY).collect();
    parallel::map(listings.chunks(TABLES_PER_TASK), |listings| {
        let arena = Bump::new();
        let mut builder = Builder::without_units(&arena);
        for listing in listings {
            // Any producer may use the key for something else, which is then no table.
            _ = add_table(listing, index, &mut builder);
        }
        let document = builder.into_document();
        Extract::of(&Index::new(&document), LocalResults::Apart, String::new).with_nodes_alone()
    })
}

fn add_table(listing: &Annotation<'_>, index: &Index<'_, '_>, builder: &mut Builder<'_>) -> Option<()> {
    let context = index.get::<Context>(index.get::<Unit>(listing.subject)?.context)?;
    let table: ListedTable = serde_json::from_str(listing.value).ok()?;
    // In quotes, a key gives itself.
    let name: Vec<_> = table.name.values().map(|key| Spelling::quoted(key)).collect();
    if name.is_empty() {
        return None;
    }
    let system = (context.dialect, context.instance.unwrap_or_default());
    let relation = builder.relation(system, &name, EndpointKind::Relation, Basis::Catalog);
    for key in table.columns.keys() {
        builder.column(relation, Spelling::quoted(key), Basis::Catalog);
    }
    Some(())
}
