//! What goes into which part of a split merge.

use serde_json::{Value, json};

use crate::support::content::{Assertions, assertions, section_sizes};
use crate::support::*;

fn merge(inputs: &[Vec<u8>]) -> Vec<u8> {
    merger().merge(inputs).unwrap().document
}

fn parts(inputs: &[Vec<u8>], part_bytes: usize) -> Vec<Vec<u8>> {
    merge_into_parts(inputs, part_bytes).unwrap()
}

fn unit_ids(document: &[u8]) -> Vec<Value> {
    list(&parse(document)["units"]).iter().map(|unit| unit["id"].clone()).collect()
}

#[test]
fn the_parts_of_each_conformance_case_hold_its_result() {
    for case in
        cases::merge_cases().iter().filter(|case| case["keepGoing"] != true && case["supersede"] != true)
    {
        let Some(output) = case["output"].as_str() else { continue };
        let expected = std::fs::read(project("conformance/merges").join(output)).unwrap();
        let inputs = cases::merge_inputs(case);
        for size in [1, 1 << 20] {
            let again = merge(&parts(&inputs, size));
            assert_eq!(section_sizes(&again), section_sizes(&expected), "{}", case["name"]);
            assert_eq!(assertions(&again), assertions(&expected), "{}", case["name"]);
        }
    }
}

/// Each input holds two units, and is the carrier of at most one.
#[test]
fn units_of_one_input_are_carried_apart() {
    let mut scoped = cases::base("scoped");
    scoped["header"]["modules"] = json!(["ANNOTATIONS"]);
    let tag = |own, subject: &Value| json!({"ref": own, "subject": subject["ref"], "key": "k", "value": 1});
    scoped["annotations"] = json!([tag(8000, &scoped["statements"][0])]);
    let mut richer = scoped.clone();
    let note = |own| json!({"ref": own, "subject": scoped["units"][0]["ref"], "code": "MORE", "severity": "INFO", "message": ""});
    richer["diagnostics"] = json!([note(9000), note(9001)]);
    let mut tagged = scoped.clone();
    let subjects = list(&scoped["facts"]).iter().chain(list(&scoped["endpoints"]));
    let tags = (9000..).zip(subjects).map(|(own, subject)| tag(own, subject));
    tagged["annotations"].as_array_mut().unwrap().extend(tags);
    let with_other = |document: &Value| merge(&[generated(1).remove(0), document.to_string().into_bytes()]);
    let inputs = [with_other(&tagged), with_other(&richer)];
    let expected: Assertions = inputs.iter().flat_map(|bytes| assertions(bytes)).collect();
    assert_eq!(assertions(&merge(&inputs)), expected);
    for size in [1, 1 << 20] {
        assert_eq!(assertions(&merge(&parts(&inputs, size))), expected);
    }
}

#[test]
fn parts_are_filled() {
    let inputs = generated(60);
    let total = inputs.concat().len();
    let count = parts(&inputs, 100_000).len();
    assert!(count <= 3 * total / 200_000 + 1, "{count} parts for {total} bytes");
    assert_eq!(parts(&inputs, total).len(), 1);
}

#[test]
fn what_a_unit_needs_gets_no_part_of_its_own() {
    let inputs = ["flow", "job"].map(|name| cases::edited_with_ids(name, &[("/units/0/name", json!(name))]));
    let both = merge(&inputs);
    assert_eq!(parts(&[both], 1).len(), 2);
}

/// Workers share the work by batches, so a merge with one batch would use one core.
#[test]
fn units_keep_their_order_and_a_batch_has_four_parts_worth_of_input() {
    const LENGTH: usize = 20_000;
    let job = |number: usize| {
        let mut bytes = cases::edited_with_ids("job", &[("/units/0/name", json!(number.to_string()))]);
        bytes.resize(LENGTH, b' ');
        bytes
    };
    let inputs: Vec<_> = (0..20).map(job).collect();
    let units: Vec<_> = inputs.iter().flat_map(|input| unit_ids(input)).collect();
    let units_by_part = |size| parts(&inputs, size).iter().map(|part| unit_ids(part)).collect::<Vec<_>>();
    // The inputs are mostly white space, so a whole batch fits one part.
    assert_eq!(units_by_part(2 * LENGTH), units.chunks(8).collect::<Vec<_>>());
    let together = [merge(&inputs)];
    assert_eq!(parts(&together, 1).iter().flat_map(|part| unit_ids(part)).collect::<Vec<_>>(), units);
}
