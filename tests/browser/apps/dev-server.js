// A real dev server on one of the apps in this folder, and a studio that reviews it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { newContext } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { freePorts, REPO, Server } from "../support/server.js";
import { Studio } from "../support/studio.js";

const HERE = path.join(REPO, "tests/browser/apps");
const VITE = ["vite", "--host", "127.0.0.1", "--strictPort"];

/** The command of each app, by its folder. */
const COMMANDS = {
  // It has no folder, and serves whatever `from` names.
  plain: VITE,
  react: VITE,
  vue: VITE,
  svelte: VITE,
  eleventy: ["eleventy", "--serve", "--quiet"],
  "full/next": ["next", "dev", "--hostname", "127.0.0.1"],
  "full/astro": ["astro", "dev", "--host", "127.0.0.1"],
};

const ENV = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", ASTRO_TELEMETRY_DISABLED: "1" };

export class DevServer {
  #name;
  #process;

  /** Copies the app into the project of a new server of ours. */
  static async start(t, name, options) {
    const dev = new DevServer();
    t.after(() => dev.stop());
    const files = { ".gitignore": "node_modules\n_site\n.next\n.astro\n", "package.json": "{}" };
    dev.server = await Server.start(t, { from: path.join(HERE, name), files, ...options });
    dev.#name = name;
    // Bundlers take a symbolic link's target for something outside the project.
    const packages = [path.join(HERE, name, "../node_modules"), dev.server.project];
    try {
      execFileSync("cp", ["-Rl", "-P", ...packages], { stdio: "ignore" });
    } catch {
      execFileSync("cp", ["-RfP", ...packages]);
    }
    [dev.port] = await freePorts(1);
    dev.origin = `http://127.0.0.1:${dev.port}`;
    await dev.spawn();
    return dev;
  }

  async spawn() {
    const [[command, ...flags], cwd] = [COMMANDS[this.#name], this.server.project];
    const program = path.join(cwd, "node_modules/.bin", command);
    // In a group of its own, since some start workers.
    const options = { cwd, env: ENV, detached: true };
    this.#process = spawn(program, [...flags, "--port", String(this.port)], options);
    let log = "";
    for (const stream of [this.#process.stdout, this.#process.stderr]) {
      stream.on("data", (chunk) => {
        log += chunk;
      });
    }
    await eventually(async () => {
      const page = await fetch(this.origin).catch(() => null);
      assert.ok(page?.ok, `${command} did not start:\n${log}`);
    });
  }

  async stop() {
    const running = this.#process;
    if (!running || running.exitCode !== null || running.signalCode !== null) return;
    process.kill(-running.pid, "SIGKILL");
    await once(running, "exit");
  }
}

/** Opens the studio on a server that runs already. Any error of our own scripts fails the test. */
export async function reviewApp(t, server, url) {
  const studio = new Studio(server, await (await newContext(t)).newPage());
  const errors = [];
  studio.page.on("pageerror", (error) => {
    if (/\/studio\/|__agentic-html/.test(error.stack)) errors.push(error.stack);
  });
  t.after(() => assert.deepEqual(errors, []));
  studio.preview = await server.call("preview_html", { url });
  await studio.visit(studio.preview);
  return studio;
}
