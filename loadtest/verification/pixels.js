import pixelmatch from "pixelmatch";
import { PNG } from "pngjs";

export const decode = (file) => PNG.sync.read(file);

/** How many pixels differ between two images, by pixelmatch's defaults. The smaller is padded. */
export function countDifferences(...images) {
  const [width, height] = ["width", "height"].map((side) =>
    Math.max(...images.map((image) => image[side])),
  );
  const [a, b] = images.map((image) => {
    if (image.width === width && image.height === height) return image.data;
    const padded = new PNG({ width, height });
    PNG.bitblt(image, padded, 0, 0, image.width, image.height, 0, 0);
    return padded.data;
  });
  return pixelmatch(a, b, null, width, height);
}
