//! The repairs that put other words, or none, in the place of a phrase.
//!
//! A rule's phrase is written as in `words`. Only the part in square brackets is replaced. `start` is the start of
//! the statement, `path` a name with any dots, `(…)` a pair of brackets with all that is in them, and a choice
//! that ends in `?` may be missing. `hints`, `subquery` and `moment` are in `after_element`.
//! In the replacement, `…` keeps the part and adds words around it.

use std::ops::Range;

use super::Draft;
use crate::sql::{Capability, Language};

type Rule = (&'static str, &'static str);

const EXPRESSIONS: &[Rule] = &[
    ("[ APPROXIMATE ] COUNT (", ""),
    ("[ KEEP ] ( DENSE_RANK FIRST|LAST ORDER", "WITHIN GROUP"),
    ("KEEP ( [ DENSE_RANK FIRST|LAST ] ORDER", ""),
    (") [ FROM FIRST|LAST ] OVER|IGNORE|RESPECT", ""),
    ("[ ^|! = ]", "<>"),
    ("[ <|> = ]", "<>"),
    ("name|number|) [ MOD|DIV ] name|number|(", "%"),
    ("name|number|) [ * * ] name|number|(", "*"),
    ("[ SOUNDS ] LIKE", ""),
    ("name [ ! ] word (", "."),
    ("(|, [ VARIADIC ] word|string", ""),
    ("[ DEFAULT NULL|number|string ON CONVERSION ERROR , string ]", ""),
    ("[ DEFAULT NULL|number|string ON CONVERSION ERROR ]", ""),
    ("TIMESTAMP (…)? WITH [ LOCAL ] TIME ZONE", ""),
    ("[ MULTISET|CURSOR ] ( SELECT", "ARRAY"),
    ("[ NULL|ERROR ON ERROR|EMPTY ]", ""),
    ("[ DEFAULT string|number ON ERROR|EMPTY ]", ""),
    ("[ WITH|WITHOUT CONDITIONAL|UNCONDITIONAL? ARRAY? WRAPPER ]", ""),
    ("[ KEEP|OMIT QUOTES ]", ""),
    ("SELECT|, [ PRIOR ] name", ""),
    ("SELECT|, [ ( ] path ) . *", ""),
    ("SELECT|, ( path [ ) ] . *", ""),
    (
        "INTERVAL string [ DAY_HOUR|DAY_MINUTE|DAY_SECOND|HOUR_MINUTE|HOUR_SECOND|MINUTE_SECOND|YEAR_MONTH ]",
        "DAY",
    ),
    (") [ DAY|YEAR (…)? TO SECOND|MONTH (…)? ]", ""),
    ("AS INTERVAL [ YEAR|DAY|HOUR|MINUTE TO word ]", ""),
    ("[ CHARACTER SET word ] )", ""),
    ("AS word (…)? [ COLLATE word|string ] )", ""),
    ("CHAR|TRANSLATE ( path|number [ USING word ] )", ""),
    ("[ FORMAT JSON ] ,|)", ""),
    ("(|, [ KEY ] string VALUE", ""),
    (
        "YEARS|MONTHS|DAYS|HOURS|MINUTES|SECONDS [ number|string MONTHS|DAYS|HOURS|MINUTES|SECONDS|MILLISECONDS ]",
        "",
    ),
    ("PRECEDING|FOLLOWING|ROW [ EXCLUDE GROUP|TIES ] )", ""),
    ("PRECEDING|FOLLOWING|ROW [ EXCLUDE CURRENT|NO ROW|OTHERS ] )", ""),
    ("OVER ( [ DISTRIBUTE ] BY", "PARTITION"),
    ("OVER ( DISTRIBUTE|PARTITION BY path [ SORT ] BY", "ORDER"),
    (") FILTER [ ( ] name", "… WHERE"),
    // The parser wants a plain call for the aggregate of a PIVOT.
    ("PIVOT ( [ CAST|TRY_CAST (…) ]", "coalesce ( … )"),
    // The arguments of BigQuery's `ML.PREDICT(MODEL m, TABLE t)`.
    ("ML . word ( [ MODEL path ] ,|)", "NULL"),
    (", [ TABLE ] path ,|)", "( SELECT * FROM"),
    (", TABLE [ path ] ,|)", "… )"),
    // Calls that the parser takes for other forms.
    ("[ EXISTS ] ( name", "exists"),
    ("[ STRUCT ] ( *|)", "struct"),
    ("[ STRUCT ] ( path . *", "struct"),
];

/// Hints, locks and samples say how rows are read, and not which columns.
const QUERIES: &[Rule] = &[
    ("name [ WITH hints ]", ""),
    ("[ OPTION (…) ] end", ""),
    ("INNER|LEFT|RIGHT|FULL|OUTER [ HASH|LOOP|MERGE|REMOTE ] JOIN", ""),
    ("TOP [ subquery ]", "( … )"),
    ("INSERT|UPDATE|DELETE|MERGE [ TOP (…) PERCENT? ]", ""),
    (", ELEMENTS [ XSINIL|ABSENT ]", ""),
    ("ORDER [ SIBLINGS ] BY", ""),
    ("GROUP BY [ ALL|DISTINCT ] CUBE|ROLLUP|GROUPING", ""),
    ("FOR UPDATE [ OF path WAIT number ]", ""),
    ("FOR UPDATE|SHARE OF path [ , path ]", ""),
    ("FOR UPDATE [ WAIT number ]", ""),
    ("[ TABLESAMPLE ( number PERCENT|ROWS ) ]", ""),
    ("INNER|LEFT|RIGHT|FULL|OUTER|CROSS [ DIRECTED ] JOIN", ""),
    ("[ LOCK IN SHARE MODE ]", ""),
    ("[ WITH UR|CS|RS|RR ] end", ""),
    ("[ FOR READ|FETCH ONLY ]", ""),
    ("[ OPTIMIZE FOR number ROW|ROWS ]", ""),
    ("FROM|JOIN path [ SAMPLE BLOCK? (…) ]", ""),
    ("FROM|JOIN path [ PARTITION|SUBPARTITION (…) ]", ""),
    ("FROM|JOIN path [ PARTITION|SUBPARTITION FOR (…) ]", ""),
    // An earlier state of a table is the same table.
    ("[ FOR? SYSTEM_TIME|SYSTEM_VERSION|TIMESTAMP|VERSION AS OF moment ]", ""),
    ("[ FOR SYSTEM TIME AS OF moment ]", ""),
    ("[ AS OF SCN|TIMESTAMP moment ]", ""),
    ("[ FOR SYSTEM_TIME BETWEEN|FROM moment AND|TO moment ]", ""),
    ("[ FOR SYSTEM_TIME CONTAINED IN (…) ]", ""),
    ("[ FOR SYSTEM_TIME ALL ]", ""),
];

const STATEMENTS: &[Rule] = &[
    ("[ DISTRIBUTED BY (…) ] end", ""),
    ("[ DISTRIBUTED RANDOMLY|REPLICATED ] end", ""),
    ("start [ DELETE ] path AS? name? WHERE|end", "… FROM"),
    (") [ DELETE ] path WHERE|end", "… FROM"),
    ("DELETE [ FROM ] path FROM", ""),
    ("PARTITION (…) [ IF NOT EXISTS ] SELECT|WITH", ""),
    ("start [ REPLACE ] TABLE", "CREATE OR REPLACE"),
    ("start DROP [ SNAPSHOT|EXTERNAL|DYNAMIC|ICEBERG|HYBRID ] TABLE", ""),
    ("start DROP TABLE path CASCADE [ CONSTRAINTS ]", ""),
    ("start TRUNCATE TABLE path [ DROP|REUSE ALL? STORAGE ]", ""),
    ("start [ ALTER SESSION SET CURRENT_SCHEMA = ] name end", "USE"),
];

const JOIN_STRICTNESS: &[Rule] = &[
    ("[ ASOF|ANY|ALL|GLOBAL ] JOIN|INNER|LEFT|RIGHT|FULL|ASOF|ANY|ALL word", ""),
    ("[ SEMI LEFT ] JOIN", "LEFT SEMI"),
    ("[ ANTI LEFT ] JOIN", "LEFT ANTI"),
    ("FROM|JOIN path AS? name [ FINAL ]", ""),
];

const SHORT_KEYWORDS: &[Rule] = &[
    ("[ SEL ]", "SELECT"),
    ("[ INS ]", "INSERT"),
    ("[ UPD ]", "UPDATE"),
    ("[ DEL ]", "DELETE"),
    ("[ EQ ]", "="),
    ("[ NE ]", "<>"),
    ("[ NOT = ]", "<>"),
    ("[ LT ]", "<"),
    ("[ LE ]", "<="),
    ("[ GT ]", ">"),
    ("[ GE ]", ">="),
    ("start [ CT ]", "CREATE TABLE"),
    ("start [ CV ]", "CREATE VIEW"),
    ("start [ REPLACE ] VIEW", "CREATE OR REPLACE"),
    ("start [ DATABASE ] name end", "USE"),
    (
        "[ LOCKING|LOCK TABLE|VIEW|DATABASE? path FOR|IN? ACCESS|READ|SHARE|WRITE|EXCLUSIVE MODE? NOWAIT? ] word|(",
        "",
    ),
];

/// The other forms of the dialect that has short keywords. They are looked for once those are spelled out.
const AFTER_SHORT_KEYWORDS: &[Rule] = &[
    ("start [ DELETE ] path ALL end", "… FROM"),
    ("start DELETE FROM? path [ ALL ] end", ""),
    ("[ SAMPLE number , number , number ]", ""),
    ("[ SAMPLE number , number ]", ""),
    ("[ SAMPLE RANDOMIZED? ALLOCATION? number ]", ""),
    ("[ ( FORMAT|TITLE string ) ]", ""),
    ("[ ( NOT? CASESPECIFIC|CS ) ]", ""),
    ("[ ,? FORMAT|TITLE string ] ,|)", ""),
    ("[ NOT? CASESPECIFIC ] )", ""),
    ("[ CHARACTER SET word ] NOT|CASESPECIFIC", ""),
    (
        "string|number|) [ ( BIGINT|BYTEINT|CHAR|DATE|DECIMAL|FLOAT|INT|INTEGER|SMALLINT|VARCHAR (…)? ,? FORMAT? string? ) ]",
        "",
    ),
    ("[ ( NAMED ] name )", "AS"),
    ("( NAMED name [ ) ]", ""),
];

const TABLE_QUERIES: &[Rule] = &[
    ("start [ TABLE ] name", "SELECT * FROM"),
    ("AS|UNION|INTERSECT|EXCEPT [ TABLE ] name", "SELECT * FROM"),
    ("UNION|INTERSECT|EXCEPT ALL|DISTINCT [ TABLE ] name", "SELECT * FROM"),
    ("AS|FROM|JOIN|IN|EXISTS ( [ TABLE ] name", "SELECT * FROM"),
    ("INSERT INTO|OVERWRITE TABLE? path (…)? [ TABLE ] name", "SELECT * FROM"),
];

const TABLE_HINTS: &str = "FORCESCAN|FORCESEEK|HOLDLOCK|IGNORE_CONSTRAINTS|IGNORE_TRIGGERS|INDEX|KEEPDEFAULTS|\
    KEEPIDENTITY|NOEXPAND|NOLOCK|NOWAIT|PAGLOCK|READCOMMITTED|READCOMMITTEDLOCK|READPAST|READUNCOMMITTED|\
    REPEATABLEREAD|ROWLOCK|SERIALIZABLE|SNAPSHOT|TABLOCK|TABLOCKX|UPDLOCK|XLOCK";

pub(super) fn apply(draft: &mut Draft, language: Language) {
    if language.has(Capability::ShortKeywords) {
        draft.apply_rules(AFTER_SHORT_KEYWORDS);
    }
    if language.has(Capability::JoinStrictness) {
        draft.apply_rules(JOIN_STRICTNESS);
    }
    for rules in [EXPRESSIONS, QUERIES, STATEMENTS] {
        draft.apply_rules(rules);
    }
}

pub(super) fn spell_out_keywords(draft: &mut Draft) {
    draft.apply_rules(SHORT_KEYWORDS);
}

pub(super) fn write_out_table_queries(draft: &mut Draft) {
    draft.apply_rules(TABLE_QUERIES);
}

impl Draft {
    fn apply_rules(&mut self, rules: &[Rule]) {
        for (phrase, replacement) in rules {
            let elements: Vec<&str> = phrase.split(' ').collect();
            let starts = if elements[0] == "start" { 0..1 } else { 0..self.len() };
            for start in starts {
                // After a dot, any word is a name.
                if (start == 0 || elements[0].starts_with("name") || !self.is(start - 1, "."))
                    && let Some(part) = self.find_part(start, &elements)
                {
                    self.edit(part, replacement);
                }
            }
        }
    }

    fn edit(&mut self, part: Range<usize>, replacement: &str) {
        match replacement.split_once('…') {
            Some((before, after)) => {
                self.add_before(part.start, before);
                self.add_after(part.end - 1, after);
            }
            None => self.replace(part, replacement),
        }
    }

    /// The part in square brackets, if the phrase stands at `start`.
    fn find_part(&self, start: usize, elements: &[&str]) -> Option<Range<usize>> {
        let mut part = start..start;
        let mut at = start;
        for &element in elements {
            match element {
                "start" => {}
                "[" => part.start = at,
                "]" => part.end = at,
                _ => match element.strip_suffix('?') {
                    Some(optional) => at = self.after_element(at, optional).unwrap_or(at),
                    None => at = self.after_element(at, element)?,
                },
            }
        }
        Some(part)
    }

    fn after_element(&self, at: usize, element: &str) -> Option<usize> {
        let brackets_with =
            |first: &str| (self.is(at, "(") && self.is(at + 1, first)).then(|| self.after_item(at));
        match element {
            "(…)" => self.is(at, "(").then(|| self.after_item(at)),
            "hints" => brackets_with(TABLE_HINTS),
            "subquery" => brackets_with("SELECT"),
            "moment" => self.after_moment(at),
            _ if element.starts_with("path") && self.is(at, "name") => {
                let mut last = at;
                while self.is(last + 1, ".") && self.is(last + 2, "word") {
                    last += 2;
                }
                Some(last + 1)
            }
            _ => self.is(at, element).then_some(at + 1),
        }
    }

    /// A point in time is worked out before any row is read, so no name in it is a column.
    fn after_moment(&self, at: usize) -> Option<usize> {
        if self.is(at, "DATE|TIMESTAMP") && self.is(at + 1, "string") {
            Some(at + 2)
        } else if self.is(at, "word") && self.is(at + 1, "(") {
            Some(self.after_item(at + 1))
        } else {
            self.is(at, "number|string|variable|name|(").then(|| self.after_item(at))
        }
    }
}
