import { fileAt } from "../core/site.js";
import { parseHello, parseMessage } from "./validate.js";

/** @import { Control, FromPage, Scroll, ToPage } from "./messages.js" */

/**
 * What a frame reports: the overlay's messages, `hello` when an overlay starts, and `silent` when a
 * document without one has loaded.
 * @typedef {FromPage | { type: "hello" } | { type: "silent" }} FrameEvent
 */

/** No `allow-top-navigation`, and pop-ups stay in the sandbox. The origin is the page's own. */
const SANDBOX =
  "allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads " +
  "allow-pointer-lock allow-presentation";

/** What a page in its own tab may do. The browser still asks before it reads the clipboard. */
const FEATURES = "autoplay; clipboard-read; clipboard-write; fullscreen; picture-in-picture";

/** A page that does not answer by then is loaded again. */
const UPDATE_TIMEOUT_MS = 8000;

/** A small page's greeting can arrive just after its load event. */
const GREETING_GRACE_MS = 300;

const MAX_LOADED = 10_000;

/** One sandboxed frame, and the channel to the overlay inside it. */
export class Frame {
  element = document.createElement("iframe");
  /**
   * The version that it shows, once the overlay has said.
   * @type {string | null}
   */
  version = null;
  /** The page's file, by its own account. */
  path = "";
  /** Its URL, from the path on. */
  address = "/";
  /** @type {Scroll[]} */
  scrolls = [];
  /**
   * The names of the files that it has loaded.
   * @type {Set<string>}
   */
  loaded = new Set();
  /**
   * The URLs that it could not load.
   * @type {string[]}
   */
  unloaded = [];
  /** @type {Control[]} */
  controls = [];
  /** The reviewer has used it, so a reload may lose something. */
  isUsed = false;
  /** @type {(isDone: boolean) => void} */
  #onUpdated = () => {};
  /** @type {MessagePort | null} */
  #port = null;
  #removed = new AbortController();

  /**
   * @param {URL} url
   * @param {string} title
   * @param {(event: FrameEvent) => void} report
   */
  constructor(url, title, report) {
    const { signal } = this.#removed;
    this.element.setAttribute("sandbox", SANDBOX);
    this.element.allow = FEATURES;
    this.element.title = title;
    this.element.referrerPolicy = "no-referrer";
    this.element.src = url.href;

    let greeted = false;
    /** @param {MessageEvent} event */
    const onHello = ({ source, origin, data, ports: [port] }) => {
      const hello =
        source === this.element.contentWindow && origin === url.origin && parseHello(data);
      if (!hello || !port) return;
      greeted = true;
      if (hello.path !== this.path) this.scrolls = [];
      [this.version, this.path, this.address] = [hello.version, hello.path, hello.address];
      [this.unloaded, this.controls, this.isUsed] = [[], [], false];
      this.#onUpdated(false);
      this.#port?.close();
      this.#port = port;
      port.onmessage = (event) => {
        const message = parseMessage(event.data);
        if (!message || signal.aborted) return;
        this.#note(message);
        if (message.type !== "fetched") report(message);
      };
      report({ type: "hello" });
    };
    addEventListener("message", onHello, { signal });

    const onLoad = () => {
      if (greeted) {
        greeted = false;
        return;
      }
      setTimeout(() => {
        if (!greeted && !signal.aborted) {
          this.version = null;
          report({ type: "silent" });
        }
        greeted = false;
      }, GREETING_GRACE_MS);
    };
    this.element.addEventListener("load", onLoad, { signal });
  }

  /** @param {ToPage} message */
  send(message) {
    this.#port?.postMessage(message);
  }

  /**
   * Has the page take an edit in place. False if it must be loaded again instead.
   * @param {string} to A version.
   * @param {string[]} paths The files in which that differs.
   * @returns {Promise<boolean>}
   */
  update(to, paths) {
    return new Promise((resolve) => {
      this.#onUpdated = resolve;
      this.send({ type: "update", from: this.version ?? to, to, paths, isStrict: !this.isUsed });
      setTimeout(resolve, UPDATE_TIMEOUT_MS, false);
    });
  }

  /** @param {FromPage} message */
  #note(message) {
    if (message.type === "place") [this.address, this.scrolls] = [message.address, message.scrolls];
    if (message.type === "unloaded") this.unloaded = message.urls;
    if (message.type === "controls") this.controls = message.controls;
    if (message.type === "used") this.isUsed = true;
    if (message.type === "updated") this.#onUpdated(message.isDone);
    if (message.type === "fetched" && this.loaded.size < MAX_LOADED) {
      this.loaded.add(fileAt(message.urlPath));
    }
  }

  remove() {
    this.#removed.abort();
    this.#port?.close();
    this.element.remove();
  }
}
