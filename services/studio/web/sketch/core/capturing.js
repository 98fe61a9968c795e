// A capture runs beside the person's edits, and so stays out of their queue.

import { ApiError, newKey } from "../../core/api.js";

/** @import { Editor } from "./editor.js" */

/** @typedef {{ url: string, frame_id?: string, width?: number, trace: boolean }} CaptureOf */

const ASK_AGAIN_MS = 400;

/**
 * Resolves with the id of its frame, or with nothing if it was cancelled in time.
 * @param {Editor} editor
 * @param {CaptureOf} of
 * @param {AbortSignal} signal
 */
export async function capture({ server, saved }, of, signal) {
  await server.settled();
  if (signal.aborted) return undefined;
  const key = newKey();
  /** @type {number | undefined} */
  let timer;
  // The first request to stop may overtake the capture itself.
  const stop = () => {
    timer = setTimeout(stop, ASK_AGAIN_MS);
    server.call("cancel_capture", { key }).catch(() => {});
  };
  signal.addEventListener("abort", stop);
  try {
    const args = { ...of, idempotency_key: key, include_description: false };
    const { ok, error = "", results } = await server.call("capture_page", args);
    if (!ok) throw new ApiError({ code: "INVALID_PARAMS", message: error });
    await server.catchUp();
    saved.set("has drawn", true);
    return results[0]?.id;
  } catch (error) {
    if (!signal.aborted) throw error;
    return undefined;
  } finally {
    signal.removeEventListener("abort", stop);
    clearTimeout(timer);
  }
}
