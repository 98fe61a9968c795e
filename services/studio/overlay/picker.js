import { Drag } from "./drag.js";
import { covers, isShown } from "./geometry.js";
import { HitTest } from "./hit-test.js";

/** @import { FromPage, Intent, Mode, Point } from "../web/page/messages.js" */
/** @import { Chooser } from "./chooser.js" */
/** @import { Frames } from "./frames.js" */
/** @import { Tracker } from "./tracker.js" */

/** The page does not hear of these, and the browser does not act on them. */
const CANCELLED = [
  ...["mousedown", "mouseup", "click", "dblclick", "auxclick", "beforeinput", "dragstart"],
];

/** The page does not hear of these, but scrolling and Tab still work. Focus traps are disarmed. */
const SILENCED = [
  ...["pointerdown", "pointerup", "touchstart", "touchend", "contextmenu"],
  ...["keydown", "keypress", "keyup", "focus", "focusin", "blur", "focusout"],
];

/** What the arrow keys stop at, besides elements with words of their own. */
const STOPS = "img, svg, video, canvas, iframe, input, select, textarea, button";

/** A finger's selection is reported once its handles have rested this long. */
const SELECTION_REST_MS = 400;

/** The highlight comes back once scrolling has rested this long. */
const SCROLL_REST_MS = 120;

/** Unless the reviewer is using the page, turns the pointer and keyboard into hovers and picks. */
export class Picker {
  #chooser;
  #tracker;
  #frames;
  #send;
  #hitTest = new HitTest();
  /** @type {Mode} */
  #mode = "use";
  /** @type {Point | null} */
  #pointer = null;
  /**
   * What was pointed at, before it is mapped to the source.
   * @type {Element | null}
   */
  #pointed = null;
  /** @type {Drag | null} */
  #drag = null;
  #isTouching = false;
  /** @type {number | undefined} */
  #selectionTimer;
  /** @type {number | undefined} */
  #scrollTimer;

  /**
   * @param {Chooser} chooser
   * @param {Tracker} tracker
   * @param {Frames} frames
   * @param {(message: FromPage) => void} send
   */
  constructor(chooser, tracker, frames, send) {
    this.#chooser = chooser;
    this.#tracker = tracker;
    this.#frames = frames;
    this.#send = send;
    frames.onChange = () => this.#hitTest.setMode(this.#mode, frames.selector);

    this.#listen("pointerdown", (event) => this.#onPress(event));
    this.#listen("pointermove", (event) => this.#onMove(event));
    this.#listen("pointerup", (event) => this.#onRelease(event));
    this.#listen("pointercancel", () => this.#endDrag());
    this.#listen("dblclick", ({ x, y }) => this.pickAt({ x, y }, "edit"));
    this.#listen("scroll", (event) => this.#onScroll(event));
    this.#listen("pointerout", (event) => {
      if (event.relatedTarget === null) this.leave();
    });
    this.#listen("focusin", ({ target }) => {
      if (target instanceof Element && !this.#pointer) this.#point(target);
    });
    this.#listen("keydown", (event) => this.#onKey(event));
    this.#listen("selectionchange", () => this.#onSelection());

    for (const type of [...CANCELLED, ...SILENCED]) {
      this.#listen(/** @type {keyof WindowEventMap} */ (type), (event) => {
        event.stopImmediatePropagation();
        if (CANCELLED.includes(type)) event.preventDefault();
      });
    }
  }

  /** The reviewer is using the page. */
  get isIdle() {
    return this.#mode === "use";
  }

  /** @param {Mode} mode */
  setMode(mode) {
    this.#mode = mode;
    this.#hitTest.setMode(mode, this.#frames.selector);
    this.#endDrag();
    this.#followPointer();
  }

  leave() {
    this.#pointer = null;
    this.#point(null);
  }

  /**
   * The overlay runs before the page's scripts, so these listeners come before all of theirs.
   * @template {keyof WindowEventMap} Type
   * @param {Type} type
   * @param {(event: WindowEventMap[Type]) => void} listener
   */
  #listen(type, listener) {
    const isOurs = (/** @type {Event} */ event) => this.#mode !== "use" && event.isTrusted;
    addEventListener(type, (event) => isOurs(event) && listener(event), true);
  }

  /** @param {PointerEvent} event */
  #onPress({ button, isPrimary, pointerType, pointerId, clientX: x, clientY: y }) {
    if (button !== 0 || !isPrimary) return;
    this.#isTouching = pointerType === "touch";
    this.#drag = new Drag(this.#mode, { x, y });
    // The release must come here too when it happens over the studio.
    if (!this.#isTouching) document.documentElement.setPointerCapture(pointerId);
  }

  /** @param {PointerEvent} event */
  #onMove({ isPrimary, pointerType, buttons, clientX: x, clientY: y }) {
    if (!isPrimary) return;
    if (buttons === 0) this.#endDrag();
    // A finger scrolls, unless it holds a drawing tool.
    const scrolls = pointerType === "touch" && this.#mode === "comment";
    const gesture = scrolls ? undefined : this.#drag?.moveTo({ x, y });
    if (gesture && this.#drag?.moved) this.#send({ type: "gesture", gesture });
    this.#pointer = pointerType === "touch" ? null : { x, y };
    this.#followPointer();
  }

  /**
   * Picks are made here, since a disabled control gets no click.
   * @param {PointerEvent} event
   */
  #onRelease(event) {
    const drag = this.#drag;
    if (!drag || !event.isPrimary) return;
    const isLongPress = this.#isTouching && !getSelection()?.isCollapsed;
    if (drag.moved) drag.finish(this.#chooser);
    else if (!isLongPress) this.pickAt({ x: event.x, y: event.y }, event.shiftKey ? "add" : "pick");
    this.#endDrag();
  }

  #endDrag() {
    if (this.#drag?.moved) this.#send({ type: "gesture", gesture: null });
    this.#drag = null;
  }

  /** A finger selects with the browser's own handles. */
  #onSelection() {
    clearTimeout(this.#selectionTimer);
    this.#selectionTimer = setTimeout(() => {
      const selection = getSelection();
      if (!this.#isTouching || !selection || selection.isCollapsed) return;
      this.#chooser.text(selection.getRangeAt(0), "adjust");
    }, SELECTION_REST_MS);
  }

  /**
   * Finding and drawing what passes under the pointer would slow the scrolling.
   * @param {Event} event
   */
  #onScroll({ target }) {
    const pointer = this.#pointer;
    if (!pointer || (target instanceof Element && !covers(target, pointer.x, pointer.y))) return;
    this.#point(null);
    clearTimeout(this.#scrollTimer);
    this.#scrollTimer = setTimeout(() => this.#followPointer(), SCROLL_REST_MS);
  }

  #followPointer() {
    const pointer = this.#pointer;
    if (this.#mode !== "comment" || this.#drag?.moved) this.#point(null);
    else if (pointer) this.#point(this.#hitTest.at(pointer.x, pointer.y));
  }

  /** @param {Element | null} element */
  #point(element) {
    this.#pointed = element;
    this.#tracker.hover(element);
  }

  /**
   * @param {Point} point
   * @param {Intent} intent
   */
  pickAt(point, intent) {
    this.#hitTest.forget();
    const element = this.#hitTest.at(point.x, point.y);
    if (element && !this.#frames.pick(element, intent, point)) {
      this.#chooser.element(element, intent, point);
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { key, target, shiftKey } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Tab") this.#pointer = null;
    if (key === "ArrowDown" || key === "ArrowUp") {
      this.#step(key === "ArrowDown");
    } else if (key === "Enter" || (key === " " && target !== document.body)) {
      if (this.#pointed) this.#chooser.element(this.#pointed, shiftKey ? "add" : "pick");
    } else if (key === "Escape" || /^\S$/.test(key)) {
      if (key === "Escape") this.leave();
      this.#send({ type: "key", key });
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
