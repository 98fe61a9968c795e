// The other side of the stylesheet benchmark. Each line of input is a stylesheet and a list of edits; each
// line of output is the stylesheet after them, and the time that they took.
import { createInterface } from "node:readline";
import { parse } from "postcss";

for await (const line of createInterface({ input: process.stdin })) {
  /** @type {{ text: string, edits: { selector: string, prop: string, value: string }[] }} */
  let { text, edits } = JSON.parse(line);
  const start = performance.now();
  for (const { selector, prop, value } of edits) {
    const root = parse(text, { map: { prev: false } });
    root.nodes.find((node) => node.selector === selector).append({ prop, value });
    text = root.toString();
  }
  const ms = performance.now() - start;
  console.log(JSON.stringify({ text, ms }));
}
