// A shadow root shows words that its host's children lack, and may hide or reorder theirs.

import { wholeCharacters } from "./text.js";

/** @import { Quote } from "../web/page/messages.js" */

const SHADOW_CONTEXT = 200;
const MAX_SHADOW_QUOTE = 2000;

/**
 * The text nodes in the order that they are laid out.
 * @param {Node} node
 * @returns {Text[]}
 */
function composedTexts(node) {
  if (node instanceof Text) return [node];
  if (!(node instanceof Element) || node.matches("script, style, noscript")) return [];
  const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  const children = slotted.length > 0 ? slotted : [...(node.shadowRoot ?? node).childNodes];
  return children.flatMap(composedTexts);
}

/**
 * Null unless the element is a host.
 * @param {Element} element
 */
export function composedWordsOf(element) {
  return element.shadowRoot && spelled(composedTexts(element));
}

/** @param {Text[]} texts */
function spelled(texts) {
  return texts.map(({ data }) => data).join("");
}

/**
 * The element of the document whose shadow tree holds a node, if one does.
 * @param {Node} node
 * @returns {Element | null}
 */
export function hostOf(node) {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? (hostOf(root.host) ?? root.host) : null;
}

/**
 * A place in a shadow tree's text. Null if the point is on none.
 * @param {Element} host
 * @param {number} x
 * @param {number} y
 */
export function shadowCaretAt(host, x, y) {
  const letter = new Range();
  for (const text of composedTexts(host).filter((each) => hostOf(each))) {
    letter.selectNodeContents(text);
    const { top, bottom } = letter.getBoundingClientRect();
    for (let at = 0; y >= top && y <= bottom && at < text.length; at++) {
      letter.setStart(text, at);
      letter.setEnd(text, at + 1);
      const box = letter.getBoundingClientRect();
      if (x < box.left || x > box.right || y < box.top || y > box.bottom) continue;
      letter.collapse(x < box.left + box.width / 2);
      return letter;
    }
  }
  return null;
}

/**
 * @param {Element} host
 * @param {Range} range In its shadow tree.
 * @returns {Quote | null}
 */
export function shadowQuoteOf(host, range) {
  const texts = composedTexts(host);
  /** @type {(node: Node, offset: number) => number} */
  const indexOf = (node, offset) =>
    spelled(texts.slice(0, texts.indexOf(/** @type {Text} */ (node)))).length + offset;
  const start = indexOf(range.startContainer, range.startOffset);
  const end = Math.min(indexOf(range.endContainer, range.endOffset), start + MAX_SHADOW_QUOTE);
  /** @type {(from: number, to: number) => string} */
  const part = (from, to) =>
    wholeCharacters(spelled(texts).slice(Math.max(from, 0), to).replace(/\s+/g, " "));
  const [prefix, suffix] = [part(start - SHADOW_CONTEXT, start), part(end, end + SHADOW_CONTEXT)];
  const exact = part(start, end).trim();
  return exact ? { exact, prefix, suffix } : null;
}
