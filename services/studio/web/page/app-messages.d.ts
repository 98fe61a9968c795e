// What the studio and the overlay say to each other only about a running app.

/** What an element is known by when a framework has replaced it, or has put other content in it. */
export interface Print {
  /** The head when it last looked like this for a while. */
  version: string;
  selector: string;
  tag: string;
  words: string;
  /** The nearest words within its ancestor `depth` levels up. */
  before: string;
  after: string;
  depth: number;
  /** No other element has had its tag and words. */
  isAlone: boolean;
  /** How many others also have the same words around them. */
  twins: number;
  /** Digests of the words around its other look-alikes. */
  rivals: number[];
  /** How many elements have the same tags above them. */
  kin: number;
}

/** The element that a number stands for. Without a print, it is looked for where its note says. */
export interface Described {
  node: number;
  /** With its fragment. */
  route: string;
  print: Print | null;
  selector: string;
  tag: string;
  words: string;
  /** An edit was made for its note, so its words may be others. */
  isAnswered: boolean;
}

export interface Description {
  type: "describe";
  elements: Described[];
  head: string;
  isRetyping: boolean;
}

export type FromApp =
  /** `capture` is empty if none could be made. */
  | { type: "captured"; id: number; capture: string; storage: string }
  | { type: "print"; node: number; print: Print }
  | { type: "server"; isUp: boolean }
  /** The page has stopped changing, after a load or an edit. */
  | { type: "still" }
  /** What was to be revealed is not in the page. */
  | { type: "missing" };

export type ToApp =
  | Description
  | { type: "capture"; id: number; nodes: number[] }
  | { type: "go"; address: string }
  /** There is a new head. */
  | { type: "changed" };
