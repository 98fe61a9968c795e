import type { Area, Gesture, Mode, Placed, Point, Quote, Rect, Target } from "../page/messages.js";

// The parts of the server's replies that the studio reads. `proto/` defines them in full.

export interface Author {
  id: string;
  name: string;
}

export interface Viewer {
  session_id: string;
  name: string;
  viewer: Author;
  /** A share link or a sign-in gave it. */
  name_is_fixed: boolean;
  frame_url: string;
  finished: boolean;
  last_seq: number;
}

export interface Reply {
  author?: Author;
  from: "agent" | "reviewer";
  message: string;
  ask: boolean;
}

export interface Size {
  width: number;
  height: number;
}

export interface Anchor {
  selector: string;
  node?: number;
  quote?: Quote;
  nodePreview?: { tag: string; boundingRect?: Rect };
}

export interface Note {
  id: string;
  version_id: string;
  kind: "element" | "text" | "region" | "page";
  comment: string;
  timestamp: string;
  status: "pending" | "resolved";
  disposition: "open" | "asked" | "failed" | "dropped" | "addressed" | "accepted";
  anchor_status: "attached" | "orphaned";
  anchor_element: Anchor;
  more_anchors: Anchor[];
  original_quote?: Quote;
  region?: Rect;
  ink: { points: Point[] }[];
  viewport?: Size;
  fragment?: string;
  attachments: { image_id: string; name?: string }[];
  author: Author;
  replies: Reply[];
  failure?: string;
  held: boolean;
  addressed_in: string[];
  reverted_in?: string;
}

export interface Version {
  id: string;
  version: string;
  timestamp: string;
  parentId?: string;
  author: Author;
  origin: "opened" | "patch" | "rewrite" | "checkout" | "revert" | "outside_edit" | "assets";
  fork: boolean;
  annotationIds: string[];
  metadata?: { agent?: string; promptSummary?: string };
}

export interface Finding {
  kind: "collateral" | "overflow" | "overlap" | "contrast" | "no_visible_effect";
  viewport?: Size;
  region?: Rect;
}

export interface Verification {
  status: "dom_only" | "passed" | "failed" | "inconclusive" | "unavailable";
  findings: Finding[];
  views?: { viewport: Size; region: Rect }[];
}

export interface Diff {
  additions: number;
  deletions: number;
  hunks: { oldStart: number; newStart: number; content: string }[];
}

export interface Issue {
  level: "error" | "warning";
  code: string;
  message: string;
  context?: string;
}

export interface Resource {
  type: string | null;
  id: string | null;
  properties: Record<string, { value: unknown; values?: unknown[]; currency?: string }>;
}

export interface Action {
  name?: string;
  description?: string;
  hints?: { risk?: string; cost?: number; costCurrency?: string; reversible?: boolean };
  params?: { name: string }[];
}

/** An element that means something to agents, or was meant to. */
export interface Annotated {
  node: number;
  tag: string;
  resource?: Resource;
  action?: Action;
  issues?: Issue[];
}

export interface Presence {
  viewers: Author[];
  agent: "away" | "listening" | "busy";
}

export interface Session {
  session_id: string;
  name: string;
  source_path?: string;
  kind: "page" | "sketch";
  open: boolean;
  updated_at: string;
}

interface Image {
  media_type: string;
  content_base64: string;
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
  submit_annotations: { receipts: { annotation_id: string }[]; held: boolean };
  save_draft: { draft_id: string };
  list_drafts: { version_id: string; drafts: Note[] };
  fix_wording: { new_version_id: string };
  get_region: { text: string };
  inspect_page: { result: Annotated[] };
  get_image: Image;
  screenshot: Image;
  get_annotation_screenshot: { data_url?: string };
  export_annotations: { content: string };
  get_version_history: { versions: Version[]; next_cursor?: string };
  compare_versions: { diff: Diff };
  verify_versions: { verification: Verification };
  export_version: { content_base64: string; name: string };
  fork_version: { version_id: string };
  list_sessions: { sessions: Session[]; next_cursor?: string };
  preview_upload: { url?: string; pages: string[] };
  create_sketch: { url: string };
  resume_preview: { url: string };
  accept_annotation: unknown;
  cancel_run: unknown;
  checkout_version: unknown;
  delete_draft: unknown;
  drop_annotation: unknown;
  finish_review: unknown;
  reanchor_annotation: unknown;
  reopen_annotation: unknown;
  reply_to_annotation: unknown;
  retry_annotation: unknown;
  revert_annotation: unknown;
}

// The studio's own state.

export type Device = "desktop" | "tablet" | "phone";

/** What an unsent note is about. */
export interface Draft {
  /** The version that the frame showed, which the targets' nodes belong to. */
  version: string;
  /** Empty for the page as a whole. */
  targets: Target[];
  area: Area | null;
  viewport: Size;
  fragment: string;
  /** The reviewer is retyping the first target's words, not writing a note. */
  retyping: boolean;
  /** Words that the note starts with. */
  suggestion?: string;
}

/** A reference image that has not been sent. */
export interface Picture {
  name: string;
  dataUrl: string;
}

/** An element in one version. A null node is the page. */
export interface Pointer {
  node: number | null;
  quote?: Quote | null;
}

export interface Filter {
  state: "all" | "open" | "stuck" | "changed" | "closed";
  /** An author's id. Empty is everyone. */
  author: string;
}

/** Says for a moment that something worked. */
export interface Receipt {
  text: string;
  undo?: () => Promise<unknown>;
}

/** What one version offers to agents. */
export interface Offer {
  version: string;
  /** In document order. */
  parts: Annotated[];
  /** How many more there are. */
  omitted: number;
}

export interface State {
  connection: "connecting" | "live" | "offline" | "closed";
  viewer: Viewer | null;
  presence: Presence | null;
  /** The latest version, which `notes` are anchored in. */
  head: string | null;
  /** Rises with every new version, forks included. */
  versionsSeen: number;
  /** Oldest first. A note's number is its place here. */
  notes: Note[];
  filter: Filter;
  /** The run under way, or the last one seen. */
  run: (Run & { steps: Step[] }) | null;
  finished: boolean;
  mode: Mode;
  /** Null fills the stage, whatever its width. */
  device: Device | null;
  draft: Draft | null;
  /** Where the draft's targets are in a later version than its own. Null for one that is gone. */
  draftMoved: { version: string; pointers: (Pointer | null)[] } | null;
  pictures: Picture[];
  /** What has been typed in place of the draft's words. */
  retyped: string;
  selectedNote: string | null;
  /** The note that the next click gives a new element. */
  repinning: string | null;
  /** The agent's view has taken the place of the notes. */
  agentView: boolean;
  /** Null while the agent's view is closed or loading. */
  offer: Offer | "failed" | null;
  selectedPart: Annotated | null;
  page: "loading" | "shown" | "left" | "failed";
  /** A link that the reviewer followed, and has yet to confirm. */
  link: URL | null;
  receipt: Receipt | null;
  /** Why the last action failed, in plain words. */
  problem: string | null;
}

/** Where things are in the frame. It changes on every scroll, so it is kept apart from `State`. */
export interface Layout {
  /** The frame's place on the stage. The page in it is `width / scale` wide. */
  frame: Size & { left: number; scale: number };
  hover: { tag: string; box: Rect } | null;
  gesture: Gesture | null;
  /** By `markKey`, in the page's pixels. Elements that are out of view are absent. */
  boxes: Map<string, Placed>;
  /** The note whose card is under the pointer. */
  litNote: string | null;
}
