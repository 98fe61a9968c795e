// The canvas as a person drives it, and as the browser's own agent does.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { newContext } from "./browser.js";
import { eventually } from "./eventually.js";
import { REPO, Server } from "./server.js";

export const SAMPLE_FILE = path.join(REPO, "tests/fixtures/sketches/shop.napkin");
export const SAMPLE = fs.readFileSync(SAMPLE_FILE, "utf8");
export const PHONE = { viewport: { width: 375, height: 720 }, hasTouch: true, isMobile: true };

export class Canvas {
  /** Opens a new sketch, made of `napkin` and then `operations`. */
  static async open(t, { napkin, operations, browser, ...project } = {}) {
    const server = await Server.start(t, project);
    const sketch = await server.call("create_sketch", { napkin });
    if (operations) await server.call("napkin_apply_operations", { operations });
    return Canvas.visit(t, server, sketch, browser);
  }

  static async visit(t, server, sketch, browser) {
    const canvas = new Canvas(server, sketch, await (await newContext(t, browser)).newPage());
    const errors = [];
    canvas.page.on("pageerror", (error) => errors.push(error.stack));
    t.after(() => assert.deepEqual(errors, []));
    await canvas.page.goto(sketch.url);
    await canvas.page.getByRole("application").waitFor();
    return canvas;
  }

  constructor(server, sketch, page) {
    this.server = server;
    this.sketch = sketch;
    this.page = page;
    this.drawing = page.locator(".wire.still");
    this.notice = page.locator(".sketch-notices");
    this.details = page.getByRole("complementary", { name: "Details" });
  }

  /** Goes on to a new sketch, which is far quicker than a new server and page. */
  async anew(operations = TWO_FRAMES) {
    this.sketch = await this.server.call("create_sketch", {});
    await this.apply(...operations);
    await this.page.goto(this.sketch.url);
    await this.page.getByRole("application").waitFor();
  }

  /** An agent's batch, sent again for as long as the person is dragging. */
  apply(...operations) {
    return this.step("napkin_apply_operations", { operations });
  }

  async step(name, args) {
    const reply = await eventually(async () => {
      const reply = await this.call(name, args);
      assert.notEqual(reply.reason, "mid_gesture");
      return reply;
    });
    assert.ok(reply.ok, reply.error);
    return reply;
  }

  /** Another person, in a browser of their own. */
  join(t, browser) {
    return Canvas.visit(t, this.server, this.sketch, browser);
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true }).filter({ visible: true });
  }

  async menu(name) {
    await this.button("More").click();
    await this.page.locator(".menu").getByRole("button", { name }).click();
  }

  /** Calls a command on this sketch, as an agent on the server's side does. */
  call(name, args = {}) {
    return this.server.call(name, { session_id: this.sketch.session_id, ...args });
  }

  /** Calls one of the page's tools through the browser's native WebMCP. */
  tool(name, input = {}) {
    return this.page.evaluate(
      async ([name, input]) => {
        const tool = (await document.modelContext.getTools()).find((tool) => tool.name === name);
        return JSON.parse(await document.modelContext.executeTool(tool, input));
      },
      [name, input],
    );
  }

  /** Waits until the server's sketch passes `check`, and the person's gesture is over. */
  until(check) {
    return eventually(async () => {
      const { description, studio } = await this.call("napkin_describe");
      assert.equal(studio.midGesture, false);
      check({ ...description, blocks: description.frames.flatMap(({ elements }) => elements) });
    });
  }

  /** A point of an item on screen, by its shares of the item's width and height. */
  async at(id, across = 0.5, down = 0.5) {
    const shape = this.drawing.locator(`[data-id="${id}"] > :first-child`);
    const box = await eventually(async () => {
      const { x, y, width, height } = await shape.evaluate((it) =>
        it.getBoundingClientRect().toJSON(),
      );
      assert.ok(width > 0);
      return { x, y, width, height };
    });
    return { x: box.x + box.width * across, y: box.y + box.height * down };
  }

  async click({ x, y }, options) {
    await this.page.mouse.click(x, y, options);
  }

  /** Presses and moves, and does not let go. */
  async hold(from, to) {
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(to.x, to.y, { steps: 3 });
  }

  async drag(from, to) {
    await this.hold(from, to);
    await this.page.mouse.up();
  }
}

export const shifted = ({ x, y }, right, down) => ({ x: x + right, y: y + down });

/** Two frames that fit the window at full size, with `block-2` and `block-3` in the first. */
export const TWO_FRAMES = [
  { type: "addFrame", name: "Cart", x: 0, y: 0, width: 320, height: 400 },
  { type: "addElement", frameId: "$0", blockType: "button", label: "Pay", x: 40, y: 40 },
  { type: "addElement", frameId: "$0", blockType: "button", label: "Back", x: 101, y: 300 },
  { type: "addFrame", name: "Done", x: 400, y: 0, width: 240, height: 400 },
];
