// What the studio and the overlay say to each other. The overlay opens the conversation by posting
// `Hello` with a MessagePort; everything else travels over that port.

import type { FromApp, ToApp } from "./app-messages.js";

/** In CSS pixels. */
export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  width: number;
  height: number;
}

/** What the pointer does in the page. */
export type Mode = "comment" | "draw" | "box" | "use";

export interface Quote {
  exact: string;
  prefix?: string;
  suffix?: string;
}

/** An element of the page's source, and where it was seen. */
export interface Spot {
  /** Its stamp. Null is the page as a whole. */
  node: number | null;
  /** From the top left corner of the document. */
  rect: Rect;
}

/** An element that a script made or drew on, as the reviewer saw it. Each text is clipped. */
export interface Rendered {
  selector: string;
  text: string;
  html: string;
  rect: Rect;
  /** Where they clicked, from the top left corner of the document. */
  point: Point | null;
}

/** What the reviewer pointed at. */
export interface Target extends Spot {
  tag: string;
  text: string;
  /** They pointed at something that a script made inside it. */
  scriptMade: boolean;
  rendered: Rendered | null;
  /** The words that they selected in it. */
  quote: Quote | null;
  /** All of its text, if that is one run of words that could be retyped. */
  wording: string | null;
  /** The tags of its nearest ancestors, parent first. */
  above: string[];
  /** The tag of the child that a step down leads to. */
  below: string | null;
}

/** An area that was circled or boxed, from the top left corner of the document. */
export interface Area {
  region: Rect;
  ink: Point[][];
  /** Most specific first. */
  hits: Spot[];
}

/** How far one box is scrolled. `path` holds child indexes from the root; empty is the window. */
export interface Scroll extends Point {
  path: number[];
}

/** What the reviewer has put into a field, or the state of a `<details>` or `<dialog>`. */
export interface Control {
  key: string;
  values: string[];
}

/** An element of the page, or of a local page in one of its frames. */
export interface NodeIn {
  node: number | null;
  /** By default, the page itself. */
  path?: string;
}

/** An element, or some of its words, whose place the studio wants to follow. */
export interface Watched extends NodeIn {
  key: string;
  quote?: Quote | null;
}

/** Where a watched element is, and the lines that its quote takes up. */
export interface Placed {
  box: Rect;
  lines: Rect[];
}

/** A drag that is under way. */
export interface Gesture {
  lines: Rect[];
  stroke: Point[];
  box: Rect | null;
}

export interface Hello {
  type: "agentic-html:hello";
  version: string;
  /** The page's file. */
  path: string;
  /** Its URL, from the path on. */
  address: string;
}

/** `add` is a shift-click, `edit` a double click, and `adjust` a selection still being made. */
export type Intent = "pick" | "add" | "edit" | "adjust";

export interface Pick {
  type: "pick";
  intent: Intent;
  target: Target;
  area: Area | null;
  placed: Placed;
  /** The page in a frame that it was made in. */
  path?: string;
}

export interface Layout {
  type: "layout";
  hover: { tag: string; box: Rect } | null;
  /** Null if none has moved. */
  boxes: (Placed & { key: string })[] | null;
}

/** Hints only: the page's own scripts can forge any of these. Boxes are from the frame's corner. */
export type FromPage =
  | FromApp
  | { type: "loaded" }
  | { type: "restored" }
  /** `isStep` marks a new address that Back should return from. */
  | { type: "place"; address: string; isStep: boolean; scrolls: Scroll[] }
  | { type: "fetched"; urlPath: string }
  /** All that it could not load so far. */
  | { type: "unloaded"; urls: string[] }
  /** The page may now hold state that a reload would lose. */
  | { type: "used" }
  | { type: "controls"; controls: Control[] }
  /** Unless it `isDone`, the page must be loaded again. */
  | { type: "updated"; isDone: boolean }
  /** The page has the focus, and not because the reviewer pressed in it. */
  | { type: "grabbed" }
  | Layout
  | { type: "gesture"; gesture: Gesture | null }
  | Pick
  | { type: "link"; url: string }
  | { type: "key"; key: string };

export type ToPage =
  | ToApp
  | { type: "mode"; mode: Mode }
  | { type: "watch"; elements: Watched[] }
  | ({ type: "reveal"; fragment?: string } & NodeIn)
  | { type: "restore"; scrolls: Scroll[]; controls?: Control[] }
  /** Asks for an edit to be made in place. `paths` are the files in which the versions differ. */
  | { type: "update"; from: string; to: string; paths: string[]; isStrict: boolean }
  /** A click that the page around this one took. */
  | { type: "point"; intent: Intent; point: Point }
  /** Picks the ancestor `up` levels above, or for -1 a child. */
  | ({ type: "step"; up: number } & NodeIn)
  /** Shows retyped words in the page. Without any, it puts the page's own back. */
  | ({ type: "retype"; text: string } & NodeIn)
  /** The pointer is over the studio. */
  | { type: "leave" };
