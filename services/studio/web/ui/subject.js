import { elementName } from "../core/words.js";
import { h } from "./dom.js";

/**
 * One line that says which part of the page a note is about.
 * @param {string | undefined} tag
 * @param {string | undefined} words
 */
export function subject(tag, words) {
  const name = tag ? elementName(tag) : "Part of the page";
  const quoted = name !== "Page" && words && h("bdi", {}, words);
  return h("p", { class: "subject" }, h("b", {}, name), quoted);
}
