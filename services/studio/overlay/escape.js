/** @import { FromPage } from "../web/page/messages.js" */

/**
 * While the page is in use its keys are its own. An Escape that it has no use for leads back to the
 * studio. In the other modes the picker, which listens first, keeps the key from coming here.
 * @param {(message: FromPage) => void} send
 */
export function watchEscape(send) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (event.key !== "Escape" || !event.isTrusted || event.isComposing) return;
    if (document.fullscreenElement || document.querySelector(":modal, :popover-open")) return;
    setTimeout(() => event.defaultPrevented || send({ type: "key", key: "Escape" }));
  };
  addEventListener("keydown", onKey, true);
}
