// Names that every provider accepts, for actions and their parameters, and the way back from them.
// The Rust library makes the same ones.

/** @import { Action, Graph, Resource } from "./types.js" */

/** Providers take 64 characters, and an MCP client puts `mcp__<server>__` in front. */
const MAX_TOOL_NAME = 40;
const MAX_PARAM_NAME = 64;

/** @type {(resource: Resource) => Action[]} */
const within = ({ actions = [], children = [] }) => [...actions, ...children.flatMap(within)];

/**
 * Every action in tool order: the page's own, then each resource's before its children's.
 * @param {Graph} graph
 */
export const allActions = (graph) => [...graph.actions, ...graph.resources.flatMap(within)];

/** @param {Action} action */
export const toolName = (action) => action.name ?? "unnamed_action";

/** @param {Action} action */
export const enabledParams = (action) => action.params?.filter(({ disabled }) => !disabled) ?? [];

/**
 * The first action with this name and, if one is given, this target. Resources' actions are tried
 * before the page's own. The unique names of SDK tools work too.
 * @param {Graph} graph
 * @param {string} name
 * @param {string} [target]
 */
export function findAction(graph, name, target) {
  const hasTarget = (/** @type {Action=} */ it) => target == null || it?.target === target;
  const actions = [...graph.resources.flatMap(within), ...graph.actions].filter(hasTarget);
  const own = actions.find((action) => toolName(action) === name);
  return own ?? [byUniqueName(graph).get(name)].find(hasTarget);
}

/**
 * The actions in tool order, by unique names. Those of a narrowed graph keep the names that they have
 * in the whole, so a call cannot reach a namesake that was left out.
 * @param {Graph} graph
 * @returns {Map<string, Action>}
 */
export function byUniqueName(graph) {
  const actions = allActions(graph);
  if (graph.whole) {
    const kept = new Set(actions);
    return new Map([...byUniqueName(graph.whole)].filter(([, action]) => kept.has(action)));
  }
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const own of actions.map(toolName)) uses.set(own, (uses.get(own) ?? 0) + 1);
  const make = nameMaker(uses.keys(), MAX_TOOL_NAME);
  return new Map(
    actions.map((action) => {
      const own = toolName(action);
      const isShared = uses.get(own) !== 1;
      const stem = portable(isShared && action.target ? `${own}_${action.target}` : own);
      return [!isShared && stem === own ? own : make(stem), action];
    }),
  );
}

/**
 * What is too long ends in a hash of the whole, so a name means the same action whatever else is on
 * the page.
 * @param {string} name
 */
function portable(name) {
  const plain = name.replace(/[^\w-]/gu, "_");
  if (plain.length <= MAX_TOOL_NAME) return plain;
  const bytes = new TextEncoder().encode(name);
  const fnv1a = bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193) >>> 0, 0x811c9dc5);
  return endingIn(plain, `_${fnv1a.toString(16).padStart(8, "0")}`, MAX_TOOL_NAME);
}

/**
 * Another name for each parameter whose own a provider would refuse: `user_email` for `user[email]`.
 * @param {Action} action
 * @returns {Map<string, string>}
 */
export function paramAliases(action) {
  const names = new Set(enabledParams(action).map(({ name }) => name));
  const make = nameMaker(names, MAX_PARAM_NAME);
  const refused = [...names].filter((own) => own.length > MAX_PARAM_NAME || /[^\w.-]/.test(own));
  const stem = (/** @type {string} */ own) => own.match(/[\w.-]+/g)?.join("_") ?? "param";
  return new Map(refused.map((own) => [own, make(stem(own).slice(0, MAX_PARAM_NAME))]));
}

/**
 * Makes up names. None is a name of the page's own, so the two kinds cannot be confused.
 * @param {Iterable<string>} own
 * @param {number} maxLength
 */
function nameMaker(own, maxLength) {
  const taken = new Set(own);
  /** @type {Map<string, number>} */
  const lastNumber = new Map();
  return (/** @type {string} */ stem) => {
    let name = stem;
    while (taken.has(name)) {
      lastNumber.set(stem, (lastNumber.get(stem) ?? 0) + 1);
      name = endingIn(stem, `_${lastNumber.get(stem)}`, maxLength);
    }
    taken.add(name);
    return name;
  };
}

/** @type {(stem: string, suffix: string, maxLength: number) => string} */
const endingIn = (stem, suffix, maxLength) => stem.slice(0, maxLength - suffix.length) + suffix;
