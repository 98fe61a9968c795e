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

const QUICK =
  /^(email-cerberus-hybrid|rtl-persian-docs|omitted-tags|landing-tailwind|slides-impress)/;
const CLICKS = FULL ? 6 : 3;

/** Every element's tag and box, with lazy images settled and animations stopped. */
async function measure() {
  for (const image of document.images) image.loading = "eager";
  await Promise.allSettled([...document.images].map((image) => image.decode()));
  for (const animation of document.getAnimations()) animation.cancel();
  return [...document.getElementsByTagName("*")].map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return `${element.localName} ${x} ${y} ${width} ${height}`;
  });
}

/**
 * A point on one of the page's elements, `share` of the way through them, with its stamp.
 * Null if the first hundred from there are all covered.
 */
function aim(share) {
  const stamped = [...document.querySelectorAll("body [data-agentic-node]")];
  const start = Math.floor(share * stamped.length);
  const isShown = (element) => element.checkVisibility() && !element.closest("svg");
  for (const element of [...stamped.slice(start), ...stamped].filter(isShown).slice(0, 100)) {
    const node = Number(element.dataset.agenticNode);
    if (
      element.firstElementChild ||
      stamped.filter((each) => each.dataset.agenticNode === `${node}`).length > 1
    )
      continue;
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const [line] = element.getClientRects();
    if (!line || line.width < 4 || line.height < 4) continue;
    const [x, y] = [line.x + line.width / 2, line.y + line.height / 2];
    if (document.elementFromPoint(x, y) === element) return { x, y, node, tag: element.localName };
  }
  return null;
}

test(
  "the overlay changes no element's box, and a click's note names what was clicked",
  NEEDS_CORPUS,
  async (t) => {
    const server = await Server.start(t, { from: path.join(CORPUS, "pages") });
    const context = await newContext(t);
    const studio = new Studio(server, await context.newPage());
    const bare = await context.newPage();
    const names = fs.readdirSync(server.project).filter((name) => name.endsWith(".html"));

    let clicked = 0;
    for (const name of names.filter((each) => FULL || QUICK.test(each))) {
      await t.test(name, async () => {
        await studio.visit(await server.call("preview_html", { file_path: name, watch: false }));
        await studio.comment();
        await studio.inPage(
          () =>
            document.readyState === "complete" ||
            new Promise((done) => addEventListener("load", () => done())),
        );
        const { width, height, ...corner } = await studio.frameElement.boundingBox();

        const url = await studio.frameElement.getAttribute("src");
        const body = fs.readFileSync(path.join(server.project, name));
        await bare.route(url, (route) => route.fulfill({ body, contentType: "text/html" }));
        await bare.setViewportSize({ width, height });
        await bare.goto(url);
        assert.equal(await bare.locator("[data-agentic-node]").count(), 0);
        assert.deepEqual(await studio.inPage(measure), await bare.evaluate(measure));

        for (let index = 0; index < CLICKS; index++) {
          const { x, y, node, tag } = await studio.inPage(aim, (index + 0.5) / CLICKS);
          await studio.painted();
          await studio.page.mouse.click(corner.x + x, corner.y + y);
          await studio.typing();
          await studio.page.keyboard.insertText("This one");
          const { id, anchor_element: anchor } = await studio.send();
          assert.deepEqual([anchor.node, anchor.nodePreview.tag], [node, tag], anchor.selector);
          // Its pin could lie on the next element.
          await server.call("drop_annotation", { annotation_id: id });
          await studio.page.locator(".pin:visible").waitFor({ state: "detached" });
          clicked++;
        }
      });
    }
    t.diagnostic(`${clicked} clicks`);
  },
);
