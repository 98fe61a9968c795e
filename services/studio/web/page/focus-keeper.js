/** The page's word that it has grabbed the focus comes this close to the loss, before it or after. */
const GRAB_MS = 1000;

/** Gives the focus back to the part of the studio that the page took it from. */
export class FocusKeeper {
  /**
   * What last lost the focus, unless the reviewer sent it on.
   * @type {HTMLElement | null}
   */
  #holder = null;
  #lostAt = 0;
  /** @type {number | null} */
  #grabbedAt = null;
  #isTabbing = false;
  #stage;

  /** @param {HTMLElement} stage Holds the page's frames. */
  constructor(stage) {
    this.#stage = stage;
    document.addEventListener("focusout", ({ target }) => {
      const isKept = target instanceof HTMLElement && !stage.contains(target) && !this.#isTabbing;
      [this.#holder, this.#lostAt] = [isKept ? target : null, performance.now()];
      this.#isTabbing = false;
      // The frame is not yet the active element.
      setTimeout(() => this.#takeBack());
    });
    document.addEventListener("focusin", () => {
      this.#grabbedAt = null;
    });
    /** @param {KeyboardEvent} event */
    const onKey = ({ key }) => {
      this.#isTabbing = key === "Tab";
    };
    addEventListener("keydown", onKey, true);
  }

  /** The page says that it has the focus without having been pressed. */
  onGrab() {
    this.#grabbedAt = performance.now();
    this.#takeBack();
  }

  /** The studio has given the page the focus on purpose. */
  release() {
    this.#holder = null;
  }

  #takeBack() {
    // A page that is still loading has no claim to it at all.
    const thief = this.#stage.contains(document.activeElement) ? document.activeElement : null;
    const isGrabbed =
      this.#grabbedAt !== null && Math.abs(this.#grabbedAt - this.#lostAt) < GRAB_MS;
    if (thief instanceof HTMLIFrameElement && (thief.inert || isGrabbed)) {
      this.#holder?.focus({ preventScroll: true });
    }
  }
}
