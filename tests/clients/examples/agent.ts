// The whole loop over gRPC: agent.ts HOST:PORT PROTO_FOLDER, with AGENTIC_HTML_API_KEY if the server
// is hosted. It makes each element that a reviewer points at say what their note says.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

type Opened = { sessionId: string; versionId: string; url: string };
type Note = { id: string; comment: string; anchorElement: { selector: string } };
type Waited = { finished: boolean; versionId: string; annotations: Note[] };

const [address, protos] = process.argv.slice(2);
const loaded = loadSync("agentic_html/v1/service.proto", { includeDirs: [protos], defaults: true });
const service = loaded["agentic_html.v1.AgenticHtmlService"] as grpc.ServiceDefinition;
const Client = grpc.makeClientConstructor(service, "AgenticHtmlService");
const client = new Client(address, grpc.credentials.createInsecure());
const metadata = new grpc.Metadata();
const key = process.env.AGENTIC_HTML_API_KEY;
if (key) metadata.set("authorization", `Bearer ${key}`);

/** Tries again while the server is away. The key makes a repeated change happen once. */
async function call<Reply>(rpc: string, request: object): Promise<Reply> {
  const keyed = { ...request, idempotencyKey: randomUUID() };
  for (let pause = 200; ; pause *= 2) {
    try {
      const options = { deadline: Date.now() + 60_000 };
      return await promisify(client[rpc]).call(client, keyed, metadata, options);
    } catch (error) {
      if ((error as grpc.ServiceError).code !== grpc.status.UNAVAILABLE || pause > 15_000)
        throw error;
      await sleep(pause);
    }
  }
}

const { sessionId, versionId, url } = await call<Opened>("PreviewHtml", { html: "<h1>Hello</h1>" });
console.log(versionId, url);
for (;;) {
  const waited = await call<Waited>("WaitForSubmission", { sessionId });
  if (waited.finished) break;
  const [note] = waited.annotations;
  if (!note) continue;
  const { runId } = await call<{ runId: string }>("StartRun", { baseVersionId: waited.versionId });
  const patch = {
    selector: note.anchorElement.selector,
    action: "ACTION_SET_TEXT",
    content: note.comment,
    annotationId: note.id,
  };
  await call("ApplyPatch", { versionId: waited.versionId, patches: [patch] });
  await call("ResolveAnnotation", { annotationId: note.id });
  await call("FinishRun", { runId, status: "RUN_OUTCOME_COMMITTED" });
}
client.close();
