import { isOpen } from "../core/notes.js";
import { counted } from "../core/words.js";
import { fill, h, isComposing } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Review } from "../core/review.js" */

/** The others are reached by typing. */
const MAX_ROWS = 200;

/** @type {Record<string, number>} */
const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };

/** Names the page in view, and opens a list of them all. A lone page has no need of it. */
export class PageList extends HTMLElement {
  #review;
  #name = h("bdi");
  #search = h("input", {
    type: "text",
    role: "combobox",
    placeholder: "Find a page",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    autofocus: "",
    "aria-label": "Find a page",
    "aria-controls": "page-options",
    "aria-expanded": "true",
  });
  #options = h("div", { id: "page-options", role: "listbox", "aria-label": "Pages" });
  #foot = h("p", { role: "status" });
  #popover = h("div", { id: "pages", popover: "" }, this.#search, this.#options, this.#foot);
  /** @type {string[]} */
  #listed = [];
  #active = 0;

  /** @param {Review} review */
  constructor(review) {
    super();
    this.#review = review;
    const attributes = { class: "quiet", popovertarget: "pages", title: "Go to a page (G)" };
    const opener = h(
      "button",
      attributes,
      icon("page"),
      h("span", {}, this.#name),
      icon("chevron"),
    );
    this.append(opener, this.#popover);

    const showName = () => {
      const name = review.app?.state.value.route ?? review.state.value.path;
      this.#name.textContent = name;
      opener.ariaLabel = `Pages: ${name ?? ""}`;
    };
    let stopFollowing = () => {};
    review.state.watch(["pages", "path"], ({ pages }) => {
      this.hidden = pages.length < 2 && !review.app;
      // The review may only now have turned out to be of an app.
      stopFollowing();
      if (review.app) stopFollowing = review.app.state.watch(["route"], showName);
      showName();
    });
    review.state.watch(["pages", "notes"], () => {
      if (this.#popover.matches(":popover-open")) this.#render(this.#listed[this.#active]);
    });
    this.#popover.addEventListener("beforetoggle", ({ newState }) => {
      if (newState !== "open") return;
      this.#search.value = "";
      this.#render(review.state.value.path);
      requestAnimationFrame(() => this.#activate(this.#active));
    });
    this.#search.addEventListener("input", () => this.#render());
    this.#search.addEventListener("keydown", (event) => this.#onKey(event));
    // A click in the page's frame is not one outside the list, as far as the browser can tell.
    addEventListener("blur", () => this.isConnected && this.#popover.togglePopover(false));
  }

  open() {
    if (!this.hidden) this.#popover.showPopover();
  }

  /** @param {string | null} [active] By default, the first. */
  #render(active) {
    const { pages, notes, path: present } = this.#review.state.value;
    const open = Map.groupBy(notes.filter(isOpen), ({ path }) => path);
    const words = this.#search.value.toLowerCase().split(/\s+/);
    const found = pages
      .filter((path) => words.every((word) => path.toLowerCase().includes(word)))
      .sort((a, b) => Number(open.has(b)) - Number(open.has(a)));
    // An app has routes that the review has not been to.
    const typed = this.#search.value.trim();
    const route = typed.replace(/^\/?/, "/");
    const isRoute = typed && /^\/(?!\/)/.test(route) && !found.includes(route);
    if (this.#review.app && isRoute) found.push(route);
    this.#listed = found.filter((path, index) => index < MAX_ROWS || path === present);

    const rows = this.#listed.map((path, index) => {
      const count = open.get(path)?.length;
      const row = h(
        "div",
        { id: `page-${index}`, role: "option", "aria-current": String(path === present) },
        icon("check"),
        h("bdi", {}, path),
        count !== undefined &&
          h("span", { class: "badge", "data-tone": "waiting" }, `${count} open`),
      );
      row.addEventListener("click", () => this.#choose(path));
      return row;
    });
    fill(this.#options, ...rows);
    const all = counted(found.length, "page");
    this.#foot.textContent =
      rows.length < found.length ? `${rows.length} of ${all}. Type to find the others.` : all;
    this.#activate(this.#listed.indexOf(active ?? ""));
  }

  /** @param {number} index */
  #activate(index) {
    this.#active = Math.max(0, Math.min(index, this.#listed.length - 1));
    const row = this.#options.children[this.#active];
    this.#options.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    this.#search.removeAttribute("aria-activedescendant");
    if (!row) return;
    row.ariaSelected = "true";
    row.scrollIntoView({ block: "nearest" });
    this.#search.setAttribute("aria-activedescendant", row.id);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const [step, path] = [STEPS[event.key], this.#listed[this.#active]];
    if (isComposing(event)) return;
    if (step) this.#activate(this.#active + step);
    else if (event.key === "Enter" && path) this.#choose(path);
    else return;
    event.preventDefault();
  }

  /** @param {string} path */
  #choose(path) {
    this.#popover.hidePopover();
    this.#review.goTo(path);
  }
}

customElements.define("page-list", PageList);
