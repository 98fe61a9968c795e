// Files on their way between the reviewer's disk and the server.

import { Problem } from "./words.js";

/** @import { Picture } from "./types.js" */

/** Larger pictures are redrawn, so that an unsent note still fits in `localStorage`. */
const PICTURE_BYTES = 400_000;
const PICTURE_SIDE = 1600;
const SENDABLE = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
export function readDataUrl(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/**
 * UTF-8, or the UTF-16 that Windows saves. `file.text()` would garble that, and any other encoding.
 * @param {File} file
 */
export async function readText(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[String(bytes.subarray(0, 2))];
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Problem(`${file.name} is cut short, or is not UTF-8 text. Save it again as UTF-8.`);
  }
}

/**
 * @param {File} file
 * @returns {Promise<Picture>}
 */
export async function readPicture(file) {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Problem("That isn’t a PNG, JPEG, GIF or WebP image.");
  });
  if (file.size <= PICTURE_BYTES && SENDABLE.includes(file.type)) {
    return { name: file.name, dataUrl: await readDataUrl(file) };
  }
  const scale = Math.min(1, PICTURE_SIDE / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(
    Math.ceil(bitmap.width * scale),
    Math.ceil(bitmap.height * scale),
  );
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  const smaller = await canvas.convertToBlob({ type: "image/webp", quality: 0.85 });
  return { name: file.name, dataUrl: await readDataUrl(smaller) };
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  const link = document.createElement("a");
  // As HTML it could be opened on the studio's origin.
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {{ name: string, content_base64: string }} exported */
export function downloadVersion({ name, content_base64 }) {
  download(
    name,
    Uint8Array.from(atob(content_base64), (byte) => byte.charCodeAt(0)),
  );
}
