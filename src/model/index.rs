//! The tolerant index: what each reference names, in a document of any shape.
//!
//! The first object with a ref wins. A lookup gives `None` for a reference that dangles or has the
//! wrong kind, and a chain gives `None` if it also leads into a cycle.

use std::ops::Range;

use super::identity::StatementKey;
use super::*;
use crate::parallel::{self, Shares};
use crate::registry::{Dialect, UnitKind};

const NOWHERE: u32 = u32::MAX;

/// From a ref to its *position*: the object's index in all sections, one after another.
enum RefTable {
    /// Indexed by ref, for refs with few gaps.
    Dense(Vec<u32>),
    /// Sorted, as refs can be chosen to collide in a hash table.
    Sparse(Vec<(Ref, u32)>),
}

/// Where a chain of `owner` or `parent` references ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ChainEnd {
    Unvisited,
    OnPath,
    Root(u32),
    Broken,
    Cycle,
}

pub(crate) struct Index<'d, 'a> {
    pub document: &'d Document<'a>,
    /// How work on the document's objects is cut.
    pub shares: Shares,
    /// The position at which each section starts, and after those the number of objects.
    starts: [u32; Section::COUNT + 1],
    table: RefTable,
    pub has_duplicate_refs: bool,
    owner_chains: Vec<ChainEnd>,
    parent_chains: Vec<ChainEnd>,
    /// One object of each cycle.
    pub cycles: Vec<(Section, usize)>,
}

impl<'d, 'a> Index<'d, 'a> {
    pub(crate) fn new(document: &'d Document<'a>) -> Self {
        Self::in_shares(document, Shares::Whole)
    }

    pub(crate) fn in_shares(document: &'d Document<'a>, shares: Shares) -> Self {
        let mut starts = [0; Section::COUNT + 1];
        let mut highest_ref = 0;
        for section in Section::ALL {
            with_section!(document, section, |objects| {
                starts[section as usize + 1] = starts[section as usize] + objects.len() as u32;
                highest_ref = highest_ref.max(objects.last().map_or(0, Object::reference));
            });
        }
        let (table, has_duplicate_refs) =
            RefTable::new(document, highest_ref, starts[Section::COUNT], shares);
        let mut index = Self {
            document,
            shares,
            starts,
            table,
            has_duplicate_refs,
            owner_chains: Vec::new(),
            parent_chains: Vec::new(),
            cycles: Vec::new(),
        };
        let mut cycles = Vec::new();
        index.owner_chains = index.follow_chains(&mut cycles, Endpoint::owner);
        index.parent_chains = index.follow_chains(&mut cycles, |scope: &Scope<'a>| scope.parent);
        index.cycles = cycles;
        index
    }

    /// Where the chain from each object of a section ends. The time is linear, however long the chains are.
    fn follow_chains<T: Object<'a>>(
        &self,
        cycles: &mut Vec<(Section, usize)>,
        next: impl Fn(&T) -> Option<Ref> + Sync,
    ) -> Vec<ChainEnd> {
        let objects = T::all(self.document);
        let mut ends = self.shares.list(objects, |start, _| self.end_of_short_chain(start, &next));
        let mut path = Vec::new();
        for start in 0..objects.len() {
            if ends[start] != ChainEnd::Unvisited {
                continue;
            }
            let mut at = start;
            let end = loop {
                match ends[at] {
                    ChainEnd::Unvisited => {}
                    ChainEnd::OnPath => {
                        cycles.push((T::SECTION, at));
                        break ChainEnd::Cycle;
                    }
                    known => break known,
                }
                ends[at] = ChainEnd::OnPath;
                path.push(at);
                match next(&objects[at]).map(|reference| self.find::<T>(reference)) {
                    None => break ChainEnd::Root(at as u32),
                    Some(None) => break ChainEnd::Broken,
                    Some(Some(following)) => at = following,
                }
            };
            for visited in path.drain(..) {
                ends[visited] = end;
            }
        }
        ends
    }

    /// Nearly all chains are short, and those can be followed without knowing of any other.
    #[inline]
    fn end_of_short_chain<T: Object<'a>>(&self, mut at: usize, next: impl Fn(&T) -> Option<Ref>) -> ChainEnd {
        const MOST_STEPS: usize = 8;
        for _ in 0..MOST_STEPS {
            match next(&T::all(self.document)[at]).map(|reference| self.find::<T>(reference)) {
                None => return ChainEnd::Root(at as u32),
                Some(None) => return ChainEnd::Broken,
                Some(Some(following)) => at = following,
            }
        }
        ChainEnd::Unvisited
    }

    /// How many objects the document has.
    pub(crate) fn object_count(&self) -> usize {
        self.starts[Section::COUNT] as usize
    }

    pub(crate) fn count(&self, section: Section) -> usize {
        (self.starts[section as usize + 1] - self.starts[section as usize]) as usize
    }

    pub(crate) fn reference_at(&self, section: Section, at: usize) -> Ref {
        with_section!(self.document, section, |objects| objects[at].reference)
    }

    /// The position of the first object of `section`.
    #[inline]
    pub(crate) fn start(&self, section: Section) -> usize {
        self.starts[section as usize] as usize
    }

    #[inline]
    pub(crate) fn position(&self, reference: Ref) -> Option<usize> {
        let position = match &self.table {
            RefTable::Dense(positions) => *positions.get(usize::try_from(reference).ok()?)?,
            RefTable::Sparse(pairs) => pairs[pairs.binary_search_by_key(&reference, |pair| pair.0).ok()?].1,
        };
        (position != NOWHERE).then_some(position as usize)
    }

    /// The section of the object that `reference` names, and its index there.
    pub(crate) fn locate(&self, reference: Ref) -> Option<(Section, usize)> {
        self.position(reference).map(|position| self.at_position(position))
    }

    pub(crate) fn at_position(&self, position: usize) -> (Section, usize) {
        let section = Section::ALL[self.starts[1..].partition_point(|&end| end as usize <= position)];
        (section, position - self.start(section))
    }

    #[inline]
    pub(crate) fn find<T: Object<'a>>(&self, reference: Ref) -> Option<usize> {
        // An object of an earlier section wraps round to a huge index, so one comparison checks both ends.
        let index = self.position(reference)?.wrapping_sub(self.start(T::SECTION));
        (index < T::all(self.document).len()).then_some(index)
    }

    #[inline]
    pub(crate) fn get<T: Object<'a>>(&self, reference: Ref) -> Option<&'d T> {
        T::all(self.document).get(self.position(reference)?.wrapping_sub(self.start(T::SECTION)))
    }

    /// The objects of a section with their indexes. One is left out if an earlier object has its ref.
    #[inline]
    pub(crate) fn each<T: Object<'a> + 'd>(&self) -> impl Iterator<Item = (usize, &'d T)> {
        self.each_in(0..T::all(self.document).len())
    }

    /// Those of [`Self::each`] whose index is in `share`.
    #[inline]
    pub(crate) fn each_in<T: Object<'a> + 'd>(
        &self,
        share: Range<usize>,
    ) -> impl Iterator<Item = (usize, &'d T)> {
        let is_first = |index, object: &T| self.find::<T>(object.reference()) == Some(index);
        let all = share.clone().zip(&T::all(self.document)[share]);
        all.filter(move |&(index, object)| !self.has_duplicate_refs || is_first(index, object))
    }

    #[inline]
    pub(crate) fn relation(&self, reference: Ref) -> Option<&'d Endpoint<'a>> {
        self.get::<Endpoint>(reference).filter(|endpoint| !endpoint.is_column())
    }

    #[inline]
    pub(crate) fn column(&self, reference: Ref) -> Option<&'d Endpoint<'a>> {
        self.get::<Endpoint>(reference).filter(|endpoint| endpoint.is_column())
    }

    /// The relation that an endpoint is, or belongs to through its owners.
    #[inline]
    pub(crate) fn root(&self, endpoint: Ref) -> Option<&'d Endpoint<'a>> {
        match self.owner_chains[self.find::<Endpoint>(endpoint)?] {
            ChainEnd::Root(root) => Some(&self.document.endpoints[root as usize]),
            _ => None,
        }
    }

    /// The parent of the scope at `index`, unless its chain of parents leads into a cycle.
    pub(crate) fn parent(&self, index: usize) -> Option<&'d Scope<'a>> {
        if self.parent_chains[index] == ChainEnd::Cycle {
            return None;
        }
        self.get(self.document.scopes[index].parent?)
    }

    #[inline]
    pub(crate) fn unit_of(&self, statement: Ref) -> Option<&'d Unit<'a>> {
        self.get(self.get::<Statement>(statement)?.unit)
    }

    /// The unit that declares a scoped endpoint: `Some(None)` for an endpoint that is not scoped.
    #[inline]
    pub(crate) fn declaring_unit(&self, endpoint: Ref) -> Option<Option<&'d Unit<'a>>> {
        match self.root(endpoint)?.home {
            Home::Statement(statement) => self.unit_of(statement).map(Some),
            _ => Some(None),
        }
    }

    pub(crate) fn is_local_endpoint(&self, endpoint: Ref) -> Option<bool> {
        Some(self.declaring_unit(endpoint)?.is_some_and(|unit| unit.kind == UnitKind::Local))
    }

    /// The dialect by whose rules an endpoint is named.
    pub(crate) fn dialect_of(&self, endpoint: Ref) -> Option<&'static Dialect> {
        match self.root(endpoint)?.home {
            Home::System { dialect, .. } => Some(dialect),
            Home::Statement(statement) => {
                Some(self.get::<Context>(self.unit_of(statement)?.context)?.dialect)
            }
            Home::Owner(_) => None,
        }
    }

    /// `None` also for a statement of a unit without an id.
    #[inline]
    pub(crate) fn statement_key(&self, statement: Ref) -> Option<StatementKey> {
        let statement = self.get::<Statement>(statement)?;
        let unit = self.get::<Unit>(statement.unit)?;
        Some(StatementKey {
            unit: unit.id?,
            context: self.get::<Context>(unit.context)?.id,
            ordinal: statement.ordinal,
        })
    }
}

impl RefTable {
    /// Also tells whether two objects share a ref. Each section must be ordered by ref.
    fn new(document: &Document<'_>, highest: Ref, count: u32, shares: Shares) -> (Self, bool) {
        if highest < 4 * u64::from(count) + 1024 {
            // Zeros need no page yet, so each part's worker is the first to touch it.
            let mut positions = vec![0; highest as usize + 1];
            let has_duplicates = match shares {
                Shares::Whole => fill_positions(document, 0, &mut positions),
                Shares::Of(length) => {
                    let parts = (0..).step_by(length).zip(positions.chunks_mut(length));
                    parallel::map(parts, |(first, part)| fill_positions(document, first, part))
                        .contains(&true)
                }
            };
            return (Self::Dense(positions), has_duplicates);
        }
        let mut pairs = Vec::with_capacity(count as usize);
        for_each_ref(document, |reference, position| pairs.push((reference, position)));
        pairs.sort();
        pairs.dedup_by_key(|pair| pair.0);
        let has_duplicates = pairs.len() < count as usize;
        (Self::Sparse(pairs), has_duplicates)
    }
}

/// Fills the part of a dense table that starts at the ref `first`, and tells whether two objects share a slot.
fn fill_positions(document: &Document<'_>, first: Ref, part: &mut [u32]) -> bool {
    part.fill(NOWHERE);
    let mut has_duplicates = false;
    let mut section_start = 0;
    for section in Section::ALL {
        with_section!(document, section, |objects| {
            let skipped = if first == 0 { 0 } else { objects.partition_point(|each| each.reference < first) };
            for (position, object) in (section_start + skipped as u32..).zip(&objects[skipped..]) {
                match usize::try_from(object.reference - first).ok().and_then(|slot| part.get_mut(slot)) {
                    Some(slot @ &mut NOWHERE) => *slot = position,
                    Some(_) => has_duplicates = true,
                    None => break,
                }
            }
            section_start += objects.len() as u32;
        });
    }
    has_duplicates
}

/// Calls `visit` with each object's ref and position.
#[inline]
pub(crate) fn for_each_ref(document: &Document<'_>, mut visit: impl FnMut(Ref, u32)) {
    let mut position = 0;
    for section in Section::ALL {
        with_section!(document, section, |objects| for object in objects {
            visit(object.reference, position);
            position += 1;
        });
    }
}
