import { AgentView } from "./agent-view.js";
import { Api } from "./api.js";
import { Composer } from "./composer.js";
import { parkDrafts } from "./drafts.js";
import { Ending } from "./ending.js";
import { History } from "./history.js";
import { byPage, deviceOf, passes } from "./notes.js";
import { PREFERENCES, Saved } from "./saved.js";
import { Site } from "./site.js";
import { Store } from "./store.js";
import { Sync } from "./sync.js";
import { undoNote } from "./undo.js";
import { explain } from "./words.js";

/** @import { Arguments, Command, Exact } from "./commands.js" */
/** @import { Layout, Note, State } from "./types.js" */

/** One session as the reviewer sees it, and everything that they can do to it. It knows no DOM. */
export class Review {
  /**
   * Null for pages. It is in place before the state has a viewer.
   * @type {import("../running-app/index.js").RunningApp | null}
   */
  app = null;

  /** @param {string} sessionId */
  constructor(sessionId) {
    this.saved = new Saved(sessionId);
    /** @type {Store<State>} */
    this.state = new Store(
      /** @type {State} */ ({
        connection: "connecting",
        viewer: null,
        presence: null,
        head: null,
        pages: [],
        path: null,
        destination: null,
        travelling: false,
        versionsSeen: 0,
        notes: [],
        filter: { state: "all", author: "" },
        run: null,
        finished: false,
        done: false,
        othersDone: [],
        entryIsMissing: false,
        lostPages: [],
        mode: "comment",
        device: this.saved.get("device"),
        draft: this.saved.get("draft"),
        draftMoved: null,
        pictures: /** @type {State["pictures"] | null} */ (this.saved.get("pictures")) ?? [],
        parked: /** @type {State["parked"] | null} */ (this.saved.get("parked")) ?? [],
        retyped: "",
        selectedNote: null,
        repinning: null,
        agentView: false,
        offer: null,
        selectedPart: null,
        page: "loading",
        link: null,
        receipt: null,
        problem: this.saved.get("warning"),
      }),
    );
    this.saved.set("warning", null);
    const frame = { left: 0, width: 1, height: 1, scale: 1 };
    /** @type {Store<Layout>} */
    this.layout = new Store(
      /** @type {Layout} */ ({
        frame,
        hover: null,
        gesture: null,
        boxes: new Map(),
        litNote: null,
      }),
    );
    this.api = new Api(sessionId);
    this.sync = new Sync(this.api, this.state, async () => {
      const { RunningApp } = await import("../running-app/index.js");
      this.app ??= new RunningApp(this);
      return this.app;
    });
    this.site = new Site(this);
    parkDrafts(this);
    this.composer = new Composer(this);
    this.ending = new Ending(this);
    this.history = new History(this.api, this.state);
    this.agentView = new AgentView(this.api, this.state);

    for (const name of /** @type {const} */ (["device", "draft", "pictures", "parked"])) {
      this.state.watch([name], (state) => this.saved.set(name, state[name]));
    }
    // A name that was given in another review holds in this one.
    this.state.watch(["connection"], ({ connection, viewer }) => {
      const name = this.ownName;
      if (connection === "live" && name && name !== viewer?.viewer.name) {
        this.attempt(() => this.rename(name));
      }
    });
    this.sync.connect();
  }

  /** Null until the reviewer has given one. */
  get ownName() {
    const { viewer } = this.state.value;
    if (viewer?.name_is_fixed) return viewer.viewer.name;
    return /** @type {string | null} */ (PREFERENCES.get("name"));
  }

  /** The size of the page's viewport. */
  get viewport() {
    const { width, height, scale } = this.layout.value.frame;
    return { width: Math.round(width / scale), height: Math.round(height / scale) };
  }

  /** @param {State["mode"]} mode */
  setMode(mode) {
    this.state.update({ mode, link: null, repinning: null });
  }

  /** @param {string} path */
  goTo(path) {
    const { path: present, page, travelling } = this.state.value;
    if (path !== present || page !== "shown" || travelling)
      this.state.update({ destination: { path } });
  }

  /**
   * The frame now shows this page.
   * @param {string} path
   */
  arriveAt(path) {
    const { path: left, notes, selectedNote, repinning } = this.state.value;
    if (path === left) return;
    /** @param {string | null} id */
    const ifHere = (id) => (notes.find((note) => note.id === id)?.path === path ? id : null);
    this.layout.update({ hover: null, gesture: null, boxes: new Map() });
    this.state.update({
      path,
      link: null,
      selectedNote: ifHere(selectedNote),
      repinning: ifHere(repinning),
    });
  }

  /**
   * Shows a note on its page, at the width that it was made at.
   * @param {string | null} noteId
   */
  select(noteId) {
    const { path, viewport: seenAt } = this.state.value.notes.find(({ id }) => id === noteId) ?? {};
    if (path) this.goTo(path);
    if (seenAt && deviceOf(seenAt.width) !== deviceOf(this.viewport.width)) {
      this.state.update({ device: deviceOf(seenAt.width) });
    }
    this.state.update({ selectedNote: noteId });
  }

  /** @param {1 | -1} step */
  selectNext(step) {
    const { notes, filter, selectedNote } = this.state.value;
    const listed = [...byPage(notes).values()].flat().filter((note) => passes(note, filter));
    const from = listed.findIndex(({ id }) => id === selectedNote);
    const to = from < 0 ? Math.min(step, 0) : (from + step) % listed.length;
    this.select(listed.at(to)?.id ?? null);
  }

  /**
   * Rejects if the reply may not have arrived. Calling again with the same key is then safe.
   * @param {Note} note
   * @param {string} message
   * @param {string} key
   */
  async reply(note, message, key) {
    const args = { annotation_id: note.id, message, idempotency_key: key };
    this.ending.carryOn();
    await this.api.call("reply_to_annotation", args);
    await this.sync.refresh();
  }

  /** @param {Note} note */
  undo(note) {
    return this.attempt(async () =>
      this.state.update({ receipt: { text: await undoNote(this, note) } }),
    );
  }

  /** @param {string} name */
  async rename(name) {
    await this.api.rename(name);
    const viewer = await this.api.viewer();
    PREFERENCES.set("name", viewer.viewer.name);
    this.state.update({ viewer });
  }

  /**
   * @template {Command} Name
   * @template {Arguments<Name>} Given
   * @param {Name} command
   * @param {Exact<Name, Given>} args
   */
  act(command, args) {
    return this.attempt(() => this.api.call(command, args));
  }

  /**
   * Resolves when the state shows what came of `action`, or why it failed.
   * @param {() => Promise<unknown>} action
   */
  async attempt(action) {
    this.state.update({ problem: null });
    try {
      await action();
    } catch (error) {
      this.state.update({ problem: explain(error) });
    }
    await this.sync.refresh();
  }
}
