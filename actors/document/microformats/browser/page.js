// Reading annotations from live elements.

const EXCLUDED =
  '[data-agent-ignore="true"], ' +
  '[data-agent-trust]:not([data-agent-trust="system"], [data-agent-trust="verified"])';

/** A form's inputs shadow its members: `<input name="matches">` would break `form.matches`. */
const { closest, getAttribute, querySelectorAll } = Element.prototype;

/**
 * @param {Element} element
 * @param {string} name
 */
export const attribute = (element, name) => getAttribute.call(element, name) ?? undefined;

/**
 * @param {Element} element
 * @param {string} name
 */
export const annotation = (element, name) => attribute(element, `data-agent-${name}`);

/**
 * An annotation for which empty means unset.
 * @param {Element} element
 * @param {string} name
 */
export const filled = (element, name) => annotation(element, name) || undefined;

/**
 * @param {string} words
 * @param {string} [word]
 */
export const among = (words, word) => words.split(" ").find((known) => known === word);

/** @param {Element} element */
export const typehintOf = (element) =>
  among(
    "number integer boolean currency date datetime url email enum json",
    annotation(element, "typehint"),
  );

/** @param {Element} element */
export const isExcluded = (element) => closest.call(element, EXCLUDED) !== null;

/** @param {Element} element */
export const isDisabled = (element) =>
  attribute(element, "disabled") !== undefined ||
  closest.call(element, "fieldset[disabled]") !== null;

/** @param {Element | null} element */
export const nearestResource = (element) =>
  element && closest.call(element, '[data-agent="resource"]');

/**
 * The descendants that match and are not excluded.
 * @param {Element} scope
 * @param {string} selector
 */
export const readable = (scope, selector) =>
  [...querySelectorAll.call(scope, selector)].filter((element) => !isExcluded(element));

/**
 * The untrimmed text, without code and excluded regions.
 * @param {Element} element
 */
export function textOf(element) {
  const skipped = `script, style, noscript, ${EXCLUDED}`;
  const walker = element.ownerDocument.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let text = "";
  while (walker.nextNode()) {
    const { parentElement, nodeValue } = walker.currentNode;
    if (parentElement && !closest.call(parentElement, skipped)) text += nodeValue;
  }
  return text;
}

/**
 * Joins members that belong in the graph's JSON with some that do not.
 * @template {object} Shown
 * @template {object} Hidden
 * @param {Shown} shown
 * @param {Hidden} hidden
 */
export function withHidden(shown, hidden) {
  for (const [key, value] of Object.entries(hidden)) Object.defineProperty(shown, key, { value });
  return /** @type {Shown & Hidden} */ (shown);
}
