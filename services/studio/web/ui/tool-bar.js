import { deviceOf } from "../core/notes.js";
import { button, choiceGroup, fill, h } from "./dom.js";
import { openHistory } from "./history/version-history.js";
import { icon, iconButton } from "./icons.js";
import { logo } from "./logo.js";
import { MoreMenu } from "./more-menu.js";
import { PageList } from "./page-list.js";
import { PeopleHere } from "./people.js";

/** @import { Review } from "../core/review.js" */

const TOOLS = /** @type {const} */ ([
  ["comment", "comment", "Comment", "Click a part, or drag over words (C)"],
  ["draw", "pen", "Draw", "Circle something in ink (D)"],
  ["box", "box", "Box", "Drag a box around an area (B)"],
  ["use", "pointer", "Use page", "Open menus, tabs and slides (V)"],
]);

const DEVICES = /** @type {const} */ ([
  ["desktop", "Desktop width"],
  ["tablet", "Tablet width"],
  ["phone", "Phone width"],
]);

/** The page's name, the tools and widths, who is here, and Done. */
export class ToolBar extends HTMLElement {
  #tools;
  pages;

  /** @param {Review} review */
  constructor(review) {
    super();
    const { state, layout } = review;
    this.role = "banner";
    this.#tools = choiceGroup(
      "What the pointer does",
      TOOLS.map(([mode, picture, label, title]) => [
        mode,
        { title, "aria-label": label },
        icon(picture),
        h("span", {}, label),
      ]),
      (mode) => review.setMode(mode),
      { isOneStop: true },
    );
    const devices = choiceGroup(
      "Width",
      DEVICES.map(([device, title]) => [
        device,
        { class: "square", title, "aria-label": title },
        icon(device),
      ]),
      (device) => state.update({ device }),
      { isOneStop: true },
    );
    const name = h("h1", { dir: "auto" });
    const home = h("span", { class: "logo" }, logo(false));
    const doneTitle = "Tell the agent that you have no more notes";
    const done = button(
      { class: "primary done", title: doneTitle },
      () => review.ending.done(),
      "Done",
    );
    const history = iconButton("history", "History", () => openHistory(review));
    Object.assign(history, { title: "History (H)", ariaKeyShortcuts: "H" });
    const agentView = iconButton("eye", "Agent’s view", () => review.agentView.toggle());
    this.pages = new PageList(review);
    const more = new MoreMenu(review);
    this.append(
      h("div", { class: "identity" }, home, name, this.pages),
      h("div", { class: "tools" }, this.#tools.element, devices.element),
      h("div", { class: "ending" }, new PeopleHere(review), agentView, history, more, done),
    );

    state.watch(
      ["viewer", "mode", "finished", "done"],
      ({ viewer, mode, finished, done: isDone }) => {
        name.textContent = viewer?.name ?? "Review";
        this.#tools.press(mode);
        done.classList.toggle("primary", !finished && !isDone);
      },
    );
    state.watch(["viewer", "pages"], ({ viewer, pages }) => {
      name.classList.toggle("unseen", pages.length > 1 && /\.x?html?$/i.test(viewer?.name ?? ""));
    });
    state.watch(["viewer"], ({ viewer }) => {
      if (viewer && !viewer.is_guest && !home.querySelector("a")) fill(home, logo(true));
      [agentView.hidden, history.hidden] = [review.app !== null, review.app?.isGuest ?? false];
    });
    state.watch(["agentView"], (now) => {
      agentView.ariaPressed = String(now.agentView);
    });
    layout.watch(["frame"], () => devices.press(deviceOf(review.viewport.width)));
  }

  /** @override */
  focus() {
    [...this.#tools.element.querySelectorAll("button")].find((it) => it.tabIndex === 0)?.focus();
  }
}

customElements.define("tool-bar", ToolBar);
