// Asks which frame is to become a page, or a site, and gives the link to its review.

import { onThisOrigin } from "../../core/home.js";
import { deviceOf } from "../../core/notes.js";
import { Saved } from "../../core/saved.js";
import { copyButton } from "../../ui/copy-button.js";
import { h } from "../../ui/dom.js";
import { allOf } from "../core/items.js";
import { ask, labelled, options, tell } from "./dialogs.js";

/** @import { Editor } from "../core/editor.js" */

/** @param {Editor} editor */
export function askToMakePage(editor) {
  if (editor.frames.length === 0)
    return editor.tell({ text: "Add a frame first. It is what becomes the page." });
  const frame = h(
    "select",
    { autofocus: "" },
    ...options(editor.frames.map(({ id, name }) => [id, name])),
  );
  frame.value = editor.studio.selection.frameId ?? frame.value;
  const whole = h("input", { type: "checkbox" });
  const offer = h(
    "label",
    { class: "tick" },
    whole,
    "Make a site, with the frames that it leads to",
  );
  const showOffer = () => {
    offer.hidden = !allOf(editor.state.value.items, "flow").some(
      ({ fromFrameId, toFrameId }) => fromFrameId === frame.value && toFrameId !== frame.value,
    );
  };
  frame.addEventListener("change", showOffer);
  showOffer();
  const about = h(
    "p",
    {},
    "It opens as HTML in a new review, with your notes on the matching elements. The sketch stays as it is.",
  );
  ask("Make it a page", "Make it", [labelled("Frame", frame), offer, about], async () => {
    const args = { frame_id: frame.value, site: whole.checked && !offer.hidden };
    const width = editor.frames.find(({ id }) => id === frame.value)?.width;
    const { url, session_id, paths = [] } = await editor.server.change("make_page", args);
    // A phone's layout, stretched over a desktop's window, would not look like its sketch.
    if (width) new Saved(session_id).set("device", deviceOf(width));
    const open = h(
      "a",
      { class: "button primary", href: onThisOrigin(url), autofocus: "" },
      "Open the review",
    );
    const copy = copyButton("Copy its link", () => url);
    const isSite = paths.length > 1;
    tell(
      isSite ? "The site is ready" : "The page is ready",
      h("p", {}, isSite && `It has ${paths.length} pages. `, "Your agent can read its notes now."),
      h("div", { class: "form-actions" }, copy, open),
    );
  });
}
