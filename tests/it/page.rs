//! The file that `export html` writes. `tests/browser/` has what the page does.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::*;

fn between<'p>(page: &'p str, start: &str, end: &str) -> &'p str {
    page.split_once(start).unwrap().1.split_once(end).unwrap().0
}

fn block(page: &str, id: &str) -> Value {
    parse(between(page, &format!(r#"<script id="{id}" type="application/json">"#), "</script>"))
}

fn page_of(documents: &[Vec<u8>], flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write_all("in", documents).run(&format!("export html in --output page.html {flags}")).exits(0);
    String::from_utf8(sandbox.read("page.html")).unwrap()
}

#[test]
fn the_policy_allows_the_script_and_the_style_by_their_hashes_and_nothing_else() {
    let page = page_of(&generated(1), "");
    let policy = between(&page, r#""Content-Security-Policy" content=""#, "\"");
    assert!(policy.starts_with("default-src 'none';") && !policy.contains("unsafe"), "{policy}");
    let script = between(&page, r#"<script type="module">"#, "</script>");
    for (directive, text) in [("script-src", script), ("style-src", between(&page, "<style>", "</style>"))] {
        let hash = BASE64_STANDARD.encode(Sha256::digest(text));
        assert!(policy.contains(&format!("{directive} 'sha256-{hash}';")), "{directive}");
    }
}

#[test]
fn every_module_and_style_sheet_is_in_the_page() {
    let page = page_of(&generated(1), "");
    for path in files_below(&project("src/export/html/page")) {
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(page.contains(text.lines().next().unwrap()) || path.ends_with("icon.svg"), "{path:?}");
    }
}

#[test]
fn sql_is_included_only_on_request() {
    let documents = [cases::edited("flow", &[])];
    assert!(!page_of(&documents, "").contains("sum(o.Price)"));
    let evidence = block(&page_of(&documents, "--evidence"), "evidence");
    let marked = |site: &Value| {
        let [statement, start, end] = [0, 2, 3].map(|at| site[at].as_u64().unwrap() as usize);
        &text(&evidence["statements"][statement]["text"])[start..end]
    };
    assert!(list(&evidence["sites"]).iter().any(|site| marked(site) == "sum(o.Price)"));
}

#[test]
fn the_bytes_do_not_depend_on_the_order_of_the_documents() {
    let mut documents = generated(12);
    let forwards = page_of(&documents, "--evidence");
    documents.reverse();
    assert!(forwards == page_of(&documents, "--evidence"));
}

#[test]
fn statements_are_counted_by_coverage() {
    let documents = generated(12);
    let statements: Vec<_> =
        documents.iter().flat_map(|each| list(&parse(each)["statements"]).to_vec()).collect();
    let count = |coverage: &str| statements.iter().filter(|each| each["coverage"] == coverage).count();
    let expected = json!({"complete": count("COMPLETE"), "partial": count("PARTIAL"), "none": count("NONE")});
    assert_eq!(block(&page_of(&documents, ""), "data")["coverage"], expected);
}

#[test]
fn an_invalid_document_leaves_the_old_page() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in/bad.json", "{}")
        .write("page.html", "old")
        .run("export html in --output page.html")
        .exits(1);
    assert_eq!(sandbox.read("page.html"), b"old");
}
