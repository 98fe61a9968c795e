// `agentic-html mcp --site`, with the shop behind it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  ElicitRequestSchema,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { Shop, serve } from "../fixtures/shop/shop.js";
import { BARE_ENV } from "./support/command.js";
import { eventually } from "./support/eventually.js";
import { BINARY } from "./support/server.js";

const YES = { action: "accept", content: { confirm: true } };

/** The official SDK's client. `person` answers its elicitations; without one it offers none. */
async function connect(t, url, person, flags = []) {
  const capabilities = person ? { elicitation: {} } : {};
  const client = new Client({ name: "test", version: "1" }, { capabilities });
  const seen = { questions: [], notices: 0 };
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => void seen.notices++);
  if (person) {
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      seen.questions.push(params.message);
      return person();
    });
  }
  const args = ["mcp", "--site", url, ...flags];
  await client.connect(new StdioClientTransport({ command: BINARY, args, env: BARE_ENV }));
  t.after(() => client.close());
  const call = async (name, args) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    const reply = JSON.parse(content[0].text);
    assert.match(content[1].text, /untrusted/);
    assert.equal(isError, !reply.ok);
    return reply;
  };
  const actions = async () => (await client.listTools()).tools.map(({ name }) => name).slice(3);
  return { client, call, actions, seen };
}

for (const mode of ["http", "browser"]) {
  test(`${mode}: the official client buys, and the person is asked`, async (t) => {
    const shop = await Shop.open(t);
    const { call, actions, seen } = await connect(t, shop.url, () => YES, ["--mode", mode]);
    assert.equal((await actions()).length, 4);

    const { graph } = await call("agentic_html_read_page", { intent: "the ivy" });
    assert.deepEqual([graph.resources.length, await actions()], [1, ["add_to_cart_IVY"]]);
    assert.equal((await call("add_to_cart_IVY", { count: 99 })).error.kind, "validation");
    assert.ok((await call("add_to_cart_IVY", { count: 3 })).ok);
    await call("agentic_html_navigate", { url: "/cart" });
    assert.deepEqual([await actions(), seen.notices, seen.questions], [["place_order"], 2, []]);

    assert.ok((await call("place_order", { to: "Ada" })).ok);
    assert.match(seen.questions[0], /place_order.*Ada.*It costs 21 EUR/s);
    assert.deepEqual(shop.orders, [{ to: "Ada", items: { IVY: 3 } }]);
  });
}

test("a client that never lists tools again can still buy, and its old names reach nothing else", async (t) => {
  const shop = await Shop.open(t);
  const { call, seen } = await connect(t, `${shop.url}/cart`, () => YES);
  const invoke = (tool, more) => call("agentic_html_invoke", { tool, ...more });
  const { graph } = await call("agentic_html_navigate", { url: "/" });
  assert.match((await call("place_order", { to: "Ada" })).error.message, /agentic_html_invoke/);
  assert.match((await invoke("add_to_cart")).error.message, /several targets/);
  assert.match((await invoke("add_to_cart", { count: 2 })).error.message, /unknown field `count`/);
  assert.ok(
    (await invoke("add_to_cart", { target: graph.resources[1].id, args: { count: 2 } })).ok,
  );
  await call("agentic_html_navigate", { url: "/cart" });
  assert.ok((await invoke("place_order", { args: { to: "Ada" } })).ok);
  assert.deepEqual([shop.orders, seen.questions.length], [[{ to: "Ada", items: { IVY: 2 } }], 1]);
});

test("names are ones that providers take behind a client's prefix, and the site gets its own", async (t) => {
  const form = (list) => `<form data-agent=action data-agent-name=subscribe_to_the_weekly_newsletter
    data-agent-target=a-rather-long-name-for-list-${list} data-agent-endpoint=/${list} data-agent-risk=low>
    <input data-agent-param="user[email]" required></form>`;
  const policy = { agent_policies: { rate_limit: { requests_per_minute: 6000 } } };
  const meta = `<script data-agent-meta>${JSON.stringify(policy)}</script>`;
  const site = await serve(t, () => [200, meta + form(1) + form(2)]);
  const { client, call } = await connect(t, site.url);
  const { tools } = await client.listTools();
  for (const { name } of tools) assert.match(`mcp__my-favourite-shop__${name}`, /^[\w-]{1,64}$/);
  const { name, description, inputSchema } = tools.at(-1);
  assert.match(description, /list-2/);
  assert.deepEqual(inputSchema.required, ["user_email"]);
  assert.ok((await call(name, { user_email: "a@b.example" })).ok);
  const { url, body } = site.requests.find(({ method }) => method === "POST");
  assert.deepEqual([url, body], ["/2", '{"user[email]":"a@b.example"}']);
});

test("no argument, decline, unticked box or client without elicitation confirms", async (t) => {
  const answers = [{ action: "decline" }, { action: "accept", content: { confirm: false } }];
  for (const person of [undefined, ...answers.map((answer) => () => answer)]) {
    const shop = await Shop.open(t);
    const { call } = await connect(t, `${shop.url}/cart`, person);
    assert.equal(
      (await call("place_order", { to: "Ada", confirm: true })).error.kind,
      "validation",
    );
    assert.match((await call("place_order", { to: "Ada" })).refused, /No person confirmed/);
    assert.deepEqual(shop.at("/api/order"), []);
  }
});

test("a cart that changed meanwhile is a conflict, and the next try uses its new version", async (t) => {
  const shop = await Shop.open(t);
  const { call } = await connect(t, `${shop.url}/cart`, () => YES);
  for (const cart of shop.carts.values()) cart.version++;
  const { error } = await call("place_order", { to: "Ada" });
  assert.deepEqual([error.kind, error.requiresFreshState, shop.orders], ["conflict", true, []]);
  assert.ok((await call("place_order", { to: "Ada" })).ok);
});

test("a stateless client gets notices, and each answer counts once, for its own question", async (t) => {
  const shop = await Shop.open(t);
  const server = spawn(BINARY, ["mcp", "--site", shop.url], { env: BARE_ENV });
  t.after(() => server.kill());
  const messages = [];
  createInterface(server.stdout).on("line", (line) => messages.push(JSON.parse(line)));
  const arrival = (isIt) =>
    eventually(() => messages.find(isIt) ?? assert.fail(JSON.stringify(messages)));
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
  };
  let lastId = 0;
  const send = (method, params) => {
    const id = ++lastId;
    server.stdin.write(
      `${JSON.stringify({ jsonrpc: "2.0", id, method, params: { ...params, _meta } })}\n`,
    );
    return id;
  };
  const ask = async (method, params) => {
    const id = send(method, params);
    return (await arrival((message) => message.id === id)).result;
  };
  const order = (to, { requestState } = {}) => {
    const answer = requestState && { requestState, inputResponses: { confirm: YES } };
    return ask("tools/call", { name: "place_order", arguments: { to }, ...answer });
  };

  await ask("server/discover");
  send("subscriptions/listen", { notifications: { toolsListChanged: true } });
  await arrival(({ method }) => method?.endsWith("acknowledged"));
  await ask("tools/call", { name: "agentic_html_navigate", arguments: { url: "/cart" } });
  await arrival(({ method }) => method === "notifications/tools/list_changed");

  const forged = await order("Ada", { requestState: "guess" });
  const swapped = await order("Eve", forged);
  assert.match(swapped.inputRequests.confirm.params.message, /Eve/);
  const asked = await order("Ada");
  assert.deepEqual([asked.resultType, shop.orders], ["input_required", []]);
  assert.equal((await order("Ada", asked)).isError, false);
  assert.equal((await order("Ada", asked)).resultType, "input_required");
  assert.equal(shop.orders.length, 1);
});
