// What MCP costs an agent: the list of tools beside two browser servers', and the calls and bytes of recorded
// submissions. npm run bench:agent

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { eventually } from "../../tests/browser/support/eventually.js";
import { BINARY, ENV, REPO, Server } from "../../tests/browser/support/server.js";
import { IS_SMOKE } from "../size.js";
import { SUBMISSIONS } from "./submissions.js";

const MOST_LIST_BYTES = 24_000;
/** For a submission of up to three notes. */
const MOST_REPLY_BYTES = 4000;

const OURS = { command: BINARY, args: ["mcp"], env: ENV };
/** Listing their tools starts no browser, and these flags keep them off the network. */
const peer = (program, ...args) => ({
  command: path.join(REPO, "loadtest/agent/node_modules/.bin", program),
  args,
  env: { ...ENV, CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" },
  stderr: "ignore",
});
const PEERS = [
  ["Playwright MCP", peer("playwright-mcp")],
  ["Chrome DevTools MCP", peer("chrome-devtools-mcp", "--no-usage-statistics")],
];

const bytes = (value) =>
  Buffer.byteLength(typeof value === "string" ? value : JSON.stringify(value));
const row = (...cells) =>
  console.log(`| ${cells.map((it) => it.toLocaleString("en")).join(" | ")} |`);

async function connect(program) {
  const client = new Client({ name: "benchmark", version: "1" });
  await client.connect(new StdioClientTransport(program));
  return client;
}

async function measureList(name, program) {
  const client = await connect(program);
  const { tools } = await client.listTools();
  const largest = Math.max(...tools.map((tool) => bytes(tool.inputSchema)));
  row(`${name} ${client.getServerVersion().version}`, tools.length, bytes(tools), largest);
  await client.close();
  return bytes(tools);
}

/** As a reviewer does, who writes for long enough that the styles are ready. */
async function submit(server, notes) {
  const { version_id } = await server.call("preview_html", { file_path: "." });
  const annotations = [];
  for (const { on, comment } of notes) {
    const { matches } = await server.call("find_elements", { version_id, css: on });
    annotations.push({ anchor_element: { selector: matches[0].selector }, comment });
  }
  await server.call("submit_annotations", { version_id, annotations });
  const { files } = await server.call("list_files", { version_id, kind: "stylesheet" });
  if (files.length === 0) return;
  await eventually(async () => {
    const waiting = await server.call("wait_for_submission");
    assert.ok(waiting.annotations.some(({ styles }) => styles.length > 0));
  });
}

function patchFor({ answer, ruleOf }, { id, anchor_element, styles }) {
  const sets = ({ property, css }) => property === ruleOf || `; ${css}`.includes(`; ${ruleOf}:`);
  const target = ruleOf ? { rule: styles.find(sets).rule } : { selector: anchor_element.selector };
  return { ...target, ...answer, annotation_id: id };
}

/** Each call's bytes, in and out. */
async function answer(server, agent, { notes, edit, verify }) {
  const calls = [];
  const call = async (name, args) => {
    const { isError, content } = await agent.callTool({
      name: `agentic_html_${name}`,
      arguments: args,
    });
    assert.ok(!isError, content[0].text);
    calls.push({ sent: bytes(args), read: bytes(content.map(({ text = "" }) => text).join("")) });
    return JSON.parse(content[0].text);
  };
  const { version_id, annotations } = await call("wait_for_submission", {});
  if (edit) {
    const [file, before, after] = edit;
    server.write(file, server.read(file).replace(before, after));
    await call("record_edit", { annotation_ids: annotations.map(({ id }) => id), resolve: true });
  } else {
    const patches = notes.map((note, index) => patchFor(note, annotations[index]));
    await call("apply_patch", { version_id, patches, resolve: true, verify });
  }
  return calls;
}

async function checkResult(server, notes) {
  const { submitted } = await server.call("wait_for_submission", { timeout_s: 0 });
  assert.equal(submitted, false, "a note is still open");
  const sources = fs.readdirSync(server.project).filter((name) => /\.(html|css)$/.test(name));
  const written = sources.map((name) => server.read(name)).join("");
  for (const { leaves = "" } of notes) assert.ok(written.includes(leaves), leaves);
}

async function play(submission) {
  const endings = [];
  try {
    const scope = { after: (ending) => endings.unshift(ending) };
    const server = await Server.start(scope, { ...submission.project, renders: true });
    const agent = await connect({ ...OURS, args: ["mcp", "--project", server.project] });
    scope.after(() => agent.close());
    await submit(server, submission.notes);
    const calls = await answer(server, agent, submission);
    await checkResult(server, submission.notes);
    const [wait, change] = calls;
    row(submission.name, calls.length, wait.read, change.read, wait.sent + change.sent);
    return submission.notes.length > 3 || calls.every(({ read }) => read < MOST_REPLY_BYTES);
  } finally {
    for (const ending of endings) await ending();
  }
}

console.log("| Server | Tools | Bytes | Largest input schema |\n|---|--:|--:|--:|");
const held = [(await measureList("agentic-html", OURS)) <= MOST_LIST_BYTES];
for (const [name, program] of IS_SMOKE ? [] : PEERS) await measureList(name, program);

console.log("\n| Submission | Calls | Wait's reply | Edit's reply | Sent |\n|---|--:|--:|--:|--:|");
for (const submission of IS_SMOKE ? SUBMISSIONS.slice(0, 2) : SUBMISSIONS)
  held.push(await play(submission));
assert.ok(held.every(Boolean), "the list or a reply is over its budget");
