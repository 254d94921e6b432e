//! The SIMD reader, the scalar reader and serde_json agree, and writing loses nothing.
#![no_main]

use serde_json::Value;
use sqllr_batch::{Code, internals};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let verdict = internals::read(bytes);
    assert_eq!(verdict, internals::check_syntax(bytes));
    let peer = serde_json::from_slice::<Value>(bytes).ok();
    match verdict {
        Ok(()) => {
            let written = internals::canonical(bytes).unwrap();
            assert_eq!(internals::canonical(written.as_bytes()).unwrap(), written);
            assert_eq!(serde_json::from_str::<Value>(&written).ok(), peer);
        }
        Err(finding) => assert!(finding.code != Code::SchemaInvalidJson || peer.is_none()),
    }
});
