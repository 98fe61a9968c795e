import { Commands, hasCode } from "./api.js";
import { readDataUrl, readText } from "./files.js";
import { webFiles } from "./parcel.js";
import { PREFERENCES, Saved } from "./saved.js";
import { Problem } from "./words.js";

/** @import { Parcel } from "./parcel.js" */

/** What fits in one request, once it is in base64. */
const MAX_UPLOAD_MB = 45;
const MAX_FILES = 10_000;

function localApi() {
  const given = new URLSearchParams(location.hash.slice(1)).get("key");
  if (given) {
    PREFERENCES.set("home key", given);
    history.replaceState(null, "", location.pathname);
  }
  const key = given ?? PREFERENCES.get("home key") ?? "";
  return new Commands("/home/", { "x-agentic-html-home": encodeURIComponent(String(key)) });
}

/** The sessions of the local user or of a team, and uploads that start new ones. */
export class Home {
  #api;

  constructor(api = localApi()) {
    this.#api = api;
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
    const args = { napkin: file && (await readText(file)) };
    const { url } = await this.#api.call("create_sketch", args).catch((error) => {
      throw hasCode(error, "SKETCH_INVALID_FILE", "LIMIT_EXCEEDED")
        ? new Problem(error.message)
        : error;
    });
    return onThisOrigin(url);
  }

  /**
   * @param {Parcel} parcel
   * @param {string} [page]
   * @returns {Promise<string | string[]>} The review's address, or the pages to choose from.
   */
  async upload(parcel, page) {
    const only = parcel.files.length === 1 ? parcel.files[0] : undefined;
    if (only?.path.endsWith(".napkin")) return this.newSketch(only.file);
    const wanted = only && /\.zip$/i.test(only.path) ? [only] : await webFiles(parcel);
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
    const { url, pages, session_id, warnings } = await this.#api
      .call("preview_upload", { files, page })
      .catch(inPlainWords);
    // The review says which files are missing, beside the page that lacks them.
    if (session_id && warnings.length > 0) new Saved(session_id).set("warning", warnings.join(" "));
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
 * The server may know itself by another name than the one that this browser reaches it by.
 * @param {string} url
 */
export function onThisOrigin(url) {
  const { pathname, search } = new URL(url);
  return pathname + search;
}
