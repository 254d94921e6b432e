// What a trace reaches, as a list of tables and as CSV.

/** @import { Trace } from "./trace.js" */
/** @import { Gap } from "./gaps.js" */

/** @typedef {{ table: number, depth: number, isWhole: boolean, columns: number }} Impact */

/**
 * The tables that a trace reaches, by steps and then by name.
 * @param {Trace} trace
 */
export function impactOf({ lineage, reached, nodeDepths }) {
  /** @type {(Impact | undefined)[]} */
  const byTable = new Array(lineage.tables.length);
  const impacts = [];
  for (let at = 1; at < reached.length; at++) {
    const node = reached[at];
    const table = lineage.tableOf[node];
    let impact = byTable[table];
    if (!impact) {
      impact = byTable[table] = { table, depth: nodeDepths[node], isWhole: false, columns: 0 };
      impacts.push(impact);
    }
    if (lineage.isColumn(node)) impact.columns++;
    else impact.isWhole = true;
  }
  return impacts.sort((one, other) => one.depth - other.depth || one.table - other.table);
}

/**
 * A row for each table or column that is reached. Gaps have rows too, lest the list seem complete when it is not.
 * @param {Trace} trace
 * @param {Gap[]} gaps
 */
export function impactAsCsv({ lineage, reached, nodeDepths }, gaps) {
  const rows = [["type", "steps", "instance", "table", "column", "unit", "line", "reason"]];
  for (const node of reached
    .slice(1)
    .sort((one, other) => nodeDepths[one] - nodeDepths[other] || one - other)) {
    const { instance, name } = lineage.table(node);
    const type = lineage.isColumn(node) ? "column" : "table";
    rows.push([type, String(nodeDepths[node]), instance, name, lineage.columnName(node), "", "", ""]);
  }
  for (const { table, unit, line, reason } of gaps) {
    const { instance, name } = lineage.tables[table];
    rows.push(["gap", "", instance, name, "", lineage.data.units[unit], String(line ?? ""), reason]);
  }
  return rows.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
}

/** As in `export/table.rs`, an apostrophe goes before all that a spreadsheet might run as a formula. */
function csvCell(/** @type {string} */ text) {
  const pieces = text.split(/(?<=[;\t\r\n])/);
  const guarded = pieces
    .map((piece) => (/^[\s"]*[=+\-@＝＋－＠]/.test(piece) ? `'${piece}` : piece))
    .join("");
  return /[",\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}
