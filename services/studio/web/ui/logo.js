import { h } from "./dom.js";

/** @param {boolean} isLink A guest has no list of pages to go to. */
export function logo(isLink) {
  const alt = isLink ? "All pages" : "";
  const picture = h("img", { src: "/studio/icon.svg", alt, width: "24", height: "24" });
  return isLink ? h("a", { href: "/", title: alt }, picture) : picture;
}
