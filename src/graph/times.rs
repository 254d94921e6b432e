//! When the units of a document last ran.

use foldhash::HashMap;
use jiff::Timestamp;

use crate::model::{Document, Id, Unit};
use crate::names::published::SEEN_ANNOTATION;

#[derive(Default)]
pub(super) struct UnitTimes {
    created_at: Option<Timestamp>,
    /// By the index of each unit that a query log has shown.
    last_seen: HashMap<usize, Timestamp>,
}

impl UnitTimes {
    pub(super) fn of(document: &Document<'_>) -> Self {
        let mut by_id: HashMap<Id, Timestamp> = HashMap::default();
        let seen = document.annotations.iter().filter(|annotation| annotation.key == SEEN_ANNOTATION);
        // A merge of several nights has an annotation from each.
        for (unit, time) in seen.filter_map(|annotation| unit_and_last_time(annotation.value)) {
            by_id.entry(unit).and_modify(|latest| *latest = time.max(*latest)).or_insert(time);
        }
        let time_of = |(at, unit): (usize, &Unit<'_>)| Some((at, *by_id.get(&unit.id?)?));
        Self {
            created_at: document.header.created_at.and_then(|time| time.parse().ok()),
            last_seen: document.units.iter().enumerate().filter_map(time_of).collect(),
        }
    }

    pub(super) fn of_unit(&self, at: usize) -> Option<Timestamp> {
        self.last_seen.get(&at).copied().or(self.created_at)
    }
}

fn unit_and_last_time(json: &str) -> Option<(Id, Timestamp)> {
    let seen: serde_json::Value = serde_json::from_str(json).ok()?;
    let unit = Id::from_hex(seen["unit"].as_str()?.as_bytes().try_into().ok()?)?;
    Some((unit, seen["last"].as_str()?.parse().ok()?))
}
