import { ApiError, Commands } from "../core/api.js";
import { readDataUrl } from "../core/files.js";
import { Problem } from "../core/words.js";

/** @import { KeyHolder, Me } from "./types.js" */

/** Who the browser's cookie says this is. */
export class Account extends Commands {
  constructor() {
    super("/team/");
  }

  /**
   * @param {string} [review] A session to ask about.
   * @returns {Promise<Me>}
   */
  me(review) {
    return this.request(review ? `me?${new URLSearchParams({ review })}` : "me");
  }

  signOut() {
    return this.request("sign-out", {});
  }
}

/** One team, as a member who has signed in reaches it. */
export class Team extends Commands {
  /** The browser's cookie is enough to follow a link to a review. */
  admitsByLink = true;
  #headers;
  #thumbnails;

  /**
   * @param {string} base
   * @param {Record<string, string>} [headers]
   * @param {string} [thumbnails]
   */
  constructor(base, headers = {}, thumbnails = `${base}thumbnails/`) {
    super(base, headers);
    this.#headers = headers;
    this.#thumbnails = thumbnails;
  }

  /**
   * @param {string} version
   * @returns {Promise<string | null>} A data URL, or null if it has no picture.
   */
  async thumbnail(version) {
    const response = await fetch(this.#thumbnails + version, { headers: this.#headers });
    if (!response.ok) throw new Error(`A picture was refused with ${response.status}`);
    return response.status === 204 ? null : readDataUrl(await response.blob());
  }

  /**
   * @param {string} path A review's.
   * @returns {unknown}
   */
  open(path) {
    return location.assign(path);
  }
}

/** The same, by an API key. That stays in this tab's memory, and nowhere else. */
export class TeamOfKey extends Team {
  /** @param {string} key */
  constructor(key) {
    super("/", { authorization: `Bearer ${key}` }, "/team/key/thumbnails/");
    this.admitsByLink = false;
  }

  /** @returns {Promise<KeyHolder>} */
  holder() {
    return this.request("team/key", {}).catch((error) => {
      throw error.code === "UNAUTHENTICATED" ? new Problem(error.message) : error;
    });
  }

  /** @param {string} path A review's, to which this browser is then admitted. */
  enter(path) {
    return this.request(`${path.slice(1)}enter`, {});
  }

  /**
   * In a new tab, since leaving this one would forget the key.
   * @override
   * @param {string} path
   */
  async open(path) {
    // Browsers allow a new tab only straight after a click.
    const tab = window.open();
    await this.enter(path).catch((error) => {
      tab?.close();
      throw error;
    });
    (tab ?? window).location.assign(new URL(path, location.href));
  }
}

const GONE = "That is no longer there. Reload the page to see what is.";

/**
 * The server words these for programs.
 * @type {Partial<Record<ApiError["code"], string>>}
 */
const EXPLANATIONS = {
  OFFLINE: "The server did not answer. Please try again.",
  UNAVAILABLE: "The server is away for a moment. Please try again.",
  INTERNAL_ERROR: "Something went wrong on the server. Please try again.",
  UNAUTHENTICATED: "Your sign-in or key no longer works. Reload the page to start again.",
  BRANCH_RELEASING: "An agent is working on that review. Try again when it has finished.",
  API_KEY_NOT_FOUND: GONE,
  MEMBER_NOT_FOUND: GONE,
  PREVIEW_SESSION_NOT_FOUND: GONE,
  SHARE_LINK_NOT_FOUND: GONE,
};

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof Problem) return error.message;
  if (!(error instanceof ApiError)) {
    console.warn(error);
    return "Something went wrong. Please try again.";
  }
  if (error.details.parameter === "session_id") return "That review is closed. Reopen it first.";
  return EXPLANATIONS[error.code] ?? error.message.replaceAll("`", "");
}
