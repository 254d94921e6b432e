//! The edge where files and threads are: finding inputs, reading them, the pipeline, and safe writes.

pub(crate) mod compression;
pub(crate) mod discover;
pub(crate) mod events;
pub(crate) mod lines;
mod mapping;
pub(crate) mod pieces;
pub(crate) mod pipeline;
pub(crate) mod publish;
pub(crate) mod read;
#[cfg(feature = "sql")]
pub(crate) mod scripts;
pub(crate) mod signals;
mod sources;
pub(crate) mod state;
pub(crate) mod stored;

use std::fmt::{Display, Write};
use std::path::Path;

use crate::finding::Finding;
use crate::registry::codes::Code;
pub use sources::DirectorySources;

/// A path as records and messages give it. A byte that is not UTF-8 is written as `\xNN`.
pub(crate) fn display(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}

pub(crate) fn unreadable(cause: impl Display) -> Finding {
    Finding::new(Code::InputUnreadable, format_args!("cannot read the input: {cause}"))
}
