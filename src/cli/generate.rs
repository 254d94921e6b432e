//! `sqllr-batch generate`.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::Status;
use super::options::{Global, cannot_write};
use crate::batch::publish::Output;
use crate::generate::Warehouse;
use crate::report::Summary;

/// Write a seeded, valid, warehouse-like set of documents
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sqllr-batch generate --output sample --documents 5000 --seed 7")]
pub(super) struct Arguments {
    /// The directory to write; a set that was generated there before is replaced
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How many documents to write
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    documents: u32,
    /// The same seed gives the same bytes, within one release
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// About how large a document is on average, from 2KB to 1MB
    #[arg(long, value_name = "SIZE", default_value = "20KB", value_parser = mean_size)]
    mean_size: usize,
}

fn mean_size(text: &str) -> Result<usize> {
    let size = parse_size::parse_size(text).ok().filter(|size| (2000..=1 << 20).contains(size));
    Ok(size.context("expected a size from 2KB to 1MB")? as usize)
}

fn is_generated(name: &OsStr) -> bool {
    let number = name.to_str().and_then(|name| name.strip_prefix("generated-")?.strip_suffix(".json"));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

pub(super) fn run(arguments: &Arguments, global: &Global) -> Result<Status> {
    let (warehouse, mut printer) =
        (Warehouse { seed: arguments.seed, mean_bytes: arguments.mean_size }, global.printer()?);
    let output = Output::directory(&arguments.output, is_generated)
        .with_context(|| cannot_write(&arguments.output))?;
    printer.progress.expect(u64::from(arguments.documents) * arguments.mean_size as u64);
    // The files are not synced one by one: the same command makes them again.
    let write = |number: u32| {
        let document = warehouse.document(number as usize);
        printer.progress.advance(arguments.mean_size as u64);
        output.write_entry(&format!("generated-{number:07}.json"), &document).map(|_| document.len() as u64)
    };
    let bytes: std::io::Result<u64> = (0..arguments.documents).into_par_iter().map(write).sum();
    let bytes = bytes
        .and_then(|bytes| output.commit().map(|()| bytes))
        .with_context(|| cannot_write(&arguments.output))?;
    printer.finish(Summary { valid: arguments.documents.into(), bytes, ..Summary::default() })?;
    Ok(Status::Clean)
}
