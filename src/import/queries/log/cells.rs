//! Takes the cells that have a role out of a row, and out of any JSON in it.

use std::fmt::{self, Write};
use std::ops::Range;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::columns::{Role, push_plain};

/// The text of each role in one row. The buffer serves row after row.
#[derive(Default)]
pub(super) struct Cells {
    text: String,
    ranges: [Range<usize>; Role::COUNT],
}

impl Cells {
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.ranges = Default::default();
    }

    pub(super) fn set(&mut self, role: Role, value: impl fmt::Display) {
        let start = self.text.len();
        _ = write!(self.text, "{value}");
        self.ranges[role as usize] = start..self.text.len();
    }

    /// Takes a whole row with one copy. It must come before any other cell.
    pub(super) fn set_all(&mut self, row: &str, ranges: impl Iterator<Item = (Role, Range<usize>)>) {
        self.text.push_str(row);
        for (role, range) in ranges {
            self.ranges[role as usize] = range;
        }
    }

    #[inline]
    pub(super) fn get(&self, role: Role) -> Option<&str> {
        if self.ranges[role as usize].is_empty() {
            return None;
        }
        Some(self.untrimmed(role).trim_ascii()).filter(|text| !is_null(text))
    }

    /// With the spaces around it, which count for a warehouse's limit.
    #[inline]
    pub(super) fn untrimmed(&self, role: Role) -> &str {
        &self.text[self.ranges[role as usize].clone()]
    }
}

/// How the exporting tools write NULL.
pub(super) fn is_null(text: &str) -> bool {
    matches!(text, "" | "NULL" | "null" | "\\N")
}

/// The roles of the members of JSON objects, by their paths in plain form.
#[derive(Default)]
pub(super) struct Members(pub Vec<(String, Role)>);

impl Members {
    /// `path` is where the value stands: empty for a row, or the heading of a cell that holds JSON.
    pub(super) fn read(&self, json: &str, path: &mut String, cells: &mut Cells) -> serde_json::Result<()> {
        let mut deserializer = serde_json::Deserializer::from_str(json);
        Picker { members: self, path, cells }.deserialize(&mut deserializer)?;
        deserializer.end()
    }

    fn roles_at(&self, path: &str) -> impl Iterator<Item = Role> {
        self.0.iter().filter(move |(wanted, _)| wanted == path).map(|(_, role)| *role)
    }
}

/// Walks one JSON value, and passes over all that leads to no role.
struct Picker<'p> {
    members: &'p Members,
    path: &'p mut String,
    cells: &'p mut Cells,
}

impl Picker<'_> {
    fn pick<E>(&mut self, value: impl fmt::Display) -> Result<(), E> {
        for role in self.members.roles_at(self.path) {
            self.cells.set(role, &value);
        }
        Ok(())
    }

    /// An error may be told as an object or a list. No other role can.
    fn pick_nested<E: serde::de::Error>(&mut self, is_empty: bool) -> Result<(), E> {
        if self.members.roles_at(self.path).any(|role| role != Role::Error) {
            return Err(E::custom("nested"));
        }
        if is_empty { Ok(()) } else { self.pick(true) }
    }
}

impl<'de> DeserializeSeed<'de> for Picker<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Picker<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(mut self, value: bool) -> Result<(), E> {
        self.pick(value)
    }

    fn visit_i64<E>(mut self, value: i64) -> Result<(), E> {
        self.pick(value)
    }

    fn visit_u64<E>(mut self, value: u64) -> Result<(), E> {
        self.pick(value)
    }

    fn visit_f64<E>(mut self, value: f64) -> Result<(), E> {
        self.pick(value)
    }

    fn visit_str<E>(mut self, value: &str) -> Result<(), E> {
        self.pick(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let mut is_empty = true;
        while items.next_element::<IgnoredAny>()?.is_some() {
            is_empty = false;
        }
        self.pick_nested(is_empty)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        let length = self.path.len();
        let mut is_empty = true;
        while map.next_key_seed(Key(self.path))?.is_some() {
            is_empty = false;
            // BigQuery's console writes a record into a cell under its own heading once more.
            if self.path[..length] == self.path[length..] {
                self.path.truncate(length);
            }
            if self.members.0.iter().any(|(wanted, _)| wanted.starts_with(self.path.as_str())) {
                map.next_value_seed(Picker { members: self.members, path: self.path, cells: self.cells })?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
            self.path.truncate(length);
        }
        self.pick_nested(is_empty)
    }
}

/// Adds a member's name to a path.
struct Key<'p>(&'p mut String);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a name")
    }

    fn visit_str<E>(self, name: &str) -> Result<(), E> {
        push_plain(self.0, name);
        Ok(())
    }
}
