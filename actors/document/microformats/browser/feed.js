// What changes in a page's annotations, as it happens.

/** @import { Action, Change, DomNode, Graph, Resource } from "./types.js" */
import { extractAll } from "./extract.js";

/**
 * Calls `listener` with a batch of changes after each DOM change that makes any.
 * @param {(changes: Change[], graph: Graph) => void} listener
 * @param {{root?: DomNode, signal?: AbortSignal}} [options] abort the signal to stop
 */
export function observe(listener, { root = document.documentElement, signal } = {}) {
  if (signal?.aborted) return;
  let graph = extractAll(root);
  const observer = new MutationObserver((records) => {
    // Animations change these on every frame, and they are no part of the graph.
    if (records.every(({ attributeName }) => /^(class|style)$/.test(attributeName ?? ""))) return;
    const before = graph;
    graph = extractAll(root);
    const changes = [
      ...resourceChanges(before.resources, graph.resources),
      ...actionChanges(before.actions, graph.actions),
    ];
    if (changes.length > 0) listener(changes, graph);
  });
  observer.observe(/** @type {Node} */ (root), {
    subtree: true,
    childList: true,
    attributes: true,
    characterData: true,
  });
  signal?.addEventListener("abort", () => observer.disconnect());
}

/**
 * Pairs each new item with the first unpaired old one of the same key.
 * @template T
 * @param {T[]} before
 * @param {T[]} after
 * @param {(item: T) => unknown} keyOf
 */
function pair(before, after, keyOf) {
  const waiting = Map.groupBy(before, keyOf);
  const pairs = after.map((now) => ({ was: waiting.get(keyOf(now))?.shift(), now }));
  const paired = new Set(pairs.map(({ was }) => was));
  return { pairs, removed: before.filter((item) => !paired.has(item)) };
}

/**
 * @param {Resource[]} before
 * @param {Resource[]} after
 * @returns {Generator<Change>}
 */
function* resourceChanges(before = [], after = []) {
  const { pairs, removed } = pair(before, after, ({ id }) => id);
  for (const { was, now: resource } of pairs) {
    const { element } = resource;
    if (!was) {
      yield { type: "resource-added", element, resource };
      continue;
    }
    if (was.type !== resource.type || was.version !== resource.version) {
      yield { type: "resource-changed", element, resource };
    }
    yield* propertyChanges(was, resource);
    for (const change of actionChanges(was.actions, resource.actions))
      yield { ...change, resource };
    yield* resourceChanges(was.children, resource.children);
  }
  for (const resource of removed) {
    yield { type: "resource-removed", element: resource.element, resource };
  }
}

/**
 * @param {Resource} before
 * @param {Resource} resource
 * @returns {Generator<Change>}
 */
function* propertyChanges(before, resource) {
  const names = [resource, before].flatMap(({ properties }) => Object.keys(properties));
  for (const property of new Set(names)) {
    const [was, now] = [before.properties[property], resource.properties[property]];
    if (was?.raw !== now?.raw || JSON.stringify(was) !== JSON.stringify(now)) {
      const { element } = now ?? resource;
      yield { type: "property-changed", element, resource, property, previousValue: was?.raw };
    }
  }
}

/**
 * @param {Action[]} before
 * @param {Action[]} after
 * @returns {Generator<Change>}
 */
function* actionChanges(before = [], after = []) {
  const { pairs, removed } = pair(before, after, ({ name, target }) =>
    JSON.stringify([name, target]),
  );
  for (const { was, now: action } of pairs) {
    if (JSON.stringify(was) !== JSON.stringify(action)) {
      yield { type: was ? "action-changed" : "action-added", element: action.element, action };
    }
  }
  for (const action of removed) yield { type: "action-removed", element: action.element, action };
}
