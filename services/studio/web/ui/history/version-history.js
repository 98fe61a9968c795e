import { hasCode, isOverQuota } from "../../core/api.js";
import { downloadVersion } from "../../core/files.js";
import { deviceOf } from "../../core/notes.js";
import { explain, FINDINGS, versionName } from "../../core/words.js";
import { copyButton } from "../copy-button.js";
import { button, choiceGroup, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { openModal } from "../modal.js";
import { PagePair } from "./page-pair.js";
import { sourceDiff } from "./source-diff.js";
import { VersionGraph } from "./version-graph.js";

/** @import { Review } from "../../core/review.js" */
/** @import { Finding, Verification, Version } from "../../core/types.js" */
/** @typedef {{ before: string, after: string, path?: string }} Pair */
/** @typedef {"side" | "slider" | "source"} View */

/** The widths that the server checks at, unless it is set otherwise. */
const WIDTHS = { desktop: 1280, phone: 390 };

/** @type {Partial<Record<Verification["status"], string>>} */
const VERDICTS = {
  passed: "Nothing else on the page changed.",
  failed: "Something else on the page may have changed.",
  inconclusive: "The check for side effects couldn’t tell. Look for yourself.",
};
const UNCHECKED = "Side effects couldn’t be checked. Look for yourself.";

/**
 * @param {Review} review
 * @param {Pair} [pair] By default, the latest version and the one before it.
 */
export function openHistory(review, pair) {
  openModal("History", "history", new VersionHistory(review, pair));
}

/** The versions, any two of them compared, and what can be done with one. */
class VersionHistory extends HTMLElement {
  #review;
  #pair;
  /** @type {Version[]} */
  #versions = [];
  #graph = new VersionGraph((version) => this.#compare(withParent(version)));
  #pages = new PagePair();
  #source = h("div", { class: "source" });
  #before = h("select", { "aria-label": "Before" });
  #after = h("select", { "aria-label": "After" });
  #page = h("select", { class: "page-choice", "aria-label": "Page", hidden: "" });
  /** @type {Verification | null} */
  #verification = null;
  #verdict = h("div", { class: "verdict", role: "status" });
  #message = h("div", { class: "history-message", role: "alert" });
  #restore = button({ class: "primary" }, () => this.#attempt(() => this.#restoreVersion()));
  #views = choiceGroup(
    "View",
    /** @type {[View, {}, string][]} */ ([
      ["side", {}, "Side by side"],
      ["slider", {}, "Slider"],
      ["source", {}, "Source"],
    ]),
    (view) => this.#setView(view),
  );
  #widths = choiceGroup(
    "Width",
    [
      ["desktop", { class: "square", "aria-label": "Desktop width" }, icon("desktop")],
      ["phone", { class: "square", "aria-label": "Phone width" }, icon("phone")],
    ],
    (device) => this.#setWidth(WIDTHS[device]),
  );
  #unwatch = () => {};

  /**
   * @param {Review} review
   * @param {Pair} [pair]
   */
  constructor(review, pair) {
    super();
    this.#review = review;
    this.#pair = pair;
    const choice = h("div", { class: "pair-choice" }, this.#before, "to", this.#after, this.#page);
    choice.addEventListener("change", ({ target }) => {
      if (target === this.#page) this.#attempt(() => this.#showPage(this.#page.value));
      else this.#compare({ before: this.#before.value, after: this.#after.value });
    });
    const actions = h(
      "div",
      { class: "version-actions" },
      button({}, () => this.#attempt(() => this.#download()), icon("download"), "Download"),
      button({}, () => this.#attempt(() => this.#fork()), icon("fork"), "Fork"),
      this.#restore,
    );
    this.append(
      this.#graph,
      h("div", { class: "compare-bar" }, choice, this.#views.element, this.#widths.element),
      h("div", { class: "compare-stage" }, this.#pages, this.#source, this.#message),
      h("div", { class: "compare-foot" }, this.#verdict, actions),
    );
    this.#setView(deviceOf(innerWidth) === "phone" ? "slider" : "side");
    this.#setWidth(
      deviceOf(Math.min(innerWidth, review.viewport.width)) === "phone"
        ? WIDTHS.phone
        : WIDTHS.desktop,
    );
    // A running app shows only its latest version, and its files are the project's own.
    if (review.app) {
      for (const part of [this.#views.element, this.#widths.element, this.#page]) part.remove();
      actions.replaceChildren(this.#restore);
      this.#setView("source");
    }
  }

  connectedCallback() {
    const load = () => this.#load().catch((error) => this.#say(explain(error)));
    this.#unwatch = this.#review.state.watch(["head", "versionsSeen", "connection"], load);
  }

  disconnectedCallback() {
    this.#unwatch();
  }

  async #load() {
    const isFirst = this.#versions.length === 0;
    const versions = await this.#review.history.versions();
    const { head, notes } = this.#review.state.value;
    if (versions.length < this.#versions.length) return;
    this.#versions = versions;
    const listed = versions.filter(({ origin }) => origin !== "before_recorded");
    this.#graph.draw(listed, head, notes);
    for (const select of [this.#before, this.#after]) {
      fill(select, ...listed.toReversed().map((it) => new Option(versionName(it), it.id)));
    }
    // Such a version can be the earlier side of its own edit, but is nothing to choose.
    for (const { id, beforeId } of listed) {
      if (!beforeId || listed.some((it) => it.id === beforeId)) continue;
      const label = `Just before ${this.#nameOf(id).toLowerCase()}`;
      this.#before.append(h("option", { value: beforeId, hidden: "" }, label));
    }
    const latest = versions.find(({ id }) => id === head);
    const pair = this.#pair ?? (latest && withParent(latest));
    if (pair && isFirst) this.#compare(pair);
    else if (pair) this.#showChoice(pair);
  }

  /** @param {Pair} pair */
  #showChoice({ before, after }) {
    [this.#before.value, this.#after.value] = [before, after];
    this.#graph.press(after);
    this.#restore.textContent = `Restore ${this.#nameOf(after).toLowerCase()}`;
    this.#restore.disabled = after === this.#review.state.value.head;
  }

  /** @param {Pair} pair */
  async #compare(pair) {
    const [{ api, history }, { before, after }] = [this.#review, pair];
    const isWanted = () => this.isConnected && this.#pair === pair;
    this.#pair = pair;
    this.#showChoice(pair);
    this.#pages.findings = [];
    this.#verification = null;
    this.#say();
    fill(
      this.#verdict,
      before !== after && h("span", { class: "spinner" }),
      before !== after && "Checking for side effects…",
    );
    try {
      const versions = { version_a: before, version_b: after };
      const comparison = await api.call("compare_versions", versions);
      if (!isWanted()) return;
      /** @param {string} path */
      const readOne = async (path) =>
        (await api.call("compare_versions", { ...versions, path })).diff;
      fill(this.#source, sourceDiff(comparison, readOne));
      await this.#showPage(this.#offerPages(comparison.affected_pages, pair.path));
    } catch (error) {
      if (isWanted()) this.#say(explain(error));
    }
    if (before === after) return;
    let unchecked = UNCHECKED;
    const verification = await history.verify(before, after, isWanted).catch((error) => {
      if (isOverQuota(error)) unchecked += ` ${error.message}`;
      return null;
    });
    if (isWanted()) this.#showVerdict(verification, unchecked);
  }

  /**
   * @param {string[]} affected
   * @param {string} [asked]
   * @returns {string} The page to start with: one that changed, and the reviewer's own if that did.
   */
  #offerPages(affected, asked) {
    const { pages, path } = this.#review.state.value;
    const [changed, present] = [new Set(affected), this.#page.value || path || pages[0] || ""];
    /** @type {(label: string, paths: string[]) => Node | false} */
    const group = (label, paths) =>
      paths.length > 0 && h("optgroup", { label }, ...paths.map((it) => new Option(it, it)));
    const others = pages.filter((page) => !changed.has(page));
    fill(this.#page, group("Affected pages", affected), group("Other pages", others));
    this.#page.hidden = this.#page.length < 2;
    return asked ?? (changed.has(present) ? present : (affected[0] ?? present));
  }

  /** @param {string} path */
  async #showPage(path) {
    const pair = this.#pair;
    if (!pair || this.#review.app) return;
    this.#page.value = path;
    /** @param {string} version */
    const urlIn = (version) =>
      this.#review.api.frameUrl(version, path).catch((error) => {
        if (hasCode(error, "INVALID_PARAMS")) return null;
        throw error;
      });
    const urls = await Promise.all([urlIn(pair.before), urlIn(pair.after)]);
    if (this.#pair !== pair || this.#page.value !== path) return;
    this.#pages.load(path, ...urls);
    this.#revealEdit();
  }

  #revealEdit() {
    const edited = this.#verification?.views.find(
      ({ path, viewport }) => path === this.#page.value && viewport.width === this.#pages.pageWidth,
    );
    if (edited && this.#pages.isAtTop) this.#pages.reveal(edited.region.y);
  }

  /**
   * @param {Verification | null} verification
   * @param {string} unchecked What to say if there is no verdict.
   */
  #showVerdict(verification, unchecked) {
    const { findings = [], status = "unavailable" } = verification ?? {};
    this.#verification = verification;
    this.#pages.findings = findings;
    const offers = findings.map((finding, index) =>
      button(
        { class: "quiet" },
        () => this.#showFinding(finding),
        h("span", { class: "badge" }, String(index + 1)),
        FINDINGS[finding.kind] ?? "Something looks different",
        finding.viewport &&
          deviceOf(finding.viewport.width) !== "desktop" &&
          ` on a ${deviceOf(finding.viewport.width)}`,
        !this.#page.hidden && ` in ${finding.path}`,
      ),
    );
    this.#verdict.dataset.tone =
      status === "passed" ? "done" : status === "failed" ? "failed" : "dropped";
    if (offers.length > 0) fill(this.#verdict, ...offers);
    else
      fill(
        this.#verdict,
        icon(status === "passed" ? "check" : "alert"),
        h("p", {}, VERDICTS[status] ?? unchecked),
      );
    this.#revealEdit();
  }

  /** @param {Finding} finding */
  async #showFinding({ path, viewport, region, message }) {
    if (path !== this.#page.value) await this.#attempt(() => this.#showPage(path));
    if (this.#review.app) return this.#say(message);
    if (this.dataset.view === "source") this.#setView("side");
    if (viewport) this.#setWidth(viewport.width);
    if (region) requestAnimationFrame(() => this.#pages.reveal(region.y));
  }

  /** @param {View} view */
  #setView(view) {
    this.dataset.view = view;
    this.#views.press(view);
  }

  /** @param {number} width */
  #setWidth(width) {
    this.#pages.pageWidth = width;
    this.#widths.press(deviceOf(width) === "phone" ? "phone" : "desktop");
  }

  async #download() {
    const [{ api }, version_id] = [this.#review, this.#after.value];
    const format = (await api.paths(version_id)).length > 1 ? "zip" : "file";
    downloadVersion(await api.call("export_version", { version_id, format }));
  }

  async #restoreVersion() {
    const { api, state, sync } = this.#review;
    const [version_id, previous] = [this.#after.value, state.value.head];
    await api.call("checkout_version", { version_id });
    await sync.refresh();
    const undo = previous
      ? () => this.#review.act("checkout_version", { version_id: previous })
      : undefined;
    state.update({ receipt: { text: `${this.#nameOf(version_id)} is restored.`, undo } });
    this.closest("dialog")?.close();
  }

  async #fork() {
    const before = this.#after.value;
    const { version_id: after } = await this.#review.api.call("fork_version", {
      version_id: before,
    });
    this.#compare({ before, after });
    const prompt = `In agentic-html, change version ${after} with apply_patch and fork: true. Try this: `;
    const text = "Forked. An agent can try ideas on this copy while the page stays as it is.";
    this.#say(
      text,
      copyButton("Copy prompt", () => prompt),
    );
  }

  /** @param {() => Promise<void>} action */
  #attempt(action) {
    this.#say();
    return action().catch((error) => this.#say(explain(error)));
  }

  /**
   * @param {string} [text]
   * @param {Node} [offer]
   */
  #say(text, offer) {
    fill(this.#message, text && h("div", { class: "notice" }, h("p", {}, text), offer));
  }

  /** @param {string} id */
  #nameOf(id) {
    const version = this.#versions.find((each) => each.id === id);
    return version ? versionName(version) : "This version";
  }
}

/** @param {Version} version */
function withParent({ id, beforeId, parentId }) {
  return { before: beforeId ?? parentId ?? id, after: id };
}

customElements.define("version-history", VersionHistory);
