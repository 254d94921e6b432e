//! The first pass: a reduce tree that keeps one small entry for each identity.
//!
//! No step refuses. Two contents of a unit may be incomparable while a third includes both, so the tree
//! only notes which inputs hold a unit. Afterwards, `conflicts` compares each of them with the largest.

use std::cmp::Reverse;
use std::ops::Range;

use super::plan::Layout;
use super::spellings::Spellings;
use super::table::{Combine, IdTable, LeafTable};
use super::view::InputView;
use crate::model::*;
use crate::parallel;
use crate::registry::*;

/// Where to divide a range of inputs between two branches, or `None` for a leaf.
pub(crate) type TreeShape<'s> = dyn Fn(Range<usize>) -> Option<usize> + Sync + 's;

/// Enough leaves to keep the workers busy and the tables of each in the cache. More would cost memory, as each
/// has its own entry for what they share.
pub(super) fn balanced(count: usize) -> impl Fn(Range<usize>) -> Option<usize> + Sync {
    let leaf = count.div_ceil((8 * parallel::workers()).max(64));
    move |range| (range.len() > leaf).then(|| range.start.midpoint(range.end))
}

/// The inputs of each leaf, in order.
pub(super) fn leaves(count: usize, shape: &TreeShape<'_>) -> Vec<Range<usize>> {
    let mut leaves = Vec::new();
    let mut pending = vec![Range { start: 0, end: count }];
    while let Some(range) = pending.pop() {
        match shape(range.clone()) {
            Some(middle) => pending.extend([middle..range.end, range.start..middle]),
            None => leaves.push(range),
        }
    }
    leaves
}

/// Runs `add` on each input and the number of its leaf, with one sum for each leaf.
pub(super) fn fill_leaves<T: Default + Send>(
    leaves: &[Range<usize>],
    add: impl Fn(&mut T, usize, usize) + Sync,
) -> Vec<T> {
    parallel::map(leaves.iter().cloned().enumerate(), |(leaf, inputs)| {
        let mut sum = T::default();
        for input in inputs {
            add(&mut sum, input, leaf);
        }
        sum
    })
}

/// One copy of an object: its input, and its index in its section there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Appearance {
    pub input: u32,
    pub at: u32,
}

/// An object that no unit owns, so that inputs share it. The result has it where it first appears.
#[derive(Clone, Copy)]
pub(super) struct SharedObject {
    pub first: Appearance,
    /// How many shared objects of its section first appear before it in that input. See [`Survey::rank`].
    pub rank: u32,
}

impl SharedObject {
    fn new(input: u32, at: usize) -> Self {
        Self { first: Appearance { input, at: at as u32 }, rank: 0 }
    }

    pub(super) fn first_appears_at(&self, input: usize, at: usize) -> bool {
        self.first == Appearance { input: input as u32, at: at as u32 }
    }
}

impl Combine for SharedObject {
    /// The earlier appearance stays.
    fn combine(&mut self, _later: Self) {}
}

/// An input that holds a unit, and how many objects the unit owns there.
#[derive(Clone, Copy)]
pub(super) struct Holder {
    pub input: u32,
    pub size: u32,
}

impl Holder {
    /// The holder with the most objects ranks highest, and among equals the earliest. If any holder's content
    /// includes that of all the others, this one's does.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        (self.size, Reverse(self.input))
    }
}

pub(super) struct UnitEntry {
    pub shared: SharedObject,
    pub carrier: Holder,
    /// How many objects of each section the carrier's copy owns.
    pub counts: [u32; Section::COUNT],
    pub other_holders: Vec<Holder>,
    /// The first input that has the text.
    pub text_in: Option<u32>,
    pub some_lack_text: bool,
    /// Some input has an object that the unit does not own but that may have to stay with it: a scoped
    /// endpoint that it declares, or an annotation on a fact.
    pub may_have_companions: bool,
}

impl Combine for UnitEntry {
    fn combine(&mut self, mut later: Self) {
        if later.carrier.rank() > self.carrier.rank() {
            std::mem::swap(&mut self.carrier, &mut later.carrier);
            self.counts = later.counts;
        }
        self.other_holders.push(later.carrier);
        self.other_holders.append(&mut later.other_holders);
        self.text_in = self.text_in.or(later.text_in);
        self.some_lack_text |= later.some_lack_text;
        self.may_have_companions |= later.may_have_companions;
    }
}

pub(super) struct EndpointEntry {
    pub shared: SharedObject,
    /// The first specific kind, or RELATION.
    pub kind: EndpointKind,
    /// The first input with that kind.
    pub kind_from: u32,
    /// Whether some input has it as RELATION.
    pub was_generic: bool,
    pub has_kind_conflict: bool,
    pub bases: CodeSet<Basis>,
    pub spellings: Spellings,
}

impl Combine for EndpointEntry {
    fn combine(&mut self, later: Self) {
        if self.kind == EndpointKind::Relation {
            (self.kind, self.kind_from) = (later.kind, later.kind_from);
        }
        self.has_kind_conflict |=
            later.has_kind_conflict || ![EndpointKind::Relation, self.kind].contains(&later.kind);
        self.was_generic |= later.was_generic;
        self.bases = self.bases.union(later.bases);
        self.spellings.unite(later.spellings);
    }
}

/// What the inputs' headers give to the header of the result.
pub(super) struct UnitedHeaders {
    pub registry_version: String,
    pub modules: CodeSet<Module>,
    pub source_embedding: SourceEmbedding,
    pub latest_time: Option<String>,
}

impl UnitedHeaders {
    fn add(sum: &mut Option<Self>, header: Header<'_>) {
        let Header { registry_version, modules, source_embedding, created_at, .. } = header;
        let sum = sum.get_or_insert_with(|| Self {
            registry_version: registry_version.to_owned(),
            modules,
            source_embedding,
            latest_time: None,
        });
        if registry_version != sum.registry_version
            && Version::parse(registry_version) > Version::parse(&sum.registry_version)
        {
            sum.registry_version = registry_version.to_owned();
        }
        sum.modules = sum.modules.union(modules);
        if source_embedding != sum.source_embedding {
            sum.source_embedding = SourceEmbedding::Mixed;
        }
        if created_at.map(sortable) > sum.latest_time.as_deref().map(sortable) {
            sum.latest_time = created_at.map(str::to_owned);
        }
    }

    /// Our own header, with what the inputs gave.
    pub(super) fn as_header(&self) -> Header<'_> {
        Header {
            registry_version: &self.registry_version,
            modules: self.modules,
            source_embedding: self.source_embedding,
            ..Header::ours(self.latest_time.as_deref())
        }
    }
}

/// Without its `Z`, a time sorts as text, also if only one of two has a fraction.
fn sortable(time: &str) -> &str {
    time.trim_end_matches('Z')
}

/// The survey of some inputs that follow one another. Its members are those of [`Survey`].
#[derive(Default)]
pub(super) struct Leaf {
    headers: Option<UnitedHeaders>,
    contexts: LeafTable<SharedObject>,
    units: LeafTable<UnitEntry>,
    endpoints: LeafTable<EndpointEntry>,
    facts: LeafTable<SharedObject>,
    diagnostics: LeafTable<SharedObject>,
    annotations: LeafTable<SharedObject>,
}

impl Leaf {
    pub(super) fn add(&mut self, view: &InputView<'_, '_, '_>, layout: Layout) {
        let document = view.index.document;
        let input = view.input as u32;
        UnitedHeaders::add(&mut self.headers, document.header);

        let annotates_facts =
            document.annotations.iter().any(|each| view.index.find::<Fact>(each.subject).is_some());
        let unit_entry = |(at, unit): (usize, &Unit<'_>)| UnitEntry {
            shared: SharedObject::new(input, at),
            carrier: Holder { input, size: 0 },
            counts: [0; Section::COUNT],
            other_holders: Vec::new(),
            text_in: unit.text.map(|_| input),
            some_lack_text: unit.text.is_none(),
            may_have_companions: annotates_facts,
        };
        let mut units: Vec<_> = document.units.iter().enumerate().map(unit_entry).collect();
        for (at, endpoint) in document.endpoints.iter().enumerate() {
            if let Some(unit) = view.declarer(endpoint.reference) {
                units[unit].may_have_companions = true;
            }
            let entry = EndpointEntry {
                shared: SharedObject::new(input, at),
                kind: endpoint.kind,
                kind_from: input,
                was_generic: endpoint.kind == EndpointKind::Relation,
                has_kind_conflict: false,
                bases: endpoint.bases,
                spellings: Spellings::of(endpoint.name),
            };
            self.endpoints.add(view.identity(Section::Endpoints, at), entry);
        }
        for section in Section::ALL {
            let is_wanted = layout == Layout::Whole || section != Section::Facts;
            let mut table = if is_wanted { self.plain_table_mut(section) } else { None };
            for at in 0..view.index.count(section) {
                if let Some(unit) = view.owner(section, at) {
                    units[unit].counts[section as usize] += 1;
                    units[unit].carrier.size += 1;
                } else if let Some(table) = &mut table {
                    table.add(view.identity(section, at), SharedObject::new(input, at));
                }
            }
        }
        for (&key, entry) in view.unit_keys.iter().zip(units) {
            self.units.add(key, entry);
        }
    }

    /// The table of a section whose shared objects are equal wherever they appear.
    fn plain_table_mut(&mut self, section: Section) -> Option<&mut LeafTable<SharedObject>> {
        match section {
            Section::Contexts => Some(&mut self.contexts),
            Section::Facts => Some(&mut self.facts),
            Section::Diagnostics => Some(&mut self.diagnostics),
            Section::Annotations => Some(&mut self.annotations),
            _ => None,
        }
    }
}

pub(super) struct Survey {
    /// `None` if there is no input.
    pub headers: Option<UnitedHeaders>,
    contexts: IdTable<SharedObject>,
    pub units: IdTable<UnitEntry>,
    pub endpoints: IdTable<EndpointEntry>,
    /// Left empty for split output, where a fact simply goes with each unit that states it.
    facts: IdTable<SharedObject>,
    /// Those that no unit owns.
    diagnostics: IdTable<SharedObject>,
    /// Those that no unit owns.
    annotations: IdTable<SharedObject>,
}

/// How many shared objects of one section first appear in an input.
#[derive(Clone, Copy)]
pub(super) struct Contribution {
    pub input: u32,
    pub count: u32,
}

impl Survey {
    /// The root of the reduce tree.
    pub(super) fn unite(mut leaves: Vec<Leaf>) -> Self {
        fn table<V: Combine>(leaves: &mut [Leaf], of: fn(&mut Leaf) -> &mut LeafTable<V>) -> IdTable<V> {
            IdTable::unite(leaves.iter_mut().map(|leaf| std::mem::take(of(leaf))).collect())
        }

        let mut headers = None;
        for later in leaves.iter().filter_map(|leaf| leaf.headers.as_ref()) {
            UnitedHeaders::add(&mut headers, later.as_header());
        }
        Self {
            headers,
            contexts: table(&mut leaves, |leaf| &mut leaf.contexts),
            units: table(&mut leaves, |leaf| &mut leaf.units),
            endpoints: table(&mut leaves, |leaf| &mut leaf.endpoints),
            facts: table(&mut leaves, |leaf| &mut leaf.facts),
            diagnostics: table(&mut leaves, |leaf| &mut leaf.diagnostics),
            annotations: table(&mut leaves, |leaf| &mut leaf.annotations),
        }
    }

    /// The entry of an object that no unit owns. `cursor` starts at 0 for each section of an input.
    #[inline]
    pub(super) fn shared(
        &self,
        view: &InputView<'_, '_, '_>,
        (section, at): (Section, usize),
        cursor: &mut usize,
    ) -> Option<&SharedObject> {
        let (leaf, identity) = (view.leaf, view.identity(section, at));
        match section {
            Section::Contexts => self.contexts.get_near(leaf, identity, cursor),
            Section::Units => self.units.get_near(leaf, identity, cursor).map(|entry| &entry.shared),
            Section::Endpoints => self.endpoints.get_near(leaf, identity, cursor).map(|entry| &entry.shared),
            Section::Facts => self.facts.get_near(leaf, identity, cursor),
            Section::Diagnostics => self.diagnostics.get_near(leaf, identity, cursor),
            _ => self.annotations.get_near(leaf, identity, cursor),
        }
    }

    /// Gives each shared object of a section its rank.
    pub(super) fn rank(&mut self, section: Section) -> Vec<Contribution> {
        match section {
            Section::Contexts => rank(&mut self.contexts, |shared| shared),
            Section::Units => rank(&mut self.units, |entry| &mut entry.shared),
            Section::Endpoints => rank(&mut self.endpoints, |entry| &mut entry.shared),
            Section::Facts => rank(&mut self.facts, |shared| shared),
            Section::Diagnostics => rank(&mut self.diagnostics, |shared| shared),
            Section::Annotations => rank(&mut self.annotations, |shared| shared),
            _ => Vec::new(),
        }
    }
}

fn rank<V: Combine>(table: &mut IdTable<V>, shared: fn(&mut V) -> &mut SharedObject) -> Vec<Contribution> {
    let rank_leaf = |leaf: &mut LeafTable<V>| {
        let mut contributions: Vec<Contribution> = Vec::new();
        for object in leaf.values_mut().map(shared) {
            match contributions.last_mut() {
                Some(last) if last.input == object.first.input => {
                    object.rank = last.count;
                    last.count += 1;
                }
                _ => contributions.push(Contribution { input: object.first.input, count: 1 }),
            }
        }
        contributions
    };
    parallel::map(table.leaves_mut(), rank_leaf).concat()
}
