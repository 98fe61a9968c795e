// Finding the publisher's own elements by the few CSS selectors that the format names.

/** @import { Item } from "./tree.js" */

const SELECTOR = /^(?:(\w+) )?(\w*)(?:\.([\w-]+)|\[(\w+)(?:="(.*)")?\])?$/;

/** @param {Item} item */
export const isOwn = (item) => !item.excluded && !item.quarantined;

/** @param {Item} scope */
export const readable = (scope) => scope.descendants().filter(isOwn);

/** @param {Item} [item] */
export const ownText = (item) => item?.text((inner) => inner.isCode || !isOwn(inner)).trim() ?? "";

/**
 * Knows `tag`, `.class`, `tag.class`, `tag[name]`, `tag[name="value"]` and one ancestor tag.
 * @param {string} selector one of our own constants
 * @returns {(item: Item) => boolean}
 */
export function matcher(selector) {
  const [, outer, tag, className, name, value] = SELECTOR.exec(selector) ?? [];
  return (item) =>
    (!tag || item.tag === tag) &&
    (!className || (item.attribute("class")?.split(/[\t\n\f\r ]/) ?? []).includes(className)) &&
    (!name || (value === undefined ? item.has(name) : item.attribute(name) === value)) &&
    (!outer || item.parent?.nearest((around) => around.tag === outer) !== undefined);
}

/** @typedef {{item: Item, label: (prescribed: string) => string}} Found */

/**
 * The first match of the first selector that has one. Its `label` is the selector that the format
 * prescribes, unless that would miss it.
 * @param {Item} scope
 * @param {string[]} selectors
 * @returns {Found | undefined}
 */
export function firstOf(scope, ...selectors) {
  const items = readable(scope);
  for (const selector of selectors) {
    const item = items.find(matcher(selector));
    if (item) return { item, label: (wanted) => (matcher(wanted)(item) ? wanted : selector) };
  }
  return undefined;
}
