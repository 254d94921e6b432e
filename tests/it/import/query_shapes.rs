//! The folding of queries, by the rules of `docs/queries-folding.md`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use sqllr_batch::Document;
use sqllr_batch::graph::Graph;
use sqllr_batch::internals::{Folded, fold_query, query_keys};

use super::sql_cases::{import, line_of};
use crate::support::*;

fn fold(dialect: &str, text: &str) -> Folded {
    fold_query(dialect.parse().unwrap(), text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// Each line is a dialect, a space and the rest. `⏎` is a line break within it.
fn lines(table: &str) -> impl Iterator<Item = (&str, String)> {
    table
        .trim()
        .lines()
        .map(|line| line.trim().split_once(' ').unwrap())
        .map(|(a, b)| (a, b.replace('⏎', "\n")))
}

/// The texts that `a «b¦c» d` stands for.
fn both(text: &str) -> [String; 2] {
    let choice = Regex::new("«([^¦]*)¦([^»]*)»").unwrap();
    ["$1", "$2"].map(|side| choice.replace_all(text, side).into_owned())
}

#[test]
fn a_folded_text_has_this_form() {
    // Ids depend on it.
    let table = r#"
        postgres insert into o(a,b)⏎select x+1,-2.5e3,f( 'a' )::int from t /* c */ where y=5 and z in(1,NULL,'b') order by 2; ⇒ insert into o(a, b) select x + 0, 0, f('')::int from t where y = '' and z in ('') order by 2
        mysql INSERT INTO t VALUES (1,"a"),(2,NULL),(3,now()),(4,'b') # c ⇒ INSERT INTO t VALUES ('', ''), ('', now())
        snowflake SET v='a';COPY INTO t FROM @s/day=1/a-2.csv ⇒ SET v = NULL;⏎COPY INTO t FROM @s/day=1/a-2.csv
        snowflake INSERT INTO IDENTIFIER('d."S 1".o') SELECT 1 FROM TABLE('t'), IDENTIFIER($u||'_v') ⇒ INSERT INTO d."S 1".o SELECT 0 FROM t, IDENTIFIER($u || '_v')
        bigquery SELECT a-1,[1,2][OFFSET(1)] FROM my-project-1.d.events_* ⇒ SELECT a - 0, [''][OFFSET(0)] FROM my-project-1.d.events_*
        postgres DO $x$ BEGIN DELETE FROM t WHERE a='b'; END $x$ ⇒ DO $$BEGIN DELETE FROM t WHERE a = '';⏎END$$
        postgres SELECT $1, a FROM t WHERE b IN ($2, $3) AND c > now() - interval $4 LIMIT $5 ⇒ SELECT $1, a FROM t WHERE b IN ('') AND c > now() - interval '' LIMIT $1
    "#;
    for (dialect, line) in lines(table) {
        let (text, folded) = line.split_once(" ⇒ ").unwrap();
        assert_eq!(fold(dialect, text).text, folded);
    }
}

#[test]
fn texts_that_differ_only_in_literals_comments_spacing_or_lists_fold() {
    let table = r#"
        postgres SELECT a FROM t WHERE b«=-1¦ = 'it''s'» AND c = «true¦false» LIMIT «1¦20»«;¦ -- done»
        postgres SELECT «E'\''¦$a$ ' $$ $a$», «'\'¦U&'\0061'», «1¦0xFF», «1_000¦.5e-3» «/* a /* ' */ */¦» FROM t
        postgres SELECT a FROM t WHERE b = ANY(ARRAY[«1¦1, 2, 3»]) AND (c, d) IN («(1, 2)¦(3, 4), (5, 'a')»)
        postgres SELECT a FROM t WHERE b IN («$1¦$1, $2») AND c = f(«$2¦$3»)
        postgres INSERT INTO t VALUES «(1, '1'::date)¦(1, '2'::date), (-2, '3'::date)» ON CONFLICT (a) DO NOTHING
        postgres SELECT a FROM t ORDER BY a + «1¦2», f(«1¦2») LIMIT «1¦2» OFFSET «3¦4»
        postgres CREATE FUNCTION f() RETURNS int AS «$$ return 1 $$¦'return "it''s'» LANGUAGE plpython3u
        postgres CREATE FUNCTION f() RETURNS int AS «$$ SELECT 'a' $$¦'SELECT  ''b'' -- c'» LANGUAGE sql
        postgres COPY t FROM STDIN;«¦⏎1	it's⏎\.⏎»
        mysql SELECT a FROM t WHERE b IN («?¦?, ?, ?») AND c = «"\""¦_utf8'a' » ORDER BY a LIMIT «1, 2¦3, 4»
        bigquery SELECT «'''a ' b'''¦r"\d"», «b'a'¦"""⏎"""» «# '¦»⏎FROM t
        snowflake SELECT «'\''¦$$'$$» «// '¦»⏎FROM t WHERE a BETWEEN «-1¦1» AND 2
        snowflake EXECUTE IMMEDIATE «'DELETE FROM t WHERE a = ''b'''¦$$ DELETE FROM t WHERE a=2 $$»
        databricks SELECT «10L¦1.5BD», «r'\'¦"a"», array(«1¦1, 2») FROM t
        oracle SELECT «q'[it's]'¦N'a'» FROM t
        mssql SELECT [it's] FROM t WHERE a = «N'a'¦$1.50»
        duckdb SELECT * FROM read_csv('https://h/a.csv«?sig=1¦?sig=2»', delim = «','¦';'»)
    "#;
    for (dialect, line) in lines(table) {
        let [left, right] = both(&line).map(|text| fold(dialect, &text));
        assert_eq!(left, right, "{line}");
    }
}

#[test]
fn a_literal_that_bears_on_lineage_keeps_texts_apart() {
    let table = r#"
        postgres SELECT a, b FROM t GROUP BY «1¦2»
        postgres SELECT a, b FROM t GROUP BY ROLLUP (a, («1¦2»))
        postgres SELECT a, b FROM t ORDER BY f(a, 3) DESC, «1¦2» DESC
        postgres SELECT DISTINCT ON («1¦2») a, b FROM t
        postgres SET search_path TO 'a', «'b'¦'c'»
        postgres COPY t FROM «'/a'¦'/b'»
        postgres CREATE FUNCTION f(int, int) RETURNS int AS 'SELECT «$1¦$2»' LANGUAGE sql
        postgres DO $$ DECLARE t text := «'a'¦'b'»; BEGIN EXECUTE format('TRUNCATE %I', t); END $$
        postgres SELECT a FROM t WHERE b IN (1, «c¦d»)
        postgres INSERT INTO t VALUES (1), ((SELECT «a¦b» FROM u))
        postgres SELECT «"a 1"¦"a 2"», t1 FROM t
        snowflake SELECT «$1¦$2» FROM @s
        snowflake SELECT a FROM @s/«1¦2»
        snowflake SELECT a FROM IDENTIFIER(«'t'¦'u'»)
        snowflake SELECT a FROM TABLE(«'t'¦'u'»)
        snowflake USE SCHEMA IDENTIFIER(«'a'¦'b'»)
        snowflake SELECT * FROM t PIVOT (sum(a) FOR b IN (1, «2¦3»))
        bigquery SELECT a FROM project-«1¦2».d.t
        bigquery EXECUTE IMMEDIATE "DELETE FROM " || «'t'¦'u'»
        mysql SELECT a «'p'¦'q'» FROM t
        mysql SELECT a AS «"p"¦"q"» FROM t
        mysql SELECT a FROM «1_t¦2_t»
        mysql SELECT a /*!50000 , «b¦c» */ FROM t
        mssql SELECT «'p'¦'q'» = a FROM t
        spark SELECT named_struct(«'p'¦'q'», a) FROM t
        duckdb SELECT {«'p'¦'q'»: a} FROM t
        duckdb SELECT s[«'p'¦'q'»] FROM t
        duckdb SELECT a FROM read_parquet(['a', «'b'¦'c'»])
    "#;
    for (dialect, line) in lines(table) {
        let [left, right] = both(&line).map(|text| fold(dialect, &text));
        assert!(left.text != right.text && left.key != right.key, "{line}: {}", left.text);
    }
}

#[test]
fn what_a_folder_remembers_changes_no_key() {
    // Each pair looks alike to a scan that knows only plain strings, numbers and comments.
    let table = r#"
        postgres SELECT a, b FROM t WHERE c IN («1¦2, 'a'») GROUP BY «1¦2»
        postgres SELECT a FROM t ORDER BY «12345¦1»
        postgres SELECT "a «1¦2»", "'«a¦b»'" FROM t
        postgres SELECT E'«a¦\»', b, '' --'
        postgres SELECT 1 /* «a¦/*» */, b -- */
        snowflake SELECT * FROM t PIVOT (sum(a) FOR b IN («1¦1, 2»))
        snowflake SELECT a FROM @s/«1¦2» // «'a'¦'⏎, b --'»
        mysql SELECT a /*«a¦! , b» */ FROM t
        mssql EXEC ('SELECT a' + CHAR(«11¦10») + 'b')
        duckdb SELECT s[«'@'¦'a'»] FROM t
        redshift COPY t FROM '/a' FORMAT «'other'¦'json'»
    "#;
    for (dialect, line) in lines(table) {
        let [left, right] = both(&line);
        let texts = [&*left, &*right, &*left, &*right];
        let afresh = texts.map(|text| Some(fold(dialect, text).key));
        assert_ne!(afresh[0], afresh[1], "{line}");
        assert_eq!(query_keys(dialect.parse().unwrap(), &texts), afresh, "{line}");
    }
}

#[test]
fn no_planted_secret_is_left() {
    let table = r#"
        postgres CREATE USER u WITH ENCRYPTED PASSWORD 'hunter2' VALID UNTIL '4711-01-01'
        postgres ALTER ROLE u PASSWORD $p$hunter2$p$ -- hunter2
        postgres CREATE SUBSCRIPTION s CONNECTION 'host=h password=hunter2' PUBLICATION p
        postgres CREATE USER MAPPING FOR u SERVER s OPTIONS (user 'hunter2', password 'hunter2')
        postgres INSERT INTO t VALUES ('{"a": "hunter2"}'::jsonb, E'\'hunter2', 4711, -47.11e4711, x'4711')
        postgres SELECT trim(BOTH FROM 'hunter2'), substring(a FROM 'hunter2'), j -> 'hunter2', j['hunter2'] FROM t
        postgres SELECT a[4711:4711] FROM t WHERE a IS DISTINCT FROM 'hunter2' AND path = 'hunter2' ORDER BY a = 4711, 47110
        postgres SELECT * FROM dblink('password=hunter2', 'SELECT ''hunter2''') AS t (a int), f('hunter2')
        postgres CREATE TABLE t (path text DEFAULT 'hunter2' CHECK (path = 'hunter2'), CHECK (location = 'hunter2'))
        postgres CREATE TABLE t PARTITION OF u FOR VALUES FROM ('hunter2') TO ('hunter2')
        postgres COPY t FROM STDIN;⏎4711	hunter2⏎\.⏎SELECT 'hunter2'
        postgres COPY t FROM STDIN WITH (FORMAT csv);⏎hunter2,"it's"
        postgres COPY t FROM PROGRAM 'curl -u a:hunter2 h'
        postgres EXECUTE plan('hunter2', 4711)
        postgres SET app.token = 'hunter2'; COMMENT ON TABLE t IS 'hunter2'; CALL p('hunter2'); NOTIFY c, 'hunter2'
        postgres DO $$ plpy.execute(hunter2) $$ LANGUAGE plpython3u
        postgres DO $$ DECLARE p text := 'hunter2'; BEGIN EXECUTE 'ALTER USER u PASSWORD ' || quote_literal(p); END $$
        postgres DO $$ DECLARE p text := 'hunter2'; BEGIN EXECUTE 'SELECT ''' || p || 'hunter2'', ' || '4711'; END $$
        postgres DO $$ BEGIN EXECUTE format('SELECT %L, ''%s'' FROM %I', 'hunter2', 'hunter2', 't') USING 'hunter2'; END $$
        postgres DO $$ BEGIN s := 'SELECT '''; s := s || 'hunter2'; s := s || ''''; EXECUTE s; END $$
        redshift COPY t FROM 's3://key:hunter2@b/a' CREDENTIALS 'aws_secret_access_key=hunter2' IAM_ROLE 'hunter2'
        redshift UNLOAD ('SELECT a FROM t WHERE b = \'hunter2\'') TO 's3://b/a' SECRET_ACCESS_KEY 'hunter2'
        snowflake CREATE USER u PASSWORD = "hunter2" EMAIL = 'hunter2@example.com'; ALTER USER u SET PASSWORD = hunter2
        snowflake CREATE STAGE s URL = 'azure://h/c?sig=hunter2' CREDENTIALS = (AZURE_SAS_TOKEN = 'hunter2' AWS_SECRET_KEY = "hunter2")
        snowflake CREATE PROCEDURE p() RETURNS int LANGUAGE JAVASCRIPT EXECUTE AS CALLER AS $$ return "hunter2" $$
        snowflake SELECT {'hunter2': 'hunter2'}, v['hunter2'] FROM t UNPIVOT (a FOR b IN (c AS 'hunter2')) // hunter2
        snowflake SELECT * FROM t PIVOT (sum(iff(a IN ('hunter2'), 1, 0)) FOR b IN ('hunter2' AS c) DEFAULT ON NULL (4711))
        bigquery SELECT "hunter2", r'''hunter2 ' ''', a-4711, JSON """{"a": "hunter2"}""" FROM t # hunter2
        bigquery CREATE FUNCTION f() RETURNS STRING LANGUAGE js AS r"""return hunter2"""
        bigquery DECLARE a STRING DEFAULT "hunter2"; EXECUTE IMMEDIATE "SELECT \x27hunter2\x27, ?" USING a
        mysql CREATE USER 'hunter2'@'hunter2' IDENTIFIED WITH plugin AS 'hunter2'; REVOKE SELECT ON t FROM 'hunter2'
        mysql SELECT "a\"hunter2", a LIKE "hunter2", 'a' 'hunter2', BINARY 'hunter2', a SOUNDS LIKE 'hunter2' FROM t
        mysql GRANT SELECT ON t TO u IDENTIFIED BY "hunter2"; SET PASSWORD = 'hunter2'
        oracle ALTER USER u IDENTIFIED BY hunter2 REPLACE "hunter2"; SELECT q'{'hunter2}' FROM t
        mssql CREATE LOGIN u WITH PASSWORD = N'hunter2'; EXEC p 'hunter2', 4711; SELECT TOP 1 'hunter2' FROM t
        mssql EXEC sp_executesql N'SELECT @a, ''hunter2''', N'@a int', @a = 'hunter2'
        mssql EXEC ('SELECT ' + CHAR(39) + 'hunter2' + CHAR(39)); SELECT a FROM t FOR SYSTEM_TIME FROM '4711' TO '4711'
        databricks SELECT m['hunter2@example.com'] FROM delta.`s3://key:hunter2@b/t` TIMESTAMP AS OF '4711'
        databricks CREATE TABLE t USING jdbc OPTIONS (url 'jdbc:h/hunter2', password "hunter2") COMMENT 'hunter2'
        duckdb CREATE SECRET (TYPE s3, SECRET 'hunter2'); FROM read_csv('https://h/a?hunter2', nullstr = 'hunter2')
        clickhouse INSERT INTO t FORMAT CSV 4711,"hunter2"
        clickhouse SELECT a FROM s3('https://h/a', 'hunter2', 'hunter2')
    "#;
    let folded = lines(table).map(|(dialect, text)| fold(dialect, &text).text);
    let leaks: Vec<String> =
        folded.filter(|text| text.contains("hunter2") || text.contains("4711")).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}

#[test]
fn a_text_that_cannot_be_cut_has_a_message_that_quotes_nothing() {
    let table = r#"
        postgres SELECT 'hunter2 ⇒ string
        postgres SELECT $a$hunter2$$ ⇒ string
        postgres DO $$ SELECT 'hunter2 $$ ⇒ string
        mysql SELECT 'hunter2\' ⇒ string
        postgres SELECT "hunter2 ⇒ quoted name
        postgres SELECT /* /* hunter2 */ ⇒ comment
    "#;
    for (dialect, line) in lines(table) {
        let (text, what) = line.split_once(" ⇒ ").unwrap();
        assert_eq!(
            fold_query(dialect.parse().unwrap(), text),
            Err(format!("The query has a {what} that never ends."))
        );
    }
    let nested =
        (0..9).fold("SELECT 1".to_owned(), |inner, level| format!("DO $d{level}$ {inner} $d{level}$"));
    assert!(fold_query("postgres".parse().unwrap(), &nested).unwrap_err().contains("more than 8 strings"));
}

#[test]
fn a_plain_read_names_nothing_to_write_to() {
    for text in
        ["/* a */ (SELECT 1);", "WITH c AS (SELECT 'insert') SELECT t.update FROM c FOR UPDATE; TABLE t"]
    {
        assert!(fold("postgres", text).is_plain_read, "{text}");
    }
    for text in
        ["SELECT a INTO t", "WITH c AS (DELETE FROM t RETURNING a) TABLE c", "SELECT 1; CALL p()", "USE a"]
    {
        assert!(!fold("postgres", text).is_plain_read, "{text}");
    }
}

/// The edges, the codes of the diagnostics and the coverage of a case.
fn lineage(files: &[String], dialect: &str) -> BTreeSet<String> {
    let documents = import(&files.join("\n-- next file\n"), dialect).unwrap();
    let mut found: BTreeSet<String> = Graph::new(&documents).edges().into_iter().map(line_of).collect();
    found.extend(
        documents.iter().flat_map(Document::diagnostics).map(|diagnostic| diagnostic.code().to_owned()),
    );
    let statements = documents.iter().flat_map(Document::statements);
    found.extend(statements.map(|statement| format!("{:?}", statement.coverage())));
    found
}

/// Changes each string, number, line end and list of the text, as far as the result folds with it.
fn mutated(dialect: &str, text: &str) -> String {
    static SPOTS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"'[^'\n]*'\)?|\b\d+\b\)?|\n|, ").unwrap());
    let key = fold(dialect, text).key;
    let mut result = text.to_owned();
    for spot in Vec::from_iter(SPOTS.find_iter(text)).into_iter().rev() {
        let old = spot.as_str();
        let close = if old.ends_with(')') { ")" } else { "" };
        let changes = match old.as_bytes()[0] {
            b'\n' => vec![" -- it's changed\n".to_owned()],
            b',' => vec![" /* a, 'b' */ ,".to_owned()],
            // T-SQL takes only a path here.
            b'\'' if old.contains("$.") => vec![format!("'$.q'{close}")],
            b'\'' => vec![format!("'q', 'z'{close}"), format!("'q'{close}")],
            _ => vec![format!("2, 3{close}"), format!("{}{close}", if old.starts_with('2') { 1 } else { 2 })],
        };
        let candidates =
            changes.iter().map(|new| format!("{}{new}{}", &result[..spot.start()], &result[spot.end()..]));
        let folds = |candidate: &String| {
            fold_query(dialect.parse().unwrap(), candidate).is_ok_and(|it| it.key == key)
        };
        result = candidates.into_iter().find(folds).unwrap_or(result);
    }
    result
}

/// What differs from the original. `None` for a case that no log could hold.
fn differences(path: &Path) -> Option<Vec<String>> {
    static FOR_CLIENTS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?m)^(\\|DELIMITER |PROMPT |\.[A-Z]|:setvar|-- COMMAND|--#SET)|@$|\{[{%#@]|\$[{(][a-zA-Z]|<%",
        )
        .unwrap()
    });
    let case = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let sql = case.split("\n-- expect:").next().unwrap();
    let dialect = &*path.parent()?.file_name()?.to_string_lossy();
    let files: Vec<&str> = sql.split("\n-- next file\n").collect();
    let is_whole = |file: &&str| fold_query(dialect.parse().unwrap(), file).is_ok();
    if FOR_CLIENTS.is_match(sql)
        || path.file_name()?.to_str()?.starts_with("template")
        || !files.iter().all(is_whole)
    {
        return None;
    }
    let changed = |change: &dyn Fn(&str) -> String| -> Vec<String> {
        let is_setting = |line: &&str| line.starts_with("-- catalog: ") || line.starts_with("-- name: ");
        let settings = |file: &str| Vec::from_iter(file.lines().filter(is_setting)).join("\n");
        files.iter().map(|file| format!("{}\n{}", settings(file), change(file))).collect()
    };
    let original = lineage(&changed(&str::to_owned), dialect);
    let forms =
        [changed(&|file| fold(dialect, file).text), changed(&|file| mutated(dialect, &format!("\n{file}")))];
    let difference = |form: &Vec<String>| {
        let found = lineage(form, dialect);
        let lines = Vec::from_iter(original.symmetric_difference(&found));
        (!lines.is_empty()).then(|| format!("{}: {lines:?} in {}", path.display(), form.join("\n")))
    };
    Some(forms.iter().filter_map(difference).collect())
}

/// `FOLDING_CASES` names another folder, with one folder of `.sql` files for each dialect.
#[test]
fn texts_that_fold_together_have_the_lineage_of_their_folded_text() {
    let folder =
        std::env::var_os("FOLDING_CASES").map_or_else(|| project("tests/it/import/sql_cases"), PathBuf::from);
    let mut cases = files_below(&folder);
    cases.retain(|path| path.extension().is_some_and(|extension| extension == "sql"));
    let checked: Vec<Vec<String>> = cases.par_iter().filter_map(|path| differences(path)).collect();
    println!("{} of {} cases are checked", checked.len(), cases.len());
    assert!(checked.len() * 10 > cases.len() * 8);
    assert!(checked.concat().is_empty(), "{}", checked.concat().join("\n\n"));
}
