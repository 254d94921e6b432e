// Finds tables and columns by pieces of their names.

/** @import { Lineage } from "./lineage.js" */

/** Each term takes one bit of a mask. */
const MOST_TERMS = 30;
const WORST_FIT = 4;

/** @param {string} query */
export function termsOf(query) {
  const terms = query.toLowerCase().split(/[\s."`]+/);
  return terms.filter(Boolean).slice(0, MOST_TERMS);
}

export class SearchIndex {
  /** @param {Lineage} lineage */
  constructor(lineage) {
    this.lineage = lineage;
    this.tableNames = lineage.keys.map((key) => key.toLowerCase());
    this.tableLabels = lineage.tables.map(({ label }) => label.toLowerCase());
    this.columnNames = lineage.data.columnNames.map((name) => name.toLowerCase());
  }

  /**
   * The best nodes whose names hold every term, and how many there are in all.
   * @param {string[]} terms
   * @param {number} limit
   */
  find(terms, limit) {
    const { tables, data } = this.lineage;
    const last = terms[terms.length - 1];
    const whole = terms.join("_");
    const all = 2 ** terms.length - 1;
    const lastBit = 2 ** (terms.length - 1);
    // Many columns share a name, so each name is read once.
    const columnMasks = this.columnNames.map((name) => maskOf(name, terms));
    const columnFits = this.columnNames.map((name, at) =>
      columnMasks[at] & lastBit ? fitOf(name, last, whole) : WORST_FIT,
    );
    /** @type {number[][]} By fit, and tables before columns that fit as well. */
    const ranked = Array.from({ length: 2 * (WORST_FIT + 1) }, () => []);
    let total = 0;
    const keep = (/** @type {number} */ node, /** @type {number} */ rank) => {
      total++;
      if (ranked[rank].length < limit) ranked[rank].push(node);
    };
    tables.forEach(({ node, columns }, table) => {
      const tableMask = maskOf(this.tableNames[table], terms);
      if (tableMask === all) keep(node, 2 * fitOf(this.tableLabels[table], last, whole));
      for (let column = node + 1; column <= node + columns; column++) {
        const name = data.nodes.name[column];
        const mask = columnMasks[name];
        // A table that matches alone would otherwise bring all its columns along.
        const takesPart = tableMask !== all || mask & lastBit;
        if (takesPart && (mask | tableMask) === all) keep(column, 2 * columnFits[name] + 1);
      }
    });
    return { nodes: ranked.flat().slice(0, limit), total };
  }
}

/**
 * @param {string} name
 * @param {string[]} terms
 */
function maskOf(name, terms) {
  let mask = 0;
  for (let at = 0; at < terms.length; at++) if (name.includes(terms[at])) mask |= 1 << at;
  return mask;
}

/**
 * Less is better: the name is what was typed, starts with the last term, has a word that does, or merely holds it.
 * @param {string} name
 * @param {string} last
 * @param {string} whole All terms as one name.
 */
function fitOf(name, last, whole) {
  if (name === last || name === whole) return 0;
  if (name.startsWith(last)) return 1;
  if (!name.includes(last)) return WORST_FIT;
  return name.includes(`_${last}`) || name.includes(`.${last}`) ? 2 : 3;
}
