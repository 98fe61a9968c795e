// The overlay is the studio's eyes in a previewed page. It adds no element and draws nothing: it
// reports boxes, and the studio draws over the frame, out of reach of the page's CSS and dialogs.

import { Chooser } from "./chooser.js";
import { hideLabel, watchLinks } from "./links.js";
import { reportLoads } from "./loads.js";
import { Picker } from "./picker.js";
import { addressNow, reportPlace, restoreScrolls, suspendSmoothScrolling } from "./place.js";
import { SourceMap } from "./source-map.js";
import { Retyping } from "./text.js";
import { Tracker } from "./tracker.js";

/** @import { FromPage, Hello, ToPage } from "../web/page/messages.js" */

/** @param {import("./app.js").App} [app] For a running app. */
export function start(app) {
  const script = document.currentScript;
  const version = script?.getAttribute("data-version");
  const path = decodeURIComponent(script?.getAttribute("data-path") ?? "");
  script?.remove();
  // A page in another page's frame is only a part of that one.
  if (!version || window.parent !== window.top || window.frameElement) return;
  if (script?.hasAttribute("data-clear-storage") && !isSecureContext) clearStorage();
  if (script?.hasAttribute("data-hide-label")) hideLabel();
  if (window.parent === window) return;

  // A port keeps our traffic away from the page's own message handlers.
  const { port1: port, port2: studioPort } = new MessageChannel();
  /** @param {FromPage} message */
  const send = (message) => port.postMessage(app?.complete(message) ?? message);

  const source = app?.source ?? new SourceMap();
  const tracker = new Tracker(source, send);
  const retyping = new Retyping();
  const chooser = new Chooser(source, retyping, send);
  const picker = new Picker(chooser, tracker, send);
  if (!app) watchLinks(send, reportPlace(send));
  reportLoads(send);
  const resumeSmoothScrolling = suspendSmoothScrolling();
  whenLoaded(() => {
    send({ type: "loaded" });
    afterPaint(resumeSmoothScrolling);
  });

  port.onmessage = (/** @type {MessageEvent<ToPage>} */ { data: message }) => {
    switch (message.type) {
      case "mode":
        return picker.setMode(message.mode);
      case "leave":
        return picker.leave();
      case "step":
        return chooser.step(message.node, message.up);
      case "retype":
        return retyping.show(source.element(message.node), message.edits);
      case "watch":
        return tracker.watch(message.elements);
      case "reveal":
        // The studio may have just changed the frame's width.
        return afterPaint(() => tracker.reveal(message.node, message.fragment));
      case "restore":
        restoreScrolls(message.scrolls);
        return afterPaint(() => send({ type: "restored" }));
    }
  };

  app?.attach(port, reportPlace(send));
  /** @type {Hello} */
  const hello = { type: "agentic-html:hello", version, path, address: addressNow() };
  window.parent.postMessage(hello, "*", [studioPort]);
}

/**
 * Waits for images too, since they move things, but not for one that hangs.
 * @param {() => void} callback
 */
function whenLoaded(callback) {
  new Promise((resolve) => {
    addEventListener("load", () => setTimeout(resolve));
    addEventListener("DOMContentLoaded", () => setTimeout(resolve, 1500));
  }).then(callback);
}

/**
 * A background tab never paints, hence the timer.
 * @param {() => void} callback
 */
function afterPaint(callback) {
  new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(resolve));
    setTimeout(resolve, 250);
  }).then(callback);
}

/** Another page has had this origin, and the browser ignores `Clear-Site-Data` over plain HTTP. */
async function clearStorage() {
  localStorage.clear();
  sessionStorage.clear();
  for (const { name } of await indexedDB.databases()) if (name) indexedDB.deleteDatabase(name);
}
