import { h } from "../dom.js";

/** @import { Diff } from "../../core/types.js" */

const MAX_LINES = 5000;

/** @param {Diff} diff */
export function sourceDiff({ hunks }) {
  if (hunks.length === 0) return h("p", { class: "no-match" }, "The two have the same source.");
  const rows = hunks.flatMap(({ oldStart, newStart, content }, index) => {
    const numbers = { old: oldStart, new: newStart };
    const lines = content.split("\n").filter((line) => /^[ +-]/.test(line));
    const shown = lines.map((line) => {
      const tag = line[0] === "+" ? "ins" : line[0] === "-" ? "del" : "span";
      return h(
        "div",
        { class: "diff-line" },
        h("small", {}, tag !== "ins" && String(numbers.old++)),
        h("small", {}, tag !== "del" && String(numbers.new++)),
        h(tag, {}, line),
      );
    });
    return index > 0 ? [h("hr"), ...shown] : shown;
  });
  const rest = rows.length > MAX_LINES && "There is more. Download both versions to see it all.";
  const attributes = {
    class: "source-diff",
    role: "region",
    "aria-label": "Changes",
    tabindex: "0",
  };
  return h(
    "div",
    attributes,
    ...rows.slice(0, MAX_LINES),
    rest && h("p", { class: "no-match" }, rest),
  );
}
