// The canonical graph, plus members that are not enumerable and so stay out of its JSON.

export interface Graph {
  agentGraph: "0.3";
  meta: Record<string, unknown>;
  resources: Resource[];
  actions: Action[];
}

export interface Resource {
  type?: string;
  id?: string;
  version?: string;
  properties: Record<string, Property>;
  actions?: Action[];
  children?: Resource[];
  element: Element;
}

export interface Property {
  value: unknown;
  values?: unknown[];
  typehint?: string;
  currency?: string;
  raw: string;
  element: Element;
}

export interface Action {
  name?: string;
  method: string;
  endpoint?: string;
  target?: string;
  description?: string;
  onSuccess?: string;
  response?: Record<string, unknown>;
  idempotent?: boolean;
  crossOrigin?: boolean;
  headers?: Record<string, unknown>;
  hints?: Hints;
  params?: Param[];
  element: Element;
  targetVersion?: string;
  hasUnreadableCost: boolean;
}

export interface Hints {
  role?: string;
  risk?: string;
  humanPreferred?: true;
  reversible?: boolean;
  cost?: number;
  costCurrency?: string;
}

export interface Param {
  name: string;
  typehint?: string;
  required?: true;
  value?: string;
  min?: number;
  max?: number;
  disabled?: true;
  /** The value that the form would submit: none for a radio button that is not checked. */
  chosen?: string;
}

export interface Prepared {
  method: string;
  url: string;
  headers: Record<string, unknown>;
  body: Record<string, unknown>;
  confirmationRequired: boolean;
  blocked: boolean;
  warnings: string[];
}

/** Only `true` is a yes. */
export type Confirm = (call: { tool: string; prepared: Prepared }) => boolean | Promise<boolean>;

export interface Change {
  type: `${"resource" | "action"}-${"added" | "changed" | "removed"}` | "property-changed";
  element: Element;
  resource?: Resource;
  action?: Action;
  /** The property's name. */
  property?: string;
  previousValue?: string;
}
