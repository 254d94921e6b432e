//! The flags that several commands share, each defined once.

use std::ffi::OsStr;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use clap::{Args, ColorChoice, ValueEnum};
use sqllr_batch::export::Drawing;
use sqllr_batch::jobs::{Inputs, Mmap, Status, display_path};
use sqllr_batch::{DirectorySources, Validator};

use super::report::{Gate, Printer, Style};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    /// One JSON record a line
    Ndjson,
    /// For people
    Human,
    /// For `export edges`
    Csv,
    /// For `trace` and `diff`
    Mermaid,
    /// For `trace` and `diff`, in the language of Graphviz
    Dot,
    /// For `diff`, as a comment on a pull request
    Markdown,
    /// The findings as a log of SARIF 2.1.0, and all else on standard error
    Sarif,
    /// The findings as annotations of GitHub Actions, and all else on standard error
    Github,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Denied {
    /// Exit with 1 if there is a warning
    Warnings,
}

impl Format {
    pub(super) const DRAWINGS: [Self; 2] = [Self::Mermaid, Self::Dot];

    /// How a drawing is written, if this is one of [`Format::DRAWINGS`].
    pub(super) fn drawing(self) -> Option<fn(&Drawing) -> String> {
        match self {
            Self::Mermaid => Some(Drawing::mermaid),
            Self::Dot => Some(Drawing::dot),
            _ => None,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(super) struct Global {
    /// How many workers to run [default: all cores]
    #[arg(short, long, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// How to write records [default: human on a terminal, else ndjson]
    #[arg(long, global = true)]
    pub format: Option<Format>,
    /// Show no progress, and leave out the records that only inform
    #[arg(short, long, global = true)]
    quiet: bool,
    /// Whether to colour the human format; auto honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    color: ColorChoice,
    /// What else makes the run fail; outputs are written all the same
    #[arg(long, global = true, value_name = "WHAT")]
    deny: Option<Denied>,
    #[arg(skip)]
    pub gate: Rc<Gate>,
}

impl Global {
    /// Makes the formats `sarif` and `github` available, for a command that has findings.
    pub(super) fn open_gate(&mut self) {
        match self.format {
            Some(Format::Sarif) => self.gate = Rc::new(Gate::sarif()),
            Some(Format::Github) => self.gate = Rc::new(Gate::github()),
            _ => {}
        }
    }

    /// The status of a run, once its warnings are taken into account.
    pub(super) fn judge_warnings(&self, status: Status) -> Status {
        let count = self.gate.warnings();
        if self.deny != Some(Denied::Warnings) || count == 0 {
            return status;
        }
        let noun = if count == 1 { "warning" } else { "warnings" };
        self.gate.object(&format!("--deny warnings is not met: {count} {noun}"));
        status.max(Status::Findings)
    }

    /// Warns if Mermaid was asked for and would refuse the drawing. `remedy` says how to get a smaller one.
    pub(super) fn check_size(&self, drawing: &Drawing, remedy: &str) {
        // The defaults of its settings `maxEdges` and `maxTextSize`.
        const MOST_EDGES: usize = 500;
        const MOST_CHARACTERS: usize = 50_000;
        if self.format != Some(Format::Mermaid) {
            return;
        }
        let (noun, count, limit) = match drawing.edge_count() {
            edges if edges > MOST_EDGES => ("edges", edges, MOST_EDGES),
            _ => ("characters", drawing.mermaid().encode_utf16().count(), MOST_CHARACTERS),
        };
        if count > limit {
            self.gate.warn(&format!(
                "the drawing has {count} {noun}, and Mermaid refuses more than {limit}; {remedy}"
            ));
        }
    }

    /// Where the records of a job go.
    pub(super) fn sink(&self) -> Result<Printer> {
        self.sink_beside(&[])
    }

    /// `own_formats` are those that the command writes itself, in place of records.
    pub(super) fn sink_beside(&self, own_formats: &[Format]) -> Result<Printer> {
        let is_terminal = io::stdout().is_terminal();
        let has_own_format = self.format.is_some_and(|format| own_formats.contains(&format));
        let is_human = match self.format {
            None => is_terminal,
            Some(Format::Ndjson) => false,
            Some(Format::Human) => true,
            Some(_) if has_own_format || self.gate.takes_findings() => true,
            Some(format) => bail!("this command has no format {}", format!("{format:?}").to_lowercase()),
        };
        let has_color = match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                is_terminal
                    && !self.gate.takes_findings()
                    && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            }
        };
        let style = Style { is_human, has_color, is_quiet: self.quiet, uses_stderr: has_own_format };
        Ok(Printer::new(style, Rc::clone(&self.gate)))
    }
}

#[derive(Args)]
pub(super) struct InputArguments {
    /// A file, a directory, a quoted glob, or - for standard input
    #[arg(value_name = "INPUT", required_unless_present = "files_from")]
    inputs: Vec<PathBuf>,
    /// Also take inputs from this file, one a line or each ended by NUL; - is standard input
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    /// When to map files into memory rather than read them; a mapped file must not be rewritten meanwhile
    #[arg(long, value_name = "WHEN", value_enum, default_value_t)]
    mmap: MapWhen,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum MapWhen {
    /// Map files of 1 MiB and more
    #[default]
    Auto,
    Always,
    Never,
}

impl InputArguments {
    pub(super) fn into_inputs(self) -> Result<Inputs> {
        let inputs = Inputs::new(self.inputs).mmap(match self.mmap {
            MapWhen::Auto => Mmap::Auto,
            MapWhen::Always => Mmap::Always,
            MapWhen::Never => Mmap::Never,
        });
        match self.files_from {
            Some(list) => Ok(inputs.listed_in(list)?),
            None => Ok(inputs),
        }
    }
}

const DEFAULT_MAX_FINDINGS: NonZeroUsize = NonZeroUsize::new(Validator::DEFAULT_MAX_FINDINGS).unwrap();

#[derive(Args)]
pub(super) struct ValidatorArguments {
    /// Check digests and spans against the texts in DIR, for the units of NAMESPACE
    #[arg(long, value_name = "NAMESPACE=DIR")]
    source: Vec<PathBuf>,
    /// Make a unit whose text is neither embedded nor found an error
    #[arg(long)]
    require_sources: bool,
    /// Report at most N findings for each document; the rest are counted
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_FINDINGS)]
    max_findings: NonZeroUsize,
}

impl ValidatorArguments {
    pub(super) fn validator(&self) -> Result<Validator> {
        let validator =
            Validator::new().require_sources(self.require_sources).max_findings(self.max_findings.get());
        if self.source.is_empty() {
            return Ok(validator);
        }
        let mut sources = DirectorySources::new();
        for pair in &self.source {
            sources =
                with_source(sources, pair).with_context(|| format!("--source {}", display_path(pair)))?;
        }
        Ok(validator.sources(sources))
    }
}

/// Both a namespace and a directory may hold `=`, so the cut is at the first one that a directory follows.
pub(super) fn with_source(sources: DirectorySources, pair: &Path) -> Result<DirectorySources> {
    let bytes = pair.as_os_str().as_bytes();
    let cut_at = |at: usize| (&bytes[..at], Path::new(OsStr::from_bytes(&bytes[at + 1..])));
    let cuts: Vec<_> = memchr::memchr_iter(b'=', bytes).map(cut_at).collect();
    let cut = cuts.iter().find(|(_, directory)| directory.is_dir()).or(cuts.first());
    let (namespace, directory) = cut.context("expected NAMESPACE=DIR")?;
    Ok(sources.with(String::from_utf8_lossy(namespace), directory)?)
}
