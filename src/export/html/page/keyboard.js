// The keys that work outside a text box.

import { addressOf, change, currentView } from "./address.js";
import { part } from "./dom.js";

/** @import { Camera } from "./camera.js" */

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, string | undefined>} The id of the button that each key presses. */
const BUTTONS = { "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "fit", "?": "show-help" };
const PAN_STEP = 80;

/** @param {Camera} camera */
export function listenToKeys(camera) {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTaken = event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]");
    if (isTaken || !(target instanceof Element) || target.matches("input[type=search]")) return;
    const arrow = part("frame").contains(target) && ARROWS[key];
    const button = BUTTONS[key] && part(BUTTONS[key]);
    if (key === "/") part("search").focus();
    else if (key === "Escape") stepOut();
    else if (button && button.offsetParent) button.click();
    else if (arrow && event.shiftKey) camera.pan(-PAN_STEP * arrow[0], -PAN_STEP * arrow[1]);
    else if (arrow) moveFocus(target, arrow);
    else return;
    event.preventDefault();
  });
}

/** Lets go of the edge, or else of the column. */
function stepOut() {
  const { table, column, edge, direct } = currentView();
  if (edge !== undefined) change({ edge: undefined });
  else if (column !== undefined) location.hash = addressOf({ table, direct });
}

/**
 * Goes to the nearest link or button of the drawing that lies that way.
 * @param {Element} from
 * @param {[number, number]} way
 */
function moveFocus(from, [right, down]) {
  const controls = /** @type {HTMLElement[]} */ ([...part("world").querySelectorAll("a, button")]);
  if (from === part("frame"))
    return (controls.find((each) => each.matches(".chosen")) ?? controls[0])?.focus();
  const start = middleOf(from);
  let [nearest, least] = [/** @type {HTMLElement | undefined} */ (undefined), Infinity];
  for (const control of controls) {
    const { x, y } = middleOf(control);
    const along = (x - start.x) * right + (y - start.y) * down;
    const across = Math.abs((x - start.x) * down + (y - start.y) * right);
    const cost = along + 2 * across;
    if (along > 1 && cost < least) [nearest, least] = [control, cost];
  }
  nearest?.focus();
}

/** @param {Element} element */
function middleOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}
