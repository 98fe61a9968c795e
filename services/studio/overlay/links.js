/** @import { FromPage } from "../web/page/messages.js" */

/**
 * Hands links that would leave the page to the studio, which asks the reviewer first.
 * @param {(message: FromPage) => void} send
 */
export function watchLinks(send) {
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
}

/**
 * @param {EventTarget} target
 * @returns {target is HTMLAnchorElement | HTMLAreaElement}
 */
function isLink(target) {
  const anchor = target instanceof HTMLAnchorElement || target instanceof HTMLAreaElement;
  return anchor && target.href !== "";
}
