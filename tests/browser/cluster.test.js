// The loop across a cluster: a person with a share link on one node, and a gRPC agent on another.

import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { closeBrowser, newContext } from "./support/browser.js";
import { startCluster } from "./support/cluster.js";
import { eventually } from "./support/eventually.js";
import { freePorts, REPO } from "./support/server.js";
import { Studio, shows } from "./support/studio.js";

after(closeBrowser);

function grpcAgent(t, port, key) {
  const options = { includeDirs: [path.join(REPO, "proto")], keepCase: true, enums: String };
  const { v1 } = grpc.loadPackageDefinition(
    loadSync("agentic_html/v1/service.proto", options),
  ).agentic_html;
  const client = new v1.AgenticHtmlService(`127.0.0.1:${port}`, grpc.credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
  });
  t.after(() => client.close());
  const metadata = new grpc.Metadata();
  metadata.set("authorization", `Bearer ${key}`);
  return (method, request, signal) =>
    new Promise((resolve, reject) => {
      const call = client[method](request, metadata, (error, reply) =>
        error ? reject(error) : resolve(reply),
      );
      signal?.addEventListener("abort", () => call.cancel());
    });
}

test("a share link's reviewer on one node and a gRPC agent on another complete the loop", async (t) => {
  const ports = await freePorts(2);
  const { key } = await startCluster(t, ports);
  const [one, two] = ports.map((port) => grpcAgent(t, port, key));
  const { session_id } = await one("PreviewHtml", { html: "<!doctype html><h1>Mint</h1>" });
  const { url, link } = await one("CreateShareLink", { session_id, name: "Ada Lovelace" });
  assert.equal(new URL(url).port, String(ports[0]), "the first node owns the session");

  const studio = new Studio(null, await (await newContext(t)).newPage());
  await studio.visit({ url: url.replace(`:${ports[0]}`, `:${ports[1]}`), session_id });
  const presence = () => one("GetPresence", { session_id });
  await eventually(async () => assert.equal((await presence()).viewers?.[0].name, "Ada Lovelace"));

  // A wait that was forwarded ends at the owner when its caller hangs up.
  const hangUp = new AbortController();
  const abandoned = two("WaitForSubmission", { session_id, timeout_s: 600 }, hangUp.signal);
  await eventually(async () => assert.match((await presence()).agent, /LISTENING/));
  hangUp.abort();
  await assert.rejects(abandoned, { code: grpc.status.CANCELLED });
  await eventually(async () => assert.match((await presence()).agent, /AWAY/));

  const waiting = one("WaitForSubmission", { session_id, timeout_s: 600 });
  await shows(studio.agent, "An agent is listening");
  await studio.pick("h1");
  await studio.page.keyboard.insertText("Call it Peppermint");
  await studio.sendOnly();
  const { viewers, version_id, annotations } = await waiting;
  const [{ id, comment, author, anchor_element }] = annotations;
  assert.deepEqual([viewers, comment, author.name], [1, "Call it Peppermint", "Ada Lovelace"]);

  const { selector } = anchor_element;
  const patch = {
    selector,
    action: "ACTION_SET_TEXT",
    content: "Peppermint",
    annotation_id: id,
  };
  await one("ApplyPatch", { version_id, patches: [patch] });
  await shows(studio.frame.locator("h1"), "Peppermint");
  await one("ResolveAnnotation", { annotation_id: id });
  await shows(studio.cards, "Done");

  await one("RevokeShareLink", { link_id: link.link_id });
  await studio.page.getByRole("heading", { name: "Your access has ended" }).waitFor();
});
