import { stillReviewing } from "../core/ending.js";
import { fileAt } from "../core/site.js";
import { someOf } from "../core/words.js";
import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { askName } from "./people.js";

/** @import { Review } from "../core/review.js" */
/** @import { Receipt, State } from "../core/types.js" */
/** @import { Child } from "./dom.js" */

const RECEIPT_MS = 5000;
const UNDO_MS = 12_000;

/** Short messages that float over the foot of the page. */
export class NoticeStack extends HTMLElement {
  #review;

  /**
   * @param {Review} review
   * @param {() => void} reloadPage
   */
  constructor(review, reloadPage) {
    super();
    this.#review = review;
    this.role = "status";
    this.ariaAtomic = "false";

    this.#slot(["connection", "finished"], ({ connection, finished }) => {
      // Once a review is finished, its server may well be stopped.
      if (connection !== "offline" || finished) return [];
      const spinner = h("span", { class: "spinner" });
      return [spinner, words("Reconnecting… Anything you type is kept.")];
    });
    this.#slot(["page", "connection"], ({ page, connection }) => {
      if (page === "left") {
        const back = button({}, reloadPage, "Go back");
        return [icon("page"), words("This isn’t a page of the site under review."), back];
      }
      if (page !== "failed" || connection !== "live") return [];
      const again = button({}, reloadPage, "Try again");
      return [icon("alert"), words("The latest version couldn’t be shown."), again];
    });
    this.#slot(["entryIsMissing", "viewer"], ({ entryIsMissing, viewer }) => {
      if (!entryIsMissing) return [];
      const rest =
        " was moved or deleted. You see it as it last was, and no change to it can be saved.";
      return [icon("alert"), words(h("b", {}, h("bdi", {}, viewer?.path)), rest)];
    });
    this.#slot(["lostPages"], ({ lostPages }) => {
      if (lostPages.length === 0) return [];
      const names = h("b", {}, h("bdi", {}, someOf(lostPages)));
      const rest = ` ${lostPages.length > 1 ? "were" : "was"} moved or deleted.`;
      return [icon("alert"), words(names, rest), this.#dismiss({ lostPages: [] })];
    });
    this.#slot(["link"], ({ link }) => (link ? this.#offer(link) : []));
    this.#slot(["problem"], ({ problem }) =>
      problem ? [icon("alert"), words(problem), this.#dismiss({ problem: null })] : [],
    );
    this.#slot(["repinning"], ({ repinning }) => {
      const cancel = button({}, () => review.state.update({ repinning: null }), "Cancel");
      return repinning
        ? [icon("comment"), words("Click the part that this note is about."), cancel]
        : [];
    });
    this.#slot(["receipt"], ({ receipt }) => (receipt ? this.#confirm(receipt) : []));
    // Going back is only an undo while nothing else has happened.
    review.state.watch(
      ["head"],
      ({ receipt }) => receipt?.undo && review.state.update({ receipt: null }),
    );
    let mayAsk = true;
    this.#slot(["presence", "viewer"], ({ presence }) => {
      if (!mayAsk || review.ownName || (presence?.viewers.length ?? 0) < 2) return [];
      const decline = button(
        { class: "quiet" },
        () => {
          mayAsk = false;
          decline.parentElement?.replaceChildren();
        },
        "Not now",
      );
      const add = button({ class: "primary" }, () => askName(review), "Add your name");
      return [words("Others are here too."), add, decline];
    });
    this.#slot(["done", "presence", "othersDone"], (now) => {
      if (!now.done) return [];
      const names = stillReviewing(now).map(({ name }) => name);
      const others = [
        h("bdi", {}, someOf(names)),
        ` ${names.length > 1 ? "are" : "is"} still reviewing.`,
      ];
      const end = button({}, () => review.ending.endForAll(), "End for everyone");
      return [icon("check"), words("You’re done. ", ...(names.length > 0 ? others : [])), end];
    });
    this.#slot(["finished", "draft"], ({ finished, draft }) => {
      const text = draft
        ? "The review was ended. Sending your note starts it again."
        : "Review finished. You can close this tab.";
      return finished ? [icon("check"), words(text), this.#dismiss({ finished: false })] : [];
    });
  }

  /**
   * @param {(keyof State)[]} fields
   * @param {(state: State) => Child[]} content Empty while there is nothing to say.
   */
  #slot(fields, content) {
    const notice = this.appendChild(h("div", { class: "notice" }));
    this.#review.state.watch(fields, (state) => fill(notice, ...content(state)));
  }

  /** @param {Partial<State>} changes */
  #dismiss(changes) {
    const attributes = { class: "quiet square", "aria-label": "Dismiss" };
    return button(attributes, () => this.#review.state.update(changes), icon("close"));
  }

  /** @param {Receipt} receipt */
  #confirm(receipt) {
    const { state } = this.#review;
    const expire = () => state.value.receipt === receipt && state.update({ receipt: null });
    setTimeout(expire, receipt.undo ? UNDO_MS : RECEIPT_MS);
    return [icon("check"), words(receipt.text), receipt.undo && button({}, receipt.undo, "Undo")];
  }

  /** @param {URL} link */
  #offer(link) {
    const { state } = this.#review;
    const dismiss = this.#dismiss({ link: null });
    const isLocal = this.#review.site.routeOf(link.href) !== null;
    const name = h("b", {}, h("bdi", {}, isLocal ? fileAt(link.pathname) : link.host));
    if (isLocal && /(\.x?html?|\/[^./]*)$/i.test(link.pathname)) {
      return [
        icon("alert"),
        words("This link leads to ", name, ", which isn’t in this site."),
        dismiss,
      ];
    }
    const attributes = { href: link.href, target: "_blank", rel: "noopener noreferrer" };
    const action = h("a", { class: "button", ...attributes }, "Open in a new tab");
    action.addEventListener("click", () => setTimeout(() => state.update({ link: null })));
    return [icon("page"), words("This link leads to ", name), action, dismiss];
  }
}

/** @param {Child[]} children */
function words(...children) {
  return h("p", {}, ...children);
}

customElements.define("notice-stack", NoticeStack);
