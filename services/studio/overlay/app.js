// What the overlay does differently in a running app, which has no stamps, and routes and reloads itself.

import { LiveElements } from "./app-elements.js";
import { DevServerWatch } from "./app-server.js";
import { goToRoute, keepToPreview, watchAppLinks } from "./app-urls.js";
import { keepCookies } from "./cookies.js";
import { renderedOf } from "./rendered.js";

/** @import { FromPage, Point, ToPage } from "../web/page/messages.js" */
/** @import { Retyping } from "./retyping.js" */
/** @import { SourceMap } from "./source-map.js" */

/** How long a route has to draw the element that a card leads to. */
const DRAWN_WITHIN_MS = 5000;
const DRAWN_POLL_MS = 100;

export class App {
  #capture;
  #port;
  #server;
  #elements = new LiveElements(
    (node, print) => this.#send({ type: "print", node, print }),
    () => this.#watching && this.#deliver(this.#watching),
  );
  /** @type {(message: FromPage) => void} */
  #send = () => {};
  /** @type {(message: ToPage) => void} */
  #deliver = () => {};
  /** @type {ToPage | undefined} */
  #watching;
  /** @type {number | undefined} */
  #revealTimer;
  /**
   * Where the pointer was lifted, unless a key has been pressed since.
   * @type {Point | undefined}
   */
  #point;

  /** @param {(numberOf: (element: Element) => number) => Promise<string>} capture */
  constructor(capture) {
    const { dataset } = /** @type {HTMLElement} */ (document.currentScript);
    this.#capture = capture;
    this.#port = dataset.port ?? "";
    this.#server = new DevServerWatch("down" in dataset, "posted" in dataset);
    keepCookies();
    keepToPreview(this.#port, () => this.#server.hear());
    /** @param {Event} event */
    const notePoint = (event) => {
      this.#point = event instanceof MouseEvent ? { x: event.x, y: event.y } : undefined;
    };
    for (const type of ["pointerup", "keydown"]) addEventListener(type, notePoint, true);
  }

  /** It answers the two questions that the rest of the overlay has for a source map. */
  get source() {
    return /** @type {SourceMap} */ (/** @type {unknown} */ (this.#elements));
  }

  /**
   * Stands between the studio and the rest of the overlay.
   * @param {MessagePort} port Its listener is in place.
   * @param {Retyping} retyping
   * @param {() => void} onStep The app has taken a new address.
   */
  attach(port, retyping, onStep) {
    const listener = port.onmessage;
    this.#send = (message) => port.postMessage(message);
    this.#deliver = (data) => listener?.call(port, new MessageEvent("message", { data }));
    port.onmessage = ({ data }) => this.#receive(data, retyping);
    this.#server.start(this.#send);
    watchAppLinks(this.#port, this.#send, () => {
      onStep();
      this.#elements.refresh();
    });
    // A menu that closes on these would be gone as soon as the reviewer reached for a tool.
    /** @param {Event} event */
    const hush = (event) => document.hasFocus() || event.stopImmediatePropagation();
    for (const type of ["blur", "focusout"]) addEventListener(type, hush, true);
  }

  /**
   * A pick needs a live selector, and a print by which its element is known after a reload.
   * @param {FromPage} message
   * @returns {FromPage}
   */
  complete(message) {
    if (message.type !== "pick") return message;
    const { target } = message;
    const element = target.node !== null && this.#elements.choose(target.node);
    const rendered = element ? renderedOf(element, target.text, this.#point) : null;
    return { ...message, target: { ...target, rendered } };
  }

  /**
   * @param {ToPage} message
   * @param {Retyping} retyping
   */
  #receive(message, retyping) {
    if (message.type === "watch") this.#watching = message;
    switch (message.type) {
      case "describe":
        return this.#elements.describe(message);
      case "capture":
        return retyping.withheld(() => this.#sendCapture(message.id, message.nodes));
      case "go":
        return goToRoute(message.address);
      case "changed":
        return this.#server.sourceChanged();
      case "reveal":
        return this.#reveal(message, performance.now() + DRAWN_WITHIN_MS);
      default:
        return this.#deliver(message);
    }
  }

  /**
   * @param {ToPage & { type: "reveal" }} message
   * @param {number} deadline
   */
  #reveal(message, deadline) {
    clearTimeout(this.#revealTimer);
    if (this.#elements.element(message.node)) this.#deliver(message);
    else if (performance.now() > deadline) this.#send({ type: "missing" });
    else this.#revealTimer = setTimeout(() => this.#reveal(message, deadline), DRAWN_POLL_MS);
  }

  /**
   * @param {number} id
   * @param {number[]} nodes It is of no use without these.
   */
  async #sendCapture(id, nodes) {
    let [capture, storage] = ["", "{}"];
    try {
      if (nodes.every((node) => this.#elements.element(node))) {
        capture = await this.#capture((element) => this.#elements.numberOf(element));
      }
      storage = JSON.stringify({ ...localStorage });
    } catch (error) {
      console.warn("agentic-html could not read all of this page", error);
    }
    this.#send({ type: "captured", id, capture, storage });
  }
}
