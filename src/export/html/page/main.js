// Starts the page, and shows what the address asks for.

import { currentView } from "./address.js";
import { part, printable } from "./dom.js";
import { readEvidence } from "./evidence.js";
import { Explorer } from "./explorer.js";
import { listenToKeys } from "./keyboard.js";
import { Lineage } from "./lineage.js";
import { Overview, missingPage } from "./overview.js";
import { startSearchBox } from "./search-box.js";

/** @import { View } from "./address.js" */

const READ_EVIDENCE_AFTER_MS = 300;

/**
 * @param {Lineage} lineage
 * @param {View} view
 */
function chosenNode(lineage, { table: key, column }) {
  const table = key === undefined ? undefined : lineage.tablesByKey.get(key);
  if (table === undefined) return undefined;
  if (column === undefined) return lineage.tables[table].node;
  return lineage.columnsOf(table).find((node) => lineage.columnName(node) === column);
}

/** Drawing anew replaces the focused element, so the one that takes its place gets the focus. */
function keepingFocus(/** @type {() => HTMLElement} */ draw) {
  const key = document.activeElement?.getAttribute("data-key");
  const fallback = draw();
  if (document.activeElement !== document.body && !document.activeElement?.closest("[hidden]")) return;
  const heir = key ? document.querySelector(`[data-key="${CSS.escape(key)}"]`) : null;
  (heir instanceof HTMLElement ? heir : fallback).focus({ preventScroll: true });
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function startPage() {
  const lineage = new Lineage(JSON.parse(part("data").textContent ?? ""));
  const overview = new Overview(lineage);
  const explorer = new Explorer(lineage);

  function showView() {
    const view = currentView();
    const node = chosenNode(lineage, view);
    const name = [view.table, view.column].filter((each) => each !== undefined).join(".");
    document.title = printable([name || view.schema, "Lineage"].filter(Boolean).join(" · "));
    part("overview").hidden = node !== undefined;
    part("explorer").hidden = node === undefined;
    if (node === undefined) {
      part("overview").replaceChildren(view.table === undefined ? overview.pageFor(view) : missingPage(name));
      part("overview").scrollTop = 0;
      return part("overview");
    }
    explorer.show(node, view);
    return part("frame");
  }

  startSearchBox(lineage);
  listenToKeys(explorer.camera);
  part("switch-theme").addEventListener("click", switchTheme);
  part("show-help").addEventListener("click", () =>
    /** @type {HTMLDialogElement} */ (part("help")).showModal(),
  );
  window.addEventListener("hashchange", () => keepingFocus(showView));
  keepingFocus(showView);
  setTimeout(readEvidence, READ_EVIDENCE_AFTER_MS);
}

startPage();
