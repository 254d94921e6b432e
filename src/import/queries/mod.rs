//! Lineage from a warehouse's log of queries.

pub(crate) mod log;
