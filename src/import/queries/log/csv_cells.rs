//! Splits a whole record of CSV into its cells.
//!
//! The csv crate steps through every byte, which took a fifth of the time for a row. Most of a row is one quoted
//! query, and a search passes over that at once.

use std::ops::Range;

use memchr::memchr;

use super::columns::plain;

pub(super) struct CsvCells {
    separator: u8,
    /// The record, in which doubled quotes have been made single.
    bytes: Vec<u8>,
    cells: Vec<Range<usize>>,
}

impl CsvCells {
    pub(super) fn new(separator: u8) -> Self {
        Self { separator, bytes: Vec::new(), cells: Vec::new() }
    }

    /// `record` has no fault.
    pub(super) fn read(&mut self, record: &[u8]) {
        let record = record.strip_suffix(b"\n").unwrap_or(record);
        record.strip_suffix(b"\r").unwrap_or(record).clone_into(&mut self.bytes);
        self.cells.clear();
        let mut start = 0;
        while start <= self.bytes.len() {
            let rest = &self.bytes[start..];
            let end = if rest.first() == Some(&b'"') {
                self.add_quoted_cell(start + 1)
            } else {
                let end = start + memchr(self.separator, rest).unwrap_or(rest.len());
                self.cells.push(start..end);
                end
            };
            start = end + 1;
        }
    }

    /// `start` follows the opening quote, and the result follows the closing one.
    fn add_quoted_cell(&mut self, start: usize) -> usize {
        let (mut read, mut written) = (start, start);
        loop {
            let rest = &self.bytes[read..];
            let quote = read + memchr(b'"', rest).unwrap_or(rest.len());
            let is_doubled = self.bytes.get(quote + 1) == Some(&b'"');
            let piece = read..quote + usize::from(is_doubled);
            if written < read {
                self.bytes.copy_within(piece.clone(), written);
            }
            written += piece.len();
            if !is_doubled {
                // What is left over may be half a character.
                self.bytes[written..quote].fill(b' ');
                self.cells.push(start..written);
                return quote + 1;
            }
            read = quote + 2;
        }
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell past the last is empty.
    pub(super) fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.range(index)]
    }

    /// Where a cell is in [`CsvCells::text`].
    pub(super) fn range(&self, index: usize) -> Range<usize> {
        self.cells.get(index).cloned().unwrap_or_default()
    }

    /// All cells, with what stands between them, if that is UTF-8.
    pub(super) fn text(&self) -> Option<&str> {
        simdutf8::basic::from_utf8(&self.bytes).ok()
    }

    pub(super) fn is_blank_from(&self, first: usize) -> bool {
        (first..self.len()).all(|index| self.get(index).trim_ascii().is_empty())
    }

    pub(super) fn headings(&self) -> Vec<String> {
        (0..self.len()).map(|index| plain(&String::from_utf8_lossy(self.get(index)))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::records::Format;
    use super::CsvCells;

    #[test]
    fn the_cells_are_those_of_the_csv_crate() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut cells = CsvCells::new(b',');
        let mut compared = 0;
        for _ in 0..3000 {
            let pieces = ["\"", "\"", "\"\"", ",", ",", "a", "é", " ", "\n", "\r"];
            let text: String = (0..random.usize(..24)).filter_map(|_| random.choice(pieces)).collect();
            let records = Format::Csv { separator: b',' }.records(text.as_bytes(), true);
            for (record, _) in records.filter(|(_, record)| record.fault.is_none()) {
                let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(record);
                // The crate passes over an empty line.
                let Some(expected) = reader.byte_records().next() else { continue };
                cells.read(record);
                let found: Vec<_> = (0..cells.len()).map(|index| cells.get(index)).collect();
                assert_eq!(expected.unwrap(), found, "{text:?}");
                assert!(cells.text().is_some(), "{text:?}");
                compared += 1;
            }
        }
        assert!(compared > 2000, "{compared}");
    }
}
