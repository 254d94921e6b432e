// Beside the drawing: the edges of a chosen line, with their roles, units and SQL.

import { addressOf, addressOfNode, currentView } from "./address.js";
import { classes, counted, html, icon, inWords, longList } from "./dom.js";
import { evidenceOf, hasEvidence } from "./evidence.js";
import { captionOf } from "./lineage.js";

/** @import { Lineage } from "./lineage.js" */
/** @import { Card, Line } from "./neighbourhood.js" */
/** @import { Subject } from "./subject.js" */

const EDGES_AT_ONCE = 10;

/**
 * The names of a line's source and target.
 * @param {Lineage} lineage
 * @param {Line} line
 */
function endsOf(lineage, { side, near, nearRow, far, farRow }) {
  const name = (/** @type {Card} */ card, /** @type {number} */ row) =>
    [captionOf(lineage.tables[card.table]).label, row >= 0 && lineage.columnName(row)]
      .filter(Boolean)
      .join(".");
  const ends = [name(near, nearRow), name(far, farRow)];
  return side === "up" ? ends.reverse() : ends;
}

/**
 * @param {Lineage} lineage
 * @param {Line} line
 */
export function edgeLink(lineage, line) {
  const [source, target] = endsOf(lineage, line);
  const href = addressOf({ ...currentView(), edge: line.id });
  const attributes = { class: "line-item", href, "data-key": `line ${line.id}` };
  return html("a", attributes, html("span", {}, source), html("span", { class: "name" }, `→\u00a0${target}`));
}

/**
 * @param {Subject} subject
 * @param {Line} line
 */
export function edgePanel({ lineage }, line) {
  const ends = [lineage.source, lineage.target].map((nodes) => lineage.table(nodes[line.edges[0]]));
  const [source, target] = ends.map((table) => captionOf(table).label);
  const href = addressOf({ ...currentView(), edge: undefined });
  const header = html(
    "header",
    {},
    html(
      "a",
      { class: "plain dismiss", href, "aria-label": "Close", "data-key": `line ${line.id}` },
      icon("close"),
    ),
    html("p", { class: "eyebrow" }, counted(line.edges.length, "edge")),
    html("h1", { class: "of-line" }, html("span", {}, source), `→\u00a0${target}`),
  );
  const note =
    !hasEvidence() && html("p", { class: "note" }, "This page has no SQL. Export it with --evidence.");
  const edges = longList(line.edges, EDGES_AT_ONCE, (edge) => edgeItem(lineage, edge));
  return html("div", {}, header, html("div", { class: "tab-body" }, note, edges));
}

/**
 * @param {Lineage} lineage
 * @param {number} edge
 */
function edgeItem(lineage, edge) {
  const { kind, roles, proof, masking } = lineage.nature(edge);
  const end = (/** @type {number} */ node, /** @type {string} */ whole) =>
    html(
      "a",
      { href: addressOfNode(lineage, node), title: lineage.key(node) },
      lineage.columnName(node) || whole,
    );
  const tag = (/** @type {string} */ code, style = "") =>
    html("span", { class: classes("tag", style) }, inWords(code));
  const evidence = evidenceOf(edge);
  const units = lineage.unitsOf(edge).map((unit) => html("p", { class: "source" }, unit));
  return html(
    "article",
    { class: "edge-item" },
    html(
      "p",
      { class: "name" },
      end(lineage.source[edge], "the table"),
      " → ",
      end(lineage.target[edge], "all rows"),
    ),
    html(
      "p",
      { class: "chips" },
      tag(kind, kind.toLowerCase()),
      ...roles.filter((role) => role !== "UNSPECIFIED").map((role) => tag(role)),
      tag(proof, proof.toLowerCase()),
      masking && tag("masked"),
    ),
    evidence.length > 0 ? longList(evidence, 2, (show) => show(lineage)) : html("div", {}, ...units),
  );
}
