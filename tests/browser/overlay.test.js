// The stamps and the overlay on saved real pages.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { closeBrowser, newContext } from "./support/browser.js";
import { CORPUS, FULL, NEEDS_CORPUS } from "./support/corpus.js";
import { Server } from "./support/server.js";
import { Studio } from "./support/studio.js";

after(closeBrowser);

const QUICK = /^(email-cerberus-hybrid|rtl-persian-docs|omitted-tags|landing-tailwind)/;

/** Every element's tag and box, with animations stopped. */
function measure() {
  for (const animation of document.getAnimations()) animation.cancel();
  return [...document.getElementsByTagName("*")].map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return `${element.localName} ${x} ${y} ${width} ${height}`;
  });
}

test("the overlay adds no element and changes no element's box", NEEDS_CORPUS, async (t) => {
  const server = await Server.start(t, { from: path.join(CORPUS, "pages") });
  const context = await newContext(t);
  const studio = new Studio(server, await context.newPage());
  const bare = await context.newPage();
  const names = fs.readdirSync(server.project).filter((name) => name.endsWith(".html"));

  for (const name of names.filter((each) => FULL || QUICK.test(each))) {
    await t.test(name, async () => {
      await studio.visit(await server.call("preview_html", { file_path: name, watch: false }));
      await studio.comment();
      await studio.inPage(
        () =>
          document.readyState === "complete" ||
          new Promise((done) => addEventListener("load", () => done())),
      );
      const { width, height } = await studio.frameElement.boundingBox();

      const url = await studio.frameElement.getAttribute("src");
      const body = fs.readFileSync(path.join(server.project, name));
      await bare.route(url, (route) => route.fulfill({ body, contentType: "text/html" }));
      await bare.setViewportSize({ width, height });
      await bare.goto(url);
      assert.equal(await bare.locator("[data-agentic-node]").count(), 0);
      assert.deepEqual(await studio.inPage(measure), await bare.evaluate(measure));
    });
  }
});
