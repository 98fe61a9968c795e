// Every flow, on the corpus's site, e-mail and right-to-left pages. A full run tries each flow on
// all three, and a quick one takes the pages in turn.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { CORPUS, FULL, NEEDS_CORPUS } from "./support/corpus.js";
import { JUDGING } from "./support/flows/judging.js";
import { SAYING } from "./support/flows/saying.js";
import { WATCHING } from "./support/flows/watching.js";
import { Studio } from "./support/studio.js";

after(closeBrowser);

const PAGES = [
  "site/index.html",
  "pages/email-mailgun-billing.html",
  "pages/rtl-persian-docs.html",
];

/** The first three headings or cells that hold only words. */
function findParts() {
  const pathTo = (element) => {
    const twins = [...element.parentElement.children].filter((e) => e.tagName === element.tagName);
    const own = `${element.localName}:nth-of-type(${twins.indexOf(element) + 1})`;
    return element === document.body ? "body" : `${pathTo(element.parentElement)} > ${own}`;
  };
  const hasWords = (element) => element.checkVisibility() && /\p{L}{3}/u.test(element.textContent);
  const parts = [...document.querySelectorAll(":is(h1, h2, h3, td):not(:has(*))")].filter(hasWords);
  parts[0].scrollIntoView({ block: "center", behavior: "instant" });
  return parts.slice(0, 3).map((element) => {
    const words = element.textContent.trim().replace(/\s+/g, " ");
    return { selector: pathTo(element), words, word: words.match(/\p{L}{3,}/u)[0] };
  });
}

for (const [index, { name, run, options }] of [...SAYING, ...WATCHING, ...JUDGING].entries()) {
  // Rendering needs a second Chromium, which a quick run starts only for judging.test.js.
  const quick = options?.renders ? [] : [PAGES[index % PAGES.length]];
  for (const file of FULL ? PAGES : quick) {
    test(`${file}: ${name}`, NEEDS_CORPUS, async (t) => {
      const from = file.startsWith("site") ? path.join(CORPUS, "site") : undefined;
      const html = fs.readFileSync(path.join(CORPUS, file), "utf8");
      const studio = await Studio.open(t, { from, html, ...options });
      await studio.showsHead();
      const parts = await studio.inPage(findParts);
      assert.equal(parts.length, 3);
      await run(studio, parts, { t, html });
    });
  }
}
