// Reading items, and turning changes to them into operations.

/** @import { Box, Fields, Item, Items, Kind, Lookup, Operation, Patches } from "./types.js" */

/** @param {string} id */
export const kindOf = (id) => /** @type {Kind} */ (id.slice(0, id.indexOf("-")));

/** @param {string} id */
const numberOf = (id) => Number(id.slice(id.indexOf("-") + 1));

/**
 * It is being drawn or typed, and has no number yet.
 * @param {Item} item
 */
export const isNew = ({ id }) => numberOf(id) === 0;

/** Where a note lies that is on a whole frame. */
export const NOTE_BOX = { x: 24, y: 24, width: 120, height: 64 };

/** The field that holds what is typed on each kind. */
export const WORDS = /** @type {const} */ ({
  frame: "name",
  block: "label",
  note: "note",
  flow: "intent",
  shape: "text",
  backdrop: "source",
});

/** @param {Item} item */
export const wordsOf = (item) => item[WORDS[kindOf(item.id)]] ?? "";

/**
 * @param {Items} items
 * @param {Kind} kind
 */
export const allOf = (items, kind) => [...items.values()].filter(({ id }) => kindOf(id) === kind);

/**
 * The flows that lead from a block, oldest first.
 * @param {Items} items
 * @param {Item} block
 */
export const flowsFrom = (items, block) =>
  allOf(items, "flow").filter(({ elementId }) => elementId === block.id);

/**
 * The frame that an item is, is in, or starts from.
 * @param {Item} item
 */
export const frameIdOf = (item) =>
  kindOf(item.id) === "frame" ? item.id : (item.frameId ?? item.fromFrameId);

/**
 * Without those whose frame or block is gone, and in the order in which they are drawn.
 * @param {Items} items
 * @returns {Items}
 */
export function inOrder(items) {
  /** @param {Item} item */
  const place = ({ id, kind, frameId = id, layer = 0 }) =>
    ({
      shape: [kind === "container" ? 0 : 2, 0, 0, 0],
      frame: [1, numberOf(id), 0, 0],
      backdrop: [1, numberOf(frameId), 1, 0],
      block: [1, numberOf(frameId), 2, layer],
      flow: [3, 0, 0, 0],
      note: [4, 0, 0, 0],
    })[kindOf(id)].concat(numberOf(id));
  const placed = [...items.values()]
    .filter((item) => needsOf(item).every((id) => items.has(id)))
    .map((item) => ({ item, place: place(item) }));
  placed.sort((a, b) => a.place.reduce((order, at, i) => order || at - (b.place[i] ?? 0), 0));
  return new Map(placed.map(({ item }) => [item.id, item]));
}

/**
 * The ids of what an item cannot exist without.
 * @param {Item} item
 */
export function needsOf({ frameId, fromFrameId, toFrameId, elementId }) {
  return [frameId, fromFrameId, toFrameId, elementId].filter((id) => id !== undefined);
}

/**
 * In the item's own coordinates.
 * @param {Item} item
 * @returns {Box}
 */
export function ownBox(item) {
  const { x = 0, y = 0, width = 0, height = 0 } = item.bounds ?? item;
  return { x, y, width, height };
}

/**
 * On the canvas.
 * @param {Item} item
 * @param {Lookup} get
 */
export function boxOf(item, get) {
  const [box, frame] = [ownBox(item), get(item.frameId)];
  return { ...box, x: box.x + (frame?.x ?? 0), y: box.y + (frame?.y ?? 0) };
}

/**
 * The fields that give an item this box on the canvas.
 * @param {Item} item
 * @param {Box} box
 * @param {Item | undefined} frame That it is to be in.
 */
export function placing(item, box, frame) {
  const own = { ...box, x: box.x - (frame?.x ?? 0), y: box.y - (frame?.y ?? 0) };
  if (item.bounds) return { bounds: own };
  return frame && frame.id !== item.frameId ? { ...own, frameId: frame.id } : own;
}

/**
 * The items that patches change, as the server will have them: a block takes its notes and flows along.
 * @param {Items} items
 * @param {Patches} patches
 * @returns {Items}
 */
export function patched(items, patches) {
  /** @type {Items} */
  const changed = new Map();
  for (const [id, fields] of patches) {
    const item = items.get(id);
    if (!item || !fields) continue;
    const kept = Object.entries({ ...item, ...fields }).filter(([, value]) => value !== null);
    changed.set(id, /** @type {Item} */ ({ id, ...Object.fromEntries(kept) }));
  }
  for (const item of items.values()) {
    const block = item.elementId && !patches.has(item.id) && changed.get(item.elementId);
    if (!block) continue;
    const [from, to, { bounds }] = [ownBox(items.get(block.id) ?? block), ownBox(block), item];
    if (!bounds) changed.set(item.id, { ...item, fromFrameId: block.frameId });
    else {
      const fits = JSON.stringify(ownBox(item)) === JSON.stringify(from);
      const moved = { ...bounds, x: bounds.x + to.x - from.x, y: bounds.y + to.y - from.y };
      changed.set(item.id, { ...item, frameId: block.frameId, bounds: fits ? to : moved });
    }
  }
  return changed;
}

/** What each kind is called in an operation's type, and the field that names one. */
const NAMES = {
  frame: ["Frame", "frameId"],
  block: ["Element", "elementId"],
  note: ["Note", "noteId"],
  flow: ["Flow", "flowId"],
  shape: ["CanvasItem", "itemId"],
  backdrop: [],
};

/** @param {string} id */
export const nounOf = (id) => NAMES[kindOf(id)][0];

/**
 * The fields by which an operation names an item.
 * @param {Item} item
 */
function targetOf({ id, blockType, frameId }) {
  return { ...(blockType && { frameId }), [NAMES[kindOf(id)][1] ?? ""]: id };
}

/** @type {(item: Item, patch: Fields) => Operation} */
export const updating = (item, patch) => ({
  type: `update${nounOf(item.id)}`,
  ...targetOf(item),
  patch,
});

/**
 * Of these fields, those that the item does not have already.
 * @param {Item} item
 * @param {Fields} fields
 * @returns {Fields}
 */
export function differing(item, fields) {
  const isNews = (/** @type {[string, unknown]} */ [name, value]) =>
    JSON.stringify(value) !== JSON.stringify(Reflect.get(item, name) ?? null);
  return Object.fromEntries(Object.entries(fields).filter(isNews));
}

/**
 * @param {Items} items
 * @param {Patches} patches
 * @returns {Operation[]}
 */
export function operationsFor(items, patches) {
  return [...patches].flatMap(([id, fields]) => {
    const item = items.get(id);
    // The server deletes dependants itself.
    if (!item || needsOf(item).some((needed) => patches.get(needed) === null)) return [];
    const target = targetOf(item);
    if (!fields) return { type: `delete${nounOf(id)}`, ...target };
    const { frameId: toFrameId, x, y } = fields;
    if (toFrameId) return { type: "moveElement", ...target, x, y, toFrameId };
    // Only what differs, so that someone else's change to another field is kept.
    const patch = differing(item, fields);
    return Object.keys(patch).length > 0 ? updating(item, patch) : [];
  });
}
