// Import: files go in, the work on them is watched, and a space goes out or is forgotten.

import * as api from "../api.js";
import { fill, h } from "../dom.js";
import { forgetButton } from "../forget.js";
import { controls, download, transfers, upload } from "../transfers.js";
import { button, field, heading, select } from "../ui.js";
import { workPanel } from "../work.js";

/** @type {Record<string, string>} */
const hints = {
  history: "Chat exports, coding agents’ logs, JSON Lines, CSV, transcripts or documents, also as zip or gzip",
  episodes: "JSON Lines of episodes, or of tool-calling transcripts with a reward",
};

const encodings = {
  "": "UTF-8, or as marked",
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

const kind = select({ history: "Messages, or an export", episodes: "An agent’s episodes" });
const format = h("select");
const encoding = select(encodings);
const order = select({ "": "As the file suggests", dmy: "dmy: 01/02 is 1 February", mdy: "mdy: 01/02 is January 2" });
const fields = h("input", { placeholder: "text=Note, time=Date", autocomplete: "off", spellcheck: "false" });

/** The controls outlive the view, as the reports do that send a file again. */
const chosen = () => ({
  kind: kind.value, format: format.value, encoding: encoding.value, dateOrder: order.value, map: fields.value.split(",").map((pair) => pair.trim()),
});

/** @param {Visit} visit */
export async function importing(visit) {
  const { space } = visit;
  const work = await workPanel(visit);
  return h("div", "narrow",
    heading("Import", ["Files go into the space ", h("b", "", space), ". Sending one again stores only what is new."]),
    api.mayWrite(space) ? uploader(visit) : h("p", "notice", "Your key can only read this space. Importing, correcting and forgetting need a key that can write."),
    transfers(space),
    work,
    h("div", "title", h("h2", "", "The whole space")),
    h("div", "card row",
      h("p", "muted grow", "An export holds everything, and can be imported into an empty space."),
      button("Export", () => download(space)),
      forgetButton("Forget space", space, { all: true }, { title: "Forget the whole space?", next: () => "#/" })));
}

/** @param {Visit} visit */
function uploader({ space, params, signal }) {
  if (!format.length) format.append(new Option("Recognise it", ""), ...api.server.formats.map((name) => new Option(name)));
  if (params.get("kind") === "episodes") kind.value = "episodes";
  const forMessages = [field(controls.format, format), field(controls.date_order, order), field(controls.map, fields)];
  const hint = h("span", "muted");
  const adapt = () => {
    for (const control of forMessages) control.hidden = kind.value !== "history";
    fill(hint, hints[kind.value]);
  };
  kind.addEventListener("change", adapt, { signal });
  adapt();
  /** @param {FileList | null | undefined} files */
  const take = (files) => {
    for (const file of files ?? []) upload(space, file, chosen);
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
  return [h("div", "filters options", field("The file holds", kind), field(controls.encoding, encoding), forMessages), zone];
}
