// Narrowing a graph to the resources that a task is about.

/** @import { Action, Graph, Intent, Resource, Selection, SelectOptions } from "./types.js" */
import { readIntent, stem, tokensOf } from "./intent.js";
import { withHidden } from "./values.js";

/**
 * Keeps the resources that a task names. When in doubt it keeps them all, and says why.
 * @param {Graph} graph
 * @param {string} task
 * @param {SelectOptions} [options]
 * @returns {Selection}
 */
export function selectTools(graph, task, options = {}) {
  const [intent, total] = [readIntent(task), graph.resources.length];
  const ranking = rank(graph.resources, intent, options);
  if (typeof ranking === "string") {
    const reason = `nothing was left out: ${ranking}`;
    return { result: graph, narrowed: false, reason, intent, shown: total, total, trace: [] };
  }
  const kept = new Set(ranking.matching.slice(0, options.maxResources ?? 10));
  const resources = graph.resources.filter((resource) => kept.has(resource));
  return {
    result: withHidden({ ...graph, resources }, { root: graph.root, whole: graph }),
    narrowed: true,
    reason: `intent matched ${ranking.matching.length}/${total} resources; kept ${kept.size}`,
    intent,
    shown: kept.size,
    total,
    trace: ranking.all.map(({ resource, score }) => ({
      ref: `${resource.type ?? ""}#${resource.id ?? ""}`,
      score,
      kept: kept.has(resource),
    })),
  };
}

/**
 * The resources by falling score, or the reason to keep them all.
 * @param {Resource[]} resources
 * @param {Intent} intent
 * @param {SelectOptions} options
 */
function rank(resources, intent, { narrow, minCollectionSize = 4, relativeThreshold = 0.5 }) {
  if (narrow === false) return "narrowing is off";
  if (intent.tokens.length === 0) return "the intent has no words to rank by";
  if (resources.length < minCollectionSize) {
    return `the page has fewer than ${minCollectionSize} resources`;
  }
  if (intent.aggregate && narrow !== true) {
    return `"${intent.aggregateCue}" ranges over the whole collection`;
  }
  const all = scored(resources, intent.tokens).sort((a, b) => b.score - a.score);
  const best = all[0]?.score ?? 0;
  if (best === 0) return "no word of the intent tells the resources apart";
  const matching = all.filter(({ score }) => score >= best * relativeThreshold);
  if (matching.length === all.length) return "every resource matches about as well as the best";
  return { all, matching: matching.map(({ resource }) => resource) };
}

/**
 * The highest weight of each token in a resource's or action's own fields, and the same for its parts.
 * @typedef {{weights: Map<string, number>, parts: Words[]}} Words
 */

/**
 * @param {Resource[]} resources
 * @param {string[]} tokens
 */
function scored(resources, tokens) {
  const pages = resources.map((resource) => ({ resource, words: wordsOf(resource) }));
  /** @type {(words: Words, token: string) => boolean} */
  const holds = ({ weights, parts }, token) =>
    weights.has(token) || parts.some((part) => holds(part, token));
  const rarities = tokens.map((token) => {
    const holders = pages.filter(({ words }) => holds(words, token)).length;
    return { token, rarity: Math.log((pages.length + 1) / (holders + 1)) };
  });
  /** @type {(words: Words) => number} */
  const scoreOf = ({ weights, parts }) =>
    rarities.reduce((sum, { token, rarity }) => sum + rarity * (weights.get(token) ?? 0), 0) +
    parts.reduce((best, part) => Math.max(best, scoreOf(part)), 0);
  return pages.map(({ resource, words }) => ({ resource, score: scoreOf(words) }));
}

/**
 * @param {Resource} resource
 * @returns {Words}
 */
function wordsOf({ id, type, properties, actions = [], children = [] }) {
  const texts = Object.values(properties).map(({ value, raw }) =>
    typeof value === "string" ? value : raw,
  );
  return {
    weights: weigh(Object.keys(properties), [type, ...texts], [id]),
    parts: [...actions.map(wordsOfAction), ...children.map(wordsOf)],
  };
}

/**
 * @param {Action} action
 * @returns {Words}
 */
function wordsOfAction({ name, target, description, onSuccess, endpoint, params = [] }) {
  const slight = [endpoint, ...params.map((param) => param.name)];
  return { weights: weigh(slight, [description, onSuccess], [name, target]), parts: [] };
}

/** @param {(string | undefined)[][]} fields those of weight 1, 2 and 3 */
const weigh = (...fields) =>
  new Map(
    fields.flatMap((texts, at) =>
      texts.flatMap((text) => tokensOf(text)).map((token) => [stem(token), at + 1]),
    ),
  );
