// What is drawn at one size whatever the zoom: names, pins, outlines, handles and guides.

import { svg } from "../../ui/dom.js";
import { grown } from "../core/geometry.js";
import { boxOf, wordsOf } from "../core/items.js";
import { curveOf, pathOf } from "../draw/arrow.js";
import { rectangle } from "../draw/marks.js";
import { wrap } from "../draw/wrap.js";
import { HANDLES, handleOf, NAME_SIZE, PIN_RADIUS } from "./picking.js";

/** @import { Curve } from "../draw/arrow.js" */
/** @import { Box, Guide, Item, Lookup, Patches, Point } from "../core/types.js" */
/** @import { View } from "./view.js" */

/** @typedef {ReturnType<typeof import("./picking.js").pinsOf>} Pins */

/**
 * What a gesture, or the pointer's passing, shows for the moment.
 * @typedef {object} Showing
 * @property {Patches} [patches]
 * @property {Item} [draft]
 * @property {Item} [hovered]
 * @property {Box} [marquee]
 * @property {Curve} [curve]
 * @property {Guide[]} [guides]
 */

/**
 * The names of frames, and the pins of notes.
 * @param {Item[]} items
 * @param {Lookup} get
 * @param {View} view
 * @param {Pins} pins
 */
export function captions(items, get, view, pins) {
  return items.flatMap((item) => {
    if (!item.frameType && !item.bounds) return [];
    const { x, y, width } = view.toScreen(boxOf(item, get));
    if (item.frameType) {
      const [name] = wrap(wordsOf(item), { width, height: 0 }, NAME_SIZE, true);
      return svg("text", { class: "frame-name", x, y: y - 8 }, name);
    }
    const pin = pins.get(item.id);
    if (!pin) return [];
    const cx = x + width - pin.inset;
    return [
      svg("circle", { class: "note-pin", cx, cy: y, r: PIN_RADIUS }),
      svg("text", { class: "note-number", x: cx, y: y + 4 }, `${pin.number}`),
    ];
  });
}

/**
 * @param {Item[]} selected
 * @param {Showing} showing
 * @param {Lookup} get
 * @param {View} view
 * @param {Pins} pins
 */
export function markings(selected, showing, get, view, pins) {
  const { hovered, marquee, curve, guides = [], patches } = showing;
  /** @type {(point: Point) => Point} */
  const onScreen = (point) => view.toScreen(point);
  const arrow = (/** @type {Curve} */ points, /** @type {string} */ paint) =>
    svg("path", { class: paint, d: pathOf(/** @type {Curve} */ (points.map(onScreen))) });
  const outline = (/** @type {Item} */ item, /** @type {string} */ paint) =>
    item.toFrameId
      ? arrow(curveOf(item, get), `${paint} wide`)
      : rectangle(view.toScreen(boxOf(item, get)), paint);
  const lines = guides.map(({ axis, at }) => {
    const { x, y } = view.toScreen({ x: at, y: at });
    const ends = axis === "x" ? { x1: x, x2: x, y2: "100%" } : { y1: y, y2: y, x2: "100%" };
    return svg("line", { class: "guide", x1: 0, y1: 0, ...ends });
  });
  const [only, other] = selected;
  const box = only && !other && !only.toFrameId && !marquee ? boxOf(only, get) : undefined;
  const cornerOf = (/** @type {Box} */ { x, y, width }) => `${x + width} ${y}`;
  const hasPin = (/** @type {Box} */ own) =>
    [...pins.keys()]
      .flatMap((id) => get(id) ?? [])
      .some((note) => cornerOf(boxOf(note, get)) === cornerOf(own));
  return [
    hovered && get(hovered.id) && outline(get(hovered.id) ?? hovered, "hovered"),
    ...lines,
    ...selected.map((item) => outline(item, "chosen")),
    ...(box ? handles(view.toScreen(box), hasPin(box)) : []),
    box && patches && measure(box, view.toScreen(box)),
    marquee && rectangle(view.toScreen(marquee), "marquee"),
    curve && arrow(curve, "flow"),
  ];
}

/**
 * @param {Box} box
 * @param {boolean} hasPin In its top right corner.
 */
function handles(box, hasPin) {
  const isRoomy = Math.min(box.width, box.height) > 28;
  const shown = HANDLES.filter(
    ({ x, y }) => (isRoomy || (x !== 0.5 && y !== 0.5)) && !(hasPin && x === 1 && y === 0),
  );
  return shown.map((it) =>
    rectangle(grown({ ...handleOf(box, it), width: 0, height: 0 }, 4), "handle", 2),
  );
}

/** @type {(box: Box, shown: Box) => SVGElement} */
function measure({ width, height }, shown) {
  const [x, y] = [shown.x + shown.width / 2, shown.y + shown.height + 20];
  return svg("text", { class: "measure", x, y }, `${Math.round(width)} × ${Math.round(height)}`);
}
