// The reviews' pictures. Each may cost the server a render, so they are asked for one at a time, once in view.

import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @import { Session } from "../core/types.js" */
/** @import { Team } from "./api.js" */

/** After a refusal, which means that the server has other work. */
const PAUSE_MS = 4000;
const ATTEMPTS = 3;

export class Pictures {
  #team;
  /**
   * By version. Null for one that has none.
   * @type {Map<string, string | null>}
   */
  #known = new Map();
  /** @type {Set<HTMLElement>} */
  #inView = new Set();
  #isLoading = false;
  #sightings = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      this.#inView[isIntersecting ? "add" : "delete"](/** @type {HTMLElement} */ (target));
    }
    this.#load();
  });

  /** @param {Team} team */
  constructor(team) {
    this.#team = team;
  }

  /**
   * It shows an icon until it has the picture, and for good on a server without a browser.
   * @param {Session} review
   */
  frame({ kind, latest_version_id: version }) {
    const attributes = { class: "picture", "data-kind": kind, "data-version": version };
    const frame = h("div", attributes, icon(kind === "sketch" ? "pen" : "page"));
    if (this.#known.has(version)) this.#show(frame, version);
    else this.#sightings.observe(frame);
    return frame;
  }

  /**
   * @param {HTMLElement} frame
   * @param {string} version
   */
  #show(frame, version) {
    const src = this.#known.get(version);
    if (src) frame.replaceChildren(h("img", { src, alt: "" }));
  }

  async #load() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    // The loop also reaches what comes into view meanwhile.
    for (const frame of this.#inView) {
      const { version = "" } = frame.dataset;
      if (frame.isConnected) await this.#fetch(version);
      this.#show(frame, version);
      this.#sightings.unobserve(frame);
      this.#inView.delete(frame);
    }
    this.#isLoading = false;
  }

  /** @param {string} version */
  async #fetch(version) {
    for (let attempt = 0; attempt < ATTEMPTS && !this.#known.has(version); attempt++) {
      await this.#team.thumbnail(version).then(
        (picture) => this.#known.set(version, picture),
        () => new Promise((resolve) => setTimeout(resolve, PAUSE_MS)),
      );
    }
  }
}
