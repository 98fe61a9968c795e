// What can be done to the selection as a whole.

import { around } from "./geometry.js";
import { allOf, boxOf, kindOf, needsOf, nounOf, ownBox, placing } from "./items.js";

/** @import { Editor } from "./editor.js" */
/** @import { Box, Fields, Item, Operation, Patches, Point } from "./types.js" */

const CLIPBOARD_FORMAT = "agentic-html/napkin-items";
const PASTE_OFFSET = 16;
const FRAME_GAP = 120;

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

/**
 * The selection with what it carries, as text for the clipboard.
 * @param {Editor} editor
 */
export function copied(editor) {
  const ids = new Set(editor.state.value.selection);
  // In drawing order, whatever carries an item comes before it.
  const items = [...editor.state.value.items.values()].filter((item) => {
    const isCarried = [item.frameId, item.fromFrameId, item.elementId].some(
      (id) => id && ids.has(id),
    );
    return !item.image && (ids.has(item.id) || (isCarried && ids.add(item.id)));
  });
  return JSON.stringify({ format: CLIPBOARD_FORMAT, items });
}

/**
 * @param {Editor} editor
 * @param {string} text Anything that is not from `copied` is left alone.
 */
export async function paste(editor, text) {
  const items = itemsIn(text);
  const copiedIds = new Set(items.map(({ id }) => id));
  const isLoose = (/** @type {Item} */ item) => !needsOf(item).some((id) => copiedIds.has(id));
  const onCanvas = items.filter((item) => needsOf(item).length === 0);
  const inFrame = items.filter((item) => item.frameId && isLoose(item));

  /** @type {Operation[]} */
  const operations = [];
  const isOwn = (/** @type {Item} */ { id }) => editor.state.value.selection.includes(id);
  const chosen = inFrame.some(isOwn) ? undefined : editor.frame;
  if (inFrame.length > 0 && editor.frames.length === 0) operations.push({ type: "addFrame" });
  const homeOf = (/** @type {Item} */ item) =>
    (chosen ?? editor.get(item.frameId) ?? editor.frames[0])?.id ?? "$0";
  const [canvasShift, frameShift] = [
    shiftOnCanvas(editor, onCanvas),
    shiftInFrame(editor, inFrame, homeOf),
  ];

  /** @type {Map<string | undefined, string>} */
  const renamed = new Map();
  /** @type {Map<string | undefined, string>} */
  const homes = new Map();
  for (const item of items) {
    const { id, hideBackdrop: _, ...rest } = item;
    /** @type {Fields} */
    const fields = { ...rest, elementId: renamed.get(item.elementId) };
    const own = item.frameId ?? item.fromFrameId;
    const home = renamed.get(own) ?? homes.get(item.elementId) ?? homeOf(item);
    const shift = !own ? canvasShift : renamed.has(own) ? { x: 0, y: 0 } : frameShift;
    const box = { ...ownBox(item), x: ownBox(item).x + shift.x, y: ownBox(item).y + shift.y };
    if (item.toFrameId) {
      const toFrameId = renamed.get(item.toFrameId) ?? editor.get(item.toFrameId)?.id;
      if (!toFrameId || !(renamed.has(own) || fields.elementId)) continue;
      Object.assign(fields, { fromFrameId: home, toFrameId });
    } else Object.assign(fields, item.bounds ? { bounds: box } : box, own && { frameId: home });
    homes.set(id, home);
    renamed.set(id, `$${operations.length}`);
    operations.push({ ...fields, type: `add${nounOf(id)}` });
  }
  const ids = await editor.apply(operations);
  const pasted = [...onCanvas, ...inFrame].flatMap(
    ({ id }) => ids[Number(renamed.get(id)?.slice(1))] ?? [],
  );
  if (pasted.length === 0) return;
  editor.select(pasted);
  editor.reveal(pasted);
}

/**
 * The server judges their fields.
 * @param {string} text
 * @returns {Item[]}
 */
function itemsIn(text) {
  try {
    const { format, items } = JSON.parse(text);
    return format === CLIPBOARD_FORMAT
      ? items.filter((/** @type {Item} */ { id }) => nounOf(id))
      : [];
  } catch {
    return [];
  }
}

/**
 * Frames go beside all the others, and shapes just off their originals.
 * @param {Editor} editor
 * @param {Item[]} items
 * @returns {Point}
 */
function shiftOnCanvas({ frames }, items) {
  if (!items.some(({ frameType }) => frameType)) return { x: PASTE_OFFSET, y: PASTE_OFFSET };
  if (frames.length === 0) return { x: 0, y: 0 };
  const taken = around(frames.map(ownBox));
  return { x: taken.x + taken.width + FRAME_GAP - around(items.map(ownBox)).x, y: 0 };
}

/**
 * As far as it takes not to hide a block that is already there.
 * @param {Editor} editor
 * @param {Item[]} items
 * @param {(item: Item) => string} homeOf
 * @returns {Point}
 */
function shiftInFrame(editor, [first], homeOf) {
  if (!first) return { x: 0, y: 0 };
  const there = [...editor.state.value.items.values()].filter(
    ({ frameId }) => frameId === homeOf(first),
  );
  const { x, y } = ownBox(first);
  let shift = 0;
  while (there.map(ownBox).some((box) => box.x === x + shift && box.y === y + shift))
    shift += PASTE_OFFSET;
  return { x: shift, y: shift };
}
