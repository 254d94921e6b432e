// Places cards in lanes, outwards from the chosen table, and leads each line between the cards that it passes.

import { SIDES } from "./lineage.js";
import { UNLISTED } from "./neighbourhood.js";

/** @import { Card, Line, Neighbourhood } from "./neighbourhood.js" */

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */
/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ path: string, end: Point, heading: number }} Route Its arrow is at `end`, and 1 is rightwards. */

/**
 * @typedef {object} Layout
 * @property {Map<Card, Box>} boxes
 * @property {Map<Line, Route>} routes
 * @property {Box} bounds
 * @property {(row: number) => number} levelOfFocus Where a row of the chosen table is.
 */

/**
 * A card, or the room that lines need to cross a lane.
 * @typedef {object} Slot
 * @property {Box} box
 * @property {number} margin
 * @property {(() => number)[]} wishes For each line that arrives, the top at which that line would be level.
 */

/** The style sheet gives heads and rows the same heights. */
const SIZE = { width: 224, head: 48, row: 24, foot: 6, stub: 30, between: 64, loop: 30 };

/**
 * @param {Neighbourhood} neighbourhood
 * @returns {Layout}
 */
export function layOut({ focus, cards, lines }) {
  const boxes = new Map(
    cards.map((card) => [card, { x: 0, y: 0, width: SIZE.width, height: heightOf(card) }]),
  );
  const boxOf = (/** @type {Card} */ card) => /** @type {Box} */ (boxes.get(card));
  /** @type {Layout["routes"]} */
  const routes = new Map();
  const all = [...boxes.values()];
  for (const side of SIDES) {
    const outwards = side === "up" ? -1 : 1;
    const ofSide = lines.filter((line) => line.side === side);
    const { lanes, crossings } = slotsOf(focus, ofSide, boxOf);
    lanes.forEach((slots, lane) => {
      for (const { box } of slots) {
        box.x = outwards * lane * (SIZE.width + SIZE.between);
        all.push(box);
      }
      stack(slots);
    });
    for (const line of ofSide) routes.set(line, routeOf(line, boxOf, crossings.get(line) ?? [], outwards));
  }
  return { boxes, routes, bounds: boundsOf(all), levelOfFocus: (row) => offsetOf(focus, row) };
}

/** @param {Card} card */
function heightOf({ type, rows, unlisted }) {
  if (type !== "table") return SIZE.stub;
  const count = rows.length + Math.sign(unlisted);
  return SIZE.head + (count > 0 ? count * SIZE.row + SIZE.foot : 0);
}

/** How far below the top of a card the middle of a row is. */
function offsetOf(/** @type {Card} */ card, /** @type {number} */ row) {
  if (card.type !== "table") return SIZE.stub / 2;
  const at = row === UNLISTED ? card.rows.length : card.rows.indexOf(row);
  return at < 0 ? SIZE.head / 2 : SIZE.head + (at + 0.5) * SIZE.row;
}

/**
 * Each card lies beyond all that lead to it, but for the lines that close a cycle.
 * @param {Card} focus
 * @param {Line[]} lines
 */
function lanesOf(focus, lines) {
  /** @type {Map<Card, Set<Card>>} */
  const next = new Map();
  for (const { near, far } of lines) next.set(near, (next.get(near) ?? new Set()).add(far));
  /** @type {Card[]} */
  const order = [];
  const seen = new Set();
  const visit = (/** @type {Card} */ card) => {
    seen.add(card);
    for (const far of next.get(card) ?? []) if (!seen.has(far)) visit(far);
    order.unshift(card);
  };
  visit(focus);
  const lanes = new Map([[focus, 0]]);
  const placed = new Set();
  for (const card of order) {
    placed.add(card);
    for (const far of next.get(card) ?? []) {
      if (!placed.has(far)) lanes.set(far, Math.max(lanes.get(far) ?? 0, (lanes.get(card) ?? 0) + 1));
    }
  }
  return lanes;
}

/**
 * @param {Card} focus
 * @param {Line[]} lines
 * @param {(card: Card) => Box} boxOf
 */
function slotsOf(focus, lines, boxOf) {
  const laneOf = lanesOf(focus, lines);
  /** @type {Slot[][]} */
  const lanes = [[]];
  /** @type {Map<Card | string, Slot>} */
  const slots = new Map();
  /** @type {Map<Line, Box[]>} */
  const crossings = new Map();
  const slotAt = (/** @type {number} */ lane, /** @type {Card | string} */ key) => {
    let slot = slots.get(key);
    if (!slot) {
      const isCrossing = typeof key === "string";
      const box = isCrossing ? { x: 0, y: 0, width: SIZE.width, height: 0 } : boxOf(key);
      slot = { box, margin: isCrossing ? 3 : 7, wishes: [] };
      slots.set(key, slot);
      (lanes[lane] ??= []).push(slot);
    }
    return slot;
  };
  for (const line of lines) {
    const { near, nearRow, far, farRow } = line;
    const [nearLane, farLane] = [laneOf.get(near) ?? 0, laneOf.get(far) ?? 0];
    if (farLane <= nearLane) continue;
    let level = () => boxOf(near).y + offsetOf(near, nearRow);
    const crossed = [];
    for (let lane = nearLane + 1; lane < farLane; lane++) {
      // The lines from one row run together until they must part.
      const { box, wishes } = slotAt(lane, `${lane} ${near.table} ${nearRow}`);
      wishes.push(level);
      crossed.push(box);
      level = () => box.y;
    }
    slotAt(farLane, far).wishes.push(() => level() - offsetOf(far, farRow));
    crossings.set(line, crossed);
  }
  return { lanes, crossings };
}

/** Slots that would overlap form a block, which lies where its members wish to on average. */
function stack(/** @type {Slot[]} */ slots) {
  const wished = slots.map((slot) => {
    const top = slot.wishes.reduce((sum, wish) => sum + wish(), 0) / slot.wishes.length;
    return { slot, top, order: top + Math.min(slot.box.height, SIZE.head) / 2 };
  });
  wished.sort((one, other) => one.order - other.order);
  /** @type {{ members: Slot[], top: number, height: number }[]} */
  const blocks = [];
  for (const { slot, top } of wished) {
    let block = { members: [slot], top: top - slot.margin, height: slot.box.height + 2 * slot.margin };
    for (let above = blocks.at(-1); above && above.top + above.height > block.top; above = blocks.at(-1)) {
      blocks.pop();
      const members = above.members.concat(block.members);
      const tops = above.top * above.members.length + (block.top - above.height) * block.members.length;
      block = { members, top: tops / members.length, height: above.height + block.height };
    }
    blocks.push(block);
  }
  for (const block of blocks) {
    let y = Math.round(block.top);
    for (const { box, margin } of block.members) {
      box.y = y + margin;
      y += box.height + 2 * margin;
    }
  }
}

/**
 * @param {Line} line
 * @param {(card: Card) => Box} boxOf
 * @param {Box[]} crossed
 * @param {number} outwards 1 for rightwards, and -1 for leftwards.
 */
function routeOf({ near, nearRow, far, farRow }, boxOf, crossed, outwards) {
  const sideOf = (/** @type {Box} */ box, /** @type {number} */ way) => box.x + (way > 0 ? box.width : 0);
  const isLoop = near === far;
  const start = { x: sideOf(boxOf(near), outwards), y: boxOf(near).y + offsetOf(near, nearRow) };
  const finish = {
    x: sideOf(boxOf(far), isLoop ? outwards : -outwards),
    y: boxOf(far).y + offsetOf(far, farRow),
  };
  if (isLoop && start.y === finish.y) {
    start.y -= 9;
    finish.y += 9;
  }
  const bend = outwards * (isLoop ? SIZE.loop : SIZE.between / 2);
  let path = `M${start.x} ${start.y}`;
  let from = start;
  for (const box of crossed) {
    const entry = sideOf(box, -outwards);
    path += `C${from.x + bend} ${from.y} ${entry - bend} ${box.y} ${entry} ${box.y}H${sideOf(box, outwards)}`;
    from = { x: sideOf(box, outwards), y: box.y };
  }
  path += `C${from.x + bend} ${from.y} ${finish.x + (isLoop ? bend : -bend)} ${finish.y} ${finish.x} ${finish.y}`;
  // Upstream, a line is laid out against the flow of the data.
  return outwards > 0 ? { path, end: finish, heading: isLoop ? -1 : 1 } : { path, end: start, heading: 1 };
}

/** @param {Box[]} boxes */
function boundsOf(boxes) {
  let [left, top, right, bottom] = [0, 0, 0, 0];
  for (const { x, y, width, height } of boxes) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}
