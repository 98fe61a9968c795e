// What the reviewer has opened and typed in the page outlasts an edit.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { pinned, Studio, shows } from "./support/studio.js";

after(closeBrowser);

const DECK = `<!doctype html><link rel=stylesheet href=deck.css><noscript><img src=no.png></noscript>
  <button id=next>Next</button>
  <section class=on><h1>First</h1></section>
  <section><h1 id=title>Second</h1><details><summary>Terms</summary><p id=terms>A month</p></details>
    <input placeholder=Name><table><tr><td id=cell>1</td></tr></table></section>
  <section><h1>Third</h1></section>
  <script>
    const slides = document.querySelectorAll("section");
    let at = 0;
    next.onclick = () => {
      at++;
      slides.forEach((slide, index) => slide.classList.toggle("on", index === at));
    };
  </script>`;

test("a used page takes edits to its words, elements and styles in place", async (t) => {
  const studio = await Studio.open(t, {
    html: DECK,
    files: {
      "deck.css": '@import "ink.css"; body { margin: 60px } section:not(.on) { display: none }',
      "ink.css": "",
    },
  });
  const { frame, server } = studio;
  await studio.usePage();
  await frame.locator("#next").click();
  await frame.locator("summary").click();
  await frame.locator("input").fill("Ada");
  await studio.comment();
  await studio.sendNote("#terms", "Longer");

  await studio.setText("#terms", "Two months");
  await studio.patch(
    { selector: "#title", action: "insert_after", content: "<p id=new>New <b>words</b></p>" },
    { selector: "section:nth-of-type(2)", action: "set_attribute", name: "class", content: "wide" },
    { selector: "#cell", action: "modify_style", content: "padding: 9px" },
    { selector: "section:nth-of-type(1) h1", action: "delete" },
  );
  await shows(frame.locator("#new"), "New words");
  server.write("ink.css", "#new { color: rgb(0, 0, 200) }");
  await eventually(async () => {
    const look = () => [getComputedStyle(document.querySelector("#new")).color, cell.style.padding];
    assert.deepEqual(await studio.inPage(look), ["rgb(0, 0, 200)", "9px"]);
  });
  await studio.showsHead();
  const state = () => [
    at,
    slides[1].className,
    terms.checkVisibility(),
    document.querySelector("input").value,
  ];
  assert.deepEqual(await studio.inPage(state), [1, "on wide", true, "Ada"]);

  // The page is numbered as the new version is.
  await pinned(studio.pin(1), frame.locator("#terms"));
  for (const selector of ["#cell", "#new > b:nth-of-type(1)"]) {
    assert.equal((await studio.sendNote(selector, "x")).anchor_element.selector, selector);
  }

  // The script knows only the slides that it started with.
  const content = "<section><h1>Fourth</h1></section>";
  await studio.patch({ selector: "section:nth-of-type(3)", action: "insert_after", content });
  await studio.showsHead();
  assert.equal(await studio.inPage(() => slides.length), 4);
});

test("an edit that scripts must see reloads the page, with its fields and place", async (t) => {
  const page = (
    greeting,
  ) => `<!doctype html><body style="height: 3000px"><h2>Chapter one</h2><nav></nav>
    <details><summary>More</summary><textarea name=bio></textarea></details>
    <input type=checkbox><select><option>a<option>b</select><output></output>
    <script>
      document.querySelector("nav").append(document.querySelector("h2").textContent);
      oninput = () => document.querySelector("output").value = "${greeting} " + document.querySelector("textarea").value;
    </script>`;
  const studio = await Studio.open(t, { html: page("Hello") });
  const { frame } = studio;
  await studio.usePage();
  await frame.locator("summary").click();
  await frame.locator("textarea").fill("Ada");
  await frame.locator("input").check();
  await frame.locator("select").selectOption("b");
  await studio.inPage(() => scrollTo(0, 40));
  await studio.painted();
  const state = () => {
    const [details, input, select] = document.querySelectorAll("details, input, select");
    return [details.open, input.checked, select.value, scrollY];
  };

  studio.server.write("index.html", page("Welcome"));
  await shows(frame.locator("output"), "Welcome Ada");
  assert.deepEqual(await studio.inPage(state), [true, true, "b", 40]);
  await studio.setText("h2", "Chapter two");
  await shows(frame.locator("nav"), "Chapter two");
  assert.deepEqual(await studio.inPage(state), [true, true, "b", 40]);
});

test("an unused page is loaded again unless its scripts can make nothing of the edit", async (t) => {
  const script = `if (words.textContent === "Sale") document.body.append(" Hurry")`;
  const studio = await Studio.open(t, {
    html: `<!doctype html><noscript><b>No</b></noscript><h1 id=words>Tea</h1><script>${script}</script>`,
  });
  const isReloadedBy = async (...patches) => {
    await studio.inPage(() => Object.assign(window, { isOld: true }) && null);
    await studio.patch(...patches);
    await studio.showsHead();
    return studio.inPage(() => !window.isOld);
  };
  const words = (content) => ({ selector: "h1", action: "set_text", content });
  const more = { selector: "h1", action: "insert_after", content: "<p>More</p>" };

  assert.equal(await isReloadedBy(words("Sage")), false);
  await shows(studio.frame.locator("h1"), "Sage");
  assert.equal(await isReloadedBy(words("Sale"), more), true);
  await shows(studio.frame.locator("body"), "Hurry");
  // Now the script has changed the page.
  assert.equal(await isReloadedBy(words("Mint")), true);
  assert.doesNotMatch(await studio.frame.locator("body").innerText(), /Hurry/);
});
