import { button, choiceGroup, fill, h } from "../../ui/dom.js";
import { iconButton } from "../../ui/icons.js";
import { insert } from "../core/adding.js";
import { openFile } from "../core/files.js";
import { askToCapture } from "./dialogs.js";
import { icon } from "./icons.js";
import { inspector } from "./inspector.js";
import { followKeys, openShortcuts } from "./keys.js";
import { palette } from "./palette.js";
import { prototype } from "./prototype.js";
import { SketchCanvas } from "./sketch-canvas.js";
import { topBar } from "./top-bar.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { State } from "../core/types.js" */

const NOTICE_MS = 8000;
/** @type {Partial<Record<string, string>>} */
const HINTS = {
  block: "Click in a frame to place it, or drag to draw it.",
  frame: "Click to place a frame, or drag to draw one.",
  shape: "Click to place it, or drag to draw it.",
  note: "Click a block, or drag around an area of a frame.",
  flow: "Drag from a block or a frame to the frame that it leads to.",
};

/** Lays out the canvas and its panels. On a phone, the panels take turns in a sheet at its foot. */
export class SketchStudio extends HTMLElement {
  /** @param {Editor} editor */
  constructor(editor) {
    super();
    const canvas = new SketchCanvas(editor);
    /** @param {string} sheet */
    const toggleSheet = (sheet) => {
      this.dataset.sheet = this.dataset.sheet === sheet ? "" : sheet;
      tabs.press(this.dataset.sheet);
    };
    const tabs = choiceGroup(
      "Panels",
      [
        [/** @type {string} */ ("blocks"), {}, icon("plus"), "Blocks"],
        ["details", {}, icon("sliders"), "Details"],
      ],
      toggleSheet,
    );
    tabs.press("");
    const stage = h(
      "main",
      { class: "sketch-stage" },
      canvas,
      welcome(editor),
      prototype(editor),
      notices(editor),
    );
    const sheetBar = h("nav", { class: "sheet-bar", "aria-label": "Panels" }, tabs.element);
    this.append(topBar(editor, openShortcuts), palette(editor), stage, inspector(editor), sheetBar);
    followKeys(editor, canvas);

    editor.state.watch(["mode"], ({ mode }) => {
      this.dataset.mode = mode;
      canvas.inert = mode !== "edit";
    });
    this.addEventListener("dragover", (event) => event.preventDefault());
    this.addEventListener("drop", (event) => {
      const [file] = event.dataTransfer?.files ?? [];
      if (!file) return;
      event.preventDefault();
      openFile(editor, file);
    });
  }
}

/** @param {Editor} editor */
function welcome(editor) {
  const start = (/** @type {string} */ type) => () => insert(editor, { name: "frame", type });
  const element = h(
    "div",
    { class: "welcome" },
    h("span", { class: "emblem" }, icon("frame")),
    h("h2", {}, "Start with a frame"),
    h(
      "p",
      {},
      "Each frame is one screen. Fill it with blocks, or ask your agent to draw with you.",
    ),
    h(
      "div",
      {},
      button({ class: "primary" }, start("phone"), "Phone frame"),
      button({}, start("desktop"), "Desktop frame"),
      button({}, () => askToCapture(editor, undefined), "Trace a page"),
    ),
  );
  editor.state.watch(["items", "tool", "mode"], ({ items, tool, mode }) => {
    element.hidden = items.size > 0 || tool.name !== "select" || mode !== "edit";
  });
  return element;
}

/** @param {Editor} editor */
function notices(editor) {
  const element = h("div", { class: "notice", role: "status" });
  /** @type {number | undefined} */
  let timer;
  /** @param {State} state */
  const render = ({ notice, connection, tool }) => {
    const actions = notice?.actions?.map(([label, action]) =>
      button(
        {},
        () => {
          editor.tell(null);
          action();
        },
        label,
      ),
    );
    const offline = connection === "offline" && "There is no connection. Reconnecting…";
    const text = notice?.text ?? (offline || HINTS[tool.name]);
    const dismiss = notice?.isProblem && iconButton("close", "Dismiss", () => editor.tell(null));
    element.classList.toggle("problem", !!notice?.isProblem);
    fill(element, text && h("p", {}, text), ...(actions ?? []), dismiss);
  };
  editor.state.watch(["notice", "connection", "tool"], render);
  editor.state.watch(["notice"], ({ notice }) => {
    clearTimeout(timer);
    if (notice && !notice.isProblem) timer = setTimeout(() => editor.tell(null), NOTICE_MS);
  });
  return h("div", { class: "sketch-notices" }, element);
}

customElements.define("sketch-studio", SketchStudio);
