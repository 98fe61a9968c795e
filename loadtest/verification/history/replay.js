// How often is the verdict right on real commits?
// Usage: node replay.js [--half tuning] [--limit N] [--repeat 100] [--out DIR] CLONE...

import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { launch, newTab } from "../browser.js";
import { withServer } from "../serve.js";
import { KINDS, looksTheSame, makeCase } from "./cases.js";
import { Repository } from "./repository.js";

const { values: options, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: {
    half: { type: "string", default: "held-out" },
    // Only the first so many, in the order of their hashes.
    limit: { type: "string", default: "Infinity" },
    // Judges so many edits again, with no render kept, and counts the verdicts that are as before.
    repeat: { type: "string" },
    // Cases and verdicts that are already there are used again, so a run can be resumed.
    out: { type: "string", default: path.join(import.meta.dirname, "../../../target/history") },
  },
});

/** What `make` gives, kept in a file. */
async function kept(folder, name, make) {
  const file = path.join(options.out, folder, `${name}.json`);
  if (!fs.existsSync(file)) {
    const value = await make();
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, JSON.stringify(value, null, 1));
  }
  return JSON.parse(fs.readFileSync(file, "utf8"));
}

async function withTab(work) {
  const browser = await launch();
  try {
    return await work(await newTab(browser));
  } finally {
    await browser.close();
  }
}

async function prepare(tab) {
  const sites = JSON.parse(fs.readFileSync(path.join(import.meta.dirname, "commits.json"), "utf8"));
  const [clones, edits] = [folders.map((folder) => new Repository(folder)), []];
  for (const { repository: name, commits } of sites[options.half]) {
    const entries = Object.entries(commits).map(([commit, page]) => ({ commit, page }));
    const repository = clones.find((clone) => clone.has(entries[0].commit));
    if (!repository) throw new Error(`clone github.com/${name}, and give its path`);
    for (const entry of entries) {
      const made = await kept("cases", entry.commit, () =>
        makeCase(tab, repository, entry, edits.length),
      );
      edits.push({ name, repository, ...entry, ...made, faults: sites.faults[entry.commit] });
    }
  }
  return edits.sort((a, b) => a.commit.localeCompare(b.commit)).slice(0, Number(options.limit));
}

/** The verdicts on a commit, `plain` and `harmed`. Each version is a new session, so no render is an old one. */
async function judge(server, { repository, commit, page, paths, harm }, wanted) {
  const open = async (revision) => {
    const [files, folder] = [repository.files(revision), crypto.randomUUID()];
    for (const file of paths.filter(files.get))
      server.write(path.join(folder, file), files.get(file));
    const file_path = path.join(folder, page);
    return server.call("preview_html", {
      file_path,
      root: folder,
      watch: false,
      write_back: false,
    });
  };
  const [before, after] = [await open(`${commit}^`), await open(commit)];
  const verify = async (version_b) => {
    const { verification } = await server.call("verify_versions", {
      version_a: before.version_id,
      version_b,
    });
    const findings = verification.findings.map(({ kind, selector, message }) => ({
      kind,
      selector,
      message,
    }));
    return { status: verification.status, summary: verification.summary, findings };
  };
  const harmed = async () => {
    const request = { version_id: after.version_id, patches: harm.patches, atomic: true };
    return verify((await server.call("apply_patch", request)).new_version_id);
  };
  // A refusal is a wrong answer like any other.
  const refused = (error) => ({ status: "refused", summary: error.message, findings: [] });
  const verdicts = {};
  if (wanted.includes("plain")) verdicts.plain = await verify(after.version_id).catch(refused);
  if (wanted.includes("harmed") && harm) verdicts.harmed = await harmed().catch(refused);
  for (const { session_id } of [before, after]) await server.call("delete_session", { session_id });
  return verdicts;
}

const gist = ({ status, findings }) =>
  `${status} ${findings.map((it) => `${it.kind} ${it.selector}`)}`;

/** Whether all that it says is that the change does not show, which is often so of a real commit. */
const saysUnseen = ({ status, summary, findings }) =>
  status === "failed"
    ? findings.every(({ kind }) => kind === "no_visible_effect")
    : /Another page or state may show|is hidden in both versions/.test(summary);

/** By a finding of the harm's kind that the commit alone did not get. */
const isCaught = ({ harm, plain, harmed }) =>
  harmed.findings.some(
    ({ kind, message }) =>
      kind === harm.kind && plain.findings.every((old) => old.message !== message),
  );

function report(results) {
  const row = (name, some, test) => {
    const count = some.filter(test).length;
    console.log(
      `| ${name} | ${some.length} | ${count} (${((100 * count) / (some.length || 1)).toFixed(1)}%) |`,
    );
    return count / some.length;
  };
  const [harmful, harmless] = [results.filter((it) => it.harm), results.filter((it) => !it.faults)];
  const isAlarm = ({ plain, isRightlyUnseen }) => plain.status !== "passed" && !isRightlyUnseen;
  for (const it of harmful.filter((it) => !isCaught(it)))
    console.error(`missed: ${it.name} ${it.commit}, ${it.harm.recipe}: ${it.harmed.summary}`);
  for (const it of harmless.filter(isAlarm))
    console.error(`alarm: ${it.name} ${it.commit}: ${it.plain.summary}`);

  console.log("| Edits | Count | We report |\n|---|--:|--:|");
  for (const kind of KINDS)
    row(
      `With \`${kind}\` added`,
      harmful.filter((it) => it.harm.kind === kind),
      isCaught,
    );
  const caught = row("All with a harm added", harmful, isCaught);
  row("Commits as they were made", results, isAlarm);
  row(
    "Those labelled as having a fault",
    results.filter((it) => it.faults),
    isAlarm,
  );
  row("Rightly said not to show", harmless, (it) => it.isRightlyUnseen);
  const alarms = row("Those labelled harmless", harmless, isAlarm);
  process.exitCode = caught >= 0.98 && alarms <= 0.01 ? 0 : 1;
}

/** Takes the plain and the harmed edits in turn. */
async function repeat(server, results, count) {
  let same = 0;
  for (let turn = 0; turn < count; turn++) {
    const result = results[turn % results.length];
    const which = turn % 2 && result.harm ? "harmed" : "plain";
    const again = await kept("repeats", `${options.half}-${turn}`, () =>
      judge(server, result, [which]),
    );
    if (gist(again[which]) === gist(result[which])) same++;
    else
      console.error(
        `differs: ${result.commit}, ${which}: ${gist(result[which])}, then ${gist(again[which])}`,
      );
  }
  console.log(`\nThe same status and findings in ${same} of ${count} repeats.`);
  if (same < count) process.exitCode = 1;
}

const edits = await withTab(prepare);
await withServer(async (server) => {
  const results = [];
  for (const edit of edits) {
    const verdicts = await kept("verdicts", edit.commit, () =>
      judge(server, edit, ["plain", "harmed"]),
    );
    results.push({ ...edit, ...verdicts });
  }
  await withTab(async (tab) => {
    for (const result of results.filter(({ plain }) => saysUnseen(plain)))
      result.isRightlyUnseen = await kept("unseen", result.commit, () => looksTheSame(tab, result));
  });
  report(results);
  if (options.repeat) await repeat(server, results, Number(options.repeat));
});
