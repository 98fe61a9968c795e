// The binary as a command, with nothing from this shell's environment but its PATH.

import { spawn } from "node:child_process";
import { once } from "node:events";
import os from "node:os";
import { text } from "node:stream/consumers";
import { BINARY } from "./server.js";

export const BARE_ENV = { PATH: process.env.PATH, AGENTIC_HTML_RENDER_ALLOW: "none" };

export async function run(words, { env, program = BINARY, input = "", cwd = os.tmpdir() } = {}) {
  const child = spawn(program, words, { cwd, env: { ...BARE_ENV, ...env } });
  child.stdin.end(input);
  const ended = [text(child.stdout), text(child.stderr), once(child, "close")];
  const [stdout, stderr, [status]] = await Promise.all(ended);
  return { stdout, stderr, status };
}

export const shellWord = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Runs it on a pseudo-terminal, at which a person types `input`. */
export function runAtTerminal(words, input) {
  const script = "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) >> 8)";
  return run(["-c", script, BINARY, ...words], { program: "python3", input });
}
