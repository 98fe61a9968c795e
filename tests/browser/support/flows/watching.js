// Watching the agent and the other reviewers, on any page.

import assert from "node:assert/strict";
import path from "node:path";
import { eventually } from "../eventually.js";
import { dropFiles } from "../scenes.js";
import { pinned, shows } from "../studio.js";

export const WATCHING = [
  {
    name: "the agent listens, works, asks and is cancelled, and Done ends its wait",
    async run(studio, [{ selector }]) {
      const { server, page, sessionId: session_id } = studio;
      const wait = () => server.call("wait_for_submission", { session_id });
      await shows(studio.agent, "No agent is listening");
      const sent = wait();
      await shows(studio.agent, "An agent is listening");
      const { id } = await studio.sendNote(selector, "Make it blue");
      assert.equal((await sent).annotations[0].id, id);

      const run_id = await studio.startRun();
      await server.call("report_step", { run_id, kind: "note", summary: "Reading the note" });
      await shows(page.getByRole("log"), "Reading the note");
      await studio.button("Cancel").click();
      await shows(studio.agent, "cancelled");

      await server.call("reply_to_annotation", { annotation_id: id, message: "Which?", ask: true });
      await eventually(async () => assert.match(await page.title(), /^The agent has a question/));
      const answered = wait();
      await studio.button("Answer").click();
      await page.keyboard.insertText("Navy");
      await page.keyboard.press("Enter");
      assert.equal((await answered).annotations[0].replies.at(-1).message, "Navy");

      await server.call("resolve_annotation", { annotation_id: id });
      const ended = wait();
      await studio.button("Done").click();
      assert.equal((await ended).finished, true);
    },
  },
  {
    name: "failed notes are retried or dropped",
    async run(studio, [first, second]) {
      const ids = await studio.submit({ [first.selector]: "One", [second.selector]: "Two" });
      for (const [choice, outcome] of Object.entries({
        Retry: "Sent",
        "Drop and retry": "Dropped",
      })) {
        const failure = { message: "It would not fit.", offending_annotation_ids: [ids[0]] };
        const run_id = await studio.startRun();
        await studio.server.call("finish_run", { run_id, status: "failed", failure });
        await shows(studio.cards.first(), "It would not fit.");
        await studio.button(choice).click();
        await shows(studio.cards.first(), outcome);
      }
      await shows(studio.cards.last(), "Sent");
    },
  },
  {
    name: "a pin follows its element, and an orphaned note is pinned again",
    async run(studio, [first, second]) {
      const { page, frame } = studio;
      const element = frame.locator(second.selector);
      // A pin at the frame's edge is moved in from its element's corner.
      const inset = "position: relative; left: 40px";
      await studio.patch(
        ...[first, second].map(({ selector }) => ({
          selector,
          action: "modify_style",
          content: inset,
        })),
      );
      await studio.showsHead();
      await studio.sendNote(second.selector, "Here");
      await page.setViewportSize({ width: 1200, height: 500 });
      await element.evaluate((it) => it.scrollIntoView({ block: "center", behavior: "instant" }));
      await pinned(studio.pin(1), element);
      await studio.patch({
        selector: second.selector,
        action: "modify_style",
        content: "top: 20px",
      });
      await studio.showsHead();
      await pinned(studio.pin(1), element);

      await studio.patch({ selector: second.selector, action: "delete" });
      await shows(studio.cards, "has been removed");
      await shows(studio.cards, second.word);
      await studio.showsHead();
      await studio.button("Pin again").click();
      await studio.click(first.selector);
      await eventually(async () =>
        assert.equal((await studio.notes())[0].anchor_element.quote.exact, first.words),
      );
    },
  },
  {
    name: "two reviewers see each other's notes, and filter and export them",
    async run(maya, [first, second], { t }) {
      const omar = await maya.join(t);
      await omar.giveName("Omar");
      await maya.page.getByRole("img", { name: "Omar" }).waitFor();
      await maya.giveName("Maya");
      await omar.sendNote(first.selector, "From Omar");
      await maya.sendNote(second.selector, "From Maya");
      await shows(omar.cards.last(), "Maya");
      await maya.page.getByLabel("Filter by author").selectOption({ label: "Omar" });
      await shows(maya.cards, "From Omar");
      await maya.page.getByLabel("Filter by state").selectOption("closed");
      await shows(maya.page.locator("note-panel"), "No notes match");
      const [, markdown] = await maya.download(() => maya.menu("Markdown"));
      assert.match(markdown, /From Omar.*From Maya/s);
      const [, json] = await maya.download(() => maya.menu("JSON"));
      assert.equal(JSON.parse(json).annotations[0].anchor_element.quote.exact, first.words);
    },
  },
  {
    name: "the home page finds it, and takes it as an upload",
    async run(studio, [{ selector, word }], { html }) {
      const { server, page } = studio;
      await page.getByRole("link", { name: "All pages" }).click();
      await page.getByRole("searchbox").fill("index");
      await shows(page.locator(".session"), "index.html");
      await dropFiles(page, [path.join(server.project, "index.html")]);
      await shows(studio.frame.locator(selector), word);
      assert.ok(!page.url().includes(studio.sessionId));
      const [, saved] = await studio.download(() => studio.menu("Download the page"));
      assert.equal(saved, html);
    },
  },
];
