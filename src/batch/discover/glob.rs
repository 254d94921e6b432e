//! Arguments that are globs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::Accept;

fn is_glob(text: &OsStr) -> bool {
    text.as_encoded_bytes().iter().any(|byte| b"*?[{".contains(byte))
}

/// The directory that a glob is walked from. For any other argument, the argument itself.
pub(crate) fn root_of(argument: &Path) -> PathBuf {
    if argument.exists() {
        return argument.to_owned();
    }
    argument.components().take_while(|component| !is_glob(component.as_os_str())).collect()
}

/// Whether walking `argument` would yield `path`, which is given relative to the argument's root.
pub(crate) fn would_yield(argument: &Path, path: &Path, accept: Accept) -> bool {
    match Pattern::parse(argument).filter(|_| !argument.exists()) {
        Some(Ok(pattern)) => {
            let path = root_of(argument).join(path);
            pattern.glob.is_match(&path)
                || (accept(&path) && path.ancestors().any(|above| pattern.glob.is_match(above)))
        }
        _ => accept(path),
    }
}

pub(super) struct Pattern {
    pub glob: GlobMatcher,
    /// How many levels below the root a match can be.
    pub depth: usize,
}

impl Pattern {
    pub(super) fn parse(argument: &Path) -> Option<Result<Self, globset::Error>> {
        let plain: PathBuf = argument.components().collect();
        let text = plain.to_str().filter(|_| is_glob(plain.as_os_str()))?;
        let levels = plain.components().count() - root_of(argument).components().count();
        let depth = if text.contains("**") { usize::MAX } else { levels };
        Some(
            GlobBuilder::new(text)
                .literal_separator(true)
                .build()
                .map(|glob| Self { glob: glob.compile_matcher(), depth }),
        )
    }
}
