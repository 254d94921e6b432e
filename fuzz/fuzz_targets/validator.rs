//! No document causes a panic, the direct lane never accepts what the general path refuses, and the parallel
//! lane gives the verdict of the plain one.
#![no_main]

use sqllr_batch::{Code, Validator, internals};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let verdict = Validator::new().validate(bytes);
    let direct = internals::direct_lane(bytes, None);
    let slice_bytes = 50 + bytes.len() % 700;
    assert_eq!(direct, internals::direct_lane(bytes, Some(slice_bytes)));
    let objects_per_share = 1 + bytes.len() % 5;
    assert_eq!(
        verdict,
        internals::validate_in_parallel(&Validator::new(), bytes, slice_bytes, objects_per_share)
    );
    if direct.is_some() {
        assert_eq!(direct, internals::general_path(bytes));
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
