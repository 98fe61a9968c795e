// The studio's main flow in Firefox and WebKit. `tests/run --full` installs them and runs this.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../support/eventually.js";
import { Server } from "../support/server.js";
import { firefox, webkit } from "./drivers.js";
import { Tab } from "./tab.js";

const FILES = {
  "index.html": `<!doctype html><link rel=stylesheet href=/site.css><title>Herbs</title>
    <h1>Fresh herbs</h1><p><span id=offer>Free delivery</span> this week</p>
    <div style="position: relative"><p id=price>Three pots</p><i style="position: absolute; inset: 0"></i></div>
    <details><summary>Terms</summary><p id=terms>Thirty days</p></details>
    <p><input id=code> <a href=about.html>About</a></p><img src=gone.png alt="">
    <script>
      document.body.dataset.markup = document.querySelector("details").innerHTML;
      for (const cookie of ["seen=no", "old=1", "seen=yes; Max-Age=99", "old=; Max-Age=0"]) document.cookie = cookie;
      setInterval(() => code.focus(), 50);
    </script>`,
  "about.html": "<!doctype html><link rel=stylesheet href=site.css><h1>About us</h1>",
  "site.css": "body { margin: 60px; font: 18px sans-serif } p { margin: 40px 0 }",
};

const BROWSERS = {
  Firefox: firefox,
  WebKit: (t) => webkit(t, { reachesSubdomains: true }),
  "WebKit without *.localhost": (t) => webkit(t, { reachesSubdomains: false }),
};

for (const [name, launch] of Object.entries(BROWSERS)) {
  test(`${name}: a reviewer points, rewords, checks a result and finishes`, async (t) => {
    const server = await Server.start(t, { files: FILES });
    const { url, session_id } = await server.call("preview_html", { file_path: "index.html" });
    const tab = new Tab(await launch(t));
    const wait = () => server.call("wait_for_submission", { session_id, timeout_s: 1 });
    const says = (selector, words) => document.querySelector(selector)?.textContent === words;
    /** Set `AGENTIC_HTML_TEST_PICTURES` to a folder to see what the browser drew. */
    const picture = async (step) => {
      const folder = process.env.AGENTIC_HTML_TEST_PICTURES;
      if (!folder) return;
      await sleep(1000);
      const file = path.join(folder, `${name.replace(/\W+/g, "-")}-${step}.png`);
      fs.writeFileSync(file, await tab.send("TakeScreenshot", { full: false }), "base64");
    };

    await tab.send("SetWindowRect", { width: 1280, height: 900 });
    await tab.send("Navigate", { url });
    const [markup, margin, host] = await tab.untilInPage(() => {
      const { body } = document;
      return [body.dataset.markup, getComputedStyle(body).margin, location.hostname];
    });
    assert.equal(markup, '<summary>Terms</summary><p id="terms">Thirty days</p>');
    assert.deepEqual([margin, host === "127.0.0.1"], ["60px", name.includes("without")]);
    await tab.shows("notice-stack", "gone.png");
    await tab.untilInPage(() => document.cookie === "seen=yes");

    await tab.click("#price");
    await tab.write("say four");
    const { x, y, width } = await tab.boxInPage("#offer");
    await tab.drag([1, width / 2, width - 1].map((along) => ({ x: x + along, y })));
    await tab.write("bolder");
    await tab.setMode("Use page");
    await tab.click("summary");
    await tab.untilInPage(() => document.querySelector("details").open);
    await tab.setMode("Comment");

    const { annotations, version_id } = await wait();
    assert.deepEqual(
      annotations.map(({ comment, anchor_element: { selector, quote } }) => [
        comment,
        selector,
        quote.exact,
      ]),
      [
        ["say four", "#price", "Three pots"],
        ["bolder", "#offer", "Free delivery"],
      ],
    );
    const patch = { selector: "#price", action: "set_text", content: "Four pots" };
    const patches = [{ ...patch, annotation_id: annotations[0].id }];
    await server.call("apply_patch", { version_id, patches, resolve: true });
    await tab.untilInPage(says, "#price", "Four pots");
    await tab.untilInPage(() => document.querySelector("details").open);
    await tab.shows("note-card", "Accept");
    await picture("result");
    await tab.press("Accept");

    await tab.click("h1");
    await tab.press("Edit text");
    await tab.until(() => document.activeElement.value === "Fresh herbs");
    await tab.run(() => document.activeElement.select());
    await tab.write("green herbs");
    await eventually(() => assert.match(server.read("index.html"), /<h1>green herbs<\/h1>/));

    await tab.press("History");
    await tab.until(
      () => document.querySelectorAll("version-pane:not([aria-busy]) iframe").length === 2,
    );
    await picture("history");
    await tab.type("\uE00C");
    await tab.until(() => !document.querySelector("version-pane"));

    await tab.setMode("Use page");
    await tab.click("a");
    await tab.untilInPage(says, "h1", "About us");
    await tab.run(() => history.back());
    await tab.untilInPage(says, "h1", "green herbs");
    await tab.press("Done");
    await eventually(async () => assert.ok((await wait()).finished));
  });
}
