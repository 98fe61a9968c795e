// Menus, dialogs and slides that really run.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { REPO } from "./support/server.js";
import { pinned, Studio, shows } from "./support/studio.js";

after(closeBrowser);

/** Opens a fixture, with these files of its npm packages beside it. */
function open(t, file, ...libraries) {
  const files = libraries.map((library) => [
    `vendor/${path.basename(library)}`,
    fs.readFileSync(path.join(REPO, "node_modules", library)),
  ]);
  const from = path.join(REPO, "tests/fixtures/frameworks");
  return Studio.open(t, { from, file, files: Object.fromEntries(files) });
}

test("Bootstrap's menu and dialog stay open while they take notes", async (t) => {
  const libraries = [
    "bootstrap/dist/css/bootstrap.min.css",
    "bootstrap/dist/js/bootstrap.bundle.min.js",
  ];
  const studio = await open(t, "bootstrap.html", ...libraries);
  assert.equal((await studio.sendNote("#sold-out", "x")).anchor_element.selector, "#sold-out");
  for (const [opener, inside] of [
    ["#menu", "#item"],
    ["#open", "#order-title"],
  ]) {
    await studio.usePage();
    await studio.frame.locator(opener).click();
    await studio.frame.locator(inside).waitFor();
    await studio.comment();
    await studio.pick(inside);
    await studio.page.keyboard.type("Typed in full");
    const { comment, anchor_element } = await studio.send();
    assert.deepEqual([anchor_element.selector, comment], [inside, "Typed in full"]);
    await studio.page.keyboard.press("Escape");
    await studio.page.locator("tool-bar :focus").waitFor();
    assert.ok(await studio.frame.locator(inside).isVisible());
  }
  await studio.pin(2).waitFor({ state: "hidden" });
  await pinned(studio.pin(3), studio.frame.locator("#order-title"));
});

test("Alpine's panel stays open, and what it made maps to the source", async (t) => {
  const studio = await open(t, "alpine.html", "alpinejs/dist/cdn.min.js");
  await studio.usePage();
  await studio.frame.locator("#menu").click();
  await shows(studio.frame.locator("#count"), "2 kinds");
  await studio.comment();
  for (const [clicked, selector, scriptMade] of [
    ["li >> nth=1", "#list", true],
    ["#intro", "#intro", false],
  ]) {
    const note = await studio.sendNote(clicked, "x");
    assert.deepEqual([note.anchor_element.selector, note.script_made], [selector, scriptMade]);
  }
  await pinned(studio.pin(2), studio.frame.locator("#intro"));
});

test("a reveal.js note keeps its slide, through a new version and when it is chosen", async (t) => {
  const studio = await open(
    t,
    "reveal.html",
    "reveal.js/dist/reveal.css",
    "reveal.js/dist/reveal.js",
  );
  const onSlide = (index) =>
    eventually(async () => assert.equal(await studio.inPage(() => Reveal.getIndices().h), index));
  const turn = async (key, index) => {
    await studio.usePage();
    await studio.frameElement.click();
    await studio.page.keyboard.press(key);
    await onSlide(index);
    await eventually(async () =>
      assert.match(await studio.inPage(() => location.hash), index ? /1/ : /^#?\/?$/),
    );
    await studio.comment();
  };
  await turn("ArrowRight", 1);
  const note = await studio.sendNote("#second", "Say how often");
  assert.deepEqual([note.anchor_element.selector, note.fragment], ["#second", "/1"]);
  await studio.page.keyboard.press("ArrowLeft");
  await studio.setText("#second", "Water weekly", note.id);
  await onSlide(1);

  await turn("ArrowLeft", 0);
  await studio.pin(1).waitFor({ state: "hidden" });
  await studio.cards.getByText("Say how often").click();
  await onSlide(1);
  await studio.pin(1).waitFor();
});

test("a note has the slide that a deck turned to just before it", async (t) => {
  const studio = await Studio.open(t, { html: "<h1>Second slide</h1>" });
  await studio.inPage(() => {
    // No timer gets to notice the new address.
    for (let timer = setTimeout(() => {}); timer > 0; timer--) clearInterval(timer);
    history.replaceState(null, "", "#/1");
  });
  assert.equal((await studio.sendNote("h1", "Say more")).fragment, "/1");
});
