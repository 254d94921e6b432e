//! Mutated documents get the same answer from every implementation.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::Value;
use sqllr_batch::{Code, DOCUMENT_SCHEMA, Schema, Validator, Verdict, internals};

use crate::support::command::reference;
use crate::support::mutation::Mutator;
use crate::support::*;

/// `SQLLR_SEED` tries other mutants.
static MUTANTS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut mutator = Mutator::new(std::env::var("SQLLR_SEED").map_or(1, |seed| seed.parse().unwrap()));
    (0..4000).map(|_| mutator.mutant().trim_ascii_end().to_vec()).collect()
});

fn shown(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[test]
fn python_and_rust_report_the_same_codes() {
    let sandbox = Sandbox::new();
    sandbox.write("mutants.ndjson", MUTANTS.join(&b'\n'));
    let output = reference(&["codes".as_ref(), sandbox.path("mutants.ndjson").as_ref()]);
    let expected: Vec<_> = shown(&output.stdout).lines().map(|line| strings(&parse(line))).collect();
    assert_eq!(expected.len(), MUTANTS.len(), "{}", shown(&output.stderr));
    for (mutant, expected) in MUTANTS.iter().zip(&expected) {
        assert_eq!(&codes(&Validator::new().validate(mutant)), expected, "{}", shown(mutant));
    }
    let reached: BTreeSet<_> = expected.iter().flatten().collect();
    assert!(reached.len() >= 32, "the mutants reach too few codes: {reached:?}");
    assert!(expected.iter().filter(|codes| codes.is_empty()).count() > 400, "too few mutants are valid");
}

#[test]
fn our_schema_validator_agrees_with_the_jsonschema_crate() {
    let ours = Schema::compile(DOCUMENT_SCHEMA.as_bytes()).unwrap();
    let theirs = jsonschema::validator_for(&parse(DOCUMENT_SCHEMA)).unwrap();
    let mut refused = 0;
    for mutant in MUTANTS.iter() {
        // The strict reader refuses some JSON, such as a fraction, before any schema applies.
        let Ok(violations) = ours.violations(mutant) else { continue };
        assert_eq!(
            violations.is_empty(),
            theirs.is_valid(&parse(mutant)),
            "{violations:?} in {}",
            shown(mutant)
        );
        refused += usize::from(!violations.is_empty());
    }
    assert!(refused > 400);
}

/// Checks that the direct decoder, whole and in slices, agrees with the general reader and the schema.
/// Returns whether the direct decoder accepted the bytes.
fn assert_lanes_agree(bytes: &[u8], slice_bytes: usize) -> bool {
    let direct = internals::direct_lane(bytes, None);
    assert_eq!(
        internals::direct_lane(bytes, Some(slice_bytes)),
        direct,
        "in slices of {slice_bytes}: {}",
        shown(bytes)
    );
    // The direct decoder may give up only on an invalid document, or on one with an escaped key.
    if direct.is_some() || (!bytes.contains(&b'\\') && Validator::new().validate(bytes).is_valid()) {
        assert_eq!(direct, internals::general_path(bytes), "{}", shown(bytes));
    }
    direct.is_some()
}

#[test]
fn the_direct_lane_never_accepts_what_the_general_path_refuses() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut accepted = 0;
    for mutant in MUTANTS.iter() {
        let is_pretty = rng.u8(..8) == 0;
        let mut bytes =
            if is_pretty { serde_json::to_vec_pretty(&parse(mutant)).unwrap() } else { mutant.clone() };
        accepted += usize::from(assert_lanes_agree(&bytes, rng.usize(20..900)));
        let at = rng.usize(..bytes.len());
        let byte = *rng.choice(b"\"\\{}[],: \n0-1.eAf\x00\x7f\xc3").unwrap();
        let removed = at..at + rng.usize(..2);
        let inserted = if rng.bool() { vec![byte] } else { Vec::new() };
        bytes.splice(removed, inserted);
        assert_lanes_agree(&bytes, rng.usize(20..900));
    }
    assert!(accepted > 2000);
}

#[test]
fn the_lanes_agree_on_each_conformance_case_and_any_indentation() {
    for case in cases::validation_cases().iter().filter(|case| case.get("input").is_some()) {
        let bytes = cases::input_bytes(&case["input"]);
        assert_lanes_agree(&bytes, 1 << 20);
        assert_lanes_agree(&bytes, 60);
        assert_same_verdict_in_parallel(&Validator::new(), &bytes, 60, 1);
    }
    let graph = cases::base("graph").to_string();
    for space in ["\t", "\r\n", " \n   ", &" ".repeat(19)] {
        let spaced =
            graph.replace(',', &format!("{space},{space}")).replace(':', &format!("{space}:{space}"));
        assert!(assert_lanes_agree(spaced.as_bytes(), 300));
    }
}

/// What the slices leave out is decoded afterwards, so the tests above would pass even if they decoded nothing.
#[test]
fn the_slices_leave_no_object_of_a_merged_document_to_the_ordinary_pass() {
    let merged = merger().merge(&generated(5)).unwrap().document;
    for slice_bytes in [100, 3000, merged.len()] {
        assert_eq!(internals::left_to_the_ordinary_pass(&merged, slice_bytes), Some(0), "{slice_bytes}");
    }
}

#[test]
fn text_that_looks_like_objects_does_not_mislead_the_slices() {
    let mut document: Value = cases::base("graph");
    document["annotations"][0]["value"] =
        serde_json::json!({"a": document["facts"][0], "b": document["writes"][0]});
    let bytes = document.to_string().into_bytes();
    assert!((1..400).all(|slice_bytes| assert_lanes_agree(&bytes, slice_bytes)));
}

fn assert_same_verdict_in_parallel(
    validator: &Validator,
    bytes: &[u8],
    slice_bytes: usize,
    share: usize,
) -> Verdict {
    let plain = validator.validate(bytes);
    let parallel = internals::validate_in_parallel(validator, bytes, slice_bytes, share);
    assert_eq!(parallel, plain, "in slices of {slice_bytes} and shares of {share}: {}", shown(bytes));
    plain
}

#[test]
fn each_mutant_gets_the_same_verdict_in_parallel() {
    let mut rng = fastrand::Rng::with_seed(3);
    for mutant in MUTANTS.iter() {
        let validator = Validator::new().max_findings(*rng.choice(&[1, 2, 100]).unwrap());
        assert_same_verdict_in_parallel(&validator, mutant, rng.usize(20..900), rng.usize(1..5));
    }
}

#[test]
fn the_same_of_many_findings_are_kept_in_parallel() {
    let merged = parse(merger().merge(&generated(6)).unwrap().document);
    let mut rng = fastrand::Rng::with_seed(4);
    let members = [
        ("occurrences", "id"),
        ("occurrences", "fact"),
        ("occurrences", "span"),
        ("facts", "source"),
        ("endpoints", "owner"),
        ("explainGraph", "ordinal"),
        ("units", "digest"),
    ];
    for (section, member) in members {
        // Objects take the member from others, which keeps the shape.
        let mut document = merged.clone();
        let objects = document[section].as_array_mut().unwrap();
        for _ in 0..40 {
            let value = objects[rng.usize(..objects.len())].get(member).cloned();
            let at = rng.usize(..objects.len());
            if let (Some(value), Some(own)) = (value, objects[at].get_mut(member)) {
                *own = value;
            }
        }
        let bytes = document.to_string().into_bytes();
        for (limit, share) in [(1, 7), (3, 64), (1000, 3)] {
            let verdict =
                assert_same_verdict_in_parallel(&Validator::new().max_findings(limit), &bytes, 5000, share);
            assert!(!verdict.is_valid(), "{section} {member}");
        }
    }
}

#[test]
fn no_share_reports_past_the_first_graph_that_is_too_much_for_the_fold() {
    let merged = merger().merge(&generated(6)).unwrap().document;
    let verdict =
        assert_same_verdict_in_parallel(&Validator::new().fold(internals::fold_within(0)), &merged, 5000, 1);
    assert_eq!(
        verdict.findings.iter().map(|finding| finding.code).collect::<Vec<_>>(),
        [Code::InputLimitExceeded]
    );
}

#[test]
fn each_slice_checks_its_utf8_wherever_it_is_cut() {
    let mut document: Value = cases::base("graph");
    document["annotations"][0]["value"] = "é€𝄞\n€".into();
    document["annotations"][0]["key"] = "𝄞é€".into();
    document["header"]["producer"]["name"] = "€é".into();
    let bytes = document.to_string().into_bytes();
    assert!((1..200).all(|slice_bytes| assert_lanes_agree(&bytes, slice_bytes)));
    for at in (0..bytes.len()).filter(|&at| !bytes[at].is_ascii()) {
        let mut broken = bytes.clone();
        broken[at] = b'x';
        assert!([1, 7, 50, 150, 9000].iter().all(|&slice_bytes| !assert_lanes_agree(&broken, slice_bytes)));
    }
}

#[test]
fn a_unit_with_a_duplicate_ref_does_not_shift_the_texts_of_later_units() {
    let mut document = parse(merger().merge(&generated(3)).unwrap().document);
    let mut twin = document["units"][0].clone();
    twin["name"] = "twin".into();
    document["units"].as_array_mut().unwrap().insert(1, twin);
    let verdict =
        assert_same_verdict_in_parallel(&Validator::new(), document.to_string().as_bytes(), 5000, 1);
    assert_eq!(verdict.findings.iter().map(|finding| finding.code).collect::<Vec<_>>(), [Code::RefDuplicate]);
}

#[test]
fn one_space_or_one_wrong_mark_anywhere_is_read_as_the_general_path_reads_it() {
    let canonical = internals::canonical(cases::base("graph").to_string().as_bytes()).unwrap().into_bytes();
    for at in (0..canonical.len()).filter(|&at| b"{}[]:,".contains(&canonical[at])) {
        for place in [at, at + 1] {
            assert!(assert_lanes_agree(&[&canonical[..place], b" ", &canonical[place..]].concat(), 400));
        }
        for mark in b"{}[]:, ".iter().filter(|&&mark| mark != canonical[at]) {
            assert_lanes_agree(&[&canonical[..at], &[*mark], &canonical[at + 1..]].concat(), 400);
        }
    }
}

#[test]
fn the_lanes_agree_on_numbers_of_every_length_and_on_escapes_before_a_quote() {
    let mut document: Value = cases::base("graph");
    document["annotations"][0]["value"] = "VALUE".into();
    let is_accepted =
        |value: &str| assert_lanes_agree(document.to_string().replace("\"VALUE\"", value).as_bytes(), 300);
    for length in 1..=17 {
        let digits = &"12345678901234567"[..length];
        assert_eq!(is_accepted(digits), length <= 16, "{digits}");
        assert_eq!(is_accepted(&format!("-{digits}")), length <= 16, "-{digits}");
        assert!(!is_accepted(&format!("0{digits}")), "0{digits}");
    }
    assert!(is_accepted("0") && is_accepted("9007199254740991") && !is_accepted("9007199254740992"));
    for backslashes in 0..6 {
        let escapes = "\\".repeat(backslashes);
        assert_eq!(is_accepted(&format!("\"a{escapes}\"")), backslashes % 2 == 0);
        assert_eq!(is_accepted(&format!("\"\\u0061{escapes}\"b\"")), backslashes % 2 == 1);
    }
}
