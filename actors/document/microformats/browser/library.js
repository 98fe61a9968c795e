// Agentic Microformats for agents, in Node or a browser.

export { AgentDOM } from "./agent-dom.js";
export { compactGraph, expandGraph, toCompactGraph, toCompactGraphJSON } from "./compact.js";
export { extractContent } from "./content.js";
export { classifyResponse } from "./errors.js";
export { executeTool } from "./execute.js";
export { extractAll, toGraph, toGraphJSON } from "./extract.js";
export { observe } from "./feed.js";
export { decideWith } from "./model.js";
export { allActions } from "./naming.js";
export { operate } from "./operate.js";
export { toAnthropicTools, toMCPTools, toOpenAIResponsesTools, toOpenAITools } from "./sdk.js";
export { selectTools } from "./select.js";
export { toWebMCPTools } from "./tools.js";
export { validate } from "./validate.js";
export { coerce as coerceValue } from "./values.js";
export { registerTools, registerWebMCPTools } from "./webmcp.js";
