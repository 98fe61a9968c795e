import { fileAt } from "../core/site.js";
import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Review } from "../core/review.js" */
/** @import { Frame } from "../page/frame.js" */

const NAMED = 3;
/** Failures come in bursts. */
const REPORT_REST_MS = 100;

/** Tells the reviewer, and through the server the agent, what the page in view could not load. */
export class LoadNotice {
  element = h("div", { class: "notice load-notice" });
  #review;
  /** @type {Set<string>} */
  #dismissed = new Set();
  /** The version and page that the server was last told a failure of. */
  #reported = "";
  /** @type {number | undefined} */
  #timer;

  /** @param {Review} review */
  constructor(review) {
    this.#review = review;
  }

  /** @param {Frame} frame */
  show(frame) {
    const { version, path, unloaded } = frame;
    // The address of one of the page's own files holds the viewer's grant.
    const urls = unloaded.map((url) => {
      const route = this.#review.site.routeOf(url);
      return route === null ? url : `/${route}`;
    });
    this.#draw(urls);
    clearTimeout(this.#timer);
    if (!version || (urls.length === 0 && this.#reported !== version + path)) return;
    this.#timer = setTimeout(() => {
      this.#reported = version + path;
      const args = { version_id: version, path, urls };
      // A viewer who may only look is refused, and a studio that reconnects says it again.
      this.#review.api.call("report_unloaded", args).catch(() => {});
    }, REPORT_REST_MS);
  }

  /** @param {string[]} urls */
  #draw(urls) {
    if (urls.every((url) => this.#dismissed.has(url))) return fill(this.element);
    const nameOf = (/** @type {string} */ url) =>
      url.startsWith("/") ? fileAt(url) : (URL.parse(url)?.host ?? url);
    // Failures come in any order, and the same ones should read the same.
    const names = [...new Set(urls.map(nameOf))].sort();
    const named = names.slice(0, NAMED).map((name) => h("b", {}, h("bdi", {}, name.slice(0, 60))));
    const words = h(
      "p",
      {},
      "The page couldn’t load ",
      ...named.flatMap((name, index) => [index > 0 && ", ", name]),
      names.length > NAMED && ` and ${names.length - NAMED} more`,
      ", so it may look wrong.",
    );
    const dismiss = () => {
      for (const url of urls) this.#dismissed.add(url);
      fill(this.element);
    };
    const attributes = { class: "quiet square", "aria-label": "Dismiss" };
    const title = urls.join("\n").replaceAll("/~site/", "/");
    fill(
      this.element,
      h("span", { title }, icon("alert")),
      words,
      button(attributes, dismiss, icon("close")),
    );
  }
}
