// Undo beside an agent, the clipboard, flows and files: none of them loses or changes work.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { Canvas, PHONE, SAMPLE, shifted, TWO_FRAMES } from "./support/canvas.js";

after(closeBrowser);

const PAY = { frameId: "frame-1", elementId: "block-2" };
const flowTo = (toFrameId, intent) => ({
  type: "addFlow",
  fromFrameId: "frame-1",
  elementId: "block-2",
  toFrameId,
  intent,
});
const names = ({ frames }) => frames.map(({ name }) => name);

test("steps on the canvas", async (t) => {
  const canvas = await Canvas.open(t);
  const { page, details, notice } = canvas;
  const { keyboard } = page;
  const each = (name, steps) => t.test(name, () => canvas.anew().then(steps));
  const inNotice = (name) => notice.getByRole("button", { name }).click();

  await each("a notice names who did what, and its Undo takes back just that", async () => {
    await canvas.apply({ type: "addFrame", name: "First" });
    await notice.getByText("Agent · Added 1 frame").waitFor();
    // The notice is still that of the first when the person presses it.
    const undo = await notice.getByRole("button", { name: "Undo" }).elementHandle();
    await canvas.apply({ type: "addFrame", name: "Second" });
    await undo.evaluate((it) => it.click());
    await canvas.until((sketch) => assert.deepEqual(names(sketch), ["Cart", "Done", "Second"]));
    await notice.getByText("Undid: added 1 frame").waitFor();
    await inNotice("Redo");
    await notice.getByText("Redid: added 1 frame").waitFor();

    await canvas.step("napkin_undo");
    await notice.getByText("Agent · Undid: added 1 frame").waitFor();
    await inNotice("Redo");
    await canvas.until((sketch) => assert.deepEqual(names(sketch).slice(2), ["First", "Second"]));
    await keyboard.press("ControlOrMeta+z");
    await canvas.tool("napkin_apply_operations", { operations: [{ type: "addFrame" }] });
    const { versions } = await canvas.call("get_version_history");
    assert.deepEqual(
      new Set(versions.map(({ author }) => author.name)),
      new Set(["Agent", "Reviewer", "Reviewer’s agent"]),
    );
  });

  await each("a newcomer's undo says what it took back", async () => {
    await keyboard.press("ControlOrMeta+z");
    await notice.getByText("Undid someone else’s step: added 2 frames and 2 blocks").waitFor();
  });

  await each("an undone move does not hold up the undo of a note", async () => {
    await canvas.apply({ type: "moveElement", ...PAY, x: 16, y: 200, toFrameId: "frame-4" });
    await notice.getByText("Changed 1 block").waitFor();
    await canvas.click(await canvas.at("block-2"));
    for (const key of ["n", "H", "m", "Enter"]) await keyboard.press(key);
    await canvas.until(({ notes }) => assert.equal(notes[0].note, "Hm"));
    await canvas.step("napkin_undo");
    await keyboard.press("ControlOrMeta+z");
    await canvas.until(({ notes }) => assert.deepEqual(notes, []));
    await canvas.apply({ type: "moveElement", ...PAY, x: 8, y: 96 });
    await keyboard.press("ControlOrMeta+Shift+z");
    await canvas.until(({ notes: [{ frameId, bounds }] }) =>
      assert.deepEqual([frameId, bounds.x, bounds.y], ["frame-1", 8, 96]),
    );
  });

  await each("what is cut and pasted keeps its flows and its place", async () => {
    await canvas.apply(flowTo("frame-4", "Paid"));
    const flows = (sketch) => sketch.flows.map((it) => [it.elementId, it.toFrameId, it.intent]);
    const cutAndPaste = async () => {
      await keyboard.press("ControlOrMeta+x");
      await canvas.until((sketch) => assert.deepEqual(flows(sketch), []));
      await keyboard.press("ControlOrMeta+v");
      await canvas.until((sketch) => {
        assert.deepEqual(flows(sketch), [["block-2", "frame-6", "Paid"]]);
        assert.equal(sketch.frames[1].x, 400);
      });
    };
    await canvas.button("Pay → Done").waitFor();
    await canvas.button("Done").click();
    await cutAndPaste();
    // A second copy is one more frame, and the button still leads to the first.
    await keyboard.press("ControlOrMeta+v");
    await canvas.until(({ frames, flows }) =>
      assert.deepEqual([frames.length, flows.length], [3, 1]),
    );
    await keyboard.press("Escape");
    await canvas.button("Pay → Done").click();
    await cutAndPaste();

    // In another sketch, `frame-6` is some other frame.
    await canvas.button("Cart").click();
    await canvas.button("Pay Button").click();
    await keyboard.press("ControlOrMeta+c");
    await canvas.anew([...TWO_FRAMES, { type: "addFrame" }, { type: "addFrame" }]);
    await keyboard.press("ControlOrMeta+v");
    await canvas.until(({ blocks, flows }) => assert.deepEqual([blocks.length, flows], [3, []]));
  });

  await each("Details and the prototype both have every flow of a block", async () => {
    const failed = { type: "addFrame", name: "Failed", x: 0, y: 480 };
    await canvas.apply(failed, flowTo("frame-4", "Paid"), flowTo("$0", "Declined"));
    await canvas.click(await canvas.at("block-2", 0.2));
    assert.equal(await details.getByLabel("Or to").inputValue(), "frame-5");
    assert.equal(await details.getByLabel("Leads to").inputValue(), "frame-4");
    await canvas.button("Prototype").click();
    for (const [intent, name] of [
      ["Paid", "Done"],
      ["Declined", "Failed"],
    ]) {
      await canvas.button("Pay, to Done or Failed").click();
      await canvas.button(`${intent} → ${name}`).click();
      await page.getByRole("heading", { name }).waitFor();
      await canvas.button("Back").click();
    }
  });

  await each("each of a block's notes has a pin that can be picked", async () => {
    const bounds = { x: 40, y: 40, width: 160, height: 48 };
    await canvas.apply(
      ...["One", "Two"].map((note) => ({ type: "addNote", ...PAY, bounds, note })),
    );
    const corner = await canvas.at("note-5", 1, 0);
    for (const [note, inset] of Object.entries({ One: 0, Two: -24 })) {
      await canvas.click(shifted(corner, inset, 0));
      assert.equal(await details.getByRole("textbox", { name: "Note" }).inputValue(), note);
    }
  });

  await each("a deleted id stays unused in its sketch, whose file stays of version 1", async () => {
    await canvas.button("Done").click();
    await keyboard.press("Delete");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      canvas.menu("Save to File"),
    ]);
    const napkin = fs.readFileSync(await download.path(), "utf8");
    assert.equal(JSON.parse(napkin).version, 1);
    await canvas.step("import_sketch", { napkin });
    assert.equal((await canvas.apply({ type: "addFrame" })).results[0].id, "frame-5");
  });

  await each("a file opens in UTF-16, and from a chat's code fence", async () => {
    const text = SAMPLE.replace("Pay now", "Café 語");
    const choose = (buffer) =>
      page.locator("input[type=file]").setInputFiles({ name: "a.napkin", mimeType: "", buffer });
    await choose(Buffer.from(text, "latin1"));
    await notice.getByText("not UTF-8").waitFor();
    await choose(Buffer.from(`\ufeff${text}`, "utf16le"));
    await notice.getByText("Opened a.napkin.").waitFor();
    await canvas.drawing.getByText("Café 語").waitFor();

    await page.evaluate((pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }, `Here it is:\n\`\`\`json\n${SAMPLE}\`\`\``);
    await inNotice("Open it");
    await canvas.drawing.getByText("Pay now").waitFor();
  });

  await each("a resize leaves alone what someone else changes during it", async () => {
    const other = await canvas.join(t);
    await other.click(await other.at("block-2"));
    await canvas.click(await canvas.at("block-2"));
    const edge = await canvas.at("block-2", 1);
    await canvas.hold(edge, shifted(edge, 40, 0));
    await other.details.getByLabel("Y", { exact: true }).fill("96");
    await other.page.keyboard.press("Enter");
    await notice.getByText("Changed 1 block").waitFor();
    await page.mouse.up();
    await canvas.until(({ blocks }) => assert.deepEqual([blocks[0].width, blocks[0].y], [184, 96]));
  });
});

test("on a phone, every control is 44 px each way and none is cut off", async (t) => {
  const browser = { ...PHONE, viewport: { width: 320, height: 640 } };
  const canvas = await Canvas.open(t, { operations: TWO_FRAMES, browser });
  const faults = [];
  const measure = async () => {
    const controls = canvas.page.locator(
      "button, a, select, textarea, input:not([type=checkbox]), label.tick",
    );
    const boxes = await controls
      .filter({ visible: true })
      .evaluateAll((all) =>
        all.map((it) => [it.ariaLabel ?? it.textContent, it.getBoundingClientRect().toJSON()]),
      );
    assert.ok(boxes.length > 10);
    const isFaulty = ({ width, height, left, right }) =>
      Math.min(width, height) < 43.9 || left < 0 || right > 320;
    faults.push(...boxes.filter(([, box]) => isFaulty(box)).map(([name]) => name));
  };
  await canvas.button("Blocks").click();
  await measure();
  await canvas.button("Details").click();
  await canvas.button("Cart").click();
  await measure();
  await canvas.button("Pay Button").click();
  await canvas.apply({ type: "addFrame" });
  await canvas.notice.getByText("Added 1 frame").waitFor();
  await measure();
  await canvas.page.getByRole("application").press("ControlOrMeta+a");
  await canvas.button("More").click();
  await measure();
  assert.deepEqual(faults, []);
});
