// The proxy between a preview's origin and a dev server, against a mock.

import assert from "node:assert/strict";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { reviewApp } from "./apps/dev-server.js";
import { Preview, startMock } from "./apps/mock.js";
import { closeBrowser } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { Server } from "./support/server.js";
import { shows } from "./support/studio.js";

after(closeBrowser);

const HTML = { "content-type": "text/html; charset=utf-8" };
const SCRIPT = { "content-type": "text/javascript" };
const FILE = { "last-modified": new Date(0).toUTCString() };
const OUR_SCRIPT = /<script src="\/__agentic-html\/app\.js"[^>]*><\/script>/;

async function proxied(t, answer) {
  const [server, mock] = [await Server.start(t), await startMock(t, answer)];
  const { url, session_id } = await server.call("preview_html", { url: mock.origin });
  const share = async () => {
    const { url, link } = await server.call("create_share_link", { name: "Guest", session_id });
    return Object.assign(await Preview.enter(url), { link });
  };
  return { server, mock, session_id, share, owner: await Preview.enter(url) };
}

test("the app sees requests as if it had been opened directly", async (t) => {
  const { mock, owner } = await proxied(t, ({ body }, response) => response.end(body));
  const headers = {
    origin: owner.origin,
    referer: `${owner.origin}/form?step=2`,
    cookie: "session=1; agentic_html_viewer=ours",
    "x-forwarded-host": "elsewhere.test",
  };
  const body = "x".repeat(3_000_000);
  for (const method of ["POST", "PUT", "PATCH"]) {
    assert.equal((await owner.ask("/v1/tools/a%2Fb?c=%20", { method, headers, body })).body, body);
    const seen = mock.requests.at(-1);
    assert.deepEqual([seen.method, seen.url], [method, "/v1/tools/a%2Fb?c=%20"]);
    assert.deepEqual(
      ["host", ...Object.keys(headers)].map((name) => seen.headers[name]),
      [mock.host, mock.origin, `${mock.origin}/form?step=2`, "session=1", undefined],
    );
  }
  for (const method of ["DELETE", "OPTIONS", "HEAD"]) {
    assert.equal((await owner.ask("/", { method })).status, 200);
    assert.equal(mock.requests.at(-1).method, method);
  }
});

test("a page streams with our script in it, and a fragment has none", async (t) => {
  let open;
  const { owner } = await proxied(t, ({ url }, response) => {
    response.writeHead(200, HTML);
    if (url !== "/slow") return response.end("<li>More</li>");
    open = response;
    response.write("<!doctype html><html><head></head><p>First");
  });
  const page = await owner.open("/slow", { headers: { accept: "text/html" } });
  const first = String((await once(page, "data"))[0]);
  page.pause();
  assert.equal(first.replace(OUR_SCRIPT, "*"), "<!doctype html><html><head>*</head><p>First");
  open.end("<p>Last");
  assert.equal(await text(page), "<p>Last");
  assert.equal((await owner.ask("/more")).body, "<li>More</li>");
});

test("only the app's own origin is reached, and only from its own pages", async (t) => {
  const other = await startMock(t, (_, response) => response.end("other"));
  const { mock, owner } = await proxied(t, ({ url }, response) => {
    const location = new URL(url, "http://app").searchParams.get("to");
    if (location) response.writeHead(302, { location });
    response.end("app");
  });
  const redirect = async (to) => (await owner.page(`/?to=${to}`)).headers.location;
  assert.equal(await redirect(`${mock.origin}/login`), "/login");
  assert.equal(await redirect(`${other.origin}/`), `${other.origin}/`);
  for (const path of [`//${other.host}/`, `/${other.origin}/`, `/@${other.host}/`]) {
    assert.equal((await owner.ask(path)).body, "app", path);
  }
  assert.equal(
    (await owner.ask(`${owner.origin}/`, { headers: { host: other.host } })).body,
    "app",
  );
  assert.notEqual((await owner.ask(`${other.origin}/`)).body, "other");
  assert.deepEqual(other.requests, []);

  const reached = mock.requests.length;
  const oldVersion = owner.root.host.replace(".", "-1.");
  assert.equal((await owner.page("/", { host: oldVersion })).status, 404);
  for (const options of [
    { method: "POST", headers: { origin: other.origin } },
    { method: "POST", headers: { origin: "null", "sec-fetch-site": "cross-site" } },
    { headers: { "sec-fetch-site": "same-site", "sec-fetch-mode": "no-cors" } },
    { method: "TRACE" },
  ]) {
    assert.equal((await owner.ask("/", options)).status, 403, JSON.stringify(options));
  }
  await assert.rejects(owner.socket("/", "vite-hmr", other.origin), /403/);
  assert.deepEqual([mock.requests.length, mock.sockets], [reached, []]);
});

test("a guest gets what the pages need, and nothing else of the project", async (t) => {
  const map = Buffer.from('{"sourcesContent":["secret"]}').toString("base64");
  const imports = 'import "./util.js"; import "/@fs/lib/ui.js";';
  const { mock, owner, share } = await proxied(t, ({ url, method }, response) => {
    const send = (headers, body, status = 200) => response.writeHead(status, headers).end(body);
    if (url === "/") return send(HTML, '<script type="module" src="/src/main.jsx"></script>');
    if (url.startsWith("/search")) return send(HTML, decodeURIComponent(url));
    if (url.endsWith(".html")) return send(HTML, "<p>Report");
    if (url === "/crash") return send(HTML, "Traceback: secret", 500);
    if (url === "/api/plans") return send({ "content-type": "application/json" }, "[]");
    if (url.endsWith(".png")) return send({ "content-type": "image/png", ...FILE }, "png");
    if (url.endsWith(".json"))
      return send({ "content-type": "application/json", ...FILE }, "secret");
    if (method === "POST") return send({ ...SCRIPT, ...FILE }, "secret");
    if (!url.startsWith("/src/main")) return send(SCRIPT, "secret");
    send(SCRIPT, `${imports}\n//# sourceMappingURL=data:application/json;base64,${map}`);
  });
  const guest = await share();
  const status = async (path, options) => (await guest.ask(path, options)).status;

  assert.equal(await status("/src/main.jsx"), 403);
  assert.match((await guest.page("/")).body, OUR_SCRIPT);
  const { body: main } = await guest.ask("/src/main.jsx?t=1");
  assert.ok(main.startsWith(imports) && !main.includes(map), main);
  assert.ok((await owner.ask("/src/main.jsx")).body.includes(map));
  for (const path of ["/src/util.js", "/logo.png", "/api/plans"]) {
    assert.equal(await status(path), 200, path);
  }
  assert.equal(await status("/@fs/lib/ui.js"), 403);
  await owner.ask("/@fs/lib/ui.js");
  assert.equal(await status("/@fs/lib/ui.js"), 200);

  await guest.page(`/search?q=${encodeURIComponent('import("/server/keys.js")')}`);
  for (const path of ["/server/keys.js", "/server/keys", "/vite.config.mjs", "/package.json"]) {
    assert.equal(await status(path), 403, path);
  }
  assert.equal(await status("/src/main.jsx", { method: "POST" }), 403);
  assert.doesNotMatch((await guest.page("/crash")).body, /secret/);
  assert.equal((await guest.page("/coverage/App.jsx.html")).status, 403);
  await owner.page("/about.html");
  assert.equal((await guest.page("/about.html")).status, 200);

  const neverAsked = [
    ...["/.env", "/%2eenv", "/%252eenv", "/.git/config", "/src/../.env", "/src/..%5c.env"],
    ...["/@fs/lib/other.js", "/%40fs/lib/other.js", "//@FS/lib/ui.js", "/@id/server/keys.js"],
    ...["/src/main.jsx?raw", "/src/main.jsx?import&raw??", "/@fs/lib/ui.js?inline"],
    ...["/src/main.jsx.map", "/src/main.jsx%2Emap?t=1", "/__open-in-editor?file=a"],
    ...["/%5f_OPEN-in-editor", "/__nextjs_source-map", "/console", "/?__debugger__=yes"],
  ];
  for (const path of neverAsked) if (!/@|%40/.test(path)) await owner.ask(path);
  const reached = mock.requests.length;
  for (const path of neverAsked) assert.equal(await status(path), 403, path);
  assert.equal(mock.requests.length, reached);
});

test("sockets and streams last as long as access does, and carry no guest's RPC", async (t) => {
  const { server, mock, owner, share, session_id } = await proxied(t, (_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n");
  });
  const guest = await share();
  const owners = await owner.socket("/?token=1", "vite-hmr");
  const [guests, chat] = [await guest.socket("/", "vite-hmr"), await guest.socket("/chat")];
  assert.deepEqual([owners.protocol, mock.sockets[0].headers.origin], ["vite-hmr", mock.origin]);

  const [rpc, ping] = ['{"type":"custom","event":"vite:invoke"}', '{"type":"ping"}'];
  const [error, update] = ['{"type":"error","err":{"frame":"secret"}}', '{"type":"update"}'];
  for (const socket of [owners, guests, chat]) for (const it of [rpc, "Hi", ping]) socket.send(it);
  for (const socket of mock.sockets) for (const it of [error, update]) socket.send(it);
  await eventually(() => {
    assert.deepEqual(
      [...mock.sockets, owners, guests].map(({ messages }) => messages),
      [[rpc, "Hi", ping], [ping], ["Hi", ping], [error, update], [update]],
    );
  });

  const stream = await guest.open("/events");
  const ended = [once(guests, "close"), once(chat, "close"), assert.rejects(text(stream))];
  await server.call("revoke_share_link", { link_id: guest.link.link_id });
  await Promise.all(ended);
  assert.equal((await guest.page("/")).status, 404);
  assert.equal(owners.readyState, owners.OPEN);
  await Promise.all([once(owners, "close"), server.call("close_preview", { session_id })]);
});

for (const previewPort of [false, true]) {
  const where = previewPort ? "a port" : "a host name";
  test(`on ${where}, a strict app with no hot reload signs in, and shows an edit`, async (t) => {
    const server = await Server.start(t, { files: { "home.html": "<h1>Plans</h1>" }, previewPort });
    const mock = await startMock(t, ({ url, method, headers }, response) => {
      const policy = "default-src 'none'; frame-ancestors 'none'";
      const strict = { ...HTML, "content-security-policy": policy, "x-frame-options": "DENY" };
      const page = (body) =>
        response
          .writeHead(200, strict)
          .end(`<meta http-equiv="Content-Security-Policy" content="${policy}">${body}`);
      const onTo = (path, more) =>
        response.writeHead(303, { location: mock.origin + path, ...more }).end();
      if (method === "POST") {
        const isOwn = headers.origin === mock.origin && headers.referer === `${mock.origin}/login`;
        const cookie = "user=ada; HttpOnly; SameSite=Strict; Domain=127.0.0.1";
        return isOwn ? onTo("/", { "set-cookie": cookie }) : page("Forged");
      }
      if (url === "/login")
        return page(`<form method="post" action="${mock.origin}/in"><button>In`);
      if (!headers.cookie?.includes("user=ada")) return onTo("/login");
      page(
        `${server.read("home.html")}<p>${headers.cookie}</p><a href="${mock.origin}/team">Team</a>`,
      );
    });
    const studio = await reviewApp(t, server, mock.origin);
    await studio.isOn("/login");
    await studio.usePage();
    await studio.click("button");
    await studio.isOn("/");
    await studio.inPage(() => Reflect.set(document, "cookie", "theme=dark"));
    await studio.click("a");
    await studio.isOn("/team");
    await shows(studio.frame.locator("p"), "user=ada; theme=dark");
    assert.equal(await studio.frame.locator("script").count(), 0);

    server.write("home.html", "<h1>Prices</h1>");
    await shows(studio.frame.locator("h1"), "Prices");
  });
}
