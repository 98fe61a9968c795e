import { button, h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Review } from "../core/review.js" */

/** The page's name, the switch between commenting and using it, and Done. */
export class ToolBar extends HTMLElement {
  #comment;

  /** @param {Review} review */
  constructor(review) {
    super();
    this.role = "banner";
    const name = h("h1", { dir: "auto" });
    const comment = button({}, () => review.setMode("comment"), icon("comment"), "Comment");
    const use = button({}, () => review.setMode("use"), icon("pointer"), "Use page");
    const doneTitle = "Tell the agent that you have no more notes";
    const done = button({ class: "primary done", title: doneTitle }, () => review.finish(), "Done");
    this.#comment = comment;
    const logo = h("img", { src: "/studio/icon.svg", alt: "", width: "24", height: "24" });
    this.append(
      h("div", { class: "identity" }, logo, name),
      h("div", { class: "switch", role: "group", "aria-label": "What a click does" }, comment, use),
      done,
    );

    review.state.watch(["viewer", "mode", "finished"], ({ viewer, mode, finished }) => {
      name.textContent = viewer?.name ?? "Review";
      if (viewer) document.title = `${viewer.name} · Review`;
      comment.ariaPressed = String(mode === "comment");
      use.ariaPressed = String(mode === "use");
      done.classList.toggle("primary", !finished);
    });
  }

  /** @override */
  focus() {
    this.#comment.focus();
  }
}

customElements.define("tool-bar", ToolBar);
