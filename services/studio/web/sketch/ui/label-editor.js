import { clamp, h, isComposing } from "../../ui/dom.js";
import { boxOf, kindOf, WORDS, wordsOf } from "../core/items.js";
import { curveOf, pointOn } from "../draw/arrow.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { Box, Item } from "../core/types.js" */
/** @import { View } from "./view.js" */

const NAMES = {
  frame: "Name",
  block: "Label",
  note: "Note",
  flow: "Intent",
  shape: "Text",
  backdrop: "",
};

/**
 * The field that lies over an item while its words are typed.
 * @param {Editor} editor
 * @param {View} view
 * @param {() => void} onClose
 */
export function labelEditor(editor, view, onClose) {
  const field = h("textarea", {
    class: "label-editor",
    hidden: "",
    maxlength: "4000",
    rows: "1",
    dir: "auto",
  });
  /** @type {Item | undefined} As it was when typing began. */
  let subject;

  /** @param {boolean} keeps */
  const close = (keeps) => {
    if (!subject) return;
    const [item, { value }] = [subject, field];
    subject = undefined;
    editor.state.update({ typing: undefined });
    const now = editor.get(item.id) ?? item;
    const isTyped = keeps && value !== wordsOf(item);
    const words = isTyped ? value : wordsOf(now);
    // A note or a text with nothing in it was begun and thought better of.
    if ((now.bounds ? !now.intent : now.kind === "text") && !words.trim())
      editor.patch(new Map([[item.id, null]]));
    else if (isTyped) editor.set(item.id, { [WORDS[kindOf(item.id)]]: words });
  };
  const place = () => {
    const item = editor.get(subject?.id);
    if (!item) return subject && close(false);
    const { x, y, width, height } = placeOf(item, editor, view);
    const size =
      item.fontSize ??
      (editor.kit.blocks[item.blockType ?? ""] ?? editor.kit.shapes[item.kind ?? ""])?.fontSize;
    const wide = Math.min(Math.max(width, 140), view.window.width - 16);
    Object.assign(field.style, {
      translate: `${clamp(x, 8, view.window.width - wide - 8)}px ${clamp(y, 8, view.window.height - 64)}px`,
      width: `${wide}px`,
      minHeight: `${Math.min(height, 160)}px`,
      fontSize: `${clamp((size ?? 0) * view.zoom, matchMedia("(pointer: coarse)").matches ? 16 : 13, 48)}px`,
    });
  };

  editor.state.watch(["typing"], ({ typing }) => {
    subject = editor.get(typing);
    field.hidden = !subject;
    if (!subject) return;
    field.value = wordsOf(subject);
    field.ariaLabel = NAMES[kindOf(subject.id)];
    field.placeholder = subject.bounds ? "What should happen here?" : field.ariaLabel;
    place();
    field.focus({ preventScroll: true });
    field.select();
  });
  editor.state.watch(["items"], place);
  view.place.watch(["x", "y", "zoom"], place);
  field.addEventListener("blur", () => document.hasFocus() && close(true));
  field.addEventListener("keydown", (event) => {
    const ends = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
    if (!ends || isComposing(event)) return;
    event.preventDefault();
    close(event.key === "Enter");
    onClose();
  });
  return field;
}

/** @type {(item: Item, editor: Editor, view: View) => Box} */
function placeOf(item, { get }, view) {
  const box = view.toScreen(item.toFrameId ? pointOn(curveOf(item, get), 0.5) : boxOf(item, get));
  if (item.toFrameId) return { x: box.x - 90, y: box.y - 16, width: 180, height: 0 };
  if (item.frameType) return { x: box.x, y: box.y - 36, width: 200, height: 0 };
  return item.bounds ? { x: box.x, y: box.y + box.height + 8, width: 260, height: 64 } : box;
}
