/** @import { Action, Change, DomNode, Graph } from "./types.js" */
import { extractAll } from "./extract.js";
import { observe } from "./feed.js";
import { findAction } from "./naming.js";
import { pageUrlOf, prepareAction } from "./prepare.js";

/** A page as an agent sees it. Nothing is cached, so each call sees the DOM as it is now. */
export class AgentDOM {
  /** @param {DomNode | null} root an element or a document */
  constructor(root) {
    this.root = root;
  }

  extractAll() {
    return extractAll(this.root);
  }

  /**
   * The first action with this name and, if one is given, this target.
   * @param {string} name an action's own, or the one in an SDK's tool list
   * @param {string} [target]
   */
  getAction(name, target) {
    return findAction(this.extractAll(), name, target);
  }

  /**
   * Works out an action's request without sending it. Throws if `args` break the page's rules.
   * @param {Action} action
   * @param {unknown} [args] without any, nothing is checked and the body holds the page's own values
   * @param {{origin?: string}} [options] the page's URL or origin
   */
  prepareAction(action, args, { origin } = {}) {
    return prepareAction(action, args, pageUrlOf(action, origin));
  }

  /**
   * Calls `listener` after each change to the annotations. It needs a browser.
   * @param {(changes: Change[], graph: Graph) => void} listener
   */
  observe(listener) {
    const ending = new AbortController();
    if (this.root) observe(listener, { root: this.root, signal: ending.signal });
    return { disconnect: () => ending.abort() };
  }
}
