//! Builds OpenLineage events, and reads back the edges that they gave.

use serde_json::{Value, json};

use super::command::Run;
use super::{Sandbox, list, text};

/// `namespace|name`, or a name in the namespace `ns`.
pub fn dataset(names: &str) -> Value {
    let (namespace, name) = names.split_once('|').unwrap_or(("ns", names));
    json!({"namespace": namespace, "name": name})
}

pub fn with_facets(names: &str, facets: Value) -> Value {
    let mut dataset = dataset(names);
    dataset["facets"] = facets;
    dataset
}

/// A dataset with one symlink of the type `kind`.
pub fn linked(from: &str, to: &str, kind: &str) -> Value {
    let mut link = dataset(to);
    link["type"] = kind.into();
    with_facets(from, json!({"symlinks": {"identifiers": [link]}}))
}

/// A reference to a field, with transformations written as `TYPE/SUBTYPE` or `TYPE/SUBTYPE/masked`.
pub fn field(names: &str, field: &str, ways: &[&str]) -> Value {
    let mut input = dataset(names);
    input["field"] = field.into();
    let way = |way: &&str| {
        let mut words = way.split('/');
        json!({"type": words.next(), "subtype": words.next(), "masking": way.ends_with("/masked")})
    };
    input["transformations"] = ways.iter().map(way).collect();
    input
}

/// An event on a day of January 2026. `run` is `job` or `job#id`; without an id, each day has its own run.
pub fn event(kind: &str, day: u32, run: &str, inputs: &[&str], outputs: &[&str]) -> Value {
    let id_of_the_day = format!("day {day}");
    let (job, id) = run.split_once('#').unwrap_or((run, &id_of_the_day));
    let datasets = |all: &[&str]| all.iter().map(|names| dataset(names)).collect::<Value>();
    json!({
        "eventType": kind, "eventTime": format!("2026-01-{day:02}T02:00:00Z"), "run": {"runId": id},
        "job": {"namespace": "etl", "name": job}, "inputs": datasets(inputs), "outputs": datasets(outputs),
    })
}

/// A complete run of the job `job` on the first day.
pub fn complete(inputs: &[Value], outputs: &[Value]) -> Value {
    let mut event = event("COMPLETE", 1, "job", &[], &[]);
    event["inputs"] = inputs.into();
    event["outputs"] = outputs.into();
    event
}

pub fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n")).collect()
}

/// `source:column -> target:column KIND ROLE…`, without what is absent or unspecified.
pub fn brief(edge: &Value) -> String {
    let end = |side: &str| match edge[format!("{side}Column")].as_str() {
        Some(column) => format!("{}:{column}", text(&edge[side])),
        None => text(&edge[side]).to_owned(),
    };
    let mut words = vec![text(&edge["kind"])];
    words.extend(list(&edge["roles"]).iter().map(text).filter(|role| *role != "UNSPECIFIED"));
    if edge.get("masking").is_some() {
        words.push("masked");
    }
    format!("{} -> {} {}", end("source"), end("target"), words.join(" "))
}

impl Run {
    pub fn edges(&self) -> Vec<String> {
        self.of_type("edge").into_iter().map(brief).collect()
    }
}

impl Sandbox {
    /// Imports into `state`.
    pub fn import(&self, events: &[Value], options: &str) -> Run {
        self.pipe(lines(events).as_bytes(), &format!("import openlineage - --output state {options}"))
    }

    pub fn edges(&self) -> Vec<String> {
        self.run("export edges state").exits(0).edges()
    }
}

pub fn imported(events: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.import(events, "").exits(0);
    sandbox
}
