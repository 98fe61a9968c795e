import { readPicture } from "../core/files.js";
import { explain } from "../core/words.js";
import { fill, h } from "./dom.js";
import { iconButton } from "./icons.js";

/** @import { Review } from "../core/review.js" */

const MAX_PICTURES = 8;

/** The reference images of the note being written. */
export class PictureTray extends HTMLElement {
  #state;
  #complain;
  #chooser = h("input", { type: "file", accept: "image/*", multiple: "", hidden: "" });
  attachButton = iconButton("image", "Attach an image", () => this.#chooser.click());

  /**
   * @param {Review} review
   * @param {(complaint: string) => void} complain
   */
  constructor({ state }, complain) {
    super();
    this.#state = state;
    this.#complain = complain;
    this.#chooser.addEventListener("change", async () => {
      await this.add([...(this.#chooser.files ?? [])]);
      this.#chooser.value = "";
    });
    state.watch(["pictures"], ({ pictures }) => {
      const thumbnails = pictures.map((picture) => {
        const remove = iconButton("close", `Remove ${picture.name}`, () => {
          state.update({ pictures: pictures.filter((other) => other !== picture) });
          this.attachButton.focus();
        });
        const image = h("img", { src: picture.dataUrl, alt: picture.name });
        return h("span", { class: "thumbnail" }, image, remove);
      });
      fill(this, this.#chooser, ...thumbnails);
    });
  }

  /** @param {File[]} files */
  async add(files) {
    for (const file of files) {
      if (this.#state.value.pictures.length === MAX_PICTURES) {
        return this.#complain(`A note can hold ${MAX_PICTURES} images.`);
      }
      try {
        const picture = await readPicture(file);
        this.#state.update({ pictures: [...this.#state.value.pictures, picture] });
      } catch (error) {
        return this.#complain(explain(error));
      }
    }
  }
}

customElements.define("picture-tray", PictureTray);
