// Saying what to change, on any page. A flow gets the studio and three of the page's parts.

import assert from "node:assert/strict";
import { eventually } from "../eventually.js";
import { PICTURE } from "../scenes.js";
import { outlines, shows } from "../studio.js";

export const SAYING = [
  {
    name: "a click, the parent and child, and a shift-click",
    async run(studio, [first, second]) {
      const { page, frame } = studio;
      const [chosen, element] = [page.locator(".outline.chosen"), frame.locator(first.selector)];
      await studio.pick(first.selector);
      await page.keyboard.press("Alt+ArrowUp");
      await outlines(chosen, element.locator(".."));
      await studio.box.getByTitle("The part inside").click();
      await outlines(chosen, element);
      // The box lies over what follows its element, so the later part is chosen first.
      await page.keyboard.press("Escape");
      await studio.pick(second.selector);
      await page.keyboard.down("Shift");
      await studio.click(first.selector);
      await page.keyboard.up("Shift");
      await shows(studio.box, "2 parts");
      await page.keyboard.insertText("Match these");
      const { anchor_element, more_anchors } = await studio.send();
      const quotes = [anchor_element, ...more_anchors].map(({ quote }) => quote.exact);
      assert.deepEqual(quotes, [second.words, first.words]);
    },
  },
  {
    name: "a quote, ink and a box",
    async run(studio, [{ selector, word }]) {
      await studio.select(selector, word);
      await studio.page.keyboard.insertText("این واژه");
      const { anchor_element: anchor } = await studio.send();
      assert.equal(anchor.quote.exact, word);

      const isHit = async () => {
        await studio.page.keyboard.insertText("Around here");
        const { kind, hit_elements } = await studio.send();
        return kind === "region" && hit_elements.some((hit) => hit.selector === anchor.selector);
      };
      await studio.comment("Draw");
      await studio.circle(selector);
      assert.ok(await isHit());
      await studio.comment("Box");
      const { x, y, width, height } = await studio.frame.locator(selector).boundingBox();
      // This diagonal keeps clear of the pins.
      await studio.drag([
        { x: x + width - 2, y: y - 4 },
        { x: x + width / 2, y },
        { x: x + 2, y: y + height + 4 },
      ]);
      assert.ok(await isHit());
    },
  },
  {
    name: "a wording fix, which becomes a note during a run",
    async run(studio, [first, second], { html }) {
      const { server, page } = studio;
      await studio.retype(first.selector, `${first.words} ✓`);
      await page.keyboard.press("Enter");
      await shows(studio.notices, "The wording is changed");
      assert.equal(server.read("index.html").replace(" ✓", ""), html);
      assert.notEqual(server.read("index.html"), html);

      await studio.showsHead();
      await studio.startRun();
      // At the window's foot, the offer to undo would take the click.
      await studio.frame
        .locator(second.selector)
        .evaluate((it) => it.scrollIntoView({ block: "center", behavior: "instant" }));
      await studio.retype(second.selector, "Other words");
      await page.keyboard.press("Enter");
      await shows(studio.cards, "Change the wording to: “Other words”");
    },
  },
  {
    name: "a note on the page with an image, and notes at other widths",
    async run(studio, [{ selector }]) {
      const { page } = studio;
      await studio.button("Note on the whole page").click();
      await page.locator("picture-tray input").setInputFiles(PICTURE);
      await studio.box.getByRole("img").waitFor();
      await studio.field.fill("These colours");
      const { kind, attachments } = await studio.send();
      assert.deepEqual([kind, attachments.length], ["page", 1]);
      for (const [device, width] of Object.entries({ Tablet: 768, Phone: 390 })) {
        await studio.button(`${device} width`).click();
        await eventually(async () => assert.equal(await studio.inPage(() => innerWidth), width));
        assert.equal((await studio.sendNote(selector, device)).viewport.width, width);
      }
    },
  },
  {
    name: "using the page, then commenting by keyboard",
    async run(studio, [{ selector, words }]) {
      const { keyboard } = studio.page;
      await studio.inPage(() => {
        window.clicks = 0;
        addEventListener("click", () => clicks++);
      });
      await studio.usePage();
      await studio.click(selector);
      await eventually(async () => assert.equal(await studio.inPage(() => clicks), 1));
      await studio.comment();
      assert.equal((await studio.sendNote(selector, "Mouse")).anchor_element.quote.exact, words);
      assert.equal(await studio.inPage(() => clicks), 1);

      await eventually(async () => assert.ok(await studio.inPage(() => document.hasFocus())));
      await keyboard.press("ArrowDown");
      await keyboard.press("Enter");
      await studio.typing();
      await keyboard.type("Keys");
      const { comment, kind } = await studio.send();
      assert.deepEqual([comment, kind], ["Keys", "element"]);
    },
  },
  {
    name: "a draft survives a reload, a new version and a restart, and is sent once",
    async run(studio, [first, second]) {
      const { server, page } = studio;
      await studio.pick(first.selector);
      await page.keyboard.insertText("One ");
      await page.reload();
      await studio.typing();
      await studio.setText(second.selector, "Changed meanwhile");
      await studio.field.press("End");
      await page.keyboard.insertText("thought");
      await server.kill();
      await page.keyboard.press("Control+Enter");
      await shows(studio.box, "no connection");
      await server.spawn();
      await page.keyboard.press("Control+Enter");
      await studio.send();
      const notes = (await studio.notes()).map((it) => [it.comment, it.anchor_element.quote.exact]);
      assert.deepEqual(notes, [["One thought", first.words]]);
    },
  },
  {
    name: "a note by touch, on a phone",
    options: { browser: { viewport: { width: 375, height: 720 }, hasTouch: true, isMobile: true } },
    async run(studio, [{ selector, words }]) {
      await studio.painted();
      await studio.frame.locator(selector).tap();
      await studio.typing();
      await studio.page.keyboard.insertText("From a phone");
      await studio.button("Send").tap();
      await studio.pin(1).tap();
      await shows(studio.cards, "From a phone");
      assert.equal((await studio.notes())[0].anchor_element.quote.exact, words);
    },
  },
];
