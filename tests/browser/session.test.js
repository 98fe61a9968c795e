// New versions, and losing and regaining the server.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser, newContext } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { Studio, shows } from "./support/studio.js";

after(closeBrowser);

test("a new version keeps the fragment and every scroll position", async (t) => {
  const studio = await Studio.open(t, {
    html: `<!doctype html><style>html { scroll-behavior: smooth } body { height: 4000px }</style>
      <a id=jump href="#far">Jump</a><h1 id=far style="margin-top: 1000px">Old</h1>
      <div id=box style="height: 100px; overflow: auto"><div style="height: 900px"></div></div>`,
  });
  await studio.usePage();
  await studio.frame.locator("#jump").click();
  await studio.scrolledTo(await studio.inPage(() => far.offsetTop));
  await studio.inPage(() => {
    scrollTo({ top: 777, behavior: "instant" });
    box.scrollTo(0, 333);
  });
  await studio.patch({ selector: "#far", action: "set_text", content: "New" });
  await shows(studio.frame.locator("#far"), "New");
  const place = await studio.inPage(() => [location.hash, scrollY, box.scrollTop]);
  assert.deepEqual(place, ["#far", 777, 333]);
});

test("the old version stays on screen until the new one can be painted", async (t) => {
  const studio = await Studio.open(t);
  const stage = studio.page.locator(".stage");
  const before = await stage.screenshot();
  let release;
  const requested = new Promise((resolve) => {
    studio.page.route(
      "**/style.css",
      (route) => {
        release = () => route.continue();
        resolve();
      },
      { times: 1 },
    );
  });
  await studio.patch({ selector: "#headline", action: "set_text", content: "New" });
  await requested;
  assert.ok(before.equals(await stage.screenshot()), "the picture changed while loading");
  await release();
  await shows(studio.frame.locator("#headline"), "New");
  assert.equal(await studio.page.locator("iframe").count(), 1);
});

test("outside edits to the page and to its stylesheet appear, and forks do not", async (t) => {
  const studio = await Studio.open(t);
  const { server } = studio;
  const patches = [{ selector: "#headline", action: "set_text", content: "Forked" }];
  await server.call("apply_patch", { version_id: await studio.head(), patches, fork: true });
  server.write("index.html", server.read("index.html").replace("Basil<", "Sage<"));
  await shows(studio.frame.locator("#basil h3"), "Sage");
  await shows(studio.frame.locator("#headline"), "Grow dinner");
  server.write("style.css", `${server.read("style.css")} h1 { color: rgb(1, 2, 3) }`);
  await eventually(async () => {
    assert.equal(await studio.inPage(() => getComputedStyle(headline).color), "rgb(1, 2, 3)");
  });
});

test("after a restart the studio reconnects, keeps what was typed and misses no event", async (t) => {
  const studio = await Studio.open(t);
  const { server, page } = studio;
  const { id } = await studio.sendNote("#headline", "Shorter");
  await studio.pick(".hero-art");
  await server.kill();
  await shows(page.locator("notice-stack"), "Reconnecting");
  await page.keyboard.type("Typed offline");
  await page.keyboard.press("Control+Enter");
  await shows(studio.box, "no connection");

  // A whole run happens before the studio is let back in. Only its events tell of it.
  await page.route("**/get_viewer", (route) => route.abort());
  await server.spawn();
  const run_id = await studio.startRun();
  await studio.patch({
    selector: "#headline",
    action: "set_text",
    content: "Herbs",
    annotation_id: id,
  });
  await server.call("finish_run", { run_id, status: "committed" });
  await page.unrouteAll();

  await shows(studio.agent, "The agent has finished");
  await shows(studio.frame.locator("#headline"), "Herbs");
  assert.doesNotMatch(await studio.notices.innerText(), /Reconnecting/);
  const note = await studio.send();
  assert.deepEqual([note.comment, note.anchor_element.selector], ["Typed offline", "img.hero-art"]);
});

test("the loading and closed states say what is going on", async (t) => {
  const studio = await Studio.open(t);
  const { server, page } = studio;
  const held = new Promise((resolve) => page.route("**/get_viewer", resolve, { times: 1 }));
  await page.reload();
  await shows(page.locator(".stage"), "Opening the page");
  await (await held).continue();
  await studio.ready();

  await studio.pick("#headline");
  await page.keyboard.type("Never sent");
  await server.call("close_preview", { session_id: studio.sessionId });
  await shows(page.locator("main"), "This review is closed");
  await shows(page.locator("main"), "Never sent");
  assert.equal(await page.locator("iframe").count(), 0);
});

test("a local server ends an idle guest's studio when their link is revoked", async (t) => {
  const owner = await Studio.open(t);
  const session_id = owner.sessionId;
  const { url, link } = await owner.server.call("create_share_link", { session_id, name: "Ada" });
  const guest = new Studio(owner.server, await (await newContext(t)).newPage());
  await guest.visit({ url, session_id });
  await guest.sendNote("#headline", "Shorter");

  await owner.server.call("revoke_share_link", { link_id: link.link_id });
  await shows(guest.page.locator("main"), "Your access has ended");
});
