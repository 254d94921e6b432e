//! What fails a run, and findings in the formats of CI systems.

use serde_json::Value;

use crate::support::command::Run;
use crate::support::events::*;
use crate::support::*;

const HOSTILE_FILE: &str = "in/a b,c:%0A\n::error::é#.json";

fn sarif(run: &Run) -> Value {
    parse(&run.stdout)["runs"][0].clone()
}

fn with_bad_document() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(HOSTILE_FILE, "\n{\"é😀\": 1.5}");
    sandbox
}

/// Runs outside any workflow, whose workspace would change the paths.
fn run(sandbox: &Sandbox, arguments: &str) -> Run {
    sandbox.command(arguments).env_remove("GITHUB_WORKSPACE").output().unwrap().into()
}

#[test]
fn every_command_with_findings_places_them_in_both_formats() {
    let sandbox = with_bad_document();
    for command in [
        "validate in",
        "merge in -o out.json",
        "fmt in",
        "trace x in",
        "diff in in",
        "export edges in -o e.csv",
    ] {
        let log = sarif(&run(&sandbox, &format!("{command} --format sarif")).exits(1));
        let result = &log["results"][0];
        assert_eq!((text(&result["ruleId"]), text(&result["level"])), ("SCHEMA_NON_INTEGER_NUMBER", "error"));
        assert_eq!(log["tool"]["driver"]["rules"][0]["id"], result["ruleId"]);
        let place = &result["locations"][0]["physicalLocation"];
        assert_eq!(
            place["artifactLocation"]["uri"],
            "in/a%20b%2Cc%3A%250A%0A%3A%3Aerror%3A%3A%C3%A9%23.json"
        );
        assert_eq!([&place["region"]["startLine"], &place["region"]["startColumn"]], [2, 8], "{command}");

        let output = run(&sandbox, &format!("{command} --format github")).exits(1).stdout;
        let start = "::error file=in/a b%2Cc%3A%250A%0A%3A%3Aerror%3A%3Aé#.json,line=2,col=8,";
        assert!(!output.is_empty() && output.lines().all(|line| line.starts_with(start)), "{output}");
    }
    run(&sandbox, "export edges in --format sarif").exits(2).says("--output");
    run(&sandbox, "explain --format sarif").exits(2).says("no format sarif");
}

#[test]
fn a_run_that_fails_early_still_writes_a_log() {
    let log =
        sarif(&run(Sandbox::new().write("in.ndjson", ""), "validate in.ndjson --format sarif").exits(2));
    assert_eq!(log["invocations"][0]["executionSuccessful"], false);
    assert!(log["invocations"][0]["toolExecutionNotifications"].to_string().contains("no input"));
}

#[test]
fn a_log_has_no_more_results_than_github_takes() {
    let sandbox = Sandbox::new();
    let done = run(sandbox.write("in.ndjson", "1.5\n".repeat(25_003)), "validate in.ndjson --format sarif");
    assert_eq!(list(&sarif(&done.exits(1).says("leaves out 3;"))["results"]).len(), 25_000);
}

#[test]
fn paths_are_from_the_workspace() {
    let sandbox = Sandbox::new();
    sandbox.write("sub/bad.json", "{");
    let script = "export GITHUB_WORKSPACE=$PWD; cd sub; sqllr-batch validate ./bad.json --format github";
    sandbox.shell(script).exits(1).says("::error file=sub/bad.json,");
}

#[test]
fn names_are_no_commands_to_the_runner() {
    let sandbox = imported(&[event("COMPLETE", 1, "job", &["::error::x"], &["##[error]y"])]);
    let done = run(&sandbox, "trace ::error::x state --format github").exits(0).says("[error]y");
    assert_eq!(done.stdout, "");
    assert!(!done.stderr.contains("##[") && !done.stderr.lines().any(|line| line.trim().starts_with("::")));
}

#[test]
fn the_coverage_of_events_is_that_of_the_directory() {
    let sandbox = imported(&[event("START", 1, "open", &["a"], &["b"])]);
    let finished = [event("COMPLETE", 1, "done", &["a"], &["c"]), event("COMPLETE", 1, "idle", &[], &["d"])];
    let passed = sandbox.import(&finished, "--min-coverage 50%").exits(0);
    assert_eq!(passed.counts(["dataStatements", "completeDataStatements"]), [2, 1]);
    assert_eq!(passed.members("summary", "belowMinCoverage"), ["false"]);
    sandbox.import(&finished, "--min-coverage 50.01").exits(1).says("1 of 2 are complete (50%)");
    Sandbox::new().import(&finished[1..], "--min-coverage 1").exits(1).says("no statement moves data");
    Sandbox::new().import(&finished[1..], "--min-coverage 0").exits(0);
    for bad in ["101", "NaN", "half"] {
        sandbox.import(&[], &format!("--min-coverage {bad}")).exits(2).says("from 0 to 100");
    }
}

#[test]
fn mermaid_is_warned_of_above_500_edges() {
    for (edges, status) in [(500, 0), (501, 1)] {
        let names: Vec<_> = (0..edges).map(|number| dataset(&format!("t{number}"))).collect();
        let sandbox = imported(&[complete(&names, &[dataset("hub")])]);
        let command = "trace hub state --upstream --deny warnings --format";
        let done = sandbox.run(&format!("{command} mermaid")).exits(status);
        assert_eq!(done.stderr.contains("--tables or --depth"), status == 1);
        sandbox.run(&format!("{command} dot")).exits(0);
    }
}

#[test]
#[ignore = "needs the schema that SQLLR_SARIF_SCHEMA names"]
fn the_schema_of_sarif_accepts_our_logs() {
    let schema = load(std::env::var_os("SQLLR_SARIF_SCHEMA").expect("SQLLR_SARIF_SCHEMA names a file"));
    let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    let sandbox = with_bad_document();
    sandbox.write("q.sql", "CREATE VIEW v AS SELECT * FROM t; {{ [a](b) }} nonsense").write("none/x.txt", "");
    sandbox.run("generate -o good --documents 2").exits(0);
    let outside = format!("validate {}", project("package.json").display());
    let import = "import sql q.sql -o sql --dialect postgres --deny warnings --min-coverage 100";
    for command in
        ["validate in missing.json", "validate good", "validate none", "validate -", &outside, import]
    {
        if command == import && !cfg!(feature = "sql") {
            continue;
        }
        let mut log = parse(&run(&sandbox, &format!("{command} --format sarif")).stdout);
        validator.validate(&log).unwrap_or_else(|error| panic!("{command}: {error}"));
        log["runs"][0]["columnKind"] = "bytes".into();
        assert!(!validator.is_valid(&log));
    }
}

#[cfg(feature = "sql")]
mod sql {
    use serde_json::json;

    use super::*;

    #[test]
    fn warnings_and_coverage_fail_an_import_that_is_still_written() {
        let sandbox = Sandbox::new();
        let script =
            "GRANT SELECT ON t TO u; CREATE VIEW a AS SELECT x FROM t; CREATE VIEW b AS SELECT * FROM u;";
        sandbox.write("in/q.sql", script);
        let import = "import sql in -o state --dialect postgres";
        for format in ["human", "ndjson", "sarif", "github"] {
            run(&sandbox, &format!("{import} --format {format} --deny warnings"))
                .exits(1)
                .says(": 1 warning\n");
            run(&sandbox, &format!("{import} --format {format} --min-coverage 51")).exits(1).says("1 of 2");
            run(&sandbox, &format!("{import} --format {format} --min-coverage 50")).exits(0);
        }
        sandbox.run("validate state --deny warnings").exits(0);
    }

    #[test]
    fn a_finding_about_a_model_is_in_its_own_file() {
        let compiled = "\n\nwith a as (select 1)\n  select * from d.s.unknown\n";
        let cases = [
            (
                "{{ config(\n  x=1) }}\n{# a\nb #}\nwith a as (select 1)\nselect * from {{ ref('u') }}",
                "line=6,col=8,",
            ),
            ("\nwith a as (select 1)\n  select * from d.s.unknown\n", "line=3,col=10,"),
            ("with a as (select 1)\n\n{{ everything() }}\n", "line=3,title"),
            ("", "title"),
        ];
        let node = json!({
            "resource_type": "model", "package_name": "shop", "name": "m", "relation_name": "d.s.m",
            "compiled_code": compiled, "compiled_path": "target/m.sql", "original_file_path": "models\\m.sql",
        });
        let metadata = json!({"adapter_type": "postgres", "project_name": "shop"});
        let manifest = json!({"metadata": metadata, "nodes": {"model.shop.m": node}}).to_string();
        for (source, place) in cases {
            let sandbox = Sandbox::new();
            sandbox.write("shop/target/manifest.json", &manifest).write("shop/dbt_project.yml", "");
            sandbox.write("shop/models/m.sql", source);
            run(&sandbox, "import dbt shop/target/manifest.json -o state --format github")
                .exits(0)
                .says(&format!("::warning file=shop/models/m.sql,{place}"))
                .says("(compiled: target/m.sql:4:10)");
        }
    }

    #[test]
    fn the_steps_of_the_documented_workflow_work() {
        let page = std::fs::read_to_string(project("docs/pull-requests.md")).unwrap();
        let steps: Vec<String> = (page.split("run: |\n").skip(1))
            .map(|rest| rest.lines().take_while(|line| line.starts_with(&" ".repeat(10))))
            .map(|lines| lines.collect::<Vec<_>>().join("\n"))
            .collect();
        let sandbox = Sandbox::new();
        let commit = "git add . && git -c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm x";
        let edit = "sed -i 's/lower(email) AS email, //' warehouse/staging/customers.sql
            echo 'CREATE VIEW v AS SELECT * FROM u' > warehouse/v.sql";
        let examples = project("examples");
        let setup =
            format!("cp -R '{}' repo; cd repo; git init -q; {commit}; {edit}; {commit}", examples.display());
        sandbox.shell(&format!("set -e; mkdir temp; {setup}")).exits(0);
        let runner = "set -e; export RUNNER_TEMP=$PWD/temp GITHUB_STEP_SUMMARY=$PWD/summary GITHUB_WORKSPACE=$PWD/repo";
        let runs: Vec<_> =
            steps.iter().map(|step| sandbox.shell(&format!("{runner}; cd repo\n{step}"))).collect();
        let [base, head, compare] = runs.try_into().unwrap();
        base.exits(0);
        head.exits(1).says("::warning file=warehouse/v.sql,line=1,").says("--min-coverage 95 is not met");
        compare.exits(0);
        assert!(String::from_utf8(sandbox.read("summary")).unwrap().contains("- **Removed:** `email`"));
    }
}
