import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { pinned, Studio, shows } from "./support/studio.js";

after(closeBrowser);

test("pins follow their elements through scrolling, resizing and new versions", async (t) => {
  const studio = await Studio.open(t);
  await studio.sendNote("#headline", "One");
  await studio.sendNote("#mint h3", "Two");
  const mint = studio.frame.locator("#mint h3");
  await studio.inPage(() => scrollTo(0, 500));
  await pinned(studio.pin(2), mint);
  await studio.pin(1).waitFor({ state: "hidden" });

  await studio.page.setViewportSize({ width: 1180, height: 760 });
  await pinned(studio.pin(2), mint);
  await studio.patch({ selector: "#mint", action: "prepend", content: "<p id=new>New!</p>" });
  await studio.frame.locator("#new").waitFor();
  await pinned(studio.pin(2), mint);

  await studio.cards.getByText("One").click();
  await pinned(studio.pin(1), studio.frame.locator("#headline"));
});

test("a pin hides while its element is scrolled out of its own box", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><div id=box style="margin: 200px 60px; height: 100px; overflow: auto">
      <p id=inner>Inner</p><div style="height: 600px"></div></div>`,
  });
  await studio.sendNote("#inner", "Here");
  await pinned(studio.pin(1), studio.frame.locator("#inner"));
  await studio.inPage(() => box.scrollTo(0, 90));
  await studio.pin(1).waitFor({ state: "hidden" });
});

test("a note's state is in plain words, and is the same after a reload", async (t) => {
  const studio = await Studio.open(t);
  await shows(studio.page.locator("note-panel"), "No notes yet");
  const { id, anchor_element } = await studio.sendNote("#mint h3", "Rename");
  await shows(studio.cards, "Sent");
  const { selector } = anchor_element;
  await studio.patch({ selector, action: "set_text", content: "Thyme", annotation_id: id });
  await shows(studio.cards, "Changed");
  await studio.server.call("resolve_annotation", { annotation_id: id });
  await shows(studio.cards, "Done");
  await studio.page.reload();
  await shows(studio.cards, "Done");
  assert.doesNotMatch(await studio.page.locator("body").innerText(), /#mint|nth-of-type|No notes/);
});

test("a note whose element is removed says so, and can be pinned again", async (t) => {
  const studio = await Studio.open(t);
  await studio.sendNote("#headline", "Hmm");
  await studio.pin(1).waitFor();
  await studio.patch({ selector: "#headline", action: "delete" });
  await shows(studio.cards, "has been removed");
  await shows(studio.cards, "Grow dinner");
  await studio.pin(1).waitFor({ state: "hidden" });

  await studio.frame.locator("#headline").waitFor({ state: "detached" });
  await studio.button("Pin again").click();
  await studio.click(".lead");
  await pinned(studio.pin(1), studio.frame.locator(".lead"));
  assert.equal((await studio.notes())[0].anchor_element.selector, "p.lead");
});

test("the agent's question can be answered, and the answer wakes it", async (t) => {
  const studio = await Studio.open(t);
  const { server, page } = studio;
  const { id } = await studio.sendNote("#headline", "Make it blue");
  await server.call("reply_to_annotation", {
    annotation_id: id,
    message: "Which blue?",
    ask: true,
  });
  await shows(studio.cards, "Needs your answer");
  await shows(studio.cards, "Which blue?");
  assert.match(await page.title(), /^The agent has a question/);

  const waiting = server.call("wait_for_submission", { session_id: studio.sessionId });
  await studio.button("Answer").click();
  await page.keyboard.type("Navy, ");
  await studio.patch({ selector: "#mint h3", action: "set_text", content: "Thyme" });
  await shows(studio.frame.locator("#mint h3"), "Thyme");
  await page.keyboard.type("please");
  await page.keyboard.press("Control+Enter");
  const { from, message } = (await waiting).annotations[0].replies.at(-1);
  assert.deepEqual([from, message], ["reviewer", "Navy, please"]);
  await shows(studio.cards.locator(".reply").last(), "Navy, please");
});

test("steps appear live, survive a reload, and Cancel ends the run", async (t) => {
  const studio = await Studio.open(t);
  const { server, page } = studio;
  await studio.sendNote("#headline", "Shorter");
  const run_id = await studio.startRun();
  await shows(studio.cards, "In progress");
  await server.call("report_step", { run_id, kind: "thinking", summary: "Reading the note" });
  await shows(page.getByRole("log"), "Reading the note");
  await studio.sendNote(".hero-art", "Bigger");
  await shows(studio.cards.last(), "Up next");

  await page.reload();
  await server.call("report_step", { run_id, kind: "tool", summary: "Editing the headline" });
  await shows(page.getByRole("log"), "Reading the note\nEditing the headline");
  await studio.button("Cancel").click();
  await shows(studio.agent, "cancelled");
  assert.equal((await server.call("get_run", { run_id })).run.status, "cancelled");
});

test("a failed run marks its notes red, and offers Retry and Drop and retry", async (t) => {
  const studio = await Studio.open(t);
  const first = await studio.sendNote("#headline", "Add fireworks");
  const second = await studio.sendNote(".hero-art", "Bigger");
  const fail = async (...notes) => {
    const message = "PATCH_GATE_FAILED: I can't add a script to div.hero > h1:nth-of-type(1)";
    const failure = {
      reason: "gate",
      message,
      offending_annotation_ids: notes.map(({ id }) => id),
    };
    const run_id = await studio.startRun();
    await studio.server.call("finish_run", { run_id, status: "failed", failure });
  };
  const dispositions = (expected) =>
    eventually(async () => {
      assert.deepEqual(
        (await studio.notes()).map((note) => note.disposition),
        expected,
      );
    });

  await fail(first);
  await shows(studio.cards.first(), "I can't add a script to this element");
  assert.doesNotMatch(await studio.page.locator("body").innerText(), /GATE|nth-of-type/);
  const colour = (pin) => pin.evaluate((element) => getComputedStyle(element).backgroundColor);
  assert.equal(await colour(studio.pin(1)), "rgb(207, 46, 53)");
  assert.notEqual(await colour(studio.pin(2)), "rgb(207, 46, 53)");
  await studio.button("Retry").click();
  await dispositions(["open", "open"]);

  await fail(first, second);
  await studio.cards.first().getByRole("button", { name: "Drop and retry" }).click();
  await dispositions(["dropped", "open"]);
  await shows(studio.cards.first(), "Dropped");
  await studio.pin(1).waitFor({ state: "hidden" });
});

test("comments, replies, steps, page text, names and file names are only ever text", async (t) => {
  const markup = "<img class=injected src=x>";
  const studio = await Studio.open(t, {
    file: `${markup}.html`,
    html: "<!doctype html><p id=words>&lt;img class=injected src=x&gt;</p>",
  });
  const { id } = await studio.sendNote("#words", markup);
  await studio.server.call("reply_to_annotation", { annotation_id: id, message: markup });
  const run_id = await studio.startRun();
  await studio.server.call("report_step", { run_id, kind: "note", summary: markup });
  await studio.giveName(markup);
  assert.equal(await studio.page.locator(".avatar").getAttribute("aria-label"), markup);
  for (const place of ["h1", ".subject", ".note-body > .comment", ".reply", ".steps"]) {
    await shows(studio.page.locator(place), markup);
  }
  assert.equal(await studio.page.locator(".injected").count(), 0);
});
