import { hasCode } from "../../core/api.js";
import { Home } from "../../core/home.js";
import { explain, shortTime } from "../../core/words.js";
import { button, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { lockedScreen } from "../screens.js";
import { DropTarget } from "./drop-target.js";

/** @import { Session } from "../../core/types.js" */

/** Lists the sessions, and starts one from whatever is dropped on it. */
export class HomePage extends HTMLElement {
  #home = new Home();
  /** @type {Session[]} */
  #sessions = [];
  #search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search pages" });
  #list = h("div", {}, h("p", { class: "no-match" }, "Loading…"));
  #target = new DropTarget(
    this.#home,
    "You review a copy, and can download it when you are done.",
    (url) => location.assign(url),
  );

  constructor() {
    super();
    document.title = "Pages · Review";
    const logo = h("img", { src: "/studio/icon.svg", alt: "", width: "28", height: "28" });
    const target = this.#target.element;
    const listHeading = h(
      "div",
      { class: "list-heading" },
      h("h2", {}, "Your pages"),
      this.#search,
    );
    this.append(h("main", {}, h("h1", {}, logo, "Review"), target, listHeading, this.#list));

    this.#search.addEventListener("input", () => this.#renderList());
    // A new key changes only the fragment, which loads nothing.
    addEventListener("hashchange", () => location.reload());
    addEventListener("focus", () => this.#load());
    this.#load();
  }

  async #load() {
    try {
      const sessions = await this.#home.sessions();
      const isSame = JSON.stringify(sessions) === JSON.stringify(this.#sessions);
      this.#sessions = sessions;
      if (!isSame || !this.#list.querySelector("ul")) this.#renderList();
    } catch (error) {
      if (hasCode(error, "UNAUTHENTICATED")) return this.replaceWith(lockedScreen());
      const again = button({}, () => this.#load(), "Try again");
      fill(this.#list, h("div", { class: "no-match" }, h("p", {}, explain(error)), again));
    }
  }

  #renderList() {
    const words = this.#search.value.toLocaleLowerCase().split(/\s+/);
    const found = this.#sessions.filter(({ name, source_path = "" }) =>
      words.every((word) => `${name} ${source_path}`.toLocaleLowerCase().includes(word)),
    );
    const none =
      this.#sessions.length > 0
        ? "No page matches."
        : "Pages that you or your agent open will be listed here.";
    const list = h("ul", { class: "sessions" }, ...found.map((session) => this.#row(session)));
    fill(this.#list, found.length > 0 ? list : h("p", { class: "no-match" }, none));
  }

  /** @param {Session} session */
  #row({ session_id, kind, name, source_path, open, updated_at }) {
    const enter = () => this.#target.goTo(this.#home.reviewUrl(session_id));
    const origin = kind === "sketch" ? "Sketch" : (source_path ?? "Uploaded");
    const row = button(
      { class: "session" },
      enter,
      icon(kind === "sketch" ? "pen" : "page"),
      h("span", {}, h("bdi", {}, name), h("small", {}, origin)),
      !open && h("span", { class: "chip" }, "Closed"),
      h("time", { datetime: updated_at }, shortTime(updated_at)),
    );
    return h("li", {}, row);
  }
}

customElements.define("home-page", HomePage);
