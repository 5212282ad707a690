// Uploads and exports. They go on when the user leaves the Import view, and
// their reports stay until the page is reloaded.

import * as api from "./api.js";
import { fill, h } from "./dom.js";
import { count, number } from "./format.js";
import { Refusal } from "./http.js";
import { href } from "./route.js";
import { button, importLink, problem, toast } from "./ui.js";

/** The labels of the Import view's controls, by the parameter that each sets. */
export const controls = { format: "Format", encoding: "Encoding", date_order: "Date order", map: "Fields" };
const parameter = /\?(format|encoding|date_order|map)(?:=([\w=-]+))?/g;

/** @type {Map<string, HTMLElement>} by space */
const lists = new Map();
let queue = Promise.resolve();
let running = 0;
addEventListener("beforeunload", (event) => running > 0 && event.preventDefault());

/**
 * Returns the reports on a space's transfers, the latest first.
 * @param {string} space
 */
export function transfers(space) {
  const list = lists.get(space) ?? h("div", { class: "thread uploads", "aria-live": "polite" });
  lists.set(space, list);
  return list;
}

/** @param {string} space */
export const dropTransfers = (space) => lists.delete(space);

/**
 * Adds an empty report.
 * @param {string} space
 * @param {string} title
 */
function newReport(space, title) {
  const report = h("div", "stack");
  transfers(space).prepend(h("article", "card stack", h("b", { dir: "auto" }, title), report));
  return report;
}

/**
 * Tells a user who has left the Import view how a transfer ended.
 * @param {string} space
 * @param {HTMLElement} report
 * @param {string} news
 * @param {boolean} needsAttention
 */
function announce(space, report, news, needsAttention) {
  if (!report.isConnected) toast([news, " ", importLink(space, "See the report")], needsAttention);
}

/**
 * Sends a file once those before it have gone.
 * @param {string} space
 * @param {File} file
 * @param {() => api.FileOptions} chosen reads the controls
 */
export function upload(space, file, chosen) {
  const report = newReport(space, file.name);
  /** @param {api.FileOptions} how */
  const enqueue = (how) => {
    running++;
    fill(report, h("p", "muted", "Waiting…"));
    queue = queue.then(() => send(how)).finally(() => running--);
  };
  /** @param {string[]} troubles */
  const amend = (troubles) => troubles.join().search(parameter) >= 0 && button("Send again with the settings above", () => enqueue(chosen()));
  /** @param {api.FileOptions} how */
  const send = async (how) => {
    fill(report, h("p", "muted working", `Reading ${count(file.size, "byte")}…`));
    try {
      const kind = (await isExport(file)) ? "export" : how.kind;
      const reply = await api.upload(space, file, { ...how, kind });
      const { forgotten = 0, errors = [] } = reply;
      fill(report, describe(space, kind, reply), h("p", "row",
        forgotten > 0 && button(`Restore the ${number(forgotten)} forgotten`, () => enqueue({ ...how, restore: true })), amend(errors)));
      announce(space, report, `${file.name}: ${tally(kind, reply)}.`, forgotten + errors.length > 0);
    } catch (error) {
      const refusal = error instanceof Refusal && error.final && error.message;
      fill(report, refusal ? [problem(nameControls(refusal)), h("p", "row", amend([refusal]))] : problem(error, () => enqueue(how)));
      announce(space, report, `${file.name} could not be imported.`, true);
    }
    dispatchEvent(new Event("uploaded"));
  };
  enqueue(chosen());
}

/** @param {string} advice of the server, which names parameters of its API */
function nameControls(advice) {
  return advice.replace(/(?<=\?format): [\w, -]+$/, " above.").replace(parameter, (_, /** @type {keyof typeof controls} */ name, value) => `“${controls[name]}${value ? `: ${value}` : ""}”`);
}

/**
 * @param {string} kind
 * @param {Uploaded} reply
 */
function tally(kind, { messages = 0, notes = 0, episodes = 0, stored, edited, unchanged, removed, forgotten, refused }) {
  const parts = kind === "export"
    ? [messages && count(messages, "message"), notes && count(notes, "note"), episodes && count(episodes, "episode")]
    : [
      stored && `${number(stored)} stored${edited ? ` (${count(edited, "edit")})` : ""}`,
      unchanged && `${number(unchanged)} already there`,
      removed && `${count(removed, "section")} removed`,
      forgotten && `${number(forgotten)} passed over because you forgot them`,
      refused && `${number(refused)} refused`,
    ];
  return parts.filter(Boolean).join(", ") || "Nothing was stored";
}

/**
 * @param {string} space
 * @param {string} kind
 * @param {Uploaded} reply
 */
function describe(space, kind, reply) {
  const { formats = {}, left_out: leftOut = {}, passed_over: passed = [], errors = [], warnings = [] } = reply;
  const [view, words] = kind === "episodes" ? ["episodes", "See the episodes"] : ["outline", "See the outline"];
  const read = Object.entries(formats).map(([format, files], _, all) => (files > 1 || all.length > 1 ? `${format} (${count(files, "file")})` : format));
  const reasons = Object.entries(leftOut).map(([reason, records]) => `${reason} (${number(records)})`);
  const troubles = [...errors, ...warnings];
  return [
    h("p", "row", h("span", "grow", tally(kind, reply)), Boolean(reply.stored || reply.unchanged || reply.messages) && h("a", { href: href(space, view) }, words)),
    read.length > 0 && h("p", "meta", `Read as ${read.join(", ")}`),
    reasons.length > 0 && h("p", "meta", `Records left out: ${reasons.join(", ")}`),
    passed.length > 0 && h("details", "", h("summary", "", `${count(reply.files_passed_over ?? 0, "file")} passed over`),
      h("ul", "", passed.map((file) => h("li", "", h("b", { dir: "auto" }, file.name), `: ${file.passed_over}`)))),
    troubles.length > 0 && h("ul", "notice", troubles.map((text) => h("li", "", nameControls(text)))),
  ];
}

/**
 * Tells a Recollect export, plain or gzipped, by its first line.
 * @param {File} file
 */
async function isExport(file) {
  const [magic] = new Uint8Array(await file.slice(0, 1).arrayBuffer());
  const bytes = magic === 0x1f ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
  const reader = bytes.getReader();
  try {
    const { value } = await reader.read();
    await reader.cancel();
    return /^\s*\{\s*"format"\s*:\s*"recollect-export"/.test(new TextDecoder().decode(value?.subarray(0, 200)));
  } catch {
    return false; // the server says what is wrong with the file
  }
}

/** @param {string} space */
export async function download(space) {
  const name = `${space}.jsonl`;
  const report = newReport(space, name);
  const progress = h("p", "muted working", "Exporting…");
  fill(report, progress).scrollIntoView({ block: "nearest" });
  running++;
  try {
    const file = await api.exportSpace(space, (bytes) => fill(progress, `Exporting: ${count(bytes, "byte")} so far…`));
    const url = URL.createObjectURL(file);
    h("a", { href: url, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
    fill(report, h("p", "", `Exported ${count(file.size, "byte")}`));
  } catch (error) {
    fill(report, h("p", "", "The export failed, and nothing was saved."), problem(error));
    announce(space, report, "The export failed.", true);
  }
  running--;
}
