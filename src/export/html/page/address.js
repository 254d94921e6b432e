// What is shown is all in the address, so links, reloading and Back need nothing else.

/** @import { Lineage } from "./lineage.js" */

/**
 * @typedef {object} View
 * @property {string} [schema] On the overview, the schema whose tables are listed.
 * @property {string} [table]
 * @property {string} [column]
 * @property {string} [edge] The id of the chosen line.
 * @property {string} [tab] The list that the panel shows.
 * @property {string} [direct] It is set if only direct edges are followed.
 * @property {string} [at] The middle of the drawing and its scale, once the user has moved it.
 * @property {string[]} [open] The cards whose next step was expanded.
 * @property {string[]} [shut] Those whose next step was folded.
 * @property {string[]} [more] A card once for each time that more of its neighbours were asked for.
 * @property {string[]} [tall] A card once for each time that more of its columns were asked for.
 */

const SINGLE = /** @type {const} */ (["schema", "table", "column", "edge", "tab", "direct", "at"]);
const REPEATED = /** @type {const} */ (["open", "shut", "more", "tall"]);

export function currentView() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  /** @type {View} */
  const view = {};
  for (const name of SINGLE) view[name] = parameters.get(name) ?? undefined;
  for (const name of REPEATED) view[name] = parameters.getAll(name);
  return view;
}

/** @param {View} view */
export function addressOf(view) {
  const parameters = new URLSearchParams();
  for (const name of [...SINGLE, ...REPEATED]) {
    for (const value of [view[name] ?? []].flat()) parameters.append(name, value);
  }
  return `#${parameters}`;
}

/**
 * @param {Lineage} lineage
 * @param {number} node
 */
export function addressOfNode(lineage, node) {
  const column = lineage.isColumn(node) ? lineage.columnName(node) : undefined;
  return addressOf({ table: lineage.keys[lineage.tableOf[node]], column });
}

/** Goes to the current view with these changes. */
export function change(/** @type {View} */ changes) {
  location.hash = addressOf({ ...currentView(), ...changes });
}

/** The same without a step for Back, and without drawing anew. */
export function amend(/** @type {View} */ changes) {
  history.replaceState(null, "", addressOf({ ...currentView(), ...changes }));
}
