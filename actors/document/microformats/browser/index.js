// Agentic Microformats in the page itself.

export { executeTool } from "./execute.js";
export { extract } from "./extract.js";
export { observe } from "./feed.js";
export { prepareAction } from "./prepare.js";
export { allActions, toolsOf } from "./tools.js";
export { registerTools } from "./webmcp.js";
