import { button, fill, h } from "../../ui/dom.js";
import { addNoteOn, flowFrom } from "../core/adding.js";
import { align, copied, paste, remove, restack } from "../core/arranging.js";
import { save } from "../core/files.js";
import { allOf, kindOf } from "../core/items.js";
import { askToCapture } from "./dialogs.js";
import { ItemFields } from "./fields.js";
import { iconButton } from "./icons.js";
import { list, titleOf } from "./outline.js";

/** @import { Child } from "../../ui/dom.js" */
/** @import { Editor } from "../core/editor.js" */
/** @import { Item } from "../core/types.js" */
/** @typedef {(editor: Editor, item: Item, fields: ItemFields) => Child[]} Form */

const ALIGNMENTS = /** @type {const} */ ([
  ["left", "Align left edges", "x", 0],
  ["centre", "Align centres", "x", 0.5],
  ["right", "Align right edges", "x", 1],
  ["top", "Align tops", "y", 0],
  ["middle", "Align middles", "y", 0.5],
  ["bottom", "Align bottoms", "y", 1],
]);

/**
 * The selection's fields, and lists of what it holds.
 * @param {Editor} editor
 */
export function inspector(editor) {
  const title = h("h2", { tabindex: "-1", "aria-live": "polite" });
  const [actions, form] = [h("div", { class: "actions" }), h("div", { class: "item-form" })];
  const lists = h("div", { class: "lists" });
  const scroller = h("div", { class: "panel-scroll" }, form, lists);
  const panel = h(
    "aside",
    { class: "inspector", "aria-label": "Details" },
    h("header", {}, title, actions),
    scroller,
  );
  /** @type {ItemFields | undefined} */
  let fields;
  let [builtFor, listedFor] = ["", ""];

  editor.state.watch(["selection", "items"], ({ selection, items }) => {
    const hadFocus = panel.contains(document.activeElement);
    const { selected, frames } = editor;
    const only = selected.length === 1 ? selected[0] : undefined;
    // The form is built again only if other controls are needed, so that typing in it goes on.
    const names = only?.frameType ? [] : frames.map(({ id, name }) => [id, name]);
    const shape = JSON.stringify([
      selection,
      only?.blockType,
      only && names,
      backdropOf(editor, only)?.id,
    ]);
    if (shape !== builtFor) {
      builtFor = shape;
      if (hadFocus) title.focus({ preventScroll: true });
      fields = only && new ItemFields(editor, only.id);
      fill(
        title,
        only
          ? titleOf(editor, only)
          : selected.length > 0
            ? `${selected.length} selected`
            : "In this sketch",
      );
      fill(actions, ...actionsFor(editor, selected));
      const aligners = ALIGNMENTS.map(([picture, label, axis, share]) =>
        iconButton(picture, label, () => align(editor, axis, share)),
      );
      if (only && fields) fill(form, ...(FORMS[kindOf(only.id)]?.(editor, only, fields) ?? []));
      else fill(form, selected.length > 1 && h("div", { class: "aligners" }, ...aligners));
    }
    if (only) fields?.show(only);

    const belongs = (/** @type {Item} */ it) =>
      selected.length === 0
        ? !it.blockType
        : [it.frameId, it.fromFrameId, it.elementId].includes(only?.id ?? "");
    const listed = new Map([...items].filter(([, item]) => belongs(item)));
    const listing = JSON.stringify(
      [...listed.values()].map((it) => [
        it.id,
        it.name,
        it.label,
        it.note,
        it.text,
        it.blockType,
        it.toFrameId,
      ]),
    );
    if (listing + shape === listedFor) return;
    listedFor = listing + shape;
    const focused = lists.querySelector(":focus")?.getAttribute("value");
    const groups = /** @type {const} */ ([
      ["Frames", "frame"],
      ["Notes", "note"],
      ["Flows", "flow"],
      ["Blocks", "block"],
      ["On the canvas", "shape"],
    ]);
    const none =
      items.size === 0 &&
      h("p", { class: "no-match" }, "Frames, notes and flows will be listed here.");
    fill(
      lists,
      ...groups.map(([heading, kind]) => list(editor, heading, allOf(listed, kind))),
      none,
    );
    [...lists.querySelectorAll("button")].find(({ value }) => value === focused)?.focus();
  });
  return panel;
}

/** @type {(editor: Editor, selected: Item[]) => Child[]} */
function actionsFor(editor, selected) {
  const hasBlock = selected.some(({ blockType }) => blockType);
  return [
    hasBlock && iconButton("front", "Bring to the front", () => restack(editor, 1)),
    hasBlock && iconButton("behind", "Send to the back", () => restack(editor, -1)),
    selected.some(({ toFrameId }) => !toFrameId) &&
      iconButton("copy", "Duplicate", () => paste(editor, copied(editor))),
    selected.length > 0 && iconButton("trash", "Delete", () => remove(editor)),
  ];
}

/** @type {(editor: Editor, frame: Item | undefined) => Item | undefined} */
const backdropOf = ({ state }, frame) =>
  allOf(state.value.items, "backdrop").find(({ frameId }) => frameId === frame?.id);

/** @type {(editor: Editor) => (string | undefined)[][]} */
const frameChoices = ({ frames }) => frames.map(({ id, name }) => [id, name]);

/** @type {(...children: Child[]) => HTMLElement} */
const pairs = (...children) => h("div", { class: "pairs" }, ...children);

/** @type {Partial<Record<string, Form>>} */
const FORMS = {
  frame(editor, frame, fields) {
    const types = Object.keys(editor.kit.frames).map((type) => [
      type,
      type.replace(/^./, (first) => first.toUpperCase()),
    ]);
    const setType = (/** @type {string} */ frameType) => {
      const [width, height] = editor.kit.frames[frameType] ?? [];
      fields.set(frameType === "custom" ? { frameType } : { frameType, width, height });
    };
    const backdrop = backdropOf(editor, frame);
    const trace = () => editor.attempt(() => editor.step("trace_frame", { frame_id: frame.id }));
    const drop = () =>
      editor.apply([{ type: "updateFrame", frameId: frame.id, patch: { backdrop: null } }]);
    return [
      fields.text("Name", "name"),
      fields.choice("Size", types, (item) => item.frameType, setType),
      fields.box(),
      pairs(
        button({}, () => addNoteOn(editor, frame), "Add a note"),
        button({}, () => save(editor, "png", frame.id), "Export as PNG"),
      ),
      backdrop && h("h3", {}, "Backdrop"),
      backdrop && h("p", { class: "hint" }, backdrop.source),
      backdrop && fields.tick("Hide it", "hideBackdrop"),
      backdrop
        ? pairs(button({}, trace, "Trace"), button({}, drop, "Remove"))
        : button({}, () => askToCapture(editor, frame.id), "Capture a page behind it"),
    ];
  },

  block(editor, block, fields) {
    const recipe = editor.kit.blocks[block.blockType ?? ""];
    const types = Object.entries(editor.kit.blocks).map(([type, { title }]) => [type, title]);
    const flow = () =>
      allOf(editor.state.value.items, "flow").find(({ elementId }) => elementId === block.id);
    const lead = (/** @type {string} */ toFrameId) => {
      const old = flow();
      if (old) editor.patch(new Map([[old.id, toFrameId ? { toFrameId } : null]]));
      else editor.apply([flowFrom(editor.get(block.id) ?? block, toFrameId)]);
    };
    const sides = [
      ["", "Usual"],
      ["left", "Left"],
      ["center", "Centre"],
      ["right", "Right"],
    ];
    const hint =
      block.blockType === "table"
        ? "One row a line, with | between cells."
        : "One item a line, or with commas.";
    return [
      fields.text("Label", "label", 2),
      recipe?.hasItems && h("p", { class: "hint" }, hint),
      recipe?.activeMeans && fields.tick(recipe.activeMeans, "active"),
      fields.choice(
        "Type",
        types,
        (item) => item.blockType,
        (blockType) => fields.set({ blockType }),
      ),
      fields.box(),
      pairs(
        fields.fontSize(recipe?.fontSize),
        fields.choice(
          "Align",
          sides,
          (item) => item.align,
          (side) => fields.set({ align: side || null }),
        ),
      ),
      fields.choice(
        "Leads to",
        [["", "Nowhere"], ...frameChoices(editor)],
        () => flow()?.toFrameId,
        lead,
      ),
      button({}, () => addNoteOn(editor, editor.get(block.id) ?? block), "Add a note"),
    ];
  },

  note: (_editor, _note, fields) => [
    fields.text("Note", "note", 4),
    fields.text("Intent", "intent"),
    fields.box(),
  ],

  flow: (editor, _flow, fields) => [
    fields.text("Intent", "intent"),
    fields.choice(
      "Leads to",
      frameChoices(editor),
      (item) => item.toFrameId,
      (toFrameId) => fields.set({ toFrameId }),
    ),
  ],

  shape: ({ kit }, shape, fields) => [
    fields.text("Text", "text", 2),
    fields.box(),
    pairs(fields.fontSize(kit.shapes[shape.kind ?? ""]?.fontSize)),
  ],
};
