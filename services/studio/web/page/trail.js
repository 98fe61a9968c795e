import { fileAt, fileName } from "../core/site.js";

/** @import { Scroll } from "./messages.js" */

/** @typedef {{ path: string | null, route: string | null, scrolls: Scroll[] }} Stop */

/** Browsers limit how often the history may be written. */
const SCROLL_REST_MS = 200;

/**
 * The reviewer's way through the site, kept in the browser's history. The page is in the URL's
 * fragment, which outlasts the redirect that takes a link's token away.
 */
export class Trail {
  /** @type {number | undefined} */
  #timer;
  /** @type {Scroll[] | null} */
  #unsaved = null;

  /** @param {(stop: Stop) => void} onTravel For Back, Forward and a changed address. */
  constructor(onTravel) {
    addEventListener("popstate", () => {
      this.#unsaved = null;
      onTravel(this.here);
    });
  }

  /** @returns {Stop} */
  get here() {
    const named = new URLSearchParams(location.hash.slice(1));
    return { path: named.get("page"), route: named.get("at"), scrolls: history.state ?? [] };
  }

  /**
   * @param {object} stop
   * @param {string} stop.path
   * @param {string} stop.route
   * @param {boolean} stop.isEntry The session opened at this page.
   * @param {boolean} isStep Back should return from it.
   */
  record({ path, route, isEntry }, isStep) {
    const isPlain = !/[?#]/.test(route) && fileAt(route) === fileName(path);
    const named = new URLSearchParams(isPlain ? { page: path } : { page: path, at: route });
    const hash = isEntry && isPlain ? "" : `#${named}`.replaceAll("%2F", "/");
    if (hash === location.hash) return;
    this.#save();
    const url = location.pathname + location.search + hash;
    if (isStep) history.pushState(null, "", url);
    else history.replaceState(history.state, "", url);
  }

  /** @param {Scroll[]} scrolls Where a reload or Back should put the present page. */
  keep(scrolls) {
    this.#unsaved = scrolls;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#save(), SCROLL_REST_MS);
  }

  #save() {
    if (this.#unsaved) history.replaceState(this.#unsaved, "");
    this.#unsaved = null;
  }
}
