//! Any text gives only valid documents, which merge.
#![no_main]

use sqllr_batch::{Merger, internals};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let documents = internals::import_openlineage(bytes);
    if !documents.is_empty() {
        Merger::new("fuzz", "1").merge(&documents).unwrap();
    }
});
