// Typed words reach the sketch, and keys reach what they were meant for.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { Canvas } from "./support/canvas.js";

after(closeBrowser);

const PAY = { frameId: "frame-1", elementId: "block-2" };
const labels = ({ blocks }) => blocks.map(({ label }) => label);
const notes = (sketch) => sketch.notes.map(({ elementId, note }) => [elementId, note]);

test("typing on the canvas", async (t) => {
  const canvas = await Canvas.open(t);
  const { page, server, details, notice } = canvas;
  const { keyboard } = page;
  const each = (name, steps) => t.test(name, () => canvas.anew().then(steps));
  const selectPay = async () => canvas.click(await canvas.at("block-2"));
  const inLabel = async () => {
    await selectPay();
    await details.getByLabel("Label").click();
    await keyboard.press("End");
  };
  const type = async (before, words, after) => {
    await keyboard.press(before);
    await keyboard.type(words);
    if (after) await keyboard.press(after);
  };
  /** Runs `steps` while the server seems not to have answered any batch yet. */
  const onSlowLine = async (steps) => {
    let answer;
    const answered = new Promise((resolve) => {
      answer = resolve;
    });
    await page.route("**/napkin_apply_operations", (it) => answered.then(() => it.continue()), {
      times: 1,
    });
    await steps();
    answer();
  };

  await each("a tool is in hand at once, while a note is still on its way", async () => {
    await selectPay();
    await onSlowLine(async () => {
      await type("n", "Larger", "Enter");
      await keyboard.press("a");
      await canvas.drag(await canvas.at("block-2"), await canvas.at("frame-4"));
    });
    await canvas.until((sketch) =>
      assert.deepEqual([notes(sketch), sketch.flows.length], [[["block-2", "Larger"]], 1]),
    );
  });

  await each("a double click may be as slow as the system allows", async () => {
    const { x, y } = await canvas.at("block-2");
    await page.mouse.click(x, y);
    await page.mouse.down({ clickCount: 2 });
    await page.waitForTimeout(500);
    await page.mouse.up({ clickCount: 2 });
    await keyboard.type("Buy\n");
    await canvas.until((sketch) => assert.equal(labels(sketch)[0], "Buy"));
  });

  await each("an agent's changes leave the focus and the caret in Details", async () => {
    await inLabel();
    await keyboard.type(" now!");
    await keyboard.press("ArrowLeft");
    await canvas.apply(
      { type: "updateFrame", frameId: "frame-1", patch: { name: "Basket" } },
      { type: "addFrame", name: "Help" },
      { type: "updateElement", ...PAY, patch: { blockType: "tabs" } },
      { type: "moveElement", ...PAY, x: 8, y: 8, toFrameId: "frame-4" },
      { type: "addFlow", fromFrameId: "frame-4", elementId: "block-2", toFrameId: "frame-1" },
      { type: "addFlow", fromFrameId: "frame-4", elementId: "block-2", toFrameId: "$1" },
    );
    await details.getByRole("heading", { name: "Tabs" }).waitFor();
    await type("Backspace", "t", "Tab");
    await canvas.until((sketch) => assert.deepEqual(labels(sketch), ["Back", "Pay not!"]));
    const offered = await details.getByLabel("Leads to").locator("option").allTextContents();
    assert.deepEqual(offered, ["Nowhere", "Basket", "Done", "Help"]);
  });

  await each("words outlive the block or the frame that an agent deletes", async () => {
    await inLabel();
    await keyboard.type(" n");
    await canvas.apply({ type: "deleteElement", ...PAY });
    await notice.getByText("Deleted 1 block").waitFor();
    await keyboard.type("owjj");
    for (const key of ["Backspace", "Backspace"]) await keyboard.press(key);
    await canvas.click(await canvas.at("block-3"), { clickCount: 2 });
    await canvas.until((sketch) => assert.deepEqual(notes(sketch), [[undefined, "Pay now"]]));
    await notice.getByText("Your words are kept").waitFor();

    await keyboard.type("Go ");
    await canvas.apply({ type: "deleteFrame", frameId: "frame-1" });
    await notice.getByText("Deleted 1 frame").waitFor();
    await type("b", "ack", "Enter");
    await notice.getByText("Your words are kept").waitFor();
    await canvas.until(({ shapes }) => assert.equal(shapes[0].text, "Go back"));
  });

  await each("replacing an agent's words says so, and Escape can be taken back", async () => {
    await selectPay();
    await type("Enter", "Mine");
    await canvas.apply({ type: "updateElement", ...PAY, patch: { label: "Theirs" } });
    await notice.getByText("Changed 1 block").waitFor();
    await keyboard.press("Escape");
    await canvas.button("Keep them").click();
    await notice.getByText("Your words replaced “Theirs”").waitFor();
    await notice.getByRole("button", { name: "Undo" }).click();
    await canvas.until((sketch) => assert.equal(labels(sketch)[0], "Theirs"));
  });

  await each("words wait for a run's lock, through a reload", async () => {
    const { version_id: base_version_id } = await canvas.call("napkin_describe");
    const { run_id } = await server.call("start_run", { base_version_id });
    await selectPay();
    await type("Enter", "Buy", "Enter");
    await notice.getByText("“Buy” will be saved when the agent has finished").waitFor();
    await type("Enter", "Order", "Enter");
    await type("n", "Larger", "Enter");
    await notice.getByText("“Order” and 1 more").waitFor();
    await page.reload();
    await notice.getByText("“Order” and 1 more").waitFor();
    await canvas.drawing.getByText("Order").waitFor();
    await canvas.apply({ type: "moveElement", ...PAY, x: 8, y: 8, toFrameId: "frame-4" });
    await server.call("finish_run", { run_id, status: "committed" });
    await canvas.until((sketch) =>
      assert.deepEqual([labels(sketch)[1], notes(sketch)], ["Order", [["block-2", "Larger"]]]),
    );
    await notice.getByText("will be saved").waitFor({ state: "detached" });
  });

  await each("words wait for a server that is down", async () => {
    await inLabel();
    await server.kill();
    await keyboard.type(" later");
    await selectPay();
    await notice.getByText("“Pay later” will be saved when the server answers").waitFor();
    await server.spawn();
    await canvas.until((sketch) => assert.equal(labels(sketch)[0], "Pay later"));
  });

  await each("a tab that takes over words while the server is down keeps them too", async () => {
    await inLabel();
    await keyboard.type(" soon");
    const second = await page.context().newPage();
    await second.goto(canvas.sketch.url);
    await second.getByRole("application").waitFor();
    await server.kill();
    await second.getByText("There is no connection").waitFor();
    await page.goto("about:blank");
    await second.getByText("“Pay soon” will be saved when the server answers").waitFor();
    await second.close();
    await server.spawn();
    await page.goto(canvas.sketch.url);
    await canvas.until((sketch) => assert.equal(labels(sketch)[0], "Pay soon"));
  });

  await each("unfinished words outlast a reload, and a lost answer adds no twin", async () => {
    await inLabel();
    await keyboard.type(" up");
    await page.reload();
    await canvas.drawing.getByText("Pay up").waitFor();

    await selectPay();
    await page.route("**/napkin_apply_operations", (it) => it.fetch(), { times: 1 });
    await type("n", "Once", "Enter");
    await canvas.until((sketch) => assert.equal(sketch.notes.length, 1));
    await page.reload();
    await selectPay();
    await type("n", "Half", undefined);
    // A second tab leaves alone what the first is still typing, until that one is closed.
    const second = await page.context().newPage();
    await second.goto(canvas.sketch.url);
    await second.getByRole("application").waitFor();
    await page.locator(".label-editor").pressSequentially(" done");
    await page.goto("about:blank");
    await canvas.until((sketch) =>
      assert.deepEqual(
        sketch.notes.map(({ note }) => note),
        ["Once", "Half done"],
      ),
    );
    await second.close();
  });

  await each("a note or a text takes its words at once, and is one step", async () => {
    await selectPay();
    await onSlowLine(() => type("n", "fast hat", "Enter"));
    await details.getByRole("heading", { name: "Note", exact: true }).waitFor();
    await keyboard.press("t");
    await canvas.click(await canvas.at("frame-1", 0.1, -0.2));
    await type("j", "ust a start", "Enter");
    await canvas.until((sketch) =>
      assert.deepEqual(
        [notes(sketch), sketch.shapes.map(({ text }) => text)],
        [[["block-2", "fast hat"]], ["just a start"]],
      ),
    );
    for (const _ of [1, 2]) await keyboard.press("ControlOrMeta+z");
    await canvas.until(({ notes, shapes }) => assert.deepEqual([notes, shapes], [[], []]));
  });

  await each("Enter after the palette types on the new block, and adds no other", async () => {
    await selectPay();
    const { x, y } = await canvas.button("Heading").boundingBox();
    await onSlowLine(async () => {
      await canvas.drag({ x: x + 20, y: y + 20 }, await canvas.at("frame-1"));
      await type("Enter", "Your hatz", "Backspace");
      await keyboard.press("Enter");
    });
    await canvas.until((sketch) => assert.deepEqual(labels(sketch), ["Pay", "Back", "Your hat"]));

    // Nor does any other button that was clicked take it.
    await onSlowLine(async () => {
      await canvas.button("Duplicate").click();
      await type("Enter", "Twin", "Enter");
    });
    await canvas.until((sketch) => assert.deepEqual(labels(sketch).slice(2), ["Your hat", "Twin"]));
    await canvas.button("Phone").click();
    await type("Enter", "Help", "Enter");
    await canvas.until(({ frames }) =>
      assert.deepEqual(
        frames.map(({ name }) => name),
        ["Cart", "Done", "Help"],
      ),
    );
  });

  await each("keys for a block that is late or refused reach no other", async () => {
    const addHeading = async () => {
      await selectPay();
      const { x, y } = await canvas.button("Heading").boundingBox();
      await canvas.drag({ x: x + 20, y: y + 20 }, await canvas.at("frame-1"));
    };
    await onSlowLine(async () => {
      await addHeading();
      await keyboard.press("ControlOrMeta+x");
    });
    await details.getByRole("heading", { name: "Heading" }).waitFor();
    await keyboard.press("Delete");
    await canvas.until((sketch) => assert.deepEqual(labels(sketch), ["Pay", "Back"]));

    const { version_id: base_version_id } = await canvas.call("napkin_describe");
    const { run_id } = await server.call("start_run", { base_version_id });
    await onSlowLine(async () => {
      await addHeading();
      await type("Enter", "To");
    });
    await notice.getByText("Your last keys did nothing (“To”)").waitFor();
    await type("p", " jobz", "Backspace");
    await notice.getByText("while it works. Your last keys did nothing (“Top job”).").waitFor();

    await addHeading();
    await notice
      .getByText("An agent has locked the sketch while it works.", { exact: true })
      .waitFor();
    await type("Enter", "Shop", "Enter");
    await notice.getByText("Your last keys did nothing (“Shop”)").waitFor();
    await server.call("finish_run", { run_id, status: "committed" });
    const { description, studio } = await canvas.tool("napkin_describe");
    assert.deepEqual([studio.mode, studio.selection.ids], ["edit", []]);
    assert.deepEqual(labels({ blocks: description.frames[0].elements }), ["Pay", "Back"]);
  });

  await each("a frame keeps a name", async () => {
    await canvas.button("Cart").click();
    await details.getByLabel("Name").fill(" ");
    await keyboard.press("Enter");
    await notice.getByText("A frame needs a name").waitFor();
    assert.equal(await details.getByLabel("Name").inputValue(), "Cart");
    await page.getByRole("application").press("Enter");
    await type("Backspace", "", "Enter");
    const { description } = await canvas.tool("napkin_describe");
    assert.equal(description.frames[0].name, "Cart");
    const operations = [{ type: "updateFrame", frameId: "frame-1", patch: { name: "" } }];
    assert.match((await canvas.tool("napkin_apply_operations", { operations })).error, /empty/);
  });
});
