//! Events in every form of file, and bad events among good ones.

use serde_json::{Value, json};

use crate::support::events::*;
use crate::support::*;

/// Enough of them are read in several stretches.
fn events(count: usize) -> Vec<Value> {
    let padded = |number: usize| {
        let mut event =
            event("COMPLETE", 1 + number as u32 % 28, &format!("größe {}", number % 7), &["a"], &["t"]);
        event["run"]["facets"] = json!({"ratio": 1.5e300, "nothing": null, "note": "}\n{ \\\" ".repeat(300)});
        event
    };
    (0..count).map(padded).collect()
}

#[test]
fn every_form_of_file_gives_the_same_documents() {
    for events in [events(9), events(500)] {
        let expected = imported(&events).snapshot("state");
        let ndjson = lines(&events);
        let joined =
            |separator: &str| events.iter().map(Value::to_string).collect::<Vec<_>>().join(separator);
        let forms: [(&str, Vec<u8>); 9] = [
            ("array.json", format!("{:#}", json!(events)).into()),
            ("one-line.ndjson", json!(events).to_string().into()),
            ("array-of-lines.txt", format!("[\n{}\n]\n", joined(",\n")).into()),
            ("glued", joined("").into()),
            ("pretty.log", events.iter().map(|event| format!("{event:#}\n")).collect::<String>().into()),
            ("windows.json", format!("\u{feff}\r\n{}", joined("\r\n\r\n")).into()),
            ("wide.json", format!("\u{feff}{ndjson}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("wide-unmarked.jsonl", ndjson.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            ("packed.log.zst", zstd::encode_all(ndjson.as_bytes(), 1).unwrap()),
        ];
        for (name, bytes) in forms {
            let sandbox = Sandbox::new();
            let run = sandbox
                .write(format!("in/{name}"), bytes)
                .write("in/README.md", "[notes]")
                .run("import openlineage in --output state")
                .exits(0);
            assert_eq!(run.counts(["events", "otherFiles"]), [events.len() as u64, 1], "{name}");
            assert!(sandbox.snapshot("state") == expected, "{name}");
        }
    }
}

#[test]
fn a_bad_event_is_located_and_the_rest_go_on() {
    let good = lines(&events(300));
    let bad = [
        (r#"{"eventTime": "2026-01-01T00:00:00Z", "job": {"name"#, 1, "cut off"),
        (r#"{"eventTime": nope}"#, 16, "expected"),
        (r#"{"eventTime": "soon", "job": {"namespace": "a", "name": "b"}}"#, 1, "expected a time"),
        (r#"{"eventTime": "2026-01-01T00:00:00Z"}"#, 1, "neither `job` nor `dataset`"),
        (r#"{"eventTime": "2026-01-01T00:00:00Z", "job": 7}"#, 46, "expected a job"),
        ("INFO a line of a log", 1, "expected a JSON object"),
    ];
    for (line, column, words) in bad {
        let run = Sandbox::new()
            .pipe(format!("{good}{line}\n{good}").as_bytes(), "import openlineage - --output state")
            .exits(1)
            .says(words);
        let [finding] = run.of_type("finding")[..] else { panic!("{}", run.stdout) };
        assert_eq!(
            [&finding["code"], &finding["line"], &finding["column"]],
            [&json!("IMPORT_INVALID_EVENT"), &json!(301), &json!(column)],
            "{line}"
        );
        assert_eq!(run.counts(["events", "rejected"]), [601, 1]);
    }
}

/// The workers read such a file by ranges, and its lines are added up afterwards.
#[test]
fn a_large_file_gives_what_its_stream_gives_with_any_number_of_workers() {
    let mut text = String::new();
    let mut bad_lines = Vec::new();
    // Lines too long for the first search for a cut, for the second, and for a whole stretch.
    for (count, plan_bytes) in [(400, 0), (20, 60_000), (4, 300_000), (1, 1_200_000), (400, 0)] {
        let mut events = events(count);
        for event in &mut events {
            event["run"]["facets"]["plan"] = json!("x".repeat(plan_bytes));
        }
        text += &lines(&events);
        text += "  {\"eventTime\": nope}\n";
        bad_lines.push(json!([text.lines().count(), 18]));
    }
    assert!(text.len() > 4 << 20);
    let piped = Sandbox::new();
    piped.pipe(text.as_bytes(), "import openlineage - --output state").exits(1);

    for jobs in [1, 32] {
        let sandbox = Sandbox::new();
        sandbox.write("in/a.ndjson", &text).write("in/b.ndjson", &text);
        let run = sandbox.run(&format!("import openlineage in --output state --jobs {jobs}")).exits(1);
        let places: Vec<_> =
            run.of_type("finding").iter().map(|each| json!([each["line"], each["column"]])).collect();
        assert_eq!(places, [&bad_lines[..], &bad_lines[..]].concat());
        assert_eq!(run.counts(["events", "rejected", "bytes"]), [2 * 830, 2 * 5, 2 * text.len() as u64]);
        assert!(sandbox.snapshot("state") == piped.snapshot("state"));
    }
}

#[test]
fn a_column_counts_from_the_start_of_a_long_line() {
    let start = json!(events(400)).to_string().trim_end_matches(']').to_owned();
    let run = Sandbox::new()
        .pipe(format!("{start},{{}}]").as_bytes(), "import openlineage - --output state")
        .exits(1);
    assert_eq!(run.of_type("finding")[0]["column"], start.chars().count() + 2);
}

#[test]
fn an_array_that_is_cut_between_events_is_reported() {
    for count in [2, 400] {
        let cut = json!(events(count)).to_string().trim_end_matches(']').to_owned();
        Sandbox::new()
            .write("a.json", cut)
            .run("import openlineage a.json --output state")
            .exits(1)
            .says("no closing bracket");
    }
}

#[test]
fn an_event_of_25_megabytes_is_read() {
    let mut large = event("COMPLETE", 1, "job", &["a"], &["t"]);
    large["run"]["facets"] = json!({"plan": "x".repeat(25 << 20)});
    assert_eq!(imported(&[event("COMPLETE", 1, "small", &["b"], &["t"]), large]).edges().len(), 2);
}

#[test]
fn what_is_not_an_event_costs_no_event() {
    let good = event("COMPLETE", 1, "job", &["a"], &["t"]);
    for text in [
        json!([good, null, good]).to_string(),
        json!([good, "x", good]).to_string(),
        format!("exported at noon\n{:#}", json!([good, good])),
    ] {
        let run = Sandbox::new().pipe(text.as_bytes(), "import openlineage - --output state").exits(1);
        assert_eq!(run.counts(["used", "rejected"]), [2, 1], "{text}");
    }
}
