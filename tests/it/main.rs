//! All integration tests, in one binary so that they link once.

mod support;

mod answers;
mod conformance;
mod differential;
mod docs;
mod faults;
mod frozen;
mod import;
mod inputs;
mod library;
mod limits;
mod merge_command;
mod merge_laws;
mod nightly;
mod outside_suites;
mod producers;
mod reporting;
