// Requests to the server, and the key that goes with them.

import { part } from "./dom.js";

const keyName = "recollect.key";
const slowMillis = 2000;

/** @type {Set<Promise<unknown>>} the requests that have taken longer than that so far */
const slow = new Set();

/** A reply that says no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail) {
    // "space: is empty" reads as a sentence, and a file's faults need no "body:".
    super(detail.replace(/^body: (?!is |was |did )/, "").replace(/^(\w+): (?=is |was |did |must )/, "The $1 "));
    this.status = status;
    /** The parameter at fault, if it names one. */
    this.field = /^(\w+): /.exec(detail)?.[1] ?? "";
  }

  /** Whether the same request would be refused again. */
  get final() {
    return this.status < 500 && ![408, 429].includes(this.status);
  }
}

export const hasKey = () => Boolean(sessionStorage.getItem(keyName));

/** @param {string} key is kept until the tab is closed; "" drops it */
export function keepKey(key) {
  if (key) sessionStorage.setItem(keyName, key);
  else sessionStorage.removeItem(keyName);
}

/**
 * Joins segments into an address under v1/. It is relative, so that the page
 * also works behind a proxy that adds a prefix.
 * @param {...string} segments
 */
export function path(...segments) {
  // A browser resolves these even if they are escaped, so that forgetting the
  // conversation ".." would be a request to forget its space.
  const odd = segments.find((segment) => ["", ".", ".."].includes(segment));
  if (odd !== undefined) throw new Error(`A browser cannot ask for something named “${odd}”. The command line can.`);
  return `v1/${segments.map(encodeURIComponent).join("/")}`;
}

/**
 * Sends a request, and throws unless the reply is a success.
 * @param {string} method
 * @param {string} url
 * @param {{body?: object, signal?: AbortSignal}} [options] a body that is no file goes as JSON
 */
export async function send(method, url, { body, signal } = {}) {
  const headers = new Headers();
  if (hasKey()) headers.set("Authorization", `Bearer ${sessionStorage.getItem(keyName)}`);
  if (body) headers.set("Content-Type", body instanceof Blob ? "application/octet-stream" : "application/json");
  const request = fetch(url, { method, headers, signal, cache: "no-store", body: body instanceof Blob ? body : JSON.stringify(body) });
  // An upload has a report of its own.
  const response = await (body instanceof Blob ? request : showIfSlow(request)).catch((cause) => {
    throw new Error("The server cannot be reached. Is “recollect serve” still running?", { cause });
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(response.status, problem.detail || `The server answered with status ${response.status}.`);
}

/** @param {Promise<Response>} request */
function showIfSlow(request) {
  const timer = setTimeout(() => (part("waiting").hidden = !slow.add(request).size), slowMillis);
  return request.finally(() => {
    clearTimeout(timer);
    slow.delete(request);
    part("waiting").hidden = !slow.size;
  });
}

/**
 * Reads server-sent events whose data is JSON. EventSource cannot post, nor send a key.
 * @param {Response} response
 */
export async function* events(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let buffer = "";
  for (let chunk; (chunk = await reader?.read().catch(() => undefined)) && !chunk.done; ) {
    const frames = (buffer + chunk.value).split("\n\n");
    buffer = frames.pop() ?? "";
    for (const frame of frames) {
      const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(frame) ?? [];
      if (name) yield { name, data: JSON.parse(data) };
    }
  }
}
