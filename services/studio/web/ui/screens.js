// What fills the window when there is no review to show.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Child } from "./dom.js" */

export function lockedScreen() {
  return screen(
    icon("lock"),
    "Your pages are private",
    h("p", {}, "To see them all, run this in your project and open the link that it prints:"),
    h("code", {}, "agentic-html home"),
  );
}

/**
 * @param {string | undefined} unsent A note that the reviewer was writing.
 * @param {boolean} [isClosed] They saw it being closed. Otherwise the server does not say why they are out.
 */
export function closedScreen(unsent, isClosed = false) {
  const advice = isClosed
    ? "It has ended, and you can close this tab. To carry on, ask for a new link."
    : "Your link or sign-in has expired or been withdrawn, or the review is over.";
  return screen(
    icon(isClosed ? "check" : "lock"),
    isClosed ? "This review is closed" : "Your access has ended",
    h("p", {}, advice),
    !isClosed && h("p", {}, "Ask for a new link, or ", h("a", { href: "" }, "try again"), "."),
    unsent && h("p", {}, "You hadn’t sent this note yet:"),
    unsent && h("blockquote", { class: "comment", dir: "auto" }, unsent),
  );
}

/**
 * @param {Node} emblem
 * @param {string} title
 * @param {Child[]} children
 */
function screen(emblem, title, ...children) {
  const heading = [h("span", { class: "emblem" }, emblem), h("h1", {}, title)];
  return h("main", { class: "screen" }, ...heading, ...children);
}
