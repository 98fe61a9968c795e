// A session of many pages: moving between them, and changes that reach several.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { WEB_EXTENSIONS } from "../../services/studio/web/core/parcel.js";
import { violations } from "./support/axe.js";
import { closeBrowser, newContext } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { dropFiles } from "./support/scenes.js";
import { REPO, Server } from "./support/server.js";
import { Studio, shows } from "./support/studio.js";

after(closeBrowser);

const html = (title, more = "") =>
  `<!doctype html><link rel=stylesheet href=/css/site.css><h1>${title}</h1>${more}
  <p id=far style="margin: 2000px 0">Far down</p>`;

const files = {
  "css/site.css": "h1 { color: rgb(0, 0, 200) }\n",
  "index.html": html(
    "Home",
    `<a id=about href=about.html>About</a> <a id=missing href=missing.html>Missing</a>
    <a id=outside href="https://example.invalid/a">Outside</a>
    <button id=script onclick="location = '/docs'">Docs</button>
    <button id=away onclick="location = 'https://example.invalid/b'">Away</button>
    <button id=swap onclick="location.replace('missing.html')">Swap</button>
    <form method=post action=about.html><button id=post>Post</button></form>`,
  ),
  "about.html": html("About", "<div id=app></div><script src=app.js></script>"),
  "app.js": 'app.innerHTML = "<b>One</b> <b>Two</b>";\n',
  "docs/index.html": html("Docs", "<iframe src=../part.html></iframe>"),
  "part.html": "<!doctype html><p>Part</p>",
};

const reword = (path, selector, content) => ({ path, selector, action: "set_text", content });

for (const previewPort of [false, true]) {
  const how = previewPort ? ", with --preview-port" : "";

  test(`links, scripts and forms lead to other pages, and Back returns${how}`, async (t) => {
    const studio = await Studio.open(t, { files, previewPort });
    const { page, frame } = studio;
    await studio.usePage();
    await frame.locator("#about").click();
    await studio.isOn("about.html");
    assert.equal(new URL(page.url()).hash, "#page=about.html");

    await studio.inPage(() => scrollTo(0, 500));
    await studio.patch(reword("about.html", "h1", "About us"));
    await shows(frame.locator("h1"), "About us");
    await page.waitForFunction(() => history.state?.[0].y === 500);
    await page.evaluate(() => history.back());
    await studio.isOn("index.html");
    await page.evaluate(() => history.forward());
    await studio.isOn("about.html");
    await studio.scrolledTo(500);
    await page.reload();
    await studio.isOn("about.html");
    await studio.scrolledTo(500);

    await studio.usePage();
    for (const [control, path] of [
      ["#script", "docs/index.html"],
      ["#post", "about.html"],
    ]) {
      await studio.goTo("index.html");
      await frame.locator(control).click();
      await studio.isOn(path);
    }
  });

  test(`an app keeps its route through a new version, a reload and Back${how}`, async (t) => {
    const studio = await Studio.open(t, {
      previewPort,
      file: "dist",
      files: {
        "dist/index.html": `<!doctype html><title>App</title><div id=root></div>
          <script type=module src=/assets/app.js></script>`,
        "dist/assets/app.js": `const draw = () => { root.textContent = "At " + location.pathname + "." };
          root.onclick = () => { history.pushState(null, "", "/plans/pro"); draw() }; draw();`,
      },
    });
    const [{ page }, root] = [studio, studio.frame.locator("#root")];
    await shows(root, "At /.");
    await studio.usePage();
    await root.click();
    await page.waitForURL(/at=plans\/pro$/);
    await studio.patch(reword(undefined, "title", "Shop"));
    await studio.showsHead();
    await shows(root, "At /plans/pro.");
    await page.reload();
    await shows(root, "At /plans/pro.");
    await page.evaluate(() => history.back());
    await shows(root, "At /.");
  });
}

test("no link strands the reviewer, and only a change to their page reloads it", async (t) => {
  const studio = await Studio.open(t, { files, file: "." });
  const { page, frame, notices } = studio;
  await studio.usePage();
  await studio.inPage(() => Object.assign(window, { isUntouched: true }));
  await frame.locator("#missing").click();
  await shows(notices, "missing.html, which isn’t in this site");
  for (const [control, end] of [
    ["#outside", "a"],
    ["#away", "b"],
  ]) {
    await frame.locator(control).click();
    await notices.locator(`a[href="https://example.invalid/${end}"]`).waitFor();
  }
  await studio.patch(reword("about.html", "h1", "About us"));
  await studio.showsHead();
  assert.equal(await studio.inPage(() => window.isUntouched), true);

  await frame.locator("#swap").click();
  await studio.button("Go back").click();
  await frame.locator("#script").click();
  await studio.isOn("docs/index.html");
  await studio.patch(reword("part.html", "p", "New part"));
  await shows(frame.frameLocator("iframe").locator("p"), "New part");

  const { url } = await studio.server.call("create_share_link", { name: "Guest" });
  const guest = new Studio(studio.server, await (await newContext(t)).newPage());
  await guest.visit({ url: `${url}#page=about.html` });
  await shows(guest.frame.locator("h1"), "About us");
  await page.goto("about:blank");
  await page.goto(`${studio.preview.url}#page=gone.html`);
  await shows(notices, "isn’t part of this site");
  await studio.isOn("index.html");
});

test("notes and drafts belong to their pages, among a thousand", async (t) => {
  const posts = Array.from({ length: 996 }, (_, n) => [`posts/${n}.html`, `<h1>Post ${n}</h1>`]);
  const studio = await Studio.open(t, {
    files: { ...files, ...Object.fromEntries(posts) },
    file: ".",
  });
  const { page } = studio;
  await studio.submit({ "#far": "Closer" }, "about.html");
  await studio.submit({ h1: "Bolder" });
  await studio.pin(2).waitFor();
  await studio.pick("#about");
  await page.keyboard.insertText("Begun at home");

  await studio.cards.first().click();
  await studio.isOn("about.html");
  await studio.pin(1).waitFor();
  await studio.pick("b:last-child");
  assert.equal(await studio.pin(2).isVisible(), false);
  assert.equal(await studio.field.inputValue(), "");
  await page.keyboard.insertText("Begun on a script’s words");

  await studio.button("Comment").focus();
  await page.keyboard.press("g");
  await page.getByRole("option", { name: "about.html 1 open" }).waitFor();
  await shows(page.locator("#pages"), "200 of 1,000 pages");
  assert.deepEqual(await violations(page, "page list"), []);
  await page.keyboard.type("posts 99");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await studio.isOn("posts/299.html");
  await page.reload();
  await page.locator("unsent-notes").getByText("Begun at home").click();
  await studio.isOn("index.html");
  assert.equal(await studio.field.inputValue(), "Begun at home");

  const { last_seq: after_seq } = await studio.server.call("wait_for_submission");
  const waiting = studio.server.call("wait_for_submission", { after_seq });
  await studio.button("Send all").click();
  const [made, plain] = (await waiting).annotations.slice(2);
  assert.deepEqual(
    [plain.path, plain.comment, plain.rendered],
    ["index.html", "Begun at home", undefined],
  );
  const { rect, point, ...seen } = made.rendered;
  assert.deepEqual(
    [made.path, made.anchor_element.selector, seen],
    [
      "about.html",
      "#app",
      { selector: "#app > b:nth-of-type(2)", text: "Two", html: "<b>Two</b>" },
    ],
  );
  assert.ok(point.x > rect.x && point.x < rect.x + rect.width);
  await page.locator("unsent-notes").waitFor({ state: "hidden" });
  assert.equal(await studio.box.isVisible(), false);
});

test("a card and the history name the files and pages that a change reached", async (t) => {
  const flags = ["--render-viewports", "800x600", "--render-timeout-s", "120"];
  const { "docs/index.html": _, ...fewer } = files;
  const studio = await Studio.open(t, { files: fewer, file: ".", renders: true, flags });
  const { page, server, cards } = studio;
  const [colour, words] = await studio.submit({ h1: "Red", "#far": "Near" });
  await studio.patch(
    { path: "css/site.css", action: "append", content: "h1 { color: red }", annotation_id: colour },
    { ...reword("*.html", "#far", "Near"), path: "{index,about}.html", annotation_id: words },
  );
  await shows(cards.first().locator("p.reach"), "Changed css/site.css");
  await shows(cards.last().locator("p.reach"), "Changed about.html, index.html");
  await cards.first().getByText("Also affects 1 other page").click();
  await cards.first().locator(".reach .crops").waitFor({ timeout: 120_000 });
  assert.deepEqual(await violations(page, "reach"), []);

  await cards.first().getByRole("button", { name: "about.html" }).click();
  await shows(page.frameLocator("iframe[title=Before]").locator("h1"), "About");
  await shows(page.locator("version-graph"), "3 files: about.html, css/site.css, index.html");
  await studio.button("Source").click();
  await shows(page.locator(".source-diff details", { hasText: /^css/ }).locator("ins"), "red");
  assert.deepEqual(await violations(page, "history"), []);
  const [name, zipped] = await studio.downloadZip(() => studio.button("Download").click());
  assert.deepEqual([name, zipped["about.html"]], ["project.zip", server.read("about.html")]);
  await studio.button("Close").click();

  await cards.last().getByRole("button", { name: "Undo this change" }).click();
  await shows(studio.notices, "undone in 2 files");
  assert.equal(server.read("about.html"), files["about.html"]);
  server.write("css/site.css", files["css/site.css"]);
  await shows(cards.first(), "Open again");
  await shows(cards.first(), "A save or a build of css/site.css took its change back");
});

test("a recorded edit is compared with how things were, and undone for all its notes", async (t) => {
  const studio = await Studio.open(t, { files, file: "." });
  const { page, server, cards } = studio;
  const annotation_ids = await studio.submit({ h1: "Reword", "#app": "Count" }, "about.html");
  server.write("app.js", files["app.js"].replace("Two", "Three"));
  server.write("about.html", files["about.html"].replace("About", "Story"));
  await eventually(async () => assert.notEqual(await studio.head(), studio.preview.version_id));
  await server.call("record_edit", { annotation_ids, resolve: true });
  await shows(cards.first().locator("del"), "About");
  await shows(cards.first(), "Changed about.html, app.js");

  await studio.button("History").click();
  await shows(page.frameLocator("iframe[title=Before]").locator("#app"), "Two");
  await shows(page.frameLocator("iframe[title=After]").locator("#app"), "Three");
  assert.doesNotMatch(await page.locator("version-graph").innerText(), /Before an edit|Fork/);
  await studio.button("Close").click();
  await cards.first().getByRole("button", { name: "Undo this change" }).click();
  await shows(studio.notices, "also took back the change for note 2");
});

test("an upload sends only what pages can use, and says what is missing", async (t) => {
  const server = await Server.start(t, {
    files: {
      "shop/index.html": `<link rel=stylesheet href=node_modules/kit/kit.css><img src=lost.png>
        <a href=deep/more.html>More</a>`,
      "shop/deep/more.html": "<h1>More</h1>",
      "shop/node_modules/kit/kit.css": "@import './parts/a.css';",
      "shop/node_modules/kit/parts/a.css": "a { color: rgb(1, 2, 3) }",
      "shop/node_modules/kit/unused.js": "",
      "shop/.git/a.css": "",
      "shop/design.psd": "",
    },
  });
  fs.truncateSync(path.join(server.project, "shop/design.psd"), 50 << 20);
  const studio = new Studio(server, await (await newContext(t)).newPage());
  const { page, frame } = studio;
  await page.goto(server.origin);
  const sending = page.waitForRequest("**/preview_upload");
  await dropFiles(page, [path.join(server.project, "shop")]);
  assert.deepEqual(
    (await sending)
      .postDataJSON()
      .files.map((file) => file.path)
      .sort(),
    [
      "shop/deep/more.html",
      "shop/index.html",
      "shop/node_modules/kit/kit.css",
      "shop/node_modules/kit/parts/a.css",
    ],
  );
  await shows(studio.notices, "lost.png");
  await studio.ready();
  assert.equal(await frame.locator("a").evaluate((a) => getComputedStyle(a).color), "rgb(1, 2, 3)");
  await studio.usePage();
  await frame.locator("a").click();
  await studio.isOn("deep/more.html");

  const media = fs.readFileSync(path.join(REPO, "actors/files/src/media.rs"), "utf8");
  const table = /fn named_type_of.*fn source_type.*?\n}/s.exec(media)[0];
  assert.deepEqual(WEB_EXTENSIONS, new Set(table.match(/(?<=")\w+(?=" (\||=>))/g)));
});

test("notes that come one by one all get styles, and an agent sees the pages that were not opened", async (t) => {
  const pages = { "index.html": html("Home"), "blog/post.html": html("Post") };
  const styled = { ...pages, "css/site.css": "h1, p { color: teal }" };
  const server = await Server.start(t, { files: styled, renders: true });
  const { version_id } = await server.call("preview_html", { file_path: "index.html" });
  for (const selector of ["h1", "#far"]) {
    const annotations = [{ anchor_element: { selector }, comment: "Darker" }];
    await server.call("submit_annotations", { version_id, annotations });
  }
  await eventually(async () => {
    const { annotations } = await server.call("wait_for_submission", {});
    const colour = ({ styles = [] }) => styles.find((it) => it.property === "color")?.value;
    assert.deepEqual(annotations.map(colour), ["teal", "teal"]);
    assert.deepEqual([annotations[0].same_on_pages, annotations[1].same_on_pages], [undefined, 1]);
  });

  const { matches } = await server.call("find_elements", { version_id, css: "h1", path: "**" });
  assert.deepEqual(Object.keys(pages), [matches[0].path, matches[1].path]);
  const held = await server.call("list_files", { version_id, kind: "page" });
  assert.equal(held.files.length, 1);
});
