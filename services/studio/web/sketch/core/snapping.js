import { boxOf, kindOf } from "./items.js";

/** @import { Guide, Item, Items, Point } from "./types.js" */

const GRID = 8;
const REACH_PX = 6;

/** Draws edges and centres to those of their neighbours, or else to the grid. */
export class Snapper {
  #lines;
  #origin;

  /**
   * @param {Items} items
   * @param {Item | undefined} frame Without one, the neighbours are the frames and shapes.
   * @param {string[]} moving
   */
  constructor(items, frame, moving) {
    const left = new Set(moving);
    /** @param {Item} item */
    const isNeighbour = ({ id, blockType, frameId }) =>
      frame
        ? id === frame.id || (blockType && frameId === frame.id)
        : ["frame", "shape"].includes(kindOf(id));
    const boxes = [...items.values()]
      .filter((item) => isNeighbour(item) && !left.has(item.id))
      .map((item) => boxOf(item, (id) => items.get(id ?? "")));
    this.#lines = {
      x: boxes.flatMap(({ x, width }) => [x, x + width / 2, x + width]),
      y: boxes.flatMap(({ y, height }) => [y, y + height / 2, y + height]),
    };
    this.#origin = { x: frame?.x ?? 0, y: frame?.y ?? 0 };
  }

  /**
   * How far to shift something, and the lines that it then lies on.
   * @param {{ x: number[], y: number[] }} edges Its own lines. The first of each meets the grid.
   * @param {number} zoom
   * @param {{ altKey: boolean, ctrlKey: boolean, metaKey: boolean }} keys Any of them frees it.
   * @returns {Point & { guides: Guide[] }}
   */
  snap(edges, zoom, { altKey, ctrlKey, metaKey }) {
    const isFree = altKey || ctrlKey || metaKey;
    const shift = { x: 0, y: 0, guides: /** @type {Guide[]} */ ([]) };
    for (const axis of /** @type {const} */ (["x", "y"])) {
      const [first] = edges[axis];
      if (first === undefined) continue;
      const [step, own] = [isFree ? 1 : GRID, first - this.#origin[axis]];
      shift[axis] = Math.round(own / step) * step - own;
      let [nearest, at] = [isFree ? -1 : REACH_PX / zoom, Number.NaN];
      for (const line of this.#lines[axis]) {
        for (const edge of edges[axis]) {
          if (Math.abs(line - edge) >= nearest) continue;
          [nearest, at, shift[axis]] = [Math.abs(line - edge), line, line - edge];
        }
      }
      if (!Number.isNaN(at)) shift.guides.push({ axis, at });
    }
    return shift;
  }
}
