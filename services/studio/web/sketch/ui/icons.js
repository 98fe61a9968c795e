import { button } from "../../ui/dom.js";
import { iconOf, PATHS as SHARED } from "../../ui/icons.js";

/** Strokes on a 20 by 20 grid, like the review's. */
const PATHS = {
  select: SHARED.pointer,
  hand: "M10 2.5v15M2.5 10h15M8 4.5l2-2 2 2M8 15.5l2 2 2-2M4.5 8l-2 2 2 2M15.5 8l2 2-2 2",
  frame: "M6.5 3v14M13.5 3v14M3 6.5h14M3 13.5h14",
  container: "M5.5 4h9a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-9a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z",
  text: "M4.5 6V4h11v2M10 4v12M7.5 16h5",
  note: SHARED.comment,
  flow: "M3 15c7 0 4-9 13-9m-3-3l3.5 3L13 9",
  block: "M3 6.5h14v7H3zM7 10h6",
  undo: SHARED.undo,
  redo: "M13 4.5L16.5 8 13 11.5M16.5 8H8a4 4 0 0 0 0 8h3",
  play: "M6 4l10 6-10 6z",
  pen: SHARED.pen,
  back: "M12 4.5L6.5 10l5.5 5.5",
  plus: SHARED.plus,
  minus: "M4.5 10h11",
  fit: "M3.5 7.5v-4h4m5 0h4v4m0 5v4h-4m-5 0h-4v-4",
  sliders: "M3 6.5h8m4 0h2M3 13.5h2m4 0h8M13 4.5v4M7 11.5v4",
  copy: "M7 7h9.5v9.5H7zM13 4H3.5V13",
  trash: "M4 6h12M8 6V3.5h4V6M5.5 6l.7 10.5h7.6l.7-10.5",
  front: "M10 16.5V7M6.5 10.5L10 7l3.5 3.5M4 3.5h12",
  behind: "M10 3.5V13M6.5 9.5L10 13l3.5-3.5M4 16.5h12",
  left: "M3.5 3v14M7 7h9M7 13h5",
  centre: "M10 3v14M4 7h12M6.5 13h7",
  right: "M16.5 3v14M4 7h9M8 13h5",
  top: "M3 3.5h14M7 7v9M13 7v5",
  middle: "M3 10h14M7 4v12M13 6.5v7",
  bottom: "M3 16.5h14M7 4v9M13 8v5",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return iconOf(PATHS[name]);
}

/**
 * A button that shows only an icon.
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} action Presses are taken even while it is under way.
 */
export function iconButton(name, label, action) {
  const attributes = { class: "quiet square", "aria-label": label, title: label };
  return button(attributes, () => void action(), icon(name));
}
