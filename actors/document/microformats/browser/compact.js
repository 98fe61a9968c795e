// The compact graph, in which repeated actions share a template.

/** @import { ActionData, CompactGraph, GraphData, Selection } from "./types.js" */
import { toGraph } from "./extract.js";

const ACTION_KEYS = [
  ...["name", "method", "endpoint", "target", "description", "onSuccess", "response"],
  ...["idempotent", "crossOrigin", "headers", "hints", "params"],
];
const PARAM_KEYS = ["name", "typehint", "required", "value", "min", "max", "disabled"];

/** A place in a list of actions. @typedef {{list: any[], at: number, action: any}} Slot */

/**
 * The graph with repeated actions written once. `expandGraph` restores it to the byte.
 * @param {GraphData} graph
 * @returns {CompactGraph}
 */
export function compactGraph(graph) {
  const compact = toGraph(graph);
  /** @type {Record<string, ActionData>} */
  const actionTemplates = {};
  for (const [number, slots] of groups(compact).entries()) {
    const [id, template] = [`t${number + 1}`, templateOf(slots.map(({ action }) => action))];
    actionTemplates[id] = template;
    for (const { list, at, action } of slots) list[at] = referenceTo(id, template, action);
  }
  if (!actionTemplates.t1) return compact;
  return plain({ ...compact, agentGraphCompact: "0.1", actionTemplates });
}

/**
 * The compact graph of a selection, which tells its reader if it is only a part of the page.
 * @param {GraphData} graph
 * @param {Selection} [selection] from `selectTools`
 * @returns {CompactGraph}
 */
export function toCompactGraph(graph, selection) {
  if (!selection?.narrowed) return compactGraph(graph);
  const { result, shown, total } = selection;
  const note =
    `Only ${shown} of the page's ${total} resources are shown, chosen for the task. ` +
    "Read the page without an intent to see the rest.";
  const told = { narrowed: true, resourcesShown: shown, resourcesTotal: total, note };
  return { ...compactGraph(result), selection: told };
}

/**
 * @param {GraphData} graph
 * @param {Selection} [selection]
 * @param {boolean} [pretty] whether to indent by two spaces
 */
export const toCompactGraphJSON = (graph, selection, pretty = false) =>
  JSON.stringify(toCompactGraph(graph, selection), null, pretty ? 2 : 0);

/**
 * Restores the canonical graph from a compact one. Throws on an unknown version or template.
 * @param {CompactGraph} compact
 * @returns {GraphData}
 */
export function expandGraph(compact) {
  const {
    agentGraphCompact = "0.1",
    actionTemplates,
    selection: _,
    ...graph
  } = plain({ ...compact });
  for (const [key, version] of Object.entries({
    agentGraph: graph.agentGraph,
    agentGraphCompact,
  })) {
    if (typeof version !== "string" || !version.startsWith("0.")) {
      throw new TypeError(`${key} is missing or has an unknown major version.`);
    }
  }
  const templates = new Map(Object.entries(actionTemplates ?? {}));
  for (const { list, at, action } of slotsOf(graph).filter((it) => it.action?.$template)) {
    const template = templates.get(action.$template);
    if (!template) throw new TypeError(`There is no action template ${action.$template}.`);
    list[at] = filled(template, action);
  }
  return plain(graph);
}

/**
 * A copy without undefined members.
 * @param {object} data
 */
const plain = (data) => JSON.parse(JSON.stringify(data));

/**
 * In tool order.
 * @param {{actions?: any[], resources?: any[], children?: any[]}} holder
 * @returns {Slot[]}
 */
function slotsOf({ actions: list = [], resources, children = resources ?? [] }) {
  return [...list.map((action, at) => ({ list, at, action })), ...children.flatMap(slotsOf)];
}

/**
 * The sets of two or more actions that differ only in target, endpoint and parameter values.
 * @param {GraphData} graph
 */
function groups(graph) {
  /** @type {Map<string, Slot[]>} */
  const byShape = new Map();
  for (const slot of slotsOf(graph)) {
    const { target, endpoint, params = [], ...rest } = /** @type {ActionData} */ (slot.action);
    // A reference gives values by name, so it cannot describe a radio group.
    if (new Set(params.map(({ name }) => name)).size < params.length) continue;
    const shape = JSON.stringify([rest, params.map(({ value, ...param }) => param)]);
    if (!byShape.has(shape)) byShape.set(shape, []);
    byShape.get(shape)?.push(slot);
  }
  return [...byShape.values()].filter((slots) => slots.length > 1);
}

/**
 * What all the members of a group agree on.
 * @param {ActionData[]} members
 * @returns {ActionData}
 */
function templateOf(members) {
  const { target, endpoint, params, ...rest } = /** @type {ActionData} */ (members[0]);
  return {
    ...rest,
    endpoint: members.every((it) => it.endpoint === endpoint) ? endpoint : undefined,
    params: params?.map((param, at) =>
      members.every((it) => it.params?.[at]?.value === param.value)
        ? param
        : { ...param, value: undefined },
    ),
  };
}

/**
 * @param {string} id
 * @param {ActionData} template
 * @param {ActionData} action
 */
function referenceTo(id, template, { target, endpoint, params = [] }) {
  const own = params.filter(({ value }, at) => value !== template.params?.[at]?.value);
  return {
    $template: id,
    target,
    endpoint: template.endpoint === undefined ? endpoint : undefined,
    params: own.length > 0 ? Object.fromEntries(own.map((it) => [it.name, it.value])) : undefined,
  };
}

/**
 * @param {ActionData} template
 * @param {{target?: string, endpoint?: string, params?: Record<string, string>}} reference
 */
function filled(template, { target, endpoint = template.endpoint, params: own = {} }) {
  const params = template.params?.map((param) => {
    const value = Object.hasOwn(own, param.name) ? own[param.name] : param.value;
    return inOrder({ ...param, value }, PARAM_KEYS);
  });
  return inOrder({ ...template, target, endpoint, params }, ACTION_KEYS);
}

/** @type {(object: object, keys: string[]) => object} */
const inOrder = (object, keys) => ({
  ...Object.fromEntries(keys.map((key) => [key, undefined])),
  ...object,
});
