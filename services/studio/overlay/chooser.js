import { boxOf, inDocument, isShown, overlapOf } from "./geometry.js";
import { lookAt } from "./layers.js";
import { renderedOf } from "./rendered.js";
import { composedWordsOf, hostOf, shadowQuoteOf } from "./shadow.js";
import { linesOf, quoteOf, wholeCharacters, wordingOf } from "./text.js";

/** @import { Area, FromPage, Intent, Point, Rect } from "../web/page/messages.js" */
/** @import { SourceMap } from "./source-map.js" */
/** @import { Retyping } from "./retyping.js" */

const MAX_HITS = 20;
const NAMED_ANCESTORS = 3;

/** Tells the studio what the reviewer has chosen, in terms of the page's source. */
export class Chooser {
  #source;
  #retyping;
  #send;
  /**
   * Where a climb through the ancestors began, so that stepping down retraces it.
   * @type {Element | null}
   */
  #deepest = null;

  /**
   * @param {SourceMap} source
   * @param {Retyping} retyping
   * @param {(message: FromPage) => void} send
   */
  constructor(source, retyping, send) {
    this.#source = source;
    this.#retyping = retyping;
    this.#send = send;
  }

  /**
   * @param {Element} pointed
   * @param {Intent} intent
   * @param {Point} [point] Where they clicked.
   */
  element(pointed, intent, point) {
    this.#deepest = pointed;
    this.#report(pointed, intent, { point });
  }

  /**
   * @param {Range} range
   * @param {Intent} intent
   */
  text(range, intent) {
    const holder = range.commonAncestorContainer;
    this.#deepest = hostOf(holder) ?? (holder instanceof Element ? holder : holder.parentElement);
    if (this.#deepest) this.#report(this.#deepest, intent, { range });
  }

  /**
   * @param {Rect} box From the frame's corner.
   * @param {Point[]} stroke Empty for a box.
   */
  area(box, stroke) {
    const hits = this.#under(box);
    const closest = hits[0]?.element ?? document.documentElement;
    const area = {
      region: inDocument(box),
      ink: stroke.length > 0 ? [stroke.map(inDocument)] : [],
      hits: hits
        .toReversed()
        .sort((a, b) => a.size - b.size || (a.element.contains(b.element) ? 1 : -1))
        .map(({ element, node }) => ({ node, rect: inDocument(boxOf(element)) })),
    };
    this.#deepest = closest;
    this.#report(closest, "pick", { area });
  }

  /**
   * @param {number | null} node
   * @param {number} up
   */
  step(node, up) {
    const from = this.#source.element(node);
    const to = from && (up < 0 ? this.#childOf(from) : this.#ancestorsOf(from)[up - 1]);
    if (to) this.#report(to, "pick");
  }

  /**
   * @param {Element} pointed
   * @param {Intent} intent
   * @param {{ range?: Range, area?: Area, point?: Point }} [parts]
   */
  #report(pointed, intent, { range, area, point } = {}) {
    this.#retyping.undo();
    const { element, node, scriptMade } = this.#source.nearest(pointed);
    const box = boxOf(element);
    const isDrawn = scriptMade || pointed instanceof HTMLCanvasElement;
    const wording = scriptMade || area ? null : wordingOf(element);
    // A script may have rewritten its words. The server drops this if the source reads the same.
    const asSeen = wording ? renderedOf(element, wording, point) : null;
    const target = {
      node,
      rect: inDocument(box),
      tag: element.localName,
      text: wordsOf(element),
      scriptMade,
      rendered: isDrawn ? renderedOf(pointed, wordsOf(pointed), point) : asSeen,
      quote: range
        ? (hostOf(range.startContainer) ? shadowQuoteOf : quoteOf)(element, range)
        : null,
      wording,
      above: this.#ancestorsOf(element).map(({ localName }) => localName),
      below: this.#childOf(element)?.localName ?? null,
    };
    const placed = { box, lines: range ? linesOf(range) : [] };
    this.#send({ type: "pick", intent, target, area: area ?? null, placed });
  }

  /** @param {Element} element */
  #ancestorsOf(element) {
    const ancestors = [];
    let each = element;
    while (each !== document.body && each.parentElement && ancestors.length < NAMED_ANCESTORS) {
      each = this.#source.nearest(each.parentElement).element;
      ancestors.push(each);
    }
    return ancestors;
  }

  /** @param {Element} element */
  #childOf(element) {
    /** @param {Element} each */
    const isChild = (each) =>
      this.#source.nearest(each).element === each && this.#ancestorsOf(each)[0] === element;
    for (let each = this.#deepest; each && each !== element; each = each.parentElement) {
      if (element.contains(each) && isChild(each)) return each;
    }
    return [...element.children].find((each) => isShown(each) && isChild(each));
  }

  /**
   * The source elements that can be seen in a box, or behind most of it. The best fit comes first.
   * @param {Rect} box
   */
  #under(box) {
    const sizeOf = (/** @type {Rect} */ { width, height }) => width * height;
    const hits = [];
    for (const element of document.querySelectorAll("body *")) {
      const own = element.getBoundingClientRect();
      const shared = overlapOf(own, box);
      if (!shared || sizeOf(shared) < Math.min(sizeOf(own) / 2, sizeOf(box) / 5)) continue;
      const { element: original, node } = this.#source.nearest(element);
      const top = lookAt(shared.x + shared.width / 2, shared.y + shared.height / 2).seen;
      const isUncovered = top && (element.contains(top) || top.contains(element));
      if (original !== element || !isUncovered || !isShown(element)) continue;
      const fit = sizeOf(shared) / (sizeOf(own) + sizeOf(box) - sizeOf(shared));
      hits.push({ element, node, fit, size: sizeOf(own) });
    }
    return hits.sort((a, b) => b.fit - a.fit).slice(0, MAX_HITS);
  }
}

/**
 * A few words by which a person would know the element.
 * @param {Element} element
 */
function wordsOf(element) {
  // biome-ignore lint/performance/useDomNodeTextContent: only the words on screen are wanted
  const text = element instanceof HTMLElement ? element.innerText : element.textContent;
  const labels = ["alt", "aria-label", "placeholder", "title"].map((n) => element.getAttribute(n));
  const words = [composedWordsOf(element), text, ...labels].find((each) => each?.trim()) ?? "";
  return wholeCharacters(words.replace(/\s+/g, " ").trim().slice(0, 200));
}
