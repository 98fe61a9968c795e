// Seeded frames of the kinds that people and agents draw: tidy screens, and blocks dropped anywhere.

import fs from "node:fs";
import path from "node:path";
import { REPO } from "./server.js";

const KIT = JSON.parse(fs.readFileSync(path.join(REPO, "actors/document/sketch/src/kit.json")));
const PANELS = ["card", "section", "form"];
const LEAVES = Object.keys(KIT.blocks).filter((type) => ![...PANELS, "modal"].includes(type));
const SIZES = [...Object.values(KIT.frames), [360, 640], [1440, 1600]];
const WORDS = [
  ..."a an the Add Pay basil window delivery WWW Checkout 2,400 £19 o’clock".split(" "),
  ...["Подтверждение", "注文を確定する", "internationalisation", "<b>&", "🌿"],
];

class Drawing {
  elements = [];
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed, 0x9e3779b1) | 1;
  }

  /** A whole number from `least` to `most`. */
  between(least, most) {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return Math.round(least) + ((this.#state >>> 0) % Math.max(1, Math.round(most - least + 1)));
  }

  chance(percent) {
    return this.between(1, 100) <= percent;
  }

  pick(choices) {
    return choices[this.between(0, choices.length - 1)];
  }

  add(blockType, box) {
    const recipe = KIT.blocks[blockType];
    const words = () =>
      Array.from({ length: this.between(1, 9) }, () => this.pick(WORDS)).join(" ");
    const label = this.chance(70) ? recipe.label : this.chance(20) ? "" : words();
    this.elements.push({
      blockType,
      label,
      ...box,
      ...(this.chance(10) && { fontSize: this.between(10, 48) }),
      ...(this.chance(15) && { align: this.pick(["left", "center", "right"]) }),
      ...(this.chance(20) && { active: true }),
    });
  }

  /** Cuts a box into rows or columns, which are a little off where they were drawn by eye. */
  fill({ x, y, width, height }, depth) {
    if (width < 24 || height < 16) return;
    const isRow = width > 240 && this.chance(height < 120 ? 70 : 30);
    if (depth > 0 && depth < 4 && Math.min(width, height) > 120 && this.chance(35)) {
      this.add(this.pick([...PANELS, "image"]), { x, y, width, height });
      this.fill({ x: x + 16, y: y + 48, width: width - 32, height: height - 64 }, depth + 1);
    } else if (depth < 4 && (isRow || height > 120)) {
      const [count, gap] = [this.between(2, depth ? 4 : 6), this.pick([0, 8, 16, 24, 40])];
      const step = ((isRow ? width : height) + gap) / count;
      for (let at = 0; at < count; at++) {
        const part = isRow
          ? { x: x + at * step, y, width: step - gap, height }
          : { x, y: y + at * step, width, height: step - gap };
        if (this.chance(90)) this.fill(part, depth + 1);
      }
    } else {
      const type = this.pick(LEAVES);
      const [usualWidth, usualHeight] = KIT.blocks[type].size;
      const own = this.chance(40) ? width : Math.min(width, usualWidth);
      this.add(type, {
        x: x + (width - own) * this.pick([0, 0, 0.5, 1, 0.3]) + this.pick([0, 0, 0, -2, 3]),
        y: y + this.pick([0, 0, 0, -2, 3]),
        width: own,
        height: Math.min(height, usualHeight),
      });
    }
  }

  /** Four blocks around a fifth, which no straight line divides. */
  pinwheel({ x, y, width, height }) {
    const [across, down] = [width / 3, height / 3];
    for (const [column, row, wide, high] of [
      [0, 0, 2, 1],
      [2, 0, 1, 2],
      [1, 2, 2, 1],
      [0, 1, 1, 2],
      [1, 1, 1, 1],
    ]) {
      const size = { width: wide * across - 8, height: high * down - 8 };
      this.add(this.pick(LEAVES), { x: x + column * across, y: y + row * down, ...size });
    }
  }

  scatter(count, width, height) {
    for (let added = 0; added < count; added++) {
      const type = this.pick(Object.keys(KIT.blocks));
      const [wide, high] = KIT.blocks[type].size.map(
        (side) => (side * this.between(40, 150)) / 100,
      );
      const place = { x: this.between(-100, width + 20), y: this.between(-60, height + 20) };
      this.add(type, { ...place, width: wide, height: high });
      if (this.chance(15)) this.elements.at(-1).layer = this.between(-1, 2);
    }
  }
}

/** A frame with its blocks. In a tidy one, no block lies on another unless that holds it. */
export function generatedFrame(seed) {
  const drawing = new Drawing(seed);
  const [width, height] = drawing.pick(SIZES);
  const [kind, margin] = [seed % 4, drawing.pick([8, 16, 24, Math.round(width / 16)])];
  const body = { x: margin, y: 80, width: width - 2 * margin, height: height - 160 };
  if (drawing.chance(70)) drawing.add("navigation", { x: 0, y: 0, width, height: 56 });
  if (kind === 1) drawing.pinwheel(body);
  else if (kind !== 3) drawing.fill(body, 0);
  const foot = { x: 0, y: height - 60, width, height: 60 };
  if (drawing.chance(70)) drawing.add(drawing.pick(["navigation", "footer", "tabs"]), foot);
  if (kind >= 2) drawing.scatter(kind === 2 ? 4 : 30, width, height);
  return { width, height, isTidy: kind < 2, elements: drawing.elements };
}

/** The file of a sketch with these frames, and the frames with their ids. */
export function sketchOf(drawn) {
  let count = 0;
  const frames = drawn.map((frame) => {
    const id = `frame-${++count}`;
    const elements = frame.elements.map((it) => ({ ...it, id: `block-${++count}`, frameId: id }));
    return { ...frame, id, elements };
  });
  const napkin = JSON.stringify({
    format: "agentic-html/napkin",
    version: 1,
    frames: frames.map(({ id, width, height }) => {
      return { id, name: id, frameType: "custom", x: 0, y: 0, width, height };
    }),
    elements: frames.flatMap(({ elements }) => elements),
  });
  return { napkin, frames };
}
