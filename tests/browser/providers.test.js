// Sign-in against a real OpenID Connect provider, whose answers are bent as well-known providers bend them.

import assert from "node:assert/strict";
import crypto from "node:crypto";
import { test } from "node:test";
import { CLIENT, startProvider } from "./support/identity.js";
import { freePorts, Server } from "./support/server.js";

const OPERATOR = "the-operators-own-secret";
const email = "ada@example.com";
const other = "bob@example.com";
const verified = { email, email_verified: true };

const pair = (...kind) => crypto.generateKeyPairSync(...kind).privateKey;
const KEYS = {
  rsa: pair("rsa", { modulusLength: 2048 }),
  p256: pair("ec", { namedCurve: "P-256" }),
  p384: pair("ec", { namedCurve: "P-384" }),
  ed: pair("ed25519"),
};
const published = (key, kid) => ({ ...crypto.createPublicKey(key).export({ format: "jwk" }), kid });
const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");

function sign(claims, { alg = "RS256", kid = "rsa", key = KEYS[kid] }) {
  const text = `${encode({ alg, kid })}.${encode(claims)}`;
  if (alg === "none") return `${text}.`;
  if (alg === "HS256")
    return `${text}.${crypto.createHmac("sha256", key).update(text).digest("base64url")}`;
  const bits = Number(alg.slice(2));
  const pss = { padding: crypto.constants.RSA_PKCS1_PSS_PADDING, saltLength: bits / 8 };
  const how = { key, dsaEncoding: "ieee-p1363", ...(alg.startsWith("PS") && pss) };
  return `${text}.${crypto.sign(bits ? `sha${bits}` : null, Buffer.from(text), how).toString("base64url")}`;
}

/** A server whose one member is Ada. It returns a function that signs in, and says how that ended. */
async function start(t, { issuerSuffix = "", configuration = {} } = {}) {
  const [port] = await freePorts(1);
  const origin = `http://127.0.0.1:${port}`;
  let bent = {};
  const issuer = await startProvider(t, `${origin}/team/callback`, async (context, next) => {
    await next();
    const { body } = context;
    const route = context.status === 200 && context.oidc?.route;
    if (route === "discovery")
      Object.assign(body, configuration, { issuer: body.issuer + issuerSuffix });
    if (route === "userinfo") context.body = { sub: body.sub, ...bent.userinfo };
    if (route === "jwks") {
      const keys = Object.entries({ ...KEYS, ...bent.keys }).map(([kid, key]) =>
        published(key, kid),
      );
      context.body = {
        keys: [{ kty: "unheard-of" }, { kty: "oct", kid: "oct", k: "cHVibGlj" }, ...keys],
      };
    }
    if (route === "token") {
      const { sub, aud, exp, iat, nonce } = JSON.parse(
        Buffer.from(body.id_token.split(".")[1], "base64url"),
      );
      const claims = { iss: issuer + issuerSuffix, sub, aud, exp, iat, nonce, ...bent.token };
      body.id_token = sign(claims, bent);
    }
  });
  const flags = [
    ...["--auth", "--operator-key", OPERATOR, "--public-url", origin, "--oidc-issuer", issuer],
    ...["--oidc-client-id", CLIENT.client_id, "--oidc-client-secret", CLIENT.client_secret],
  ];
  await Server.start(t, { port, flags });
  const call = async (key, name, args) => {
    const request = {
      method: "POST",
      headers: { authorization: `Bearer ${key}` },
      body: JSON.stringify(args),
    };
    return (await (await fetch(`${origin}/v1/tools/${name}`, request)).json()).data;
  };
  const { api_key } = await call(OPERATOR, "create_tenant", { name: "Design" });
  await call(api_key, "set_member", { email, role: "admin" });

  return async (how) => {
    bent = how;
    const cookies = new Map();
    let url = new URL("/team/sign-in", origin);
    do {
      if (url.pathname.startsWith("/interaction/")) url.searchParams.set("email", email);
      const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
      const response = await fetch(url, { redirect: "manual", headers: { cookie } });
      for (const line of response.headers.getSetCookie())
        cookies.set(...line.split(";")[0].split("="));
      assert.ok(response.headers.has("location"), await response.text());
      url = new URL(response.headers.get("location"), url);
    } while (url.pathname !== "/team/");
    if (cookies.get("agentic_html_member")) return "admitted";
    return /failed|unverified|stranger/.exec(url.href)?.[0] ?? url.href;
  };
}

const audiences = ["project", CLIENT.client_id, "another-client"];
const newKey = pair("rsa", { modulusLength: 2048 });
const CASES = {
  admitted: {
    "everything in the ID token": { token: verified },
    "everything in userinfo": { userinfo: verified },
    "Okta: the verdict only in userinfo": { token: { email }, userinfo: verified },
    "Auth0: updated_at as a date": {
      token: { ...verified, updated_at: "2026-01-05T10:59:07.841Z" },
    },
    "Entra: xms_edov": { token: { email, xms_edov: true }, userinfo: { email } },
    "Entra: xms_edov as a digit": { token: { email, xms_edov: "1" } },
    "Zitadel: more audiences": {
      token: { aud: audiences, azp: CLIENT.client_id },
      userinfo: verified,
    },
    "a boolean as a string": { userinfo: { email, email_verified: "true" } },
    "a key that is new": { token: verified, kid: "new", key: newKey, keys: { new: newKey } },
    "no key's id": { token: verified, kid: null, key: newKey, keys: { new: newKey } },
    RS512: { token: verified, alg: "RS512" },
    PS256: { token: verified, alg: "PS256" },
    ES256: { token: verified, alg: "ES256", kid: "p256" },
    ES384: { token: verified, alg: "ES384", kid: "p384" },
    EdDSA: { token: verified, alg: "EdDSA", kid: "ed" },
    "HS256, with the client's secret": { token: verified, alg: "HS256", key: CLIENT.client_secret },
  },
  unverified: {
    "no verdict": { token: { email }, userinfo: { email } },
    "false as a string": { token: { email, email_verified: "false" } },
    "false in the token": { token: { email, email_verified: false }, userinfo: verified },
    "Entra: a domain that is not verified": { token: { email, xms_edov: false } },
    "xms_edov against email_verified": { token: { email, email_verified: false, xms_edov: true } },
    "a verdict on no address": { token: { email }, userinfo: { email_verified: true } },
    "an address with an earlier verdict": { token: { email_verified: true }, userinfo: { email } },
    "only a user name": { token: { preferred_username: email, upn: email, xms_edov: true } },
  },
  stranger: {
    "a verdict on another address": { token: { email }, userinfo: { ...verified, email: other } },
  },
  failed: {
    "userinfo on someone else": { userinfo: { ...verified, sub: other } },
    "another issuer": { token: { ...verified, iss: "http://127.0.0.1" } },
    "another audience": { token: { ...verified, aud: "another-client" } },
    "no audience": { token: { ...verified, aud: undefined } },
    "another client's token": { token: { ...verified, aud: audiences, azp: "another-client" } },
    "more audiences and no azp": { token: { ...verified, aud: audiences } },
    "another nonce": { token: { ...verified, nonce: "earlier" } },
    expired: { token: { ...verified, exp: 1_000_000_000 } },
    "no expiry": { token: { ...verified, exp: undefined } },
    "a key that is not published": { token: verified, key: newKey },
    "no signature": { token: verified, alg: "none" },
    "a published key as the secret": { token: verified, alg: "HS256", kid: "oct", key: "public" },
  },
};

test("only a sound token with a verified address signs a member in", async (t) => {
  const signIn = await start(t);
  for (const [outcome, cases] of Object.entries(CASES)) {
    for (const [name, how] of Object.entries(cases)) {
      await t.test(`${outcome}: ${name}`, async () => assert.equal(await signIn(how), outcome));
    }
  }
});

test("the issuer may end in a slash, as Auth0's does, and the secret may have to go in the form", async (t) => {
  const configuration = { token_endpoint_auth_methods_supported: ["client_secret_post"] };
  const signIn = await start(t, { issuerSuffix: "/", configuration });
  assert.equal(await signIn({ token: verified }), "admitted");
});

test("a provider that goes by another name is refused", async (t) => {
  const signIn = await start(t, { issuerSuffix: "/{tenantid}" });
  assert.equal(await signIn({ token: verified }), "failed");
});
