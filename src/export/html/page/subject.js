// The chosen table or column, with all that is known of it. It lasts while the user folds and expands.

import { gapsOf, gapsOfColumns } from "./gaps.js";
import { impactOf } from "./impact.js";
import { SIDES } from "./lineage.js";
import { Trace } from "./trace.js";

/** @import { Lineage, Side } from "./lineage.js" */

/**
 * @template T
 * @param {(side: Side) => T} make
 */
function onBothSides(make) {
  return { up: make("up"), down: make("down") };
}

export class Subject {
  /**
   * @param {Lineage} lineage
   * @param {number} node
   * @param {boolean} isDirectOnly
   */
  constructor(lineage, node, isDirectOnly) {
    this.lineage = lineage;
    this.node = node;
    this.isDirectOnly = isDirectOnly;
    this.table = lineage.tableOf[node];
    this.isColumn = lineage.isColumn(node);
    this.traces = onBothSides((side) => new Trace(lineage, node, side, isDirectOnly));
    /** The part of a column's path along which its values flow. It is drawn first and strongest. */
    this.values = onBothSides((side) =>
      this.isColumn && !isDirectOnly ? new Trace(lineage, node, side, true) : this.traces[side],
    );
    this.impacts = onBothSides((side) => impactOf(this.traces[side]));
    this.gaps = onBothSides((side) => gapsOf(this.traces[side]));
    this.gapsOfColumns = onBothSides((side) =>
      this.isColumn ? [] : gapsOfColumns(this.traces[side], this.gaps[side]),
    );
    this.knownNeighbours = onBothSides(() => /** @type {Map<number, number[]>} */ (new Map()));
  }

  /**
   * The other tables to which the path goes on from one: first those that get values, then by their edges.
   * @param {number} table
   * @param {Side} side
   */
  neighboursOf(table, side) {
    const known = this.knownNeighbours[side].get(table);
    if (known) return known;
    const trace = this.traces[side];
    /** @type {Map<number, number>} */
    const weights = new Map();
    const edges = trace.edgesFrom(table);
    for (const edge of edges) {
      const far = this.lineage.tableOf[trace.way.far[edge]];
      const weight = this.values[side].edgeDepths[edge] > 0 ? edges.length : 1;
      if (far !== table) weights.set(far, (weights.get(far) ?? 0) + weight);
    }
    const ranked = [...weights].sort((one, other) => other[1] - one[1] || one[0] - other[0]);
    const neighbours = ranked.map(([far]) => far);
    this.knownNeighbours[side].set(table, neighbours);
    return neighbours;
  }

  /**
   * @param {number} table
   * @param {Side} side
   */
  gapsAt(table, side) {
    return this.gaps[side].filter((gap) => gap.table === table);
  }

  /**
   * 0 for the chosen column, 1 for one that shares its values, 2 for another on its path, and 3 for the rest.
   * @param {number} node
   * @param {Side | "focus"} place
   */
  rankOf(node, place) {
    if (!this.isColumn) return 3;
    if (node === this.node) return 0;
    const sides = place === "focus" ? SIDES : [place];
    if (sides.some((side) => this.values[side].reaches(node))) return 1;
    const isOnPath = (/** @type {Trace} */ trace) =>
      trace.reaches(node) || trace.way.edges.of(node).some((edge) => trace.edgeDepths[edge] > 0);
    return sides.some((side) => isOnPath(this.traces[side])) ? 2 : 3;
  }
}
