// The box that searches as one types.

import { addressOfNode } from "./address.js";
import { figure, html, icon, iconOfKind, part } from "./dom.js";
import { captionOf, shortNameOf } from "./lineage.js";
import { SearchIndex, termsOf } from "./search.js";

/** @import { Lineage } from "./lineage.js" */

const MOST_RESULTS = 30;

/** @param {Lineage} lineage */
export function startSearchBox(lineage) {
  const index = new SearchIndex(lineage);
  const input = /** @type {HTMLInputElement} */ (part("search"));
  const results = part("results");
  /** @type {HTMLAnchorElement[]} */
  let options = [];
  let chosen = 0;

  function setOpen(/** @type {boolean} */ isOpen) {
    part("found").hidden = !isOpen;
    input.setAttribute("aria-expanded", String(isOpen));
  }

  function choose(/** @type {number} */ at) {
    if (options.length === 0) return input.removeAttribute("aria-activedescendant");
    options[chosen]?.setAttribute("aria-selected", "false");
    chosen = (at + options.length) % options.length;
    options[chosen].setAttribute("aria-selected", "true");
    input.setAttribute("aria-activedescendant", options[chosen].id);
  }

  function search() {
    const terms = termsOf(input.value);
    setOpen(terms.length > 0);
    const { nodes, total } = terms.length > 0 ? index.find(terms, MOST_RESULTS) : { nodes: [], total: 0 };
    options = nodes.map((node, at) => searchResult(lineage, node, at, terms));
    results.replaceChildren(...options);
    results.scrollTop = 0;
    part("found-count").textContent =
      total === 0
        ? "No table or column has such a name. A column that only a * selects may be unknown."
        : `${figure(nodes.length)} of ${figure(total)}`;
    choose(0);
  }

  input.addEventListener("input", search);
  input.addEventListener("focus", search);
  input.addEventListener("blur", () => setOpen(false));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      choose(chosen + (event.key === "ArrowDown" ? 1 : -1));
      options[chosen]?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter") options[chosen]?.click();
    else if (event.key === "Escape") input.blur();
    else return;
    event.preventDefault();
  });
  // The box must keep the focus until the click, or the results would close under the pointer.
  results.addEventListener("mousedown", (event) => event.preventDefault());
  results.addEventListener("click", () => {
    input.value = "";
    input.blur();
  });
}

/**
 * @param {Lineage} lineage
 * @param {number} node
 * @param {number} at
 * @param {string[]} terms
 */
function searchResult(lineage, node, at, terms) {
  const table = lineage.table(node);
  const isColumn = lineage.isColumn(node);
  const key = lineage.keys[lineage.tableOf[node]];
  const place = key !== table.name ? key : isColumn ? shortNameOf(table) : captionOf(table).place;
  return html(
    "a",
    {
      id: `result-${at}`,
      class: "item",
      role: "option",
      tabindex: -1,
      title: lineage.key(node),
      href: addressOfNode(lineage, node),
    },
    isColumn ? icon("column") : iconOfKind(table.kind),
    html(
      "span",
      { class: "name" },
      ...withMatch(isColumn ? lineage.columnName(node) : captionOf(table).label, terms),
    ),
    html("span", { class: "aside" }, place),
  );
}

/**
 * @param {string} name
 * @param {string[]} terms
 */
function withMatch(name, terms) {
  const lower = name.toLowerCase();
  const term = terms.filter((each) => lower.includes(each)).pop();
  if (term === undefined || lower.length !== name.length) return [name];
  const start = lower.indexOf(term);
  const end = start + term.length;
  return [name.slice(0, start), html("b", {}, name.slice(start, end)), name.slice(end)];
}
