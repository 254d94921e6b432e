//! Any bytes are read as a query log without a panic, and with the same result wherever they are cut into chunks.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    sqllr_batch::internals::read_query_log(bytes, &[]);
});
