//! Reads the events of a stretch of text: one, an array, lines, or one after another.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use jiff::Timestamp;

use super::Rules;
use super::content::{Content, invalid};
use super::event::Event;
use crate::document::Id;
use crate::finding::{Finding, Findings};
use crate::import::secrets::scrub;
use crate::json::locate::value_end;
use crate::json::{self, Quoted};
use crate::limits;
use crate::registry::codes::Code;
use crate::validate::Verdict;

/// How far a run has come, by one of its events. The highest decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Progress {
    Unfinished,
    Complete,
    Failed,
}

/// One event, reduced to what is not shared with others.
pub(super) struct Observation {
    /// Of the job and the run's id. An event without a run is a run by itself.
    pub run: Id,
    pub time: Timestamp,
    pub progress: Progress,
    pub content: Arc<Content>,
}

#[derive(Default)]
pub(crate) struct Events {
    pub(super) observations: Vec<Observation>,
    pub rejected: u64,
    pub verdict: Verdict,
}

pub(crate) struct Reader {
    rules: Rules,
    keeps_sql: bool,
    /// By the members that they are made from, so that repeated lineage costs no memory.
    contents: RwLock<HashMap<Box<[u8]>, Arc<Content>>>,
}

/// Collects what `Hash` feeds it, which is equal exactly for equal values.
#[derive(Default)]
struct Recorder(Vec<u8>);

impl Hasher for Recorder {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

impl Recorder {
    fn record(&mut self, value: impl Hash) -> &[u8] {
        self.0.clear();
        value.hash(self);
        &self.0
    }
}

/// An instant in any spelling of ISO 8601. One without a zone is taken as UTC.
pub(crate) fn parse_time(text: &str) -> Option<Timestamp> {
    // Digits beyond nanoseconds are dropped.
    let (whole, rest) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let text = if digits > 9 { &format!("{whole}.{}{}", &rest[..9], &rest[digits..]) } else { text.trim() };
    let in_utc = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
    let earliest = Timestamp::from_second(-62_167_219_200).ok()?;
    text.parse().ok().or_else(in_utc).filter(|&time| time >= earliest)
}

impl Reader {
    pub(crate) fn new(rules: Rules, keeps_sql: bool) -> Self {
        Self { rules, keeps_sql, contents: RwLock::default() }
    }

    /// A bad event is a located finding, and reading goes on with the next.
    pub(crate) fn read(&self, bytes: &[u8]) -> Events {
        let (mut events, mut findings) = (Events::default(), Findings::new(limits::FINDINGS_PER_DOCUMENT));
        let (mut recorder, mut start) = (Recorder::default(), json::sequence::skip_separators(bytes, 0));
        // Checked here at once, the text need not be checked string by string.
        let text = simdutf8::basic::from_utf8(bytes).ok();
        while start < bytes.len() {
            let (parsed, length) = match text.and_then(|text| text.get(start..)) {
                Some(rest) => next_event(serde_json::Deserializer::from_str(rest)),
                None => next_event(serde_json::Deserializer::from_slice(&bytes[start..])),
            };
            let (outcome, end) = match parsed {
                Some(Ok(event)) => (self.observe(event, &mut recorder), start + length),
                Some(Err(error)) => {
                    let end = end_of_bad_event(bytes, start);
                    (Err(explain(&error, &bytes[start..end])), end)
                }
                None => break,
            };
            match outcome {
                Ok(observation) => {
                    for reason in &observation.content.left_out {
                        findings.push(Finding {
                            offset: Some(start),
                            ..Finding::new(Code::ImportEntrySkipped, format_args!("left out {reason}"))
                        });
                    }
                    events.observations.push(observation);
                }
                Err(finding) => {
                    events.rejected += 1;
                    findings.push(Finding { offset: Some(start + finding.offset.unwrap_or(0)), ..finding });
                }
            }
            start = json::sequence::skip_separators(bytes, end);
        }
        Events { verdict: Verdict::new(findings, bytes), ..events }
    }

    fn observe(&self, mut event: Event<'_>, recorder: &mut Recorder) -> Result<Observation, Finding> {
        let time = event.event_time.as_deref().ok_or_else(|| invalid("it has no `eventTime`"))?;
        let time = parse_time(time).ok_or_else(|| {
            invalid(format_args!("expected a time as `eventTime`, found {}", Quoted(&scrub(time))))
        })?;
        if let Some(facets) =
            event.job.as_mut().and_then(|job| job.facets.as_mut()).filter(|_| !self.keeps_sql)
        {
            facets.sql = None;
        }
        let key = recorder.record((&event.job, &event.inputs, &event.outputs, &event.dataset));
        let known = self.contents.read().unwrap_or_else(PoisonError::into_inner).get(key).cloned();
        let content = match known {
            Some(content) => content,
            None => {
                let new = Arc::new(Content::of(&event, &self.rules)?);
                Arc::clone(
                    self.contents
                        .write()
                        .unwrap_or_else(PoisonError::into_inner)
                        .entry(key.into())
                        .or_insert(new),
                )
            }
        };
        let is = |name: &str| event.event_type.as_deref().is_some_and(|kind| kind.eq_ignore_ascii_case(name));
        let progress = match &event.run {
            _ if is("FAIL") || is("ABORT") => Progress::Failed,
            Some(_) if !is("COMPLETE") && content.job.is_some() => Progress::Unfinished,
            _ => Progress::Complete,
        };
        let run = match &event.run {
            Some(run) if content.job.is_some() => {
                let id = run
                    .run_id
                    .as_deref()
                    .filter(|id| !id.is_empty())
                    .ok_or_else(|| invalid("`run` has no `runId`"))?;
                // Stored documents have this id, so it must not rest on how Rust hashes.
                let parts =
                    content.job.iter().flat_map(|(namespace, name)| [namespace.as_str(), name]).chain([id]);
                recorder.0.clear();
                parts.for_each(|part| json::write::string(&mut recorder.0, part));
                Id::of(&recorder.0)
            }
            _ => Id::of(recorder.record((
                &content.job,
                time,
                content.job.is_none().then(|| content.outputs[0].dataset.id),
            ))),
        };
        // Metadata may follow long after a run, and must not make it newer than the runs since.
        let is_afterthought = is("OTHER") && !content.names_datasets();
        let time = if is_afterthought { Timestamp::MIN } else { time };
        Ok(Observation { run, time, progress, content })
    }
}

/// The first event of a text, and how many bytes it takes.
fn next_event<'a>(
    text: serde_json::Deserializer<impl serde_json::de::Read<'a>>,
) -> (Option<serde_json::Result<Event<'a>>>, usize) {
    let mut stream = text.into_iter();
    (stream.next(), stream.byte_offset())
}

/// Where reading can go on: after the closing bracket, or else at the next line that starts as this event did.
fn end_of_bad_event(bytes: &[u8], start: usize) -> usize {
    if bytes[start] != b'{' {
        return end_of_other_text(bytes, start);
    }
    let indentation = bytes[..start].iter().rev().take_while(|&&byte| matches!(byte, b' ' | b'\t')).count();
    let is_first_on_line = start == indentation || bytes[start - indentation - 1] == b'\n';
    let next_event =
        [b"\n", &bytes[start - if is_first_on_line { indentation } else { 0 }..start], b"{"].concat();
    let find_next =
        |end: usize| memchr::memmem::find(&bytes[start..end], &next_event).map(|at| start + at + 1);
    // The brackets are followed for a growing stretch, so that many bad events on one line take linear time.
    let mut stretch = 256;
    loop {
        let end = bytes.len().min(start + stretch);
        let next = find_next(end);
        let own_end = value_end(&bytes[..next.unwrap_or(end)], start);
        match own_end.or(next) {
            None if end < bytes.len() => stretch *= 2,
            found => return found.unwrap_or(end),
        }
    }
}

/// After a lone value in an array, or else at the next line that starts as an event or an array does.
fn end_of_other_text(bytes: &[u8], start: usize) -> usize {
    let is_element = |&end: &usize| {
        let is_value = serde_json::from_slice::<serde::de::IgnoredAny>(&bytes[start..end]).is_ok();
        is_value && matches!(bytes.get(json::skip_space(bytes, end)), Some(b',' | b']'))
    };
    let opens =
        |&line: &usize| matches!(bytes[line..].iter().find(|byte| !b" \t".contains(byte)), Some(b'{' | b'['));
    let mut lines = memchr::memchr_iter(b'\n', &bytes[start..]).map(|at| start + at + 1);
    value_end(bytes, start).filter(is_element).or_else(|| lines.find(opens)).unwrap_or(bytes.len())
}

/// The finding for an event that does not parse, placed within `event`. It repeats none of the event's text.
fn explain(error: &serde_json::Error, event: &[u8]) -> Finding {
    let event = event.trim_ascii_end();
    let line_start = error
        .line()
        .checked_sub(2)
        .map_or(Some(0), |line| memchr::memchr_iter(b'\n', event).nth(line).map(|at| at + 1));
    let offset = line_start
        .map(|start| start + error.column().saturating_sub(1))
        .filter(|&offset| offset < event.len() && !error.is_eof());
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    let reason = match (offset, cause.find('"').zip(cause.rfind('"'))) {
        _ if !event.starts_with(b"{") => {
            "expected a JSON object; the text up to the next event is passed over".to_owned()
        }
        (None, _) => "it is cut off".to_owned(),
        (_, Some((first, last))) => format!("{}{}", cause[..first].trim_end(), &cause[last + 1..]),
        _ => cause.to_owned(),
    };
    Finding { offset: offset.filter(|_| event.starts_with(b"{")), ..invalid(reason) }
}
