// A cluster on loopback, from the script that operators are given.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { BINARY, ENV, freePorts, REPO } from "./server.js";

/** Starts a node on each port, with more `variables`. `key` is the admin's of its one tenant. */
export async function startCluster(t, ports, variables = {}) {
  const [redis] = await freePorts(1);
  const env = { ...ENV, AGENTIC_HTML_BIN: BINARY, REDIS_PORT: redis, ...variables };
  const options = { env, stdio: ["ignore", "pipe", "inherit"] };
  const script = spawn(path.join(REPO, "deploy/local-cluster"), ports, options);
  t.after(() => script.kill() && once(script, "exit"));
  for await (const line of createInterface(script.stdout)) {
    const key = line.match(/AGENTIC_HTML_API_KEY=(\w+)/)?.[1];
    if (key) return { key };
  }
  assert.fail("the cluster did not start");
}
