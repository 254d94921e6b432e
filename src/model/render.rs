//! From the typed model to canonical bytes. Members are written in the order of RFC 8785.

use std::io;

use super::*;
use crate::json::write;
use crate::registry::*;

/// Says what to write for a reference: a new number, or an identity.
pub(crate) trait Refs {
    fn write(&self, out: &mut Vec<u8>, reference: Ref);
}

impl<F: Fn(Ref) -> Ref> Refs for F {
    #[inline]
    fn write(&self, out: &mut Vec<u8>, reference: Ref) {
        write::integer(out, self(reference));
    }
}

pub(crate) trait Render {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>);

    /// Appends the object and a comma.
    #[inline]
    fn render(&self, out: &mut Vec<u8>, refs: &impl Refs) {
        MemberWriter { out, refs }.object("", |object| self.members(object));
    }
}

/// Writes each member with a comma after it. Closing a container turns the last comma into the bracket.
pub(crate) struct MemberWriter<'w, R> {
    out: &'w mut Vec<u8>,
    refs: &'w R,
}

impl<R: Refs> MemberWriter<'_, R> {
    /// `key` comes with its quotes and colon, so that it is copied in one piece. It is empty in an array.
    #[inline(always)]
    fn optional<T>(&mut self, key: &str, value: Option<T>, write: impl FnOnce(&mut Self, T)) -> &mut Self {
        if let Some(value) = value {
            self.out.extend_from_slice(key.as_bytes());
            write(self, value);
            self.out.push(b',');
        }
        self
    }

    #[inline(always)]
    fn container(&mut self, key: &str, [open, close]: [u8; 2], fill: impl FnOnce(&mut Self)) -> &mut Self {
        self.optional(key, Some(()), |this, ()| {
            this.out.push(open);
            fill(this);
            match this.out.last_mut() {
                Some(last @ b',') => *last = close,
                _ => this.out.push(close),
            }
        })
    }

    #[inline(always)]
    fn object(&mut self, key: &str, fill: impl FnOnce(&mut Self)) -> &mut Self {
        self.container(key, *b"{}", fill)
    }

    #[inline(always)]
    fn array<T>(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = T>,
        each: impl Fn(&mut Self, T),
    ) -> &mut Self {
        self.container(key, *b"[]", |this| items.into_iter().for_each(|item| each(this, item)))
    }

    #[inline(always)]
    fn text<'t>(&mut self, key: &str, text: impl Into<Option<&'t str>>) -> &mut Self {
        self.optional(key, text.into(), |this, text| write::string(this.out, text))
    }

    #[inline(always)]
    fn code(&mut self, key: &str, code: impl Coded) -> &mut Self {
        self.optional(key, Some(code.code()), |this, code| {
            this.out.push(b'"');
            this.out.extend_from_slice(code.as_bytes());
            this.out.push(b'"');
        })
    }

    #[inline(always)]
    fn raw(&mut self, key: &str, json: Option<&str>) -> &mut Self {
        self.optional(key, json, |this, json| this.out.extend_from_slice(json.as_bytes()))
    }

    #[inline(always)]
    fn number(&mut self, key: &str, number: u64) -> &mut Self {
        self.optional(key, Some(number), |this, number| write::integer(this.out, number))
    }

    #[inline(always)]
    fn reference(&mut self, key: &str, reference: impl Into<Option<Ref>>) -> &mut Self {
        self.optional(key, reference.into(), |this, reference| this.refs.write(this.out, reference))
    }

    #[inline(always)]
    fn id(&mut self, id: Option<Id>) -> &mut Self {
        self.optional("\"id\":", id, |this, id| id.write(this.out))
    }

    fn digest(&mut self, key: &str, digest: Option<Digest>) -> &mut Self {
        self.optional(key, digest, |this, digest| digest.write(this.out))
    }

    fn span(&mut self, span: Option<Span>) -> &mut Self {
        let Some(Span { start, end, line }) = span else { return self };
        self.object("\"span\":", |span| {
            _ = span.number("\"end\":", end).number("\"line\":", line.get()).number("\"start\":", start)
        })
    }

    fn spellings(&mut self, key: &str, spellings: &[&str]) -> &mut Self {
        if spellings.is_empty() {
            self
        } else {
            self.array(key, spellings, |array, &text| _ = array.text("", text))
        }
    }

    fn links(&mut self, key: &str, links: &[Link]) -> &mut Self {
        self.array(key, links, |array, link| {
            array.object("", |object| {
                object
                    .number("\"column\":", link.column)
                    .number("\"input\":", link.input)
                    .code("\"role\":", link.role);
            });
        })
    }
}

impl Render for Header<'_> {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        object.text("\"createdAt\":", self.created_at);
        object.array("\"modules\":", self.modules.iter(), |array, module| _ = array.code("", module));
        object.object("\"producer\":", |object| {
            _ = object.text("\"name\":", self.producer_name).text("\"version\":", self.producer_version)
        });
        object
            .text("\"registryVersion\":", self.registry_version)
            .code("\"sourceEmbedding\":", self.source_embedding);
    }
}

impl Render for Context<'_> {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        object.text("\"analyzer\":", self.analyzer).digest("\"catalogDigest\":", self.catalog_digest);
        object
            .text("\"defaultCatalog\":", self.default_catalog)
            .text("\"defaultSchema\":", self.default_schema);
        object
            .text("\"dependencySnapshot\":", self.dependency_snapshot)
            .text("\"dialect\":", self.dialect.name);
        object.id(Some(self.id)).text("\"instance\":", self.instance).reference("\"ref\":", self.reference);
    }
}

impl Render for Unit<'_> {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        object.reference("\"context\":", self.context).digest("\"digest\":", self.digest).id(self.id);
        object
            .code("\"kind\":", self.kind)
            .text("\"name\":", self.name)
            .text("\"namespace\":", self.namespace);
        object
            .reference("\"ref\":", self.reference)
            .text("\"revision\":", self.revision)
            .text("\"text\":", self.text);
    }
}

impl Render for Statement {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        object
            .code("\"coverage\":", self.coverage)
            .code("\"kind\":", self.kind)
            .number("\"ordinal\":", self.ordinal);
        object.reference("\"ref\":", self.reference).span(self.span).reference("\"unit\":", self.unit);
    }
}

impl Render for Scope<'_> {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        object.array("\"fromItems\":", self.from_items.iter().zip(0..), |array, (item, ordinal)| {
            array.object("", |object| {
                object
                    .text("\"alias\":", item.alias)
                    .code("\"join\":", item.join)
                    .number("\"ordinal\":", ordinal);
                object.code("\"rows\":", item.rows).reference("\"source\":", item.source);
            });
        });
        object
            .reference("\"parent\":", self.parent)
            .text("\"path\":", self.path)
            .reference("\"ref\":", self.reference);
        object.span(self.span).reference("\"statement\":", self.statement);
    }
}

impl Render for Endpoint<'_> {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        let (dialect, instance) = match self.home {
            Home::System { dialect, instance } => (Some(dialect.name), Some(instance)),
            _ => (None, None),
        };
        let statement = match self.home {
            Home::Statement(statement) => Some(statement),
            _ => None,
        };
        object.array("\"bases\":", self.bases.iter(), |array, basis| _ = array.code("", basis));
        object
            .text("\"dialect\":", dialect)
            .id(self.id)
            .text("\"instance\":", instance)
            .code("\"kind\":", self.kind);
        object.array("\"name\":", self.name, |array, segment| {
            array.object("", |object| {
                object.spellings("\"bare\":", segment.bare).text("\"key\":", segment.key);
                object.spellings("\"quoted\":", segment.quoted).code("\"role\":", segment.role);
            });
        });
        object
            .reference("\"owner\":", self.owner())
            .reference("\"ref\":", self.reference)
            .reference("\"statement\":", statement);
    }
}

impl Render for Fact {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        object.id(self.id).code("\"kind\":", self.kind).reference("\"ref\":", self.reference);
        object.reference("\"source\":", self.source).reference("\"target\":", self.target);
    }
}

impl Render for Occurrence {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        object.code("\"binding\":", self.binding).reference("\"fact\":", self.fact).id(self.id);
        object.raw("\"masking\":", self.masking.then_some("true")).code("\"proof\":", self.proof);
        object
            .reference("\"ref\":", self.reference)
            .code("\"role\":", self.role)
            .reference("\"scope\":", self.scope);
        object.span(self.span).reference("\"statement\":", self.statement);
    }
}

impl Render for Write {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        object.code("\"mode\":", self.mode).reference("\"ref\":", self.reference);
        object.reference("\"statement\":", self.statement).reference("\"target\":", self.target);
    }
}

impl Render for Diagnostic<'_> {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        object
            .text("\"code\":", self.code)
            .text("\"message\":", self.message)
            .reference("\"ref\":", self.reference);
        object.code("\"severity\":", self.severity).span(self.span).reference("\"subject\":", self.subject);
    }
}

impl Render for Node<'_> {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        object.array("\"columns\":", self.columns.iter().zip(0..), |array, (column, ordinal)| {
            array.object("", |object| {
                object.reference("\"endpoint\":", column.endpoint).links("\"from\":", column.from);
                object.text("\"name\":", column.name).number("\"ordinal\":", ordinal);
            });
        });
        object.array("\"inputs\":", self.inputs, |array, &input| _ = array.reference("", input));
        object
            .code("\"op\":", self.op)
            .number("\"ordinal\":", self.ordinal)
            .reference("\"ref\":", self.reference);
        object.reference("\"relation\":", self.relation).links("\"rows\":", self.rows);
        object.reference("\"scope\":", self.scope).reference("\"statement\":", self.statement);
    }
}

impl Render for Annotation<'_> {
    fn members(&self, object: &mut MemberWriter<'_, impl Refs>) {
        object
            .text("\"key\":", self.key)
            .reference("\"ref\":", self.reference)
            .reference("\"subject\":", self.subject);
        object.raw("\"value\":", Some(self.value));
    }
}

/// Rendered objects of each section, each followed by a comma.
pub(crate) type Fragments = [Vec<u8>; Section::COUNT];

/// What a document ends with, after the last section.
pub(crate) const CLOSING: &[u8] = b"]}\n";

/// The sections of a document in the order of its bytes, each with all that stands between the objects of
/// the last one and its own. An optional section is there if the header lists its module.
pub(crate) fn openings(header: &Header<'_>) -> Vec<(Section, Vec<u8>)> {
    let mut sections = Section::ALL;
    sections.sort_by_key(|section| section.key());
    let is_present =
        |section: &Section| section.module().is_none_or(|module| header.modules.contains(module));
    let opening = |(number, section): (usize, Section)| {
        let mut opening = Vec::from(if number == 0 { "{" } else { "]," });
        // The two members that are no sections go where their keys sort.
        match section {
            Section::Occurrences => {
                opening.extend(b"\"header\":");
                header.render(&mut opening, &|reference| reference);
            }
            Section::Statements => {
                opening.extend(format!("\"specVersion\":\"{}\",", VERSIONS.spec_version).bytes())
            }
            _ => {}
        }
        opening.extend([b"\"", section.key().as_bytes(), b"\":["].into_iter().flatten());
        (section, opening)
    };
    sections.into_iter().filter(is_present).enumerate().map(opening).collect()
}

/// Writes a whole document whose sections are those of `pieces`, one after another.
pub(crate) fn assemble(header: &Header<'_>, pieces: &[Fragments], out: &mut dyn io::Write) -> io::Result<()> {
    let openings = openings(header);
    let mut slices = Vec::new();
    for (section, opening) in &openings {
        slices.push(&opening[..]);
        let mut fragments = pieces.iter().map(|piece| &piece[*section as usize][..]);
        if let Some(last) = fragments.rfind(|fragment| !fragment.is_empty()) {
            slices.extend(fragments);
            slices.push(&last[..last.len() - b",".len()]);
        }
    }
    slices.push(CLOSING);
    slices.into_iter().try_for_each(|slice| out.write_all(slice))
}

/// Like [`assemble`], into memory.
pub(crate) fn assemble_bytes(header: &Header<'_>, pieces: &[Fragments]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(pieces.iter().flatten().map(Vec::len).sum::<usize>() + 512);
    assemble(header, pieces, &mut bytes).expect("writing to memory does not fail");
    bytes
}

/// The canonical bytes of `document`, with each reference passed through `refs`.
pub(crate) fn to_bytes(document: &Document<'_>, refs: &impl Refs) -> Vec<u8> {
    let mut fragments = Fragments::default();
    for (section, out) in Section::ALL.into_iter().zip(&mut fragments) {
        with_section!(document, section, |objects| {
            // Most documents are small, and growing a buffer from nothing would be much of their cost.
            out.reserve(objects.len().min(256) * 256);
            for object in objects {
                object.render(out, refs);
            }
        });
    }
    assemble_bytes(&document.header, &[fragments])
}
