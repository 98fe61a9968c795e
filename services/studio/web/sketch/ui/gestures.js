// What a press on the canvas does, by the tool in hand and by what is under it.

import { add, addNoteOn, defaultSize, draftOf, flowFrom, write } from "../core/adding.js";
import { movable } from "../core/arranging.js";
import { SELECT } from "../core/editor.js";
import { around, centreOf, contains } from "../core/geometry.js";
import { allOf, boxOf, differing, frameIdOf, nounOf, ownBox, placing } from "../core/items.js";
import { Snapper } from "../core/snapping.js";
import { curveBetween } from "../draw/arrow.js";
import { frameAt, handleAt, handleOf, idsWithin, itemAt, solidAt } from "./picking.js";

/** @import { Box, Gesture, Item, Patches, Point } from "../core/types.js" */
/** @import { SketchCanvas } from "./sketch-canvas.js" */

const LEAST_SIDE = 8;

/**
 * The resize handle of the selection that a pointer is on.
 * @param {SketchCanvas} canvas
 * @param {Point} at
 * @param {PointerEvent} event
 */
export function gripAt({ editor, view }, at, { pointerType }) {
  const [only, other] = editor.selected;
  if (!only || other || only.toFrameId) return undefined;
  return handleAt(boxOf(only, editor.get), at, (pointerType === "touch" ? 16 : 6) / view.zoom);
}

/**
 * @param {SketchCanvas} canvas
 * @param {Point} start
 * @param {PointerEvent} event
 * @returns {Gesture & { pans?: boolean }}
 */
export function gestureFor(canvas, start, event) {
  const { editor, view } = canvas;
  const { tool, selection } = editor.state.value;
  if (canvas.isPanning || tool.name === "hand" || event.button === 1) return panning(canvas, start);
  if (tool.name === "flow") return connecting(canvas, start);
  if (tool.name !== "select") return drawing(canvas, start, event);

  const [hit, grip, [only]] = [
    itemAt(editor, start, view.zoom),
    gripAt(canvas, start, event),
    editor.selected,
  ];
  if (grip && only && !hit?.bounds) return resizing(canvas, only, grip, start);
  const isSelected = !!hit && selection.includes(hit.id);
  const toggled = isSelected
    ? selection.filter((id) => id !== hit.id)
    : [...selection, hit?.id ?? []].flat();
  const click = () => editor.select(event.shiftKey ? toggled : hit ? [hit.id] : []);
  // The ground of a frame or container is for selecting on, until it is itself selected.
  const isGround =
    hit && (hit.frameType || hit.kind === "container") && contains(ownBox(hit), start);
  if (!hit || hit.toFrameId || (isGround && !isSelected)) {
    return event.pointerType === "touch"
      ? panning(canvas, start, click)
      : selecting(canvas, start, event, click);
  }
  if (!isSelected) click();
  return moving(canvas, start, isSelected ? click : () => {});
}

/** @type {(canvas: SketchCanvas, start: Point, click?: () => void) => Gesture & { pans: true }} */
const panning = ({ view }, start, click) => ({
  pans: true,
  move: ({ x, y }) => view.pan((x - start.x) * view.zoom, (y - start.y) * view.zoom),
  end: (_, hasMoved) => hasMoved || click?.(),
});

/** @type {(canvas: SketchCanvas, start: Point, event: PointerEvent, click: () => void) => Gesture} */
function selecting(canvas, start, { shiftKey }, click) {
  const { editor } = canvas;
  const kept = shiftKey ? editor.state.value.selection : [];
  return {
    move(at) {
      const marquee = around([start, at]);
      editor.select([...new Set([...kept, ...idsWithin(editor, marquee)])]);
      canvas.show({ marquee });
    },
    end: (_, hasMoved) => hasMoved || click(),
  };
}

/** @type {(box: Box) => { x: number[], y: number[] }} */
const linesOf = ({ x, y, width, height }) => ({
  x: [x, x + width / 2, x + width],
  y: [y, y + height / 2, y + height],
});

/** @type {(canvas: SketchCanvas, start: Point, click: () => void) => Gesture} */
function moving(canvas, start, click) {
  const { editor, view } = canvas;
  const [{ get, frames }, { items, selection }] = [editor, editor.state.value];
  const moved = movable(editor).map((item) => ({ item, box: boxOf(item, get) }));
  const whole = around(moved.map(({ box }) => box));
  /** @type {Map<Item | undefined, Snapper>} */
  const snappers = new Map();
  const standing = frames.filter(({ id }) => !selection.includes(id));
  const under = (/** @type {Box} */ box) =>
    standing.findLast((frame) => contains(ownBox(frame), centreOf(box)));
  /** @type {Patches} */
  let patches = new Map();
  return {
    move(at, event) {
      const by = { x: at.x - start.x, y: at.y - start.y };
      if (event.shiftKey) by[Math.abs(by.x) > Math.abs(by.y) ? "y" : "x"] = 0;
      const free = { ...whole, x: whole.x + by.x, y: whole.y + by.y };
      const home = moved.every(({ item }) => item.frameId) ? under(free) : undefined;
      const snapper = snappers.get(home) ?? new Snapper(items, home, selection);
      snappers.set(home, snapper);
      const { guides, ...snap } = snapper.snap(linesOf(free), view.zoom, event);
      patches = new Map();
      for (const { item, box } of moved) {
        const placed = { ...box, x: box.x + by.x + snap.x, y: box.y + by.y + snap.y };
        const frame = (item.blockType && under(placed)) || get(item.frameId);
        const fields = Object.entries(placing(item, placed, frame));
        // Someone else may resize it meanwhile.
        patches.set(
          item.id,
          Object.fromEntries(fields.filter(([name]) => name !== "width" && name !== "height")),
        );
      }
      canvas.show({ patches, guides });
    },
    end: (_, hasMoved) => (hasMoved ? editor.patch(patches) : click()),
  };
}

/** @type {(canvas: SketchCanvas, item: Item, grip: Point, start: Point) => Gesture} */
function resizing(canvas, item, grip, start) {
  const { editor, view } = canvas;
  const [box, frame] = [boxOf(item, editor.get), editor.get(item.frameId)];
  const [snapper, corner] = [
    new Snapper(editor.state.value.items, frame, [item.id]),
    handleOf(box, grip),
  ];
  /** @type {Patches} */
  const patches = new Map();
  return {
    move(at, event) {
      const to = { x: corner.x + at.x - start.x, y: corner.y + at.y - start.y };
      const edges = { x: grip.x === 0.5 ? [] : [to.x], y: grip.y === 0.5 ? [] : [to.y] };
      const { guides, ...snap } = snapper.snap(edges, view.zoom, event);
      const resized = { ...box };
      for (const [axis, side] of /** @type {const} */ ([
        ["x", "width"],
        ["y", "height"],
      ])) {
        if (grip[axis] === 0.5) continue;
        const [edge, far] = [to[axis] + snap[axis], box[axis] + box[side]];
        resized[side] = Math.max(LEAST_SIDE, grip[axis] ? edge - box[axis] : far - edge);
        resized[axis] = grip[axis] ? box[axis] : far - resized[side];
      }
      // Someone else may move its other sides meanwhile.
      patches.set(item.id, differing(item, placing(item, resized, frame)));
      canvas.show({ patches, guides });
    },
    end: () => editor.patch(patches),
  };
}

/**
 * What a click at a point would add, or a drag from it.
 * @param {SketchCanvas} canvas
 * @param {Point} start
 * @param {Point | undefined} end
 * @param {PointerEvent} event
 */
export function draftAt({ editor, view }, start, end, event) {
  const { tool, items } = editor.state.value;
  const needsFrame = tool.name === "block" || tool.name === "note";
  const frame = needsFrame ? frameAt(editor, start) : undefined;
  const snapper = new Snapper(items, frame, []);
  const snapped = (/** @type {Point} */ { x, y }) => {
    const shift = snapper.snap({ x: [x], y: [y] }, view.zoom, event);
    return { x: x + shift.x, y: y + shift.y };
  };
  const size = defaultSize(editor, tool);
  const centred = { x: start.x - size.width / 2, y: start.y - size.height / 2 };
  const box = end
    ? around([snapped(start), snapped(end)])
    : { ...snapped(needsFrame ? centred : start), ...size };
  const own = {
    x: box.x - (frame?.x ?? 0),
    y: box.y - (frame?.y ?? 0),
    width: Math.max(LEAST_SIDE, box.width),
    height: Math.max(LEAST_SIDE, box.height),
  };
  const type = end && tool.name === "frame" ? "custom" : tool.type;
  return draftOf(editor, { ...tool, type }, own, frame?.id);
}

/** @type {(canvas: SketchCanvas, start: Point, event: PointerEvent) => Gesture} */
export function drawing(canvas, start, event) {
  const { editor } = canvas;
  let draft = draftAt(canvas, start, undefined, event);
  return {
    move(at, moved) {
      draft = draftAt(canvas, start, at, moved);
      canvas.show({ draft });
    },
    end(_, hasMoved) {
      const [{ id, ...fields }, subject] = [draft, solidAt(editor, start)];
      const operation = { type: `add${nounOf(id)}`, ...fields };
      if (draft.bounds && !hasMoved && subject?.blockType) return addNoteOn(editor, subject);
      if (draft.bounds && draft.frameId) return write(editor, draft);
      if (draft.kind === "text") return write(editor, { ...draft, text: "" });
      if (draft.frameId || draft.frameType || draft.kind) return add(editor, [operation]);
      if (draft.bounds || editor.frames.length > 0) {
        return editor.tell({ text: `A ${draft.bounds ? "note" : "block"} goes inside a frame.` });
      }
      const [{ x, y }, margin] = [ownBox(draft), 24];
      const first = { type: "addFrame", x: x - margin, y: y - margin };
      return add(editor, [first, { ...operation, frameId: "$0", x: margin, y: margin }]);
    },
  };
}

/** @type {(canvas: SketchCanvas, start: Point) => Gesture} */
function connecting(canvas, start) {
  const { editor } = canvas;
  const source = solidAt(editor, start);
  const from = source && editor.get(frameIdOf(source));
  const targetAt = (/** @type {Point} */ at) => {
    const frame = frameAt(editor, at);
    return frame?.id === from?.id ? undefined : frame;
  };
  return {
    move(at) {
      if (!source || !from) return;
      const [box, target] = [boxOf(source, editor.get), targetAt(at)];
      const curve = target
        ? curveBetween(box, ownBox(from), ownBox(target))
        : curveBetween(box, box, around([at]));
      canvas.show({ curve, hovered: target });
    },
    end(at) {
      const target = targetAt(at);
      const twin = allOf(editor.state.value.items, "flow").find(
        (it) => (it.elementId ?? it.fromFrameId) === source?.id && it.toFrameId === target?.id,
      );
      if (twin) editor.state.update({ tool: SELECT, selection: [twin.id] });
      else if (source && target) add(editor, [flowFrom(source, target.id)]);
      else editor.tell({ text: "Drag from a block or a frame to the frame that it leads to." });
    },
  };
}
