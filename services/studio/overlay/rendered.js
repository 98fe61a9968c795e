import { boxOf, inDocument } from "./geometry.js";
import { wholeCharacters } from "./text.js";

/** @import { Point, Rendered } from "../web/page/messages.js" */

const MAX_RENDERED = 1000;

/**
 * What the reviewer saw of an element that the source says nothing about.
 * @param {Element} element
 * @param {string} text
 * @param {Point} [point] From the frame's corner.
 * @returns {Rendered}
 */
export function renderedOf(element, text, point) {
  const clip = (/** @type {string} */ all) => wholeCharacters(all.slice(0, MAX_RENDERED));
  return {
    selector: clip(selectorOf(element)),
    text,
    html: clip(element.outerHTML),
    rect: inDocument(boxOf(element)),
    point: point ? inDocument(point) : null,
  };
}

/**
 * The way down from the nearest ancestor whose id is its own.
 * @param {Element} element
 */
export function selectorOf(element) {
  const steps = [];
  /** @type {Element | null} */
  let each = element;
  for (; each; each = each.parentElement) {
    const [id, { localName, parentElement }] = [each.getAttribute("id"), each];
    const byId = id && `#${CSS.escape(id)}`;
    if (byId && document.querySelectorAll(byId).length === 1) return [byId, ...steps].join(" > ");
    const alike = [...(parentElement?.children ?? [])].filter((it) => it.localName === localName);
    const place = alike.length > 1 ? `:nth-of-type(${alike.indexOf(each) + 1})` : "";
    steps.unshift(CSS.escape(localName) + place);
  }
  return steps.join(" > ");
}
