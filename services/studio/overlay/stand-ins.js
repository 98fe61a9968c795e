// Scripts and frameworks rebuild markup from its own HTML. The copies then stand for the source.

/**
 * Pairs the elements that have left a parent with their copies in it, and so on downwards. Alike
 * elements are paired only if there are as many copies as originals.
 * @param {Element[]} lost
 * @param {Element[]} made
 * @returns {Generator<[Element, Element]>}
 */
export function* standInsFor(lost, made) {
  const exact = pairedBy(likenessOf, lost, made);
  const taken = new Set(exact.flat());
  const isLeft = (/** @type {Element} */ each) => !taken.has(each);
  const templates = lost.filter((each) => isLeft(each) && isFilledIn(each));
  for (const pair of [...exact, ...pairedBy(kindOf, templates, made.filter(isLeft))]) {
    yield pair;
    yield* standInsFor([...pair[0].children], [...pair[1].children]);
  }
}

/**
 * @param {(element: Element) => string} keyOf
 * @param {Element[]} lost
 * @param {Element[]} made
 */
function pairedBy(keyOf, lost, made) {
  const copies = Map.groupBy(lost.length > 0 ? made : [], keyOf);
  return [...Map.groupBy(lost, keyOf)].flatMap(([key, originals]) => {
    const alike = copies.get(key);
    if (alike?.length !== originals.length) return [];
    return originals.map((each, index) => /** @type {[Element, Element]} */ ([each, alike[index]]));
  });
}

/** @param {Element} element */
export function kindOf(element) {
  return `${element.localName}#${element.getAttribute("id") ?? ""}`;
}

/** @param {Element} element */
function likenessOf(element) {
  const marks = ["class", "src"].map((name) => element.getAttribute(name));
  return JSON.stringify([kindOf(element), marks, ownWordsOf(element)]);
}

/**
 * A template's element, whose copy has other words or attributes.
 * @param {Element} element
 */
function isFilledIn(element) {
  const isBound = element.getAttributeNames().some((name) => /^(:|v-|x-|ng-)/.test(name));
  return isBound || ownWordsOf(element).includes("{{");
}

/** @param {Element} element */
function ownWordsOf(element) {
  const texts = [...element.childNodes].map((node) => (node instanceof Text ? node.data : ""));
  return texts.join("").replace(/\s/g, "");
}
