// Starts a review from a file, folder or zip that is chosen or dropped.

import { chosenParcel, droppedParcel } from "../../core/parcel.js";
import { explain } from "../../core/words.js";
import { button, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { openModal } from "../modal.js";

/** @import { Home } from "../../core/home.js" */
/** @import { Parcel } from "../../core/parcel.js" */

export class DropTarget {
  #home;
  #go;
  #explain;
  #progress = h("p", { class: "upload-progress", role: "status" });
  #error = h("p", { class: "form-error", role: "alert" });

  /**
   * @param {Home} home
   * @param {string} hint
   * @param {(address: string) => unknown} go Enters a review.
   */
  constructor(home, hint, go, explainError = explain) {
    this.#home = home;
    this.#go = go;
    this.#explain = explainError;
    const choosers = [
      ...this.#chooser("Choose a file", { accept: ".html,.htm,.xhtml,.zip,.napkin" }, "primary"),
      ...this.#chooser("Choose a folder", { webkitdirectory: "" }, ""),
      button({}, () => this.goTo(home.newSketch()), "New sketch"),
    ];
    this.element = h(
      "div",
      { class: "drop-target" },
      h("span", { class: "emblem" }, icon("upload")),
      h("h2", {}, "Drop an HTML file, a folder or a zip"),
      h("p", {}, hint),
      h("div", { class: "choosers" }, ...choosers),
      this.#progress,
      this.#error,
    );
    addEventListener("dragover", (event) => this.#invite(event, true));
    addEventListener("dragleave", (event) => this.#invite(event, false));
    addEventListener("drop", (event) => {
      const files = this.#invite(event, false);
      if (files) this.#upload(droppedParcel(files));
    });
  }

  /** @param {Promise<string>} address */
  goTo(address) {
    return address.then(this.#go).catch((error) => fill(this.#error, this.#explain(error)));
  }

  /**
   * The whole window takes files. Dragged text is left to the field that it is meant for.
   * @param {DragEvent} event
   * @param {boolean} isOver
   */
  #invite(event, isOver) {
    if (!this.element.isConnected || !event.dataTransfer?.types.includes("Files")) return null;
    event.preventDefault();
    this.element.classList.toggle("inviting", isOver);
    return event.dataTransfer;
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

  /**
   * @param {Parcel | Promise<Parcel>} files
   * @param {string} [page]
   */
  async #upload(files, page) {
    fill(this.#error);
    fill(this.#progress, h("span", { class: "spinner" }), "Opening…");
    try {
      const outcome = await this.#home.upload(await files, page);
      if (typeof outcome === "string") await this.#go(outcome);
      else askWhich(outcome, (chosen) => this.#upload(files, chosen));
    } catch (error) {
      fill(this.#error, this.#explain(error));
    }
    fill(this.#progress);
  }
}

/**
 * @param {string[]} pages
 * @param {(page: string) => void} open
 */
function askWhich(pages, open) {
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
