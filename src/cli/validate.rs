//! `sqllr-batch validate`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::options::{Global, InputArguments, ValidatorArguments, read_whole};
use super::{Status, tally};
use crate::batch::display;
use crate::batch::pieces::Origin;
use crate::schema::Schema;
use crate::validate;

/// Check documents in four stages: SCHEMA, SEMANTIC, REFERENCE, IDENTITY
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sqllr-batch validate './lineage/**/*.json' --jobs 32
  sqllr-batch validate lineage --source repo=. --require-sources
  zcat night.ndjson.gz | sqllr-batch validate -")]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: InputArguments,
    #[command(flatten)]
    validator: ValidatorArguments,
    /// Run the strict reader and this JSON Schema, and nothing else
    #[arg(long, value_name = "FILE", conflicts_with_all = ["source", "require_sources"])]
    schema: Option<PathBuf>,
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    let (validator, max_findings) =
        (arguments.validator.validator()?, arguments.validator.max_findings.get());
    let schema = arguments.schema.as_deref().map(load_schema).transpose()?;
    let (inputs, mut printer) = (arguments.inputs.resolve()?, global.printer()?);
    let check = |_: Origin<'_>, bytes: &[u8]| match &schema {
        Some(schema) => (validate::schema::only(schema, bytes, max_findings), None),
        None => (validator.validate(bytes), None),
    };
    let tally = tally::over_documents(&inputs, &mut printer, check, |(), _| Ok(()))?;
    let mut summary = tally.summary();
    summary.set("uncheckedSources", tally.unchecked_sources);
    printer.finish(summary)?;
    tally.ensure_some_input()?;
    Ok(tally.status)
}

fn load_schema(path: &Path) -> Result<Schema> {
    let schema = read_whole(path).and_then(|bytes| Ok(Schema::compile(&bytes)?));
    schema.with_context(|| format!("cannot use the schema {}", display(path)))
}
