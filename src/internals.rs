//! Ways into the crate for its own benchmarks, tests and fuzz targets. None of this is stable.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bumpalo::Bump;

use crate::document::arena::Arenas;
use crate::document::decode::{Arrays, decode, decode_sliced};
use crate::document::{Document, Index, render};
use crate::finding::Findings;
use crate::generate::Warehouse;
use crate::merge::{Failure, Mode, Objections, Plan};
use crate::{Finding, Fold, Merged, Merger, Refusal, Stage, json, validate};

/// One document of the set that `generate` writes.
pub fn generate(seed: u64, mean_bytes: usize, number: usize) -> Vec<u8> {
    Warehouse { seed, mean_bytes }.document(number)
}

/// Runs the strict reader alone.
pub fn read(bytes: &[u8]) -> Result<(), Finding> {
    Arenas::with(|arenas| Ok(json::read(bytes, &arenas.main).map(drop)?))
}

/// Runs the scalar pass that explains the reader's refusals.
pub fn check_syntax(bytes: &[u8]) -> Result<(), Finding> {
    Ok(json::syntax::check(bytes)?)
}

/// The canonical form of any value that the strict reader takes.
pub fn canonical(bytes: &[u8]) -> Result<String, Finding> {
    Ok(json::write::to_text(json::read(bytes, &Bump::new())?) + "\n")
}

fn rendered(document: &Document<'_>) -> Vec<u8> {
    let header = crate::document::Header { modules: document.sections_present, ..document.header };
    [
        format!("{:?}", document.header.modules).into_bytes(),
        render::to_bytes(&Document { header, ..document.clone() }, &|reference| reference),
    ]
    .concat()
}

/// What the direct decoder makes of `bytes`, in slices of this size if one is given.
pub fn direct_lane(bytes: &[u8], slice_bytes: Option<usize>) -> Option<Vec<u8>> {
    Arenas::with(|Arenas { main, slices }| match slice_bytes {
        Some(size) => decode_sliced(bytes, size, main, slices).as_ref().map(rendered),
        None => decode(bytes, main, Arrays::Check).as_ref().map(rendered),
    })
}

/// The bytes that the ordinary pass allocates, for the objects that no slice has decoded ahead.
pub fn left_to_the_ordinary_pass(bytes: &[u8], slice_bytes: usize) -> Option<usize> {
    let mut arena = Bump::new();
    decode_sliced(bytes, slice_bytes, &arena, &mut Vec::new())?;
    Some(arena.iter_allocated_chunks().map(<[_]>::len).sum())
}

/// What the general path makes of `bytes`, if it finds nothing at all.
pub fn general_path(bytes: &[u8]) -> Option<Vec<u8>> {
    let (arena, mut findings) = (Bump::new(), Findings::new(1));
    validate::schema::general_path(bytes, &arena, &mut findings)
        .filter(|_| findings.is_empty())
        .as_ref()
        .map(rendered)
}

/// Runs the SCHEMA stage alone.
pub fn passes_schema(bytes: &[u8]) -> bool {
    Arenas::with(|arenas| validate::schema::check(bytes, arenas, &mut Findings::new(1)).is_some())
}

/// Decodes valid documents, and hands `then` a function that runs one later stage on them all.
pub fn with_stages(documents: &[Vec<u8>], then: impl FnOnce(&dyn Fn(Stage) -> bool)) {
    let arena = Bump::new();
    let documents: Vec<_> =
        documents.iter().filter_map(|bytes| decode(bytes, &arena, Arrays::Check)).collect();
    let indexes: Vec<_> = documents.iter().map(Index::new).collect();
    then(&|stage| indexes.iter().all(|index| validate::run_stage(stage, index)));
}

/// FOLD-V1 with another limit on its steps.
pub fn fold_within(steps: u64) -> impl Fold {
    validate::fold::FoldWithin(steps)
}

/// `merger` with another limit on the size of its result.
pub fn with_largest_result(mut merger: Merger, bytes: usize) -> Merger {
    merger.largest_result = bytes as u64;
    merger
}

/// Merges with a reduce tree that `shape` divides.
pub fn merge_in_shape(
    merger: &Merger,
    inputs: &[Vec<u8>],
    shape: impl Fn(Range<usize>) -> Option<usize> + Sync,
) -> Result<Merged, Refusal> {
    merger.merge_in_shape(inputs, &shape)
}

/// The parts of a split merge, in order, or the failure as text.
pub fn merge_into_parts(
    merger: &Merger,
    inputs: &[impl AsRef<[u8]> + Sync],
    part_bytes: usize,
) -> Result<Vec<Vec<u8>>, String> {
    let parts = Mutex::new(Vec::new());
    let plan =
        Plan::new(merger, inputs, Mode { splits: true, ..Mode::default() }, &mut Objections::default());
    let collect = |key, part: &[u8]| {
        parts.lock().unwrap_or_else(PoisonError::into_inner).push((key, part.to_vec()));
        Ok::<(), Failure>(())
    };
    plan.and_then(|plan| plan.render_parts(part_bytes, collect)).map_err(|failure| format!("{failure:?}"))?;
    let mut parts = parts.into_inner().unwrap_or_else(PoisonError::into_inner);
    parts.sort();
    Ok(parts.into_iter().map(|(_, part)| part).collect())
}

/// What `fmt --fix-ids` makes of a document.
pub fn fix_ids(bytes: &[u8]) -> Option<Vec<u8>> {
    crate::reformat::reformat(bytes, crate::reformat::Options { is_pretty: false, fixes_ids: true }).ok()
}

/// The documents that importing these events into an empty directory would write, with their SQL.
pub fn import_openlineage(events: &[u8]) -> Vec<Vec<u8>> {
    use crate::import::openlineage::{Reader, Rules, Runs, Update};

    let (mut runs, documents) = (Runs::default(), Mutex::new(Vec::new()));
    runs.add(Reader::new(Rules::default(), true, jiff::Timestamp::MAX).read(events));
    let Ok(_) = Update::plan(runs, Default::default(), None, |_, document| {
        documents.lock().unwrap_or_else(PoisonError::into_inner).push(document.to_vec());
        Ok::<(), std::convert::Infallible>(())
    });
    documents.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// The document that `import sql` makes of one text, with the text embedded.
#[cfg(feature = "sql")]
pub fn import_sql(text: &str, dialect: &str) -> Option<Vec<u8>> {
    use crate::import::sql::{Catalog, Language, Settings, Source};

    let settings = Settings {
        language: Language::named(dialect)?,
        instance: String::new(),
        default_catalog: None,
        default_schema: None,
        embeds_source: true,
    };
    let (sources, given) =
        ([Source::new("sql".to_owned(), "a.sql".to_owned(), text.to_owned(), None)], Catalog::default());
    Some(
        settings
            .import(0, &sources[0], &given, &settings.definitions(&sources, &given, false).tables)
            .document,
    )
}

/// What `merge --keep-going` makes: the document unless it is refused, and the inputs that are set aside.
pub fn merge_keeping_going(
    merger: &Merger,
    inputs: &[impl AsRef<[u8]> + Sync],
) -> (Option<Vec<u8>>, Vec<(usize, crate::Code)>) {
    let (mode, mut objections) = (Mode { keeps_going: true, ..Mode::default() }, Objections::default());
    let rendered = |mut plan: Plan<'_, _>| {
        plan.render().map(|(pieces, _)| render::assemble_bytes(&plan.header(), &pieces))
    };
    let document = Plan::new(merger, inputs, mode, &mut objections).and_then(rendered).ok();
    (
        document.filter(|document| merger.check_result(document).is_ok()),
        objections.set_aside.into_iter().collect(),
    )
}
