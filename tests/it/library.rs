//! What a library caller can plug in, and what comes back.

use std::io;

use serde_json::json;
use sha2::{Digest, Sha256};
use sqllr_batch::*;

use crate::support::cases::{base, edited};
use crate::support::{Sandbox, generated, parse, text};

fn codes(validator: &Validator, bytes: &[u8]) -> Vec<Code> {
    let mut codes: Vec<_> = validator.validate(bytes).findings.iter().map(|finding| finding.code).collect();
    codes.dedup();
    codes
}

#[test]
fn the_fold_can_be_replaced_or_left_out() {
    struct Fixed(Result<Vec<Flow>, FoldLimit>);

    impl Fold for Fixed {
        fn project(&self, _: &[Node<'_>]) -> Result<Vec<Flow>, FoldLimit> {
            self.0.clone()
        }
    }

    let valid = base("graph").to_string().into_bytes();
    assert_eq!(
        codes(&Validator::new().fold(Fixed(Ok(Vec::new()))), &valid),
        [Code::SemanticFoldUnsupportedOccurrence]
    );
    assert_eq!(
        codes(&Validator::new().fold(Fixed(Err(FoldLimit::default()))), &valid),
        [Code::InputLimitExceeded]
    );
    let unfiltered = edited("graph", &[("/explainGraph/1/rows", json!([]))]);
    assert_eq!(codes(&Validator::new(), &unfiltered), [Code::SemanticFoldUnsupportedOccurrence]);
    assert_eq!(codes(&Validator::new().without_fold(), &unfiltered), []);
}

#[test]
fn a_provider_of_the_callers_own_is_asked_for_texts() {
    struct Always(&'static str);

    impl SourceProvider for Always {
        fn read(&self, namespace: &str, name: &str) -> io::Result<Vec<u8>> {
            assert_eq!((namespace, name), ("etl", "sql/one.sql"));
            Ok(self.0.into())
        }
    }

    let document = base("file").to_string().into_bytes();
    assert_eq!(
        codes(&Validator::new().sources(Always("-- é\nSELECT 1;\n")).require_sources(true), &document),
        []
    );
    let strict = Validator::new().sources(Always("other"));
    assert_eq!(codes(&strict, &document), [Code::SemanticSourceDigestMismatch]);
    assert!(matches!(
        Merger::new("a", "1").validator(strict).merge(&[document]),
        Err(Refusal::InvalidInputs(_))
    ));
}

#[test]
fn an_absolute_name_is_not_read_even_inside_the_directory() {
    let sandbox = Sandbox::new();
    let sources = DirectorySources::new().with("etl", sandbox.write("a.sql", "x").path("")).unwrap();
    assert_eq!(sources.read("etl", "a.sql").unwrap(), b"x");
    assert!(sources.read("etl", sandbox.path("a.sql").to_str().unwrap()).is_err());
}

#[test]
fn a_merge_returns_the_digests_and_writes_the_given_header() {
    let inputs = generated(3);
    let merged =
        Merger::new("nightly", "7").created_at("2026-01-31T02:00:00.5Z").unwrap().merge(&inputs).unwrap();
    let hex =
        |bytes: &Vec<u8>| Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    assert_eq!(merged.digests, inputs.iter().map(hex).collect::<Vec<_>>());
    let header = &parse(&merged.document)["header"];
    assert_eq!(
        (&header["producer"], text(&header["createdAt"])),
        (&json!({"name": "nightly", "version": "7"}), "2026-01-31T02:00:00.5Z")
    );
    assert!(Merger::new("a", "1").created_at("2026-02-30T00:00:00Z").is_err());
    assert_eq!(Merger::new("a", "1").merge::<&[u8]>(&[]), Err(Refusal::NoInput));
}

#[test]
fn a_large_document_gets_the_same_verdict_on_any_pool() {
    let mut merged = Merger::new("a", "1").merge(&generated(2400)).unwrap().document;
    assert!(merged.len() > 24 << 20, "large enough to be decoded in slices");
    let last_id = merged.windows(6).rposition(|window| window == b"\"id\":\"").unwrap() + 6;
    merged[last_id] = if merged[last_id] == b'0' { b'1' } else { b'0' };
    let on_pool = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| Validator::new().validate(&merged))
    };
    let verdict = on_pool(1);
    assert!(verdict.findings.iter().all(|finding| finding.code == Code::IdMismatch));
    assert_eq!(
        verdict.findings.last().and_then(|finding| finding.pointer.as_deref()),
        Some("/units/2399/id")
    );
    assert_eq!(on_pool(4), verdict);
}
