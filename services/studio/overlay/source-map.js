import { standInsFor } from "./stand-ins.js";

const STAMP = "data-agentic-node";

/**
 * Tells the elements of the source, which the server numbered, from those that scripts made. It takes
 * the stamps off as the parser adds them, so that the page's scripts find the markup as it was written.
 */
export class SourceMap {
  /** @type {Map<number, Element>} */
  #elements = new Map();
  /** @type {WeakMap<Element, number>} */
  #numbers = new WeakMap();
  /**
   * Where each element was put at first.
   * @type {WeakMap<Element, Element | null>}
   */
  #parents = new WeakMap();
  /** No element has come or gone since stand-ins were last looked for. */
  #isCurrent = false;
  #changes = new MutationObserver(() => {
    this.#isCurrent = false;
    this.#changes.disconnect();
  });

  constructor() {
    const sweep = () => {
      for (const element of document.querySelectorAll(`[${STAMP}]`)) this.#unstamp(element);
    };
    sweep();
    // The parser lets observers run before each script, and this one is the first.
    const parsing = new MutationObserver((records) => {
      for (const { addedNodes } of records) {
        for (const node of addedNodes) if (node instanceof Element) this.#unstamp(node);
      }
    });
    parsing.observe(document, { childList: true, subtree: true });
    const stop = () => {
      parsing.disconnect();
      sweep();
    };
    addEventListener("readystatechange", stop, { once: true, capture: true });
  }

  /**
   * @param {number | null} node A stamp, or null for the page.
   * @returns {Element | null}
   */
  element(node) {
    if (node === null) return document.body;
    const element = this.known(node);
    return element?.isConnected ? element : null;
  }

  /**
   * The element with this number, even if a script has taken it out of the page.
   * @param {number} node
   */
  known(node) {
    if (!this.#elements.get(node)?.isConnected) this.#findStandIns();
    return this.#elements.get(node);
  }

  /**
   * The element itself if the source has it, else its nearest ancestor that the source has.
   * @param {Element} pointed
   * @returns {{ element: Element, node: number | null, scriptMade: boolean }}
   */
  nearest(pointed) {
    const page = document.body ?? document.documentElement;
    const from = pointed === document.documentElement ? page : pointed;
    if (!this.#numbers.has(from)) this.#findStandIns();
    /** @type {Element | null} */
    let element = from;
    for (; element && element !== document.documentElement; element = element.parentElement) {
      const node = this.#numbers.get(element);
      if (node !== undefined) return { element, node, scriptMade: element !== from };
    }
    return { element: page, node: null, scriptMade: from !== page };
  }

  /** @param {Map<number, Element>} elements As a newer version numbers them. */
  renumber(elements) {
    [this.#elements, this.#numbers] = [new Map(), new WeakMap()];
    for (const [node, element] of elements) this.#remember(node, element);
  }

  /** @param {Element} element */
  #unstamp(element) {
    const node = takeStamp(element);
    // The parser's copies of an unclosed `<b>` bear its number too, but come later.
    if (node !== null && !this.#elements.has(node)) this.#remember(node, element);
  }

  /**
   * @param {number} node
   * @param {Element} element
   */
  #remember(node, element) {
    this.#elements.set(node, element);
    this.#numbers.set(element, node);
    if (!this.#parents.has(element)) this.#parents.set(element, element.parentElement);
  }

  #findStandIns() {
    if (this.#isCurrent && this.#changes.takeRecords().length === 0) return;
    this.#isCurrent = true;
    this.#changes.observe(document, { childList: true, subtree: true });
    const lost = [...this.#elements.values()].filter((each) => !each.isConnected);
    for (const [parent, children] of Map.groupBy(lost, (each) => this.#parents.get(each))) {
      if (!parent?.isConnected) continue;
      const made = [...parent.children].filter((each) => !this.#numbers.has(each));
      for (const [original, copy] of standInsFor(children, made)) {
        const node = this.#numbers.get(original);
        if (node === undefined || original.isConnected || this.#numbers.has(copy)) continue;
        this.#numbers.delete(original);
        this.#remember(node, copy);
      }
    }
  }
}

/**
 * Removes an element's stamp, and gives its number.
 * @param {Element} element
 */
export function takeStamp(element) {
  const stamp = element.getAttribute(STAMP);
  if (stamp === null) return null;
  element.removeAttribute(STAMP);
  return /^\d+$/.test(stamp) ? Number(stamp) : null;
}
