// Measures the page of `export html` on 10,000 tables with 500,000 edges, one of them a hub with 2,000 readers.
//
//   SQLLR_BATCH=target/release/sqllr-batch node benches/page.js

import { statSync } from "node:fs";
import { loadavg } from "node:os";
import { Sandbox, launch } from "../tests/browser/support.js";

const TABLES = 10_000;
const SOURCES = 500;
const COLUMNS = 27;
const HUB_READERS = 2000;
const ROUNDS = 7;

const nameOf = (table) => `schema_${table % 40}.table_${table}`;
const columnOf = (table, at) => (at < 20 ? `column_${at}` : `own_${table}_${at}`);

/** Each table is made from up to three earlier ones, so the first reach most others. */
function events() {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const dataset = (table) => ({ namespace: "postgres://db:5432", name: `shop.${nameOf(table)}` });
  const field = (table, at, type, subtype) => ({
    ...dataset(table),
    field: columnOf(table, at),
    transformations: [{ type, subtype }],
  });
  const lines = [];
  for (let table = SOURCES; table < TABLES; table++) {
    const inputs = [
      table >= TABLES - HUB_READERS ? 0 : 1 + below(table - 1),
      1 + below(table - 1),
      table - 1 - below(400),
    ];
    const fields = {};
    for (let at = 0; at < COLUMNS; at++) {
      const inputFields = [field(inputs[at % 3], at, "DIRECT", "TRANSFORMATION")];
      if (at > 1)
        inputFields.push(field(inputs[(at + 1) % 3], (at + 1 + below(9)) % COLUMNS, "DIRECT", "AGGREGATION"));
      fields[columnOf(table, at)] = { inputFields };
    }
    const columnLineage = { fields, dataset: [field(inputs[1], 0, "INDIRECT", "JOIN")] };
    const event = {
      eventType: "COMPLETE",
      eventTime: "2026-01-01T00:00:00Z",
      run: { runId: `run-${table}` },
      job: { namespace: "bench", name: `make_${table}` },
      inputs: [...new Set(inputs)].map(dataset),
      outputs: [{ ...dataset(table), facets: { columnLineage } }],
    };
    lines.push(`${JSON.stringify(event)}\n`);
  }
  return lines.join("");
}

function exportedPage() {
  const sandbox = new Sandbox({ "events.ndjson": events() });
  sandbox.run("import openlineage events.ndjson --output lineage --quiet");
  sandbox.run("export html lineage --output page.html");
  return new URL(sandbox.url("page.html"));
}

/** Runs in the page. Gives the milliseconds from an action until its result has been painted. */
async function timeInPage({ type, click }) {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  await painted();
  const start = performance.now();
  if (type) {
    const input = document.querySelector("#search");
    input.value = type;
    input.dispatchEvent(new Event("input"));
  } else {
    const followed = new Promise((done) => addEventListener("hashchange", done, { once: true }));
    document.querySelector(click).dispatchEvent(new MouseEvent("click", { bubbles: true }));
    await followed;
  }
  await painted();
  return performance.now() - start;
}

const ACTIONS = [
  ["search for one letter", { type: "o" }],
  ["search for a column", { type: "table_5000 column_3" }],
  ["open that column", { click: "#results a" }],
  ["choose an edge", { click: "[data-line]" }],
  ["open its table", { click: ".focus .head" }],
  ["expand a step", { click: '.fold[aria-expanded="false"]' }],
  ["search for the hub", { type: "schema_0.table_0" }],
  ["open the hub", { click: "#results a" }],
  ["show more of its readers", { click: ".stub.more" }],
  ["choose a column of the hub", { click: ".focus .row" }],
  ["search for a table that reaches most others", { type: "schema_1.table_1" }],
  ["open that table", { click: "#results a" }],
];

// A page of an earlier run can be given, to spare making one.
const url = process.argv[2] ? new URL(process.argv[2]) : exportedPage();
const browser = await launch();
const samples = new Map();
for (let round = 0; round < ROUNDS; round++) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  // The CPU time of the page's main thread depends little on what else the machine does.
  const cpuTime = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
  };
  const measure = async (name, action) => {
    const before = await cpuTime();
    const sample = { wall: await action(), cpu: (await cpuTime()) - before };
    samples.set(name, [...(samples.get(name) ?? []), sample]);
  };
  await measure("open the page", async () => {
    await page.goto(url.href);
    return page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now())))),
    );
  });
  if (round === 0) console.log((await page.innerText(".totals")).replaceAll("\n", " "));
  for (const [name, action] of ACTIONS) {
    // No person acts sooner.
    await page.waitForTimeout(200);
    await measure(name, () => page.evaluate(timeInPage, action));
  }
  if (round === 0) console.log("The last table:", (await page.innerText(".tabs")).replaceAll("\n", " "));
  await page.close();
}
console.log(
  `${(statSync(url).size / 1e6).toFixed(1)} MB, Chromium ${browser.version()}, load ${loadavg()[0]}`,
);
for (const [name, all] of samples) {
  const [wall, cpu] = ["wall", "cpu"].map((clock) =>
    all.map((each) => Math.round(each[clock])).sort((one, other) => one - other),
  );
  const median = ROUNDS >> 1;
  console.log(`${name}: ${wall[median]} ms (${wall[0]} to ${wall.at(-1)}), CPU ${cpu[median]} ms`);
}
await browser.close();
