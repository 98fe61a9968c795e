import { elementName } from "../core/words.js";
import { button, h } from "./dom.js";

/** @import { Draft, Note } from "../core/types.js" */

/**
 * One line that says which part of the page is meant.
 * @param {string} name
 * @param {string | false} [words]
 */
function subject(name, words) {
  return h("p", { class: "subject" }, h("b", {}, name), words && h("bdi", {}, words));
}

/** @param {Note} note */
export function noteSubject(note) {
  const { kind, anchor_element: anchor, more_anchors, original_quote, rendered } = note;
  // The source does not have the words that a script wrote.
  const words = (kind === "element" && rendered?.text) || (original_quote ?? anchor.quote)?.exact;
  const name = elementName(anchor.nodePreview?.tag ?? "");
  if (kind === "page") return subject("Whole page");
  if (kind === "text") return subject("Words", `“${words}”`);
  if (kind === "region") return subject("Area", name !== "Page" && (words ?? name));
  if (more_anchors.length > 0) return subject(`${name} and ${more_anchors.length} more`, words);
  return subject(name, name !== "Page" && words);
}

/**
 * For one element, a breadcrumb that leads to its ancestors and to a child.
 * @param {Draft} draft
 * @param {(up: number) => void} step
 */
export function draftSubject({ targets, area, retyping }, step) {
  const [target] = targets;
  if (!target) return subject("Whole page");
  const name = elementName(target.tag);
  if (retyping) return subject("Edit the words", "The page shows them as you type");
  if (target.quote) return subject("Words", `“${target.quote.exact}”`);
  if (area) return subject("Area", name !== "Page" && (target.text || name));
  if (targets.length > 1) {
    return subject(
      `${targets.length} parts`,
      targets.map(({ tag }) => elementName(tag)).join(", "),
    );
  }
  /** @type {(tag: string, up: number) => HTMLElement} */
  const crumb = (tag, up) => {
    const title = up < 0 ? "The part inside (Alt ↓)" : "The part around it (Alt ↑)";
    return h(
      "li",
      {},
      button({ class: "quiet", title }, () => step(up), elementName(tag)),
    );
  };
  const above = target.above
    .slice(0, target.below ? 2 : 3)
    .map((tag, index) => crumb(tag, index + 1));
  const current = h("li", { "aria-current": "true" }, h("b", {}, name));
  const crumbs = [...above.reverse(), current, target.below && crumb(target.below, -1)];
  return h("ol", { class: "crumbs", "aria-label": "Part of the page" }, ...crumbs);
}
