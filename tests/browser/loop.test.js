// The main job, end to end: a person in Chromium, and an agent on the official MCP client.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { closeBrowser, newContext } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { BINARY, ENV, Server, SITE } from "./support/server.js";
import { pinned, Studio, shows } from "./support/studio.js";

after(closeBrowser);

test("a note reaches an MCP agent, whose patch changes the frame and the file", async (t) => {
  const agent = new Client({ name: "test-agent", version: "1" });
  t.after(() => agent.close());
  const server = await Server.start(t, { from: SITE });
  const transport = { command: BINARY, args: ["mcp"], cwd: server.project, env: ENV };
  await agent.connect(new StdioClientTransport(transport));
  const call = async (name, args) => {
    const result = await agent.callTool({ name: `agentic_html_${name}`, arguments: args });
    assert.ok(!result.isError, JSON.stringify(result));
    return result.structuredContent ?? JSON.parse(result.content[0].text);
  };
  const original = server.read("index.html");

  const preview = await call("preview_html", { file_path: "index.html" });
  const waiting = call("wait_for_submission", { session_id: preview.session_id });
  const studio = new Studio(server, await (await newContext(t)).newPage());
  await studio.visit(preview);
  // A frame that has not been drawn yet gets no wheel events.
  await eventually(async () => {
    await studio.page.mouse.move(400, 400);
    await studio.page.mouse.wheel(0, 350);
    await studio.inPage(() => new Promise((resolve) => setTimeout(resolve, 500)));
    assert.ok(await studio.inPage(() => scrollY));
  });
  await studio.pick("#mint h3");
  await studio.page.keyboard.type("Call it Peppermint");
  await studio.button("Send").click();

  const { submitted, viewers, version_id, annotations } = await waiting;
  assert.deepEqual([submitted, viewers, annotations.length], [true, 1, 1]);
  const [{ id, comment, anchor_element: anchor }] = annotations;
  assert.equal(comment, "Call it Peppermint");
  assert.equal(anchor.quote.exact, "Mint");
  const { selector, quote } = anchor;
  const patch = { selector, quote, action: "set_text", content: "Peppermint", annotation_id: id };
  const scrolled = await studio.inPage(() => scrollY);
  assert.ok(scrolled > 0);
  await call("apply_patch", { version_id, patches: [patch] });

  await shows(studio.frame.locator("#mint h3"), "Peppermint");
  assert.equal(server.read("index.html"), original.replace("<h3>Mint<", "<h3>Peppermint<"));
  assert.equal(await studio.inPage(() => scrollY), scrolled);
  await pinned(studio.pin(1), studio.frame.locator("#mint h3"));

  await call("resolve_annotation", { annotation_id: id });
  await shows(studio.cards, "Done");
  const ending = call("wait_for_submission", { session_id: preview.session_id });
  await studio.button("Done").click();
  assert.equal((await ending).finished, true);
  await shows(studio.page.locator("notice-stack"), "Review finished");
});
