// Getting the page to inspect.

/** @import { DefaultTreeAdapterTypes as Parsed } from "parse5" */
/** @import { DomNode } from "../types.js" */
import fs from "node:fs";
import { parse } from "parse5";
import { httpUrl } from "../origin.js";

const TIMEOUT_MS = 30_000;
const MAX_BYTES = 16 << 20;

/** @param {string} target a file, or an HTTP URL */
export async function load(target) {
  const response = httpUrl(target) && (await get(target));
  const bytes = await readAll(response ? (response.body ?? []) : fs.createReadStream(target));
  const html = decode(bytes, response?.headers.get("content-type") ?? "");
  const announcement = response?.headers.get("x-agent-annotations") ?? null;
  return { root: asDom(parse(html)), url: response?.url, size: bytes.length, announcement };
}

/** @param {string} url */
async function get(url) {
  const headers = { accept: "text/html, */*;q=0.1" };
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new Error(`The server answered with HTTP ${response.status}.`);
}

/** @param {AsyncIterable<Uint8Array> | Uint8Array[]} stream */
async function readAll(stream) {
  const chunks = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Error(`The page is larger than ${MAX_BYTES} bytes.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/**
 * By the byte order mark, else the header, else a `meta` element, else as UTF-8.
 * @param {Buffer} bytes
 * @param {string} contentType
 */
function decode(bytes, contentType) {
  const start = bytes.toString("latin1", 0, 1024);
  const marks = { "\xef\xbb\xbf": "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be" };
  const label =
    Object.entries(marks).find(([mark]) => start.startsWith(mark))?.[1] ??
    /charset="?([\w-]+)/i.exec(contentType)?.[1] ??
    /<meta[^>]+charset=["']?([\w-]+)/i.exec(start)?.[1];
  try {
    return new TextDecoder(label).decode(bytes);
  } catch {
    return bytes.toString();
  }
}

/**
 * @param {Parsed.Node} node
 * @returns {DomNode}
 */
function asDom(node) {
  const { nodeName } = node;
  return {
    nodeType: "attrs" in node ? 1 : "value" in node ? 3 : nodeName === "#document" ? 9 : 8,
    nodeName,
    nodeValue: "value" in node ? node.value : null,
    attributes: "attrs" in node ? node.attrs : [],
    get childNodes() {
      return "childNodes" in node ? node.childNodes.map(asDom) : [];
    },
  };
}
