import { covers, isShown } from "./geometry.js";
import { lookAt } from "./layers.js";

/** @import { Mode } from "../web/page/messages.js" */

/** These would keep the pointer's events to themselves. */
const EMBEDDED = ["iframe", "embed", "object", "video", "audio"];

/** A drawing up to this size is an icon, which people mean as a whole. */
const ICON_SIZE = 64;

const MAX_WRAPPED = 200;

/** Finds what the reviewer sees under the pointer, which is not always what gets its events. */
export class HitTest {
  /** A constructed sheet is exempt from the page's CSP and adds no element. */
  #sheet = new CSSStyleSheet();
  /** Live lists, which unlike a query cost nothing while the page stands still. */
  #embedded = EMBEDDED.map((tag) => document.getElementsByTagName(tag));
  /**
   * Too slow to work out on every move of the pointer.
   * @type {WeakMap<Element, Element[]>}
   */
  #inertChildren = new WeakMap();

  /**
   * @param {Mode} mode
   * @param {string} ownFrames A selector for the frames whose own overlays take the pointer.
   */
  setMode(mode, ownFrames) {
    this.forget();
    const touch = mode === "comment" ? "" : "touch-action: none !important;";
    // Important rules in a layer outrank the page's unlayered ones, whatever their specificity.
    this.#sheet.replaceSync(`@layer {
      * { cursor: crosshair !important; ${touch} }
      ${EMBEDDED} { pointer-events: none !important; }
      ${ownFrames} { pointer-events: auto !important; }
    }`);
    const others = document.adoptedStyleSheets.filter((sheet) => sheet !== this.#sheet);
    document.adoptedStyleSheets = mode === "use" ? others : [...others, this.#sheet];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Element | null}
   */
  at(x, y) {
    if (!document.adoptedStyleSheets.includes(this.#sheet))
      document.adoptedStyleSheets.push(this.#sheet);
    // Switching the sheet restyles the page, so it is done only where it matters.
    const embedded = this.#embedded.some((list) => [...list].some((each) => covers(each, x, y)));
    const rule = /** @type {CSSLayerBlockRule} */ (this.#sheet.cssRules[0]).cssRules[1];
    const { style } = /** @type {CSSStyleRule} */ (rule);
    if (embedded) style.removeProperty("pointer-events");
    const hit = lookAt(x, y).seen;
    if (embedded) style.setProperty("pointer-events", "none", "important");
    return hit && wholeIcon(this.#inertChildAt(hit, x, y));
  }

  /** The page's styles may have changed. */
  forget() {
    this.#inertChildren = new WeakMap();
  }

  /**
   * Descends into children that ignore the pointer, as disabled buttons often do.
   * @param {Element} element
   * @param {number} x
   * @param {number} y
   * @returns {Element}
   */
  #inertChildAt(element, x, y) {
    const children = this.#inertChildren.get(element) ?? inertChildrenOf(element);
    this.#inertChildren.set(element, children);
    const child = children.findLast((each) => covers(each, x, y) && isShown(each));
    return child ? this.#inertChildAt(child, x, y) : element;
  }
}

/** @param {Element} element */
function inertChildrenOf(element) {
  // On a long page most moves land on a parent of thousands, which is no control's wrapper.
  if (element.childElementCount > MAX_WRAPPED) return [];
  return [...element.children].filter((each) => {
    const style = getComputedStyle(each);
    return style.pointerEvents === "none" && !["absolute", "fixed"].includes(style.position);
  });
}

/** @param {Element} element */
function wholeIcon(element) {
  const drawing = element.closest("svg");
  if (!drawing) return element;
  const { width, height } = drawing.getBoundingClientRect();
  return Math.max(width, height) <= ICON_SIZE ? drawing : element;
}
