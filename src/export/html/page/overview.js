// The page that opens first: what there is, how far to trust it, and where to start.

import { addressOf } from "./address.js";
import { clippedName, counted, figure, html, icon, iconOfKind, longList } from "./dom.js";
import { causesByTable, unitAndLine } from "./gaps.js";
import { captionOf } from "./lineage.js";

/** @import { View } from "./address.js" */
/** @import { Child } from "./dom.js" */
/** @import { Lineage } from "./lineage.js" */

/** @typedef {{ id: string, system: string, name: string, tables: number[] }} Schema */

/** Counting all that lies downstream of a table is slow, so only so many with the most readers are ranked by it. */
const GAPS_RANKED = 200;

export class Overview {
  /** @param {Lineage} lineage */
  constructor(lineage) {
    this.lineage = lineage;
    this.schemas = schemasOf(lineage);
    this.readers = readersOf(lineage);
    this.causes = causesByTable(lineage);
    this.front = this.frontPage();
  }

  /** @param {View} view */
  pageFor({ schema: id, tab }) {
    if (tab === "blind") return this.blindSpotPage();
    if (id === undefined) return this.front;
    const schema = this.schemas.get(id);
    if (!schema) return missingPage(id);
    const facts = `${schema.system} · ${counted(schema.tables.length, "table")}`;
    return subPage(
      schema.name,
      facts,
      longList(schema.tables, 100, (table) => this.tableLink(table, false)),
    );
  }

  frontPage() {
    const { tables, tableOf, source, data } = this.lineage;
    if (tables.length === 0 && data.gaps.length === 0) {
      return html("div", { class: "page" }, html("p", { class: "empty" }, "The documents name no table."));
    }
    const total = (/** @type {number} */ count, /** @type {string} */ noun) =>
      html("li", {}, html("b", {}, figure(count)), count === 1 ? noun : `${noun}s`);
    const totals = [
      total(tables.length, "table"),
      total(tableOf.length - tables.length, "column"),
      total(source.length, "edge"),
      total(data.units.length, "unit"),
    ];
    return html(
      "div",
      { class: "page" },
      html("h1", {}, "Where the data comes from, and where it goes"),
      html("p", { class: "facts" }, "Search for a table or column, or start from one below."),
      html(
        "div",
        { class: "summary" },
        html("ul", { class: "box totals" }, ...totals),
        coverageBox(this.lineage),
      ),
      html("div", { class: "pair" }, this.schemaBox(), html("div", {}, this.hubBox(), this.gapBox())),
    );
  }

  schemaBox() {
    const schemas = [...this.schemas.values()];
    const most = schemas.reduce((count, { tables }) => Math.max(count, tables.length), 1);
    const item = (/** @type {Schema} */ { id, system, name, tables }, /** @type {number} */ at) => {
      const bar = html("i");
      bar.style.width = `${(100 * tables.length) / most}%`;
      const link = html(
        "a",
        { class: "item", href: addressOf({ schema: id }), title: name },
        html("span", { class: "name" }, name),
        html("span", { class: "meter" }, bar),
        html("span", { class: "count" }, figure(tables.length)),
      );
      return html("div", {}, schemas[at - 1]?.system !== system && html("h3", {}, system), link);
    };
    return box("Systems and schemas", "With the number of their tables", longList(schemas, 18, item));
  }

  hubBox() {
    const { readers } = this;
    const read = [...readers.keys()].filter((table) => readers[table].length > 0);
    read.sort((one, other) => readers[other].length - readers[one].length);
    const list = longList(read, 5, (table) => this.tableLink(table, true));
    return box(
      "Most read",
      "The tables that most others are made from",
      read.length > 0 ? list : emptyNote("No table feeds another."),
    );
  }

  gapBox() {
    const { lineage, readers, causes } = this;
    const tables = [...causes.keys()].filter((table) => table !== null);
    tables.sort((one, other) => readers[other].length - readers[one].length || one - other);
    const reach = new Map(
      tables.slice(0, GAPS_RANKED).map((table) => [table, countDownstream(readers, table)]),
    );
    tables.sort((one, other) => (reach.get(other) ?? -1) - (reach.get(one) ?? -1));
    const item = (/** @type {number} */ table) => {
      const [first, ...others] = causes.get(table) ?? [];
      const count = reach.get(table) ?? countDownstream(readers, table);
      const key = lineage.keys[table];
      return html(
        "div",
        { class: "gap-item" },
        icon("gap"),
        html(
          "p",
          { class: "spread" },
          html(
            "a",
            { class: "name", href: addressOf({ table: key, tab: "gaps" }), title: key },
            captionOf(lineage.tables[table]).label,
          ),
          html("span", { class: "aside" }, `${counted(count, "table")} downstream`),
        ),
        html("p", { title: first.reason }, first.message),
        html(
          "p",
          { class: "source" },
          unitAndLine(lineage, first),
          others.length > 0 && ` and ${figure(others.length)} more`,
        ),
      );
    };
    const list = tables.length > 0 ? longList(tables, 4, item) : emptyNote("No table has a gap.");
    return box("Worst gaps", "Where lineage may be missing, by how much depends on it", list);
  }

  blindSpotPage() {
    const { lineage } = this;
    const { gaps, causes } = lineage.data;
    const blind = [
      ...new Set(gaps.filter(([source]) => source === null).map(([, , cause]) => causes[cause])),
    ];
    const list = longList(blind, 50, (cause) =>
      html(
        "div",
        { class: "gap-item" },
        icon("gap"),
        html("p", { class: "name" }, unitAndLine(lineage, cause)),
        html("p", { title: cause.reason }, cause.message),
      ),
    );
    const facts =
      "They were not analysed, or may read more than they name. So no path can show where they matter.";
    return subPage(
      "Statements that could touch any table",
      facts,
      blind.length > 0 ? list : emptyNote("There is none."),
    );
  }

  /**
   * @param {number} table
   * @param {boolean} withPlace
   */
  tableLink(table, withPlace) {
    const { tables, keys } = this.lineage;
    const { label, place } = captionOf(tables[table]);
    return html(
      "a",
      { class: "item", href: addressOf({ table: keys[table] }), title: keys[table] },
      iconOfKind(tables[table].kind),
      clippedName(label),
      html("span", { class: "aside" }, withPlace ? place : counted(tables[table].columns, "column")),
      html("span", { class: "count wide" }, counted(this.readers[table].length, "reader")),
    );
  }
}

/** @param {string} name */
export function missingPage(name) {
  const facts = "It may have been renamed or dropped since the link was made. Try the search.";
  return subPage(`There is no ${name} here`, facts, null);
}

/**
 * @param {string} title
 * @param {string} facts
 * @param {Child} content
 */
function subPage(title, facts, content) {
  return html(
    "div",
    { class: "page narrow" },
    html("a", { class: "back", href: "#" }, "← Overview"),
    html("h1", {}, title),
    html("p", { class: "facts" }, facts),
    content && html("section", { class: "box" }, content),
  );
}

/**
 * @param {string} title
 * @param {string} facts
 * @param {Child} content
 */
function box(title, facts, content) {
  return html(
    "section",
    { class: "box" },
    html("h2", {}, title),
    html("p", { class: "facts" }, facts),
    content,
  );
}

/** @param {string} text */
function emptyNote(text) {
  return html("p", { class: "empty" }, text);
}

/** @param {Lineage} lineage */
function coverageBox({ data: { coverage, blindSpots } }) {
  const all = coverage.complete + coverage.partial + coverage.none;
  const shares = /** @type {const} */ ([
    ["complete", "complete"],
    ["partial", "partial"],
    ["none", "not analysed"],
  ]);
  const bars = shares.map(([share]) => {
    const bar = html("i", { class: share });
    bar.style.flexGrow = String(coverage[share]);
    return coverage[share] > 0 && bar;
  });
  const keys = shares.map(([share, words]) =>
    html("li", {}, html("i", { class: share }), `${figure(coverage[share])} ${words}`),
  );
  const blind = blindSpots.unanalysed + blindSpots.withUnknownReads;
  // It is rounded down, so that 100% means all.
  const percent = html("b", {}, `${Math.floor((100 * coverage.complete) / all)}%`);
  return html(
    "section",
    { class: "box coverage", "aria-label": "Coverage" },
    all > 0 ? html("p", {}, percent, ` of ${counted(all, "statement")} complete`) : "There is no statement.",
    html("div", { class: "shares" }, ...bars),
    html(
      "ul",
      {},
      ...keys,
      blind > 0 &&
        html(
          "li",
          {},
          html("a", { href: addressOf({ tab: "blind" }) }, `${figure(blind)} could touch any table`),
        ),
    ),
  );
}

/** By system. The largest systems and schemas are first. */
function schemasOf(/** @type {Lineage} */ { tables }) {
  /** @type {Map<string, Schema>} */
  const schemas = new Map();
  tables.forEach(({ kind, instance, catalog, schema }, table) => {
    const home = [instance, catalog].filter(Boolean).join(" · ");
    const system = kind === "RESULT" ? "Queries" : home || "Unnamed system";
    const name = kind === "RESULT" ? "Results" : schema || "No schema";
    const id = `${system}/${name}`;
    if (!schemas.has(id)) schemas.set(id, { id, system, name, tables: [] });
    schemas.get(id)?.tables.push(table);
  });
  const sizes = new Map();
  for (const { system, tables: own } of schemas.values())
    sizes.set(system, (sizes.get(system) ?? 0) + own.length);
  const order = (/** @type {Schema} */ one, /** @type {Schema} */ other) =>
    sizes.get(other.system) - sizes.get(one.system) ||
    one.system.localeCompare(other.system, "en") ||
    other.tables.length - one.tables.length;
  return new Map([...schemas.values()].sort(order).map((schema) => [schema.id, schema]));
}

/** For each table, the others that have an edge from it. */
function readersOf(/** @type {Lineage} */ lineage) {
  const lastRead = new Int32Array(lineage.tables.length).fill(-1);
  return lineage.tables.map((_, table) => {
    const readers = [];
    lastRead[table] = table;
    for (const edge of lineage.edgesOfTable(table, "down")) {
      const reader = lineage.tableOf[lineage.target[edge]];
      if (lastRead[reader] !== table) readers.push(reader);
      lastRead[reader] = table;
    }
    return readers;
  });
}

/**
 * @param {number[][]} readers
 * @param {number} start
 */
function countDownstream(readers, start) {
  const isReached = new Uint8Array(readers.length);
  const reached = [start];
  isReached[start] = 1;
  for (const table of reached) {
    for (const reader of readers[table]) {
      if (!isReached[reader]) reached.push(reader);
      isReached[reader] = 1;
    }
  }
  return reached.length - 1;
}
