//! An input without its superseded units, and without what only they need. It is still a valid document.

use foldhash::HashSet;

use super::view::InputView;
use crate::model::*;
use crate::registry::{Basis, EndpointKind, WriteMode};

/// What some units of an input use, by position.
struct Needs {
    is_needed: Vec<bool>,
    /// The refs of the relations that they write.
    written: HashSet<Ref>,
}

impl Needs {
    fn of(view: &InputView<'_, '_, '_>, is_chosen: impl Fn(usize) -> bool) -> Self {
        let index = view.index;
        let mut pending = Vec::new();
        for section in Section::ALL {
            let unit_of = |at| if section == Section::Units { Some(at) } else { view.owner(section, at) };
            let chosen = (0..index.count(section)).filter(|&at| unit_of(at).is_some_and(&is_chosen));
            pending.extend(chosen.map(|at| index.start(section) + at));
        }

        let mut written = HashSet::default();
        let mut defined = HashSet::default();
        for (at, write) in index.document.writes.iter().enumerate() {
            if view.owner(Section::Writes, at).is_some_and(&is_chosen) {
                written.insert(write.target);
                defined.extend(
                    matches!(write.mode, WriteMode::Create | WriteMode::Alter).then_some(write.target),
                );
            }
        }
        for (at, endpoint) in index.document.endpoints.iter().enumerate() {
            let is_defined = endpoint.bases.contains(Basis::Ddl)
                && index
                    .relation(endpoint.reference)
                    .is_some_and(|relation| defined.contains(&relation.reference));
            if is_defined || view.declarer(endpoint.reference).is_some_and(&is_chosen) {
                pending.push(index.start(Section::Endpoints) + at);
            }
        }

        let mut is_needed = vec![false; index.object_count()];
        while let Some(position) = pending.pop() {
            if !std::mem::replace(&mut is_needed[position], true) {
                view.shared_references(position, |reference| pending.extend(index.position(reference)));
            }
        }
        Self { is_needed, written }
    }
}

/// `superseded` has the keys of the units that go.
pub(super) fn prune<'a>(view: &InputView<'_, '_, 'a>, superseded: &HashSet<Id>) -> Document<'a> {
    let index = view.index;
    let unit_goes: Vec<bool> = view.unit_keys.iter().map(|key| superseded.contains(key)).collect();
    let mut document = Document {
        sections_present: index.document.sections_present,
        ..Document::empty(index.document.header)
    };
    if !unit_goes.contains(&false) {
        return document;
    }
    let going = Needs::of(view, |unit| unit_goes[unit]);
    let staying = Needs::of(view, |unit| !unit_goes[unit]);
    let mut goes: Vec<bool> =
        going.is_needed.iter().zip(&staying.is_needed).map(|(&old, &kept)| old && !kept).collect();
    follow_owners(index, &mut goes);
    for (at, annotation) in index.document.annotations.iter().enumerate() {
        let subject_goes = index.position(annotation.subject).is_some_and(|subject| goes[subject]);
        goes[index.start(Section::Annotations) + at] |= subject_goes;
    }

    for section in Section::ALL {
        with_section!(index.document, section, |objects| {
            let kept = objects.iter().zip(&goes[index.start(section)..]).filter(|(_, goes)| !**goes);
            fill(&mut document, kept.map(|(object, _)| *object));
        });
    }
    // The later revision may make a view of what was a table.
    for endpoint in &mut document.endpoints {
        use EndpointKind::*;
        if matches!(endpoint.kind, Table | View | MaterializedView | ExternalTable)
            && going.written.contains(&endpoint.reference)
            && !staying.written.contains(&endpoint.reference)
        {
            endpoint.kind = Relation;
        }
    }
    document
}

fn fill<'a, T: Object<'a>>(document: &mut Document<'a>, objects: impl Iterator<Item = T>) {
    T::all_mut(document).extend(objects);
}

/// A column goes with its owner. Each endpoint is visited once, however long the chains of owners are.
fn follow_owners(index: &Index<'_, '_>, goes: &mut [bool]) {
    let endpoints = &index.document.endpoints;
    let goes = &mut goes[index.start(Section::Endpoints)..][..endpoints.len()];
    let columns =
        groups::Groups::new(endpoints.len(), endpoints, |each| index.find::<Endpoint>(each.owner()?));
    let mut pending: Vec<usize> = (0..endpoints.len()).filter(|&at| goes[at]).collect();
    while let Some(owner) = pending.pop() {
        for &column in columns.get(owner) {
            if !std::mem::replace(&mut goes[column as usize], true) {
                pending.push(column as usize);
            }
        }
    }
}
