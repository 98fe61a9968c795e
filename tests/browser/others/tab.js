// A reviewer's hands and eyes, over WebDriver's commands.

import assert from "node:assert/strict";
import { eventually } from "../support/eventually.js";

export const ENTER = "\uE007";
const FRAME = "page-view iframe:not([inert])";

export class Tab {
  constructor(send) {
    this.send = send;
  }

  run(fn, ...args) {
    return this.send("ExecuteScript", { script: `return (${fn})(...arguments)`, args });
  }

  /** Waits for a function in the studio to give something true, and returns that. */
  until(fn, ...args) {
    return eventually(
      async () => (await this.run(fn, ...args)) || assert.fail(`never: ${fn} ${args}`),
    );
  }

  /** The same in the page under review, whose frame an edit may replace at any moment. */
  untilInPage(fn, ...args) {
    return eventually(async () => {
      await this.send("SwitchToFrame", {
        id: await this.until((it) => document.querySelector(it), FRAME),
      });
      try {
        return (await this.run(fn, ...args)) || assert.fail(`never: ${fn} ${args}`);
      } finally {
        await this.send("SwitchToFrame", { id: null });
      }
    });
  }

  shows(selector, words) {
    const holds = (selector, words) =>
      document.querySelector(selector)?.textContent.includes(words);
    return this.until(holds, selector, words);
  }

  async press(name) {
    const { x, y, width, height } = await this.until((name) => {
      const isNamed = (it) => (it.ariaLabel ?? it.textContent).trim().startsWith(name);
      const button = [...document.querySelectorAll("button")].find(
        (it) => isNamed(it) && it.checkVisibility(),
      );
      button?.scrollIntoView({ block: "nearest" });
      return button?.getBoundingClientRect().toJSON();
    }, name);
    await this.drag([{ x: x + width / 2, y: y + height / 2 }]);
  }

  /** Where the contents of one of the page's elements lie in the window. */
  async boxInPage(selector) {
    const box = await this.untilInPage((selector) => {
      const range = new Range();
      const element = document.querySelector(selector);
      range[element.firstChild ? "selectNodeContents" : "selectNode"](element);
      return range.getBoundingClientRect().toJSON();
    }, selector);
    const frame = await this.run(
      (it) => document.querySelector(it).getBoundingClientRect().toJSON(),
      FRAME,
    );
    return { x: frame.x + box.x, y: frame.y + box.y + box.height / 2, width: box.width };
  }

  async click(selector) {
    const { x, y, width } = await this.boxInPage(selector);
    await this.drag([{ x: x + width / 2, y }]);
  }

  /** Presses at the first point, moves through the others, and lets go. */
  drag(points) {
    const [first, ...rest] = points.map(({ x, y }) => ({
      ...{ type: "pointerMove", duration: 50 },
      ...{ x: Math.round(x), y: Math.round(y) },
    }));
    const [down, up] = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
    const mouse = { type: "pointer", id: "mouse", parameters: { pointerType: "mouse" } };
    return this.send("PerformActions", {
      actions: [{ ...mouse, actions: [first, down, ...rest, up] }],
    });
  }

  type(text) {
    const actions = [...text].flatMap((value) =>
      ["keyDown", "keyUp"].map((type) => ({ type, value })),
    );
    return this.send("PerformActions", { actions: [{ type: "key", id: "keys", actions }] });
  }

  /** Types into the box that is opening, and sends. */
  async write(text) {
    await this.until(() => document.activeElement.matches("comment-box:not([hidden]) textarea"));
    await this.type(text + ENTER);
    await this.until(() => document.querySelector("comment-box").hidden);
  }

  async setMode(name) {
    await this.press(name);
    const isSet = (isUsed) => (getComputedStyle(document.body).cursor !== "crosshair") === isUsed;
    await this.untilInPage(isSet, name === "Use page");
  }
}
