import type { Area, Gesture, Mode, Placed, Quote, Rect, Target } from "../page/messages.js";
import type { Schemas } from "./commands.js";

// The server's types, under the studio's names.

export type ActivityEvent = Schemas["Event"];
export type Anchor = Schemas["Anchor"];
export type Author = Schemas["Author"];
export type Diff = Schemas["Diff"];
/** `OFFLINE` is the studio's own, for when no answer came. */
export type ErrorCode = Schemas["Error"]["code"] | "OFFLINE";
export type Finding = Schemas["Finding"];
export type Note = Schemas["Annotation"];
export type Presence = Omit<Schemas["GetPresenceResponse"], "session_id">;
export type Reply = Schemas["Reply"];
export type Run = Schemas["Run"];
export type Session = Schemas["SessionSummary"];
export type Size = Schemas["Viewport"];
export type Step = Schemas["Step"];
export type Verification = Schemas["Verification"];
export type Version = Schemas["Version"];
export type Viewer = Schemas["GetViewerResponse"];

// What `inspect_page` finds. The protos carry it as plain JSON, so no schema describes it.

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

// The studio's own state.

export type Device = "desktop" | "tablet" | "phone";

/** What an unsent note is about. */
export interface Draft {
  /** Its page. */
  path: string;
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

/** Unsent words, and the idempotency key that they go with. */
export interface Message {
  text: string;
  key: string;
}

/** What was left unsent on a page that is no longer in view. */
export interface Parked {
  path: string;
  draft: Draft | null;
  message: Message | null;
  pictures: Picture[];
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
  path: string;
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
  /** The paths of its pages. The one that the session opened at is first. */
  pages: string[];
  /** The page in view, which is one of `pages`. */
  path: string | null;
  /** The page that was last asked for. */
  destination: { path: string } | null;
  /** Another address is loading. */
  travelling: boolean;
  /** Rises with every new version, forks included. */
  versionsSeen: number;
  /** Oldest first. A note's number is its place here. */
  notes: Note[];
  filter: Filter;
  /** The run under way, or the last one seen. */
  run: (Run & { steps: Step[] }) | null;
  finished: boolean;
  /** This reviewer has pressed Done, and the review goes on for others. */
  done: boolean;
  /** The ids of those who are here, and have pressed Done. */
  othersDone: string[];
  /** The page that the session opened at is not on disk. */
  entryIsMissing: boolean;
  /** The pages that have left the site since the reviewer was last told. */
  lostPages: string[];
  mode: Mode;
  /** Null fills the stage, whatever its width. */
  device: Device | null;
  draft: Draft | null;
  /** Where the draft's targets are in a later version than its own. Null for one that is gone. */
  draftMoved: { version: string; pointers: (Pointer | null)[] } | null;
  pictures: Picture[];
  parked: Parked[];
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
  /** A link that the reviewer followed, and that leads to no page of the site. */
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
