//! `sqllr-batch fmt`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Status;
use super::options::{Global, InputArguments, cannot_write};
use super::tally::Tally;
use crate::batch::discover::{Found, holds_json, is_bundle};
use crate::batch::lines::documents_of;
use crate::batch::pieces::Origin;
use crate::batch::publish::Output;
use crate::batch::{display, pipeline, read, unreadable};
use crate::finding::Finding;
use crate::json::encoding;
use crate::reformat::{Options, reformat};
use crate::registry::codes::Code;
use crate::report::{Record, Style};

/// Rewrite documents in canonical form, without changing what they say
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sqllr-batch fmt lineage --check
  sqllr-batch fmt draft.json --fix-ids --pretty")]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: InputArguments,
    /// Change nothing; list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
    /// Indent the documents, except in files of one document a line
    #[arg(long)]
    pretty: bool,
    /// Compute every key and id anew, also where it is missing
    #[arg(long)]
    fix_ids: bool,
}

#[derive(Default)]
struct Outcome {
    tallies: Vec<Tally>,
    /// The file and its new content, if that differs and every document in it could be rewritten.
    change: Option<(PathBuf, Vec<u8>)>,
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    let options = Options { is_pretty: arguments.pretty, fixes_ids: arguments.fix_ids };
    let (inputs, mut printer) = (arguments.inputs.resolve()?, global.printer()?);
    let (style, mut total, mut changed) = (printer.style, Tally::default(), 0);
    let work = |found| {
        let (path, outcome) = match found {
            Found::Other => return Outcome::default(),
            Found::Problem(path, finding) => (path, Err(finding)),
            Found::Stream(path) => {
                (path, Err(unreadable("`fmt` rewrites regular files, so save the stream to one first")))
            }
            Found::File { path, size } => {
                let outcome =
                    read::with_file(&path, size, inputs.mmap, |bytes| rewrite(&path, bytes, options, style));
                (path, outcome.flatten())
            }
        };
        let origin = Origin::file(&path);
        outcome.unwrap_or_else(|finding| Outcome {
            tallies: vec![Tally::of(style, origin, None, &finding.into())],
            change: None,
        })
    };
    let weighed = inputs.found(holds_json).map(|found| {
        let weight = found.size();
        (found, weight)
    });
    pipeline::in_order(weighed, work, |Outcome { tallies, change }| {
        total.other_files += u64::from(tallies.is_empty() && change.is_none());
        tallies.iter().try_for_each(|tally| total.add(tally, &mut printer))?;
        let Some((path, content)) = change else { return Ok(()) };
        changed += 1;
        if arguments.check {
            return printer.record(&Record::Unformatted { file: display(&path) });
        }
        replace(&path, &content).with_context(|| cannot_write(&path))?;
        printer.record(&Record::Formatted { file: display(&path) })
    })?;
    let mut summary = total.summary();
    summary.set("changedFiles", changed);
    printer.finish(summary)?;
    total.ensure_some_input()?;
    Ok(if arguments.check && changed > 0 { total.status.max(Status::Findings) } else { total.status })
}

fn rewrite(path: &Path, bytes: &[u8], options: Options, style: Style) -> Result<Outcome, Finding> {
    let text = encoding::to_utf8(bytes).map_err(|cause| Finding::new(Code::SchemaInvalidJson, cause))?;
    let (documents, options): (Vec<_>, _) = match is_bundle(path) {
        true => (
            documents_of(&text).map(|(number, _, line)| (Some(number + 1), line)).collect(),
            Options { is_pretty: false, ..options },
        ),
        false => (vec![(None, &text[..])], options),
    };
    let (mut content, mut tallies) = (Vec::new(), Vec::new());
    for (line, document) in documents {
        let verdict =
            reformat(document, options).map(|rewritten| content.extend(rewritten)).err().unwrap_or_default();
        tallies.push(Tally::of(style, Origin::new(path, line), Some(document), &verdict));
    }
    let changes = content != bytes && tallies.iter().all(|tally| tally.invalid == 0);
    Ok(Outcome { tallies, change: changes.then(|| (path.to_owned(), content)) })
}

fn replace(path: &Path, content: &[u8]) -> std::io::Result<()> {
    let output = Output::in_place(path)?;
    output.write(|out| out.write_all(content))?;
    output.commit()
}
