//! Reads the events of a text: one, an array, lines, or one after another.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::Deserializer;

use super::cache::{KeyBuffer, LineageCache, NewKey};
use super::event::{Event, EventHeader};
use super::extract::{extract_lineage, rejection};
use super::lineage::EventLineage;
use super::recovery::{end_of_bad_event, explain};
use super::rules::NamespacedName;
use super::runs::{RunEvent, RunStatus, id_of_subject};
use super::{NameRules, outline};
use crate::finding::{Finding, Findings};
use crate::json::sequence::{is_unclosed_array, skip_separators};
use crate::json::{self, Quoted};
use crate::limits;
use crate::model::Id;
use crate::names::secrets::scrub;
use crate::registry::codes::Code;
use crate::time::Time;
use crate::validate::Verdict;

/// What becomes of the query in a job's `sql` facet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum SqlText {
    #[default]
    Dropped,
    Embedded,
}

/// What was read from one text.
#[derive(Default)]
pub(crate) struct ReadEvents {
    pub(super) accepted: Vec<RunEvent>,
    pub(super) rejected: u64,
}

pub(crate) struct EventReader<'i> {
    rules: &'i NameRules,
    sql_text: SqlText,
    /// A later event is used, with a warning.
    latest_plausible: Timestamp,
    cache: LineageCache,
}

/// One event, or the text that was taken for one.
struct ParsedEvent {
    /// The event, or the reason to reject it.
    outcome: Result<RunEvent, Finding>,
    /// How many bytes of the input it takes.
    length: usize,
}

impl<'i> EventReader<'i> {
    pub(super) fn new(rules: &'i NameRules, sql_text: SqlText, now: Timestamp) -> Self {
        // A local time that lacks its zone can be ahead of UTC, but by less than a day.
        let latest_plausible = now.checked_add(SignedDuration::from_hours(24)).unwrap_or(Timestamp::MAX);
        Self { rules, sql_text, latest_plausible, cache: LineageCache::default() }
    }

    /// Like [`Self::read_stretch`] for all of an input, which must also close the array that it opens.
    pub(crate) fn read_whole(&self, text: &str) -> (ReadEvents, Verdict) {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (events, mut verdict) = self.read_stretch(text);
        if is_unclosed_array(text.as_bytes(), text.as_bytes()) {
            verdict.findings.push(unclosed_array());
        }
        (events, verdict)
    }

    /// Reads text that starts and ends between events. A bad event is a finding, and reading goes on with the
    /// next.
    pub(crate) fn read_stretch(&self, text: &str) -> (ReadEvents, Verdict) {
        let bytes = text.as_bytes();
        let mut events = ReadEvents::default();
        let mut findings = Findings::new(limits::FINDINGS_PER_DOCUMENT);
        let mut keys = KeyBuffer::default();
        let mut start = skip_separators(bytes, 0);
        while start < bytes.len() {
            let ParsedEvent { outcome, length } =
                self.first_event(&text[start..], &mut keys).unwrap_or_else(|error| {
                    let end = end_of_bad_event(bytes, start);
                    ParsedEvent { outcome: Err(explain(&error, &bytes[start..end])), length: end - start }
                });
            match outcome {
                Ok(event) => {
                    self.add_warnings(&event, start, &mut findings);
                    events.accepted.push(event);
                }
                Err(finding) => {
                    let offset = start + finding.offset.unwrap_or(0);
                    findings.push(Finding { offset: Some(offset), ..finding });
                    events.rejected += 1;
                }
            }
            start = skip_separators(bytes, start + length);
        }
        (events, Verdict::new(findings, bytes))
    }

    fn add_warnings(&self, event: &RunEvent, offset: usize, findings: &mut Findings) {
        let mut warn = |finding| findings.push(Finding { offset: Some(offset), ..finding });
        for what in &event.lineage.left_out {
            warn(Finding::new(Code::ImportEntrySkipped, format_args!("left out {what}")));
        }
        for source in &event.lineage.unlisted_sources {
            warn(super::sources::unlisted_source(source));
        }
        if event.time > self.latest_plausible {
            let message = format_args!("the event's time, {}, is in the future", event.time);
            warn(Finding::new(Code::ImportFutureEvent, message));
        }
    }

    /// The facets are parsed only if no earlier event had the same outline.
    fn first_event(&self, text: &str, keys: &mut KeyBuffer) -> serde_json::Result<ParsedEvent> {
        let mut outline_key = None;
        if let Some((mut outline, length)) = json::skim::first::<outline::Event<'_>>(text) {
            if self.sql_text == SqlText::Dropped {
                outline.remove_sql();
            }
            match self.cache.get(keys.key_of(outline.body())) {
                Ok(lineage) => {
                    return Ok(ParsedEvent { outcome: run_event(outline.header(), Ok(lineage)), length });
                }
                Err(key) => outline_key = Some(key),
            }
        }

        let (mut event, length) = parse_event(text)?;
        if self.sql_text == SqlText::Dropped {
            event.remove_sql();
        }
        let lineage = self.lineage_of(&event, keys, outline_key);
        Ok(ParsedEvent { outcome: run_event(event.header(), lineage), length })
    }

    fn lineage_of(
        &self,
        event: &Event<'_>,
        keys: &mut KeyBuffer,
        outline_key: Option<NewKey>,
    ) -> Result<Arc<EventLineage>, Finding> {
        // Nothing is known yet of a job's first event, so a second key would be made in vain.
        let job = event.job.as_ref().map(|job| (&job.namespace, &job.name));
        if outline_key.is_some() && self.cache.meet(job) {
            return Ok(self.cache.add(outline_key, Arc::new(extract_lineage(event, self.rules)?)));
        }
        match self.cache.get(keys.key_of(event.body())) {
            Ok(lineage) if outline_key.is_none() => Ok(lineage),
            Ok(lineage) => Ok(self.cache.add(outline_key, lineage)),
            Err(key) => {
                let lineage = extract_lineage(event, self.rules)?;
                Ok(self.cache.add([key].into_iter().chain(outline_key), Arc::new(lineage)))
            }
        }
    }

    /// Quicker than dropping it.
    pub(crate) fn close(self) {
        self.cache.clear();
    }
}

/// The finding for an input that ends between two events of an array.
pub(crate) fn unclosed_array() -> Finding {
    Finding::new(Code::ImportInvalidEvent, "the array of events is cut off: it has no closing bracket")
}

/// The event that `text` starts with, and how many bytes it takes.
fn parse_event(text: &str) -> serde_json::Result<(Event<'_>, usize)> {
    let mut values = Deserializer::from_str(text).into_iter();
    match values.next() {
        Some(event) => Ok((event?, values.byte_offset())),
        None => Err(serde::de::Error::custom("there is no event")),
    }
}

/// A fault of the time is reported before one of the lineage, which is why that comes as a `Result`.
fn run_event(
    header: EventHeader<'_>,
    lineage: Result<Arc<EventLineage>, Finding>,
) -> Result<RunEvent, Finding> {
    let mut time = event_time(&header)?;
    let lineage = lineage?;
    let is_type = |name: &str| header.event_type.is_some_and(|kind| kind.eq_ignore_ascii_case(name));

    let (run, is_complete) = match (header.run_id, &lineage.job) {
        (Some(""), Some(_)) => return Err(rejection("`run` has no `runId`")),
        (Some(run_id), Some(job)) => (id_of_run(job, run_id), is_type("COMPLETE")),
        // A JobEvent or a DatasetEvent is a complete run by itself.
        _ => (id_of_lone_event(&lineage, time), true),
    };
    let status = if is_type("FAIL") || is_type("ABORT") {
        RunStatus::Failed
    } else if is_complete {
        RunStatus::Complete
    } else {
        RunStatus::Unfinished
    };
    // Metadata may follow long after a run, and must not make it newer than the runs since.
    if is_type("OTHER") && !lineage.names_datasets() {
        time = Timestamp::MIN;
    }
    Ok(RunEvent { run, time, status, lineage })
}

fn event_time(header: &EventHeader<'_>) -> Result<Timestamp, Finding> {
    let text = header.event_time.ok_or_else(|| rejection("it has no `eventTime`"))?;
    match text.parse::<Time>() {
        Ok(time) => Ok(time.timestamp()),
        Err(_) => {
            Err(rejection(format_args!("expected a time as `eventTime`, found {}", Quoted(&scrub(text)))))
        }
    }
}

/// The documents of an unfinished run store this id, so it must not rest on how Rust hashes.
fn id_of_run(job: &NamespacedName, run_id: &str) -> Id {
    let mut parts = Vec::with_capacity(256);
    for part in [&job.namespace, &job.name, run_id] {
        json::write::string(&mut parts, part);
    }
    Id::of(&parts)
}

/// Events without a run count as one if they have the same time, and the same job or dataset.
fn id_of_lone_event(lineage: &EventLineage, time: Timestamp) -> Id {
    Id::of(&[&id_of_subject(lineage).hex()[..], &time.as_nanosecond().to_le_bytes()].concat())
}
