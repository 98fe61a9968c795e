import assert from "node:assert/strict";
import { after, test } from "node:test";
import { violations } from "./support/axe.js";
import { closeBrowser } from "./support/browser.js";
import { tour } from "./support/scenes.js";
import { Studio } from "./support/studio.js";

after(closeBrowser);

for (const [name, browser] of Object.entries({
  "light, on a desk": {},
  "dark, on a phone": { colorScheme: "dark", viewport: { width: 360, height: 700 } },
})) {
  test(`axe finds no violation in any state of the studio: ${name}`, async (t) => {
    const studio = await Studio.open(t, { browser });
    const found = [];
    await tour(studio, async (state) => found.push(...(await violations(studio.page, state))));
    assert.deepEqual(found, []);
  });
}
