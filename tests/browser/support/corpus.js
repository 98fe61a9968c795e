import fs from "node:fs";
import path from "node:path";
import { REPO } from "./server.js";

export const FULL = process.env.AGENTIC_HTML_TEST_FULL === "1";

const data = path.resolve(REPO, process.env.AGENTIC_HTML_TEST_DATA ?? "../shared");
export const CORPUS = path.join(data, "corpus");
export const CONFORMANCE = path.join(data, "microformats/conformance");

/** Test options that skip a test if one of these folders is missing or empty. In CI that is an error. */
function needs(...folders) {
  const empty = folders.find((folder) => !fs.existsSync(folder) || !fs.readdirSync(folder).length);
  if (!empty) return { skip: false };
  const why = `there is nothing in ${empty}; set AGENTIC_HTML_TEST_DATA`;
  if (process.env.CI) throw new Error(`CI may not skip these tests: ${why}`);
  return { skip: why };
}

export const NEEDS_CORPUS = needs(path.join(CORPUS, "pages"), path.join(CORPUS, "site"));
export const NEEDS_CONFORMANCE = needs(CONFORMANCE);
