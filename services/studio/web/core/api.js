/** @import { Replies, Viewer } from "./types.js" */

const TIMEOUT_MS = 20_000;

export class ApiError extends Error {
  /**
   * @param {string} code The server's error code, or `OFFLINE` when no answer came.
   * @param {string} message For the console. Reviewers get `explain`.
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** One session's commands. The cookie that the review link set says who is calling. */
export class Api {
  /** @param {string} sessionId */
  constructor(sessionId) {
    this.base = `/s/${sessionId}/`;
  }

  /** @returns {Promise<Viewer>} */
  viewer() {
    return this.#request("viewer");
  }

  /**
   * @template {keyof Replies} Name
   * @param {Name} name
   * @param {object} [args]
   * @returns {Promise<Replies[Name]>}
   */
  call(name, args = {}) {
    return this.#request(`v1/tools/${name}`, args);
  }

  /**
   * Opens the review of another page of the project.
   * @param {URL} url Its address on the preview origin.
   * @returns {Promise<{ url: string }>}
   */
  follow(url) {
    return this.#request("follow", { url });
  }

  /**
   * @param {string} path
   * @param {object} [body]
   */
  async #request(path, body) {
    const post = body && {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    const options = { ...post, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const { data, error } = await fetch(this.base + path, options)
      .then((response) => response.json())
      .catch((cause) => ({ error: { code: "OFFLINE", message: String(cause) } }));
    if (error) throw new ApiError(error.code, error.message);
    return data;
  }
}
