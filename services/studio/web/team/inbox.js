// The team's reviews: searched, filtered and paged by the server.

import { counted } from "../core/words.js";
import { button, choiceGroup, fill, h } from "../ui/dom.js";
import { explain } from "./api.js";
import { Pictures } from "./pictures.js";
import { ago, reviewRow } from "./review-row.js";

/** @import { Session } from "../core/types.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Team } from "./api.js" */
/** @typedef {"all" | "mine" | "agent"} View */

const PAGE = 25;
const LARGEST_PAGE = 1000;
const MOST_COUNTED = 99;
const TYPING_MS = 200;
const REFRESH_MS = 60_000;

/** @type {Record<View, string>} */
const EMPTY = {
  all: "No reviews yet. Those that your team or its agents open will be listed here.",
  mine: "Nothing needs you. Questions about your notes, and changes made for them, come here.",
  agent: "No note waits for an agent.",
};

export class Inbox {
  #team;
  #actionsOf;
  #onRefresh;
  #pictures;
  /** @type {View} */
  #view;
  /** @type {Session[]} */
  #reviews = [];
  /** @type {string | undefined} */
  #cursor;
  /** Rises with each request, so that a slow answer cannot replace a later one. */
  #asked = 0;
  #isLoading = false;
  #search = h("input", {
    type: "search",
    maxlength: "200",
    placeholder: "Search names, paths and notes",
    "aria-label": "Search reviews",
    "aria-keyshortcuts": "/",
  });
  #needCount = h("span", { class: "count" });
  #views = choiceGroup(
    "Show",
    [
      ["all", {}, "All"],
      ["mine", {}, "Needs me", this.#needCount],
      ["agent", {}, "Needs an agent"],
    ],
    (view) => this.#setView(view),
  );
  #list = h("ul", { class: "reviews", hidden: "" });
  #empty = h("p", { class: "no-match" }, "Loading…");
  #problem = h("p", { class: "form-error", role: "alert" });
  #tally = h("p", { class: "tally", role: "status" });
  #more = button({ hidden: "" }, () => this.#showMore(), "Show more");

  /**
   * @param {Team} team
   * @param {(review: Session) => Child[]} actionsOf
   * @param {() => unknown} [onRefresh] Renews whatever must agree with the list.
   */
  constructor(team, actionsOf, onRefresh) {
    this.#team = team;
    this.#actionsOf = actionsOf;
    this.#onRefresh = onRefresh;
    this.#pictures = new Pictures(team);
    const address = new URLSearchParams(location.search);
    const view = address.get("show");
    this.#view = view === "mine" || view === "agent" ? view : "all";
    this.#views.press(this.#view);
    this.#search.value = address.get("search") ?? "";

    const title = h("h2", {}, "Reviews");
    this.element = h(
      "section",
      { "aria-label": "Reviews", class: "inbox" },
      h("div", { class: "section-heading" }, title, this.#views.element, this.#search),
      this.#problem,
      this.#list,
      this.#empty,
      h("div", { class: "list-foot" }, this.#tally, this.#more),
    );
    this.#listen();
    this.#read();
  }

  #listen() {
    /** @type {number | undefined} */
    let typing;
    this.#search.addEventListener("input", () => {
      clearTimeout(typing);
      typing = setTimeout(() => this.#setView(this.#view), TYPING_MS);
    });
    this.#list.addEventListener("click", (event) => this.#follow(event));
    this.element.addEventListener("keydown", (event) => this.#step(event));
    addEventListener("keydown", (event) => {
      const isTyping =
        event.target instanceof Element && event.target.closest("input, select, dialog");
      if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.#search.focus();
    });
    const catchUp = () => document.hidden || this.#isLoading || this.refresh();
    document.addEventListener("visibilitychange", catchUp);
    addEventListener("focus", catchUp);
    // Rows must not move under the pointer.
    setInterval(() => this.#list.matches(":hover") || catchUp(), REFRESH_MS);
  }

  /** @param {MouseEvent} event */
  async #follow(event) {
    const link = event.target instanceof Element && event.target.closest("a");
    if (!link || this.#team.admitsByLink) return;
    event.preventDefault();
    try {
      await this.#team.open(link.pathname);
    } catch (error) {
      fill(this.#problem, explain(error));
    }
  }

  /** @param {KeyboardEvent} event The arrows go from the search through the rows. */
  #step(event) {
    const [step, { target }] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], event];
    const stops = [this.#search, ...this.#list.querySelectorAll("a")];
    const from = stops.findIndex(
      (stop) => stop === target || stop.closest("li")?.matches(":focus-within"),
    );
    if (!step || from < 0) return;
    event.preventDefault();
    (stops[from + step] ?? (step > 0 ? this.#more : this.#search)).focus();
  }

  /** @param {View} view It goes in the address with the search, so Back and a bookmark keep both. */
  #setView(view) {
    this.#view = view;
    this.#views.press(view);
    const address = new URL(location.href);
    const kept = { show: view === "all" ? "" : view, search: this.#search.value };
    for (const [name, value] of Object.entries(kept)) {
      if (value) address.searchParams.set(name, value);
      else address.searchParams.delete(name);
    }
    history.replaceState(null, "", address);
    this.#load(PAGE);
  }

  refresh() {
    return Promise.all([this.#read(), this.#onRefresh?.()]);
  }

  /** Reads as many as are shown, and at least a page. */
  async #read() {
    await this.#load(Math.min(Math.max(this.#reviews.length, PAGE), LARGEST_PAGE));
    const wanted = { needs_me: true, limit: MOST_COUNTED };
    // The list itself says what is wrong.
    const mine = await this.#team.call("list_sessions", wanted).catch(() => null);
    const count = mine?.sessions.length;
    fill(this.#needCount, Boolean(count) && `${count}${mine?.next_cursor ? "+" : ""}`);
  }

  async #showMore() {
    const known = this.#reviews.length;
    if (!this.#isLoading) await this.#load(PAGE, this.#cursor);
    this.#list.children[known]?.querySelector("a")?.focus();
  }

  /**
   * @param {number} limit
   * @param {string} [cursor]
   */
  async #load(limit, cursor) {
    const [asked, search] = [++this.#asked, this.#search.value.trim()];
    const filter = { search, needs_me: this.#view === "mine", needs_agent: this.#view === "agent" };
    this.#isLoading = true;
    try {
      const page = await this.#team.call("list_sessions", { ...filter, limit, cursor });
      if (asked !== this.#asked) return;
      const reviews = [...(cursor ? this.#reviews : []), ...page.sessions];
      this.#cursor = page.next_cursor;
      this.#render([...new Map(reviews.map((review) => [review.session_id, review])).values()]);
      fill(this.#empty, search ? "No review matches." : EMPTY[this.#view]);
      fill(this.#problem);
    } catch (error) {
      if (asked !== this.#asked) return;
      this.#empty.hidden = true;
      const again = button({}, () => this.refresh(), "Try again");
      fill(this.#problem, explain(error), again);
    }
    this.#isLoading = false;
  }

  /** @param {Session[]} reviews A row that has not changed stays, and so keeps the focus. */
  #render(reviews) {
    const rows = [...this.#list.children];
    const kept = new Map(
      this.#reviews.map((review, index) => [JSON.stringify(review), rows[index]]),
    );
    const [focused, focusedRow] = [
      document.activeElement,
      rows.findIndex((row) => row.matches(":focus-within")),
    ];
    const focusedId = this.#reviews[focusedRow]?.session_id;
    const next = reviews.map(
      (review) =>
        kept.get(JSON.stringify(review)) ??
        reviewRow(review, this.#pictures.frame(review), this.#actionsOf(review)),
    );
    if (rows.every((row, index) => row === next[index]))
      this.#list.append(...next.slice(rows.length));
    else fill(this.#list, ...next);
    for (const time of this.#list.querySelectorAll("time")) time.textContent = ago(time.dateTime);

    this.#reviews = reviews;
    this.#list.hidden = reviews.length === 0;
    this.#empty.hidden = reviews.length > 0;
    this.#more.hidden = !this.#cursor;
    const tally = `${this.#cursor ? "The latest " : ""}${counted(reviews.length, "review")}`;
    if (this.#tally.textContent !== tally) this.#tally.textContent = tally;
    if (!focusedId || !(focused instanceof HTMLElement)) return;
    const row =
      next[reviews.findIndex(({ session_id }) => session_id === focusedId)] ?? next[focusedRow];
    (focused.isConnected ? focused : (row?.querySelector("a") ?? this.#search)).focus({
      preventScroll: true,
    });
  }
}
