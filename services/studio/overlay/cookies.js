// The frame is another site than the studio, where a browser drops any cookie that is not partitioned.

const PARTITIONED = "; SameSite=None; Secure; Partitioned";
const JAR_KEY = "agentic-html:cookies";

/** Makes the page's cookies partitioned, if plain ones do not work. */
export function keepCookies() {
  const native = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  if (!native?.set || origin === "null") return;
  const write = (/** @type {string} */ cookie) => native.set?.call(document, cookie);
  /** @param {string} attributes */
  const works = (attributes) => {
    write(`agentic_html_probe=1${attributes}`);
    const isKept = document.cookie.includes("agentic_html_probe=1");
    write(`agentic_html_probe=; Max-Age=0${attributes}`);
    return isKept;
  };
  if (works("; SameSite=Lax")) return;
  if (!works(PARTITIONED)) return imitateCookies();

  // Of two attributes with one name, the last counts.
  const set = new Proxy(native.set, {
    apply: (original, self, [cookie]) => original.call(self, `${cookie}${PARTITIONED}`),
  });
  Object.defineProperty(Document.prototype, "cookie", { ...native, set });

  if (!("CookieStore" in window)) return;
  const store = CookieStore.prototype;
  /** @type {ProxyHandler<any>} */
  const partitioned = {
    apply(original, self, [name, value]) {
      const options = typeof name === "string" ? { name, value } : name;
      return original.call(self, { ...options, sameSite: "none", partitioned: true });
    },
  };
  store.set = new Proxy(store.set, partitioned);
  store.delete = new Proxy(store.delete, partitioned);
}

/** WebKit gives such a frame no cookies at all. No server reads them, so the page's storage will do. */
function imitateCookies() {
  /** @returns {{ name: string, pair: string, end: number | null }[]} */
  const read = () => {
    const jar = /** @type {ReturnType<typeof read>} */ (
      JSON.parse(localStorage.getItem(JAR_KEY) ?? "[]")
    );
    return jar.filter(({ end }) => end === null || end > Date.now());
  };
  /** @param {unknown} cookie */
  const set = (cookie) => {
    const [pair = "", ...attributes] = String(cookie)
      .split(";")
      .map((part) => part.trim());
    const attribute = (/** @type {string} */ start) =>
      attributes.findLast((each) => each.toLowerCase().startsWith(start))?.slice(start.length);
    const ends = [
      Date.now() + 1000 * Number(attribute("max-age=")),
      Date.parse(attribute("expires=") ?? ""),
    ];
    const name = pair.slice(0, pair.indexOf("=") + 1);
    const others = read().filter((each) => each.name !== name);
    const end = ends.find(Number.isFinite) ?? null;
    localStorage.setItem(JAR_KEY, JSON.stringify([...others, { name, pair, end }]));
  };
  const get = () =>
    read()
      .map(({ pair }) => pair)
      .join("; ");
  try {
    get();
  } catch {
    // The reviewer has turned storage off too.
    return;
  }
  Object.defineProperty(Document.prototype, "cookie", { get, set });
}
