/** @import { Box, Point } from "./types.js" */

/** @type {(box: Box) => Point} */
export const centreOf = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(box: Box, by: number) => Box} */
export const grown = ({ x, y, width, height }, by) => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});

/** @type {(outer: Box, inner: Point & Partial<Box>) => boolean} */
export const contains = (outer, { x, y, width = 0, height = 0 }) =>
  x >= outer.x &&
  y >= outer.y &&
  x + width <= outer.x + outer.width &&
  y + height <= outer.y + outer.height;

/** @type {(a: Box, b: Box) => boolean} */
export const overlaps = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/**
 * The box around boxes or points.
 * @param {(Point & Partial<Box>)[]} parts At least one.
 * @returns {Box}
 */
export function around(parts) {
  const [x, y] = [Math.min(...parts.map(({ x }) => x)), Math.min(...parts.map(({ y }) => y))];
  const right = Math.max(...parts.map(({ x, width = 0 }) => x + width));
  const bottom = Math.max(...parts.map(({ y, height = 0 }) => y + height));
  return { x, y, width: right - x, height: bottom - y };
}
