// Breaks text into lines with the sums of the server's `wrap.rs`, so that an export looks the same.

export const LINE_HEIGHT = 1.3;

/** @type {[string, number][]} */
const WIDTHS = [
  ["ijl'|", 0.23],
  [" ftI.,:;!/", 0.28],
  ["r-()", 0.34],
  ["cksvxyz", 0.5],
  ["mMW@%", 0.88],
  ["wABCDEFGHJKLNOPQRSTUVXYZ", 0.7],
];
const EMS = new Map(WIDTHS.flatMap(([letters, em]) => [...letters].map((it) => [it, em])));

/** @type {(text: string, size: number, bold?: boolean) => number} */
export function widthOf(text, size, bold) {
  let ems = 0;
  for (const letter of text) ems += EMS.get(letter) ?? (letter >= "\u2e80" ? 1 : 0.56);
  return ems * size * (bold ? 1.07 : 1);
}

/**
 * The lines that fit, of which there is always room for one. An ellipsis stands for the rest.
 * @param {string} text
 * @param {{ width: number, height: number }} room
 * @param {number} size
 * @param {boolean} [bold]
 */
export function wrap(text, room, size, bold) {
  const most = Math.max(1, Math.floor(room.height / (size * LINE_HEIGHT) + 0.35));
  const fits = (/** @type {string} */ line) =>
    widthOf(line.trimEnd(), size, bold) <= room.width + 1;
  const lines = [];
  for (const paragraph of text.trim().split("\n")) {
    let line = fits(paragraph) ? paragraph : "";
    for (const letter of line ? "" : paragraph) {
      line += letter;
      if (lines.length > most) break;
      const cut = fits(line) ? 0 : line.lastIndexOf(" ") + 1 || line.length - letter.length;
      if (cut > 0) lines.push(line.slice(0, cut).trimEnd());
      line = line.slice(cut);
    }
    lines.push(line);
  }
  if (lines.length <= most) return lines;
  const last = [...(lines[most - 1] ?? "")];
  while (last.length > 0 && !fits(`${last.join("")}…`)) last.pop();
  return [...lines.slice(0, most - 1), `${last.join("")}…`];
}
