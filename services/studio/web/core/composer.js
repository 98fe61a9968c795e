import { hasCode } from "./api.js";
import { sendable } from "./drafts.js";
import { draftPointers, pointersOf } from "./notes.js";
import { counted } from "./words.js";

/** @import { Area, Pick, Spot, Target } from "../page/messages.js" */
/** @import { Arguments } from "./commands.js" */
/** @import { Sendable } from "./drafts.js" */
/** @import { Review } from "./review.js" */
/** @import { Annotated, Draft, ErrorCode, Message, Picture } from "./types.js" */

const MAX_TARGETS = 50;
const MAX_STROKES = 10;
const MAX_HITS = 40;
const SHOWN_CHARS = 40;
const NOWHERE = { x: 0, y: 0, width: 0, height: 0 };

/**
 * A wording fix that meets one of these is left to the agent.
 * @type {ErrorCode[]}
 */
const NEEDS_THE_AGENT = [
  "BRANCH_RELEASING",
  "BASE_VERSION_STALE",
  "INVALID_PARAMS",
  "PATCH_ALL_FAILED",
  "PATCH_GATE_FAILED",
];

/** The note being written: what it is about, and sending it. */
export class Composer {
  #review;
  #state;

  /** @param {Review} review */
  constructor(review) {
    this.#review = review;
    this.#state = review.state;
    this.#state.watch(["head", "draft"], () => review.app || this.#follow());
  }

  /** A running app's anchors point into captures, which it names as they are sent. */
  get #api() {
    return this.#review.app ?? this.#review.api;
  }

  /**
   * @param {Pick} pick
   * @param {string} version The one that the frame shows.
   * @param {string} fragment
   */
  pick({ intent, target, area, path = this.#state.value.path ?? "" }, version, fragment) {
    const { mode, repinning } = this.#state.value;
    // A page in a frame has its own numbers, so a note cannot reach over both.
    const draft = this.#state.value.draft?.path === path ? this.#state.value.draft : null;
    if (!path) return;
    if (repinning) return this.#repin(repinning, target, version, path);
    const retyping = intent === "edit" && target.wording !== null;
    const fresh = {
      path,
      version,
      targets: [target],
      area,
      viewport: this.#review.viewport,
      fragment,
      retyping,
    };
    if (intent === "add" && draft && !draft.area) {
      const held = this.#targetsIn(version);
      const others = held.filter(({ node }) => node !== target.node);
      const targets =
        others.length < held.length ? others : [...held, target].slice(0, MAX_TARGETS);
      this.#set(targets.length > 0 ? { ...fresh, targets } : null);
    } else if (mode === "draw" && area && draft?.area?.ink.length && draft.version === version) {
      // An arrow or a cross takes more than one stroke. The page may have scrolled between them.
      this.#set({ ...draft, area: joined(draft.area, area) });
    } else {
      this.#set(fresh);
      if (!area && !retyping) this.#expect();
    }
  }

  /** The agent gets the element's styles only if they are ready, so they are begun now. */
  #expect() {
    const { draft } = this.#state.value;
    if (!draft) return;
    const annotation = noteOf(draft, "…");
    this.#api.call("expect_note", { version_id: draft.version, annotation }).catch(() => {});
  }

  aboutPage() {
    const { head } = this.#state.value;
    if (head) this.#start(head, []);
  }

  /**
   * Starts a note on an element that the server named. It may be one that cannot be seen.
   * @param {string} version
   * @param {Annotated} part
   * @param {string} suggestion
   */
  aboutPart(version, { node, tag }, suggestion) {
    const unseen = {
      text: "",
      scriptMade: false,
      rendered: null,
      quote: null,
      wording: null,
      below: null,
    };
    this.#start(version, [{ ...unseen, node, tag, rect: NOWHERE, above: [] }], suggestion);
  }

  /** @param {boolean} retyping */
  setRetyping(retyping) {
    const { draft } = this.#state.value;
    if (draft && (!retyping || canRetype(draft))) this.#set({ ...draft, retyping });
  }

  close() {
    this.#set(null);
  }

  /**
   * Rejects if the note may not have arrived. Calling again with the same key is then safe.
   * @param {string} comment
   * @param {string} key
   */
  async send(comment, key) {
    const { draft, pictures } = this.#state.value;
    if (!draft) return;
    const text = await this.#submit(draft, comment, pictures, key);
    this.#state.update({
      pictures: this.#state.value.pictures.filter((p) => !pictures.includes(p)),
    });
    this.#finish(draft, { text });
  }

  /** Sends the unsent notes of every page. Those that were begun on one version arrive as one. */
  async sendAll() {
    const { draft, pictures, parked } = this.#state.value;
    const message = /** @type {Message | null} */ (this.#review.saved.get("comment"));
    const all = sendable([...parked, { draft, message, pictures }]);
    for (const [version, batch] of Map.groupBy(all, (each) => each.draft.version)) {
      const notes = batch.map((it) => noteOf(it.draft, it.message.text.trim(), it.pictures));
      const key =
        batch.length > 1 ? `${batch.length} ${batch.at(-1)?.message.key}` : batch[0]?.message.key;
      try {
        await this.#call(version, notes, key);
        this.#forget(batch);
      } catch (error) {
        if (!hasCode(error, "ANCHOR_QUOTE_MISMATCH")) throw error;
        for (const it of batch) {
          await this.#submit(it.draft, it.message.text.trim(), it.pictures, it.message.key);
          this.#forget([it]);
        }
      }
    }
    this.#state.update({ receipt: { text: `Sent ${counted(all.length, "note")}.` } });
  }

  /** @param {Sendable[]} sent */
  #forget(sent) {
    const { draft, parked } = this.#state.value;
    /** @param {Draft | null} asked */
    const isSent = (asked) => sent.some((each) => each.draft === asked);
    if (isSent(draft)) this.#review.saved.set("comment", null);
    const cleared = isSent(draft) && { draft: null, draftMoved: null, pictures: [] };
    this.#state.update({ parked: parked.filter((each) => !isSent(each.draft)), ...cleared });
  }

  /**
   * Makes a version with the new words, or else a note that asks for them. Rejects as `send` does.
   * @param {string} words
   * @param {string} key
   */
  async fixWording(words, key) {
    const { draft } = this.#state.value;
    const target = draft?.targets[0];
    if (!draft || !target) return;
    const texts = { old_text: target.wording, new_text: words };
    /** @type {(version_id: string, node: number | null) => Promise<[string, string]>} */
    const fix = async (version_id, node) => {
      const anchor_element = { node: node ?? undefined };
      const args = {
        version_id,
        path: draft.path,
        anchor_element,
        ...texts,
        idempotency_key: `${key} ${version_id}`,
      };
      return [version_id, (await this.#api.call("fix_wording", args)).new_version_id];
    };
    try {
      // Its own version comes first, so that a retry repeats the call that may have worked.
      const [before, after] = await fix(draft.version, target.node).catch((error) => {
        const { head } = this.#state.value;
        const [moved] = draftPointers(this.#state.value, head);
        if (hasCode(error, "BASE_VERSION_STALE") && head && moved) return fix(head, moved.node);
        throw error;
      });
      await this.#review.sync.refresh();
      const undo = () => this.#review.act("checkout_version", { version_id: before });
      const isLatest = this.#state.value.head === after;
      this.#finish(draft, { text: "The wording is changed.", undo: isLatest ? undo : undefined });
    } catch (error) {
      if (!hasCode(error, ...NEEDS_THE_AGENT)) throw error;
      const whole = { ...draft, targets: [{ ...target, quote: null }] };
      await this.#submit(whole, `Change the wording to: “${words}”`, [], key);
      const why =
        error.code === "BRANCH_RELEASING" ? "The agent is working" : "That needs the agent";
      this.#finish(draft, { text: `${why}, so your wording was sent as a note.` });
    }
  }

  /**
   * @param {string} version
   * @param {Target[]} targets
   * @param {string} [suggestion]
   */
  #start(version, targets, suggestion) {
    const [{ mode, path }, { viewport }] = [this.#state.value, this.#review];
    if (!path) return;
    this.#review.setMode(mode === "use" ? "comment" : mode);
    const about = { path, version, targets, area: null, viewport, fragment: "" };
    this.#set({ ...about, retyping: false, suggestion });
  }

  /** @param {Draft | null} draft */
  #set(draft) {
    const { draft: before, draftMoved: moved } = this.#state.value;
    const draftMoved = draft?.targets === before?.targets ? moved : null;
    this.#state.update({ draft, draftMoved, selectedNote: null, receipt: null });
  }

  /**
   * @param {Draft} draft
   * @param {import("./types.js").Receipt} receipt
   */
  #finish(draft, receipt) {
    // They may have pointed at the next thing already.
    if (this.#state.value.draft === draft) this.close();
    const { parked } = this.#state.value;
    const others = parked.filter((each) => each.draft !== draft);
    this.#state.update({ receipt, parked: others.length < parked.length ? others : parked });
  }

  /**
   * @param {Draft} draft
   * @param {string} comment
   * @param {Picture[]} pictures
   * @param {string} key
   * @returns {Promise<string>} The server's receipt, in words.
   */
  async #submit(draft, comment, pictures, key) {
    /** @type {(draft: Draft, comment: string) => ReturnType<typeof this.#call>} */
    const submit = (draft, comment) =>
      this.#call(draft.version, [noteOf(draft, comment, pictures)], key);
    const { receipts, held } = await submit(draft, comment).catch((error) => {
      if (!hasCode(error, "ANCHOR_QUOTE_MISMATCH")) throw error;
      // A script wrote these words, so the source has nothing to quote.
      const targets = draft.targets.map((target) => ({ ...target, quote: null, scriptMade: true }));
      // The page chose them, so no more of them goes in the note than the box showed.
      const words = [...(draft.targets[0]?.quote?.exact ?? "")].slice(0, SHOWN_CHARS).join("");
      return submit({ ...draft, targets }, `“${words}”\n${comment}`);
    });
    await this.#review.sync.refresh();
    const { notes, presence } = this.#state.value;
    const number = notes.findIndex(({ id }) => id === receipts[0]?.annotation_id) + 1;
    const sent = number > 0 ? `Note ${number} was sent` : "Your note was sent";
    if (held) return `${sent}. The agent gets it next.`;
    return presence?.agent === "away" ? `${sent}. It will wait for an agent.` : `${sent}.`;
  }

  /**
   * @param {string} version_id
   * @param {Arguments<"save_draft">["annotation"][]} annotations
   * @param {string | undefined} idempotency_key
   */
  #call(version_id, annotations, idempotency_key) {
    return this.#api.call("submit_annotations", { version_id, annotations, idempotency_key });
  }

  /**
   * @param {string} annotation_id
   * @param {Target} target
   * @param {string} version_id
   * @param {string} path
   */
  #repin(annotation_id, target, version_id, path) {
    const { notes } = this.#state.value;
    // Its page is still on its way.
    if (notes.find(({ id }) => id === annotation_id)?.path !== path) return;
    this.#state.update({ repinning: null, selectedNote: annotation_id });
    const anchor_element = anchorOf(target);
    const args = { annotation_id, anchor_element, version_id };
    this.#review.attempt(() => this.#api.call("reanchor_annotation", args));
  }

  /**
   * The draft's targets that a version still has, numbered as it numbers them.
   * @param {string} version
   */
  #targetsIn(version) {
    const targets = this.#state.value.draft?.targets ?? [];
    return draftPointers(this.#state.value, version).flatMap((pointer, index) =>
      pointer && targets[index] ? [{ ...targets[index], node: pointer.node, quote: null }] : [],
    );
  }

  /**
   * Finds the draft's elements in a newer version. Only the server can, and it does so for the
   * drafts that it holds. Sending does not depend on this: it names the draft's own version.
   */
  async #follow() {
    const { draft, draftMoved, head } = this.#state.value;
    if (!draft?.targets.length || !head || [draft.version, draftMoved?.version].includes(head))
      return;
    try {
      const args = { version_id: draft.version, annotation: noteOf(draft, "…") };
      const { draft_id } = await this.#api.call("save_draft", args);
      const { version_id: version, drafts } = await this.#api.call("list_drafts", {});
      const moved = drafts.find(({ id }) => id === draft_id);
      const now = this.#state.value;
      if (moved && now.draft?.targets === draft.targets && now.head === version) {
        this.#state.update({ draftMoved: { version, pointers: pointersOf(moved) } });
      }
      await this.#api.call("delete_draft", { draft_id });
    } catch (error) {
      console.warn("The draft was not followed to the new version", error);
    }
  }
}

/** @param {Draft} draft */
export function canRetype({ targets }) {
  return targets.length === 1 && targets[0]?.wording !== null;
}

/** @param {Spot & { quote?: Target["quote"] }} spot */
function anchorOf({ node, rect, quote }) {
  const boundingRect = rect.width > 0 || rect.height > 0 ? rect : undefined;
  return { node: node ?? undefined, boundingRect, quote: quote ?? undefined };
}

/**
 * @param {Draft} draft
 * @param {string} comment
 * @param {Picture[]} [pictures]
 */
function noteOf({ path, targets, area, viewport, fragment }, comment, pictures = []) {
  // Words that can be retyped are reported in case a script wrote them, which is checked for the first only.
  const drawn = targets.find(({ rendered, wording }) => rendered && wording === null);
  const seen = (drawn ?? targets[0])?.rendered;
  const [anchor_element, ...more_anchors] = targets.map(anchorOf);
  return {
    path,
    comment,
    anchor_element,
    more_anchors,
    script_made: targets.some(({ scriptMade }) => scriptMade),
    rendered: seen ? { ...seen, point: seen.point ?? undefined } : undefined,
    region: area?.region,
    ink: area?.ink.map((points) => ({ points })),
    hit_elements: area?.hits.map(anchorOf),
    viewport,
    fragment: fragment || undefined,
    attachments: pictures.map(({ name, dataUrl }) => ({
      name,
      content_base64: dataUrl.slice(dataUrl.indexOf(",") + 1),
    })),
  };
}

/**
 * @param {Area} a
 * @param {Area} b
 * @returns {Area}
 */
function joined(a, b) {
  if (a.ink.length >= MAX_STROKES) return a;
  const [x, y] = [Math.min(a.region.x, b.region.x), Math.min(a.region.y, b.region.y)];
  const width = Math.max(...[a, b].map(({ region }) => region.x + region.width)) - x;
  const height = Math.max(...[a, b].map(({ region }) => region.y + region.height)) - y;
  const size = (/** @type {Spot} */ { rect }) => rect.width * rect.height;
  const added = b.hits.filter(({ node }) => a.hits.every((hit) => hit.node !== node));
  const hits = [...a.hits, ...added].sort((p, q) => size(p) - size(q)).slice(0, MAX_HITS);
  return { region: { x, y, width, height }, ink: [...a.ink, ...b.ink], hits };
}
