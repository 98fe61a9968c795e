// A hot reload in the studio, through the proxy, against one in a tab on the dev server itself:
// npm run bench:reload

import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { DevServer, reviewApp } from "../tests/browser/apps/dev-server.js";
import { closeBrowser, newContext } from "../tests/browser/support/browser.js";
import { IS_SMOKE, size } from "./size.js";

const TARGET = 1.2;
const ROUNDS = size(1, 5);
const SAVES = size(2, 10);
/** Vite's watcher drops a save that follows the last one too closely. */
const PAUSE_MS = 400;
const FILE = "src/App.jsx";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const now = () => performance.timeOrigin + performance.now();

/** Runs in the page. `shown` resolves with the time at which the heading reads `words`. */
function awaitHeading(words) {
  window.shown = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (document.querySelector("h1")?.textContent !== words) return;
      observer.disconnect();
      resolve(performance.timeOrigin + performance.now());
    }).observe(document, { subtree: true, childList: true, characterData: true });
  });
}

const cleanUps = [];
const run = { after: (cleanUp) => cleanUps.push(cleanUp) };
try {
  const { server, origin } = await DevServer.start(run, "react");
  const original = server.read(FILE);
  let saves = 0;

  /** From each save until the page shows it. The first one warms up. */
  async function reloadTimes(frame) {
    await frame.locator("h1").waitFor();
    const times = [];
    while (times.length <= SAVES) {
      const words = `Plans ${++saves}`;
      await frame.evaluate(awaitHeading, words);
      await sleep(PAUSE_MS);
      const saved = now();
      server.write(FILE, original.replace("<h1>Plans", `<h1>${words}`));
      times.push((await frame.evaluate(() => window.shown)) - saved);
    }
    return times.slice(1);
  }

  // In turns, and each alone, since the first to ask pays for the compilation.
  const [direct, proxied] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const tab = await (await newContext(run)).newPage();
    await tab.goto(origin);
    direct.push(...(await reloadTimes(tab.mainFrame())));
    await tab.close();

    const studio = await reviewApp(run, server, origin);
    proxied.push(
      ...(await reloadTimes(await (await studio.frameElement.elementHandle()).contentFrame())),
    );
    await studio.page.close();
    // An open session would watch the files while the direct reloads are timed.
    await server.call("delete_session", { session_id: studio.sessionId });
  }

  const ratio = median(proxied) / median(direct);
  console.log(
    `Vite and React, ${direct.length} saves each, on ${os.availableParallelism()} cores\n`,
  );
  console.log("| From a save to the page | Median |\n|---|---|");
  console.log(`| direct | ${median(direct).toFixed(1)} ms |`);
  console.log(`| through the proxy | ${median(proxied).toFixed(1)} ms |`);
  console.log(`| ratio | ${ratio.toFixed(2)} (target ${TARGET}) |`);
  if (!IS_SMOKE && ratio > TARGET) process.exitCode = 1;
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
  await closeBrowser();
}
