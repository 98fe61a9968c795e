import { RUN_STATES, withoutJargon } from "../core/words.js";
import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Review } from "../core/review.js" */
/** @import { Step } from "../core/types.js" */

/** What the agent is doing, step by step, or how its last run ended. */
export class RunStatus extends HTMLElement {
  /** @param {Review} review */
  constructor(review) {
    super();
    const emblem = h("span", { class: "run-emblem" });
    const title = h("span", { class: "run-title", role: "status" });
    const cancel = button({}, () => review.cancelRun(), "Cancel");
    const steps = h("ol");
    const log = h(
      "div",
      { class: "steps", role: "log", "aria-label": "Steps", tabindex: "0" },
      steps,
    );
    const reason = h("p", { class: "run-reason", dir: "auto" });
    this.append(h("div", { class: "run-header" }, emblem, title, cancel), log, reason);

    let shownId = "";
    review.state.watch(["run", "notes"], ({ run, notes }) => {
      this.hidden = !run;
      if (!run) return;
      const running = run.status === "running";
      const { tone, label } = RUN_STATES[run.status];
      if (this.dataset.tone !== tone) {
        this.dataset.tone = tone;
        title.textContent = label;
        const name = tone === "done" ? "check" : tone === "failed" ? "alert" : "close";
        fill(emblem, running ? h("span", { class: "spinner" }) : icon(name));
      }
      cancel.hidden = !running;

      if (run.id !== shownId) fill(steps);
      shownId = run.id;
      const added = run.steps.slice(steps.childElementCount);
      steps.append(...added.map(stepItem));
      log.hidden = run.steps.length === 0;
      if (added.length > 0) log.scrollTop = log.scrollHeight;

      // A failed note already shows the reason.
      const onNote = notes.some(({ failure }) => failure === run.failure?.message);
      fill(reason, run.status === "failed" && !onNote && withoutJargon(run.failure?.message, ""));
    });
  }
}

/** @param {Step} step */
function stepItem({ summary, ok }) {
  const item = h("li", { dir: "auto" }, withoutJargon(summary, "Working on the page"));
  if (ok === false) item.append(h("span", { class: "step-failed" }, " (didn’t work)"));
  return item;
}

customElements.define("run-status", RunStatus);
