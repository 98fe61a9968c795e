// The npm packages, packed as for a release and used away from the checkout.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { run } from "./command.js";
import { REPO } from "./server.js";

/** `t` is a test, or anything else with its `after`. */
export function scratchFolder(t) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "agentic-html-")));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The output of a program that must succeed. */
export async function succeed(program, words, options) {
  const { stdout, stderr, status } = await run(words, { program, ...options });
  assert.equal(status, 0, `${program} ${words.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

/** The tarballs' paths. */
export async function pack(out, ...words) {
  const script = path.join(REPO, "deploy/npm/pack.js");
  const printed = await succeed(process.execPath, [script, "--out", out, ...words]);
  return printed.trim().split("\n");
}
