import { button, svg } from "./dom.js";

/** Strokes on a 20 by 20 grid. */
export const PATHS = {
  comment: "M3.5 16.5V10A6.5 6.5 0 1 1 10 16.5z",
  pointer: "M4.5 3.5l11.5 5-5 2.3-2.3 5.2z",
  check: "M4.5 10.5l3.7 3.7 7.3-8.2",
  close: "M5.5 5.5l9 9m0-9l-9 9",
  chevron: "M5.5 12.5L10 8l4.5 4.5",
  alert: "M10 17a7 7 0 1 0 0-14 7 7 0 0 0 0 14zm0-10.5v4m0 3v.01",
  page: "M11 3H5v14h10V7zv4h4",
  pen: "M3.5 16.5l1-4 8.7-8.7a2.1 2.1 0 0 1 3 3l-8.7 8.7zM11.8 5.2l3 3",
  box: "M3.5 7V4.5H6m3 0h2m3 0h2.5V7m0 2.2v1.6m0 2.2v2.5H14m-3 0H9m-3 0H3.5V13m0-2.2V9.2",
  desktop: "M2.5 4h15v9.5h-15zM7 16.5h6m-3-3v3",
  tablet: "M4.5 2.5h11v15h-11zM9.5 14.8h1",
  phone: "M6.5 3h7v14h-7zM9.7 14.5h.6",
  history: "M3.5 10a6.5 6.5 0 1 0 2-4.7L3.5 7.2m0-3.4v3.4H7M10 6.8V10l2.2 1.5",
  more: "M4.5 10a.5.5 0 1 0 0 .01M10.5 10a.5.5 0 1 0 0 .01M16.5 10a.5.5 0 1 0 0 .01",
  image: "M3 4h14v12H3zm0 9.5L7.5 9l4 4 2-2 3.5 3.5M13 7.5v.01",
  plus: "M10 4.5v11M4.5 10h11",
  undo: "M7 4.5L3.5 8 7 11.5M3.5 8H12a4 4 0 0 1 0 8H9",
  fork: "M6 3v14m0-4c0-4 8-2 8-7V3",
  download: "M10 3v9.5M6.5 9l3.5 3.5L13.5 9M4 16.5h12",
  upload: "M10 13V3.5M6.5 7L10 3.5 13.5 7M4 16.5h12",
  eye: "M2 10s3-5.5 8-5.5 8 5.5 8 5.5-3 5.5-8 5.5S2 10 2 10zm8 2.2a2.2 2.2 0 1 0 0-4.4 2.2 2.2 0 0 0 0 4.4z",
  enlarge: "M12 3.5h4.5V8m0-4.5l-5 5M8 16.5H3.5V12m0 4.5l5-5",
  lock: "M5 9h10v8H5zm2 0V6.5a3 3 0 0 1 6 0V9",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  return iconOf(PATHS[name]);
}

/** @param {string} path */
export function iconOf(path) {
  const attributes = { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: path }));
}

/**
 * A button that shows only an icon.
 * @param {keyof typeof PATHS} name
 * @param {string} label
 * @param {() => unknown} action
 */
export function iconButton(name, label, action) {
  return button({ class: "quiet square", "aria-label": label, title: label }, action, icon(name));
}
