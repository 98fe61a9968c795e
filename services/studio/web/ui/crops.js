import { button, h } from "./dom.js";
import { icon } from "./icons.js";
import { openPictures } from "./modal.js";
import { openPicturePair } from "./picture-pair.js";

export const CAPTIONS = ["Before", "After"];
/** Crops wider than this, for their height, are stacked. */
const WIDE = 1.8;
const HEIGHT = 140;
const STACKED_HEIGHT = 96;
/** A tall crop is cut off at its foot sooner than shrunk below this. */
const LEAST_WIDTH = 120;

/** @param {string[]} urls Empty for a side where the element does not exist. */
export async function beforeAndAfter(urls) {
  const sides = urls.map((url, index) => ({ url, caption: CAPTIONS[index] ?? "" }));
  const made = sides.filter(({ url }) => url);
  const images = sides.map(({ url }) => (url ? h("img", { src: url, alt: "" }) : null));
  await Promise.all(images.map((image) => image?.decode()));
  const isWide = images.some((image) => image && image.naturalWidth > WIDE * image.naturalHeight);
  scaleAlike(
    images.filter((image) => image !== null),
    isWide ? STACKED_HEIGHT : HEIGHT,
  );
  const crops = sides.map(({ caption }, index) =>
    h("span", { class: "crop" }, h("span", {}, caption), images[index] ?? h("i", {}, "Removed")),
  );
  const attributes = { class: isWide ? "crops stacked" : "crops", title: "Enlarge" };
  const [before, after] = images;
  const enlarge = () =>
    before && after ? openPicturePair(before, after) : openPictures("Before and after", made);
  return button(attributes, enlarge, ...crops, icon("enlarge"));
}

/**
 * Fitted one by one, they would suggest that the element had changed its size.
 * @param {HTMLImageElement[]} images
 * @param {number} height The most that they should take.
 */
function scaleAlike(images, height) {
  const widest = Math.max(...images.map((image) => image.naturalWidth));
  const tallest = Math.max(...images.map((image) => image.naturalHeight));
  const scale = Math.min(1, Math.max(height / tallest, LEAST_WIDTH / widest));
  for (const image of images) {
    image.style.width = `min(${(100 * image.naturalWidth) / widest}%, ${scale * image.naturalWidth}px)`;
    image.style.maxHeight = `${height}px`;
  }
}
