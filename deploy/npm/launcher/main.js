#!/usr/bin/env node
// Runs the binary in this platform's package, which npm chose among the optional dependencies.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { prepareSkills } from "./skills.js";

const words = process.argv.slice(2);
try {
  const binary = findBinary();
  const finishSkills = prepareSkills(binary, words);
  process.exitCode = await run(binary);
  if (process.exitCode === 0) finishSkills?.();
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}

function findBinary() {
  const name = `@agentic-html/${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "agentic-html.exe" : "agentic-html";
  try {
    return createRequire(import.meta.url).resolve(`${name}/${file}`);
  } catch {
    throw new Error(
      `The package ${name} is not installed. Install agentic-html again without --omit=optional. ` +
        "If there is no such package for this system, build from source with `cargo install`.",
    );
  }
}

/**
 * Gives its exit status, as a shell would.
 * @param {string} binary
 */
async function run(binary) {
  const child = spawn(binary, words, { stdio: "inherit" });
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  // A terminal sends Ctrl-C to the binary too.
  process.on("SIGINT", () => isatty(0) || child.kill("SIGINT"));
  const [status, signal] = await once(child, "exit");
  return status ?? 128 + constants.signals[signal];
}
