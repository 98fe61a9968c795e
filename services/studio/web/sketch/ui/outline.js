// The sketch as lists, which is also how a screen reader gets around it.

import { button, h } from "../../ui/dom.js";
import { allOf, kindOf, wordsOf } from "../core/items.js";
import { icon } from "./icons.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { Item } from "../core/types.js" */

/**
 * What sort of thing an item is, in a word or two.
 * @param {Editor} editor
 * @param {Item} item
 */
export function titleOf({ kit }, { id, blockType = "", kind }) {
  const shape = kind === "text" ? "Canvas text" : "Shape";
  const titles = { frame: "Frame", note: "Note", flow: "Flow", backdrop: "Backdrop", shape };
  const own = kindOf(id);
  return own === "block" ? (kit.blocks[blockType]?.title ?? "Block") : titles[own];
}

/**
 * @param {Editor} editor
 * @param {Item} item
 */
export function rowWords(editor, { id, elementId, fromFrameId, toFrameId }) {
  const nameOf = (/** @type {string | undefined} */ id) => {
    const item = editor.get(id);
    return item && (wordsOf(item) || titleOf(editor, item));
  };
  return toFrameId ? `${nameOf(elementId ?? fromFrameId)} → ${nameOf(toFrameId)}` : nameOf(id);
}

/**
 * @param {Editor} editor
 * @param {string} heading
 * @param {Item[]} items
 */
export function list(editor, heading, items) {
  const notes = allOf(editor.state.value.items, "note");
  const rows = items.map((item) => {
    const kind = kindOf(item.id);
    const emblem = item.bounds
      ? h("span", { class: "number" }, String(notes.indexOf(item) + 1))
      : icon(
          kind === "shape"
            ? item.kind === "text"
              ? "text"
              : "container"
            : kind === "backdrop"
              ? "frame"
              : kind,
        );
    const choose = () => editor.show([item.id]);
    const aside = item.blockType && wordsOf(item) && h("small", {}, titleOf(editor, item));
    return h(
      "li",
      {},
      button(
        { class: `quiet row ${kind}`, value: item.id },
        choose,
        emblem,
        h("bdi", {}, rowWords(editor, item)),
        aside,
      ),
    );
  });
  return rows.length > 0 && h("section", {}, h("h3", {}, heading), h("ul", {}, ...rows));
}
