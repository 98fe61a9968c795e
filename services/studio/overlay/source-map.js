export const STAMP = "data-agentic-node";

/** Tells the elements of the source, which the server numbered, from those that scripts made. */
export class SourceMap {
  /**
   * The first element seen with each number. A script's copies bear it too, but come later.
   * @type {Map<number, Element>}
   */
  #originals = new Map();

  constructor() {
    for (const element of document.querySelectorAll(`[${STAMP}]`)) this.#remember(element);
    /** @param {MutationRecord[]} records */
    const rememberAll = (records) => {
      for (const { addedNodes } of records) {
        for (const node of addedNodes) if (node instanceof Element) this.#remember(node);
      }
    };
    const parsing = new MutationObserver(rememberAll);
    parsing.observe(document, { childList: true, subtree: true });
    const stop = () => {
      rememberAll(parsing.takeRecords());
      parsing.disconnect();
    };
    addEventListener("DOMContentLoaded", stop, { once: true, capture: true });
  }

  /**
   * @param {number | null} node A stamp, or null for the page.
   * @returns {Element | null}
   */
  element(node) {
    if (node === null) return document.body;
    const original = this.#originals.get(node);
    if (original?.isConnected) return original;
    // Frameworks rebuild markup from its own HTML. A lone copy has taken the original's place.
    const copies = document.querySelectorAll(`[${STAMP}="${node}"]`);
    return copies.length === 1 ? copies.item(0) : null;
  }

  /**
   * The element itself if the source has it, else its nearest ancestor that the source has.
   * @param {Element} pointed
   * @returns {{ element: Element, node: number | null, scriptMade: boolean }}
   */
  nearest(pointed) {
    const page = document.body ?? document.documentElement;
    const from = pointed === document.documentElement ? page : pointed;
    /** @type {Element | null} */
    let element = from;
    for (; element && element !== document.documentElement; element = element.parentElement) {
      const node = stampOf(element);
      if (node !== null && this.element(node) === element) {
        return { element, node, scriptMade: element !== from };
      }
    }
    return { element: page, node: null, scriptMade: from !== page };
  }

  /** @param {Element} element */
  #remember(element) {
    const node = stampOf(element);
    if (node !== null && !this.#originals.has(node)) this.#originals.set(node, element);
  }
}

/** @param {Element} element */
function stampOf(element) {
  const stamp = element.getAttribute(STAMP) ?? "";
  return /^\d+$/.test(stamp) ? Number(stamp) : null;
}
