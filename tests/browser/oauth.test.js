// A member connects an agent by signing in: the official MCP client, Chromium and a real identity provider.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { after, test } from "node:test";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { violations } from "./support/axe.js";
import { closeBrowser, newContext } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { CLIENT, startProvider } from "./support/identity.js";
import { freePorts, Server } from "./support/server.js";
import { shows } from "./support/studio.js";

const OPERATOR = "the-operators-own-secret";
const NAME = "<b>Helper</b>";

after(closeBrowser);

/** What the SDK asks of a program that uses it. */
function memory(redirectUrl) {
  const kept = {};
  const keep = (name) => (value) => {
    kept[name] = value;
  };
  return {
    kept,
    redirectUrl,
    clientMetadata: { client_name: NAME, redirect_uris: [redirectUrl] },
    state: () => "a state & more",
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    redirectToAuthorization: keep("url"),
  };
}

test("a member connects an agent to /mcp by signing in", async (t) => {
  const [port] = await freePorts(1);
  const origin = `http://127.0.0.1:${port}`;
  const issuer = await startProvider(t, `${origin}/team/callback`);
  const flags = [
    ...["--auth", "--operator-key", OPERATOR, "--public-url", origin, "--oidc-issuer", issuer],
    ...["--oidc-client-id", CLIENT.client_id, "--oidc-client-secret", CLIENT.client_secret],
  ];
  await Server.start(t, { port, flags });
  const post = (path, key, body = {}) =>
    fetch(origin + path, {
      method: "POST",
      headers: {
        ...(key && { authorization: `Bearer ${key}` }),
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify(body),
    });
  const call = async (key, name, args) =>
    (await (await post(`/v1/tools/${name}`, key, args)).json()).data;
  const { api_key, tenant_id } = await call(OPERATOR, "create_tenant", { name: "Design" });
  const setRole = (role) => call(api_key, "set_member", { email: "ada@example.com", role });
  await setRole("admin");

  const listener = http.createServer((_, response) => response.end("Back")).listen(0, "127.0.0.1");
  await once(listener, "listening");
  t.after(() => listener.close().closeAllConnections());
  const back = `http://127.0.0.1:${listener.address().port}/back`;
  const page = await (await newContext(t)).newPage();

  const transport = (authProvider) =>
    new StreamableHTTPClientTransport(new URL(`${origin}/mcp?tools=all`), { authProvider });
  const begin = async () => {
    const agent = memory(back);
    const connecting = new Client({ name: "test", version: "1" }).connect(transport(agent));
    await assert.rejects(connecting, UnauthorizedError);
    return agent;
  };
  const signIn = async (agent) => {
    await page.context().clearCookies();
    await page.goto(agent.kept.url.href);
    await page.getByRole("link", { name: "Sign in" }).click();
    await page.getByLabel("Address").fill("ada@example.com");
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Allow" }).waitFor();
  };
  const answer = async (name) => {
    await page.getByRole("button", { name }).click();
    await page.waitForURL(`${back}?**`);
    return Object.fromEntries(new URL(page.url()).searchParams);
  };
  /** What the page's Allow sends. */
  const allow = ({ kept }, headers) =>
    page.request.post(`${origin}/oauth/consent${kept.url.search}`, {
      data: { tenant_id },
      headers,
    });
  const codeFor = async (agent) =>
    new URL((await (await allow(agent)).json()).data.url).searchParams.get("code");
  const connect = async () => {
    const agent = await begin();
    await transport(agent).finishAuth(await codeFor(agent));
    return agent;
  };
  const exchange = async ({ kept }, form) => {
    const body = new URLSearchParams({ client_id: kept.client.client_id, ...form });
    const response = await fetch(`${origin}/oauth/token`, { method: "POST", body });
    assert.equal(response.headers.get("cache-control"), "no-store");
    return response.json();
  };
  const renew = (agent, { refresh_token }, more) =>
    exchange(agent, { grant_type: "refresh_token", refresh_token, ...more });
  const status = async (token) =>
    (await post("/mcp", token, { jsonrpc: "2.0", id: 1, method: "ping" })).status;
  const ends = ({ access_token }) =>
    eventually(async () => assert.equal(await status(access_token), 401));
  const tools = async (agent) => {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(transport(agent));
    t.after(() => client.close());
    return async (name, args) =>
      (await client.callTool({ name: `agentic_html_${name}`, arguments: args })).structuredContent;
  };

  await t.test("every 401 has a challenge, and that of /mcp leads to the metadata", async () => {
    const challenge = async (path, key) => (await post(path, key)).headers.get("www-authenticate");
    assert.equal(await challenge("/v1/tools/list_sessions"), 'Bearer realm="agentic-html"');
    assert.match(await challenge(`/team/${tenant_id}/v1/tools/list_sessions`), /^Bearer /);
    assert.match(
      await challenge("/mcp", "wrong"),
      /error="invalid_token", resource_metadata="http/,
    );
  });

  await t.test("the agent works in the member's name, as an agent and on /mcp alone", async () => {
    const agent = await begin();
    await signIn(agent);
    await shows(page.locator("main"), `${NAME} asks to act for ada`);
    await shows(page.locator("main"), "goes to 127.0.0.1");
    assert.deepEqual(await violations(page, "consent"), []);
    const { code, ...rest } = await answer("Allow");
    assert.deepEqual(rest, { state: "a state & more", iss: origin });
    await transport(agent).finishAuth(code);

    const tool = await tools(agent);
    const { session_id, url } = await tool("preview_html", { html: "<h1>Plans</h1>" });
    assert.ok(url.startsWith(origin));
    const { versions } = await tool("get_version_history", { session_id });
    assert.equal(versions[0].author.name, `${NAME} for ada`);
    assert.equal((await tool("delete_session", { session_id })).error.code, "FORBIDDEN");
    const { access_token, refresh_token } = agent.kept.tokens;
    assert.equal((await post("/v1/tools/list_sessions", access_token)).status, 401);
    assert.deepEqual([await status(refresh_token), await status(code)], [401, 401]);

    agent.kept.tokens.access_token = "as if it had expired";
    assert.equal((await tool("list_sessions", {})).sessions.length, 1);
    assert.notEqual(agent.kept.tokens.refresh_token, refresh_token);

    const links = async () => (await call(api_key, "list_share_links", { session_id })).links;
    assert.equal((await links()).length, 1);
    await page.goto(`${origin}/team/`);
    await page.getByRole("button", { name: `Disconnect ${NAME} for ada` }).click();
    await page.getByRole("button", { name: "Disconnect", exact: true }).click();
    await ends(agent.kept.tokens);
    assert.deepEqual(await links(), []);
    const { entries } = await call(api_key, "get_audit_log", {});
    const logged = entries.map(({ command }) => command).filter((it) => it.endsWith("_agent"));
    assert.deepEqual(logged, ["connect_agent", "disconnect_agent"]);
  });

  await t.test("a bad request stays on the page, and Deny says so to the client", async () => {
    const agent = await begin();
    for (const [name, value, words] of [
      ["redirect_uri", `${back}/other`, "not one that the client registered"],
      ["code_challenge_method", "plain", "S256"],
      ["resource", `${issuer}/mcp`, "The resource must be"],
      ["client_id", "made-up", "register again"],
    ]) {
      const url = new URL(agent.kept.url);
      url.searchParams.set(name, value);
      await page.goto(url.href);
      await shows(page.getByRole("alert"), words);
    }
    assert.equal((await allow(agent, { origin: issuer })).status(), 403);
    assert.equal(
      (await post(`/oauth/consent${agent.kept.url.search}`, "", { tenant_id })).status,
      401,
    );
    await page.goto(agent.kept.url.href);
    assert.equal((await answer("Deny")).error, "access_denied");
  });

  await t.test("a code needs its verifier, and a second use ends what it gave", async () => {
    const agent = await begin();
    const form = {
      grant_type: "authorization_code",
      code: await codeFor(agent),
      redirect_uri: back,
    };
    const redeem = (code_verifier) => exchange(agent, { ...form, code_verifier });
    assert.equal((await redeem("x".repeat(43))).error, "invalid_grant");
    assert.equal((await redeem("short")).error, "invalid_request");
    const tokens = await redeem(agent.kept.verifier);
    assert.equal(await status(tokens.access_token), 200);
    assert.equal((await redeem(agent.kept.verifier)).error, "invalid_grant");
    await ends(tokens);
  });

  await t.test(
    "calls may renew together, but an older refresh token ends the connection",
    async () => {
      const agent = await connect();
      const first = agent.kept.tokens;
      assert.equal((await renew(agent, first, { resource: issuer })).error, "invalid_target");
      const [, second] = await Promise.all([renew(agent, first), renew(agent, first)]);
      const third = await renew(agent, second);
      assert.equal(await status(third.access_token), 200);
      assert.equal((await renew(agent, first)).error, "invalid_grant");
      await ends(third);
    },
  );

  await t.test("a member has 20 connections, and the newest takes the oldest's place", async () => {
    const agents = [];
    while (agents.length < 21) agents.push(await connect());
    await ends(agents[0].kept.tokens);
    assert.equal(await status(agents[1].kept.tokens.access_token), 200);
  });

  await t.test("tokens end with the member's role, and never have a higher one", async () => {
    const earlier = await connect();
    const { member } = await setRole("viewer");
    await ends(earlier.kept.tokens);
    assert.equal((await renew(earlier, earlier.kept.tokens)).error, "invalid_grant");

    const agent = await begin();
    await signIn(agent);
    await shows(page.locator("main"), "it may read pages and notes.");
    await transport(agent).finishAuth((await answer("Allow")).code);
    assert.equal(agent.kept.tokens.scope, "viewer");
    const tool = await tools(agent);
    assert.equal((await tool("preview_html", { html: "<p>Mine" })).error.code, "FORBIDDEN");
    await call(api_key, "remove_member", { member_id: member.member_id });
    await ends(agent.kept.tokens);
  });
});
