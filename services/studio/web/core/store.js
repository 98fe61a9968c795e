/**
 * A value that is replaced, never changed in place, and tells its listeners.
 * @template {object} Value
 */
export class Store {
  /** @type {Set<() => void>} */
  #listeners = new Set();

  /** @param {Value} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {Partial<Value>} changes */
  update(changes) {
    this.value = { ...this.value, ...changes };
    for (const listener of this.#listeners) listener();
  }

  /**
   * Calls `listener` now, and whenever one of the fields changes.
   * @param {(keyof Value)[]} fields
   * @param {(value: Value) => void} listener
   * @returns {() => void} Ends the watch.
   */
  watch(fields, listener) {
    let seen = this.value;
    const check = () => {
      const before = seen;
      seen = this.value;
      if (fields.some((field) => before[field] !== seen[field])) listener(seen);
    };
    this.#listeners.add(check);
    listener(seen);
    return () => this.#listeners.delete(check);
  }
}
