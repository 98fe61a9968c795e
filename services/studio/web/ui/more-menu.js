import { download, downloadVersion } from "../core/files.js";
import { notifies, toggleNotifications } from "./attention.js";
import { button, h } from "./dom.js";
import { icon } from "./icons.js";
import { askName } from "./people.js";
import { openShortcuts } from "./shortcuts.js";

/** @import { Review } from "../core/review.js" */

/** What is needed now and then: exports, notifications and help. */
export class MoreMenu extends HTMLElement {
  /** @param {Review} review */
  constructor(review) {
    super();
    const { api, state } = review;
    /** @type {(label: string, action: () => unknown) => HTMLButtonElement} */
    const item = (label, action) => {
      const choose = () => {
        menu.hidePopover();
        action();
      };
      return button({ class: "quiet" }, choose, label);
    };
    /** @type {(format: string, extension: string) => () => unknown} */
    const exportAs = (format, extension) => () =>
      review.attempt(async () => {
        const args = { version_id: state.value.head, format, all: true };
        const stem = state.value.viewer?.name.replace(/\.\w+$/, "");
        download(
          `${stem} notes.${extension}`,
          (await api.call("export_annotations", args)).content,
        );
      });
    const downloadPage = async () =>
      downloadVersion(await api.call("export_version", { version_id: state.value.head }));
    const notify = item("Notify me when the agent needs me", async () => {
      const problem =
        "Your browser blocks notifications from this page. The tab’s title will tell you.";
      if (!(await toggleNotifications())) state.update({ problem });
    });
    notify.append(icon("check"));

    const menu = h(
      "div",
      { id: "more", class: "menu", popover: "" },
      item("Export notes as Markdown", exportAs("markdown", "md")),
      item("Export notes as JSON", exportAs("json", "json")),
      item("Download the page", () => review.attempt(downloadPage)),
      h("hr"),
      notify,
      item("Your name", () => askName(review)),
      item("Keyboard shortcuts", openShortcuts),
    );
    menu.addEventListener("beforetoggle", () => {
      notify.ariaPressed = String(notifies());
    });
    // A click in the page's frame is not one outside the menu, as far as the browser can tell.
    addEventListener("blur", () => menu.isConnected && menu.togglePopover(false));
    const attributes = {
      class: "quiet square",
      "aria-label": "More",
      title: "More",
      popovertarget: "more",
    };
    this.append(h("button", attributes, icon("more")), menu);
  }
}

customElements.define("more-menu", MoreMenu);
