export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export type Kind = "frame" | "block" | "note" | "flow" | "shape" | "backdrop";

/** A line of a `.napkin` file. Its id says which of these fields it has. */
export interface Item extends Partial<Box> {
  id: string;
  name?: string;
  frameType?: string;
  hideBackdrop?: boolean;
  frameId?: string;
  blockType?: string;
  label?: string;
  fontSize?: number;
  align?: string;
  active?: boolean;
  layer?: number;
  elementId?: string;
  bounds?: Box;
  intent?: string;
  note?: string;
  fromFrameId?: string;
  toFrameId?: string;
  kind?: string;
  text?: string;
  image?: string;
  source?: string;
}

export type Items = Map<string, Item>;
export type Lookup = (id: string | undefined) => Item | undefined;
export type Fields = Record<string, unknown>;
/** By id, the fields to set. Null deletes the item. */
export type Patches = Map<string, Fields | null>;
export type Operation = { type: string } & Fields;

export interface Mark {
  box?: string;
  line?: string;
  text?: string;
  across?: string;
  down?: string;
  grid?: string;
  paint?: string;
  when?: "active" | "inactive";
  round?: number;
  bold?: boolean;
  top?: boolean;
  align?: string;
  marks?: Mark[];
}

export interface Recipe {
  size: [number, number];
  fontSize: number;
  marks: Mark[];
}

export interface BlockRecipe extends Recipe {
  title: string;
  group: string;
  label: string;
  activeMeans?: string;
  hasItems?: boolean;
}

export interface Kit {
  frames: Record<string, [number, number]>;
  shapes: Record<string, Recipe>;
  blocks: Record<string, BlockRecipe>;
}

/** What the pointer does. `type` is the frame type, block type or shape's kind to draw. */
export interface Tool {
  name: "select" | "hand" | "frame" | "block" | "shape" | "note" | "flow";
  type?: string;
}

export interface Notice {
  text: string;
  isProblem?: boolean;
  actions?: [label: string, action: () => unknown][];
}

export type WordsField = "name" | "label" | "note" | "intent" | "text" | "source";

/** Words for one field of an item. */
export interface Draft {
  /** As it was when typing began. */
  item: Item;
  field: WordsField;
  words: string;
  /** What the field held then, and whatever else the person knows it to have held. */
  seen: string[];
  /** The try whose outcome is not known yet. */
  call?: { operations: Operation[]; idempotency_key: string };
}

export interface State {
  connection: "live" | "offline" | "closed";
  name: string;
  /** From back to front. */
  items: Items;
  others: { id: string; name: string }[];
  isGuest: boolean;
  mode: "edit" | "prototype";
  tool: Tool;
  selection: string[];
  /** The frame that a prototype shows. */
  shown: string | undefined;
  /** The item whose words are being typed on the canvas. A new one is added with them. */
  typing: Item | undefined;
  /** Finished words that the server does not have yet, and why not if that is known. */
  unsent: { draft: Draft; error?: unknown }[];
  midGesture: boolean;
  notice: Notice | null;
}

/** The commands that make one undo step. */
export type StepCommand = "napkin_apply_operations" | "import_sketch" | "trace_frame";

export interface ToolDefinition {
  name: string;
  inputSchema: { properties: object };
}

/** A line that something has snapped to. */
export interface Guide {
  axis: "x" | "y";
  at: number;
}

/** A press of the pointer, from its start to its end. Points are on the canvas. */
export interface Gesture {
  move(at: Point, event: PointerEvent): void;
  /** `hasMoved` is false for a click. */
  end(at: Point, hasMoved: boolean): void;
}
