import { Commands, hasCode } from "./api.js";
import { readDataUrl } from "./files.js";
import { PREFERENCES } from "./saved.js";
import { Problem } from "./words.js";

/** @typedef {{ path: string, file: File }} Chosen */

/** What fits in one request, once it is in base64. */
const MAX_UPLOAD_MB = 45;
const MAX_FILES = 10_000;

/** The local user's sessions, and uploads that start new ones. */
export class Home {
  #api;

  constructor() {
    const given = new URLSearchParams(location.hash.slice(1)).get("key");
    if (given) {
      PREFERENCES.set("home key", given);
      history.replaceState(null, "", location.pathname);
    }
    const key = given ?? PREFERENCES.get("home key") ?? "";
    this.#api = new Commands("/home/", { "x-agentic-html-home": encodeURIComponent(String(key)) });
  }

  sessions() {
    return this.#api.sessions();
  }

  /** @param {string} session_id */
  async reviewUrl(session_id) {
    return onThisOrigin((await this.#api.call("resume_preview", { session_id })).url);
  }

  /** @param {File} [file] A `.napkin` to start from. */
  async newSketch(file) {
    const args = { napkin: await file?.text() };
    const { url } = await this.#api.call("create_sketch", args).catch((error) => {
      throw hasCode(error, "SKETCH_INVALID_FILE", "LIMIT_EXCEEDED")
        ? new Problem(error.message)
        : error;
    });
    return onThisOrigin(url);
  }

  /**
   * @param {Chosen[]} chosen
   * @param {string} [page]
   * @returns {Promise<string | string[]>} The review's address, or the pages to choose from.
   */
  async upload(chosen, page) {
    const wanted = chosen.filter(({ path }) => !path.split("/").some(isTooling));
    if (wanted.length === 1 && wanted[0]?.path.endsWith(".napkin"))
      return this.newSketch(wanted[0].file);
    const size = wanted.reduce((sum, { file }) => sum + file.size, 0);
    if (wanted.length === 0) throw new Problem(NO_PAGE);
    if (size > MAX_UPLOAD_MB * 2 ** 20 || wanted.length > MAX_FILES) {
      throw new Problem(
        `That is too large. An upload can hold ${MAX_UPLOAD_MB} MB and ${MAX_FILES} files.`,
      );
    }
    const files = [];
    for (const { path, file } of wanted) {
      files.push({ path, content_base64: (await readDataUrl(file)).split(",")[1] ?? "" });
    }
    const { url, pages } = await this.#api
      .call("preview_upload", { files, page })
      .catch(inPlainWords);
    return url ? onThisOrigin(url) : pages;
  }
}

const NO_PAGE =
  "There is no web page in that. Choose an HTML file, or a folder or zip that has one.";

/**
 * @param {unknown} error
 * @returns {never}
 */
function inPlainWords(error) {
  if (hasCode(error, "PREVIEW_INVALID_FORMAT")) throw new Problem(NO_PAGE);
  if (hasCode(error, "PREVIEW_FILE_TOO_LARGE", "LIMIT_EXCEEDED")) {
    throw new Problem("That is too large for this server. Nothing was stored.");
  }
  if (!hasCode(error, "INVALID_PARAMS")) throw error;
  throw new Problem(
    error.details.parameter === "files[].path"
      ? "That holds files that point outside its own folder, so nothing was stored."
      : "That can’t be read. It may be damaged, or locked with a password.",
  );
}

/**
 * Such as `.git`, which is often larger than the site and never part of it.
 * @param {string} name
 */
function isTooling(name) {
  return name.startsWith(".") || name === "node_modules";
}

/**
 * The server may know itself by another name than the one that this browser reaches it by.
 * @param {string} url
 */
export function onThisOrigin(url) {
  const { pathname, search } = new URL(url);
  return pathname + search;
}

/**
 * Every file that was dropped, those inside folders too.
 * @param {DataTransfer} transfer
 * @returns {Promise<Chosen[]>}
 */
export async function droppedFiles({ items, files }) {
  const entries = [...items]
    .map((item) => item.webkitGetAsEntry())
    .filter((entry) => entry !== null);
  if (entries.length === 0) return [...files].map((file) => ({ path: file.name, file }));
  return (await Promise.all(entries.map(filesUnder))).flat();
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Chosen[]>}
 */
async function filesUnder(entry) {
  if (isTooling(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise((...settle) =>
      /** @type {FileSystemFileEntry} */ (entry).file(...settle),
    );
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (batch.length === 0) return found;
    found.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}
