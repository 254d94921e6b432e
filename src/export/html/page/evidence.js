// Shows the SQL behind an edge. A page has it only if its export was asked for evidence.

import { html, part } from "./dom.js";
import { unitAndLine } from "./gaps.js";

/** @import { Lineage } from "./lineage.js" */

/** @typedef {{ unit: number, line: number, text: string | null }} Statement */
/** @typedef {[statement: number, line: number | null, start: number, end: number]} Site Its span counts bytes. */
/** @typedef {{ statements: Statement[], sites: Site[], ofEdges: number[][] }} EvidenceData */

/** So much of a statement is shown on each side of the span, until all of it is asked for. */
const CONTEXT = { lines: 2, characters: 240 };

/** @type {EvidenceData | null | undefined} */
let evidenceData;

/** It can be larger than all the rest, so the page opens without reading it. */
export function readEvidence() {
  if (evidenceData === undefined) evidenceData = JSON.parse(part("evidence").textContent ?? "");
  return evidenceData;
}

export function hasEvidence() {
  return Boolean(readEvidence());
}

/**
 * For each place that causes an edge, a function that shows it.
 * @param {number} edge
 * @returns {((lineage: Lineage) => HTMLElement)[]}
 */
export function evidenceOf(edge) {
  const data = readEvidence();
  if (!data) return [];
  return data.ofEdges[edge].map((site) => (lineage) => {
    const [at, line, start, end] = data.sites[site];
    const statement = data.statements[at];
    const caption = html(
      "figcaption",
      { class: "source" },
      unitAndLine(lineage, { unit: statement.unit, line }),
    );
    if (statement.text !== null)
      return listing(caption, statement.line, cutAtBytes(statement.text, start, end));
    const advice = "The export did not find its text. Give --source, or import with --embed-source.";
    return html("figure", {}, caption, line !== null && html("p", { class: "aside" }, advice));
  });
}

/**
 * @param {string} text
 * @param {number} start
 * @param {number} end
 */
function cutAtBytes(text, start, end) {
  const bytes = new TextEncoder().encode(text);
  const pieces = [bytes.subarray(0, start), bytes.subarray(start, end), bytes.subarray(end)];
  return pieces.map((piece) => new TextDecoder().decode(piece).replaceAll("\r\n", "\n"));
}

/**
 * @param {HTMLElement} caption
 * @param {number} firstLine
 * @param {string[]} pieces The text before the span, the span, and the text after it.
 */
function listing(caption, firstLine, [before, span, after]) {
  const lines = { before: before.split("\n"), after: after.split("\n") };
  const nearBefore = lines.before
    .slice(-1 - CONTEXT.lines)
    .join("\n")
    .slice(-CONTEXT.characters);
  const nearAfter = lines.after
    .slice(0, 1 + CONTEXT.lines)
    .join("\n")
    .slice(0, CONTEXT.characters);
  const skipped = lines.before.length - nearBefore.split("\n").length;
  const excerpt = numbered(firstLine + skipped, [nearBefore, span, nearAfter]);
  const showAll = html("button", { class: "show-more" }, "Show the whole statement");
  showAll.hidden = nearBefore === before && nearAfter === after;
  showAll.addEventListener("click", () => {
    const whole = numbered(firstLine, [before, span, after]);
    excerpt.replaceWith(whole);
    showAll.remove();
    whole.focus();
    whole.querySelector("mark")?.scrollIntoView({ block: "center" });
  });
  return html("figure", {}, caption, excerpt, showAll);
}

/**
 * @param {number} firstLine
 * @param {string[]} pieces The second is marked.
 */
function numbered(firstLine, pieces) {
  const lines = [html("code")];
  pieces.forEach((piece, at) => {
    piece.split("\n").forEach((text, position) => {
      if (position > 0) lines.push(html("code"));
      if (text) lines[lines.length - 1].append(html(at === 1 ? "mark" : "span", {}, text));
    });
  });
  for (const line of lines) {
    // A long line goes on a little deeper than it began.
    const indentation = /^ {0,16}/.exec(line.textContent ?? "")?.[0].length ?? 0;
    line.style.setProperty("--hang", `${indentation + 4}ch`);
  }
  const block = html("pre", { tabindex: 0 });
  lines.forEach((line, at) => block.append(html("span", { "data-number": firstLine + at }, line)));
  return block;
}
