import { findAgain, findFirst, isUnchanged, printOf } from "./app-prints.js";
import { isAtRoute } from "./app-urls.js";

/** @import { Described, Description, Print } from "../web/page/app-messages.js" */

/** The studio numbers the elements of notes from here up. */
const NUMBERS_OF_NOTES = 9e8;
const SEARCH_REST_MS = 200;
/** An edit has reached the page by then, if it ever does. */
const REBUILT_WITHIN_MS = 10_000;

/** Numbers an app's elements without touching them, and keeps track of those that notes are about. */
export class LiveElements {
  /** @type {WeakMap<Element, number>} */
  #numbers = new WeakMap();
  /** @type {Map<number, WeakRef<Element>>} */
  #pointedAt = new Map();
  /** An unsent note keeps its numbers across a reload, so they must not come again. */
  #nextNumber = Math.floor((Math.random() * NUMBERS_OF_NOTES) / 2);
  /** @type {Map<number, Described & { element: Element | null }>} */
  #described = new Map();
  #head = "";
  #headSince = 0;
  #isRetyping = false;
  #mutations = new MutationObserver(() => this.#searchSoon());
  /** @type {number | undefined} */
  #timer;
  #searchedAt = 0;
  #onPrint;
  #onMoved;

  /**
   * @param {(node: number, print: Print) => void} onPrint
   * @param {() => void} onMoved A number now means another element, or none.
   */
  constructor(onPrint, onMoved) {
    this.#onPrint = onPrint;
    this.#onMoved = onMoved;
  }

  /** @param {Element} element */
  numberOf(element) {
    const known = this.#numbers.get(element);
    const holder = known !== undefined && this.#pointedAt.get(known);
    if (known !== undefined && (!holder || holder.deref() === element)) return known;
    this.#numbers.set(element, this.#nextNumber);
    return this.#nextNumber++;
  }

  /** @param {number | null} node Null is the page. */
  element(node) {
    if (node === null) return document.body;
    const described = this.#described.get(node);
    const element = described ? described.element : this.#pointedAt.get(node)?.deref();
    return element?.isConnected ? element : null;
  }

  /** @param {Element} pointed */
  nearest(pointed) {
    const element = pointed === document.documentElement ? (document.body ?? pointed) : pointed;
    const node = this.numberOf(element);
    if (!this.#pointedAt.has(node)) this.#pointedAt.set(node, new WeakRef(element));
    return { element, node, scriptMade: false };
  }

  /**
   * The reviewer has just pointed at this, so the number means it as it is now.
   * @param {number} node
   */
  choose(node) {
    this.#described.delete(node);
    const element = this.element(node);
    if (element) this.#onPrint(node, printOf(element, this.#head));
    return element;
  }

  /** @param {Description} description */
  describe({ elements, head, isRetyping }) {
    if (head !== this.#head) {
      [this.#head, this.#headSince] = [head, performance.now()];
      setTimeout(() => this.#searchSoon(), REBUILT_WITHIN_MS);
    }
    this.#isRetyping = isRetyping;
    this.#described = new Map(
      elements.map((each) => [each.node, { ...each, element: this.element(each.node) }]),
    );
    this.#mutations.disconnect();
    const everything = { subtree: true, childList: true, characterData: true };
    if (elements.length > 0) this.#mutations.observe(document, everything);
    this.refresh();
  }

  /** A framework both replaces elements and fills old ones with other content, so each is checked. */
  refresh() {
    this.#searchedAt = performance.now();
    let hasMoved = false;
    for (const described of this.#described.values()) {
      const element = this.#find(described);
      hasMoved ||= element !== described.element;
      described.element = element;
      if (!element || described.node >= NUMBERS_OF_NOTES) continue;
      this.#numbers.set(element, described.node);
      this.#pointedAt.set(described.node, new WeakRef(element));
    }
    if (hasMoved) this.#onMoved();
  }

  /** @param {Described & { element: Element | null }} described */
  #find(described) {
    const { node, print, route } = described;
    const last = described.element?.isConnected ? described.element : null;
    if (!isAtRoute(route)) return null;
    // The page shows words that are not its own.
    if (last && this.#isRetyping) return last;

    const isRebuilt = performance.now() - this.#headSince >= REBUILT_WITHIN_MS;
    const version = print && !isRebuilt ? print.version : this.#head;
    if (last && print?.version === version && isUnchanged(last, print)) return last;
    const isEdited = print?.version !== this.#head;
    const element = print ? findAgain(print, last, isEdited) : findFirst(described);
    if (element) {
      described.print = printOf(element, version, print);
      this.#onPrint(node, described.print);
    }
    return element;
  }

  #searchSoon() {
    const search = () => {
      this.#timer = undefined;
      this.refresh();
    };
    this.#timer ??= setTimeout(search, this.#searchedAt + SEARCH_REST_MS - performance.now());
  }
}
