/** With `--smoke` a benchmark runs for a moment, and only a wrong result fails it. */
export const IS_SMOKE = process.argv.includes("--smoke");

/** @type {(smoke: number, full: number) => number} */
export const size = (smoke, full) => (IS_SMOKE ? smoke : full);
