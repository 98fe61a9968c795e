// A real `agentic-html serve` in a temporary project.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { eventually } from "./eventually.js";

export const REPO = fileURLToPath(new URL("../../..", import.meta.url));
export const SITE = path.join(REPO, "tests/fixtures/site");
export const BINARY = path.resolve(
  REPO,
  process.env.AGENTIC_HTML_BIN ?? "target/debug/agentic-html",
);
export const ENV = { ...process.env, AGENTIC_HTML_RENDER_ALLOW: "none" };

export class Server {
  #process;
  #flags;
  #env;

  /**
   * `from` is a folder to copy into the project, and `files` maps more paths to their content.
   * Unless it `renders`, the server has no browser, which spares the test a second Chromium.
   */
  static async start(t, { from, files = {}, previewPort, renders, flags = [], ...given } = {}) {
    const server = new Server();
    const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "agentic-html-")));
    t.after(async () => {
      await server.kill(renders ? "SIGTERM" : "SIGKILL");
      fs.rmSync(scratch, { recursive: true, force: true });
    });
    server.project = path.join(scratch, "project");
    // Written afresh, since a copy would keep a read-only original's mode.
    for (const name of from ? fs.readdirSync(from, { recursive: true }) : []) {
      const source = path.join(from, name);
      if (fs.statSync(source).isFile()) server.write(name, fs.readFileSync(source));
    }
    fs.mkdirSync(server.project, { recursive: true });
    for (const [name, content] of Object.entries(files)) server.write(name, content);

    const [anyPort, otherPort] = await freePorts(2);
    const port = given.port ?? anyPort;
    server.origin = `http://127.0.0.1:${port}`;
    server.#flags = ["--project", server.project, "--port", String(port), ...flags];
    const noBrowser = !renders && { AGENTIC_HTML_CHROMIUM: path.join(scratch, "none") };
    server.#env = { ...ENV, ...noBrowser, ...given.env };
    if (previewPort) server.#flags.push("--preview-port", String(otherPort));
    await server.spawn();
    return server;
  }

  async spawn() {
    const options = { cwd: this.project, env: this.#env, stdio: ["ignore", "ignore", "pipe"] };
    this.#process = spawn(BINARY, ["serve", ...this.#flags], options);
    let log = "";
    this.#process.stderr.on("data", (chunk) => {
      log += chunk;
    });
    await once(this.#process, "spawn");
    await eventually(async () => {
      const health = await fetch(`${this.origin}/v1/health`).catch(() => null);
      assert.ok(health?.ok, `the server did not start:\n${log}`);
    });
  }

  async kill(signal = "SIGKILL") {
    if (this.#process?.kill(signal)) await once(this.#process, "exit");
  }

  /** Calls a command as an agent does. */
  async call(name, args = {}, signal = undefined) {
    const response = await fetch(`${this.origin}/v1/tools/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(args),
      signal,
    });
    const { data, error } = await response.json();
    assert.equal(error, undefined, `${name}: ${JSON.stringify(error)}`);
    return data;
  }

  read(name) {
    return fs.readFileSync(path.join(this.project, name), "utf8");
  }

  write(name, content) {
    const file = path.join(this.project, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }
}

export async function freePorts(count) {
  const listeners = Array.from({ length: count }, () => net.createServer().listen(0, "127.0.0.1"));
  await Promise.all(listeners.map((listener) => once(listener, "listening")));
  const ports = listeners.map((listener) => listener.address().port);
  await Promise.all(listeners.map((listener) => once(listener.close(), "close")));
  return ports;
}
