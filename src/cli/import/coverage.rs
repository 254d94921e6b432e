//! `--min-coverage`, which every importer has.

use anyhow::{Context, Result};
use serde::Serialize;
use sqllr_batch::jobs::Status;

use crate::cli::options::Global;

/// A share is held in millionths of a percent, so that exactly 7 of 100 is not less than 7%.
const PARTS_PER_PERCENT: u64 = 1_000_000;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct CoverageArguments {
    /// Exit with 1 unless this share of the statements that move data is COMPLETE
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    min_coverage: Option<u64>,
}

fn share(text: &str) -> Result<u64> {
    let percent = text.strip_suffix('%').unwrap_or(text).trim().parse::<f64>().ok();
    let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
    let parts = percent.map(|percent| (percent * PARTS_PER_PERCENT as f64).round() as u64);
    parts.context("expected a percentage from 0 to 100, such as 95 or 99.5%")
}

/// An importer's summary, with the verdict on its coverage.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Judged<S> {
    #[serde(flatten)]
    summary: S,
    #[serde(skip_serializing_if = "Option::is_none")]
    below_min_coverage: Option<bool>,
    #[serde(skip)]
    objection: Option<String>,
}

impl CoverageArguments {
    pub(super) fn is_given(self) -> bool {
        self.min_coverage.is_some()
    }

    /// `complete` and `total` count the statements that move data.
    pub(super) fn judge<S>(self, summary: S, complete: u64, total: u64) -> Judged<S> {
        let objection = self.min_coverage.and_then(|least| objection(least, complete, total));
        Judged { summary, below_min_coverage: self.is_given().then_some(objection.is_some()), objection }
    }
}

fn objection(least: u64, complete: u64, total: u64) -> Option<String> {
    let reached = (u128::from(complete) * u128::from(100 * PARTS_PER_PERCENT)).checked_div(total.into());
    // An import without any lineage must not read as a pass.
    if reached.unwrap_or(0) >= least.into() {
        return None;
    }
    let flag = format!("--min-coverage {}", least as f64 / PARTS_PER_PERCENT as f64);
    Some(match (1000 * complete).checked_div(total) {
        Some(tenths) => format!(
            "{flag} is not met: of the statements that move data, {complete} of {total} are complete ({}%)",
            tenths as f64 / 10.0
        ),
        None => format!("{flag} is not met: no statement moves data, so there is no lineage"),
    })
}

impl<S> Judged<S> {
    /// Says so if the coverage is too low, and then makes `status` a failure.
    pub(super) fn conclude(&self, status: Status, global: &Global) -> Status {
        let Some(objection) = &self.objection else { return status };
        global.gate.object(objection);
        status.max(Status::Findings)
    }
}
