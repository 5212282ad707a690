// The routes of the HTTP API that the inspector uses.

import { events, keepKey, path, Refusal, send } from "./http.js";
import { query } from "./route.js";

/** @typedef {{all?: boolean, conversation?: string, message?: string, episode?: string}} Target what to forget */
/** @typedef {{kind: string, dateOrder: string, encoding: string}} FileOptions */
/** @typedef {Record<string, unknown> & {errors?: string[], warnings?: string[]}} Uploaded */

/** What the server offers this key. Whatever is cached is stale once writes has changed. */
export const server = { deep: false, writable: true, writes: 0 };

/** @param {string} key */
export function useKey(key) {
  keepKey(key);
  server.writes++;
}

/** Learns what the server offers now. It throws if a key is wanted. */
export async function connect() {
  const info = await get(["info"]);
  Object.assign(server, { deep: info.default_mode === "deep", writable: info.write });
}

/**
 * @param {string[]} segments
 * @param {Params} [params]
 * @param {AbortSignal} [signal]
 */
async function get(segments, params = {}, signal) {
  return (await send("GET", path(...segments) + query(params), { signal })).json();
}

/**
 * @param {string} method
 * @param {string[]} segments from the space's name on
 * @param {Params} [params]
 * @param {object} [body]
 */
async function write(method, segments, params = {}, body) {
  try {
    const response = await send(method, path("spaces", ...segments) + query(params), { body });
    return response.status === 204 ? undefined : await response.json();
  } finally {
    if (!params.dry_run) server.writes++;
  }
}

/**
 * @template T
 * @typedef {(space: string, params: Params, signal: AbortSignal) => Promise<T>} List
 */
/**
 * @template T
 * @typedef {(space: string, id: string, params: Params, signal: AbortSignal) => Promise<T>} Item
 */

/** @type {(params: Params, signal?: AbortSignal) => Promise<Paged<{name: string}>>} */
export const spaces = (params, signal) => get(["spaces"], params, signal);

/** @type {List<Paged<{id: string, messages: number}>>} */
export const conversations = (space, params, signal) => get(["spaces", space, "conversations"], params, signal);

/** @type {Item<Paged<Message>>} */
export const messages = (space, id, params, signal) => get(["spaces", space, "conversations", id, "messages"], params, signal);

/** @type {List<Paged<Note>>} */
export const contents = (space, params, signal) => get(["spaces", space, "contents"], params, signal);

/** @type {(space: string, id: string, signal: AbortSignal) => Promise<NoteDetail>} */
export const note = (space, id, signal) => get(["spaces", space, "contents", id], {}, signal);

/** @type {List<Paged<Note>>} */
export const facts = (space, params, signal) => get(["spaces", space, "facts"], params, signal);

/** @type {List<Branch[]>} */
export const branches = async (space, params, signal) => (await get(["spaces", space, "graph"], params, signal)).items;

/** @type {List<Evidence[]>} */
export const openTag = async (space, params, signal) => (await get(["spaces", space, "graph", "contents"], params, signal)).items;

/** @type {List<Paged<Evidence>>} */
export const timeline = (space, params, signal) => get(["spaces", space, "timeline"], params, signal);

/** @type {List<Paged<Episode>>} */
export const episodes = (space, params, signal) => get(["spaces", space, "episodes"], params, signal);

/** @type {Item<Trajectory>} */
export const trajectory = (space, id, params, signal) => get(["spaces", space, "episodes", id], params, signal);

/** @type {(space: string, id: string, signal: AbortSignal) => Promise<Dynamics>} */
export const dynamics = (space, id, signal) => get(["spaces", space, "episodes", id, "dynamics"], {}, signal);

/** @type {(space: string, signal: AbortSignal) => Promise<WorkStatus>} */
export const status = (space, signal) => get(["spaces", space, "status"], {}, signal);

/** @type {(space: string) => Promise<Blob>} */
export const exportSpace = async (space) => (await send("GET", path("spaces", space, "export"))).blob();

/** @type {(space: string) => Promise<unknown>} */
export const retry = (space) => write("POST", [space, "retry"]);

/** @type {(space: string, id: string, text: string) => Promise<NoteDetail>} */
export const correct = (space, id, text) => write("POST", [space, "facts", id, "correct"], {}, { text });

/** @type {(space: string, id: string) => Promise<unknown>} */
export const retract = (space, id) => write("POST", [space, "facts", id, "retract"]);

/** @type {(space: string, target: Target, dryRun: boolean) => Promise<Forgotten>} */
export function forget(space, { all, conversation = "", message, episode }, dryRun) {
  const within = episode === undefined ? ["conversations", conversation] : ["episodes", episode];
  if (message !== undefined) within.push("messages", message);
  return write("DELETE", all ? [space] : [space, ...within], { dry_run: dryRun });
}

/** @type {(space: string, file: File, options: FileOptions) => Promise<Uploaded>} */
export function upload(space, file, { kind, dateOrder, encoding }) {
  if (kind === "export") return write("POST", [space, "import"], {}, file);
  if (kind === "episodes") return write("POST", [space, "episodes", "import"], { name: file.name, encoding }, file);
  return write("POST", [space, "history"], { name: file.name, date_order: dateOrder, encoding }, file);
}

/**
 * @param {string} space
 * @param {{question: string, mode: string}} body
 * @param {(round: Round) => void} onRound
 * @param {AbortSignal} signal
 * @returns {Promise<Recalled>}
 */
export async function recall(space, body, onRound, signal) {
  for await (const { name, data } of events(await send("POST", path("spaces", space, "recall", "stream"), { body, signal }))) {
    if (name === "round") onRound(data);
    if (name === "result") return data;
    if (name === "error") throw new Refusal(data.status, data.detail);
  }
  throw new Error("The connection was cut before the recall had ended.");
}
