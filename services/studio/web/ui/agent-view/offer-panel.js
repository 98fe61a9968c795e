import { headline, indexOfRequest, partName, request, spoken } from "../../core/agent-view.js";
import { button, fill, h } from "../dom.js";
import { icon, iconButton } from "../icons.js";

/** @import { Review } from "../../core/review.js" */
/** @import { Action, Annotated, Issue, Offer, Resource, State } from "../../core/types.js" */
/** @import { Child } from "../dom.js" */

/**
 * The agent's view, in words: the page's problems, items and actions.
 * Fires `close` when it gives up the focus.
 */
export class OfferPanel extends HTMLElement {
  #review;
  #body = h("div", { class: "panel-body" });
  /** @type {[Annotated, HTMLElement][]} */
  #headings = [];
  /**
   * Each brings one issue's button up to date with the notes.
   * @type {(() => void)[]}
   */
  #refreshers = [];

  /** @param {Review} review */
  constructor(review) {
    super();
    this.#review = review;
    const { state, agentView } = review;
    this.role = "complementary";
    this.ariaLabel = "What agents see";
    const close = iconButton("close", "Back to the notes", () => agentView.toggle(false));
    const header = h("div", { class: "panel-header" }, h("h2", {}, "Agent’s view"), close);
    this.append(header, this.#body);

    state.watch(["agentView", "draft"], (now) => {
      const hadFocus = this.contains(document.activeElement);
      this.hidden = !now.agentView;
      this.toggleAttribute("writing", now.draft !== null);
      if (this.hidden && hadFocus) this.dispatchEvent(new Event("close"));
    });
    state.watch(["offer"], ({ offer }) => {
      [this.#headings, this.#refreshers] = [[], []];
      fill(this.#body, ...this.#content(offer));
    });
    state.watch(["notes", "offer"], () => {
      for (const refresh of this.#refreshers) refresh();
    });
    state.watch(["selectedPart"], ({ selectedPart }) => {
      for (const [part, heading] of this.#headings) {
        heading.ariaPressed = String(part === selectedPart);
      }
    });
  }

  /**
   * @param {State["offer"]} offer
   * @returns {Child[]}
   */
  #content(offer) {
    if (offer === null) {
      return [h("p", { class: "no-match" }, h("span", { class: "spinner" }), "Reading the page…")];
    }
    if (offer === "failed") {
      const again = button({}, () => this.#review.agentView.load(), "Try again");
      return [h("p", { class: "no-match" }, "The page couldn’t be read as an agent would.", again)];
    }
    if (offer.parts.length === 0) return [this.#empty()];
    const { parts, omitted } = offer;
    const problems = parts.flatMap((part) =>
      (part.issues ?? []).map((issue) => this.#problem(offer, part, issue)),
    );
    const items = parts.flatMap((part) =>
      part.resource ? [this.#card(part, "resource", partName(part), facts(part.resource))] : [],
    );
    const actions = parts.flatMap((part) =>
      part.action ? [this.#card(part, "action", partName(part), ...terms(part.action))] : [],
    );
    const isSound = h("p", { class: "all-clear", "data-tone": "done" }, icon("check"));
    isSound.append("Nothing here will confuse an agent.");
    return [
      problems.length > 0 ? section("Problems", problems) : isSound,
      section("Items", items),
      section("Actions", actions),
      omitted > 0 &&
        h("p", { class: "no-match" }, `${omitted.toLocaleString()} more aren’t shown.`),
    ];
  }

  #empty() {
    const text = "This page doesn’t yet tell agents what it shows, or what they can do on it.";
    return h(
      "div",
      { class: "empty" },
      h("span", { class: "emblem" }, icon("eye")),
      h("h3", {}, "Nothing is marked for agents"),
      h("p", {}, text),
    );
  }

  /**
   * @param {Offer} offer
   * @param {Annotated} part
   * @param {Issue} issue
   */
  #problem({ version }, part, issue) {
    const { state, composer } = this.#review;
    const asked = () => indexOfRequest(state.value, part, issue);
    const note = button({}, () => {
      const sent = state.value.notes[asked()];
      if (sent) return this.#review.select(sent.id);
      state.update({ selectedPart: part });
      composer.aboutPart(version, part, request(issue));
    });
    this.#refreshers.push(() => {
      note.textContent = asked() < 0 ? "Make a note" : `See note ${asked() + 1}`;
    });
    const unnamed = part.action && !part.action.name && part.action.description;
    const where = unnamed || partName(part) || issue.context;
    return this.#card(
      part,
      issue.level === "error" ? "failed" : "asked",
      headline(issue),
      where && h("p", { class: "subject" }, h("bdi", {}, where)),
      h("p", { class: "part-detail" }, issue.message),
      h("div", { class: "note-actions" }, note),
    );
  }

  /**
   * @param {Annotated} part
   * @param {string} tone
   * @param {string} title
   * @param {Child[]} details
   */
  #card(part, tone, title, ...details) {
    const { state } = this.#review;
    const heading = button(
      { class: "part-heading", "aria-pressed": "false", title: "Show it on the page" },
      () => state.update({ selectedPart: state.value.selectedPart === part ? null : part }),
      h("span", { class: "dot" }),
      h("bdi", {}, title),
    );
    this.#headings.push([part, heading]);
    return h("li", { class: "part", "data-tone": tone }, heading, ...details);
  }
}

/**
 * @param {string} title
 * @param {HTMLElement[]} cards
 */
function section(title, cards) {
  const heading = h("h3", {}, title, h("span", { class: "count" }, String(cards.length)));
  return cards.length > 0 && h("div", { class: "parts" }, heading, h("ul", {}, ...cards));
}

/**
 * A resource's properties, as an agent reads them.
 * @param {Resource} resource
 */
function facts({ properties }) {
  /** @param {unknown} value */
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const rows = Object.entries(properties).flatMap(([name, { value, values, currency }]) => [
    h("dt", {}, spoken(name)),
    h("dd", { dir: "auto" }, `${(values ?? [value]).map(text).join(", ")} ${currency ?? ""}`),
  ]);
  return rows.length > 0 && h("dl", { class: "part-detail" }, ...rows);
}

/**
 * What an action does, needs and risks.
 * @param {Action} action
 */
function terms({ description, params = [], hints = {} }) {
  const names = [...new Set(params.map(({ name }) => name))].join(", ");
  const cautions = [
    hints.risk && `${hints.risk} risk`,
    hints.cost && `costs ${hints.cost} ${hints.costCurrency ?? ""}`,
    hints.reversible === false && "can’t be undone",
  ].flatMap((caution) => (caution ? [h("span", { class: "chip" }, spoken(caution))] : []));
  return [
    description && h("p", { class: "part-detail", dir: "auto" }, description),
    names && h("p", { class: "subject" }, h("b", {}, "Takes"), h("bdi", {}, names)),
    cautions.length > 0 && h("p", { class: "note-actions" }, ...cautions),
  ];
}

customElements.define("offer-panel", OfferPanel);
