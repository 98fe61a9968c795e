// The overlay is the studio's eyes in a previewed page. It adds no element and draws nothing: it
// reports boxes, and the studio draws over the frame, out of reach of the page's CSS and dialogs.

import { Chooser } from "./chooser.js";
import { Controls } from "./controls.js";
import { keepCookies } from "./cookies.js";
import { watchEscape } from "./escape.js";
import { guardFocus } from "./focus.js";
import { Frames, greetOuterPage } from "./frames.js";
import { hideLabel, watchLinks } from "./links.js";
import { Loads } from "./loads.js";
import { Picker } from "./picker.js";
import { addressNow, reportPlace, restoreScrolls, suspendSmoothScrolling } from "./place.js";
import { Retyping } from "./retyping.js";
import { SourceMap } from "./source-map.js";
import { Tracker } from "./tracker.js";
import { Updater } from "./update.js";

/** @import { FromPage, Hello, ToPage } from "../web/page/messages.js" */

/** @param {import("./app.js").App} [app] For a running app. */
export function start(app) {
  const script = document.currentScript;
  const version = script?.getAttribute("data-version");
  const path = decodeURIComponent(script?.getAttribute("data-path") ?? "");
  script?.remove();
  const source = app?.source ?? new SourceMap();
  const isInner = window.parent !== window.top || window.frameElement !== null;
  // Taken before the label is hidden, which the page's own source lies under.
  const url = location.href;
  if (!isInner && script?.hasAttribute("data-clear-storage") && !isSecureContext) clearStorage();
  if (!isInner && script?.hasAttribute("data-hide-label")) hideLabel();
  if (!version || window.parent === window || (app && isInner)) return;
  keepCookies();

  // A port keeps our traffic away from the page's own message handlers.
  const { port1: port, port2: studioPort } = new MessageChannel();
  if (isInner && !greetOuterPage(path, studioPort)) return;
  const frames = new Frames(path, (message) => port.postMessage(message));
  /** @param {FromPage} message */
  const send = (message) => frames.send(app?.complete(message) ?? message);

  const tracker = new Tracker(source, send);
  const retyping = new Retyping();
  // A page in another page's frame has no address or history of its own in the studio.
  const place = isInner ? undefined : reportPlace(send);
  const chooser = new Chooser(source, retyping, (pick) => {
    // A note takes the address that the studio last heard of.
    place?.catchUp();
    send(pick);
  });
  guardFocus(send, () => picker.isIdle);
  const picker = new Picker(chooser, tracker, frames, send);
  watchEscape(send);
  const controls = new Controls(send);
  const updater = new Updater(source, new Loads(send), { path, url });

  /** @param {{ path?: string }} message */
  const isHere = (message) => app !== undefined || (message.path ?? path) === path;
  /** @param {ToPage & { type: "update" }} change */
  const update = async (change) => {
    const isDone = (await frames.update(change)) && (await updater.update(change, retyping));
    send({ type: "updated", isDone });
  };
  port.onmessage = (/** @type {MessageEvent<ToPage>} */ { data: message }) => {
    frames.forward(message);
    switch (message.type) {
      case "mode":
        return picker.setMode(message.mode);
      case "leave":
        return picker.leave();
      case "point":
        return picker.pickAt(message.point, message.intent);
      case "step":
        return isHere(message) && chooser.step(message.node, message.up);
      case "retype":
        return retyping.show(isHere(message) ? source.element(message.node) : null, message.text);
      case "watch":
        return tracker.watch(message.elements.filter(isHere));
      case "reveal":
        // The studio may have just changed the frame's width.
        return isHere(message) && afterPaint(() => tracker.reveal(message.node, message.fragment));
      case "restore":
        // What is opened moves what lies below it.
        controls.restore(message.controls ?? []);
        restoreScrolls(message.scrolls);
        return afterPaint(() => send({ type: "restored" }));
      case "update":
        return update(message);
    }
  };
  if (!place) return;

  if (app) app.attach(port, retyping, place.step);
  else watchLinks(send, place.step);
  const resumeSmoothScrolling = suspendSmoothScrolling();
  whenLoaded(() => {
    send({ type: "loaded" });
    afterPaint(resumeSmoothScrolling);
  });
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
