// Webhooks, as their receivers see them. Signatures are checked by the standard's own library.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Webhook } from "standardwebhooks";
import { eventually } from "./support/eventually.js";
import { client, makeCertificate, startReceiver } from "./support/outside.js";
import { Server } from "./support/server.js";

const OPERATOR = "the-operators-own-secret";
const status = (code, headers) => (response) => response.writeHead(code, headers).end();
const stall = () => {};
const verified = (secret, { body, headers }) => new Webhook(secret).verify(body, headers);

/** A team with one review, on a server that may reach `allow`. */
async function startTeam(t, { allow = "127.0.0.1", flags = [], env } = {}) {
  const server = await Server.start(t, {
    flags: ["--auth", "--operator-key", OPERATOR, "--webhook-allow", allow, ...flags],
    env,
  });
  const newTeam = async () => {
    const made = await client(server.origin, OPERATOR)("create_tenant", { name: "Design" });
    return client(server.origin, made.api_key);
  };
  const call = await newTeam();
  const page = { html: "<h1>Mint</h1>", name: "<!here>.html" };
  const { session_id, version_id } = await call("preview_html", page);
  const note = (comment = "Shorter") =>
    call("submit_annotations", {
      version_id,
      annotations: [{ anchor_element: { selector: "h1" }, comment }],
    });
  const add = async (url, more) => {
    const { webhook, secret } = await call("create_webhook", { url, ...more });
    const id = { webhook_id: webhook.webhook_id };
    /** Waits until the newest delivery is as `expected` says. */
    const latest = (expected) =>
      eventually(async () => {
        const [delivery] = (await call("list_deliveries", id)).deliveries;
        for (const [key, value] of Object.entries(expected)) assert.equal(delivery[key], value);
        return delivery;
      });
    return { id, secret, latest };
  };
  return { server, newTeam, call, session_id, note, add };
}

describe("a webhook", { concurrency: true }, () => {
  test("is signed, says what to call next, and belongs to its team", async (t) => {
    const [team, agent, slack] = [
      await startTeam(t),
      await startReceiver(t),
      await startReceiver(t),
    ];
    const { call, note, session_id } = team;
    const { id, secret, latest } = await team.add(agent.url);
    await team.add(slack.url, { format: "slack", events: ["annotations_submitted"] });
    const stranger = await team.newTeam();
    await stranger("finish_review", {
      session_id: (await stranger("preview_html", { html: "<p>Theirs</p>" })).session_id,
    });
    await note("Tell <!channel> & “all”");

    const first = await agent.request(1);
    const { type, data } = verified(secret, first);
    assert.deepEqual([type, data.session_id], ["annotations_submitted", session_id]);
    assert.throws(() => verified(secret, { ...first, body: `${first.body} ` }));
    const { annotations } = await call(data.next.tool, data.next.arguments);
    assert.deepEqual(data.detail.annotationIds, [annotations[0].id]);
    await latest({ status: "delivered", delivery_id: first.headers["webhook-id"] });
    const { blocks } = JSON.parse((await slack.request(1)).body);
    assert.equal(blocks.at(-1).text.text, "Admin: Tell &lt;!channel&gt; &amp; “all”");

    const second = (await call("rotate_webhook_secret", id)).secret;
    await call("test_webhook", id);
    for (const either of [secret, second]) {
      assert.equal(verified(either, await agent.request(2)).type, "webhook_test");
    }
    const third = (await call("rotate_webhook_secret", { ...id, grace_s: 0 })).secret;
    await call("finish_review", { session_id });
    assert.equal(verified(third, await agent.request(3)).type, "review_finished");
    assert.throws(() => verified(second, agent.requests[2]));

    const start = await call("list_deliveries", { ...id, limit: 2 });
    const rest = await call("list_deliveries", { ...id, cursor: start.next_cursor });
    assert.deepEqual(
      [...start.deliveries, ...rest.deliveries].map(({ type }) => type),
      ["review_finished", "webhook_test", "annotations_submitted"],
    );
    for (const name of ["list_deliveries", "replay_deliveries", "test_webhook", "delete_webhook"]) {
      await assert.rejects(stranger(name, id), { code: "WEBHOOK_NOT_FOUND" });
    }
    await assert.rejects(team.add(agent.url, { events: ["all"] }), /none of annotations_submitted/);
    let [exported, cursor] = ["", undefined];
    do {
      const page = await call("export_tenant", { cursor });
      [exported, cursor] = [exported + JSON.stringify(page.rows), page.next_cursor];
    } while (cursor);
    assert.ok(exported.includes(id.webhook_id) && !/whsec_|\/hook"/.test(exported));
    assert.equal(slack.requests.length, 1);
  });

  test("misses no patch after it is made, however busy its team was before", async (t) => {
    const { call, session_id, add } = await startTeam(t);
    const receiver = await startReceiver(t);
    let version_id = (await call("get_branch", { session_id })).branch.latestVersionId;
    const patch = async (content) => {
      const patches = [{ selector: "h1", action: "set_text", content }];
      version_id = (await call("apply_patch", { version_id, patches })).new_version_id;
    };
    for (let count = 0; count < 10; count++) await patch(`Take ${count}`);
    await add(receiver.url, { events: ["version_committed"] });
    await patch("Last");
    assert.equal(JSON.parse((await receiver.request(1)).body).data.version_id, version_id);
  });

  test("is tried again, fails, is replayed, and stops at a 410", async (t) => {
    const { call, note, add } = await startTeam(t, { flags: ["--webhook-retry-s", "1"] });
    const receiver = await startReceiver(t, status(500));
    const { id, latest } = await add(receiver.url);
    await note();
    const { delivery_id, last_attempts } = await latest({ status: "failed", attempts: 2 });
    assert.equal(last_attempts[1].http_status, 500);

    receiver.answer = status(204);
    assert.equal((await call("replay_deliveries", id)).count, 1);
    await latest({ status: "delivered", attempts: 3 });
    assert.equal((await call("replay_deliveries", id)).count, 0);
    const ids = receiver.requests.map(({ headers }) => headers["webhook-id"]);
    assert.deepEqual(ids, Array(3).fill(delivery_id));

    receiver.answer = status(503, { "retry-after": "600" });
    await call("replay_deliveries", { ...id, delivery_id });
    const waiting = await latest({ status: "pending", attempts: 4 });
    const pause = Date.parse(waiting.next_attempt_at) - Date.parse(waiting.last_attempts[3].at);
    assert.ok(pause >= 600_000);

    receiver.answer = status(410);
    await call("replay_deliveries", id);
    await eventually(async () => assert.ok((await call("list_webhooks")).webhooks[0].disabled));
    await note();
    await latest({ delivery_id, status: "failed" });
    receiver.answer = status(200);
    await call("replay_deliveries", id);
    await latest({ delivery_id, status: "delivered" });
    await note();
    await receiver.request(7);
  });

  test("reaches no private address that is not allowed, by name or by redirect", async (t) => {
    const closed = await startReceiver(t);
    const open = await startReceiver(t, status(307, { location: closed.url }));
    const { note, add } = await startTeam(t, { allow: `127.0.0.1:${open.port}` });
    for (const url of [closed.url, closed.url.replace("http", "https")]) {
      await assert.rejects(add(url), /--webhook-allow/);
    }
    const [named, redirected] = [
      await add(`https://localhost:${closed.port}/`),
      await add(open.url),
    ];
    await note();
    const attempt = async ({ latest }) => (await latest({ status: "pending" })).last_attempts[0];
    await eventually(async () => assert.match((await attempt(named)).error, /may reach/));
    await eventually(async () => assert.equal((await attempt(redirected)).http_status, 307));
    assert.equal(closed.connections, 0);
  });

  test("goes by HTTPS to a name, if its certificate is trusted", async (t) => {
    const [trusted, other] = [makeCertificate(t), makeCertificate(t)];
    const env = { SSL_CERT_FILE: trusted.cert };
    const { note, add } = await startTeam(t, { allow: "127.0.0.1/32", env });
    const good = await startReceiver(t, status(200), trusted);
    const bad = await startReceiver(t, status(200), other);
    const [accepted, refused] = [await add(good.url), await add(bad.url)];
    await note();
    await accepted.latest({ status: "delivered" });
    await eventually(async () =>
      assert.match((await refused.latest({})).last_attempts[0].error, /not trusted/),
    );
    assert.deepEqual(bad.requests, []);
  });

  test("whose receiver stalls delays no other", async (t) => {
    const { call, note, add } = await startTeam(t, { flags: ["--webhook-timeout-s", "60"] });
    const [slow, quick] = [await startReceiver(t, stall), await startReceiver(t)];
    const [{ id }] = [await add(slow.url), await add(quick.url)];
    for (let count = 0; count < 20; count++) await note();
    await quick.request(20);
    const { deliveries } = await call("list_deliveries", id);
    assert.deepEqual(
      deliveries.map(({ attempts }) => attempts),
      Array(20).fill(0),
    );
    assert.ok(slow.requests.length <= 8);
  });

  test("is sent again if its node dies before the answer", async (t) => {
    const { server, note, add } = await startTeam(t, { flags: ["--webhook-timeout-s", "2"] });
    const receiver = await startReceiver(t, stall);
    const { secret, latest } = await add(receiver.url);
    await note();
    const cutShort = await receiver.request(1);
    await server.kill();
    receiver.answer = status(200);
    await server.spawn();
    await latest({ status: "delivered", delivery_id: cutShort.headers["webhook-id"] });
    assert.deepEqual(verified(secret, await receiver.request(2)), JSON.parse(cutShort.body));
  });
});
