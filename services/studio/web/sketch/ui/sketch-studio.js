import { button, choiceGroup, h } from "../../ui/dom.js";
import { insert } from "../core/adding.js";
import { openFile } from "../core/files.js";
import { askToCapture } from "./capture.js";
import { icon } from "./icons.js";
import { inspector } from "./inspector.js";
import { followKeys, openShortcuts } from "./keys.js";
import { notices } from "./notices.js";
import { palette } from "./palette.js";
import { prototype } from "./prototype.js";
import { SketchCanvas } from "./sketch-canvas.js";
import { stepsBack, topBar } from "./top-bar.js";

/** @import { Editor } from "../core/editor.js" */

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
    const sheetBar = h(
      "nav",
      { class: "sheet-bar", "aria-label": "Panels" },
      tabs.element,
      stepsBack(editor),
    );
    this.append(topBar(editor, openShortcuts), palette(editor), stage, inspector(editor), sheetBar);
    followKeys(editor, canvas);

    editor.state.watch(["mode"], ({ mode }) => {
      this.dataset.mode = mode;
      canvas.inert = mode !== "edit";
    });
    // A button that kept the focus after a click would take the next Enter or Space for itself.
    this.addEventListener("click", ({ detail }) => {
      const isOnButton = document.activeElement?.matches("button:not([popovertarget])");
      if (detail > 0 && isOnButton && !document.querySelector("dialog")) canvas.focus();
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

customElements.define("sketch-studio", SketchStudio);
