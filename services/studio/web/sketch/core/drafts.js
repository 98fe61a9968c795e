// Typed words, from their first letter until the server has them. The browser keeps them meanwhile,
// so they outlast an agent's lock, a server that is down, a reload, and the item that they were for.

import { ApiError, hasCode, newKey } from "../../core/api.js";
import { around } from "./geometry.js";
import { frameIdOf, isNew, NOTE_BOX, ownBox, updating } from "./items.js";

/** @import { ErrorCode } from "../../core/types.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Draft, Item, Operation, WordsField } from "./types.js" */

const SAVED = "unsent words";
const RETRY_MS = 3000;
/** @type {ErrorCode[]} */
const PASSING = ["BRANCH_RELEASING", "OFFLINE", "UNAVAILABLE", "RATE_LIMITED"];
/** Of a canvas text, with room to spare for its usual letters. */
const TEXT = { width: 360, lineHeight: 32, lineLength: 28, mostLines: 200, gap: 48 };

export class Drafts {
  #editor;
  #tab = newKey();
  /** @type {Set<Draft>} Those that are being typed too. */
  #kept = new Set();
  /** @type {Map<Draft, { isUnderWay: boolean, error?: unknown, hide: () => void }>} */
  #unsent = new Map();
  /** @type {number | undefined} */
  #timer;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  /** Sends what other tabs have left, each once it has gone. A tab holds its lock while it lives. */
  start() {
    /** @type {(tab: string, work: () => unknown) => unknown} */
    const locked = (tab, work) => (navigator.locks ? navigator.locks.request(tab, work) : work());
    locked(this.#tab, () => new Promise(() => {}));
    for (const tab of Object.keys(this.#saved())) {
      locked(tab, () => {
        for (const draft of this.#saved()[tab] ?? []) this.send(draft);
        this.#save(tab, []);
      });
    }
    this.#editor.state.watch(["connection"], () => this.retry());
  }

  /**
   * @param {Item} item
   * @param {WordsField} field
   * @returns {Draft}
   */
  begin(item, field) {
    const words = item[field] ?? "";
    return { item, field, words, seen: [words] };
  }

  /**
   * @param {Draft} draft
   * @param {string} words
   */
  keep(draft, words) {
    draft.words = words;
    this.#kept.add(draft);
    this.#save();
  }

  /** @param {Draft} draft */
  discard(draft) {
    this.#unsent.get(draft)?.hide();
    this.#kept.delete(draft);
    if (this.#unsent.delete(draft)) this.#publish();
    this.#save();
  }

  /**
   * Makes the words one undo step, now or as soon as that can be done.
   * @param {Draft} draft
   * @returns {Promise<string[]>} The id of what was added, if the first try did that.
   */
  async send(draft) {
    const { item, field, words, seen } = draft;
    const isBlank = !words.trim();
    if (words === seen[0] || (isBlank && (field === "name" || !this.#editor.get(item.id)))) {
      if (words !== seen[0] && field === "name")
        this.#editor.tell({ text: "A frame needs a name, so it keeps the one that it had." });
      this.discard(draft);
      return [];
    }
    for (const older of this.#unsent.keys()) {
      if (isNew(item) || older.item.id !== item.id || older.field !== field) continue;
      seen.push(...older.seen);
      this.discard(older);
    }
    this.#kept.add(draft);
    this.#save();
    const hide = this.#editor.server.showAhead(new Map([[item.id, { [field]: words }]]));
    const isOffline = this.#editor.state.value.connection === "offline";
    const error = isOffline ? new ApiError({ code: "OFFLINE", message: "Not sent" }) : undefined;
    this.#unsent.set(draft, { isUnderWay: false, error, hide });
    this.#publish();
    return isOffline ? [] : this.#deliver(draft);
  }

  /** Tries again those whose obstacle may have passed. */
  retry() {
    if (this.#editor.state.value.connection !== "live") return;
    for (const [draft, { isUnderWay, error }] of this.#unsent) {
      if (!isUnderWay && hasCode(error, ...PASSING)) this.#deliver(draft);
    }
  }

  /**
   * @param {Draft} draft
   * @returns {Promise<string[]>}
   */
  async #deliver(draft) {
    const [editor, status] = [this.#editor, this.#unsent.get(draft)];
    if (!status) return [];
    const replaced = editor.server.confirmed(draft.item.id)?.[draft.field];
    const operations = [operationFor(editor, draft)];
    // Where no answer came, only the very same call is safe.
    draft.call ??= { operations, idempotency_key: newKey() };
    const { call } = draft;
    this.#save();
    status.isUnderWay = true;
    try {
      const { results, version_id } = await editor.draw(call);
      const ids = results.flatMap(({ id }) => id ?? []);
      this.discard(draft);
      if (ids.length > 0 && !isNew(draft.item)) {
        const text = "What you were typing on has been deleted. Your words are kept on the sketch.";
        editor.tell({ text, actions: [["Show them", () => editor.show(ids)]] });
      } else if (replaced && ![draft.words, ...draft.seen].includes(replaced)) {
        const text = `Your words replaced “${replaced.slice(0, 80)}”, which was written meanwhile.`;
        editor.tell({ text, actions: [["Undo", () => editor.stepBack("undo", { version_id })]] });
      }
      return ids;
    } catch (error) {
      if (hasCode(error, "INVALID_PARAMS", "BRANCH_RELEASING")) draft.call = undefined;
      const isOutdated =
        JSON.stringify([operationFor(editor, draft)]) !== JSON.stringify(call.operations);
      if (hasCode(error, "INVALID_PARAMS") && isOutdated) return this.#deliver(draft);
      Object.assign(status, { isUnderWay: false, error });
      this.#publish();
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.retry(), RETRY_MS);
      return [];
    }
  }

  #publish() {
    const unsent = [...this.#unsent].map(([draft, { error }]) => ({ draft, error }));
    this.#editor.state.update({ unsent });
  }

  #saved() {
    return /** @type {Record<string, Draft[]>} */ (this.#editor.saved.get(SAVED) ?? {});
  }

  #save(tab = this.#tab, drafts = [...this.#kept]) {
    const all = Object.entries({ ...this.#saved(), [tab]: drafts }).filter(([, it]) => it.length);
    this.#editor.saved.set(SAVED, all.length > 0 ? Object.fromEntries(all) : null);
  }
}

/**
 * Words whose item is gone become a note where it was, or else a text above the frames.
 * @param {Editor} editor
 * @param {Draft} draft
 * @returns {Operation}
 */
function operationFor({ get, frames }, { item, field, words }) {
  const [now, block, frame] = [get(item.id), get(item.elementId), get(frameIdOf(item))];
  if (now) return updating(now, { [field]: words });
  if (block) {
    const { id: elementId, frameId } = block;
    return { type: "addNote", frameId, elementId, bounds: ownBox(block), note: words };
  }
  if (frame) {
    const bounds = item.toFrameId ? NOTE_BOX : ownBox(item);
    return { type: "addNote", frameId: frame.id, bounds, note: words };
  }
  const text = { type: "addCanvasItem", kind: "text", text: words };
  if (item.kind === "text") return { ...text, ...ownBox(item) };
  const lines = words.split("\n").map((line) => Math.ceil(line.length / TEXT.lineLength) || 1);
  const count = lines.reduce((sum, more) => sum + more);
  const height = TEXT.lineHeight * Math.min(count, TEXT.mostLines);
  const { x, y } = around((frames.length > 0 ? frames : [item]).map(ownBox));
  return { ...text, x, y: y - height - TEXT.gap, width: TEXT.width, height };
}
