// What React's development build knows of where each element was written.

import { localPath } from "./urls.js";

/**
 * @typedef {any} Fiber Or what stands for a server component.
 *
 * @typedef {object} ReactClaim One use of a tag or a component.
 * @property {string} name
 * @property {boolean} component
 * @property {number} [node]
 * @property {number} [owner] The claim of the component that rendered it.
 * @property {boolean} [library] Written in a package.
 * @property {{module: string, line: number, column: number}} [frame] In served code.
 * @property {boolean} [current] The frame is of the latest render, and not only of the first.
 * @property {import("./compilers.js").Place} [at] React 18 has this in place of a frame.
 * @property {[string, string | null][]} [props]
 * @property {(string | number | null)[]} [children] Text, a claim, or anything else.
 * @property {{name: string, file?: string, compiled: boolean}} [definition] Of a component.
 */

const MAX_PROP_LENGTH = 1000;
const MAX_PROP_DEPTH = 6;
const STACK_FRAME = /^(?:\s*at (?:.*? \()?|[^@\s]*@)(.+?):(\d+):(\d+)\)?$/;

/** @param {import("./nodes.js").Indexes} indexes */
export function reactClaims(indexes) {
  const fibers = mountedFibers([document, ...indexes.keys()]);
  /** An owner may be the copy of a fiber from the render before. */
  const mounted = new Map(fibers.map((fiber) => [fiber.alternate, fiber]));
  /** A fiber keeps the stack of its first render. Its element, if found, has the latest. */
  const elements = new Map();
  for (const fiber of fibers) {
    const props = fiber.memoizedProps;
    const values = props && typeof props === "object" ? Object.values(props) : [];
    for (const value of values) findElements(value, elements, MAX_PROP_DEPTH);
  }

  /** @type {ReactClaim[]} */
  const claims = [];
  /** @type {Map<Fiber, number>} */
  const numbers = new Map();
  /** @type {(fiber: Fiber) => number} */
  const claimOf = (fiber) => {
    const known = numbers.get(fiber);
    if (known !== undefined) return known;
    const maker = fiber._debugOwner ?? fiber.owner;
    const owner = maker ? claimOf(mounted.get(maker) ?? maker) : undefined;
    const claim = describeFiber(fiber, elements.get(fiber.memoizedProps));
    numbers.set(fiber, claims.length);
    return claims.push({ ...claim, owner, node: indexes.get(fiber.stateNode) }) - 1;
  };
  for (const fiber of fibers) {
    if (typeof fiber.type === "string" && indexes.has(fiber.stateNode)) claimOf(fiber);
  }

  const byProps = new Map([...numbers].map(([fiber, number]) => [fiber.memoizedProps, number]));
  for (const [fiber, number] of numbers) {
    const [claim, props] = [claims[number], fiber.memoizedProps];
    if (!claim?.props || props?.children === undefined) continue;
    claim.children = (Array.isArray(props.children) ? props.children : [props.children]).map(
      (/** @type {any} */ child) =>
        typeof child === "string" ? child : ((child?.props && byProps.get(child.props)) ?? null),
    );
  }
  return claims;
}

/** @param {Node[]} containers */
function mountedFibers(containers) {
  /** @type {Fiber[]} */
  const pending = containers.flatMap((container) => {
    const key = Object.keys(container).find((name) => name.startsWith("__reactContainer$"));
    return (key && /** @type {any} */ (container)[key]?.stateNode?.current) || [];
  });
  const fibers = [];
  for (let fiber = pending.pop(); fiber; fiber = pending.pop()) {
    // A production build has no owners, and says nothing of use.
    if ("_debugOwner" in fiber) fibers.push(fiber);
    if (fiber.sibling) pending.push(fiber.sibling);
    if (fiber.child) pending.push(fiber.child);
  }
  return fibers;
}

/**
 * @param {any} value
 * @param {Map<object, any>} elements By their props.
 * @param {number} depth
 */
function findElements(value, elements, depth) {
  if (depth === 0 || !value || typeof value !== "object") return;
  if (Array.isArray(value)) {
    for (const item of value) findElements(item, elements, depth - 1);
  } else if (Object.hasOwn(value, "$$typeof") && value.props && !elements.has(value.props)) {
    elements.set(value.props, value);
    // A fragment may get no fiber of its own.
    if (typeof value.type === "symbol") findElements(value.props.children, elements, depth - 1);
  }
}

/**
 * @param {Fiber} fiber
 * @param {any} element
 * @returns {ReactClaim}
 */
function describeFiber(fiber, element) {
  const { type } = fiber;
  const component = typeof type !== "string";
  const body = type?.render ?? type?.type?.render ?? type?.type ?? type;
  const name = component ? (type?.displayName ?? body?.name ?? fiber.name) : type;
  const frame = callSite(element?._debugStack ?? fiber._debugStack ?? fiber.debugStack);
  const source = fiber._debugSource;
  const claim = {
    name: typeof name === "string" ? name : "",
    component,
    definition: component ? definitionOf(body, fiber.name) : undefined,
  };
  if (/node_modules/.test(frame?.module ?? source?.fileName ?? "")) {
    return { ...claim, library: true };
  }
  // The props of a server component arrive abridged, if at all.
  const props = fiber.memoizedProps && Object.entries(fiber.memoizedProps);
  return {
    ...claim,
    frame,
    current: Boolean(element) || !fiber.alternate,
    at: source?.lineNumber && {
      file: String(source.fileName),
      line: source.lineNumber,
      column: source.columnNumber ?? 0,
    },
    props: props
      ?.filter((/** @type {[string]} */ [key]) => key !== "children")
      .map((/** @type {[string, unknown]} */ [key, value]) => [key, shortString(value)]),
  };
}

/** @param {unknown} value */
export function shortString(value) {
  return typeof value === "string" && value.length <= MAX_PROP_LENGTH ? value : null;
}

/**
 * @param {unknown} body
 * @param {string} [serverName]
 */
function definitionOf(body, serverName) {
  if (typeof body !== "function") return { name: serverName ?? "", compiled: Boolean(serverName) };
  // Only the project's own code is compiled for development. Packages come built.
  const code = Function.prototype.toString.call(body);
  const file = code.match(/fileName: "([^"]+)"/)?.[1];
  return { name: String(body.name), file, compiled: code.includes("jsxDEV") };
}

/**
 * The first frame is React's, and the second is the call that a tag was compiled to.
 * @param {Error} [error]
 */
function callSite(error) {
  const lines = typeof error?.stack === "string" ? error.stack.split("\n", 4) : [];
  const frames = lines.filter((line) => STACK_FRAME.test(line));
  // Past ten thousand elements in a second, React gives them all one stack.
  if (frames.some((frame) => frame.includes("UnknownOwner"))) return undefined;
  const [, url, line, column] = frames[1]?.match(STACK_FRAME) ?? [];
  if (!url) return undefined;
  const module = (url.startsWith("http") && localPath(url)) || url;
  return { module, line: Number(line), column: Number(column) };
}
