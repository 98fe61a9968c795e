#!/usr/bin/env node
// `agentic-microformats`: what a file or a URL offers to agents.

/** @import { Content, Issue, Resource, Tool } from "../types.js" */
import { parseArgs } from "node:util";
import { messageOf } from "../errors.js";
import { allActions, extractAll, extractContent, toWebMCPTools, validate } from "../library.js";
import { snapshot } from "../tree.js";
import { load } from "./source.js";

const USAGE = `Usage: agentic-microformats <file or URL> [--content | --webmcp | --graph] [--json]

  --content     Title, authors, dates and outline, each with its source
  --webmcp      The actions as WebMCP tool descriptors
  --graph       Resources, actions and metadata, as JSON
  --json        Print the view, or the report, as JSON
  --origin URL  Where a file is served from

Without a view, prints a report. The exit status is 1 if the report or --graph finds errors, and 2
if the page cannot be read.`;
const [HAS_ERRORS, UNREADABLE] = [1, 2];

// A reader such as `head` may leave early.
process.stdout.on("error", () => process.exit());
process.exitCode = await main().catch((error) => {
  console.error(printable([error, error.cause].filter(Boolean).map(messageOf).join(": ")));
  return UNREADABLE;
});

async function main() {
  const flag = /** @type {const} */ ({ type: "boolean" });
  const views = { content: flag, webmcp: flag, graph: flag };
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { ...views, json: flag, help: { ...flag, short: "h" }, origin: { type: "string" } },
  });
  const [target, extra] = positionals;
  if (values.help || !target || extra) {
    (values.help ? console.log : console.error)(USAGE);
    return values.help ? 0 : UNREADABLE;
  }
  /** @type {<Data>(data: Data, describe?: (data: Data) => unknown[][]) => void} */
  const print = (data, describe) => {
    const rows = values.json ? undefined : describe?.(data);
    const lines = rows?.map((row) => printable(row.filter(Boolean).join("  ")));
    console.log(lines?.join("\n") ?? JSON.stringify(data, null, 2));
  };
  const page = await load(target);
  if (values.content) print(extractContent(page.root), describeContent);
  else if (values.webmcp) print(toWebMCPTools(extractAll(page.root)), describeTools);
  else {
    const issues = validate(page.root, { origin: values.origin ?? page.url });
    if (values.graph) print(extractAll(page.root));
    else print(report(target, page, issues), describeReport);
    return issues.some(({ level }) => level === "error") ? HAS_ERRORS : 0;
  }
  return 0;
}

/**
 * A page's words must not steer the terminal.
 * @param {string} text
 */
function printable(text) {
  return text.replace(/\p{Cc}+/gu, " ");
}

/**
 * @param {string} target
 * @param {Awaited<ReturnType<typeof load>>} page
 * @param {Issue[]} issues
 */
function report(target, { root, size, announcement }, issues) {
  const graph = extractAll(root);
  /** @type {(resources?: Resource[]) => number} */
  const count = (resources = []) => resources.reduce((sum, it) => sum + 1 + count(it.children), 0);
  const meta = snapshot(root)
    .descendants()
    .find((item) => item.tag === "meta" && item.attribute("name") === "agent-annotations");
  return {
    target,
    announced: { meta: meta?.attribute("content") ?? null, header: announcement },
    resources: count(graph.resources),
    actions: allActions(graph).length,
    html_bytes: size,
    graph_bytes: Buffer.byteLength(JSON.stringify(graph)),
    errors: issues.filter(({ level }) => level === "error"),
    warnings: issues.filter(({ level }) => level === "warning"),
  };
}

/** @param {ReturnType<typeof report>} data */
function describeReport({ target, announced, resources, actions, errors, warnings, ...size }) {
  const issues = [...errors, ...warnings].map((it) => [it.level, it.code, it.context, it.message]);
  return [
    [target],
    [`announced: ${announced.meta ?? announced.header ?? "no"}`],
    [`${resources} resources, ${actions} actions`],
    [`${size.html_bytes} bytes of HTML, ${size.graph_bytes} of graph`],
    ...(issues.length > 0 ? issues : [["No errors or warnings"]]),
  ];
}

/** @param {Tool[]} tools */
function describeTools(tools) {
  if (tools.length === 0) return [["The page has no actions"]];
  return tools.map(({ name, resource, binding: { type, method, endpoint }, annotations }) => {
    const caution = annotations.humanConfirmationHint && "needs confirmation";
    return [name, resource, method, endpoint, type, caution];
  });
}

/** @param {Content} content */
function describeContent({ document, sections, quarantined }) {
  const rows = [
    ...Object.entries(document).map(([name, { source, value }]) => [
      name,
      `(${source})`,
      [value].flat().join(", "),
    ]),
    ...sections.map(({ headingPath: path }) => [`${"#".repeat(path.length)} ${path.at(-1)}`]),
    ...quarantined.map(({ provenance, text }) => [`quarantined (${provenance})`, text]),
  ];
  return rows.length > 0 ? rows : [["The page has no title, article or main text"]];
}
