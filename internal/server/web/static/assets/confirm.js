// Changes to memory, each behind a dialog that says what it will do.

import * as api from "./api.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { go, href } from "./route.js";
import { button, field, form, problem, toast } from "./ui.js";

/**
 * Opens a dialog, which stays open and shows why if its action fails.
 * @param {{title: string, body: Child, verb: string, danger?: boolean, act: () => Promise<void>}} request
 */
function confirmThen({ title, body, verb, danger, act }) {
  const trouble = h("div");
  const yes = h("button", danger ? "primary danger" : "primary", verb);
  const close = () => dialog.close();
  const submit = async () => {
    yes.disabled = true;
    try {
      await act();
      close();
    } catch (error) {
      fill(trouble, problem(error));
      yes.disabled = false;
    }
  };
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", close: () => dialog.remove() },
    form("stack", submit, h("h2", { id: "dialog-title" }, title), body, trouble, h("div", "row end", button("Cancel", close), yes)));
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * Makes a button that only those who may write see.
 * @param {string} label
 * @param {() => unknown} click
 * @param {string} [style]
 */
export const writeButton = (label, click, style) => api.server.writable && button(label, click, style);

/**
 * Counts what forgetting would remove, and forgets it once that is confirmed.
 * @param {string} space
 * @param {api.Target} target
 * @param {{title: string, quote?: string, next: string}} words and where to go afterwards
 */
export function forget(space, target, { title, quote, next }) {
  const extent = h("p", { role: "status" }, "Counting what would go…");
  api.forget(space, target, true).then(
    (counts) => fill(extent, `This removes ${tally(counts)}.`, counts.notes > 0 && !target.all
      && " Those are the notes that a model wrote with it in view. What other messages support is kept, or distilled again."),
    (error) => fill(extent, problem(error)),
  );
  const typed = h("input", { required: true, autocomplete: "off", spellcheck: "false" });
  confirmThen({
    title,
    verb: "Forget",
    danger: true,
    body: [
      quote && h("blockquote", { dir: "auto" }, quote),
      extent,
      h("p", "muted", "It cannot be undone."),
      target.all && field(`Type “${space}” to confirm`, typed),
    ],
    async act() {
      if (target.all && typed.value !== space) throw new Error("That is not the name of this space. Nothing was forgotten.");
      toast(`Forgot ${tally(await api.forget(space, target, false))}.`);
      go(next);
    },
  });
}

/** @param {Forgotten} counts */
function tally({ messages, notes, episodes }) {
  const parts = Object.entries({ message: messages, note: notes, episode: episodes }).filter(([, n]) => n);
  return new Intl.ListFormat("en-GB").format(parts.map(([noun, n]) => count(n, noun))) || "nothing";
}

/**
 * Returns the buttons that correct and retract a fact.
 * @param {string} space
 * @param {Note} fact
 * @param {string} [style]
 */
export function factActions(space, fact, style = "") {
  return !fact.retracted && [
    writeButton("Correct", () => correct(space, fact), style),
    writeButton("Retract", () => retract(space, fact), `${style} danger`),
  ];
}

/**
 * @param {string} space
 * @param {Note} fact
 */
function correct(space, fact) {
  const text = h("textarea", { required: true, rows: 3, dir: "auto" }, fact.text);
  confirmThen({
    title: "Correct this fact",
    verb: "Save correction",
    body: [field("What is true", text), h("p", "muted", "The wrong text stays in the fact’s history, and is no longer recalled.")],
    async act() {
      const { id } = await api.correct(space, fact.id, text.value);
      toast("Corrected.");
      go(href(space, "note", { id }));
    },
  });
}

/**
 * @param {string} space
 * @param {Note} fact
 */
function retract(space, fact) {
  confirmThen({
    title: "Retract this fact?",
    verb: "Retract",
    danger: true,
    body: [
      h("blockquote", { dir: "auto" }, fact.text),
      h("p", "muted", "It is marked as wrong and no longer recalled. If it replaced another fact, that one holds again. Its messages stay."),
    ],
    async act() {
      await api.retract(space, fact.id);
      toast("Retracted.");
      go();
    },
  });
}
