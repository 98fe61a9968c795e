/** @import { FromPage } from "../web/page/messages.js" */

export const MAX_UNLOADED = 50;
/** The preview's name for a 404 in `Server-Timing`. */
const MISSING = "agentic-html-missing";

/** Names what the page loads, so that the studio knows which changes concern it, and what it cannot. */
export class Loads {
  #send;
  /** @type {Set<string>} */
  #names = new Set();
  /**
   * By URL, with the element that asked if that is known.
   * @type {Map<string, Element | undefined>}
   */
  #unloaded = new Map();

  /** @param {(message: FromPage) => void} send */
  constructor(send) {
    this.#send = send;
    new PerformanceObserver((entries) => {
      for (const entry of entries.getEntries()) {
        this.#onEntry(/** @type {PerformanceResourceTiming} */ (entry));
      }
    }).observe({ type: "resource", buffered: true });

    // Another origin tells no status, so there only the failure itself shows.
    addEventListener(
      "error",
      ({ target }) => target instanceof Element && this.#fail(urlLoadedBy(target), target),
      true,
    );
    // A reply whose body is never read leaves no timing entry.
    window.fetch = new Proxy(fetch, {
      apply: (original, self, /** @type {Parameters<typeof fetch>} */ [wanted, ...rest]) =>
        original.call(self, wanted, ...rest).then(
          (response) => {
            if (response.status >= 400) this.#fail(response.url);
            return response;
          },
          (error) => {
            const url = wanted instanceof Request ? wanted.url : String(wanted);
            const isOwn = URL.parse(url, document.baseURI)?.origin === location.origin;
            if (error instanceof TypeError && !isOwn) this.#fail(url);
            throw error;
          },
        ),
    });
  }

  /** @param {string} name A file's. */
  has(name) {
    return this.#names.has(name);
  }

  /** Forgets the failures of elements that an edit has removed, or given another URL. */
  review() {
    for (const [url, element] of this.#unloaded) {
      const isAsked = element?.isConnected && plainUrl(urlLoadedBy(element)) === url;
      if (element && !isAsked) this.#unloaded.delete(url);
    }
    this.#report();
  }

  /** @param {PerformanceResourceTiming} entry */
  #onEntry({ name, initiatorType, responseStatus, serverTiming }) {
    const url = URL.parse(name);
    const isOwn = url?.origin === location.origin;
    if (isOwn) this.#send({ type: "fetched", urlPath: url.pathname });
    // A page in a frame looks after its own changes.
    if (isOwn && !initiatorType.endsWith("frame")) this.#names.add(fileNameOf(name));
    const isMissing = responseStatus >= 400 || serverTiming?.some((it) => it.name === MISSING);
    const isCutOff = !isOwn && responseStatus === 0 && initiatorType === "xmlhttprequest";
    if (isMissing || isCutOff) this.#fail(name);
  }

  /**
   * @param {string} address
   * @param {Element} [element]
   */
  #fail(address, element) {
    const url = plainUrl(address);
    if (!url || (this.#unloaded.has(url) ? !element : this.#unloaded.size >= MAX_UNLOADED)) return;
    this.#unloaded.set(url, element);
    this.#report();
  }

  #report() {
    this.#send({ type: "unloaded", urls: [...this.#unloaded.keys()] });
  }
}

/** @param {string} url */
export function fileNameOf(url) {
  const name = new URL(url).pathname.replace(/.*\//, "") || "index.html";
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** @param {Element} element */
function urlLoadedBy(element) {
  const chosen = element instanceof HTMLImageElement && element.srcset && element.currentSrc;
  const written = ["src", "href", "data"].map((name) => element.getAttribute(name)).find(Boolean);
  return chosen || written || "";
}

/**
 * Without its query, which may hold a key. Null for what is no request.
 * @param {string} address
 */
function plainUrl(address) {
  const url = address.trim() ? URL.parse(address, document.baseURI) : null;
  return url && /^https?:$/.test(url.protocol) ? (url.origin + url.pathname).slice(0, 2000) : null;
}
