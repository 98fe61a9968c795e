/** What the reviewer has typed but not sent, kept in the browser for one session. */
export class Saved {
  #prefix;

  /** @param {string} sessionId */
  constructor(sessionId) {
    this.#prefix = `agentic-html:${sessionId}:`;
  }

  /**
   * @param {string} name
   * @returns {unknown} Null if there is none.
   */
  get(name) {
    try {
      return JSON.parse(localStorage.getItem(this.#prefix + name) ?? "null");
    } catch {
      return null;
    }
  }

  /**
   * @param {string} name
   * @param {object | null} value
   */
  set(name, value) {
    try {
      if (value) localStorage.setItem(this.#prefix + name, JSON.stringify(value));
      else localStorage.removeItem(this.#prefix + name);
    } catch (error) {
      console.warn("Unsent text will not survive a reload", error);
    }
  }
}
