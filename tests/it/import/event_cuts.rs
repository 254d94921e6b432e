//! However a history of events is cut into imports, the documents are those of one import.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};
use sqllr_batch::import::openlineage::{EventImporter, ImportState};

use crate::support::command::RUNS_FILE;
use crate::support::events::*;
use crate::support::*;

const DAY: u32 = 24;

/// An event, with its hour from the start of January.
type Timed = (u32, Value);

fn time(hour: u32) -> String {
    format!("2026-01-{:02}T{:02}:00:00Z", 1 + hour / DAY, hour % DAY)
}

fn any_dataset(rng: &mut Rng) -> Value {
    let symlink = |table: &str| json!({"symlinks": {"identifiers": [{"namespace": "hive://meta", "name": table, "type": "TABLE"}]}});
    match rng.u32(0..24) {
        0 => with_facets("s3://lake|orders", symlink("shop.orders")),
        1 if rng.u32(0..8) == 0 => with_facets("s3://lake|orders", symlink("shop.twin")),
        1..5 => dataset("s3://lake|orders"),
        5 => with_facets("a", json!({"schema": {"fields": [{"name": "x", "fields": [{"name": "y"}]}]}})),
        6 => with_facets("b", json!({"lifecycleStateChange": {"lifecycleStateChange": "DROP"}})),
        _ => dataset(
            rng.choice(["a", "b", "postgres://db|d.s.t", "postgresql://DB|D.S.T", "unknown://x|y"]).unwrap(),
        ),
    }
}

fn any_output(rng: &mut Rng) -> Value {
    let mut output = any_dataset(rng);
    let way = rng.choice(["DIRECT/IDENTITY", "INDIRECT/JOIN", "DIRECT/TRANSFORMATION/masked"]).unwrap();
    let source =
        field(rng.choice(["a", "s3://lake|orders"]).unwrap(), rng.choice(["id", "x.y"]).unwrap(), &[way]);
    match rng.u32(0..10) {
        0..3 => output["facets"]["columnLineage"] = json!({"fields": {"c": {"inputFields": [source]}}}),
        3 => output["facets"]["columnLineage"] = json!({"_deleted": true}),
        4 => {
            output["facets"]["lineage"] = json!({"inputs": [dataset("b"), {"type": "JOB", "name": "other"}]})
        }
        _ => {}
    }
    output
}

/// The events of one run. Each names the run's inputs or not, and its outputs or not.
fn any_run(rng: &mut Rng, job: &str, start: u32, datasets: &[Vec<Value>; 2]) -> Vec<Timed> {
    let is_streaming = job == "stream";
    let mut kinds = vec!["START"];
    kinds.extend(vec!["RUNNING"; rng.usize(0..if is_streaming { 12 } else { 2 })]);
    let ends: [&[&str]; 7] = [
        &["COMPLETE"],
        &["COMPLETE"],
        &["COMPLETE", "OTHER"],
        &["FAIL"],
        &["ABORT"],
        &["COMPLETE", "FAIL"],
        &[],
    ];
    kinds.extend(rng.choice(ends).unwrap());

    let run = format!("{job}#{}", rng.u64(..));
    let mut hour = start;
    let mut events = Vec::new();
    for kind in kinds {
        let mut event = event(kind, 1, &run, &[], &[]);
        event["eventTime"] = time(hour).into();
        for (member, listed) in ["inputs", "outputs"].into_iter().zip(datasets) {
            if rng.u32(0..10) < if kind == "RUNNING" { 1 } else { 6 } {
                event[member] = listed.clone().into();
            }
        }
        if is_streaming {
            event["job"]["facets"] = json!({"jobType": {"processingType": "STREAMING"}});
        }
        events.push((hour, event));
        hour += rng.u32(0..14);
    }
    events
}

/// Three weeks, in the order of time.
fn any_history(rng: &mut Rng, runs_of_a_job: usize) -> Vec<Timed> {
    let mut events = Vec::new();
    for (job, runs) in [("daily", runs_of_a_job), ("rare", 3), ("stream", 2)] {
        let mut datasets = Default::default();
        for number in 0..runs {
            if number == 0 || rng.u32(0..3) == 0 {
                let outputs = (0..rng.u32(1..3)).map(|_| any_output(rng)).collect();
                datasets = [vec![any_dataset(rng), any_dataset(rng)], outputs];
            }
            let start = 3 * rng.u32(0..7 * DAY);
            events.extend(any_run(rng, job, start, &datasets));
        }
    }
    for _ in 0..2 {
        let hour = rng.u32(0..21 * DAY);
        events.push((hour, json!({"eventTime": time(hour), "dataset": any_output(rng)})));
    }
    events.sort_by_key(|(hour, _)| *hour);
    events
}

/// Cuts anywhere. Each piece also reads up to `overlap` hours again.
fn any_cut<'e>(rng: &mut Rng, events: &'e [Timed], overlap: u32) -> Vec<&'e [Timed]> {
    let mut pieces = Vec::new();
    let mut start = 0;
    while start < events.len() {
        let end = events.len().min(start + rng.usize(1..=events.len() / 4));
        let since = events[start].0.saturating_sub(rng.u32(0..=overlap));
        let again =
            events[..start].iter().rev().take_while(|(hour, _)| overlap > 0 && *hour >= since).count();
        pieces.push(&events[start - again..end]);
        start = end;
    }
    pieces
}

fn text_of(events: &[Timed]) -> String {
    events.iter().map(|(_, event)| format!("{event}\n")).collect()
}

fn documents(state: &ImportState) -> BTreeMap<String, Vec<u8>> {
    state.documents().iter().map(|each| (each.file_name.clone(), each.as_ref().to_vec())).collect()
}

/// With `lifetime`, each import lets expire what is so many hours older than its last event.
fn import_all(pieces: &[&[Timed]], lifetime: Option<u32>) -> ImportState {
    let mut state = ImportState::new();
    for piece in pieces {
        let mut importer = EventImporter::new();
        if let Some(lifetime) = lifetime {
            importer = importer
                .expire_before(time(piece.last().unwrap().0.saturating_sub(lifetime)).parse().unwrap());
        }
        let before = documents(&state);
        let report = importer.import(&[text_of(piece)], &mut state).unwrap();
        assert_eq!([report.events.total(), report.events.rejected], [piece.len() as u64, 0]);

        let after = documents(&state);
        let gone: Vec<_> = before.keys().filter(|name| !after.contains_key(*name)).collect();
        assert_eq!(report.retired.iter().map(|each| &each.file_name).collect::<Vec<_>>(), gone);
        let new: Vec<_> = after.keys().filter(|name| !before.contains_key(*name)).cloned().collect();
        assert_eq!(report.added, new);
    }
    state
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SQLLR_HISTORIES").map_or(20, |count| count.parse().unwrap())
}

#[test]
fn any_cut_gives_the_documents_of_one_import() {
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        // With so many runs, some are forgotten on the way.
        let events = any_history(&mut rng, 30);
        let lifetime = (seed % 2 == 1).then(|| rng.u32(1..15 * DAY));
        let expected = documents(&import_all(&[&events], lifetime));
        assert!(lifetime.is_some() || expected.len() > 2);
        for overlap in [0, 3 * DAY] {
            let state = import_all(&any_cut(&mut rng, &events, overlap), lifetime);
            assert!(documents(&state) == expected, "seed {seed}, overlap {overlap}");
        }
    }
}

#[test]
fn the_events_of_recent_runs_may_come_in_any_order() {
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let mut events = any_history(&mut rng, 8);
        let expected = documents(&import_all(&[&events], None));
        events.extend_from_within(..events.len() / 2);
        rng.shuffle(&mut events);
        assert!(documents(&import_all(&any_cut(&mut rng, &events, 0), None)) == expected, "seed {seed}");
    }
}

#[test]
fn the_command_keeps_the_same_state_as_the_library() {
    let mut rng = Rng::with_seed(1);
    let events = any_history(&mut rng, 30);
    let pieces = any_cut(&mut rng, &events, DAY);
    let sandbox = Sandbox::new();
    for piece in &pieces {
        sandbox.pipe(text_of(piece).as_bytes(), "import openlineage - -o state").exits(0);
    }
    assert!(sandbox.snapshot("state") == documents(&import_all(&[&events], None)));
    assert_eq!(ImportState::RUNS_FILE_NAME, RUNS_FILE);
    assert!(sandbox.read(format!("state/{RUNS_FILE}")) == import_all(&pieces, None).runs().unwrap());
}
