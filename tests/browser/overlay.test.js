// The stamps and the overlay on saved real pages.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { closeBrowser, newContext } from "./support/browser.js";
import { CORPUS, FULL, NEEDS_CORPUS } from "./support/corpus.js";
import { eventually } from "./support/eventually.js";
import { Server } from "./support/server.js";
import { Studio } from "./support/studio.js";

const PAGES = path.join(CORPUS, "pages");
const QUICK =
  /^(email-cerberus-hybrid|rtl-persian-docs|omitted-tags|landing-tailwind|slides-impress)/;
const CLICKS = FULL ? 6 : 3;

/** Every element's tag and box, with lazy images settled and animations stopped. */
async function measure() {
  for (const image of document.images) image.loading = "eager";
  await Promise.allSettled([...document.images].map((image) => image.decode()));
  for (const animation of document.getAnimations()) animation.cancel();
  return [...document.getElementsByTagName("*")].map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return `${element.localName} ${x} ${y} ${width} ${height}`;
  });
}

/** Notes each stamp as the overlay takes it off, which may be before any observer has seen its element. */
function recordStamps() {
  window.stamps = new WeakMap();
  new MutationObserver((records) => {
    for (const { target, oldValue } of records) stamps.set(target, Number(oldValue));
  }).observe(document, {
    attributeFilter: ["data-agentic-node"],
    attributeOldValue: true,
    subtree: true,
  });
}

/**
 * A point on one of the page's elements, `share` of the way through them, with its stamp.
 * Null if all are covered.
 */
function aim(share) {
  const stamped = [...document.querySelectorAll("body *")].filter((each) => stamps.has(each));
  const bearers = Map.groupBy(stamped, (each) => stamps.get(each));
  const isUnique = (element) => bearers.get(stamps.get(element)).length === 1;
  const start = Math.floor(share * stamped.length);
  const isShown = (element) => element.checkVisibility() && !element.closest("svg");
  for (const element of [...stamped.slice(start), ...stamped]) {
    if (element.firstElementChild || !isShown(element) || !isUnique(element)) continue;
    const node = stamps.get(element);
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const [line] = element.getClientRects();
    if (!line || line.width < 4 || line.height < 4) continue;
    const [x, y] = [line.x + line.width / 2, line.y + line.height / 2];
    if (document.elementFromPoint(x, y) === element) return { x, y, node, tag: element.localName };
  }
  return null;
}

/** A pin or a notice could lie on the next element to be clicked. */
function hidePins() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(".pin, .notice { visibility: hidden }");
  document.adoptedStyleSheets.push(sheet);
}

const cleanups = [];
after(() => Promise.all(cleanups.map((cleanup) => cleanup())));
after(closeBrowser);

let opening;

/** One server and two tabs serve every page. */
async function open() {
  const scope = { after: (cleanup) => cleanups.push(cleanup) };
  const [server, context] = await Promise.all([Server.start(scope), newContext(scope)]);
  await context.addInitScript(recordStamps);
  // A tab behind another gets one frame a second, so the studio's is opened last.
  const bare = await context.newPage();
  return { bare, studio: new Studio(server, await context.newPage()) };
}

async function check(name) {
  opening ??= open();
  const { studio, bare } = await opening;
  const { server, page } = studio;
  const body = fs.readFileSync(path.join(PAGES, name));
  server.write(name, body);
  await studio.visit(await server.call("preview_html", { file_path: name, watch: false }));
  await page.evaluate(hidePins);
  const element = await studio.frameElement.elementHandle();
  const [frame, { width, height, ...corner }] = [
    await element.contentFrame(),
    await element.boundingBox(),
  ];

  const url = await element.getAttribute("src");
  await bare.route(url, (route) => route.fulfill({ body, contentType: "text/html" }), { times: 1 });
  await bare.setViewportSize({ width, height });
  await Promise.all([bare.goto(url), frame.waitForLoadState()]);
  assert.equal(await bare.evaluate(() => document.querySelector("[data-agentic-node]")), null);
  assert.equal(await frame.evaluate(() => getComputedStyle(document.body).cursor), "crosshair");
  // An image that fails to load takes its final size a little later.
  await eventually(async () => {
    const [framed, alone] = await Promise.all([frame.evaluate(measure), bare.evaluate(measure)]);
    const moved = framed.flatMap((box, index) =>
      box === alone[index] ? [] : [`${box}, but alone ${alone[index]}`],
    );
    assert.deepEqual([framed.length, moved.slice(0, 12)], [alone.length, []]);
  });

  const clicked = [];
  while (clicked.length < CLICKS) {
    const { x, y, node, tag } = await frame.evaluate(aim, (clicked.length + 0.5) / CLICKS);
    clicked.push([node, tag]);
    await studio.painted();
    await page.mouse.click(corner.x + x, corner.y + y);
    await studio.typing();
    await page.keyboard.insertText("This one");
    await studio.sendOnly();
  }
  const anchors = (await studio.notes()).map(({ anchor_element }) => anchor_element);
  assert.deepEqual(
    anchors.map(({ node, nodePreview }) => [node, nodePreview.tag]),
    clicked,
  );
}

const names = NEEDS_CORPUS.skip
  ? ["the corpus"]
  : fs.readdirSync(PAGES).filter((name) => FULL || QUICK.test(name));
assert.notEqual(names.length, 0, `${PAGES} has none of the pages that this test reads`);

for (const name of names) {
  test(`${name}: no box moves, and a click's note names what was clicked`, NEEDS_CORPUS, () =>
    check(name),
  );
}
