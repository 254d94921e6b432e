// The page as people use it: with the pointer, the keyboard and the address.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  Sandbox,
  click,
  goTo,
  launch,
  navigating,
  press,
  savedRows,
  texts,
  viewOf,
  visit,
} from "./support.js";

const READERS = 60;
const readers = Array.from(
  { length: READERS },
  (_, at) => `CREATE TABLE fan.r${at} AS SELECT id FROM raw.hub;`,
);
const sandbox = new Sandbox({
  "schema.sql": "CREATE TABLE raw.orders (id int, cents int, state text); CREATE TABLE raw.hub (id int);",
  "shop/net.sql":
    "-- Größe\nCREATE TABLE stage.net AS\nSELECT id, 'é€' AS sign, cents / 100 AS euros\nFROM raw.orders WHERE state = 'paid';",
  "shop/total.sql": "CREATE TABLE mart.total AS SELECT sum(euros) AS euros FROM stage.net;",
  "shop/report.sql": "CREATE TABLE mart.report AS SELECT euros FROM mart.total;",
  "shop/star.sql": "CREATE TABLE mart.copy AS SELECT * FROM ext.clicks;",
  "shop/fan.sql": readers.join("\n"),
});
sandbox.run("import sql shop --output lineage --dialect postgres --catalog schema.sql");
sandbox.run("export html lineage --output page.html --evidence --source shop=shop");
sandbox.run("export html lineage --output plain.html");
const browser = await launch();
after(() => browser.close());

const open = (hash, steps, options) => visit(browser, sandbox.url("page.html") + hash, steps, options);
const cards = (page) => texts(page, ".card .head .name");
const transform = (page) => page.$eval("#world", (world) => world.style.transform);
const focused = (page) => page.evaluate(() => document.activeElement.dataset.key);

test("the overview has schemas, coverage and gaps, and each leads on", () =>
  open("", async (page) => {
    assert.deepEqual(await texts(page, '[href^="#schema"] .name'), ["fan", "mart", "raw", "ext", "stage"]);
    assert.deepEqual((await texts(page, ".coverage li")).slice(0, 3), [
      "63 complete",
      "1 partial",
      "0 not analysed",
    ]);
    assert.deepEqual(await texts(page, ".gap-item .source"), ["shop:star.sql:1"]);
    await click(page, ".gap-item a");
    assert.deepEqual(await texts(page, "#panel .gap-item .name"), ["clicks → copy"]);
    await click(page, ".brand");
    await click(page, '[href^="#schema"][title=mart]');
    assert.deepEqual(await texts(page, "#overview .name"), ["copy", "report", "total"]);
    await click(page, '[title="mart.total"]');
    assert.equal(await page.textContent("#panel h1"), "total");
  }));

test("search finds tables and columns by any piece, the best first", () =>
  open("", async (page) => {
    const found = async (query) => {
      await page.fill("#search", query);
      return page.$$eval("#results a", (links) => links.map((link) => link.hash));
    };
    assert.deepEqual(await found("NET"), ["#table=stage.net"]);
    assert.deepEqual(await found("total.eur"), ["#table=mart.total&column=euros"]);
    assert.deepEqual((await found("r1")).slice(0, 2), ["#table=fan.r1", "#table=fan.r10"]);
    assert.equal((await found("raw hub"))[0], "#table=raw.hub");
    assert.deepEqual(await found("absent"), []);
    assert.match(await page.textContent("#found-count"), /No table or column/);
  }));

test("the address holds the view, and Back undoes each step", () =>
  open("#table=raw.orders", async (page) => {
    await click(page, '.focus .row[title="cents"]');
    assert.deepEqual(await cards(page), ["orders", "net", "total", "report"]);
    await click(page, '[data-key="fold down:stage.net"]');
    assert.deepEqual(await cards(page), ["orders", "net"]);
    await page.click("#zoom-out");
    await page.waitForFunction(() => location.hash.includes("at="));
    const moved = await page.locator(".focus").boundingBox();
    await visit(browser, page.url(), async (shared) => {
      assert.deepEqual(await cards(shared), ["orders", "net"]);
      const box = await shared.locator(".focus").boundingBox();
      for (const side of ["x", "y", "width"]) assert.ok(Math.abs(box[side] - moved[side]) < 1, side);
    });
    await click(page, '[data-key="fold down:stage.net"]');
    assert.equal((await cards(page)).length, 4);
    for (const count of [2, 4]) {
      await navigating(page, () => page.goBack());
      assert.equal((await cards(page)).length, count);
    }
    await navigating(page, () => page.goBack());
    assert.deepEqual(await viewOf(page), { table: "raw.orders" });
    assert.equal(await page.locator(".row.chosen").count(), 0);
  }));

test("an address that no longer fits says so, or does what it can", () =>
  open("#table=raw.orders&column=gone", async (page) => {
    assert.match(await page.textContent("#overview h1"), /no raw\.orders\.gone/);
    await goTo(page, { table: "raw.orders", at: "x_%_", edge: "none", open: "up:none", tab: "none" });
    assert.equal(await page.textContent("#panel h1"), "orders");
  }));

test("the keyboard alone finds a column, folds its path and reads an edge", () =>
  open("", async (page) => {
    await page.keyboard.type("/euros");
    await page.keyboard.press("ArrowUp");
    await press(page, "Enter");
    assert.deepEqual(await viewOf(page), { table: "stage.net", column: "euros" });
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("ArrowRight");
    assert.equal(await focused(page), "row down mart.total.euros");
    await page.keyboard.press("Tab");
    await press(page, "Enter");
    assert.deepEqual(await cards(page), ["net", "orders", "total"]);
    assert.equal(await focused(page), "fold down:mart.total");
    while ((await focused(page)) !== "tab edges") await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await page.keyboard.press("Tab");
    await press(page, "Enter");
    assert.equal(await page.locator(".edge-item").count(), 1);
    await press(page, "Escape");
    await press(page, "Escape");
    assert.deepEqual(await viewOf(page), { table: "stage.net" });
    for (const key of ["+", "Shift+ArrowLeft", "0"]) {
      const before = await transform(page);
      await page.keyboard.press(key);
      assert.notEqual(await transform(page), before, key);
    }
    await page.keyboard.press("?");
    await page.click("#help button");
    assert.ok(await page.isHidden("#help"));
  }));

test("a drag pans and chooses nothing, and Fit shows every card", () =>
  open("#table=raw.hub", async (page) => {
    const { x, y } = await page.locator(".focus").boundingBox();
    await page.mouse.move(x + 40, y + 60);
    await page.mouse.down();
    await page.mouse.move(x + 140, y + 460, { steps: 4 });
    await page.mouse.up();
    assert.equal(Math.round((await page.locator(".focus").boundingBox()).y - y), 400);
    assert.equal((await viewOf(page)).column, undefined);
    await page.click("#fit");
    const frame = await page.locator("#frame").boundingBox();
    for (const card of await page.locator(".card").all()) {
      const box = await card.boundingBox();
      assert.ok(box.y >= frame.y && box.y + box.height <= frame.y + frame.height);
    }
  }));

test("a hub draws a few readers, counts the rest, and lists all", () =>
  open("#table=raw.hub", async (page) => {
    for (const drawn of [10, 30]) {
      assert.equal(await page.locator(".card.down").count(), drawn);
      assert.equal(await page.textContent(".stub.more"), `${READERS - drawn} more tables`);
      await navigating(page, () => page.dispatchEvent(".stub.more", "click"));
    }
    await page.fill(".list-tools input", "r59");
    assert.deepEqual(await texts(page, ".impacts .name"), ["r59"]);
    assert.equal(new Set((await savedRows(page)).map(({ table }) => table)).size, READERS);
  }));

test("an edge shows its roles and its unit, and on request its SQL with the span marked", async () => {
  const hash = "#table=raw.orders&column=cents";
  const choose = async (page) => {
    const { x, y, width, height } = await page
      .locator('[data-line$=">stage.net.euros"] .stroke')
      .boundingBox();
    await navigating(page, () => page.mouse.click(x + width / 2, y + height / 2));
    assert.deepEqual(await texts(page, ".tag"), ["direct", "transformation", "proven"]);
  };
  await open(hash, async (page) => {
    await choose(page);
    assert.deepEqual(await texts(page, ".edge-item .source"), ["shop:net.sql:3"]);
    assert.deepEqual(await texts(page, '[data-number="3"] mark'), ["cents / 100 AS euros"]);
  });
  await visit(browser, sandbox.url("plain.html") + hash, async (page) => {
    await choose(page);
    assert.deepEqual(await texts(page, ".edge-item .source"), ["shop:net.sql"]);
    assert.equal(await page.locator("pre").count(), 0);
  });
});

test("it follows a dark system, can be switched, and fits a narrow window", () =>
  open(
    "",
    async (page) => {
      const red = () =>
        page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
      assert.ok((await red()) < 50);
      await page.click("#switch-theme");
      assert.ok((await red()) > 200);
      const overflows = (selector) => page.$eval(selector, (each) => each.scrollWidth > each.clientWidth);
      assert.equal(await overflows("#overview"), false);
      await goTo(page, { table: "stage.net", column: "euros" });
      for (const selector of ["html", "#panel"]) assert.equal(await overflows(selector), false, selector);
    },
    { colorScheme: "dark", viewport: { width: 360, height: 700 } },
  ));
