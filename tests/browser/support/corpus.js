import fs from "node:fs";
import path from "node:path";
import { REPO } from "./server.js";

export const FULL = process.env.AGENTIC_HTML_TEST_FULL === "1";

const data = path.resolve(REPO, process.env.AGENTIC_HTML_TEST_DATA ?? "../shared");
export const CORPUS = path.join(data, "corpus");

/** Test options for tests that read the corpus, which is not part of the repository. */
export const NEEDS_CORPUS = { skip: false };

if (!fs.existsSync(CORPUS)) {
  const message = `no corpus at ${CORPUS}; set AGENTIC_HTML_TEST_DATA`;
  if (process.env.CI) throw new Error(message);
  process.stderr.write(`SKIPPING the tests on real pages: ${message}\n`);
  NEEDS_CORPUS.skip = message;
}
