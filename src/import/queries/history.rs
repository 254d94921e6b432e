//! The rows of a log as numbers, and the file that keeps those which later imports need.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// An index into [`History::queries`].
pub(super) type QueryId = u32;

/// An index into sightings that are in the order of time.
pub(super) type Position = usize;

/// The time of a row that has none. It comes before all others, and never expires.
pub(super) const NO_TIME: i64 = i64::MIN;

pub(super) const NO_SESSION: u64 = 0;

const SIGNATURE: &str = "sqllr-batch queries";
const VERSION: u64 = 1;

/// A text without literals, and where the log says that it ran.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Query {
    pub text: String,
    pub database: Option<String>,
    pub schema: Option<String>,
}

/// One run of a query. Sightings are replayed in the order of these fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sighting {
    /// Microseconds since 1970.
    pub time: i64,
    pub sequence: u64,
    pub query: QueryId,
    pub session: u64,
    /// How many rows of this import it counts for. An error and a cut-off text are counted as they are read.
    pub rows: u32,
}

impl Sighting {
    /// Sorts them, and makes one of those that are equal.
    pub(super) fn sort_and_join(sightings: &mut Vec<Self>) {
        // Most logs are in the order of time already.
        if sightings.is_sorted_by_key(|sighting| sighting.time) {
            sightings
                .par_chunk_by_mut(|one, next| one.time == next.time)
                .for_each(<[Self]>::par_sort_unstable);
        } else {
            sightings.par_sort_unstable();
        }
        sightings.dedup_by(|later, earlier| {
            let is_repeat = Self { rows: earlier.rows, ..*later } == *earlier;
            if is_repeat {
                earlier.rows += later.rows;
            }
            is_repeat
        });
    }

    pub(super) fn has_expired(time: i64, expiry: Option<i64>) -> bool {
        time != NO_TIME && expiry.is_some_and(|expiry| time < expiry)
    }
}

/// What an import leaves for the next.
#[derive(Default)]
pub(crate) struct History {
    pub(super) queries: Vec<Query>,
    pub(super) sightings: Vec<Sighting>,
    /// The files that it gave. No others are ever retired.
    pub(crate) documents: BTreeSet<String>,
}

/// The first line. A line follows for each document, then for each query, and then for each sighting.
#[derive(Serialize, Deserialize)]
struct Heading {
    file: String,
    version: u64,
    #[serde(default)]
    counts: [usize; 3],
}

impl History {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        fn add_line(bytes: &mut Vec<u8>, value: &impl Serialize) {
            serde_json::to_writer(&mut *bytes, value).expect("these values have no keys but strings");
            bytes.push(b'\n');
        }
        let counts = [self.documents.len(), self.queries.len(), self.sightings.len()];
        let mut bytes = Vec::new();
        add_line(&mut bytes, &Heading { file: SIGNATURE.to_owned(), version: VERSION, counts });
        for name in &self.documents {
            add_line(&mut bytes, name);
        }
        for query in &self.queries {
            add_line(&mut bytes, query);
        }
        for &Sighting { time, sequence, query, session, .. } in &self.sightings {
            add_line(&mut bytes, &(time, sequence, query, session));
        }
        bytes
    }

    /// The error is the cause. It quotes nothing of the file.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = std::str::from_utf8(bytes).map_err(|_| "it is not UTF-8")?;
        let mut lines = Lines { rest: text.lines(), number: 0 };
        let Heading { file, version, counts: [documents, queries, sightings] } = lines.next()?;
        if file != SIGNATURE {
            return Err("it is not the history of an import of queries".to_owned());
        }
        if version != VERSION {
            return Err(format!("it has version {version}, and this release reads version {VERSION}"));
        }
        let mut history = Self {
            documents: (0..documents).map(|_| lines.next()).collect::<Result<_, _>>()?,
            queries: (0..queries).map(|_| lines.next()).collect::<Result<_, _>>()?,
            sightings: Vec::new(),
        };
        for _ in 0..sightings {
            let (time, sequence, query, session): (i64, u64, QueryId, u64) = lines.next()?;
            if query as usize >= queries {
                return Err(format!("line {} names a query that it lacks", lines.number));
            }
            history.sightings.push(Sighting { time, sequence, query, session, rows: 0 });
        }
        Ok(history)
    }
}

struct Lines<'t> {
    rest: std::str::Lines<'t>,
    number: usize,
}

impl Lines<'_> {
    fn next<T: serde::de::DeserializeOwned>(&mut self) -> Result<T, String> {
        self.number += 1;
        let line = self.rest.next().ok_or("it is cut short")?;
        serde_json::from_str(line).map_err(|_| format!("line {} is damaged", self.number))
    }
}
