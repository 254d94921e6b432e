//! Merging tonight's documents into yesterday's result. The conformance suite has the single rules.

use fastrand::Rng;
use serde_json::json;
use sqllr_batch::MergeOptions;

use crate::support::command::reference;
use crate::support::*;

/// One to three documents with explain graphs, annotations and scoped relations, merged into one.
fn some_revisions(rng: &mut Rng) -> Option<Vec<u8>> {
    let mut revision = |_| {
        let mut document = cases::base(rng.choice(["flow", "graph", "scoped", "job"]).unwrap());
        document["units"][0]["name"] = json!(rng.choice(["a", "b"]));
        document["units"][0]["revision"] = json!(rng.u8(..4).to_string());
        sqllr_batch::internals::fix_ids(document.to_string().as_bytes()).unwrap()
    };
    let documents: Vec<_> = (0..3).map(&mut revision).collect();
    merger().merge(&documents[..rng.usize(1..=3)]).ok().map(|merged| merged.document)
}

#[test]
fn python_and_rust_supersede_to_the_same_bytes() {
    let mut rng = Rng::with_seed(15);
    let options = MergeOptions::new().supersede().keep_going();
    let mut outdated = 0;
    for _ in 0..20 {
        let inputs: Vec<_> = std::iter::repeat_with(|| some_revisions(&mut rng)).flatten().take(3).collect();
        let sandbox = Sandbox::new();
        let files = files_below(&sandbox.write_all("in", &inputs).path("in"));
        let flags = ["merge", "--supersede", "--keep-going"].map(AsRef::as_ref);
        let arguments: Vec<_> = flags.into_iter().chain(files.iter().map(|file| file.as_os_str())).collect();
        let expected = reference(&arguments);
        assert!(expected.stderr.is_empty());

        let outcome = merger().merge_with(&inputs, &options);
        outdated += outcome.report.outdated.len();
        let Ok(whole) = outcome.result else {
            assert_eq!(expected.status.code(), Some(1));
            continue;
        };
        assert_eq!(String::from_utf8_lossy(whole.as_bytes()), String::from_utf8_lossy(&expected.stdout));
        let parts = merger().merge_into_parts(&inputs, 3000, &options).result.unwrap();
        let rejoined = merger().merge(&parts).unwrap().document;
        assert_eq!(content::section_sizes(&rejoined), content::section_sizes(whole.as_bytes()));
    }
    assert!(outdated > 20, "only {outdated} units were superseded");
}

#[cfg(feature = "sql")]
#[test]
fn yesterday_with_tonight_asserts_what_tonight_does() {
    let sandbox = Sandbox::new();
    let import = || sandbox.run("import sql sql --output lineage --dialect postgres").exits(0);
    sandbox.write("sql/raw.sql", "CREATE TABLE raw (a int, b int, c int)");
    sandbox.write("sql/mart.sql", "CREATE TABLE mart AS SELECT a, b, z FROM raw JOIN gone USING (c)");
    sandbox.write("sql/top.sql", "CREATE VIEW top AS SELECT a FROM mart");
    import();
    sandbox.run("merge lineage --output yesterday.json").exits(0);
    sandbox.write("sql/mart.sql", "CREATE VIEW mart AS SELECT a FROM raw");
    import();
    sandbox.run("merge lineage --output tonight.json").exits(0);

    let run = sandbox.run("merge yesterday.json lineage --output both.json --supersede --quiet").exits(0);
    assert!(run.members("superseded", "name").contains(&"mart.sql".to_owned()));
    assert_eq!(run.counts(["supersededUnits"]), [run.of_type("superseded").len() as u64]);
    assert_eq!(
        content::assertions(&sandbox.read("both.json")),
        content::assertions(&sandbox.read("tonight.json"))
    );
}

#[test]
fn a_conflict_among_many_files_has_short_records_that_name_them_all() {
    let table = |kind| {
        cases::edited("table", &[("/endpoints/0/kind", json!(kind)), ("/endpoints/0/bases", json!(["DDL"]))])
    };
    let mut inputs = vec![table("TABLE"); 299];
    inputs.push(table("VIEW"));
    let sandbox = Sandbox::new();
    let run = sandbox.write_all("in", &inputs).run("merge in --output out.json").exits(1);
    let [finding] = run.of_type("finding")[..] else { panic!("expected one finding") };
    assert!(finding.to_string().len() < 1000 && text(&finding["message"]).contains("VIEW in in/299.json"));
    assert_eq!(finding["omittedFiles"], 280);
    let mut named = strings(&finding["files"]);
    named.extend(run.members("conflicting", "file"));
    assert_eq!(named, (0..300).map(|number| format!("in/{number:03}.json")).collect());
}
