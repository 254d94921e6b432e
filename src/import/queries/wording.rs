//! Words the query that a row stands for: its folded text, with what the row's kind and other cells add to that.

use std::sync::LazyLock;

use regex::Regex;

use super::history::Query;
use super::log::{Row, RowKind};
use super::shape::{Folded, Folder, Unfoldable};
use super::staging::without_dbt_numbers;
use crate::sql::{Language, markers, name_of_first_write};

/// The words with which a statement of Spark SQL can start.
const SPARK_VERBS: &str = "add alter analyze apply begin cache call clear comment commit convert copy create declare \
    delete deny desc describe drop execute explain from fsck generate get grant insert list load merge msck optimize \
    put refresh remove reorg repair replace reset restore revoke rollback select set show sync table truncate uncache \
    undrop update use vacuum values with";

/// A query without literals, and whether it is a plain read.
pub(super) type Worded = (Query, bool);

pub(super) fn of_whole(row: &Row<'_>, folder: &mut Folder, language: Language) -> Result<Worded, Unfoldable> {
    let Folded { mut text, is_plain_read } = folder.folded(row.text)?;
    if row.kind == RowKind::Script {
        return Ok(worded(&format!("{}{text}", markers::SCRIPT), row, false));
    }
    if let Some(setting) = search_path_set_by_function(&text) {
        return Ok(worded(&setting, row, false));
    }
    if is_other_language(&text, language) {
        return Ok(worded(markers::NOT_SQL, row, false));
    }
    let Some(destination) = row.destination else { return Ok(worded(&text, row, is_plain_read)) };
    // BigQuery lets temporary functions go before the query.
    let last = text.rfind(";\n").map_or(0, |end| end + 2);
    let ends_in_read = last > 0 && folder.folded(&text[last..]).is_ok_and(|query| query.is_plain_read);
    if is_plain_read || ends_in_read {
        text.insert_str(last, &creation_of(destination, language));
        return Ok(worded(&text, row, false));
    }
    Ok(worded(&text, &with_defaults_of(destination, &text, row, language), false))
}

pub(super) fn of_cut_off(row: &Row<'_>, language: Language) -> Vec<Worded> {
    let creation = row.destination.map(|destination| creation_of(destination, language));
    let (texts, is_plain_read) = markers::remains_of_cut_off(row.text, creation.as_deref(), language);
    texts.iter().map(|text| worded(text, row, is_plain_read)).collect()
}

pub(super) fn of_error(row: &Row<'_>) -> Worded {
    worded(if row.text.is_empty() { markers::FAILURE } else { row.text }, row, false)
}

fn worded(text: &str, row: &Row<'_>, is_plain_read: bool) -> Worded {
    let (database, schema) = (row.database.map(str::to_owned), row.schema.map(str::to_owned));
    (Query { text: without_dbt_numbers(text), database, schema }, is_plain_read)
}

/// `SELECT set_config('search_path', 's', false)` as a SET.
fn search_path_set_by_function(folded: &str) -> Option<String> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^select (?:pg_catalog\.)?set_config\('search_path', ('[^']*'), (true|false)\)$")
            .expect("the pattern is constant")
    });
    let (_, [path, is_local]) = CALL.captures(folded)?.extract();
    let scope = if is_local.eq_ignore_ascii_case("true") { "LOCAL " } else { "" };
    Some(format!("SET {scope}search_path = {path}"))
}

/// Databricks also logs the Python of notebooks. Read as SQL, an apostrophe in a comment would turn its strings
/// into names, and those are stored.
fn is_other_language(folded: &str, language: Language) -> bool {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"`[^`]*`|'[^']*'|"[^"]*""#).expect("the pattern is constant"));
    if !["databricks", "spark"].contains(&language.dialect.family()) || folded.is_empty() {
        return false;
    }
    let verb_length = folded.find(|each: char| !each.is_ascii_alphabetic()).unwrap_or(folded.len());
    let (verb, rest) = folded.split_at(verb_length);
    let is_variable = rest.starts_with(['.', '_']) || rest.starts_with(" =");
    let has_verb = !is_variable && SPARK_VERBS.split(' ').any(|known| known.eq_ignore_ascii_case(verb));
    let has_comment = folded.contains('#') && QUOTED.replace_all(folded, "").contains('#');
    let is_import = verb == "from" && rest.split(' ').nth(2) == Some("import");
    // A label, as in `outer: BEGIN`.
    let is_labelled = rest.to_ascii_lowercase().trim_start_matches([':', ' ', '\n']).starts_with("begin");
    let starts_as_sql = has_verb || is_labelled || folded.starts_with('(');
    !starts_as_sql || has_comment || is_import
}

/// What goes before a plain query that filled a table.
fn creation_of(destination: [&str; 3], language: Language) -> String {
    let has_backticks =
        ["bigquery", "databricks", "spark", "hive", "mysql"].contains(&language.dialect.family());
    let quote = if has_backticks { "`" } else { "\"" };
    let quoted = |part: &str| format!("{quote}{}{quote}", part.replace(quote, &quote.repeat(2)));
    let [database, schema, table] = destination;
    // `t$__NULL__` is a partition of `t`.
    let table = table.split_once('$').filter(|_| has_backticks).map_or(table, |(whole, _)| whole);
    let parts: Vec<_> =
        [database, schema, table].into_iter().filter(|part| !part.is_empty()).map(quoted).collect();
    format!("{} CREATE OR REPLACE TABLE {} AS ", markers::DESTINATION, parts.join("."))
}

/// BigQuery logs no default dataset. But what the text leaves out of its target's name must have been a default.
fn with_defaults_of<'r>(
    [database, schema, table]: [&'r str; 3],
    text: &str,
    row: &Row<'r>,
    language: Language,
) -> Row<'r> {
    let known = |name: &'r str| Some(name).filter(|name| !name.is_empty());
    match &name_of_first_write(text, language)[..] {
        [only] if only == table => Row { database: known(database), schema: known(schema), ..*row },
        [_, last] if last == table => Row { database: known(database), ..*row },
        _ => *row,
    }
}
