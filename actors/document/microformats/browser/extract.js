// The canonical graph of a live page.

/** @import { Graph, Resource } from "./types.js" */
import { readAction } from "./action.js";
import {
  annotation,
  attribute,
  filled,
  isDisabled,
  isExcluded,
  nearestResource,
  readable,
  textOf,
  typehintOf,
  withHidden,
} from "./page.js";
import { coerce, parseJson } from "./values.js";

const META = ["provider", "defaults", "page", "related", "workflow", "actions", "responseSchemas"];

/**
 * What the page offers to agents. `JSON.stringify` of it is the canonical graph.
 * @param {Element} [root]
 * @returns {Graph}
 */
export function extract(root = document.documentElement) {
  /** @type {Graph} */
  const graph = { agentGraph: "0.3", meta: readMeta(root), resources: [], actions: [] };
  const elements = isExcluded(root)
    ? []
    : [root, ...readable(root, "[data-agent], [data-agent-prop]")];
  /** @type {Map<Element | null, Resource>} */
  const resources = new Map();
  /** @type {Map<string | undefined, Resource>} */
  const byId = new Map();
  for (const element of elements.filter((it) => attribute(it, "data-agent") === "resource")) {
    const resource = readResource(element);
    const parent = resources.get(nearestResource(element.parentElement));
    if (parent) parent.children ??= [];
    (parent?.children ?? graph.resources).push(resource);
    resources.set(element, resource);
    if (!byId.has(resource.id)) byId.set(resource.id, resource);
  }
  for (const element of elements) {
    const owner = resources.get(nearestResource(element));
    if (attribute(element, "data-agent") === "action" && !isDisabled(element)) {
      if (owner) owner.actions ??= [];
      (owner?.actions ?? graph.actions).push(readAction(element, owner, byId));
    }
    if (owner) addProperty(owner, element);
  }
  return graph;
}

/**
 * @param {Element} element
 * @returns {Resource}
 */
function readResource(element) {
  const [type, id, version] = ["type", "id", "version"].map((name) => filled(element, name));
  const properties = Object.create(null);
  const lists = { actions: undefined, children: undefined };
  return withHidden({ type, id, version, properties, ...lists }, { element });
}

/**
 * @param {Resource} resource
 * @param {Element} element
 */
function addProperty({ properties }, element) {
  const name = filled(element, "prop");
  if (!name) return;
  const raw = annotation(element, "value") ?? textOf(element).trim();
  const typehint = typehintOf(element);
  const value = coerce(raw, typehint);
  const first = properties[name];
  if (first) {
    first.values ??= [first.value];
    first.values.push(value);
  } else {
    const currency = filled(element, "currency");
    properties[name] = withHidden(
      { value, values: undefined, typehint, currency },
      { raw, element },
    );
  }
}

/** @param {Element} root */
function readMeta(root) {
  const [script] = readable(root, "script[data-agent-meta]");
  const given = parseJson(script?.textContent ?? "") ?? {};
  const meta = Object.fromEntries(META.filter((key) => given[key]).map((key) => [key, given[key]]));
  const policies = given.agent_policies;
  if (!policies) return meta;
  const limit = policies.rate_limit;
  const agentPolicies = {
    rateLimit: limit ? { requestsPerMinute: limit.requests_per_minute ?? undefined } : undefined,
    requireAuth: policies.require_auth,
    authMethod: policies.auth_method || undefined,
    errorFormat: policies.errorFormat || undefined,
  };
  return { ...meta, agentPolicies };
}
