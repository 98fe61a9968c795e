// Tells the server what the person is doing, for the agents that call it there.

/** @import { Editor } from "./editor.js" */

/** The server believes in a gesture for four seconds, and in a tab for ninety. */
const GESTURE_BEAT_MS = 1000;
const IDLE_BEAT_MS = 30_000;
/** What a request that outlives its page may carry. */
const MOST_IDS = 2000;

/** @param {Editor} editor */
export function keepReporting(editor) {
  const [tab] = crypto.getRandomValues(new Uint32Array(1));
  let seq = 0;
  /** @type {number | undefined} */
  let timer;
  /** Someone who may only look makes no gesture that an agent should wait for. */
  let onlyLooks = false;
  /** @param {object} [overrides] */
  const report = (overrides) => {
    if (onlyLooks) return;
    const { mode, selection, midGesture } = editor.studio;
    const { frameId, ids } = selection;
    const said = {
      tab,
      seq: ++seq,
      mode,
      midGesture,
      selection: { frameId, ids: ids.slice(0, MOST_IDS) },
    };
    const body = JSON.stringify({ report: { ...said, ...overrides } });
    const url = `${editor.server.base}v1/tools/report_canvas`;
    // One that is lost is made up for by the next.
    fetch(url, { method: "POST", body, keepalive: true }).then(
      ({ status }) => {
        onlyLooks = status === 403;
      },
      () => {},
    );
    clearTimeout(timer);
    if (editor.state.value.connection === "closed") return;
    timer = setTimeout(report, midGesture ? GESTURE_BEAT_MS : IDLE_BEAT_MS);
  };
  editor.state.watch(["mode", "shown", "midGesture", "connection"], () => report());
  // A marquee changes the selection with every frame.
  editor.state.watch(["selection"], ({ midGesture }) => midGesture || report());
  addEventListener("pagehide", () => report({ mode: null, midGesture: false }));
  addEventListener("pageshow", () => report());
}
