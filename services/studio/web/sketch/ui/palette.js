import { button, fill, h, svg } from "../../ui/dom.js";
import { icon as reviewIcon } from "../../ui/icons.js";
import { insert } from "../core/adding.js";
import { draw } from "../draw/marks.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { BlockRecipe, Tool } from "../core/types.js" */

const GROUPS = ["Frames", "Basics", "Layout", "Forms", "Navigation", "Content"];
const FRAMES = /** @type {const} */ ([
  ["phone", "Phone"],
  ["tablet", "Tablet"],
  ["desktop", "Desktop"],
]);
/** A block is shown at most this large, and then scaled to its tile. */
const THUMBNAIL = { width: 132, height: 72 };

/**
 * The frames and blocks to choose from. A mouse takes one in hand, to drop or to draw. A finger or
 * a key adds it at once.
 * @param {Editor} editor
 */
export function palette(editor) {
  /** @type {(group: string, title: string, tool: Tool, picture: Node) => { group: string, tool: Tool, tile: HTMLElement }} */
  const offer = (group, title, tool, picture) => {
    let isByMouse = false;
    const choose = () => {
      if (!isByMouse || tool.name === "frame") insert(editor, tool);
      isByMouse = false;
    };
    const tile = button({ class: "tile" }, choose, picture, h("span", {}, title));
    tile.addEventListener("pointerdown", ({ pointerType, button }) => {
      isByMouse = pointerType === "mouse" && button === 0;
      if (isByMouse) editor.state.update({ tool });
    });
    tile.addEventListener("keydown", () => {
      isByMouse = false;
    });
    return { group, tool, tile };
  };
  const offers = [
    ...FRAMES.map(([type, title]) =>
      offer("Frames", title, { name: "frame", type }, reviewIcon(type)),
    ),
    ...Object.entries(editor.kit.blocks).map(([type, recipe]) =>
      offer(recipe.group, recipe.title, { name: "block", type }, thumbnail(recipe)),
    ),
  ];

  const search = h("input", {
    type: "search",
    placeholder: "Find a block",
    "aria-label": "Find a block",
  });
  const groups = h("div", { class: "panel-scroll" });
  const filter = () => {
    const wanted = search.value.trim().toLowerCase();
    const found = offers.filter(({ group, tile }) =>
      `${group} ${tile.lastChild?.textContent}`.toLowerCase().includes(wanted),
    );
    const sections = GROUPS.filter((name) => found.some(({ group }) => group === name)).flatMap(
      (name) => [
        h("h2", {}, name),
        h(
          "div",
          { class: "tiles" },
          ...found.filter(({ group }) => group === name).map(({ tile }) => tile),
        ),
      ],
    );
    fill(
      groups,
      ...sections,
      found.length === 0 && h("p", { class: "no-match" }, "No block matches."),
    );
  };
  search.addEventListener("input", filter);
  filter();
  editor.state.watch(["tool"], (state) => {
    for (const { tool, tile } of offers) tile.classList.toggle("in-hand", tool === state.tool);
  });
  return h("aside", { class: "palette", "aria-label": "Blocks" }, search, groups);
}

/** @param {BlockRecipe} recipe */
function thumbnail({ size, fontSize, marks, label, hasItems, activeMeans }) {
  const width = Math.min(size[0], THUMBNAIL.width);
  const height = Math.min(size[1], THUMBNAIL.height);
  const area = {
    x: (THUMBNAIL.width - width) / 2,
    y: (THUMBNAIL.height - height) / 2,
    width,
    height,
  };
  const sample = label.includes("|")
    ? "A | B\n1 | 2"
    : label.includes("\n")
      ? "One\nTwo\nSix"
      : label.startsWith("1")
        ? "1, 2, 3"
        : "A, B, C";
  const subject = {
    area,
    label: hasItems ? sample : label,
    size: Math.max(fontSize, 17),
    active: !!activeMeans,
  };
  const viewBox = `-5 -5 ${THUMBNAIL.width + 10} ${THUMBNAIL.height + 10}`;
  return svg("svg", { class: "wire", viewBox, "aria-hidden": "true" }, ...draw(marks, subject));
}
