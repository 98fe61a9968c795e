// The studio loads each new page behind the old one, so a link that leads nowhere costs nothing.
// It also keeps the browser's history, where a frame's own entries would die with the frame.

/** @import { FromPage } from "../web/page/messages.js" */

/**
 * Hands the studio every link, form and script that would leave the page.
 * @param {(message: FromPage) => void} send
 * @param {() => void} onStep The page has taken a new address that Back should return from.
 */
export function watchLinks(send, onStep) {
  addEventListener("click", (event) => {
    const link = event.composedPath().find(isLink);
    if (!link || event.defaultPrevented || link.hasAttribute("download")) return;
    const samePage = link.origin === location.origin && link.pathname === location.pathname;
    const namesFrame = [...document.querySelectorAll("iframe[name]")].some(
      (frame) => frame.getAttribute("name") === link.target,
    );
    if (samePage || namesFrame || !/^https?:$/.test(link.protocol)) return;
    event.preventDefault();
    send({ type: "link", url: link.href });
  });

  window.navigation?.addEventListener("navigate", (event) => {
    const { destination, navigationType, formData, hashChange, downloadRequest } = event;
    const url = new URL(destination.url);
    if (!event.cancelable || downloadRequest !== null || !/^https?:$/.test(url.protocol)) return;
    const isStep = navigationType === "push";
    if (isStep && hashChange) {
      event.preventDefault();
      location.replace(url);
      onStep();
    } else if (!destination.sameDocument && (isStep || formData || url.origin !== origin)) {
      event.preventDefault();
      send({ type: "link", url: url.href });
    }
  });

  history.pushState = (...entry) => {
    History.prototype.replaceState.apply(history, entry);
    onStep();
  };
}

/** With `--preview-port` a page's path starts with a label, which no app has a route for. */
export function hideLabel() {
  const { pathname, search, hash } = location;
  history.replaceState(null, "", origin + pathname.replace(/^\/[^/]*/, "") + search + hash);
}

/**
 * @param {EventTarget} target
 * @returns {target is HTMLAnchorElement | HTMLAreaElement}
 */
function isLink(target) {
  const anchor = target instanceof HTMLAnchorElement || target instanceof HTMLAreaElement;
  return anchor && target.href !== "";
}
