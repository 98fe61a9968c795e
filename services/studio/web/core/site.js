/** @import { Frame } from "../page/frame.js" */
/** @import { Review } from "./review.js" */

/**
 * The session's pages, and their addresses in the live preview. A *path* names a file. A *route* is
 * the end of an address, with its query and fragment. It holds no secret, so it can be shown.
 */
export class Site {
  #review;

  /** @param {Review} review */
  constructor(review) {
    this.#review = review;
  }

  get #root() {
    return new URL(this.#review.state.value.viewer?.frame_root ?? "about:blank");
  }

  /** @param {string} route */
  urlOf(route) {
    return new URL(this.#root.href + route);
  }

  /**
   * @param {string} address A URL, or one from its path on.
   * @returns {string | null} Null for another site's.
   */
  routeOf(address) {
    const root = this.#root;
    const url = URL.parse(address.startsWith("/") ? root.origin + address : address);
    if (url?.origin !== root.origin) return null;
    const start = url.pathname.startsWith(root.pathname) ? root.pathname.length : 1;
    return url.pathname.slice(start) + url.search + url.hash;
  }

  /** @param {string | null} path By default, the page that the session opened at. */
  async routeTo(path) {
    const { api, state } = this.#review;
    const { path: entry, frame_url = "" } = state.value.viewer ?? {};
    const url = path && path !== entry ? (await api.call("get_frame", { path })).url : frame_url;
    return this.routeOf(url) ?? "";
  }

  /**
   * A page says which one it is, and may lie. It may also have joined the session just now.
   * @param {string} path
   */
  async has(path) {
    const { state, sync } = this.#review;
    if (!state.value.pages.includes(path)) await sync.refreshPages();
    return state.value.pages.includes(path);
  }

  /**
   * Whether a version left alone a frame's page and all that it has loaded. In doubt, it did not.
   * @param {Frame} frame
   * @param {string} version_b
   */
  async spares({ version: version_a, path, loaded }, version_b) {
    const { api, state } = this.#review;
    if (!version_a || state.value.pages.length < 2) return false;
    const changes = await api.call("compare_versions", { version_a, version_b }).catch(() => null);
    if (!changes?.files.length || changes.affected_pages.includes(path)) return false;
    // The server cannot see what scripts fetch, or what the page's own frames show.
    return changes.files.every((file) => file.path !== path && !loaded.has(fileName(file.path)));
  }
}

/** @param {string} path */
export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * The file that a URL's path asks for. A folder's is its index.
 * @param {string} urlPath
 */
export function fileAt(urlPath) {
  const name = fileName(urlPath) || "index.html";
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}
