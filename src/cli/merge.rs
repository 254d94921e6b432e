//! `sqllr-batch merge`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use sqllr_batch::jobs::{Merge, Status};
use sqllr_batch::{Document, MergeOptions, Merger};

use super::options::{Global, InputArguments, ValidatorArguments};
use super::{process, requiring};

/// Merge valid documents into one, by identity
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sqllr-batch merge lineage --output warehouse.json
  sqllr-batch merge lineage --output parts --split-size 16MB --keep-going
  sqllr-batch merge yesterday.json lineage --output today.json --supersede")]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: InputArguments,
    /// The file to write, or with --split-size the directory; it is replaced whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The header's createdAt, such as 2026-01-31T02:00:00Z, or `latest` for the latest of the inputs [default: none]
    #[arg(long, value_name = "TIME", value_parser = utc_time)]
    created_at: Option<String>,
    /// Set invalid and conflicting inputs aside, and merge the rest
    #[arg(long)]
    keep_going: bool,
    /// Keep only the revision of a named unit that is in the latest input; give the inputs oldest first
    #[arg(long)]
    supersede: bool,
    /// Write parts of at most this size, such as 16MB or 1GiB; a larger unit gets a part to itself
    #[arg(long, value_name = "SIZE", value_parser = part_size)]
    split_size: Option<u64>,
    #[command(flatten)]
    validator: ValidatorArguments,
}

/// The word that `--created-at` takes in place of a time.
const LATEST: &str = "latest";

fn default_merger() -> Merger {
    Merger::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
}

/// A time that a header can hold stays as it was typed. One in another zone is converted.
fn utc_time(text: &str) -> Result<String> {
    if text == LATEST {
        return Ok(text.to_owned());
    }
    let fits_header = |time: &String| default_merger().created_at(time).is_ok();
    let converted = text.parse().ok().map(|time: jiff::Timestamp| time.to_string());
    let mut candidates = std::iter::once(text.to_owned()).chain(converted);
    candidates
        .find(fits_header)
        .context("expected a time with a zone, such as 2026-01-31T02:00:00Z, or `latest`")
}

fn part_size(text: &str) -> Result<u64> {
    let size = parse_size::parse_size(text).ok().filter(|size| (1..=Document::MAX_BYTES).contains(size));
    size.with_context(|| {
        format!("expected a size such as 16MB, of at most {} GiB", Document::MAX_BYTES >> 30)
    })
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    let mut merger = default_merger().validator(arguments.validator.validator()?);
    match arguments.created_at.as_deref() {
        Some(LATEST) => merger = merger.created_at_latest(),
        Some(time) => merger = merger.created_at(time)?,
        None => {}
    }
    ensure!(arguments.output != *"-", "--output needs a file: standard output carries the records");
    let mut options = MergeOptions::new();
    if arguments.keep_going {
        options = options.keep_going();
    }
    if arguments.supersede {
        options = options.supersede();
    }
    let mut job =
        Merge::new(arguments.inputs.into_inputs()?, arguments.output).merger(merger).options(options);
    if let Some(bytes) = arguments.split_size {
        process::free_large_blocks_at_once();
        job = job.split_size(bytes);
    }
    let mut printer = global.sink()?;
    let summary = job.run(&mut printer)?;
    printer.finish(&summary)?;
    requiring("document", summary.totals.status)
}
