import { markKey } from "../core/notes.js";
import { Store } from "../core/store.js";
import { counted, Problem } from "../core/words.js";
import { Captures, keepLast } from "./captures.js";
import { callsWithCaptures } from "./commands.js";
import { addressOf, elementsOf } from "./notes.js";

/** @import { Print } from "../page/app-messages.js" */
/** @import { Frame, FrameEvent } from "../page/frame.js" */
/** @import { Pick } from "../page/messages.js" */
/** @import { Reply } from "../core/commands.js" */
/** @import { Review } from "../core/review.js" */
/** @import { Draft } from "../core/types.js" */

/** @typedef {Reply<"trace_element">} Trace */

/**
 * @typedef {object} AppState
 * @property {boolean} isUp The dev server answers.
 * @property {string | null} route The one in view, with its fragment if a router reads that.
 * @property {Trace | null} trace Of the draft's element, once it is known.
 * @property {string | null} missing The selected note, if the app does not show its element.
 * @property {{ head: string | null, noteIds: string[] }} pictured The latest capture after an edit, and the notes that it shows.
 */

const MAX_PRINTS = 300;
/** A page that never stops changing is not captured for ever. */
const CAPTURES_PER_EDIT = 4;
const CAPTURED_WITHIN_MS = 6000;

/** What a review of a running app has besides. */
export class AppReview {
  state = new Store(
    /** @type {AppState} */ ({
      isUp: true,
      route: null,
      trace: null,
      missing: null,
      pictured: { head: null, noteIds: [] },
    }),
  );
  /** Resolves once the page was captured after the latest edit, or was not going to be. */
  afterEdit = Promise.resolve();
  #review;
  /** @type {Frame | null} */
  #frame = null;
  /** @type {Map<number, Print>} */
  #prints;
  /**
   * The numbers that a note's elements had while it was a draft, by its id.
   * @type {Map<string, number[]>}
   */
  #handedOver = new Map();
  #tracing = Promise.resolve();
  #capturesLeft = 0;
  #onCaptured = () => {};

  /** @param {Review} review */
  constructor(review) {
    const { state, saved } = review;
    this.#review = review;
    this.#prints = new Map(/** @type {[number, Print][] | null} */ (saved.get("prints")));
    this.captures = new Captures(review);
    this.call = callsWithCaptures(review, this);

    let [seenHead, seenTargets] = [state.value.head, /** @type {unknown} */ (null)];
    state.watch(["head", "draft", "notes"], ({ head, draft }) => {
      if (!head) return;
      const [isEdit, isNewSubject] = [
        seenHead && seenHead !== head,
        seenTargets !== draft?.targets,
      ];
      [seenHead, seenTargets] = [head, draft?.targets];
      if (isEdit) this.#expectRebuild();
      if (isNewSubject) this.#tracing = this.#trace(draft);
      this.#describe();
      this.#carryDraft(head);
    });
    state.watch(["selectedNote", "mode", "path"], () => this.state.update({ missing: null }));
  }

  /** They see an app, but nothing of its source. */
  get isGuest() {
    return Boolean(this.#review.state.value.viewer?.is_guest);
  }

  /** @param {Frame} frame It is new, or has a new page. */
  connect(frame) {
    this.#frame = frame;
    this.captures.connect(frame);
    this.#describe();
  }

  /**
   * @param {FrameEvent} event
   * @returns {FrameEvent} As the rest of the studio is to see it.
   */
  hear(event) {
    const { state, saved } = this.#review;
    if (event.type === "pick") return this.#onPick(event);
    if (event.type === "captured") this.captures.receive(event);
    if (event.type === "server") this.state.update({ isUp: event.isUp });
    if (event.type === "still") this.#captureAfterEdit();
    if (event.type === "print") {
      keepLast(this.#prints, event.node, event.print, MAX_PRINTS);
      saved.set("prints", [...this.#prints]);
    }
    if (event.type === "missing") this.state.update({ missing: state.value.selectedNote });
    return event;
  }

  /**
   * A selector from the moment of pointing may lead to a look-alike by the time that the note is sent.
   * @param {string} noteId
   * @param {number[]} nodes
   */
  handOver(noteId, nodes) {
    this.#handedOver.set(noteId, nodes);
    this.#describe();
  }

  /** Rejects once if the reviewer could not yet have read that other elements would change too. */
  async beforeRewording() {
    const wasShown = this.state.value.trace !== null;
    await this.#tracing;
    const count = rewordedCount(this.state.value.trace);
    if (count > 1 && !wasShown) {
      throw new Problem(`This would change ${counted(count, "element")}. Save again to go ahead.`);
    }
    // A hot reload must find the page as its framework left it.
    this.#review.state.update({ retyped: "" });
  }

  /** @param {Pick} pick */
  #onPick(pick) {
    const [{ draft, mode, path }, { target, intent }] = [this.#review.state.value, pick];
    const others = intent === "add" && draft ? nodesOf(draft) : [];
    if (mode !== "use" && path && target.node !== null)
      this.captures.take(path, [...others, target.node]);
    return this.isGuest ? { ...pick, target: { ...target, wording: null } } : pick;
  }

  /** @param {Draft | null} draft */
  async #trace(draft) {
    this.state.update({ trace: null });
    if (!draft) return;
    const nodes = nodesOf(draft);
    const [node] = nodes;
    if (node === undefined) return void this.captures.take(draft.path, []);
    const capture = await this.captures.of(draft.path, nodes);
    if (!capture || this.isGuest) return;
    const { api, state } = this.#review;
    const trace = await api
      .call("trace_element", { capture_id: capture.capture_id, node })
      .catch((error) => console.warn("The element was not traced", error));
    if (trace && state.value.draft?.targets === draft.targets) this.state.update({ trace });
  }

  /**
   * A draft's numbers hold in every version, since the frame follows its elements.
   * @param {string} version
   */
  #carryDraft(version) {
    const { state } = this.#review;
    const { draft, draftMoved } = state.value;
    if (!draft || [draft.version, draftMoved?.version].includes(version)) return;
    const pointers = draft.targets.map(({ node, quote }) => ({ node, quote }));
    state.update({ draftMoved: { version, pointers } });
  }

  /** Tells the frame which elements the numbers of the notes and the draft stand for. */
  #describe() {
    const { notes, draft, head } = this.#review.state.value;
    const noted = notes.flatMap((note) => {
      const elements = elementsOf(note);
      for (const [index, node] of this.#handedOver.get(note.id)?.entries() ?? []) {
        const [print, heir] = [this.#prints.get(node), elements[index]];
        if (print && heir) this.#prints.set(heir.node, print);
      }
      this.#handedOver.delete(note.id);
      return elements;
    });
    const drafted = (draft?.targets ?? []).flatMap(({ node, tag, text, rendered }) => {
      if (node === null || !draft || !rendered) return [];
      const { selector } = rendered;
      return { node, route: addressOf(draft), selector, tag, words: text, isAnswered: false };
    });
    const elements = [...noted, ...drafted].map((each) => ({
      ...each,
      print: this.#prints.get(each.node) ?? null,
    }));
    const isRetyping = Boolean(draft?.retyping);
    if (head) this.#frame?.send({ type: "describe", elements, head, isRetyping });
  }

  #expectRebuild() {
    this.#capturesLeft = this.isGuest ? 0 : CAPTURES_PER_EDIT;
    this.#onCaptured();
    this.afterEdit = new Promise((resolve) => {
      this.#onCaptured = resolve;
      setTimeout(resolve, CAPTURED_WITHIN_MS);
    });
  }

  /** Only this tab can show what an edit did to a dialog that is open in it. */
  async #captureAfterEdit() {
    const [{ notes, path, head }, done] = [this.#review.state.value, this.#onCaptured];
    const [{ boxes }, { pictured }] = [this.#review.layout.value, this.state.value];
    const here = notes.filter((note) => note.path === path);
    const noteIds = here.flatMap(({ id }) => (boxes.has(markKey(id)) ? id : []));
    // The server keeps a route's last capture, so one of a closed menu must not follow one of it open.
    const isPoorer = pictured.head === head && pictured.noteIds.some((id) => !noteIds.includes(id));
    if (path && here.length > 0 && !isPoorer && this.#capturesLeft-- > 0) {
      await this.captures
        .upload(path, [])
        .then(() => this.state.update({ pictured: { head, noteIds } }), console.warn);
    }
    done();
  }
}

/**
 * How many elements show the words that a rewording would change.
 * @param {Trace | null} trace
 */
export function rewordedCount(trace) {
  return trace?.source?.words?.instances ?? trace?.source?.instances ?? 1;
}

/** @param {Draft} draft */
function nodesOf({ targets }) {
  return targets.flatMap(({ node }) => node ?? []);
}
