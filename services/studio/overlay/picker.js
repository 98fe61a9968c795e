import { boxOf, isShown } from "./geometry.js";
import { HitTest } from "./hit-test.js";

/** @import { FromPage } from "../web/page/messages.js" */
/** @import { SourceMap } from "./source-map.js" */
/** @import { Tracker } from "./tracker.js" */

/** The page does not hear of these, and the browser does not act on them. */
const CANCELLED = ["mousedown", "mouseup", "click", "dblclick", "auxclick", "beforeinput"];

/** The page does not hear of these, but scrolling and Tab still work. Focus traps are disarmed. */
const SILENCED = [
  ...["pointerdown", "pointerup", "touchstart", "touchend", "contextmenu"],
  ...["keydown", "keypress", "keyup", "focus", "focusin", "blur", "focusout"],
];

/** What the arrow keys stop at, besides elements with words of their own. */
const STOPS = "img, svg, video, canvas, iframe, input, select, textarea, button";

/** While the reviewer is commenting, turns the pointer and keyboard into hovers and picks. */
export class Picker {
  #source;
  #tracker;
  #send;
  #hitTest = new HitTest();
  #enabled = false;
  /** @type {{ x: number, y: number } | null} */
  #pointer = null;
  /**
   * What was pointed at, before it is mapped to the source.
   * @type {Element | null}
   */
  #pointed = null;

  /**
   * @param {SourceMap} source
   * @param {Tracker} tracker
   * @param {(message: FromPage) => void} send
   */
  constructor(source, tracker, send) {
    this.#source = source;
    this.#tracker = tracker;
    this.#send = send;

    this.#listen("pointermove", (event) => {
      if (event.pointerType === "touch") return;
      this.#pointer = { x: event.clientX, y: event.clientY };
      this.#followPointer();
    });
    this.#listen("scroll", () => this.#followPointer());
    this.#listen("pointerout", (event) => {
      if (event.relatedTarget === null) this.#clear();
    });
    this.#listen("click", (event) => this.#pickAt(event));
    this.#listen("pointerup", (event) => {
      // A disabled control gets no click.
      const disabled = event.target instanceof Element && event.target.closest(":disabled");
      if (disabled && event.button === 0) this.#pickAt(event);
    });
    this.#listen("focusin", ({ target }) => {
      if (target instanceof Element && !this.#pointer) this.#point(target);
    });
    this.#listen("keydown", (event) => this.#onKey(event));

    for (const type of [...CANCELLED, ...SILENCED]) {
      this.#listen(/** @type {keyof WindowEventMap} */ (type), (event) => {
        event.stopImmediatePropagation();
        if (CANCELLED.includes(type)) event.preventDefault();
      });
    }
  }

  /** @param {boolean} enabled */
  setEnabled(enabled) {
    this.#enabled = enabled;
    this.#hitTest.setEnabled(enabled);
    if (!enabled) this.#clear();
  }

  /**
   * The overlay runs before the page's scripts, so these listeners come before all of theirs.
   * @template {keyof WindowEventMap} Type
   * @param {Type} type
   * @param {(event: WindowEventMap[Type]) => void} listener
   */
  #listen(type, listener) {
    addEventListener(type, (event) => this.#enabled && event.isTrusted && listener(event), true);
  }

  #clear() {
    this.#pointer = null;
    this.#point(null);
  }

  #followPointer() {
    if (this.#pointer) this.#point(this.#hitTest.at(this.#pointer.x, this.#pointer.y));
  }

  /** @param {Element | null} element */
  #point(element) {
    this.#pointed = element;
    this.#tracker.hover(element && this.#source.nearest(element).element);
  }

  /** @param {MouseEvent} event */
  #pickAt(event) {
    this.#pick(this.#hitTest.at(event.clientX, event.clientY));
  }

  /** @param {Element | null} pointed */
  #pick(pointed) {
    if (!pointed) return;
    const { element, node, scriptMade } = this.#source.nearest(pointed);
    const box = boxOf(element);
    const rect = { ...box, x: box.x + scrollX, y: box.y + scrollY };
    const target = { node, tag: element.localName, text: wordsOf(element), scriptMade, rect };
    this.#send({ type: "pick", target, box });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key === "Tab") this.#pointer = null;
    const onControl = event.target !== document.body;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      this.#step(event.key === "ArrowDown");
    } else if (event.key === "Enter" || (event.key === " " && onControl)) {
      this.#pick(this.#pointed);
    } else if (event.key === "Escape") {
      this.#clear();
      this.#send({ type: "escape" });
    } else {
      return;
    }
    event.preventDefault();
  }

  /**
   * Moves the highlight through the page's content, most of which Tab cannot reach.
   * @param {boolean} forward
   */
  #step(forward) {
    const root = document.querySelector("dialog:modal") ?? document.documentElement;
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    const from = this.#pointed && root.contains(this.#pointed) ? this.#pointed : null;
    if (from) walker.currentNode = from;
    while (forward || !from ? walker.nextNode() : walker.previousNode()) {
      const element = /** @type {Element} */ (walker.currentNode);
      // The first step starts from what is on screen.
      if (!isStop(element) || (!from && element.getBoundingClientRect().top < 0)) continue;
      this.#pointer = null;
      this.#point(element);
      element.scrollIntoView({ block: "nearest", behavior: "instant" });
      return;
    }
  }
}

/** @param {Element} element */
function isStop(element) {
  const hasWords = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  return (hasWords || element.matches(STOPS)) && isShown(element);
}

/**
 * A few words by which a person would know the element.
 * @param {Element} element
 */
function wordsOf(element) {
  // biome-ignore lint/performance/useDomNodeTextContent: only the words on screen are wanted
  const text = element instanceof HTMLElement ? element.innerText : element.textContent;
  const labels = ["alt", "aria-label", "placeholder", "title"].map((n) => element.getAttribute(n));
  const words = [text, ...labels].find((each) => each?.trim()) ?? "";
  return words.replace(/\s+/g, " ").trim().slice(0, 200);
}
