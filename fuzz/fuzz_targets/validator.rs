//! No document causes a panic, and the direct lane never accepts what the general path refuses.
#![no_main]

use sqllr_batch::{Code, Validator, internals};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let verdict = Validator::new().validate(bytes);
    let direct = internals::direct_lane(bytes, None);
    if direct.is_some() {
        assert_eq!(direct, internals::general_path(bytes));
        assert_eq!(direct, internals::direct_lane(bytes, Some(50 + bytes.len() % 700)));
    }
    if let Some(fixed) = internals::fix_ids(bytes) {
        let after = Validator::new().validate(&fixed);
        assert!(after.is_valid() || !verdict.is_valid());
        let is_mendable = |code| {
            matches!(code, Code::IdMismatch | Code::IdSegmentKeyMismatch | Code::SemanticLocalIdentity)
        };
        assert!(!after.findings.iter().any(|finding| is_mendable(finding.code)));
    }
});
