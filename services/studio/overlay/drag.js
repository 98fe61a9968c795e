import { boundsOf } from "./geometry.js";
import { beneathLayers, lookAt } from "./layers.js";
import { shadowCaretAt } from "./shadow.js";
import { caretAt, linesOf } from "./text.js";

/** @import { Gesture, Mode, Point } from "../web/page/messages.js" */
/** @import { Chooser } from "./chooser.js" */

/** A press that moves less than this is a click. */
const DRAG_SLOP = 5;
/** Ink keeps a point this often. */
const INK_STEP = 3;
const MAX_INK_POINTS = 1000;
/** An underline has no height, and means what stands on it. */
const LEAST_INK_SIZE = 24;

/** One press of the pointer. As it moves it selects text, draws ink or spans a box. */
export class Drag {
  /** It has moved too far to be a click. */
  moved = false;
  #draws;
  #start;
  #end;
  #stroke;
  /** Where a selection began. The browser's own would stop at links and at `user-select: none`. */
  #caret;

  /**
   * @param {Mode} mode
   * @param {Point} start
   */
  constructor(mode, start) {
    this.#draws = mode === "draw";
    this.#start = start;
    this.#end = start;
    this.#stroke = [start];
    this.#caret = mode === "comment" ? caretInWords(start) : null;
  }

  /**
   * @param {Point} point
   * @returns {Gesture}
   */
  moveTo(point) {
    const distance = (/** @type {Point} */ { x, y }) => Math.hypot(point.x - x, point.y - y);
    this.moved ||= distance(this.#start) >= DRAG_SLOP;
    this.#end = point;
    const isFar = distance(this.#stroke.at(-1) ?? point) >= INK_STEP;
    if (isFar && this.#stroke.length < MAX_INK_POINTS) this.#stroke.push(point);
    const range = this.#range();
    return {
      lines: range ? linesOf(range) : [],
      stroke: this.#draws ? this.#stroke : [],
      box: this.#draws || this.#caret ? null : boundsOf([this.#start, point]),
    };
  }

  /** @param {Chooser} chooser */
  finish(chooser) {
    const range = this.#range();
    if (range) return chooser.text(range, "pick");
    if (!this.#draws) return chooser.area(boundsOf([this.#start, this.#end]), []);
    const box = boundsOf(this.#stroke);
    const [width, height] = [box.width, box.height].map((size) => Math.max(size, LEAST_INK_SIZE));
    const corner = { x: box.x + box.width - (width ?? 0), y: box.y + box.height - (height ?? 0) };
    chooser.area(boundsOf([corner, ...this.#stroke]), this.#stroke);
  }

  #range() {
    if (!this.#caret) return null;
    const [range, end] = [this.#caret.cloneRange(), caretSeenAt(this.#end)];
    // A range cannot cross the edge of a shadow tree.
    if (end?.startContainer.getRootNode() !== range.startContainer.getRootNode()) return range;
    if (range.comparePoint(end.startContainer, end.startOffset) < 0) {
      range.setStart(end.startContainer, end.startOffset);
    } else {
      range.setEnd(end.startContainer, end.startOffset);
    }
    return range;
  }
}

/**
 * Null unless the point is on a line of text, or just beside one.
 * @param {Point} point
 */
function caretInWords({ x, y }) {
  const caret = caretSeenAt({ x, y });
  if (!(caret?.startContainer instanceof Text)) return null;
  const words = new Range();
  words.selectNodeContents(caret.startContainer);
  const isNear = (/** @type {DOMRect} */ line) =>
    x >= line.left - DRAG_SLOP && x <= line.right + DRAG_SLOP && y >= line.top && y <= line.bottom;
  return [...words.getClientRects()].some(isNear) ? caret : null;
}

/** @param {Point} point */
function caretSeenAt({ x, y }) {
  const { seen } = lookAt(x, y);
  return (
    (seen?.shadowRoot && shadowCaretAt(seen, x, y)) ?? beneathLayers(x, y, () => caretAt(x, y))
  );
}
