// A local page in a frame has an overlay of its own, for which the one around it plays the studio.

import { overlapOf } from "./geometry.js";
import { MAX_UNLOADED } from "./loads.js";

/** @import { FromPage, Intent, Layout, Placed, Point, Rect, ToPage } from "../web/page/messages.js" */

/**
 * What an overlay last said of the things that are said for all frames at once.
 * @typedef {{ hover: Layout["hover"], boxes: NonNullable<Layout["boxes"]>, urls: string[] }} Said
 * @typedef {Said & { path: string, port: MessagePort, page: Document | null }} Inner
 */

const GREETING = "agentic-html:frame";
/** No event announces that a frame has moved. */
const FOLLOW_MS = 250;

/**
 * Offers a port to the overlay of the page around this one. False if there is none.
 * @param {string} path
 * @param {MessagePort} port
 */
export function greetOuterPage(path, port) {
  const greeting = new CustomEvent(GREETING, { detail: { path, port }, cancelable: true });
  return window.frameElement?.dispatchEvent(greeting) === false;
}

export class Frames {
  /** Called when a frame has come or gone. */
  onChange = () => {};
  /**
   * The one that was last picked in is last.
   * @type {Map<HTMLIFrameElement, Inner>}
   */
  #inners = new Map();
  /** @type {Said} */
  #own = { hover: null, boxes: [], urls: [] };
  /**
   * What a frame that loads later has missed.
   * @type {Map<string, ToPage>}
   */
  #standing = new Map();
  /** @type {Map<MessagePort, (isDone: boolean) => void>} */
  #updates = new Map();
  #lastLayout = "";
  #send;

  /**
   * @param {string} ownPath
   * @param {(message: FromPage) => void} send
   */
  constructor(ownPath, send) {
    this.#send = send;
    /** @param {Event} event */
    const onGreeting = (event) => {
      event.stopImmediatePropagation();
      const { target, detail } = /** @type {CustomEvent} */ (event);
      if (!(target instanceof HTMLIFrameElement) || detail.path === ownPath) return;
      event.preventDefault();
      this.#add(target, detail.path, detail.port);
    };
    addEventListener(GREETING, onGreeting, true);
    const follow = () => this.#inners.size > 0 && this.#follow();
    addEventListener("scroll", follow, { capture: true, passive: true });
    setInterval(follow, FOLLOW_MS);
  }

  /** Matches the frames that take the pointer themselves. */
  get selector() {
    const sources = [...this.#inners.keys()].flatMap((frame) => frame.getAttribute("src") ?? []);
    return `iframe:is(${sources.map((src) => `[src="${CSS.escape(src)}"]`)})`;
  }

  /**
   * Sends a message of this page's own overlay.
   * @param {FromPage} message
   */
  send(message) {
    if (message.type === "layout" || message.type === "unloaded") this.#merge(this.#own, message);
    else this.#send(message);
  }

  /** @param {ToPage} message From the studio. */
  forward(message) {
    const all = [...this.#inners.values()];
    const isStanding = ["mode", "watch", "retype"].includes(message.type);
    if (isStanding) this.#standing.set(message.type, message);
    if (isStanding || message.type === "leave") {
      for (const { port } of all) port.postMessage(message);
    } else if ("path" in message && message.path) {
      const named = all.findLast(({ path }) => path === message.path);
      for (const { port } of named ? [named] : all) port.postMessage(message);
    }
  }

  /**
   * Passes on a click that a layer over the frame took. False if the element is no such frame.
   * @param {Element} frame
   * @param {Intent} intent
   * @param {Point} at
   */
  pick(frame, intent, at) {
    const inner = frame instanceof HTMLIFrameElement && this.#inners.get(frame);
    if (!inner) return false;
    const { x, y, scale } = windowOf(frame);
    const point = { x: (at.x - x) / scale, y: (at.y - y) / scale };
    inner.port.postMessage({ type: "point", intent, point });
    return true;
  }

  /**
   * Whether every frame has taken the change in place. One without an overlay cannot say.
   * @param {ToPage & { type: "update" }} change
   */
  async update(change) {
    this.#follow();
    const isKnown = (/** @type {HTMLIFrameElement} */ frame) =>
      this.#inners.has(frame) || !frame.src.startsWith(`${location.origin}/`);
    if (![...document.querySelectorAll("iframe")].every(isKnown)) return false;
    const answers = [...this.#inners.values()].map(
      ({ port }) =>
        new Promise((resolve) => {
          this.#updates.set(port, resolve);
          port.postMessage(change);
        }),
    );
    const outcomes = await Promise.all(answers);
    this.#updates.clear();
    return outcomes.every(Boolean);
  }

  /**
   * @param {HTMLIFrameElement} frame
   * @param {string} path
   * @param {MessagePort} port
   */
  #add(frame, path, port) {
    const inner = { path, port, page: frame.contentDocument, hover: null, boxes: [], urls: [] };
    this.#inners.get(frame)?.port.close();
    this.#inners.set(frame, inner);
    port.onmessage = ({ data }) => this.#onInner(frame, inner, data);
    for (const message of this.#standing.values()) port.postMessage(message);
    this.onChange();
  }

  /**
   * @param {HTMLIFrameElement} frame
   * @param {Inner} inner
   * @param {FromPage} message
   */
  #onInner(frame, inner, message) {
    switch (message.type) {
      case "layout":
      case "unloaded":
        return this.#merge(inner, message);
      case "updated":
        return this.#updates.get(inner.port)?.(message.isDone);
      case "pick": {
        this.#inners.delete(frame);
        this.#inners.set(frame, inner);
        const placed = placedOutside(frame, message.placed);
        return this.#send({ ...message, path: message.path ?? inner.path, placed });
      }
      case "gesture": {
        const [move, { gesture: it }] = [moverOf(frame), message];
        const moved = it && { lines: it.lines.map(move), stroke: it.stroke.map(move) };
        const gesture = moved && { ...moved, box: it.box && move(it.box) };
        return this.#send({ type: "gesture", gesture });
      }
      case "fetched":
      case "key":
      case "used":
      case "grabbed":
        return this.#send(message);
    }
  }

  /**
   * @param {Said} said
   * @param {FromPage & { type: "layout" | "unloaded" }} message
   */
  #merge(said, message) {
    if (message.type === "unloaded") {
      said.urls = message.urls;
      const urls = [this.#own, ...this.#inners.values()].flatMap((each) => each.urls);
      return this.#send({ type: "unloaded", urls: [...new Set(urls)].slice(0, MAX_UNLOADED) });
    }
    [said.hover, said.boxes] = [message.hover, message.boxes ?? said.boxes];
    if (message.boxes) this.#lastLayout = "";
    if (this.#inners.size > 0) this.#follow();
    else this.#send(message);
  }

  /** Reports every overlay's boxes from this page's corner, if any has moved. */
  #follow() {
    let { hover, boxes } = this.#own;
    for (const [frame, inner] of this.#inners) {
      if (frame.contentDocument !== inner.page) {
        inner.port.close();
        this.#inners.delete(frame);
        this.onChange();
        continue;
      }
      const view = { x: 0, y: 0, width: innerWidth, height: innerHeight };
      const shown = overlapOf(frame.getBoundingClientRect(), view);
      const moved = inner.boxes.map((each) => ({ ...each, ...placedOutside(frame, each) }));
      boxes = [...boxes, ...moved.filter(({ box }) => shown && overlapOf(box, shown))];
      if (inner.hover) hover = { ...inner.hover, box: moverOf(frame)(inner.hover.box) };
    }
    const layout = JSON.stringify([hover, boxes]);
    if (layout !== this.#lastLayout) this.#send({ type: "layout", hover, boxes });
    this.#lastLayout = layout;
  }
}

/**
 * Where a frame's content begins, and how much a transform has scaled it.
 * @param {HTMLIFrameElement} frame
 */
function windowOf(frame) {
  const [box, { paddingLeft, paddingTop }] = [
    frame.getBoundingClientRect(),
    getComputedStyle(frame),
  ];
  const scale = box.width / frame.offsetWidth || 1;
  const x = box.x + (frame.clientLeft + (Number.parseFloat(paddingLeft) || 0)) * scale;
  const y = box.y + (frame.clientTop + (Number.parseFloat(paddingTop) || 0)) * scale;
  return { x, y, scale };
}

/**
 * Takes a point or a box from a frame's corner to this page's.
 * @param {HTMLIFrameElement} frame
 * @returns {(place: Point & Partial<Rect>) => Rect}
 */
function moverOf(frame) {
  const { x: left, y: top, scale } = windowOf(frame);
  return ({ x, y, width = 0, height = 0 }) => ({
    x: left + x * scale,
    y: top + y * scale,
    width: width * scale,
    height: height * scale,
  });
}

/**
 * @param {HTMLIFrameElement} frame
 * @param {Placed} placed
 */
function placedOutside(frame, { box, lines }) {
  const move = moverOf(frame);
  return { box: move(box), lines: lines.map(move) };
}
