import { h } from "./dom.js";
import { iconButton } from "./icons.js";

/** @import { Child } from "./dom.js" */

/**
 * Shows a dialog, which removes itself when it closes.
 * @param {string} title
 * @param {string} className
 * @param {Child[]} children
 */
export function openModal(title, className, ...children) {
  const close = iconButton("close", "Close", () => dialog.close());
  const heading = h("div", { class: "modal-heading" }, h("h2", {}, title), close);
  const attributes = { class: `modal ${className}`, "aria-label": title, closedby: "any" };
  const dialog = h("dialog", attributes, heading, ...children);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.appendChild(dialog).showModal();
  return dialog;
}

/**
 * Shows pictures at their full size.
 * @param {string} title
 * @param {{ caption: string, url: string }[]} pictures
 */
export function openPictures(title, pictures) {
  const figures = pictures.map(({ caption, url }) =>
    h("figure", {}, h("figcaption", { dir: "auto" }, caption), h("img", { src: url, alt: "" })),
  );
  openModal(title, "lightbox", h("div", { class: "modal-body", tabindex: "0" }, ...figures));
}

/** @param {Record<string, string[][]>} sheet By heading, rows of keys and what they do. */
export function openShortcutSheet(sheet) {
  const sections = Object.entries(sheet).map(([title, rows]) => {
    const items = rows.flatMap(([keys = "", meaning]) => [
      h("dt", {}, meaning),
      h("dd", {}, ...keys.split(" ").map((key) => h("kbd", {}, key))),
    ]);
    return h("div", {}, h("h3", {}, title), h("dl", {}, ...items));
  });
  openModal(
    "Keyboard shortcuts",
    "shortcuts",
    h("div", { class: "modal-body", tabindex: "0" }, ...sections),
  );
}
