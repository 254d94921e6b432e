//! The generator, the reader and the stages, one at a time.

use bumpalo::Bump;

use crate::finding::Findings;
use crate::generate::Warehouse;
use crate::model::arena::Arenas;
use crate::model::decode::{Arrays, decode, decode_sliced};
use crate::model::{Document, Index, render};
use crate::parallel::Shares;
use crate::validate::Lane;
use crate::{Finding, Fold, Stage, Validator, Verdict, json, validate};

/// One document of the set that `generate` writes.
pub fn generate(seed: u64, mean_bytes: usize, number: usize) -> Vec<u8> {
    Warehouse { seed, mean_bytes }.document(number)
}

/// Runs the strict reader alone.
pub fn read(bytes: &[u8]) -> Result<(), Finding> {
    Arenas::with(|arenas| json::read(bytes, &arenas.main).map(drop).map_err(Finding::from))
}

/// Runs the scalar pass that explains the reader's refusals.
pub fn check_syntax(bytes: &[u8]) -> Result<(), Finding> {
    Ok(json::syntax::check(bytes)?)
}

/// The canonical form of any value that the strict reader takes.
pub fn canonical(bytes: &[u8]) -> Result<String, Finding> {
    Ok(json::write::to_text(json::read(bytes, &Bump::new())?) + "\n")
}

/// Bytes that are equal for equal documents, even ones whose header lists other modules than they have.
fn rendered(document: &Document<'_>) -> Vec<u8> {
    let header = crate::model::Header { modules: document.sections_present, ..document.header };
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

/// Validates as a large document is validated, but in slices and shares of these sizes.
pub fn validate_in_parallel(
    validator: &Validator,
    bytes: &[u8],
    slice_bytes: usize,
    objects_per_share: usize,
) -> Verdict {
    let lane = Lane { slice_bytes: Some(slice_bytes), shares: Shares::Of(objects_per_share) };
    validator.check_in(lane, bytes, |_| ()).0
}

/// How many bytes the main arena gets in a sliced decode. That measures the objects which no slice decoded.
pub fn left_to_the_ordinary_pass(bytes: &[u8], slice_bytes: usize) -> Option<usize> {
    let mut arena = Bump::new();
    decode_sliced(bytes, slice_bytes, &arena, &mut Vec::new())?;
    Some(arena.iter_allocated_chunks().map(<[_]>::len).sum())
}

/// What the general path makes of `bytes`, if it finds nothing at all.
pub fn general_path(bytes: &[u8]) -> Option<Vec<u8>> {
    let arena = Bump::new();
    let mut findings = Findings::new(1);
    let document = validate::schema::general_path(bytes, &arena, &mut findings)?;
    findings.is_empty().then(|| rendered(&document))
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

/// What `fmt --fix-ids` makes of a document.
pub fn fix_ids(bytes: &[u8]) -> Option<Vec<u8>> {
    crate::reformat::reformat(bytes, crate::reformat::ReformatOptions { is_pretty: false, fixes_ids: true })
        .ok()
}
