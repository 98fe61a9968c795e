import { fileAt } from "../core/site.js";
import { parseHello, parseMessage } from "./validate.js";

/** @import { FromPage, Scroll, ToPage } from "./messages.js" */

/**
 * What a frame reports: the overlay's messages, `hello` when an overlay starts, and `silent` when a
 * document without one has loaded.
 * @typedef {FromPage | { type: "hello" } | { type: "silent" }} FrameEvent
 */

/** No `allow-top-navigation`, and pop-ups stay in the sandbox. The origin is the page's own. */
const SANDBOX =
  "allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads";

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
      this.#port?.close();
      this.#port = port;
      port.onmessage = (event) => {
        const message = parseMessage(event.data);
        if (!message || signal.aborted) return;
        if (message.type === "place")
          [this.address, this.scrolls] = [message.address, message.scrolls];
        if (message.type !== "fetched") report(message);
        else if (this.loaded.size < MAX_LOADED) this.loaded.add(fileAt(message.urlPath));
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

  remove() {
    this.#removed.abort();
    this.#port?.close();
    this.element.remove();
  }
}
