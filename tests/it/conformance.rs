//! The conformance suite, through the library and through the command.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use sqllr_batch::{Code, DirectorySources, Merger, Refusal, Stage, Validator, internals};

use crate::support::cases::{base, input_bytes, merge_cases, merge_inputs, validation_cases};
use crate::support::*;

fn file_name(case: &Value) -> &str {
    case["file"].as_str().unwrap_or("document.json")
}

/// A sandbox with the files and links that a case describes.
fn lay_out(case: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, description) in case["files"].as_object().into_iter().flatten() {
        sandbox.write(name, input_bytes(description));
    }
    for (name, target) in case["links"].as_object().into_iter().flatten() {
        std::fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(text(target), sandbox.path(name)).unwrap();
    }
    if let Some(input) = case.get("input") {
        sandbox.write(file_name(case), input_bytes(input));
    }
    sandbox
}

#[test]
fn validation_cases_in_the_library() {
    for case in validation_cases().iter().filter(|case| case.get("file").is_none()) {
        let sandbox = lay_out(case);
        let directories = case["sources"].as_object().into_iter().flatten();
        let sources = directories.fold(DirectorySources::new(), |all, (namespace, path)| {
            all.with(namespace, sandbox.path(text(path))).unwrap()
        });
        let verdict = Validator::new()
            .sources(sources)
            .require_sources(case["requireSources"] == true)
            .validate(&sandbox.read(file_name(case)));
        assert_eq!(codes(&verdict), strings(&case["codes"]), "{}: {verdict:#?}", case["name"]);
        for finding in &verdict.findings {
            assert_eq!(finding.code.stage().as_str(), case["stage"], "{}", case["name"]);
            assert!(finding.line.is_some(), "{}: {finding} has no place", case["name"]);
        }
    }
}

fn needs_own_run(case: &Value) -> bool {
    ["file", "sources", "requireSources"].iter().any(|key| case.get(key).is_some())
}

#[test]
fn validation_cases_in_the_command() {
    let (special, plain): (Vec<_>, Vec<_>) = validation_cases().into_iter().partition(needs_own_run);
    for case in &special {
        let sandbox = lay_out(case);
        let mut command = "validate".to_owned();
        for (namespace, path) in case["sources"].as_object().into_iter().flatten() {
            command += &format!(" --source {namespace}={}", text(path));
        }
        if case["requireSources"] == true {
            command += " --require-sources";
        }
        let run = sandbox.run_on(&command, file_name(case));
        assert_eq!(run.codes(), strings(&case["codes"]), "{}", case["name"]);
    }
    let sandbox = Sandbox::new();
    sandbox.write_all("cases", &plain.iter().map(|case| input_bytes(&case["input"])).collect::<Vec<_>>());
    let run = sandbox.run("validate cases --jobs 8 --mmap always").exits(1);
    for (number, case) in plain.iter().enumerate() {
        let findings = run
            .of_type("finding")
            .into_iter()
            .filter(|finding| finding["file"] == format!("cases/{number:03}.json"));
        assert_eq!(
            findings.map(|finding| text(&finding["code"]).to_owned()).collect::<BTreeSet<_>>(),
            strings(&case["codes"]),
            "{}",
            case["name"]
        );
    }
}

/// The benchmarks run each stage after SCHEMA by itself. This shows that they get the stage they ask for.
#[test]
fn a_stage_alone_passes_until_it_is_the_one_that_fails() {
    let stages = [Stage::Semantic, Stage::Reference, Stage::Identity];
    for case in validation_cases().iter().filter(|case| !needs_own_run(case)) {
        let bytes = input_bytes(&case["input"]);
        let Some(failing) = stages.iter().position(|stage| case["stage"] == stage.as_str()) else { continue };
        if internals::direct_lane(&bytes, None).is_some() {
            internals::with_stages(&[bytes], |passes| {
                assert!(!passes(stages[failing]), "{}", case["name"]);
                if stages[failing] == Stage::Identity {
                    assert!(passes(Stage::Semantic) && passes(Stage::Reference), "{}", case["name"]);
                }
            });
        }
    }
}

fn expected_output(case: &Value) -> Option<String> {
    let expected =
        std::fs::read_to_string(project("conformance/merges").join(case["output"].as_str()?)).unwrap();
    let producer = |version| format!(r#""name":"sqllr-batch","version":"{version}""#);
    Some(expected.replace(&producer("0.1.0"), &producer(env!("CARGO_PKG_VERSION"))))
}

#[test]
fn merge_cases_in_the_library() {
    for case in merge_cases().iter().filter(|case| case["keepGoing"] != true && case["supersede"] != true) {
        let mut merger = Merger::new("sqllr-batch", env!("CARGO_PKG_VERSION"));
        if let Some(time) = case["createdAt"].as_str() {
            merger = merger.created_at(time).unwrap();
        }
        let refused: BTreeSet<String> = match merger.merge(&merge_inputs(case)) {
            Ok(merged) => {
                let ledger = merged.ledger.iter().map(|entry| {
                    json!({
                        "id": entry.id, "name": entry.name, "from": entry.from, "to": entry.to,
                        "input": entry.input,
                    })
                });
                assert_eq!(ledger.collect::<Vec<_>>(), list(&case["ledger"]), "{}", case["name"]);
                assert_eq!(
                    String::from_utf8(merged.document).ok(),
                    expected_output(case),
                    "{}",
                    case["name"]
                );
                BTreeSet::new()
            }
            Err(Refusal::InvalidInputs(inputs)) => {
                inputs.iter().flat_map(|each| codes(&each.verdict)).collect()
            }
            Err(Refusal::Conflicts(conflicts)) => {
                conflicts.iter().map(|each| each.code.to_string()).collect()
            }
            Err(Refusal::InvalidResult(_)) => [Code::MergeInvalidResult.to_string()].into(),
            Err(other) => panic!("{}: {other}", case["name"]),
        };
        assert_eq!(refused, strings(&case["codes"]), "{}", case["name"]);
    }
}

#[test]
fn merge_cases_in_the_command() {
    for case in merge_cases() {
        let sandbox = Sandbox::new();
        sandbox.write_all("in", &merge_inputs(&case));
        let mut command = "merge in --output out.json --jobs 3".to_owned();
        if let Some(time) = case["createdAt"].as_str() {
            command += &format!(" --created-at {time}");
        }
        if case["keepGoing"] == true {
            command += " --keep-going";
        }
        if case["supersede"] == true {
            command += " --supersede";
        }
        let run = sandbox.run(&command);
        let superseded: Vec<_> = list(&case["superseded"]).iter().map(|each| text(&each["id"])).collect();
        assert_eq!(run.members("superseded", "id"), superseded, "{}", case["name"]);
        let set_aside = list(&case["setAside"]).iter().map(|each| {
            let file = format!("in/{:03}.json", each["input"].as_u64().unwrap());
            json!({"type": "set-aside", "file": file, "code": each["code"]})
        });
        assert_eq!(
            run.of_type("set-aside").into_iter().cloned().collect::<Vec<_>>(),
            set_aside.collect::<Vec<_>>(),
            "{}",
            case["name"]
        );
        assert_eq!(
            std::fs::read_to_string(sandbox.path("out.json")).ok(),
            expected_output(&case),
            "{}",
            case["name"]
        );
        assert_eq!(run.of_type("ledger").len(), list(&case["ledger"]).len(), "{}", case["name"]);
        if case["output"].is_null() {
            assert_eq!(run.exits(1).codes(), strings(&case["codes"]), "{}", case["name"]);
        } else {
            run.exits(if list(&case["setAside"]).is_empty() { 0 } else { 3 });
        }
    }
}

fn vectors(kind: &str) -> Vec<Value> {
    list(&load(project(&format!("conformance/vectors/{kind}.json")))).to_vec()
}

#[test]
fn canonical_vectors() {
    for vector in vectors("canonical") {
        assert_eq!(
            internals::canonical(text(&vector["text"]).as_bytes()).unwrap(),
            text(&vector["canonical"])
        );
    }
}

#[test]
fn identity_vectors() {
    for vector in vectors("identities") {
        let document = parse(internals::fix_ids(base(text(&vector["base"])).to_string().as_bytes()).unwrap());
        let object = document
            .as_object()
            .unwrap()
            .values()
            .flat_map(list)
            .find(|object| object["ref"] == vector["ref"])
            .unwrap();
        assert_eq!(object["id"], vector["id"], "{}", vector["name"]);
    }
}

#[test]
fn key_vectors() {
    for vector in vectors("keys") {
        let mut document = base("empty");
        let segment = json!({"role": vector["role"], text(&vector["style"]): [vector["spelling"]]});
        document["endpoints"] = json!([{
            "ref": 0, "kind": "RELATION", "dialect": vector["dialect"], "instance": "", "bases": ["USAGE"],
            "name": [segment],
        }]);
        let fixed = internals::fix_ids(document.to_string().as_bytes()).unwrap();
        assert_eq!(parse(&fixed)["endpoints"][0]["name"][0]["key"], vector["key"], "{}", vector["name"]);
        assert!(
            !codes(&Validator::new().validate(&fixed)).contains("ID_SEGMENT_KEY_MISMATCH"),
            "{}",
            vector["name"]
        );
    }
}

/// An importer's codes come from other input than documents, so its own tests must name them.
#[test]
fn every_code_has_a_case() {
    let codes_of = |case: &Value| strings(&case["codes"]).into_iter().chain(strings(&case["warnings"]));
    let tested: BTreeSet<String> =
        validation_cases().iter().chain(&merge_cases()).flat_map(codes_of).collect();
    let mut import_tests = files_below(&project("tests/it/import"));
    import_tests.push(project("tests/it/encodings.rs"));
    let import_tests: String =
        import_tests.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    for &code in Code::ALL {
        // The conformance suite has no importer, so these codes have tests of their own.
        if code.stage() == Stage::Import {
            assert!(import_tests.contains(code.as_str()), "{code}");
        } else {
            assert!(tested.contains(code.as_str()), "{code}");
        }
    }
}

#[test]
fn keep_going_cases_in_the_library() {
    for case in merge_cases().iter().filter(|case| case["keepGoing"] == true && case["createdAt"].is_null()) {
        let inputs = merge_inputs(case);
        let merger = Merger::new("sqllr-batch", env!("CARGO_PKG_VERSION"));
        let outcome = merger.merge_with(&inputs, &sqllr_batch::MergeOptions::new().keep_going());
        let set_aside = outcome.report.set_aside.iter();
        let set_aside: Vec<_> =
            set_aside.map(|(input, code)| json!({"input": input, "code": code.as_str()})).collect();
        assert_eq!(
            (
                outcome.result.ok().map(|merged| String::from_utf8(merged.into_bytes()).unwrap()),
                &set_aside[..]
            ),
            (expected_output(case), list(&case["setAside"])),
            "{}",
            case["name"]
        );
    }
}
