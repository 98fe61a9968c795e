/** Takes away the rules that `settle.js` added, so that every style is the page's own. */
export default function release() {
  const OURS = Symbol.for("agentic-html.sheet");
  document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => !(OURS in sheet));
}
