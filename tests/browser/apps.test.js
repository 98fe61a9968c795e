// The studio on real dev servers: from pointing to the source, and back by undo.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { DevServer, reviewApp } from "./apps/dev-server.js";
import { closeBrowser, newContext } from "./support/browser.js";
import { FULL } from "./support/corpus.js";
import { eventually } from "./support/eventually.js";
import { pinned, Studio, shows } from "./support/studio.js";

after(closeBrowser);

/** The file that writes each app's heading. */
const HEADINGS = {
  react: "src/App.jsx",
  vue: "src/App.vue",
  svelte: "src/App.svelte",
  eleventy: "index.njk",
  "full/next": "app/page.jsx",
  "full/astro": "src/pages/index.astro",
};

for (const [name, file] of Object.entries(HEADINGS)) {
  const skip = name.startsWith("full/") && !FULL && "needs tests/run --full";
  test(`${name}: a note leads to the source, and its change is undone`, { skip }, async (t) => {
    const { server, origin } = await DevServer.start(t, name);
    const studio = await reviewApp(t, server, origin);
    const [heading, original] = [studio.frame.locator("main h1"), server.read(file)];
    const line = original.split("\n").findIndex((text) => text.includes("<h1>Plans")) + 1;
    const complaints = [];
    studio.page.on("console", (it) => /hydrat/i.test(it.text()) && complaints.push(it.text()));
    await shows(heading, "Plans");
    const frame = await studio.frameElement.elementHandle();

    await studio.pick("main h1");
    await shows(studio.box, `${file}:${line}`);
    await studio.page.keyboard.insertText("Say more");
    const { id, path, source, anchor_element } = await studio.send();
    assert.deepEqual([path, source.path, source.line], ["/", file, line]);
    await shows(studio.cards, `${file}:${line}`);

    await studio.setText(anchor_element.selector, "Prices {{a}} <b> & more", id);
    assert.notEqual(server.read(file), original);
    await pinned(studio.pin(1), heading);
    await shows(studio.cards, `Changed ${file}`);
    await studio.button("Undo this change").click();
    await shows(heading, "Plans");
    assert.equal(server.read(file), original);
    assert.ok(await frame.evaluate((element) => element.isConnected), "the frame was replaced");
    assert.deepEqual(complaints, []);
  });
}

describe("the studio on one React app", () => {
  const cleanUps = [];
  const suite = { after: (cleanUp) => cleanUps.push(cleanUp) };
  after(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
  });
  let starting;

  /** A new session each time. They share the dev server, which is slow to start. */
  async function open(t) {
    starting ??= DevServer.start(suite, "react", { renders: true });
    const dev = await starting;
    const studio = await reviewApp(t, dev.server, dev.origin);
    t.after(() => dev.server.call("delete_session", { session_id: studio.sessionId }));
    await shows(studio.frame.locator("h1"), "Plans");
    return { studio, dev, server: dev.server };
  }

  async function use(studio, selector) {
    await studio.usePage();
    await studio.click(selector);
    await studio.comment();
  }

  test("a note stays on its row and its route, and moves to no look-alike", async (t) => {
    const { studio } = await open(t);
    const buy = (plan) => `li:has-text("${plan}") button`;
    await studio.pick(buy("Plus"));
    await shows(studio.box, "1 of 3");
    await studio.page.keyboard.insertText("Make this stand out");
    await studio.sendOnly();
    // Rows are keyed by their index, so React fills this button's element with the next plan.
    await use(studio, "#drop");
    await pinned(studio.pin(1), studio.frame.locator(buy("Plus")));
    await use(studio, "#drop");
    await studio.pin(1).waitFor({ state: "hidden" });
    await studio.cards.click({ position: { x: 4, y: 4 } });
    await studio.button("Pin again").click();
    await studio.click(buy("Team"));
    await pinned(studio.pin(1), studio.frame.locator(buy("Team")));
    await studio.page.reload();
    await pinned(studio.pin(1), studio.frame.locator(buy("Team")));

    await studio.frame
      .getByLabel("Coupon")
      .evaluate((field) => Reflect.set(field, "value", "SPRING"));
    await use(studio, "text=About");
    await studio.isOn("/about?tab=2");
    await studio.select("h1", "us");
    await studio.page.keyboard.insertText("Who?");
    const { path, kind, anchor_element } = await studio.send();
    assert.deepEqual([path, kind, anchor_element.quote.exact], ["/about?tab=2", "text", "us"]);
    await studio.cards.first().click({ position: { x: 4, y: 4 } });
    await studio.isOn("/");
    await pinned(studio.pin(1), studio.frame.locator(buy("Team")));
    await studio.pin(2).waitFor({ state: "hidden" });
    assert.equal(await studio.frame.getByLabel("Coupon").inputValue(), "SPRING");
  });

  test("a rewording says how much it changes, or becomes a note", async (t) => {
    const { studio, server } = await open(t);
    const original = server.read("src/Plan.jsx");
    await studio.retype("li:first-child button", "Order");
    await shows(studio.box, "3 elements show these words");
    await studio.button("Save").click();
    await shows(studio.frame.locator("li:last-child"), "Team Order");
    await shows(studio.frame.locator("li:first-child"), "Basic Order");
    assert.equal(server.read("src/Plan.jsx"), original.replace("Buy", "Order"));
    await studio.button("Undo").click();
    await shows(studio.frame.locator("li:first-child"), "Basic Buy");

    await studio.retype("#count", "Many");
    await studio.button("Save").click();
    await shows(studio.cards, "Change the wording to: “Many”");
    await shows(studio.frame.locator("#count"), "21");
  });

  test("words that are typed while the page is being captured stay out of the capture", async (t) => {
    const { studio, server } = await open(t);
    const [heading, original] = [studio.frame.locator("h1"), server.read("src/App.jsx")];
    // A capture fetches each linked stylesheet before it reads the page.
    let onTyped;
    const typed = new Promise((resolve) => {
      onTyped = resolve;
    });
    await studio.page.route("**/slow.css", async (route) => {
      if (route.request().resourceType() === "fetch") await typed;
      await route.fulfill({ contentType: "text/css", body: "" });
    });
    await studio.inPage(async () => {
      const link = Object.assign(document.createElement("link"), {
        rel: "stylesheet",
        href: "/slow.css",
      });
      await new Promise((onload) => document.head.append(Object.assign(link, { onload })));
    });
    const captures = [];
    studio.page.on(
      "request",
      (it) => it.url().includes("capture_app") && captures.push(it.postData()),
    );

    await studio.retype("h1", "Tariffs");
    await studio.painted();
    onTyped();
    await shows(heading, "Tariffs");
    await eventually(() => assert.notEqual(captures.length, 0));
    assert.ok(!captures.join().includes("Tariffs"), "a capture holds the typed words");
    await studio.button("Save").click();
    await studio.button("Undo").waitFor();
    assert.equal(server.read("src/App.jsx"), original.replace(">Plans<", ">Tariffs<"));
    await shows(heading, "Tariffs");
    await studio.button("Undo").click();
    await shows(heading, "Plans");
  });

  test("a card says that it has no after picture, until a later edit gives it one", async (t) => {
    const { studio, server } = await open(t);
    await use(studio, "#open");
    const { id } = await studio.sendNote("h2", "Too vague");
    await use(studio, "#open");
    await studio.patch({
      selector: "h2",
      action: "set_text",
      content: "Cancel soon",
      annotation_id: id,
    });
    await shows(studio.cards, "There is none from after it");

    await use(studio, "#open");
    await pinned(studio.pin(1), studio.frame.locator("h2"));
    const answered = server.read("src/App.jsx");
    server.write("src/App.jsx", answered.replace("Terms", "Conditions"));
    await studio.cards.locator(".crops img").nth(1).waitFor();
    server.write("src/App.jsx", answered);
    await shows(studio.frame.locator("#open"), "Terms");
    await server.call("revert_annotation", { annotation_id: id });
  });

  test("a drawing has an after picture though the next edit follows at once", async (t) => {
    const { studio, server } = await open(t);
    const original = server.read("src/App.jsx");
    await studio.comment("Draw");
    await studio.circle("#drop");
    await studio.page.keyboard.insertText("Say less");
    const { id } = await studio.send();
    await studio.setText("#drop", "Remove one", id);
    server.write("src/App.jsx", server.read("src/App.jsx").replace("Plans", "Prices"));
    await studio.cards.locator(".crops img").nth(1).waitFor();
    server.write("src/App.jsx", original);
    await shows(studio.frame.locator("h1"), "Plans");
  });

  test("a route is reached by typing its name", async (t) => {
    const { studio } = await open(t);
    await studio.button("Pages: /").click();
    await studio.page.getByLabel("Find a page").fill("about");
    await studio.page.keyboard.press("Enter");
    await studio.isOn("/about");
  });

  test("the page button names a hash route, but no place in a page", async (t) => {
    const { studio } = await open(t);
    await studio.inPage(() => location.assign("#/tables"));
    await studio.isOn("/#/tables");
    await studio.inPage(() => location.assign("#count"));
    await studio.isOn("/");
  });

  test("a note in an open dialog has pictures, and drawings and page notes arrive", async (t) => {
    const { studio, server } = await open(t);
    await use(studio, "#open");
    const { id } = await studio.sendNote("h2", "Too vague");
    await studio.cards.getByAltText("As it was seen").waitFor();
    await studio.setText("h2", "Cancel within thirty days", id);
    await studio.cards.locator(".crops img").nth(1).waitFor();
    await server.call("revert_annotation", { annotation_id: id });

    await studio.comment("Draw");
    await studio.circle("#drop");
    await studio.page.keyboard.insertText("Move this");
    assert.equal((await studio.send()).kind, "region");
    await studio.page.keyboard.press("p");
    await studio.typing();
    await studio.page.keyboard.insertText("Too plain");
    assert.equal((await studio.send()).kind, "page");
  });

  test("a guest can use the app and leave notes, and is shown no source", async (t) => {
    const { studio, server } = await open(t);
    const { url } = await server.call("create_share_link", { name: "Guest" });
    const guest = new Studio(server, await (await newContext(t)).newPage());
    await guest.visit({ url, session_id: studio.sessionId });
    await shows(guest.frame.locator("h1"), "Plans");
    const { id } = await guest.sendNote("h1", "Say more");
    await guest.setText("h1", "Prices", id);
    await shows(guest.cards, "Changed");
    assert.doesNotMatch(await guest.cards.innerText(), /src\/|Undo/);
    for (const path of ["/vite.config.mjs", "/package.json", "/src/App.jsx?raw"]) {
      assert.equal(await guest.inPage(async (path) => (await fetch(path)).status, path), 403, path);
    }
    await server.call("revert_annotation", { annotation_id: id });
  });

  test("the review outlasts a restart of the dev server, with what was typed", async (t) => {
    const { studio, dev } = await open(t);
    await studio.pick("li:last-child b");
    await studio.page.keyboard.insertText("Half a thought");
    await shows(studio.box, "src/Plan.jsx");
    await dev.stop();
    await shows(studio.notices, "has stopped");
    await studio.page.reload();
    await shows(studio.frame.locator("body"), "not running");
    await dev.spawn();
    await shows(studio.frame.locator("h1"), "Plans");
    await eventually(async () => assert.equal(await studio.notices.innerText(), ""));
    assert.equal(await studio.field.inputValue(), "Half a thought");
    await studio.field.focus();
    assert.equal((await studio.send()).source.path, "src/Plan.jsx");
    await pinned(studio.pin(1), studio.frame.locator("li:last-child b"));
  });
});
