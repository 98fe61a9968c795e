// What lies under the pointer. It is worked out from the items, so the drawing takes no events.

import { contains, distance, grown, overlaps } from "../core/geometry.js";
import { allOf, boxOf, kindOf, ownBox, wordsOf } from "../core/items.js";
import { curveOf, pointOn } from "../draw/arrow.js";
import { widthOf } from "../draw/wrap.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { Box, Item, Items, Point } from "../core/types.js" */

export const PIN_RADIUS = 11;
export const NAME_SIZE = 12;
const NAME_HEIGHT = 24;
const THIN_PX = 56;
const CURVE_SAMPLES = 60;

/** Each as its share of a box's width and height. */
export const HANDLES = [0, 0.5, 1]
  .flatMap((y) => [0, 0.5, 1].map((x) => ({ x, y })))
  .filter(({ x, y }) => x !== 0.5 || y !== 0.5);

/**
 * Each note's number, and how many pixels its pin lies left of its top right corner. Notes that
 * share a corner line up there, so that each can be seen and picked.
 * @param {Items} items
 */
export function pinsOf(items) {
  /** @type {Map<string, number>} */
  const taken = new Map();
  const pins = allOf(items, "note").map((note, index) => {
    const { x, y, width } = ownBox(note);
    const corner = `${note.frameId} ${x + width} ${y}`;
    const inset = taken.get(corner) ?? 0;
    taken.set(corner, inset + 2 * PIN_RADIUS + 2);
    return /** @type {const} */ ([note.id, { number: index + 1, inset }]);
  });
  return new Map(pins);
}

/** @type {(box: Box, handle: Point) => Point} */
export const handleOf = (box, { x, y }) => ({
  x: box.x + box.width * x,
  y: box.y + box.height * y,
});

/**
 * The handle that is being taken: a corner, or anywhere on an edge.
 * @param {Box} box
 * @param {Point} at
 * @param {number} reach
 */
export function handleAt(box, at, reach) {
  /** @type {(offset: number, length: number) => number} */
  const share = (offset, length) => {
    // A small box keeps a middle to be moved by.
    const inward = Math.min(reach, length / 5);
    return offset < inward ? 0 : offset > length - inward ? 1 : 0.5;
  };
  const handle = { x: share(at.x - box.x, box.width), y: share(at.y - box.y, box.height) };
  return contains(grown(box, reach), at) && (handle.x !== 0.5 || handle.y !== 0.5)
    ? handle
    : undefined;
}

/** @type {(editor: Editor, at: Point) => Item | undefined} */
export const frameAt = ({ frames }, at) => frames.findLast((frame) => contains(ownBox(frame), at));

/**
 * The block at a point, or else the frame.
 * @type {(editor: Editor, at: Point) => Item | undefined}
 */
export function solidAt({ state, get }, at) {
  const items = [...state.value.items.values()];
  return items.findLast((it) => (it.blockType || it.frameType) && contains(boxOf(it, get), at));
}

/**
 * @param {Editor} editor
 * @param {Point} at
 * @param {number} zoom
 */
export function itemAt({ state, get }, at, zoom) {
  const pins = pinsOf(state.value.items);
  const hits = [...state.value.items.values()].filter((item) => {
    const box = boxOf(item, get);
    switch (kindOf(item.id)) {
      case "backdrop":
        return false;
      case "note": {
        const x = box.x + box.width - (pins.get(item.id)?.inset ?? 0) / zoom;
        return distance({ x, y: box.y }, at) <= (PIN_RADIUS + 2) / zoom;
      }
      case "flow": {
        const curve = curveOf(item, get);
        const reach = Math.max(7 / zoom, distance(curve[0], curve[3]) / CURVE_SAMPLES);
        // Its very start belongs to the block that it leaves.
        const points = Array.from({ length: CURVE_SAMPLES }, (_, n) =>
          pointOn(curve, (n + 2) / (CURVE_SAMPLES + 1)),
        );
        return points.some((point) => distance(point, at) <= reach);
      }
      case "frame": {
        const width = Math.min(box.width, (widthOf(wordsOf(item), NAME_SIZE, true) + 24) / zoom);
        const name = { x: box.x, y: box.y - NAME_HEIGHT / zoom, width, height: NAME_HEIGHT / zoom };
        return contains(box, at) || contains(name, at);
      }
      default:
        return contains(grown(box, 2 / zoom), at);
    }
  });
  // A flow can be picked elsewhere along its way, and a thin block that it crosses cannot.
  const [top, solid] = [hits.at(-1), hits.findLast(({ toFrameId }) => !toFrameId)];
  return solid?.blockType && ownBox(solid).height * zoom < THIN_PX ? solid : top;
}

/**
 * Whole frames and containers, and whatever else the box touches.
 * @param {Editor} editor
 * @param {Box} marquee
 */
export function idsWithin({ state, get }, marquee) {
  const caught = [...state.value.items.values()].filter((item) => {
    const needsWhole = item.frameType || item.kind === "container";
    const catches = needsWhole ? contains : overlaps;
    return (needsWhole || item.blockType || item.kind) && catches(marquee, boxOf(item, get));
  });
  const ids = new Set(caught.map(({ id }) => id));
  return caught.filter(({ frameId }) => !ids.has(frameId ?? "")).map(({ id }) => id);
}
