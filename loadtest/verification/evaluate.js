// How often is the verdict right? Usage: node evaluate.js [--half tuning] [--per-kind 40] [--out DIR]

import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { VIEWPORTS } from "./browser.js";
import { KINDS, makeCases } from "./cases.js";
import { HALVES, open } from "./pages.js";
import { countDifferences, decode } from "./pixels.js";
import { withServer } from "./serve.js";

const { values: options } = parseArgs({
  options: {
    half: { type: "string", default: "held-out" },
    "per-kind": { type: "string", default: "40" },
    // Edits and results that are already there are used again, so a run can be resumed.
    out: { type: "string", default: path.join(import.meta.dirname, "../../target/verification") },
  },
});

/** What `make` gives, kept in a file. */
async function kept(name, make) {
  const file = path.join(options.out, `${options.half}-${options["per-kind"]}`, `${name}.json`);
  if (!fs.existsSync(file)) {
    const value = await make();
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, JSON.stringify(value, null, 1));
  }
  return JSON.parse(fs.readFileSync(file, "utf8"));
}

/** Compares versions with one base by pixelmatch, in the very renders that were verified. */
function baseline(server, base) {
  const shoot = async (version_id, viewport) => {
    const shot = await server.call("screenshot", { version_id, viewport });
    return { ...shot, decode: once(() => decode(Buffer.from(shot.content_base64, "base64"))) };
  };
  const bases = VIEWPORTS.map((viewport) => once(() => shoot(base, viewport)));
  return async (version) => {
    for (const [index, viewport] of VIEWPORTS.entries()) {
      const [a, b] = [await bases[index](), await shoot(version, viewport)];
      // pixelmatch refuses pictures of two sizes, which a test takes for a difference.
      if (a.height !== b.height) return true;
      if (a.image_id !== b.image_id && countDifferences(a.decode(), b.decode()) > 0) return true;
    }
    return false;
  };
}

function once(make) {
  let value;
  return () => (value ??= make());
}

async function judgePage(server, source, { plantings, cases }) {
  const { version_id } = await open(server, source);
  const base = (await server.call("apply_patch", { version_id, patches: plantings }))
    .new_version_id;
  const pixelsDiffer = baseline(server, base);
  const results = [];
  for (const edit of cases) {
    const request = { version_id: base, patches: [edit.patch], fork: true, verify: true };
    // A refusal is a wrong answer like any other.
    const reply = await server.call("apply_patch", request).catch((error) => error);
    const { status, summary, findings } = reply.verification ?? {
      status: "refused",
      summary: reply.message,
      findings: [],
    };
    const pixelmatch = Boolean(reply.verification) && (await pixelsDiffer(reply.new_version_id));
    const isRight =
      edit.kind === "harmless"
        ? status === "passed"
        : findings.some(({ kind }) => kind === edit.kind);
    results.push({
      page: source.name,
      styled: source.styled,
      ...edit,
      status,
      summary,
      isRight,
      pixelmatch,
    });
  }
  return results;
}

function report(results) {
  const share = (some, test) => {
    const count = some.filter(test).length;
    return `${count} (${((100 * count) / some.length).toFixed(1)}%)`;
  };
  const row = (name, some, ours) =>
    `| ${name} | ${some.length} | ${share(some, ours)} | ${share(some, (it) => it.pixelmatch)} |`;
  const ofKind = (kind) => results.filter((result) => result.kind === kind);
  const harmful = KINDS.flatMap(ofKind);
  console.log("| Edits | Count | We report | pixelmatch reports |\n|---|--:|--:|--:|");
  for (const kind of KINDS) console.log(row(kind, ofKind(kind), (it) => it.isRight));
  console.log(row("all harmful", harmful, (it) => it.isRight));
  console.log(row("harmless (false alarms)", ofKind("harmless"), (it) => !it.isRight));
  console.log(`\nOn styled pages: ${share(results, (it) => it.styled)}`);
  const isMet =
    harmful.filter((it) => it.isRight).length >= 0.95 * harmful.length &&
    ofKind("harmless").filter((it) => !it.isRight).length <= 0.02 * ofKind("harmless").length;
  process.exitCode = isMet ? 0 : 1;
}

const sources = HALVES[options.half]();
const plans = await kept("edits", () => makeCases(sources, Number(options["per-kind"])));
const results = await withServer(async (server) => {
  const all = [];
  for (const [index, source] of sources.entries()) {
    const judged = await kept(source.name, () => judgePage(server, source, plans[index]));
    console.error(
      `${source.name}: ${judged.filter((it) => it.isRight).length} of ${judged.length} right`,
    );
    for (const { kind, recipe, status, summary } of judged.filter((it) => !it.isRight)) {
      console.error(`  ${kind}, ${recipe}: ${status}: ${summary}`);
    }
    all.push(...judged);
  }
  return all;
});
report(results);
