// Knows an element again by its words and those around it. In doubt it finds none, and never a look-alike.

import { selectorOf } from "./rendered.js";
import { wholeCharacters } from "./text.js";

/** @import { Described, Print } from "../web/page/app-messages.js" */

const OWN_CHARS = 200;
const NEARBY_CHARS = 100;
/** So many characters around an element tell one dialog's Save button from another's. */
const TELLING_CHARS = 60;
const LEAD_CHARS = 20;
const MAX_RIVALS = 100;
const NAMING_ATTRIBUTES = ["alt", "aria-label", "placeholder", "title", "name", "src", "class"];
/** Their words say what they do, and not which they are. */
const ANONYMOUS = "button, button *, input, select, textarea, svg, svg *";
const ROWS = "li, tr, article, [role=row], [role=listitem]";

/**
 * @param {Element} element
 * @param {string} version
 * @param {Print | null} [earlier] Look-alikes that a filter hides now may come back.
 * @returns {Print}
 */
export function printOf(element, version, earlier) {
  const [tag, words] = [element.localName, namingWordsOf(element)];
  const others = lookAlikes(tag, words).filter((each) => each !== element);
  const isLeftAlone = earlier && !earlier.isAlone && others.length === 0;
  const depth = isLeftAlone ? earlier.depth : tellingDepth(element, others);
  const [around, theirs] = [wordsAround(element, depth), others.map((it) => digestAt(it, depth))];
  const own = digestAt(element, depth);
  const rivals = new Set([...theirs, ...(earlier?.rivals ?? [])].filter((each) => each !== own));
  return {
    ...around,
    version,
    selector: selectorOf(element).slice(0, 2000),
    tag,
    words,
    depth,
    isAlone: others.length === 0 && (earlier?.isAlone ?? true),
    twins: theirs.filter((each) => each === own).length,
    rivals: [...rivals].slice(0, MAX_RIVALS),
    kin: kinOf(element),
  };
}

/**
 * @param {Element} element
 * @param {Print} print
 */
export function isUnchanged(element, print) {
  return namingWordsOf(element) === print.words && liesAsBefore(element, print);
}

/**
 * For a note that this browser has not seen on the page yet.
 * @param {Described} described
 */
export function findFirst({ selector, tag, words, isAnswered }) {
  const element = atSelector(selector);
  if (!element || element.localName.toLowerCase() !== tag.toLowerCase()) return null;
  const bare = (/** @type {string} */ text) => text.replace(/\s/g, "").toLowerCase();
  // biome-ignore lint/performance/useDomNodeTextContent: a note's words are those that were on screen
  const shown = element instanceof HTMLElement ? element.innerText : "";
  const texts = [shown, element.textContent, namingWordsOf(element)];
  return isAnswered || texts.some((text) => bare(text).includes(bare(words))) ? element : null;
}

/**
 * @param {Print} print
 * @param {Element | null} last What it was found as, if that is still in the page.
 * @param {boolean} isEdited The source has changed since the print was taken.
 */
export function findAgain(print, last, isEdited) {
  const alike = lookAlikes(print.tag, print.words);
  const inPlace = last ?? atSelector(print.selector);
  // An edit may have put a wrapper around it, or taken one away.
  const depths = (isEdited && bothSides(print) ? [0, 1, -1] : [0]).map((it) => print.depth + it);
  const lying = depths.map((depth) => alike.filter((it) => liesAsBefore(it, { ...print, depth })));
  const exact = lying.find(({ length }) => length > 0) ?? [];
  if (exact.length === 1 && print.twins === 0) return exact[0] ?? null;
  if (exact.length > 0) {
    const isSure = inPlace === last || exact.length === print.twins + 1;
    return inPlace && isSure && exact.includes(inPlace) ? inPlace : null;
  }
  if (print.isAlone && alike.length > 0) {
    const likely = alike.filter((each) => hasNewNeighbours(each, print, each === last, isEdited));
    return likely.length === 1 ? (likely[0] ?? null) : null;
  }
  return inPlace && hasChangedInPlace(inPlace, print, inPlace === last, isEdited) ? inPlace : null;
}

/**
 * Whether an element with the print's words is the one, although what is around it has changed.
 * @param {Element} element
 * @param {Print} print
 * @param {boolean} isLast
 * @param {boolean} isEdited
 */
function hasNewNeighbours(element, print, isLast, isEdited) {
  const now = wordsAround(element, print.depth);
  const hasSameLead = now.before.slice(-LEAD_CHARS) === print.before.slice(-LEAD_CHARS);
  if (element.matches(ANONYMOUS) && !hasSameLead && !isEdited) return false;
  return isLast || resemble(bothSides(now), bothSides(print)) || isAtOldPlace(element, print);
}

/**
 * @param {Element} element
 * @param {Print} print
 * @param {boolean} isLast
 * @param {boolean} isEdited
 */
function hasChangedInPlace(element, print, isLast, isEdited) {
  if (element.localName !== print.tag || kinOf(element) !== print.kin) return false;
  const [words, now] = [namingWordsOf(element), wordsAround(element, print.depth)];
  const wasNeighbour = words !== print.words && ` ${bothSides(print)} `.includes(` ${words} `);
  if (wasNeighbour || print.rivals.includes(digestAt(element, print.depth))) return false;
  if (isEdited) return resemble(bothSides(now), bothSides(print));
  // Such as a count, or a clock.
  const shape = (/** @type {string} */ text) => text.replace(/\d+/g, "0");
  return isLast && liesAsBefore(element, print) && resemble(shape(words), shape(print.words));
}

/**
 * @param {Element} element
 * @param {Print} print
 */
function isAtOldPlace(element, print) {
  return !element.matches(ANONYMOUS) && element === atSelector(print.selector);
}

/**
 * @param {Element} element
 * @param {Print} print
 */
function liesAsBefore(element, { depth, before, after }) {
  const now = wordsAround(element, depth);
  return now.before === before && now.after === after;
}

/**
 * How many ancestors up the words around an element come from: enough of them, but only its own row's.
 * @param {Element} element
 * @param {Element[]} others
 */
function tellingDepth(element, others) {
  const apart = others.filter((each) => !each.contains(element) && !element.contains(each));
  // A list of one may get more rows.
  const row = element.matches(ANONYMOUS) ? element.closest(ROWS) : null;
  let depth = 0;
  for (let up = element.parentElement; up?.parentElement; up = up.parentElement) {
    const isEnough = bothSides(wordsAround(element, depth)).length >= TELLING_CHARS;
    if (isEnough || apart.some((each) => up.contains(each))) break;
    depth++;
    if (up === row && bothSides(wordsAround(element, depth))) break;
  }
  return depth;
}

/**
 * @param {Element} element
 * @param {number} depth
 */
function wordsAround(element, depth) {
  let [root, end] = [element, /** @type {Node} */ (element)];
  for (let level = 0; level < depth; level++) root = root.parentElement ?? root;
  while (end.lastChild) end = end.lastChild;
  return {
    before: wordsFrom(root, element, "previousNode", NEARBY_CHARS),
    after: wordsFrom(root, end, "nextNode", NEARBY_CHARS),
  };
}

/** @param {Element} element */
function namingWordsOf(element) {
  const words = wordsFrom(element, element, "nextNode", OWN_CHARS);
  const name = () => NAMING_ATTRIBUTES.map((each) => element.getAttribute(each)).find(Boolean);
  return words || wholeCharacters(name()?.slice(0, OWN_CHARS) ?? "");
}

/**
 * The nearest words in one direction. It reads no more than it gives, however large the root is.
 * @param {Element} root
 * @param {Node} start
 * @param {"nextNode" | "previousNode"} step
 * @param {number} most
 */
function wordsFrom(root, start, step, most) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  walker.currentNode = start;
  let words = "";
  while (words.length < most && walker[step]()) {
    const { data, parentElement } = /** @type {Text} */ (walker.currentNode);
    if (!/\S/.test(data) || parentElement?.matches("script, style, noscript")) continue;
    const pair = step === "nextNode" ? [words, data] : [data, words];
    words = pair.join(" ").replace(/\s+/g, " ").trim();
  }
  return wholeCharacters(step === "nextNode" ? words.slice(0, most) : words.slice(-most));
}

/**
 * @param {string} tag
 * @param {string} words
 */
function lookAlikes(tag, words) {
  return [...document.getElementsByTagName(tag)].filter((each) => namingWordsOf(each) === words);
}

/**
 * How many elements have the same tags above them. A row more or less changes it.
 * @param {Element} element
 */
function kinOf(element) {
  const tags = [CSS.escape(element.localName)];
  for (let up = element.parentElement; up; up = up.parentElement) {
    tags.unshift(CSS.escape(up.localName));
  }
  return document.querySelectorAll(tags.join(">")).length;
}

/** @param {{ before: string, after: string }} around */
function bothSides({ before, after }) {
  return `${before} ${after}`.trim();
}

/**
 * @param {Element} element
 * @param {number} depth
 */
function digestAt(element, depth) {
  const { before, after } = wordsAround(element, depth);
  return [...`${before}\n${after}`].reduce(
    (sum, it) => (sum * 31 + it.charCodeAt(0)) % 999_999_937,
    0,
  );
}

/**
 * At least half of their words are the same.
 * @param {string} a
 * @param {string} b
 */
function resemble(a, b) {
  const [ours, theirs] = [new Set(a.split(" ")), new Set(b.split(" "))];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return 2 * shared >= Math.max(ours.size, theirs.size);
}

/** @param {string} selector It may have been cut short. */
function atSelector(selector) {
  try {
    return document.querySelector(selector);
  } catch {
    return null;
  }
}
