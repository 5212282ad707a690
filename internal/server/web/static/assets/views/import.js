// Import: files go in, the work on them is watched, and a space goes out or is forgotten.

import * as api from "../api.js";
import { forget, writeButton } from "../confirm.js";
import { fill, h } from "../dom.js";
import { count, number } from "../format.js";
import { href } from "../route.js";
import { button, field, heading, problem, select, toast } from "../ui.js";
import { workPanel } from "../work.js";

/** The counts in the replies to the three kinds of file. */
const outcomes = { stored: "stored", unchanged: "already there", forgotten: "passed over as forgotten", refused: "refused" };
const restored = { messages: "message", notes: "note", episodes: "episode" };

/** @type {Record<string, string>} */
const formats = {
  history: "ChatGPT and Claude exports, JSON Lines, CSV or transcripts, also as zip or gzip",
  episodes: "JSON Lines of episodes, or of tool-calling transcripts with a reward",
};

const encodings = {
  "": "UTF-8, or as the file is marked",
  "windows-1252": "Western European (Windows-1252)",
  "windows-1250": "Central European (Windows-1250)",
  "iso-8859-2": "Central European (ISO 8859-2)",
  "windows-1257": "Baltic (Windows-1257)",
  "windows-1254": "Turkish (Windows-1254)",
  "windows-1251": "Cyrillic (Windows-1251)",
  "windows-1253": "Greek (Windows-1253)",
  "windows-1255": "Hebrew (Windows-1255)",
  "windows-1256": "Arabic (Windows-1256)",
  "windows-874": "Thai (Windows-874)",
  "windows-1258": "Vietnamese (Windows-1258)",
  gb18030: "Simplified Chinese (GB18030)",
  big5: "Traditional Chinese (Big5)",
  shift_jis: "Japanese (Shift JIS)",
  "euc-kr": "Korean (EUC-KR)",
  "utf-16le": "UTF-16 without a mark",
  macintosh: "Mac Roman",
};

/** @param {Visit} visit */
export async function importing(visit) {
  const { space } = visit;
  const work = await workPanel(visit);
  return h("div", "narrow",
    heading("Import", ["Files go into the space ", h("b", "", space), ". Sending one again stores only what is new."]),
    api.server.writable ? uploader(visit, work.refresh) : h("p", "notice", "Your key can only read. Importing, correcting and forgetting need a key that can write."),
    work.element,
    h("div", "title", h("h2", "", "The whole space")),
    h("div", "card row",
      h("p", "muted grow", "An export holds everything, and can be imported into an empty space."),
      button("Export", () => download(space)),
      writeButton("Forget space", () => forget(space, { all: true }, { title: "Forget the whole space?", next: "#/" }), "danger")));
}

/**
 * @param {Visit} visit
 * @param {() => void} changed
 */
function uploader({ space, params }, changed) {
  const kind = select({ history: "Messages, or a Recollect export", episodes: "An agent’s episodes" }, params.get("kind"));
  const order = select({ "": "As the file suggests", dmy: "1 February", mdy: "January 2" });
  const orderField = field("Read the date 01/02 as", order);
  const encoding = select(encodings);
  const hint = h("span", "muted");
  const adapt = () => {
    orderField.hidden = kind.value !== "history";
    fill(hint, formats[kind.value]);
  };
  kind.addEventListener("change", adapt);
  adapt();
  const reports = h("div", { class: "thread uploads", "aria-live": "polite" });
  let queue = Promise.resolve();
  /** @param {FileList | null | undefined} files */
  const take = (files) => {
    const how = { kind: kind.value, dateOrder: order.value, encoding: encoding.value };
    for (const file of files ?? []) {
      const report = h("div", "stack", h("p", "muted", "Waiting…"));
      reports.prepend(h("article", "card stack", h("b", { dir: "auto" }, file.name), report));
      queue = queue.then(() => upload(space, file, how, report)).then(changed);
    }
    picker.value = "";
  };
  /** @type {HTMLInputElement} */
  const picker = h("input", { type: "file", multiple: true, class: "unseen", change: () => take(picker.files) });
  /** @type {HTMLLabelElement} */
  const zone = h("label", {
    class: "drop",
    dragover: () => zone.classList.add("over"),
    dragleave: () => zone.classList.remove("over"),
    drop(event) {
      zone.classList.remove("over");
      if (event instanceof DragEvent) take(event.dataTransfer?.files);
    },
  }, picker, h("b", "", "Drop files here, or choose them"), hint);
  return [h("div", "filters", field("The file holds", kind), orderField, field("Its encoding", encoding)), zone, reports];
}

/**
 * @param {string} space
 * @param {File} file
 * @param {api.FileOptions} how
 * @param {HTMLElement} report
 */
async function upload(space, file, how, report) {
  fill(report, h("p", "muted working", `Reading ${count(file.size, "byte")}…`));
  try {
    const kind = (await isExport(file)) ? "export" : how.kind;
    const reply = await api.upload(space, file, { ...how, kind });
    const counts = Object.entries(kind === "export" ? restored : outcomes).flatMap(([key, name]) => {
      const n = Number(reply[key] ?? 0);
      if (!n) return [];
      return kind === "export" ? count(n, name) : `${number(n)} ${name}`;
    });
    const troubles = [...(reply.errors ?? []), ...(reply.warnings ?? [])];
    const [view, words] = kind === "episodes" ? ["episodes", "See the episodes"] : ["ask", "Ask about it"];
    fill(report,
      h("p", "row", h("span", "grow", counts.join(", ") || "Nothing was stored."), counts.length > 0 && h("a", { href: href(space, view) }, words)),
      troubles.length > 0 && h("ul", "notice", troubles.map((text) => h("li", "", text))));
  } catch (error) {
    fill(report, problem(error, () => upload(space, file, how, report)));
  }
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
async function download(space) {
  try {
    const url = URL.createObjectURL(await api.exportSpace(space));
    h("a", { href: url, download: `${space}.jsonl` }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
  } catch (error) {
    toast(`The export failed. ${error instanceof Error ? error.message : ""}`);
  }
}
