import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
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
    const { page } = studio;
    const found = [];
    await tour(studio, async (state) => {
      if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
      // The page under review is its author's business, so frames are left out.
      const { violations } = await page.evaluate(() =>
        axe.run({ iframes: false, resultTypes: ["violations"] }),
      );
      found.push(
        ...violations.flatMap(({ id, nodes }) =>
          nodes.map(({ html }) => `${state}, ${id}: ${html}`),
        ),
      );
      assert.doesNotMatch(
        await page.locator("body").innerText(),
        /nth-of-type|[A-Z]{3,}_[A-Z]{3,}/,
      );
    });
    assert.deepEqual(found, []);
  });
}
