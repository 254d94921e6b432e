//! Runs the real binary in a directory of its own. Every record that it prints is held to the schema.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use serde_json::Value;

use super::{files_below, load, parse, project, text};

pub const BINARY: &str = env!("CARGO_BIN_EXE_sqllr-batch");

pub const RUNS_FILE: &str = ".keep-runs.sqllr-tmp";
pub const STAMP: &str = ".keep-stamp.sqllr-tmp";

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// Writes `directory/000.json` and so on.
    pub fn write_all(&self, directory: &str, documents: &[Vec<u8>]) -> &Self {
        for (number, bytes) in documents.iter().enumerate() {
            self.write(format!("{directory}/{number:03}.json"), bytes);
        }
        self
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The content of every file below `directory`, by its path from there, but for an import's own two.
    pub fn snapshot(&self, directory: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = self.full_snapshot(directory);
        files.retain(|name, _| !name.ends_with(RUNS_FILE) && !name.ends_with(STAMP));
        files
    }

    pub fn full_snapshot(&self, directory: &str) -> BTreeMap<String, Vec<u8>> {
        let root = self.path(directory);
        let name = |path: &Path| path.strip_prefix(&root).unwrap().to_string_lossy().into_owned();
        files_below(&root).iter().map(|path| (name(path), std::fs::read(path).unwrap())).collect()
    }

    /// `arguments` is cut at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env_remove("NO_COLOR");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs with one more argument, which may hold anything.
    pub fn run_on(&self, arguments: &str, last: impl AsRef<Path>) -> Run {
        self.command(arguments).arg(last.as_ref()).output().unwrap().into()
    }

    pub fn pipe(&self, input: &[u8], arguments: &str) -> Run {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|threads| {
            threads.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap().into()
        })
    }

    /// Runs a bash script with `sqllr-batch` on the path.
    pub fn shell(&self, script: &str) -> Run {
        let path =
            format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut bash = Command::new("bash");
        bash.args(["-c", script]).current_dir(self.0.path()).env("PATH", path).stdin(Stdio::null());
        bash.output().unwrap().into()
    }
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub records: Vec<Value>,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(!stderr.contains("panicked"), "{stderr}");
        let records: Vec<Value> =
            stdout.lines().filter(|line| line.starts_with("{\"type\":")).map(parse).collect();
        records.iter().for_each(check_record);
        Self { status: output.status.code(), stdout, stderr, records }
    }
}

/// The published schema is open to later additions, so this also checks that it lists what we write today.
fn check_record(record: &Value) {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| load(project("schemas/record.schema.json")));
    static VALIDATOR: LazyLock<jsonschema::Validator> =
        LazyLock::new(|| jsonschema::validator_for(&SCHEMA).unwrap());
    VALIDATOR.validate(record).unwrap_or_else(|error| panic!("{record}: {error}"));
    let listed = &SCHEMA["$defs"][text(&record["type"])]["properties"];
    for member in record.as_object().unwrap().keys().filter(|member| *member != "type") {
        assert!(listed.get(member).is_some(), "the schema lacks `{member}` of {record}");
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    /// Checks that standard output or standard error holds `words`.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no `{words}` in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn of_type(&self, kind: &str) -> Vec<&Value> {
        self.records.iter().filter(|record| record["type"] == kind).collect()
    }

    /// One member of each record of a type, as text.
    pub fn members(&self, kind: &str, member: &str) -> Vec<String> {
        self.of_type(kind)
            .iter()
            .map(|record| record[member].as_str().map_or_else(|| record[member].to_string(), str::to_owned))
            .collect()
    }

    pub fn codes(&self) -> BTreeSet<String> {
        self.members("finding", "code").into_iter().collect()
    }

    /// Members of the summary, which must be the last record.
    #[track_caller]
    pub fn counts<const N: usize>(&self, members: [&str; N]) -> [u64; N] {
        let summary =
            self.records.last().filter(|last| last["type"] == "summary").expect("a closing summary");
        members.map(|member| summary[member].as_u64().unwrap_or_else(|| panic!("no `{member}` in {summary}")))
    }

    pub fn without_timings(mut self) -> Vec<Value> {
        for record in &mut self.records {
            record.as_object_mut().unwrap().remove("milliseconds");
        }
        self.records
    }
}

/// Runs with a cap on memory and on processor time.
pub fn capped(sandbox: &Sandbox, command: &str) -> Run {
    capped_at(1500, sandbox, command)
}

pub fn capped_at(megabytes: usize, sandbox: &Sandbox, command: &str) -> Run {
    sandbox.shell(&format!("ulimit -d {megabytes}000 -t 120; sqllr-batch {command} --jobs 2 --quiet"))
}

/// Runs the reference implementation.
pub fn reference(arguments: &[&std::ffi::OsStr]) -> Output {
    let run = Command::new("python3").arg("-B").arg(project("conformance/run.py")).args(arguments).output();
    run.expect("python3 is needed for the reference implementation")
}
