// Runs the binary that SQLLR_BATCH names, and opens its pages from disk in the Chromium on PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const BINARY = resolve(process.env.SQLLR_BATCH ?? "target/debug/sqllr-batch");

export function launch() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export class Sandbox {
  directory = mkdtempSync(join(tmpdir(), "sqllr-page-"));

  constructor(files = {}) {
    process.on("exit", () => rmSync(this.directory, { recursive: true, force: true }));
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.directory, name)), { recursive: true });
      writeFileSync(join(this.directory, name), text);
    }
  }

  /** Gives the records. `words` is split at spaces, and `more` is not. */
  run(words, ...more) {
    const options = { cwd: this.directory, encoding: "utf8", maxBuffer: Infinity };
    const lines = execFileSync(BINARY, [...words.split(" "), ...more], options).split("\n");
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  url(name) {
    return pathToFileURL(join(this.directory, name)).href;
  }
}

/** Runs `steps` on a page, which must make no request, break no policy and throw nothing. */
export async function visit(browser, url, steps, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on("request", (request) => request.url() === url.split("#")[0] || faults.push(request.url()));
  try {
    await page.goto(url);
    await steps(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Does something that changes the address, and waits until the page has followed. */
export async function navigating(page, action) {
  await page.evaluate(() => {
    window.followed = new Promise((done) => addEventListener("hashchange", () => done(), { once: true }));
  });
  await action();
  await page.evaluate(() => window.followed);
}

export async function goTo(page, view) {
  const hash = `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value !== undefined))}`;
  await page.evaluate(async (wanted) => {
    if (location.hash === wanted) return;
    location.hash = wanted;
    await new Promise((done) => addEventListener("hashchange", done, { once: true }));
  }, hash);
}

export const click = (page, selector) => navigating(page, () => page.click(selector));
export const press = (page, key) => navigating(page, () => page.keyboard.press(key));
export const texts = (page, selector) => page.locator(selector).allTextContents();
export const viewOf = (page) =>
  page.evaluate(() => Object.fromEntries(new URLSearchParams(location.hash.slice(1))));

/** Saves the list that the panel shows, and gives its rows. */
export async function savedRows(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(".list-tools button")]);
  return rowsOfCsv(readFileSync(await download.path(), "utf8"));
}

export function rowsOfCsv(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text
    .replace(/^\uFEFF/, "")
    .matchAll(/(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r\n)/gy)) {
    rows.at(-1).push(plain ?? quoted.replaceAll('""', '"'));
    if (end !== ",") rows.push([]);
  }
  const [header, ...body] = rows.slice(0, -1);
  return body.map((cells) => Object.fromEntries(header.map((name, at) => [name, cells[at]])));
}
