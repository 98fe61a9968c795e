// What the studio says is so: on its cards, about the files, and when a review ends.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { closeBrowser, newContext } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { BINARY, ENV } from "./support/server.js";
import { Studio, shows } from "./support/studio.js";

after(closeBrowser);

test("a card keeps the agent's words, says what became of its element, and keeps Undo", async (t) => {
  const html = `<!doctype html><body style="margin: 60px">
    <h1>Title</h1>
    <p><a id=link href=old.html>Prices</a></p>
    <hr>
    <div id=box><b id=swapped>Buy now</b></div>
    <hr>
    <p id=gone>Small print</p>
    <hr>`;
  const studio = await Studio.open(t, {
    html,
    browser: { viewport: { width: 1280, height: 1400 } },
  });
  const { server, cards } = studio;
  const asked = { h1: "Wrap", "#link": "Wrong page", "#swapped": "A button", "#gone": "Drop" };
  const [title, link, swapped, gone] = await studio.submit(asked);
  const message = "Keep NO_WRAP (or TAG_BALANCED) on li:nth-of-type(2)?";
  await server.call("reply_to_annotation", { annotation_id: title, message, ask: true });
  await shows(cards.nth(0), message);

  const href = { action: "set_attribute", name: "href", content: "new.html" };
  await studio.patch(
    { selector: "#link", ...href, annotation_id: link },
    { selector: "#swapped", action: "delete", annotation_id: swapped },
    {
      selector: "#box",
      action: "append",
      content: "<button>Order</button>",
      annotation_id: swapped,
    },
    { selector: "#gone", action: "delete", annotation_id: gone },
  );
  await shows(cards.nth(1), "Its markup changed");
  await shows(cards.nth(1).locator("dd").last(), "new.html");
  await shows(cards.nth(2).locator("ins"), "Order");
  await shows(cards.nth(3).locator("dd").last(), "Removed");

  const press = (name) => cards.nth(1).getByRole("button", { name }).click();
  await press("Reopen");
  await press("Withdraw");
  await shows(cards.nth(1), "didn’t undo the change");
  await shows(cards.nth(1).locator("dd").last(), "new.html");
  await press("Undo this change");
  await shows(cards.nth(1), "Undone");
  assert.match(server.read("index.html"), /href=old\.html/);
  assert.doesNotMatch(await cards.nth(1).innerText(), /Undo this|new\.html/);

  // Going back has left this one nothing to undo.
  await server.call("checkout_version", { version_id: studio.preview.version_id });
  await cards.nth(3).getByRole("button", { name: "Withdraw" }).click();
  await shows(cards.nth(3), "Undone");
  assert.doesNotMatch(await cards.nth(3).innerText(), /Undo this|didn’t undo/);
});

test("a page that is moved or deleted is named, until it is back", async (t) => {
  const files = {
    "site/index.html": "<!doctype html><h1>Home</h1>",
    "site/about.html": "<h1>About</h1>",
  };
  const studio = await Studio.open(t, { files, file: "site" });
  const { server, notices } = studio;
  const move = (...names) =>
    fs.renameSync(...names.map((it) => path.join(server.project, "site", it)));
  const { files: pages } = await server.call("list_files", { version_id: await studio.head() });
  const about = pages.find((it) => it.path.endsWith("about.html")).path;
  await studio.submit({ h1: "Longer" }, about);
  await shows(studio.cards, "Longer");
  move("about.html", "about.txt");
  await shows(notices, "about.html was moved or deleted");
  await shows(studio.cards, "about.html was moved or deleted");
  assert.equal(await studio.button("Pin again").count(), 0);
  move("about.txt", "about.html");

  move("index.html", "index.txt");
  await shows(notices, "index.html was moved or deleted");
  move("index.txt", "index.html");
  await eventually(async () => assert.doesNotMatch(await notices.innerText(), /moved/));
});

test("Escape leads out of a page in use, and History is a few keys from there", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><body style="margin: 60px"><button id=open onclick="box.showModal()">Open</button>
      <dialog id=box>Hello</dialog>${"<a href=#>Link</a> ".repeat(40)}`,
  });
  const { page, frame } = studio;
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel);
  await studio.usePage();
  await studio.click("#open");
  await frame.locator("#box").waitFor();
  await page.keyboard.press("Escape");
  await frame.locator("#box").waitFor({ state: "hidden" });
  await page.keyboard.press("Tab");
  await frame.locator("a:focus").waitFor();
  await page.keyboard.press("Escape");
  await eventually(async () => assert.equal(await focused(), "Use page"));
  await page.keyboard.press("ArrowRight");
  assert.equal(await focused(), "Comment");
  await page.keyboard.press("Enter");
  for (let presses = 0; presses < 4; presses++) await page.keyboard.press("Tab");
  assert.equal(await focused(), "History");
  await studio.button("Skip to the notes").press("Enter");
  await page.locator("note-panel :focus").waitFor();
});

test("the demo ends on a screen that says so", async (t) => {
  const demo = spawn(BINARY, ["demo", "--json"], { env: ENV, stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => demo.kill("SIGINT"));
  const [[opened], exit] = [await once(createInterface(demo.stdout), "line"), once(demo, "exit")];
  const studio = new Studio(null, await (await newContext(t)).newPage());
  await studio.visit(JSON.parse(opened));
  await studio.button("Done").click();
  assert.deepEqual(await exit, [0, null]);
  await shows(studio.page.locator("body"), "can close this tab");
  assert.doesNotMatch(await studio.page.locator("body").innerText(), /Reconnecting/);
});
