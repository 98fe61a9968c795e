import { hasCode } from "../core/api.js";

/** @import { Api } from "../core/api.js" */
/** @import { AppReview } from "./review.js" */
/** @import { Capture } from "./captures.js" */
/** @import { Arguments, Command } from "../core/commands.js" */
/** @import { Review } from "../core/review.js" */

/** @typedef {Pick<Arguments<"save_draft">["annotation"], "path" | "anchor_element" | "more_anchors" | "hit_elements">} Anchored */

/**
 * Calls commands as `Api` does, but first names the capture that each anchor points into.
 * @param {Review} review
 * @param {AppReview} app
 * @returns {Api["call"]}
 */
export function callsWithCaptures({ api, state }, app) {
  /**
   * @template {Anchored} Note
   * @param {Note} note
   * @param {boolean} isRetry
   * @returns {Promise<[Note, Capture]>}
   */
  async function withCapture(note, isRetry) {
    const [path, nodes] = [note.path ?? state.value.path ?? "/", nodesIn(note)];
    const known = isRetry ? undefined : await app.captures.of(path, nodes);
    const capture = known ?? (await app.captures.take(path, nodes));
    const anchored = {
      ...note,
      anchor_element: { ...note.anchor_element, capture_id: capture.capture_id },
    };
    // What lay under a drawing may have been replaced since, and is only a hint.
    return [!known && note.hit_elements ? { ...anchored, hit_elements: [] } : anchored, capture];
  }

  /** @type {(name: Command, args: any, isRetry: boolean) => Promise<unknown>} */
  async function call(name, args, isRetry) {
    switch (name) {
      case "submit_annotations": {
        /** @type {Anchored[]} */
        const notes = args.annotations;
        const all = await Promise.all(notes.map((note) => withCapture(note, isRetry)));
        const [annotations, version_id] = [all.map(([note]) => note), all[0]?.[1].version_id];
        const reply = await api.call(name, { ...args, annotations, version_id });
        for (const [index, { annotation_id }] of reply.receipts.entries()) {
          app.handOver(annotation_id, nodesIn(notes[index] ?? {}));
        }
        return reply;
      }
      case "expect_note": {
        const [annotation, { version_id }] = await withCapture(args.annotation, isRetry);
        return api.call(name, { ...args, annotation, version_id });
      }
      case "fix_wording":
        await app.beforeRewording();
        return api.call(name, (await withCapture(args, isRetry))[0]);
      case "reanchor_annotation":
        return api.call(name, (await withCapture(args, isRetry))[0]);
      default:
        return api.call(name, args);
    }
  }

  /** @type {(name: Command, args: any) => Promise<any>} */
  return (name, args) => {
    return call(name, args, false).catch((error) => {
      // The server keeps a capture only for a time, unless a note holds it.
      const isGone = hasCode(error, "INVALID_PARAMS") && error.message.includes("capture_id");
      if (!isGone || name === "expect_note") throw error;
      return call(name, args, true);
    });
  };
}

/** @param {Anchored} note */
function nodesIn({ anchor_element: main, more_anchors: more }) {
  return [main, ...(more ?? [])].flatMap((anchor) => anchor?.node ?? []);
}
