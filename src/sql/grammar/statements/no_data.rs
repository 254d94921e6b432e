//! The statements whose opening words show that they move no data, whatever follows.

use sqlparser::parser::{Parser, ParserError};

use crate::sql::Language;
use crate::sql::grammar::Syntax;
use crate::sql::grammar::words::{Words, is};

const COMMANDS: &[&str] = &[
    "ANALYZE|AUDIT|CHECKPOINT|COMMENT|DBCC|FLUSH|FSCK|HELP|LIST|LISTEN|LS|MSCK|NOAUDIT|NOTIFY|OPTIMIZE|PURGE|\
     RECONFIGURE|REINDEX|REMOVE|REORG|RM|RUNSTATS|SHOW|UNCACHE|UNSET|VACUUM",
    "ADD JAR|JARS|FILE|FILES|ARCHIVE|ARCHIVES",
    "BT|ET end",
    "CACHE LAZY|TABLE",
    "CHECK|CHECKSUM TABLE",
    "CLEAR CACHE",
    "COLLECT|COMPUTE|UPDATE STAT|STATS|STATISTICS name|ON|USING",
    "DESC|DESCRIBE word",
    "DISABLE|ENABLE TRIGGER",
    "INVALIDATE METADATA",
    "REASSIGN OWNED",
    "REFRESH|REPAIR TABLE|FUNCTION",
    "REFRESH STREAMING TABLE",
    "SECURITY LABEL",
    "SET CONSTRAINTS|QUERY_BAND",
    "SET TAG ON",
    "UNDROP TABLE|SCHEMA|DATABASE",
];

/// What CREATE, ALTER and DROP may act on without touching a row.
const OBJECTS: &str = "ACCOUNT|AUTHORIZATION|CAST|CERTIFICATE|COLLATION|CONNECTION|CREDENTIAL|DATASHARE|DIMENSION|DIRECTORY|DOMAIN|\
    EXTENSION|FORMAT|GROUP|INDEX|\
    INTEGRATION|KEY|LINK|LOGIN|MONITOR|POLICY|POOL|PRIVILEGES|PROFILE|REPOSITORY|ROLE|SECRET|SEQUENCE|SESSION|SHARE|\
    STATISTICS|SYSTEM|TABLESPACE|TAG|USER|VOLUME|WAREHOUSE|WIDGET";

const OBJECTS_OF_SEVERAL_WORDS: &[&str] = &[
    "APPLICATION PACKAGE",
    "EXTERNAL LOCATION",
    "FULLTEXT CATALOG",
    "MATERIALIZED VIEW LOG ON",
    "NETWORK RULE",
    "PARTITION FUNCTION|SCHEME",
];

/// The words that may stand before an object's.
const QUALIFIERS: &str = "ACCESS|AGGREGATION|API|APPLICATION|ASYMMETRIC|AUTHENTICATION|BITMAP|CATALOG|CLUSTERED|\
    COLUMNSTORE|COMPUTE|DATABASE|DEFAULT|EXTERNAL|FILE|FULLTEXT|GIT|IMAGE|MASKING|MASTER|NETWORK|NONCLUSTERED|\
    NOTIFICATION|PASSWORD|PRIMARY|PROJECTION|PUBLIC|RESOURCE|RLS|ROW|SCOPED|SEARCH|SECURITY|SERVER|SPATIAL|STORAGE|\
    SYMMETRIC|TEMP|TEMPORARY|UNIQUE|VECTOR|VERSIONED|XML";

/// With one of these, a schema or a database gets tables, or its tables get other names.
const MOVES_TABLES: &str = "ATTACH|COPY|FROM|LIKE|LOAD|NAME|REFRESH|RENAME|SNAPSHOT|SWAP|TEMPLATE";

/// Words that show a statement to be more than it seemed, as when a semicolon is missing.
const DOES_MORE: &str =
    "CALL|CLONE|CREATE|CURRENT_SCHEMA|DELETE|EXEC|EXECUTE|INSERT|MERGE|SEL|SELECT|TRUNCATE|UPDATE";

pub(super) fn read(parser: &mut Parser<'_>, _: Language) -> Result<Option<Syntax>, ParserError> {
    let is_harmless = if parser.sees("SELECT|WITH|INSERT") {
        false
    } else if parser.takes("GRANT|REVOKE|DENY") || parser.takes("ALTER DEFAULT PRIVILEGES") {
        // The names of privileges are those of statements.
        while !parser.sees("TO|FROM|end") {
            parser.skip_item();
        }
        !parser.is_at_end() && rest_lacks(parser, "")
    } else if parser.takes("EXPLAIN") {
        // With ANALYZE, the statement is run.
        let is_run = parser.rest().any(|each| is(&each.token, "ANALYZE|ANALYSE"));
        while !parser.is_at_end() {
            parser.skip_item();
        }
        !is_run
    } else if parser.takes("ALTER AGGREGATE|FUNCTION|PACKAGE|PROCEDURE|TRIGGER") {
        // Such as OWNER TO and COMPILE. T-SQL gives a new body so.
        rest_lacks(parser, "AS|BEGIN|RENAME|RETURN|RETURNS|SCHEMA")
    } else if parser.takes("CREATE|ALTER|DROP") {
        acts_on_no_rows(parser)
    } else {
        COMMANDS.iter().any(|opening| parser.takes(opening)) && rest_lacks(parser, "AS|SET")
    };
    Ok(is_harmless.then_some(Syntax::MovesNoData))
}

/// For what the parser has refused: a DROP of anything without columns, types, settings, and the switches of tasks.
pub(super) fn read_refused(parser: &mut Parser<'_>, _: Language) -> Result<Option<Syntax>, ParserError> {
    let is_harmless = if parser.takes("DROP") {
        rest_lacks(parser, "TABLE|VIEW|SCHEMA|DATABASE|CATALOG|OWNED")
    } else if parser.takes("CREATE TYPE") || parser.takes("CREATE OR REPLACE TYPE") {
        !parser.sees("BODY") && rest_lacks(parser, "")
    } else if parser.takes("SET word . word") {
        // A setting of Hive or Spark, whose value need not be SQL.
        let reads_table = parser.rest().any(|each| is(&each.token, "SELECT"));
        !reads_table && parser.sees(".") && rest_lacks(parser, "")
    } else if parser.takes("ALTER TABLE") {
        // Trino's upkeep of a table's files.
        parser.parse_object_name(false).is_ok()
            && parser.takes("EXECUTE OPTIMIZE|OPTIMIZE_MANIFESTS|EXPIRE_SNAPSHOTS|REMOVE_ORPHAN_FILES|DROP_EXTENDED_STATS")
            && rest_lacks(parser, "")
    } else if parser.takes("ALTER TASK|PIPE|STAGE|STREAM|SERVICE|ALERT") {
        parser.takes("IF EXISTS");
        parser.parse_object_name(false).is_ok()
            && parser.takes("RESUME|SUSPEND|REFRESH")
            && rest_lacks(parser, "")
    } else {
        false
    };
    Ok(is_harmless.then_some(Syntax::MovesNoData))
}

fn acts_on_no_rows(parser: &mut Parser<'_>) -> bool {
    let is_drop = parser.follows("DROP");
    parser.takes("OR REPLACE|ALTER");
    loop {
        if parser.takes(OBJECTS) || OBJECTS_OF_SEVERAL_WORDS.iter().any(|object| parser.takes(object)) {
            return rest_lacks(parser, "");
        }
        let is_container = parser.sees("SCHEMA")
            || (parser.sees("DATABASE|CATALOG") && !parser.sees("word ROLE|LINK|INTEGRATION|SCOPED word"))
            || parser.sees("TRANSIENT SCHEMA|DATABASE");
        if is_container {
            // A DROP takes their tables out of the catalog.
            return !is_drop && rest_lacks(parser, MOVES_TABLES);
        }
        if !parser.takes(QUALIFIERS) {
            return false;
        }
    }
}

/// Moves to the end, unless one of the words, or another statement, comes first outside brackets.
fn rest_lacks(parser: &mut Parser<'_>, words: &str) -> bool {
    while !parser.is_at_end() {
        let is_keyword = !parser.follows(".");
        if is_keyword
            && (parser.sees(words) || parser.sees(DOES_MORE) || parser.sees("ALTER|DROP TABLE|VIEW"))
        {
            return false;
        }
        parser.skip_item();
    }
    true
}
