// Reviewers: their faces in the tool bar, and asking for a name.

import { explain } from "../core/words.js";
import { button, fill, h } from "./dom.js";
import { openForm } from "./form.js";

/** @import { Review } from "../core/review.js" */
/** @import { Author } from "../core/types.js" */

const COLOURS = 6;
const FACES_SHOWN = 3;

/** @param {Author} author */
export function avatar({ id, name }) {
  const colour = [...id].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % COLOURS;
  const initial = [...name][0]?.toLocaleUpperCase();
  const attributes = { class: "avatar", role: "img", "aria-label": name, title: name };
  return h("span", { ...attributes, "data-colour": String(colour) }, initial);
}

/** Who has the review open. The reviewer's own face changes their name. */
export class PeopleHere extends HTMLElement {
  /** @param {Review} review */
  constructor(review) {
    super();
    this.role = "group";
    this.ariaLabel = "People here";
    const others = h("span", { class: "faces" });
    const own = button({ class: "own-face", "aria-label": "Change your name" }, () =>
      askName(review),
    );
    this.append(others, own);
    review.state.watch(["presence", "othersDone", "viewer"], ({ presence, othersDone, viewer }) => {
      own.hidden = !viewer;
      own.disabled = Boolean(viewer?.name_is_fixed);
      fill(own, viewer && avatar(viewer.viewer));
      const here = presence?.viewers.filter(({ id }) => id !== viewer?.viewer.id) ?? [];
      const rest = here.slice(FACES_SHOWN).map(({ name }) => name);
      const more = h("span", { class: "avatar", title: rest.join(", ") }, `+${rest.length}`);
      const faces = here.slice(0, FACES_SHOWN).map((author) => {
        const face = avatar(author);
        if (!othersDone.includes(author.id)) return face;
        face.classList.add("is-done");
        face.ariaLabel = `${author.name}, who is done`;
        return Object.assign(face, { title: face.ariaLabel });
      });
      fill(others, ...faces, rest.length > 0 && more);
    });
  }
}

/** @param {Review} review */
export function askName(review) {
  const attributes = {
    required: "",
    maxlength: "60",
    autocomplete: "name",
    autofocus: "",
    dir: "auto",
  };
  const field = h("input", { ...attributes, value: review.ownName ?? "", pattern: ".*\\S.*" });
  const fields = [h("label", {}, "Others see it on your notes", field)];
  const submit = () => review.rename(field.value);
  openForm("Your name", "name-dialog", { fields, verb: "Save", submit, explain });
}

customElements.define("people-here", PeopleHere);
