// The dialog that stands before each change to memory.

import { fill, h } from "./dom.js";
import { button, form, problem, toast } from "./ui.js";

/**
 * Opens a dialog, which stays open and shows why if its action fails. The action
 * can begin once ready has settled, and from then on cannot be cancelled.
 * @param {{title: string, body: Child, verb: string, danger?: boolean, ready?: Promise<unknown>, act: () => Promise<void>}} request
 */
export function confirmThen({ title, body, verb, danger, ready, act }) {
  const outcome = h("div");
  const yes = h("button", { class: danger ? "primary danger" : "primary", disabled: Boolean(ready) }, verb);
  const cancel = button("Cancel", () => dialog.close());
  ready?.finally(() => (yes.disabled = false));
  /** @param {boolean} busy */
  const hold = (busy) => {
    yes.disabled = cancel.disabled = busy;
    dialog.ariaBusy = busy ? "true" : null;
    dialog.setAttribute("closedby", busy ? "none" : "closerequest");
  };
  const submit = async () => {
    hold(true);
    fill(outcome, h("p", { class: "muted working", role: "status" }, "Working. This can no longer be cancelled."));
    try {
      await act();
      dialog.close();
    } catch (error) {
      if (dialog.open) fill(outcome, problem(error));
      else toast(problem(error), true); // some browsers let a second Escape close it
      hold(false);
    }
  };
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", close: () => dialog.remove(), cancel: (event) => dialog.ariaBusy && event.preventDefault() },
    form("stack", submit, h("h2", { id: "dialog-title" }, title), body, outcome, h("div", "row end", cancel, yes)));
  document.body.append(dialog);
  dialog.showModal();
}
