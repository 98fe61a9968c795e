/** @import { Point, Rect } from "../web/page/messages.js" */

/**
 * A box from the frame's corner.
 * @param {Element | Range} thing
 */
export function boxOf(thing) {
  return plainRect(thing.getBoundingClientRect());
}

/**
 * @param {Rect} rect
 * @returns {Rect}
 */
export function plainRect({ x, y, width, height }) {
  return { x, y, width, height };
}

/**
 * The same place from the document's corner.
 * @template {Point} Place
 * @param {Place} place
 * @returns {Place}
 */
export function inDocument(place) {
  return { ...place, x: place.x + scrollX, y: place.y + scrollY };
}

/**
 * @param {Point[]} points
 * @returns {Rect}
 */
export function boundsOf(points) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/**
 * @param {Rect} a
 * @param {Rect} b
 * @returns {Rect | null}
 */
export function overlapOf(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : null;
}

/**
 * @param {Element | Range} thing
 * @param {number} x
 * @param {number} y
 */
export function covers(thing, x, y) {
  const box = thing.getBoundingClientRect();
  return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

/** @param {Element} element */
export function isShown(element) {
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}
