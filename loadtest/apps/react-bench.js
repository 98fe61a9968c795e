// The share of aidenybai/react-bench's cases in which `source` or `used_from` names the right file:
// node loadtest/apps/react-bench.js FOLDER URL, where FOLDER is its checkout and URL its running app.

import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { closeBrowser } from "../../tests/browser/support/browser.js";
import { load, openPage, tracePage } from "./tracer.js";

const APP = "packages/benchmark";
const OPENING_MS = 1500;
const MENU_DEPTH = 10;

const [folder, url] = [fs.realpathSync(process.argv[2]), process.argv[3]];

/** The app's test ids are salted FNV-1a hashes of the cases' names. */
function testId(name) {
  const step = (hash, byte) => Math.imul(hash ^ byte, 0x01000193) >>> 0;
  return `b-${Buffer.from(`rb26:${name}`).reduce(step, 0x811c9dc5).toString(36)}`;
}

const casesFolder = path.join(folder, APP, "e2e/test-cases");
const cases = fs.readdirSync(casesFolder).flatMap((file) => {
  const text = fs.readFileSync(path.join(casesFolder, file), "utf8");
  const expected = text.match(/filePath:\s*"([^"]+)"/)?.[1];
  return expected ? { name: path.basename(file, ".ts"), expected: `${APP}/${expected}` } : [];
});

const page = await openPage(url);
const press = async (target, ...events) => {
  for (const event of events) await target.first().dispatchEvent(event, { pointerType: "mouse" });
};
const trigger = (name) => page.getByTestId(testId(name));
/** What the benchmark's own harness does to show the elements that are not there at first. */
const openings = [
  async () => {},
  () => press(trigger("radix-accordion-trigger"), "click"),
  async () => {
    const closed = trigger("recursive-menu").locator("button", { hasText: "▶" });
    for (let depth = 0; depth < MENU_DEPTH; depth++) {
      await closed.evaluateAll((buttons) => buttons.map((button) => button.click()));
      await sleep(OPENING_MS / 3);
    }
  },
  () => press(trigger("radix-dropdown-trigger"), "pointerdown", "click"),
  () => press(trigger("radix-popover-trigger"), "pointerdown", "click"),
  () => press(page.locator("button", { hasText: "Open Motion Modal" }), "click"),
  () => press(trigger("nested-dialog-trigger"), "click"),
];

await load(page, url);
for (const open of openings) {
  await open();
  await sleep(OPENING_MS);
  const { elements, milliseconds } = await tracePage(page, folder);
  console.error(`${elements.length} elements traced in ${milliseconds} ms`);
  for (const one of cases)
    one.element ??= elements.find((found) => found.testId === testId(one.name));
}
await closeBrowser();

const inSource = ({ element, expected }) => element?.source?.path === expected;
const inEither = (one) =>
  inSource(one) || one.element?.source?.used_from.some((user) => user.path === one.expected);
for (const { name, expected, element } of cases.filter((one) => !inEither(one))) {
  console.error(
    `${name}: wanted ${expected}, got ${element ? element.source?.path : "no element"}`,
  );
}
for (const [label, isRight] of [
  ["source or used_from", inEither],
  ["source alone", inSource],
]) {
  const count = cases.filter(isRight).length;
  console.log(
    `${label}: ${count} of ${cases.length} (${((100 * count) / cases.length).toFixed(1)}%)`,
  );
}
