// Finding mistakes in a page's annotations.

/** @import { Item } from "./tree.js" */
/** @import { DomNode, Issue } from "./types.js" */
import { metaScript } from "./extract.js";
import { objection, reach } from "./origin.js";
import { quoted } from "./text.js";
import { snapshot } from "./tree.js";
import { flag, isObject, parseJson, whole } from "./values.js";
import { WORDS } from "./vocabulary.js";

const FLAGS = "ignore idempotent cross-origin human-preferred reversible required".split(" ");
const FREE = [
  ...["type", "id", "version", "prop", "value", "currency", "name", "target", "endpoint", "meta"],
  ...["description", "on-success", "params", "cost", "cost-currency", "param", "min", "max"],
];
/** @type {Map<string, readonly string[]>} */
const CHOICES = new Map(Object.entries(WORDS).map(([key, words]) => [`data-agent-${key}`, words]));
CHOICES.set("data-agent", ["resource", "action"]);

/** @type {(code: string, message: string) => Issue} */
const error = (code, message) => ({ level: "error", code, message });
/** @type {(code: string, message: string) => Issue} */
const warning = (code, message) => ({ level: "warning", code, message });

/**
 * Checks every annotation of a page, in excluded regions too.
 * @param {DomNode | null} root
 * @param {{origin?: string}} [options] the page's URL or origin
 * @returns {Issue[]}
 */
export function validate(root, { origin } = {}) {
  const scope = snapshot(root);
  const items = scope.subtree();
  const urls = items.filter((item) => item.annotation("prop") === "url");
  const navigable = new Set(urls.map((url) => url.nearest(({ isResource }) => isResource)));
  const issues = items.flatMap((item) => {
    const found = [
      ...[...item.attributes].flatMap(([name, value]) => ofAttribute(name, value) ?? []),
      ...(item.isAction ? ofAction(item, origin) : []),
      ...(item.isResource ? ofResource(item, navigable.has(item)) : []),
      ...ofBounds(item),
    ];
    const nameOf = (/** @type {Item=} */ near) => near?.filled("id") ?? near?.filled("name");
    const context = found.length > 0 && nameOf(item.nearest(nameOf));
    return found.map((issue) => (context ? { ...issue, context: item.tree.copy(context) } : issue));
  });
  for (const id of repeatedIds(items)) {
    issues.push(warning("duplicate-id", `More than one resource has the id ${quoted(id)}.`));
  }
  const script = metaScript(scope);
  if (script && parseJson(script.source()) === undefined) {
    issues.push(error("invalid-meta-json", "The data-agent-meta script is not valid JSON."));
  }
  return issues;
}

/**
 * @param {string} name
 * @param {string} value
 */
function ofAttribute(name, value) {
  if (!name.startsWith("data-agent")) return undefined;
  /** @type {(holds: boolean, code: string, wanted: string) => Issue | undefined} */
  const must = (holds, code, wanted) =>
    holds ? undefined : error(code, `${name} must be ${wanted}, not ${quoted(value)}.`);
  const [key, words] = [name.replace(/^data-agent-/, ""), CHOICES.get(name)];
  if (words) {
    const word = key === "method" ? value.toUpperCase() : value;
    return must(words.includes(word), "invalid-enum", `one of ${words.join(", ")}`);
  }
  if (FLAGS.includes(key))
    return must(flag(value) !== undefined, "invalid-boolean", "true or false");
  if (key === "headers" || key === "response") {
    return must(isObject(parseJson(value)), "invalid-json", "a JSON object");
  }
  if (FREE.includes(key) || key.startsWith("x-")) return undefined;
  return error("unknown-attribute", `${quoted(name)} is not an attribute of the format.`);
}

/**
 * @param {Item} item
 * @param {string} [origin]
 */
function* ofAction(item, origin) {
  if (!item.filled("name")) yield warning("action-unnamed", "The action has no name.");
  const endpoint = item.filled("endpoint") ?? "";
  const why = objection(reach(endpoint, origin), flag(item.annotation("cross-origin")));
  if (why) {
    const message = `Agents will refuse the endpoint ${quoted(endpoint)}, which ${why}.`;
    yield error("cross-origin-endpoint", message);
  }
}

/**
 * @param {Item} item
 * @param {boolean} hasUrl
 */
function* ofResource(item, hasUrl) {
  if (!item.filled("type") || !item.filled("id")) {
    yield error("resource-incomplete", "A resource needs data-agent-type and data-agent-id.");
  }
  if (!hasUrl && item.descendants().some((inner) => inner.tag === "a" && inner.has("href"))) {
    const message = "The resource has links but no url property, so its graph leads nowhere.";
    yield warning("resource-not-navigable", message);
  }
}

/** @param {Item} item */
function* ofBounds(item) {
  for (const name of ["min", "max"]) {
    const value = item.annotation(name);
    if (value !== undefined && whole(value) === undefined) {
      yield error(`invalid-${name}`, `data-agent-${name} must be a number, not ${quoted(value)}.`);
    }
  }
  const [min = -Infinity, max = Infinity] = ["min", "max"].map((it) => whole(item.annotation(it)));
  if (min > max) yield error("min-gt-max", `The minimum, ${min}, is above the maximum, ${max}.`);
}

/** @param {Item[]} items */
function repeatedIds(items) {
  /** @type {Map<string, boolean>} */
  const repeats = new Map();
  for (const item of items) {
    const id = item.isResource && item.filled("id");
    if (id) repeats.set(id, repeats.has(id));
  }
  return [...repeats.keys()].filter((id) => repeats.get(id));
}
