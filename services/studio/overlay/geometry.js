/** @import { Rect } from "../web/page/messages.js" */

/**
 * An element's box, from the frame's corner.
 * @param {Element} element
 * @returns {Rect}
 */
export function boxOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

/**
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 */
export function covers(element, x, y) {
  const box = element.getBoundingClientRect();
  return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

/** @param {Element} element */
export function isShown(element) {
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}
