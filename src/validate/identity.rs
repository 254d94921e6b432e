//! The IDENTITY stage: snapshots, names, keys and ids. Every reference is sound by now.

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::At;
use super::passes::{Check, check_each, check_shares, run_checks};
use crate::finding::Findings;
use crate::json::Quoted;
use crate::model::hash::IdBatch;
use crate::model::identity::{Identified, IdentityWriter};
use crate::model::*;
use crate::parallel::{RepeatSearch, Shares};
use crate::registry::codes::Code;
use crate::registry::{Dialect, SegmentRole, Spelling, VERSIONS};

pub(super) fn check(index: &Index<'_, '_>, findings: &mut Findings) {
    let checks: &[Check<'_, Index<'_, '_>>] = &[
        &ids::<Occurrence>,
        &ids::<Fact>,
        &ids::<Endpoint>,
        &ids::<Unit>,
        &ids::<Context>,
        &duplicates,
        &names,
        &snapshots,
    ];
    run_checks(index, index, checks, findings);
}

fn snapshots(index: &Index<'_, '_>, findings: &mut Findings) {
    let published = &VERSIONS.dependency_snapshots;
    check_each::<Context>(index, findings, |at, context, findings| {
        if !published.contains(&context.dependency_snapshot) {
            findings.add(
                Code::VersionUnknownDependencySnapshot,
                At(Section::Contexts, at).member("dependencySnapshot"),
                format_args!(
                    "expected the snapshot {}, found {}",
                    published.join(" or "),
                    Quoted(context.dependency_snapshot)
                ),
            );
        }
    });
}

/// Few enough to stay in the cache.
const IDS_PER_BATCH: usize = 256;

fn ids<'a, T: Identified<'a>>(index: &Index<'_, 'a>, findings: &mut Findings) {
    let check = |share, findings: &mut Findings| ids_in::<T>(index, share, findings);
    check_shares(index.shares.finer(4), index.count(T::SECTION), findings, &check);
}

fn ids_in<'a, T: Identified<'a>>(index: &Index<'_, 'a>, share: Range<usize>, findings: &mut Findings) {
    let mut writer = IdentityWriter::default();
    let objects = T::all(index.document);
    let mut batch = IdBatch::with_capacity(share.len().min(IDS_PER_BATCH));
    let mut declared_ids = Vec::with_capacity(share.len().min(IDS_PER_BATCH));
    for (first, some) in (share.start..).step_by(IDS_PER_BATCH).zip(objects[share].chunks(IDS_PER_BATCH)) {
        for (at, object) in (first..).zip(some) {
            if let Some(declared) = object.id()
                && let Some(array) = object.identity(index, &mut writer)
            {
                batch.push(array.bytes());
                declared_ids.push((at, declared));
            }
        }
        let compared = declared_ids.drain(..).zip(batch.take_ids());
        for ((at, declared), expected) in compared.filter(|((_, declared), expected)| declared != expected) {
            let name = index.name(objects[at].reference());
            let array =
                objects[at].identity(index, &mut writer).map(|array| array.to_string()).unwrap_or_default();
            let message = format_args!(
                "expected the id {expected} for {name}, the hash of {array}, found {declared}; \
                 `sqllr-batch fmt --fix-ids` recomputes it"
            );
            findings.add(Code::IdMismatch, At(T::SECTION, at).member("id"), message);
        }
    }
}

fn duplicates(index: &Index<'_, '_>, findings: &mut Findings) {
    let document = index.document;
    let count = document.contexts.len()
        + document.endpoints.len()
        + document.facts.len()
        + document.occurrences.len();
    let may_have_duplicates = match index.shares {
        Shares::Whole => count > FEW_IDS || few_may_have_duplicates(document),
        Shares::Of(_) => many_may_have_duplicates(index),
    };
    if may_have_duplicates {
        let mut first_with = HashMap::with_capacity(count);
        distinct(index, &mut first_with, Context::id, findings);
        distinct(index, &mut first_with, Endpoint::id, findings);
        distinct(index, &mut first_with, Fact::id, findings);
        distinct(index, &mut first_with, Occurrence::id, findings);
    }
    // One unit may be there once for each context.
    if document.units.len() > 1 {
        let key = |unit: &Unit<'_>| Some((unit.id?, index.get::<Context>(unit.context)?.id));
        distinct(index, &mut HashMap::with_capacity(document.units.len()), key, findings);
    }
}

const FEW_IDS: usize = 512;

/// Compares a quarter of each id, in a table on the stack. An id is a hash already. Even ids that are chosen to
/// collide take little time, as they are at most [`FEW_IDS`].
fn few_may_have_duplicates(document: &Document<'_>) -> bool {
    const EMPTY: u32 = 0;
    let mut table = [EMPTY; 2 * FEW_IDS];
    let mut was_met = |id: Id| {
        let bits = u128::from_ne_bytes(id.0);
        let mark = (bits >> 32) as u32 | 1;
        let mut slot = bits as usize % table.len();
        while table[slot] != EMPTY && table[slot] != mark {
            slot = (slot + 1) % table.len();
        }
        std::mem::replace(&mut table[slot], mark) == mark
    };
    document.contexts.iter().filter_map(Context::id).any(&mut was_met)
        || document.endpoints.iter().filter_map(Endpoint::id).any(&mut was_met)
        || document.facts.iter().filter_map(Fact::id).any(&mut was_met)
        || document.occurrences.iter().filter_map(Occurrence::id).any(&mut was_met)
}

fn many_may_have_duplicates(index: &Index<'_, '_>) -> bool {
    let mut search = RepeatSearch::default();
    search.add(index.shares, &index.document.contexts, Context::id);
    search.add(index.shares, &index.document.endpoints, Endpoint::id);
    search.add(index.shares, &index.document.facts, Fact::id);
    search.add(index.shares, &index.document.occurrences, Occurrence::id);
    search.may_have_repeats()
}

/// Reports each object whose key was met before. `first_with` has the position of the first object with each
/// key.
fn distinct<'a, T: Object<'a>, K: Eq + Hash>(
    index: &Index<'_, 'a>,
    first_with: &mut HashMap<K, u32>,
    key: impl Fn(&T) -> Option<K>,
    findings: &mut Findings,
) {
    for (at, object) in T::all(index.document).iter().enumerate() {
        match key(object).map(|key| first_with.entry(key)) {
            Some(Entry::Vacant(slot)) => _ = slot.insert((index.start(T::SECTION) + at) as u32),
            Some(Entry::Occupied(earlier)) => {
                let (section, first) = index.at_position(*earlier.get() as usize);
                let message = format_args!(
                    "{} has the same id as {}",
                    index.name(object.reference()),
                    At(section, first)
                );
                findings.add(Code::IdDuplicate, At(T::SECTION, at).member("id"), message);
            }
            None => {}
        }
    }
}

fn names(index: &Index<'_, '_>, findings: &mut Findings) {
    check_each::<Endpoint>(index, findings, |at, endpoint, findings| {
        let Some(dialect) = index.dialect_of(endpoint.reference) else { return };
        let at = At(Section::Endpoints, at);
        let name = index.name(endpoint.reference);
        if !endpoint.name.iter().map(|segment| segment.role).eq(expected_roles(endpoint, dialect)) {
            let message = format_args!(
                "expected the segment roles {} for {name} in {}, found {}",
                listed(expected_roles(endpoint, dialect)),
                dialect.name,
                listed(endpoint.name.iter().map(|segment| segment.role)),
            );
            findings.add(Code::IdQualificationMismatch, at.member("name"), message);
        }
        for (position, segment) in endpoint.name.iter().enumerate() {
            let is_wrong = |&spelling: &Spelling<'_>| !dialect.gives_key(segment.role, spelling, segment.key);
            if let Some(spelling) = segment.spellings().find(is_wrong) {
                let message = format_args!(
                    "in {name}, the {} spelling {} gives the key {} in {}, found {}; `sqllr-batch fmt --fix-ids` recomputes keys",
                    if spelling.quoted { "quoted" } else { "bare" },
                    Quoted(spelling.text),
                    Quoted(&dialect.key(segment.role, spelling)),
                    dialect.name,
                    Quoted(segment.key),
                );
                findings.add(
                    Code::IdSegmentKeyMismatch,
                    at.member(format_args!("name/{position}/key")),
                    message,
                );
            }
        }
    });
}

fn expected_roles(endpoint: &Endpoint<'_>, dialect: &Dialect) -> impl Iterator<Item = SegmentRole> {
    let is_column = endpoint.is_column();
    let count = if is_column { 1 } else { endpoint.name.len() };
    (0..count)
        .map(move |position| if is_column { SegmentRole::Column } else { dialect.role_at(position, count) })
}

fn listed(roles: impl Iterator<Item = SegmentRole>) -> String {
    roles.take(crate::limits::NAME_LEVELS).map(SegmentRole::as_str).collect::<Vec<_>>().join(", ")
}
