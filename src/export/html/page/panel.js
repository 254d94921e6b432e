// Beside the drawing: all that the chosen table or column reaches, which the drawing shows only in part.

import { addressOf, addressOfNode, amend, currentView } from "./address.js";
import { classes, clippedName, counted, figure, html, icon, iconOfKind, inWords, longList } from "./dom.js";
import { edgeLink } from "./edge-panel.js";
import { unitAndLine } from "./gaps.js";
import { impactAsCsv } from "./impact.js";
import { SIDES, captionOf, shortNameOf } from "./lineage.js";
import { termsOf } from "./search.js";

/** @import { View } from "./address.js" */
/** @import { Gap } from "./gaps.js" */
/** @import { Impact } from "./impact.js" */
/** @import { Lineage, Side } from "./lineage.js" */
/** @import { Line } from "./neighbourhood.js" */
/** @import { Subject } from "./subject.js" */

const BATCH = 25;
const GAPS_AT_ONCE = 8;
const COLUMNS_NAMED = 4;

/**
 * @param {Subject} subject
 * @param {Line[]} lines
 * @param {View} view
 */
export function subjectPanel(subject, lines, view) {
  const { impacts, gaps, gapsOfColumns } = subject;
  const gapCount = SIDES.reduce((count, side) => count + gaps[side].length + gapsOfColumns[side].length, 0);
  const drawn = lines.filter((line) => line.edges.length > 0);
  /** @type {[id: string, title: string, count: number, content: () => Node][]} */
  const tabs = [
    ["down", "Downstream", impacts.down.length, () => impactList(subject, "down")],
    ["up", "Upstream", impacts.up.length, () => impactList(subject, "up")],
    ["gaps", "Gaps", gapCount, () => gapList(subject)],
    ["edges", "Lines", drawn.length, () => lineList(subject, drawn)],
  ];
  const body = html("div", { class: "tab-body" });
  const buttons = tabs.map(([id, title, count], at) => {
    const click = () => {
      amend({ tab: id });
      showTab(at);
    };
    const attributes = {
      class: classes("tab", id === "gaps" && count > 0 && "warns"),
      "data-key": `tab ${id}`,
    };
    return html("button", { ...attributes, click }, html("b", {}, figure(count)), title);
  });
  function showTab(/** @type {number} */ chosen) {
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", String(at === chosen)));
    body.replaceChildren(tabs[chosen][3]());
  }
  const usual = impacts.down.length === 0 && impacts.up.length > 0 ? 1 : 0;
  const asked = tabs.findIndex(([id]) => id === view.tab);
  showTab(asked < 0 ? usual : asked);
  return html("div", {}, subjectHeading(subject), html("div", { class: "tabs" }, ...buttons), body);
}

/** @param {Subject} subject */
function subjectHeading({ lineage, node, isColumn }) {
  const table = lineage.table(node);
  const kind = table.kind === "RELATION" ? "table" : inWords(table.kind);
  const facts = isColumn
    ? [
        "in ",
        html(
          "a",
          { href: addressOfNode(lineage, table.node), title: lineage.key(table.node) },
          shortNameOf(table),
        ),
      ]
    : [[table.instance, table.catalog, table.schema].filter(Boolean).join(" · ")];
  return html(
    "header",
    {},
    html(
      "p",
      { class: "eyebrow" },
      isColumn ? icon("column") : iconOfKind(table.kind),
      isColumn ? "column" : `${kind} · ${counted(table.columns, "known column")}`,
    ),
    html("h1", {}, isColumn ? lineage.columnName(node) : table.label),
    html("p", { class: "facts" }, ...facts),
  );
}

/**
 * @param {Subject} subject
 * @param {Side} side
 */
function impactList(subject, side) {
  const { lineage } = subject;
  const impacts = subject.impacts[side];
  const notes = caveats(subject, side);
  const nothing = side === "down" ? "No known edge leads from here." : "No known edge leads here.";
  if (impacts.length === 0 && subject.gaps[side].length === 0) {
    return html("div", {}, ...notes, html("p", { class: "empty" }, nothing));
  }
  const list = html("div", { class: "impacts" });
  const filter = html("input", {
    type: "search",
    placeholder: "Filter tables",
    "aria-label": "Filter tables",
  });
  function fill() {
    const terms = termsOf(filter.value);
    const kept = impacts.filter(({ table }) =>
      terms.every((term) => lineage.keys[table].toLowerCase().includes(term)),
    );
    const items = longList(kept, BATCH, (impact, at) => impactItem(subject, side, impact, kept[at - 1]));
    list.replaceChildren(
      kept.length > 0
        ? items
        : html("p", { class: "empty" }, impacts.length > 0 ? "No table has such a name." : nothing),
    );
  }
  filter.addEventListener("input", fill);
  fill();
  const click = () => download(subject, side);
  const csv = html(
    "button",
    { class: "button", title: "Save the whole list", click },
    icon("download"),
    "CSV",
  );
  return html("div", {}, ...notes, html("div", { class: "list-tools" }, filter, csv), list);
}

/** Why a list may be too short. */
function caveats(/** @type {Subject} */ { lineage, gaps, isDirectOnly }, /** @type {Side} */ side) {
  const { unanalysed, withUnknownReads } = lineage.data.blindSpots;
  const blind = unanalysed + (side === "down" ? withUnknownReads : 0);
  const notes = [];
  if (isDirectOnly)
    notes.push(html("p", { class: "note warns" }, "Filters, joins and conditions are left out."));
  if (gaps[side].length > 0) {
    const href = addressOf({ ...currentView(), tab: "gaps" });
    const link = html("a", { href }, counted(gaps[side].length, "gap"));
    notes.push(html("p", { class: "note warns" }, "There may be more: the path meets ", link, "."));
  }
  if (blind > 0) {
    const link = html("a", { href: addressOf({ tab: "blind" }) }, counted(blind, "statement"));
    notes.push(html("p", { class: "note" }, link, " elsewhere could touch any table."));
  }
  return notes;
}

/**
 * @param {Subject} subject
 * @param {Side} side
 * @param {Impact} impact
 * @param {Impact} [previous]
 */
function impactItem({ lineage, traces, isColumn }, side, { table, depth, isWhole, columns }, previous) {
  const { label, place } = captionOf(lineage.tables[table]);
  const named = isColumn ? lineage.columnsOf(table).filter((node) => traces[side].reaches(node)) : [];
  const chip = (/** @type {number} */ node) =>
    html("a", { class: "chip", href: addressOfNode(lineage, node) }, lineage.columnName(node));
  const chips = html(
    "div",
    { class: "chips" },
    isWhole && html("span", { class: "chip whole" }, "all rows"),
    ...named.slice(0, COLUMNS_NAMED).map(chip),
    columns > COLUMNS_NAMED && html("span", { class: "aside" }, `+${figure(columns - COLUMNS_NAMED)}`),
  );
  const link = html(
    "a",
    { class: "item", href: addressOf({ table: lineage.keys[table] }), title: lineage.keys[table] },
    iconOfKind(lineage.tables[table].kind),
    clippedName(label),
    html("span", { class: "aside" }, place),
  );
  const heading = previous?.depth !== depth && html("h3", {}, `${counted(depth, "step")} away`);
  return html("div", {}, heading, link, isColumn && chips);
}

/**
 * @param {Subject} subject
 * @param {Side} side
 */
function download({ lineage, node, traces, gaps }, side) {
  // Excel needs the byte order mark to read UTF-8.
  const file = new Blob(["\uFEFF", impactAsCsv(traces[side], gaps[side])], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  const name = lineage.key(node).replace(/[^\p{L}\p{N}._-]+/gu, "_");
  html("a", { href, download: `${name}-${side}stream.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Subject} subject */
function gapList({ lineage, gaps, gapsOfColumns }) {
  /** @type {[title: string, side: Side, gaps: Gap[]][]} */
  const groups = [
    ["Downstream: it may flow on unseen", "down", gaps.down],
    ["Upstream: it may have more sources", "up", gaps.up],
    ["Its columns may have more sources", "up", gapsOfColumns.up],
    ["Its columns may flow on unseen", "down", gapsOfColumns.down],
  ];
  const sections = groups
    .filter(([, , own]) => own.length > 0)
    .flatMap(([title, side, own]) => [
      html("h3", {}, title),
      longList(own, GAPS_AT_ONCE, (gap) => gapItem(lineage, side, gap)),
    ]);
  if (sections.length === 0)
    return html("p", { class: "empty" }, "The path meets no gap in either direction.");
  return html("div", {}, ...sections);
}

/**
 * @param {Lineage} lineage
 * @param {Side} side
 * @param {Gap} gap
 */
function gapItem(lineage, side, gap) {
  const end = (/** @type {number | null} */ table) => {
    if (table === null) return html("i", {}, "unknown");
    const key = lineage.keys[table];
    return html("a", { href: addressOf({ table: key }), title: key }, captionOf(lineage.tables[table]).label);
  };
  const [from, to] = side === "down" ? [gap.table, gap.other] : [gap.other, gap.table];
  return html(
    "div",
    { class: "gap-item" },
    icon("gap"),
    html("p", { class: "name" }, end(from), " → ", end(to)),
    html("p", { title: gap.reason }, gap.message),
    html("p", { class: "source" }, unitAndLine(lineage, gap)),
  );
}

/**
 * The lines of the drawing, for those who cannot point at one.
 * @param {Subject} subject
 * @param {Line[]} lines
 */
function lineList({ lineage }, lines) {
  if (lines.length === 0) return html("p", { class: "empty" }, "The drawing has no line.");
  const nearestFirst = [...lines].sort(
    (one, other) => Number(other.near.side === "focus") - Number(one.near.side === "focus"),
  );
  return longList(nearestFirst, BATCH, (line) => edgeLink(lineage, line));
}
