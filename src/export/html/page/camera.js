// Pans and zooms the drawing: by dragging, the wheel, two fingers or the buttons.

/** @import { Box, Point } from "./layout.js" */

const SCALES = { least: 0.05, legible: 0.8, fitting: 1.1, most: 2.5 };
const PADDING = 54;
/** A press that moves less than this is a click. */
const DRAG_DISTANCE = 4;

export class Camera {
  /**
   * @param {HTMLElement} frame
   * @param {HTMLElement} world
   * @param {(position: string) => void} onMove It hears of the moves that the user makes.
   */
  constructor(frame, world, onMove) {
    this.frame = frame;
    this.world = world;
    this.onMove = onMove;
    /** The point of the world that is in the middle of the frame. */
    this.x = 0;
    this.y = 0;
    this.scale = 1;
    this.listenToPointers();
    frame.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  place(x, y, scale) {
    this.x = x;
    this.y = y;
    this.scale = clamp(scale, SCALES.least, SCALES.most);
    this.world.style.transform = `scale(${this.scale}) translate(${-x}px, ${-y}px)`;
  }

  /** Takes a position that `onMove` gave, and says whether it was one. */
  restore(position = "") {
    const [x, y, scale] = position.split("_").map(Number);
    const isValid = [x, y, scale].every(Number.isFinite);
    if (isValid) this.place(x, y, scale);
    return isValid;
  }

  report() {
    this.onMove([Math.round(this.x), Math.round(this.y), this.scale.toFixed(3)].join("_"));
  }

  /** @param {Box} bounds */
  scaleToFit({ width, height }) {
    const { clientWidth, clientHeight } = this.frame;
    return Math.min(
      (clientWidth - 2 * PADDING) / width,
      (clientHeight - 2 * PADDING) / height,
      SCALES.fitting,
    );
  }

  /** @param {Box} bounds */
  fit(bounds) {
    this.place(bounds.x + bounds.width / 2, bounds.y + bounds.height / 2, this.scaleToFit(bounds));
    this.report();
  }

  /**
   * Shows as much as stays legible, around a point.
   * @param {Box} bounds
   * @param {Point} point
   */
  frameAround(bounds, point) {
    const scale = Math.max(this.scaleToFit(bounds), SCALES.legible);
    const middle = (/** @type {number[]} */ ...[wish, start, length, room]) => {
      const half = (room / 2 - PADDING) / scale;
      return length <= 2 * half ? start + length / 2 : clamp(wish, start + half, start + length - half);
    };
    const x = middle(point.x, bounds.x, bounds.width, this.frame.clientWidth);
    this.place(x, middle(point.y, bounds.y, bounds.height, this.frame.clientHeight), scale);
  }

  /** Moves the drawing by so many pixels of the screen. */
  pan(/** @type {number} */ right, /** @type {number} */ down) {
    this.place(this.x - right / this.scale, this.y - down / this.scale, this.scale);
    this.report();
  }

  /**
   * @param {number} factor
   * @param {Point} [fixed] The point of the screen that stays where it is.
   */
  zoom(factor, fixed) {
    const { left, top, width, height } = this.frame.getBoundingClientRect();
    const scale = clamp(this.scale * factor, SCALES.least, SCALES.most);
    const shift = 1 / this.scale - 1 / scale;
    const [right, down] = fixed ? [fixed.x - left - width / 2, fixed.y - top - height / 2] : [0, 0];
    this.place(this.x + right * shift, this.y + down * shift, scale);
    this.report();
  }

  /** Pans just enough to show an element. */
  reveal(/** @type {Element} */ element) {
    const outer = this.frame.getBoundingClientRect();
    const inner = element.getBoundingClientRect();
    const right = Math.max(outer.left - inner.left, 0) + Math.min(outer.right - inner.right, 0);
    const down = Math.max(outer.top - inner.top, 0) + Math.min(outer.bottom - inner.bottom, 0);
    if (right || down) this.pan(right + PADDING * Math.sign(right), down + PADDING * Math.sign(down));
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    event.preventDefault();
    // A pinch on a touchpad arrives as the wheel with Ctrl.
    const factor = Math.exp(-clamp(event.deltaY, -25, 25) / 100);
    if (event.ctrlKey || event.metaKey) this.zoom(factor, { x: event.clientX, y: event.clientY });
    else this.pan(-event.deltaX, -event.deltaY);
  }

  listenToPointers() {
    const { frame } = this;
    /** @type {Map<number, Point>} */
    const pointers = new Map();
    frame.addEventListener("dragstart", (event) => event.preventDefault());
    frame.addEventListener("pointerdown", (event) => {
      if (event.button === 0) pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    });
    frame.addEventListener("pointermove", ({ pointerId, clientX: x, clientY: y }) => {
      const last = pointers.get(pointerId);
      if (!last) return;
      if (!frame.hasPointerCapture(pointerId) && distance(last, { x, y }) < DRAG_DISTANCE) return;
      // The click that ends a drag now goes to the frame, and not to a card.
      frame.setPointerCapture(pointerId);
      const other = [...pointers.values()].find((point) => point !== last);
      if (other) this.zoom(distance(other, { x, y }) / (distance(other, last) || 1), other);
      else this.pan(x - last.x, y - last.y);
      pointers.set(pointerId, { x, y });
    });
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      window.addEventListener(type, (event) => pointers.delete(event.pointerId));
    }
  }
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/**
 * @param {Point} one
 * @param {Point} other
 */
function distance(one, other) {
  return Math.hypot(one.x - other.x, one.y - other.y);
}
