// The canonical graph of a page.

/** @import { Item } from "./tree.js" */
/** @import { DomNode, Graph, GraphData, Meta, Resource } from "./types.js" */
import { readAction } from "./action.js";
import { snapshot } from "./tree.js";
import { coerce, parseJson, withHidden } from "./values.js";
import { typehintOf } from "./vocabulary.js";

const META = ["provider", "defaults", "page", "related", "workflow", "actions", "responseSchemas"];
/** Graphs are walked recursively, so resources that lie deeper are listed side by side. */
const MAX_NESTING = 32;

/**
 * What a page offers to agents. `JSON.stringify` of it is the canonical graph.
 * @param {DomNode | null} [root] the browser's own page by default
 * @returns {Graph}
 */
export function extractAll(root = document.documentElement) {
  const scope = snapshot(root);
  /** @type {Graph} */
  const graph = withHidden(
    { agentGraph: "0.3", meta: readMeta(scope), resources: [], actions: [] },
    { root },
  );
  const lookups = index(scope.tree.elements);
  /** @type {{item: Item, resource: Resource}[]} */
  const open = [];
  for (const item of scope.subtree().filter(({ excluded }) => !excluded)) {
    while (open.at(-1)?.item.contains(item) === false) open.pop();
    if (item.isResource) {
      const resource = readResource(item);
      const parent = open[Math.min(open.length, MAX_NESTING - 1) - 1]?.resource;
      if (parent) parent.children ??= [];
      (parent?.children ?? graph.resources).push(resource);
      open.push({ item, resource });
    }
    const owner = open.at(-1)?.resource;
    if (item.isAction && !item.isDisabled) {
      if (owner) owner.actions ??= [];
      (owner?.actions ?? graph.actions).push(readAction(item, owner, lookups));
    }
    if (owner) addProperty(owner, item);
  }
  return graph;
}

/**
 * The canonical graph as plain data, with no elements in it.
 * @param {GraphData} graph
 * @returns {GraphData}
 */
export const toGraph = (graph) => JSON.parse(toGraphJSON(graph));

/**
 * @param {GraphData} graph
 * @param {boolean} [pretty] whether to indent by two spaces
 */
export const toGraphJSON = ({ meta, resources, actions }, pretty = false) =>
  JSON.stringify({ agentGraph: "0.3", meta, resources, actions }, null, pretty ? 2 : 0);

/**
 * The first element with each `id`, and the first resource with each `data-agent-id`.
 * @param {Item[]} items
 */
function index(items) {
  const lastFirst = items.filter(({ excluded }) => !excluded).reverse();
  const resources = lastFirst.filter(({ isResource }) => isResource);
  return {
    elements: new Map(lastFirst.map((item) => [item.attribute("id"), item])),
    resources: new Map(resources.map((item) => [item.filled("id"), item])),
  };
}

/**
 * @param {Item} item
 * @returns {Resource}
 */
function readResource(item) {
  const [type, id, version] = ["type", "id", "version"].map((name) => item.filled(name));
  const properties = Object.create(null);
  const lists = { actions: undefined, children: undefined };
  return withHidden({ type, id, version, properties, ...lists }, { element: item.node });
}

/**
 * @param {Resource} resource
 * @param {Item} item
 */
function addProperty({ properties }, item) {
  const name = item.filled("prop");
  if (!name) return;
  const raw = item.annotation("value") ?? item.text().trim();
  const typehint = typehintOf(item);
  const value = coerce(raw, typehint);
  const first = properties[name];
  if (first) {
    first.values ??= [first.value];
    first.values.push(value);
  } else {
    const shown = { value, values: undefined, typehint, currency: item.filled("currency") };
    properties[name] = withHidden(shown, { raw, element: item.node });
  }
}

/** @param {Item} scope */
export const metaScript = (scope) =>
  scope.subtree().find((it) => it.tag === "script" && it.has("data-agent-meta") && !it.excluded);

/**
 * @param {Item} scope
 * @returns {Meta}
 */
function readMeta(scope) {
  const given = parseJson(metaScript(scope)?.source()) ?? {};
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
