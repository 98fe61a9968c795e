// A real SeaweedFS on loopback, which ends with the test that started it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { freePorts, REPO } from "./server.js";

/**
 * @param {import("node:test").TestContext} t
 * @returns {Promise<Record<string, string>>} The variables that make a node keep large files there
 */
export async function startSeaweedFs(t) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "seaweedfs-"));
  const ports = (await freePorts(8)).map(String);
  const script = path.join(REPO, "tests/backends/bin/seaweedfs");
  const server = spawn(script, [folder, ...ports], { stdio: ["ignore", "pipe", "inherit"] });
  t.after(async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
    fs.rmSync(folder, { recursive: true, force: true });
  });
  for await (const line of createInterface(server.stdout)) {
    if (line !== "ready") continue;
    return {
      AGENTIC_HTML_BUCKET: "s3://bucket/blobs",
      AWS_ENDPOINT_URL: `http://127.0.0.1:${ports[0]}`,
      AWS_ALLOW_HTTP: "true",
      AWS_ACCESS_KEY_ID: "tester",
      AWS_SECRET_ACCESS_KEY: "not-a-secret",
    };
  }
  assert.fail("SeaweedFS did not start");
}
