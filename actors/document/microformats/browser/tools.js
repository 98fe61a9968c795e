// Actions as WebMCP tool descriptors.

/** @import { Action, Graph, Param, Resource } from "./types.js" */
import { enabledParams } from "./arguments.js";
import { isSafe, reasonsToConfirm } from "./prepare.js";
import { coerce, isNumeric } from "./values.js";

const MAX_NAME = 64;

/**
 * Every action in tool order: the page's own, then each resource's before its children's.
 * @param {Graph} graph
 */
export function allActions(graph) {
  /** @type {(resource: Resource) => Action[]} */
  const within = ({ actions = [], children = [] }) => [...actions, ...children.flatMap(within)];
  return [...graph.actions, ...graph.resources.flatMap(within)];
}

/** @param {Graph} graph */
export const toolsOf = (graph) => allActions(graph).map(toolOf);

/** @param {Action} action */
export const toolName = (action) => action.name ?? "unnamed_action";

/** @param {Action} action */
export function toolOf(action) {
  const { method, hints: { role, risk, cost = 0, costCurrency } = {} } = action;
  return {
    name: toolName(action),
    inputSchema: inputSchema(enabledParams(action)),
    annotations: {
      readOnlyHint: isSafe(action),
      destructiveHint: method === "DELETE" || role === "danger" || risk === "high",
      idempotentHint: action.idempotent ?? (method !== "POST" && method !== "PATCH"),
      humanConfirmationHint: reasonsToConfirm(action).length > 0 || undefined,
      costHint: cost > 0 ? { amount: cost, currency: costCurrency } : undefined,
    },
    binding: bindingOf(action),
    description: [action.description, action.onSuccess].filter(Boolean).join(" — ") || undefined,
    resource: action.target,
  };
}

/** @param {Action} action */
export function bindingOf({ element, method, endpoint, crossOrigin }) {
  if (element instanceof HTMLFormElement) return { type: "dom-form", method, endpoint };
  const tag = element.localName;
  if (["button", "a", "input"].includes(tag)) return { type: "dom-element", tag, method, endpoint };
  return { type: "http", method, endpoint: endpoint ?? "", sameOriginOnly: !crossOrigin };
}

/** @param {Param[]} params */
function inputSchema(params) {
  const properties = Object.create(null);
  for (const param of params) {
    const isPassedOver = param.chosen !== param.value && param.name in properties;
    if (!isPassedOver) properties[param.name] = paramSchema(param);
  }
  const names = [...new Set(params.filter(({ required }) => required).map(({ name }) => name))];
  const required = names.length > 0 ? names : undefined;
  return { type: "object", properties, additionalProperties: false, required };
}

/** @param {Param} param */
function paramSchema({ typehint, min, max, chosen }) {
  const value = coerce(chosen ?? "", typehint);
  const typed = typeof value === "string" ? undefined : value;
  if (typehint === "boolean") return { type: "boolean", default: typed };
  if (isNumeric(typehint)) {
    const type = typehint === "integer" ? "integer" : "number";
    return { type, minimum: min, maximum: max, default: typed };
  }
  const [minLength, maxLength] = [Math.ceil(min ?? -1), Math.floor(max ?? -1)].map((length) =>
    length >= 0 ? length : undefined,
  );
  return { type: "string", minLength, maxLength, default: chosen || undefined };
}

/**
 * The actions by names that are unique, portable, and the same as the Rust library makes.
 * @param {Graph} graph
 */
export function byUniqueName(graph) {
  const actions = allActions(graph);
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const own of actions.map(toolName)) uses.set(own, (uses.get(own) ?? 0) + 1);
  /** @type {Map<string, Action>} */
  const named = new Map();
  for (const action of actions) {
    const own = toolName(action);
    const isShared = uses.get(own) !== 1;
    const wanted = isShared && action.target ? `${own}_${action.target}` : own;
    const stem = wanted.replace(/[^\w-]/gu, "_").slice(0, MAX_NAME);
    const isOwn = !isShared && stem === own;
    let name = stem;
    for (let number = 1; !isOwn && (uses.has(name) || named.has(name)); number++) {
      name = `${stem.slice(0, MAX_NAME - `_${number}`.length)}_${number}`;
    }
    named.set(name, action);
  }
  return named;
}
