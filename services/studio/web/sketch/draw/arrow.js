// The curve of a flow, as the server's `arrow.rs` lays it.

import { clamp } from "../../ui/dom.js";
import { centreOf, distance } from "../core/geometry.js";
import { boxOf } from "../core/items.js";

/** @import { Box, Item, Lookup, Point } from "../core/types.js" */
/** @typedef {[Point, Point, Point, Point]} Curve */

const [RIGHT, LEFT, DOWN, UP] = [
  { x: 1, y: 0 },
  { x: -1, y: 0 },
  { x: 0, y: 1 },
  { x: 0, y: -1 },
];

/** @type {(flow: Item, get: Lookup) => Curve} */
export function curveOf(flow, get) {
  const box = (/** @type {string | undefined} */ id) => boxOf(get(id) ?? flow, get);
  return curveBetween(
    box(flow.elementId ?? flow.fromFrameId),
    box(flow.fromFrameId),
    box(flow.toFrameId),
  );
}

/**
 * @param {Box} source The frame `from`, or a block in it.
 * @param {Box} from
 * @param {Box} to
 * @returns {Curve}
 */
export function curveBetween(source, from, to) {
  const right = (/** @type {Box} */ box) => box.x + box.width;
  const bottom = (/** @type {Box} */ box) => box.y + box.height;
  const { x, y } = centreOf(source);
  const along = {
    x: clamp(x, to.x + to.width * 0.1, to.x + to.width * 0.9),
    y: clamp(y, to.y + to.height * 0.1, to.y + to.height * 0.9),
  };
  /** @type {[gap: number, start: Point, out: Point, end: Point, back: Point][]} */
  const ways = [
    [to.x - right(from), { x: right(source), y }, RIGHT, { ...along, x: to.x }, LEFT],
    [from.x - right(to), { x: source.x, y }, LEFT, { ...along, x: right(to) }, RIGHT],
    [to.y - bottom(from), { x, y: bottom(source) }, DOWN, { ...along, y: to.y }, UP],
    [from.y - bottom(to), { x, y: source.y }, UP, { ...along, y: bottom(to) }, DOWN],
  ];
  if (JSON.stringify(from) === JSON.stringify(to)) {
    ways.push([0, { x: right(source), y }, RIGHT, { x: right(to), y: to.y + 24 }, RIGHT]);
  }
  const [, start, out, end, back] = ways.reduce((best, way) => (way[0] > best[0] ? way : best));
  const reach = clamp(distance(start, end) / 2.5, 24, 160);
  /** @type {(point: Point, way: Point) => Point} */
  const pulled = (point, way) => ({ x: point.x + way.x * reach, y: point.y + way.y * reach });
  return [start, pulled(start, out), pulled(end, back), end];
}

/** @type {(curve: Curve, share: number) => Point} */
export function pointOn([a, b, c, d], t) {
  const s = 1 - t;
  const mix = (/** @type {"x" | "y"} */ axis) =>
    s ** 3 * a[axis] + 3 * s * t * (s * b[axis] + t * c[axis]) + t ** 3 * d[axis];
  return { x: mix("x"), y: mix("y") };
}

/**
 * SVG path data for the curve and its head.
 * @param {Curve} curve
 */
export function pathOf(curve) {
  const [, , before, { x, y }] = curve;
  const length = distance(before, { x, y });
  const [dx, dy] = [(before.x - x) / length, (before.y - y) / length];
  const barb = (/** @type {number} */ side) =>
    `${x + 11 * dx + side * dy} ${y + 11 * dy - side * dx}`;
  const [a, b, c, d] = curve.map((point) => `${point.x} ${point.y}`);
  return `M${a}C${b} ${c} ${d}M${barb(7)}L${d} ${barb(-7)}`;
}
