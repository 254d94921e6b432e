//! Builds a document in an arena: it makes keys and ids, and keeps one object for each identity.
//!
//! It trusts its callers, which are the importers and the public builder. They validate the result.

mod ids;

use bumpalo::Bump;
use foldhash::HashMap;

use super::identity::{Identified, IdentityWriter, StatementKey};
use super::*;
pub(crate) use crate::registry::Spelling;
use crate::registry::*;

/// What an occurrence says, apart from its fact and statement.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    pub role: Role,
    pub proof: Proof,
    pub binding: Binding,
    pub scope: Option<Ref>,
    pub span: Option<Span>,
    pub masking: bool,
}

impl Evidence {
    /// Bound, unmasked and without a place.
    pub(crate) fn new(role: Role, proof: Proof) -> Self {
        Self { role, proof, binding: Binding::Bound, scope: None, span: None, masking: false }
    }
}

impl<'a> Context<'a> {
    /// A context with the present dependency snapshot and no optional member. The builder sets its id.
    pub(crate) fn new(dialect: &'static Dialect) -> Self {
        Self {
            reference: 0,
            id: Id::default(),
            dialect,
            dependency_snapshot: VERSIONS.dependency_snapshots[0],
            analyzer: None,
            instance: None,
            default_catalog: None,
            default_schema: None,
            catalog_digest: None,
        }
    }
}

impl<'a> Unit<'a> {
    /// A NAMED unit with no optional member. The builder sets its id and context.
    pub(crate) fn named(namespace: &'a str, name: &'a str) -> Self {
        Self {
            reference: 0,
            id: None,
            context: 0,
            kind: UnitKind::Named,
            digest: None,
            text: None,
            namespace: Some(namespace),
            name: Some(name),
            revision: None,
        }
    }
}

/// What the id of an occurrence is made from.
#[derive(PartialEq, Eq, Hash)]
struct OccurrenceKey {
    statement: Ref,
    fact: Ref,
    role: Role,
    start_and_end: Option<(u64, u64)>,
}

/// The refs that its methods return hold only until `finish`, which numbers the objects section by section.
pub(crate) struct Builder<'a> {
    arena: &'a Bump,
    document: Document<'a>,
    /// For each ref, the object's section and its index there.
    places: Vec<(Section, usize)>,
    /// Contexts and relations, which get their ids at once.
    by_id: HashMap<Id, Ref>,
    /// By owner and key.
    columns: HashMap<(Ref, &'a str), Ref>,
    /// By kind, source and target.
    facts: HashMap<(FactKind, Ref, Ref), Ref>,
    occurrences: HashMap<OccurrenceKey, Ref>,
    /// The dialect of each endpoint, by index.
    dialects: Vec<&'static Dialect>,
    writer: IdentityWriter,
}

impl<'a> Builder<'a> {
    /// The ref of the unit that [`Builder::new`] adds.
    pub(crate) const UNIT: Ref = 1;

    /// Starts the document of one unit.
    pub(crate) fn new(arena: &'a Bump, context: Context<'a>, unit: Unit<'a>) -> Self {
        let mut builder = Self::without_units(arena);
        builder.unit(context, unit);
        builder
    }

    pub(crate) fn without_units(arena: &'a Bump) -> Self {
        Self {
            arena,
            document: Document::empty(Header::ours(None)),
            places: Vec::new(),
            by_id: HashMap::default(),
            columns: HashMap::default(),
            facts: HashMap::default(),
            occurrences: HashMap::default(),
            dialects: Vec::new(),
            writer: IdentityWriter::default(),
        }
    }

    /// Adds a unit, and its context if that is new.
    pub(crate) fn unit(&mut self, context: Context<'a>, unit: Unit<'a>) -> Ref {
        let context_id = self.writer.context(&context).id();
        let context = self.intern(|this| &mut this.by_id, context_id, Context { id: context_id, ..context });
        let id = match unit.kind {
            // Document-local objects have ids until `finish`, so that each is kept once as the others are.
            UnitKind::Local => Id::of(&self.next_ref().to_le_bytes()),
            _ => self.writer.unit(&unit).id(),
        };
        self.add(Unit { id: Some(id), context, ..unit })
    }

    /// Makes room for this many more occurrences, each with a fact and a column of its own.
    pub(crate) fn reserve_edges(&mut self, count: usize) {
        self.places.reserve(3 * count);
        self.columns.reserve(count);
        self.dialects.reserve(count);
        self.facts.reserve(count);
        self.occurrences.reserve(count);
        self.document.endpoints.reserve(count);
        self.document.facts.reserve(count);
        self.document.occurrences.reserve(count);
    }

    /// Puts another named unit in place of the one that [`Builder::new`] added.
    ///
    /// No scoped relation may have been added, as its id is made from that of its unit.
    pub(crate) fn replace_unit(&mut self, unit: Unit<'a>) {
        let id = Some(self.writer.unit(&unit).id());
        let old = self.get_mut::<Unit>(Self::UNIT);
        *old = Unit { reference: old.reference, id, context: old.context, ..unit };
    }

    /// The document as it stands. Its columns, facts and occurrences may lack their ids.
    pub(crate) fn document(&self) -> &Document<'a> {
        &self.document
    }

    pub(crate) fn arena(&self) -> &'a Bump {
        self.arena
    }

    /// The document as it stands, with all its ids.
    pub(crate) fn into_document(mut self) -> Document<'a> {
        self.make_ids();
        self.document
    }

    pub(crate) fn occurrence_count(&self) -> usize {
        self.document.occurrences.len()
    }

    /// The ref that the next object will get.
    pub(crate) fn next_ref(&self) -> Ref {
        self.places.len() as Ref
    }

    /// Adds an object that has no id, whatever its own `reference` was, and gives its ref.
    pub(crate) fn add<T: Object<'a>>(&mut self, mut object: T) -> Ref {
        let reference = self.next_ref();
        *object.reference_mut() = reference;
        let objects = T::all_mut(&mut self.document);
        self.places.push((T::SECTION, objects.len()));
        objects.push(object);
        reference
    }

    /// The object that an earlier call returned `reference` for.
    pub(crate) fn get_mut<T: Object<'a>>(&mut self, reference: Ref) -> &mut T {
        let (section, index) = self.places[reference as usize];
        debug_assert_eq!(section, T::SECTION);
        &mut T::all_mut(&mut self.document)[index]
    }

    pub(crate) fn get<T: Object<'a>>(&self, reference: Ref) -> &T {
        let (section, index) = self.places[reference as usize];
        debug_assert_eq!(section, T::SECTION);
        &T::all(&self.document)[index]
    }

    /// Adds `object` unless `known` has its key, and gives the ref of whichever is kept.
    fn intern<K: Eq + std::hash::Hash, T: Object<'a>>(
        &mut self,
        known: impl FnOnce(&mut Self) -> &mut HashMap<K, Ref>,
        key: K,
        object: T,
    ) -> Ref {
        let unused_ref = self.next_ref();
        let reference = *known(self).entry(key).or_insert(unused_ref);
        if reference == unused_ref {
            self.add(object);
        }
        reference
    }

    /// Adds the next statement of a document that has one unit.
    pub(crate) fn statement(&mut self, kind: StatementKind, coverage: Coverage, span: Option<Span>) -> Ref {
        let ordinal = self.document.statements.len() as u64;
        self.add(Statement { reference: 0, unit: Self::UNIT, ordinal, kind, coverage, span })
    }

    fn statement_key(&self, statement: Ref) -> StatementKey {
        let statement = self.get::<Statement>(statement);
        let unit = self.get::<Unit>(statement.unit);
        StatementKey {
            unit: unit.id.unwrap_or_default(),
            context: self.get::<Context>(unit.context).id,
            ordinal: statement.ordinal,
        }
    }

    fn segment(&self, dialect: &Dialect, role: SegmentRole, spelling: Spelling<'_>) -> Segment<'a> {
        let key = self.arena.alloc_str(&dialect.key(role, spelling));
        let spellings = &*self.arena.alloc([&*self.arena.alloc_str(spelling.text)]);
        if spelling.quoted {
            Segment { role, key, bare: &[], quoted: spellings }
        } else {
            Segment { role, key, bare: spellings, quoted: &[] }
        }
    }

    fn relation_name(&self, dialect: &Dialect, parts: &[Spelling<'_>]) -> &'a [Segment<'a>] {
        let segment = |(index, &part)| self.segment(dialect, dialect.role_at(index, parts.len()), part);
        self.arena.alloc_slice_fill_iter(parts.iter().enumerate().map(segment))
    }

    /// A relation of a system. `parts` must not be empty. A specific kind replaces an earlier kind.
    pub(crate) fn relation(
        &mut self,
        (dialect, instance): (&'static Dialect, &str),
        parts: &[Spelling<'_>],
        kind: EndpointKind,
        basis: Basis,
    ) -> Ref {
        let name = self.relation_name(dialect, parts);
        let id = Some(self.writer.relation(dialect.name, instance, name).id());
        let home = Home::System { dialect, instance: self.arena.alloc_str(instance) };
        self.endpoint(Endpoint { reference: 0, id, kind, name, bases: CodeSet::of(basis), home }, dialect)
    }

    /// A TEMP_TABLE or RESULT that `statement` declares. `parts` must not be empty.
    pub(crate) fn scoped_relation(
        &mut self,
        statement: Ref,
        parts: &[Spelling<'_>],
        kind: EndpointKind,
        basis: Basis,
    ) -> Ref {
        let unit = self.get::<Statement>(statement).unit;
        let dialect = self.get::<Context>(self.get::<Unit>(unit).context).dialect;
        let name = self.relation_name(dialect, parts);
        let key = self.statement_key(statement);
        let id = Some(self.writer.scoped_relation(key, name).id());
        let home = Home::Statement(statement);
        self.endpoint(Endpoint { reference: 0, id, kind, name, bases: CodeSet::of(basis), home }, dialect)
    }

    /// A column of a relation, or a field of a column.
    pub(crate) fn column(&mut self, owner: Ref, spelling: Spelling<'_>, basis: Basis) -> Ref {
        let dialect = self.dialects[self.places[owner as usize].1];
        let name = self.arena.alloc([self.segment(dialect, SegmentRole::Column, spelling)]);
        let kind = EndpointKind::Column;
        self.endpoint(
            Endpoint {
                reference: 0,
                id: None,
                kind,
                name,
                bases: CodeSet::of(basis),
                home: Home::Owner(owner),
            },
            dialect,
        )
    }

    fn endpoint(&mut self, new: Endpoint<'a>, dialect: &'static Dialect) -> Ref {
        let unused_ref = self.next_ref();
        let reference = match new.owner() {
            Some(owner) => self.intern(|this| &mut this.columns, (owner, new.name[0].key), new),
            None => self.intern(|this| &mut this.by_id, new.id.unwrap_or_default(), new),
        };
        if reference == unused_ref {
            self.dialects.push(dialect);
            return reference;
        }
        let arena = self.arena;
        let known = self.get_mut::<Endpoint>(reference);
        known.bases = known.bases.union(new.bases);
        if new.kind != EndpointKind::Relation {
            known.kind = new.kind;
        }
        let is_spelt_so = |(old, added): (&Segment<'_>, &Segment<'_>)| {
            added.bare.iter().all(|spelling| old.bare.contains(spelling))
                && added.quoted.iter().all(|spelling| old.quoted.contains(spelling))
        };
        if known.name.iter().zip(new.name).all(is_spelt_so) {
            return reference;
        }
        known.name =
            arena.alloc_slice_fill_iter(known.name.iter().zip(new.name).map(|(old, added)| Segment {
                bare: with_spelling(arena, old.bare, added.bare.first()),
                quoted: with_spelling(arena, old.quoted, added.quoted.first()),
                ..*old
            }));
        reference
    }

    /// Adds an occurrence, and its fact if that is new. One that is added again with the same statement, role
    /// and span keeps the strongest proof and binding, and masks only if all of them mask.
    pub(crate) fn occurrence(
        &mut self,
        statement: Ref,
        (kind, source, target): (FactKind, Ref, Ref),
        evidence: Evidence,
    ) -> Ref {
        let fact = Fact { reference: 0, id: None, kind, source, target };
        let fact = self.intern(|this| &mut this.facts, (kind, source, target), fact);

        let Evidence { role, proof, binding, scope, span, masking } = evidence;
        let new = Occurrence {
            reference: 0,
            id: None,
            fact,
            statement,
            role,
            proof,
            binding,
            scope,
            span,
            masking,
        };
        let key =
            OccurrenceKey { statement, fact, role, start_and_end: span.map(|span| (span.start, span.end)) };
        let reference = self.intern(|this| &mut this.occurrences, key, new);
        let kept = self.get_mut::<Occurrence>(reference);
        kept.proof = kept.proof.min(proof);
        kept.binding = kept.binding.min(binding);
        kept.masking &= masking;
        reference
    }

    pub(crate) fn write(&mut self, statement: Ref, target: Ref, mode: WriteMode) {
        self.add(Write { reference: 0, statement, target, mode });
    }

    pub(crate) fn diagnostic(
        &mut self,
        subject: Ref,
        severity: DiagnosticSeverity,
        code: &'a str,
        message: &str,
        span: Option<Span>,
    ) {
        let message = self.arena.alloc_str(message);
        self.add(Diagnostic { reference: 0, subject: Some(subject), code, severity, message, span });
    }

    pub(crate) fn annotation(&mut self, subject: Ref, key: &'a str, value: crate::json::Value<'_>) {
        let value = self.arena.alloc_str(&crate::json::write::to_text(value));
        self.add(Annotation { reference: 0, subject, key, value });
    }

    /// Copies links into the arena as a SET.
    pub(crate) fn link_set(&self, mut links: Vec<Link>) -> &'a [Link] {
        links.sort_unstable_by_key(Link::order);
        links.dedup();
        self.arena.alloc_slice_copy(&links)
    }

    /// The canonical bytes, with this program as their producer.
    pub(crate) fn finish(self, created_at: Option<&'a str>) -> Vec<u8> {
        self.finish_under(Header::ours(created_at))
    }

    /// The canonical bytes. The header's modules and source embedding follow from the content.
    pub(crate) fn finish_under(self, header: Header<'a>) -> Vec<u8> {
        let mut document = self.into_document();
        document.header = Header {
            modules: modules(&document),
            source_embedding: source_embedding(&document.units),
            ..header
        };
        if document.units.iter().any(|unit| unit.kind == UnitKind::Local) {
            remove_local_ids(&mut document, |unit: &mut Unit<'a>| &mut unit.id);
            remove_local_ids(&mut document, |endpoint: &mut Endpoint<'a>| &mut endpoint.id);
            remove_local_ids(&mut document, |fact: &mut Fact| &mut fact.id);
            remove_local_ids(&mut document, |occurrence: &mut Occurrence| &mut occurrence.id);
        }
        let index = Index::new(&document);
        render::to_bytes(&document, &|reference| {
            index.position(reference).map_or(reference, |position| position as Ref)
        })
    }
}

/// A sorted set of spellings, with one more if it lacks `added`.
fn with_spelling<'a>(arena: &'a Bump, set: &'a [&'a str], added: Option<&&'a str>) -> &'a [&'a str] {
    let Some(&added) = added else { return set };
    match set.binary_search(&added) {
        Ok(_) => set,
        Err(at) => arena.alloc_slice_copy(&[&set[..at], &[added], &set[at..]].concat()),
    }
}

fn modules(document: &Document<'_>) -> CodeSet<Module> {
    let mut modules = CodeSet::EMPTY;
    if !document.nodes.is_empty() {
        modules = modules.with(Module::ExplainGraph);
    }
    if !document.annotations.is_empty() {
        modules = modules.with(Module::Annotations);
    }
    modules
}

fn source_embedding(units: &[Unit<'_>]) -> SourceEmbedding {
    if units.iter().all(|unit| unit.text.is_none()) {
        SourceEmbedding::None
    } else if units.iter().all(|unit| unit.text.is_some() || unit.digest.is_none()) {
        SourceEmbedding::All
    } else {
        SourceEmbedding::Mixed
    }
}

fn remove_local_ids<'a, T: Identified<'a>>(
    document: &mut Document<'a>,
    id_of: impl Fn(&mut T) -> &mut Option<Id>,
) {
    let index = Index::new(document);
    let locals: Vec<usize> = index
        .each::<T>()
        .filter(|(_, object)| object.is_local(&index) == Some(true))
        .map(|(at, _)| at)
        .collect();
    for at in locals {
        *id_of(&mut T::all_mut(document)[at]) = None;
    }
}
