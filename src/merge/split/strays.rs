//! A *stray* must share a part with a unit, but comes from an input that is not the unit's carrier.
//!
//! Strays are scoped endpoints, and annotations on those or on facts. They are rendered before the parts,
//! so that they are at hand when the carrier is read.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::draft::OpenRefs;
use crate::merge::plan::MergePlan;
use crate::merge::view::InputView;
use crate::merge::{MergeFailure, MergeInputs};
use crate::model::*;

/// By the key of their unit.
pub(super) type Strays = HashMap<Id, Vec<Stray>>;

/// A rendered object whose refs are still to be filled in.
pub(super) struct Stray {
    pub section: Section,
    pub identity: Id,
    text: Vec<u8>,
    /// The offset of each gap in `text`, and the identity of the object that it is to name.
    gaps: Vec<(usize, Id)>,
}

impl Stray {
    pub(super) fn write(&self, out: &mut Vec<u8>, open_refs: &OpenRefs<Id>) {
        let gaps = self.gaps.iter().map(|&(offset, identity)| (out.len() + offset, identity));
        open_refs.0.borrow_mut().extend(gaps);
        out.extend_from_slice(&self.text);
    }
}

impl<I: MergeInputs + ?Sized> MergePlan<'_, I> {
    pub(super) fn gather_strays(&self) -> Result<Strays, MergeFailure> {
        let units = self.survey.units.values().filter(|entry| entry.may_have_companions);
        let other_holders = units.flat_map(|entry| &entry.other_holders).map(|holder| holder.input);
        let found = self.collect_from(other_holders, |view| {
            let objects_by_unit = self.objects_by_unit(view);
            let mut found = Vec::new();
            for (unit, is_carried) in self.carried_units(view).into_iter().enumerate() {
                if !is_carried {
                    let objects = strays_among(view, objects_by_unit.get(unit));
                    found.extend(
                        objects.into_iter().map(|object| (view.unit_keys[unit], self.stray(view, object))),
                    );
                }
            }
            found
        })?;
        let mut strays = Strays::default();
        for (unit_key, stray) in found {
            strays.entry(unit_key).or_default().push(stray);
        }
        Ok(strays)
    }

    fn stray(&self, view: &InputView<'_, '_, '_>, (section, at): (Section, usize)) -> Stray {
        let mut text = Vec::new();
        let gaps = OpenRefs::default();
        self.render_object(view, (section, at), &mut 0, &gaps, &mut text);
        let gaps = gaps.0.take().into_iter().map(|(offset, reference)| (offset, view.identity_of(reference)));
        Stray { section, identity: view.identity(section, at), text, gaps: gaps.collect() }
    }
}

/// The objects at `positions` that no unit owns, with the endpoints that they refer to, by section and index.
fn strays_among(view: &InputView<'_, '_, '_>, positions: &[u32]) -> BTreeSet<(Section, usize)> {
    let index = view.index;
    let mut objects = BTreeSet::new();
    for (section, at) in positions.iter().map(|&position| index.at_position(position as usize)) {
        let mut endpoint = match section {
            Section::Endpoints => Some(at),
            Section::Annotations if view.owner(section, at).is_none() => {
                objects.insert((section, at));
                index.find::<Endpoint>(index.document.annotations[at].subject)
            }
            _ => None,
        };
        while let Some(at) = endpoint
            && objects.insert((Section::Endpoints, at))
        {
            endpoint = index.document.endpoints[at].owner().and_then(|owner| index.find::<Endpoint>(owner));
        }
    }
    objects
}
