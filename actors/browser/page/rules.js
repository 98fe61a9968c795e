/**
 * @typedef {object} Context
 * @property {string} selector As written.
 * @property {string} query The same, with its nesting resolved.
 * @property {boolean} applies Whether the conditions around it hold here.
 *
 * @typedef {object} Block
 * @property {string} key Its selector and all that is around it.
 * @property {string} text
 * @property {() => [string, string][]} declarations
 *
 * @typedef {Context & Block} Rule
 */

/**
 * Finds the rules that differ between two texts of some style sheets, and what they match in this page.
 * @param {{path: string | null, before: string, after: string}[]} sheets
 */
export default function changedRules(sheets) {
  const STAMP = "data-agentic-node";
  const PSEUDO_ELEMENT = /(?<!\\)(::[\w-]+(\([^)]*\))?|:(before|after|first-line|first-letter)\b)/g;
  const STATE =
    /(?<!\\):(hover|focus|active|target|visited|checked|disabled|invalid|valid|open|user-)[\w-]*/g;
  const UNSEEN_PART = /::(selection|backdrop|-webkit-scrollbar|-moz-)/;
  const PARENT = /(?<!\\)(&|:scope\b)/g;
  const IMPORT = /@import\s*(url\([^)]*\)|"[^"]*"|'[^']*')[^;]*/gi;
  const ROOT = { selector: ":root", query: ":root" };

  /** @type {(text: string, applies: boolean) => Rule[]} */
  function parse(text, applies) {
    /** @type {Rule[]} */
    const rules = [];
    /** Fonts, keyframes and imports may reach anything. @param {string} text */
    const addGlobal = (text) =>
      rules.push({ ...ROOT, applies: false, key: text, text, declarations: () => [["", text]] });

    /** @type {(list: CSSRuleList, path: string, outer: Context) => void} */
    const walk = (list, path, outer) => {
      for (const rule of list) {
        const inner = enter(rule, outer);
        const nested = rule instanceof CSSNestedDeclarations;
        const key = nested ? path : `${path}{${rule.cssText.split("{", 1)[0]}`;
        if (nested || rule instanceof CSSStyleRule) {
          const { style } = rule;
          rules.push({ ...inner, key, text: style.cssText, declarations: () => declared(style) });
        }
        if (rule instanceof CSSGroupingRule || rule instanceof CSSStyleRule)
          walk(rule.cssRules, key, inner);
        else if (!nested) addGlobal(rule.cssText);
      }
    };

    // A constructed sheet drops these.
    for (const [statement] of text.matchAll(IMPORT)) addGlobal(statement);
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    walk(sheet.cssRules, "", { ...ROOT, applies });
    return rules;
  }

  /** @type {(rule: CSSRule, outer: Context) => Context} */
  function enter(rule, outer) {
    /** @param {string} selector */
    const nest = (selector) => {
      return { ...outer, selector, query: selector.replace(PARENT, () => `:is(${outer.query})`) };
    };
    /** @param {boolean} holds */
    const when = (holds) => ({ ...outer, applies: outer.applies && holds });
    if (rule instanceof CSSStyleRule) return nest(rule.selectorText);
    if (rule instanceof CSSScopeRule) return nest(rule.start ?? "*");
    if (rule instanceof CSSMediaRule) return when(matchMedia(rule.conditionText).matches);
    if (rule instanceof CSSSupportsRule) return when(CSS.supports(rule.conditionText));
    // No script can ask whether a container query holds, so its rules may show, but need not.
    return when(!(rule instanceof CSSContainerRule || rule instanceof CSSStartingStyleRule));
  }

  /** A longhand that waits for a `var()` has no value of its own. @type {(style: CSSStyleDeclaration) => [string, string][]} */
  const declared = (style) =>
    [...style].map((name) => [
      name,
      (style.getPropertyValue(name) || style.cssText) + style.getPropertyPriority(name),
    ]);

  /** Whether the page links or imports a file for the medium that it is in. @param {string} path */
  function isInUse(path) {
    /** @type {(sheet: CSSStyleSheet | null) => boolean} */
    const leadsThere = (sheet) => {
      if (!sheet || sheet.disabled || !matchMedia(sheet.media.mediaText).matches) return false;
      const url = new URL(sheet.href ?? location.href);
      if (url.origin !== location.origin) return false;
      const imports = () => [...sheet.cssRules].filter((rule) => rule instanceof CSSImportRule);
      return url.pathname === path || imports().some((rule) => leadsThere(rule.styleSheet));
    };
    return [...document.styleSheets].some(leadsThere);
  }

  /** Those that the other version has too, in order, and the rest. @type {(rules: Rule[], others: Rule[]) => [Rule[], Rule[]]} */
  function split(rules, others) {
    const twins = Map.groupBy(others, ({ key, text }) => `${key}{${text}`);
    const kept = new Set(rules.filter(({ key, text }) => twins.get(`${key}{${text}`)?.pop()));
    return [[...kept], rules.filter((rule) => !kept.has(rule))];
  }

  /** Each changed rule, with the properties that changed. @type {(old: Rule[], current: Rule[]) => [Rule, string[]][]} */
  function compare(old, current) {
    const [[wasKept, removed], [isKept, added]] = [split(old, current), split(current, old)];
    const [was, is] = [removed, added].map((rules) => Map.groupBy(rules, (rule) => rule.key));
    /** @param {Rule[]} rules */
    const merge = (rules = []) => new Map(rules.flatMap((rule) => rule.declarations()));
    /** @type {[Rule, string[]][]} */
    const changes = [];
    for (const [key, rule] of new Map([...removed, ...added].map((rule) => [rule.key, rule]))) {
      const [from, to] = [merge(was?.get(key)), merge(is?.get(key))];
      const names = new Set([...from.keys(), ...to.keys()]);
      changes.push([rule, [...names].filter((name) => from.get(name) !== to.get(name))]);
    }
    // Order decides between equals, so a rule that changed places has changed.
    for (const [index, rule] of isKept.entries()) {
      const twin = wasKept[index];
      if (twin?.key !== rule.key || twin.text !== rule.text)
        changes.push([rule, [...merge([rule]).keys()]]);
    }
    return changes.filter(([, properties]) => properties.length);
  }

  /** The stamps of what a selector matches, or of the source elements around that. @param {string} query */
  function matches(query) {
    try {
      const sources = [...document.querySelectorAll(query)].map((found) =>
        found.closest(`[${STAMP}]`),
      );
      // Node 0 is the document, which stands in for an implied `html` or `body`.
      return [...new Set(sources.map((source) => Number(source?.getAttribute(STAMP) ?? 0)))];
    } catch {
      return [];
    }
  }

  return sheets.flatMap(({ path, before, after }) => {
    const inUse = path === null || isInUse(path);
    return compare(parse(before, inUse), parse(after, inUse)).map(([rule, properties]) => {
      const elements = rule.query.replace(PSEUDO_ELEMENT, ":is(*)");
      const stateless = elements.replace(STATE, ":is(*)");
      const nodes = matches(elements);
      const awaitsState = !nodes.length && stateless !== elements;
      return {
        selector: rule.selector,
        query: nodes.length && elements === rule.query ? elements : null,
        properties,
        nodes,
        isRelevant: nodes.length > 0 || matches(stateless).length > 0,
        dormant: !rule.applies || UNSEEN_PART.test(rule.query) || awaitsState,
        isLinked: path !== null,
      };
    });
  });
}
