import { button, fill, h } from "../../ui/dom.js";
import { addNoteOn, flowFrom } from "../core/adding.js";
import { align, remove, restack } from "../core/arranging.js";
import { copied, paste } from "../core/clipboard.js";
import { save } from "../core/files.js";
import { allOf, flowsFrom, kindOf } from "../core/items.js";
import { askToCapture, traceFrame } from "./capture.js";
import { ItemFields } from "./fields.js";
import { iconButton } from "./icons.js";
import { list, rowWords, titleOf } from "./outline.js";

/** @import { Child } from "../../ui/dom.js" */
/** @import { Editor } from "../core/editor.js" */
/** @import { Item } from "../core/types.js" */
/** @typedef {(editor: Editor, item: Item, fields: ItemFields) => Child[]} Form */

const TYPED_IN = "input:not([type=checkbox]), textarea";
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
  /** @type {string | undefined} */
  let builtFor;
  let listedFor = "";

  const renderForm = () => {
    const { selected, state } = editor;
    const only = selected.length === 1 ? selected[0] : undefined;
    const isBuilt = String(state.value.selection) === builtFor;
    // Even if its item is deleted, a field stays until it is left. Its keys would else be shortcuts.
    const focused = document.activeElement;
    if (!isBuilt && form.contains(focused) && focused?.matches(TYPED_IN)) return;
    const some = selected.length > 0 ? `${selected.length} selected` : "In this sketch";
    const heading = only ? titleOf(editor, only) : some;
    if (!isBuilt || title.textContent !== heading) fill(title, heading);
    if (!isBuilt) {
      builtFor = String(state.value.selection);
      if (panel.contains(focused)) title.focus({ preventScroll: true });
      fields = only && new ItemFields(editor, only);
      fill(actions, ...actionsFor(editor, selected));
      const aligners = ALIGNMENTS.map(([picture, label, axis, share]) =>
        iconButton(picture, label, () => align(editor, axis, share)),
      );
      if (only && fields) fill(form, ...(FORMS[kindOf(only.id)]?.(editor, only, fields) ?? []));
      else fill(form, selected.length > 1 && h("div", { class: "aligners" }, ...aligners));
    }
    if (only) fields?.show(only);
  };
  form.addEventListener("focusout", () => setTimeout(renderForm));

  editor.state.watch(["selection", "items"], ({ selection, items }) => {
    renderForm();
    const { selected } = editor;
    const only = selected.length === 1 ? selected[0] : undefined;
    const belongs = (/** @type {Item} */ it) =>
      selected.length === 0
        ? !it.blockType
        : [it.frameId, it.fromFrameId, it.elementId].includes(only?.id ?? "");
    const listed = new Map([...items].filter(([, item]) => belongs(item)));
    const listing = JSON.stringify([
      selection,
      [...listed.values()].map((it) => [it.id, it.blockType, !it.label]),
    ]);
    // Other words keep their rows, so the click that ends some typing still lands on one.
    if (listing === listedFor) {
      for (const row of lists.querySelectorAll("button")) {
        const [item, words] = [listed.get(row.value), row.querySelector("bdi")];
        const now = item && rowWords(editor, item);
        if (words && words.textContent !== now) fill(words, now);
      }
      return;
    }
    listedFor = listing;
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

/**
 * A choice for each of a block's flows, or for its first.
 * @type {(editor: Editor, block: Item, fields: ItemFields) => HTMLElement}
 */
function leadsTo(editor, block, fields) {
  const flows = () => flowsFrom(editor.state.value.items, block);
  const count = () => Math.max(1, flows().length);
  /** @type {Promise<unknown>} A second choice waits for the flow that the first one adds. */
  let adding = Promise.resolve();
  /** @type {(index: number, toFrameId: string) => unknown} */
  const lead = (index, toFrameId) => {
    const old = flows()[index];
    if (old) return editor.patch(new Map([[old.id, toFrameId ? { toFrameId } : null]]));
    return toFrameId && editor.apply([flowFrom(editor.get(block.id) ?? block, toFrameId)]);
  };
  return fields.part(count, (_, own) =>
    Array.from({ length: count() }, (_, index) =>
      own.choice(
        index === 0 ? "Leads to" : "Or to",
        () => [["", "Nowhere"], ...frameChoices(editor)],
        () => flows()[index]?.toFrameId,
        (toFrameId) => {
          adding = adding.then(() => lead(index, toFrameId));
        },
      ),
    ),
  );
}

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
    const trace = () => traceFrame(editor, frame.id);
    const drop = () =>
      editor.apply([{ type: "updateFrame", frameId: frame.id, patch: { backdrop: null } }]);
    return [
      fields.text("Name", "name"),
      fields.choice(
        "Size",
        () => types,
        (item) => item.frameType,
        setType,
      ),
      fields.box(),
      pairs(
        button({}, () => addNoteOn(editor, frame), "Add a note"),
        button({}, () => save(editor, "png", frame.id), "Export as PNG"),
      ),
      fields.part(
        () => backdropOf(editor, frame)?.id,
        (_, own) => {
          const backdrop = backdropOf(editor, frame);
          if (!backdrop)
            return [button({}, () => askToCapture(editor, frame.id), "Capture a page behind it")];
          return [
            h("h3", {}, "Backdrop"),
            h("p", { class: "hint" }, backdrop.source),
            own.tick("Hide it", "hideBackdrop"),
            pairs(button({}, trace, "Trace"), button({}, drop, "Remove")),
          ];
        },
      ),
    ];
  },

  block(editor, block, fields) {
    const recipeOf = (/** @type {Item} */ { blockType = "" }) => editor.kit.blocks[blockType];
    const types = Object.entries(editor.kit.blocks).map(([type, { title }]) => [type, title]);
    const sides = [
      ["", "Usual"],
      ["left", "Left"],
      ["center", "Centre"],
      ["right", "Right"],
    ];
    return [
      fields.text("Label", "label", 2),
      fields.part(
        (item) => item.blockType,
        (item, own) => {
          const { hasItems, activeMeans } = recipeOf(item) ?? {};
          const hint =
            item.blockType === "table"
              ? "One row a line, with | between cells."
              : "One item a line, or with commas.";
          return [
            hasItems && h("p", { class: "hint" }, hint),
            activeMeans && own.tick(activeMeans, "active"),
          ];
        },
      ),
      fields.choice(
        "Type",
        () => types,
        (item) => item.blockType,
        (blockType) => fields.set({ blockType }),
      ),
      fields.box(),
      pairs(
        fields.fontSize((item) => recipeOf(item)?.fontSize),
        fields.choice(
          "Align",
          () => sides,
          (item) => item.align,
          (side) => fields.set({ align: side || null }),
        ),
      ),
      leadsTo(editor, block, fields),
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
      () => frameChoices(editor),
      (item) => item.toFrameId,
      (toFrameId) => fields.set({ toFrameId }),
    ),
  ],

  shape: ({ kit }, shape, fields) => [
    fields.text("Text", "text", 2),
    fields.box(),
    pairs(fields.fontSize(() => kit.shapes[shape.kind ?? ""]?.fontSize)),
  ],
};
