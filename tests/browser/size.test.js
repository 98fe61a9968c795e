import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { REPO, Server } from "./support/server.js";

/** The overlay's modules reach a page as one script, which any preview's host name serves. */
async function servedOverlay(t) {
  const { origin } = await Server.start(t);
  const headers = { host: `${"a".repeat(32)}.localhost` };
  const request = http.get(`${origin}/__agentic-html/overlay.js`, { headers });
  const [response] = await once(request, "response");
  assert.equal(response.statusCode, 200);
  return Buffer.concat(await response.toArray());
}

test("the studio's own code is under 150 KB, each file gzipped alone as it is served", async (t) => {
  const root = path.join(REPO, "services/studio/web");
  const files = fs
    .readdirSync(root, { recursive: true })
    .filter((name) => /\.(js|css|html|svg)$/.test(name))
    // The canvas is loaded only for a sketch, and running-app/ only for an app. team/ is another page.
    .filter((name) => !/^(sketch|running-app|team)\//.test(name))
    .map((name) => fs.readFileSync(path.join(root, name)));
  files.push(await servedOverlay(t));
  const size = files.reduce((sum, bytes) => sum + gzipSync(bytes).length, 0);
  t.diagnostic(`${size} bytes in ${files.length} files`);
  assert.ok(files.length > 1 && size < 150_000);
});
