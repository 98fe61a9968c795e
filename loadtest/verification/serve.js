import { Server } from "../../tests/browser/support/server.js";

/** Runs `work` against a server of its own, which may load nothing from the network. */
export async function withServer(work) {
  const endings = [];
  try {
    return await work(
      await Server.start({ after: (ending) => endings.push(ending) }, { renders: true }),
    );
  } finally {
    for (const ending of endings) await ending();
  }
}
