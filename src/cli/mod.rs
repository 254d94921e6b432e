//! The command line: flags, rendering and exit codes. Each command has a file with its arguments and its `run`.
//!
//! It uses only what the library makes public. `tests/client.rs` compiles it outside the crate to prove that.

mod diff;
mod evidence;
mod explain;
mod export;
mod fmt;
mod generate;
mod import;
mod manual;
mod merge;
mod options;
mod process;
mod report;
mod trace;
mod unused;
mod validate;

use std::io;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};
use sqllr_batch::export::printable;
use sqllr_batch::jobs::{self, Status};

const EPILOGUE: &str = "\
Examples:
  sqllr-batch import openlineage events --output lineage
  sqllr-batch validate './lineage/**/*.json' --jobs 32
  sqllr-batch merge lineage --output warehouse.json

Exit codes:
  0  all is well
  1  error findings, a refused merge, a difference, or an unmet --deny or --min-coverage
  2  the job could not be done: usage, an unreadable input, a failed write
  3  `merge --keep-going` wrote its output and set inputs aside";

/// Validate and merge large sets of SQL-LR lineage documents
#[derive(Parser)]
#[command(name = "sqllr-batch", version, after_help = EPILOGUE, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: options::Global,
}

#[derive(Subcommand)]
enum Command {
    Validate(validate::Arguments),
    Merge(merge::Arguments),
    #[command(subcommand)]
    Import(import::Arguments),
    #[command(subcommand)]
    Export(export::Arguments),
    Trace(trace::Arguments),
    Diff(diff::Arguments),
    Unused(unused::Arguments),
    Fmt(fmt::Arguments),
    Explain(explain::Arguments),
    Generate(generate::Arguments),
    /// Print a script that completes commands and flags in a shell
    #[command(
        after_help = "Example:\n  sqllr-batch completions bash > ~/.local/share/bash-completion/completions/sqllr-batch"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Example:\n  sqllr-batch man > ~/.local/share/man/man1/sqllr-batch.1")]
    Man,
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let status = match Arguments::try_parse() {
        Ok(arguments) => run_and_judge(arguments),
        Err(usage) if usage.print().is_ok() && !usage.use_stderr() => Status::Clean,
        Err(_) => Status::Failed,
    };
    ExitCode::from(exit_code(status))
}

fn exit_code(status: Status) -> u8 {
    match status {
        Status::Clean => 0,
        Status::Findings => 1,
        Status::SetAside => 3,
        _ => 2,
    }
}

/// Says so if a job found nothing to work on. `sought` is such as "document".
fn requiring(sought: &str, status: Status) -> Result<Status> {
    ensure!(status != Status::NoInput, "there is no input: the files hold no {sought}");
    Ok(status)
}

fn run_and_judge(Arguments { command, mut global }: Arguments) -> Status {
    let has_findings = !matches!(
        command,
        Command::Explain(_) | Command::Generate(_) | Command::Completions { .. } | Command::Man
    );
    if has_findings {
        global.open_gate();
    }
    let status = match run(command, &global) {
        Ok(status) => global.judge_warnings(status),
        Err(error) => complain(&error, &global.gate),
    };
    match global.gate.close(status < Status::Failed) {
        Ok(()) => status,
        Err(error) => complain(&error.into(), &global.gate),
    }
}

fn run(command: Command, global: &options::Global) -> Result<Status> {
    process::exit_on_interruption(exit_code(Status::Failed))?;
    process::allow_memory_maps();
    process::start_workers(global.jobs)?;
    match command {
        Command::Unused(arguments) => unused::run(arguments, global),
        Command::Validate(arguments) => validate::run(arguments, global),
        Command::Merge(arguments) => merge::run(arguments, global),
        Command::Import(arguments) => import::run(arguments, global),
        Command::Export(arguments) => export::run(arguments, global),
        Command::Trace(arguments) => trace::run(arguments, global),
        Command::Diff(arguments) => diff::run(arguments, global),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man_page(),
        Command::Fmt(arguments) => fmt::run(arguments, global),
        Command::Generate(arguments) => generate::run(&arguments, global),
        Command::Explain(arguments) => explain::run(&arguments, global),
    }
}

/// An error with lines of its own below it.
#[derive(Debug)]
struct WithList {
    message: String,
    items: Vec<String>,
}

impl std::fmt::Display for WithList {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for WithList {}

fn complain(error: &anyhow::Error, gate: &report::Gate) -> Status {
    let io_error =
        error.downcast_ref::<io::Error>().or_else(|| error.downcast_ref::<jobs::Error>()?.io_error());
    // Whoever closed the pipe wants no more, but a run that was cut short must not read as a pass.
    if io_error.is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        gate.object(&format!("{error:#}"));
    }
    for item in error.downcast_ref::<WithList>().into_iter().flat_map(|list| &list.items) {
        _ = gate.write_to_stderr(format!("  {}\n", printable(item)).as_bytes());
    }
    Status::Failed
}
