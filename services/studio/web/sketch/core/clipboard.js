// Copies of items, within a sketch and between sketches.

import { replaceWith } from "./files.js";
import { around, overlaps } from "./geometry.js";
import { needsOf, nounOf, ownBox } from "./items.js";

/** @import { Editor } from "./editor.js" */
/** @import { Fields, Item, Operation, Point } from "./types.js" */

const CLIPBOARD_FORMAT = "agentic-html/napkin-items";
const FILE_FORMAT = '"agentic-html/napkin"';
const PASTE_OFFSET = 16;
const FRAME_GAP = 120;

/** @type {Map<string, string>} By the id of a flow that was cut, the one that took its place. */
const successors = new Map();

/**
 * The selection with what it carries and the flows that lead to it, as text for the clipboard.
 * @param {Editor} editor
 */
export function copied({ state, server }) {
  const ids = new Set(state.value.selection);
  // In drawing order, whatever an item needs comes before it.
  const items = [...state.value.items.values()].filter(
    (item) => (ids.has(item.id) || needsOf(item).some((id) => ids.has(id))) && ids.add(item.id),
  );
  return JSON.stringify({ format: CLIPBOARD_FORMAT, sketch: server.base, items });
}

/**
 * @param {Editor} editor
 * @param {string} text A whole sketch is offered, and anything else that is not from `copied` is left alone.
 */
export async function paste(editor, text) {
  // Where a copy goes depends on the one before it.
  while (editor.arrival) await editor.arrival;
  const { sketch, items: all } = contentOf(text);
  if (all.length === 0 && text.includes(FILE_FORMAT)) {
    const open = () => editor.attempt(() => replaceWith(editor, "the pasted sketch", text));
    const offer = "That is a whole sketch. It would take the place of what is drawn here.";
    return editor.tell({ text: offer, actions: [["Open it", open]] });
  }
  const items = all.filter(({ image }) => !image);
  /** In another sketch the same ids name other things. */
  const here = (/** @type {string | undefined} */ id) =>
    sketch === editor.server.base ? editor.get(id) : undefined;
  const copiedIds = new Set(items.map(({ id }) => id));
  const isLoose = (/** @type {Item} */ item) => !needsOf(item).some((id) => copiedIds.has(id));
  const onCanvas = items.filter((item) => needsOf(item).length === 0);
  const inFrame = items.filter((item) => item.frameId && isLoose(item));

  /** @type {Operation[]} */
  const operations = [];
  const isOwn = (/** @type {Item} */ { id }) =>
    here(id) && editor.state.value.selection.includes(id);
  const chosen = inFrame.some(isOwn) ? undefined : editor.frame;
  if (inFrame.length > 0 && editor.frames.length === 0) operations.push({ type: "addFrame" });
  const homeOf = (/** @type {Item} */ item) =>
    (chosen ?? here(item.frameId) ?? editor.frames[0])?.id ?? "$0";
  const [canvasShift, frameShift] = [
    shiftOnCanvas(editor, onCanvas),
    shiftInFrame(editor, inFrame, homeOf),
  ];

  /** @type {Map<string | undefined, string>} */
  const renamed = new Map();
  /** @type {Map<string | undefined, string>} */
  const homes = new Map();
  /** @type {string[]} The flows that come back to a source that stayed. */
  const rejoined = [];
  for (const item of items) {
    const { id, hideBackdrop: _, ...rest } = item;
    /** @type {Fields} */
    const fields = { ...rest, elementId: renamed.get(item.elementId) };
    const own = item.frameId ?? item.fromFrameId;
    const home = renamed.get(own) ?? homes.get(item.elementId) ?? homeOf(item);
    const shift = !own ? canvasShift : renamed.has(own) ? { x: 0, y: 0 } : frameShift;
    const box = { ...ownBox(item), x: ownBox(item).x + shift.x, y: ownBox(item).y + shift.y };
    const stayed = renamed.has(item.elementId ?? own) ? undefined : here(item.elementId ?? own);
    if (item.toFrameId) {
      const toFrameId = renamed.get(item.toFrameId) ?? here(item.toFrameId)?.id;
      if (!toFrameId) continue;
      if (renamed.has(item.elementId ?? own)) Object.assign(fields, { fromFrameId: home });
      else if (stayed && !here(id) && !here(successors.get(id))) {
        const fromFrameId = stayed.frameId ?? stayed.id;
        Object.assign(fields, { fromFrameId, elementId: item.elementId });
        rejoined.push(id);
      } else continue;
      fields.toFrameId = toFrameId;
    } else {
      Object.assign(fields, item.bounds ? { bounds: box } : box, own && { frameId: home });
      if (stayed?.frameId === home) fields.elementId = stayed.id;
    }
    homes.set(id, home);
    renamed.set(id, `$${operations.length}`);
    operations.push({ ...fields, type: `add${nounOf(id)}` });
  }
  if (operations.length === 0) return;

  const pasting = editor.apply(operations).then((ids) => {
    const copyOf = (/** @type {string} */ id) => ids[Number(renamed.get(id)?.slice(1))] ?? [];
    for (const id of rejoined) successors.set(id, String(copyOf(id)));
    if (ids.length > 0 && all.some(({ id, image }) => image && !here(id))) {
      const text = "A captured page is not pasted with its frame. Undo brings a cut one back.";
      editor.tell({ text });
    }
    return [...onCanvas, ...inFrame].flatMap(({ id }) => copyOf(id));
  });
  if (await editor.selectAdded(pasting)) editor.reveal(editor.state.value.selection);
}

/**
 * The server judges the items' fields.
 * @param {string} text
 * @returns {{ sketch?: string, items: Item[] }}
 */
function contentOf(text) {
  try {
    const { format, sketch, items } = JSON.parse(text);
    const isItem = (/** @type {Item} */ { id, image }) => nounOf(id) || image;
    return { sketch, items: format === CLIPBOARD_FORMAT ? items.filter(isItem) : [] };
  } catch {
    return { items: [] };
  }
}

/**
 * Frames go where they were if that is free, and else beside all the others. Shapes go just off
 * their originals.
 * @param {Editor} editor
 * @param {Item[]} items
 * @returns {Point}
 */
function shiftOnCanvas({ frames }, items) {
  if (!items.some(({ frameType }) => frameType)) return { x: PASTE_OFFSET, y: PASTE_OFFSET };
  const [boxes, taken] = [items.map(ownBox), frames.map(ownBox)];
  if (!boxes.some((box) => taken.some((frame) => overlaps(box, frame)))) return { x: 0, y: 0 };
  const { x, width } = around(taken);
  return { x: x + width + FRAME_GAP - around(boxes).x, y: 0 };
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
