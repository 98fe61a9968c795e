// Times a warm verification against the Playwright script that it replaces, turn about in one run.

import { setTimeout as sleep } from "node:timers/promises";
import { size } from "../size.js";
import { atMost } from "../targets.js";
import { launch, show, VIEWPORTS } from "./browser.js";
import { open, site } from "./pages.js";
import { countDifferences, decode } from "./pixels.js";
import { withServer } from "./serve.js";

const ROUNDS = size(1, 7);
const TARGET = 0.1;
/** Lets each contender finish what it does after its answer, which would slow the next. */
const PAUSE_MS = size(0, 700);

const source = site();

/** Shoots both versions at both viewports, all at once, and compares them. */
async function compare(browser, versions) {
  const shoot = async (viewport, html) => {
    const page = await show(browser, viewport, new Map([...source.assets, ["index.html", html]]));
    const picture = await page.screenshot({ fullPage: true, animations: "disabled" });
    await page.close();
    return decode(picture);
  };
  const atViewport = async (viewport) =>
    countDifferences(...(await Promise.all(versions.map((html) => shoot(viewport, html)))));
  if ((await Promise.all(VIEWPORTS.map(atViewport))).includes(0))
    throw new Error("pixelmatch missed the edit");
}

async function timed(work, pause = PAUSE_MS) {
  await sleep(pause);
  const start = performance.now();
  const value = await work();
  return { value, ms: performance.now() - start };
}

const warmBrowser = await launch();
const rounds = await withServer(async (server) => {
  const { version_id } = await open(server, source);
  const rounds = [];
  // The first round only warms things up. Each has new words, so the later version is never cached.
  for (let round = 0; round <= ROUNDS; round++) {
    const verify = async (content) => {
      const patches = [{ selector: "h1", action: "set_text", content }];
      const made = await server.call("apply_patch", {
        version_id,
        patches,
        fork: true,
        verify: true,
      });
      if (!made.verification.passed) throw new Error(made.verification.summary);
      return made;
    };
    const ours = await timed(() => verify(`Building digital products, take ${round}`));
    const next = await timed(() => verify(`Building digital products, retake ${round}`), 0);
    const { new_version_id } = ours.value;
    const exported = await server.call("export_version", { version_id: new_version_id });
    const versions = [source.html, Buffer.from(exported.content_base64, "base64")];
    const cold = await timed(async () => {
      const browser = await launch();
      await compare(browser, versions);
      await browser.close();
    });
    const warm = await timed(() => compare(warmBrowser, versions));
    if (round > 0) rounds.push({ ours: ours.ms, next: next.ms, cold: cold.ms, warm: warm.ms });
  }
  return rounds;
});
await warmBrowser.close();

const median = (name) => rounds.map((round) => round[name]).sort((a, b) => a - b)[(ROUNDS - 1) / 2];
const labels = {
  ours: "agentic-html, base cached",
  next: "The same, straight after another",
  cold: "Playwright, launching a browser",
  warm: "Playwright, browser kept warm",
};
console.log(`| | Median of ${ROUNDS} | Ours as a share | Target |\n|---|--:|--:|---|`);
for (const [name, label] of Object.entries(labels)) {
  const share = median("ours") / median(name);
  const target = name === "cold" ? atMost("verification", label, share, TARGET) : "";
  console.log(`| ${label} | ${Math.round(median(name))} ms | ${share.toFixed(2)} | ${target} |`);
}
