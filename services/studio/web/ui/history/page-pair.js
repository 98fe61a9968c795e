import { Frame } from "../../page/frame.js";
import { cover, fill, h } from "../dom.js";

/** @import { Finding } from "../../core/types.js" */
/** @import { Scroll } from "../../page/messages.js" */

/** One version's page, scaled to the room that it has. */
class VersionPane extends HTMLElement {
  /** @type {Frame | null} */
  #frame = null;
  #caption;
  #onScroll;
  /** Scrolls that we asked for and that have not landed. Their echoes are not the reviewer's. */
  #unanswered = 0;
  #absent = h("p", { class: "no-match", hidden: "" }, "This version doesn’t have the page.");
  window = h("div", { class: "pane-window" }, this.#absent);
  /** @type {Scroll[]} */
  scrolls = [];

  /**
   * @param {string} caption
   * @param {(byReviewer: boolean) => void} onScroll
   */
  constructor(caption, onScroll) {
    super();
    this.#caption = caption;
    this.#onScroll = onScroll;
    this.append(this.window, h("span", { class: "pane-caption" }, caption));
  }

  /** @param {URL | null} url Null where the version lacks the page. */
  load(url) {
    if (url && this.#frame?.element.src === url.href) return;
    this.#frame?.remove();
    this.#absent.hidden = url !== null;
    if (!url) {
      [this.#frame, this.ariaBusy] = [null, null];
      return;
    }
    this.ariaBusy = "true";
    this.#frame = new Frame(url, this.#caption, (event) => {
      if (event.type === "hello") this.#unanswered = 0;
      if (event.type === "restored") this.#unanswered--;
      if (event.type === "loaded") this.scrollPage(this.scrolls);
      if (event.type === "loaded" || event.type === "silent") this.ariaBusy = null;
      if (event.type !== "place") return;
      this.scrolls = event.scrolls;
      this.#onScroll(this.#unanswered <= 0);
    });
    this.window.prepend(this.#frame.element);
  }

  /** @param {Scroll[]} scrolls */
  scrollPage(scrolls) {
    if (this.ariaBusy) this.scrolls = scrolls;
    this.#unanswered++;
    this.#frame?.send({ type: "restore", scrolls });
  }

  disconnectedCallback() {
    this.#frame?.remove();
  }
}

/** Two versions that scroll together: side by side, or one over the other with a slider. */
export class PagePair extends HTMLElement {
  #before = new VersionPane("Before", (byReviewer) => {
    if (byReviewer) this.#after.scrollPage(this.#before.scrolls);
  });
  /** @type {VersionPane} */
  #after = new VersionPane("After", (byReviewer) => {
    if (byReviewer) this.#before.scrollPage(this.#after.scrolls);
    this.#drawFindings();
  });
  #marks = h("div", { class: "findings" });
  /** @type {Finding[]} */
  #findings = [];
  #pageWidth = 1280;
  #path = "";

  constructor() {
    super();
    const slider = h("input", { type: "range", value: "50", step: "0.5", "aria-label": "Slider" });
    slider.addEventListener("input", () => this.style.setProperty("--split", `${slider.value}%`));
    this.#after.window.append(this.#marks);
    this.append(this.#before, this.#after, slider);
    new ResizeObserver(() => this.#fit()).observe(this.#after);
  }

  /**
   * @param {string} path
   * @param {URL | null} before
   * @param {URL | null} after
   */
  load(path, before, after) {
    if (path !== this.#path) [this.#before.scrolls, this.#after.scrolls] = [[], []];
    this.#path = path;
    this.#drawFindings();
    this.#before.load(before);
    this.#after.load(after);
  }

  get pageWidth() {
    return this.#pageWidth;
  }

  set pageWidth(width) {
    this.#pageWidth = width;
    this.#fit();
  }

  /** @param {Finding[]} findings */
  set findings(findings) {
    this.#findings = findings;
    this.#fit();
  }

  get isAtTop() {
    return !this.#after.scrolls[0]?.y;
  }

  /** @param {number} y From the document's top. */
  reveal(y) {
    const scrolls = [{ path: [], x: 0, y: Math.max(0, y - 160) }];
    for (const pane of [this.#before, this.#after]) pane.scrollPage(scrolls);
  }

  #fit() {
    const scale = Math.min(1, this.#after.clientWidth / this.#pageWidth) || 1;
    this.style.setProperty("--page-width", `${this.#pageWidth}px`);
    this.style.setProperty("--scale", String(scale));
    // Findings lie where they did in a window of their own height.
    const found = this.#findings.find(({ viewport }) => viewport?.width === this.#pageWidth);
    this.style.setProperty("--page-height", found?.viewport ? `${found.viewport.height}px` : null);
    this.#drawFindings();
  }

  #drawFindings() {
    const { x = 0, y = 0 } = this.#after.scrolls[0] ?? {};
    const scale = Number(this.style.getPropertyValue("--scale"));
    const marks = this.#findings.map(({ path, region, viewport }, index) => {
      if (!region || path !== this.#path || viewport?.width !== this.#pageWidth) return null;
      const mark = h("div", { class: "finding" }, h("span", { class: "badge" }, String(index + 1)));
      return cover(mark, { ...region, x: region.x - x, y: region.y - y }, scale);
    });
    fill(this.#marks, ...marks);
  }
}

customElements.define("version-pane", VersionPane);
customElements.define("page-pair", PagePair);
