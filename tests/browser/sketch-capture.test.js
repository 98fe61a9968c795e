// Capture and Trace, on sites that are slow, broken or full of controls.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { after, test } from "node:test";
import { serve } from "../fixtures/shop/shop.js";
import { closeBrowser } from "./support/browser.js";
import { Canvas, shifted, TWO_FRAMES } from "./support/canvas.js";

after(closeBrowser);

function openBeside(t, url, more) {
  return Canvas.open(t, { renders: true, flags: ["--capture-allow", new URL(url).host], ...more });
}

async function startCapture(canvas, url) {
  await canvas.menu("Capture a page");
  await canvas.page.getByLabel("The address").fill(url);
  await canvas.button("Capture").click();
}

const blocksOf = ({ description }) => description.frames.flatMap(({ elements }) => elements);

test("a slow capture holds up no edit and can be cancelled, and an error page is a failure", async (t) => {
  // It leaves `/slow` for the test to answer.
  const site = http.createServer((request, reply) => {
    if (request.url === "/slow") return site.emit("slow", reply);
    reply.writeHead(Number(request.url.slice(1)) || 404, { "content-type": "text/html" });
    reply.end("<h1>Sorry</h1>");
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close().closeAllConnections());
  const url = `http://127.0.0.1:${site.address().port}`;
  const canvas = await openBeside(t, url, { operations: TWO_FRAMES });
  const startSlowly = async () =>
    (await Promise.all([once(site, "slow"), startCapture(canvas, `${url}/slow`)]))[0][0];

  const hungUp = once(await startSlowly(), "close");
  const from = await canvas.at("block-2");
  await canvas.drag(from, shifted(from, 0, 80));
  await canvas.until(({ blocks }) => assert.ok(blocks[0].y > 100));
  await canvas.button("Cancel").click();
  await canvas.notice.getByText("The capture was cancelled.").waitFor();
  await hungUp;

  for (const status of ["404 Not Found", "500 Internal Server Error"]) {
    await startCapture(canvas, `${url}/${status.slice(0, 3)}`);
    await canvas.notice.getByText(status).waitFor();
    await canvas.button("Try again").click();
    assert.match(await canvas.page.getByLabel("The address").inputValue(), /\/[45]0[04]$/);
    await canvas.button("Close").click();
  }
  await canvas.until(({ frames }) => assert.equal(frames.length, 2));

  await canvas.click(await canvas.at("block-3"));
  const reply = await startSlowly();
  await canvas.page.keyboard.press("ArrowRight");
  await canvas.until(({ blocks }) => assert.equal(blocks[1].x, 102));
  reply.writeHead(200, { "content-type": "text/html" }).end("<title>At last</title>");
  await canvas.button("Show it").waitFor();
  await canvas.details.getByRole("heading", { name: "Button" }).waitFor();
  await canvas.button("Show it").click();
  await canvas.details.getByRole("heading", { name: "Backdrop" }).waitFor();
  await canvas.until(({ frames }) => assert.equal(frames[2].name, "At last"));
});

test("tracing again doubles nothing, and keeps what a person has changed", async (t) => {
  const html = (last) => `<!doctype html><title>Herbs</title><h1>Herbs</h1>
    <div style="border: 1px solid; padding: 8px; width: 300px"><button>Join</button></div>${last}`;
  const site = await serve(t, ({ url }) => [200, html(url === "/" ? "<p>Old" : "<h2>New</h2>")]);
  const canvas = await openBeside(t, site.url);
  const first = await canvas.call("capture_page", { url: site.url, trace: true });
  const [{ id: frameId }] = first.results;
  const [heading, card, join] = blocksOf(first);
  await canvas.details.getByRole("button", { name: "Herbs" }).click();
  await canvas.button("Trace").click();
  await canvas.notice.getByText("Trace found nothing").waitFor();
  assert.deepEqual(blocksOf(await canvas.call("napkin_describe")), blocksOf(first));

  const patch = { label: "Our herbs", x: 400, y: 300 };
  const operations = [
    { type: "updateElement", frameId, elementId: heading.id, patch },
    { type: "deleteElement", frameId, elementId: card.id },
  ];
  await canvas.call("napkin_apply_operations", { operations });
  const again = { url: `${site.url}/new`, frame_id: frameId, trace: true };
  const blocks = blocksOf(await canvas.call("capture_page", again));
  assert.deepEqual(blocks[0], { ...heading, ...patch });
  // From back to front: the card that came back does not hide the button that it holds.
  assert.deepEqual(
    blocks.map(({ blockType, label }) => `${blockType} ${label}`),
    ["heading Our herbs", "card ", "heading New", "button Join"],
  );
  assert.equal(blocks[3].id, join.id);
});

test("Trace finds progress bars and checkboxes, and keeps each table cell whole", async (t) => {
  const sentence = "Water it twice a week, and keep it out of the midday sun in July and August";
  const html = `<!doctype html><style>
      .own input { position: absolute; opacity: 0 }
      .own span::before { content: ""; display: inline-block; width: 16px; height: 16px; border: 1px solid }
      .track { width: 300px; height: 6px; margin: 12px 0; background: #ddd }
    </style>
    <progress value="0.4"></progress>
    <div class="track" role="progressbar"></div>
    <div class="track"><div style="width: 30%; height: 100%; background: green"></div></div>
    <p><label><input type="checkbox" checked> Native</label>
    <p><input type="radio" id="beside"> <label for="beside">Beside</label>
    <p><label class="own"><input type="checkbox" checked><span> Drawn</span></label>
    <p><span role="switch" aria-checked="false">Spoken</span>
    <table style="width: 900px"><tr><th>Herb<th>Care<tr><td>Mint<td>Half shade, and plenty of water</table>
    <table style="width: 400px"><tr><td>Basil<td>${sentence}</table>
    <table><tr><td><input type="checkbox"><td>Chives<td><meter value="0.5"></meter></table>`;
  const site = await serve(t, () => [200, html]);
  const canvas = await openBeside(t, site.url);
  const blocks = blocksOf(await canvas.call("capture_page", { url: site.url, trace: true }));
  assert.deepEqual(
    blocks.map(({ blockType, label, active }) => `${blockType} ${label}${active ? " (on)" : ""}`),
    [
      ...["progress ", "progress ", "progress "],
      ...["checkbox Native (on)", "radio Beside", "checkbox Drawn (on)", "toggle Spoken"],
      "table Herb | Care\nMint | Half shade, and plenty of water",
      ...["text Basil", `text ${sentence}`],
      ...["checkbox ", "text Chives", "progress "],
    ],
  );
  await canvas.drawing.getByText("Half shade, and plenty of water").waitFor();
  assert.doesNotMatch(await canvas.drawing.textContent(), /…/);
});

test("Trace gives each link of a menu a block, and keeps a sentence with links whole", async (t) => {
  const link = (words) => `<a href="/${words}">${words}</a>`;
  const html = `<!doctype html><nav>${link("Home")} ${link("Herbs")}</nav>
    <p><small>${link("Terms")} | <!-- legal --> ${link("Privacy")}</small>
    <p>Grow ${link("mint")} or ${link("basil")}`;
  const site = await serve(t, () => [200, html]);
  const canvas = await openBeside(t, site.url);
  const blocks = blocksOf(await canvas.call("capture_page", { url: site.url, trace: true }));
  assert.deepEqual(
    blocks.map(({ blockType, label }) => `${blockType} ${label}`),
    ["link Home", "link Herbs", "link Terms", "link Privacy", "text Grow mint or basil"],
  );
});
