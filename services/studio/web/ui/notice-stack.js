import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Review } from "../core/review.js" */
/** @import { State } from "../core/types.js" */
/** @import { Child } from "./dom.js" */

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

    this.#slot(["connection"], ({ connection }) => {
      if (connection !== "offline") return [];
      const spinner = h("span", { class: "spinner" });
      return [spinner, words("Reconnecting… Anything you type is kept.")];
    });
    this.#slot(["page", "connection"], ({ page, connection }) => {
      if (page === "left") {
        const back = button({}, reloadPage, "Go back");
        return [icon("page"), words("This isn’t the page under review."), back];
      }
      if (page !== "failed" || connection !== "live") return [];
      const again = button({}, reloadPage, "Try again");
      return [icon("alert"), words("The latest version couldn’t be shown."), again];
    });
    this.#slot(["link"], ({ link }) => (link ? this.#offer(link) : []));
    this.#slot(["problem"], ({ problem }) =>
      problem ? [icon("alert"), words(problem), this.#dismiss({ problem: null })] : [],
    );
    this.#slot(["finished"], ({ finished }) => {
      const text = "Review finished. You can close this tab.";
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

  /** @param {URL} link */
  #offer(link) {
    const { state } = this.#review;
    const local = link.origin === URL.parse(state.value.viewer?.frame_url ?? "")?.origin;
    const dismiss = this.#dismiss({ link: null });
    const name = h("b", {}, h("bdi", {}, local ? fileName(link) : link.host));
    if (local && /(\.x?html?|\/[^./]*)$/i.test(link.pathname)) {
      const open = async () => {
        const url = await this.#review.follow(link);
        if (!url) return;
        state.update({ link: null });
        location.assign(url);
      };
      const action = button({ class: "primary" }, open, "Open its review");
      return [icon("page"), words("This link leads to ", name), action, dismiss];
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

/** @param {URL} url */
function fileName({ pathname }) {
  const name = pathname.split("/").at(-1) || "another page";
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

customElements.define("notice-stack", NoticeStack);
