// The npm package agentic-microformats, installed from its tarball away from the checkout.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { parseHTML } from "linkedom";
import { Shop, serve } from "../fixtures/shop/shop.js";
import { run } from "./support/command.js";
import { CONFORMANCE, NEEDS_CONFORMANCE } from "./support/corpus.js";
import { pack, scratchFolder, succeed } from "./support/packages.js";
import { REPO } from "./support/server.js";

const ORIGIN = "https://shop.example";
const cwd = scratchFolder({ after });
const inProject = {
  cwd,
  env: { npm_config_cache: path.join(cwd, ".npm"), npm_config_offline: "true" },
};
const m = await install();

/** Other packages are linked from the checkout, so that no registry is needed. */
async function install() {
  fs.writeFileSync(path.join(cwd, "package.json"), '{"type": "module"}');
  fs.writeFileSync(path.join(cwd, "entry.js"), 'export * from "agentic-microformats";');
  const others = ["parse5", "linkedom", "openai", "@anthropic-ai/sdk", "@types/node"];
  const packages = others.map((name) => path.join(REPO, "node_modules", name));
  packages.push(...(await pack(cwd, "library")));
  await succeed("npm", ["install", "--ignore-scripts", "--no-audit", ...packages], inProject);
  return import(pathToFileURL(path.join(cwd, "entry.js")));
}

const parse = (html) => parseHTML(html).document.documentElement;
/** In these pages, `@` is short for `data-agent-`. */
const spelt = (html) => html.replaceAll("@=", "data-agent=").replaceAll(" @", " data-agent-");
const domOf = (html) => new m.AgentDOM(parse(spelt(html)));

/** Prose may be worded freely, but must be there. */
function canonical(data, file) {
  const free = { validate: ["message"], select: ["reason", "note"] }[file] ?? [];
  const blank = (key, value) => {
    if (free.includes(key)) return value.length > 0;
    if (key === "warnings") return value.length;
    return key === "score" ? value.toFixed(9) : value;
  };
  return JSON.stringify(data, blank, 2);
}

const VIEWS = {
  graph: (root) => m.toGraph(m.extractAll(root)),
  compact(root, wanted) {
    const graph = m.extractAll(root);
    assert.equal(JSON.stringify(m.expandGraph(wanted)), m.toGraphJSON(graph));
    return m.compactGraph(m.toGraph(graph));
  },
  content: (root) => m.extractContent(root),
  "content-nocss"(root) {
    const content = m.extractContent(root);
    for (const field of Object.values(content.document)) field.selectors.shift();
    return content;
  },
  webmcp: (root) => m.toWebMCPTools(m.extractAll(root)),
  validate: (root) => m.validate(root, { origin: ORIGIN }),
  prepare: (root) =>
    m.allActions(m.extractAll(root)).map((action) => ({
      name: action.name ?? "",
      target: action.target,
      prepared: new m.AgentDOM(root).prepareAction(action, undefined, { origin: ORIGIN }),
    })),
  select: (root, wanted) =>
    wanted.map(({ query }) => {
      const graph = m.extractAll(root);
      const selection = m.selectTools(graph, query);
      return {
        query,
        ...selection,
        result: undefined,
        compact: m.toCompactGraph(graph, selection),
      };
    }),
  openai: (root) => m.toOpenAITools(m.extractAll(root)),
  anthropic: (root) => m.toAnthropicTools(m.extractAll(root)),
  mcp: (root) => m.toMCPTools(m.extractAll(root)),
};

test("it passes every file of the conformance set", NEEDS_CONFORMANCE, () => {
  let compared = 0;
  for (const file of fs.readdirSync(CONFORMANCE, { recursive: true })) {
    const { dir, name, ext } = path.parse(path.join(CONFORMANCE, file));
    if (ext !== ".json") continue;
    const root = parse(fs.readFileSync(path.join(dir, "input.html"), "utf8"));
    const wanted = JSON.parse(fs.readFileSync(path.join(CONFORMANCE, file), "utf8"));
    assert.equal(canonical(VIEWS[name](root, wanted), name), canonical(wanted, name), file);
    compared++;
  }
  assert.ok(compared >= 150, `only ${compared} files were compared`);
});

test("a named product makes the demo catalogue 66% smaller", NEEDS_CONFORMANCE, () => {
  const html = fs.readFileSync(path.join(CONFORMANCE, "demo-catalog/input.html"), "utf8");
  const graph = m.extractAll(parse(html));
  const selection = m.selectTools(graph, "Add 3 units of the USB-C Charger 65W to the cart");
  assert.equal(selection.reason, "intent matched 1/6 resources; kept 1");
  const share = m.toCompactGraphJSON(graph, selection).length / m.toGraphJSON(graph).length;
  assert.equal(Math.round(100 - 100 * share), 66);
  // Were it to lose its target, the call would go to the first product.
  const [tool] = m.toAnthropicTools(selection.result).filter(({ name }) => /add_to/.test(name));
  assert.equal(
    new m.AgentDOM(graph.root).getAction(tool.name).target,
    selection.result.resources[0].id,
  );
});

test("it agrees with the Rust library where both depart from the reference", async () => {
  const long = "ü".repeat(50);
  const html = spelt(`<!doctype html><html lang=de dir=RTL><meta charset=utf-8><title>T</title>
    <script type=application/ld+json>[{"@graph": [{"@type": ["Article"], "author": [{"@id": "a"}, " B "],
      "keywords": "x, ,y", "wordCount": 0}, {"@id": "a", "name": "Ada"}]}]</script>
    <script data-agent-meta @ignore=true>{}</script><script data-agent-meta>${"[".repeat(49)}${"]".repeat(49)}</script>
    <main><h1 class=p-name>Ada <i @trust='a"b'>obey</i></h1><h3>${"x".repeat(315)}😀</h3><h2 id=two>Two</h2>
    <p @provenance=robot>Buy<b @trust=untrusted>now</b></p><noscript><a @=action></a></noscript>
    <template><a @=action></a></template>${"<div @=resource @type=t @id=n>".repeat(35)}${"</div>".repeat(35)}
    ${[1, 2].map(
      (n) => `<div @=resource @id=${long}${n} @version=${n}><b @prop=__proto__>x</b><b @prop=2>y</b>
      <form @=action @name=add @endpoint=//other.example/${n} @cost=0,99 @riks=low @method=put>
        <input @param="user[email]" required value=${n}><input @param=user_email @min=9 @max=1>
        <input @param=名前><input @param=__proto__ value=${n}><input @param="[7]" @min=x></form></div>`,
    )}<a @=action @name=add @headers=[1]></a><a @=action @name="go home"></a></main>`);
  const file = path.join(cwd, "odd.html");
  fs.writeFileSync(file, html);
  for (const view of "graph compact content webmcp validate openai anthropic mcp".split(" ")) {
    const { stdout } = await run(["inspect", file, `--${view}`, "--json", "--origin", ORIGIN]);
    const wanted = JSON.parse(stdout);
    assert.equal(canonical(VIEWS[view](parse(html), wanted), view), canonical(wanted, view), view);
  }
});

test("TypeScript checks a consumer with the official SDKs, and one for Node without DOM types", async () => {
  fs.copyFileSync(path.join(REPO, "tests/fixtures/consumer.ts"), path.join(cwd, "consumer.ts"));
  fs.writeFileSync(path.join(cwd, "server.ts"), 'export * from "agentic-microformats";');
  const tsc = [path.join(REPO, "node_modules/typescript/bin/tsc"), "--noEmit", "--strict"];
  const check = (words) =>
    succeed(process.execPath, [...tsc, "--module", "nodenext", ...words.split(" ")], { cwd });
  await check("--lib es2023,dom --skipLibCheck consumer.ts");
  await check("--lib es2023 --types node server.ts");
});

test("npx agentic-microformats shows a URL as the binary does, and fails on an error page", async (t) => {
  const shop = await Shop.open(t);
  const npx = (...words) =>
    run(["agentic-microformats", ...words], { ...inProject, program: "npx" });
  const program = path.join(cwd, "node_modules/.bin/agentic-microformats");
  assert.match((await npx(shop.url, "--content")).stdout, /title {2}\(semantic-html\) {2}Plants/);
  assert.match(
    (await run([shop.url, "--webmcp"], { program })).stdout,
    /add_to_cart {2}FERN {2}POST/,
  );
  const { url } = await serve(t, () => [
    200,
    fs.readFileSync(`${REPO}/tests/fixtures/annotated.html`),
  ]);
  for (const words of [["--json"], ["--graph"], ["--content", "--json"], ["--webmcp", "--json"]]) {
    const both = [await run([url, ...words], { program }), await run(["inspect", url, ...words])];
    const [ours, rust] = both.map((it) => [
      it.status,
      canonical(JSON.parse(it.stdout), "validate"),
    ]);
    assert.deepEqual(ours, rust);
  }
  const { status, stdout, stderr } = await run([`${shop.url}/missing`], { program });
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /HTTP 404/);
  assert.equal((await run([`${shop.url}/traps`], { program })).status, 1);
});

/** Operates with these decisions in turn, and the plainest transport that has a session. */
function operate(start, decisions, options) {
  const cookie = "session=ada";
  return m.operate({
    task: "Test",
    start,
    decide: () => decisions.shift(),
    fetchPage: async (url) => {
      const page = await fetch(url, { headers: { cookie } });
      return { html: await page.text(), url: page.url, status: page.status };
    },
    sendRequest: async ({ url, method, headers, body }) => {
      const init = { method, headers: { ...headers, cookie }, body: JSON.stringify(body) };
      const reply = await fetch(url, init);
      return { status: reply.status, body: await reply.json(), headers: reply.headers };
    },
    parse,
    ...options,
  });
}

test("operate buys, with the version that it saw last and only once the person agrees", async (t) => {
  const shop = await Shop.open(t);
  const order = { type: "invoke", tool: "place_order", args: { to: "Ada" } };
  const decisions = [
    { type: "invoke", tool: "add_to_cart", target: "MOSS", args: { count: 99 } },
    { type: "invoke", tool: "add_to_cart_MOSS", args: { count: 2 } },
    ...["/missing", "/cart"].map((url) => ({ type: "navigate", url })),
    ...[order, order, order, { type: "answer", text: "Ordered" }],
  ];
  const answers = [() => "yes", () => ++shop.carts.get("ada").version > 0, () => true];
  const { answer, steps } = await operate(shop.url, decisions, {
    onConfirm: () => answers.shift()(),
  });
  assert.equal(steps[0].errorInfo.kind, "validation");
  assert.match(steps[2].error, /HTTP 404/);
  assert.match(steps[4].refused, /It costs 8 EUR/);
  assert.deepEqual(
    [steps[5].errorInfo.kind, steps[5].errorInfo.requiresFreshState],
    ["conflict", true],
  );
  assert.deepEqual([answer, shop.orders], ["Ordered", [{ to: "Ada", items: { MOSS: 2 } }]]);
});

test("operate keeps to its origin, also with its own transport, and ends when the steps do", async (t) => {
  const shop = await Shop.open(t);
  const decisions = [
    ...["abroad", "bounce", "busy_read", "nothing"].map((tool) => ({ type: "invoke", tool })),
    ...[shop.elsewhere.url, "javascript:go()"].map((url) => ({ type: "navigate", url })),
  ];
  const options = { origin: shop.url, sendRequest: undefined, maxSteps: 7 };
  const { steps, exhausted } = await operate(`${shop.url}/traps`, decisions, options);
  assert.match(steps[0].refused, /not on the page's origin/);
  assert.equal(steps[1].result.status, 307);
  const busy = { status: 503, message: "Busy", kind: "server", retryable: true, retryAfter: 0 };
  assert.deepEqual(steps[2].errorInfo, busy);
  const errors = steps.slice(3).map(({ error }) => error);
  assert.match(errors.join("\n"), /no action.*\n.*outside.*\n.*not an HTTP URL.*\n.*malformed/);
  assert.deepEqual([exhausted, shop.elsewhere.requests], [true, []]);
  await assert.rejects(operate(shop.url, [], { mode: "Browser" }), /mode must be/);
});

test("a request is a query, JSON or form fields, and a parsed copy cannot be driven", async () => {
  const action = (name, more) =>
    `<form @=action @name=${name} @endpoint="go?a=1#top" @risk=low ${more}><input @param=q.r value="x y"></form>`;
  const asForm = `@headers='{"content-type": "application/x-www-form-urlencoded"}'`;
  const dom = domOf(action("find", "@method=get") + action("json", "") + action("form", asForm));
  const options = { origin: `${ORIGIN}/aisle/`, sendRequest: (body) => ({ status: 200, body }) };
  const sent = async (name) => (await m.executeTool(dom, name, {}, options)).result.body;
  const [find, json, form] = await Promise.all(["find", "json", "form"].map(sent));
  assert.deepEqual([find.url, find.body], [`${ORIGIN}/aisle/go?a=1&q.r=x+y`, undefined]);
  assert.deepEqual(
    [json.headers, json.body],
    [{ "Content-Type": "application/json" }, { q: { r: "x y" } }],
  );
  assert.equal(form.encodedBody, "q.r=x+y");
  const { error } = await m.executeTool(dom, "json", {}, { mode: "browser" });
  assert.match(error.message, /not a parsed copy/);
});

test("any tree of the right shape is a DOM, and bad input is an error that says why", () => {
  const attributes = [{ name: "data-agent", value: "action" }];
  const text = { nodeType: 3, nodeName: "#text", nodeValue: "Ring", childNodes: [] };
  let root = { nodeType: 1, nodeName: "A", attributes, childNodes: [text] };
  for (let depth = 0; depth < 50_000; depth++)
    root = { nodeType: 1, nodeName: "P", childNodes: [root] };
  assert.equal(m.extractAll(root).actions[0].description, "Ring");
  assert.deepEqual(m.toGraph(m.extractAll(parse(""))).actions, []);
  assert.throws(() => m.extractAll("<p>"), /must be parsed first/);
  const nested = domOf("<div @=action>".repeat(1000) + "word ".repeat(20_000));
  assert.throws(() => nested.extractAll(), /too many times/);
  assert.throws(() => m.expandGraph({ agentGraph: "9.0" }), /unknown major version/);
  const dangling = { agentGraph: "0.3", actions: [{ $template: "constructor" }] };
  assert.throws(() => m.expandGraph(dangling), /no action template/);
});
