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

/** @param {string | undefined} unsent A note that the reviewer was writing. */
export function closedScreen(unsent) {
  return screen(
    icon("lock"),
    "This review is closed",
    h("p", {}, "It has ended, or the link is incomplete. Ask for a new link to carry on."),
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
