// `npm run screenshot` makes the README's picture of the studio.
// `npm run screenshot -- <folder>` puts every state there instead, on a desk and on a phone,
// light and dark.

import path from "node:path";
import { closeBrowser } from "./support/browser.js";
import { reviewInProgress, tour } from "./support/scenes.js";
import { REPO } from "./support/server.js";
import { Studio } from "./support/studio.js";

const [folder] = process.argv.slice(2);
const cleanups = [];
const scope = { after: (cleanup) => cleanups.push(cleanup) };

async function readme() {
  const browser = { viewport: { width: 1360, height: 880 } };
  const studio = await Studio.open(scope, { browser, renders: true });
  await studio.giveName("Maya");
  await (await studio.join(scope)).giveName("Omar");
  await reviewInProgress(studio);
  await studio.page.locator(".crops").waitFor({ timeout: 90_000 });
  await studio.page.getByAltText("The marked area").waitFor({ timeout: 90_000 });
  await studio.page.mouse.move(0, 0);
  await studio.page.locator(".outline.hover").waitFor({ state: "hidden" });
  await studio.page.screenshot({ path: path.join(REPO, "docs/studio.png") });
}

async function everyState() {
  for (const [device, browser] of Object.entries({
    desk: { viewport: { width: 1280, height: 800 } },
    phone: { viewport: { width: 375, height: 720 }, hasTouch: true },
  })) {
    const studio = await Studio.open(scope, { browser, renders: true });
    await tour(studio, async (state) => {
      for (const colorScheme of ["dark", "light"]) {
        const file = path.join(folder, `${device}-${colorScheme}-${state}.png`);
        await studio.page.emulateMedia({ colorScheme });
        await studio.page.screenshot({ path: file });
      }
    });
  }
}

try {
  await (folder ? everyState() : readme());
} finally {
  for (const cleanup of cleanups) await cleanup();
  await closeBrowser();
}
