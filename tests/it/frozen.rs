//! What format 0.1 has stored keeps working. If a test here fails, mend the code and never the files.

use crate::support::content::{Assertions, assertions};
use crate::support::*;

fn with_frozen_files() -> Sandbox {
    with_folder("tests/frozen/0.1")
}

fn with_folder(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("cp -R '{}'/. .", project(folder).display())).exits(0);
    sandbox
}

#[test]
fn stored_documents_validate_and_merge_to_the_same_content() {
    let sandbox = with_frozen_files();
    sandbox.run("validate documents state merged.json parts --require-sources").exits(0);
    sandbox.run("fmt documents state merged.json parts --check --fix-ids").exits(0);
    for inputs in ["documents state", "parts", "merged.json documents"] {
        sandbox.run(&format!("merge {inputs} -o again.json")).exits(0);
        assert_eq!(
            assertions(&sandbox.read("again.json")),
            assertions(&sandbox.read("merged.json")),
            "{inputs}"
        );
    }
}

/// All that a document asserts, but for the producer's spellings, which the stored ones do not have.
fn without_spellings(bytes: &[u8]) -> Assertions {
    let keys = ["\"openlineage.name\"", "\"openlineage.listedAs\"", "\"openlineage.field\""];
    let mut all = assertions(bytes);
    all.retain(|assertion, _| !keys.iter().any(|key| assertion.contains(key)));
    all
}

#[test]
fn a_stored_directory_imports_onward_with_the_same_names_and_ids() {
    let sandbox = with_frozen_files();
    let content = |directory| {
        sandbox
            .snapshot(directory)
            .into_iter()
            .map(|(name, bytes)| (name, without_spellings(&bytes)))
            .collect::<Vec<_>>()
    };
    let stored = content("state");
    let events = String::from_utf8(sandbox.read("events.ndjson")).unwrap();
    sandbox.run("import openlineage events.ndjson -o fresh").exits(0);
    assert_eq!(content("fresh"), stored);

    sandbox.write("later.ndjson", events.replace("Time\":\"2026-01-", "Time\":\"2026-03-"));
    let run = sandbox.run("import openlineage later.ndjson -o state").exits(0);
    assert_eq!(run.counts(["added", "replaced", "retired"]), [0, stored.len() as u64, 0]);
    assert_eq!(content("state"), stored);
}

/// A later analyser may write other units, but under the same names, and they merge with the stored ones.
#[cfg(feature = "sql")]
#[test]
fn stored_sql_and_dbt_imports_go_on_under_the_same_names() {
    let sandbox = with_frozen_files();
    sandbox.shell("cp -R analysed/state onward").exits(0);
    for (import, documents) in [
        ("sql analysed/warehouse --dialect postgres --catalog analysed/schema.sql", 4),
        ("dbt analysed/manifest.json", 2),
    ] {
        let run = sandbox.run(&format!("import {import} -o onward")).exits(0);
        assert_eq!(run.counts(["documents", "added", "retired"]), [documents, 0, 0], "{import}");
    }
    sandbox.run("merge analysed/state onward -o both.json --source warehouse=analysed/warehouse").exits(0);
    assert_eq!(sandbox.run("diff analysed/state onward").exits(0).counts(["added", "removed"]), [0, 0]);
}

/// Each job's name tells what the corrections do to it: its output is `renamed`, its lineage is `changed`, or
/// all is `kept`.
#[test]
fn documents_under_wrong_names_are_retired_and_the_others_keep_their_ids() {
    let sandbox = with_folder("tests/frozen/0.1-names");
    let documents = |directory| {
        let mut files = sandbox.snapshot(directory);
        files.retain(|name, _| name.starts_with("ol-"));
        files
    };
    let stored = documents("state");
    let events = String::from_utf8(sandbox.read("events.ndjson")).unwrap();
    sandbox.write("later.ndjson", events.replace("2026-01-", "2026-03-"));

    for (input, directory) in [("events.ndjson", "same"), ("later.ndjson", "later")] {
        sandbox.shell(&format!("cp -R state {directory}")).exits(0);
        let run = sandbox.run(&format!("import openlineage {input} -o {directory}")).exits(0);
        assert_eq!(run.members("retired", "reason"), ["renamed"; 9]);
        sandbox.run(&format!("import openlineage {input} -o fresh-{directory}")).exits(0);
        let onward = documents(directory);
        assert_eq!(onward.len(), stored.len());
        assert_eq!(
            onward,
            sandbox
                .snapshot(&format!("fresh-{directory}"))
                .into_iter()
                .filter(|(name, _)| name.starts_with("ol-"))
                .collect()
        );

        let unit = |bytes: &Vec<u8>| parse(bytes.clone())["units"][0]["id"].as_str().unwrap().to_owned();
        for (name, bytes) in &stored {
            assert_eq!(onward.contains_key(name), !name.starts_with("ol-renamed"), "{name}");
            let has_its_unit = onward.values().any(|new| unit(new) == unit(bytes));
            assert_eq!(has_its_unit, name.starts_with("ol-kept"), "{name}");
        }
        // A unit with other content than before would be a conflict.
        sandbox.run(&format!("merge state {directory} -o both.json")).exits(0);
    }
}
