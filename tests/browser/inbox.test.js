// The team's inbox, and what members and guests are told when something is in their way.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { violations } from "./support/axe.js";
import { closeBrowser, newContext } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { CLIENT, startProvider } from "./support/identity.js";
import { freePorts, Server, SITE } from "./support/server.js";
import { Studio, shows } from "./support/studio.js";

const OPERATOR = "the-operators-own-secret";
const PAGES = 30;

after(closeBrowser);

const reads = (locator, pattern) =>
  eventually(async () => assert.match(await locator.innerText(), pattern));

test("a team finds its work, and is told the way past each obstacle", async (t) => {
  const [port] = await freePorts(1);
  const origin = `http://127.0.0.1:${port}`;
  const issuer = await startProvider(t, `${origin}/team/callback`);
  const flags = [
    ...["--auth", "--operator-key", OPERATOR, "--public-url", origin, "--oidc-issuer", issuer],
    ...["--oidc-client-id", CLIENT.client_id, "--oidc-client-secret", CLIENT.client_secret],
    ...["--webhook-allow", `127.0.0.1:${port}`],
  ];
  await Server.start(t, { port, flags });
  const callWith = async (key, name, args = {}) => {
    const headers = { authorization: `Bearer ${key}` };
    const request = { method: "POST", headers, body: JSON.stringify(args) };
    const { data, error } = await (await fetch(`${origin}/v1/tools/${name}`, request)).json();
    assert.equal(error, undefined);
    return data;
  };
  const { tenant_id, api_key } = await callWith(OPERATOR, "create_tenant", { name: "Design" });
  const call = (name, args) => callWith(api_key, name, args);
  const setQuotas = (quotas) => callWith(OPERATOR, "set_quotas", { tenant_id, quotas });
  await call("set_member", { email: "ada@example.com", role: "admin" });
  await call("set_member", { email: "bob@example.com", role: "viewer" });
  const opened = [];
  for (let number = 0; number < PAGES; number++) {
    const page_path = `docs/topic-${number}/index.html`;
    const html = `<h1>Topic ${number}</h1>`;
    opened.push(await call("preview_html", { html, page_path, name: "index.html" }));
  }
  const [first, second] = opened;
  const review = `${origin}/s/${first.session_id}/`;

  const page = await (await newContext(t)).newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.stack));
  t.after(() => assert.deepEqual(errors, []));
  const studio = new Studio(null, page);
  const [main, inbox] = [page.locator("main"), page.getByRole("region", { name: "Reviews" })];
  const [rows, search] = [inbox.getByRole("listitem"), inbox.getByRole("searchbox")];
  const usage = page.getByRole("region", { name: "Usage" });
  const home = page.getByRole("link", { name: "All pages" });
  const hasRows = (count) => eventually(async () => assert.equal(await rows.count(), count));
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  const signInBy = async (link, email) => {
    await page.getByRole("link", { name: link }).click();
    await page.getByLabel("Address").fill(email);
    await page.keyboard.press("Enter");
  };

  await t.test("a signed-out member signs in at a review's address, and comes back", async () => {
    await page.goto(review);
    await shows(main, "This review is for its team");
    assert.deepEqual(await violations(page, "signed out"), []);
    await signInBy("Sign in", "eve@example.com");
    await shows(main, "not a member");
    await signInBy("Use another account", "ada@example.com");
    await shows(studio.frame.locator("h1"), "Topic 0");
    assert.equal(page.url(), review);
    await home.waitFor();

    await page.goto(`${origin}/team/sign-in?next=//127.0.0.1:1/s/${first.session_id}/`);
    await page.waitForURL(`${origin}/team/`);
  });

  await t.test("the inbox pages, searches and filters, by keyboard and on a phone", async () => {
    const note = {
      anchor_element: { selector: "h1" },
      comment: "Make the <b>Überschrift</b> teal",
    };
    const data = { version_id: first.version_id, annotations: [note] };
    const sent = await (
      await page.request.post(`${review}v1/tools/submit_annotations`, { data })
    ).json();
    const { annotation_id } = sent.data.receipts[0];
    await call("reply_to_annotation", { annotation_id, message: "Which teal?", ask: true });
    const other = { ...note, comment: "Shorter" };
    await call("submit_annotations", { version_id: second.version_id, annotations: [other] });

    await page.reload();
    await hasRows(25);
    await reads(
      rows.first(),
      /topic-1\/index.html.*docs\/topic-1.*Waits for an agent.*1 open note/s,
    );
    await reads(rows.nth(1), /topic-0.*Needs your answer.*just now/s);
    await shows(rows.nth(2), "Waits for a reviewer");
    await call("finish_review", { session_id: opened[2].session_id });
    await inbox.getByRole("button", { name: "Show more" }).press("Enter");
    await hasRows(PAGES);
    assert.equal(await focused(), "topic-6/index.html");
    await reads(rows.last(), /topic-2.*Finished/s);
    assert.deepEqual(await violations(page, "the inbox"), []);
    // This server has no browser.
    assert.equal(await rows.locator("img").count(), 0);

    await page.keyboard.press("/");
    await page.keyboard.type("überschrift");
    await hasRows(1);
    await shows(rows, "Make the <b>Überschrift</b> teal");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await studio.ready();
    await page.goBack();
    await hasRows(1);
    await search.fill("topic-2");
    await hasRows(11);
    await inbox.getByRole("button", { name: "Needs me 1" }).click();
    await shows(inbox, "No review matches");
    await search.fill("");
    await shows(rows, "topic-0");

    await page.setViewportSize({ width: 360, height: 740 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.deepEqual(await violations(page, "on a phone"), []);
    await page.setViewportSize({ width: 1280, height: 800 });
  });

  await t.test("on a phone, a row's buttons share a line, and an address stays whole", async () => {
    // No run ends here, so nothing is sent.
    await call("create_webhook", { url: `${origin}/hook`, events: ["run_done"] });
    await page.setViewportSize({ width: 375, height: 740 });
    await page.goto(`${origin}/team/?search=topic-29`);
    await hasRows(1);
    await rows.locator("time").evaluate((time) => time.replaceChildren("59 minutes ago"));
    const topOf = async (name) => (await rows.getByRole("button", { name }).boundingBox()).y;
    assert.equal(await topOf("Share"), await topOf("Delete"));
    const address = page.getByRole("region", { name: "Webhooks" }).locator("bdi");
    await shows(address, `127.0.0.1:${port}`);
    assert.ok((await address.boundingBox()).height < 30);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
    await page.setViewportSize({ width: 1280, height: 800 });
  });

  await t.test("a review's own link is explained", async () => {
    const links = page.getByRole("region", { name: "Share links" });
    await reads(links, /works only for those who were given it.*The review’s own link/s);
    assert.doesNotMatch(await links.innerText(), /Any reviewer/);
  });

  await t.test("a full quota says so, and deleting a review makes room for a folder", async (t) => {
    t.after(() => setQuotas({}));
    await setQuotas({ sessions: PAGES });
    await page.goto(`${origin}/team/?search=topic-29`);
    await shows(usage, "Full.");
    const upload = () => page.locator("input[webkitdirectory]").setInputFiles(SITE);
    await upload();
    await shows(page.locator(".drop-target"), "as many reviews as its quota allows");
    await studio.button("Delete topic-29/index.html").click();
    await studio.button("Delete").click();
    await hasRows(0);
    await shows(usage, `${PAGES - 1} of ${PAGES}`);
    await upload();
    await shows(studio.frame.locator("#headline"), "Grow dinner");

    await setQuotas({ bytes: 1 });
    await studio.button("Note on the whole page").click();
    await studio.field.fill("No room for this");
    await page.keyboard.press("Enter");
    await shows(studio.box, "Your team's storage is full");
    await setQuotas({ open_streams: 0 });
    await eventually(async () => {
      await page.goto(review);
      await studio.ready();
      assert.match(await studio.notices.innerText(), /as many reviews open as its quota allows/);
    });
  });

  await t.test("a member is told that a review is closed, and may reopen it", async () => {
    await call("close_preview", { session_id: second.session_id });
    await page.goto(`${origin}/s/${second.session_id}/`);
    await shows(main, "This review is closed");
    await studio.button("Reopen it").click();
    await shows(studio.frame.locator("h1"), "Topic 1");
  });

  await t.test("a new team appears at once, but one that ended the sign-in does not", async () => {
    const teams = page.getByRole("combobox", { name: "Team" });
    const other = await callWith(OPERATOR, "create_tenant", { name: "Others" });
    const email = "ada@example.com";
    await callWith(other.api_key, "set_member", { email, role: "reviewer" });
    await page.goto(origin);
    await teams.selectOption({ label: "Others" });
    await shows(inbox, "No reviews yet");

    await call("set_member", { email, role: "agent" });
    await page.reload();
    await shows(inbox, "No reviews yet");
    assert.equal(await teams.count(), 0);
  });

  await t.test("switching account asks who, and a viewer's studio offers no change", async () => {
    const cookies = await page.context().cookies();
    await signInBy("Switch account", "bob@example.com");
    await reads(page.locator("header"), /Design.*bob/s);
    const cookie = cookies.map(({ name, value }) => `${name}=${value}`).join("; ");
    const earlier = await (await fetch(`${origin}/team/me`, { headers: { cookie } })).json();
    assert.deepEqual(earlier.data.teams, []);
    assert.equal(await page.getByRole("button", { name: /^(Choose|Share|Delete)/ }).count(), 0);

    await page.goto(review);
    await shows(page.locator("tool-bar"), "View only");
    await shows(studio.cards, "Which teal?");
    const writers = /^(Comment|Draw|Box|Done|Answer|Withdraw|Note on the whole page)$/;
    await eventually(async () =>
      assert.equal(await page.getByRole("button", { name: writers }).count(), 0),
    );
    await page.keyboard.press("c");
    await page.keyboard.press("p");
    await studio.click("h1");
    assert.equal(await studio.box.isVisible(), false);
    assert.deepEqual(await violations(page, "a viewer's studio"), []);

    const { session_id } = await call("create_sketch", { name: "Checkout" });
    await call("napkin_apply_operations", { session_id, operations: [{ type: "addFrame" }] });
    await page.goto(`${origin}/s/${session_id}/`);
    await shows(page.locator(".top-bar"), "View only");
    const tools = /^(Edit|Frame|Undo|Make it a page)$/;
    assert.equal(await page.getByRole("button", { name: tools }).count(), 0);
    assert.deepEqual(await violations(page, "a viewer's canvas"), []);
    await home.waitFor();
  });

  await t.test("a guest is offered no prompt and no list, and sees who must answer", async () => {
    await page.context().clearCookies();
    const share = (session_id) => call("create_share_link", { session_id, name: "Grace" });
    await studio.visit(await share(second.session_id));
    await shows(studio.agent, "Notes are kept until an agent picks them up");
    assert.doesNotMatch(await studio.agent.innerText(), /prompt/);
    assert.equal(await home.count(), 0);

    const { annotations } = await call("wait_for_submission", { session_id: second.session_id });
    const question = { annotation_id: annotations[0].id, message: "How short?", ask: true };
    await call("reply_to_annotation", question);
    await shows(studio.agent, "The agent has a question");
    assert.equal(await studio.agent.getAttribute("data-tone"), "asked");

    await page.goto((await share((await call("create_sketch", { name: "Cart" })).session_id)).url);
    await shows(page.locator(".top-bar"), "Cart");
    assert.equal(await home.count(), 0);
  });

  await t.test("a guest whose link is revoked is not told that the review is closed", async () => {
    await page.context().clearCookies();
    const { url, link } = await call("create_share_link", {
      session_id: first.session_id,
      name: "Grace",
    });
    await studio.visit({ url });
    await call("revoke_share_link", { link_id: link.link_id });
    await shows(page.locator("main.screen"), "Your access has ended");
    await page.goto(url);
    await shows(main, "This link no longer works");
  });

  await t.test("a key of any role opens the team's page and its reviews", async () => {
    const useKey = async (key) => {
      await page.goto(origin);
      await page.getByText("Use an API key instead").click();
      await page.getByLabel("API key").fill(key);
      await page.keyboard.press("Enter");
    };
    await useKey("ahk_wrong");
    await shows(main, "That key is unknown");
    await useKey((await call("create_api_key", { name: "CI", role: "agent" })).api_key);
    await hasRows(25);
    assert.equal(await usage.count(), 0);

    await useKey(api_key);
    const link = inbox.getByRole("link", { name: "topic-0/index.html" });
    const [tab] = await Promise.all([page.waitForEvent("popup"), link.click()]);
    await shows(new Studio(null, tab).frame.locator("h1"), "Topic 0");
    await tab.close();
  });

  await t.test(
    "the inbox and usage keep up with an upload, on focus and by the clock",
    async () => {
      await page.clock.install();
      await page.reload();
      await page.getByText("Use an API key instead").click();
      await page.getByLabel("API key").fill(api_key);
      await page.keyboard.press("Enter");
      await hasRows(25);
      const bothShow = async (name) => {
        const { sessions } = (await call("get_tenant")).tenant.usage;
        await shows(rows.first(), name);
        await reads(usage, new RegExp(`Reviews\\s+${sessions} `));
      };
      const file = { name: "mine.html", mimeType: "text/html", buffer: Buffer.from("<p>Mine") };
      const input = page.locator('input[type="file"]:not([webkitdirectory])');
      await Promise.all([page.waitForEvent("popup"), input.setInputFiles(file)]);
      await bothShow("mine");

      await call("preview_html", { html: "<p>Focus", name: "on-focus.html" });
      await page.evaluate(() => dispatchEvent(new Event("focus")));
      await bothShow("on-focus");

      await call("preview_html", { html: "<p>Later", name: "later.html" });
      await page.mouse.move(0, 0);
      await page.clock.fastForward(60_000);
      await bothShow("later");
    },
  );
});
