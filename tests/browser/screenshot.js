// Makes the README's picture of the studio: npm run screenshot

import path from "node:path";
import { closeBrowser } from "./support/browser.js";
import { reviewInProgress } from "./support/scenes.js";
import { REPO } from "./support/server.js";
import { Studio } from "./support/studio.js";

const cleanups = [];
try {
  const scope = { after: (cleanup) => cleanups.push(cleanup) };
  const studio = await Studio.open(scope, { browser: { viewport: { width: 1280, height: 800 } } });
  await reviewInProgress(studio);
  await studio.page.mouse.move(0, 0);
  await studio.page.locator(".outline.hover").waitFor({ state: "hidden" });
  await studio.page.screenshot({ path: path.join(REPO, "docs/studio.png") });
} finally {
  for (const cleanup of cleanups) await cleanup();
  await closeBrowser();
}
