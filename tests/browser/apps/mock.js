// A server of our own in place of a dev server, and a client that sends just what it is told to.

import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import WebSocket, { WebSocketServer } from "ws";

/** `answer` handles each request. Every one is kept in `requests`, and each socket in `sockets`. */
export async function startMock(t, answer) {
  const mock = { requests: [], sockets: [] };
  const server = http.createServer(async (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: await text(request) };
    mock.requests.push(seen);
    answer(seen, response);
  });
  new WebSocketServer({ server }).on("connection", (socket, { headers }) => {
    mock.sockets.push(Object.assign(withMessages(socket), { headers }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    for (const socket of mock.sockets) socket.terminate();
    server.close().closeAllConnections();
  });
  mock.host = `127.0.0.1:${server.address().port}`;
  mock.origin = `http://${mock.host}`;
  return mock;
}

function withMessages(socket) {
  socket.messages = [];
  return socket.on("message", (data) => socket.messages.push(String(data)));
}

/** The preview's origin, as whoever follows a link to the review has it. */
export class Preview {
  static async enter(link) {
    const entry = await fetch(link, { redirect: "manual" });
    const [cookie] = entry.headers.getSetCookie()[0].split(";");
    const reply = await fetch(new URL("v1/tools/get_viewer", link), {
      method: "POST",
      headers: { cookie, "content-type": "application/json" },
      body: "{}",
    });
    return new Preview(new URL((await reply.json()).data.frame_root));
  }

  constructor(root) {
    this.root = root;
    this.origin = root.origin;
  }

  /** Resolves with the headers. `path` is sent as it is. */
  async open(path, { method, headers, body } = {}) {
    const { host, port } = this.root;
    const options = { host: "127.0.0.1", port, path, method, agent: false };
    const request = http.request({ ...options, headers: { host, accept: "*/*", ...headers } });
    return (await once(request.end(body), "response"))[0];
  }

  async ask(path, options) {
    const response = await this.open(path, options);
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }

  page(path, headers) {
    return this.ask(path, { headers: { accept: "text/html", ...headers } });
  }

  async socket(path, protocol, origin = this.origin) {
    const { host, port } = this.root;
    const options = { headers: { host, origin } };
    const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`, protocol, options);
    await once(withMessages(socket), "open");
    return socket;
  }
}
