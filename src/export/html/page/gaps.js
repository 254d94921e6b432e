// The gaps that a trace meets, by the rules of `graph/gaps/traced.rs`. A browser test holds the two together.

/** @import { Lineage } from "./lineage.js" */
/** @import { Trace } from "./trace.js" */

/**
 * @typedef {object} Cause
 * @property {number} unit
 * @property {number | null} line
 * @property {number} place The same for all causes with one unit, line and reason.
 * @property {string} reason
 * @property {string} message
 */

/** @typedef {[source: number | null, target: number | null, cause: number]} StoredGap Its ends are nodes. */
/** @typedef {Cause & { table: number, other: number | null }} Gap It is met at `table`, and may lead to `other`. */

/**
 * One for each line of a unit, reason and pair of tables, nearest first.
 * @param {Trace} trace
 * @returns {Gap[]}
 */
export function gapsOf(trace) {
  const { lineage, side } = trace;
  const { gaps, causes } = lineage.data;
  if (gaps.length === 0) return [];
  const stepsWithin = stepsToParts(trace);
  const stepsTo = (/** @type {number} */ node) => (trace.reaches(node) ? trace.nodeDepths[node] : Infinity);
  /** @type {{ steps: number, table: number, other: number | null, cause: Cause }[]} */
  const met = [];
  for (const [source, target, cause] of gaps) {
    const near = side === "down" ? source : target;
    const far = side === "down" ? target : source;
    if (near === null) continue;
    // Where a whole table leads to a whole table, the trace misses nothing.
    const isCovered = far !== null && trace.reaches(lineage.table(far).node);
    if (isCovered && !lineage.isColumn(trace.start)) continue;
    let steps = stepsWithin[near];
    for (let node = near; lineage.isColumn(node); node = lineage.ownerOf[node]) {
      steps = Math.min(steps, stepsTo(node));
    }
    if (steps === Infinity && !isCovered) steps = stepsTo(lineage.table(near).node);
    if (steps === Infinity) continue;
    const other = far === null ? null : lineage.tableOf[far];
    met.push({ steps, table: lineage.tableOf[near], other, cause: causes[cause] });
  }
  met.sort((one, other) => one.steps - other.steps);
  const placeOf = (/** @type {(typeof met)[0]} */ gap) => gap.cause.place * lineage.tables.length + gap.table;
  // That a statement may also reach unknown tables is not worth a second gap.
  const withOther = new Set(met.filter((gap) => gap.other !== null).map(placeOf));
  const seen = new Set();
  const distinct = met.filter((gap) => {
    const key = `${placeOf(gap)} ${gap.other}`;
    return (gap.other !== null || !withOther.has(placeOf(gap))) && !seen.has(key) && seen.add(key);
  });
  return distinct.map(({ table, other, cause }) => ({ ...cause, table, other }));
}

/**
 * The gaps that a table's columns may meet in their first step, though a trace of the whole table does not.
 * @param {Trace} trace
 * @param {Gap[]} met The gaps of that trace.
 */
export function gapsOfColumns({ lineage, side, start }, met) {
  const table = lineage.tableOf[start];
  const seen = new Set(met.filter((gap) => gap.table === table).map((gap) => `${gap.place} ${gap.other}`));
  /** @type {Gap[]} */
  const found = [];
  for (const [source, target, at] of lineage.data.gaps) {
    const near = side === "down" ? source : target;
    const far = side === "down" ? target : source;
    if (near === null || far === null || lineage.tableOf[near] !== table) continue;
    const gap = { ...lineage.data.causes[at], table, other: lineage.tableOf[far] };
    const key = `${gap.place} ${gap.other}`;
    if (!seen.has(key)) found.push(gap);
    seen.add(key);
  }
  return found;
}

/** For each table or struct, the fewest steps that reach a column within it. */
function stepsToParts(/** @type {Trace} */ { lineage, reached, nodeDepths }) {
  const { ownerOf } = lineage;
  const steps = new Float32Array(ownerOf.length).fill(Infinity);
  for (const node of reached) {
    for (let holder = ownerOf[node]; holder >= 0 && steps[holder] === Infinity; holder = ownerOf[holder]) {
      steps[holder] = nodeDepths[node];
    }
  }
  return steps;
}

/**
 * The tables that are written through a gap, or else read by one, each with its causes.
 * @param {Lineage} lineage
 */
export function causesByTable(lineage) {
  /** @type {Map<number | null, Map<number, Cause>>} */
  const byTable = new Map();
  for (const [source, target, at] of lineage.data.gaps) {
    const node = target ?? source;
    const table = node === null ? null : lineage.tableOf[node];
    const cause = lineage.data.causes[at];
    byTable.set(table, (byTable.get(table) ?? new Map()).set(cause.place, cause));
  }
  return new Map([...byTable].map(([table, causes]) => [table, [...causes.values()]]));
}

/**
 * @param {Lineage} lineage
 * @param {{ unit: number, line: number | null }} place
 */
export function unitAndLine(lineage, { unit, line }) {
  return lineage.data.units[unit] + (line === null ? "" : `:${line}`);
}
