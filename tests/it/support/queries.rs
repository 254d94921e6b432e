//! Small query logs, and their import.

use serde_json::json;

use super::command::Run;
use super::*;

pub const COLUMNS: &str = "--column query=sql --column session=who --column time=at --column database= --column schema= --column status=";

/// A session, a minute of the day, and a text. The session 0 is none.
pub type Row<'t> = (u32, u32, &'t str);

pub fn log(rows: &[Row<'_>]) -> String {
    let line = |&(session, minute, sql): &Row<'_>| {
        let at = format!("2026-01-01T{:02}:{:02}:00Z", minute / 60, minute % 60);
        format!("{}\n", json!({"who": (session > 0).then(|| session.to_string()), "at": at, "sql": sql}))
    };
    rows.iter().map(line).collect()
}

pub fn import(sandbox: &Sandbox, rows: &[Row<'_>], options: &str) -> Run {
    let dialect = if options.contains("--dialect") { "" } else { "--dialect postgres" };
    sandbox.write("log.ndjson", log(rows));
    sandbox.run(&format!("import queries log.ndjson -o state {dialect} {COLUMNS} {options}")).exits(0)
}

pub fn imported(rows: &[Row<'_>], options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    import(&sandbox, rows, options);
    sandbox
}

/// The edges between columns, without their kinds and roles.
pub fn pairs(sandbox: &Sandbox) -> Vec<String> {
    let mut pairs: Vec<_> =
        sandbox.edges().iter().map(|edge| Vec::from_iter(edge.split(' ').take(3)).join(" ")).collect();
    pairs.retain(|pair| pair.contains(':'));
    pairs.sort();
    pairs
}

pub fn documents(sandbox: &Sandbox) -> Vec<serde_json::Value> {
    sandbox
        .snapshot("state")
        .into_iter()
        .filter(|(name, _)| name.ends_with(".json"))
        .map(|(_, bytes)| parse(bytes))
        .collect()
}

/// Any two imports that together have the rows leave the directory of one, and so does a repeat of the first.
pub fn assert_cuts_do_not_matter(rows: &[Row<'_>], options: &str) {
    let whole = imported(rows, &format!("{options} --jobs 1")).full_snapshot("state");
    for cut in 1..rows.len() {
        let sandbox = imported(&rows[..cut], options);
        import(&sandbox, &rows[cut..], options);
        assert!(sandbox.full_snapshot("state") == whole, "cut at {cut}");
        for again in [&rows[cut - 1..=cut], &rows[..cut]] {
            let run = import(&sandbox, again, &format!("{options} --jobs 3"));
            assert_eq!(run.counts(["added", "replaced", "retired"]), [0; 3], "overlap at {cut}");
            assert!(sandbox.full_snapshot("state") == whole, "overlap at {cut}");
        }
    }
}

/// All files of the directory, also the hidden ones.
pub fn stored_text(sandbox: &Sandbox) -> String {
    String::from_utf8(sandbox.full_snapshot("state").into_values().flatten().collect()).unwrap()
}
