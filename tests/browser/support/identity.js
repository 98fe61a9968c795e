// A real OpenID Connect provider on loopback, with a sign-in form that asks only for an address.

import { once } from "node:events";
import http from "node:http";
import Provider from "oidc-provider";

export const CLIENT = { client_id: "studio", client_secret: "the-studios-own-secret" };

/** It has verified every address but those that start with `unverified`. `middleware` can change its answers. */
export async function startProvider(t, redirectUri, middleware) {
  const server = http.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [redirectUri] }],
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    findAccount: (_, email) => ({
      accountId: email,
      claims: () => ({
        sub: email,
        email,
        email_verified: !email.startsWith("unverified"),
        name: email.split("@")[0],
      }),
    }),
  });

  if (middleware) provider.use(middleware);
  const answer = provider.callback();
  server.on("request", async (request, response) => {
    const url = new URL(request.url, issuer);
    if (!url.pathname.startsWith("/interaction/")) return answer(request, response);
    const accountId = url.searchParams.get("email");
    if (!accountId) {
      return response
        .setHeader("content-type", "text/html")
        .end("<form><input name=email aria-label=Address></form>");
    }
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });
  return issuer;
}
