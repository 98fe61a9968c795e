// Pages on which what is seen is not what gets the pointer, or the keyboard.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { outlines, pinned, Studio, shows } from "./support/studio.js";

after(closeBrowser);

test("invisible layers take neither a click nor a selection, and a visible one does", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><style>
        body { margin: 60px } article { position: relative; width: 300px; padding: 30px; margin: 30px }
        .over, .wide::after { content: ""; position: absolute; inset: 0 }
      </style>
      <article><p id=a>Seven days free</p><a class=over href=#buy aria-label=Buy></a></article>
      <article><p id=b>Yearly</p><a class=wide href=#buy>Buy</a></article>
      <article><p id=c>Sold out</p><div id=veil class=over style="background: #0005"></div></article>
      <div style="position: fixed; inset: 0"><p>Toast</p></div>
      <div style="position: fixed; inset: 0; opacity: 0; background: red">Closed menu</div>`,
  });
  for (const [clicked, selector] of [
    ["#a", "#a"],
    ["#b", "#b"],
    ["#c", "#veil"],
  ]) {
    assert.equal((await studio.sendNote(clicked, "x")).anchor_element.selector, selector);
  }
  await studio.select("#a", "days");
  await studio.page.keyboard.type("x");
  assert.equal((await studio.send()).anchor_element.quote.exact, "days");
});

test("a declarative shadow root's words are quoted as they are shown", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><body style="margin: 60px"><plan-card><template shadowrootmode=open>
      <style>b { color: teal }</style><b>Starting from</b> <slot name=price></slot> <slot></slot>
      </template>a month <i slot=price>9</i><u slot=none>Unseen</u></plan-card>`,
  });
  const whole = await studio.sendNote("b", "x");
  assert.equal(whole.anchor_element.quote.exact, "Starting from 9 a month");
  await studio.select("b", "from");
  await studio.page.keyboard.type("Drop it");
  const { anchor_element, comment, script_made } = await studio.send();
  assert.deepEqual([anchor_element.quote.exact, comment, script_made], ["from", "Drop it", false]);
});

test("a note inside a local frame names the element in that frame's page", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><body style="margin: 60px; height: 2000px"><h1>Drafts</h1>
      <iframe id=a src="drafts/a.html" style="padding: 9px"></iframe>
      <div style="position: relative; margin-top: 200px"><iframe id=b src="drafts/b.html"></iframe>
      <a href=drafts/b.html style="position: absolute; inset: 0"></a></div>`,
    files: {
      "drafts/a.html": '<body style="margin: 40px"><p id=offer>Free for a month</p><input>',
      "drafts/b.html": '<body style="margin: 40px"><h2 id=title>Second</h2>',
    },
  });
  const { page } = studio;
  const [a, b] = ["#a", "#b"].map((id) => studio.frame.frameLocator(id));
  const noteOn = async (element) => {
    await studio.painted();
    const { x, y } = await element.boundingBox();
    await page.mouse.click(x + 20, y + 8);
    await studio.typing();
    await outlines(page.locator(".outline.chosen"), element);
    await page.keyboard.type("x");
    const { path, anchor_element } = await studio.send();
    return [path, anchor_element.selector];
  };
  await studio.usePage();
  // The inner page hears of the mode a moment after the outer.
  await eventually(async () => {
    await a.locator("input").fill("Kept");
    assert.equal(await a.locator("input").inputValue(), "Kept");
  });
  await studio.comment();
  assert.deepEqual(await noteOn(a.locator("#offer")), ["drafts/a.html", "#offer"]);
  assert.deepEqual(await noteOn(b.locator("#title")), ["drafts/b.html", "#title"]);
  await studio.inPage(() => scrollTo(0, 30));
  await pinned(studio.pin(1), a.locator("#offer"));

  const content = "<h3>Offer</h3>";
  await studio.patch({
    path: "drafts/a.html",
    selector: "#offer",
    action: "insert_before",
    content,
  });
  await shows(a.locator("h3"), "Offer");
  await pinned(studio.pin(1), a.locator("#offer"));
  assert.equal(await a.locator("input").inputValue(), "Kept");
});

test("a page that moves the focus on a timer does not take the reviewer's typing", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><h1>Scan</h1><input id=code><dialog id=tip><input></dialog>
      <script>let ticks = 0; setInterval(() => { ticks++; window.focus(); code.focus(); code.select() }, 10)</script>`,
  });
  const { keyboard } = studio.page;
  await studio.pick("h1");
  const start = await studio.inPage(() => ticks);
  await keyboard.type("Every letter ", { delay: 20 });
  assert.ok((await studio.inPage(() => ticks)) > start);
  await studio.inPage(() => tip.showModal());
  await studio.painted();
  await studio.typing();
  await keyboard.type("arrives");
  assert.equal((await studio.send()).comment, "Every letter arrives");

  // In use, the page has its way.
  await studio.inPage(() => tip.close());
  await studio.usePage();
  await studio.frame.locator("h1").click();
  await eventually(async () => assert.ok(await studio.inPage(() => code.matches(":focus"))));
  await keyboard.type("A");
  assert.equal(await studio.frame.locator("#code").inputValue(), "A");
});
