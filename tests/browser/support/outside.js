// What a hosted server sends to: a webhook's receiver, and a real Mailpit. Both are on loopback.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import os from "node:os";
import path from "node:path";
import { eventually } from "./eventually.js";
import { freePorts, REPO } from "./server.js";

/** The files of a certificate for `localhost` and 127.0.0.1, which is its own authority. */
export function makeCertificate(t) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "certificate-"));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => path.join(folder, name));
  const words = `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost
    -addext subjectAltName=DNS:localhost,IP:127.0.0.1 -addext basicConstraints=CA:FALSE`;
  execFileSync("openssl", [...words.split(/\s+/), "-out", cert, "-keyout", key], { stdio: "pipe" });
  return { cert, key };
}

/** Keeps each request, and gives it to `answer`, which may be replaced. */
export async function startReceiver(t, answer = (response) => response.end(), tls = undefined) {
  const receiver = { requests: [], connections: 0, answer };
  const server = tls
    ? https.createServer({ cert: fs.readFileSync(tls.cert), key: fs.readFileSync(tls.key) })
    : http.createServer();
  server.on("request", async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const received = { url: request.url, headers: request.headers, body };
    receiver.requests.push(received);
    receiver.answer(response, received);
  });
  server.on("connection", () => receiver.connections++).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const { port } = server.address();
  /** Waits for the request with this number, from 1. */
  const request = (number) =>
    eventually(() => receiver.requests[number - 1] ?? assert.fail(`no request ${number}`));
  const url = `${tls ? "https://localhost" : "http://127.0.0.1"}:${port}/hook`;
  return Object.assign(receiver, { port, url, request });
}

/** It takes mail only after STARTTLS, and with a password. */
export async function startMailpit(t) {
  const { cert, key } = makeCertificate(t);
  const [smtp, web] = await freePorts(2);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "mailpit-"));
  const own = path.join(REPO, "tests/.tools/mailpit/bin/mailpit");
  const mailpit = spawn(
    fs.existsSync(own) ? own : "mailpit",
    [
      ...["--smtp", `127.0.0.1:${smtp}`, "--listen", `127.0.0.1:${web}`, "--enable-chaos"],
      ...["--database", path.join(folder, "mail.db"), "--quiet"],
      ...["--disable-version-check", "--smtp-disable-rdns"],
      ...["--smtp-tls-cert", cert, "--smtp-tls-key", key, "--smtp-require-starttls"],
    ],
    {
      env: { ...process.env, MP_SMTP_AUTH: "reviews:p@ss" },
      stdio: ["ignore", "ignore", "inherit"],
    },
  );
  await once(mailpit, "spawn");
  t.after(async () => {
    if (mailpit.kill("SIGKILL")) await once(mailpit, "exit");
    fs.rmSync(folder, { recursive: true, force: true });
  });
  const api = async (route, request) =>
    (await fetch(`http://127.0.0.1:${web}/api/v1/${route}`, request)).json();
  await eventually(() => api("messages"));

  const taken = new Set();
  const unread = async (address) =>
    (await api("messages")).messages.filter(
      ({ ID, To }) => !taken.has(ID) && To[0].Address === address,
    );
  return {
    /** The variables that make a node send through it. */
    env: {
      SSL_CERT_FILE: cert,
      AGENTIC_HTML_SMTP_URL: `smtp://reviews:p%40ss@127.0.0.1:${smtp}?tls=required`,
      AGENTIC_HTML_MAIL_FROM: "Reviews <reviews@example.com>",
    },
    unread,
    /** Waits for the oldest mail to an address that has not been taken yet. */
    async take(address) {
      const { ID } = await eventually(
        async () => (await unread(address)).at(-1) ?? assert.fail(`no mail to ${address}`),
      );
      taken.add(ID);
      const [mail, headers] = [await api(`message/${ID}`), await api(`message/${ID}/headers`)];
      const text = mail.Text.replaceAll("\r\n", "\n");
      return { subject: mail.Subject, text, headers, links: text.match(/^http\S+/gm) };
    },
    /** Makes it refuse every sender for now, or take them again. */
    setBusy(isBusy) {
      const Sender = { ErrorCode: 451, Probability: isBusy ? 100 : 0 };
      return api("chaos", { method: "PUT", body: JSON.stringify({ Sender }) });
    },
  };
}

/** Calls commands with one key. A refusal is thrown, with its `code`. */
export function client(origin, key) {
  return async (name, args = {}) => {
    const headers = { authorization: `Bearer ${key}` };
    const request = { method: "POST", headers, body: JSON.stringify(args) };
    const { data, error } = await (await fetch(`${origin}/v1/tools/${name}`, request)).json();
    if (error) throw Object.assign(new Error(`${name}: ${error.message}`), error);
    return data;
  };
}
