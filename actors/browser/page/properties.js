/**
 * Says what each of some properties sets, and what it comes to on one element.
 * A name that is no property sets nothing.
 * @param {{selector: string, names: string[]}} options
 */
export default function properties({ selector, names }) {
  const element = document.querySelector(selector) ?? document.documentElement;
  const computed = getComputedStyle(element);
  const { style } = document.createElement("div");
  /** @param {string} name */
  const meaning = (name) => {
    style.cssText = "";
    style.setProperty(name, "initial");
    return [name, { longhands: [...style], computed: computed.getPropertyValue(name) }];
  };
  return {
    flow: { writingMode: computed.writingMode, direction: computed.direction },
    properties: Object.fromEntries(names.map(meaning)),
  };
}
