// Firefox and WebKit as Debian builds them, which Playwright cannot drive. Both take WebDriver's
// commands: Firefox over Marionette, and WebKit over HTTP.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { eventually, TIMEOUT_MS } from "../support/eventually.js";
import { freePorts } from "../support/server.js";

/** Each command's route below a session, by its name in Marionette. */
const ROUTES = {
  Navigate: "POST url",
  ExecuteScript: "POST execute/sync",
  PerformActions: "POST actions",
  SwitchToFrame: "POST frame",
  SetWindowRect: "POST window/rect",
  TakeScreenshot: "GET screenshot",
};

/** Gives a function that sends a command, as do the others. */
export async function firefox(t) {
  const { home, start, proxy } = await workplace(t);
  const [port] = await freePorts(1);
  const preferences = {
    "marionette.port": port,
    // Otherwise the pointer's events do not reach a frame that is in another process.
    "remote.events.async.mouse.enabled": true,
    "network.proxy.type": 1,
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.trr.mode": 5,
    "network.dns.disablePrefetch": true,
    ...{ "network.proxy.http": "127.0.0.1", "network.proxy.http_port": proxy },
    ...{ "network.proxy.ssl": "127.0.0.1", "network.proxy.ssl_port": proxy },
  };
  const lines = Object.entries(preferences).map(
    (pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`,
  );
  fs.writeFileSync(path.join(home, "user.js"), lines.join("\n"));
  const program = process.env.PATH.split(path.delimiter).some((folder) =>
    fs.existsSync(path.join(folder, "firefox-esr")),
  );
  await start(program ? "firefox-esr" : "firefox", [
    "--headless",
    "--marionette",
    "--profile",
    home,
  ]);
  const socket = await eventually(async () => {
    const attempt = net.connect(port, "127.0.0.1");
    return once(attempt, "connect").then(() => attempt);
  });
  t.after(() => socket.destroy());

  const replies = packetsOf(socket);
  await replies.next();
  const send = async (name, args) => {
    const packet = JSON.stringify([0, 1, `WebDriver:${name}`, args]);
    socket.write(`${Buffer.byteLength(packet)}:${packet}`);
    const [, , error, result] = (await replies.next()).value;
    if (error) throw new Error(`${name}: ${error.message}`);
    return result?.value;
  };
  await send("NewSession", {});
  return (name, args = {}) =>
    send(name, name === "SwitchToFrame" && args.id ? { element: Object.values(args.id)[0] } : args);
}

/** Marionette's packets are JSON, each after its length and a colon. */
async function* packetsOf(socket) {
  let held = Buffer.alloc(0);
  for await (const chunk of socket) {
    held = Buffer.concat([held, chunk]);
    for (let colon = held.indexOf(":"); colon > 0; colon = held.indexOf(":")) {
      const end = colon + 1 + Number(held.subarray(0, colon));
      if (held.length < end) break;
      yield JSON.parse(held.subarray(colon + 1, end));
      held = held.subarray(end);
    }
  }
}

/** Unless it `reachesSubdomains` of localhost, it is like Safari on macOS. */
export async function webkit(t, { reachesSubdomains }) {
  const { start, proxy } = await workplace(t);
  const screen = await start("Xvfb", [
    "-displayfd",
    "1",
    "-noreset",
    "-screen",
    "0",
    "1400x1000x24",
  ]);
  const DISPLAY = `:${String(await once(screen.stdout, "data")).trim()}`;
  const [port] = await freePorts(1);
  await start("WebKitWebDriver", [`--port=${port}`], { DISPLAY });
  const request = async (method, route, args) => {
    const body = method === "POST" ? JSON.stringify(args) : undefined;
    const { value } = await (
      await fetch(`http://127.0.0.1:${port}/${route}`, {
        method,
        body,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      })
    ).json();
    if (value?.error) throw new Error(`${route}: ${value.error} ${value.message}`);
    return value;
  };
  await eventually(() => request("GET", "status"));
  const noProxy = reachesSubdomains ? ["127.0.0.1", "localhost"] : ["127.0.0.1"];
  const [httpProxy, sslProxy] = Array(2).fill(`127.0.0.1:${proxy}`);
  const alwaysMatch = { proxy: { proxyType: "manual", httpProxy, sslProxy, noProxy } };
  const { sessionId } = await request("POST", "session", { capabilities: { alwaysMatch } });
  return (name, args = {}) => {
    const [method, route] = ROUTES[name].split(" ");
    return request(method, `session/${sessionId}/${route}`, args);
  };
}

/** A home folder, programs that end with the test, and a proxy that lets nothing out. */
async function workplace(t) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "agentic-html-browser-"));
  const wall = net.createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(wall, "listening");
  const children = [];
  t.after(async () => {
    wall.close();
    for (const child of children
      .toReversed()
      .filter((it) => (it.exitCode ?? it.signalCode) === null)) {
      // Each leads a group, with the processes that it started.
      process.kill(-child.pid, "SIGTERM");
      await once(child, "exit");
    }
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  const start = async (program, args, more = {}) => {
    const env = { PATH: process.env.PATH, HOME: home, ...more };
    const child = spawn(program, args, {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    await once(child, "spawn");
    children.push(child);
    return child;
  };
  return { home, start, proxy: wall.address().port };
}
