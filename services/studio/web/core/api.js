/** @import { Arguments, Command, Exact, Reply, Schemas } from "./commands.js" */
/** @import { ErrorCode, Note } from "./types.js" */

const TIMEOUT_MS = 20_000;

/** These wait for a browser on the server, or carry megabytes. */
const SLOW = /screenshot|verify|capture|upload|submit|export|import|create_sketch/;
const SLOW_TIMEOUT_MS = 120_000;

export class ApiError extends Error {
  /**
   * @param {object} error The server's. Its code is `OFFLINE` when no answer came.
   * @param {ErrorCode} error.code
   * @param {string} error.message For the console. Reviewers get `explain`.
   * @param {Partial<Schemas["ErrorDetails"]>} [error.details]
   */
  constructor({ code, message, details = {} }) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

/**
 * @param {unknown} error
 * @param {ErrorCode[]} codes
 * @returns {error is ApiError}
 */
export function hasCode(error, ...codes) {
  return error instanceof ApiError && codes.includes(error.code);
}

/**
 * Such a refusal is in plain words, and says who can help.
 * @param {unknown} error
 * @returns {error is ApiError}
 */
export function isOverQuota(error) {
  return hasCode(error, "QUOTA_EXCEEDED", "RATE_LIMITED") && Boolean(error.details.limit);
}

/** An idempotency key. `crypto.randomUUID` is missing on plain HTTP away from loopback. */
export function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** The server's commands, under one path. */
export class Commands {
  #headers;

  /**
   * @param {string} base
   * @param {Record<string, string>} [headers]
   */
  constructor(base, headers = {}) {
    this.base = base;
    this.#headers = { ...headers, "content-type": "application/json" };
  }

  /**
   * @template {Command} Name
   * @template {Arguments<Name>} Given
   * @param {Name} name
   * @param {Exact<Name, Given>} args
   * @returns {Promise<Reply<Name>>}
   */
  call(name, args) {
    return this.request(`v1/tools/${name}`, args);
  }

  /**
   * Every page of a list.
   * @template {"get_annotations" | "get_version_history" | "list_sessions" | "list_share_links"} Name
   * @template {Arguments<Name>} Given
   * @param {Name} name
   * @param {Exact<Name, Given>} args
   */
  async pages(name, args) {
    /** @type {Reply<Name>[]} */
    const pages = [];
    do {
      const cursor = pages.at(-1)?.next_cursor;
      pages.push(await this.request(`v1/tools/${name}`, { ...args, cursor }));
    } while (pages.at(-1)?.next_cursor);
    return pages;
  }

  async sessions() {
    const pages = await this.pages("list_sessions", { limit: 1000 });
    return pages.flatMap(({ sessions }) => sessions);
  }

  /**
   * @protected
   * @param {string} path
   * @param {object} [body]
   */
  async request(path, body) {
    const post = body && { method: "POST", headers: this.#headers, body: JSON.stringify(body) };
    const signal = AbortSignal.timeout(SLOW.test(path) ? SLOW_TIMEOUT_MS : TIMEOUT_MS);
    const { data, error } = await fetch(this.base + path, { ...post, signal })
      .then((response) => response.json())
      .catch((cause) => ({ error: { code: "OFFLINE", message: String(cause) } }));
    if (error) throw new ApiError(error);
    return data;
  }
}

/** One session's commands. The cookie that the review link set says who is calling. */
export class Api extends Commands {
  /** @param {string} sessionId */
  constructor(sessionId) {
    super(`/s/${sessionId}/`);
  }

  viewer() {
    return this.call("get_viewer", {});
  }

  /** @param {string} name */
  rename(name) {
    return this.call("name_viewer", { name });
  }

  /**
   * Every note that reached a version, anchored there, oldest first.
   * @param {string} version_id
   * @returns {Promise<Note[]>}
   */
  async notes(version_id) {
    const pages = await this.pages("get_annotations", { version_id, all: true });
    const notes = pages.flatMap(({ annotations }) => annotations);
    return notes.sort((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp));
  }

  /**
   * Where a frame can load a page of a version.
   * @param {string} version_id
   * @param {string} path
   */
  async frameUrl(version_id, path) {
    return new URL((await this.call("get_frame", { version_id, path })).url);
  }

  /**
   * @param {string} version_id
   * @param {"page"} [kind]
   */
  async paths(version_id, kind) {
    return (await this.call("list_files", { version_id, kind })).files.map(({ path }) => path);
  }

  /**
   * The session's events after one, and who is present.
   * @param {number} afterSeq
   */
  follow(afterSeq) {
    const origin = location.origin.replace(/^http/, "ws");
    return new WebSocket(`${origin}${this.base}live?after_seq=${afterSeq}`);
  }
}
