import { download, downloadVersion } from "../core/files.js";
import { notifies, toggleNotifications } from "./attention.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { menuItem, moreMenu } from "./menu.js";
import { askName } from "./people.js";
import { openShortcuts } from "./shortcuts.js";

/** @import { Review } from "../core/review.js" */

/**
 * Every page of an export, as one document.
 * @param {Review["api"]} api
 * @param {string} version_id
 * @param {"markdown" | "json"} format
 */
async function exportNotes(api, version_id, format) {
  const pages = [];
  /** @type {string | undefined} */
  let cursor;
  do {
    const page = await api.call("export_annotations", { version_id, format, all: true, cursor });
    pages.push(page.content);
    cursor = page.next_cursor;
  } while (cursor);
  if (format === "markdown") return pages.join("\n");
  const parts = pages.map((page) => JSON.parse(page));
  const annotations = parts.flatMap((part) => part.annotations);
  return `${JSON.stringify({ ...parts[0], annotations }, null, 2)}\n`;
}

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
        const stem = state.value.viewer?.name.replace(/\.\w+$/, "");
        download(`${stem} notes.${extension}`, await exportNotes(api, await head(), format));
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
    const mail = menuItem("E-mail me replies", () =>
      review.attempt(async () => (await import("../team/mail-dialog.js")).openMailDialog(review)),
    );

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
      mail,
      menuItem("Your name", () => askName(review)),
      menuItem("Keyboard shortcuts", openShortcuts),
    );
    list.addEventListener("beforetoggle", () => {
      notify.ariaPressed = String(notifies());
      mail.hidden = !state.value.viewer?.has_mail;
      for (const item of downloads) item.hidden = review.app !== null;
    });
    // A click in the page's frame is not one outside the menu, as far as the browser can tell.
    addEventListener("blur", () => list.isConnected && list.togglePopover(false));
    this.append(opener, list);
  }
}

customElements.define("more-menu", MoreMenu);
