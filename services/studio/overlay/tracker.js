import { boxOf, isShown } from "./geometry.js";

/** @import { FromPage, Rect, Watched } from "../web/page/messages.js" */
/** @import { SourceMap } from "./source-map.js" */

/** No event announces every move, such as an animation's, so boxes are also checked this often. */
const POLL_MS = 250;

/** Reports the boxes of the hovered element and of the watched ones that are in view. */
export class Tracker {
  #source;
  #send;
  /** @type {(Watched & { element: Element | null })[]} */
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
  #lastReport = "";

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
    this.#hovered = element;
    this.#schedule();
  }

  /** @param {Watched[]} elements */
  watch(elements) {
    this.#intersections.disconnect();
    this.#watched = elements.map((watched) => ({ ...watched, element: null }));
    this.#lastReport = "";
    this.#refresh();
    this.#schedule();
  }

  /** @param {number | null} node */
  reveal(node) {
    const element = this.#source.element(node);
    if (!element) return;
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
    /** @type {{ key: string, box: Rect }[]} */
    const boxes = [];
    for (const { key, element } of this.#watched) {
      if (element && this.#inView.has(element) && isShown(element)) {
        boxes.push({ key, box: boxOf(element) });
      }
    }
    const hovered = this.#hovered;
    const hover = hovered?.isConnected ? { tag: hovered.localName, box: boxOf(hovered) } : null;
    const report = JSON.stringify([hover, boxes]);
    if (report === this.#lastReport) return;
    this.#lastReport = report;
    this.#send({ type: "layout", hover, boxes });
    // Whatever moved may still be moving.
    this.#schedule();
  }
}
