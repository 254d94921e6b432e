//! Answers on lineage that is large enough to be shared among workers, held to those of a plain sorted map.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::events::*;
use crate::support::*;

const COLUMNS: usize = 70;

/// The role of each edge, by the table and column of its source and of its target.
type Links = BTreeMap<[String; 4], &'static str>;

/// Each table is fed by two earlier ones. `variant` moves every seventh edge, and changes every fifth.
fn warehouse(tables: usize, variant: usize) -> (Sandbox, Links) {
    let mut links = Links::new();
    let job = |number: usize| {
        let target = format!("t{number}");
        let sources = [format!("t{}", number / 2), format!("t{}", number / 3)];
        let mut fields = json!({});
        for column in 0..COLUMNS {
            let source = &sources[column % 2];
            let from = format!("c{}", column + if column % 7 == 0 { variant } else { 0 });
            let to = format!("c{column}");
            let role = if variant > 0 && column % 5 == 0 { "AGGREGATION" } else { "IDENTITY" };
            fields[&to] = json!({"inputFields": [field(source, &from, &[&format!("DIRECT/{role}")])]});
            links.insert([source.clone(), from, target.clone(), to], role);
        }
        let mut event = complete(&[], &[with_facets(&target, json!({"columnLineage": {"fields": fields}}))]);
        event["job"]["name"] = format!("make {target}").into();
        event
    };
    let sandbox = imported(&(1..=tables).map(job).collect::<Vec<_>>());
    (sandbox, links)
}

/// Standard output as it is. Holding each of so many records to its schema would be slow.
fn printed(sandbox: &Sandbox, arguments: &str, status: i32) -> String {
    let output = sandbox.command(arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn link_of(edge: &Value) -> [String; 4] {
    ["source", "sourceColumn", "target", "targetColumn"].map(|member| text(&edge[member]).to_owned())
}

fn direct_edges(lines: &str) -> impl Iterator<Item = Value> {
    lines.lines().map(parse).filter(|record| record["kind"] == "DIRECT")
}

#[test]
fn many_edges_come_in_the_order_of_their_names_in_every_form() {
    // These are joined in more than one wave, and their merge is read in several parts.
    let (sandbox, links) = warehouse(200, 0);
    let lines = printed(&sandbox, "export edges state --jobs 1", 0);
    let edges: Vec<_> = direct_edges(&lines).collect();
    assert!(edges.iter().map(link_of).eq(links.keys().cloned()));
    assert!(edges.iter().all(|edge| edge["units"] == json!([format!("etl:make {}", text(&edge["target"]))])));

    sandbox.run("merge state -o all.json --quiet").exits(0);
    assert!(printed(&sandbox, "export edges all.json --jobs 32", 0) == lines);

    let table = printed(&sandbox, "export edges state --jobs 5 --format csv", 0);
    let rows = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap);
    let rows = rows.filter(|row| &row[0] == "DIRECT").map(|row| [5, 6, 9, 10].map(|at| row[at].to_owned()));
    assert!(rows.eq(links.into_keys()));
}

#[test]
fn many_events_come_in_the_order_of_their_jobs() {
    let (sandbox, links) = warehouse(20, 0);
    let mut jobs = Vec::new();
    let mut found = Vec::new();
    for event in printed(&sandbox, "export openlineage state --jobs 5", 0).lines().map(parse) {
        jobs.push(text(&event["job"]["name"]).to_owned());
        let output = &event["outputs"][0];
        for (column, feeds) in output["facets"]["columnLineage"]["fields"].as_object().unwrap() {
            for input in list(&feeds["inputFields"]) {
                let link = [text(&input["name"]), text(&input["field"]), text(&output["name"]), column];
                found.push(link.map(str::to_owned));
            }
        }
    }
    assert!(jobs.len() == 20 && jobs.is_sorted());
    found.sort();
    assert!(found.into_iter().eq(links.into_keys()));
}

#[test]
fn a_long_difference_is_that_of_two_sorted_maps() {
    let (earlier, old) = warehouse(100, 0);
    let (later, new) = warehouse(100, 1);
    let mut expected = Vec::new();
    let only_in = |one: &Links, other: &Links, change: &'static str| -> Vec<_> {
        one.keys().filter(|link| !other.contains_key(*link)).map(|link| (change, link.clone())).collect()
    };
    expected.extend(only_in(&old, &new, "removed"));
    let changed = new.iter().filter(|&(link, role)| old.get(link).is_some_and(|before| before != role));
    expected.extend(changed.map(|(link, _)| ("changed", link.clone())));
    expected.extend(only_in(&new, &old, "added"));

    std::fs::rename(earlier.path("state"), later.path("old")).unwrap();
    let edges: Vec<_> = direct_edges(&printed(&later, "diff old state --jobs 5", 1)).collect();
    assert!(edges.iter().map(|edge| (text(&edge["change"]), link_of(edge))).eq(expected));
    let changed: Vec<_> = edges.iter().filter(|edge| edge["change"] == "changed").collect();
    assert_eq!(changed.len(), 100 * 12);
    assert!(
        changed.iter().all(|edge| edge["oldRoles"][0] == "IDENTITY" && edge["roles"][0] == "AGGREGATION")
    );
}

#[test]
fn a_trace_of_a_large_graph_has_every_edge_that_it_reaches() {
    let (sandbox, links) = warehouse(60, 0);
    let lines = printed(&sandbox, "trace t0 state --direct-only --jobs 5", 0);
    let steps: Vec<_> = direct_edges(&lines).map(|edge| (edge["depth"].as_u64(), link_of(&edge))).collect();
    assert!(steps.is_sorted());
    let mut reached: Vec<_> = steps.into_iter().map(|(_, link)| link).collect();
    reached.sort();
    assert!(reached.into_iter().eq(links.into_keys()));
}
