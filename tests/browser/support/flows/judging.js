// Judging the result, on any page.

import assert from "node:assert/strict";
import { shows } from "../studio.js";

export const JUDGING = [
  {
    name: "before and after, with Accept, Reopen and Undo",
    async run(studio, [first, second], { html }) {
      const { cards, frame } = studio;
      const ids = await studio.submit({ [first.selector]: "One", [second.selector]: "Two" });
      for (const [index, { selector, word }] of [first, second].entries()) {
        const change = { action: "replace_text", old_content: word, content: `Patched${index}` };
        await studio.patch({ selector, ...change, annotation_id: ids[index] });
        await shows(cards.nth(index).locator("ins"), `Patched${index}`);
      }
      await shows(frame.locator(first.selector), "Patched0");
      const press = (index, name) => cards.nth(index).getByRole("button", { name }).click();
      await press(0, "Undo this change");
      await shows(frame.locator(first.selector), first.word);
      assert.equal(studio.server.read("index.html").replace("Patched1", second.word), html);
      await shows(frame.locator(second.selector), "Patched1");
      await press(1, "Accept");
      await shows(cards.nth(1), "Accepted");
      await press(1, "Reopen");
      await shows(cards.nth(1), "Sent");
    },
  },
  {
    name: "versions are compared, downloaded, forked and restored",
    async run(studio, [{ selector, word }], { html }) {
      const { page } = studio;
      await studio.setText(selector, "Second");
      await studio.button("History").click();
      await shows(page.frameLocator("iframe[title=Before]").locator(selector), word);
      await shows(page.frameLocator("iframe[title=After]").locator(selector), "Second");
      await studio.button("Slider").click();
      await page.getByRole("slider").press("Home");
      const pane = page.locator(".pane-window").last();
      assert.match(await pane.evaluate((it) => getComputedStyle(it).clipPath), / 0%\)$/);
      await studio.button("Source").click();
      await shows(page.locator(".source-diff ins").first(), "Second");

      await page.getByRole("button", { name: /^Version 1/ }).click();
      assert.equal((await studio.download(() => studio.button("Download").click()))[1], html);
      await studio.button("Fork").click();
      await studio.button("Restore version 3").click();
      await shows(studio.frame.locator(selector), word);
      assert.equal(studio.server.read("index.html"), html);
    },
  },
  {
    name: "a marked area, crops and findings are pictured",
    options: {
      renders: true,
      flags: ["--render-viewports", "1280x800", "--render-timeout-s", "120"],
    },
    async run(studio, [{ selector }]) {
      const { page, cards } = studio;
      const slowly = { timeout: 120_000 };
      await studio.comment("Draw");
      await studio.circle(selector);
      await page.keyboard.insertText("Paler");
      await studio.send();
      await cards.getByAltText("The marked area").waitFor(slowly);

      const [annotation_id] = await studio.submit({ [selector]: "Paler" });
      const content = "color: #eee; background: #fff";
      await studio.patch({ selector, action: "modify_style", content, annotation_id });
      await cards.last().locator(".crop img").nth(1).waitFor(slowly);
      await studio.button("Compare the whole page").click();
      await page.getByRole("button", { name: "Text became hard to read" }).click(slowly);
      await page.locator(".finding").first().waitFor();
    },
  },
];
