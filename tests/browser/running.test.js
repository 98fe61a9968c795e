// A page runs in the studio's frame as it does in a tab of its own.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser, newContext } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { Server } from "./support/server.js";
import { Studio, shows } from "./support/studio.js";

after(closeBrowser);

const textsAt = (urls) =>
  Promise.all(urls.map((url) => fetch(url).then((reply) => (reply.ok ? reply.text() : null))));

test("scripts find the markup as it was written, and what they rebuild still takes notes", async (t) => {
  const body = `<div id="app"><h2>Plans</h2><p class="price">{{ price }}</p><p>A<br>B</p></div>
    <div id="list"><p>Loading</p></div><iframe src="part.html"></iframe>`;
  const html = `<!doctype html><html lang="en"><head><title>T</title></head><body>${body}<script>
    window.seen = document.documentElement.outerHTML;
    app.innerHTML = app.innerHTML.replace("{{ price }}", "9 a month");
    list.innerHTML = "<p>Loaded</p>";
  </script></body></html>`;
  const part =
    "<p><b>Part</b></p><script>parent.part = document.body.firstChild.outerHTML</script>";
  const studio = await Studio.open(t, { html, files: { "part.html": part } });
  const found = await studio.inPage(async () => [seen, part, await (await fetch("")).text()]);
  assert.deepEqual(found, [html.replace("<!doctype html>", ""), "<p><b>Part</b></p>", html]);

  for (const [clicked, selector] of [
    ["h2", "#app > h2:nth-of-type(1)"],
    [".price", "p.price"],
    ["#list p", "#list"],
  ]) {
    assert.equal((await studio.sendNote(clicked, "x")).anchor_element.selector, selector);
  }
});

test("a page gets the data beside it, and a guest only what the owner's page has loaded", async (t) => {
  const open = ["a.json", "data/b.tsv", "c.xml", "d.txt", "e.pdf", "f.jsx", "g.yaml"];
  const closed = ["package.json", "client_secret.json", "private/a.txt", "dump.json", "../up.json"];
  const files = Object.fromEntries(
    [...open, ...closed, "unused.tsx", "menu.pdf", "pay.pdf"].map((it) => [`site/${it}`, it]),
  );
  files[".gitignore"] = "dump.json";
  const studio = await Studio.open(t, {
    file: "site/index.html",
    html: "<a href=menu.pdf>Menu</a>",
    files,
  });
  assert.deepEqual(await studio.inPage(textsAt, [...open, ...closed]), [
    ...open,
    ...closed.map(() => null),
  ]);

  const { session_id } = studio.preview;
  const { url } = await studio.server.call("create_share_link", { session_id, name: "Guest" });
  const guest = new Studio(studio.server, await (await newContext(t)).newPage());
  await guest.visit({ url, session_id });
  const asked = ["a.json", "menu.pdf", "pay.pdf", "unused.tsx", "package.json"];
  assert.deepEqual(await guest.inPage(textsAt, asked), ["a.json", "menu.pdf", null, null, null]);
});

test("what could not be loaded is shown to the reviewer, and told to the agent", async (t) => {
  const studio = await Studio.open(t, {
    file: "site/index.html",
    html: `<h1>Shop</h1><img src="gone.png"><script src="https://cdn.invalid/lib.js?key=1"></script>
      <script>fetch("../prices.json"); fetch("../secret.json")</script>`,
    files: { "prices.json": "[]", "secret.json": "[]" },
  });
  for (const name of ["gone.png", "cdn.invalid", "prices.json"]) await shows(studio.notices, name);
  const told = async () => {
    const args = { session_id: studio.sessionId, timeout_s: 1 };
    return (await studio.server.call("wait_for_submission", args)).warnings.sort();
  };
  await studio.submit({ h1: "It looks empty" });
  await eventually(async () => {
    const [prices, secret, picture, library] = await told();
    assert.match(secret, /load \/secret.json\.$/);
    assert.match(prices, /site\/index.html could not load \/prices.json\..*`root`/);
    assert.match(picture, /load \/site\/gone.png\.$/);
    assert.match(library, /load https:\/\/cdn.invalid\/lib.js\.$/);
  });

  studio.server.write("site/index.html", "<h1>Mended</h1>");
  await shows(studio.frame.locator("h1"), "Mended");
  assert.deepEqual([await studio.notices.innerText(), await told()], ["", []]);
});

test("a base URL finds the files beside the page, and every module is watched", async (t) => {
  const studio = await Studio.open(t, {
    file: "dist/index.html",
    html: `<!doctype html><base href="/shop/"><link rel=stylesheet href="theme/site.css"><h1>Shop</h1>
      <script type=importmap>{ "imports": { "name": "./name.js", "lib/": "./lib/" } }</script>
      <p></p><script type=module src="main.js"></script>`,
    files: {
      "dist/theme/site.css": "p { color: rgb(0, 128, 0) }",
      "dist/main.js": `import name from "name"; import price from "lib/price.js";
        document.querySelector("p").append(name, " ", price);`,
      "dist/name.js": 'export default "Basil"',
      "dist/lib/price.js": "export default 3",
    },
  });
  const words = studio.frame.locator("p");
  await shows(words, "Basil 3");
  assert.equal(await words.evaluate((it) => getComputedStyle(it).color), "rgb(0, 128, 0)");
  assert.equal(await studio.head(), studio.preview.version_id);
  studio.server.write("dist/lib/price.js", "export default 4");
  await shows(words, "Basil 4");
  studio.server.write("dist/name.js", 'export default "Mint"');
  await shows(words, "Mint 4");
});

test("cookies, the clipboard and full screen work", async (t) => {
  const studio = await Studio.open(t, {
    html: `<button id=copy onclick="navigator.clipboard.writeText('npm i').then(() => out.append('Copied'))">
      Copy</button><button id=fill onclick="out.requestFullscreen()">Present</button><p id=out></p>`,
    browser: { permissions: ["clipboard-write"] },
  });
  await studio.inPage(async () => {
    for (const cookie of ["a=1; path=/; SameSite=Strict", "b=2", "b=; max-age=0"]) {
      Reflect.set(document, "cookie", cookie);
    }
    await cookieStore.set("c", "3");
  });
  await studio.page.reload();
  await studio.ready();
  assert.equal(await studio.inPage(() => document.cookie), "a=1; c=3");
  await studio.usePage();
  await studio.frame.locator("#copy").click();
  await shows(studio.frame.locator("#out"), "Copied");
  await studio.frame.locator("#fill").click();
  await eventually(async () =>
    assert.ok(await studio.inPage(() => document.fullscreenElement?.id)),
  );
});

test("where *.localhost cannot be reached, each page gets a port of its own", async (t) => {
  const files = {
    "a/index.html": "<link rel=stylesheet href=/a.css><h1>A</h1>",
    "b.html": "<h1>B</h1>",
  };
  const server = await Server.start(t, { files: { ...files, "a/a.css": "h1 { width: 70px }" } });
  const context = await newContext(t);
  await context.route(/\.localhost:/, (route) => route.abort("namenotresolved"));
  const open = async (file_path, heading) => {
    const studio = new Studio(server, await context.newPage());
    await studio.visit(await server.call("preview_html", { file_path }));
    await shows(studio.frame.locator("h1"), heading);
    return studio;
  };
  const [a, b] = [await open("a/index.html", "A"), await open("b.html", "B")];
  const origins = [server.origin, await a.inPage(() => origin), await b.inPage(() => origin)];
  assert.equal(new Set(origins).size, 3);
  assert.equal((await a.frame.locator("h1").boundingBox()).width, 70);
  assert.equal((await b.sendNote("h1", "x")).anchor_element.nodePreview.tag, "h1");

  // Another browser still gets a host name.
  const other = new Studio(server, await (await newContext(t)).newPage());
  await other.visit(await server.call("preview_html", { file_path: "b.html" }));
  assert.match(await other.inPage(() => location.hostname), /\.localhost$/);
});
