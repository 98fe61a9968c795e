import { button, choiceGroup, fill, h } from "../../ui/dom.js";
import { logo } from "../../ui/logo.js";
import { menuItem, moreMenu } from "../../ui/menu.js";
import { avatar } from "../../ui/people.js";
import { SELECT } from "../core/editor.js";
import { openFile, save } from "../core/files.js";
import { askToCapture } from "./capture.js";
import { askToOpenRelay, askToRelay, askToRename } from "./dialogs.js";
import { icon, iconButton } from "./icons.js";
import { askToMakePage } from "./make-page.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { Tool } from "../core/types.js" */
/** @import { IconName } from "./icons.js" */

/** @type {{ key: string, picture: IconName, label: string, tool: Tool }[]} */
export const TOOLS = [
  { key: "v", picture: "select", label: "Select", tool: SELECT },
  { key: "h", picture: "hand", label: "Pan", tool: { name: "hand" } },
  { key: "f", picture: "frame", label: "Frame", tool: { name: "frame", type: "custom" } },
  { key: "s", picture: "container", label: "Shape", tool: { name: "shape", type: "container" } },
  { key: "t", picture: "text", label: "Canvas text", tool: { name: "shape", type: "text" } },
  { key: "n", picture: "note", label: "Note", tool: { name: "note" } },
  { key: "a", picture: "flow", label: "Flow", tool: { name: "flow" } },
];
const FACES_SHOWN = 3;

/**
 * The sketch's name, the tools, who is here, and the ways out.
 * @param {Editor} editor
 * @param {() => void} openShortcuts
 */
export function topBar(editor, openShortcuts) {
  const { state } = editor;
  const tools = choiceGroup(
    "What the pointer does",
    TOOLS.map(({ key, picture, label }) => [
      key,
      { class: "square", title: `${label} (${key.toUpperCase()})`, "aria-label": label },
      icon(picture),
    ]),
    (key) => state.update({ mode: "edit", tool: TOOLS.find((it) => it.key === key)?.tool }),
  );
  const modes = choiceGroup(
    "Mode",
    [
      ["edit", { "aria-label": "Edit" }, icon("pen"), h("span", {}, "Edit")],
      [
        "prototype",
        { "aria-label": "Prototype", title: "Click through the flows (P)" },
        icon("play"),
        h("span", {}, "Prototype"),
      ],
    ],
    (mode) => editor.setMode(mode),
  );
  const name = button({ class: "quiet sketch-name", title: "Rename", dir: "auto" }, () =>
    askToRename(editor),
  );
  const faces = h("span", { class: "faces" });
  const makePage = button(
    { class: "primary make-page" },
    () => askToMakePage(editor),
    "Make it a page",
  );

  state.watch(["name", "tool", "mode", "others", "items"], (now) => {
    document.title = `${now.name} · Sketch`;
    if (name.textContent !== now.name) fill(name, h("span", {}, now.name));
    const { tool } = now;
    const inHand = TOOLS.find((it) => it.tool.name === tool.name && it.tool.type === tool.type);
    tools.press(now.mode === "edit" ? (inHand?.key ?? "") : "");
    modes.press(now.mode);
    makePage.disabled = editor.frames.length === 0;
    fill(faces, ...now.others.slice(0, FACES_SHOWN).map(avatar));
  });
  return h(
    "header",
    { class: "top-bar" },
    h(
      "div",
      { class: "identity" },
      h("span", { class: "logo" }, logo(!state.value.isGuest)),
      h("h1", {}, name),
    ),
    h("div", { class: "sketch-tools" }, tools.element, stepsBack(editor)),
    h("div", { class: "ending" }, faces, modes.element, ...menu(editor, openShortcuts), makePage),
  );
}

/** @param {Editor} editor */
export function stepsBack(editor) {
  // A button waits for a promise, and each of several quick presses is meant.
  const press = (/** @type {"undo" | "redo"} */ verb) => () => void editor.stepBack(verb);
  return h(
    "div",
    { class: "steps-back" },
    iconButton("undo", "Undo", press("undo")),
    iconButton("redo", "Redo", press("redo")),
  );
}

/** @type {(editor: Editor, openShortcuts: () => void) => HTMLElement[]} */
function menu(editor, openShortcuts) {
  const chooser = h("input", { type: "file", accept: ".napkin,application/json", hidden: "" });
  chooser.addEventListener("change", async () => {
    const [file] = chooser.files ?? [];
    if (file) await openFile(editor, file);
    chooser.value = "";
  });
  const { opener, list } = moreMenu(
    menuItem("Save to File", () => save(editor, "napkin")),
    menuItem("Open from File", () => chooser.click()),
    h("hr"),
    menuItem("Export as PNG", () => save(editor, "png")),
    menuItem("Export as SVG", () => save(editor, "svg")),
    menuItem("Export a Markdown brief", () => save(editor, "markdown")),
    h("hr"),
    menuItem("Capture a page", () => askToCapture(editor, undefined)),
    menuItem("Send by relay link", () => askToRelay(editor)),
    menuItem("Open from a relay link", () => askToOpenRelay(editor)),
    h("hr"),
    menuItem("Make it a page", () => askToMakePage(editor)),
    menuItem("Keyboard shortcuts", openShortcuts),
  );
  return [opener, list, chooser];
}
