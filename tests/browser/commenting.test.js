import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { outlines, pinned, Studio, shows } from "./support/studio.js";

after(closeBrowser);

const SUBMIT = "**/v1/tools/submit_annotations";

test("hovering outlines an element, and a click opens a box beside it", async (t) => {
  const studio = await Studio.open(t);
  const headline = studio.frame.locator("#headline");
  await headline.hover();
  await outlines(studio.page.locator(".outline.hover"), headline);
  await shows(studio.page.locator(".outline.hover"), "Heading");

  await studio.pick("#headline");
  await shows(studio.box.locator("[aria-current]"), "Heading");
  const [box, element] = [await studio.box.boundingBox(), await headline.boundingBox()];
  const gap = box.y - element.y - element.height;
  assert.ok(gap > 0 && gap < 20 && Math.abs(box.x - element.x) < 1, JSON.stringify(box));
  assert.ok(await studio.button("Send").isDisabled());

  await studio.page.keyboard.type("Shorter");
  await studio.page.keyboard.press("Shift+Enter");
  await studio.page.keyboard.type("and bolder");
  await studio.page.keyboard.press("Enter");
  await shows(studio.notices, "Note 1 was sent");
  const [note] = await studio.notes();
  assert.equal(note.comment, "Shorter\nand bolder");
  assert.equal(note.anchor_element.selector, "#headline");
  assert.deepEqual(
    note.viewport,
    await studio.inPage(() => ({ width: innerWidth, height: innerHeight })),
  );
  assert.equal(note.script_made, false);
});

test("clicks and keys reach the page only while it is being used", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><input id=tick type=checkbox><script>
      heard = [];
      for (const type of ["pointerdown", "mousedown", "mouseup", "click", "keydown"])
        addEventListener(type, () => heard.push(type), true);
    </script>`,
  });
  await studio.pick("#tick");
  await studio.page.keyboard.press("Escape");
  await studio.page.keyboard.press("x");
  assert.deepEqual(await studio.inPage(() => [heard, tick.checked]), [[], false]);

  await studio.usePage();
  await studio.frame.locator("#tick").click();
  await studio.page.keyboard.press("x");
  const all = ["pointerdown", "mousedown", "mouseup", "click", "keydown"];
  assert.deepEqual(await studio.inPage(() => [heard, tick.checked]), [all, true]);
  assert.ok(await studio.box.isHidden());
});

test("what scripts made maps to the nearest element of the source", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><style>body { margin: 40px } li, p, div { padding: 8px }</style>
      <ul id=list><li>First</li><li id=second>Second</li></ul>
      <div id=copies></div><div id=rebuilt><p id=kept>Rebuilt</p></div><div id=host></div>
      <script>
        list.insertAdjacentHTML("afterbegin", "<li id=made>Made</li>");
        copies.append(Object.assign(second.cloneNode(true), { id: "copy" }));
        rebuilt.innerHTML += "";
        host.attachShadow({ mode: "open" }).innerHTML = "<p id=shadowed>In shadow</p>";
        document.body.insertAdjacentHTML("beforeend", "<p id=loose>Loose</p>");
      </script>`,
  });
  for (const [clicked, selector, scriptMade] of [
    ["#made", "#list", true],
    ["#second", "#second", false],
    ["#copy", "#copies", true],
    ["#kept", "#kept", false],
    ["#shadowed", "#host", false],
    ["#loose", "body", true],
  ]) {
    const note = await studio.sendNote(clicked, clicked);
    assert.deepEqual([note.anchor_element.selector, note.script_made], [selector, scriptMade]);
  }
});

test("disabled controls, embedded frames and drawings take notes", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><style>body { margin: 40px }</style>
      <p><button id=off disabled>Off</button> <a id=inert style="pointer-events: none">Inert</a></p>
      <iframe id=embedded srcdoc="<p>Inside"></iframe>
      <svg id=icon width=24 height=24><rect width=24 height=24 /></svg>
      <svg width=200 height=100><rect id=bar width=200 height=100 /></svg>`,
  });
  for (const selector of ["#off", "#inert", "#embedded", "#icon", "#bar"]) {
    assert.equal((await studio.sendNote(selector, "x")).anchor_element.selector, selector);
  }
});

test("the box takes the focus back from a frame that gets it after the click", async (t) => {
  const studio = await Studio.open(t, { html: "<button id=off disabled>Off</button>" });
  await studio.pick("#off");
  await studio.frameElement.evaluate((frame) => frame.focus());
  await studio.typing();
  await studio.page.keyboard.type("Turn it on");
  assert.equal((await studio.send()).comment, "Turn it on");
});

test("a page's CSP, reset, top z-index, modal dialog and focus trap do not get in the way", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html>
      <meta http-equiv=Content-Security-Policy
        content="default-src 'none'; style-src 'nonce-a'; script-src 'nonce-a'; require-trusted-types-for 'script'">
      <style nonce=a>
        body > :not(dialog), html > :not(body) { all: unset !important }
        head, script { display: none !important }
        body::after { content: ""; position: fixed; inset: 0; z-index: 2147483647; background: #fff }
      </style>
      <dialog id=modal><p id=words>In a dialog</p><input id=trap></dialog>
      <script nonce=a>
        modal.showModal();
        addEventListener("focusout", () => setTimeout(() => trap.focus()), true);
        addEventListener("blur", () => setTimeout(() => trap.focus()), true);
      </script>`,
  });
  await studio.usePage();
  await studio.frame.locator("#trap").click();
  await studio.comment();
  const note = await studio.sendNote("#words", "Typed in full");
  assert.deepEqual([note.anchor_element.selector, note.comment], ["#words", "Typed in full"]);
  await pinned(studio.pin(1), studio.frame.locator("#words"));
  await studio.pin(1).click();
  await outlines(studio.page.locator(".outline.chosen"), studio.frame.locator("#words"));
  assert.equal(await studio.inPage(() => modal.open), true);
});

test("Enter and Escape during IME composition neither send nor cancel", async (t) => {
  const studio = await Studio.open(t);
  await studio.pick("#headline");
  const devtools = await studio.page.context().newCDPSession(studio.page);
  await devtools.send("Input.imeSetComposition", {
    text: "みだし",
    selectionStart: 3,
    selectionEnd: 3,
  });
  await studio.page.keyboard.press("Enter");
  await studio.page.keyboard.press("Control+Enter");
  await studio.page.keyboard.press("Escape");
  await devtools.send("Input.insertText", { text: "見出し" });
  await studio.send();
  assert.deepEqual(
    (await studio.notes()).map((note) => note.comment),
    ["見出し"],
  );
});

test("sending twice makes one note, also when the receipt is lost and the tab reloaded", async (t) => {
  const studio = await Studio.open(t);
  await studio.page.route(SUBMIT, async (route) => {
    await route.fetch();
    await route.abort();
  });
  // A route is certain to hold only for a page that loads after it.
  await studio.page.reload();
  await studio.pick("#headline");
  await studio.page.keyboard.type("Once");
  await studio.page.keyboard.press("Control+Enter");
  await studio.page.keyboard.press("Control+Enter");
  await shows(studio.box, "Not sent");
  assert.equal(await studio.field.inputValue(), "Once");

  await studio.page.unrouteAll({ behavior: "wait" });
  await studio.page.reload();
  await studio.typing();
  assert.equal(await studio.field.inputValue(), "Once");
  await studio.send();
  assert.equal((await studio.notes()).length, 1);
});

test("a refused note keeps its text and says why in plain words", async (t) => {
  const studio = await Studio.open(t);
  await studio.pick("#headline");
  await studio.page.keyboard.insertText("long ".repeat(1000));
  await studio.button("Send").click();
  await shows(studio.box, "too long");
  assert.equal((await studio.field.inputValue()).length, 5000);
});

test("Escape keeps the words for later, and Cancel discards them", async (t) => {
  const studio = await Studio.open(t);
  await studio.pick("#headline");
  await studio.page.keyboard.type("Half a thought");
  await studio.page.keyboard.press("Escape");
  await studio.box.waitFor({ state: "hidden" });
  await studio.pick(".hero-art");
  assert.equal(await studio.field.inputValue(), "Half a thought");
  await studio.button("Cancel").click();
  await studio.pick("#headline");
  assert.equal(await studio.field.inputValue(), "");
});

test("a note typed while a new version arrives stays whole, on the same look-alike", async (t) => {
  const card = "<p class=card>Same words</p>";
  const studio = await Studio.open(t, {
    html: `<!doctype html><main id=cards style="margin: 60px">${card}${card}</main>
      <input id=greedy><script>greedy.focus()</script>`,
  });
  await studio.pick(".card >> nth=1");
  await studio.page.keyboard.type("Before, ");
  await studio.patch({ selector: "#cards", action: "prepend", content: card });
  await studio.frame.locator(".card >> nth=2").waitFor();
  await outlines(studio.page.locator(".outline.chosen"), studio.frame.locator(".card >> nth=2"));
  await studio.page.keyboard.type("and after");
  const note = await studio.send();
  assert.equal(note.comment, "Before, and after");
  assert.equal(note.anchor_element.selector, "#cards > p:nth-of-type(3)");
});

test("a note can be made and answered with the keyboard alone", async (t) => {
  const studio = await Studio.open(t, {
    html: "<!doctype html><h1>Title</h1><p id=second>Words</p>",
  });
  const { keyboard } = studio.page;
  await studio.button("Done").focus();
  await keyboard.press("Tab");
  await eventually(async () => assert.ok(await studio.inPage(() => document.hasFocus())));
  await keyboard.press("ArrowDown");
  await keyboard.press("ArrowDown");
  await outlines(studio.page.locator(".outline.hover"), studio.frame.locator("#second"));
  await keyboard.press("Enter");
  await studio.typing();
  await keyboard.type("By keys");
  assert.equal((await studio.send()).anchor_element.selector, "#second");
  await keyboard.press("Escape");
  await studio.page.locator(".switch :focus").waitFor();

  await keyboard.press("j");
  await studio.page.locator("note-card :focus").waitFor();
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await keyboard.type("And a reply");
  await keyboard.press("Enter");
  await shows(studio.cards.locator(".reply"), "And a reply");
  await studio.page.locator(".note-heading:focus").waitFor();
  await keyboard.press("?");
  await shows(studio.page.getByRole("dialog", { name: "Keyboard shortcuts" }), "Use the page");
  await keyboard.press("Escape");
  await studio.page.locator("dialog").waitFor({ state: "detached" });
  await keyboard.press("v");
  assert.equal(await studio.button("Use page").getAttribute("aria-pressed"), "true");
});

test("on a phone a finger can point, draw and select", async (t) => {
  const browser = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };
  const studio = await Studio.open(t, { browser });
  await studio.frame.locator("#headline").tap();
  await studio.typing();
  const { x, width } = await studio.box.boundingBox();
  assert.ok(x >= 0 && x + width <= 360);
  await studio.page.keyboard.type("From a phone");
  await studio.button("Send").tap();
  await studio.pin(1).tap();
  await studio.cards.getByText("From a phone").waitFor();
  assert.equal(await studio.page.evaluate(() => document.documentElement.scrollWidth), 360);

  await studio.button("Show notes").tap();
  await studio.comment("Draw");
  // The notes took half of the window, so the page may have scrolled to keep the headline in view.
  await studio.painted();
  await studio.inPage(() => scrollTo({ top: 0, behavior: "instant" }));
  const devtools = await studio.page.context().newCDPSession(studio.page);
  const touch = (type, ...touchPoints) =>
    devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  await studio.painted();
  await touch("touchStart", { x: 60, y: 420 });
  for (const y of [390, 360, 330]) await touch("touchMove", { x: y - 200, y });
  await touch("touchEnd");
  await studio.typing();
  await studio.page.keyboard.type("By finger");
  assert.equal((await studio.send()).ink.length, 1);
  assert.equal(await studio.inPage(() => scrollY), 0);

  // The browser's own handles make a finger's selection.
  await studio.comment();
  await studio.inPage(() =>
    getSelection().setBaseAndExtent(headline.firstChild, 0, headline.firstChild, 4),
  );
  await shows(studio.box, "“Grow”");
});
