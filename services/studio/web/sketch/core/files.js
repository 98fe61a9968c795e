// The sketch on its way to the person's disk, and back.

import { download, readDataUrl, readText } from "../../core/files.js";
import { Problem } from "../../core/words.js";

/** @import { Editor } from "./editor.js" */

const MOST_FILE_MB = 32;
/** What every browser's canvas can hold. */
const MOST_PIXELS = 16_000_000;
const LONGEST_SIDE = 16_000;

/**
 * @param {Editor} editor
 * @param {"napkin" | "svg" | "markdown" | "png"} format
 * @param {string} [frame_id]
 */
export function save(editor, format, frame_id) {
  return editor.attempt(async () => {
    const { name, content = "" } = await editor.server.ask("export_sketch", {
      format: format === "png" ? "svg" : format,
      frame_id,
    });
    if (format === "png") download(name.replace(/svg$/, "png"), await rasterise(content));
    else download(name, content);
  });
}

/**
 * Here, so that it works where the server has no browser.
 * @param {string} svg
 */
async function rasterise(svg) {
  const image = new Image();
  image.src = await readDataUrl(new Blob([svg], { type: "image/svg+xml" }));
  await image.decode();
  const { naturalWidth: width, naturalHeight: height } = image;
  const scale = Math.min(
    2,
    Math.sqrt(MOST_PIXELS / (width * height)),
    LONGEST_SIDE / Math.max(width, height),
  );
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/png" });
}

/**
 * @param {Editor} editor
 * @param {File} file
 */
export function openFile(editor, file) {
  return editor.attempt(async () => {
    if (file.size > MOST_FILE_MB * 2 ** 20) {
      throw new Problem(`That is too large. A sketch’s file can have ${MOST_FILE_MB} MB.`);
    }
    await replaceWith(editor, file.name, await readText(file));
  });
}

/**
 * @param {Editor} editor
 * @param {string} name
 * @param {string} napkin
 */
export async function replaceWith(editor, name, napkin) {
  const { version_id } = await editor.commit("import_sketch", { napkin });
  editor.select([]);
  editor.reveal([]);
  const undo = () => editor.stepBack("undo", { version_id });
  editor.tell({ text: `Opened ${name}.`, actions: [["Undo", undo]] });
}
