// A running app's notes, in the terms that the studio has for a page's.

/** @import { Described } from "../page/app-messages.js" */
/** @import { Anchor, Note, State } from "../core/types.js" */

/** The overlay's own numbers are below this. */
const FIRST_NUMBER = 9e8;
const NUMBERS = 99_999_989;
/** A note's quote may be clipped in the middle. */
const COMPARED_CHARS = 40;

/**
 * Gives each element of a note a number, by which the frame is asked about it. An app's pages are its routes.
 * @param {Note[]} notes
 * @param {State} state
 * @returns {Pick<State, "notes" | "pages">}
 */
export function asAppNotes(notes, { viewer, pages }) {
  const entry = viewer?.path?.replace(/#.*/, "") ?? "/";
  return {
    pages: [...new Set([entry, ...pages, ...notes.map(({ path }) => path)])],
    notes: notes.map((note) => ({
      ...note,
      anchor_element: numbered(note, note.anchor_element),
      more_anchors: note.more_anchors.map((anchor) => numbered(note, anchor)),
    })),
  };
}

/**
 * The number is the same in every visit, until the note is pinned to another element.
 * @param {Note} note
 * @param {Anchor} anchor
 */
function numbered({ id }, anchor) {
  const codes = Array.from(`${id} ${anchor.selector}`, (letter) => letter.charCodeAt(0));
  const digest = codes.reduce((sum, code) => (sum * 131 + code) % NUMBERS, 0);
  return { ...anchor, node: FIRST_NUMBER + digest };
}

/**
 * @param {Note} note
 * @returns {Omit<Described, "print">[]}
 */
export function elementsOf(note) {
  const anchors = note.kind === "page" ? [] : [note.anchor_element, ...note.more_anchors];
  return anchors.map(({ node = 0, selector, quote, nodePreview }, index) => {
    const seen = index === 0 ? note.rendered : undefined;
    return {
      node,
      route: addressOf(note),
      selector: seen?.selector ?? selector,
      tag: nodePreview?.tag ?? "",
      words: (seen?.text ?? quote?.exact ?? "").slice(0, COMPARED_CHARS),
      isAnswered: note.addressed_in.length > 0,
    };
  });
}

/**
 * @param {{ path: string, fragment?: string }} place
 * @param {boolean} [isRouteOnly] Leaves out a fragment that only names a place in the page.
 */
export function addressOf({ path, fragment = "" }, isRouteOnly = false) {
  return (isRouteOnly ? /^[/!]/.test(fragment) : fragment) ? `${path}#${fragment}` : path;
}
