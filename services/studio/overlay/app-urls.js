// An app may spell out its dev server's address, where the browser has neither its cookies nor our script.

/** @import { FromPage } from "../web/page/messages.js" */

const LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"];

/**
 * The same URL in the preview, or null if it is not the dev server's.
 * @param {unknown} address
 * @param {string} port
 */
function inPreview(address, port) {
  const url = URL.parse(String(address), document.baseURI);
  if (!url || !LOOPBACK_HOSTS.includes(url.hostname) || (url.port || "80") !== port) return null;
  const base = url.protocol.startsWith("ws") ? origin.replace("http", "ws") : origin;
  return base + url.pathname + url.search + url.hash;
}

/**
 * Sends the requests of the app's scripts through the preview.
 * @param {string} port
 * @param {() => void} onPush A socket or an event stream of the dev server has had a message.
 */
export function keepToPreview(port, onPush) {
  /** @param {unknown} asked */
  const kept = (asked) => {
    if (!(asked instanceof Request)) return inPreview(asked, port) ?? asked;
    // A body that is copied becomes a stream, which needs HTTP/2.
    const url = !asked.body && inPreview(asked.url, port);
    return url ? new Request(url, asked) : asked;
  };
  /** @type {(position: number) => ProxyHandler<any>} */
  const withUrlAt = (position) => {
    /** @param {unknown[]} all */
    const mapped = (all) => all.map((each, index) => (index === position ? kept(each) : each));
    return {
      apply: (original, self, all) => Reflect.apply(original, self, mapped(all)),
      construct(original, all, target) {
        const stream = Reflect.construct(original, mapped(all), target);
        stream.addEventListener("message", onPush);
        return stream;
      },
    };
  };
  window.fetch = new Proxy(fetch, withUrlAt(0));
  window.WebSocket = new Proxy(WebSocket, withUrlAt(0));
  window.EventSource = new Proxy(EventSource, withUrlAt(0));
  XMLHttpRequest.prototype.open = new Proxy(XMLHttpRequest.prototype.open, withUrlAt(1));
}

/**
 * The app follows its own links and keeps its own history. The studio gets only those that leave it.
 * @param {string} port
 * @param {(message: FromPage) => void} send
 * @param {() => void} onStep
 */
export function watchAppLinks(port, send, onStep) {
  /** @type {(event: Event, url: string) => void} */
  const divert = (event, url) => {
    if (event.defaultPrevented || !event.cancelable || !/^https?:/.test(url)) return;
    event.preventDefault();
    const own = new URL(url).origin === origin ? url : inPreview(url, port);
    if (own) location.assign(own);
    else send({ type: "link", url });
  };
  addEventListener("click", (event) => {
    const link = event.composedPath().find((each) => each instanceof HTMLAnchorElement);
    if (!link || link.hasAttribute("download")) return;
    // The sandbox keeps the app from the studio's window.
    if (link.origin !== origin || ["_top", "_parent"].includes(link.target))
      divert(event, link.href);
  });
  window.navigation?.addEventListener("navigate", (event) => {
    const { url } = event.destination;
    if (event.downloadRequest === null && URL.parse(url)?.origin !== origin) divert(event, url);
  });
  window.navigation?.addEventListener("currententrychange", onStep);
}

/**
 * By one of the app's own links if there is one, so that its router keeps the app's state.
 * @param {string} address From the path on.
 */
export function goToRoute(address) {
  const url = origin + address;
  /** @param {HTMLAnchorElement | HTMLAreaElement} link */
  const isPlain = (link) =>
    !link.target && !link.matches("[download], [data-method], [data-turbo-method]");
  const link = [...document.links].find((each) => each.href === url && isPlain(each));
  const left = location.href;
  link?.click();
  // A link may only open a menu.
  setTimeout(() => location.href === left && location.assign(url), link ? 1500 : 0);
}

/** @param {string} route A path with its query, and with its fragment if a router reads that. */
export function isAtRoute(route) {
  const { pathname, search, hash } = location;
  const [path, fragment = ""] = route.split("#");
  // A router turns no fragment into its root.
  const routed = (/** @type {string} */ text) => (/^[/!]./.test(text) ? text : "");
  return path === pathname + search && routed(fragment) === routed(hash.slice(1));
}
