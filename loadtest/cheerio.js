// The other side of the patch benchmark. Each line of input is a page and a list of edits; each line of
// output is the page after them, and the time that they took.
import { createInterface } from "node:readline";
import { load } from "cheerio";

/** @typedef {{ selector: string, action: string, content: string, name: string | null }} Edit */

/** @type {Record<string, (target: import("cheerio").Cheerio<any>, edit: Edit) => unknown>} */
const actions = {
  replace: (target, { content }) => target.replaceWith(content),
  delete: (target) => target.remove(),
  insert_after: (target, { content }) => target.after(content),
  append: (target, { content }) => target.append(content),
  set_text: (target, { content }) => target.text(content),
  set_attribute: (target, { name, content }) => target.attr(name, content),
  modify_style: (target, { content }) => target.css(...content.split(": ")),
};

for await (const line of createInterface({ input: process.stdin })) {
  /** @type {{ text: string, edits: Edit[] }} */
  let { text, edits } = JSON.parse(line);
  const start = performance.now();
  for (const edit of edits) {
    const $ = load(text);
    actions[edit.action]($(edit.selector), edit);
    text = $.html();
  }
  const ms = performance.now() - start;
  console.log(JSON.stringify({ text, ms }));
}
