// Who is here: other reviewers, the agent, and one person's many tabs.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { Studio, shows } from "./support/studio.js";

after(closeBrowser);

test("reviewers see each other and each other's sent notes, and can filter and export them", async (t) => {
  const maya = await Studio.open(t);
  const omar = await maya.join(t);
  await maya.giveName("Maya");
  await omar.sendNote("#headline", "From Omar");
  await shows(omar.notices, "Others are here too");
  await omar.giveName("Omar");
  await maya.page.getByRole("img", { name: "Omar" }).waitFor();
  await shows(maya.cards.locator(".author"), "Omar");
  const { viewers } = await maya.server.call("get_presence");
  assert.deepEqual(
    viewers.map(({ name }) => name),
    ["Maya", "Omar"],
  );

  await omar.pick(".lead");
  await omar.page.keyboard.type("Still private");
  const { id } = await maya.sendNote(".cta", "From Maya");
  await maya.setText(".cta", "Start", id);
  await shows(omar.cards.last(), "Maya");
  const listed = (...expected) =>
    eventually(async () =>
      assert.deepEqual(await maya.cards.locator(".comment").allInnerTexts(), expected),
    );
  await listed("From Omar", "From Maya");
  await maya.page.getByLabel("Filter by author").selectOption({ label: "Omar" });
  await listed("From Omar");
  await maya.pin(2).waitFor({ state: "hidden" });
  await maya.page.getByLabel("Filter by state").selectOption("changed");
  await shows(maya.page.locator("note-panel"), "No notes match");
  await maya.page.getByLabel("Filter by author").selectOption({ label: "Everyone" });
  await listed("From Maya");

  await maya.button("Accept").click();
  await listed();
  const [name, markdown] = await maya.download(() => maya.menu("Markdown"));
  assert.equal(name, "index notes.md");
  assert.match(markdown, /From Omar.*From Maya/s);
  const [, json] = await maya.download(() => maya.menu("JSON"));
  assert.deepEqual(
    JSON.parse(json).annotations.map(({ author }) => author.name),
    ["Omar", "Maya"],
  );

  await omar.page.close();
  await maya.page.getByRole("img", { name: "Omar" }).waitFor({ state: "detached" });
});

test("the studio says whether an agent is listening, working or gone, and when it has finished", async (t) => {
  const studio = await Studio.open(t, {
    browser: { permissions: ["clipboard-read", "clipboard-write"] },
  });
  const { server, page, sessionId: session_id } = studio;
  await shows(studio.agent, "No agent is listening");
  await studio.button("Copy prompt").click();
  await studio.button("Copied").waitFor();
  assert.ok(
    (await page.evaluate(() => navigator.clipboard.readText())).includes(`wait ${session_id}`),
  );

  const hangUp = new AbortController();
  const abandoned = server.call("wait_for_submission", { session_id }, hangUp.signal);
  await shows(studio.agent, "An agent is listening");
  hangUp.abort();
  await assert.rejects(abandoned);
  await shows(studio.agent, "No agent is listening");

  const waiting = server.call("wait_for_submission", { session_id });
  const { id } = await studio.sendNote("#headline", "Shorter");
  await waiting;
  await shows(studio.agent, "The agent has your notes");

  // A headless browser has no desktop to notify, and its tab never loses the focus.
  await page.evaluate(() => {
    document.hasFocus = () => false;
    window.notified = [];
    window.Notification = class {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(title) {
        notified.push(title);
      }
    };
  });
  await studio.menu("Notify me");
  const run_id = await studio.startRun();
  await shows(studio.agent, "The agent is working");
  await studio.setText("#headline", "Herbs", id);
  await server.call("finish_run", { run_id, status: "committed" });
  await eventually(async () =>
    assert.equal(await page.title(), "The agent has finished · index.html"),
  );
  assert.deepEqual(await page.evaluate(() => notified), ["The agent has finished"]);
  await studio.button("Accept").click();
  assert.equal(await page.title(), "index.html · Review");
});

test("Done speaks for one reviewer, and the review ends when all have said it", async (t) => {
  const maya = await Studio.open(t);
  const { server, sessionId: session_id } = maya;
  const omar = await maya.join(t);
  await omar.giveName("Omar");
  await omar.pick("#headline");
  await omar.page.keyboard.type("Still ty");
  await maya.page.getByRole("img", { name: "Omar" }).waitFor();
  const waiting = server.call("wait_for_submission", { session_id });
  await maya.button("Done").click();
  await shows(maya.notices, "Omar is still reviewing");
  await omar.page.getByRole("img", { name: /who is done/ }).waitFor();
  await omar.page.keyboard.type("ping");
  const { id } = await omar.send();
  const { finished, annotations, last_seq: after_seq } = await waiting;
  assert.deepEqual([finished, annotations[0].comment], [false, "Still typing"]);

  await shows(omar.agent, "The agent has your notes");
  await omar.setText("#headline", "Herbs", id);
  await shows(omar.agent, "The agent has answered your notes");
  assert.equal(await omar.agent.locator(".spinner").count(), 0);

  const ending = server.call("wait_for_submission", { session_id, after_seq });
  await omar.button("Done").click();
  assert.equal((await ending).finished, true);
  for (const { notices } of [maya, omar]) await shows(notices, "Review finished");

  // One who has walked away cannot keep it open.
  await omar.sendNote(".lead", "One more");
  await omar.button("Done").click();
  await omar.button("End for everyone").click();
  await shows(maya.notices, "Review finished");
});

test("seven tabs all stay live, and count as one viewer", async (t) => {
  const first = await Studio.open(t, {
    html: "<!doctype html><p id=words style='margin: 60px'>Words",
  });
  const tabs = [first];
  while (tabs.length < 7) {
    tabs.push(new Studio(first.server, await first.page.context().newPage()));
    await tabs.at(-1).visit(first.preview);
  }
  await tabs.at(-1).sendNote("#words", "From the last tab");
  for (const tab of tabs) await shows(tab.cards, "From the last tab");
  assert.equal((await first.server.call("get_presence")).viewers.length, 1);
});
