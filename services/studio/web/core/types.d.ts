import type { Rect, Target } from "../page/messages.js";

// The parts of the server's replies that the studio reads. `proto/` defines them in full.

export interface Author {
  id: string;
  name: string;
}

export interface Viewer {
  session_id: string;
  name: string;
  viewer: Author;
  frame_url: string;
  last_seq: number;
}

export interface Reply {
  author?: Author;
  from: "agent" | "reviewer";
  message: string;
  ask: boolean;
}

export interface Note {
  id: string;
  comment: string;
  timestamp: string;
  status: "pending" | "resolved";
  disposition: "open" | "asked" | "failed" | "dropped" | "addressed" | "accepted";
  anchor_status: "attached" | "orphaned";
  anchor_element?: { node?: number; quote?: { exact: string }; nodePreview?: { tag: string } };
  original_quote?: { exact: string };
  author?: Author;
  replies: Reply[];
  failure?: string;
  held: boolean;
}

export interface Step {
  seq: number;
  summary: string;
  ok?: boolean;
}

export interface Run {
  id: string;
  status: "running" | "committed" | "failed" | "cancelled";
  failure?: { reason: string; message: string };
}

export interface ActivityEvent {
  type: string;
  seq: number;
  runId?: string;
}

export interface Replies {
  get_branch: { branch: { latestVersionId: string; activeRunId?: string } };
  get_annotations: { annotations: Note[]; next_cursor?: string };
  get_run: { run: Run; steps: Step[]; has_more: boolean };
  submit_annotations: { receipts: { annotation_id: string }[] };
  save_draft: { draft_id: string };
  list_drafts: { version_id: string; drafts: Note[] };
  delete_draft: unknown;
  reply_to_annotation: unknown;
  retry_annotation: unknown;
  drop_annotation: unknown;
  cancel_run: unknown;
  finish_review: unknown;
}

// The studio's own state.

/** What an unsent note is about. */
export interface Draft {
  /** The version that the frame showed, which `target.node` belongs to. */
  version: string;
  target: Target;
  viewport: { width: number; height: number };
  fragment: string;
}

export interface State {
  connection: "connecting" | "live" | "offline" | "closed";
  viewer: Viewer | null;
  /** The latest version, which `notes` are anchored in. */
  head: string | null;
  /** Oldest first. A note's number is its place here. */
  notes: Note[];
  /** The run under way, or the last one seen. */
  run: (Run & { steps: Step[] }) | null;
  finished: boolean;
  mode: "comment" | "use";
  draft: Draft | null;
  /** Where the draft's element is in a later version than its own. Null if it is gone. */
  draftMoved: { version: string; anchor: { node: number | null } | null } | null;
  selectedNote: string | null;
  page: "loading" | "shown" | "left" | "failed";
  /** A link that the reviewer followed, and has yet to confirm. */
  link: URL | null;
  /** Why the last action failed, in plain words. */
  problem: string | null;
}

/** Where things are in the frame. It changes on every scroll, so it is kept apart from `State`. */
export interface Layout {
  hover: { tag: string; box: Rect } | null;
  /** By note id, and under `DRAFT_KEY`. Elements that are out of view are absent. */
  boxes: Map<string, Rect>;
}
