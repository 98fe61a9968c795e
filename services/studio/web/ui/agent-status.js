import { RUN_STATES, withoutJargon } from "../core/words.js";
import { copyButton } from "./copy-button.js";
import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Review } from "../core/review.js" */
/** @import { State, Step } from "../core/types.js" */

const PRESENCE = {
  listening: { tone: "done", label: "An agent is listening" },
  busy: { tone: "working", label: "The agent has your notes" },
  answered: { tone: "done", label: "The agent has answered your notes" },
  asked: { tone: "asked", label: "The agent has a question" },
  away: { tone: "dropped", label: "No agent is listening" },
  // A guest has no agent's chat to paste into, and a webhook may wake one.
  awaited: { tone: "dropped", label: "Notes are kept until an agent picks them up" },
};

/** Whether an agent is there, what it is doing step by step, and how its last run ended. */
export class AgentStatus extends HTMLElement {
  #emblem = h("span", { class: "run-emblem" });
  #title = h("span", { class: "run-title", role: "status" });
  #outcome = h("p", { class: "run-outcome", role: "status" });
  #reason = h("p", { class: "run-reason", dir: "auto" });
  #steps = h("ol");
  #log = h(
    "div",
    { class: "steps", role: "log", "aria-label": "Steps", tabindex: "0" },
    this.#steps,
  );
  #runId = "";

  /** @param {Review} review */
  constructor(review) {
    super();
    const { state } = review;
    const cancel = button(
      {},
      () => state.value.run && review.act("cancel_run", { run_id: state.value.run.id }),
      "Cancel",
    );
    const copy = copyButton("Copy prompt", () => promptFor(state.value));
    const advice = h("p", { class: "run-advice" }, "Paste a prompt in its chat to call one.");
    const invitation = h("div", { class: "invitation" }, advice, copy);
    const header = h("div", { class: "run-header" }, this.#emblem, this.#title, cancel);
    this.append(this.#outcome, this.#reason, header, this.#log, invitation);

    state.watch(["run", "notes", "presence", "connection", "viewer"], (now) => {
      const { run, presence, connection } = now;
      const running = run?.status === "running";
      this.hidden = !presence || connection !== "live";
      cancel.hidden = !running;
      // A run that has ended is better evidence than the wait that came before it.
      const hasWork = now.notes.some(({ disposition }) => disposition === "open");
      const isAnswered = now.notes.some(({ disposition }) => disposition !== "dropped");
      const isAsked = now.notes.some(({ disposition }) => disposition === "asked");
      const idle = run || !isAnswered ? "away" : isAsked ? "asked" : "answered";
      const seen = presence?.agent === "busy" && !hasWork ? idle : (presence?.agent ?? "away");
      const agent = seen === "away" && now.viewer?.is_guest ? "awaited" : seen;
      invitation.hidden = running || agent !== "away";
      this.#renderHeader(running ? RUN_STATES.running : PRESENCE[agent]);
      this.#renderRun(now);
    });
  }

  /** @param {{ tone: string, label: string }} state */
  #renderHeader({ tone, label }) {
    if (this.#title.textContent === label) return;
    this.dataset.tone = tone;
    this.#title.textContent = label;
    fill(this.#emblem, h("span", { class: tone === "working" ? "spinner" : "dot" }));
  }

  /** @param {State} state */
  #renderRun({ run, notes }) {
    const ended = run && run.status !== "running" ? RUN_STATES[run.status] : null;
    if (this.#outcome.textContent !== (ended?.label ?? "")) {
      const emblem =
        ended?.tone === "done" ? "check" : ended?.tone === "failed" ? "alert" : "close";
      this.#outcome.dataset.tone = ended?.tone;
      fill(this.#outcome, ended && icon(emblem), ended?.label);
    }
    // A failed note already shows the reason.
    const onNote = notes.some(({ failure }) => failure === run?.failure?.message);
    fill(
      this.#reason,
      run?.status === "failed" && !onNote && withoutJargon(run.failure?.message, ""),
    );

    if (run?.id !== this.#runId) fill(this.#steps);
    this.#runId = run?.id ?? "";
    const added = run?.steps.slice(this.#steps.childElementCount) ?? [];
    this.#steps.append(...added.map(stepItem));
    this.#log.hidden = !run?.steps.length || ended !== null;
    if (added.length > 0) this.#log.scrollTop = this.#log.scrollHeight;
  }
}

/**
 * It holds no text of the page's or a reviewer's, since an agent takes it as an instruction.
 * @param {State} state
 */
function promptFor({ viewer }) {
  const session = viewer?.session_id;
  return (
    `I am reviewing a page in agentic-html, session ${session}. Get my notes with ` +
    `wait_for_submission (or \`agentic-html wait ${session}\`), make each change with apply_patch, ` +
    "naming its annotation_id, and keep waiting until the review is finished."
  );
}

/** @param {Step} step */
function stepItem({ summary, ok }) {
  const item = h("li", { dir: "auto" }, withoutJargon(summary, "Working on the page"));
  if (ok === false) item.append(h("span", { class: "step-failed" }, " (didn’t work)"));
  return item;
}

customElements.define("agent-status", AgentStatus);
