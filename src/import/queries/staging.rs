//! The tables that a tool names anew in each run, such as `orders_tmp_1769868000`.
//!
//! Each run's queries have other texts. They come to the same document once such tables are known not to last, and
//! their names have lost the run's number.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::{Captures, Regex};

use super::history::{Query, Sighting};
use crate::registry::WriteMode;
use crate::sql::{DBT_STAGING_SUFFIX, Effects, OWN_BACKUP_SUFFIX, OWN_STAGING_SUFFIX, TableKey};

/// A daily table such as `events_20260131` is dropped some day too. So a staging table must have one of these in
/// its name, or in that of its schema.
const STAGING_WORDS: [&str; 12] =
    ["tmp", "temp", "temporary", "stg", "stage", "staging", "swap", "scratch", "new", "old", "bak", "backup"];

/// Snowpark adds ten random characters to this, which need not have a digit.
const SNOWPARK_PREFIX: &str = "snowpark_temp_";

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is constant")
}

/// dbt makes `t__dbt_tmp123456` with another number in each run.
pub(super) fn without_dbt_numbers(text: &str) -> String {
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| compile(&format!(r"(?i-u)({DBT_STAGING_SUFFIX})[0-9_]+\b")));
    NUMBERED.replace_all(text, "$1").into_owned()
}

/// The length of what stands before the run's number, if the name has one: six digits, or eight mixed characters.
fn stem_length(name: &str) -> Option<usize> {
    static RANDOM: LazyLock<Regex> = LazyLock::new(|| compile("(?i-u)[0-9][a-z]"));
    if name.get(..SNOWPARK_PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(SNOWPARK_PREFIX)) {
        return Some(SNOWPARK_PREFIX.len());
    }
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
    let parts = || name.split(['_', '$']);
    let has_number = digits(name) >= 6 || parts().any(|part| part.len() >= 8 && RANDOM.is_match(part));
    // The `s3` of `s3_orders_20260131` belongs to the stem.
    let stem = parts().take_while(|part| part.len() < 4 || digits(part) == 0);
    let length: usize = stem.map(|part| part.len() + 1).sum();
    // In `t_26_01_31`, no part is long enough to end it.
    has_number.then_some(if length > name.len() { 0 } else { length })
}

/// The name as it stands in a text as one word, in lower case. `None` if it has no run's number.
fn numbered_word(name: &TableKey) -> Option<String> {
    let word = name.last()?.trim_start_matches('#');
    let is_one_word = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte));
    (is_one_word && stem_length(word).is_some()).then(|| word.to_ascii_lowercase())
}

/// Replaces the words for which `replacement` has something, given their lower case and their spelling.
fn replace_words<'t>(text: &'t str, replacement: impl Fn(&str, &str) -> Option<String>) -> Cow<'t, str> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| compile(r"[\w$]{6,}"));
    let replaced = WORD.replace_all(text, |word: &Captures<'_>| {
        let word = &word[0];
        // In quotes or not, the spellings of a name stay equal if all that is added has the case of the rest.
        let has_lower_case = word.bytes().any(|byte| byte.is_ascii_lowercase());
        match replacement(&word.to_ascii_lowercase(), word) {
            Some(new) if has_lower_case => new,
            Some(new) => new.to_ascii_uppercase(),
            None => word.to_owned(),
        }
    });
    if replaced == text { Cow::Borrowed(text) } else { replaced }
}

/// When a query last ran.
type Moment = (i64, u64);

#[derive(Default)]
struct Lifetime {
    made: Option<Moment>,
    dropped: Option<Moment>,
    /// Another table was renamed to it.
    is_backup: bool,
}

/// The lasting tables that the log makes and drops, and whose names show them to be a run's own.
pub(super) struct StagingTables {
    /// For the word of each, the ending by which the analyser knows what it is.
    suffixes: HashMap<String, &'static str>,
    /// Also those that a later import may show to be dropped.
    candidates: HashSet<TableKey>,
}

impl StagingTables {
    pub(super) fn find(effects: &[Effects], sightings: &[Sighting]) -> Self {
        let is_candidate = |name: &TableKey| has_staging_word(name) && numbered_word(name).is_some();
        let mut moments: HashMap<usize, Option<Moment>> = HashMap::default();
        for (query, effects) in effects.iter().enumerate() {
            if effects.written.iter().any(|(name, _)| is_candidate(name)) {
                moments.insert(query, None);
            }
        }
        for sighting in if moments.is_empty() { &[] } else { sightings } {
            if let Some(moment) = moments.get_mut(&(sighting.query as usize)) {
                *moment = Some((sighting.time, sighting.sequence)).max(*moment);
            }
        }

        let mut lifetimes: HashMap<&TableKey, Lifetime> = HashMap::default();
        for (query, moment) in moments {
            let Effects { written, renamed, .. } = &effects[query];
            for (at, (name, mode)) in written.iter().enumerate().filter(|(_, (name, _))| is_candidate(name)) {
                let lifetime = lifetimes.entry(name).or_default();
                let is_last_write = written[at + 1..].iter().all(|(later, _)| later != name);
                match mode {
                    WriteMode::Create | WriteMode::Rename => lifetime.made = moment.max(lifetime.made),
                    WriteMode::Drop if is_last_write => lifetime.dropped = moment.max(lifetime.dropped),
                    _ => {}
                }
                lifetime.is_backup |= renamed.iter().any(|(from, to)| to == name && !is_candidate(from));
            }
        }
        lifetimes.retain(|_, lifetime| lifetime.made.is_some());
        let candidates = lifetimes.keys().map(|&name| name.clone()).collect();
        lifetimes.retain(|_, lifetime| lifetime.dropped >= lifetime.made);
        let mut suffixes = HashMap::default();
        for (name, lifetime) in &lifetimes {
            let suffix = if lifetime.is_backup { OWN_BACKUP_SUFFIX } else { OWN_STAGING_SUFFIX };
            if let Some(word) = numbered_word(name) {
                suffixes.entry(word).and_modify(|other| *other = suffix.max(*other)).or_insert(suffix);
            }
        }
        // A word is marked wherever it stands, so it must not name a table that stays, in any schema.
        if !suffixes.is_empty() {
            let staying = effects.iter().flat_map(tables_of).filter(|name| !lifetimes.contains_key(name));
            for word in staying.filter_map(numbered_word) {
                suffixes.remove(&word);
            }
        }
        Self { suffixes, candidates }
    }

    /// Whether every run of the query must be remembered, as it has a table that is or may become one of them.
    pub(super) fn depends_on(&self, effects: &Effects) -> bool {
        !self.candidates.is_empty() && tables_of(effects).any(|name| self.candidates.contains(name))
    }

    /// The query as the analyser is to read it. `None` if it names none of the tables.
    pub(super) fn mark(&self, query: &Query) -> Option<Query> {
        if self.suffixes.is_empty() {
            return None;
        }
        match replace_words(&query.text, |key, word| Some(format!("{word}{}", self.suffixes.get(key)?))) {
            Cow::Borrowed(_) => None,
            Cow::Owned(text) => Some(Query { text, ..query.clone() }),
        }
    }
}

fn tables_of(effects: &Effects) -> impl Iterator<Item = &TableKey> {
    effects.read.iter().chain(effects.written.iter().map(|(name, _)| name))
}

fn has_staging_word(name: &TableKey) -> bool {
    let mut words =
        name.iter().rev().take(2).flat_map(|part| part.split(|each: char| !each.is_ascii_alphabetic()));
    words.any(|word| STAGING_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
}

/// The texts of one script, in which its temporary tables are counted from 1 in place of the run's numbers.
pub(super) struct Renumbered<'t> {
    pub texts: Vec<Cow<'t, str>>,
    /// In lower case.
    pub new_names: Vec<String>,
}

/// `temporary` are the script's temporary and staging tables, in the order in which it makes them.
pub(super) fn renumber<'t, 'n>(
    texts: Vec<&'t str>,
    temporary: impl Iterator<Item = &'n TableKey>,
) -> Renumbered<'t> {
    let words: indexmap::IndexSet<String> = temporary.filter_map(numbered_word).collect();
    let new_name = |at: usize, word: &str| {
        let stem = word[..stem_length(word).unwrap_or(0)].trim_end_matches(['_', '$']);
        let suffix = [OWN_STAGING_SUFFIX, OWN_BACKUP_SUFFIX, DBT_STAGING_SUFFIX]
            .into_iter()
            .find(|suffix| word.to_ascii_lowercase().ends_with(suffix));
        format!("{stem}_run{}{}", at + 1, suffix.unwrap_or_default())
    };
    let new_names: Vec<String> = words.iter().enumerate().map(|(at, word)| new_name(at, word)).collect();
    let has_new_name = |text: &&str| {
        let text = text.to_ascii_lowercase();
        new_names.iter().any(|name| text.contains(name))
    };
    if words.is_empty() || texts.iter().any(has_new_name) {
        return Renumbered { texts: texts.into_iter().map(Cow::Borrowed).collect(), new_names: Vec::new() };
    }
    let rewrite = |text| replace_words(text, |key, word| Some(new_name(words.get_index_of(key)?, word)));
    Renumbered { texts: texts.into_iter().map(rewrite).collect(), new_names }
}
