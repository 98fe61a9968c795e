// The page's actions as native WebMCP tools. That API is still changing, and only this file knows it.

/** @import { Confirm, Graph } from "./types.js" */
import { executeTool } from "./execute.js";
import { extract } from "./extract.js";
import { observe } from "./feed.js";
import { byUniqueName, toolOf } from "./tools.js";

/** @type {Confirm} */
const askInDialog = ({ tool, prepared: { method, url, body, warnings } }) =>
  window.confirm(
    [
      `An agent wants to run "${tool}".`,
      `${method} ${url}`,
      JSON.stringify(body),
      ...warnings,
    ].join("\n"),
  );

/**
 * Registers the page's actions, and keeps them current as it changes.
 * @param {{confirm?: Confirm, root?: Element, signal?: AbortSignal}} [options] abort the signal to
 *   unregister them
 * @returns {boolean} whether the browser has WebMCP
 */
export function registerTools({ confirm = askInDialog, root, signal } = {}) {
  const context = Reflect.get(document, "modelContext") ?? Reflect.get(navigator, "modelContext");
  if (!context) return false;

  /** @type {Map<string, AbortController>} */
  const registered = new Map();
  /** @param {Graph} graph */
  const synchronise = (graph) => {
    const wanted = new Set(definitions(graph));
    for (const [definition, registration] of registered) {
      if (wanted.delete(definition)) continue;
      registration.abort();
      registered.delete(definition);
    }
    for (const definition of signal?.aborted ? [] : wanted) {
      const tool = JSON.parse(definition);
      tool.execute = (/** @type {unknown} */ args) =>
        executeTool(tool.name, args, { confirm, root });
      const registration = new AbortController();
      registered.set(definition, registration);
      const ends = signal ? [registration.signal, signal] : [registration.signal];
      context.registerTool(tool, { signal: AbortSignal.any(ends) });
    }
  };
  synchronise(extract(root));
  // In a later task, so that a tool which changes the page can return before it is replaced.
  observe((_, graph) => setTimeout(synchronise, 0, graph), { root, signal });
  return true;
}

/**
 * As text, so that a tool which has not changed is left alone.
 * @param {Graph} graph
 */
function definitions(graph) {
  return [...byUniqueName(graph)].map(([name, action]) => {
    const { description = name, inputSchema, annotations } = toolOf(action);
    return JSON.stringify({ name, description, inputSchema, annotations });
  });
}
