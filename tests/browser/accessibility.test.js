import assert from "node:assert/strict";
import { after, test } from "node:test";
import { violations } from "./support/axe.js";
import { closeBrowser } from "./support/browser.js";
import { tour } from "./support/scenes.js";
import { Studio } from "./support/studio.js";

after(closeBrowser);

for (const [name, browser] of Object.entries({
  "light, on a desk": {},
  "dark, on a phone": {
    colorScheme: "dark",
    viewport: { width: 360, height: 700 },
    hasTouch: true,
  },
})) {
  test(`axe finds no violation in any state of the studio: ${name}`, async (t) => {
    const studio = await Studio.open(t, { browser });
    const found = [];
    await tour(studio, async (state) => {
      found.push(...(await violations(studio.page, state)));
      if (browser.hasTouch) found.push(...(await studio.page.evaluate(unfitForFingers, state)));
    });
    assert.deepEqual(found, []);
  });
}

/** The controls that are under 44 px on a side, counting what `::after` adds, or that leave the window. */
function unfitForFingers(state) {
  const controls = [
    ...document.querySelectorAll("button, a, select, input, summary, [role=option]"),
  ];
  return controls
    .filter((control) => control.checkVisibility({ visibilityProperty: true }))
    .flatMap((control) => {
      const [box, reach] = [control.getBoundingClientRect(), getComputedStyle(control, "::after")];
      const sides = ["width", "height"].map((it) =>
        Math.max(box[it], Number.parseFloat(reach[it]) || 0),
      );
      const fits = Math.min(...sides) > 43.5 && box.right <= innerWidth + 0.5;
      return fits ? [] : `${state}, ${sides.join("x")}: ${control.outerHTML.slice(0, 120)}`;
    });
}
