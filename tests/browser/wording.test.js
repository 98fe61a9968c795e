// A reviewer's own change of words.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { Studio, shows } from "./support/studio.js";

after(closeBrowser);

const html = `<!doctype html><meta charset=utf-8><body style="margin: 60px">
  <p id=words style="width: fit-content">Fish &amp; <b>big</b> chips,\n  see <a href=menu.html>the menu</a>.</p>
  <p id=other>Other</p><p id=scripted>Old</p><script>scripted.firstChild.data = "New"</script>`;

test("retyped words show in the page, and reach the file with their markup intact", async (t) => {
  const studio = await Studio.open(t, { html });
  const { server, page, frame } = studio;
  await studio.retype("#words", "Never mind");
  await shows(frame.locator("#words"), "Never mind");
  await studio.button("Cancel").click();
  await shows(frame.locator("#words"), "Fish & big chips, see the menu.");

  await studio.retype("#words", "Fish & small chips, see the <menu>.");
  await shows(frame.locator("#words b"), "small");
  await page.reload();
  await shows(frame.locator("#words b"), "small");
  await studio.setText("#other", "Changed meanwhile");
  await shows(frame.locator("#words b"), "small");
  const before = server.read("index.html");
  assert.ok(before.includes("<b>big</b>"));

  await page.keyboard.press("Enter");
  await shows(studio.notices, "The wording is changed");
  const expected = before
    .replace(">big<", ">small<")
    .replace("the menu</a>", "the &lt;menu</a>&gt;");
  assert.equal(server.read("index.html"), expected);
  assert.deepEqual(await studio.notes(), []);
  await studio.button("Undo").click();
  await eventually(() => assert.equal(server.read("index.html"), before));
});

test("wording becomes a note while a run holds the lock, or when a script wrote the words", async (t) => {
  const studio = await Studio.open(t, { html });
  await studio.pick("#scripted");
  await studio.button("Edit text").click();
  await studio.page.keyboard.type("er");
  await studio.button("Save").click();
  await shows(studio.notices, "That needs the agent");

  await studio.startRun();
  await studio.retype("#other", "Another");
  await studio.page.keyboard.press("Enter");
  await shows(studio.notices, "The agent is working, so your wording was sent as a note");
  const notes = (await studio.notes()).map((note) => [note.anchor_element.selector, note.comment]);
  assert.deepEqual(notes, [
    ["#scripted", "Change the wording to: “Newer”"],
    ["#other", "Change the wording to: “Another”"],
  ]);
  assert.equal(studio.server.read("index.html"), html);
  await shows(studio.frame.locator("#other"), "Other");
});
