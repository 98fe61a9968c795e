/** What the browser keeps across reloads, such as words that were typed but not sent. */
export class Saved {
  #prefix;

  /** @param {string} scope A session's id, or another name. */
  constructor(scope) {
    this.#prefix = `agentic-html:${scope}:`;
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
   * @param {unknown} value Null removes it.
   */
  set(name, value) {
    try {
      localStorage.removeItem(this.#prefix + name);
      if (value !== null) localStorage.setItem(this.#prefix + name, JSON.stringify(value));
    } catch (error) {
      console.warn(`The ${name} will not survive a reload`, error);
    }
  }
}

/** What holds for all of a person's reviews. */
export const PREFERENCES = new Saved("preferences");
