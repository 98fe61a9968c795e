import { choiceGroup, h } from "./dom.js";
import { openModal } from "./modal.js";

/** A small picture is enlarged to fill the window, but only so far, since it blurs. */
const MOST_ZOOM = 2;

/**
 * Shows two pictures large and one over the other, to wipe across with a slider or to flip between.
 * @param {HTMLImageElement} before
 * @param {HTMLImageElement} after
 */
export function openPicturePair(before, after) {
  const width = Math.max(before.naturalWidth, after.naturalWidth);
  const height = Math.max(before.naturalHeight, after.naturalHeight);
  const layers = Object.entries({ Before: before, After: after }).map(([alt, original]) => {
    const image = h("img", { src: original.src, alt, draggable: "false" });
    image.style.width = `${(100 * original.naturalWidth) / width}%`;
    return h("div", { class: "layer" }, image);
  });
  const stack = h("div", { class: "picture-stack" }, ...layers);
  const label = "How much of the earlier picture shows";
  const slider = h("input", { type: "range", step: "2", "aria-label": label, autofocus: "" });
  const views = choiceGroup(
    "Show",
    [
      ["100", {}, "Before"],
      ["50", {}, "Both"],
      ["0", {}, "After"],
    ],
    (percent) => split(Number(percent)),
  );
  /** @param {number} percent */
  const split = (percent) => {
    slider.valueAsNumber = percent;
    stack.style.setProperty("--split", `${percent}%`);
    views.press(percent >= 100 ? "100" : percent <= 0 ? "0" : "50");
  };
  const flip = () => split(slider.valueAsNumber < 50 ? 100 : 0);
  split(50);

  slider.addEventListener("input", () => split(slider.valueAsNumber));
  slider.addEventListener("keydown", (event) => event.key === " " && flip());
  stack.addEventListener("click", flip);
  const ends = [slider, h("span", {}, "Before"), h("span", {}, "After")];
  const how = matchMedia("(pointer: coarse)").matches ? "Tap" : "Press Space, or click";
  const hint = h("p", { class: "aside" }, `${how} the picture to flip.`);
  const dialog = openModal(
    "Before and after",
    "picture-pair",
    h("div", { class: "wipe" }, ...ends),
    h("div", { class: "modal-body", tabindex: "0" }, stack),
    h("div", { class: "pair-foot" }, views.element, hint),
  );
  dialog.style.setProperty("--most-width", `${width * MOST_ZOOM}px`);
  dialog.style.setProperty("--ratio", String(width / height));
}
