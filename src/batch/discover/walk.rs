//! A walk in small tasks. Each gives what it found and the tasks that follow from it, in the order of the walk.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::ahead::Helpers;
use super::glob::{Pattern, root_of};
use super::{Accept, Found, regular_size};
use crate::batch::publish::STAGING_SUFFIX;
use crate::batch::stamp::{Sighting, is_of_a_set};
use crate::finding::Finding;
use crate::parallel;

/// A task for fewer names than this costs more to hand over than to do.
const FEWEST_NAMES: usize = 8;
const MOST_NAMES: usize = 256;

/// A task lists this many directories at most, and leaves the rest to others.
const LISTINGS_PER_TASK: usize = 8;

pub(super) enum Task {
    Arguments(Vec<PathBuf>),
    Entries(Arc<Directory>, Range<usize>),
}

pub(super) enum Step {
    Found(Vec<Found>),
    Later(Task),
    /// The walk of a directory or a glob starts here.
    Start,
    /// It ends here, and this is what to report if it has found nothing.
    End(Box<Found>),
}

/// Only its names are kept, as one directory may hold millions of files.
pub(super) struct Directory {
    path: PathBuf,
    names: Vec<Box<OsStr>>,
    /// The device and inode of each directory from the walk's root down to this one.
    trail: Vec<(u64, u64)>,
    yields: Yields,
    pattern: Option<Arc<Pattern>>,
}

/// Which files of a directory are inputs.
#[derive(Clone, Copy, PartialEq)]
enum Yields {
    /// The directory was named or matched, so its files count by their endings.
    AcceptedFiles,
    /// A glob only passes through it.
    MatchesOnly,
}

/// How many of `count` names one task takes, so that every worker gets some.
pub(super) fn names_per_task(count: usize, workers: usize) -> usize {
    (count / (4 * workers)).clamp(FEWEST_NAMES, MOST_NAMES)
}

impl Task {
    pub(super) fn run(self, accept: Accept, helpers: &Helpers) -> Vec<Step> {
        let mut walker = Walker { accept, helpers, listings: 0, steps: Vec::new() };
        match self {
            Self::Arguments(arguments) => {
                if helpers.has_several_arguments {
                    walker.watch_parents(&arguments);
                }
                for argument in arguments {
                    walker.argument(argument);
                }
            }
            Self::Entries(directory, range) => walker.entries(&directory, range),
        }
        walker.steps
    }
}

struct Walker<'h> {
    accept: Accept,
    helpers: &'h Helpers,
    /// How many directories this task has listed.
    listings: usize,
    steps: Vec<Step>,
}

impl Walker<'_> {
    fn add(&mut self, found: Found) {
        match self.steps.last_mut() {
            Some(Step::Found(run)) => run.push(found),
            _ => self.steps.push(Step::Found(vec![found])),
        }
    }

    fn problem(&mut self, path: PathBuf, cause: impl std::fmt::Display) {
        self.add(Found::Problem(path, Finding::unreadable(cause)));
    }

    fn watch_parents(&self, arguments: &[PathBuf]) {
        let of_sets = arguments.iter().filter(|path| path.file_name().is_some_and(is_of_a_set));
        let mut parents: Vec<_> = of_sets.filter_map(|path| path.parent()).collect();
        parents.dedup();
        for sighting in parents.into_iter().flat_map(Sighting::of) {
            self.helpers.watch.add(sighting);
        }
    }

    fn argument(&mut self, path: PathBuf) {
        match fs::metadata(&path) {
            _ if path.as_os_str() == "-" => self.add(Found::Stream(path)),
            Ok(metadata) if metadata.is_dir() => self.walk(path, None),
            Ok(metadata) if metadata.is_file() => self.add(Found::File { path, size: metadata.len() }),
            Ok(_) => self.add(Found::Stream(path)),
            Err(error) => match Pattern::parse(&path) {
                Some(Ok(pattern)) => self.walk(path, Some(Arc::new(pattern))),
                Some(Err(error)) => {
                    self.problem(path, format_args!("there is no such file, and as a glob: {error}"))
                }
                None => self.problem(path, error),
            },
        }
    }

    fn walk(&mut self, argument: PathBuf, pattern: Option<Arc<Pattern>>) {
        let (path, yields, if_empty) = match pattern {
            Some(_) => (root_of(&argument), Yields::MatchesOnly, "the glob matches no file"),
            None => (
                argument.clone(),
                Yields::AcceptedFiles,
                "the directory holds no file of a kind that this command reads",
            ),
        };
        self.steps.push(Step::Start);
        let root = Directory { path, names: Vec::new(), trail: Vec::new(), yields, pattern };
        let finding = match self.enter(root) {
            Ok(()) => Finding::unreadable(if_empty),
            Err(error) => Finding::unreadable(error),
        };
        self.steps.push(Step::End(Box::new(Found::Problem(argument, finding))));
    }

    /// `directory` comes without its names, and with the trail of the directory above it.
    fn enter(&mut self, mut directory: Directory) -> io::Result<()> {
        self.listings += 1;
        let on_disk = if directory.path.as_os_str().is_empty() { Path::new(".") } else { &directory.path };
        let sighting = Sighting::of(on_disk)?;
        let identity = sighting.identity;
        if directory.trail.contains(&identity) {
            return Err(io::Error::other("it is a symbolic link that loops back to a directory above it"));
        }
        directory.trail.push(identity);
        let names = fs::read_dir(on_disk)?.map(|entry| Ok(entry?.file_name().into_boxed_os_str()));
        directory.names = names.collect::<io::Result<_>>()?;
        if self.takes_from_a_set(&directory) {
            self.helpers.watch.add(sighting);
        }
        directory.names.retain(|name| !name.as_encoded_bytes().ends_with(STAGING_SUFFIX.as_bytes()));
        self.helpers.sort(&mut directory.names);

        let count = directory.names.len();
        let directory = Arc::new(directory);
        if count <= FEWEST_NAMES {
            self.entries(&directory, 0..count);
        } else {
            self.postpone(&directory, 0..count, names_per_task(count, self.helpers.workers));
        }
        Ok(())
    }

    /// A glob may pass through an import's directory and take nothing from it.
    fn takes_from_a_set(&self, directory: &Directory) -> bool {
        let is_taken = |name: &OsStr| match (directory.yields, &directory.pattern) {
            (Yields::MatchesOnly, Some(pattern)) => pattern.glob.is_match(directory.path.join(name)),
            _ => true,
        };
        directory.names.iter().any(|name| is_of_a_set(name) && is_taken(name))
    }

    fn postpone(&mut self, directory: &Arc<Directory>, range: Range<usize>, names_per_task: usize) {
        for part in parallel::ranges(range.len(), names_per_task) {
            let part = range.start + part.start..range.start + part.end;
            self.steps.push(Step::Later(Task::Entries(Arc::clone(directory), part)));
        }
    }

    fn entries(&mut self, directory: &Arc<Directory>, range: Range<usize>) {
        for at in range.clone() {
            if self.listings >= LISTINGS_PER_TASK {
                return self.postpone(directory, at..range.end, FEWEST_NAMES);
            }
            self.entry(directory, &directory.names[at]);
        }
    }

    fn entry(&mut self, parent: &Directory, name: &OsStr) {
        let mut path = PathBuf::with_capacity(parent.path.as_os_str().len() + 1 + name.len());
        path.extend([parent.path.as_os_str(), name]);
        let is_match = parent.pattern.as_ref().is_some_and(|pattern| pattern.glob.is_match(&path));
        let yields = if is_match { Yields::AcceptedFiles } else { parent.yields };
        match fs::metadata(&path) {
            Ok(metadata) if metadata.is_dir() => {
                let Directory { trail, pattern, .. } = parent;
                let may_hold_matches = pattern.as_ref().is_some_and(|pattern| trail.len() < pattern.depth);
                if yields == Yields::MatchesOnly && !may_hold_matches {
                    return;
                }
                let (trail, pattern) = (trail.clone(), pattern.clone());
                let directory = Directory { path: path.clone(), names: Vec::new(), trail, yields, pattern };
                if let Err(error) = self.enter(directory) {
                    self.problem(path, error);
                }
            }
            _ if yields == Yields::MatchesOnly => {}
            _ if !is_match && !(self.accept)(&path) => self.add(Found::Other),
            metadata => match metadata.and_then(regular_size) {
                Ok(size) => self.add(Found::File { path, size }),
                Err(error) => self.problem(path, error),
            },
        }
    }
}
