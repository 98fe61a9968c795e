// An agent on a real dev server, with no reviewer's tab: our own browser reads every page.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { DevServer } from "./apps/dev-server.js";
import { eventually } from "./support/eventually.js";
import { BINARY, ENV } from "./support/server.js";

const [APP, PLAN, SHEET] = ["src/App.jsx", "src/Plan.jsx", "src/style.css"];

test("an agent answers notes on a React app", async (t) => {
  const dev = await DevServer.start(t, "react", { renders: true });
  const { server, origin } = dev;
  const cli = async (...words) => {
    const options = { cwd: server.project, env: ENV };
    return JSON.parse((await promisify(execFile)(BINARY, [...words, "--json"], options)).stdout);
  };
  const { session_id } = await cli("preview", origin);
  const originals = [APP, PLAN, SHEET].map((file) => server.read(file));
  const isAsItWas = () =>
    assert.deepEqual(
      [APP, PLAN, SHEET].map((file) => server.read(file)),
      originals,
    );
  const head = async () => (await server.call("get_branch", { session_id })).branch.latestVersionId;
  const call = async (name, given) => server.call(name, { version_id: await head(), ...given });
  const send = async (selector) => {
    const annotations = [{ anchor_element: { selector }, comment: "Change this" }];
    return (await call("submit_annotations", { annotations })).receipts[0].annotation_id;
  };
  const note = async (id) =>
    (await call("get_annotations", { all: true })).annotations.find((it) => it.id === id);
  const undo = (annotation_id) => server.call("revert_annotation", { annotation_id });
  const record = (id) =>
    server.call("record_edit", { annotation_ids: [id], verify: true, resolve: true });
  const lineOf = (file, words) =>
    1 +
    server
      .read(file)
      .split("\n")
      .findIndex((line) => line.includes(words));
  const [heading, button] = [await send("h1"), await send("li:nth-of-type(2) > button")];

  await t.test("a note has its source, and a style its stylesheet", async () => {
    const { path, line, instances, words, used_from } = (await note(button)).source;
    assert.deepEqual([path, line, instances], [PLAN, lineOf(PLAN, "<button>"), 3]);
    assert.deepEqual([words.path, words.instances, used_from[0].path], [PLAN, 3, APP]);
    const asked = { selector: "li:nth-of-type(2)", properties: ["margin-top"] };
    const [margin] = (await call("get_styles", asked)).declarations;
    assert.deepEqual([margin.path, margin.line], [SHEET, lineOf(SHEET, "margin: 12px")]);
  });

  await t.test("what is no wording, or is computed, is refused with its place", async () => {
    const refused = (patch) => call("apply_patch", { patches: [patch] });
    const place = new RegExp(`${APP}:${lineOf(APP, 'id="count"')} yourself.*record_edit`);
    await assert.rejects(refused({ selector: "#count", action: "delete" }), place);
    await assert.rejects(refused({ selector: "#count", action: "set_text", content: "1" }), place);
    await assert.rejects(call("export_version"), /WRONG_DOCUMENT_KIND/);
    await assert.rejects(call("get_region", { selector: "pre", path: "/.gitignore" }), /INVALID/);
    isAsItWas();
  });

  await t.test("a place follows a save, and each patch of a batch is undone alone", async () => {
    const before = await head();
    server.write(APP, `// Two more lines.\n\n${originals[0]}`);
    await eventually(async () => assert.notEqual(await head(), before));
    assert.equal((await note(heading)).source.line, lineOf(APP, "<h1>Plans"));

    const { warnings } = await call("apply_patch", {
      patches: [
        { selector: "h1", action: "set_text", content: "Prices", annotation_id: heading },
        { selector: "#open", action: "replace_text", old_content: "Terms", content: "Rules" },
        { selector: "li button", all: true, count: 3, action: "set_text", content: "Order" },
      ],
    });
    assert.match(warnings.join(), /changed 3 elements/);
    await undo(heading);
    assert.equal(
      server.read(APP),
      `// Two more lines.\n\n${originals[0].replace("Terms", "Rules")}`,
    );
    await server.call("checkout_version", { version_id: before });
    isAsItWas();
  });

  await t.test("a save that takes a change back opens its note again", async () => {
    const id = await send("#drop");
    const patches = [{ selector: "#drop", action: "set_text", content: "Drop", annotation_id: id }];
    const { verification } = await call("apply_patch", { patches, verify: true, resolve: true });
    assert.equal(verification.status, "passed", verification.summary);
    assert.equal((await note(id)).status, "resolved");
    server.write(APP, originals[0]);
    await eventually(async () => assert.match((await note(id)).taken_back ?? "", /App\.jsx/));
  });

  await t.test("a verdict tells of a change that shows only on a phone", async () => {
    const id = await send("h1");
    const content = "@media (max-width: 480px) { h1 { letter-spacing: 2px } }";
    const patches = [{ path: SHEET, action: "append", content, annotation_id: id }];
    const { verification } = await call("apply_patch", { patches, verify: true });
    assert.match(verification.summary, /changed their look at 390x844/);
    await undo(id);
  });

  await t.test("an edit that does not compile, or that throws, is broken", async () => {
    for (const [written, message] of [
      ["<b>{name</b>", /no longer builds/],
      ["<b>{name.first.letter}</b>", /letter/],
    ]) {
      const id = await send("li:nth-of-type(1) > b");
      server.write(PLAN, originals[1].replace("<b>{name}</b>", written));
      const { verification, warnings } = await record(id);
      const [finding] = verification.findings;
      assert.match(warnings.join(), /stays open, as the verdict failed/);
      assert.equal(finding.kind, "broken");
      assert.match(finding.message, message);
      assert.equal((await note(id)).status, "pending");
      await undo(id);
      isAsItWas();
    }
  });

  await t.test("doctor says when the dev server is down", async () => {
    await dev.stop();
    const { level, detail } = (await cli("doctor")).checks.find(({ name }) => name === "app");
    assert.deepEqual([level, detail], ["warn", `nothing answers at ${origin}`]);
    await assert.rejects(server.call("preview_html", { url: origin }), /UNAVAILABLE/);
  });
});
