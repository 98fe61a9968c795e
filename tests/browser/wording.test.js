// A reviewer's own change of words.

import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { closeBrowser, newContext } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { rewordings } from "./support/rewordings.js";
import { REPO, Server } from "./support/server.js";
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

test("links follow their words, and words that were put away return only to their own element", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><body style="margin: 60px"><style>p { width: fit-content; margin-bottom: 160px }</style>
      <p id=links>Please do contact <a href=t>our team</a> or <a href=f>the FAQ</a> if there is any doubt at all about what we sell, or how we send it</p>
      <p id=one>Read more</p><p id=two>Read more</p>`,
  });
  const { server, page, frame } = studio;
  const field = page.getByLabel("The new wording");
  await studio.retype("#one", "Learn more");
  await page.keyboard.press("Escape");
  await shows(frame.locator("#one"), "Read more");
  for (const [selector, words] of [
    ["#one", "Learn more"],
    ["#two", "Read more"],
  ]) {
    await studio.click(selector, { clickCount: 2 });
    await field.and(page.locator(":focus")).waitFor();
    assert.equal(await field.inputValue(), words);
    await shows(frame.locator(selector), words);
    await page.keyboard.press("Escape");
  }

  await studio.retype("#links", "See the FAQ or ask our team");
  await shows(frame.locator("#links a").first(), "the FAQ");
  await page.keyboard.press("Enter");
  await shows(studio.notices, "The wording is changed");
  const expected = "<p id=links>See <a href=f>the FAQ</a> or ask <a href=t>our team</a></p>";
  assert.ok(server.read("index.html").includes(expected), server.read("index.html"));
});

test("whatever is typed over whatever inline markup, the file gets what the page showed", async (t) => {
  const cases = rewordings(18, process.env.AGENTIC_HTML_TEST_FULL ? 300 : 80);
  const body = cases.map(({ inner }, index) => `<p id=p${index}>${inner}</p>`).join("");
  const server = await Server.start(t, {
    files: { "index.html": `<!doctype html><meta charset=utf-8>${body}` },
  });
  const page = await (await newContext(t)).newPage();
  await page.route("**/overlay/*.js", (route) =>
    route.fulfill({
      path: path.join(REPO, "services/studio", new URL(route.request().url()).pathname),
    }),
  );
  await page.goto(`${server.origin}/v1/health`);
  const previews = await page.evaluate(async (cases) => {
    const { Retyping } = await import("/overlay/retyping.js");
    return cases.map(({ inner, typed }) => {
      const [element, retyping] = [document.createElement("p"), new Retyping()];
      element.innerHTML = inner;
      const original = element.innerHTML;
      retyping.show(element, typed);
      const [shown, text] = [element.innerHTML, element.textContent];
      retyping.undo();
      return { shown, text, isRestored: element.innerHTML === original };
    });
  }, cases);

  let { version_id } = await server.call("preview_html", { file_path: "index.html" });
  for (const [index, { typed }] of cases.entries()) {
    const args = { version_id, anchor_element: { selector: `#p${index}` }, new_text: typed };
    version_id = (await server.call("fix_wording", args)).new_version_id;
  }
  const written = await page.evaluate((html) => {
    const paragraphs = new DOMParser().parseFromString(html, "text/html").querySelectorAll("p");
    return [...paragraphs].map((paragraph) => paragraph.innerHTML);
  }, server.read("index.html"));
  for (const [index, { shown, text, isRestored }] of previews.entries()) {
    assert.deepEqual(
      { ...cases[index], shown, text: text.replace(/\s+/g, " ").trim(), isRestored },
      { ...cases[index], shown: written[index], text: cases[index].typed, isRestored: true },
    );
    assert.doesNotMatch(shown, /<(a|b|em)\b[^>]*>(\s|&nbsp;)*<\//);
  }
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
  const seen = (await studio.notes()).map((note) => [note.script_made, note.rendered?.text]);
  assert.deepEqual(seen, [
    [true, "New"],
    [false, undefined],
  ]);
  assert.equal(studio.server.read("index.html"), html);
  await shows(studio.frame.locator("#other"), "Other");
});
