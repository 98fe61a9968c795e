/**
 * @typedef {object} Rule
 * @property {string} selector As written.
 * @property {string} query The same, with its nesting resolved.
 * @property {boolean} applies Whether the conditions around it hold here.
 * @property {Map<string, string>} declarations
 */

/**
 * Finds the rules that differ between two texts of some style sheets, and what they match in this page.
 * @param {{before: string, after: string}[]} sheets
 */
export default function changedRules(sheets) {
  const STAMP = "data-agentic-node";
  const PSEUDO_ELEMENT = /(?<!\\)(::[\w-]+(\([^)]*\))?|:(before|after|first-line|first-letter)\b)/g;
  const STATE =
    /(?<!\\):(hover|focus|active|target|visited|checked|disabled|invalid|valid|open|user-)/;
  const UNSEEN_PART = /::(selection|backdrop|-webkit-scrollbar|-moz-)/;

  /** @param {string} text */
  function parse(text) {
    /** @type {Map<string, Rule>} */
    const rules = new Map();
    /** @type {(key: string, rule: Omit<Rule, "declarations">, declared: [string, string][]) => void} */
    const add = (key, rule, declared) => {
      const earlier = rules.get(key)?.declarations ?? [];
      rules.set(key, { ...rule, declarations: new Map([...earlier, ...declared]) });
    };
    /** Fonts, keyframes and imports may reach anything. @type {(text: string) => void} */
    const addGlobal = (text) =>
      add(text, { selector: ":root", query: ":root", applies: false }, [["", text]]);

    /** @type {(list: CSSRuleList, path: string, outer: Omit<Rule, "declarations">) => void} */
    const walk = (list, path, outer) => {
      for (const rule of list) {
        const inner = { ...outer };
        if (rule instanceof CSSStyleRule) {
          inner.selector = rule.selectorText;
          inner.query = rule.selectorText.replace(/(?<!\\)&/g, () => `:is(${outer.query})`);
        }
        if (rule instanceof CSSMediaRule) inner.applies &&= matchMedia(rule.conditionText).matches;
        if (rule instanceof CSSSupportsRule) inner.applies &&= CSS.supports(rule.conditionText);
        const nested = rule instanceof CSSNestedDeclarations;
        const key = nested ? path : `${path}{${rule.cssText.split("{", 1)[0]}`;
        if (nested || rule instanceof CSSStyleRule) add(key, inner, declared(rule.style));
        if (rule instanceof CSSGroupingRule || rule instanceof CSSStyleRule)
          walk(rule.cssRules, key, inner);
        else if (!nested) addGlobal(rule.cssText);
      }
    };

    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    walk(sheet.cssRules, "", { selector: ":root", query: ":root", applies: true });
    // A constructed sheet drops these.
    for (const [line] of text.matchAll(/@import[^\n]*/g)) addGlobal(line);
    return rules;
  }

  /** A longhand that waits for a `var()` has no value of its own. @type {(style: CSSStyleDeclaration) => [string, string][]} */
  const declared = (style) =>
    [...style].map((name) => [
      name,
      (style.getPropertyValue(name) || style.cssText) + style.getPropertyPriority(name),
    ]);

  /** The stamps of what a selector matches, or of the source elements around that. @param {string} query */
  function matches(query) {
    const elements = query.replace(PSEUDO_ELEMENT, ":is(*)");
    try {
      const sources = [...document.querySelectorAll(elements)].map((found) =>
        found.closest(`[${STAMP}]`),
      );
      // Node 0 is the document, which stands in for an implied `html` or `body`.
      return [...new Set(sources.map((source) => Number(source?.getAttribute(STAMP) ?? 0)))];
    } catch {
      return [];
    }
  }

  return sheets.flatMap(({ before, after }) => {
    const [old, current] = [parse(before), parse(after)];
    return [...new Map([...old, ...current])].flatMap(([key, { selector, query, applies }]) => {
      const [was, is] = [old.get(key)?.declarations, current.get(key)?.declarations];
      const names = new Set([...(was?.keys() ?? []), ...(is?.keys() ?? [])]);
      const properties = [...names].filter((name) => was?.get(name) !== is?.get(name));
      if (!properties.length) return [];
      const nodes = matches(query);
      const dormant = !applies || UNSEEN_PART.test(query) || (!nodes.length && STATE.test(query));
      return [{ selector, properties, nodes, dormant }];
    });
  });
}
