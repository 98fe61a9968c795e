// Tools as model SDKs take them, where each needs a name of its own.

/** @import { AnthropicTool, Graph, MCPTool, OpenAIResponsesTool, OpenAITool, Tool } from "./types.js" */
import { byUniqueName, paramAliases } from "./naming.js";
import { squeeze } from "./text.js";
import { toolOf } from "./tools.js";

/**
 * Functions for Chat Completions.
 * @param {Graph} graph
 * @returns {OpenAITool[]}
 */
export const toOpenAITools = (graph) =>
  portableTools(graph).map(({ name, tool }) => ({
    type: "function",
    function: { name, description: withCautions(tool), parameters: tool.inputSchema },
  }));

/**
 * Functions for OpenAI's Responses API. Left strict, it would make every parameter required.
 * @param {Graph} graph
 * @returns {OpenAIResponsesTool[]}
 */
export const toOpenAIResponsesTools = (graph) =>
  toOpenAITools(graph).map((tool) => ({ type: "function", ...tool.function, strict: false }));

/**
 * @param {Graph} graph
 * @returns {AnthropicTool[]}
 */
export const toAnthropicTools = (graph) =>
  portableTools(graph).map(({ name, tool }) => ({
    name,
    description: withCautions(tool),
    input_schema: tool.inputSchema,
  }));

/**
 * @param {Graph} graph
 * @returns {MCPTool[]}
 */
export const toMCPTools = (graph) =>
  portableTools(graph).map(({ name, tool: { inputSchema, annotations, description } }) => {
    const { readOnlyHint, destructiveHint, idempotentHint, humanConfirmationHint } = annotations;
    const hints = { title: name, readOnlyHint, destructiveHint, idempotentHint };
    return {
      name,
      inputSchema,
      annotations: { ...hints, "x-humanConfirmationHint": humanConfirmationHint },
      description,
    };
  });

/**
 * Each descriptor with its parameters under their aliases. What a made-up name hides is said in words.
 * @param {Graph} graph
 */
export function portableTools(graph) {
  return [...byUniqueName(graph)].map(([name, action]) => {
    const [tool, aliases] = [toolOf(action), paramAliases(action)];
    const { inputSchema: schema, resource: target } = tool;
    schema.properties = Object.fromEntries(
      Object.entries(schema.properties).map(([own, param]) =>
        aliases.has(own) ? [aliases.get(own), { ...param, description: own }] : [own, param],
      ),
    );
    schema.required &&= schema.required.map((own) => aliases.get(own) ?? own);
    if (target && name !== tool.name && !name.endsWith(target)) {
      tool.description = `${tool.description ?? tool.name} (for ${target})`;
    }
    return { name, tool, action };
  });
}

/**
 * The description with the safety hints in words, for formats that have no place for them.
 * @param {Tool} tool
 */
function withCautions({ name, description = name, annotations: hints }) {
  const cost = hints.costHint;
  const cautions = [
    hints.destructiveHint ? "destructive" : hints.readOnlyHint && "read-only",
    !hints.idempotentHint && "not idempotent (avoid blind retry)",
    hints.humanConfirmationHint && "requires human confirmation",
    cost && `costs ${[cost.amount, cost.currency].join(" ").trim()}`,
  ].filter(Boolean);
  return squeeze(description) + (cautions.length > 0 ? ` [${cautions.join("; ")}]` : "");
}
