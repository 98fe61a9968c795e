/** Strokes on a 20 by 20 grid. */
const PATHS = {
  comment: "M3.5 16.5V10A6.5 6.5 0 1 1 10 16.5z",
  pointer: "M4.5 3.5l11.5 5-5 2.3-2.3 5.2z",
  check: "M4.5 10.5l3.7 3.7 7.3-8.2",
  close: "M5.5 5.5l9 9m0-9l-9 9",
  chevron: "M5.5 12.5L10 8l4.5 4.5",
  alert: "M10 17a7 7 0 1 0 0-14 7 7 0 0 0 0 14zm0-10.5v4m0 3v.01",
  page: "M11 3H5v14h10V7zv4h4",
  lock: "M5 9h10v8H5zm2 0V6.5a3 3 0 0 1 6 0V9",
};

const SVG = "http://www.w3.org/2000/svg";

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
