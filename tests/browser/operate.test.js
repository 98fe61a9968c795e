// `agentic-html operate` against the shop, and `inspect` against URLs.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { Shop, serve } from "../fixtures/shop/shop.js";
import { run, runAtTerminal, shellWord } from "./support/command.js";
import { REPO } from "./support/server.js";

const SHOPPER = [process.execPath, path.join(REPO, "tests/fixtures/shop/decide.js")];
const shopping = (shop, mode) => [
  ...["operate", shop.url, "--task", "Buy two of the cheapest plant", "--mode", mode],
  ...["--command", SHOPPER.map(shellWord).join(" ")],
];

const invoke = (tool, more) => ({ type: "invoke", tool, ...more });
const ANSWER = { type: "answer", text: "Done" };

/** A Chat Completions reply, as OpenAI's API reference gives it. */
const completion = (message) => [
  200,
  { id: "chatcmpl-1", object: "chat.completion", choices: [{ index: 0, message }] },
];
const toolCall = (name, text) => ({
  role: "assistant",
  content: null,
  tool_calls: [{ id: "call_1", type: "function", function: { name, arguments: text } }],
});

/** Operates with a mock endpoint that gives these replies in turn. */
async function operate(t, url, replies, flags = []) {
  const model = await serve(t, () => {
    const reply = replies.shift();
    const { type, ...rest } = reply;
    return Array.isArray(reply) ? reply : completion(toolCall(type, JSON.stringify(rest)));
  });
  const words = ["operate", url, "--task", "Test", "--model", "m", "--base-url", model.url];
  const { stdout, stderr } = await run([...words, "--json", ...flags]);
  assert.ok(stdout, stderr);
  return JSON.parse(stdout);
}

for (const mode of ["http", "browser"]) {
  const road = mode === "http" ? "/api" : "/form";

  test(`${mode}: a task is done once the person at the terminal agrees`, async (t) => {
    const shop = await Shop.open(t);
    const { stdout, status } = await runAtTerminal(shopping(shop, mode), "y\n");
    assert.equal(status, 0, stdout);
    assert.match(stdout, /wants to run "place_order".*\{"to":"Ada"\}.*It costs 8 EUR.*Ordered/s);
    assert.deepEqual(shop.orders, [{ to: "Ada", items: { MOSS: 2 } }]);
    assert.equal(shop.at(`${road}/order`).length, 1);
    assert.deepEqual([shop.carts.size, shop.hurried], [1, 0]);
  });

  test(`${mode}: without a terminal the answer is no, whatever stdin says`, async (t) => {
    const shop = await Shop.open(t);
    const words = [...shopping(shop, mode), "--cookie", "theme=dark; session=ada"];
    const { stdout, stderr } = await run(words, { input: "y\n" });
    assert.equal(stdout, "Not allowed\n", stderr);
    assert.equal(shop.carts.get("ada").total, 8);
    assert.deepEqual(shop.at(`${road}/order`), []);
  });

  test(`${mode}: nothing reaches another origin, by any road`, async (t) => {
    const shop = await Shop.open(t);
    const actions = ["abroad", "partner", "bounce", "two_faced", "bounce_form"].map((it) =>
      invoke(it),
    );
    const visits = ["/away", shop.elsewhere.url].map((url) => ({ type: "navigate", url }));
    const decisions = [...actions, ...visits, ANSWER];
    const { steps, answer } = await operate(t, `${shop.url}/traps`, decisions, ["--mode", mode]);
    assert.equal(answer, "Done");
    assert.match(steps[0].refused, /not on the page's origin/);
    assert.match(steps[1].error, /--allow-origin/);
    assert.ok(steps[5].error && steps[6].error);
    assert.equal(shop.at("/away").length, mode === "http" ? 4 : 3);
    assert.deepEqual(shop.elsewhere.requests, []);
  });

  test(`${mode}: only what is idempotent is retried`, async (t) => {
    const shop = await Shop.open(t);
    const decisions = [invoke("busy_read"), invoke("busy_write"), ANSWER];
    const { steps } = await operate(t, `${shop.url}/traps`, decisions, ["--mode", mode]);
    assert.equal(steps[0].result.status, 200);
    const busy = { status: 503, message: "Busy", kind: "server", retryable: true, retryAfter: 0 };
    assert.deepEqual(steps[1].errorInfo, busy);
    assert.deepEqual([shop.at("/busy/read").length, shop.at("/busy/write").length], [2, 1]);
  });
}

test("a person who says no stops the order", async (t) => {
  const shop = await Shop.open(t);
  assert.match(
    (await runAtTerminal(shopping(shop, "http"), "\n")).stdout,
    /Go ahead.*Not allowed/s,
  );
  assert.deepEqual(shop.at("/api/order"), []);
});

test("an allowed origin gets the action that opts in, without cookies, and no other", async (t) => {
  const shop = await Shop.open(t);
  const decisions = [invoke("partner"), invoke("abroad"), invoke("bounce"), ANSWER];
  await operate(t, `${shop.url}/traps`, decisions, ["--allow-origin", shop.elsewhere.url]);
  const received = shop.elsewhere.requests.map(({ url, headers }) => [url, headers.cookie]);
  assert.deepEqual(received, [["/partner", undefined]]);
});

test("a compatible server may send a call's arguments as an object", async (t) => {
  const shop = await Shop.open(t);
  const call = completion(toolCall("invoke", { tool: "add_to_cart_IVY" }));
  const { steps } = await operate(t, shop.url, [call, ANSWER]);
  assert.deepEqual(steps[0].result.body, { total: 7 });
});

test("inspect reports on a URL, against the origin after redirects", async (t) => {
  const shop = await Shop.open(t);
  const sign = await serve(t, ({ url }) => [302, "", { location: shop.url + url }]);
  const home = await run(["inspect", sign.url, "--json"]);
  const { announced, resources, actions, errors } = JSON.parse(home.stdout);
  assert.deepEqual([announced, resources, actions], [{ meta: "0.3", header: "0.3" }, 4, 4]);
  assert.deepEqual([errors, home.status], [[], 0]);

  const page = await serve(t, () => [
    200,
    Buffer.from(
      `<a data-agent=action data-agent-name=\xe9 data-agent-endpoint=${sign.url}>`,
      "latin1",
    ),
    { "content-type": "text/html; charset=iso-8859-7" },
  ]);
  const { stdout, status } = await run(["inspect", page.url]);
  assert.match(stdout, /error cross-origin-endpoint {2}ι/);
  assert.equal(status, 1);
});

test("D18: an error page, a redirect loop and an endless reply cannot be inspected", async (t) => {
  const replies = {
    "/404": [404, "<h1>Not found</h1>"],
    "/redirects": [302, "", { location: "/redirects" }],
    "/larger": [200, Buffer.alloc(17 << 20, "a")],
  };
  const site = await serve(t, ({ url }) => replies[url]);
  for (const path of Object.keys(replies)) {
    const { stdout, stderr, status } = await run(["inspect", site.url + path]);
    assert.deepEqual([stdout, status], ["", 2]);
    assert.ok(stderr.split(`${path}: `)[1].includes(path.slice(1)), stderr);
  }
});
