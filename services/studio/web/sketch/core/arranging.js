// What can be done to the selection as a whole.

import { around } from "./geometry.js";
import { allOf, boxOf, kindOf, needsOf, placing } from "./items.js";

/** @import { Editor } from "./editor.js" */
/** @import { Box, Patches } from "./types.js" */

/**
 * The selected items that move by themselves: not flows, nor what another of them carries.
 * @param {Editor} editor
 */
export function movable(editor) {
  const ids = new Set(editor.state.value.selection);
  return editor.selected.filter(
    (item) => kindOf(item.id) !== "flow" && !needsOf(item).some((id) => ids.has(id)),
  );
}

/**
 * @param {Editor} editor
 * @param {(box: Box) => Box} change From each one's box on the canvas to its new one.
 * @returns {Patches}
 */
export function reshaped(editor, change) {
  const { get } = editor;
  return new Map(
    movable(editor).map((item) => [
      item.id,
      placing(item, change(boxOf(item, get)), get(item.frameId)),
    ]),
  );
}

/**
 * @param {Editor} editor
 * @param {"x" | "y"} axis
 * @param {number} share 0 for the start, 0.5 for the middle and 1 for the end.
 */
export function align(editor, axis, share) {
  const all = around(movable(editor).map((item) => boxOf(item, editor.get)));
  const side = axis === "x" ? "width" : "height";
  return editor.patch(
    reshaped(editor, (box) => ({ ...box, [axis]: all[axis] + (all[side] - box[side]) * share })),
  );
}

/**
 * @param {Editor} editor
 * @param {1 | -1} way To the front, or to the back.
 */
export function restack(editor, way) {
  const blocks = allOf(editor.state.value.items, "block");
  const layer = way * (Math.max(0, ...blocks.map((block) => way * (block.layer ?? 0))) + 1);
  const chosen = editor.selected.filter(({ blockType }) => blockType);
  return editor.patch(new Map(chosen.map(({ id }) => [id, { layer }])));
}

/** @param {Editor} editor */
export function remove(editor) {
  return editor.patch(new Map(editor.state.value.selection.map((id) => [id, null])));
}
