// The canvas of a member who may only look. They can pan, export and click through the prototype.

import { Editor } from "../sketch/core/editor.js";
import { SketchStudio } from "../sketch/ui/sketch-studio.js";
import { fill } from "../ui/dom.js";
import { closedScreen } from "../ui/screens.js";
import { viewOnlySign } from "./read-only.js";

const READS = /^(Save|Export)/;

const editor = new Editor(location.pathname.split("/")[2] ?? "");
editor.state.watch(["connection"], ({ connection }) => {
  if (connection === "closed") document.body.replaceChildren(closedScreen(undefined));
});
// With no tool and nothing selected, the pointer and most keys have nothing to change.
editor.state.watch(["tool", "selection"], ({ tool, selection }) => {
  if (tool.name !== "hand" || selection.length > 0) {
    editor.state.update({ tool: { name: "hand" }, selection: [] });
  }
});

await editor.start();
const studio = new SketchStudio(editor);
const [menu, editMode] = [studio.querySelector("#more"), studio.querySelector("[value=edit]")];
if (menu) fill(menu, ...[...menu.children].filter((item) => READS.test(item.textContent)));
editMode?.removeAttribute("aria-label");
editMode?.replaceChildren("Canvas");
studio.querySelector(".sketch-name")?.setAttribute("disabled", "");
studio.querySelector(".make-page")?.replaceWith(viewOnlySign());
document.body.replaceChildren(studio);
