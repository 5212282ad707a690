// The routes of the HTTP API that the inspector uses.

import { events, path, Refusal, send } from "./http.js";
import { query } from "./route.js";

/** @typedef {{all?: boolean, conversation?: string, message?: string, episode?: string}} Target what to forget */
/** @typedef {{kind: string, format: string, map: string[], dateOrder: string, encoding: string, restore?: boolean}} FileOptions */

/** @type {ServerInfo} what the server offers this key */
export const server = { default_mode: "fast", formats: [], write_spaces: [], forget: false };

/** Learns what the server offers now. It throws if a key is wanted. */
export async function connect() {
  Object.assign(server, await get(["info"]));
}

/** @param {string} space */
export const mayWrite = (space) => server.write_spaces.some((name) => (name.endsWith("*") ? space.startsWith(name.slice(0, -1)) : name === space));

/** @param {string} space */
export const mayForget = (space) => server.forget && mayWrite(space);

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
 * @param {{body?: object, signal?: AbortSignal}} [options]
 */
async function call(method, segments, params = {}, options = {}) {
  return (await send(method, path("spaces", ...segments) + query(params), options)).json();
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

/**
 * It throws for a name that no space can have, or that the key may not read.
 * @type {(space: string, signal: AbortSignal) => Promise<string>}
 */
export const revision = async (space, signal) => (await get(["spaces", space, "revision"], {}, signal)).revision;

/** @type {List<Paged<Tag>>} */
export const outline = (space, params, signal) => get(["spaces", space, "outline"], params, signal);

/** @type {List<Paged<Conversation>>} */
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

/** @type {List<Paged<Evidence>>} */
export const filed = (space, params, signal) => get(["spaces", space, "graph", "contents"], params, signal);

/** @type {List<Timeline>} */
export const timeline = (space, params, signal) => get(["spaces", space, "timeline"], params, signal);

/** @type {List<Paged<Episode>>} */
export const episodes = (space, params, signal) => get(["spaces", space, "episodes"], params, signal);

/** @type {Item<Trajectory>} */
export const trajectory = (space, id, params, signal) => get(["spaces", space, "episodes", id], params, signal);

/** @type {(space: string, id: string, signal: AbortSignal) => Promise<Dynamics>} */
export const dynamics = (space, id, signal) => get(["spaces", space, "episodes", id, "dynamics"], {}, signal);

/** @type {(space: string, signal: AbortSignal) => Promise<WorkStatus>} */
export const status = (space, signal) => get(["spaces", space, "status"], {}, signal);

/** @type {(space: string, body: {message: string, max_tokens?: number}, signal: AbortSignal) => Promise<Block>} */
export const context = (space, body, signal) => call("POST", [space, "context"], {}, { body, signal });

/** @type {(space: string, onProgress: (bytes: number) => void) => Promise<Blob>} */
export async function exportSpace(space, onProgress) {
  const { body } = await send("GET", path("spaces", space, "export"));
  let bytes = 0;
  return new Response(body?.pipeThrough(new TransformStream({
    transform(chunk, out) {
      onProgress((bytes += chunk.length));
      out.enqueue(chunk);
    },
  }))).blob();
}

/** @type {(space: string) => Promise<unknown>} */
export const retry = (space) => call("POST", [space, "retry"]);

/** @type {(space: string, body: {text: string, standing: boolean}) => Promise<NoteDetail>} */
export const addFact = (space, body) => call("POST", [space, "facts"], {}, { body });

/** @type {(space: string, id: string, action: "correct" | "retract" | "end" | "standing", body?: object) => Promise<NoteDetail>} */
export const changeFact = (space, id, action, body) => call("POST", [space, "facts", id, action], {}, { body });

/** @type {(space: string, target: Target) => Promise<ForgetPreview>} */
export const previewForget = (space, target) => call("POST", [space, "forget", "preview"], {}, { body: target });

/** @type {(space: string, target: Target) => Promise<Forgotten>} */
export function forget(space, { all, conversation = "", message, episode }) {
  const within = episode === undefined ? ["conversations", conversation] : ["episodes", episode];
  if (message !== undefined) within.push("messages", message);
  return call("DELETE", all ? [space] : [space, ...within]);
}

/** @type {(space: string, file: File, options: FileOptions) => Promise<Uploaded>} */
export function upload(space, body, { kind, format, map, dateOrder, encoding, restore }) {
  const params = { name: body.name, encoding, restore };
  if (kind === "export") return call("POST", [space, "import"], {}, { body });
  if (kind === "episodes") return call("POST", [space, "episodes", "import"], params, { body });
  return call("POST", [space, "history"], { ...params, format, map, date_order: dateOrder }, { body });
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
