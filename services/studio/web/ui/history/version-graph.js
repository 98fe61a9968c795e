import {
  shortTime,
  versionAuthor,
  versionFiles,
  versionName,
  versionSummary,
} from "../../core/words.js";
import { button, fill, h, svg } from "../dom.js";

/** @import { Note, Version } from "../../core/types.js" */

const ROW_HEIGHT = 80;
const LANE_WIDTH = 14;

/** A session's versions, newest first, with a line from each to its parent. */
export class VersionGraph extends HTMLElement {
  #choose;

  /** @param {(version: Version) => void} choose */
  constructor(choose) {
    super();
    this.#choose = choose;
  }

  /**
   * @param {Version[]} versions Oldest first.
   * @param {string | null} head
   * @param {Note[]} notes
   */
  draw(versions, head, notes) {
    const lanes = lanesOf(versions);
    const places = new Map(
      versions.map(({ id }, index) => {
        const [lane, row] = [lanes[index] ?? 0, versions.length - 1 - index];
        return [id, { x: 18 + lane * LANE_WIDTH, y: row * ROW_HEIGHT + 16 }];
      }),
    );
    const [lines, dots] = [svg("g", {}), svg("g", {})];
    for (const { id, parentId, fork } of versions) {
      const [{ x, y } = { x: 0, y: 0 }, from] = [places.get(id), places.get(parentId ?? "")];
      const kind = fork ? "fork" : id === head ? "head" : "";
      const bend =
        from && `M${from.x} ${from.y}C${x} ${from.y - 8} ${x} ${from.y - 16} ${x} ${from.y - 32}`;
      if (bend) lines.append(svg("path", { class: kind, d: `${bend}V${y}` }));
      dots.append(svg("circle", { class: kind, cx: x, cy: y, r: 4.5 }));
    }
    const rows = versions.toReversed().map((version) => {
      const tag = version.fork ? "Fork" : version.id === head && "Current";
      const row = button(
        { class: "version", value: version.id },
        () => this.#choose(version),
        h("b", {}, versionName(version), tag && h("span", { class: "chip" }, tag)),
        h("bdi", {}, versionSummary(version, notes)),
        h("small", { title: versionFiles(version) }, h("bdi", {}, versionFiles(version))),
        h("small", {}, h("bdi", {}, versionAuthor(version)), ` · ${shortTime(version.timestamp)}`),
      );
      return h("li", {}, row);
    });
    this.style.setProperty("--lanes", `${Math.max(0, ...lanes) * LANE_WIDTH}px`);
    this.style.setProperty("--row", `${ROW_HEIGHT}px`);
    const picture = svg(
      "svg",
      { "aria-hidden": "true", height: versions.length * ROW_HEIGHT },
      lines,
      dots,
    );
    const focused = this.querySelector(":focus")?.getAttribute("value");
    fill(this, h("ol", { "aria-label": "Versions" }, ...rows), picture);
    [...this.querySelectorAll("button")].find(({ value }) => value === focused)?.focus();
  }

  /** @param {string} id */
  press(id) {
    for (const row of this.querySelectorAll("button")) row.ariaPressed = String(row.value === id);
  }
}

/**
 * The heads share lane 0. A fork carries on its parent's lane, or takes the first that is free
 * all the way back to its parent.
 * @param {Version[]} versions
 */
function lanesOf(versions) {
  /** The last version in each lane. */
  const ends = [Number.POSITIVE_INFINITY];
  const indexes = new Map(versions.map(({ id }, index) => [id, index]));
  return versions.map(({ fork, parentId }, index) => {
    if (!fork) return 0;
    const parent = indexes.get(parentId ?? "") ?? 0;
    const free = ends.includes(parent)
      ? ends.indexOf(parent)
      : ends.findIndex((end) => end < parent);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = index;
    return lane;
  });
}

customElements.define("version-graph", VersionGraph);
