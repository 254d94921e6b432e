//! What a script does besides its plain statements. Steps and statements come in the order of the text.

use sqlparser::ast::{Ident, ObjectName};
use sqlparser::keywords::Keyword;

use super::ConstantText;
use crate::sql::grammar::Syntax;
use crate::sql::script::{ByteRange, StatementError, Tokens};

pub(in crate::sql) struct Step {
    /// For a step that opens something, only its heading: `IF x > 1 THEN`.
    pub bytes: ByteRange,
    pub action: Action,
}

pub(in crate::sql) enum Action {
    /// What follows is inside it, up to the matching [`Action::Leave`]. There always is one.
    Enter(Construct),
    Leave,
    /// Starts an arm of the innermost [`Construct::Choice`]. ELSE has no condition.
    ///
    /// For `CASE x WHEN 1`, the condition of the first arm has both values.
    Arm {
        condition: Option<Embedded>,
    },
    /// A value that steers: of WHILE, UNTIL, EXIT WHEN, ASSERT or PERFORM.
    Evaluate(Embedded),
    /// PRINT, RAISE, SIGNAL and the like, with each name in it that may be that of a variable.
    Show {
        names: Vec<Vec<Ident>>,
        subqueries: Option<Embedded>,
    },
    Declare {
        name: Ident,
        declared: Declared,
    },
    /// `x := 1`, `SET @x = 1`, `SET (a, b) = (SELECT …)`, and a statement without its `INTO a, b`.
    ///
    /// `value` is a query, or an INSERT, UPDATE, DELETE or MERGE with RETURNING. Its columns go to the targets
    /// by position, or all to one record. `SET @x += 1` comes as `SELECT @x + (1)`.
    /// T-SQL's `SELECT @a = x FROM t` comes as `SELECT x FROM t`.
    Assign {
        targets: Vec<Target>,
        value: Embedded,
    },
    /// `list(key) := x`, as `SELECT (key), x`.
    AssignElement {
        target: Target,
        value: Embedded,
    },
    /// The targets get values that come from no table, as with GET DIAGNOSTICS.
    AssignStatus {
        targets: Vec<Target>,
    },
    /// `OPEN c(1)`, `OPEN c FOR SELECT …` and `SET @c = CURSOR FOR SELECT …`.
    Open {
        cursor: Ident,
        arguments: Vec<Argument>,
        rows: Option<Rows>,
    },
    Fetch {
        cursor: Ident,
        targets: Vec<Target>,
    },
    /// RETURN, RETURN NEXT and PIPE ROW, and the whole body of a function that is one expression.
    Return(Option<Embedded>),
    /// RETURN QUERY, RETURN TABLE(…), and the body of a function that is one query and returns a table.
    ReturnRows(Rows),
    Call(Call),
    /// `targets` are those of its INTO.
    Execute {
        sql: DynamicSql,
        targets: Vec<Target>,
    },
    /// T-SQL's `INSERT t (a, b) EXEC …`. The next step is the [`Action::Call`] or [`Action::Execute`].
    InsertResult {
        table: ObjectName,
        columns: Vec<Ident>,
    },
    /// GOTO, or the LEAVE of a block, may come here from anywhere in the innermost construct.
    Landing,
    /// The body of the routine that was just entered is not SQL. `language` is as the text has it.
    ForeignBody {
        language: String,
    },
}

pub(in crate::sql) enum Construct {
    Routine(Box<Routine>),
    /// `BEGIN … END` with its declarations, which come as steps inside it. Also `DO` and `BEGIN TRY`.
    Block,
    /// IF or CASE. It has only arms.
    Choice,
    /// The condition of a WHILE or UNTIL is an [`Action::Evaluate`] inside it.
    Loop(Option<Box<Iteration>>),
    /// It may run after any part of the block: `EXCEPTION WHEN`, `BEGIN CATCH`, `DECLARE … HANDLER`.
    Handler,
}

/// `FOR r IN (SELECT …)`, `FOR i IN 1..n`, `FOREACH x IN ARRAY a` and `FORALL i IN 1..n`.
pub(in crate::sql) struct Iteration {
    /// Empty in `FOR SELECT … DO`, where the columns go by their own names.
    pub targets: Vec<Target>,
    pub over: Iterated,
}

pub(in crate::sql) enum Iterated {
    Rows(Rows),
    /// The bounds of a counter, or the array whose elements are taken.
    Values(Embedded),
}

pub(in crate::sql) enum Rows {
    /// Snowflake's RESULTSET may also hold another statement, such as SHOW or INSERT.
    Query(Embedded),
    /// A cursor or RESULTSET.
    Named {
        name: Ident,
        arguments: Vec<Argument>,
    },
    Dynamic(DynamicSql),
    Call(Call),
}

pub(in crate::sql) struct Routine {
    pub kind: RoutineKind,
    /// As it is written. A routine in a package has only its own name, and comes inside the package.
    pub name: ObjectName,
    pub is_temporary: bool,
    pub parameters: Vec<Parameter>,
    pub returns: Returns,
    /// False for a package's specification and a routine in it, and for a trigger that only names a function.
    pub has_body: bool,
}

pub(in crate::sql) enum RoutineKind {
    /// Also Teradata's macro.
    Procedure,
    Function,
    /// Its specification or its body, or the body of a type.
    Package,
    Trigger(Trigger),
    /// A task, event or alert.
    Task,
}

#[derive(Default)]
pub(in crate::sql) struct Trigger {
    /// `None` for one on a database or schema.
    pub table: Option<ObjectName>,
    /// The names from REFERENCING, for rows or tables. The dialect's own, such as NEW, are not listed.
    pub new_names: Vec<Ident>,
    pub old_names: Vec<Ident>,
    /// PostgreSQL's `EXECUTE FUNCTION f()`.
    pub function: Option<ObjectName>,
}

pub(in crate::sql) struct Parameter {
    /// `None` for one that goes only by its number, as `$1`.
    pub name: Option<Ident>,
    pub mode: Mode,
    /// It is READONLY in T-SQL, or has the type TABLE.
    pub is_table: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sql) enum Mode {
    In,
    Out,
    InOut,
}

pub(in crate::sql) enum Returns {
    Nothing,
    Value,
    /// PostgreSQL's `RETURNS trigger`.
    Trigger,
    /// Also SETOF and PIPELINED. `variable` is the `@t` of `RETURNS @t TABLE (…)`, which is also declared.
    Table {
        variable: Option<Ident>,
        columns: Vec<Ident>,
    },
}

pub(in crate::sql) enum Declared {
    /// A variable of any type but those below. `type_name` is the type if that is just a name, as a table type is.
    Value { type_name: Option<ObjectName>, default: Option<Embedded> },
    /// `t%ROWTYPE` or `cursor%ROWTYPE`. `None` for RECORD.
    Record { like: Option<ObjectName> },
    /// `DECLARE @t TABLE (…)`, as `CREATE TABLE @t (…)`.
    Table(Embedded),
    /// Its query runs when it is opened.
    Cursor { parameters: Vec<Parameter>, rows: Option<Rows> },
    /// Snowflake's RESULTSET, whose query runs at once.
    ResultSet(Option<Rows>),
    /// PL/SQL's `TYPE r IS RECORD (a int, b int)`, or a collection of what `like` names: a record or `t%ROWTYPE`.
    RecordType { like: Option<ObjectName>, fields: Vec<Ident> },
}

/// What is assigned to: `x`, `@x`, `r.a`. The colon of `:NEW.a` is left out.
pub(in crate::sql) struct Target {
    pub path: Vec<Ident>,
    /// It had a subscript, as in `a[i]` or `a(i).b`, so the other elements stay.
    pub is_element: bool,
}

/// CALL, EXEC, and PL/SQL's bare `p(1);`.
pub(in crate::sql) struct Call {
    pub name: ObjectName,
    pub arguments: Vec<Argument>,
    /// The `@r` of `EXEC @r = p`, or those of `CALL p() INTO :r`.
    pub results: Vec<Target>,
}

pub(in crate::sql) struct Argument {
    /// The `a` of `a => 1`, or the `@a` of `@a = 1`.
    pub name: Option<Ident>,
    pub value: Embedded,
    /// The value as a target, if it is only a name. An OUT parameter assigns to it.
    pub variable: Option<Target>,
    /// It is marked OUTPUT or OUT.
    pub is_output: bool,
}

/// EXECUTE IMMEDIATE, `EXEC (…)`, sp_executesql, PL/pgSQL's EXECUTE and MySQL's PREPARE.
pub(in crate::sql) struct DynamicSql {
    /// If it has a [`Embedded::constant`], that can be read as statements.
    pub text: Embedded,
    /// Those of USING, or of sp_executesql after its declarations.
    pub arguments: Vec<Argument>,
}

/// A parsed part of a step. Expressions come as a query: `a + 1, b` is `SELECT a + 1, b`.
pub(in crate::sql) struct Embedded {
    pub bytes: ByteRange,
    pub tokens: Tokens,
    pub opening: [Keyword; 2],
    pub syntax: Result<Syntax, StatementError>,
    /// Its value, if it is a string or several joined with `||` or `+`.
    pub constant: Option<ConstantText>,
}
