import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { REPO } from "./support/server.js";

test("the studio's own code is under 150 KB, each file gzipped alone", (t) => {
  const root = path.join(REPO, "services/studio");
  const files = fs
    .readdirSync(root, { recursive: true })
    .filter((name) => /^(web|overlay)\b.*\.(js|css|html|svg)$/.test(name))
    // The canvas is loaded only for a sketch.
    .filter((name) => !name.startsWith("web/sketch/"))
    // And these only for a running app.
    .filter((name) => !/^(web\/running-app\/|overlay\/app)/.test(name));
  const size = files.reduce(
    (sum, name) => sum + gzipSync(fs.readFileSync(path.join(root, name))).length,
    0,
  );
  t.diagnostic(`${size} bytes in ${files.length} files`);
  assert.ok(files.length > 0 && size < 150_000);
});
