//! The SCHEMA stage: the strict reader, version gates, the JSON Schema, array kinds and order.
//!
//! The direct decoder vouches for most documents. The general path decides the rest, and explains.

use bumpalo::Bump;

use super::{Verdict, arrays};
use crate::finding::{Finding, Findings};
use crate::json::{self, Quoted, Value};
use crate::limits;
use crate::model::Document;
use crate::model::arena::Arenas;
use crate::model::decode::{Arrays, decode, decode_briefly, decode_sliced, slice_bytes_for};
use crate::registry::codes::Code;
use crate::registry::{VERSIONS, Version};
use crate::schema::Schema;

pub(crate) use arrays::sorted;

/// Gives the document if it passes. `findings` may then hold those that SEMANTIC is to report.
pub(crate) fn check<'a>(
    bytes: &'a [u8],
    arenas: &'a mut Arenas,
    findings: &mut Findings,
) -> Option<Document<'a>> {
    check_in_slices(bytes, slice_bytes_for(bytes.len()), arenas, findings)
}

/// Like [`check`], in slices of this size if one is given.
pub(super) fn check_in_slices<'a>(
    bytes: &'a [u8],
    slice_bytes: Option<usize>,
    arenas: &'a mut Arenas,
    findings: &mut Findings,
) -> Option<Document<'a>> {
    if bytes.len() as u64 > limits::DOCUMENT_BYTES {
        findings.push(Finding::too_large());
        return None;
    }
    let Arenas { main, slices } = arenas;
    let direct = match slice_bytes {
        Some(size) => decode_sliced(bytes, size, main, slices),
        None => decode_briefly(bytes, main),
    };
    direct.or_else(|| general_path(bytes, main, findings))
}

/// Reads the document as plain JSON and holds it to the schema, which explains what the direct decoder
/// refused.
pub(crate) fn general_path<'a>(
    bytes: &[u8],
    arena: &'a Bump,
    findings: &mut Findings,
) -> Option<Document<'a>> {
    let scratch = Bump::new();
    let root = match json::read(bytes, &scratch) {
        Ok(root) => root,
        Err(error) => {
            findings.push(error.into());
            return None;
        }
    };
    if !check_shape(root, findings) || !arrays::check(root, findings) {
        return None;
    }

    // The direct decoder also gives up on a needless escape in a key or a code. The canonical form has none.
    let mut canonical = Vec::with_capacity(bytes.len());
    json::write::canonical(&mut canonical, root);
    drop(scratch);
    let document = decode(arena.alloc_slice_copy(&canonical), arena, Arrays::AlreadyChecked);
    debug_assert!(document.is_some(), "the decoder and the schema disagree");
    if document.is_none() {
        findings.add(
            Code::SchemaViolation,
            "",
            "the document matches the schema but cannot be decoded; this is a bug",
        );
    }
    document
}

/// Whether `root` passes the version gates, and then the JSON Schema.
pub(crate) fn check_shape(root: Value<'_>, findings: &mut Findings) -> bool {
    version_gates(root, findings);
    if findings.is_empty() {
        check_against(Schema::of_documents(), root, findings);
    }
    findings.is_empty()
}

fn version_gates(root: Value<'_>, findings: &mut Findings) {
    // A value that is no version at all is left for the schema to report.
    let unsupported = |value: Option<Value<'_>>, is_supported: fn(Version<'_>) -> bool| {
        let text = value?.as_str()?;
        let version = Version::parse(text)?;
        if is_supported(version) { None } else { Some(Quoted(text).to_string()) }
    };
    if let Some(found) = unsupported(root.get("specVersion"), |version| version.is_supported_spec()) {
        let message = format!("expected a version of the series {}, found {found}", VERSIONS.spec_version);
        findings.add(Code::VersionUnsupportedSpecVersion, "/specVersion", message);
    }
    let registry = root.get("header").and_then(|header| header.get("registryVersion"));
    if let Some(found) = unsupported(registry, |version| version.is_supported_registry()) {
        let message = format!(
            "expected a registry no newer than the series {}, found {found}",
            VERSIONS.registry_version
        );
        findings.add(Code::VersionRegistryTooNew, "/header/registryVersion", message);
    }
}

fn check_against(schema: &Schema, root: Value<'_>, findings: &mut Findings) {
    let outcome = schema.check(root, &mut |violation| {
        let code = if violation.is_unknown_code { Code::SchemaUnknownCode } else { Code::SchemaViolation };
        findings.push(Finding {
            pointer: Some(violation.pointer),
            schema_pointer: Some(violation.schema_pointer),
            ..Finding::new(code, violation.message)
        });
    });
    if let Err(limit) = outcome {
        findings.push(limit);
    }
}

/// The strict reader and a schema of the caller's, and nothing else.
pub(crate) fn only(schema: &Schema, bytes: &[u8], max_findings: usize) -> Verdict {
    let mut findings = Findings::new(max_findings);
    Arenas::with(|arenas| match json::read(bytes, &arenas.main) {
        Ok(root) => check_against(schema, root, &mut findings),
        Err(error) => findings.push(error.into()),
    });
    Verdict::new(findings, bytes)
}
