// A page cannot take the keyboard from another tab. In a frame it could take it from the studio.

/** @import { FromPage } from "../web/page/messages.js" */

/** A finger's press gives the focus only when it is lifted, or has been held. */
const PRESS_MS = 1500;

/**
 * Its listeners must come before the picker's, which would silence them.
 * @param {(message: FromPage) => void} send
 * @param {() => boolean} isInUse The reviewer's presses are the page's, and do not only point.
 */
export function guardFocus(send, isInUse) {
  /**
   * What the page last asked to focus while the reviewer was elsewhere.
   * @type {(() => void) | null}
   */
  let putOff = null;
  /** @type {PointerEvent | null} */
  let press = null;
  let pressedAt = 0;
  const isPressed = () => press !== null && performance.now() - pressedAt < PRESS_MS;

  /** @type {ProxyHandler<() => void>} */
  const guard = {
    apply(focus, self, options) {
      const run = () => Reflect.apply(focus, self, options);
      putOff = hasKeyboard() || (isPressed() && isInUse()) ? null : run;
      if (!putOff) run();
    },
  };
  for (const owner of [HTMLElement.prototype, SVGElement.prototype, window]) {
    owner.focus = new Proxy(owner.focus, guard);
  }
  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement]) {
    prototype.select = new Proxy(prototype.select, guard);
  }
  // Only a key that the page is to have gets this far.
  document.addEventListener("keydown", runPutOff, true);
  function runPutOff() {
    putOff?.();
    putOff = null;
  }

  /** @param {PointerEvent} event */
  const onPress = (event) => {
    if (event.isTrusted) [press, pressedAt, putOff] = [event, performance.now(), null];
  };
  /** @param {FocusEvent} event */
  const onFocusChange = ({ type, target }) => {
    if (target !== window) return;
    // Dialogs and fragments move the focus too. The studio takes it back from those.
    const isGiven = isPressed() && (isInUse() || press?.pointerType === "touch");
    if (type === "blur") press = null;
    else if (!isGiven) send({ type: "grabbed" });
  };
  addEventListener("pointerdown", onPress, true);
  addEventListener("focus", onFocusChange, true);
  addEventListener("blur", onFocusChange, true);
}

/** Whether the focus is in the page under review, or in any of its frames. */
function hasKeyboard() {
  let page = document;
  while (page.defaultView?.frameElement) page = page.defaultView.frameElement.ownerDocument;
  return page.hasFocus();
}
