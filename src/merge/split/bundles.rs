//! Cuts what the result takes from an input into bundles, and drafts them.

use std::ops::Range;

use super::draft::{Draft, Members, OpenRefs};
use super::strays::{Stray, Strays};
use crate::merge::MergeInputs;
use crate::merge::plan::MergePlan;
use crate::merge::view::InputView;
use crate::model::groups::Groups;
use crate::model::*;

/// The bundles of one input: one for each unit that it carries, then one for each object that no unit needs.
pub(super) struct Bundles<'s> {
    /// The positions of the objects of each bundle, in ascending order.
    positions: Vec<u32>,
    list: Vec<(Range<usize>, &'s [Stray])>,
}

impl<'s> Bundles<'s> {
    pub(super) fn count(&self) -> usize {
        self.list.len()
    }

    /// `last_bundle` has for each position the number, from 1, of the last bundle that took it.
    fn add(
        &mut self,
        view: &InputView<'_, '_, '_>,
        objects: &[u32],
        strays: &'s [Stray],
        last_bundle: &mut [u32],
    ) {
        let number = self.list.len() as u32 + 1;
        let start = self.positions.len();
        let mut take = |positions: &mut Vec<u32>, position: usize| {
            if std::mem::replace(&mut last_bundle[position], number) != number {
                positions.push(position as u32);
            }
        };
        for &position in objects {
            take(&mut self.positions, position as usize);
        }
        let mut visited = start;
        while let Some(&position) = self.positions.get(visited) {
            view.shared_references(position as usize, |reference| {
                if let Some(position) = view.index.position(reference) {
                    take(&mut self.positions, position);
                }
            });
            visited += 1;
        }
        self.positions[start..].sort_unstable();
        self.list.push((start..self.positions.len(), strays));
    }
}

impl<I: MergeInputs + ?Sized> MergePlan<'_, I> {
    pub(super) fn bundles<'s>(&self, view: &InputView<'_, '_, '_>, strays: &'s Strays) -> Bundles<'s> {
        let index = view.index;
        let objects_by_unit = self.objects_by_unit(view);
        let mut bundles = Bundles { positions: Vec::with_capacity(index.object_count()), list: Vec::new() };
        let mut last_bundle = vec![0; index.object_count()];
        for (unit, is_carried) in self.carried_units(view).into_iter().enumerate() {
            if is_carried {
                let strays = strays.get(&view.unit_keys[unit]).map_or(&[][..], Vec::as_slice);
                bundles.add(view, objects_by_unit.get(unit), strays, &mut last_bundle);
            }
        }
        for &position in objects_by_unit.get(view.unit_keys.len()) {
            if last_bundle[position as usize] == 0 {
                bundles.add(view, &[position], &[], &mut last_bundle);
            }
        }
        bundles
    }

    /// Appends some of an input's bundles to `draft`.
    pub(super) fn draft(
        &self,
        view: &InputView<'_, '_, '_>,
        bundles: &Bundles<'_>,
        which: Range<usize>,
        draft: &mut Draft,
    ) {
        let index = view.index;
        let open_refs = OpenRefs::default();
        let mut members = Members::default();
        let mut cursor = 0;
        for (range, strays) in &bundles.list[which] {
            let objects = bundles.positions[range.clone()].iter().map(|&at| index.at_position(at as usize));
            members.clear();
            members.extend(objects.clone().map(|(section, at)| index.reference_at(section, at)).zip(0..));
            for (section, at) in objects.clone() {
                let identity = view.owner(section, at).is_none().then(|| view.identity(section, at));
                draft.add((section, identity), &members, &open_refs, |text| {
                    self.render_object(view, (section, at), &mut cursor, &open_refs, text);
                });
            }
            if !strays.is_empty() {
                // A stray is from another input, so it knows what it refers to only by identity.
                let own = objects.map(|(section, at)| view.identity(section, at));
                let members = own.chain(strays.iter().map(|stray| stray.identity)).zip(0..).collect();
                let open_refs = OpenRefs::default();
                for stray in *strays {
                    let write = |text: &mut Vec<u8>| stray.write(text, &open_refs);
                    draft.add((stray.section, Some(stray.identity)), &members, &open_refs, write);
                }
            }
            draft.close_bundle();
        }
    }

    /// The positions of an input's objects, grouped by the unit that they must share a part with.
    ///
    /// One more group, after those of the units, has the objects that can go anywhere. A shared object is
    /// listed only in the input where it first appears. A fact is never listed, as it follows its occurrences.
    pub(super) fn objects_by_unit(&self, view: &InputView<'_, '_, '_>) -> Groups {
        let index = view.index;
        let anywhere = view.unit_keys.len();
        // An annotation on a fact needs the fact, and a fact is valid only beside one of its occurrences.
        let mut unit_of_fact = vec![anywhere; index.count(Section::Facts)];
        if !index.document.annotations.is_empty() {
            for (at, occurrence) in index.each::<Occurrence>() {
                if let Some(fact) = index.find::<Fact>(occurrence.fact)
                    && let Some(unit) = view.owner(Section::Occurrences, at)
                {
                    unit_of_fact[fact] = unit;
                }
            }
        }
        let mut cursors = [0; Section::COUNT];
        let mut group_of = |section: Section, at: usize| {
            let subject = match (section, view.owner(section, at)) {
                (_, Some(unit)) => return Some(unit),
                (Section::Units, _) => return Some(at),
                (Section::Facts, _) => return None,
                (Section::Annotations, _) => index.document.annotations[at].subject,
                _ => index.reference_at(section, at),
            };
            let shared = self.survey.shared(view, (section, at), &mut cursors[section as usize])?;
            if !shared.first_appears_at(view.input, at) {
                return None;
            }
            match index.find::<Fact>(subject) {
                Some(fact) => Some(unit_of_fact[fact]),
                None => Some(view.declarer(subject).unwrap_or(anywhere)),
            }
        };
        let mut groups = Vec::with_capacity(index.object_count());
        for section in Section::ALL {
            groups.extend((0..index.count(section)).map(|at| group_of(section, at)));
        }
        Groups::new(anywhere + 1, &groups, |&group| group)
    }
}
