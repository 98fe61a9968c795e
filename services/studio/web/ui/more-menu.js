import { download, downloadVersion } from "../core/files.js";
import { notifies, toggleNotifications } from "./attention.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { menuItem, moreMenu } from "./menu.js";
import { askName } from "./people.js";
import { openShortcuts } from "./shortcuts.js";

/** @import { Review } from "../core/review.js" */

/** What is needed now and then: exports, notifications and help. */
export class MoreMenu extends HTMLElement {
  /** @param {Review} review */
  constructor(review) {
    super();
    const { api, state } = review;
    const head = async () =>
      state.value.head ?? (await api.call("get_branch", {})).branch.latestVersionId;
    /** @type {(format: "markdown" | "json", extension: string) => () => unknown} */
    const exportAs = (format, extension) => () =>
      review.attempt(async () => {
        const args = { version_id: await head(), format, all: true };
        const stem = state.value.viewer?.name.replace(/\.\w+$/, "");
        download(
          `${stem} notes.${extension}`,
          (await api.call("export_annotations", args)).content,
        );
      });
    /** @param {{ path?: string, format?: "zip" }} what */
    const save = (what) =>
      review.attempt(async () =>
        downloadVersion(await api.call("export_version", { version_id: await head(), ...what })),
      );
    const notify = menuItem("Notify me when the agent needs me", async () => {
      const problem =
        "Your browser blocks notifications from this page. The tab’s title will tell you.";
      if (!(await toggleNotifications())) state.update({ problem });
    });
    notify.append(icon("check"));

    const downloads = [
      menuItem("Download the page", () => save({ path: state.value.path ?? undefined })),
      menuItem("Download all files as a zip", () => save({ format: "zip" })),
    ];

    const { opener, list } = moreMenu(
      menuItem("Export notes as Markdown", exportAs("markdown", "md")),
      menuItem("Export notes as JSON", exportAs("json", "json")),
      ...downloads,
      h("hr"),
      notify,
      menuItem("Your name", () => askName(review)),
      menuItem("Keyboard shortcuts", openShortcuts),
    );
    list.addEventListener("beforetoggle", () => {
      notify.ariaPressed = String(notifies());
      for (const item of downloads) item.hidden = review.app !== null;
    });
    // A click in the page's frame is not one outside the menu, as far as the browser can tell.
    addEventListener("blur", () => list.isConnected && list.togglePopover(false));
    this.append(opener, list);
  }
}

customElements.define("more-menu", MoreMenu);
