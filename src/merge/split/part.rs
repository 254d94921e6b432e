//! One part in the making. Its refs run from 0 in the order in which objects are added.

use std::ops::Range;

use foldhash::HashMap;

use super::draft::{AssignedRef, Draft};
use crate::model::render::{self, CLOSING};
use crate::model::*;
use crate::parallel;

/// How many bytes some objects take in each section, with a comma after each.
type Lengths = [usize; Section::COUNT];

pub(super) struct OpenPart {
    openings: Vec<(Section, Vec<u8>)>,
    /// How many bytes of objects fit.
    room: usize,
    used: usize,
    next_ref: u32,
    /// The refs of the objects that later bundles may share.
    shared: HashMap<Id, u32>,
    /// One for each object of each bundle that was added.
    refs: Vec<AssignedRef>,
    runs: Vec<Run>,
}

/// Bundles that follow one another in one draft.
struct Run {
    draft: usize,
    bundles: Range<usize>,
    /// Where their objects start in [`OpenPart::refs`].
    first_ref: usize,
    lengths: Lengths,
}

impl OpenPart {
    pub(super) fn new(header: &Header<'_>, part_bytes: usize) -> Self {
        Self {
            openings: render::openings(header),
            room: part_bytes.saturating_sub(render::assemble_bytes(header, &[]).len()),
            used: 0,
            next_ref: 0,
            shared: HashMap::default(),
            refs: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Adds a bundle of the draft that has this number. An empty part takes any size.
    ///
    /// It gives false if the bundle does not fit. The part's bytes are then as before but its refs are not,
    /// so the next call must be to `take_document`.
    pub(super) fn try_add(&mut self, draft: &Draft, number: usize, bundle: usize) -> bool {
        let first_ref = self.refs.len();
        for object in draft.bundle(bundle) {
            let known = object.identity.map(|identity| *self.shared.entry(identity).or_insert(self.next_ref));
            let reference = known.unwrap_or(self.next_ref);
            let is_new = reference == self.next_ref;
            self.next_ref += u32::from(is_new);
            self.refs.push(AssignedRef { reference, is_new });
        }
        let refs = &self.refs[first_ref..];
        let mut lengths = Lengths::default();
        for (object, _) in draft.bundle(bundle).zip(refs).filter(|(_, assigned)| assigned.is_new) {
            let filling: usize = object.gaps.iter().map(|gap| digits(gap.reference(refs))).sum();
            lengths[object.section as usize] += object.text.len() + filling;
        }
        self.used += lengths.iter().sum::<usize>();
        if self.used > self.room && !self.is_empty() {
            return false;
        }
        match self.runs.last_mut().filter(|run| run.draft == number) {
            Some(run) => {
                run.bundles.end += 1;
                run.lengths = std::array::from_fn(|section| run.lengths[section] + lengths[section]);
            }
            None => self.runs.push(Run { draft: number, bundles: bundle..bundle + 1, first_ref, lengths }),
        }
        true
    }

    /// Writes the part's bytes over `document`. The part is then empty again.
    pub(super) fn take_document(&mut self, drafts: &[Draft], document: &mut Vec<u8>) {
        // The last object of a section has no comma, so its stretch is one byte short.
        let mut stretches: Vec<Lengths> = self.runs.iter().map(|run| run.lengths).collect();
        for section in 0..Section::COUNT {
            if let Some(last) = stretches.iter_mut().rfind(|lengths| lengths[section] > 0) {
                last[section] -= 1;
            }
        }
        let frame: usize = self.openings.iter().map(|(_, opening)| opening.len()).sum();
        document.resize(frame + stretches.iter().flatten().sum::<usize>() + CLOSING.len(), 0);

        let mut rest = &mut document[..];
        let mut targets: Vec<[&mut [u8]; Section::COUNT]> =
            self.runs.iter().map(|_| Default::default()).collect();
        for (section, opening) in &self.openings {
            put(&mut rest, opening);
            for (target, lengths) in targets.iter_mut().zip(&stretches) {
                target[*section as usize] =
                    rest.split_off_mut(..lengths[*section as usize]).unwrap_or_default();
            }
        }
        put(&mut rest, CLOSING);
        parallel::map(self.runs.iter().zip(targets), |(run, target)| {
            self.fill(&drafts[run.draft], run, target)
        });

        (self.used, self.next_ref) = (0, 0);
        self.shared.clear();
        self.refs.clear();
        self.runs.clear();
    }

    fn fill(&self, draft: &Draft, run: &Run, mut target: [&mut [u8]; Section::COUNT]) {
        let mut later_refs = &self.refs[run.first_ref..];
        let mut number = itoa::Buffer::new();
        for objects in run.bundles.clone().map(|bundle| draft.bundle(bundle)) {
            let refs;
            (refs, later_refs) = later_refs.split_at(objects.len());
            for (object, _) in objects.zip(refs).filter(|(_, assigned)| assigned.is_new) {
                let out = &mut target[object.section as usize];
                let mut from = 0;
                for gap in object.gaps {
                    put(out, &object.text[from..gap.offset()]);
                    put(out, number.format(gap.reference(refs)).as_bytes());
                    from = gap.offset();
                }
                put(out, &object.text[from..]);
            }
        }
    }
}

fn digits(reference: Ref) -> usize {
    reference.checked_ilog10().map_or(1, |exponent| exponent as usize + 1)
}

/// Writes as much of `bytes` as fits at the start of `out`, which then stands for the rest.
#[inline]
fn put(out: &mut &mut [u8], bytes: &[u8]) {
    // Writing to a slice does not fail.
    _ = std::io::Write::write(out, bytes);
}
