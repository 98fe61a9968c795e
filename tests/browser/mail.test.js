// Who is mailed, what they are sent, and how that ends. The mail server is a real Mailpit.

import assert from "node:assert/strict";
import { test } from "node:test";
import { request } from "playwright-core";
import { eventually } from "./support/eventually.js";
import { CLIENT, startProvider } from "./support/identity.js";
import { client, startMailpit } from "./support/outside.js";
import { freePorts, Server } from "./support/server.js";

const OPERATOR = "the-operators-own-secret";
const [ADA, BOB, GRACE] = ["ada@example.com", "bob@example.com", "grace@guest.example"];

test("mail goes only to confirmed addresses, in batches, for as long as their access", async (t) => {
  const [port, metricsPort] = await freePorts(2);
  const origin = `http://127.0.0.1:${port}`;
  const [issuer, mailpit] = [
    await startProvider(t, `${origin}/team/callback`),
    await startMailpit(t),
  ];
  const flags = [
    ...["--auth", "--operator-key", OPERATOR, "--public-url", origin, "--oidc-issuer", issuer],
    ...["--oidc-client-id", CLIENT.client_id, "--oidc-client-secret", CLIENT.client_secret],
    ...["--mail-delay-s", "0", "--metrics-address", `127.0.0.1:${metricsPort}`],
  ];
  await Server.start(t, { port, flags, env: mailpit.env });
  const team = await client(origin, OPERATOR)("create_tenant", { name: "Design" });
  const admin = client(origin, team.api_key);
  const key = await admin("create_api_key", { name: "Claude", role: "agent" });
  const agent = client(origin, key.api_key);
  const page = { html: "<h1>Mint</h1>", name: "Prix “é”.html" };
  const { session_id, version_id } = await agent("preview_html", page);
  const review = `${origin}/s/${session_id}/`;

  /** A browser of its own, which has opened `url`, and the calls of its studio. */
  const visitor = async (url, email) => {
    const browser = await request.newContext();
    t.after(() => browser.dispose());
    if (email) {
      const form = await browser.get(`${origin}/team/sign-in`);
      await browser.get(form.url(), { params: { email } });
    }
    await browser.get(url);
    return async (name, data = {}) => {
      const reply = await (await browser.post(`${review}v1/tools/${name}`, { data })).json();
      if (reply.error) throw Object.assign(new Error(reply.error.message), reply.error);
      return reply.data;
    };
  };
  const note = async (author, comment) => {
    const annotations = [{ anchor_element: { selector: "h1" }, comment }];
    const { receipts } = await author("submit_annotations", { version_id, annotations });
    return (who, message, more) =>
      who("reply_to_annotation", { annotation_id: receipts[0].annotation_id, message, ...more });
  };
  /** Makes the mail server refuse, until the mail that `action` causes has been put off. */
  const deferring = async (action) => {
    const retries = async () => {
      const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
      return Number(metrics.match(/channel="mail".*outcome="retried".* (\d+)$/m)[1]);
    };
    const before = await retries();
    await mailpit.setBusy(true);
    await action();
    await eventually(async () => assert.ok((await retries()) > before));
  };

  const members = {};
  for (const email of [ADA, BOB, "stranger@example.com"]) {
    members[email] = (await admin("set_member", { email, role: "reviewer" })).member;
  }
  const [ada, bob] = [await visitor(review, ADA), await visitor(review, BOB)];
  const link = await agent("create_share_link", { session_id, name: "Grace Hopper" });
  const grace = await visitor(link.url);
  const replyToGrace = await note(grace, "Shorter");

  await t.test("a mention reaches a member who has signed in, and stays text", async () => {
    await note(bob, "@Ada, @bob, @stranger: look\r\nBcc: eve@example.com\r\n.\r\n<b>here</b>");
    const { subject, text, headers, links } = await mailpit.take(ADA);
    assert.equal(subject, "bob mentioned you on Prix “é”.html");
    assert.ok(text.includes("\n> Bcc: eve@example.com\n> .\n> <b>here</b>\n"), text);
    assert.deepEqual([headers.Bcc, links[0]], [undefined, review]);
    assert.match(headers["Content-Type"][0], /^text\/plain/);
  });

  await t.test(
    "a team that adds an address gets no name and no mail until it is used",
    async () => {
      const eve = "eve.lyn@example.com";
      const teams = [];
      const join = async (name) => {
        const { tenant_id, api_key } = await client(origin, OPERATOR)("create_tenant", { name });
        const call = client(origin, api_key);
        await call("set_member", { email: eve, role: "reviewer" });
        teams.push({ tenant_id, call });
      };
      const browser = await request.newContext();
      t.after(() => browser.dispose());
      await join("Before her sign-in");
      await join("Her own");
      await browser.get((await browser.get(`${origin}/team/sign-in`)).url(), {
        params: { email: eve },
      });
      await join("After it");
      const [before, own, after] = teams;
      const list = () =>
        browser.post(`${origin}/team/${own.tenant_id}/v1/tools/list_sessions`, { data: {} });
      for (const reply of await Promise.all([list(), list(), list()])) assert.ok(reply.ok());
      const { data: me } = await (await browser.get(`${origin}/team/me`)).json();
      assert.deepEqual(
        [me.name, me.teams.map(({ name }) => name)],
        ["eve.lyn", ["Her own", "Before her sign-in", "After it"]],
      );

      const known = async ({ call }) => {
        const { rows } = await call("export_tenant");
        const { entries } = await call("get_audit_log");
        return {
          hasName: /eve\.lyn(?!@)/.test(JSON.stringify(rows)),
          subscribers: rows.filter(({ table }) => table === "subscribers").length,
          signIns: entries.filter(({ command }) => command === "sign_in").length,
        };
      };
      const [nothing, all] = [0, 1].map((n) => ({ hasName: n > 0, subscribers: n, signIns: n }));
      assert.deepEqual(await Promise.all(teams.map(known)), [nothing, all, nothing]);
      await browser.get(`${origin}/s/${(await after.call("preview_html", page)).session_id}/`);
      assert.deepEqual([await known(before), await known(after)], [nothing, all]);
    },
  );

  await t.test("a guest's address gets one fixed mail, and no more until it agrees", async () => {
    await grace("set_mail", { on: true, address: GRACE });
    const { subject, text, links } = await mailpit.take(GRACE);
    assert.doesNotMatch(subject + text, /Grace|Prix|Design|\/s\//);
    assert.equal((await fetch(links[0])).status, 200);
    await replyToGrace(agent, "Too early");
    assert.equal((await grace("get_mail")).is_unconfirmed, true);
    assert.equal((await fetch(links[0], { method: "POST" })).status, 200);
    assert.equal((await grace("get_mail")).is_on, true);

    const anyone = await visitor((await agent("resume_preview", { session_id })).url);
    const invite = (address) => anyone("set_mail", { on: true, address });
    for (const tag of [1, 2, 3]) await invite(`eve+${tag}@example.com`);
    await assert.rejects(invite("E.ve@example.com"), { code: "RATE_LIMITED" });
    await assert.rejects(invite("a@example.com, b@example.com"), { code: "INVALID_PARAMS" });
  });

  let mailed;
  await t.test("a question, a reply and a run's end wait out a failure, as one mail", async () => {
    await deferring(async () => {
      const { run_id } = await agent("start_run", { base_version_id: version_id });
      await replyToGrace(agent, "Looking, @grace");
      await replyToGrace(agent, "How short?", { ask: true });
      await agent("finish_run", { run_id, status: "committed" });
    });
    await mailpit.setBusy(false);
    mailed = await mailpit.take(GRACE);
    assert.equal(mailed.subject, "Claude has a question on Prix “é”.html, and 2 more");
    assert.match(mailed.text, /replied.*Shorter.*> Looking.*> How short\?.*finished its work/s);
    assert.match((await mailpit.take(BOB)).subject, /^Claude finished its work/);
    const elsewhere = await visitor(mailed.links[0]);
    assert.equal((await elsewhere("get_viewer")).viewer.id, link.link.link_id);
  });

  await t.test("one click unsubscribes, and a GET does not", async () => {
    const url = mailed.headers["List-Unsubscribe"][0].slice(1, -1);
    assert.deepEqual([url, (await fetch(url)).status], [mailed.links.at(-1), 200]);
    assert.equal((await grace("get_mail")).is_on, true);
    const body = new URLSearchParams(mailed.headers["List-Unsubscribe-Post"][0]);
    assert.equal((await fetch(url, { method: "POST", body, redirect: "manual" })).status, 200);
    await replyToGrace(agent, "Unheard");
    assert.equal((await grace("get_mail")).is_on, false);
    await fetch(url.replace("/unsub", "/sub"), { method: "POST" });
    await ada("set_mail", { on: false });
    await visitor(review, ADA);
    assert.equal((await ada("get_mail")).is_on, false, "signing in again changes nothing");
    await ada("set_mail", { on: true });
  });

  await t.test("mail that was waiting does not outlive a link or a membership", async () => {
    await deferring(() => replyToGrace(agent, "For @bob and @ada too"));
    await agent("revoke_share_link", { link_id: link.link.link_id });
    await admin("remove_member", { member_id: members[BOB].member_id });
    await mailpit.setBusy(false);
    assert.match((await mailpit.take(ADA)).text, /For @bob/);
    await note(ada, "Last").then((reply) => reply(agent, "Done"));
    assert.match((await mailpit.take(ADA)).subject, /^Claude replied/);
    for (const address of [ADA, BOB, GRACE, "stranger@example.com"]) {
      assert.deepEqual(await mailpit.unread(address), [], address);
    }
    const late = await visitor(mailed.links[0]);
    await assert.rejects(late("get_viewer"), { code: "UNAUTHENTICATED" });
  });
});
