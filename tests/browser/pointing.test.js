// The ways to say which part of the page is meant.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { PICTURE } from "./support/scenes.js";
import { outlines, pinned, Studio, shows } from "./support/studio.js";

after(closeBrowser);

test("the breadcrumb and keys reach a parent or child, and shift-click adds parts", async (t) => {
  const studio = await Studio.open(t);
  const { keyboard } = studio.page;
  const chosen = studio.page.locator(".outline.chosen");
  await studio.pick("#mint p");
  await keyboard.type("Same ");
  await keyboard.press("Alt+ArrowUp");
  await outlines(chosen, studio.frame.locator("#mint"));
  await studio.box.getByRole("button", { name: "Block" }).click();
  await outlines(chosen, studio.frame.locator(".cards"));
  for (const selector of ["#mint", "#mint p"]) {
    await keyboard.press("Alt+ArrowDown");
    await outlines(chosen, studio.frame.locator(selector));
  }

  await keyboard.down("Shift");
  for (const [selector, parts] of [
    [".brand", 2],
    ["nav a >> nth=0", 3],
    [".brand", 2],
  ]) {
    await studio.click(selector);
    await shows(studio.box, `${parts} parts`);
  }
  await keyboard.up("Shift");
  await studio.typing();
  await keyboard.type("size");
  const { comment, anchor_element, more_anchors } = await studio.send();
  assert.equal(comment, "Same size");
  assert.equal(anchor_element.selector, "#mint > p:nth-of-type(1)");
  assert.deepEqual(
    more_anchors.map(({ quote }) => quote.exact),
    ["Herbs"],
  );
});

test("dragging over words quotes that occurrence, and its highlight follows them", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><style>body { margin: 60px; user-select: none }</style>
      <p id=words>Buy one,\n   get one free</p><p id=made style="margin-top: 220px"></p>
      <script>made.append("Written by a script")</script>`,
  });
  await studio.select("#words", "one", 1);
  await studio.page.keyboard.type("Two");
  const { kind, anchor_element } = await studio.send();
  assert.equal(kind, "text");
  assert.deepEqual(anchor_element.quote, {
    exact: "one",
    prefix: "Buy one, get ",
    suffix: " free",
  });
  await studio.patch({ selector: "#words", action: "prepend", content: "Today only! " });
  await shows(studio.frame.locator("#words"), "Today");
  await outlines(studio.page.locator(".words"), await studio.wordsBox("#words", "one", 1));

  await studio.select("#made", "script");
  await studio.page.keyboard.type("Who?");
  const made = await studio.send();
  assert.deepEqual([made.comment, made.script_made], ["“script”\nWho?", true]);
});

test("ink and boxes name what is under them, most specific first, and move with it", async (t) => {
  const studio = await Studio.open(t);
  const { page, frame } = studio;
  await studio.inPage(() => scrollTo(0, 400));
  await studio.comment("Draw");
  await studio.circle("#mint button");
  const card = await frame.locator("#mint").boundingBox();
  await studio.drag([20, 60, 100].map((along) => ({ x: card.x + along, y: card.y + 50 })));
  await eventually(async () =>
    assert.match(await page.locator(".ink path").getAttribute("d"), /M.*M/),
  );
  await page.keyboard.type("Too plain");
  const inked = await studio.send();
  assert.deepEqual([inked.kind, inked.ink.length], ["region", 2]);
  assert.equal(inked.anchor_element.selector, "#mint > button:nth-of-type(1)");
  const tags = inked.hit_elements.map(({ tag }) => tag);
  assert.ok(tags.indexOf("button") < tags.indexOf("article") && tags.includes("button"), `${tags}`);

  // Ink is drawn anew whenever anything moves, which can fall between finding and measuring it.
  const inkTop = async () => (await page.locator(".ink path").boundingBox()).y;
  const before = await eventually(inkTop);
  await studio.patch({ selector: "#mint", action: "modify_style", content: "translate: 0 30px" });
  await eventually(async () => assert.equal(Math.round((await inkTop()) - before), 30));

  await studio.comment("Box");
  const { x, y, width, height } = await frame.locator("#basil").boundingBox();
  await studio.drag([
    { x: x - 6, y: y - 6 },
    { x: x + 50, y: y + 50 },
    { x: x + width + 6, y: y + height + 6 },
  ]);
  await page.keyboard.type("Drop this one");
  const boxed = await studio.send();
  assert.deepEqual([boxed.anchor_element.selector, boxed.ink], ["#basil", []]);
  const top = await frame
    .locator("#basil")
    .evaluate((card) => card.getBoundingClientRect().y + scrollY);
  assert.ok(
    Math.abs(boxed.region.y - (top - 6)) < 1.5 && Math.abs(boxed.region.width - width - 12) < 1.5,
  );
});

test("a note on the whole page takes attached and pasted images, which survive a reload", async (t) => {
  const studio = await Studio.open(t);
  const { page, server } = studio;
  await studio.button("Note on the whole page").click();
  await page.keyboard.type("Use these colours");
  const attach = async (file) => {
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser"),
      studio.button("Attach an image").click(),
    ]);
    await chooser.setFiles(file);
  };
  await attach({ name: "notes.png", mimeType: "image/png", buffer: Buffer.from("words") });
  await shows(studio.box, "isn’t a PNG");
  await attach(PICTURE);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(8, 8);
    canvas.getContext("2d").fillRect(0, 0, 8, 8);
    await navigator.clipboard.write([
      new ClipboardItem({ "image/png": await canvas.convertToBlob() }),
    ]);
  });
  await studio.field.press("Control+v");
  await studio.box.getByRole("img").nth(1).waitFor();

  await page.reload();
  await studio.typing();
  const { kind, comment, attachments } = await studio.send();
  assert.deepEqual([kind, comment, attachments.length], ["page", "Use these colours", 2]);
  const image = await server.call("get_image", { image_id: attachments[0].image_id });
  assert.equal(image.content_base64, PICTURE.buffer.toString("base64"));
  await studio.cards.getByAltText("swatch.png").click();
  await page.getByRole("dialog", { name: "Image" }).waitFor();
});

test("a note remembers its width, and a wide page is scaled to a narrow window", async (t) => {
  const studio = await Studio.open(t);
  const width = (expected) =>
    eventually(async () => assert.equal(await studio.inPage(() => innerWidth), expected));
  await studio.button("Tablet width").click();
  await width(768);
  await studio.button("Phone width").click();
  await width(390);
  assert.equal((await studio.sendNote(".cta", "Too small")).viewport.width, 390);

  await studio.page.setViewportSize({ width: 1000, height: 700 });
  await studio.button("Desktop width").click();
  await width(1280);
  const [frame, lead] = [
    await studio.frameElement.boundingBox(),
    await studio.inPage(() => document.querySelector(".lead").getBoundingClientRect().toJSON()),
  ];
  const scale = frame.width / 1280;
  const box = {
    x: frame.x + lead.x * scale,
    y: frame.y + lead.y * scale,
    width: lead.width * scale,
    height: lead.height * scale,
  };
  await studio.painted();
  await studio.page.mouse.move(box.x + 20, box.y + 10);
  await outlines(studio.page.locator(".outline.hover"), box);

  await studio.cards.getByText("Too small").click();
  await width(390);
  await pinned(studio.pin(1), studio.frame.locator(".cta"));
});

test("fixed, transformed and scrolled content takes notes, and pins stay on it", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><body style="height: 3000px; margin: 80px">
      <p id=fixed style="position: fixed; top: 40px; right: 60px">Fixed</p>
      <div style="transform: translate(90px, 330px) scale(1.4); width: 200px"><p id=moved>Moved</p></div>
      <div style="height: 90px; width: 200px; overflow: auto"><p id=deep style="margin: 400px 30px">Deep</p></div>`,
  });
  const selectors = ["#fixed", "#moved", "#deep"];
  for (const selector of selectors) {
    assert.equal((await studio.sendNote(selector, "x")).anchor_element.selector, selector);
  }
  await studio.inPage(() => scrollTo(0, 60));
  for (const [index, selector] of selectors.entries()) {
    await pinned(studio.pin(index + 1), studio.frame.locator(selector));
  }
});
