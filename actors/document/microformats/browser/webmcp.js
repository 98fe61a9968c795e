// A page's actions as native WebMCP tools. That API is still changing, and only this file knows it.

/** @import { Action, Confirm, DomNode, ExecuteOptions, Graph, ModelContext, Registration, Tool } from "./types.js" */
import { execute } from "./execute.js";
import { extractAll } from "./extract.js";
import { observe } from "./feed.js";
import { allActions, byUniqueName } from "./naming.js";
import { portableTools } from "./sdk.js";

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

/** @type {(error: unknown, name: string) => void} */
const warn = (error, name) => console.warn(`The tool "${name}" was not registered.`, error);

/** @returns {ModelContext | undefined} */
const nativeContext = () =>
  Reflect.get(globalThis.document ?? {}, "modelContext") ??
  Reflect.get(globalThis.navigator ?? {}, "modelContext");

/**
 * Registers a graph's actions as they are now. Each tool uses the real control. Without `onConfirm`,
 * whatever needs confirmation is refused.
 * @param {Graph} graph
 * @param {ModelContext} [context] the browser's own by default
 * @param {ExecuteOptions & {onError?: (error: unknown, name: string) => void}} [options]
 * @returns {Registration}
 */
export function registerWebMCPTools(graph, context = nativeContext(), options = {}) {
  const ending = new AbortController();
  const attempts = (context ? portableTools(graph) : []).map(async ({ name, tool, action }) => {
    const find = () => allActions(extractAll(graph.root)).find((it) => isSame(it, action));
    const run = (/** @type {unknown} */ args) =>
      execute(name, find, args, { mode: "browser", ...options });
    const isIn = await register(
      context,
      definition(name, tool),
      run,
      ending.signal,
      options.onError,
    );
    return isIn ? [name] : [];
  });
  return { ready: Promise.all(attempts).then((it) => it.flat()), unregister: () => ending.abort() };
}

/**
 * A framework may reuse an element for another row.
 * @type {(one: Action, other: Action) => boolean}
 */
const isSame = (one, other) =>
  one.element === other.element && one.name === other.name && one.target === other.target;

/**
 * Registers the page's actions, and keeps them current as it changes.
 * @param {object} [options]
 * @param {Confirm} [options.confirm] `window.confirm` by default
 * @param {DomNode} [options.root]
 * @param {AbortSignal} [options.signal] abort it to unregister them
 * @param {(error: unknown, name: string) => void} [options.onError] told of a tool that the browser refuses
 * @returns {boolean} whether the browser has WebMCP
 */
export function registerTools({ confirm = askInDialog, root, signal, onError } = {}) {
  const context = nativeContext();
  if (!context) return false;

  /** @type {Map<string, AbortController>} */
  const registered = new Map();
  /** @param {Graph} graph */
  const synchronise = (graph) => {
    // As text, so that a tool which has not changed is left alone.
    const texts = portableTools(graph).map(({ name, tool }) =>
      JSON.stringify(definition(name, tool)),
    );
    const wanted = new Set(texts);
    for (const [text, registration] of registered) {
      if (wanted.delete(text)) continue;
      registration.abort();
      registered.delete(text);
    }
    for (const text of signal?.aborted ? [] : wanted) {
      const [tool, registration] = [JSON.parse(text), new AbortController()];
      registered.set(text, registration);
      const run = (/** @type {unknown} */ args) =>
        executeInPage(tool.name, args, { confirm, root });
      const ends = signal ? [registration.signal, signal] : [registration.signal];
      register(context, tool, run, AbortSignal.any(ends), onError);
    }
  };
  synchronise(extractAll(root));
  // In a later task, so that a tool which changes the page can return before it is replaced.
  observe((_, graph) => setTimeout(synchronise, 0, graph), { root, signal });
  return true;
}

/**
 * Carries out a tool of the live page. Without `confirm`, whatever needs confirmation is refused.
 * @param {string} name as `registerTools` registers it
 * @param {unknown} [args]
 * @param {{confirm?: Confirm, root?: DomNode}} [options]
 */
export function executeInPage(name, args = {}, { confirm, root } = {}) {
  const find = () => byUniqueName(extractAll(root)).get(name);
  return execute(name, find, args, { mode: "browser", onConfirm: confirm });
}

/**
 * Any result may hold the site's own words, if only in an error.
 * @param {string} name
 * @param {Tool} tool
 */
function definition(name, { description = name, inputSchema, annotations }) {
  return {
    name,
    description,
    inputSchema,
    annotations: { ...annotations, untrustedContentHint: true },
  };
}

/**
 * Whether the browser took the tool. One that it refuses, as for a name in use, stops no other.
 * @param {ModelContext | undefined} context
 * @param {ReturnType<typeof definition>} tool
 * @param {(args: unknown) => ReturnType<typeof execute>} run
 * @param {AbortSignal} signal
 */
async function register(context, tool, run, signal, onError = warn) {
  try {
    await context?.registerTool({ ...tool, execute: run }, { signal });
    return true;
  } catch (error) {
    if (!signal.aborted) onError(error, tool.name);
    return false;
  }
}
