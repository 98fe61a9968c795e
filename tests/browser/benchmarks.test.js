import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import test from "node:test";
import { promisify } from "node:util";
import { NEEDS_CORPUS } from "./support/corpus.js";
import { REPO } from "./support/server.js";

const BENCHMARKS = [
  ["agent/play.js", NEEDS_CORPUS, /a rule \| 2 \| [\d,]+ \|/],
  ["apps-reload.js", {}, /through the proxy \| \d+(\.\d+)? ms/],
  ["screen.js", NEEDS_CORPUS, /from a patch's reply \| -?\d+ ms/],
  ["sketch.js", {}, /drag p95.*\n.*a batch/],
  ["studio.js", NEEDS_CORPUS, /hovering.*\n.*scrolling/],
  ["verification/speed.js", NEEDS_CORPUS, /base cached \| \d+ ms/],
];

for (const [script, options, rows] of BENCHMARKS) {
  test(`the benchmark ${script} runs, and has a figure in each row`, options, async () => {
    const command = [`loadtest/${script}`, "--smoke"];
    const { stdout } = await promisify(execFile)(process.execPath, command, { cwd: REPO });
    assert.match(stdout, rows);
    assert.doesNotMatch(stdout, /NaN|undefined|Infinity/);
  });
}
