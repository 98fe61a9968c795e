// A reload takes time, and forgets the open slide, menu or form. So a page takes an edit in place.

import { fileNameOf } from "./loads.js";
import { Morph } from "./morph.js";

/** @import { Loads } from "./loads.js" */
/** @import { Retyping } from "./retyping.js" */
/** @import { SourceMap } from "./source-map.js" */

/** @typedef {{ from: string, to: string, paths: string[], isStrict: boolean }} Change */

/** The preview answers a request that has this with the page as that version has it. */
const VERSION_HEADER = "agentic-html-version";

export class Updater {
  /** Taken before the page's scripts can replace it. */
  #fetch = fetch.bind(window);
  #source;
  #loads;
  #path;
  #url;

  /**
   * @param {SourceMap} source
   * @param {Loads} loads
   * @param {{ path: string, url: string }} page Its file, and where it was loaded from.
   */
  constructor(source, loads, { path, url }) {
    this.#source = source;
    this.#loads = loads;
    this.#path = path;
    this.#url = url;
  }

  /**
   * False if the page has to be loaded again. Its own policy may forbid any step of this.
   * @param {Change} change
   * @param {Retyping} retyping
   */
  update(change, retyping) {
    return this.#apply(change, retyping).then(
      () => true,
      () => false,
    );
  }

  /**
   * @param {Change} change
   * @param {Retyping} retyping
   */
  async #apply({ from, to, paths, isStrict }, retyping) {
    const others = paths.filter((path) => path !== this.#path);
    const names = others.map((path) => path.replace(/.*\//, ""));
    const links = names.filter((name) => this.#loads.has(name)).flatMap(linksLoading);
    const sources = paths.includes(this.#path) && Promise.all([this.#read(from), this.#read(to)]);
    const [html] = await Promise.all([sources, ...[...new Set(links)].map((it) => reload(it, to))]);
    if (!html) return;
    retyping.giveWayTo(() => new Morph(this.#source, ...html, isStrict).apply());
    this.#loads.review();
  }

  /** @param {string} version */
  async #read(version) {
    const response = await this.#fetch(this.#url, { headers: { [VERSION_HEADER]: version } });
    if (!response.ok) throw new Error(`${version} lacks this page`);
    return response.text();
  }
}

/**
 * The `<link>`s that load or import a file. Throws if something else loaded it.
 * @param {string} name
 */
function linksLoading(name) {
  /** @type {(sheet: CSSStyleSheet | null) => boolean} */
  const loads = (sheet) => {
    if (!sheet || (sheet.href && !sheet.href.startsWith(`${location.origin}/`))) return false;
    if (sheet.href && fileNameOf(sheet.href) === name) return true;
    return [...sheet.cssRules].some((it) => it instanceof CSSImportRule && loads(it.styleSheet));
  };
  const owners = [...document.styleSheets].filter(loads).map(({ ownerNode }) => ownerNode);
  const links = owners.filter((owner) => owner instanceof HTMLLinkElement);
  if (links.length < Math.max(owners.length, 1)) throw new Error(`${name} is no linked stylesheet`);
  return links;
}

/**
 * A copy keeps the page styled meanwhile. The link itself stays, since scripts may hold it.
 * @param {HTMLLinkElement} link
 * @param {string} version
 */
async function reload(link, version) {
  const url = new URL(link.href);
  url.searchParams.set("agentic-html", version);
  const load = (/** @type {HTMLLinkElement} */ each) =>
    new Promise((resolve, reject) => {
      each.addEventListener("load", resolve, { once: true });
      each.addEventListener("error", reject, { once: true });
      each.href = url.href;
      if (!each.isConnected) link.after(each);
    });
  const copy = /** @type {HTMLLinkElement} */ (link.cloneNode());
  await load(copy)
    .then(() => load(link))
    .finally(() => copy.remove());
}
