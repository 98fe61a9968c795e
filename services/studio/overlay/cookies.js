// The frame is another site than the studio, where a browser drops any cookie that is not partitioned.

const PARTITIONED = "; SameSite=None; Secure; Partitioned";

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
  if (works("; SameSite=Lax") || !works(PARTITIONED)) return;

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
