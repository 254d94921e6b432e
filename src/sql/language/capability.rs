//! The rules that only some dialects have.

/// Something that a dialect does and others do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Capability {
    // Scripts
    /// A line with only `GO` ends a statement.
    GoBatches,
    /// `SELECT 1 SELECT 2` is two statements.
    OptionalSemicolons,
    /// A line such as `\connect shop` is for the client psql.
    PsqlCommands,

    // Names
    /// `FROM t AS X WHERE x.a = 1`: the case of an alias or a CTE is ignored, though that of a table counts.
    AliasesFoldLikeColumns,
    /// `db..t` is in the default schema. Elsewhere it is in the usual one, whatever the default.
    EmptySchemaIsDefault,
    /// `FROM @t` reads a table variable.
    TableVariables,
    /// `USE x` names a database. Elsewhere it names a schema.
    UseNamesDatabase,
    /// After `USE db`, the schema is the usual one.
    UseResetsSchema,
    /// After `USE db`, the schema is the usual one unless there is a default schema.
    UseSuppliesSchema,

    // Expressions
    /// `f(x -> x + 1)` has a lambda, but the parser takes its arrow for an operator.
    ArrowLambdas,
    /// `@x` is the absolute value of `x`.
    AtSignOperator,
    /// `'it\'s'` is one string, though the parser's dialect does not know it.
    BackslashEscapes,
    /// `[a]` is a name, but `list[a]` has a subscript.
    BracketsNameOrSubscript,
    /// `name.lower()` is `lower(name)`.
    ChainedCalls,
    /// `v:a.b` is a path into the column `v`.
    ColonPaths,
    /// `count(t.*)` leaves out each row that has a NULL, so it reads every column.
    CountOfTableTestsColumns,
    /// `COLUMNS('a.*')` stands for the columns that match.
    ColumnsExpression,
    /// `test ? a : b` is a CASE.
    ConditionalOperator,
    /// `$1` is the first column of the only table.
    DollarOrdinals,
    /// `address.city` may be a field of the column `address`.
    DottedFields,
    /// `"text"` is a string, and not a name.
    DoubleQuotedStrings,
    /// `id IN allowed` and `id IN (allowed)` may read the table `allowed`.
    InNamesTable,
    /// `j -> 'a'` takes a key of JSON, so an arrow is a lambda only where a function takes one.
    JsonArrow,
    /// `[x + 1 FOR x IN list]` is a list.
    ListComprehensions,
    /// There are no literals such as `DATE '2020-01-01'` and `INTERVAL 1 DAY`.
    NoTypedLiterals,
    /// `10L` and `2D` are numbers.
    NumberSuffixes,
    /// `array(row(a int))` is a type.
    ParenthesisedTypes,
    /// `x ISNULL` is `x IS NULL`.
    PostfixIsNull,
    /// `SELECT x: a + 1 FROM u: t` has the aliases `x` and `u`.
    PrefixAliases,
    /// `SELECT TOP (n) a` has a count, whatever is in the brackets. Elsewhere `top` may be a function.
    ReservedTop,
    /// `max(a, b)` is not an aggregate.
    ScalarMinAndMax,
    /// `SELECT UNIQUE` is `SELECT DISTINCT`.
    SelectUnique,
    /// `SEL` is `SELECT`, `NE` is `<>`, and so on.
    ShortKeywords,
    /// `CURRENT TIMESTAMP` is a value.
    SpacedRegisters,
    /// `SELECT 'Total' = a` has the alias `Total`.
    StringAliasesFirst,
    /// `price (INTEGER)` is a cast.
    TrailingConversions,
    /// `body.value('/a', 'int')` calls a method of the column `body`.
    TypeMethods,
    /// `ON DUPLICATE KEY UPDATE v = VALUES(v)` reads the value that was to be inserted.
    ValuesFunction,

    // Queries
    /// In `SELECT name, max(score) FROM t`, `name` comes from the row with the greatest score.
    BareColumnsFollowExtremes,
    /// `SELECT FROM t` has no columns. Elsewhere the parser gives that for `FROM t`, which has all.
    EmptySelectList,
    /// `SELECT a + sum(b) … GROUP BY ALL` groups by `a`.
    GroupsByOperands,
    /// A CTE may read itself without the word RECURSIVE.
    ImplicitRecursion,
    /// `SELECT x + 1 AS y, y * 2 FROM t WHERE y > 0`: a select item or WHERE may use an earlier alias.
    LateralAliases,
    /// `SELECT upper(a), b::text` has the columns `upper` and `b`.
    NamesFromCallsAndCasts,
    /// `WITH a + 1 AS b SELECT b` names an expression.
    NamedExpressions,
    /// `TABLE t` is `SELECT * FROM t`.
    TableQueries,

    // FROM
    /// ASOF and ANY choose among the rows that a join's ON matches, and bring no condition of their own.
    JoinStrictness,
    /// `FROM orders AS o, o.items` unnests the column `items`.
    ArrayPathsFromAlias,
    /// `FROM orders, orders.items` unnests the column `items`.
    ArrayPathsFromTableName,
    /// `FROM t (NOLOCK)` has a hint, and is not a call.
    BareTableHints,
    /// In `FROM t FINAL`, the last word is no alias.
    FinalModifier,
    /// `FROM t, (SELECT t.x)`: a subquery sees the items before it without the word LATERAL.
    ImplicitLateral,
    /// Every JOIN has its ON, so `a JOIN b JOIN c ON x ON y` joins `b` and `c` first.
    NestedJoins,
    /// After `t RIGHT JOIN u USING (id)`, `t.*` gives the merged `id`. Elsewhere it gives that of `t`.
    OuterStarGivesMergedColumn,
    /// `FROM UNNEST(structs)` without an alias gives the fields as columns.
    UnnestSpreadsStructs,
    /// After `JOIN b USING (id)`, `*` gives `id` where the left table has it. Elsewhere it comes first.
    UsingKeepsPosition,

    // Statements
    /// In `SET x = y, z = x`, `z` gets the new `x`. Elsewhere it gets the old one.
    AssignmentsInOrder,
    /// `UPDATE IGNORE t` and `DELETE QUICK FROM t` have a modifier, which the parser takes for a table.
    ChangeModifiers,
    /// `CREATE TABLE t (b int) AS SELECT a, b` matches the listed columns by name. Elsewhere they rename.
    CreateMatchesByName,
    /// `INSERT INTO t VALUES (…)` always passes over identity and generated columns.
    InsertSkipsAutomaticColumns,
    /// `SELECT x INTO v` sets a variable. Elsewhere it makes a table.
    IntoNamesVariables,
    /// `(p int, k int) PARTITIONED BY (p)` has `p` last, if the table does not name its format.
    PartitionColumnsLast,
    /// `ALTER TABLE s.a RENAME TO b` moves the table to the default schema. Elsewhere it stays in `s`.
    RenameUsesDefaultSchema,
    /// An INSERT with too few values fills the first columns. Elsewhere the database must have skipped some.
    ShortInsertFillsFirstColumns,
    /// The target of a change may be a CTE or a subquery, which passes the change on to its table.
    TargetMayBeQuery,
    /// `UPDATE x SET … FROM t AS x JOIN …`: the changed table may be one of the FROM items.
    TargetRepeatedInFrom,
    /// `CREATE VIEW v (b Int8, a Int8) AS SELECT a, b` matches the listed columns by name.
    ViewMatchesByName,

    // Loads
    /// `FROM OPENROWSET(BULK 'path', …)` reads a file.
    BulkRowsets,
    /// With LOG ERRORS, the rows that a table refuses go to another.
    ErrorLogs,
    /// `FROM s INSERT … INSERT …`, `INSERT OVERWRITE DIRECTORY`, and external tables with Hive's clauses.
    HiveStatements,
    /// `SELECT … INTO OUTFILE 'path'` writes a file.
    IntoOutfile,
    /// Streaming tables, APPLY CHANGES, and a COPY INTO that matches columns by name.
    Pipelines,
    /// `PIVOT t ON k USING sum(x)` is a query.
    PivotStatements,
    /// `events_*` shows the rows of `events_20240101`, and `t$20240101` is a partition of `t`.
    ShardedTables,
    /// `@stage/path` names files, and a stream shows the changes of a table.
    Stages,

    // Routines
    /// A variable that is declared in `BEGIN … END` is there after it.
    BlocksHaveNoScope,
    /// A statement names a variable as `:x`, so its bare `x` is a column if it can be one.
    ColonMarksVariables,
    /// A cursor takes the values of variables where it is declared. Elsewhere it does when it is opened.
    CursorsBindWhenDeclared,
    /// After `SET x = 1`, `$x` is a value.
    DollarVariables,
    /// The record of `FOR r IN` is the loop's own, and hides a variable of its name.
    LoopsDeclareRecords,
    /// A query that finds no row leaves the variables that it assigns to as they were.
    NoRowKeepsVariables,
    /// The OUT parameters of a function are the columns of its result, and take no arguments.
    OutParametersAreColumns,
    /// Only an argument with the word OUTPUT gets a value back.
    OutputArgumentsAreMarked,
    /// `p.x` may be a variable of the package `p`.
    PackageVariables,
    /// `INSERT INTO t VALUES r` takes a record for its row.
    RecordsAsRows,
    /// `list(i)` is an element of a variable.
    RoundSubscripts,
    /// A trigger has the tables `inserted` and `deleted`. Elsewhere it has the rows NEW and OLD.
    TriggersHaveTables,
    /// A name that is both a variable and a column means the variable. Elsewhere it means the column.
    VariablesHideColumns,

    // Catalogs
    /// dbt's catalog lists `address.city` beside the column `address`.
    CatalogListsFields,
}
