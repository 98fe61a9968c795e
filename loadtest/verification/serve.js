import { Server } from "../../tests/browser/support/server.js";

/** Runs `work` against a server of its own, which may load nothing from the network. */
export async function withServer(work) {
  const endings = [];
  // A slow machine is no wrong verdict.
  const options = { renders: true, flags: ["--render-timeout-s", "120"] };
  try {
    return await work(await Server.start({ after: (ending) => endings.push(ending) }, options));
  } finally {
    for (const ending of endings) await ending();
  }
}
