// Agents on a live sketch: through native WebMCP in the tab, and from the server's side.

import assert from "node:assert/strict";
import { once } from "node:events";
import http2 from "node:http2";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { Canvas, shifted, TWO_FRAMES } from "./support/canvas.js";
import { eventually } from "./support/eventually.js";

after(closeBrowser);

const MID_GESTURE = "User is mid-gesture — retry in a moment.";
const ADD_FRAME = { operations: [{ type: "addFrame" }] };

/** Sends a batch over gRPC. The request is two short strings, so it is encoded here. */
async function applyOverGrpc({ server, sketch }, operations) {
  const field = (number, text) => {
    const { length } = Buffer.from(text);
    return [(number << 3) | 2, (length & 0x7f) | 0x80, length >> 7, ...Buffer.from(text)];
  };
  const message = [...field(1, sketch.session_id), ...field(2, JSON.stringify(operations))];
  const client = http2.connect(server.origin);
  const call = client.request({
    ":method": "POST",
    ":path": "/agentic_html.v1.AgenticHtmlService/NapkinApplyOperations",
    "content-type": "application/grpc",
  });
  call.end(Buffer.from([0, 0, 0, message.length >> 8, message.length & 0xff, ...message]));
  const reply = Buffer.concat(await call.toArray());
  client.close();
  await once(client, "close");
  // Field 1, `ok`, comes first when it is true.
  return reply[5] === 0x08 && reply[6] === 1;
}

test("native WebMCP finds both tools, draws a batch, and one key undoes it", async (t) => {
  const canvas = await Canvas.open(t);
  const { page } = canvas;
  const tools = await page.evaluate(async () =>
    (await document.modelContext.getTools()).map(({ name, inputSchema }) => [name, inputSchema]),
  );
  assert.deepEqual(tools.map(([name]) => name).sort(), [
    "napkin_apply_operations",
    "napkin_describe",
  ]);
  assert.match(JSON.stringify(tools), /deleteCanvasItem/);
  const hints = await page.evaluate(async () =>
    (await document.modelContext.getTools()).map((it) => it.annotations.untrustedContentHint),
  );
  assert.deepEqual(hints, [true, true]);
  const guide = await page.request.get(
    await page.locator("link[rel=help]").evaluate((it) => it.href),
  );
  assert.match(await guide.text(), /napkin_describe/);

  const box = (x, y, width, height) => ({ x, y, width, height });
  const operations = [
    { type: "addFrame", name: "Example", ...box(0, 0, 600, 400), frameType: "custom" },
    {
      type: "addElement",
      frameId: "$0",
      blockType: "button",
      label: "Continue",
      ...box(40, 40, 160, 48),
    },
  ];
  const { ok, results, description } = await canvas.tool("napkin_apply_operations", { operations });
  const [frameId, blockId] = results.map(({ id }) => id);
  assert.deepEqual([ok, description.frames[0].elements[0].id], [true, blockId]);
  assert.ok(await canvas.drawing.getByText("Continue").isVisible());

  await canvas.click(await canvas.at(blockId));
  const selection = { frameId, elementIds: [blockId], ids: [blockId] };
  const studio = { mode: "edit", selection, midGesture: false };
  assert.deepEqual((await canvas.tool("napkin_describe", { frameId })).studio, studio);
  await eventually(async () =>
    assert.deepEqual((await canvas.call("napkin_describe")).studio, studio),
  );
  assert.equal((await canvas.tool("napkin_describe", { frameId: blockId })).ok, false);
  const refused = await canvas.tool("napkin_apply_operations", { operations: [operations[0], {}] });
  assert.deepEqual([refused.ok, refused.failedIndex], [false, 1]);
  const apply = (input) => canvas.tool("napkin_apply_operations", input);
  assert.equal((await apply({ operations: Array(101).fill(operations[0]) })).ok, false);
  assert.match((await apply({ operations, by_hand: true })).error, /no parameter `by_hand`/);

  await page.keyboard.press("ControlOrMeta+z");
  await canvas.drawing.getByText("Continue").waitFor({ state: "detached" });
  assert.deepEqual((await canvas.tool("napkin_describe")).description.frames, []);
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await canvas.drawing.getByText("Continue").waitFor();
});

test("a drag holds off every agent, until it ends or its tab goes away", async (t) => {
  const canvas = await Canvas.open(t, { operations: TWO_FRAMES });
  const holdOn = async (tab) => {
    const start = await tab.at("block-2");
    await tab.hold(start, shifted(start, 0, 64));
    assert.equal((await tab.tool("napkin_apply_operations", ADD_FRAME)).error, MID_GESTURE);
    await eventually(async () =>
      assert.equal((await tab.call("napkin_undo", { skip: 99 })).error, MID_GESTURE),
    );
  };
  await holdOn(canvas);
  assert.equal((await canvas.call("napkin_apply_operations", ADD_FRAME)).error, MID_GESTURE);
  assert.equal(await applyOverGrpc(canvas, ADD_FRAME.operations), false);
  assert.equal((await canvas.tool("napkin_describe")).ok, true);
  await canvas.page.mouse.up();
  await canvas.until(({ frames, blocks }) =>
    assert.deepEqual([frames.length, blocks[0].y], [2, 104]),
  );
  assert.equal(await applyOverGrpc(canvas, ADD_FRAME.operations), true);

  // Without a network it cannot even say that it is leaving.
  await holdOn(canvas);
  await canvas.page.context().setOffline(true);
  await canvas.page.close();
  await eventually(async () =>
    assert.ok((await canvas.call("napkin_apply_operations", ADD_FRAME)).ok),
  );
});

test("two tabs and a gRPC agent end with the same sketch, and undo spares the others", async (t) => {
  const ann = await Canvas.open(t, { operations: TWO_FRAMES });
  const bob = await ann.join(t);
  const dragDown = async (tab, id, by) =>
    tab.drag(await tab.at(id), shifted(await tab.at(id), 0, by));
  const label = {
    type: "updateElement",
    frameId: "frame-1",
    elementId: "block-2",
    patch: { label: "Buy" },
  };
  await Promise.all([
    dragDown(ann, "block-2", 64),
    dragDown(bob, "block-3", -52),
    eventually(async () => assert.ok(await applyOverGrpc(ann, [label]))),
  ]);
  const seen = ({ blocks }) => blocks.map(({ label, y }) => `${label} ${y}`).join();
  await ann.until((sketch) => assert.equal(seen(sketch), "Buy 104,Back 248"));
  const fresh = await ann.join(t);
  const drawn = (tab) => tab.drawing.innerHTML();
  await eventually(async () =>
    assert.deepEqual([await drawn(ann), await drawn(bob)], Array(2).fill(await drawn(fresh))),
  );

  await ann.page.keyboard.press("ControlOrMeta+z");
  await ann.until((sketch) => assert.equal(seen(sketch), "Buy 40,Back 248"));
  await ann.call("napkin_apply_operations", {
    operations: [{ type: "moveElement", frameId: "frame-1", elementId: "block-3", x: 0, y: 8 }],
  });
  await bob.notice.getByText("Changed 1 block").waitFor();
  await eventually(async () => {
    await bob.page.keyboard.press("ControlOrMeta+z");
    await bob.notice.getByText("would lose work").waitFor({ timeout: 2000 });
  });
  await ann.until((sketch) => assert.equal(seen(sketch), "Buy 40,Back 8"));

  // A tab catches up with what it missed while the server was down.
  await ann.server.kill();
  await ann.server.spawn();
  await ann.call("napkin_apply_operations", {
    operations: [{ ...label, patch: { label: "Order" } }],
  });
  await bob.drawing.getByText("Order").waitFor();
});

test("a drag, an Escape and a newcomer's undo each leave others' work within reach", async (t) => {
  const ann = await Canvas.open(t, { operations: TWO_FRAMES });
  const bob = await ann.join(t);
  const start = await ann.at("block-2");
  await bob.click(await bob.at("block-2"));
  await ann.hold(start, shifted(start, 0, 64));
  await bob.page.getByLabel("Width").fill("200");
  await bob.page.keyboard.press("Enter");

  await eventually(async () =>
    assert.equal(await ann.page.getByLabel("Width").inputValue(), "200"),
  );
  await ann.page.mouse.up();
  await ann.until(({ blocks }) => assert.deepEqual([blocks[0].width, blocks[0].y], [200, 104]));

  const bounds = { x: 8, y: 200, width: 80, height: 40 };
  const [{ id: noteId }] = (await ann.apply({ type: "addNote", frameId: "frame-1", bounds }))
    .results;
  await ann.drawing.locator(".noted").waitFor();
  await ann.click(await ann.at(noteId, 1, 0), { clickCount: 2 });
  await ann.page.locator(".label-editor").waitFor();
  const filling = { operations: [{ type: "updateNote", noteId, patch: { note: "Larger" } }] };
  await eventually(async () => assert.ok((await ann.call("napkin_apply_operations", filling)).ok));
  await ann.notice.getByText("Changed 1 note").waitFor();
  await ann.page.keyboard.press("Escape");

  const newcomer = await ann.join(t);
  await newcomer.page.keyboard.press("ControlOrMeta+z");
  await ann.notice.getByText("Undid: changed 1 note").waitFor();
  await ann.notice.getByRole("button", { name: "Redo" }).click();
  await ann.until(({ notes }) => assert.equal(notes[0].note, "Larger"));
});
