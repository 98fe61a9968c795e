// Actions as WebMCP tool descriptors.

/** @import { Action, Binding, Graph, InputSchema, Param, Tool } from "./types.js" */
import { allActions, enabledParams, toolName } from "./naming.js";
import { isSafe, reasonsToConfirm } from "./prepare.js";
import { coerce, isNumeric } from "./values.js";

/**
 * A descriptor for each action, in tool order and under the page's own names.
 * @param {Graph} graph
 */
export const toWebMCPTools = (graph) => allActions(graph).map(toolOf);

/** @param {Action} action */
export const isIdempotent = ({ idempotent, method }) =>
  idempotent ?? (method !== "POST" && method !== "PATCH");

/**
 * @param {Action} action
 * @returns {Tool}
 */
export function toolOf(action) {
  const { method, hints: { role, risk, cost = 0, costCurrency } = {} } = action;
  return {
    name: toolName(action),
    inputSchema: inputSchema(enabledParams(action)),
    annotations: {
      readOnlyHint: isSafe(action),
      destructiveHint: method === "DELETE" || role === "danger" || risk === "high",
      idempotentHint: isIdempotent(action),
      humanConfirmationHint: reasonsToConfirm(action).length > 0 || undefined,
      costHint: cost > 0 ? { amount: cost, currency: costCurrency } : undefined,
    },
    binding: bindingOf(action),
    description: [action.description, action.onSuccess].filter(Boolean).join(" — ") || undefined,
    resource: action.target,
  };
}

/**
 * @param {Action} action
 * @returns {Binding}
 */
export function bindingOf({ tag, method, endpoint, crossOrigin }) {
  if (tag === "form") return { type: "dom-form", method, endpoint };
  if (["button", "a", "input"].includes(tag)) return { type: "dom-element", tag, method, endpoint };
  return { type: "http", method, endpoint: endpoint ?? "", sameOriginOnly: !crossOrigin };
}

/**
 * @param {Param[]} params
 * @returns {InputSchema}
 */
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
