// Sketches on their way in and out: files, the relay, capture, and the page that they become.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { serve } from "../fixtures/shop/shop.js";
import { closeBrowser } from "./support/browser.js";
import { Canvas, SAMPLE, SAMPLE_FILE } from "./support/canvas.js";
import { CORPUS, NEEDS_CORPUS } from "./support/corpus.js";

after(closeBrowser);

async function saved(canvas, item) {
  const [download] = await Promise.all([canvas.page.waitForEvent("download"), canvas.menu(item)]);
  return fs.readFileSync(await download.path());
}

test("a sketch starts on the home page, and goes all the way to a patched page", async (t) => {
  const canvas = await Canvas.open(t);
  const { page, server } = canvas;
  await page.goto(server.origin);
  await page.getByRole("button", { name: /^Untitled sketch Sketch/ }).waitFor();
  await canvas.button("New sketch").click();
  await page.getByRole("application").waitFor();
  const chooser = page.locator("input[type=file]");
  await chooser.setInputFiles(SAMPLE_FILE);
  await canvas.drawing.getByText("Pay now").waitFor();
  await chooser.setInputFiles({
    name: "cut.napkin",
    mimeType: "text/plain",
    buffer: Buffer.from(SAMPLE.slice(0, 900)),
  });
  await canvas.notice.getByText("cut short").waitFor();
  await canvas.button("Untitled sketch").click();
  await page.getByRole("textbox", { name: "Name" }).fill("Plant shop");
  await canvas.button("Save").click();
  await canvas.button("Plant shop").waitFor();

  assert.equal(String(await saved(canvas, "Save to File")), SAMPLE);
  assert.equal(String((await saved(canvas, "Export as PNG")).subarray(1, 4)), "PNG");
  assert.match(String(await saved(canvas, "Export a Markdown brief")), /## Checkout/);
  // The canvas and the server draw from one kit, and must break lines alike.
  const exported = String(await saved(canvas, "Export as SVG"));
  const [ours, theirs] = await page.evaluate((svg) => {
    const lines = (root) =>
      [...root.querySelectorAll("text")].map(
        (it) =>
          `${it.textContent} ${["x", "y"].map((axis) => Math.round(it.getAttribute(axis) * 10))}`,
      );
    return [
      document.querySelector(".still"),
      new DOMParser().parseFromString(svg, "image/svg+xml"),
    ].map(lines);
  }, exported);
  assert.ok(ours.length > 50);
  assert.deepEqual(
    ours.filter((line) => !theirs.includes(line)),
    [],
  );

  await canvas.menu("Send by relay link");
  await page.getByLabel("What changed").fill("Added checkout");
  await canvas.button("Make a link").click();
  const link = await page.getByLabel("It works until").inputValue();
  await canvas.button("Close").click();
  const other = await Canvas.visit(t, server, canvas.sketch);
  await other.menu("Open from a relay link");
  await other.page.getByLabel("The link").fill(link);
  await other.button("Look").click();
  await other.page.getByText("Added checkout").waitFor();
  await other.button("Open").click();
  await other.drawing.getByText("Pay now").waitFor();

  await canvas.button("Make it a page").click();
  await canvas.button("Make it").click();
  await page.getByRole("link", { name: "Open the review" }).click();
  await page.locator("note-card").getByText("Make this shorter and warmer.").waitFor();
  // The agent last used the sketch, and has not been told the page's id.
  await canvas.call("napkin_describe");
  const { session_id, version_id, annotations } = await server.call("wait_for_submission", {});
  assert.equal(session_id, new URL(page.url()).pathname.split("/")[2]);
  const [{ id: annotation_id, anchor_element }] = annotations;
  const patches = [
    {
      selector: anchor_element.selector,
      action: "set_text",
      content: "Grow dinner",
      annotation_id,
    },
  ];
  await server.call("apply_patch", { version_id, patches });
  const frame = page.locator("page-view iframe:not([inert])").contentFrame();
  await frame.getByRole("heading", { name: "Grow dinner", level: 1 }).waitFor();
});

test("a URL is captured behind a frame, and traced into blocks", async (t) => {
  const html = `<!doctype html><title>Herbs</title><h1>Fresh <em>herbs</em></h1><p hidden>Unseen</p>
    <div style="border: 1px solid; padding: 8px; width: 300px"><input placeholder="Email"> <button>Join</button></div>`;
  const site = await serve(t, () => [200, html]);
  const flags = ["--capture-allow", new URL(site.url).host];
  const canvas = await Canvas.open(t, { renders: true, flags });
  await canvas.button("Trace a page").click();
  await canvas.page.getByLabel("The address").fill(`${site.url}?secret=1`);
  await canvas.button("Capture").click();
  await canvas.button("Trace").click();
  await canvas.until(({ frames: [{ name, backdrop }], blocks }) => {
    assert.deepEqual(
      [name, backdrop.hidden, backdrop.source.includes("secret")],
      ["Herbs", true, false],
    );
    const traced = blocks.map(({ blockType, label }) => `${blockType} ${label}`);
    assert.deepEqual(traced, ["heading Fresh herbs", "card ", "input Email", "button Join"]);
  });
  await canvas.button("Undo").click();
  const picture = await canvas.drawing.locator("image").getAttribute("href");
  assert.equal(
    (await canvas.page.request.get(canvas.server.origin + picture)).headers()["content-type"],
    "image/png",
  );
  const { content_base64 } = await canvas.call("export_sketch", { format: "png" });
  assert.equal(Buffer.from(content_base64, "base64").readUInt32BE(16), 1280 + 2 * 48);
});

test(
  "a real site's review is traced with its headings, pictures and links",
  NEEDS_CORPUS,
  async (t) => {
    const canvas = await Canvas.open(t, { from: path.join(CORPUS, "site"), renders: true });
    const { version_id } = await canvas.server.call("preview_html", { file_path: "index.html" });
    await canvas.menu("Capture a page");
    await canvas.page.getByLabel("Or one of your pages").selectOption("index.html");
    await canvas.page.getByLabel("Trace it").check();
    await canvas.button("Capture").click();
    const { matches } = await canvas.server.call("find_elements", { version_id, css: "h1" });
    await canvas.until(({ blocks }) => {
      const labels = (type) =>
        blocks.filter(({ blockType }) => blockType === type).map(({ label }) => label);
      assert.ok(labels("heading").includes(matches[0].text), matches[0].text);
      for (const type of ["image", "link", "button", "text"])
        assert.ok(labels(type).length > 2, type);
    });
  },
);
