//! The cases of `sql_cases.txt`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::*;

const CATALOG: &str =
    "CREATE TABLE a (id int, x int, y int); CREATE TABLE b (id int, z int); CREATE TABLE t (id int, v int);";

fn line_of(edge: &Value) -> String {
    let line = events::brief(edge).replace(" -> ", " > ").replace(" INDIRECT", "").replace(" DIRECT", "");
    if edge["proof"] == "INFERRED" { line + " ?" } else { line }
}

fn expanded(line: &str) -> Vec<String> {
    match line.split_once(" < ") {
        Some((target, sources)) => {
            sources.split(' ').map(|source| format!("{source} > {target} DEPENDS")).collect()
        }
        None => vec![line.to_owned()],
    }
}

#[test]
fn each_case_gives_its_edges_and_diagnostics() {
    let mut failures = Vec::new();
    for case in include_str!("sql_cases.txt").split("\n== ").skip(1) {
        let ((heading, rest), sandbox) = (case.split_once('\n').unwrap(), Sandbox::new());
        let ((sql, expected), setting) =
            (rest.split_once("\n--\n").unwrap(), heading.split(':').next().unwrap());
        let options = setting
            .strip_suffix(" bare")
            .map_or_else(|| format!("{setting} --catalog catalog.sql"), str::to_owned);
        sandbox
            .write("catalog.sql", CATALOG)
            .write("sql/case.sql", sql)
            .run(&format!("import sql sql --output state --dialect {options}"))
            .exits(0);
        sandbox.run("validate state --source sql=sql --require-sources").exits(0);

        let document = parse(sandbox.snapshot("state").into_values().next().unwrap());
        let codes =
            list(&document["diagnostics"]).iter().map(|diagnostic| text(&diagnostic["code"]).to_owned());
        let found: BTreeSet<String> =
            sandbox.run("export edges state").records.iter().map(line_of).chain(codes).collect();
        let expected: BTreeSet<String> = expected.lines().flat_map(expanded).collect();
        if found != expected {
            failures.push(format!(
                "{heading}\n  missing {:?}\n  extra {:?}\n  {}",
                &expected - &found,
                &found - &expected,
                document["diagnostics"]
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
