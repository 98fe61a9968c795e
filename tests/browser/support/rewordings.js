// Lines of inline markup, each with what someone might type over it. A seed gives the same ones again.

const WORDS =
  "the a Contact our team or read FAQ here to go Café 你好 世界 5 don’t e-mail 🌿".split(" ");
const SIGNS = [",", ".", "&", "<", "(", "—"];
const SPACES = [" ", " ", " ", "\n  ", "&nbsp;", ""];

export function rewordings(seed, count) {
  let state = seed;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const oneOf = (list) => list[below(list.length)];
  const some = (most, make) => Array.from({ length: 1 + below(most) }, make);
  const word = () => oneOf(below(6) ? WORDS : SIGNS);

  const markup = (tags) =>
    some(4, () => {
      const tag = below(2) && oneOf(tags);
      const text = some(3, word).join(" ").replaceAll("&", "&amp;").replaceAll("<", "&lt;");
      if (!tag) return text + oneOf(SPACES);
      const inner = below(4)
        ? oneOf(["", "", " "]) + text
        : markup(tags.filter((it) => it !== tag));
      return `<${tag}${tag === "a" ? ` href=${below(99)}` : ""}>${inner}</${tag}>${oneOf(SPACES)}`;
    }).join("");

  return Array.from({ length: count }, () => {
    const inner = markup(["a", "b", "em"]);
    const old = textOf(inner);
    let typed = old;
    while (typed === old || typed === "") {
      const words = old.split(" ");
      for (const step of some(3, () => below(4))) {
        const taken = words.splice(below(words.length + 1), step === 0 ? 0 : 1 + below(3));
        const added = [some(2, word), [], taken, taken.map((it) => it.toUpperCase() + word())][
          step
        ];
        words.splice(below(words.length + 1), 0, ...added);
      }
      typed = words.join(" ");
    }
    return { inner, typed };
  });
}

function textOf(html) {
  const text = html
    .replace(/<[^>]*>/g, "")
    .replaceAll("&lt;", "<")
    .replaceAll("&amp;", "&");
  return text.replace(/(\s|&nbsp;)+/g, " ").trim();
}
