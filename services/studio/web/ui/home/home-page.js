import { hasCode } from "../../core/api.js";
import { Home } from "../../core/home.js";
import { chosenParcel, droppedParcel } from "../../core/parcel.js";
import { explain, shortTime } from "../../core/words.js";
import { button, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { openModal } from "../modal.js";
import { lockedScreen } from "../screens.js";

/** @import { Parcel } from "../../core/parcel.js" */
/** @import { Session } from "../../core/types.js" */

/** Lists the sessions, and starts one from whatever is dropped on it. */
export class HomePage extends HTMLElement {
  #home = new Home();
  /** @type {Session[]} */
  #sessions = [];
  #search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search pages" });
  #list = h("div", {}, h("p", { class: "no-match" }, "Loading…"));
  #progress = h("p", { class: "upload-progress", role: "status" });
  #error = h("p", { class: "form-error", role: "alert" });

  constructor() {
    super();
    document.title = "Pages · Review";
    const logo = h("img", { src: "/studio/icon.svg", alt: "", width: "28", height: "28" });
    const choosers = [
      ...this.#chooser("Choose a file", { accept: ".html,.htm,.xhtml,.zip,.napkin" }, "primary"),
      ...this.#chooser("Choose a folder", { webkitdirectory: "" }, ""),
      button({}, () => this.#goTo(this.#home.newSketch()), "New sketch"),
    ];
    const target = h(
      "div",
      { class: "drop-target" },
      h("span", { class: "emblem" }, icon("upload")),
      h("h2", {}, "Drop an HTML file, a folder or a zip"),
      h("p", {}, "You review a copy, and can download it when you are done."),
      h("div", { class: "choosers" }, ...choosers),
      this.#progress,
      this.#error,
    );
    const listHeading = h(
      "div",
      { class: "list-heading" },
      h("h2", {}, "Your pages"),
      this.#search,
    );
    this.append(h("main", {}, h("h1", {}, logo, "Review"), target, listHeading, this.#list));

    this.#search.addEventListener("input", () => this.#renderList());
    this.addEventListener("dragover", (event) => {
      event.preventDefault();
      target.classList.add("inviting");
    });
    this.addEventListener("dragleave", () => target.classList.remove("inviting"));
    this.addEventListener("drop", (event) => {
      event.preventDefault();
      target.classList.remove("inviting");
      if (event.dataTransfer) this.#upload(droppedParcel(event.dataTransfer));
    });
    // A new key changes only the fragment, which loads nothing.
    addEventListener("hashchange", () => location.reload());
    addEventListener("focus", () => this.#load());
    this.#load();
  }

  /**
   * @param {string} label
   * @param {Record<string, string>} attributes
   * @param {string} className
   */
  #chooser(label, attributes, className) {
    const input = h("input", { type: "file", hidden: "", ...attributes });
    input.addEventListener("change", () => {
      const files = [...(input.files ?? [])];
      input.value = "";
      this.#upload(chosenParcel(files));
    });
    return [input, button({ class: className }, () => input.click(), label)];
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

  /** @param {Promise<string>} address */
  #goTo(address) {
    return address.then(
      (url) => location.assign(url),
      (error) => fill(this.#error, explain(error)),
    );
  }

  /** @param {Session} session */
  #row({ session_id, kind, name, source_path, open, updated_at }) {
    const enter = () => this.#goTo(this.#home.reviewUrl(session_id));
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

  /**
   * @param {Parcel | Promise<Parcel>} files
   * @param {string} [page]
   */
  async #upload(files, page) {
    fill(this.#error);
    fill(this.#progress, h("span", { class: "spinner" }), "Opening…");
    try {
      const outcome = await this.#home.upload(await files, page);
      if (typeof outcome === "string") location.assign(outcome);
      else this.#askWhich(outcome, (chosen) => this.#upload(files, chosen));
    } catch (error) {
      fill(this.#error, explain(error));
    }
    fill(this.#progress);
  }

  /**
   * @param {string[]} pages
   * @param {(page: string) => void} open
   */
  #askWhich(pages, open) {
    const offers = pages.map((page) => {
      const choose = () => {
        dialog.close();
        open(page);
      };
      return h("li", {}, button({ class: "session" }, choose, icon("page"), h("bdi", {}, page)));
    });
    const list = h("div", { class: "modal-body" }, h("ul", { class: "sessions" }, ...offers));
    const dialog = openModal("Which page?", "name-dialog", list);
    list.querySelector("button")?.focus();
  }
}

customElements.define("home-page", HomePage);
