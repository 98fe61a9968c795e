// The studio as a reviewer drives it, and the session as an agent does.

import assert from "node:assert/strict";
import { newContext } from "./browser.js";
import { eventually } from "./eventually.js";
import { Server, SITE } from "./server.js";

export class Studio {
  /** Opens the sample site, or `html` as the only page, or the project that the options describe. */
  static async open(t, { html, file = "index.html", browser, ...project } = {}) {
    if (html) project.files = { [file]: html, ...project.files };
    else if (!project.files) project.from ??= SITE;
    const server = await Server.start(t, project);
    const studio = new Studio(server, await (await newContext(t, browser)).newPage());
    const errors = [];
    studio.page.on("pageerror", (error) => {
      if (/\/studio\/|overlay\.js/.test(error.stack)) errors.push(error.stack);
    });
    t.after(() => assert.deepEqual(errors, []));
    await studio.visit(await server.call("preview_html", { file_path: file }));
    return studio;
  }

  constructor(server, page) {
    this.server = server;
    this.page = page;
    this.frameElement = page.locator("iframe:not([inert])");
    this.frame = this.frameElement.contentFrame();
    this.box = page.getByRole("dialog", { name: "New note" });
    this.field = this.box.getByRole("textbox");
    this.cards = page.locator("note-card");
  }

  async visit({ url, session_id }) {
    this.sessionId = session_id;
    await this.page.goto(url, { waitUntil: "domcontentloaded" });
    await this.ready();
  }

  async ready() {
    await this.frameElement.waitFor();
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  pin(number) {
    return this.page.getByRole("button", { name: new RegExp(`^Note ${number}:`) });
  }

  /** Runs a function in the page under review. */
  async inPage(fn, argument) {
    const frame = await (await this.frameElement.elementHandle()).contentFrame();
    return frame.evaluate(fn, argument);
  }

  async scrolledTo(y) {
    await eventually(async () => assert.equal(await this.inPage(() => scrollY), y));
  }

  async usePage() {
    await this.button("Use page").click();
    await eventually(async () => {
      assert.notEqual(await this.inPage(() => getComputedStyle(document.body).cursor), "crosshair");
    });
  }

  async comment() {
    await this.button("Comment").click();
    await eventually(async () => {
      assert.equal(await this.inPage(() => getComputedStyle(document.body).cursor), "crosshair");
    });
  }

  /** Clicks the middle of an element with the real pointer, whatever would receive the event. */
  async pick(selector) {
    const element = this.frame.locator(selector);
    await element.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await element.boundingBox();
    await this.page.mouse.click(x + width / 2, y + height / 2);
    await this.typing();
  }

  async typing() {
    await this.box.locator("textarea:focus").waitFor();
  }

  /** Points, types and sends. Returns the note as the agent sees it. */
  async sendNote(selector, comment) {
    await this.pick(selector);
    await this.page.keyboard.type(comment);
    return this.send();
  }

  async send() {
    await this.page.keyboard.press("Control+Enter");
    await this.box.waitFor({ state: "hidden" });
    return (await this.notes()).at(-1);
  }

  async head() {
    const { branch } = await this.server.call("get_branch", { session_id: this.sessionId });
    return branch.latestVersionId;
  }

  async notes() {
    const args = { version_id: await this.head(), all: true };
    return (await this.server.call("get_annotations", args)).annotations;
  }

  async patch(...patches) {
    return this.server.call("apply_patch", { version_id: await this.head(), patches });
  }

  async startRun() {
    return (await this.server.call("start_run", { base_version_id: await this.head() })).run_id;
  }
}

/** Waits until the locator's text holds `text`. */
export async function shows(locator, text) {
  await eventually(async () => {
    const actual = await locator.innerText({ timeout: 1000 });
    assert.ok(
      actual.includes(text),
      `expected ${JSON.stringify(text)} in ${JSON.stringify(actual)}`,
    );
  });
}

/** Waits until a marker lies on the element's box. */
export async function outlines(marker, element) {
  await eventually(async () => {
    const [drawn, real] = [await marker.boundingBox(), await element.boundingBox()];
    for (const side of ["x", "y", "width", "height"]) {
      assert.ok(Math.abs(drawn[side] - real[side]) < 1, `${side}: ${drawn[side]}, ${real[side]}`);
    }
  });
}

/** Waits until a pin's point touches the element's top left corner. */
export async function pinned(pin, element) {
  await eventually(async () => {
    const [drawn, real] = [await pin.boundingBox(), await element.boundingBox()];
    const distance = Math.hypot(drawn.x + drawn.width - real.x, drawn.y + drawn.height - real.y);
    assert.ok(distance < 8, `the pin is ${distance}px from its element`);
  });
}
