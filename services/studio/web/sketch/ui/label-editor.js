import { clamp, h, isComposing } from "../../ui/dom.js";
import { boxOf, isNew, kindOf, needsOf, WORDS } from "../core/items.js";
import { curveOf, pointOn } from "../draw/arrow.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { Box, Draft, Item } from "../core/types.js" */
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
  const { drafts } = editor;
  /** @type {Draft | undefined} */
  let draft;

  /** @param {"Enter" | "Escape" | "blur"} how */
  const close = (how) => {
    if (!draft) return;
    const [ended, now] = [draft, editor.get(draft.item.id)];
    draft = undefined;
    editor.state.update({ typing: undefined });
    const [isTyped, isBlank] = [ended.words !== ended.seen[0], !ended.words.trim()];
    if (how === "Escape") {
      drafts.discard(ended);
      if (!isTyped || isBlank) return;
      const keep = () => drafts.send(ended);
      editor.tell({ text: "Your words were not kept.", actions: [["Keep them", keep]] });
    } else if (now && isTyped && isBlank && isOnlyWords(now, ended)) {
      drafts.discard(ended);
      editor.patch(new Map([[now.id, null]]));
    } else {
      const adding = drafts.send(ended);
      if (how === "Enter" && isNew(ended.item)) editor.selectAdded(adding);
    }
  };
  const place = () => {
    const item = editor.get(draft?.item.id) ?? draft?.item;
    // If someone deletes the item, the field stays where it is and typing goes on.
    if (!item || !needsOf(item).every(editor.get)) return;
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
    field.hidden = !typing;
    if (!typing) return;
    draft = drafts.begin(typing, WORDS[kindOf(typing.id)]);
    field.value = draft.words;
    field.ariaLabel = NAMES[kindOf(typing.id)];
    field.placeholder = typing.bounds ? "What should happen here?" : field.ariaLabel;
    place();
    field.focus({ preventScroll: true });
    field.select();
  });
  editor.state.watch(["items"], place);
  view.place.watch(["x", "y", "zoom"], place);
  field.addEventListener("input", () => draft && drafts.keep(draft, field.value));
  field.addEventListener("blur", () => document.hasFocus() && close("blur"));
  field.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    const breaksLine = shiftKey && draft?.field !== "name" && draft?.field !== "intent";
    if (!(key === "Escape" || (key === "Enter" && !breaksLine)) || isComposing(event)) return;
    event.preventDefault();
    close(key);
    onClose();
  });
  return field;
}

/**
 * A note or a text that would be nothing without the words that the person has seen.
 * @type {(item: Item, draft: Draft) => boolean}
 */
const isOnlyWords = (item, { field, seen }) =>
  (item.bounds ? !item.intent : item.kind === "text") && seen.includes(item[field] ?? "");

/** @type {(item: Item, editor: Editor, view: View) => Box} */
function placeOf(item, { get }, view) {
  const box = view.toScreen(item.toFrameId ? pointOn(curveOf(item, get), 0.5) : boxOf(item, get));
  if (item.toFrameId) return { x: box.x - 90, y: box.y - 16, width: 180, height: 0 };
  if (item.frameType) return { x: box.x, y: box.y - 36, width: 200, height: 0 };
  return item.bounds ? { x: box.x, y: box.y + box.height + 8, width: 260, height: 64 } : box;
}
