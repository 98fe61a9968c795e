// A team's whole loop, on two nodes behind PgBouncer with S3. No agent holds a wait: a webhook wakes it.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, test } from "node:test";
import { strToU8, zipSync } from "fflate";
import { Webhook } from "standardwebhooks";
import { violations } from "./support/axe.js";
import { startSeaweedFs } from "./support/backends.js";
import { closeBrowser, newContext } from "./support/browser.js";
import { startCluster } from "./support/cluster.js";
import { eventually } from "./support/eventually.js";
import { CLIENT, startProvider } from "./support/identity.js";
import { client, startMailpit, startReceiver } from "./support/outside.js";
import { freePorts } from "./support/server.js";
import { Studio, shows } from "./support/studio.js";

const GRACE = "grace@guest.example";
/** Too large for the database, so it goes to the bucket. */
const SCRIPT = `document.title = "Loaded"; // ${randomBytes(300_000).toString("base64")}`;
const SITE = zipSync({
  "index.html": strToU8('<!doctype html><h1>Mint</h1><script src="large.js"></script>'),
  "large.js": strToU8(SCRIPT),
});

after(closeBrowser);

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function revealed(page) {
  const secret = await page.locator("dialog code").innerText();
  await eventually(async () => assert.equal(await page.locator("dialog").count(), 1));
  await press(page, "Close");
  return secret;
}

/** What the agent does each time that it is woken: it asks once, and then does as it is told. */
async function work(agent, { next }) {
  const { version_id, annotations } = await agent(next.tool, next.arguments);
  const [{ id: annotation_id, anchor_element, replies }] = annotations;
  if (replies.length === 0) {
    return agent("reply_to_annotation", { annotation_id, message: "To what?", ask: true });
  }
  const [{ selector }, content] = [anchor_element, replies.at(-1).message];
  const patches = [{ selector, action: "set_text", content, annotation_id }];
  await agent("apply_patch", { version_id, patches, resolve: true });
}

test("a team goes from sign-in through an upload, a guest's note and a woken agent to the guest's e-mail", async (t) => {
  const [bucket, mailpit, receiver] = await Promise.all([
    startSeaweedFs(t),
    startMailpit(t),
    startReceiver(t),
  ]);
  const [bouncer, ...ports] = await freePorts(3);
  const [one, two] = ports.map((port) => `http://127.0.0.1:${port}`);
  const { key } = await startCluster(t, ports, {
    ...bucket,
    ...mailpit.env,
    PGBOUNCER_PORT: bouncer,
    AGENTIC_HTML_PUBLIC_URL: one,
    AGENTIC_HTML_OIDC_ISSUER: await startProvider(t, `${one}/team/callback`),
    AGENTIC_HTML_OIDC_CLIENT_ID: CLIENT.client_id,
    AGENTIC_HTML_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    AGENTIC_HTML_WEBHOOK_ALLOW: `127.0.0.1:${receiver.port}`,
    AGENTIC_HTML_MAIL_DELAY_S: "0",
    AGENTIC_HTML_CHROMIUM: "false",
  });
  const admin = client(one, key);
  await admin("set_member", { email: "ada@example.com", role: "admin" });
  const agent = client(
    two,
    (await admin("create_api_key", { name: "Claude", role: "agent" })).api_key,
  );
  const newPage = async () => (await newContext(t)).newPage();

  // An admin signs in, and tells the server where the agent sleeps.
  const ada = await newPage();
  await ada.goto(one);
  await ada.getByRole("link", { name: "Sign in" }).click();
  await ada.getByLabel("Address").fill("ada@example.com");
  await ada.keyboard.press("Enter");
  await press(ada, "New webhook");
  await ada.getByLabel("URL").fill(receiver.url);
  await ada.getByLabel("run ends").uncheck();
  assert.deepEqual(await violations(ada, "making a webhook"), []);
  await press(ada, "Make the webhook");
  const webhook = new Webhook(await revealed(ada));
  const wake = async (number) => {
    const { body, headers } = await receiver.request(number);
    await work(agent, webhook.verify(body, headers).data);
  };

  // She uploads a site, and shares it.
  const zip = { name: "site.zip", mimeType: "application/zip", buffer: Buffer.from(SITE) };
  await ada.locator('input[type="file"]:not([webkitdirectory])').setInputFiles(zip);
  await ada.waitForURL(/\/s\/ses-/);
  await ada.goto(one);
  await ada.getByRole("button", { name: /^Share / }).click();
  await ada.getByLabel("reviewer’s name").fill("Grace");
  await press(ada, "Make the link");
  const link = await revealed(ada);

  // The guest comes in by the other node, which reads the script from the bucket.
  const desk = new Studio(null, await newPage());
  await desk.visit({ url: link.replace(one, two) });
  await eventually(async () => assert.equal(await desk.inPage(() => document.title), "Loaded"));
  await desk.menu("E-mail");
  await desk.page.getByLabel("Your address").fill(GRACE);
  await press(desk.page, "Send the link");
  await desk.page.getByRole("dialog", { name: "Check your mail" }).getByLabel("Close").click();
  const phone = new Studio(null, await newPage());
  await phone.page.goto((await mailpit.take(GRACE)).links[0]);
  assert.deepEqual(await violations(phone.page, "confirming an address"), []);
  await press(phone.page, "Confirm");
  await shows(phone.page.locator("h1"), "E-mail is on");

  await desk.pick("h1");
  await desk.page.keyboard.insertText("Rename it");
  await desk.sendOnly();
  await desk.page.close();
  await wake(1);

  // The agent's question reaches her by mail, whose link opens the review in another browser.
  const question = await mailpit.take(GRACE);
  assert.match(question.subject, /^Claude has a question on /);
  assert.match(question.text, /Rename it.*> To what\?/s);
  await phone.visit({ url: question.links[0] });
  await shows(phone.cards, "To what?");
  await phone.button("Answer").click();
  await phone.page.keyboard.insertText("Peppermint");
  await phone.page.keyboard.press("Enter");
  await wake(2);
  await shows(phone.frame.locator("h1"), "Peppermint");
  const done = await mailpit.take(GRACE);
  assert.match(done.subject, /^Claude dealt with a note on /);

  await phone.page.goto(done.links.at(-1));
  await press(phone.page, "Unsubscribe");
  await shows(phone.page.locator("h1"), "E-mail is off");
  await ada.getByRole("button", { name: /^Log of the webhook/ }).click();
  const log = ada.getByRole("region", { name: "Latest deliveries" }).getByRole("listitem");
  await shows(log.last(), "Delivered · Answered 200");
  assert.deepEqual([await log.count(), await violations(ada, "a webhook's log")], [2, []]);
});
