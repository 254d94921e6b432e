// The view of one table or column: the drawing, and the panel beside it.

import { amend, change, currentView } from "./address.js";
import { Camera } from "./camera.js";
import { part } from "./dom.js";
import { drawingOf } from "./drawing.js";
import { edgePanel } from "./edge-panel.js";
import { layOut } from "./layout.js";
import { neighbourhoodOf } from "./neighbourhood.js";
import { subjectPanel } from "./panel.js";
import { Subject } from "./subject.js";

/** @import { View } from "./address.js" */
/** @import { Lineage } from "./lineage.js" */

const ZOOM_STEP = 1.25;
/** Browsers limit how often a page may rewrite its address. */
const SAVE_AFTER_MS = 150;
/** The room for the words that say a side is empty. */
const EMPTY_SIDE = 170;

export class Explorer {
  /** @param {Lineage} lineage */
  constructor(lineage) {
    this.lineage = lineage;
    /** @type {Subject | undefined} */
    this.subject = undefined;
    this.bounds = { x: 0, y: 0, width: 1, height: 1 };
    this.centre = { x: 0, y: 0 };
    /** @type {number | undefined} */
    this.saving = undefined;
    this.camera = new Camera(part("frame"), part("world"), (at) => {
      clearTimeout(this.saving);
      this.saving = setTimeout(() => amend({ at }), SAVE_AFTER_MS);
    });
    this.directOnly = /** @type {HTMLInputElement} */ (part("direct-only"));
    this.listen();
  }

  listen() {
    const { camera, directOnly } = this;
    part("zoom-in").addEventListener("click", () => camera.zoom(ZOOM_STEP));
    part("zoom-out").addEventListener("click", () => camera.zoom(1 / ZOOM_STEP));
    part("fit").addEventListener("click", () => camera.fit(this.bounds));
    directOnly.addEventListener("change", () => {
      change({ direct: directOnly.checked ? "1" : undefined, edge: undefined, at: undefined });
    });
    part("world").addEventListener("focusin", ({ target }) => {
      if (target instanceof Element && target.matches(":focus-visible")) camera.reveal(target);
    });
    window.addEventListener("resize", () => this.aim(currentView()));
    window.addEventListener("hashchange", () => clearTimeout(this.saving));
  }

  /**
   * @param {number} node
   * @param {View} view
   */
  show(node, view) {
    const isDirectOnly = view.direct !== undefined;
    if (this.subject?.node !== node || this.subject.isDirectOnly !== isDirectOnly) {
      this.subject = new Subject(this.lineage, node, isDirectOnly);
    }
    const { subject } = this;
    const neighbourhood = neighbourhoodOf(subject, view);
    const layout = layOut(neighbourhood);
    const { focus, lines } = neighbourhood;
    const { width, height } = layout.boxes.get(focus) ?? layout.bounds;
    const left = Math.min(layout.bounds.x, -EMPTY_SIDE);
    const right = Math.max(layout.bounds.x + layout.bounds.width, width + EMPTY_SIDE);
    this.bounds = { ...layout.bounds, x: left, width: right - left };
    this.centre = {
      x: width / 2,
      y: subject.isColumn ? layout.levelOfFocus(node) : Math.min(height / 2, 100),
    };
    // These two need the browser's layout, which costs nothing before the page changes.
    part("panel").scrollTop = 0;
    this.aim(view);
    this.directOnly.checked = isDirectOnly;
    part("world").replaceChildren(...drawingOf(subject, neighbourhood, layout, view));
    const line = lines.find(({ id, edges }) => id === view.edge && edges.length > 0);
    part("panel").replaceChildren(line ? edgePanel(subject, line) : subjectPanel(subject, lines, view));
  }

  /** @param {View} view */
  aim(view) {
    if (!this.camera.restore(view.at)) this.camera.frameAround(this.bounds, this.centre);
  }
}
