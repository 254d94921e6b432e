// Turns a neighbourhood that has been laid out into cards and lines.

import { addressOf, addressOfNode, change } from "./address.js";
import { classes, clippedName, counted, figure, html, icon, iconOfKind, inWords, svg } from "./dom.js";
import { SIDES, captionOf } from "./lineage.js";

/** @import { View } from "./address.js" */
/** @import { Layout, Route } from "./layout.js" */
/** @import { Nature } from "./lineage.js" */
/** @import { Card, Line, Neighbourhood } from "./neighbourhood.js" */
/** @import { Subject } from "./subject.js" */

const RANK_CLASSES = ["chosen", "lit", "touched", ""];

/**
 * @param {Subject} subject
 * @param {Neighbourhood} neighbourhood
 * @param {Layout} layout
 * @param {View} view
 */
export function drawingOf(subject, neighbourhood, { boxes, routes, levelOfFocus }, view) {
  const cards = [...boxes].map(([card, { x, y, width, height }]) => {
    const element = card.type === "table" ? tableCard(subject, card, view) : stubCard(card, view);
    Object.assign(element.style, {
      left: `${x}px`,
      top: `${y}px`,
      width: `${width}px`,
      height: `${height}px`,
    });
    return element;
  });
  const lines = [...routes].map(([line, route]) => lineElement(subject, line, route, view));
  // What matters most is painted last.
  const weight = (/** @type {Element} */ line) =>
    line.matches(".chosen") ? 2 : Number(line.matches(".lit"));
  lines.sort((one, other) => weight(one) - weight(other));
  const sheet = svg("svg", { class: classes("lines", subject.isColumn && "of-column") });
  for (const line of lines) sheet.append(line);
  const notes = emptySides(subject, neighbourhood);
  for (const note of notes) note.style.top = `${levelOfFocus(subject.node)}px`;
  return [sheet, ...cards, ...notes];
}

/**
 * @param {Subject} subject
 * @param {Card} card
 * @param {View} view
 */
function tableCard(subject, card, view) {
  const { lineage } = subject;
  const table = lineage.tables[card.table];
  const key = lineage.keys[card.table];
  const { label, place } = captionOf(table);
  const isWhole = subject.isColumn && card.side !== "focus" && subject.traces[card.side].reaches(table.node);
  const head = html(
    "a",
    { class: "head", href: addressOfNode(lineage, table.node), title: key, "data-key": `head ${card.id}` },
    iconOfKind(table.kind),
    clippedName(label),
    html("span", { class: "place" }, place || inWords(table.kind)),
  );
  const showMore = () => change({ tall: [...(view.tall ?? []), card.id] });
  const more = { class: "row more", click: showMore, "data-key": `tall ${card.id}` };
  return html(
    "div",
    { class: `card ${card.side}`, role: "group", "aria-label": key },
    isWhole && html("span", { class: "whole-mark" }, card.side === "up" ? "whole table" : "all rows"),
    head,
    ...card.rows.map((node) => columnRow(subject, card, node)),
    card.unlisted > 0 && html("button", more, counted(card.unlisted, "more column")),
    foldButton(subject, card, view),
  );
}

/**
 * @param {Subject} subject
 * @param {Card} card
 * @param {number} node
 */
function columnRow(subject, card, node) {
  const { lineage } = subject;
  const isChosen = node === subject.node;
  const table = lineage.keys[card.table];
  const name = lineage.columnName(node);
  const ports =
    card.side === "focus" ? SIDES.filter((side) => lineage.ways[side].edges.of(node).length > 0) : [];
  const attributes = {
    class: classes(
      "row",
      RANK_CLASSES[subject.rankOf(node, card.side)],
      ...ports.map((side) => `has-${side}`),
    ),
    href: addressOf({
      table,
      column: isChosen ? undefined : name,
      direct: subject.isDirectOnly ? "1" : undefined,
    }),
    title: name,
    "aria-current": isChosen,
    "data-key": `row ${card.side === "focus" ? "" : card.side} ${lineage.key(node)}`,
  };
  return html("a", attributes, clippedName(name));
}

/**
 * @param {Subject} subject
 * @param {Card} card
 * @param {View} view
 */
function foldButton(subject, { side, table, id, count, isOpen }, view) {
  if (side === "focus") return null;
  const gaps = subject.gapsAt(table, side).length;
  if (count === 0 && gaps === 0) return null;
  const toggle = () => {
    const open = (view.open ?? []).filter((each) => each !== id);
    const shut = (view.shut ?? []).filter((each) => each !== id);
    (isOpen ? shut : open).push(id);
    change({ open, shut });
  };
  const hidden = [count > 0 && counted(count, "table"), gaps > 0 && counted(gaps, "gap")].filter(Boolean);
  const label = `${isOpen ? "Fold" : "Expand"} ${hidden.join(" and ")} ${side}stream`;
  const attributes = {
    class: classes("fold", !isOpen && gaps > 0 && "hides-gaps"),
    title: label,
    "aria-label": label,
    "aria-expanded": String(isOpen),
    "data-key": `fold ${id}`,
    click: toggle,
  };
  return html("button", attributes, isOpen ? "−" : `+${count > 0 ? figure(count) : ""}`);
}

/**
 * @param {Card} card
 * @param {View} view
 */
function stubCard({ type, id, side, count }, view) {
  const attributes = { class: `stub ${type}`, "data-key": `${type} ${id}` };
  if (type === "more") {
    const click = () => change({ more: [...(view.more ?? []), id] });
    return html("button", { ...attributes, click }, counted(count, "more table"));
  }
  const click = () => change({ tab: "gaps", edge: undefined });
  const text = `${counted(count, "gap")}: ${side === "up" ? "may have more sources" : "may flow on unseen"}`;
  return html("button", { ...attributes, click }, icon("gap"), text);
}

/**
 * A line has the strongest kind among its edges, and is inferred only if all of that kind are.
 * @param {Nature[]} natures
 */
export function lookOf(natures) {
  const kind =
    ["DIRECT", "INDIRECT"].find((each) => natures.some((nature) => nature.kind === each)) ?? "DEPENDS";
  const isInferred = natures.every((nature) => nature.kind !== kind || nature.proof === "INFERRED");
  return classes(kind.toLowerCase(), isInferred && "inferred");
}

/**
 * @param {Subject} subject
 * @param {Line} line
 * @param {Route} route
 * @param {View} view
 */
function lineElement({ lineage, values, isColumn }, line, { path, end, heading }, view) {
  const stroke = svg("path", { class: "stroke", d: path });
  if (line.far.type !== "table") return svg("g", { class: `line ${line.far.type}` }, stroke);
  const natures = [...new Set(line.edges.map((edge) => lineage.nature(edge)))];
  const roles = [...new Set(natures.flatMap((nature) => nature.roles))].map(inWords).join(", ");
  const isLit = isColumn && line.edges.some((edge) => values[line.side].edgeDepths[edge] > 0);
  const attributes = {
    class: classes("line", lookOf(natures), isLit && "lit", line.id === view.edge && "chosen"),
    "data-line": line.id,
    click: () => change({ edge: line.id }),
  };
  return svg(
    "g",
    attributes,
    svg("title", {}, `${counted(line.edges.length, "edge")}: ${roles}`),
    svg("path", { class: "reach", d: path }),
    stroke,
    svg("path", { class: "arrow", d: `M${end.x} ${end.y}l${-7 * heading} -4v8z` }),
  );
}

/**
 * @param {Subject} subject
 * @param {Neighbourhood} neighbourhood
 */
function emptySides(subject, { lines }) {
  const how = subject.isDirectOnly ? "directly " : "";
  const texts = { up: `Nothing known ${how}feeds it`, down: `Nothing known ${how}reads it` };
  const empty = SIDES.filter((side) => !lines.some((line) => line.side === side));
  return empty.map((side) => html("p", { class: `nothing ${side}` }, texts[side]));
}
