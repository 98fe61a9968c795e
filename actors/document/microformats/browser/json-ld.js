// A page's Schema.org article.

/** @import { Item } from "./tree.js" */
import { matcher, readable } from "./lookup.js";
import { isObject, parseJson } from "./values.js";

export const SCRIPT = 'script[type="application/ld+json"]';
const TYPES = [
  "Article",
  "BlogPosting",
  "NewsArticle",
  "TechArticle",
  "Report",
  "ScholarlyArticle",
];

/** @type {(value: unknown) => string | undefined} */
const text = (value) => (typeof value === "string" ? value : undefined);
/**
 * JSON-LD writes a list of one as its item.
 * @type {(value: unknown) => string[]}
 */
const strings = (value) => [value].flat().filter((item) => typeof item === "string");

/**
 * @param {unknown} value
 * @returns {Record<string, any>[]}
 */
function nodesIn(value) {
  if (Array.isArray(value)) return value.flatMap(nodesIn);
  return isObject(value) ? [value, ...nodesIn(value["@graph"])] : [];
}

/**
 * The first article's fields under our names, undefined or empty where it lacks them.
 * @param {Item} root
 */
export function article(root) {
  const scripts = readable(root).filter(matcher(SCRIPT));
  const nodes = nodesIn(scripts.map((script) => parseJson(script.source())));
  const found = nodes.find((node) => strings(node["@type"]).some((type) => TYPES.includes(type)));
  if (!found) return undefined;

  // References are followed one step, so a cycle leads nowhere.
  const named = nodes.filter((node) => text(node["@id"]) && text(node.name) !== undefined);
  const names = new Map(named.reverse().map((node) => [node["@id"], node.name]));
  /** @type {(party: any) => string | undefined} */
  const nameOf = (party) =>
    root.tree.copy((text(party) ?? names.get(party?.["@id"]) ?? text(party?.name))?.trim());
  const keywords = text(found.keywords)?.split(",");
  return {
    title: text(found.headline)?.trim(),
    summary: text(found.description)?.trim(),
    authors: [found.author].flat().map(nameOf).filter(Boolean),
    published: text(found.datePublished),
    modified: text(found.dateModified),
    publisher: nameOf(found.publisher),
    section: strings(found.articleSection),
    keywords: keywords?.map((word) => word.trim()).filter(Boolean) ?? strings(found.keywords),
    wordCount: typeof found.wordCount === "number" ? found.wordCount : undefined,
    language: text(found.inLanguage),
  };
}
