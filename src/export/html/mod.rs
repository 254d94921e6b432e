//! One HTML file in which to browse a graph. It holds the modules and style sheets of `page/`, and the data.

mod data;
mod evidence;

use std::hash::Hash;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use sha2::{Digest, Sha256};

use crate::graph::Graph;
use crate::parallel;

/// They share one scope in the page, so their top-level names must differ. Only the last runs anything.
const MODULES: &[&str] = &[
    include_str!("page/address.js"),
    include_str!("page/camera.js"),
    include_str!("page/dom.js"),
    include_str!("page/drawing.js"),
    include_str!("page/edge-panel.js"),
    include_str!("page/evidence.js"),
    include_str!("page/explorer.js"),
    include_str!("page/gaps.js"),
    include_str!("page/impact.js"),
    include_str!("page/keyboard.js"),
    include_str!("page/layout.js"),
    include_str!("page/lineage.js"),
    include_str!("page/neighbourhood.js"),
    include_str!("page/overview.js"),
    include_str!("page/panel.js"),
    include_str!("page/search-box.js"),
    include_str!("page/search.js"),
    include_str!("page/subject.js"),
    include_str!("page/trace.js"),
    include_str!("page/main.js"),
];

const STYLE_SHEETS: &[&str] = &[
    include_str!("page/base.css"),
    include_str!("page/overview.css"),
    include_str!("page/drawing.css"),
    include_str!("page/panel.css"),
];

const BODY: &str = include_str!("page/body.html");
const ICON: &[u8] = include_bytes!("page/icon.svg");

pub(super) fn write(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    let edges = graph.edges();
    let units = graph.units_by_name();
    let (data, evidence) = parallel::join(
        || embeddable(&data::Data::of(graph, &edges, &units)),
        || embeddable(&graph.has_evidence().then(|| evidence::Sql::of(&edges, &units))),
    );
    let (data, evidence) = (data?, evidence?);
    let script = joined(MODULES.iter().flat_map(|module| without_imports_and_exports(module)));
    let style = joined(STYLE_SHEETS.iter().flat_map(|sheet| sheet.lines()));
    let (script_hash, style_hash) = (hash(&script), hash(&style));
    let icon = BASE64_STANDARD.encode(ICON);
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src '{script_hash}'; style-src '{style_hash}'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Lineage</title>
<link rel="icon" href="data:image/svg+xml;base64,{icon}">
<style>{style}</style>
</head>
<body>
{BODY}<script id="data" type="application/json">{data}</script>
<script id="evidence" type="application/json">{evidence}</script>
<script type="module">{script}</script>
</body>
</html>
"#
    )?;
    out.flush()
}

/// An import starts its line, and ends with the first line that ends in a semicolon.
fn without_imports_and_exports(module: &str) -> impl Iterator<Item = &str> {
    let mut is_in_import = false;
    module.lines().filter_map(move |line| {
        let is_import = is_in_import || line.starts_with("import ");
        is_in_import = is_import && !line.ends_with(';');
        (!is_import).then(|| line.strip_prefix("export ").unwrap_or(line))
    })
}

/// A browser hashes a text with its line ends made plain, whichever a checkout gave these files.
fn joined<'t>(lines: impl Iterator<Item = &'t str>) -> String {
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn hash(text: &str) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(text)))
}

/// JSON without `<`, so that no name can end its element or open a comment in it.
fn embeddable(value: &impl serde::Serialize) -> io::Result<String> {
    let mut line = Vec::new();
    super::json_line(value, &mut line)?;
    Ok(String::from_utf8_lossy(&line).replace('<', "\\u003c"))
}

/// Values that many items share are written once, in the order of their first use.
type Pool<T> = IndexSet<T, RandomState>;

fn pooled<T: Hash + Eq>(pool: &mut Pool<T>, value: T) -> usize {
    pool.insert_full(value).0
}
