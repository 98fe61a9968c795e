// The studio as a reviewer drives it, and the session as an agent does.

import assert from "node:assert/strict";
import fs from "node:fs";
import { strFromU8, unzipSync } from "fflate";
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
    studio.preview = await server.call("preview_html", { file_path: file });
    const errors = [];
    studio.page.on("pageerror", (error) => {
      if (/\/studio\/|overlay\.js/.test(error.stack)) errors.push(error.stack);
    });
    t.after(() => assert.deepEqual(errors, []));
    await studio.visit(studio.preview);
    return studio;
  }

  constructor(server, page) {
    this.server = server;
    this.page = page;
    this.frameElement = page.locator("page-view iframe:not([inert])");
    this.frame = this.frameElement.contentFrame();
    this.box = page.getByRole("dialog", { name: "New note" });
    this.field = this.box.getByRole("textbox");
    this.cards = page.locator("note-card:visible");
    this.notices = page.locator("notice-stack");
    this.agent = page.locator("agent-status");
    this.offers = page.locator("offer-panel");
  }

  /** Another person, in a browser of their own, follows the same link. */
  async join(t, browser) {
    const other = new Studio(this.server, await (await newContext(t, browser)).newPage());
    await other.visit(this.preview);
    return other;
  }

  async visit({ url, session_id }) {
    this.sessionId = session_id;
    await this.page.goto(url, { waitUntil: "domcontentloaded" });
    await this.ready();
  }

  async ready() {
    await this.#until(() => document.querySelector("page-view iframe:not([inert])") !== null);
  }

  /** Checks in every frame. A locator's wait backs off, and wakes up to half a second late. */
  async #until(holds) {
    await this.page.waitForFunction(holds);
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

  async comment(tool = "Comment") {
    await this.page.locator("tool-bar").getByRole("button", { name: tool }).click();
    await eventually(async () => {
      const { cursor, touchAction } = await this.inPage(() => {
        const { cursor, touchAction } = getComputedStyle(document.body);
        return { cursor, touchAction };
      });
      assert.deepEqual([cursor, touchAction === "none"], ["crosshair", tool !== "Comment"]);
    });
  }

  /** Clicks the middle of an element with the real pointer, whatever would receive the event. */
  async click(selector, options) {
    const element = this.frame.locator(selector);
    await element.scrollIntoViewIfNeeded();
    await this.painted();
    const { x, y, width, height } = await element.boundingBox();
    await this.page.mouse.click(x + width / 2, y + height / 2, options);
  }

  /** The browser sends a click to a frame by what was last painted. */
  async painted() {
    const twoFrames = () =>
      new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    await Promise.all([this.inPage(twoFrames), this.page.evaluate(twoFrames)]);
  }

  async pick(selector) {
    await this.click(selector);
    await this.typing();
  }

  /** Double-clicks an element, and replaces its words in the box that opens. */
  async retype(selector, words) {
    await this.click(selector, { clickCount: 2 });
    await this.page.getByLabel("The new wording").and(this.page.locator(":focus")).waitFor();
    await this.page.keyboard.press("Control+a");
    await this.page.keyboard.insertText(words);
  }

  /** Presses at the first point, moves through the others, and lets go. */
  async drag([first, ...rest]) {
    await this.painted();
    await this.page.mouse.move(first.x, first.y);
    await this.page.mouse.down();
    for (const { x, y } of rest) await this.page.mouse.move(x, y);
    await this.page.mouse.up();
    await this.typing();
  }

  /** The box of one occurrence of some words in an element's own first text, in the window. */
  async wordsBox(selector, words, occurrence = 0) {
    const frame = await this.frameElement.boundingBox();
    const box = await this.frame.locator(selector).evaluate(
      (element, [words, occurrence]) => {
        const [range, text] = [new Range(), element.firstChild];
        const { index } = [...text.data.matchAll(new RegExp(words, "g"))][occurrence];
        range.setStart(text, index);
        range.setEnd(text, index + words.length);
        return range.getBoundingClientRect().toJSON();
      },
      [words, occurrence],
    );
    return { x: frame.x + box.x, y: frame.y + box.y, width: box.width, height: box.height };
  }

  async select(selector, words, occurrence) {
    const { x, y, width, height } = await this.wordsBox(selector, words, occurrence);
    await this.drag(
      [1, width / 2, width - 1].map((along) => ({ x: x + along, y: y + height / 2 })),
    );
  }

  async circle(selector) {
    const { x, y, width, height } = await this.frame.locator(selector).boundingBox();
    const points = Array.from({ length: 13 }, (_, step) => ({
      x: x + width / 2 + (width / 2 + 12) * Math.cos(step / 2),
      y: y + height / 2 + (height / 2 + 12) * Math.sin(step / 2),
    }));
    await this.drag(points);
  }

  async menu(item) {
    await this.button("More").click();
    await this.page.locator(".menu").getByRole("button", { name: item }).click();
  }

  async giveName(name) {
    await this.button("Change your name").click();
    await this.page.keyboard.insertText(name);
    await this.page.keyboard.press("Enter");
    await this.page.getByRole("dialog", { name: "Your name" }).waitFor({ state: "detached" });
  }

  /** The name and text of the file that `action` downloads. */
  async download(action, encoding = "utf8") {
    const [download] = await Promise.all([this.page.waitForEvent("download"), action()]);
    return [download.suggestedFilename(), fs.readFileSync(await download.path(), encoding)];
  }

  /** The name of the zip that `action` downloads, and the text of each file in it. */
  async downloadZip(action) {
    const [name, bytes] = await this.download(action, null);
    const files = Object.entries(unzipSync(bytes)).map(([path, file]) => [path, strFromU8(file)]);
    return [name, Object.fromEntries(files)];
  }

  /** Waits until the frame shows a page, and the studio knows it. */
  async isOn(path) {
    await this.page.locator("page-view:not([aria-busy])").waitFor();
    await this.button(`Pages: ${path}`).waitFor();
  }

  async goTo(path) {
    await this.page.getByRole("button", { name: /^Pages:/ }).click();
    await this.page.getByRole("option", { name: path, exact: true }).click();
    await this.isOn(path);
  }

  async typing() {
    await this.#until(() => document.activeElement.matches("comment-box:not([hidden]) textarea"));
  }

  /** Points, types and sends. Returns the note as the agent sees it. */
  async sendNote(selector, comment) {
    await this.pick(selector);
    await this.page.keyboard.insertText(comment);
    return this.send();
  }

  /** Sends notes without the studio, for tests that are about what comes after. */
  async submit(comments, path) {
    const annotations = Object.entries(comments).map(([selector, comment]) => ({
      anchor_element: { selector },
      comment,
      path,
    }));
    const args = { version_id: await this.head(), annotations };
    const { receipts } = await this.server.call("submit_annotations", args);
    return receipts.map(({ annotation_id }) => annotation_id);
  }

  async sendOnly() {
    await this.page.keyboard.press("Control+Enter");
    await this.#until(() => document.querySelector("comment-box").hidden);
  }

  async send() {
    await this.sendOnly();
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

  /** Changes an element's text as an agent does, and waits until the frame shows it. */
  async setText(selector, content, annotation_id) {
    const made = await this.patch({ selector, action: "set_text", content, annotation_id });
    await shows(this.frame.locator(selector), content);
    return made;
  }

  /** Waits until the frame has the latest version, for a change that no text gives away. */
  async showsHead() {
    const head = await this.head();
    await this.page.locator(`page-view[data-version="${head}"]`).waitFor();
    // Late images move things, and so does the studio as it restores the reviewer's place.
    await this.inPage(() => Promise.allSettled([...document.images].map((it) => it.decode())));
    await this.painted();
  }

  async startRun() {
    return (await this.server.call("start_run", { base_version_id: await this.head() })).run_id;
  }
}

/** Waits until the locator's text holds `text`. */
export async function shows(locator, text) {
  await eventually(async () => {
    const actual = await locator.innerText();
    assert.ok(
      actual.includes(text),
      `expected ${JSON.stringify(text)} in ${JSON.stringify(actual)}`,
    );
  });
}

/** Waits until a marker lies on an element, or on a box. */
export async function outlines(marker, element) {
  await eventually(async () => {
    const [drawn, real] = [await marker.boundingBox(), (await element.boundingBox?.()) ?? element];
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
