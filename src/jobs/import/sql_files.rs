//! Finds and reads the files of SQL, and names their units.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::analysis::{ScriptFiles, StoredUnit};
use super::sql_selection::{Exclusions, holds_sql, is_litter};
use crate::batch::compression::Compression;
use crate::batch::discover::{self, Found};
use crate::batch::pieces::Origin;
use crate::batch::{display, read, sequences};
use crate::finding::Finding;
use crate::import::Retirement;
use crate::import::queries::log::{CHUNK_BYTES, is_log};
use crate::import::sql::file_name_of;
use crate::jobs::Inputs;
use crate::jobs::error::{Error, Result};
use crate::jobs::reporter::{Checked, Reporter};
use crate::model::Digest;
use crate::registry::codes::Code;
use crate::sql::Script;
use crate::{limits, parallel, text};

/// The options that name units.
#[derive(Clone, Debug, Default)]
pub(super) struct UnitNaming {
    pub root: Option<PathBuf>,
    pub namespace: Option<String>,
}

/// How the files of one input are named.
struct InputNaming {
    namespace: String,
    /// The absolute directory that the names start from.
    root: PathBuf,
    /// The input's own directory, as it was written.
    folder: PathBuf,
    /// The way from `root` to that directory.
    below_root: PathBuf,
    /// The input is a directory or a glob, and not one file.
    is_walked: bool,
}

impl InputNaming {
    /// `given_root` is absolute.
    fn new(input: &Path, given_root: Option<&Path>, namespace: Option<&str>) -> Result<Self> {
        let start = discover::root_of(input);
        let is_walked = Path::new(".").join(&start).is_dir();
        let folder = if is_walked { &start } else { start.parent().unwrap_or(&start) };
        // A folder that does not exist is reported when it is walked.
        let absolute = Path::new(".").join(folder).canonicalize();
        let absolute = absolute.as_deref().unwrap_or(given_root.unwrap_or(Path::new("")));
        let root = given_root.unwrap_or(absolute);
        let Ok(below_root) = absolute.strip_prefix(root) else {
            let message = format!("the input {} is not inside --root {}", display(input), display(root));
            return Err(Error::options(message));
        };
        let namespace = match namespace {
            Some(namespace) => namespace.to_owned(),
            None => root.file_name().map_or_else(|| "sql".to_owned(), |name| display(name.as_ref())),
        };
        Ok(Self {
            namespace,
            root: root.into(),
            folder: folder.into(),
            below_root: below_root.into(),
            is_walked,
        })
    }

    fn unit_name(&self, file: &Path) -> String {
        display(&self.below_root.join(file.strip_prefix(&self.folder).unwrap_or(file)))
    }
}

/// A file that was read, with all its names.
struct NamedScript {
    script: Script,
    files: ScriptFiles,
    absolute: PathBuf,
}

/// `None` for a file that does not hold SQL.
fn read_found(found: Found, naming: &InputNaming) -> Option<Result<NamedScript, Unread>> {
    let (file, input) = match found {
        Found::Other => return None,
        Found::Problem(path, finding) => (Err(finding), path),
        Found::File { path, .. } | Found::Stream(path) => (SqlFile::read(&path), path),
    };
    if !holds_sql(&input) && is_query_log(&input, &file) {
        return Some(Err(Unread::Log(input)));
    }
    Some(match file {
        Ok(file) => Ok(file.named(input, naming)),
        Err(finding) => Err(Unread::Failed(Checked::new(Origin::file(&input), finding))),
    })
}

/// Why a file gives no script.
enum Unread {
    Failed(Checked),
    Log(PathBuf),
}

fn is_query_log(path: &Path, file: &Result<SqlFile, Finding>) -> bool {
    let is_table = matches!(discover::ending(path).as_deref(), Some("csv" | "tsv"));
    match file {
        Ok(file) => is_log(file.text.trim_start_matches('\u{feff}').as_bytes(), is_table),
        // Most logs are too large to be SQL. Only a regular file can be opened again.
        Err(finding) if finding.code == Code::InputLimitExceeded && path.is_file() => {
            let Ok((reader, _)) = sequences::open(path) else { return false };
            let mut start = Vec::new();
            reader.take(CHUNK_BYTES as u64).read_to_end(&mut start).is_ok() && is_log(&start, is_table)
        }
        Err(_) => false,
    }
}

/// The content of one file.
struct SqlFile {
    text: String,
    /// The digest of the file, if its bytes are not those of `text`. `validate --source` compares with it.
    digest: Option<Digest>,
    encoding_guess: Option<Finding>,
}

impl SqlFile {
    fn named(self, input: PathBuf, naming: &InputNaming) -> NamedScript {
        let script = Script {
            namespace: naming.namespace.clone(),
            name: naming.unit_name(&input),
            text: self.text,
            file_digest: self.digest,
            ..Script::default()
        };
        let files = ScriptFiles {
            input,
            encoding_guess: self.encoding_guess,
            file_name: file_name_of(&script),
            model: None,
        };
        NamedScript { absolute: naming.root.join(&script.name), script, files }
    }

    fn read(path: &Path) -> Result<Self, Finding> {
        let Some(bytes) = read::whole(path, limits::SQL_BYTES as u64).map_err(Finding::unreadable)? else {
            let message = format!("the SQL is larger than the limit of {} MiB", limits::SQL_BYTES >> 20);
            return Err(Finding::new(Code::InputLimitExceeded, message));
        };
        let is_compressed = Compression::of_name(path).is_some();
        // UTF-16 without a mark may be valid UTF-8 too, but it has NULs. A UTF-8 mark is kept, for the spans.
        if !is_compressed
            && !bytes.contains(&0)
            && let Ok(text) = str::from_utf8(&bytes)
        {
            return Ok(Self { text: text.to_owned(), digest: None, encoding_guess: None });
        }
        let digest = if is_compressed {
            Digest::of(&std::fs::read(path).map_err(Finding::unreadable)?)
        } else {
            Digest::of(&bytes)
        };
        let decoded = text::decode(&bytes).map_err(Finding::unreadable)?;
        Ok(Self { text: decoded.text.into_owned(), digest: Some(digest), encoding_guess: decoded.guess })
    }
}

/// The scripts of all inputs, each once.
#[derive(Default)]
pub(super) struct SqlFiles {
    pub scripts: Vec<Script>,
    /// One for each script.
    pub files: Vec<ScriptFiles>,
    /// The absolute path of each script, by the name of its document.
    paths: HashMap<String, PathBuf>,
    /// For each namespace, the roots of the directories that were walked for it and gave a script.
    roots: BTreeMap<String, BTreeSet<PathBuf>>,
    /// The namespace and name of each file that was excluded, or is litter.
    passed_over: BTreeSet<(String, String)>,
    pub exclusions: Exclusions,
}

impl SqlFiles {
    /// A file that cannot be read is reported, and the others go on.
    pub(super) fn read(
        inputs: &Inputs,
        naming: &UnitNaming,
        exclusions: Exclusions,
        reporter: &mut Reporter<'_>,
    ) -> Result<Self> {
        let absolute = |root: &Path| {
            root.canonicalize()
                .map_err(|cause| Error::options(format_args!("--root {}: {cause}", display(root))))
        };
        let root = naming.root.as_deref().map(absolute).transpose()?;
        let mut all = Self { exclusions, ..Self::default() };
        for input in &inputs.paths {
            let naming = InputNaming::new(input, root.as_deref(), naming.namespace.as_deref())?;
            let found: Vec<Found> =
                discover::discover_one(input, holds_sql).map(|found| all.select(found, &naming)).collect();
            let mut has_script = false;
            for outcome in parallel::map_in_batches(found, |found| read_found(found, &naming)) {
                match outcome {
                    None => reporter.totals.other_files += 1,
                    Some(Err(Unread::Failed(checked))) => reporter.add(checked)?,
                    Some(Err(Unread::Log(path))) => {
                        let message = "this is a log of queries, not SQL; import it with `import queries`";
                        reporter.finding(Origin::file(&path), Finding::new(Code::ImportLogAsSql, message))?;
                        reporter.totals.other_files += 1;
                    }
                    Some(Ok(named)) => {
                        has_script = true;
                        all.add(named)?;
                    }
                }
            }
            if naming.is_walked && has_script {
                all.roots.entry(naming.namespace).or_default().insert(naming.root);
            }
        }
        // A glob that is too wide must not empty the output.
        if all.scripts.is_empty() && !all.passed_over.is_empty() {
            return Err(Error::input(
                "there is no input: each file of SQL is excluded, or is an editor's or an archiver's litter",
            ));
        }
        Ok(all)
    }

    /// Turns a file that is not wanted into an other file.
    fn select(&mut self, found: Found, naming: &InputNaming) -> Found {
        let Some(path) = found.path().filter(|path| *path != naming.folder) else { return found };
        let name = naming.unit_name(path);
        if self.exclusions.excludes(path, &name) || (naming.is_walked && is_litter(path, &naming.folder)) {
            self.passed_over.insert((naming.namespace.clone(), name));
            return Found::Other;
        }
        found
    }

    fn add(&mut self, NamedScript { script, files, absolute }: NamedScript) -> Result<()> {
        match self.paths.get(&files.file_name) {
            // Two inputs may overlap.
            Some(earlier) if *earlier == absolute => Ok(()),
            Some(earlier) => Err(Error::options(format_args!(
                "{} and {} would both be the unit {}:{}; import the directory above them",
                display(earlier),
                display(&files.input),
                script.namespace,
                script.name
            ))),
            None => {
                self.paths.insert(files.file_name.clone(), absolute);
                self.files.push(files);
                self.scripts.push(script);
                Ok(())
            }
        }
    }

    /// Why the stored document of a unit that was not imported is to go.
    pub(super) fn retirement(&self, unit: &StoredUnit) -> Option<Retirement> {
        if self.passed_over.contains(&(unit.namespace.clone(), unit.name.clone())) {
            return Some(Retirement::Excluded);
        }
        self.is_gone(unit).then_some(Retirement::Gone)
    }

    /// A file that is there but was not read, or not asked for, keeps its document.
    fn is_gone(&self, unit: &StoredUnit) -> bool {
        let is_missing_from = |root: &PathBuf| {
            root.join(&unit.name).symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
        };
        self.roots.get(&unit.namespace).is_some_and(|roots| roots.iter().all(is_missing_from))
    }
}
