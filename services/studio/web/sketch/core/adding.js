// Adding things, by drawing them or by asking for them.

import { SELECT } from "./editor.js";
import { allOf, NOTE_BOX, ownBox } from "./items.js";

/** @import { Editor } from "./editor.js" */
/** @import { Box, Item, Operation, Tool } from "./types.js" */

const MARGIN = 24;
const GAP = 16;
const NOTE_SIZE = /** @type {const} */ ([NOTE_BOX.width, NOTE_BOX.height]);

/**
 * What a click with the tool draws.
 * @param {Editor} editor
 * @param {Tool} tool
 */
export function defaultSize({ kit }, { name, type = "" }) {
  const recipe = (name === "block" ? kit.blocks : kit.shapes)[type];
  const [width, height] = (name === "frame" ? kit.frames[type] : recipe?.size) ?? NOTE_SIZE;
  return { width, height };
}

/**
 * What the tool would add, as an item with no number yet.
 * @param {Editor} editor
 * @param {Tool} tool
 * @param {Box} box In the item's own coordinates.
 * @param {string | undefined} frameId
 * @returns {Item}
 */
export function draftOf({ kit }, { name, type = "" }, box, frameId) {
  const id = `${name}-0`;
  if (name === "frame") return { id, frameType: type, ...box };
  if (name === "shape") return { id, kind: type, text: type === "text" ? "Text" : "", ...box };
  if (name === "note") return { id, frameId, bounds: box };
  return { id, frameId, blockType: type, label: kit.blocks[type]?.label, ...box };
}

/**
 * Adds the last operation's item, and says whether that is now the selection.
 * @param {Editor} editor
 * @param {Operation[]} operations
 */
export function add(editor, operations) {
  editor.state.update({ tool: SELECT });
  return editor.selectAdded(editor.apply(operations).then((ids) => ids.slice(-1)));
}

/**
 * Starts on a note or a text. It is added with its words, so typing need not wait, and it is one step.
 * @param {Editor} editor
 * @param {Item} item With no number yet.
 */
export function write(editor, item) {
  editor.select([]);
  editor.state.update({ tool: SELECT, typing: item });
}

/**
 * Adds a frame beside the others, or a block beneath the others in the frame at hand.
 * @param {Editor} editor
 * @param {Tool} tool
 */
export async function insert(editor, tool) {
  // The one before it tells which frame is at hand.
  while (editor.arrival) await editor.arrival;
  if (await add(editor, insertion(editor, tool))) editor.reveal(editor.state.value.selection);
}

/**
 * @param {Editor} editor
 * @param {Tool} tool
 * @returns {Operation[]}
 */
function insertion(editor, tool) {
  if (tool.name === "frame") return [{ type: "addFrame", frameType: tool.type }];
  const size = defaultSize(editor, tool);
  if (tool.name === "shape") {
    const { x = 0, y = 0 } = editor.frame ?? editor.frames[0] ?? {};
    const above = { ...size, x, y: y - size.height - 2 * MARGIN };
    const { id: _, ...shape } = draftOf(editor, tool, above, undefined);
    return [{ type: "addCanvasItem", ...shape }];
  }
  const frame = editor.frame ?? editor.frames.at(-1);
  const room = frame ? ownBox(frame) : defaultSize(editor, { name: "frame", type: "phone" });
  const blocks = allOf(editor.state.value.items, "block").filter((it) => it.frameId === frame?.id);
  const beneath = Math.max(MARGIN, ...blocks.map(ownBox).map(({ y, height }) => y + height + GAP));
  const y = beneath + size.height <= room.height ? beneath : MARGIN;
  const width = Math.max(MARGIN, Math.min(size.width, room.width - 2 * MARGIN));
  const { id: _, ...block } = draftOf(
    editor,
    tool,
    { ...size, width, x: MARGIN, y },
    frame?.id ?? "$0",
  );
  const first = frame ? [] : [{ type: "addFrame", frameType: "phone" }];
  return [...first, { type: "addElement", ...block }];
}

/**
 * @param {Editor} editor
 * @param {Item} subject A block, or a frame.
 */
export function addNoteOn(editor, subject) {
  const place = subject.frameId
    ? { frameId: subject.frameId, elementId: subject.id, bounds: ownBox(subject) }
    : { frameId: subject.id, bounds: NOTE_BOX };
  write(editor, { id: "note-0", ...place });
}

/**
 * @param {Item} source A block, or a frame.
 * @param {string} toFrameId
 * @returns {Operation}
 */
export function flowFrom({ id, frameId }, toFrameId) {
  return { type: "addFlow", fromFrameId: frameId ?? id, elementId: frameId && id, toFrameId };
}
