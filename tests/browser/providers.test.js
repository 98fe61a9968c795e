// The command's `operate` and the library's, against each model API.

import assert from "node:assert/strict";
import { test } from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import { parseHTML } from "linkedom";
import OpenAI from "openai";
import * as library from "../../actors/document/microformats/browser/library.js";
import { Shop } from "../fixtures/shop/shop.js";
import { run } from "./support/command.js";
import { APIS, KEY, mockModel } from "./support/providers.js";

const ADD_IVY = { name: "invoke", input: { tool: "add_to_cart", target: "IVY" } };
const parse = (html) => parseHTML(html).document.documentElement;

const OPERATORS = {
  async command(start, provider, baseUrl, key) {
    const model = ["--model", "m", "--provider", provider, "--base-url", baseUrl];
    const env = { [provider === "anthropic" ? "ANTHROPIC_API_KEY" : "OPENAI_API_KEY"]: key };
    const words = ["operate", start, "--task", "Test", "--json", ...model];
    const { stdout, stderr, status } = await run(words, { env });
    const episode = JSON.parse(stdout || assert.fail(stderr));
    assert.equal(status, episode.answer === null ? 1 : 0);
    return episode;
  },
  library: (start, provider, baseUrl, apiKey) =>
    library.operate({
      task: "Test",
      start,
      decide: library.decideWith({ provider, model: "m", baseUrl, apiKey }),
      fetchPage: async (url) => ({ html: await (await fetch(url)).text() }),
      parse,
    }),
};

/** The same turns for both, each with a shop and a model of its own. */
function play(t, api, turns, key = `${KEY}\r`) {
  const episodes = Object.values(OPERATORS).map(async (operate) => {
    const [shop, model] = [await Shop.open(t), await mockModel(t, api, turns)];
    const episode = await operate(`${shop.url}/`, api.provider, model.url, key);
    assert.ok(shop.requests.every(({ headers }) => !headers.authorization));
    return { ...episode, shop, requests: model.requests };
  });
  return Promise.all(episodes);
}

for (const [name, api] of Object.entries(APIS)) {
  test(`${name}: calls, nonsense and plain text are read, and both send the same`, async (t) => {
    const turns = [
      { text: "Adding it.", call: ADD_IVY },
      { call: { name: "invoke", input: '{"tool": "add_to' } },
      { text: 'Here:\n```json\n{"type": "navigate", "url": "/traps"}\n```' },
      { text: "It is in the {cart}.\n" },
    ];
    const episodes = await play(t, api, turns);
    for (const { steps, answer, requests } of episodes) {
      assert.equal(answer, "It is in the {cart}.", JSON.stringify(steps));
      assert.deepEqual(steps[0].result.body, { total: 7 });
      assert.match(steps[1].error, /malformed/);
      assert.match(steps[3].url, /traps$/);
      assert.match(api.promptOf(JSON.parse(requests[2].body)), /Boston fern.*malformed/);
    }
    const [ofCommand, ofLibrary] = episodes.map(({ requests, shop }) =>
      requests[1].body.replaceAll(shop.url, "").replace(/\d{4}-[\d-]+T[\d:.]+Z/, ""),
    );
    assert.equal(ofLibrary, ofCommand);
  });

  test(`${name}: a call that was cut short or refused is not carried out`, async (t) => {
    const endings = { cut: /stopped with (max_|length)/, refused: /stopped with refusal\. No\./ };
    for (const [ending, error] of Object.entries(endings)) {
      for (const { steps, answer, shop } of await play(t, api, [{ call: ADD_IVY, ending }])) {
        assert.match(steps[0].error, error);
        assert.deepEqual([answer, shop.at("/api/add")], [null, []]);
      }
    }
  });
}

test("429 and 529 are tried twice more, after the wait that they ask for", async (t) => {
  const busy = (status, headers = { "retry-after": "0" }) => ({ status, headers });
  const cases = [
    [[busy(529, { "retry-after": "1" }), busy(429, { "retry-after-ms": "50" })], 3, undefined],
    [[busy(500, {})], 2, undefined],
    [[busy(529), busy(529), busy(529)], 3, /HTTP 529: Busy/],
    [[busy(429, { "retry-after": "3600" })], 1, /HTTP 429.*3600 seconds/],
    [[busy(429, { "x-should-retry": "false" })], 1, /HTTP 429/],
    [[busy(400)], 1, /HTTP 400/],
  ];
  const checks = cases.map(async ([turns, tries, error]) => {
    for (const episode of await play(t, APIS.messages, [...turns, { text: "Done" }])) {
      assert.equal(episode.requests.length, tries, JSON.stringify(turns));
      if (error) assert.match(episode.steps[0].error, error);
      else assert.equal(episode.answer, "Done", episode.steps[0].error);
    }
  });
  await Promise.all(checks);
});

test("a wrong key is reported, and a garbled one is not sent or shown", async (t) => {
  for (const { steps } of await play(t, APIS.messages, [], "wrong")) {
    assert.match(steps[0].error, /HTTP 401: Invalid key/);
  }
  const [shop, model] = [await Shop.open(t), await mockModel(t, APIS.messages, [])];
  const { steps } = await OPERATORS.command(shop.url, "anthropic", model.url, "“k”");
  assert.match(steps[0].error, /ANTHROPIC_API_KEY holds a character/);
  assert.throws(() => library.decideWith({ model: "m", apiKey: "a\nb" }), /holds a character/);
  assert.deepEqual(model.requests, []);
});

test("without a base URL, the library goes where the official SDKs go, with their headers", async () => {
  const sentBy = async (call) => {
    let sent;
    const fetch = async (url, init) => {
      const headers = new Headers(init.headers);
      const names = ["authorization", "x-api-key", "anthropic-version"];
      sent = [String(url), ...names.map((name) => headers.get(name))];
      return Response.json({}, { status: 400 });
    };
    await assert.rejects(call({ apiKey: KEY, baseURL: null, fetch }), /400/);
    return sent;
  };
  const state = { graph: library.extractAll(null) };
  const ours = (provider) =>
    sentBy((options) => library.decideWith({ ...options, provider, model: "m" })(state));
  const body = { model: "m", max_tokens: 1, messages: [] };
  assert.deepEqual(
    await ours("openai"),
    await sentBy((it) => new OpenAI(it).responses.create(body)),
  );
  assert.deepEqual(
    await ours("openai-chat"),
    await sentBy((it) => new OpenAI(it).chat.completions.create(body)),
  );
  assert.deepEqual(
    await ours("anthropic"),
    await sentBy((it) => new Anthropic(it).messages.create(body)),
  );
});

test("a page's tools go through the official SDKs, and their calls come back to its own names", async (t) => {
  const dom = new library.AgentDOM(
    parse(`<form data-agent=action data-agent-name="sign up" data-agent-endpoint=/join
      data-agent-risk=low><input data-agent-param="user[email]" required></form>`),
  );
  const [page, model] = [dom.extractAll(), "m"];
  const messages = [{ role: "user", content: "Join" }];
  const asks = {
    async responses(options) {
      const tools = library.toOpenAIResponsesTools(page);
      const { output } = await new OpenAI(options).responses.create({
        model,
        input: messages,
        tools,
      });
      return [output[1].name, JSON.parse(output[1].arguments)];
    },
    async chatCompletions(options) {
      const tools = library.toOpenAITools(page);
      const { choices } = await new OpenAI(options).chat.completions.create({
        model,
        messages,
        tools,
      });
      const call = choices[0].message.tool_calls[0].function;
      return [call.name, JSON.parse(call.arguments)];
    },
    async messages(options) {
      const body = { model, max_tokens: 99, messages, tools: library.toAnthropicTools(page) };
      const { content } = await new Anthropic(options).messages.create(body);
      return [content[1].name, content[1].input];
    },
  };
  for (const [name, ask] of Object.entries(asks)) {
    const call = { name: "sign_up", input: { user_email: "a@b.example" } };
    const { url } = await mockModel(t, APIS[name], [{ call }]);
    const sendRequest = ({ body }) => ({ status: 200, body });
    const called = await ask({ apiKey: KEY, baseURL: url });
    const { result } = await library.executeTool(dom, ...called, { sendRequest });
    assert.deepEqual(result.body, { "user[email]": "a@b.example" }, name);
  }
});
