//! Dialects: how many parts a name has, and how a spelling becomes a key.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Coded, SegmentRole};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Fold {
    None,
    AsciiLower,
    AsciiUpper,
    UnicodeLower,
    UnicodeUpper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
struct Folds {
    bare: Fold,
    quoted: Fold,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Entry {
    profile: Vec<String>,
    fold: Folds,
    #[serde(default)]
    fold_by_role: BTreeMap<String, Folds>,
    #[serde(default)]
    trim_trailing_spaces: bool,
    max_bytes: Option<usize>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub name: &'static str,
    /// The roles of a full name. Never empty.
    pub profile: Vec<SegmentRole>,
    folds_by_role: Vec<Folds>,
    trims_trailing_spaces: bool,
    max_bytes: usize,
}

static DIALECTS: LazyLock<Vec<Dialect>> = LazyLock::new(|| {
    let entries: BTreeMap<&str, Entry> = super::load(include_str!("../../registry/dialects.json"));
    let dialect = |(name, entry): (&'static str, Entry)| Dialect {
        name,
        profile: entry.profile.iter().filter_map(|role| SegmentRole::from_code(role)).collect(),
        folds_by_role: (SegmentRole::ALL.iter())
            .map(|role| *entry.fold_by_role.get(role.as_str()).unwrap_or(&entry.fold))
            .collect(),
        trims_trailing_spaces: entry.trim_trailing_spaces,
        max_bytes: entry.max_bytes.unwrap_or(usize::MAX),
    };
    entries.into_iter().map(dialect).collect()
});

impl Dialect {
    /// Its name without a setting such as `_case_sensitive`.
    pub(crate) fn family(&self) -> &'static str {
        self.name.split('_').next().unwrap_or_default()
    }

    pub(crate) fn is_generic(&self) -> bool {
        self.name == "generic"
    }

    /// Sorted by name.
    pub(crate) fn all() -> &'static [Dialect] {
        &DIALECTS
    }

    pub(crate) fn named(name: &str) -> Option<&'static Dialect> {
        DIALECTS.iter().find(|dialect| dialect.name == name)
    }

    /// The dialect of files, topics and unknown systems.
    pub(crate) fn generic() -> &'static Dialect {
        Self::named("generic").expect("the compiled-in registry has it")
    }

    /// The role of segment `index` in a relation's name of `count` segments.
    pub(crate) fn role_at(&self, index: usize, count: usize) -> SegmentRole {
        self.profile[(self.profile.len() + index).saturating_sub(count)]
    }

    fn fold(&self, role: SegmentRole, quoted: bool) -> Fold {
        let folds = self.folds_by_role[role.position()];
        if quoted { folds.quoted } else { folds.bare }
    }

    pub(crate) fn key<'s>(&self, role: SegmentRole, quoted: bool, spelling: &'s str) -> Cow<'s, str> {
        let spelling = if self.trims_trailing_spaces { spelling.trim_end_matches(' ') } else { spelling };
        let mut key: String = match self.fold(role, quoted) {
            Fold::None => return Cow::Borrowed(&spelling[..spelling.floor_char_boundary(self.max_bytes)]),
            Fold::AsciiLower => spelling.to_ascii_lowercase(),
            Fold::AsciiUpper => spelling.to_ascii_uppercase(),
            Fold::UnicodeLower if spelling.is_ascii() => spelling.to_ascii_lowercase(),
            Fold::UnicodeLower => spelling.chars().map(|c| map_case(&CASE_MAPPINGS.lower, c)).collect(),
            Fold::UnicodeUpper => spelling.chars().map(|c| map_case(&CASE_MAPPINGS.upper, c)).collect(),
        };
        key.truncate(key.floor_char_boundary(self.max_bytes));
        Cow::Owned(key)
    }

    /// Whether `spelling` gives `key`. An ordinary ASCII name is checked without allocating.
    pub(crate) fn gives_key(&self, role: SegmentRole, quoted: bool, spelling: &str, key: &str) -> bool {
        let is_plain = spelling.len() == key.len() && key.len() <= self.max_bytes && !spelling.ends_with(' ');
        if !is_plain || !spelling.is_ascii() {
            return self.key(role, quoted, spelling) == key;
        }
        let mut pairs = spelling.bytes().zip(key.bytes());
        match self.fold(role, quoted) {
            Fold::None => spelling == key,
            Fold::AsciiLower | Fold::UnicodeLower => pairs.all(|(from, to)| from.to_ascii_lowercase() == to),
            Fold::AsciiUpper | Fold::UnicodeUpper => pairs.all(|(from, to)| from.to_ascii_uppercase() == to),
        }
    }
}

/// First, last, step and delta.
type Run = (u32, u32, u32, i32);

#[derive(Deserialize)]
struct CaseMappings {
    lower: Vec<Run>,
    upper: Vec<Run>,
}

/// The registry has its own table, so that keys do not change with the compiler's Unicode version.
static CASE_MAPPINGS: LazyLock<CaseMappings> =
    LazyLock::new(|| super::load(include_str!("../../registry/case-mappings.json")));

fn map_case(runs: &[Run], character: char) -> char {
    let code = u32::from(character);
    match runs.get(runs.partition_point(|run| run.1 < code)) {
        Some(&(first, _, step, delta)) if first <= code && (code - first).is_multiple_of(step) => {
            code.checked_add_signed(delta).and_then(char::from_u32).unwrap_or(character)
        }
        _ => character,
    }
}
