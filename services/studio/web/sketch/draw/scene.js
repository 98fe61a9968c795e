import { svg } from "../../ui/dom.js";
import { boxOf, kindOf, ownBox, wordsOf } from "../core/items.js";
import { curveOf, pathOf, pointOn } from "./arrow.js";
import { draw, rectangle } from "./marks.js";
import { wrap } from "./wrap.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { Box, Item, Lookup } from "../core/types.js" */

/** Items as SVG. Only those that have changed are drawn again. */
export class Scene {
  element = svg("g", {});
  #editor;
  #slides;
  /** @type {Map<string, { node: SVGElement, looks: string, x: number, y: number }>} */
  #drawn = new Map();

  /**
   * @param {Editor} editor
   * @param {boolean} [slides] An item that moves is translated, not drawn again. That suits a
   *   drag, but thousands of transforms would slow every frame of the window.
   */
  constructor(editor, slides = false) {
    this.#editor = editor;
    this.#slides = slides;
  }

  /**
   * @param {Item[]} items From back to front.
   * @param {Lookup} get
   */
  render(items, get) {
    const drawn = new Map();
    for (const item of items) {
      const box = item.image ? backdropBox(item, get) : boxOf(item, get);
      const path = item.toFrameId && pathOf(curveOf(item, get));
      const { blockType, fontSize, align, active } = item;
      const place = this.#slides ? [] : [box.x, box.y];
      const traits = [blockType, fontSize, align, active, item.image, path, box.width, box.height];
      const looks = `${traits} ${place} ${wordsOf(item)}`;
      let entry = this.#drawn.get(item.id);
      if (entry?.looks !== looks) {
        const node = svg("g", { "data-id": item.id }, ...this.#figures(item, box, get));
        entry = { node, looks, x: box.x, y: box.y };
      } else if (this.#slides) {
        entry.node.setAttribute("transform", `translate(${box.x - entry.x} ${box.y - entry.y})`);
      }
      drawn.set(item.id, entry);
    }
    for (const [id, entry] of this.#drawn) if (drawn.get(id) !== entry) entry.node.remove();
    this.#drawn = drawn;
    let next = this.element.firstChild;
    for (const { node } of drawn.values()) {
      if (node === next) next = node.nextSibling;
      else this.element.insertBefore(node, next);
    }
  }

  /**
   * @param {Item} item
   * @param {Box} area
   * @param {Lookup} get
   */
  #figures(item, area, get) {
    const { kit, server } = this.#editor;
    switch (kindOf(item.id)) {
      case "frame":
        return [rectangle(area, "sheet")];
      case "note":
        return [rectangle(area, "noted", 4)];
      case "backdrop": {
        const href = `${server.base}images/${item.image}`;
        const fit = { href, preserveAspectRatio: "xMinYMin slice" };
        return area.height > 0 ? [svg("image", { ...area, ...fit })] : [];
      }
      case "flow": {
        const curve = curveOf(item, get);
        const { x, y } = pointOn(curve, 0.5);
        const [intent] = wrap(wordsOf(item), { width: 200, height: 0 }, 13, true);
        const words = svg(
          "text",
          { class: "intent middle bold", x, y: y - 8, "font-size": 13 },
          intent,
        );
        return [svg("path", { class: "flow", d: pathOf(curve) }), words];
      }
      default: {
        const recipe = item.blockType ? kit.blocks[item.blockType] : kit.shapes[item.kind ?? ""];
        const size = item.fontSize ?? recipe?.fontSize ?? 0;
        const subject = {
          area,
          label: wordsOf(item),
          size,
          align: item.align,
          active: item.active,
        };
        return draw(recipe?.marks ?? [], subject);
      }
    }
  }
}

/**
 * As wide as its frame, and cut off at the frame's foot.
 * @param {Item} backdrop
 * @param {Lookup} get
 */
function backdropBox(backdrop, get) {
  const frame = get(backdrop.frameId) ?? backdrop;
  const [room, own] = [ownBox(frame), ownBox(backdrop)];
  const height = Math.min(room.height, (own.height * room.width) / own.width);
  return { ...room, height: frame.hideBackdrop ? 0 : height };
}
