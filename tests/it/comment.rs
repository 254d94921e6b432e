//! `diff --format markdown`.

use crate::support::*;

/// The comment on a change from one set of files to another. They are called 0.sql, 1.sql and so on.
fn comment(before: &[&str], after: &[&str]) -> String {
    let sandbox = Sandbox::new();
    for (side, scripts) in [("old", before), ("new", after)] {
        for (number, script) in scripts.iter().enumerate() {
            sandbox.write(format!("{side}/w/{number}.sql"), script);
        }
        sandbox.run(&format!("import sql {side}/w -o {side}/out --dialect postgres")).exits(0);
    }
    sandbox.run("diff old/out new/out --format markdown --max-removed 100%").exits(0).stdout
}

#[track_caller]
fn assert_has(comment: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(comment.contains(piece), "no {piece:?} in\n{comment}");
    }
}

#[test]
fn each_kind_of_change_is_told_with_what_lies_downstream() {
    let readers = "CREATE VIEW b AS SELECT fed, lost FROM a; CREATE VIEW c AS SELECT fed FROM b";
    let text = comment(
        &["CREATE VIEW a AS SELECT gone, lost, x AS fed FROM t", readers, "CREATE VIEW o AS SELECT x FROM t"],
        &[
            "CREATE VIEW a AS SELECT y AS fed, z + 1 AS fresh FROM t WHERE k",
            readers,
            "CREATE VIEW n AS SELECT x FROM t",
        ],
    );
    assert_has(
        &text,
        &[
            "### Lineage: 4 tables changed",
            "- **Removed:** `gone`\n",
            "- **No longer fed:** `lost`\n  - **Still read by** `b`\n  - Downstream, 1 table: `b.lost`\n",
            "`fed`, now from `t.y` (identity), no longer from `t.x` (identity)\n  - Downstream, 2 tables: `b.fed`, `c.fed`\n",
            "- **Fed differently:** its rows, now from `t.k` (filter)\n",
            "- **Added:** `fresh`, from `t.z` (transformation)\n",
            "#### `o`\n\nIn `w:2.sql`:\n\n- **Removed:** the table\n",
            "#### `n`\n\nIn `w:2.sql`:\n\n- **Added:** the table, from `t`\n",
        ],
    );
    assert!(!text.contains("same edges") && !text.contains("may be more"), "{text}");
}

#[test]
fn a_rename_is_one_line_however_many_read_it() {
    let scripts = |name: &str| {
        let readers =
            (0..15).map(|at| format!("CREATE VIEW r{at} AS SELECT {name} AS v FROM a WHERE {name} > 0;"));
        [format!("CREATE VIEW a AS SELECT x AS {name} FROM t"), readers.collect()]
    };
    let (before, after) = (scripts("one"), scripts("other"));
    let text = comment(&[&before[0], &before[1]], &[&after[0], &after[1]]);
    assert_has(
        &text,
        &["1 table changed", "`one` to `other`\n  - Downstream, 15 tables", "`r10` and 12 more."],
    );
    assert!(text.lines().count() < 15, "{text}");
}

#[test]
fn a_rename_is_followed_through_a_table_that_feeds_itself() {
    let script = "CREATE VIEW d.s.z AS SELECT x AS NAME FROM d.s.t;
        INSERT INTO d.s.seen (NAME) SELECT NAME FROM d.s.z UNION ALL SELECT NAME FROM d.s.seen";
    let text = comment(&[&script.replace("NAME", "one")], &[&script.replace("NAME", "other")]);
    let (first, inherited) = text.split_once("#### `d.s.seen`").unwrap();
    assert_has(first, &["\n2 columns renamed.", "Downstream, 1 table: `s.seen.one`"]);
    assert_has(inherited, &["`one` to `other`, as upstream\n"]);
}

#[test]
fn two_columns_with_the_same_source_are_no_rename() {
    let text = comment(
        &["CREATE VIEW a AS SELECT x AS p, x AS q FROM t"],
        &["CREATE VIEW a AS SELECT x AS r FROM t"],
    );
    assert_has(&text, &["2 columns removed, 1 column added."]);
}

#[test]
fn a_change_of_text_alone_is_told() {
    let (sum, max) =
        ("CREATE VIEW a AS SELECT sum(x) AS s FROM t", "CREATE VIEW a AS SELECT max(x) AS s FROM t");
    assert_eq!(comment(&[sum], &[sum]), "### Lineage: no change\n");
    let text = comment(&[sum], &[max, "INSERT INTO b SELECT ((("]);
    assert_has(
        &text,
        &[
            "no edge changed",
            "**Edited:** `w:0.sql`, which feeds `a`",
            "**Added:** `w:1.sql` (**its lineage has gaps**)",
        ],
    );
}

#[test]
fn a_gap_downstream_is_told() {
    let copy = "INSERT INTO b SELECT * FROM a";
    let text = comment(
        &["INSERT INTO a (p, q) SELECT x, y FROM t", copy],
        &["INSERT INTO a (p) SELECT x FROM t", copy],
    );
    assert_has(&text, &["**Removed:** `q`\n", "may be more, behind 1 gap"]);
}

#[test]
fn names_stay_in_code_spans() {
    let after = "CREATE VIEW a AS SELECT x, y AS \"` @all <b>\n# h``\" FROM t";
    let text = comment(&["CREATE VIEW a AS SELECT x FROM t"], &[after]);
    let line = text.lines().find(|line| line.contains("@all")).unwrap();
    let pieces: Vec<_> = line.split("```").collect();
    assert!(pieces.len() == 3 && pieces[1].contains("` @all <b>\\n# h``"), "{line}");
    assert!(!pieces[1].starts_with('`') && !pieces[2].starts_with('`'), "{line}");
}

#[test]
fn what_does_not_fit_is_counted() {
    let columns: String = (0..2000).map(|at| format!(", x AS column_{at}")).collect();
    let text = comment(
        &["CREATE VIEW a AS SELECT x FROM t"],
        &[&format!("CREATE VIEW a AS SELECT x{columns} FROM t")],
    );
    assert!((60_000..=65_536).contains(&text.len()), "{}", text.len());
    let left_out = 2000 - text.matches("**Added:**").count();
    assert_has(&text, &["2000 columns added", &format!("lack of room: {left_out} changes in 1 table.")]);
}
