// The keyboard, and the clipboard.

import { isComposing } from "../../ui/dom.js";
import { openShortcutSheet } from "../../ui/modal.js";
import { addNoteOn } from "../core/adding.js";
import { remove, reshaped, restack } from "../core/arranging.js";
import { copied, paste } from "../core/clipboard.js";
import { SELECT } from "../core/editor.js";
import { save } from "../core/files.js";
import { allOf } from "../core/items.js";
import { holding } from "./held-keys.js";
import { ZOOM_STEP } from "./sketch-canvas.js";
import { TOOLS } from "./top-bar.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { Box } from "../core/types.js" */
/** @import { SketchCanvas } from "./sketch-canvas.js" */

const MOD = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl";
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LARGE_STEP = 8;
const PAN_PX = 64;

/**
 * An undo queues behind an add by itself, and a tool must be in hand before the drag that follows.
 * N is a tool only while no block is selected.
 * @param {string} name
 */
const needsSelection = (name) =>
  name === "n" || !(/^mod .*[yz]$/.test(name) || TOOLS.some(({ key }) => key === name));

/**
 * @param {Editor} editor
 * @param {SketchCanvas} canvas
 */
export function followKeys(editor, canvas) {
  const shortcuts = shortcutsOf(editor, canvas);
  const nudge = nudging(editor, canvas);
  const hold = holding(editor);
  const isFree = (/** @type {Event} */ { target, defaultPrevented }) =>
    canvas.isConnected &&
    !defaultPrevented &&
    !document.querySelector("dialog, :popover-open") &&
    !(target instanceof Element && target.matches("input:not([type=checkbox]), textarea, select"));
  const isEditing = () => editor.state.value.mode === "edit";

  addEventListener("keydown", (event) => {
    if (!isFree(event) || isComposing(event)) return;
    const { key, ctrlKey, metaKey, shiftKey, altKey, target } = event;
    const isOnControl = target instanceof Element && target.matches("button, a, input");
    if (isOnControl && (key === " " || key === "Enter")) return;
    const name = ctrlKey || metaKey ? `mod ${shiftKey ? "shift " : ""}${key}` : key;
    let action = altKey ? undefined : shortcuts.get(name.toLowerCase());
    if (!isEditing())
      action = ["Escape", "p"].includes(name) ? () => editor.setMode("edit") : undefined;
    else if (ARROWS[name]) action = () => nudge.by(event);
    if ((action || name.length === 1) && hold(event, needsSelection(name.toLowerCase()))) return;
    if (!action) return;
    event.preventDefault();
    if (!ARROWS[name] && name !== "Escape") nudge.end();
    if (name !== "Escape" || !nudge.abandon()) action();
  });
  const release = (/** @type {Event} */ event) => {
    const key = event instanceof KeyboardEvent ? event.key : undefined;
    if (!key || key === " ") canvas.isPanning = false;
    if (!key || ARROWS[key]) nudge.end();
  };
  addEventListener("keyup", release);
  addEventListener("blur", release);

  for (const type of /** @type {const} */ (["copy", "cut", "paste"])) {
    document.addEventListener(type, (event) => {
      if (!isFree(event) || !isEditing()) return;
      if (type === "paste") return paste(editor, event.clipboardData?.getData("text/plain") ?? "");
      if (editor.selected.length === 0 || String(getSelection())) return;
      event.preventDefault();
      event.clipboardData?.setData("text/plain", copied(editor));
      if (type === "cut") remove(editor);
    });
  }
}

/**
 * An arrow key is one gesture from its press to its release, however often it repeats.
 * @param {Editor} editor
 * @param {SketchCanvas} canvas
 */
function nudging(editor, canvas) {
  /** @type {Box | undefined} How far each has been changed. */
  let held;
  /** From where the items are now, since someone else may have moved them meanwhile. */
  const nudged = (/** @type {Box} */ sum) =>
    reshaped(editor, (box) => ({
      x: box.x + sum.x,
      y: box.y + sum.y,
      width: Math.max(1, box.width + sum.width),
      height: Math.max(1, box.height + sum.height),
    }));
  const abandon = () => {
    if (!held) return false;
    held = undefined;
    canvas.show({});
    editor.endGesture();
    return true;
  };
  return {
    abandon,
    /** @param {KeyboardEvent} event */
    by({ key, shiftKey, altKey }) {
      const [x, y] = ARROWS[key] ?? [0, 0];
      if (editor.selected.length === 0) return canvas.view.pan(-x * PAN_PX, -y * PAN_PX);
      if (!held) editor.beginGesture();
      held ??= { x: 0, y: 0, width: 0, height: 0 };
      const [sum, step] = [held, shiftKey ? LARGE_STEP : 1];
      sum[altKey ? "width" : "x"] += x * step;
      sum[altKey ? "height" : "y"] += y * step;
      canvas.show({ patches: nudged(sum) });
    },
    end() {
      if (held) editor.patch(nudged(held));
      abandon();
    },
  };
}

/**
 * @param {Editor} editor
 * @param {SketchCanvas} canvas
 * @returns {Map<string, () => unknown>}
 */
function shortcutsOf(editor, canvas) {
  const { state } = editor;
  const selectable = () => [...state.value.items.values()].filter(({ image }) => !image);
  const selectNext = (/** @type {1 | -1} */ step) => {
    const ids = selectable().map(({ id }) => id);
    const at = ids.indexOf(state.value.selection[0] ?? "");
    const next = ids.at(at < 0 ? Math.min(step, 0) : (at + step) % ids.length);
    if (!next) return;
    editor.select([next]);
    editor.reveal([next]);
    canvas.focus();
  };
  const selectAll = () => {
    const { frame } = editor;
    const blocks = allOf(state.value.items, "block").filter(({ frameId }) => frameId === frame?.id);
    const onCanvas = selectable().filter(({ frameType, kind }) => frameType || kind);
    editor.select((blocks.length > 0 ? blocks : onCanvas).map(({ id }) => id));
  };
  const stepBack = (/** @type {"undo" | "redo"} */ verb) => () =>
    canvas.abandon() || editor.stepBack(verb);
  return new Map(
    Object.entries({
      ...Object.fromEntries(TOOLS.map(({ key, tool }) => [key, () => state.update({ tool })])),
      n: () => {
        const [only, other] = editor.selected;
        if (only?.blockType && !other) addNoteOn(editor, only);
        else state.update({ tool: { name: "note" } });
      },
      " ": () => {
        canvas.isPanning = true;
      },
      escape: () =>
        canvas.abandon() ||
        state.update(state.value.tool === SELECT ? { selection: [] } : { tool: SELECT }),
      enter: () => state.update({ typing: editor.selected[0] }),
      delete: () => remove(editor),
      backspace: () => remove(editor),
      j: () => selectNext(1),
      k: () => selectNext(-1),
      p: () => editor.setMode("prototype"),
      "]": () => restack(editor, 1),
      "[": () => restack(editor, -1),
      "+": () => canvas.view.scale(ZOOM_STEP),
      "=": () => canvas.view.scale(ZOOM_STEP),
      "-": () => canvas.view.scale(1 / ZOOM_STEP),
      0: () => canvas.view.scale(1 / canvas.view.zoom),
      1: () => editor.reveal([]),
      "?": openShortcuts,
      "mod z": stepBack("undo"),
      "mod shift z": stepBack("redo"),
      "mod y": stepBack("redo"),
      "mod d": () => paste(editor, copied(editor)),
      "mod a": selectAll,
      "mod s": () => save(editor, "napkin"),
    }),
  );
}

export function openShortcuts() {
  const sheet = {
    Tools: [...TOOLS.map(({ key, label }) => [key.toUpperCase(), label]), ["P", "Prototype"]],
    "The selection": [
      ["J K", "Next and previous"],
      [`${MOD} A`, "All in the frame"],
      ["Enter", "Type its words"],
      ["← →", "Move; further with Shift"],
      ["Alt ← →", "Resize"],
      ["] [", "To the front, to the back"],
      [`${MOD} D`, "Duplicate"],
      ["Delete", "Delete"],
    ],
    Looking: [
      ["Space", "Hold, and drag to pan"],
      ["+ -", "Zoom"],
      ["0", "Actual size"],
      ["1", "Show everything"],
    ],
    Editing: [
      [`${MOD} Z`, "Undo"],
      [`${MOD} Shift Z`, "Redo"],
      ["Alt", "Hold, to drag without snapping"],
      [`${MOD} S`, "Save to File"],
    ],
  };
  openShortcutSheet(sheet);
}
