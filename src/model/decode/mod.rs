//! The direct decoder: from bytes to the typed model in one pass, with the schema's rules built in.
//!
//! It explains nothing. It either vouches for the whole SCHEMA stage or gives `None`, and then the
//! general path decides. A differential test and a fuzz target hold the two together.

use std::num::NonZeroU64;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::cursor::{Cursor, require};
use super::*;
use crate::parallel;
use crate::registry::*;

use objects::Readable;
pub(crate) use spare::recycle;

/// Whether the decoder answers for the rules of SETs and SEQUENCEs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrays {
    Check,
    /// The general path has checked them already, and holds any findings.
    AlreadyChecked,
}

pub(crate) fn decode<'a>(bytes: &'a [u8], arena: &'a Bump, arrays: Arrays) -> Option<Document<'a>> {
    Decoder::new(Cursor::new(bytes, 0..bytes.len(), arena), arrays).document()
}

/// Like [`decode`] with every check, in the lists that this thread last gave to [`recycle`].
pub(crate) fn decode_briefly<'a>(bytes: &'a [u8], arena: &'a Bump) -> Option<Document<'a>> {
    let mut decoder = Decoder::new(Cursor::new(bytes, 0..bytes.len(), arena), Arrays::Check);
    decoder.spare = spare::take();
    decoder.document()
}

/// The size of the slices in which to decode a document, if it is large and there are workers for it.
pub(crate) fn slice_bytes_for(document_bytes: usize) -> Option<usize> {
    const SLICED_FROM_BYTES: usize = 4 << 20;
    let is_worth_it = document_bytes >= SLICED_FROM_BYTES && parallel::workers() > 1;
    is_worth_it.then(|| (document_bytes / 256).clamp(128 << 10, 1 << 20))
}

/// Like [`decode`] with every check, in parallel.
pub(crate) fn decode_sliced<'a>(
    bytes: &'a [u8],
    slice_bytes: usize,
    arena: &'a Bump,
    slices: &'a mut Vec<Bump>,
) -> Option<Document<'a>> {
    let runs = parallel::phase("decode", || slices::runs(bytes, slice_bytes, slices));
    let mut decoder = Decoder { runs, ..Decoder::new(Cursor::new(bytes, 0..0, arena), Arrays::Check) };
    parallel::phase("join the slices", || decoder.document())
}

/// Whether `text` is a time as `createdAt` holds it.
pub(crate) fn is_utc_time(text: &str) -> bool {
    let Some((seconds, fraction)) = text.strip_suffix('Z').and_then(|text| text.split_at_checked(19)) else {
        return false;
    };
    // Each digit of the pattern is the highest that may stand there.
    let fits = |(byte, form): (u8, u8)| {
        if form.is_ascii_digit() { (b'0'..=form).contains(&byte) } else { byte == form }
    };
    let is_digits = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    seconds.bytes().zip(*b"9999-19-39T29:59:59").all(fits)
        && (fraction.is_empty() || fraction.strip_prefix('.').is_some_and(is_digits))
        && seconds.parse::<jiff::civil::DateTime>().is_ok()
}

/// Reads a non-empty object into one `Option` variable per member.
///
/// Members are listed in canonical order. With `$canonical`, they must come in that order and without white space,
/// and take straight-line code. Without it, any order is read in laps. A lap that reads nothing has met an unknown
/// or repeated key.
macro_rules! members {
    ($decoder:ident, $canonical:tt: $($key:literal => $variable:ident = $read:expr,)*) => {
        $(let mut $variable = None;)*
        if $canonical {
            let mut separator = b'{';
            $(if let Some(found) = $decoder.cursor.eat_after_one_byte(concat!("\"", $key, "\":")) {
                require(found == separator)?;
                separator = b',';
                $variable = Some($read?);
            })*
            require(separator == b',')?;
            $decoder.cursor.expect("}")?;
        } else {
            $decoder.cursor.punctuation(b'{')?;
            'object: loop {
                let lap_start = $decoder.cursor.at();
                $(if $variable.is_none() && $decoder.cursor.eat(concat!("\"", $key, "\"")) {
                    $decoder.cursor.punctuation(b':')?;
                    $variable = Some($read?);
                    if !$decoder.cursor.has_more(b'}')? {
                        break 'object;
                    }
                })*
                require($decoder.cursor.at() != lap_start)?;
            }
        }
    };
}

/// Reads an array into the arena. If it has several elements, they go through a reused list.
macro_rules! list {
    ($decoder:ident, $canonical:tt, $scratch:ident, |$index:pat_param| $read:expr) => {
        'list: {
            if !$decoder.cursor.has_elements::<$canonical>()? {
                break 'list &[][..];
            }
            $decoder.$scratch.clear();
            loop {
                let $index = $decoder.$scratch.len() as u64;
                let element = $read?;
                let has_more = $decoder.cursor.has_more_elements::<$canonical>()?;
                if !has_more && $decoder.$scratch.is_empty() {
                    break 'list std::slice::from_ref(&*$decoder.cursor.arena.alloc(element));
                }
                $decoder.$scratch.push(element);
                if !has_more {
                    break 'list &*$decoder.cursor.arena.alloc_slice_copy(&$decoder.$scratch);
                }
            }
        }
    };
}

struct Decoder<'a> {
    cursor: Cursor<'a>,
    arrays: Arrays,
    /// What other threads have decoded ahead, last first.
    runs: Vec<slices::DecodedRun<'a>>,
    /// Empty lists for the sections.
    spare: Option<Document<'a>>,
    seems_canonical: bool,
    last_dialect: Option<&'static Dialect>,
    // Each array is gathered in one of these reused lists, and then copied to the arena.
    from_items: ArenaVec<'a, FromItem<'a>>,
    segments: ArenaVec<'a, Segment<'a>>,
    spellings: ArenaVec<'a, &'a str>,
    inputs: ArenaVec<'a, Ref>,
    columns: ArenaVec<'a, NodeColumn<'a>>,
    links: ArenaVec<'a, Link>,
}

impl<'a> Decoder<'a> {
    fn new(cursor: Cursor<'a>, arrays: Arrays) -> Self {
        let arena = cursor.arena;
        Self {
            cursor,
            arrays,
            runs: Vec::new(),
            spare: None,
            seems_canonical: true,
            last_dialect: None,
            from_items: ArenaVec::new_in(arena),
            segments: ArenaVec::new_in(arena),
            spellings: ArenaVec::new_in(arena),
            inputs: ArenaVec::new_in(arena),
            columns: ArenaVec::new_in(arena),
            links: ArenaVec::new_in(arena),
        }
    }

    #[inline(always)]
    fn require_of_array(&self, condition: bool) -> Option<()> {
        require(condition || self.arrays == Arrays::AlreadyChecked)
    }

    #[inline(always)]
    fn elements<const CANONICAL: bool>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let mut has_more = self.cursor.has_elements::<CANONICAL>()?;
        while has_more {
            read(self)?;
            has_more = self.cursor.has_more_elements::<CANONICAL>()?;
        }
        Some(())
    }

    fn document(&mut self) -> Option<Document<'a>> {
        members! { self, false:
            "annotations" => annotations = self.section::<Annotation>(),
            "contexts" => contexts = self.section::<Context>(),
            "diagnostics" => diagnostics = self.section::<Diagnostic>(),
            "endpoints" => endpoints = self.section::<Endpoint>(),
            "explainGraph" => nodes = self.section::<Node>(),
            "facts" => facts = self.section::<Fact>(),
            "header" => header = self.header(),
            "occurrences" => occurrences = self.section::<Occurrence>(),
            "scopes" => scopes = self.section::<Scope>(),
            "specVersion" => spec_version = self.cursor.string(),
            "statements" => statements = self.section::<Statement>(),
            "units" => units = self.section::<Unit>(),
            "writes" => writes = self.section::<Write>(),
        }
        require(self.cursor.is_at_end())?;
        let spec_version = spec_version?;
        require(spec_version == VERSIONS.spec_version || Version::parse(spec_version)?.is_supported_spec())?;
        let present =
            [annotations.as_ref().map(|_| Module::Annotations), nodes.as_ref().map(|_| Module::ExplainGraph)];
        Some(Document {
            spec_version,
            header: header?,
            sections_present: present.into_iter().flatten().fold(CodeSet::EMPTY, CodeSet::with),
            contexts: contexts?,
            units: units?,
            statements: statements?,
            scopes: scopes?,
            endpoints: endpoints?,
            facts: facts?,
            occurrences: occurrences?,
            writes: writes?,
            diagnostics: diagnostics?,
            nodes: nodes.unwrap_or_default(),
            annotations: annotations.unwrap_or_default(),
        })
    }

    /// Tries the quicker reader of the canonical form first, until one object has turned out to be in another.
    #[inline(always)]
    fn object<T: Readable<'a>>(&mut self) -> Option<T> {
        let start = self.cursor.at();
        if self.seems_canonical
            && let Some(object) = T::read::<true>(self)
        {
            return Some(object);
        }
        self.cursor.move_to(start);
        let object = T::read::<false>(self)?;
        self.seems_canonical = false;
        Some(object)
    }

    #[inline(never)]
    fn section<T: Readable<'a>>(&mut self) -> Option<Vec<T>> {
        // Room for the objects of a typical document spares most of the regrowing.
        const FIRST_BYTES: usize = 1024;
        let mut objects = self.spare.as_mut().map(T::all_mut).map(std::mem::take).unwrap_or_default();
        let mut earlier_objects = Vec::new();
        let mut last_ref = None;
        self.elements::<false>(|this| {
            if this.runs.last().is_some_and(|run| run.start <= this.cursor.at())
                && let Some(run) = this.take_run::<T>()
            {
                require(last_ref < run.first().map(T::reference))?;
                last_ref = run.last().map(T::reference);
                earlier_objects.extend([std::mem::take(&mut objects), run]);
                return Some(());
            }
            let object: T = this.object()?;
            this.require_of_array(last_ref < Some(object.reference()))?;
            last_ref = Some(object.reference());
            if objects.capacity() == 0 {
                objects.reserve_exact(FIRST_BYTES / size_of::<T>());
            }
            objects.push(object);
            Some(())
        })?;
        if earlier_objects.is_empty() {
            return Some(objects);
        }
        earlier_objects.push(objects);
        Some(parallel::concat(earlier_objects))
    }

    #[inline(always)]
    fn code_set<T: Coded, const CANONICAL: bool>(&mut self) -> Option<CodeSet<T>> {
        let mut set = CodeSet::EMPTY;
        let mut previous = None;
        self.elements::<CANONICAL>(|this| {
            let code: T = this.cursor.code()?;
            set = set.with(code);
            let is_ascending = previous.is_none_or(|previous| previous < code.position());
            previous = Some(code.position());
            this.require_of_array(is_ascending)
        })?;
        Some(set)
    }

    fn dialect(&mut self) -> Option<&'static Dialect> {
        let name = self.cursor.string()?;
        self.last_dialect =
            self.last_dialect.filter(|last| last.name == name).or_else(|| Dialect::named(name));
        self.last_dialect
    }

    fn header(&mut self) -> Option<Header<'a>> {
        members! { self, false:
            "createdAt" => created_at = self.cursor.string().filter(|time| is_utc_time(time)),
            "modules" => modules = self.code_set::<_, false>(),
            "producer" => producer = self.producer(),
            "registryVersion" => registry_version = self.cursor.string(),
            "sourceEmbedding" => source_embedding = self.cursor.code(),
        }
        require(
            registry_version? == VERSIONS.registry_version
                || Version::parse(registry_version?)?.is_supported_registry(),
        )?;
        let (producer_name, producer_version) = producer?;
        Some(Header {
            registry_version: registry_version?,
            producer_name,
            producer_version,
            created_at,
            modules: modules?,
            source_embedding: source_embedding?,
        })
    }

    fn producer(&mut self) -> Option<(&'a str, &'a str)> {
        members! { self, false:
            "name" => name = self.cursor.string(),
            "version" => version = self.cursor.string(),
        }
        name.zip(version)
    }

    #[inline(always)]
    fn span<const CANONICAL: bool>(&mut self) -> Option<Span> {
        members! { self, CANONICAL:
            "end" => end = self.cursor.integer(),
            "line" => line = self.cursor.integer(),
            "start" => start = self.cursor.integer(),
        }
        Some(Span { start: start?, end: end?, line: NonZeroU64::new(line?)? })
    }
}

// These come last, as they use the macros above.
mod objects;
mod slices;
mod spare;
