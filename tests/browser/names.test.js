// Names and SQL come from users' files, and stay text everywhere.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Sandbox, click, goTo, launch, navigating, press, savedRows, texts, visit } from "./support.js";

/** Each name, as the page shows it, and as a cell of the CSV. */
const NAMES = [
  ["</script><script>alert(1)</script>"],
  ["<!--<script>"],
  ["<img src=x onerror=alert(1)>"],
  [`it's "quoted", \\`],
  ["a&column=b#c%41+ d"],
  ["__proto__"],
  ["left\u202Eright", "left\\u{202e}right"],
  ["=1+1", undefined, "'=1+1"],
  ["x;@sum(a1)", undefined, "x;'@sum(a1)"],
].map(([name, shown = name, cell = name]) => ({
  name,
  shown,
  cell,
  quoted: `"${name.replaceAll('"', '""')}"`,
}));

const statements = NAMES.map(({ quoted }) => `CREATE TABLE ${quoted} AS SELECT a AS ${quoted} FROM origin;`);
const sandbox = new Sandbox({ "sql/<b>.sql": statements.join("\n") });
sandbox.run("import sql sql --output lineage --dialect postgres --embed-source");
sandbox.run("export html lineage --output page.html --evidence");
const browser = await launch();
after(() => browser.close());

test("each name can be found, shown, linked to and read in its SQL", () =>
  visit(browser, sandbox.url("page.html"), async (page) => {
    for (const { name, shown } of NAMES) {
      await page.fill("#search", name);
      await press(page, "Enter");
      assert.equal(await page.textContent("#panel h1"), shown);
      await click(page, ".focus .row");
      await page.reload();
      assert.deepEqual(await texts(page, ".row.chosen"), [shown]);
      assert.equal(await page.title(), `${shown}.${shown} · Lineage`);
      await page.click('[data-key="tab edges"]');
      await navigating(page, () => page.locator(".line-item").first().click());
      assert.ok((await page.textContent("pre")).includes(shown.replaceAll('"', '""')), name);
      assert.match(await page.textContent("figcaption"), /^sql:<b>\.sql:\d+$/);
      assert.equal(await page.locator("script, img").count(), 3);
    }
  }));

test("no cell of the CSV is a formula, and the others are exact", () =>
  visit(browser, sandbox.url("page.html"), async (page) => {
    await goTo(page, { table: "origin", column: "a" });
    const cells = (await savedRows(page)).map(({ table, column }) => [table, column]);
    assert.deepEqual(cells.sort(), NAMES.map(({ cell }) => [cell, cell]).sort());
  }));

test("the policy stops a style that the export did not write", async () => {
  const page = await browser.newPage();
  await page.goto(sandbox.url("page.html"));
  const directive = await page.evaluate(() => {
    const refused = new Promise((done) => addEventListener("securitypolicyviolation", done));
    document.body.setAttribute("style", "display: none");
    return refused.then((event) => event.effectiveDirective);
  });
  assert.equal(directive, "style-src-attr");
});
