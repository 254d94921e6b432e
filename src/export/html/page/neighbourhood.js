// Picks the cards and lines to draw. However large a trace is, they are few, and each omission shows as a count.

import { SIDES } from "./lineage.js";

/** @import { View } from "./address.js" */
/** @import { Side } from "./lineage.js" */
/** @import { Subject } from "./subject.js" */

/**
 * @typedef {object} Card
 * @property {"table" | "more" | "gap"} type The last two stand for neighbours that are not drawn, or not known.
 * @property {string} id
 * @property {Side | "focus"} side
 * @property {number} table
 * @property {number[]} rows The columns that it lists.
 * @property {number} unlisted How many more columns it could list.
 * @property {number} count For a table, its neighbours on the far side. Otherwise, how many it stands for.
 * @property {boolean} isOpen Whether its next step is drawn.
 * @property {Card} [parent] The table card that a card of another type belongs to.
 */

/**
 * @typedef {object} Line All the edges between two rows. A row is a node, or `UNLISTED`.
 * @property {string} id
 * @property {Side} side
 * @property {Card} near
 * @property {number} nearRow
 * @property {Card} far
 * @property {number} farRow
 * @property {number[]} edges
 */

/** @typedef {{ focus: Card, cards: Card[], lines: Line[] }} Neighbourhood */

/** The row that counts the columns which a card does not list. */
export const UNLISTED = -1;

const NEIGHBOURS = { ofFocus: 10, ofOthers: 5, more: 20 };
const ROWS = { ofFocus: 16, aroundColumn: 11, ofOthers: 5, more: 100 };
/** Steps are expanded unasked while a side stays within these. */
const UNASKED = { ofTable: { steps: 2, cards: 12 }, ofColumn: { steps: 24, cards: 24 } };

/**
 * @param {Subject} subject
 * @param {View} view
 * @returns {Neighbourhood}
 */
export function neighbourhoodOf(subject, view) {
  const { lineage, table } = subject;
  const focus = newCard("table", "focus", "focus", table);
  const columns = lineage.columnsOf(table);
  // Of the columns that are off the path, those next to the chosen one are listed.
  const distance = (/** @type {number} */ node) => Math.abs(node - subject.node) / (columns.length + 1);
  const rank = (/** @type {number} */ node) => subject.rankOf(node, "focus") + distance(node);
  const limit = subject.isColumn ? ROWS.aroundColumn : ROWS.ofFocus;
  listRows(focus, columns, rank, limit + ROWS.more * timesIn(view.tall, focus.id));
  const sides = SIDES.map((side) => new SideOfDrawing(subject, side, focus, view));
  return {
    focus,
    cards: [focus, ...sides.flatMap((side) => side.cards)],
    lines: sides.flatMap((side) => side.lines),
  };
}

class SideOfDrawing {
  /**
   * @param {Subject} subject
   * @param {Side} side
   * @param {Card} focus
   * @param {View} view
   */
  constructor(subject, side, focus, view) {
    this.subject = subject;
    this.lineage = subject.lineage;
    this.side = side;
    this.trace = subject.traces[side];
    this.focus = focus;
    this.view = view;
    this.byTable = this.unfold(view, this.stepsThatFit());
    /** @type {Card[]} */
    this.cards = [...this.byTable.values()].slice(1);
    /** @type {Line[]} */
    this.lines = [];
    if (subject.isColumn) for (const card of this.cards) this.listColumnsOnPath(card);
    for (const card of this.byTable.values()) this.connect(card);
  }

  /** What the user has expanded does not count, so that one click changes one card. */
  stepsThatFit() {
    const budget = this.subject.isColumn ? UNASKED.ofColumn : UNASKED.ofTable;
    for (let steps = 1; steps < budget.steps; steps++) {
      const cards = this.unfold({}, steps + 1);
      if (cards.size - 1 > budget.cards) return steps;
      if ([...cards.values()].every((card) => card.isOpen)) return steps + 1;
    }
    return budget.steps;
  }

  /**
   * @param {View} view
   * @param {number} steps How many are expanded unless the view says otherwise.
   */
  unfold(view, steps) {
    const cards = new Map([[this.focus.table, this.focus]]);
    const depths = new Map([[this.focus.table, 0]]);
    for (const [table, card] of cards) {
      const isFocus = card === this.focus;
      const id = this.idOf(table);
      const depth = depths.get(table) ?? 0;
      card.isOpen = isFocus || (!view.shut?.includes(id) && (depth < steps || !!view.open?.includes(id)));
      if (!card.isOpen) continue;
      const limit =
        (isFocus ? NEIGHBOURS.ofFocus : NEIGHBOURS.ofOthers) + NEIGHBOURS.more * timesIn(view.more, id);
      for (const next of this.subject.neighboursOf(table, this.side).slice(0, limit)) {
        if (cards.has(next)) continue;
        cards.set(next, newCard("table", this.idOf(next), this.side, next));
        depths.set(next, depth + 1);
      }
    }
    return cards;
  }

  /** @param {number} table */
  idOf(table) {
    return `${this.side}:${this.lineage.keys[table]}`;
  }

  /** @param {Card} card */
  listColumnsOnPath(card) {
    const { lineage, trace } = this;
    const isWhole = trace.reaches(lineage.tables[card.table].node);
    // A path also goes on from the struct that holds a reached field, and from the fields of a reached struct.
    const goesOn = new Set(isWhole ? [] : trace.edgesFrom(card.table).map((edge) => trace.way.near[edge]));
    const columns = lineage.columnsOf(card.table).filter((node) => trace.reaches(node) || goesOn.has(node));
    const limit = ROWS.ofOthers + ROWS.more * timesIn(this.view.tall, card.id);
    listRows(card, columns, (node) => this.subject.rankOf(node, this.side), limit);
  }

  /** Adds the lines that go on from a card, and the cards for what has none. */
  connect(/** @type {Card} */ card) {
    const neighbours = this.subject.neighboursOf(card.table, this.side);
    const undrawn = neighbours.filter((table) => !this.byTable.has(table)).length;
    if (card !== this.focus) card.count = neighbours.length;
    const gaps = this.subject.gapsAt(card.table, this.side);
    // It has no button to expand it, but may feed itself.
    if (neighbours.length === 0 && gaps.length === 0) card.isOpen = true;
    if (!card.isOpen) return;
    this.addLinesFrom(card);
    if (undrawn > 0) this.addStub("more", card, undrawn);
    if (gaps.length > 0) this.addStub("gap", card, gaps.length);
  }

  /** @param {Card} near */
  addLinesFrom(near) {
    const { lineage, trace, side } = this;
    /** @type {Map<string, Line>} */
    const lines = new Map();
    for (const edge of trace.edgesFrom(near.table)) {
      const far = this.byTable.get(lineage.tableOf[trace.way.far[edge]]);
      if (!far) continue;
      const nearRow = this.rowOf(near, trace.way.near[edge]);
      const farRow = this.rowOf(far, trace.way.far[edge]);
      const key = `${nearRow} ${far.table} ${farRow}`;
      let line = lines.get(key);
      if (!line) {
        const ends = [this.nameOf(near, nearRow), this.nameOf(far, farRow)];
        const id = `${side}:${(side === "up" ? ends.reverse() : ends).join(">")}`;
        line = { id, side, near, nearRow, far, farRow, edges: [] };
        lines.set(key, line);
        this.lines.push(line);
      }
      line.edges.push(edge);
    }
  }

  /**
   * @param {Card} card
   * @param {number} node
   */
  rowOf(card, node) {
    const head = this.lineage.tables[card.table].node;
    if (!this.subject.isColumn || node === head) return head;
    if (card.rows.includes(node)) return node;
    const isCounted = card.unlisted > 0 && (this.trace.reaches(node) || !this.trace.reaches(head));
    return isCounted ? UNLISTED : head;
  }

  /**
   * @param {Card} card
   * @param {number} row
   */
  nameOf(card, row) {
    return row === UNLISTED ? `${this.lineage.keys[card.table]}.*` : this.lineage.key(row);
  }

  /**
   * @param {"more" | "gap"} type
   * @param {Card} parent
   * @param {number} count
   */
  addStub(type, parent, count) {
    const { side, subject } = this;
    const far = { ...newCard(type, this.idOf(parent.table), side, parent.table), count, parent };
    const head = this.lineage.tables[parent.table].node;
    const nearRow = parent === this.focus ? subject.node : head;
    this.cards.push(far);
    this.lines.push({ id: `${type}:${far.id}`, side, near: parent, nearRow, far, farRow: head, edges: [] });
  }
}

/**
 * @param {Card["type"]} type
 * @param {string} id
 * @param {Card["side"]} side
 * @param {number} table
 * @returns {Card}
 */
function newCard(type, id, side, table) {
  return { type, id, side, table, rows: [], unlisted: 0, count: 0, isOpen: false };
}

/**
 * Lists the columns of the lowest ranks, in the order of their names.
 * @param {Card} card
 * @param {number[]} columns
 * @param {(node: number) => number} rank
 * @param {number} limit
 */
function listRows(card, columns, rank, limit) {
  // A row that says "1 more" would take the room of that column.
  const count = columns.length > limit + 1 ? limit : columns.length;
  const ranked = columns.map((node) => [rank(node), node]).sort((one, other) => one[0] - other[0]);
  card.rows = ranked.slice(0, count).map(([, node]) => node);
  card.rows.sort((one, other) => one - other);
  card.unlisted = columns.length - count;
}

/**
 * @param {string[] | undefined} ids
 * @param {string} id
 */
function timesIn(ids, id) {
  return ids?.filter((each) => each === id).length ?? 0;
}
