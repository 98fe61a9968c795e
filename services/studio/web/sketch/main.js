import { closedScreen } from "../ui/screens.js";
import { Editor } from "./core/editor.js";
import { registerTools } from "./core/webmcp.js";
import { SketchStudio } from "./ui/sketch-studio.js";

const editor = new Editor(location.pathname.split("/")[2] ?? "");
const closing = new AbortController();
editor.state.watch(["connection"], ({ connection }) => {
  if (connection !== "closed") return;
  closing.abort();
  document.body.replaceChildren(closedScreen(undefined));
});

const tools = await editor.start();
document.body.replaceChildren(new SketchStudio(editor));
registerTools(editor, tools, closing.signal);
