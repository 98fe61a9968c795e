import { ApiError, hasCode } from "../../core/api.js";
import { Saved } from "../../core/saved.js";
import { Store } from "../../core/store.js";
import { explain } from "../../core/words.js";
import { Drafts } from "./drafts.js";
import { allOf, frameIdOf, kindOf, operationsFor } from "./items.js";
import { keepReporting } from "./reports.js";
import { Server } from "./server.js";

/** @import { Arguments, Exact, Schemas } from "../../core/commands.js" */
/** @import { ErrorCode } from "../../core/types.js" */
/** @import { Fields, Kit, Lookup, Notice, Operation, Patches, State, StepCommand, Tool } from "./types.js" */

/** @type {Tool} */
export const SELECT = { name: "select" };

/**
 * The server's words for these are fit for a person.
 * @type {ErrorCode[]}
 */
const SELF_EXPLAINED = [
  "SKETCH_INVALID_FILE",
  "RELAY_NOT_FOUND",
  "RENDER_FAILED",
  "LIMIT_EXCEEDED",
  "RATE_LIMITED",
  "QUOTA_EXCEEDED",
  "FORBIDDEN",
  "UNAVAILABLE",
  "INVALID_PARAMS",
];

/** @param {unknown} error */
export function inWords(error) {
  return hasCode(error, ...SELF_EXPLAINED) ? error.message.replaceAll("`", "") : explain(error);
}

/**
 * Operations are put together at run time, from the kit or by an agent, so only the server can check them.
 * @param {Operation[]} operations
 */
const batchOf = (operations) =>
  /** @type {Arguments<"napkin_apply_operations">} */ ({ operations });

/** One open sketch: its state, and every way to change it. It fires `reveal` to have items shown. */
export class Editor extends EventTarget {
  /** @type {Store<State>} */
  state = new Store(
    /** @type {State} */ ({
      connection: "live",
      name: "",
      items: new Map(),
      others: [],
      isGuest: false,
      mode: "edit",
      tool: SELECT,
      selection: [],
      shown: undefined,
      typing: undefined,
      unsent: [],
      midGesture: false,
      notice: null,
    }),
  );
  /** @type {Kit} */
  kit = { frames: {}, shapes: {}, blocks: {} };
  drafts = new Drafts(this);
  /**
   * While something is being added: whether it came, and is now the selection.
   * @type {Promise<boolean> | undefined}
   */
  arrival;
  #gestures = 0;

  /** @param {string} sessionId */
  constructor(sessionId) {
    super();
    this.saved = new Saved(sessionId);
    this.server = new Server(sessionId, this.state, (event, ownId) => this.#hear(event, ownId));
  }

  async start() {
    const { kit, tools } = await this.server.connect();
    this.kit = kit;
    keepReporting(this);
    this.drafts.start();
    return tools;
  }

  /** @type {Lookup} */
  get = (id) => this.state.value.items.get(id ?? "");

  get selected() {
    return this.state.value.selection.flatMap((id) => this.get(id) ?? []);
  }

  get frames() {
    return allOf(this.state.value.items, "frame");
  }

  /** The frame that is selected, or holds the selection. */
  get frame() {
    const [first] = this.selected;
    return first && this.get(frameIdOf(first));
  }

  /** As `napkin_describe` has it. */
  get studio() {
    const { mode, shown, selection: ids, midGesture } = this.state.value;
    const frameId = (mode === "prototype" ? shown : this.frame?.id) ?? null;
    const elementIds = ids.filter((id) => kindOf(id) === "block");
    return { mode, selection: { frameId, elementIds, ids }, midGesture };
  }

  /** @param {string[]} selection */
  select(selection) {
    this.arrival = undefined;
    if (String(selection) !== String(this.state.value.selection)) this.state.update({ selection });
  }

  /**
   * Selects what is being added when it comes, unless the person has chosen something else by then.
   * Nothing is selected meanwhile, so no key that is meant for it can reach another item.
   * @param {Promise<string[]>} adding
   */
  selectAdded(adding) {
    this.select([]);
    /** @type {Promise<boolean>} */
    const arrival = adding.then((ids) => {
      if (this.arrival !== arrival) return false;
      this.arrival = undefined;
      if (ids.length > 0) this.select(ids);
      return ids.length > 0;
    });
    this.arrival = arrival;
    return arrival;
  }

  /** @param {string[]} ids */
  show(ids) {
    const there = ids.filter(this.get);
    this.select(there);
    this.reveal(there);
  }

  /** @param {string[]} ids None means everything. */
  reveal(ids) {
    this.dispatchEvent(new CustomEvent("reveal", { detail: ids }));
  }

  /** @param {State["mode"]} mode */
  setMode(mode) {
    this.state.update({ mode, tool: SELECT, shown: (this.frame ?? this.frames[0])?.id });
  }

  /** @param {Notice | null} notice */
  tell(notice) {
    this.state.update({ notice });
  }

  beginGesture() {
    this.#gestures++;
    this.state.update({ midGesture: true });
  }

  /** Agents wait until the gesture's change has been made. */
  async endGesture() {
    const gesture = this.#gestures;
    await this.server.settled();
    if (gesture === this.#gestures) this.state.update({ midGesture: false });
  }

  /**
   * Runs work, and tells the person if it fails.
   * @template Result
   * @param {() => Promise<Result>} work
   */
  async attempt(work) {
    try {
      return await work();
    } catch (error) {
      const run_id = hasCode(error, "BRANCH_RELEASING") && error.details.activeRunId;
      if (run_id) {
        const text = "An agent has locked the sketch while it works.";
        this.tell({ text, isProblem: true, actions: [["Stop it", () => this.stopRun(run_id)]] });
      } else this.tell({ text: inWords(error), isProblem: true });
      return undefined;
    }
  }

  /**
   * @param {string} run_id
   * @returns {Promise<unknown>}
   */
  stopRun(run_id) {
    return this.attempt(() => this.server.ask("cancel_run", { run_id }));
  }

  /**
   * Makes one undo step. A refusal is thrown.
   * @template {StepCommand} Name
   * @template {Arguments<Name>} Given
   * @param {Name} command
   * @param {Exact<Name, Given>} args
   * @param {Patches} [guess]
   * @returns {Promise<string[]>} The ids of what was added.
   */
  async step(command, args, guess) {
    this.tell(null);
    const { results } = await this.commit(command, args, guess);
    return results.flatMap(({ id }) => id ?? []);
  }

  /**
   * The same, with the server's whole reply.
   * @template {StepCommand} Name
   * @template {Arguments<Name>} Given
   * @param {Name} command
   * @param {Exact<Name, Given>} args
   * @param {Patches} [guess]
   */
  async commit(command, args, guess) {
    const outcome = await this.server.change(
      command,
      { ...args, include_description: false },
      guess,
    );
    const message = outcome.error?.replace(/^Operation \d+ was refused, and n/, "N") ?? "";
    if (!outcome.ok) throw new ApiError({ code: "INVALID_PARAMS", message });
    this.saved.set("has drawn", true);
    return outcome;
  }

  /** @param {{ operations: Operation[], idempotency_key: string }} call */
  draw({ operations, idempotency_key }) {
    const args = { ...batchOf(operations), by_hand: true, idempotency_key };
    return this.commit("napkin_apply_operations", args);
  }

  /**
   * @param {Operation[]} operations
   * @param {Patches} [guess]
   */
  async apply(operations, guess) {
    if (operations.length === 0) return [];
    const args = { ...batchOf(operations), by_hand: true };
    return (await this.attempt(() => this.step("napkin_apply_operations", args, guess))) ?? [];
  }

  /** @param {Patches} patches */
  patch(patches) {
    return this.apply(operationsFor(this.state.value.items, patches), patches);
  }

  /**
   * @param {string} id
   * @param {Fields} fields
   */
  set(id, fields) {
    return this.patch(new Map([[id, fields]]));
  }

  /**
   * The batch is this person's own step, so their undo takes it back.
   * @param {Operation[]} operations
   */
  async applyForAgent(operations) {
    const outcome = await this.server.change("napkin_apply_operations", batchOf(operations));
    if (outcome.ok) {
      this.saved.set("has drawn", true);
      this.#announce(`Your agent · ${outcome.summary}`, "undo", outcome.version_id);
    }
    return outcome;
  }

  /**
   * @param {Schemas["Event"]} event
   * @param {string} ownId
   */
  #hear({ kind, version, versionId, summary }, ownId) {
    if (kind === "run_done") this.drafts.retry();
    if (!version?.author || version.author.id === ownId) return;
    const verb = version.origin === "undo" ? "redo" : "undo";
    this.#announce(`${version.author.name} · ${summary}`, verb, versionId);
  }

  /**
   * @param {string} text
   * @param {"undo" | "redo"} verb What takes it back.
   * @param {string | undefined} version_id That it made.
   */
  #announce(text, verb, version_id) {
    /** @type {Notice["actions"]} */
    const actions = [["Show all", () => this.reveal([])]];
    actions.push([verb === "undo" ? "Undo" : "Redo", () => this.stepBack(verb, { version_id })]);
    this.tell({ text, actions });
  }

  /**
   * Takes the person's own steps, or the one that made a version. Someone who has drawn nothing yet
   * can only mean another's.
   * @param {"undo" | "redo"} verb
   * @param {{ any_author?: boolean, skip?: number, version_id?: string }} [which]
   * @returns {Promise<unknown>}
   */
  async stepBack(verb, which = {}) {
    const args = { ...which, include_description: false };
    const outcome = await this.attempt(() => this.server.change(`napkin_${verb}`, args));
    if (!outcome) return;
    const { ok, reason, summary = "", version_id } = outcome;
    if (ok && !which.any_author && !which.version_id) return this.tell({ text: summary });
    if (ok) {
      const text = which.any_author ? summary.replace(":", " someone else’s step:") : summary;
      return this.#announce(text, verb === "undo" ? "redo" : "undo", version_id);
    }
    if (reason === "conflict") {
      const text = `To ${verb} that would lose work that was done since, so it stays.`;
      const skip = () => this.stepBack(verb, { ...which, skip: (which.skip ?? 0) + 1 });
      return this.tell({
        text,
        isProblem: true,
        actions: which.version_id ? [] : [["Skip it", skip]],
      });
    }
    if (which.version_id) return this.tell({ text: `That is no longer there to ${verb}.` });
    if (verb === "undo" && !which.any_author && !this.saved.get("has drawn")) {
      return this.stepBack(verb, { any_author: true });
    }
    this.tell({ text: `There is nothing${which.any_author ? "" : " of yours"} to ${verb}.` });
  }
}
