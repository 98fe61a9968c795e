// Agentic Microformats in the page itself: the part of the library that a site needs.

export { extractAll as extract } from "./extract.js";
export { observe } from "./feed.js";
export { allActions } from "./naming.js";
export { prepareAction } from "./prepare.js";
export { toWebMCPTools as toolsOf } from "./tools.js";
export { executeInPage as executeTool, registerTools } from "./webmcp.js";
