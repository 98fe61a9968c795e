import assert from "node:assert/strict";
import axe from "axe-core";

/** What axe finds in the studio as it is now, of any severity. Jargon on screen fails at once. */
export async function violations(page, state) {
  assert.doesNotMatch(await page.locator("body").innerText(), /nth-of-type|[A-Z]{3,}_[A-Z]{3,}/);
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  // The page under review is its author's business, so frames are left out.
  const found = await page.evaluate(async () => {
    const { violations } = await axe.run({ iframes: false, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  });
  return found.map((violation) => `${state}, ${violation}`);
}
