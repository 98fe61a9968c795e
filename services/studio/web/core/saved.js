/** What the browser keeps across reloads, such as words that were typed but not sent. */
export class Saved {
  #prefix;
  /**
   * What the browser had no room for, which still lasts until a reload.
   * @type {Map<string, unknown>}
   */
  #refused = new Map();

  /** @param {string} scope A session's id, or another name. */
  constructor(scope) {
    this.#prefix = `agentic-html:${scope}:`;
  }

  /**
   * @param {string} name
   * @returns {unknown} Null if there is none.
   */
  get(name) {
    if (this.#refused.has(name)) return this.#refused.get(name);
    try {
      return JSON.parse(localStorage.getItem(this.#prefix + name) ?? "null");
    } catch {
      return null;
    }
  }

  /**
   * @param {string} name
   * @param {unknown} value Null removes it.
   */
  set(name, value) {
    this.#refused.delete(name);
    try {
      localStorage.removeItem(this.#prefix + name);
      if (value !== null) localStorage.setItem(this.#prefix + name, JSON.stringify(value));
    } catch (error) {
      this.#refused.set(name, value);
      console.warn(`The ${name} will not survive a reload`, error);
    }
  }
}

/** What holds for all of a person's reviews. */
export const PREFERENCES = new Saved("preferences");
