/** @import { Api } from "./api.js" */
/** @import { Store } from "./store.js" */
/** @import { Annotated, Issue, State } from "./types.js" */

/** A catalogue can have thousands, which nobody reads and which would slow the page. */
const MAX_PARTS = 500;

/** @type {Record<string, string>} */
const HEADLINES = {
  "action-unnamed": "An action has no name",
  "cross-origin-endpoint": "An action leads to another site",
  "duplicate-id": "Two items can’t be told apart",
  "invalid-boolean": "A setting isn’t a yes or a no",
  "invalid-enum": "A setting has an unknown value",
  "invalid-json": "A setting can’t be read",
  "invalid-max": "A limit isn’t a number",
  "invalid-meta-json": "The page’s description can’t be read",
  "invalid-min": "A limit isn’t a number",
  "min-gt-max": "A field’s limits contradict each other",
  "resource-incomplete": "An item doesn’t say what it is",
  "resource-not-navigable": "An item’s link is hidden from agents",
  "unknown-attribute": "A setting has an unknown name",
};

/** What the latest version offers to agents. It is read only while the view is open. */
export class AgentView {
  #api;
  #state;

  /**
   * @param {Api} api
   * @param {Store<State>} state
   */
  constructor(api, state) {
    this.#api = api;
    this.#state = state;
    state.watch(["agentView", "head", "path"], () => this.load());
    // A note that is chosen needs the list that this view replaces.
    state.watch(["selectedNote"], ({ selectedNote }) => selectedNote && this.toggle(false));
  }

  toggle(agentView = !this.#state.value.agentView) {
    const unchosen = agentView ? { selectedNote: null } : { offer: null, selectedPart: null };
    this.#state.update({ agentView, ...unchosen });
  }

  async load() {
    const { agentView, head: version, path } = this.#state.value;
    if (!agentView || !version || !path) return;
    const offer = await this.#api
      .call("inspect_page", { version_id: version, path, view: "elements" })
      .then(({ result }) => ({ version, path, ...shortened(/** @type {Annotated[]} */ (result)) }))
      .catch((error) => {
        console.warn("The page was not inspected", error);
        return /** @type {const} */ ("failed");
      });
    const now = this.#state.value;
    if (now.agentView && now.head === version && now.path === path)
      this.#state.update({ offer, selectedPart: null });
  }
}

/**
 * Parts with issues are the last to be left out.
 * @param {Annotated[]} all
 */
function shortened(all) {
  const ranked = all.toSorted((a, b) => Number(!a.issues) - Number(!b.issues));
  const kept = new Set(ranked.slice(0, MAX_PARTS));
  return { parts: all.filter((part) => kept.has(part)), omitted: all.length - kept.size };
}

/**
 * A part's name in the layout's boxes.
 * @param {Annotated} part
 */
export function partKey({ node }) {
  return `part ${node}`;
}

/** @param {Annotated} part */
export function partName({ resource, action }) {
  if (action) return spoken(action.name || "Unnamed action");
  return resource ? [spoken(resource.type || "Item"), resource.id].filter(Boolean).join(" ") : "";
}

/**
 * `add_to_cart` as "Add to cart".
 * @param {string} name
 */
export function spoken(name) {
  return name.replace(/[_-]+/g, " ").replace(/^./u, (first) => first.toUpperCase());
}

/** @param {Issue} issue */
export function headline({ code }) {
  return HEADLINES[code] ?? "Agents may misread this";
}

/**
 * The words of a note that asks for an issue to be fixed.
 * @param {Issue} issue
 */
export function request({ message }) {
  return `Fix this for agents: ${message}`;
}

/**
 * The place in `notes` of the one that already asks for it, or -1.
 * @param {State} state
 * @param {Annotated} part
 * @param {Issue} issue
 */
export function indexOfRequest({ notes, path: present }, { node }, { message }) {
  return notes.findLastIndex(
    ({ path, anchor_element, comment, disposition }) =>
      path === present &&
      anchor_element.node === node &&
      comment.includes(message) &&
      disposition !== "dropped",
  );
}
