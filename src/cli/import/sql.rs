//! `sqllr-batch import sql`, and the steps that `import dbt` shares with it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;

use super::{Changes, Destination};
use crate::batch::discover::{self, Found, ending};
use crate::batch::pieces::Origin;
use crate::batch::{display, pipeline, unreadable};
use crate::cli::Status;
use crate::cli::options::{Global, InputArguments, InputList, read_text};
use crate::cli::tally::Tally;
use crate::document::{Digest, Index};
use crate::finding::Finding;
use crate::import::namespace::{Namespace, System};
use crate::import::sql::{Catalog, Definitions, Imported, Language, Settings, Source, is_csv, read_csv};
use crate::import::{file_name, secrets};
use crate::json::encoding;
use crate::limits;
use crate::registry::Dialect;
use crate::registry::codes::Code;
use crate::report::{Printer, Summary};

const FILE_PREFIX: &str = "sql";

/// Analyse SQL files, and write one document for each
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sqllr-batch import sql models --output lineage --dialect postgres --catalog schema.sql
  sqllr-batch import sql etl -o lineage --dialect snowflake --catalog columns.csv --instance snowflake://org-acct")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    inputs: InputArguments,
    #[command(flatten)]
    common: Common,
    /// postgres, snowflake, bigquery, redshift, databricks, spark, hive, mysql, mssql, duckdb, trino, …
    #[arg(long, value_name = "NAME", value_parser = language)]
    dialect: Language,
    /// DDL, or a CSV dump of information_schema.columns; a directory or glob gives several
    #[arg(long, value_name = "PATH")]
    catalog: Vec<PathBuf>,
    /// The catalog of a name that has none
    #[arg(long, value_name = "NAME")]
    default_catalog: Option<String>,
    /// The schema of a name that has none
    #[arg(long, value_name = "NAME")]
    default_schema: Option<String>,
    /// The namespace of the units [default: the name of the input's directory]
    #[arg(long, value_name = "NAME")]
    namespace: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Common {
    /// The directory to update; the documents of inputs that are gone are removed
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// The system that holds the tables, such as postgres://db:5432, so that they join those from OpenLineage
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    instance: String,
    /// Keep the SQL text in the documents
    #[arg(long)]
    embed_source: bool,
}

impl Common {
    pub(super) fn settings(&self, language: Language) -> Settings {
        let text = secrets::scrub(&self.instance);
        let address = Some(Namespace::parse(&text))
            .filter(|address| text.contains(':') && address.system != System::Unknown);
        let instance = address
            .map_or(text, |address| if address.holds_files() { address.whole() } else { address.instance });
        Settings {
            language,
            instance,
            default_catalog: None,
            default_schema: None,
            embeds_source: self.embed_source,
        }
    }
}

pub(super) fn language(name: &str) -> Result<Language> {
    Language::named(name).with_context(|| {
        format!(
            "expected one of {}",
            Dialect::all().iter().map(|dialect| dialect.name).collect::<Vec<_>>().join(", ")
        )
    })
}

fn holds_sql(path: &Path) -> bool {
    matches!(ending(path).as_deref(), Some("sql" | "ddl" | "hql"))
}

fn is_table(path: &Path) -> bool {
    matches!(ending(path).as_deref(), Some("csv" | "tsv"))
}

/// A text to import.
pub(super) struct Job {
    /// The name of its document.
    pub file_name: String,
    /// What its findings are about.
    pub path: PathBuf,
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    let Arguments { inputs, common, dialect, catalog, default_catalog, default_schema, namespace } =
        arguments;
    let settings = Settings { default_catalog, default_schema, ..common.settings(dialect) };
    let (inputs, mut printer, mut tally) = (inputs.resolve()?, global.printer()?, Tally::default());
    let given = load_catalog(&catalog, &settings, &mut tally, &mut printer)?;
    let destination = Destination::open(&common.output)?;
    let Files { jobs, sources, folders } =
        read_files(&inputs, namespace.as_deref(), &mut tally, &mut printer)?;
    // A file that is there but was not read, or not asked for, keeps its document.
    let is_gone = |_: &str, namespace: &str, name: &str| {
        let is_missing = |folder: &PathBuf| {
            folder
                .join(name)
                .symlink_metadata()
                .is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
        };
        folders.get(namespace).is_some_and(|folders| folders.iter().all(is_missing))
    };
    let summary = Import { settings, given, jobs, sources }.run(
        destination,
        (FILE_PREFIX, is_gone),
        &mut tally,
        &mut printer,
    )?;
    printer.finish(summary)?;
    Ok(tally.status)
}

#[derive(Default)]
struct Files {
    jobs: Vec<Job>,
    sources: Vec<Source>,
    /// For each namespace, the directories that were walked for it.
    folders: BTreeMap<String, BTreeSet<PathBuf>>,
}

fn read_files(
    inputs: &InputList,
    namespace: Option<&str>,
    tally: &mut Tally,
    printer: &mut Printer,
) -> Result<Files> {
    let (mut files, mut paths) = (Files::default(), BTreeMap::new());
    for argument in &inputs.arguments {
        let root = discover::root_of(argument);
        let is_folder = Path::new(".").join(&root).is_dir();
        let folder = if is_folder { root.as_path() } else { root.parent().unwrap_or(&root) };
        let absolute = Path::new(".").join(folder).canonicalize().unwrap_or_default();
        let namespace = namespace
            .map_or_else(|| display(absolute.file_name().unwrap_or("sql".as_ref()).as_ref()), str::to_owned);
        let read = |found| match found {
            Found::Other => None,
            Found::Problem(path, finding) => Some((path, Err(finding))),
            Found::File { path, .. } | Found::Stream(path) => {
                let name = display(path.strip_prefix(folder).unwrap_or(&path));
                let source = read_source(&path, namespace.clone(), name);
                Some((path, source))
            }
        };
        for outcome in discover::discover_one(argument, holds_sql)
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(read)
            .collect::<Vec<_>>()
        {
            match outcome {
                None => tally.other_files += 1,
                Some((path, Err(finding))) => tally
                    .add(&Tally::of(printer.style, Origin::file(&path), None, &finding.into()), printer)?,
                Some((path, Ok(source))) => {
                    files
                        .folders
                        .entry(namespace.clone())
                        .or_default()
                        .extend(is_folder.then(|| absolute.clone()));
                    let file_name = file_name(FILE_PREFIX, &[&source.name], &[&namespace, &source.name]);
                    match paths.insert(file_name.clone(), absolute.join(&source.name)) {
                        Some(same) if same == absolute.join(&source.name) => continue,
                        Some(other) => bail!(
                            "{} and {} would both be the unit {namespace}:{}; import the directory above them",
                            display(&other),
                            display(&path),
                            source.name
                        ),
                        None => files.jobs.push(Job { file_name, path }),
                    }
                    files.sources.push(source);
                }
            }
        }
    }
    files.folders.retain(|_, folders| !folders.is_empty());
    Ok(files)
}

fn read_source(path: &Path, namespace: String, name: String) -> Result<Source, Finding> {
    let mut bytes = Vec::new();
    let reader = crate::batch::compression::open(path).map_err(unreadable)?;
    std::io::Read::read_to_end(&mut std::io::Read::take(reader, limits::SQL_BYTES as u64 + 1), &mut bytes)
        .map_err(unreadable)?;
    if bytes.len() > limits::SQL_BYTES {
        return Err(Finding::new(
            Code::InputLimitExceeded,
            format_args!("the SQL is larger than the limit of {} MiB", limits::SQL_BYTES >> 20),
        ));
    }
    let is_packed = crate::batch::compression::Compression::of_name(path).is_some();
    Ok(match str::from_utf8(&bytes) {
        Ok(text) if !text.contains('\0') && !is_packed => Source::new(namespace, name, text.to_owned(), None),
        // The digest is the file's, so that `validate --source` agrees with it.
        _ => {
            let digest = if is_packed {
                Digest::of(&std::fs::read(path).map_err(unreadable)?)
            } else {
                Digest::of(&bytes)
            };
            Source::new(
                namespace,
                name,
                encoding::decode(&bytes).map_err(unreadable)?.into_owned(),
                Some(digest),
            )
        }
    })
}

fn load_catalog(
    paths: &[PathBuf],
    settings: &Settings,
    tally: &mut Tally,
    printer: &mut Printer,
) -> Result<Catalog> {
    let (mut given, mut scripts, mut script_paths) = (Catalog::default(), Vec::new(), Vec::new());
    for found in discover::discover(paths, |path| holds_sql(path) || is_table(path)) {
        let path = match found {
            Found::Other => continue,
            Found::Problem(path, finding) => {
                bail!("cannot use the catalog {}: {}", display(&path), finding.message)
            }
            Found::File { path, .. } | Found::Stream(path) => path,
        };
        let context = || format!("cannot use the catalog {}", display(&path));
        let text = read_text(&path).with_context(context)?;
        ensure!(
            !text.trim_start().starts_with('{'),
            "{}: it is JSON; give DDL or a CSV dump, or use `import dbt`",
            context()
        );
        if is_table(&path) || (!holds_sql(&path) && is_csv(&text)) {
            given
                .absorb(read_csv(&text, settings).map_err(|problem| anyhow!(problem)).with_context(context)?);
        } else {
            scripts.push(Source::new(String::new(), String::new(), text, None));
            script_paths.push(path);
        }
    }
    let Definitions { tables: defined, verdicts, .. } = settings.definitions(&scripts, &given, false);
    for (path, mut verdict) in script_paths.iter().zip(verdicts) {
        // What a catalog's views read is not imported, so only a statement that was lost matters.
        verdict.findings.retain(|finding| finding.code != Code::ImportSqlPartial);
        tally.add(&Tally::of(printer.style, Origin::file(path), None, &verdict), printer)?;
    }
    given.absorb(defined);
    ensure!(paths.is_empty() || !given.is_empty(), "the catalog defines no table");
    Ok(given)
}

pub(super) struct Import {
    pub settings: Settings,
    pub given: Catalog,
    /// One for each source.
    pub jobs: Vec<Job>,
    pub sources: Vec<Source>,
}

impl Import {
    /// `is_gone` is asked about each other stored document, with its file's name and its unit's namespace and name.
    pub(super) fn run(
        &self,
        destination: Destination<'_>,
        (prefix, is_gone): (&str, impl Fn(&str, &str, &str) -> bool),
        tally: &mut Tally,
        printer: &mut Printer,
    ) -> Result<Summary> {
        let inspect = |index: &Index<'_, '_>, bytes: &[u8]| {
            let text = |part: Option<&str>| part.unwrap_or_default().to_owned();
            (
                Digest::of(bytes),
                index
                    .document
                    .units
                    .first()
                    .map(|unit| (text(unit.namespace), text(unit.name)))
                    .unwrap_or_default(),
            )
        };
        let stored: BTreeMap<_, _> =
            destination.stored(prefix, inspect, (tally, printer))?.into_iter().collect();
        printer.progress.expect(self.sources.iter().map(|source| source.text.len() as u64).sum());
        let Definitions { tables: derived, finished, .. } =
            self.settings.definitions(&self.sources, &self.given, true);
        let style = printer.style;

        let import = |((job, source), finished): ((&Job, &Source), Option<Imported>)| {
            let Imported { document, verdict, coverage } =
                finished.unwrap_or_else(|| self.settings.import(source, &self.given, &derived));
            let old = stored.get(&job.file_name).map(|(digest, _)| *digest);
            let is_written = old != Some(Digest::of(&document));
            is_written.then(|| destination.stage(&job.file_name, &document)).transpose()?;
            let own = Tally::of(style, Origin::file(&job.path), Some(source.text.as_bytes()), &verdict);
            anyhow::Ok((own, coverage, is_written.then(|| (job.file_name.clone(), old.is_some()))))
        };
        let (mut changes, mut statements) = (Changes::default(), [0; 3]);
        // The syntax of a text takes about this many times its size.
        let weighed = self
            .jobs
            .iter()
            .zip(&self.sources)
            .zip(finished)
            .map(|(pair, finished)| ((pair, finished), 50 * pair.1.text.len() as u64));
        pipeline::in_order(weighed, import, |outcome| {
            let (own, coverage, written) = outcome?;
            statements.iter_mut().zip(coverage).for_each(|(sum, count)| *sum += count);
            changes.unchanged += u64::from(written.is_none());
            changes.written.extend(written);
            printer.progress.advance(own.bytes);
            tally.add(&own, printer)
        })?;
        let current: BTreeSet<&String> = self.jobs.iter().map(|job| &job.file_name).collect();
        let gone = stored.iter().filter(|(file, (_, (namespace, name)))| {
            !current.contains(file) && is_gone(file, namespace, name)
        });
        changes.retired = gone.map(|(file, _)| (file.clone(), "gone")).collect();

        let (mut summary, [complete, partial, unanalysed]) =
            (destination.commit(&changes, tally, printer)?, statements);
        summary.set("statements", complete + partial + unanalysed).set("completeStatements", complete);
        summary.set("partialStatements", partial).set("unanalysedStatements", unanalysed);
        summary.set(
            "completePercent",
            (100 * complete).checked_div(complete + partial + unanalysed).unwrap_or(100),
        );
        Ok(summary)
    }
}
