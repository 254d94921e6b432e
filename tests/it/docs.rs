//! The README and each page of `docs/`, followed as a newcomer would.

use std::path::PathBuf;

use crate::support::*;

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = files_below(&project("docs")).into_iter().chain([project("README.md")]);
    paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

/// Every `sh` block is run, in order. The `text` block after "prints:" must be in the output of the last one.
#[cfg(feature = "sql")]
#[test]
fn the_commands_of_each_page_work() {
    let mut blocks_run = 0;
    for (path, page) in pages() {
        let (sandbox, mut output) = (Sandbox::new(), String::new());
        sandbox
            .shell(&format!("mkdir target && ln -s '{}' examples", project("examples").display()))
            .exits(0);
        for [prose, block] in page.split("```").collect::<Vec<_>>().as_chunks().0 {
            match block.split_once('\n').unwrap() {
                ("sh", script) => {
                    output = sandbox.shell(&format!("set -eo pipefail\n{script}")).exits(0).stdout;
                    blocks_run += 1;
                }
                ("text", expected) if prose.ends_with("prints:\n\n") => {
                    assert!(output.contains(expected), "{}:\n{output}", path.display())
                }
                _ => {}
            }
        }
    }
    assert!(blocks_run >= 8);
}

#[test]
fn every_link_leads_to_a_file() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://") && !target.contains(['[', ' ', '|'])) {
            assert!(path.parent().unwrap().join(target).exists(), "{} links to {target}", path.display());
        }
    }
}

#[test]
fn the_schema_and_the_docs_have_the_dialects_of_the_registry() {
    let (registry, page) = (
        load(project("registry/dialects.json")),
        std::fs::read_to_string(project("docs/format-dialects.md")).unwrap(),
    );
    let names = registry.as_object().unwrap().keys().cloned().collect();
    assert_eq!(strings(&parse(sqllr_batch::DOCUMENT_SCHEMA)["$defs"]["dialect"]["enum"]), names);
    assert!(names.iter().all(|name| page.contains(&format!("`{name}`"))));
}

#[test]
fn help_completions_and_the_man_page_know_the_flags() {
    for command in
        ["--help", "merge --help", "import openlineage --help", "export edges --help", "trace --help"]
    {
        Sandbox::new().run(command).exits(0).says("Example");
    }
    Sandbox::new()
        .shell("set -o pipefail; sqllr-batch completions bash | bash -n && sqllr-batch completions zsh")
        .exits(0)
        .says("--split-size");
    Sandbox::new()
        .run("man")
        .exits(0)
        .says(".SH \"IMPORT OPENLINEAGE\"")
        .says("expire\\-before")
        .says("Exit codes");
}
