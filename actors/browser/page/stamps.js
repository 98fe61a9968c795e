/**
 * Runs before a page's own scripts, and keeps each element's stamp out of their sight until the page has
 * settled. Diagrams and templates read their own markup.
 */
export default function hideStamps() {
  const STAMP = "data-agentic-node";
  /** @type {Map<Node, string>} */
  const stamps = new Map();

  // The parser lets observers run before each script.
  const observer = new MutationObserver((records) => {
    for (const { addedNodes } of records) {
      for (const node of addedNodes) {
        if (!(node instanceof Element && node.hasAttribute(STAMP))) continue;
        stamps.set(node, node.getAttribute(STAMP) ?? "");
        node.removeAttribute(STAMP);
      }
    }
  });
  if (window === top) observer.observe(document, { childList: true, subtree: true });

  /** A carousel's copy of a slide is that slide too. @type {(from: Node, to: Node) => void} */
  const passOn = (from, to) => {
    const stamp = stamps.get(from);
    if (stamp) stamps.set(to, stamp);
    let [a, b] = [from.firstChild, to.firstChild];
    for (; a && b; [a, b] = [a.nextSibling, b.nextSibling]) passOn(a, b);
  };
  Node.prototype.cloneNode = new Proxy(Node.prototype.cloneNode, {
    apply(clone, original, given) {
      const copy = Reflect.apply(clone, original, given);
      passOn(original, copy);
      return copy;
    },
  });

  Reflect.set(window, Symbol.for("agentic-html.stamps"), {
    /** @param {Node} node */
    of: (node) => stamps.get(node),
    show() {
      observer.disconnect();
      for (const [node, stamp] of stamps) /** @type {Element} */ (node).setAttribute(STAMP, stamp);
    },
  });
}
