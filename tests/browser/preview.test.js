// The page's own origin: what works there, and what it cannot reach.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, describe, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { CORPUS, NEEDS_CORPUS } from "./support/corpus.js";
import { eventually } from "./support/eventually.js";
import { Studio, shows } from "./support/studio.js";

after(closeBrowser);

const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>';

for (const previewPort of [false, true]) {
  describe(previewPort ? "with --preview-port" : "on its own host name", () => {
    test("the sample site's styles, image, frame, script and storage work", async (t) => {
      const studio = await Studio.open(t, { previewPort });
      const requests = [];
      studio.page.on("request", (request) => requests.push(new URL(request.url()).hostname));
      const [origin, background, loaded] = await studio.inPage(() => [
        location.origin,
        getComputedStyle(document.body).backgroundColor,
        document.images[0].naturalWidth > 0,
      ]);
      assert.notEqual(origin, studio.server.origin);
      assert.deepEqual([background, loaded], ["rgb(251, 248, 241)", true]);
      await shows(studio.frame.frameLocator("iframe").locator("h3"), "Hours of sun");

      await studio.usePage();
      await studio.frame.locator("#mint button").click();
      await studio.page.reload();
      await shows(studio.frame.locator("#shelf"), "On your shelf: mint");
      const hosts = ["127.0.0.1", new URL(origin).hostname];
      assert.deepEqual(new Set(requests), new Set(hosts));
    });

    test("fonts, modules, forms, and URLs from the root or a parent folder work", async (t) => {
      const font = execFileSync("fc-match", ["--format=%{file}", "sans:fontformat=TrueType"]);
      const studio = await Studio.open(t, {
        previewPort,
        file: "pages/index.html",
        html: `<!doctype html><link rel=stylesheet href="/theme/site.css">
          <img src="/near.svg"><img src="../theme/far.svg"><img src="with%20space.svg">
          <p id=out></p><script type=module src="/theme/main.js"></script>
          <form><input name=q value=herbs><button id=go>Go</button></form>`,
        files: {
          "pages/near.svg": PICTURE,
          "pages/with space.svg": PICTURE,
          "theme/far.svg": PICTURE,
          "theme/face.ttf": fs.readFileSync(font.toString()),
          "theme/site.css": `@font-face { font-family: Face; src: url(/theme/face.ttf) }
            body { font-family: Face }`,
          "theme/main.js": 'import { word } from "./word.js"; out.append(word, location.search);',
          "theme/word.js": 'export const word = "imported";',
        },
      });
      await shows(studio.frame.locator("#out"), "imported");
      const loaded = await studio.inPage(async () => ({
        images: [...document.images].map((image) => image.naturalWidth),
        fonts: (await document.fonts.load("1em Face")).map((face) => face.status),
      }));
      assert.deepEqual(loaded, { images: [7, 7, 7], fonts: ["loaded"] });
      await studio.usePage();
      await studio.frame.locator("#go").click();
      await shows(studio.frame.locator("#out"), "?q=herbs");
      await studio.comment();
      assert.equal((await studio.sendNote("#out", "x")).anchor_element.selector, "#out");
    });

    test(
      "a real site loads its stylesheet, images and root-relative icons",
      NEEDS_CORPUS,
      async (t) => {
        const studio = await Studio.open(t, { previewPort, from: path.join(CORPUS, "site") });
        const loaded = await studio.inPage(async () => {
          const own = [...document.images].filter((image) => image.src.startsWith(location.origin));
          await Promise.all(own.map((image) => image.decode()));
          const icon = await fetch("/favicon-32x32.png");
          return [
            own.length,
            getComputedStyle(document.body).margin,
            icon.headers.get("content-type"),
          ];
        });
        assert.deepEqual(loaded, [5, "0px", "image/png"]);
        assert.equal((await studio.sendNote("h1", "x")).anchor_element.nodePreview.tag, "h1");
      },
    );

    test("dot-paths, other kinds of file and files outside the project are not served", async (t) => {
      const secret = "do-not-serve";
      const hidden = [".env", ".secret.css", ".private/a.css", "key.pem", "../outside.css"];
      const files = Object.fromEntries([...hidden, "open.css"].map((name) => [name, secret]));
      const studio = await Studio.open(t, { previewPort, html: "<p>Page", files });
      const { project } = studio.server;
      fs.symlinkSync("../outside.css", path.join(project, "escape.css"));
      fs.symlinkSync(".secret.css", path.join(project, "alias.css"));
      const base = new URL(".", await studio.frameElement.getAttribute("src"));

      assert.deepEqual(await get(base, "open.css"), { status: 200, body: secret });
      const spellings = ["%2esecret.css", "%2e%2e/outside.css", "..%2foutside.css"];
      for (const name of [...hidden, ...spellings, "escape.css", "alias.css", "v1/health"]) {
        const { status, body } = await get(base, name);
        assert.ok(status >= 400 && status < 500 && !body.includes(secret), `${name}: ${status}`);
      }
    });

    test("the page cannot read the studio, navigate it or send a note", async (t) => {
      const studio = await Studio.open(t, {
        previewPort,
        html: "<!doctype html><a id=away href=index.html target=_top>Away</a>",
      });
      const url = studio.page.url();
      await studio.usePage();
      await studio.frame.locator("#away").click();
      const refusals = await studio.inPage(
        async ([url, version_id]) => {
          const body = JSON.stringify({ version_id, annotations: [{ comment: "Forged" }] });
          const post = { method: "POST", mode: "no-cors", credentials: "include", body };
          await fetch(`${url}v1/tools/submit_annotations`, post).catch(() => {});
          const attempts = [
            () => parent.document.title,
            () => top.location.replace("about:blank"),
            () => fetch(`${url}v1/tools/get_viewer`, { method: "POST", credentials: "include" }),
            () =>
              new Promise((onopen, onerror) => {
                Object.assign(new WebSocket(`${url.replace("http", "ws")}live`), {
                  onopen,
                  onerror,
                });
              }),
          ];
          const results = await Promise.allSettled(attempts.map(async (attempt) => attempt()));
          return results.map(({ status }) => status);
        },
        [url, await studio.head()],
      );
      assert.deepEqual(refusals, Array(4).fill("rejected"));
      assert.equal(studio.page.url(), url);
      assert.deepEqual(await studio.notes(), []);
    });
  });
}

test("with --preview-port, no page sees another's storage or files", async (t) => {
  const files = { "a/index.html": "<p>A", "b/index.html": "<p>B", "c/index.html": "<p>C" };
  for (const name of "abc") files[`${name}/own.css`] = name;
  const first = await Studio.open(t, { previewPort: true, file: "a/index.html", files });
  const open = async (page, file_path) => {
    const studio = new Studio(first.server, page);
    await studio.visit(await first.server.call("preview_html", { file_path }));
    return studio;
  };
  const look = async () => ({
    origin: location.origin,
    stored: [localStorage.length, (await indexedDB.databases()).length],
    own: await (await fetch("/own.css")).text(),
  });
  await first.inPage(async () => {
    localStorage.setItem("token", "secret");
    await new Promise((onsuccess) => Object.assign(indexedDB.open("notes"), { onsuccess }));
  });

  // Beside it, in the same browser.
  const second = await open(await first.page.context().newPage(), "b/index.html");
  const [a, b] = [await first.inPage(look), await second.inPage(look)];
  assert.notEqual(a.origin, b.origin);
  assert.deepEqual([a.stored, a.own, b.stored, b.own], [[1, 1], "a", [0, 0], "b"]);
  const borrow = (origin) =>
    fetch(`${origin}/own.css`, { mode: "no-cors", credentials: "include" }).then(
      () => "loaded",
      () => "blocked",
    );
  assert.equal(await second.inPage(borrow, a.origin), "blocked");

  // After it, on the one port that a container may have published.
  const { session_id } = first.preview;
  await first.page.goto("about:blank");
  await eventually(async () => {
    assert.deepEqual((await first.server.call("get_presence", { session_id })).viewers, []);
  });
  const third = await open(first.page, "c/index.html");
  assert.deepEqual(await third.inPage(look), { origin: a.origin, stored: [0, 0], own: "c" });
});

test("malformed messages from the page are ignored, and forged ones only suggest", async (t) => {
  const studio = await Studio.open(t, { html: "<p>Page" });
  const version = await studio.head();
  await studio.inPage((version) => {
    const { port1, port2 } = new MessageChannel();
    parent.postMessage(
      { type: "agentic-html:hello", version, path: "index.html", address: "/" },
      "*",
      [port2],
    );
    const box = { x: 1, y: 1, width: 9, height: 9 };
    const quote = (exact) => ({ exact, prefix: "", suffix: "" });
    const target = {
      ...{ node: null, tag: "p", text: "", scriptMade: false, rendered: null, rect: box },
      ...{ quote: quote("Well formed"), wording: null, above: [], below: null },
    };
    const pick = { type: "pick", intent: "pick", target, area: null, placed: { box, lines: [] } };
    const bad = { ...target, quote: quote("Malformed") };
    for (const message of [
      pick,
      { type: "key", key: "Enter" },
      null,
      { type: "constructor" },
      { type: "layout", hover: 1, boxes: {} },
      { type: "link", url: "javascript:alert(1)" },
      { ...pick, target: { ...bad, node: -1 } },
      { ...pick, target: bad, intent: "send" },
      { ...pick, target: bad, placed: { box: { ...box, x: Number.NaN }, lines: [] } },
      { type: "layout", hover: { tag: "h1", box }, boxes: [] },
    ]) {
      port1.postMessage(message);
    }
  }, version);
  await shows(studio.page.locator(".outline.hover"), "Heading");
  await shows(studio.box, "Well formed");
  assert.equal(await studio.page.locator("notice-stack").innerText(), "");
  assert.deepEqual(await studio.notes(), []);
});

/** Sends the path as it is written. `fetch` would tidy its dots away. */
function get(base, name) {
  const request = { port: base.port, path: base.pathname + name, headers: { host: base.host } };
  return new Promise((resolve, reject) => {
    http
      .get({ host: "127.0.0.1", ...request }, async (response) => {
        resolve({ status: response.statusCode, body: (await response.toArray()).join("") });
      })
      .on("error", reject);
  });
}
