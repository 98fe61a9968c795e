// From a patch's reply to the reviewer's screen, against Vite's reload of the same page after a save:
// npm run bench:screen

import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DevServer } from "../tests/browser/apps/dev-server.js";
import { closeBrowser, newContext } from "../tests/browser/support/browser.js";
import { REPO } from "../tests/browser/support/server.js";
import { Studio, shows } from "../tests/browser/support/studio.js";
import { size } from "./size.js";
import { atMost } from "./targets.js";

const SITE = path.resolve(REPO, process.env.AGENTIC_HTML_TEST_DATA ?? "../shared", "corpus/site");
const TARGET = 1;
const ROUNDS = size(1, 15);
/** Vite's watcher drops a save that follows the last one too closely. */
const PAUSE_MS = 400;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const now = () => performance.timeOrigin + performance.now();

/** Runs in each page that Vite loads. Logs when the first frame that has the heading is drawn. */
function logHeading() {
  requestAnimationFrame(function look() {
    const words = document.querySelector("h1")?.textContent;
    if (!words) return requestAnimationFrame(look);
    console.log(`${words}@${performance.timeOrigin + performance.now()}`);
  });
}

/** Runs in the studio. `drawn` resolves with the time of the first frame that has the next version. */
function awaitVersion() {
  const view = document.querySelector("page-view");
  const { version } = view.dataset;
  window.drawn = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (view.dataset.version === version) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.timeOrigin + performance.now()));
    }).observe(view, { attributeFilter: ["data-version"] });
  });
}

async function withVite(run) {
  const { server, origin } = await DevServer.start(run, "plain", { from: SITE });
  const [original, tab] = [server.read("index.html"), await (await newContext(run)).newPage()];
  await tab.addInitScript(logHeading);
  const connected = () => tab.waitForEvent("console", (it) => it.text() === "[vite] connected.");
  await Promise.all([connected(), tab.goto(origin)]);
  return async (words) => {
    const logged = tab.waitForEvent("console", (it) => it.text().startsWith(`${words}@`));
    const ready = connected();
    server.write("index.html", original.replace(/(<h1[^>]*>).*?<\/h1>/s, `$1${words}</h1>`));
    const saved = now();
    const [drawn] = await Promise.all([logged, ready]);
    return Number(drawn.text().split("@")[1]) - saved;
  };
}

async function withStudio(run, { isUsed = false, needsReload = false } = {}) {
  const studio = await Studio.open(run, { from: SITE });
  if (isUsed) {
    await studio.usePage();
    await studio.frame.locator("h1").click();
  }
  return async (content) => {
    await studio.page.evaluate(awaitVersion);
    // Scripts may read such an attribute as they start.
    const data = { selector: "body", action: "set_attribute", name: "data-take", content };
    await studio.patch(
      { selector: "h1", action: "set_text", content },
      ...(needsReload ? [data] : []),
    );
    const replied = now();
    const drawn = await studio.page.evaluate(() => window.drawn);
    await shows(studio.frame.locator("h1"), content);
    return drawn - replied;
  };
}

const cleanUps = [];
const run = { after: (cleanUp) => cleanUps.push(cleanUp) };
try {
  const contenders = [
    ["Vite, from a save", await withVite(run), []],
    ["The studio, from a patch's reply", await withStudio(run), []],
    ["The same, once the reviewer has used the page", await withStudio(run, { isUsed: true }), []],
    ["The same, for an edit that needs a reload", await withStudio(run, { needsReload: true }), []],
  ];
  // In turns. The first round only warms things up.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [, change, times] of contenders) {
      await sleep(PAUSE_MS);
      const ms = await change(`Building digital products, take ${round}`);
      if (round > 0) times.push(ms);
    }
  }

  const [[, , vite]] = contenders;
  console.log(`A new heading on the corpus's site, on ${os.availableParallelism()} cores\n`);
  console.log(`| Until it is drawn | Median of ${ROUNDS} | ÷ Vite | Target |\n|---|--:|--:|---|`);
  for (const [name, , times] of contenders) {
    const ratio = median(times.map((ms, round) => ms / vite[round]));
    const target = times === vite ? "" : atMost("screen", name, ratio, TARGET);
    console.log(`| ${name} | ${median(times).toFixed(0)} ms | ${ratio.toFixed(2)} | ${target} |`);
  }
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
  await closeBrowser();
}
