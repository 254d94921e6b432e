// Renders drawings of hostile names with Graphviz and with Mermaid, and checks that each name shows as text.
//
// Usage: node drawings.mjs BINARY

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const NAMES = [
  'a"b',
  "back\\slash\\N",
  "<b>bold</b><img src=x>",
  "&amp; &#65; #66;",
  "`**stars**` _under_ [a](b)",
  "x]; n0 --> n1 {a|b}",
  "%%{init: {}}%%",
  "$$x^2$$ fa:fa-car",
  "direction TB",
  "style n0 fill:#f00;",
  "1) item",
  "- item",
  "end",
  "größe 表 😀",
];

const MERMAID = fileURLToPath(new URL("../node_modules/mermaid/dist/mermaid.min.js", import.meta.url));
const binary = resolve(process.argv[2]);
const directory = mkdtempSync(join(tmpdir(), "drawings-"));

/**
 * Imports a job that reads these tables and writes `hub`, and gives the directory of its documents.
 * @param {string} folder
 * @param {string[]} names
 * @returns {string}
 */
function imported(folder, names) {
  const event = {
    eventType: "COMPLETE",
    eventTime: "2026-01-01T00:00:00Z",
    run: { runId: "1" },
    job: { namespace: "etl", name: "job" },
    inputs: names.map((name) => ({ namespace: "ns", name })),
    outputs: [{ namespace: "ns", name: "hub" }],
  };
  const output = join(directory, folder);
  execFileSync(binary, ["import", "openlineage", "-", "-o", output], { input: JSON.stringify(event) });
  return output;
}

/**
 * @param {string[]} command
 * @param {string} format
 * @returns {{stdout: string, stderr: string}}
 */
function answer(command, format) {
  return spawnSync(binary, [...command, "--format", format], { encoding: "utf8" });
}

/**
 * Mermaid drops a space where it breaks a line.
 * @param {string[]} labels
 * @returns {string[]}
 */
function comparable(labels) {
  return labels.map((label) => label.replaceAll(/\s/g, "")).sort();
}

/**
 * The labels of the boxes that a drawing must have, from the records of the same command.
 * @param {string[]} command
 * @returns {{labels: string[], arrows: number}}
 */
function expected(command) {
  const lines = answer(command, "ndjson").stdout.trim().split("\n");
  const edges = lines.map((line) => JSON.parse(line)).filter((record) => record.type === "edge");
  const labels = edges.flatMap((edge) => [`${edge.source} (ns)`, `${edge.target} (ns)`]);
  return { labels: comparable([...new Set(labels)]), arrows: edges.length };
}

/**
 * What a browser shows of a picture.
 * @param {import("playwright-core").Page} page
 * @param {string} svg
 * @param {string} arrow The selector of an arrow.
 * @returns {Promise<{labels: string[], arrows: number}>}
 */
async function shown(page, svg, arrow) {
  await page.setContent(svg);
  const labels = await page.locator("g.node text, g.node .nodeLabel").allTextContents();
  return { labels: comparable(labels), arrows: await page.locator(arrow).count() };
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} text
 * @returns {Promise<string>}
 */
function renderMermaid(page, text) {
  return page.evaluate(async (source) => (await window.mermaid.render("drawing", source)).svg, text);
}

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
try {
  const context = await browser.newContext({ offline: true });
  const [mermaid, viewer] = [await context.newPage(), await context.newPage()];
  await mermaid.addScriptTag({ path: MERMAID });

  const hostile = imported("hostile", NAMES);
  const commands = [
    ["trace", "hub", hostile, "--upstream"],
    ["diff", imported("plain", ["plain"]), hostile],
  ];
  for (const command of commands) {
    const wanted = expected(command);
    assert.ok(wanted.arrows >= NAMES.length);
    const input = answer(command, "dot").stdout;
    const byGraphviz = execFileSync("dot", ["-Tsvg"], { input, encoding: "utf8" });
    assert.deepEqual(await shown(viewer, byGraphviz, "g.edge"), wanted);
    const byMermaid = await renderMermaid(mermaid, answer(command, "mermaid").stdout);
    assert.deepEqual(await shown(viewer, byMermaid, ".flowchart-link"), wanted);
  }

  // The warning comes exactly when Mermaid refuses.
  for (const count of [500, 501]) {
    const names = Array.from({ length: count }, (_, number) => `t${number}`);
    const { stdout, stderr } = answer(
      ["trace", "hub", imported(`wide${count}`, names), "--upstream"],
      "mermaid",
    );
    const accepted = await mermaid.evaluate(
      (text) => window.mermaid.parse(text, { suppressErrors: true }),
      stdout,
    );
    assert.equal(stderr.includes("Mermaid refuses"), !accepted, `${count} edges`);
  }
  console.log(`Graphviz and Mermaid show ${NAMES.length} hostile names as text.`);
} finally {
  await browser.close();
  rmSync(directory, { recursive: true });
}
