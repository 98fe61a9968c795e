import { explain } from "../../core/words.js";
import { fill, h } from "../dom.js";

/** @import { Reply } from "../../core/commands.js" */
/** @import { Diff } from "../../core/types.js" */

const MAX_LINES = 5000;
const FILES_OPENED = 10;

/**
 * Each file that differs, under its name.
 * @param {Reply<"compare_versions">} comparison
 * @param {(path: string) => Promise<Diff>} readOne For a file that the comparison only counted.
 */
export function sourceDiff({ files, diff }, readOne) {
  if (files.length === 0) return h("p", { class: "no-match" }, "The two have the same source.");
  const known = Map.groupBy(diff.hunks, ({ path }) => path);
  const sections = files.map(({ path, additions, deletions }, index) => {
    const isText = additions + deletions > 0;
    const counts = isText && h("span", { class: "diff-counts" }, `+${additions} −${deletions}`);
    const body = h("div");
    const section = h("details", {}, h("summary", {}, h("bdi", {}, path), counts), body);
    const show = async () => {
      try {
        fill(body, ...rowsOf(known.get(path) ?? (await readOne(path)).hunks));
      } catch (error) {
        fill(body, h("p", { class: "no-match" }, explain(error)));
      }
    };
    section.addEventListener("toggle", show, { once: true });
    section.open = index < FILES_OPENED;
    return section;
  });
  const attributes = { role: "region", "aria-label": "Changes", tabindex: "0" };
  return h("div", { class: "source-diff", ...attributes }, ...sections);
}

/** @param {Diff["hunks"]} hunks */
function rowsOf(hunks) {
  if (hunks.length === 0) return [h("p", { class: "no-match" }, "It has no lines to compare.")];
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
  return [...rows.slice(0, MAX_LINES), rest && h("p", { class: "no-match" }, rest)];
}
