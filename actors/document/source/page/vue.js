// Vue keeps no positions. It does know which component's template made each node, so the nodes of
// each template are listed as a tree of their own, for the server to match with the file.

import { shortString } from "./react.js";

/**
 * @typedef {any} VNode
 * @typedef {any} Instance
 * @typedef {(string | number)[]} Content Text, or a claim.
 *
 * @typedef {object} VueClaim One use of a tag or a component.
 * @property {string[]} names What a template may call it.
 * @property {boolean} component
 * @property {number} [node]
 * @property {number} [owner] The claim of the component whose template has it.
 * @property {[string, string | null][]} props
 * @property {Content} children What the same template put inside it.
 * @property {string} [file] A component's own file.
 * @property {Content} [template] What a component's own template made.
 */

/** @param {import("./nodes.js").Indexes} indexes */
export function vueClaims(indexes) {
  /** @type {VueClaim[]} */
  const claims = [];
  /** @type {Map<Instance, {claim: number, content: Content}>} Where each template has got to. */
  const templates = new Map();

  /** @type {(maker: Instance, claim: Omit<VueClaim, "children">, fill: () => void) => void} */
  const add = (maker, claim, fill) => {
    const around = templates.get(maker);
    /** @type {Content} */
    const children = [];
    around?.content.push(claims.length);
    claims.push({ ...claim, owner: around?.claim, children });
    if (around) templates.set(maker, { ...around, content: children });
    fill();
    if (around) templates.set(maker, around);
  };

  /** @type {(node: Node, maker: Instance) => void} Long static markup is set as HTML. */
  const addStatic = (node, maker) => {
    if (node instanceof Text) templates.get(maker)?.content.push(node.data);
    if (!(node instanceof Element)) return;
    /** @type {[string, string | null][]} */
    const props = node.getAttributeNames().map((name) => [name, node.getAttribute(name)]);
    add(
      maker,
      { names: [node.localName], component: false, node: indexes.get(node), props },
      () => {
        for (const child of node.childNodes) addStatic(child, maker);
      },
    );
  };

  /** @type {(vnode: VNode, outerMaker: Instance) => void} */
  const visit = (vnode, outerMaker) => {
    const maker = vnode?.ctx ?? outerMaker;
    if (typeof vnode === "string") templates.get(maker)?.content.push(vnode);
    if (!vnode?.__v_isVNode) return;
    const { type, component: instance, children } = vnode;
    const visitChildren = () => {
      for (const child of [children].flat()) visit(child, maker);
    };
    /** @type {[string, string | null][]} */
    const props = Object.entries(vnode.props ?? {}).map(([key, value]) => [
      key,
      shortString(value),
    ]);
    if (instance) {
      /** @type {Content} */
      const template = [];
      const file = shortString(instance.type.__file) ?? undefined;
      templates.set(instance, { claim: claims.length, content: template });
      add(maker, { names: namesOf(type, maker), component: true, props, file, template }, () => {
        visit(instance.subTree, instance);
      });
    } else if (typeof type === "string") {
      const claim = { names: [type], component: false, node: indexes.get(vnode.el), props };
      add(maker, claim, visitChildren);
    } else if (vnode.suspense) {
      visit(vnode.suspense.activeBranch, maker);
    } else if (type.description === "v-stc") {
      for (let node = vnode.el; node; node = node === vnode.anchor ? null : node.nextSibling) {
        addStatic(node, maker);
      }
    } else if (type.description !== "v-cmt") {
      visitChildren();
    }
  };

  for (const element of indexes.keys()) {
    const { __vue_app__: app, _vnode: root } = /** @type {any} */ (element);
    if (app) visit(root ?? app._instance?.vnode, undefined);
  }
  return claims;
}

/**
 * @param {any} type
 * @param {Instance} maker
 */
function namesOf(type, maker) {
  const scopes = [
    maker?.devtoolsRawSetupState,
    maker?.type.components,
    maker?.appContext.components,
  ];
  const bound = scopes.flatMap((scope) =>
    Object.keys(scope ?? {}).filter((key) => scope[key] === type),
  );
  const own = [type.name, type.__name, type.displayName, type.__file?.match(/([^/]+)\.vue$/)?.[1]];
  return [...new Set([...bound, ...own])].filter((name) => typeof name === "string");
}
