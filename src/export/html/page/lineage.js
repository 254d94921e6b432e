// The exported lineage, indexed. Tables and columns are numbered together as nodes, in the order of their names.

/** @import { Cause, StoredGap } from "./gaps.js" */

/** @typedef {"up" | "down"} Side */
/** @typedef {{ kind: string, roles: string[], proof: string, masking: boolean }} Nature */

/**
 * @typedef {object} Table
 * @property {string} name
 * @property {string} catalog All of the name before the schema.
 * @property {string} schema
 * @property {string} label The last key.
 * @property {string} instance
 * @property {string} kind
 * @property {number} node Its columns are the nodes that follow.
 * @property {number} columns
 */

/**
 * What `data.rs` writes. Nodes and edges are many, so each of their members is one list of numbers.
 * @typedef {object} Data
 * @property {Table[]} tables
 * @property {string[]} columnNames
 * @property {{ name: number[], owner: number[] }} nodes An owner is counted from the node of the table.
 * @property {{ source: number[], target: number[], nature: number[], units: number[] }} edges
 * @property {Nature[]} natures
 * @property {string[]} units
 * @property {number[][]} unitSets
 * @property {StoredGap[]} gaps
 * @property {Cause[]} causes
 * @property {{ unanalysed: number, withUnknownReads: number }} blindSpots Counts of statements.
 * @property {{ complete: number, partial: number, none: number }} coverage Counts of statements.
 */

/** @type {Side[]} */
export const SIDES = ["up", "down"];

/** The numbers below `count`, grouped by a key. */
export class Groups {
  /**
   * @param {number} keyCount
   * @param {ArrayLike<number>} keys The key of each number. A negative one leaves it out.
   */
  constructor(keyCount, keys) {
    const starts = new Int32Array(keyCount + 1);
    for (let at = 0; at < keys.length; at++) if (keys[at] >= 0) starts[keys[at] + 1]++;
    for (let key = 0; key < keyCount; key++) starts[key + 1] += starts[key];
    const members = new Int32Array(starts[keyCount]);
    const next = starts.slice();
    for (let at = 0; at < keys.length; at++) if (keys[at] >= 0) members[next[keys[at]]++] = at;
    this.starts = starts;
    this.members = members;
  }

  /** The members of the keys from `first` to `last`. */
  of(/** @type {number} */ first, last = first) {
    return this.members.subarray(this.starts[first], this.starts[last + 1]);
  }
}

export class Lineage {
  /** @param {Data} data */
  constructor(data) {
    const count = data.nodes.name.length;
    this.data = data;
    this.tables = data.tables;
    this.tableOf = new Int32Array(count);
    /** It is -1 for a table. */
    this.ownerOf = new Int32Array(count).fill(-1);
    data.tables.forEach(({ node, columns }, table) => {
      this.tableOf.fill(table, node, node + columns + 1);
      for (let column = node + 1; column <= node + columns; column++) {
        this.ownerOf[column] = node + data.nodes.owner[column];
      }
    });
    this.parts = new Groups(count, this.ownerOf);
    const source = Int32Array.from(data.edges.source);
    const target = Int32Array.from(data.edges.target);
    this.source = source;
    this.target = target;
    /** For each way to go: the end of an edge that one comes from, the other end, and the edges by the first. */
    this.ways = {
      up: { near: target, far: source, edges: new Groups(count, target) },
      down: { near: source, far: target, edges: new Groups(count, source) },
    };
    this.keys = uniqueKeys(data.tables);
    this.tablesByKey = new Map(this.keys.map((key, table) => [key, table]));
  }

  /** @param {number} node */
  isColumn(node) {
    return this.ownerOf[node] >= 0;
  }

  /** @param {number} node */
  table(node) {
    return this.tables[this.tableOf[node]];
  }

  /** It is empty for a table. */
  columnName(/** @type {number} */ node) {
    return this.isColumn(node) ? this.data.columnNames[this.data.nodes.name[node]] : "";
  }

  /** A name that tells a node from those of other tables. */
  key(/** @type {number} */ node) {
    const table = this.keys[this.tableOf[node]];
    return this.isColumn(node) ? `${table}.${this.columnName(node)}` : table;
  }

  /** @param {number} table */
  columnsOf(table) {
    const { node, columns } = this.tables[table];
    return Array.from({ length: columns }, (_, at) => node + 1 + at);
  }

  /**
   * The edges of a table and its columns.
   * @param {number} table
   * @param {Side} side
   */
  edgesOfTable(table, side) {
    const { node, columns } = this.tables[table];
    return this.ways[side].edges.of(node, node + columns);
  }

  /** @param {number} edge */
  nature(edge) {
    return this.data.natures[this.data.edges.nature[edge]];
  }

  /** @param {number} edge */
  unitsOf(edge) {
    return this.data.unitSets[this.data.edges.units[edge]].map((unit) => this.data.units[unit]);
  }
}

/** Each query's result is named `result`, so its unit says more. */
export function captionOf(/** @type {Table} */ { kind, label, schema, instance }) {
  return kind === "RESULT" ? { label: instance, place: label } : { label, place: schema || instance };
}

export function shortNameOf(/** @type {Table} */ { schema, label }) {
  return schema ? `${schema}.${label}` : label;
}

/**
 * What stands for each table in an address. Being names, they outlast a new export.
 * @param {Table[]} tables
 */
function uniqueKeys(tables) {
  const namesakes = new Map();
  for (const { name } of tables) namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
  const taken = new Set();
  const lastNumbers = new Map();
  return tables.map(({ name, instance }) => {
    const plain = namesakes.get(name) > 1 ? `${instance}/${name}` : name;
    let key = plain;
    while (taken.has(key)) {
      lastNumbers.set(plain, (lastNumbers.get(plain) ?? 1) + 1);
      key = `${plain}~${lastNumbers.get(plain)}`;
    }
    taken.add(key);
    return key;
  });
}
