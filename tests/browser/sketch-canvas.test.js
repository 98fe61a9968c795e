// Drawing by mouse, keyboard and touch.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { violations } from "./support/axe.js";
import { closeBrowser } from "./support/browser.js";
import { Canvas, PHONE, SAMPLE, shifted, TWO_FRAMES } from "./support/canvas.js";

after(closeBrowser);

const boxOf = ({ x, y, width, height }) => [x, y, width, height];

test("a mouse draws, snaps, resizes, labels, connects and copies", async (t) => {
  const canvas = await Canvas.open(t, { operations: TWO_FRAMES });
  const { keyboard } = canvas.page;
  const corner = await canvas.at("frame-1", 0, 0);
  const inCart = (x, y) => shifted(corner, x, y);

  await canvas.button("Image").click();
  await canvas.drag(inCart(17, 129), inCart(81, 233));
  await canvas.until(({ blocks }) => assert.deepEqual(boxOf(blocks[2]), [16, 128, 64, 104]));
  await canvas.details.getByRole("heading", { name: "Image" }).waitFor();
  await canvas.drag(inCart(80, 232), inCart(81, 265));
  await canvas.until(({ blocks }) => assert.deepEqual(boxOf(blocks[2]), [16, 128, 64, 136]));

  // Its left edge meets the other button's, which is off the grid.
  await canvas.drag(inCart(70, 60), inCart(133, 60));
  await canvas.until(({ blocks }) => assert.equal(blocks[0].x, 101));
  await canvas.click(inCart(140, 60), { clickCount: 2 });
  await keyboard.type("<b>Buy</b>");
  await keyboard.press("Enter");
  await canvas.drawing.getByText("<b>Buy</b>").waitFor();

  await keyboard.press("n");
  await canvas.page.getByPlaceholder("What should happen here?").fill("Show the total");
  await keyboard.press("Enter");
  await keyboard.press("a");
  await canvas.drag(inCart(140, 60), await canvas.at("frame-4"));
  await canvas.until(({ flows, notes }) =>
    assert.deepEqual(
      [flows[0].elementId, flows[0].toFrameId, notes[0].note],
      ["block-2", "frame-4", "Show the total"],
    ),
  );
  await canvas.details.getByRole("heading", { name: "Flow", exact: true }).waitFor();

  // A marquee takes two blocks, which move as one step with the note and the arrow.
  const arrow = () => canvas.drawing.locator("path.flow").getAttribute("d");
  const before = await arrow();
  await canvas.drag(inCart(8, 16), inCart(130, 160));
  await canvas.drag(inCart(140, 60), inCart(140, 76));
  const tops = ({ blocks, notes }) => [...blocks.map(({ y }) => y), notes[0].bounds.y];
  await canvas.until((sketch) => assert.deepEqual(tops(sketch), [56, 300, 144, 56]));
  assert.notEqual(await arrow(), before);
  await keyboard.press("ControlOrMeta+z");
  await canvas.until((sketch) => assert.deepEqual(tops(sketch), [40, 300, 128, 40]));

  await keyboard.press("ControlOrMeta+c");
  await canvas.click(await canvas.at("frame-4", 0.5, 0.9));
  await keyboard.press("ControlOrMeta+v");
  const counts = ({ frames, notes, flows }) => [
    ...frames.map((it) => it.elements.length),
    notes.length,
    flows.length,
  ];
  await canvas.until((sketch) => assert.deepEqual(counts(sketch), [3, 2, 2, 2]));
  await canvas.drag(await canvas.at("block-3"), shifted(await canvas.at("block-3"), 340, 0));
  await canvas.until((sketch) => assert.deepEqual(counts(sketch), [2, 3, 2, 2]));
  await canvas.click(inCart(300, 380));
  await keyboard.press("ControlOrMeta+d");
  await canvas.until((sketch) => assert.deepEqual(counts(sketch), [2, 3, 2, 3, 3]));
});

test("the keyboard alone adds, moves, resizes, connects, plays and deletes", async (t) => {
  const canvas = await Canvas.open(t, { operations: TWO_FRAMES });
  const { keyboard } = canvas.page;
  await canvas.button("Checkbox").press("Enter");
  await canvas.details.getByRole("heading", { name: "Checkbox" }).waitFor();
  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight"]) await keyboard.down(key);
  await keyboard.up("ArrowRight");
  await keyboard.press("Shift+Alt+ArrowDown");
  await canvas.until(({ blocks }) => assert.deepEqual(boxOf(blocks[2]), [27, 24, 160, 32]));
  await keyboard.press("ControlOrMeta+z");
  await keyboard.press("ControlOrMeta+z");
  await canvas.until(({ blocks }) => assert.deepEqual(boxOf(blocks[2]), [24, 24, 160, 24]));

  await canvas.details.getByLabel("Width").fill("200");
  await canvas.details.getByLabel("Leads to").focus();
  await canvas.details.getByLabel("Leads to").selectOption("Cart");
  await canvas.until(({ blocks, flows }) =>
    assert.deepEqual([blocks[2].width, flows.length], [200, 1]),
  );
  await canvas.button("Prototype").press("Enter");
  await canvas.button("Remember me, to Cart").press("Enter");
  const { studio } = await canvas.tool("napkin_describe");
  assert.deepEqual([studio.mode, studio.selection.frameId], ["prototype", "frame-1"]);
  await canvas.button("Back").press("Enter");
  await canvas.page.getByRole("heading", { name: "Done" }).waitFor();

  for (const key of ["Escape", "k", "Delete"]) await keyboard.press(key);
  await canvas.until(({ frames, flows }) =>
    assert.deepEqual([frames.length, flows.length], [1, 0]),
  );
});

test("a finger adds a block", async (t) => {
  const canvas = await Canvas.open(t, { operations: TWO_FRAMES.slice(0, 2), browser: PHONE });
  await canvas.button("Blocks").tap();
  await canvas.button("Heading").tap();
  await canvas.until(({ blocks }) => assert.equal(blocks[1].blockType, "heading"));
});

// Apart from the taps, since Chromium swallows a tap that follows a swipe closely.
test("fingers drag, pan and pinch", async (t) => {
  const canvas = await Canvas.open(t, { operations: TWO_FRAMES.slice(0, 2), browser: PHONE });
  const devtools = await canvas.page.context().newCDPSession(canvas.page);
  const swipe = async (...steps) => {
    for (const [index, touchPoints] of [...steps, []].entries()) {
      const type = index === 0 ? "touchStart" : touchPoints.length > 0 ? "touchMove" : "touchEnd";
      await devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
  };
  const block = await canvas.at("block-2");
  await swipe([block], [shifted(block, 0, 40)], [shifted(block, 0, 80)]);
  await canvas.until(({ blocks }) => assert.equal(blocks[0].y, 120));

  const [corner, ground] = [await canvas.at("frame-1", 0, 0), await canvas.at("frame-1", 0.5, 0.8)];
  await swipe([ground], [shifted(ground, 0, -30)], [shifted(ground, 0, -50)]);
  assert.equal(Math.round(corner.y - (await canvas.at("frame-1", 0, 0)).y), 50);
  const fingers = (gap) => [shifted(ground, -gap, 0), shifted(ground, gap, 0)];
  await swipe(fingers(100), fingers(75), fingers(50));
  assert.equal(await canvas.page.getByTitle("Actual size").textContent(), "50%");
});

for (const [name, browser] of Object.entries({
  "light, on a desk": {},
  "dark, on a phone": { ...PHONE, colorScheme: "dark" },
})) {
  test(`axe finds no violation on the canvas: ${name}`, async (t) => {
    const canvas = await Canvas.open(t, { browser });
    const found = [];
    const look = async (state) => found.push(...(await violations(canvas.page, state)));
    const openSheet = (sheet) => browser.hasTouch && canvas.button(sheet).click();
    await openSheet("Blocks");
    await look("empty");
    await canvas.call("import_sketch", { napkin: SAMPLE });
    await openSheet("Details");
    await canvas.button("Checkout").click();
    await look("a frame, and a notice");
    await canvas.details.getByRole("button", { name: "Pay now Button" }).click();
    await canvas.page.getByRole("application").press("Enter");
    await look("a label being typed");
    await canvas.menu("Send by relay link");
    await look("a dialog");
    await canvas.button("Close").click();
    await canvas.button("Prototype").click();
    await look("prototype");
    assert.deepEqual(found, []);
  });
}
