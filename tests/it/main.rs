//! All integration tests, in one binary so that they link once.

mod support;

mod conformance;
mod differential;
mod inputs;
mod library;
mod merge_command;
mod merge_laws;
mod outside_suites;
mod producers;
mod reporting;
