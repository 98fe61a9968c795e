// What follows from a note: where it points, and which lists it belongs in.

/** @import { Anchor, Device, Filter, Note, Pointer, State } from "./types.js" */

/** The draft's name in `markKey`. */
export const DRAFT = "draft";

/** @type {Record<Filter["state"], { label: string, holds: Note["disposition"][] | null }>} */
export const STATE_FILTERS = {
  all: { label: "All notes", holds: null },
  open: { label: "Waiting", holds: ["open"] },
  stuck: { label: "Needs you", holds: ["asked", "failed"] },
  changed: { label: "To check", holds: ["addressed"] },
  closed: { label: "Closed", holds: ["accepted", "dropped"] },
};

/**
 * @param {Note} note
 * @param {Filter} filter
 */
export function passes({ disposition, author }, filter) {
  const hasState = STATE_FILTERS[filter.state].holds?.includes(disposition) ?? true;
  return hasState && ["", author.id].includes(filter.author);
}

/**
 * It still waits for an agent, or for an answer.
 * @param {Note} note
 */
export function isOpen({ disposition }) {
  return ["open", "asked", "failed"].includes(disposition);
}

/**
 * An edit was made for it, and has been neither undone nor taken back. Its state does not say so:
 * a note that is reopened or withdrawn leaves its change in the page.
 * @param {Note} note
 */
export function hasChange({ addressed_in, reverted_in = "", taken_back }) {
  const latest = addressed_in.at(-1) ?? "";
  return !taken_back && latest.localeCompare(reverted_in, "en", { numeric: true }) > 0;
}

/**
 * The notes of each page, in the order of each page's first.
 * @param {Note[]} notes
 */
export function byPage(notes) {
  return Map.groupBy(notes, ({ path }) => path);
}

/**
 * Names one of the elements that a note or the draft is about.
 * @param {string} id
 * @param {number} index
 */
export function markKey(id, index = 0) {
  return `${id} ${index}`;
}

/**
 * Where a note points in the version that it was read in. Null for an element that is gone.
 * @param {Note} note
 * @returns {(Pointer | null)[]}
 */
export function pointersOf({ kind, anchor_element: main, more_anchors: more }) {
  /** @param {Anchor} anchor */
  const pointer = (anchor) => {
    const quote = kind === "text" && anchor === main ? anchor.quote : null;
    return anchor.selector ? { node: anchor.node ?? null, quote } : null;
  };
  return kind === "page" ? [] : [main, ...more].map(pointer);
}

/**
 * Where the draft points in a version, as far as that is known.
 * @param {State} state
 * @param {string | null} version
 * @returns {(Pointer | null)[]}
 */
export function draftPointers({ draft, draftMoved }, version) {
  if (draft?.version === version) return draft.targets.map(({ node, quote }) => ({ node, quote }));
  return draftMoved?.version === version ? draftMoved.pointers : [];
}

/**
 * @param {number} width
 * @returns {Device}
 */
export function deviceOf(width) {
  return width < 600 ? "phone" : width <= 820 ? "tablet" : "desktop";
}
