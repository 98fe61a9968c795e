// The list of sessions, and uploads.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { after, test } from "node:test";
import { zipSync } from "fflate";
import { closeBrowser, newContext } from "./support/browser.js";
import { dropFiles } from "./support/scenes.js";
import { BINARY, ENV, Server, SITE } from "./support/server.js";
import { Studio, shows } from "./support/studio.js";

after(closeBrowser);

async function openHome(t, options) {
  const server = await Server.start(t, { from: SITE, ...options });
  const studio = new Studio(server, await (await newContext(t)).newPage());
  await studio.page.goto(server.origin);
  return studio;
}

async function choose({ page }, name, content) {
  const button = page.getByRole("button", { name: "Choose a file" });
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button.click()]);
  await chooser.setFiles({
    name,
    mimeType: "application/octet-stream",
    buffer: Buffer.from(content),
  });
}

const zip = (files) =>
  zipSync(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])),
  );

test("a dropped folder opens its index, and sessions can be searched and reopened", async (t) => {
  const studio = await openHome(t);
  const { server, page } = studio;
  await shows(page.locator("main"), "will be listed here");
  await dropFiles(page, [SITE]);
  await shows(studio.frame.locator("#headline"), "Grow dinner");
  assert.equal(
    await studio.inPage(() => getComputedStyle(document.body).backgroundColor),
    "rgb(251, 248, 241)",
  );

  const { session_id } = await server.call("preview_html", { file_path: "care.html" });
  await server.call("close_preview", { session_id });
  await page.getByRole("link", { name: "All pages" }).click();
  await shows(page.locator(".sessions"), "site");
  await page.getByRole("searchbox").fill("nothing like it");
  await shows(page.locator("main"), "No page matches");
  await page.getByRole("searchbox").fill("CARE");
  await shows(page.locator(".session"), "Closed");
  await page.locator(".session").click();
  await shows(studio.frame.locator("h1"), "Five minutes a week");
});

test("a zip with no index asks which page, whose assets then load from any folder", async (t) => {
  const studio = await openHome(t);
  await choose(
    studio,
    "shop.zip",
    zip({
      "site/a.html": "<p>A",
      "site/deep/b.html":
        "<link rel=stylesheet href=../far.css><link rel=stylesheet href=near.css><p>B",
      "site/far.css": "p { color: rgb(1, 2, 3) }",
      "site/near.css": "p { width: 1px }",
      "site/deep/near.css": "p { width: 77px }",
      "site/.env": "secret",
      "__MACOSX/site/._a.html": "junk",
    }),
  );
  await shows(studio.page.getByRole("dialog"), "site/a.html");
  assert.deepEqual((await studio.server.call("list_sessions")).sessions, []);
  await studio.button("site/deep/b.html").click();
  await shows(studio.frame.locator("p"), "B");
  const style = await studio.frame
    .locator("p")
    .evaluate((p) => [getComputedStyle(p).color, p.offsetWidth]);
  assert.deepEqual(style, ["rgb(1, 2, 3)", 77]);
  assert.equal((await studio.server.call("list_sessions")).sessions[0].name, "shop");
});

test("a bad upload gets a clear message, and nothing is stored", async (t) => {
  const studio = await openHome(t, {
    flags: ["--max-page-bytes", "2000", "--max-asset-bytes", "50000"],
  });
  for (const [name, content, message] of [
    ["notes.txt", "Words", "no web page"],
    ["large.html", `<p>${"x".repeat(3000)}`, "too large"],
    [
      "escape.zip",
      zip({ "index.html": "<p>Hi", "../outside.css": "p {}" }),
      "outside its own folder",
    ],
    ["binary.html", "\0\x01\x02\0".repeat(50), "no web page"],
    ["rooted.zip", zip({ "index.html": "<p>Hi", "/etc/a.css": "p {}" }), "outside its own folder"],
    ["bomb.zip", zip({ "index.html": "<p>Hi", "a.css": " ".repeat(5_000_000) }), "too large"],
    ["broken.zip", "PK not a zip", "damaged"],
  ]) {
    await choose(studio, name, content);
    await shows(studio.page.getByRole("alert"), message);
  }
  assert.deepEqual((await studio.server.call("list_sessions")).sessions, []);
  await choose(studio, "fine.html", "<p>Fine");
  await shows(studio.frame.locator("p"), "Fine");
});

test("a background server's home page needs the link from `agentic-html home`", async (t) => {
  const run = (...args) =>
    execFileSync(BINARY, ["--json", ...args], { cwd: server.project, env: ENV });
  t.after(() => run("stop"));
  const server = await Server.start(t, { from: SITE });
  await server.kill("SIGTERM");
  const { url: review } = JSON.parse(run("preview", path.join(server.project, "index.html")));
  const studio = new Studio(server, await (await newContext(t)).newPage());
  const { page } = studio;
  await studio.visit({ url: review });
  await page.getByRole("link", { name: "All pages" }).click();
  await shows(page.locator("main"), "agentic-html home");

  const url = new URL(JSON.parse(run("home")).url);
  await page.goto(url.href);
  await shows(page.locator(".sessions"), "index.html");
  assert.equal(new URL(page.url()).hash, "");
  const status = async (route, key) => {
    const headers = { "x-agentic-html-home": key };
    return (await fetch(url.origin + route, { method: "POST", headers, body: "{}" })).status;
  };
  const key = url.hash.slice("#key=".length);
  assert.equal(await status("/home/v1/tools/list_sessions", key), 200);
  assert.equal(await status("/home/v1/tools/list_sessions", "wrong"), 401);
  assert.equal(await status("/home/v1/tools/preview_html", key), 403);
  assert.equal(await status("/v1/tools/list_sessions", key), 401);
});
