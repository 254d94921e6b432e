//! What the tests share.

pub mod cases;
pub mod command;
pub mod content;
pub mod events;
pub mod mutation;
#[cfg(feature = "sql")]
pub mod queries;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use command::Sandbox;
use serde_json::Value;
use sha2::{Digest, Sha256};

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn parse(bytes: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(bytes.as_ref()).unwrap()
}

pub fn load(path: impl AsRef<Path>) -> Value {
    parse(std::fs::read(path).unwrap())
}

/// The elements of an array. Any other value, such as an absent member, has none.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

pub fn strings(value: &Value) -> BTreeSet<String> {
    list(value).iter().map(|each| text(each).to_owned()).collect()
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Every file below a directory, sorted.
pub fn files_below(directory: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// A folder of public test data below `SQLLR_CORPUS`.
///
/// A test that calls this is marked `#[ignore]` with a reason that names the variable, and has `the_public_`
/// in its name. That is how `.ci/run` finds it.
pub fn corpus(folder: &str) -> PathBuf {
    let root = std::env::var_os("SQLLR_CORPUS").expect("SQLLR_CORPUS must name the public test data");
    let path = Path::new(&root).join(folder);
    path.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn merger() -> sqllr_batch::Merger {
    sqllr_batch::Merger::new("sqllr-batch", "0.1.0")
}

/// The bytes of the parts of a split merge.
pub fn merge_into_parts(
    inputs: &[impl AsRef<[u8]> + Sync],
    part_bytes: usize,
) -> Result<Vec<Vec<u8>>, sqllr_batch::Refusal> {
    let parts = merger().merge_into_parts(inputs, part_bytes as u64, &Default::default()).result?;
    Ok(parts.into_iter().map(sqllr_batch::Document::into_bytes).collect())
}

pub fn generated(count: usize) -> Vec<Vec<u8>> {
    (0..count).map(|number| sqllr_batch::internals::generate(1, 12_000, number)).collect()
}

pub fn codes(verdict: &sqllr_batch::Verdict) -> BTreeSet<String> {
    verdict.findings.iter().map(|finding| finding.code.to_string()).collect()
}
