// Members sign in through OpenID Connect, and an admin manages the team.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { violations } from "./support/axe.js";
import { closeBrowser, newContext } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { CLIENT, startProvider } from "./support/identity.js";
import { freePorts, Server } from "./support/server.js";
import { Studio, shows } from "./support/studio.js";

const OPERATOR = "the-operators-own-secret";
const PAGE_NAME = "<b>Pricing</b>.html";

after(closeBrowser);

test("members sign in with their role, and an admin manages keys, links and members", async (t) => {
  const [port] = await freePorts(1);
  const origin = `http://127.0.0.1:${port}`;
  const issuer = await startProvider(t, `${origin}/team/callback`);
  const flags = [
    ...["--auth", "--operator-key", OPERATOR, "--public-url", origin, "--oidc-issuer", issuer],
    ...["--oidc-client-id", CLIENT.client_id, "--oidc-client-secret", CLIENT.client_secret],
  ];
  await Server.start(t, { port, flags });
  const call = async (key, name, args = {}) => {
    const request = {
      method: "POST",
      headers: { authorization: `Bearer ${key}` },
      body: JSON.stringify(args),
    };
    const { data, error } = await (await fetch(`${origin}/v1/tools/${name}`, request)).json();
    return data ?? error;
  };
  const quotas = { sessions: 5, calls_per_minute: 6000 };
  const { tenant_id, api_key } = await call(OPERATOR, "create_tenant", { name: "Design", quotas });
  const other = await call(OPERATOR, "create_tenant", { name: "Others" });
  const foreign = await call(other.api_key, "preview_html", { html: "<h1>Theirs</h1>" });
  await call(api_key, "preview_html", { html: "<h1>Plans</h1>", name: PAGE_NAME });
  await call(api_key, "set_member", { email: "unverified@example.com", role: "admin" });

  const newPage = async () => (await newContext(t)).newPage();
  const [ada, bob] = [await newPage(), await newPage()];
  const signIn = async (page, email) => {
    await page.context().clearCookies();
    await page.goto(origin);
    await page.getByRole("link", { name: "Sign in" }).click();
    await page.getByLabel("Address").fill(email);
    await page.keyboard.press("Enter");
    await page.waitForURL(`${origin}/team/**`);
  };
  const press = (name) => ada.getByRole("button", { name, exact: true }).click();
  const region = (name) => ada.getByRole("region", { name });
  const addMember = async (email, role) => {
    await press("Add a member");
    await ada.getByLabel("E-mail address").fill(email);
    await ada.getByRole("combobox", { name: "Role" }).selectOption(role);
    await press("Add");
    await shows(region("Members"), email.toLowerCase());
  };
  const revealed = async () => {
    const secret = await ada.locator("dialog code").innerText();
    await eventually(async () => assert.equal(await ada.locator("dialog").count(), 1));
    await press("Close");
    return secret;
  };

  await t.test("strangers, unverified addresses and forged returns are turned away", async () => {
    await signIn(bob, "eve@example.com");
    await shows(bob.locator("main"), "not a member");
    await signIn(bob, "unverified@example.com");
    await shows(bob.locator("main"), "no verified");
    await bob.goto(`${origin}/team/callback?code=1&state=1`);
    await shows(bob.locator("main"), "cancelled");
    assert.deepEqual(await violations(bob, "signing in"), []);
  });

  await t.test(
    "the first key's holder makes an admin, whose cookie scripts cannot use",
    async () => {
      await ada.goto(origin);
      await ada.getByText("Use an API key instead").click();
      await ada.getByLabel("API key").fill(api_key);
      await press("Use the key");
      await addMember("Ada@example.com", "admin");
      await signIn(ada, "ada@example.com");
      await shows(region("Usage"), "1 of 5");
      const cookie = (await ada.context().cookies()).find(
        ({ name }) => name === "agentic_html_member",
      );
      assert.deepEqual([cookie.httpOnly, cookie.sameSite], [true, "Lax"]);
      const status = async (tenant, from) =>
        (
          await ada.request.post(`${origin}/team/${tenant}/v1/tools/list_sessions`, {
            headers: { origin: from },
          })
        ).status();
      assert.deepEqual(
        [
          await status(tenant_id, origin),
          await status(tenant_id, issuer),
          await status(other.tenant_id, origin),
        ],
        [200, 403, 401],
      );
    },
  );

  await t.test("the admin makes and revokes a key and a link", async () => {
    await press("New key");
    await ada.getByLabel("Who or what").fill("CI");
    assert.deepEqual(await violations(ada, "making a key"), []);
    await press("Make the key");
    const key = await revealed();
    assert.equal((await call(key, "list_sessions")).sessions.length, 1);
    await press(`Share ${PAGE_NAME}`);
    await ada.getByLabel("reviewer’s name").fill("Grace");
    await press("Make the link");
    const link = await revealed();
    const admits = async () =>
      (await fetch(link, { redirect: "manual" })).headers.has("set-cookie");
    await shows(region("Share links"), "Grace");
    await shows(region("Share links"), "Made by ada@example.com");
    assert.deepEqual([await admits(), await violations(ada, "the team")], [true, []]);

    for (const name of ["the key for CI", "the link for Grace"]) {
      await press(`Revoke ${name}`);
      await press("Revoke");
      await ada.locator("dialog").waitFor({ state: "detached" });
    }
    assert.equal(await admits(), false);
    await eventually(async () =>
      assert.equal((await call(key, "list_sessions")).code, "UNAUTHENTICATED"),
    );
  });

  await t.test("a viewer only reads, in their own team, until they are removed", async () => {
    await addMember("bob@example.com", "viewer");
    await signIn(bob, "bob@example.com");
    await bob.goto(`${origin}/s/${foreign.session_id}/`);
    await shows(bob.locator("main"), "This account can’t open that review");
    await bob.goto(origin);
    await bob.getByRole("link", { name: PAGE_NAME }).click();
    await shows(new Studio(null, bob).frame.locator("h1"), "Plans");
    assert.equal((await bob.request.post(`${bob.url()}v1/tools/finish_review`)).status(), 403);
    await press("Remove bob@example.com");
    await press("Remove");
    await bob.getByRole("heading", { name: "Your access has ended" }).waitFor();
  });

  await t.test("signing out ends the sign-in and the studios that it opened", async () => {
    await ada.getByRole("link", { name: PAGE_NAME }).click();
    await new Studio(null, ada).ready();
    const [review, cookies] = [ada.url(), await ada.context().cookies()];
    await ada.goto(origin);
    await press("Sign out");
    await ada.getByRole("link", { name: "Sign in" }).waitFor();
    await ada.context().addCookies(cookies);
    assert.equal((await ada.request.post(`${review}v1/tools/get_viewer`)).status(), 401);
    assert.deepEqual((await (await ada.request.get(`${origin}/team/me`)).json()).data.teams, []);
  });
});
