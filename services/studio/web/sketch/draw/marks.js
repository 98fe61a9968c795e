// Follows one of the kit's recipes, as the server's `marks.rs` does.

import { clamp, svg } from "../../ui/dom.js";
import { LINE_HEIGHT, widthOf, wrap } from "./wrap.js";

/** @import { Box, Mark } from "../core/types.js" */

/**
 * A whole block, or one of its cells. Among cells, the first is active.
 * @typedef {{ area: Box, label: string, size: number, align?: string, active?: boolean }} Subject
 */

const ITEM_PADDING = 28;
const ROW_HEIGHT = 40;
const MOST_CELLS = 40;
/** @type {Record<string, [share: number, anchor: string]>} */
const ALIGNMENTS = { center: [0.5, "middle"], right: [1, "end"] };

/**
 * @param {Mark[]} marks
 * @param {Subject} subject
 * @returns {SVGElement[]}
 */
export function draw(marks, subject) {
  const applying = marks.filter(({ when }) => !when || (when === "active") === !!subject.active);
  return applying.flatMap((mark) => {
    const { box, line, text, across, down, grid, paint = "" } = mark;
    const places = numbers(box ?? line ?? text ?? across ?? down ?? grid ?? "", subject.area);
    if (line) return svg("polyline", { class: paint, points: places.join(" ") });
    const [x = 0, y = 0, right = 0, bottom = 0] = places;
    const area = { x, y, width: Math.max(0, right - x), height: Math.max(0, bottom - y) };
    if (box) return rectangle(area, paint, mark.round);
    const inner = { ...subject, area, align: subject.align ?? mark.align };
    if (text) return lines(mark, inner);
    const cells = across ? cellsAcross(inner) : down ? cellsDown(inner) : cellsOfGrid(inner);
    return cells.flatMap((cell) => draw(mark.marks ?? [], { ...cell, align: undefined }));
  });
}

/** @type {(area: Box, paint: string, round?: number) => SVGElement} */
export const rectangle = (area, paint, round = 0) =>
  svg("rect", { class: paint, ...area, rx: Math.min(round, area.width / 2, area.height / 2) });

/**
 * @param {string} places Pairs of x and y, each written as `12`, `50%` or `100%-12`.
 * @param {Box} area
 */
function numbers(places, { x, y, width, height }) {
  return places.split(" ").map((word, index) => {
    const [share, offset] = word.includes("%") ? word.split("%") : [0, word];
    const [start, length] = index % 2 ? [y, height] : [x, width];
    return start + (Number(share) / 100) * length + Number(offset);
  });
}

/** @type {(mark: Mark, subject: Subject) => SVGElement[]} */
function lines({ paint, bold, top }, { area, label, size, align = "" }) {
  const [rows, step] = [wrap(label, area, size, bold), size * LINE_HEIGHT];
  const [share, anchor] = ALIGNMENTS[align] ?? [0, ""];
  const first = area.y + size + (top ? 0 : (area.height - step * rows.length) / 2);
  const shared = { class: `${paint} ${anchor} ${bold ? "bold" : ""}`, "font-size": size };
  const x = area.x + area.width * share;
  return rows.flatMap((row, at) =>
    row ? svg("text", { ...shared, x, y: first + step * at }, row) : [],
  );
}

/**
 * A label's lines, or else what lies between its bars, or else its commas.
 * @param {string} label
 */
function itemsOf(label) {
  const separator = ["\n", "|"].find((mark) => label.trim().includes(mark)) ?? ",";
  return label
    .trim()
    .split(separator)
    .map((item) => item.trim());
}

/** @param {string} label */
const few = (label) => itemsOf(label).filter(Boolean).slice(0, MOST_CELLS);

/** @param {Subject} whole */
function cellsAcross(whole) {
  const [labels, { area, size, align = "" }] = [few(whole.label), whole];
  const words = labels.reduce((sum, label) => sum + widthOf(label, size, true), 0);
  const padding = clamp((area.width - words) / labels.length, 0, ITEM_PADDING);
  const spare = Math.max(0, area.width - words - padding * labels.length);
  let x = area.x + spare * (ALIGNMENTS[align]?.[0] ?? 0);
  return labels.map((label, index) => {
    const width = widthOf(label, size, true) * Math.min(1, area.width / words) + padding;
    x += width;
    return { ...whole, label, active: index === 0, area: { ...area, x: x - width, width } };
  });
}

/** @param {Subject} whole */
function cellsDown(whole) {
  return few(whole.label).map((label, row, { length }) => {
    const height = whole.area.height / length;
    const area = { ...whole.area, y: whole.area.y + height * row, height };
    return { ...whole, label, active: row === 0, area };
  });
}

/** @param {Subject} whole */
function cellsOfGrid(whole) {
  const [cells, { x, y, ...size }] = [whole.label.trim().split("\n").map(itemsOf), whole.area];
  const rows = clamp(Math.max(cells.length, Math.floor(size.height / ROW_HEIGHT)), 1, MOST_CELLS);
  const columns = clamp(Math.max(...cells.map(({ length }) => length)), 1, MOST_CELLS);
  const [width, height] = [size.width / columns, size.height / rows];
  return Array.from({ length: rows * columns }, (_, index) => {
    const [row, column] = [Math.floor(index / columns), index % columns];
    const area = { x: x + width * column, y: y + height * row, width, height };
    return { ...whole, label: cells[row]?.[column] ?? "", active: row === 0, area };
  });
}
