// Makes elements. All text reaches the page through here, and so stays text.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/** Control characters but tab and line ends, and those that reorder or break a line. */
const UNSAFE = /(?![\t\n\r])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** @param {string} text */
export function printable(text) {
  return text.replace(UNSAFE, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event of that name.
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, printable(String(value)));
  }
  for (const child of children) {
    if (child) element.append(typeof child === "string" ? printable(child) : child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const ICONS = {
  table: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13",
  view: "M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8zM6.5 8a1.5 1.5 0 1 0 3 0 1.5 1.5 0 1 0-3 0",
  file: "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5",
  column: "M5.5 2.5h5v11h-5zM5.5 6h5",
  gap: "M8 2.5 14 13H2zM8 6.5v3M8 11.2v.1",
  download: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  close: "m4 4 8 8M12 4l-8 8",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const attributes = { class: `icon ${name}-icon`, viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

/** @param {string} kind The kind of an endpoint, such as `MATERIALIZED_VIEW`. */
export function iconOfKind(kind) {
  if (kind.endsWith("VIEW") || kind === "RESULT") return icon("view");
  return icon(kind === "FILE" || kind === "STREAM" ? "file" : "table");
}

/** A name that loses its middle where room is short, as names often differ only in an ending such as `_v2`. */
export function clippedName(/** @type {string} */ name) {
  const [, start, end] = /^(.{12,})([_./-][^_./-]{1,10})$/su.exec(name) ?? ["", name, ""];
  return html("span", { class: "name clipped" }, html("span", {}, start), end);
}

/** @param {string} id An id that the page's frame has. */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {(string | false | undefined)[]} names */
export function classes(...names) {
  return names.filter(Boolean).join(" ");
}

const NUMBERS = new Intl.NumberFormat("en-US");

/** @param {number} value */
export function figure(value) {
  return NUMBERS.format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} code Such as `GROUP_BY`. */
export function inWords(code) {
  return code.toLowerCase().replaceAll("_", " ");
}

/**
 * A list that makes its items a batch at a time, as it may have thousands.
 * @template T
 * @param {T[]} items
 * @param {number} batch
 * @param {(item: T, at: number) => Child} render
 */
export function longList(items, batch, render) {
  const list = html("ul", { class: "list" });
  const more = html("button", { class: "show-more", click: showMoreAndFocus });
  function showMore() {
    const start = list.children.length;
    list.append(
      ...items.slice(start, start + batch).map((item, at) => html("li", {}, render(item, start + at))),
    );
    const left = items.length - list.children.length;
    more.textContent = left > batch ? `Show ${batch} more of ${figure(left)}` : `Show ${left} more`;
    more.hidden = left === 0;
    return list.children[start];
  }
  function showMoreAndFocus() {
    showMore()?.querySelector("a")?.focus();
  }
  showMore();
  return html("div", {}, list, more);
}
