//! Every limit on size, depth and work. `docs/limits.md` states them for users.

/// How many inputs of a conflict its finding lists, as log systems cut long lines. The rest get a record each.
pub(crate) const FILES_PER_RECORD: usize = 20;

/// The largest document, after decompression. It keeps positions within `u32` and inputs within
/// what simd-json reads.
pub(crate) const DOCUMENT_BYTES: u64 = 2 << 30;

/// How deep arrays and objects may nest. It bounds every recursion over a JSON value, and also how
/// many levels of a nested column an edge's name has.
pub(crate) const NESTING: usize = 128;

/// How many findings one document reports unless the caller says otherwise. The rest are counted.
pub(crate) const FINDINGS_PER_DOCUMENT: usize = 100;

/// How many steps FOLD-V1 may take for one statement.
pub(crate) const FOLD_STEPS: u64 = 50_000_000;

/// How many characters of an input's string a message repeats.
pub(crate) const QUOTED_CHARS: usize = 120;

/// How many levels of a nested column are spelled out in a message or an exported schema, or followed in SQL.
pub(crate) const NAME_LEVELS: usize = 32;

/// How many subschemas may be under evaluation at once, through `$ref` and nested values together.
pub(crate) const SCHEMA_DEPTH: usize = 600;

/// How many subschemas may be applied to one document.
pub(crate) const SCHEMA_STEPS: u64 = 5_000_000;

/// How many more for each value that the document has.
pub(crate) const SCHEMA_STEPS_PER_VALUE: u64 = 1000;

/// The largest OpenLineage event in a file that is read in stretches.
pub(crate) const EVENT_BYTES: usize = 256 << 20;

/// How many pairs of an input and an output one event may make.
pub(crate) const EVENT_PAIRS: usize = 10_000_000;

/// How many diagnostics of each severity one SQL statement keeps.
pub(crate) const SQL_NOTES: usize = 50;

#[cfg(feature = "sql")]
pub(crate) use sql::*;

#[cfg(feature = "sql")]
mod sql {
    /// The largest file of SQL.
    pub(crate) const SQL_BYTES: usize = 64 << 20;

    /// The largest row of a query log.
    pub(crate) const LOG_ROW_BYTES: usize = 64 << 20;

    /// How many rows of one VALUES, and how many INSERTs of literals in one text, are analysed one by one.
    pub(crate) const SQL_LITERAL_ROWS: usize = 100;

    /// How many tokens one statement may have.
    pub(crate) const SQL_TOKENS: usize = 2_000_000;

    /// How deep a statement's brackets may nest.
    pub(crate) const SQL_BRACKETS: usize = 100;

    /// How deep its expressions and queries may nest, apart from chains of operators.
    pub(crate) const SQL_PARSER_DEPTH: usize = 500;

    /// How many tokens one chain of operators, or of set operations, may have.
    pub(crate) const SQL_CHAIN: usize = 50_000;

    /// How deep routines, blocks, branches and loops may nest in one text.
    pub(crate) const SQL_BLOCK_DEPTH: usize = 100;

    /// How deep SQL may nest in strings, as dynamic SQL does in the body of a routine.
    pub(crate) const SQL_STRING_DEPTH: usize = 5;

    /// How many times its own size a file may have read as SQL in strings.
    pub(crate) const SQL_STRING_READS: usize = 10;

    /// How many operators the graph of one statement may have.
    pub(crate) const SQL_NODES: usize = 20_000;

    /// How many links between columns may be made, and then followed, for one statement.
    pub(crate) const SQL_LINKS: usize = 2_000_000;

    /// How often the reading of a text goes on after something that cannot be cut into tokens.
    pub(crate) const SQL_RECOVERIES: usize = 100;

    /// How often a text is analysed again because it and other texts wait for each other's tables.
    pub(crate) const SQL_ROUNDS: usize = 100;

    /// How many bytes the work on a template may take, beyond four times its own size.
    pub(crate) const TEMPLATE_BYTES: usize = 8 << 20;

    /// How deep the blocks of a template, or its expressions, may nest.
    pub(crate) const TEMPLATE_DEPTH: usize = 100;

    /// How many ways to settle a template's undecided conditions are analysed.
    pub(crate) const TEMPLATE_READINGS: usize = 16;

    /// Schemas of a search path that are searched.
    pub(crate) const SQL_SEARCH_PATH: usize = 64;

    /// The assignments that may reach one use of a variable.
    pub(crate) const SQL_VARIABLE_VALUES: usize = 128;

    /// The length of a constant string that is joined from variables.
    pub(crate) const SQL_CONSTANT_BYTES: usize = 64 << 10;

    /// How many routines in a row may pass lineage on to their callers.
    pub(crate) const SQL_CALL_DEPTH: usize = 16;
}
