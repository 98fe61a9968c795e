import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { closeBrowser } from "./support/browser.js";
import { reviewInProgress } from "./support/scenes.js";
import { Studio, shows } from "./support/studio.js";

after(closeBrowser);

/** The page under review is its author's business, so frames are left out. */
async function audit(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => axe.run({ iframes: false }));
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  assert.deepEqual(found, []);
}

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds no violation in the ${colorScheme} studio`, async (t) => {
    const studio = await Studio.open(t, { browser: { colorScheme } });
    const { server, page } = studio;
    await audit(page);
    const run_id = await reviewInProgress(studio);
    await audit(page);

    const failure = { reason: "agent_error", message: "The button would not change." };
    await server.call("finish_run", { run_id, status: "failed", failure });
    await studio.button("Done").click();
    await shows(page.locator("notice-stack"), "Review finished");
    await studio.button("Answer").click();
    await audit(page);
    await page.setViewportSize({ width: 360, height: 700 });
    await studio.button("Show notes").click();
    await audit(page);

    await server.call("close_preview", { session_id: studio.sessionId });
    await shows(page.locator("main"), "closed");
    await audit(page);
  });
}
