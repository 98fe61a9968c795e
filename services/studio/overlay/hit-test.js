import { covers, isShown } from "./geometry.js";

/** These would keep the pointer's events to themselves. */
const EMBEDDED = "iframe, embed, object, video, audio";

/** A drawing up to this size is an icon, which people mean as a whole. */
const ICON_SIZE = 64;

/** Finds what the reviewer sees under the pointer, which is not always what gets its events. */
export class HitTest {
  /** A constructed sheet is exempt from the page's CSP and adds no element. */
  #sheet = new CSSStyleSheet();

  constructor() {
    // Important rules in a layer outrank the page's unlayered ones, whatever their specificity.
    this.#sheet.replaceSync(`@layer {
      * { cursor: crosshair !important; }
      ${EMBEDDED} { pointer-events: none !important; }
    }`);
  }

  /** @param {boolean} enabled */
  setEnabled(enabled) {
    const others = document.adoptedStyleSheets.filter((sheet) => sheet !== this.#sheet);
    document.adoptedStyleSheets = enabled ? [...others, this.#sheet] : others;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Element | null}
   */
  at(x, y) {
    if (!document.adoptedStyleSheets.includes(this.#sheet)) this.setEnabled(true);
    // Switching the sheet restyles the page, so it is done only where it matters.
    const embedded = [...document.querySelectorAll(EMBEDDED)].some((each) => covers(each, x, y));
    const rule = /** @type {CSSLayerBlockRule} */ (this.#sheet.cssRules[0]).cssRules[1];
    const { style } = /** @type {CSSStyleRule} */ (rule);
    if (embedded) style.removeProperty("pointer-events");
    const hit = document.elementFromPoint(x, y);
    if (embedded) style.setProperty("pointer-events", "none", "important");
    return hit && wholeIcon(inertChildAt(hit, x, y));
  }
}

/**
 * Descends into children that ignore the pointer, as disabled buttons often do.
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 * @returns {Element}
 */
function inertChildAt(element, x, y) {
  const child = [...element.children].findLast(
    (each) =>
      covers(each, x, y) &&
      getComputedStyle(each).pointerEvents === "none" &&
      !["absolute", "fixed"].includes(getComputedStyle(each).position) &&
      isShown(each),
  );
  return child ? inertChildAt(child, x, y) : element;
}

/** @param {Element} element */
function wholeIcon(element) {
  const drawing = element.closest("svg");
  if (!drawing) return element;
  const { width, height } = drawing.getBoundingClientRect();
  return Math.max(width, height) <= ICON_SIZE ? drawing : element;
}
