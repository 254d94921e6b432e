//! Objects that are rendered before it is known which part they go into, with gaps for their refs.
//!
//! Parts must be filled in the order of the inputs. Drafts leave that step only the numbering to do.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;

use crate::merge::view::UNUSED_REF;
use crate::model::render::Refs;
use crate::model::*;

/// A gap for a reference to an object outside its bundle. Validation would refuse what is written there.
const NO_MEMBER: u32 = u32::MAX;

/// Some *bundles*. A bundle is objects that must share a part, with all that they refer to.
#[derive(Default)]
pub(super) struct Draft {
    text: Vec<u8>,
    gaps: Vec<Gap>,
    objects: Vec<DraftedObject>,
    /// The objects of each bundle.
    bundles: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// Its offset in the text of its object.
    offset: u32,
    /// The place in the bundle of the object that it names.
    member: u32,
}

impl Gap {
    /// `refs` are those of the bundle's objects.
    #[inline]
    pub(super) fn reference(self, refs: &[AssignedRef]) -> Ref {
        refs.get(self.member as usize).map_or(UNUSED_REF, |assigned| assigned.reference.into())
    }

    pub(super) fn offset(self) -> usize {
        self.offset as usize
    }
}

/// The ref of a drafted object in its part.
#[derive(Clone, Copy)]
pub(super) struct AssignedRef {
    pub reference: u32,
    /// It is not written if the part has it from an earlier bundle.
    pub is_new: bool,
}

struct DraftedObject {
    section: Section,
    identity: Option<Id>,
    text_end: usize,
    gaps_end: usize,
}

/// One object of a draft.
pub(super) struct Drafted<'d> {
    pub section: Section,
    /// It has one if other bundles may have it too.
    pub identity: Option<Id>,
    pub text: &'d [u8],
    pub gaps: &'d [Gap],
}

/// The offset of each gap in a text, and the ref or identity of the object that it is to name.
#[derive(Default)]
pub(super) struct OpenRefs<K>(pub RefCell<Vec<(usize, K)>>);

impl Refs for OpenRefs<Ref> {
    #[inline]
    fn write(&self, out: &mut Vec<u8>, reference: Ref) {
        self.0.borrow_mut().push((out.len(), reference));
    }
}

/// The place in a bundle of each of its objects, by `K`.
pub(super) type Members<K> = HashMap<K, u32>;

impl Draft {
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.gaps.clear();
        self.objects.clear();
        self.bundles.clear();
    }

    /// Adds an object to the open bundle. `render` appends its text, and notes its gaps in `open_refs`.
    pub(super) fn add<K: Eq + std::hash::Hash>(
        &mut self,
        (section, identity): (Section, Option<Id>),
        members: &Members<K>,
        open_refs: &OpenRefs<K>,
        render: impl FnOnce(&mut Vec<u8>),
    ) {
        let start = self.text.len();
        render(&mut self.text);
        let mut open_refs = open_refs.0.borrow_mut();
        let gaps = open_refs.drain(..).map(|(offset, key)| Gap {
            offset: (offset - start) as u32,
            member: members.get(&key).copied().unwrap_or(NO_MEMBER),
        });
        self.gaps.extend(gaps);
        self.objects.push(DraftedObject {
            section,
            identity,
            text_end: self.text.len(),
            gaps_end: self.gaps.len(),
        });
    }

    pub(super) fn close_bundle(&mut self) {
        let start = self.bundles.last().map_or(0, |last| last.end);
        self.bundles.push(start..self.objects.len());
    }

    pub(super) fn bundle_count(&self) -> usize {
        self.bundles.len()
    }

    pub(super) fn bundle(&self, number: usize) -> impl ExactSizeIterator<Item = Drafted<'_>> {
        let objects = self.bundles[number].clone();
        let before = self.objects[..objects.start].last();
        let (mut text_start, mut gaps_start) = before.map_or((0, 0), |last| (last.text_end, last.gaps_end));
        self.objects[objects].iter().map(move |object| Drafted {
            section: object.section,
            identity: object.identity,
            text: &self.text[std::mem::replace(&mut text_start, object.text_end)..object.text_end],
            gaps: &self.gaps[std::mem::replace(&mut gaps_start, object.gaps_end)..object.gaps_end],
        })
    }
}
