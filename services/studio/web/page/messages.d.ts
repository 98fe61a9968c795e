// What the studio and the overlay say to each other. The overlay opens the conversation by posting
// `Hello` with a MessagePort; everything else travels over that port.

/** In CSS pixels. */
export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** An element of the page's source. */
export interface Target {
  /** Its stamp. Null is the page as a whole. */
  node: number | null;
  tag: string;
  text: string;
  /** The reviewer pointed at something that a script made inside it. */
  scriptMade: boolean;
  /** From the top left corner of the document. */
  rect: Rect;
}

/** How far one box is scrolled. `path` holds child indexes from the root; empty is the window. */
export interface Scroll {
  path: number[];
  x: number;
  y: number;
}

/** An element whose box the studio wants to follow. */
export interface Watched {
  key: string;
  node: number | null;
}

export interface Hello {
  type: "agentic-html:hello";
  version: string;
}

/** Hints only: the page's own scripts can forge any of these. Boxes are from the frame's corner. */
export type FromPage =
  | { type: "loaded" }
  | { type: "restored" }
  | { type: "place"; search: string; hash: string; scrolls: Scroll[] }
  | {
      type: "layout";
      hover: { tag: string; box: Rect } | null;
      boxes: { key: string; box: Rect }[];
    }
  | { type: "pick"; target: Target; box: Rect }
  | { type: "link"; url: string }
  | { type: "escape" };

export type ToPage =
  | { type: "mode"; commenting: boolean }
  | { type: "watch"; elements: Watched[] }
  | { type: "reveal"; node: number | null }
  | { type: "restore"; scrolls: Scroll[] };
