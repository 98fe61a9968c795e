// Our parser and selectors against Chromium's, on saved real pages.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { closeBrowser, newContext } from "./support/browser.js";
import { CORPUS, FULL, NEEDS_CORPUS } from "./support/corpus.js";
import { Server } from "./support/server.js";

after(closeBrowser);

const SAMPLE = FULL ? Number.POSITIVE_INFINITY : 200;

/**
 * A CSP stops the page's scripts but leaves scripting on, so `noscript` is still parsed as text.
 * Turning JavaScript off would not.
 */
const NO_PAGE_SCRIPTS = "default-src 'none'; style-src 'unsafe-inline'";

test("real pages", NEEDS_CORPUS, async (t) => {
  const server = await Server.start(t, { from: path.join(CORPUS, "pages") });
  server.write("site.html", fs.readFileSync(path.join(CORPUS, "site/index.html")));
  const page = await (await newContext(t)).newPage();
  const names = fs.readdirSync(server.project).filter((name) => name.endsWith(".html"));
  assert.ok(names.length > 1);

  let checked = 0;
  for (const name of names) {
    await t.test(`${name}: each selector finds its own element alone`, async () => {
      const { version_id } = await server.call("preview_html", { file_path: name, watch: false });
      const matches = await everyElement(server, version_id);
      const url = `${server.origin}/bare.html`;
      const body = fs.readFileSync(path.join(server.project, name));
      const headers = { "content-type": "text/html", "content-security-policy": NO_PAGE_SCRIPTS };
      await page.route(url, (route) => route.fulfill({ body, headers }), { times: 1 });
      await page.goto(url);

      // Both sides list every element in document order, so an index names one without a selector.
      const tags = await page.evaluate(() =>
        [...document.getElementsByTagName("*")].map((element) => element.localName.toLowerCase()),
      );
      assert.deepEqual(
        matches.map(({ tag }) => tag.toLowerCase()),
        tags,
      );
      const stride = Math.max(1, Math.floor(matches.length / SAMPLE));
      const sample = matches
        .map(({ selector }, index) => ({ selector, index }))
        .filter(({ index }) => index % stride === 0);
      const wrong = await page.evaluate((sample) => {
        const elements = [...document.getElementsByTagName("*")];
        return sample.filter(({ selector, index }) => {
          const found = document.querySelectorAll(selector);
          return found.length !== 1 || found[0] !== elements[index];
        });
      }, sample);
      assert.deepEqual(wrong, []);
      checked += sample.length;
    });
  }
  t.diagnostic(`${checked} selectors on ${names.length} pages`);
});

async function everyElement(server, version_id) {
  const matches = [];
  let cursor;
  do {
    const found = await server.call("find_elements", {
      version_id,
      css: "*",
      limit: 10_000,
      cursor,
    });
    matches.push(...found.matches);
    cursor = found.next_cursor;
  } while (cursor);
  return matches;
}
