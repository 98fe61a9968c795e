import { openHistory } from "./history/version-history.js";
import { openShortcutSheet } from "./modal.js";

/** @import { Review } from "../core/review.js" */

const ALT = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌥" : "Alt";

/** @type {Record<string, [keys: string, meaning: string][]>} */
const SHEET = {
  Tools: [
    ["C", "Comment"],
    ["D", "Draw"],
    ["B", "Box an area"],
    ["V", "Use the page"],
    ["1 2 3", "Desktop, tablet, phone"],
  ],
  "In the page": [
    ["↑ ↓", "Move from part to part"],
    ["Enter", "Comment on that part"],
    ["Shift Enter", "Add it to the note"],
    ["Esc", "Back to the tool bar"],
  ],
  Writing: [
    ["Enter", "Send"],
    ["Shift Enter", "New line"],
    [`${ALT} ↑ ↓`, "The part around or inside"],
    ["Esc", "Put the note away for now"],
  ],
  Reviewing: [
    ["J K", "Next and previous note"],
    ["G", "Go to another page"],
    ["P", "Note on the whole page"],
    ["H", "History"],
    ["A", "Agent’s view"],
    ["?", "These shortcuts"],
  ],
};

export function openShortcuts() {
  openShortcutSheet(SHEET);
}

/**
 * What each key does. The page can forge these, so none of them changes anything on the server.
 * @param {Review} review
 * @param {() => void} focusNote
 * @returns {Map<string, () => void>}
 */
export function shortcutsOf(review, focusNote) {
  /** @param {1 | -1} step */
  const selectNext = (step) => {
    review.selectNext(step);
    focusNote();
  };
  return new Map(
    Object.entries({
      c: () => review.setMode("comment"),
      d: () => review.setMode("draw"),
      b: () => review.setMode("box"),
      v: () => review.setMode("use"),
      1: () => review.state.update({ device: "desktop" }),
      2: () => review.state.update({ device: "tablet" }),
      3: () => review.state.update({ device: "phone" }),
      j: () => selectNext(1),
      k: () => selectNext(-1),
      p: () => review.composer.aboutPage(),
      h: () => review.app?.isGuest || openHistory(review),
      a: () => review.app || review.agentView.toggle(),
      "?": openShortcuts,
    }),
  );
}
