// Follows edges from a table or column by the rules of `graph/trace.rs`. A browser test holds the two together.

/** @import { Lineage, Side } from "./lineage.js" */

const AS_HOLDER = 1;
const WITH_PARTS = 2;

export class Trace {
  /**
   * @param {Lineage} lineage
   * @param {number} start
   * @param {Side} side
   * @param {boolean} isDirectOnly
   */
  constructor(lineage, start, side, isDirectOnly) {
    this.lineage = lineage;
    this.start = start;
    this.side = side;
    this.isDirectOnly = isDirectOnly;
    this.way = lineage.ways[side];
    this.isWantedNature = lineage.data.natures.map(({ kind }) => !isDirectOnly || kind === "DIRECT");
    /** For each node, the fewest steps that reach it, or -1. */
    this.nodeDepths = new Int32Array(lineage.tableOf.length).fill(-1);
    /** For each edge, its step from 1, or 0 if it is not on the path. */
    this.edgeDepths = new Int32Array(lineage.source.length);
    /** For each node, how its edges have been followed. */
    this.followed = new Uint8Array(lineage.tableOf.length);
    /** @type {number[]} One list for all calls of `followWithParts`, which may be a million. */
    this.waiting = [];
    /** The nodes that were reached, nearest first. */
    this.reached = [start];
    this.nodeDepths[start] = 0;
    for (let at = 0; at < this.reached.length; at++) this.goOnFrom(this.reached[at]);
  }

  /** @param {number} node */
  goOnFrom(node) {
    const { lineage, followed } = this;
    const depth = this.nodeDepths[node] + 1;
    this.followWithParts(node, depth);
    // What reads or writes a whole struct does so to each of its fields.
    let holder = lineage.ownerOf[node];
    while (holder >= 0 && lineage.isColumn(holder) && !(followed[holder] & AS_HOLDER)) {
      followed[holder] |= AS_HOLDER;
      this.follow(holder, depth, false);
      holder = lineage.ownerOf[holder];
    }
    // The columns that decide a table's rows bear on each of its columns.
    const table = lineage.table(node).node;
    if (this.side === "up" && !(followed[table] & AS_HOLDER)) {
      followed[table] |= AS_HOLDER;
      this.follow(table, depth, true);
    }
  }

  /**
   * @param {number} node
   * @param {number} depth
   */
  followWithParts(node, depth) {
    const { starts, members } = this.lineage.parts;
    const { waiting } = this;
    for (let each = /** @type {number | undefined} */ (node); each !== undefined; each = waiting.pop()) {
      if (this.followed[each] & WITH_PARTS) continue;
      this.followed[each] |= WITH_PARTS;
      this.follow(each, depth, false);
      for (let at = starts[each]; at < starts[each + 1]; at++) waiting.push(members[at]);
    }
  }

  /**
   * @param {number} node
   * @param {number} depth
   * @param {boolean} isColumnsOnly
   */
  follow(node, depth, isColumnsOnly) {
    const { lineage, edgeDepths, nodeDepths } = this;
    const { starts, members } = this.way.edges;
    const natures = lineage.data.edges.nature;
    for (let at = starts[node]; at < starts[node + 1]; at++) {
      const edge = members[at];
      const far = this.way.far[edge];
      if (edgeDepths[edge] > 0 || (this.isDirectOnly && !this.isWantedNature[natures[edge]])) continue;
      if (isColumnsOnly && !lineage.isColumn(far)) continue;
      edgeDepths[edge] = depth;
      if (nodeDepths[far] < 0) {
        nodeDepths[far] = depth;
        this.reached.push(far);
      }
    }
  }

  /** The edges by which the path goes on from a table. */
  edgesFrom(/** @type {number} */ table) {
    return this.lineage.edgesOfTable(table, this.side).filter((edge) => this.edgeDepths[edge] > 0);
  }

  /** @param {number} node */
  reaches(node) {
    return this.nodeDepths[node] >= 0;
  }
}
