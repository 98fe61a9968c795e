// Judges a figure as `loadtest/run` does: missing its target fails the run, unless missed.json allows that much.

import fs from "node:fs";
import { IS_SMOKE } from "./size.js";

const MISSED = JSON.parse(fs.readFileSync(new URL("missed.json", import.meta.url), "utf8"));

/**
 * Returns the text for the table's last column.
 * @param {string} benchmark
 * @param {string} figure
 * @param {number} value
 * @param {number} most
 */
export function atMost(benchmark, figure, value, most) {
  const [target, allowed] = [`at most ${most}`, MISSED[benchmark]?.[figure]];
  if (value <= most) return allowed ? `${target}: met, though missed.json lists it` : target;
  if (value <= allowed) return `${target}: **missed**, as known (up to ${allowed})`;
  if (!IS_SMOKE) process.exitCode = 1;
  return `${target}: **missed**`;
}
