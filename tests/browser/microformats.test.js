// The Agentic Microformats browser module, in Chromium with its native WebMCP.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { moduleFile, Shop, serve } from "../fixtures/shop/shop.js";
import { closeBrowser, newContext } from "./support/browser.js";
import { run } from "./support/command.js";
import { CONFORMANCE, NEEDS_CONFORMANCE } from "./support/corpus.js";
import { eventually } from "./support/eventually.js";

after(closeBrowser);

async function open(t, url) {
  const page = await (await newContext(t)).newPage();
  await page.goto(url);
  return page;
}

/** A page with this body, in which `@` is short for `data-agent-`, and the module as `m`. */
async function openHtml(t, body) {
  const annotated = body.replaceAll("@=", "data-agent=").replaceAll(" @", " data-agent-");
  const html = `<!doctype html><meta charset="utf-8">${annotated}`;
  const site = await serve(t, (request) => moduleFile(request) ?? [200, html]);
  const page = await open(t, site.url);
  await page.evaluate(async () => {
    window.m = await import("/microformats/index.js");
  });
  return { page, url: site.url };
}

const toolNames = (page) =>
  page.evaluate(async () =>
    (await document.modelContext.getTools()).map(({ name }) => name).sort(),
  );

/** Calls a tool as the browser's own agent does. A tool that navigates gives no result. */
const callNatively = (page, name, args = {}) =>
  page.evaluate(
    async ([name, args]) => {
      const tool = (await document.modelContext.getTools()).find((tool) => tool.name === name);
      return JSON.parse(await document.modelContext.executeTool(tool, args));
    },
    [name, args],
  );

test(
  "it passes the conformance set's graph, webmcp and prepare files",
  NEEDS_CONFORMANCE,
  async (t) => {
    const { page } = await openHtml(t, "");
    const countWarnings = (key, value) => (key === "warnings" ? value.length : value);
    let compared = 0;
    for (const folder of fs.readdirSync(CONFORMANCE).filter((name) => !name.includes("."))) {
      const file = (name) => path.join(CONFORMANCE, folder, name);
      const views = await page.evaluate(
        (html) => {
          const graph = m.extract(
            new DOMParser().parseFromString(html, "text/html").documentElement,
          );
          const prepare = m.allActions(graph).map((action) => ({
            name: action.name ?? "",
            target: action.target,
            prepared: m.prepareAction(action, undefined, "https://shop.example"),
          }));
          return JSON.stringify({ graph, webmcp: m.toolsOf(graph), prepare });
        },
        fs.readFileSync(file("input.html"), "utf8"),
      );
      for (const [view, got] of Object.entries(JSON.parse(views))) {
        if (!fs.existsSync(file(`${view}.json`))) continue;
        const wanted = JSON.parse(fs.readFileSync(file(`${view}.json`), "utf8"));
        const [ours, theirs] = [got, wanted].map((it) => JSON.stringify(it, countWarnings, 1));
        assert.equal(ours, theirs, `${folder} ${view}`);
        compared++;
      }
    }
    assert.ok(compared >= 60, `only ${compared} files were compared`);
  },
);

test("it agrees with the Rust library where both depart from the reference", async (t) => {
  const texts =
    "50,000|1.234.567,5|Rs. 499|−5|0,500|1,299.5 kg|1,299,5|1e999|9007199254740993|null| ";
  const properties = ["currency", "number", "integer", "json"].flatMap((hint) =>
    texts.split("|").map((text) => `<b @prop=${hint} @typehint=${hint}>${text}</b>`),
  );
  const { page, url } = await openHtml(
    t,
    `<div @=resource @id="a b">${properties.join("")}<b @prop=__proto__>x<i @trust=x>y</i></b>
      <form @=action @name=go @risk=medium @cost=0,99 aria-describedby="p q" @headers=[1]>
        <textarea @param=t @min=1.5 @max=9>Hi</textarea><fieldset disabled><input @param=d><a @=action></a></fieldset>
        <input type=radio name=r @param=r value=1 checked><input type=radio name=r @param=r value=2 required>
        <input type=checkbox @param=c @typehint=boolean><input @param=m @typehint=currency value=14,99>
      </form></div><p id=p>One</p><p id=q>two</p>
    <a @=action @name=go @risk=low @cost=ask></a><a @=action @name=go></a><a @=action @name="gö"></a>`,
  );
  const rust = async (view) => JSON.parse((await run(["inspect", url, view, "--json"])).stdout);
  const ours = await page.evaluate(() =>
    JSON.stringify([m.extract(), m.toolsOf(m.extract())], null, 1),
  );
  assert.equal(ours, JSON.stringify([await rust("--graph"), await rust("--webmcp")], null, 1));
  assert.ok(await page.evaluate(() => m.registerTools()), "this Chromium has no WebMCP");
  assert.deepEqual(await toolNames(page), (await rust("--mcp")).map(({ name }) => name).sort());
});

test("native WebMCP buys through the real forms, once the person agrees", async (t) => {
  const shop = await Shop.open(t);
  const page = await open(t, shop.url);
  assert.equal(
    (await callNatively(page, "add_to_cart_FERN", { count: 99 })).error.kind,
    "validation",
  );
  const submit = (name, args) =>
    Promise.all([page.waitForEvent("load"), callNatively(page, name, args).catch(() => {})]);
  await submit("add_to_cart_FERN", { count: 2 });
  assert.deepEqual(await toolNames(page), ["place_order"]);

  page.once("dialog", (dialog) => dialog.dismiss());
  assert.match((await callNatively(page, "place_order", { to: "Eve" })).refused, /It costs 24 EUR/);
  assert.deepEqual(shop.at("/form/order"), []);
  page.once("dialog", (dialog) => dialog.accept());
  await submit("place_order", { to: "Ada" });
  assert.deepEqual(shop.orders, [{ to: "Ada", items: { FERN: 2 } }]);
});

test("no tool reaches another origin unless it opts in, and failures are typed", async (t) => {
  const shop = await Shop.open(t);
  const page = await open(t, `${shop.url}/traps`);
  assert.match((await callNatively(page, "abroad")).refused, /origin/);
  assert.match((await callNatively(page, "two_faced")).error.message, /origin/);
  assert.equal((await callNatively(page, "bounce")).error.kind, "network");
  assert.deepEqual(shop.elsewhere.requests, []);
  const busy = { status: 503, message: "Busy", kind: "server", retryable: true, retryAfter: 0 };
  assert.deepEqual((await callNatively(page, "busy_read")).error, busy);
  assert.equal((await callNatively(page, "busy_read")).result.status, 200);
});

test("every kind of input is filled, and a page that changes under the question is refused", async (t) => {
  const { page } = await openHtml(
    t,
    `<form @=action @name=book onsubmit="window.sent = String(new URLSearchParams(new FormData(this))); return false">
      <input name=action @param=who.name><input type=checkbox name=pet @param=pet @typehint=boolean>
      <select name=deck @param=deck><option>low<option>top</select><textarea name=note @param=note></textarea>
      <input type=radio name=seat @param=seat value=a checked><input type=radio name=seat @param=seat value=b>
    </form>`,
  );
  const [unasked, changed, noChoice, done, sent] = await page.evaluate(async () => {
    const args = { who: { name: "Ada" }, pet: true, deck: "top", note: "Hi", seat: "b" };
    const redirect = () => {
      document.forms[0].dataset.agentEndpoint = "/other";
      return true;
    };
    return [
      await m.executeTool("book", args),
      await m.executeTool("book", args, { confirm: redirect }),
      await m.executeTool("book", { seat: "z" }, { confirm: () => true }),
      await m.executeTool("book", args, { confirm: () => true }),
      window.sent,
    ];
  });
  assert.ok(unasked.refused && changed.refused && noChoice.error);
  assert.deepEqual(
    [done.result, sent],
    [{ bound: "dom-form" }, "action=Ada&pet=on&deck=top&note=Hi&seat=b"],
  );
});

test("the graph has what a person typed, but not their password", async (t) => {
  const form = "<form @=action><input @param=user><input @param=secret type=password></form>";
  const { page } = await openHtml(t, form);
  for (const input of await page.locator("input").all()) await input.fill("typed");
  const values = await page.evaluate(() => m.extract().actions[0].params.map((it) => it.value));
  assert.deepEqual(values, ["typed", undefined]);
});

test("a tool that the browser refuses stops no other, and results are marked untrusted", async (t) => {
  const { page } = await openHtml(
    t,
    `<a @=action @name=taken></a><form @=action @name=join onsubmit="window.sent = this[0].value; return false">
      <input name=attributes @param="user[email]"><input name=childNodes><input name=nodeName></form>`,
  );
  const unhandled = [];
  page.on("pageerror", (error) => unhandled.push(error));
  const [names, refused] = await page.evaluate(async () => {
    await document.modelContext.registerTool({ name: "taken", description: "Ours", execute() {} });
    const { extractAll, registerWebMCPTools } = await import("/microformats/library.js");
    const refused = [];
    const options = { onError: (_, name) => refused.push(name), onConfirm: () => window.agrees };
    window.registration = registerWebMCPTools(
      extractAll(document),
      navigator.modelContext,
      options,
    );
    return [await registration.ready, refused];
  });
  assert.deepEqual([names, refused], [["join"], ["taken"]]);
  const tools = await page.evaluate(async () =>
    (await document.modelContext.getTools()).map((it) => [it.name, it.annotations]),
  );
  assert.equal(new Map(tools).get("join").untrustedContentHint, true);
  assert.match((await callNatively(page, "join", { user_email: "a" })).refused, /No person/);
  await page.evaluate("agrees = true");
  assert.ok((await callNatively(page, "join", { user_email: "b" })).ok);
  assert.equal(await page.evaluate("sent"), "b");

  await page.evaluate(() => registration.unregister());
  await eventually(async () => assert.deepEqual(await toolNames(page), ["taken"]));
  const reported = () =>
    new Promise((done) => m.registerTools({ onError: (_, name) => done(name) }));
  assert.equal(await page.evaluate(reported), "taken");
  await eventually(async () => assert.deepEqual(await toolNames(page), ["join", "taken"]));
  assert.deepEqual(unhandled, []);
});

test("the library's operate buys through the real forms of a frame", async (t) => {
  const shop = await Shop.open(t);
  const page = await open(t, `${shop.url}/traps`);
  const { answer, steps } = await page.evaluate(async () => {
    const { operate } = await import("/microformats/library.js");
    const frame = document.body.appendChild(document.createElement("iframe"));
    const loaded = () =>
      new Promise((done) => {
        frame.onload = () => done({ html: "", url: frame.contentDocument.URL });
      });
    const decisions = [
      { type: "invoke", tool: "add_to_cart", target: "FERN", args: { count: 2 } },
      { type: "invoke", tool: "place_order", args: { to: "Ada" } },
      { type: "answer", text: "Ordered" },
    ];
    return operate({
      task: "Buy two ferns",
      start: location.origin,
      mode: "browser",
      decide: () => decisions.shift(),
      fetchPage(url) {
        frame.src = url;
        return loaded();
      },
      refreshPage: loaded,
      parse: () => frame.contentDocument,
      onConfirm: () => true,
    });
  });
  assert.deepEqual([answer, steps[1].result], ["Ordered", { bound: "dom-form" }]);
  assert.deepEqual([shop.orders, shop.at("/api/order")], [[{ to: "Ada", items: { FERN: 2 } }], []]);
});

test("D17: the feed reports nested, removed and changed things, and tools follow", async (t) => {
  const { page } = await openHtml(
    t,
    `<div @=resource @id=outer><div id=inner @=resource @id=inner @version=1>
      <b @prop=price>5</b><i @prop=note>new</i><a @=action @name=buy @risk=low></a></div>
    </div><p @=resource @id=gone></p><button @=action @name=help></button>`,
  );
  const batches = await page.evaluate(async () => {
    const batches = [];
    window.ending = new AbortController();
    m.registerTools({ signal: ending.signal });
    const brief = ({ type, resource, action, property, previousValue }) =>
      [type, resource?.id, action?.name, property, previousValue].filter(Boolean).join(" ");
    m.observe((changes) => batches.push(changes.map(brief)));
    const $ = (selector) => document.querySelector(selector);
    $("b").className = "unimportant";
    await Promise.resolve();
    $("#inner").dataset.agentVersion = "2";
    $("b").firstChild.data = "6";
    $("a").dataset.agentRisk = "high";
    $("p").dataset.agentId = "come";
    $("button").dataset.agentName = "chat";
    $("i").remove();
    await Promise.resolve();
    return batches;
  });
  assert.deepEqual(batches, [
    [
      "resource-changed inner",
      "property-changed inner price 5",
      "property-changed inner note new",
      "action-changed inner buy",
      "resource-added come",
      "resource-removed gone",
      "action-added chat",
      "action-removed help",
    ],
  ]);
  await eventually(async () => assert.deepEqual(await toolNames(page), ["buy", "chat"]));
  await page.evaluate(() => ending.abort());
  await eventually(async () => assert.deepEqual(await toolNames(page), []));
});
