import { boxOf, isShown } from "./geometry.js";
import { linesOf, rangeOf } from "./text.js";

/** @import { FromPage, Placed, Watched } from "../web/page/messages.js" */
/** @import { SourceMap } from "./source-map.js" */

/** No event announces every move, such as an animation's, so boxes are also checked this often. */
const POLL_MS = 250;

/** Reports the boxes of the hovered element and of the watched ones that are in view. */
export class Tracker {
  #source;
  #send;
  /** @type {(Watched & { element: Element | null, range?: Range | null })[]} */
  #watched = [];
  /** @type {Element | null} */
  #hovered = null;
  /**
   * Unlike a box, an intersection accounts for ancestors that scroll or clip.
   * @type {WeakSet<Element>}
   */
  #inView = new WeakSet();
  #intersections = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting) this.#inView.add(target);
        else this.#inView.delete(target);
      }
      this.#schedule();
    },
    { root: document },
  );
  #scheduled = false;
  #lastHover = "";
  #lastBoxes = "";

  /**
   * @param {SourceMap} source
   * @param {(message: FromPage) => void} send
   */
  constructor(source, send) {
    this.#source = source;
    this.#send = send;
    for (const type of ["scroll", "resize"]) {
      addEventListener(type, () => this.#schedule(), { capture: true, passive: true });
    }
    setInterval(() => this.#refresh(), POLL_MS);
  }

  /** @param {Element | null} element */
  hover(element) {
    const hovered = element && this.#source.nearest(element).element;
    if (hovered === this.#hovered) return;
    this.#hovered = hovered;
    this.#schedule();
  }

  /** @param {Watched[]} elements */
  watch(elements) {
    this.#intersections.disconnect();
    this.#watched = elements.map((watched) => ({ ...watched, element: null }));
    this.#lastBoxes = "";
    this.#refresh();
    this.#schedule();
  }

  /**
   * @param {number | null} node
   * @param {string} [fragment] Where the note was made, such as on a slide or a tab.
   */
  reveal(node, fragment) {
    const element = this.#source.element(node);
    if (!element) return;
    if (fragment && !isShown(element))
      return location.replace(`${location.href.split("#")[0]}#${fragment}`);
    const { top, bottom } = element.getBoundingClientRect();
    const visible = this.#inView.has(element) && top >= 0 && bottom <= innerHeight;
    if (visible) return;
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    element.scrollIntoView({
      block: bottom - top > innerHeight ? "start" : "center",
      behavior: still ? "instant" : "smooth",
    });
  }

  /** Finds the elements that were not parsed yet, or that a script has replaced. */
  #refresh() {
    for (const watched of this.#watched) {
      if (watched.element?.isConnected) continue;
      watched.element = this.#source.element(watched.node);
      watched.range = undefined;
      if (watched.element) this.#intersections.observe(watched.element);
    }
    if (this.#watched.length > 0 || this.#hovered) this.#schedule();
  }

  #schedule() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      this.#report();
    });
  }

  #report() {
    /** @type {(Placed & { key: string })[]} */
    const boxes = [];
    for (const watched of this.#watched) {
      const { key, element, quote } = watched;
      if (!element || !this.#inView.has(element) || !isShown(element)) continue;
      if (quote && watched.range === undefined) watched.range = rangeOf(element, quote);
      boxes.push({ key, box: boxOf(element), lines: watched.range ? linesOf(watched.range) : [] });
    }
    const hovered = this.#hovered;
    const hover = hovered?.isConnected ? { tag: hovered.localName, box: boxOf(hovered) } : null;
    const [hoverNow, boxesNow] = [JSON.stringify(hover), JSON.stringify(boxes)];
    const moved = boxesNow !== this.#lastBoxes;
    if (!moved && hoverNow === this.#lastHover) return;
    [this.#lastHover, this.#lastBoxes] = [hoverNow, boxesNow];
    this.#send({ type: "layout", hover, boxes: moved ? boxes : null });
    // Whatever moved may still be moving.
    this.#schedule();
  }
}
