//! What each file of a project is told about its names, which the files in `sql_cases/` cannot show.

use sqllr_batch::Document;
use sqllr_batch::graph::Graph;
use sqllr_batch::import::sql::{SqlImporter, SqlScript};

fn importer(dialect: &str) -> SqlImporter {
    SqlImporter::new(dialect.parse().unwrap())
}

/// One document for each text.
fn import<const N: usize>(importer: SqlImporter, texts: [&str; N]) -> [Document; N] {
    let scripts = std::array::from_fn::<_, N, _>(|at| SqlScript::new("sql", format!("{at}.sql"), texts[at]));
    let mut documents = importer.import(scripts).unwrap().documents.into_iter();
    texts.map(|_| documents.next().unwrap().document)
}

#[track_caller]
fn assert_says(document: &Document, code: &str, words: &str) {
    let said: Vec<_> = document.diagnostics().map(|each| (each.code(), each.message())).collect();
    assert!(said.iter().any(|(found, message)| *found == code && message.contains(words)), "{said:?}");
}

#[test]
fn a_reader_outside_a_circle_is_told_of_it_also_after_an_alter() {
    let [.., reader] = import(
        importer("postgres"),
        [
            "CREATE TABLE p AS SELECT * FROM q",
            "CREATE TABLE q AS SELECT * FROM p",
            "ALTER TABLE p ADD COLUMN n int",
            "SELECT * FROM p",
        ],
    );
    assert_says(&reader, "CIRCULAR_DEFINITION", "p takes its columns from itself");
}

#[test]
fn a_file_may_wait_a_hundred_times_and_no_more() {
    let mut texts = ["CREATE TABLE t0 (x int);".to_owned(), String::new()];
    for link in 1..=204 {
        texts[link % 2] += &format!("CREATE VIEW t{link} AS SELECT * FROM t{};", link - 1);
    }
    // The first file waits once for each even table.
    let [.., at_limit, one_more, two_more] = import(
        importer("postgres"),
        [&texts[0], &texts[1], "SELECT * FROM t200", "SELECT * FROM t202", "SELECT * FROM t204"],
    );
    assert_eq!(at_limit.diagnostics().count(), 0);
    assert_says(&one_more, "CIRCULAR_DEFINITION", "limit of 100");
    assert_says(&two_more, "CIRCULAR_DEFINITION", "limit of 100");
}

#[test]
fn a_doubt_names_the_column_as_it_is_written() {
    let [ambiguous, unresolved] =
        import(importer("postgres"), ["SELECT Cents FROM p, q", "SELECT s.cents FROM (SELECT 1 AS id) s"]);
    assert_says(&ambiguous, "AMBIGUOUS_COLUMN", "Cents");
    assert_says(&unresolved, "UNRESOLVED_COLUMN", "s.cents");
}

#[test]
fn two_dots_mean_the_default_schema_in_sql_server() {
    let documents = import(importer("mssql").default_schema("sales"), ["SELECT 1 AS k FROM shop..orders"]);
    let graph = Graph::new(&documents);
    let sources: Vec<_> = graph.edges().into_iter().map(|edge| edge.source().table_name()).collect();
    assert_eq!(sources, ["shop.sales.orders"]);
}

#[test]
fn many_names_over_many_from_items_are_within_the_limits() {
    let items: Vec<_> = (0..200).map(|at| format!("(SELECT 1 AS c{at}) s{at}")).collect();
    let sql = format!("SELECT {} FROM {}", ["c0"; 700].join(" + "), items.join(", "));
    let [document] = import(importer("postgres"), [&sql]);
    assert_eq!(document.diagnostics().count(), 0);
}

#[test]
fn a_file_that_no_other_waits_for_is_not_held_to_the_limit() {
    let mut scripts = vec![SqlScript::new("sql", "t0.sql", "CREATE TABLE t0 (x int)")];
    let mut views = String::new();
    for link in 1..=110 {
        let table = format!("CREATE TABLE t{link} AS SELECT * FROM t{}", link - 1);
        scripts.push(SqlScript::new("sql", format!("t{link}.sql"), table));
        views += &format!("CREATE VIEW v{link} AS SELECT * FROM t{link};");
    }
    scripts.push(SqlScript::new("sql", "views.sql", views));
    scripts.push(SqlScript::new("sql", "report.sql", "SELECT * FROM v110"));
    let counts = importer("postgres").import(scripts).unwrap().statements;
    assert_eq!([counts.complete, counts.partial], [222, 0]);
}

#[test]
fn a_table_that_becomes_a_view_still_merges() {
    let texts =
        ["CREATE TABLE t (a int); CREATE TABLE u (a int)", "DROP TABLE t; CREATE VIEW t AS SELECT a FROM u"];
    let documents = import(importer("postgres"), texts);
    assert_says(&documents[0], "KIND_CHANGED", "t has the kind TABLE here");
    assert_says(&documents[1], "KIND_CHANGED", "t has the kind VIEW here");
    let merged = crate::support::parse(crate::support::merger().merge(&documents).unwrap().document);
    let relations = crate::support::list(&merged["endpoints"]).iter().filter(|each| each["kind"] != "COLUMN");
    assert_eq!(relations.map(|each| &each["kind"]).collect::<Vec<_>>(), ["RELATION", "TABLE"]);
}

#[test]
fn a_directory_merges_whichever_import_turns_its_table_into_a_view() {
    for second in ["sql", "sql/V2__view.sql --root sql"] {
        let sandbox = crate::support::Sandbox::new();
        let import =
            |input| sandbox.run(&format!("import sql {input} -o lineage --dialect postgres")).exits(0);
        sandbox.write("sql/V1__table.sql", "CREATE TABLE t AS SELECT a FROM old");
        import("sql");
        sandbox.run("merge lineage --output yesterday.json").exits(0);
        sandbox.write("sql/V2__view.sql", "DROP TABLE t; CREATE VIEW t AS SELECT a FROM new");
        import(second);
        sandbox.run("merge yesterday.json lineage --output tonight.json").exits(0);
        assert_eq!(import(second).counts(["added", "replaced", "outputBytes"]), [0; 3]);
        let mut sources = sandbox.run("export edges tonight.json").members("edge", "source");
        sources.dedup();
        assert_eq!(sources, ["new", "old"]);
    }
}
