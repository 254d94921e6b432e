// The page traces for itself, so it is held to `trace` from every table and column of a tangled warehouse.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Sandbox, goTo, launch, navigating, rowsOfCsv, visit } from "./support.js";

const WAREHOUSE = {
  "schema.sql": `
    CREATE TABLE raw.people (id INT64, email STRING, home STRUCT<city STRING, zip STRING>);
    CREATE TABLE raw.sales (person INT64, cents INT64, state STRING);`,
  "sql/filter.sql": "CREATE TABLE s.paid AS SELECT person, cents FROM raw.sales WHERE state = 'paid';",
  "sql/struct.sql": "CREATE TABLE s.homes AS SELECT id, home FROM raw.people;",
  "sql/field.sql": "CREATE TABLE s.cities AS SELECT h.home.city AS city FROM s.homes h;",
  "sql/join.sql": `
    CREATE TEMP TABLE sums AS SELECT person, sum(cents) AS total FROM s.paid GROUP BY person;
    CREATE TABLE m.worth AS
    SELECT p.home.zip AS zip, CASE WHEN p.email IS NULL THEN 0 ELSE total END AS total
    FROM raw.people p JOIN sums ON p.id = sums.person;`,
  "sql/cycle.sql": `
    INSERT INTO s.paid (cents) SELECT total FROM m.worth;
    UPDATE s.cities SET city = upper(city) WHERE true;`,
  "sql/known.sql": "CREATE TABLE m.clicks AS SELECT url FROM ext.clicks;",
  "sql/star.sql": "CREATE TABLE m.copy AS SELECT * FROM ext.clicks;",
  "sql/guess.sql": "CREATE TABLE m.guess AS SELECT region FROM ext.clicks, ext.places;",
  "sql/count.sql": "CREATE TABLE m.size AS SELECT count(*) AS n FROM m.copy;",
};

const sandbox = new Sandbox(WAREHOUSE);
sandbox.run("import sql sql --output lineage --dialect bigquery --catalog schema.sql");
sandbox.run("export html lineage --output page.html");
const browser = await launch();
after(() => browser.close());

const nameOf = (table, column) => (column ? `${table}.${column}` : table);
const endOf = (edge, end) => ({ id: edge[`${end}Id`], table: edge[end], column: edge[`${end}Column`] });
const ends = sandbox
  .run("export edges lineage")
  .flatMap((edge) => [endOf(edge, "source"), endOf(edge, "target")]);
const starts = new Map(ends.map((end) => [nameOf(end.table, end.column), end]));
for (const { table } of ends) if (!starts.has(table)) starts.set(table, { id: table, table });

function traced({ id, table, column }, side, ...flags) {
  const records = sandbox.run(`trace ${id} lineage --${side}stream`, ...flags);
  const edges = records.filter(({ type }) => type === "edge");
  const far = side === "up" ? "source" : "target";
  const steps = new Map();
  for (const edge of [...edges].reverse()) {
    steps.set(nameOf(edge[far], edge[`${far}Column`]), edge.depth);
  }
  steps.delete(nameOf(table, column));
  return { edges, steps, gaps: records.filter(({ type }) => type === "gap") };
}

async function expandAll(page) {
  const closed = page.locator('.fold[aria-expanded="false"], .row.more, .stub.more');
  while ((await closed.count()) > 0) await navigating(page, () => closed.first().dispatchEvent("click"));
}

/** Chromium drops downloads that come in quick succession, so this takes the file before it is saved. */
async function listed(page) {
  const text = await page.evaluate(() => {
    let file = new Blob([""]);
    URL.createObjectURL = (blob) => ((file = blob), "");
    HTMLAnchorElement.prototype.click = () => {};
    document.querySelector(".list-tools button")?.click();
    return file.text();
  });
  return text ? rowsOfCsv(text) : [];
}

const sorted = (items) => [...new Set(items)].sort();
const lineIds = (page, selector) => page.$$eval(selector, (lines) => lines.map((line) => line.dataset.line));

test("the list and the drawing have what trace finds", async () => {
  const met = { gaps: 0, lit: 0, wholeTables: 0 };
  await visit(browser, sandbox.url("page.html"), async (page) => {
    for (const [name, start] of starts) {
      for (const side of ["up", "down"]) {
        const about = `${side} from ${name}`;
        const { edges, steps, gaps } = traced(start, side);
        await goTo(page, { table: start.table, column: start.column, tab: side });
        await expandAll(page);

        const rows = await listed(page);
        const reached = rows.filter(({ type }) => type !== "gap");
        assert.deepEqual(
          new Map(reached.map((row) => [nameOf(row.table, row.column), Number(row.steps)])),
          steps,
          about,
        );
        const gapText = ({ table, unit, line, reason }) => `${table} ${unit} ${line} ${reason}`;
        assert.deepEqual(
          rows
            .filter(({ type }) => type === "gap")
            .map(gapText)
            .sort(),
          gaps.map(gapText).sort(),
          about,
        );
        assert.equal(
          (await page.locator(`.stub.gap[data-key^="gap ${side}:"]`).count()) > 0,
          gaps.length > 0,
          about,
        );

        const drawn = (await lineIds(page, `[data-line^="${side}:"]`)).map((id) =>
          id.split(":")[1].split(">"),
        );
        const tableOf = (end) => end.split(".").slice(0, 2).join(".");
        const pairs = edges.map(({ source, target }) => `${source}>${target}`);
        assert.deepEqual(sorted(drawn.map((pair) => pair.map(tableOf).join(">"))), sorted(pairs), about);
        met.gaps += gaps.length;
        met.wholeTables += reached.filter(({ type }) => type === "table").length;
        if (!start.column) continue;

        const idOf = (edge) =>
          `${side}:${nameOf(edge.source, edge.sourceColumn)}>${nameOf(edge.target, edge.targetColumn)}`;
        const direct = sorted(traced(start, side, "--direct-only").edges.map(idOf));
        assert.deepEqual(sorted(await lineIds(page, `.lit[data-line^="${side}:"]`)), direct, about);
        await goTo(page, { table: start.table, column: start.column, direct: "1" });
        await expandAll(page);
        assert.deepEqual(sorted(await lineIds(page, `[data-line^="${side}:"]`)), direct, about);
        met.lit += direct.length;
      }
    }
  });
  assert.ok(
    Object.values(met).every((count) => count > 3),
    JSON.stringify(met),
  );
});

test("direct, indirect and inferred edges and gaps look different", async () => {
  await visit(browser, sandbox.url("page.html"), async (page) => {
    const looks = [];
    for (const [table, column, line] of [
      ["raw.sales", "cents", '[data-line="down:raw.sales.cents>s.paid.cents"]'],
      ["raw.sales", "state", '[data-line="down:raw.sales.state>s.paid"]'],
      ["m.guess", "region", '[data-line="up:ext.places.region>m.guess.region"]'],
      ["ext.clicks", "url", "#world .line.gap"],
    ]) {
      await goTo(page, { table, column });
      const look = (stroke) =>
        `${getComputedStyle(stroke).stroke} ${getComputedStyle(stroke).strokeDasharray}`;
      looks.push(await page.$eval(`${line} .stroke`, look));
    }
    assert.equal(new Set(looks).size, 4, looks.join("; "));
  });
});
