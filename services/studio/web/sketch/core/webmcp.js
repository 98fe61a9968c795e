// The sketch as native WebMCP tools. That API is still changing, and only this file knows it.

import { hasCode } from "../../core/api.js";

/** @import { Editor } from "./editor.js" */
/** @import { Fields, Operation, ToolDefinition } from "./types.js" */

const MID_GESTURE = "User is mid-gesture — retry in a moment.";
const NO_ANSWER = "The server gave no answer. Describe the sketch before you send this again.";

/**
 * Does nothing in a browser without WebMCP.
 * @param {Editor} editor
 * @param {ToolDefinition[]} definitions The server's own, so that every transport has one schema.
 * @param {AbortSignal} signal
 */
export function registerTools(editor, definitions, signal) {
  const context = Reflect.get(document, "modelContext") ?? Reflect.get(navigator, "modelContext");
  /**
   * The input is as the agent wrote it. The server checks it.
   * @type {Record<string, (input: { frameId?: string, operations?: Operation[] }) => Promise<object>>}
   */
  const tools = {
    async napkin_describe({ frameId }) {
      return {
        ...(await editor.server.ask("napkin_describe", { frameId })),
        studio: editor.studio,
      };
    },
    async napkin_apply_operations({ operations }) {
      const refusal = { ok: false, error: MID_GESTURE, reason: "mid_gesture" };
      return editor.state.value.midGesture ? refusal : editor.applyForAgent(operations ?? []);
    },
  };
  for (const definition of definitions) {
    // The browser checks no input, and would flatten whatever is thrown.
    const execute = async (/** @type {Fields | null} */ input) => {
      const known = definition.inputSchema.properties;
      const unknown = Object.keys(input ?? {}).find((name) => !Object.hasOwn(known, name));
      if (unknown) return { ok: false, error: `This tool has no parameter \`${unknown}\`.` };
      return tools[definition.name]?.(input ?? {}).catch((error) => ({
        ok: false,
        error: hasCode(error, "OFFLINE") ? NO_ANSWER : error.message,
      }));
    };
    // Both tools give back what people and agents wrote on the sketch.
    const annotations = { ...Reflect.get(definition, "annotations"), untrustedContentHint: true };
    const register = async () =>
      context?.registerTool({ ...definition, annotations, execute }, { signal });
    register().catch((error) => {
      if (!signal.aborted) console.warn(`The tool ${definition.name} was not registered.`, error);
    });
  }
}
