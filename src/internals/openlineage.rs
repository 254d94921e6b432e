//! The importer of events.

use std::convert::Infallible;
use std::sync::{Mutex, PoisonError};

use crate::import::openlineage::{Earlier, EventImporter, Runs};

/// The documents that importing these events into an empty directory would write, with their SQL.
///
/// Unlike the public importer, this does not validate them, so that a benchmark times the import alone.
pub fn import_openlineage(events: &[u8]) -> Vec<Vec<u8>> {
    let Ok(decoded) = crate::text::decode(events) else { return Vec::new() };
    let importer = EventImporter::new().embed_source();
    let (events, _) = importer.reader().read_whole(&decoded.text);
    let runs = Runs::default();
    runs.add(events);

    let documents = Mutex::new(Vec::new());
    let Ok(_) = importer.plan(
        runs,
        Earlier::default(),
        |_| Ok(None),
        |_, document| {
            documents.lock().unwrap_or_else(PoisonError::into_inner).push(document.to_vec());
            Ok::<(), Infallible>(())
        },
    );
    documents.into_inner().unwrap_or_else(PoisonError::into_inner)
}
