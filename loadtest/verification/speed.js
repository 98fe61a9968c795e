// Times a warm verification against the Playwright script that it replaces, turn about in one run.

import { IS_SMOKE, size } from "../size.js";
import { launch, show, VIEWPORTS } from "./browser.js";
import { open, site } from "./pages.js";
import { countDifferences, decode } from "./pixels.js";
import { withServer } from "./serve.js";

const ROUNDS = size(1, 7);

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

async function timed(work) {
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
    const patches = [
      { selector: "h1", action: "set_text", content: `Building digital products, take ${round}` },
    ];
    const ours = await timed(() =>
      server.call("apply_patch", { version_id, patches, fork: true, verify: true }),
    );
    const { verification, new_version_id } = ours.value;
    if (!verification.passed) throw new Error(verification.summary);
    const exported = await server.call("export_version", { version_id: new_version_id });
    const versions = [source.html, Buffer.from(exported.content_base64, "base64")];
    const cold = await timed(async () => {
      const browser = await launch();
      await compare(browser, versions);
      await browser.close();
    });
    const warm = await timed(() => compare(warmBrowser, versions));
    if (round > 0) rounds.push({ ours: ours.ms, cold: cold.ms, warm: warm.ms });
  }
  return rounds;
});
await warmBrowser.close();

const median = (name) => rounds.map((round) => round[name]).sort((a, b) => a - b)[(ROUNDS - 1) / 2];
const labels = {
  ours: "agentic-html, base cached",
  cold: "Playwright, launching a browser",
  warm: "Playwright, browser kept warm",
};
console.log(`| | Median of ${ROUNDS} | Ours as a share |\n|---|--:|--:|`);
for (const [name, label] of Object.entries(labels)) {
  console.log(
    `| ${label} | ${Math.round(median(name))} ms | ${(median("ours") / median(name)).toFixed(2)} |`,
  );
}
process.exitCode = IS_SMOKE || median("ours") <= median("cold") / 2 ? 0 : 1;
