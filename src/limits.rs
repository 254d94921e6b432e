//! Every limit on size, depth and work. `docs/limits.md` states them for users.

/// The largest document, after decompression. It keeps positions within `u32` and inputs within
/// what simd-json reads.
pub(crate) const DOCUMENT_BYTES: u64 = 2 << 30;

/// How deep arrays and objects may nest. It bounds every recursion over a JSON value.
pub(crate) const NESTING: usize = 128;

/// How many findings one document reports unless the caller says otherwise. The rest are counted.
pub(crate) const FINDINGS_PER_DOCUMENT: usize = 100;

/// How many links FOLD-V1 may follow for one statement.
pub(crate) const FOLD_STEPS: u64 = 50_000_000;

/// How many characters of an input's string a message repeats.
pub(crate) const QUOTED_CHARS: usize = 120;

/// How many levels of a nested column's name a message spells out.
pub(crate) const NAME_LEVELS: usize = 32;

/// How many subschemas may be under evaluation at once, through `$ref` and nested values together.
pub(crate) const SCHEMA_DEPTH: usize = 600;

/// How many workers run, however many are asked for.
pub(crate) const JOBS: usize = 256;

/// The largest OpenLineage event in a file that is read in stretches.
pub(crate) const EVENT_BYTES: usize = 256 << 20;

/// How many pairs of an input and an output one event may make.
pub(crate) const EVENT_PAIRS: usize = 10_000_000;
