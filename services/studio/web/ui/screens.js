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
 * @param {boolean} [wasOpen] It ended while they were in it.
 */
export function closedScreen(unsent, wasOpen = false) {
  const advice = wasOpen
    ? "It has ended, and you can close this tab. To carry on, ask for a new link."
    : "It has ended, or the link is incomplete. Ask for a new link to carry on.";
  return screen(
    icon(wasOpen ? "check" : "lock"),
    "This review is closed",
    h("p", {}, advice),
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
