//! The edge where files and threads are: finding inputs, reading them, the pipeline, and safe writes.

pub(crate) mod compression;
pub(crate) mod discover;
pub(crate) mod interruption;
mod journal;
pub(crate) mod lines;
mod lock;
mod mapping;
pub(crate) mod pieces;
pub(crate) mod pipeline;
pub(crate) mod publish;
pub(crate) mod read;
pub(crate) mod sequences;
mod sources;
pub(crate) mod stamp;
pub(crate) mod state;
pub(crate) mod stored;

use std::fmt::Write;
use std::path::Path;

pub use mapping::allow_memory_maps;
pub use sources::DirectorySources;

/// A path as records and messages give it. A byte that is not UTF-8 is written as `\xNN`.
pub fn display(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}
