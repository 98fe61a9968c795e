// Which of the chosen or dropped files are sent. The server would ignore the others.

/** @typedef {{ path: string, file: File }} Chosen */

/**
 * @typedef {object} Parcel
 * @property {Chosen[]} files With none from `node_modules`, which can hold a hundred thousand.
 * @property {(path: string) => Promise<File | undefined>} installed Looks one of those up.
 */

/** The server's own list, in `actors/files/src/media.rs`. A test compares the two. */
export const WEB_EXTENSIONS = new Set(
  `html htm xhtml css js mjs wasm webmanifest json geojson csv md apng avif bmp gif ico cur jpg jpeg
  jfif png svg webp eot otf ttf woff woff2 aac flac m4a mp3 oga ogg opus wav mov mp4 m4v ogv webm
  vtt glb gltf obj mtl stl hdr lottie riv topojson jsonl ndjson tsv markdown txt srt mmd yaml yml ics
  xml xsl xslt rss atom gpx kml pdf bin jsx ts tsx vue less hbs handlebars mustache glsl vert frag
  wgsl`.split(/\s+/),
);

const INSTALLED = "node_modules";
const MAX_LOOKUPS = 10_000;

/** @param {string} name */
const isHidden = (name) => name.startsWith(".") || name === "__MACOSX";
/** @param {string} path */
const isWebFile = (path) => WEB_EXTENSIONS.has(/\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "");

/**
 * @param {File[]} chosen From a file input.
 * @returns {Parcel}
 */
export function chosenParcel(chosen) {
  const all = new Map(chosen.map((file) => [file.webkitRelativePath || file.name, file]));
  const files = [...all]
    .filter(([path]) => !path.split("/").some((name) => isHidden(name) || name === INSTALLED))
    .map(([path, file]) => ({ path, file }));
  return { files, installed: async (path) => all.get(path) };
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<Parcel>}
 */
export async function droppedParcel({ items, files }) {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  const root = entries[0]?.filesystem.root;
  if (!root) return chosenParcel([...files]);
  return {
    files: (await Promise.all(entries.map(filesUnder))).flat(),
    installed: (path) =>
      new Promise((...settle) => root.getFile(path, {}, ...settle)).then(fileOf, () => undefined),
  };
}

/**
 * Its web files, and those in `node_modules` that they lead to.
 * @param {Parcel} parcel
 */
export async function webFiles({ files, installed }) {
  const [wanted, tried] = [files.filter(({ path }) => isWebFile(path)), new Set()];
  // The loop also reaches what it adds.
  for (const each of wanted) {
    for (const path of await installedPathsIn(each)) {
      if (tried.has(path) || tried.size >= MAX_LOOKUPS) continue;
      tried.add(path);
      const file = await installed(path);
      if (file) wanted.push({ path, file });
    }
  }
  return wanted;
}

/**
 * Any word may be a URL. A wrong guess costs one look-up, and the server keeps only what is used.
 * @param {Chosen} chosen
 */
async function installedPathsIn({ path, file }) {
  const text = /\.(x?html?|css|m?js)$/i.test(path) ? await file.text() : "";
  if (!path.includes(INSTALLED) && !text.includes(INSTALLED)) return [];
  const [folder, top] = [path.split("/").slice(0, -1), path.split("/").slice(0, -1).slice(0, 1)];
  return text
    .split(/[\s"'`()<>,=?#]+/)
    .filter((word) => word.length < 1000 && isWebFile(word))
    .flatMap((word) => (word.startsWith("/") ? [top, []] : [folder]).map((it) => joined(it, word)))
    .filter((names) => names.includes(INSTALLED) && !names.some(isHidden))
    .map((names) => names.join("/"));
}

/**
 * @param {string[]} folder
 * @param {string} url
 */
function joined(folder, url) {
  const names = [...folder];
  for (const name of url.replaceAll("%40", "@").replaceAll("%20", " ").split("/")) {
    if (name === "..") names.pop();
    else if (name && name !== ".") names.push(name);
  }
  return names;
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<File>}
 */
function fileOf(entry) {
  return new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Chosen[]>}
 */
async function filesUnder(entry) {
  if (isHidden(entry.name) || entry.name === INSTALLED) return [];
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await fileOf(entry) }];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(filesUnder))));
  }
}
