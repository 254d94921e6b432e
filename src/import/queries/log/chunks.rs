//! Cuts a log into chunks of whole rows, without holding all of it.

use std::io::Read;
use std::sync::Arc;

use super::columns::Columns;
use super::layout::{Layout, SAMPLE_BYTES};
use super::records::{Record, line_breaks};
use crate::finding::Finding;
use crate::limits;
use crate::registry::codes::Code;
use crate::text::Encoding;

pub(crate) struct Chunk {
    pub(super) layout: Arc<Layout>,
    pub(super) encoding: Encoding,
    pub(super) bytes: Vec<u8>,
    /// Each with the line on which it starts.
    pub(super) records: Vec<(Record, u64)>,
}

impl Chunk {
    pub(crate) fn size(&self) -> u64 {
        self.bytes.len() as u64
    }
}

/// The chunks of one log, among the findings that concern all of it.
pub(crate) struct Chunks<R> {
    /// It is `None` once it has ended or failed.
    reader: Option<R>,
    /// Why the reader failed. It is told after the rows that came before.
    failure: Option<Finding>,
    /// What the text was before it became UTF-8.
    encoding: Encoding,
    chunk_bytes: usize,
    pending: Vec<u8>,
    line: u64,
    layout: Option<Arc<Layout>>,
    about_headings: std::vec::IntoIter<Finding>,
}

impl<R: Read> Chunks<R> {
    pub(crate) fn new(reader: R, encoding: Encoding, columns: &Columns, chunk_bytes: usize) -> Self {
        let mut chunks = Self {
            reader: Some(reader),
            failure: None,
            encoding,
            chunk_bytes,
            pending: Vec::new(),
            line: 1,
            layout: None,
            about_headings: Vec::new().into_iter(),
        };
        chunks.find_layout(columns);
        chunks
    }

    fn find_layout(&mut self, columns: &Columns) {
        self.fill(SAMPLE_BYTES);
        // One event of Trino, with its plans, can be larger than the sample.
        while self.pending.starts_with(b"{") && !self.pending.contains(&b'\n') && self.grow() {}
        if self.pending.trim_ascii().is_empty() && self.reader.is_none() {
            return;
        }
        self.about_headings = match Layout::find(&self.pending, self.has_all(), columns) {
            Ok((layout, warnings)) => {
                self.line += line_breaks(&self.pending[..layout.start]);
                self.pending.drain(..layout.start);
                self.layout = Some(Arc::new(layout));
                warnings
            }
            Err(finding) => vec![self.failure.take().unwrap_or(finding)],
        }
        .into_iter();
    }

    /// After a failure the last row may be partial, so it does not count as whole.
    fn has_all(&self) -> bool {
        self.reader.is_none() && self.failure.is_none()
    }

    fn fill(&mut self, wanted: usize) {
        let Some(reader) = &mut self.reader else { return };
        let missing = wanted.saturating_sub(self.pending.len());
        self.pending.reserve(missing);
        match reader.take(missing as u64).read_to_end(&mut self.pending) {
            Ok(length) if length == missing => {}
            Ok(_) => self.reader = None,
            Err(error) => self.fail(Finding::unreadable(error)),
        }
    }

    fn fail(&mut self, finding: Finding) {
        self.reader = None;
        self.failure = Some(finding);
    }

    /// Reads on for a row that has not ended. Tells whether anything may have changed.
    fn grow(&mut self) -> bool {
        if self.reader.is_none() {
            return false;
        }
        if self.pending.len() < limits::LOG_ROW_BYTES {
            self.fill((2 * self.pending.len() + 1).min(limits::LOG_ROW_BYTES));
        } else {
            let message = format!(
                "the row is larger than the limit of {} MiB, or has a quote that is never closed; the rest of \
                 this input was not read",
                limits::LOG_ROW_BYTES >> 20
            );
            self.fail(Finding::new(Code::InputLimitExceeded, message));
        }
        true
    }

    fn next_chunk(&mut self) -> Option<Chunk> {
        let layout = self.layout.clone()?;
        self.fill(self.chunk_bytes);
        let (mut records, mut length) = (Vec::new(), 0);
        while records.is_empty() {
            for (bytes, record) in layout.format.records(&self.pending, self.has_all()) {
                records.push((record, self.line));
                length += record.length;
                self.line += line_breaks(bytes);
                if length >= self.chunk_bytes {
                    break;
                }
            }
            if records.is_empty() && !self.grow() {
                return None;
            }
        }
        // With room for the next chunk, the rest is not copied a second time.
        let mut rest = Vec::with_capacity(self.chunk_bytes.max(self.pending.len() - length));
        rest.extend(self.pending.drain(length..));
        let bytes = std::mem::replace(&mut self.pending, rest);
        Some(Chunk { layout, encoding: self.encoding, bytes, records })
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = Result<Chunk, Finding>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(finding) = self.about_headings.next() {
            return Some(Err(finding));
        }
        if let Some(chunk) = self.next_chunk() {
            return Some(Ok(chunk));
        }
        self.layout = None;
        self.failure.take().map(|finding| Err(Finding { line: Some(self.line), ..finding }))
    }
}
