import { button, fill, h, svg } from "../../ui/dom.js";
import { openModal } from "../../ui/modal.js";
import { allOf, frameIdOf, ownBox, wordsOf } from "../core/items.js";
import { Scene } from "../draw/scene.js";
import { iconButton } from "./icons.js";
import { titleOf } from "./outline.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { Item } from "../core/types.js" */

/**
 * One frame at a time, in which each block with a flow leads on. One with several asks which.
 * @param {Editor} editor
 */
export function prototype(editor) {
  const { state, get } = editor;
  /** @type {string[]} */
  let trail = [];
  const scene = new Scene(editor);
  const [drawing, hotspots] = [
    svg("svg", { class: "wire", "aria-hidden": "true" }, scene.element),
    h("div"),
  ];
  const screen = h("div", { class: "prototype-screen" }, drawing, hotspots);
  const [name, onward] = [h("h2", { tabindex: "-1", dir: "auto" }), h("div", { class: "onward" })];
  const scroller = h(
    "div",
    { class: "prototype-scroll", tabindex: "0", role: "group", "aria-label": "The frame" },
    screen,
  );
  const go = (/** @type {string | undefined} */ shown) => {
    state.update({ shown });
    scroller.scrollTo(0, 0);
    name.focus();
  };
  const back = iconButton("back", "Back", () => go(trail.pop()));
  const follow = (/** @type {Item} */ flow) => () => {
    trail.push(flow.fromFrameId ?? "");
    go(flow.toFrameId);
  };
  const targetOf = (/** @type {Item} */ flow) => get(flow.toFrameId)?.name;
  const choose = (/** @type {Item[]} */ flows) => () => {
    const ways = flows.map((flow) => {
      const take = () => {
        dialog.close();
        follow(flow)();
      };
      return button({ dir: "auto" }, take, flow.intent && `${flow.intent} → `, targetOf(flow));
    });
    const body = h("div", { class: "modal-body ways" }, ...ways);
    const dialog = openModal("Where to?", "sketch-dialog", body);
  };
  const element = h(
    "section",
    { class: "prototype", "aria-label": "Prototype" },
    h("header", {}, back, name, onward),
    scroller,
  );

  state.watch(["mode", "shown", "items"], ({ mode, shown, items }) => {
    element.hidden = mode !== "prototype";
    if (element.hidden) {
      trail = [];
      return scene.render([], get);
    }
    const frame = get(shown) ?? editor.frames[0];
    back.disabled = trail.length === 0;
    screen.hidden = !frame;
    fill(name, frame?.name ?? "There is no frame to show yet");
    const { x, y, width, height } = frame ? ownBox(frame) : { x: 0, y: 0, width: 1, height: 1 };
    drawing.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    screen.style.maxWidth = `${width}px`;
    scene.render(
      [...items.values()].filter(
        (it) => frame && frameIdOf(it) === frame.id && !it.bounds && !it.toFrameId,
      ),
      get,
    );

    const flows = allOf(items, "flow").filter(({ fromFrameId }) => fromFrameId === frame?.id);
    // In drawing order, so that of two blocks the one in front takes the click.
    const spots = allOf(items, "block").flatMap((block) => {
      const own = flows.filter(({ elementId }) => elementId === block.id);
      const [first, second] = own;
      if (!first) return [];
      const label = `${wordsOf(block) || titleOf(editor, block)}, to ${own.map(targetOf).join(" or ")}`;
      const attributes = { class: "hotspot", "aria-label": label };
      const title = own.flatMap(({ intent }) => intent || []).join(", or ");
      const spot = button({ ...attributes, title }, second ? choose(own) : follow(first));
      const box = ownBox(block);
      const [left, top, wide, high] = [
        box.x / width,
        box.y / height,
        box.width / width,
        box.height / height,
      ].map((it) => `${it * 100}%`);
      Object.assign(spot.style, { left, top, width: wide, height: high });
      return spot;
    });
    fill(hotspots, ...spots);
    const whole = flows.filter(({ elementId }) => !elementId);
    const links = whole.map((flow) =>
      button({}, follow(flow), `${flow.intent || targetOf(flow)} →`),
    );
    fill(
      onward,
      ...links,
      frame && flows.length === 0 && h("span", { class: "hint" }, "No flow leads on from here."),
    );
  });
  return element;
}
