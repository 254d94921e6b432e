//! The file in which one import leaves its runs to the next.
//!
//! Its first line is `sqllr-batch runs VERSION JOBS`. Each job then has one line: a CRC-32 in hex, a space, and the
//! JSON that it is of. A release reads every version up to its own, so any change here needs a new version.

use std::io::Write;
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::lineage::EventLineage;
use super::packed::{PackedDataset, PackedLineage, Packer};
use super::runs::{JobRun, RunStatus};
use crate::import::parse_id;
use crate::model::Id;
use crate::parallel;

/// Every release passes over a name with this ending, also in a glob.
pub(crate) const RUNS_FILE: &str = ".keep-runs.sqllr-tmp";

const SIGNATURE: &str = "sqllr-batch runs";
const VERSION: u64 = 1;

/// The remembered jobs.
#[derive(Default)]
pub(crate) struct Memory(pub(super) Vec<RememberedJob>);

pub(super) struct RememberedJob {
    pub id: Id,
    pub lineages: Vec<EventLineage>,
    pub runs: Vec<RememberedRun>,
    pub documents: JobDocuments,
}

/// The documents that a job's runs have a part in.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct JobDocuments {
    /// The name and the time of each that was made from them.
    pub made: Vec<(String, Instant)>,
    /// The name and the text of each that they pushed aside, and whose own run is not remembered.
    pub displaced: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct RememberedRun {
    #[serde(with = "hex")]
    pub id: Id,
    pub status: RunStatus,
    time: Instant,
    options: u32,
    #[serde(rename = "dormant", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_dormant: bool,
    /// Each with the index of its lineage.
    events: Vec<(Instant, usize)>,
}

#[derive(Serialize, Deserialize)]
struct JobLine<'l> {
    #[serde(with = "hex")]
    id: Id,
    #[serde(borrow)]
    datasets: Vec<PackedDataset<'l>>,
    #[serde(borrow)]
    lineages: Vec<PackedLineage<'l>>,
    runs: Vec<RememberedRun>,
    documents: JobDocuments,
}

/// A time, written as seconds and nanoseconds since 1970.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "(i64, i32)", try_from = "(i64, i32)")]
pub(super) struct Instant(pub Timestamp);

impl From<Instant> for (i64, i32) {
    fn from(Instant(time): Instant) -> Self {
        (time.as_second(), time.subsec_nanosecond())
    }
}

impl TryFrom<(i64, i32)> for Instant {
    type Error = jiff::Error;

    fn try_from((seconds, nanoseconds): (i64, i32)) -> Result<Self, jiff::Error> {
        Timestamp::new(seconds, nanoseconds).map(Self)
    }
}

pub(super) mod hex {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use super::{Id, parse_id};

    pub(crate) fn serialize<S: Serializer>(id: &Id, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(id)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Id, D::Error> {
        parse_id(<&str>::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("expected an id"))
    }
}

pub(super) fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

impl Memory {
    /// The error is the cause.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut lines = Vec::new();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            lines.push(bytes[start..end].trim_ascii_end());
            start = end + 1;
        }
        let job_count = job_count(lines.first().copied().unwrap_or_default())?;
        if job_count != lines.len() as u64 - 1 || start != bytes.len() {
            return Err(format!("it is damaged: it should have {job_count} whole lines after the first"));
        }
        let parse = |(index, line): (usize, &&[u8])| {
            parse_job(line).ok_or_else(|| format!("it is damaged in line {}", index + 2))
        };
        let jobs = parallel::map_in_batches(lines[1..].iter().enumerate(), parse);
        jobs.into_iter().collect::<Result<_, _>>().map(Self)
    }
}

fn job_count(first_line: &[u8]) -> Result<u64, String> {
    let rest = str::from_utf8(first_line).ok().and_then(|line| line.strip_prefix(SIGNATURE));
    let mut numbers = rest.unwrap_or_default().split_whitespace().map(|word| word.parse::<u64>().ok());
    match (numbers.next().flatten(), numbers.next().flatten()) {
        (Some(VERSION), Some(count)) => Ok(count),
        (Some(version), _) if version > VERSION => Err(format!(
            "it has version {version}, from a later release, and this one reads only version {VERSION}"
        )),
        _ => Err("it is damaged in line 1".to_owned()),
    }
}

fn parse_job(line: &[u8]) -> Option<RememberedJob> {
    let (stated, json) = simdutf8::basic::from_utf8(line).ok()?.split_once(' ')?;
    if u32::from_str_radix(stated, 16) != Ok(checksum(json.as_bytes())) {
        return None;
    }
    let JobLine { id, datasets, lineages, runs, documents } = serde_json::from_str(json).ok()?;
    let datasets = datasets.into_iter().map(PackedDataset::unpack).collect::<Option<Vec<_>>>()?;
    let lineages = lineages.into_iter().map(|each| each.unpack(&datasets)).collect::<Option<Vec<_>>>()?;
    let is_whole = runs.iter().flat_map(|run| &run.events).all(|(_, lineage)| *lineage < lineages.len());
    is_whole.then_some(RememberedJob { id, lineages, runs, documents })
}

impl RememberedRun {
    /// `lineages` are those of its job, in their order.
    pub(super) fn into_run(self, lineages: &[Arc<EventLineage>]) -> JobRun {
        JobRun {
            lineages: self.events.iter().map(|&(time, at)| (time.0, Arc::clone(&lineages[at]))).collect(),
            status: self.status,
            time: self.time.0,
            options: self.options,
            is_dormant: self.is_dormant,
            ..JobRun::new()
        }
    }
}

/// The line of one job, or `None` if there is nothing to remember of it.
pub(super) fn job_line<'r>(
    id: Id,
    runs: impl Iterator<Item = &'r (Id, JobRun)>,
    documents: JobDocuments,
) -> Option<Vec<u8>> {
    let mut packer = Packer::default();
    let mut lineages = Vec::new();
    let mut positions = HashMap::default();
    let mut position_of = |lineage: &'r Arc<EventLineage>| {
        *positions.entry(Arc::as_ptr(lineage)).or_insert_with(|| {
            lineages.push(packer.lineage(lineage));
            lineages.len() - 1
        })
    };
    let remember = |(id, run): &'r (Id, JobRun)| {
        // No later event can undo a failure, so what a failed run said is never needed.
        let needed = run.lineages.iter().filter(|_| run.status != RunStatus::Failed);
        RememberedRun {
            id: *id,
            status: run.status,
            time: Instant(run.time),
            options: run.options,
            is_dormant: run.is_dormant,
            events: needed.map(|(time, lineage)| (Instant(*time), position_of(lineage))).collect(),
        }
    };
    let runs: Vec<_> = runs.map(remember).collect();
    if runs.is_empty() {
        return None;
    }
    let job = JobLine { id, datasets: packer.into_datasets(), lineages, runs, documents };

    const CHECKSUM_DIGITS: usize = 8;
    let mut line = vec![b' '; CHECKSUM_DIGITS + 1];
    serde_json::to_writer(&mut line, &job).expect("memory takes any JSON without maps");
    let sum = checksum(&line[CHECKSUM_DIGITS + 1..]);
    _ = write!(&mut line[..CHECKSUM_DIGITS], "{sum:08x}");
    line.push(b'\n');
    Some(line)
}

/// The file that has these results of [`job_line`].
pub(super) fn file_of(mut lines: Vec<Vec<u8>>) -> Vec<u8> {
    lines.insert(0, format!("{SIGNATURE} {VERSION} {}\n", lines.len()).into_bytes());
    lines.concat()
}
