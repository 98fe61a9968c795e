import { byPage, passes, STATE_FILTERS } from "../core/notes.js";
import { AgentStatus } from "./agent-status.js";
import { button, fill, h } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { NoteCard } from "./note-card.js";
import { UnsentNotes } from "./unsent-notes.js";

/** @import { Review } from "../core/review.js" */
/** @import { Filter, State } from "../core/types.js" */

/** One page's notes, under a heading that leads there. */
class NoteGroup extends HTMLElement {
  cards = h("div", { role: "list" });
  #link;
  #heading;

  /**
   * @param {Review} review
   * @param {string} path
   */
  constructor(review, path) {
    super();
    this.#link = button(
      { class: "quiet" },
      () => review.goTo(path),
      icon("page"),
      h("bdi", {}, path),
    );
    this.#heading = h("h3", { class: "page-heading" }, this.#link);
    this.append(this.#heading, this.cards);
  }

  /**
   * @param {boolean} isNamed
   * @param {boolean} isInView
   */
  update(isNamed, isInView) {
    this.#heading.hidden = !isNamed;
    this.#link.ariaCurrent = String(isInView);
  }
}

/** The notes and the agent's progress: a sidebar, or on a phone a sheet that folds away. */
export class NotePanel extends HTMLElement {
  #review;
  /** @type {Map<string, NoteCard>} */
  #cards = new Map();
  /** @type {Map<string, NoteGroup>} */
  #groups = new Map();
  #list = h("div");
  #count = h("span", { class: "count" });
  #hint = h("span", { class: "panel-hint" }, "Tap the page to add one");
  #summary = h("span", { class: "panel-summary", role: "status" });
  #toggle = button(
    { class: "quiet panel-toggle", "aria-label": "Show notes", "aria-expanded": "false" },
    () => this.#setOpen(!this.hasAttribute("open")),
    icon("chevron"),
  );
  #states = h("select", { "aria-label": "Filter by state" });
  #authors = h("select", { "aria-label": "Filter by author" });
  #filters = h("div", { class: "filters" }, this.#states, this.#authors);
  #noMatch = h("p", { class: "no-match" }, "No notes match.");
  #empty = h(
    "div",
    { class: "empty" },
    h("span", { class: "emblem" }, icon("comment")),
    h("h3", {}, "No notes yet"),
    h("p", {}, "Click anything on the page and say what should change. The agent does the rest."),
    h(
      "ul",
      { class: "tips" },
      h("li", {}, h("b", {}, "Drag"), " over words to quote them"),
      h("li", {}, h("b", {}, "Double-click"), " words to fix them"),
      h("li", {}, h("kbd", {}, "?"), " shows the shortcuts"),
    ),
  );

  /** @param {Review} review */
  constructor(review) {
    super();
    this.#review = review;
    const { state, composer } = review;
    this.role = "complementary";
    this.ariaLabel = "Notes";
    const title = h("h2", {}, "Notes", this.#count);
    const add = iconButton("plus", "Note on the whole page", () => composer.aboutPage());
    this.append(
      h("div", { class: "panel-header" }, title, this.#hint, this.#summary, add, this.#toggle),
      new UnsentNotes(review),
      this.#filters,
      h("div", { class: "panel-body" }, this.#empty, this.#noMatch, this.#list),
      new AgentStatus(review),
    );
    this.#filters.addEventListener("change", () => {
      const filter = /** @type {Filter} */ ({
        state: this.#states.value,
        author: this.#authors.value,
      });
      state.update({ filter });
    });
    state.watch(["head", "pages", "path", "notes", "run", "selectedNote", "filter"], (now) =>
      this.#render(now),
    );
    state.watch(["notes", "filter"], (now) => this.#renderFilters(now));
    state.watch(["agentView"], ({ agentView }) => {
      this.hidden = agentView;
    });
    state.watch(["selectedNote"], ({ selectedNote }) => {
      if (!selectedNote) return;
      this.#setOpen(true);
      this.#cards.get(selectedNote)?.scrollIntoView({ block: "nearest" });
    });
    // On a phone the sheet would leave no room to point.
    state.watch(
      ["draft", "repinning"],
      (now) => (now.draft || now.repinning) && this.#setOpen(false),
    );
  }

  /**
   * Focuses the selected note, or else the first control.
   * @override
   */
  focus() {
    const selected = this.#cards.get(this.#review.state.value.selectedNote ?? "");
    (selected ?? this.querySelector("button"))?.focus();
  }

  /** @param {boolean} open */
  #setOpen(open) {
    this.toggleAttribute("open", open);
    this.#toggle.ariaExpanded = String(open);
  }

  /** @param {State} state */
  #render({ head, pages, path, notes, viewer, filter }) {
    const listed = notes.filter((note) => passes(note, filter));
    this.#empty.hidden = head === null || notes.length > 0;
    this.#hint.hidden = this.#empty.hidden;
    this.#noMatch.hidden = notes.length === 0 || listed.length > 0;
    this.#list.hidden = listed.length === 0;
    fill(this.#count, notes.length > 0 && String(notes.length));
    const summary = summarise(notes);
    if (summary !== this.#summary.textContent) this.#summary.textContent = summary;

    const listedPages = byPage(listed);
    for (const page of byPage(notes).keys()) {
      const group =
        this.#groups.get(page) ?? this.#list.appendChild(new NoteGroup(this.#review, page));
      this.#groups.set(page, group);
      group.hidden = !listedPages.has(page);
      group.update(pages.length > 1, page === path);
    }

    const firstRender = this.#cards.size === 0;
    notes.forEach((note, index) => {
      const known = this.#cards.get(note.id);
      const card = known ?? new NoteCard(this.#review, note);
      if (!known) this.#groups.get(note.path)?.cards.append(card);
      this.#cards.set(note.id, card);
      card.hidden = !passes(note, filter);
      card.update(note, index + 1);
      const justSent = !known && !firstRender && note.author.id === viewer?.viewer.id;
      if (justSent) card.scrollIntoView({ block: "nearest" });
    });
  }

  /** @param {State} state */
  #renderFilters({ notes, filter, viewer }) {
    this.#filters.hidden = notes.length < 2;
    const states = Object.entries(STATE_FILTERS).map(([state, { label }]) => {
      const count = notes.filter((note) =>
        passes(note, /** @type {Filter} */ ({ ...filter, state })),
      ).length;
      return new Option(`${label} (${count})`, state);
    });
    const names = new Map(notes.map(({ author }) => [author.id, author.name]));
    const authors = [...names].map(
      ([id, name]) => new Option(id === viewer?.viewer.id ? "You" : name, id),
    );
    setOptions(this.#states, states, filter.state);
    setOptions(this.#authors, [new Option("Everyone", ""), ...authors], filter.author);
    this.#authors.hidden = names.size < 2;
  }
}

/**
 * Replacing the options would close the list under someone who is choosing.
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement[]} options
 * @param {string} value
 */
function setOptions(select, options, value) {
  if (select.textContent !== options.map((option) => option.textContent).join(""))
    fill(select, ...options);
  select.value = value;
}

/** @param {State["notes"]} notes */
function summarise(notes) {
  /** @param {string[]} dispositions */
  const count = (...dispositions) =>
    notes.filter((n) => dispositions.includes(n.disposition)).length;
  const stuck = count("asked", "failed");
  if (stuck > 0) return stuck === 1 ? "1 needs you" : `${stuck} need you`;
  const done = count("addressed", "accepted");
  return done > 0 ? `${done} of ${notes.length - count("dropped")} done` : "";
}

customElements.define("note-group", NoteGroup);
customElements.define("note-panel", NotePanel);
