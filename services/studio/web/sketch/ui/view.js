import { Store } from "../../core/store.js";
import { clamp } from "../../ui/dom.js";
import { centreOf, contains } from "../core/geometry.js";

/** @import { Box, Point } from "../core/types.js" */

const LEAST_ZOOM = 0.02;
const LEGIBLE_ZOOM = 0.25;
const MOST_ZOOM = 4;
const MARGIN = 48;

/**
 * Which part of the canvas its element shows: where the canvas's origin is, and how large it is.
 */
export class View {
  place = new Store({ x: MARGIN, y: MARGIN, zoom: 1 });
  #element;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    /** @type {Box | undefined} */
    let was;
    // What is in the middle stays there when a panel opens or the window changes.
    new ResizeObserver(() => {
      const now = this.window;
      if (was) this.pan((now.width - was.width) / 2, (now.height - was.height) / 2);
      was = now;
    }).observe(element);
  }

  get zoom() {
    return this.place.value.zoom;
  }

  /** @returns {Box} */
  get window() {
    return { x: 0, y: 0, width: this.#element.clientWidth, height: this.#element.clientHeight };
  }

  /** @type {(point: Point) => Point} */
  toCanvas({ x, y }) {
    return { x: (x - this.place.value.x) / this.zoom, y: (y - this.place.value.y) / this.zoom };
  }

  /** @type {(box: Point & Partial<Box>) => Box} */
  toScreen({ x, y, width = 0, height = 0 }) {
    const { zoom, ...origin } = this.place.value;
    return {
      x: origin.x + x * zoom,
      y: origin.y + y * zoom,
      width: width * zoom,
      height: height * zoom,
    };
  }

  /** @type {(x: number, y: number) => void} */
  pan(x, y) {
    this.place.update({ x: this.place.value.x + x, y: this.place.value.y + y });
  }

  /**
   * @param {number} factor
   * @param {Point} [about] The point of the window that stays where it is.
   */
  scale(factor, about = centreOf(this.window)) {
    this.#put(this.toCanvas(about), about, this.zoom * factor);
  }

  /** @param {Box} box */
  fit(box) {
    const { width, height } = this.window;
    const margin = Math.min(MARGIN, width / 16);
    const zoom = Math.min(1, (width - 2 * margin) / box.width, (height - 2 * MARGIN) / box.height);
    this.#put(centreOf(box), centreOf(this.window), zoom);
  }

  /**
   * Moves only if the box is out of view, or too small to work on.
   * @param {Box} box
   */
  reveal(box) {
    const [shown, { width, height }] = [this.toScreen(box), this.window];
    if (this.zoom < LEGIBLE_ZOOM) return this.fit(box);
    if (contains(this.window, shown)) return;
    if (shown.width > width || shown.height > height) this.fit(box);
    else this.#put(centreOf(box), centreOf(this.window), this.zoom);
  }

  /** @type {(point: Point, at: Point, zoom: number) => void} */
  #put(point, at, wanted) {
    const zoom = clamp(wanted, LEAST_ZOOM, MOST_ZOOM);
    this.place.update({ x: at.x - point.x * zoom, y: at.y - point.y * zoom, zoom });
  }
}
