// Forgetting, behind a dialog that says what will go.

import * as api from "./api.js";
import { confirmThen } from "./dialog.js";
import { fill, h } from "./dom.js";
import { clip, count, number } from "./format.js";
import { go } from "./route.js";
import { dropTransfers } from "./transfers.js";
import { button, field, problem, toast } from "./ui.js";

/** @typedef {{title: string, quote?: string, next: () => string}} Wording and where to go afterwards */

/**
 * Makes a button that only those who may forget see.
 * @param {string} label
 * @param {string} space
 * @param {api.Target} target
 * @param {Wording} wording
 * @param {string} [style]
 */
export function forgetButton(label, space, target, wording, style = "") {
  return api.mayForget(space) && button(label, () => forget(space, target, wording), `${style} danger`);
}

/**
 * @param {string} space
 * @param {api.Target} target
 * @param {Wording} wording
 */
function forget(space, target, { title, quote, next }) {
  const extent = h("div", { class: "stack", role: "status" }, h("p", "working", "Working out what would go…"));
  const typed = h("input", { required: true, autocomplete: "off", spellcheck: "false" });
  confirmThen({
    title,
    verb: "Forget",
    danger: true,
    ready: api.previewForget(space, target).then((preview) => fill(extent, describe(preview)), (error) => fill(extent, problem(error))),
    body: [
      quote && h("blockquote", { dir: "auto" }, quote),
      extent,
      h("p", "muted", target.all && "Corrections and pending work go too, and keys stay. ",
        "It cannot be undone. Importing the same file again passes over what was forgotten, unless you ask to restore it."),
      target.all && field(`Type “${space}” to confirm`, typed),
    ],
    async act() {
      if (target.all && typed.value !== space) throw new Error("That is not the name of this space. Nothing was forgotten.");
      const { messages, episodes } = await api.forget(space, target);
      toast(`Forgot ${tally({ message: messages, episode: episodes })}.`);
      if (target.all) dropTransfers(space);
      go(next());
    },
  });
}

/** @param {ForgetPreview} preview */
function describe({ messages, episodes, deleted, trimmed, deleted_notes: gone, trimmed_notes: cut }) {
  return [
    h("p", "", `This removes ${tally({ message: messages, note: gone, episode: episodes })}.`),
    noteList("deleted", deleted, gone),
    cut > 0 && h("p", "", `It cuts ${count(cut, "note")} back to what other messages say.`),
    noteList("trimmed", trimmed, cut),
    deleted.some((note) => note.sources.length > 1) && h("p", "muted", "Other messages that these notes rest on stay, and are queued to be distilled again."),
  ];
}

/**
 * @param {string} style
 * @param {Note[]} notes
 * @param {number} total
 */
function noteList(style, notes, total) {
  return notes.length > 0 && h("ul", { class: `affected ${style}`, tabindex: 0 },
    notes.map((note) => h("li", { dir: "auto" }, clip(note.text, 160))), total > notes.length && h("li", "", `and ${number(total - notes.length)} more`));
}

/** @param {Record<string, number>} counts by noun */
function tally(counts) {
  return new Intl.ListFormat("en-GB").format(Object.entries(counts).filter(([, n]) => n).map(([noun, n]) => count(n, noun))) || "nothing";
}
