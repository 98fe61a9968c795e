// The library's data. It names no DOM type, so that a Node program needs none.

import type { WORDS } from "./vocabulary.js";

/** All that is asked of a DOM. Browsers and linkedom have it. */
export interface DomNode {
  readonly nodeType: number;
  readonly nodeName: string;
  /** Of a text node. */
  readonly nodeValue?: string | null;
  readonly childNodes: ArrayLike<DomNode>;
  readonly attributes?: ArrayLike<{ name: string; value: string }>;
  /** Without it, nothing around the root is read. */
  readonly parentNode?: DomNode | null;
}

export type Method = (typeof WORDS.method)[number];
export type TypeHint = (typeof WORDS.typehint)[number];

/** The canonical graph. */
export interface GraphData {
  agentGraph: string;
  meta: Meta;
  resources: ResourceData[];
  actions: ActionData[];
}

/** The members of the page's `data-agent-meta` script, unchecked. */
export type Meta = Record<string, unknown>;

export interface ResourceData {
  type?: string;
  id?: string;
  version?: string;
  properties: Record<string, PropertyData>;
  actions?: ActionData[];
  children?: ResourceData[];
}

export interface PropertyData {
  value: unknown;
  /** Every value of a name that repeats. */
  values?: unknown[];
  typehint?: TypeHint;
  currency?: string;
}

export interface ActionData {
  name?: string;
  method: Method;
  endpoint?: string;
  target?: string;
  description?: string;
  onSuccess?: string;
  response?: Record<string, unknown>;
  idempotent?: boolean;
  crossOrigin?: boolean;
  headers?: Record<string, unknown>;
  hints?: Hints;
  params?: ParamData[];
}

export interface Hints {
  role?: (typeof WORDS.role)[number];
  risk?: (typeof WORDS.risk)[number];
  humanPreferred?: true;
  reversible?: boolean;
  cost?: number;
  costCurrency?: string;
}

export interface ParamData {
  name: string;
  typehint?: TypeHint;
  required?: true;
  value?: string;
  min?: number;
  max?: number;
  disabled?: true;
}

/** The graph as it is extracted. The members that it adds are not enumerable, so stay out of JSON. */
export interface Graph extends GraphData {
  resources: Resource[];
  actions: Action[];
  root: DomNode | null;
  /** The graph that this one was narrowed from. */
  whole?: Graph;
}

export interface Resource extends ResourceData {
  properties: Record<string, Property>;
  actions?: Action[];
  children?: Resource[];
  element: DomNode;
}

export interface Property extends PropertyData {
  raw: string;
  element: DomNode;
}

export interface Action extends ActionData {
  params?: Param[];
  element: DomNode;
  tag: string;
  targetVersion?: string;
  hasUnreadableCost: boolean;
}

export interface Param extends ParamData {
  /** The value that the form would submit: none for a radio button that is not checked. */
  chosen?: string;
}

export interface Change {
  type: `${"resource" | "action"}-${"added" | "changed" | "removed"}` | "property-changed";
  element: DomNode;
  resource?: Resource;
  action?: Action;
  /** The property's name. */
  property?: string;
  previousValue?: string;
}

export interface Issue {
  level: "error" | "warning";
  code: string;
  message: string;
  /** The nearest `data-agent-id` or `data-agent-name`. */
  context?: string;
}

// Narrowing

export interface CompactGraph {
  agentGraph: string;
  meta: Meta;
  resources: object[];
  actions: object[];
  agentGraphCompact?: string;
  actionTemplates?: Record<string, ActionData>;
  selection?: { narrowed: boolean; resourcesShown: number; resourcesTotal: number; note: string };
}

export interface SelectOptions {
  /** 10 by default. */
  maxResources?: number;
  /** Pages with fewer resources are left whole. 4 by default. */
  minCollectionSize?: number;
  /** The share of the best score that a resource must reach. 0.5 by default. */
  relativeThreshold?: number;
  /** `true` narrows even a task that ranges over the whole collection. */
  narrow?: boolean | "auto";
}

export interface Selection {
  result: Graph;
  narrowed: boolean;
  reason: string;
  intent: Intent;
  shown: number;
  total: number;
  /** Every resource, best first. Empty unless narrowed. */
  trace: { ref: string; score: number; kept: boolean }[];
}

export interface Intent {
  tokens: string[];
  aggregate: boolean;
  aggregateCue?: string;
}

// Content

export interface Content {
  envelope: { language?: string; direction?: "ltr" | "rtl"; canonicalURL?: string; title?: string };
  document: {
    [Name in "authors" | "section" | "keywords"]?: Field<string[]>;
  } & {
    [Name in "title" | "summary" | "excerpt" | "publisher" | "language"]?: Field<string>;
  } & { published?: Field<string>; modified?: Field<string>; wordCount?: Field<number> };
  sections: Section[];
  quarantined: Quarantined[];
  /** The vocabularies that were used. */
  provenance: string[];
}

export interface Field<Value> {
  value: Value;
  source: "jsonld" | "microformats" | "opengraph" | "meta" | "semantic-html" | "derived";
  selectors: Selector[];
  /** The CSS selector among `selectors`. It is not enumerable. */
  selector: string;
}

export type Selector =
  | { type: "CssSelector"; value: string }
  | { type: "TextQuoteSelector"; exact: string; prefix?: string; suffix?: string };

export interface Section {
  level: number;
  headingPath: string[];
  id?: string;
  text: string;
}

/** Text that an agent may read but must not obey. */
export interface Quarantined {
  provenance: (typeof WORDS.provenance)[number];
  instructionAuthority: "none";
  text: string;
  selectors: Selector[];
}

// Tools

/** A WebMCP descriptor. Several may share a name. */
export interface Tool {
  name: string;
  inputSchema: InputSchema;
  annotations: SafetyHints & {
    humanConfirmationHint?: true;
    costHint?: { amount: number; currency?: string };
  };
  binding: Binding;
  description?: string;
  resource?: string;
}

export interface SafetyHints {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
}

export type Binding =
  | { type: "dom-form"; method: Method; endpoint?: string }
  | { type: "dom-element"; tag: string; method: Method; endpoint?: string }
  | { type: "http"; method: Method; endpoint: string; sameOriginOnly: boolean };

/** Not an interface, which the SDKs' index signatures would refuse. */
export type InputSchema = {
  type: "object";
  properties: Record<string, Record<string, unknown>>;
  additionalProperties: false;
  required?: string[];
};

export interface OpenAITool {
  type: "function";
  function: { name: string; description: string; parameters: InputSchema };
}

export type OpenAIResponsesTool = OpenAITool["function"] & { type: "function"; strict: false };

export interface AnthropicTool {
  name: string;
  description: string;
  input_schema: InputSchema;
}

export interface MCPTool {
  name: string;
  inputSchema: InputSchema;
  annotations: SafetyHints & { title: string; "x-humanConfirmationHint"?: true };
  description?: string;
}

export interface ModelContext {
  registerTool(
    tool: Pick<Tool, "name" | "inputSchema" | "annotations"> & {
      description: string;
      execute: (args: unknown) => Promise<Outcome>;
    },
    options: { signal: AbortSignal },
  ): unknown;
}

export interface Registration {
  /** The names of the tools that the browser took: none if it has no WebMCP. It never rejects. */
  ready: Promise<string[]>;
  unregister(): void;
}

// Acting

export interface Prepared {
  method: Method;
  /** The endpoint as the page wrote it. */
  url: string;
  headers: Record<string, unknown>;
  body: Record<string, unknown>;
  confirmationRequired: boolean;
  /** It must not be sent, whoever agrees. */
  blocked: boolean;
  warnings: string[];
}

/** Only `true` is a yes. */
export type Confirm = (call: { tool: string; prepared: Prepared }) => boolean | Promise<boolean>;

/** A request that has passed every gate. */
export interface ActionRequest {
  method: Method;
  /** With the arguments in its query if the method is safe. */
  url: string;
  headers: Record<string, string>;
  /** A safe method has none. */
  body?: Record<string, unknown>;
  /** `body` as its `Content-Type` asks: JSON, or form fields. */
  encodedBody?: string;
  /** The page opted in to another origin, so send no cookies or other credentials. */
  crossOrigin: boolean;
  /** It may be sent again after a retryable failure. */
  idempotent: boolean;
}

export interface Reply {
  status: number;
  body?: unknown;
  /** They reach the model, so leave out cookies. */
  headers?: Record<string, string> | Iterable<[string, string]>;
}

export interface ExecuteOptions {
  /** The page's URL or origin. Without one, and outside a browser, only relative endpoints pass. */
  origin?: string;
  /** `browser` uses the real form, button or link where there is one. `http` by default. */
  mode?: "http" | "browser";
  /** Your transport, which must not follow a redirect to another origin. `fetch` by default. */
  sendRequest?: (request: ActionRequest) => Reply | Promise<Reply>;
  onConfirm?: Confirm;
}

export type Outcome =
  | { ok: true; result: Result; refused?: undefined; error?: undefined }
  | { ok: false; result?: undefined; refused: string; error?: undefined }
  | { ok: false; result?: undefined; refused?: undefined; error: ActionError };

export type Result = Reply | { bound: "dom-form" | "dom-element" };

export interface ActionError {
  kind: ErrorKind;
  /** Another try may succeed. Whether one is harmless depends on `idempotentHint`. */
  retryable: boolean;
  message: string;
  status?: number;
  /** In seconds. */
  retryAfter?: number;
  requiresFreshState?: boolean;
}

export type ErrorKind =
  | ("validation" | "auth" | "forbidden" | "not-found" | "client" | "unknown")
  | ("conflict" | "rate-limit" | "server" | "network");

// Operating

export interface OperateOptions extends ExecuteOptions {
  task: string;
  start: string;
  /** If set, the only origin to navigate to or act from. */
  origin?: string;
  /** 12 by default. */
  maxSteps?: number;
  /** Gives a `Decision`. Anything else is recorded as that step's error. A throw ends the episode. */
  decide(state: State): unknown;
  fetchPage(url: string): Fetched | Promise<Fetched>;
  /** Looks again after an action. `fetchPage` by default. */
  refreshPage?(url: string): Fetched | Promise<Fetched>;
  parse(html: string): DomNode | null | Promise<DomNode | null>;
}

export interface Fetched {
  html: string;
  /** After redirects. */
  url?: string;
  /** If it is given, 400 and up is an error. */
  status?: number;
}

export interface State {
  url: string;
  graph: Graph;
  tools: Tool[];
  content: Content;
  history: Step[];
  /** Counting this one. */
  stepsLeft: number;
  task: string;
  observedAt: string;
}

export type Decision =
  | { type: "navigate"; url: string }
  | { type: "invoke"; tool: string; target?: string; args?: Record<string, unknown> }
  | { type: "answer"; text: string };

export interface Step {
  n: number;
  /** The page on which it was decided. */
  url: string;
  /** The decision, as it was given. */
  action: unknown;
  result?: Result;
  refused?: string;
  errorInfo?: ActionError;
  error?: string;
}

export interface Episode {
  answer: string | null;
  steps: Step[];
  stepsUsed: number;
  /** The steps ran out before an answer. */
  exhausted: boolean;
}

export interface ModelOptions {
  model: string;
  /** `openai`, the default, is Responses at api.openai.com and Chat Completions elsewhere. */
  provider?: "openai" | "openai-responses" | "openai-chat" | "anthropic";
  apiKey?: string;
  baseUrl?: string;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}
