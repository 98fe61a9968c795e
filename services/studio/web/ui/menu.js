import { button, h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Child } from "./dom.js" */

/**
 * The More button, and the list that it opens. A page has one.
 * @param {Child[]} items
 */
export function moreMenu(...items) {
  const attributes = { class: "quiet square", "aria-label": "More", title: "More" };
  return {
    opener: h("button", { ...attributes, popovertarget: "more" }, icon("more")),
    list: h("div", { id: "more", class: "menu", popover: "" }, ...items),
  };
}

/**
 * @param {string} label
 * @param {() => unknown} action
 */
export function menuItem(label, action) {
  const choose = () => {
    item.parentElement?.hidePopover();
    action();
  };
  const item = button({ class: "quiet" }, choose, label);
  return item;
}
