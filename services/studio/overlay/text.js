// An element's words: selecting them, and finding a quote again.

import { plainRect } from "./geometry.js";

/** @import { Quote } from "../web/page/messages.js" */

/**
 * One character of the text with its whitespace collapsed. A line break has no node.
 * @typedef {{ shown: string, node: Text | null, start: number, end: number }} Letter
 */

const MAX_QUOTE = 2000;
const QUOTE_CONTEXT = 200;
const MAX_LINES = 100;
export const NOT_PROSE = "script, style, noscript, textarea, select";

/** @param {Element} element */
function lettersOf(element) {
  /** @type {Letter[]} */
  const letters = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const isAfterWord = () => (letters.at(-1)?.shown ?? " ") !== " ";
    if (node instanceof HTMLBRElement && isAfterWord()) {
      letters.push({ shown: " ", node: null, start: 0, end: 0 });
    }
    if (!(node instanceof Text) || node.parentElement?.matches(NOT_PROSE)) continue;
    for (const { 0: run, 1: spaces, index: start } of node.data.matchAll(/(\s+)|\S/g)) {
      if (spaces && !isAfterWord()) continue;
      letters.push({ shown: spaces ? " " : run, node, start, end: start + run.length });
    }
  }
  if (letters.at(-1)?.shown === " ") letters.pop();
  return letters;
}

/** @param {Letter[]} letters */
function spell(letters) {
  return letters.map(({ shown }) => shown).join("");
}

/**
 * The element's text, if it is one run of words and not a layout of several.
 * @param {Element} element
 */
export function wordingOf(element) {
  if (element.textContent.length > 4 * MAX_QUOTE) return null;
  const isLayout = [...element.querySelectorAll("*")].some(
    (each) => each.textContent.trim() && !/^(inline|ruby)/.test(getComputedStyle(each).display),
  );
  const wording = isLayout ? "" : spell(lettersOf(element));
  return wording && wording.length <= MAX_QUOTE ? wording : null;
}

/**
 * @param {Element} element
 * @param {Range} range Inside it.
 * @returns {Quote | null}
 */
export function quoteOf(element, range) {
  const letters = lettersOf(element);
  /** @param {Letter} letter */
  const isSelected = ({ shown, node, start, end }) =>
    node && shown !== " " && range.isPointInRange(node, start) && range.isPointInRange(node, end);
  const first = letters.findIndex(isSelected);
  if (first < 0) return null;
  const end = Math.min(letters.findLastIndex(isSelected) + 1, first + MAX_QUOTE);
  /** @type {(from: number, to: number) => string} */
  const part = (from, to) => wholeCharacters(spell(letters.slice(Math.max(from, 0), to)));
  return {
    exact: part(first, end),
    prefix: part(first - QUOTE_CONTEXT, first),
    suffix: part(end, end + QUOTE_CONTEXT),
  };
}

/**
 * Text that was cut short may hold half of an emoji, which the server would refuse.
 * @param {string} text
 */
export function wholeCharacters(text) {
  return text.replace(/\p{Surrogate}/gu, "");
}

/**
 * Where a quote's words are. Whitespace is ignored, as the server ignores it.
 * @param {Element} element
 * @param {Quote} quote
 */
export function rangeOf(element, { exact, prefix = "", suffix = "" }) {
  const letters = lettersOf(element).filter(({ shown }) => shown !== " ");
  const [before = "", words = "", after = ""] = [prefix, exact, suffix].map((text) =>
    text.replace(/\s/g, ""),
  );
  const text = spell(letters);
  const withContext = text.indexOf(before + words + after);
  const isAlone = text.indexOf(words) === text.lastIndexOf(words);
  const at = withContext >= 0 ? withContext + before.length : isAlone ? text.indexOf(words) : -1;
  const [first, last] = [letters[at], letters[at + words.length - 1]];
  if (!first?.node || !last?.node) return null;
  const range = new Range();
  range.setStart(first.node, first.start);
  range.setEnd(last.node, last.end);
  return range;
}

/**
 * The boxes of a range's text. Its own `getClientRects` would add those of whole elements.
 * @param {Range} range
 */
export function linesOf(range) {
  const lines = [];
  const walker = document.createTreeWalker(range.commonAncestorContainer, NodeFilter.SHOW_TEXT);
  walker.currentNode = range.startContainer;
  /** @type {Node | null} */
  let node = range.startContainer;
  for (; node && lines.length < MAX_LINES; node = walker.nextNode()) {
    if (range.comparePoint(node, 0) > 0) break;
    if (!(node instanceof Text) || !range.intersectsNode(node)) continue;
    const part = new Range();
    part.setStart(node, node === range.startContainer ? range.startOffset : 0);
    part.setEnd(node, node === range.endContainer ? range.endOffset : node.length);
    lines.push(...[...part.getClientRects()].filter(({ width }) => width > 0).map(plainRect));
  }
  return lines.slice(0, MAX_LINES);
}

/**
 * The place in the text that is nearest to a point.
 * @param {number} x
 * @param {number} y
 * @returns {Range | null}
 */
export function caretAt(x, y) {
  if (!document.caretPositionFromPoint) return document.caretRangeFromPoint(x, y);
  const caret = document.caretPositionFromPoint(x, y);
  if (!(caret?.offsetNode instanceof Text)) return null;
  const range = new Range();
  range.setStart(caret.offsetNode, caret.offset);
  return range;
}
