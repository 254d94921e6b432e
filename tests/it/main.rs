//! All integration tests, in one binary so that they link once.

mod support;

mod answers;
mod catalogs;
#[cfg(feature = "sql")]
mod comment;
mod conformance;
mod differential;
mod docs;
mod document;
mod document_builder;
mod encodings;
mod evidence;
mod faults;
mod frozen;
mod gaps;
mod gate;
mod graph;
mod import;
mod inputs;
mod jobs;
mod large_answers;
mod library;
mod limits;
mod merge_command;
mod merge_job;
mod merge_laws;
mod merge_parts;
mod merge_passes;
mod merge_supersede;
mod nightly;
mod other_schemas;
mod outside_suites;
mod page;
mod producers;
mod reporting;
mod unused;
