//! Finds where the rows of a text end, without reading their cells, so that one thread can feed all workers.

use memchr::{memchr, memchr3, memrchr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Csv { separator: u8 },
    Ndjson,
}

/// The csv crate reads past both of these, and would join two rows into one query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum QuoteFault {
    Stray,
    Unclosed,
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    /// With its line break.
    pub length: usize,
    pub fault: Option<QuoteFault>,
}

impl Format {
    /// The first record of `bytes`. It is `None` if there is none, or if more bytes could change it.
    pub(super) fn first_record(self, bytes: &[u8], is_all: bool) -> Option<Record> {
        let record = match self {
            Self::Ndjson => Record { length: line_end(bytes, 0), fault: None },
            Self::Csv { separator } => csv_record(bytes, separator),
        };
        (record.length < bytes.len() || (is_all && !bytes.is_empty())).then_some(record)
    }

    /// The whole records at the start of `bytes`.
    pub(super) fn records(self, mut bytes: &[u8], is_all: bool) -> impl Iterator<Item = (&[u8], Record)> {
        std::iter::from_fn(move || {
            let record = self.first_record(bytes, is_all)?;
            Some((bytes.split_off(..record.length)?, record))
        })
    }
}

fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr(b'\n', &bytes[from..]).map_or(bytes.len(), |found| from + found + 1)
}

fn csv_record(bytes: &[u8], separator: u8) -> Record {
    let mut at = 0;
    while let Some(found) = memchr3(b'"', b'\n', b'\r', &bytes[at..]) {
        let mark = at + found;
        at = mark + 1;
        if bytes[mark] != b'"' {
            return Record { length: at + usize::from(bytes[mark..].starts_with(b"\r\n")), fault: None };
        }
        // A quote within an unquoted cell is an ordinary character.
        if mark > 0 && bytes[mark - 1] != separator {
            continue;
        }
        let Some(close) = closing_quote(bytes, at) else {
            return Record { length: bytes.len(), fault: Some(QuoteFault::Unclosed) };
        };
        at = close + 1;
        if bytes.get(at).is_some_and(|next| ![separator, b'\n', b'\r'].contains(next)) {
            // If this row was cut short, the quote belongs to the next one, which starts on the quote's line.
            let next_row = memrchr(b'\n', &bytes[mark..close]).map(|found| mark + found + 1);
            let length = next_row.unwrap_or_else(|| line_end(bytes, at));
            return Record { length, fault: Some(QuoteFault::Stray) };
        }
    }
    Record { length: bytes.len(), fault: None }
}

fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

/// How many lines end within a record.
pub(super) fn line_breaks(record: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', record).count() as u64 + u64::from(record.ends_with(b"\r"))
}
