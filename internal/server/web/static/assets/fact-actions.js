// What a person can do to a fact.

import * as api from "./api.js";
import { confirmThen } from "./dialog.js";
import { h } from "./dom.js";
import { go, href } from "./route.js";
import { button, field, problem, toast } from "./ui.js";

/**
 * Returns the buttons that change a fact, for those who may write.
 * @param {string} space
 * @param {Content} fact
 * @param {string} [style]
 */
export function factActions(space, fact, style = "") {
  return fact.kind === "fact" && !fact.retracted && api.mayWrite(space) && h("span", "row actions",
    !fact.outdated && button(fact.standing ? "Unmark" : "Make standing", () => mark(space, fact), style),
    button("Correct", () => correct(space, fact), style),
    !fact.outdated && button("End", () => close(space, fact, "end"), style),
    button("Retract", () => close(space, fact, "retract"), `${style} danger`));
}

/**
 * Asks nothing, since the same button undoes it.
 * @param {string} space
 * @param {Content} fact
 */
async function mark(space, { id, standing }) {
  try {
    await api.changeFact(space, id, "standing", { standing: !standing });
    toast(standing ? "It is still true, and is recalled only when it bears on a turn." : "It is given on every turn.");
    go();
  } catch (error) {
    toast(problem(error), true);
  }
}

/**
 * @param {string} space
 * @param {Content} fact
 */
function correct(space, fact) {
  const text = h("textarea", { required: true, rows: 3, dir: "auto" }, fact.text);
  confirmThen({
    title: "Correct this fact",
    verb: "Save correction",
    body: [field("What is true", text), h("p", "muted", "The wrong text stays in the fact’s history, and is no longer recalled.")],
    async act() {
      const { id } = await api.changeFact(space, fact.id, "correct", { text: text.value });
      toast("Corrected.");
      go(href(space, "note", { id }));
    },
  });
}

const closings = {
  end: { verb: "End", done: "Ended.", effect: "It was true, and holds no longer. The value before it does not come back. Its messages stay." },
  retract: {
    verb: "Retract",
    done: "Retracted.",
    effect: "It is marked as wrong and no longer recalled. If it replaced another fact, that one holds again. Its messages stay.",
  },
};

/**
 * @param {string} space
 * @param {Content} fact
 * @param {keyof typeof closings} action
 */
function close(space, fact, action) {
  const { verb, done, effect } = closings[action];
  confirmThen({
    title: `${verb} this fact?`,
    verb,
    danger: action === "retract",
    body: [h("blockquote", { dir: "auto" }, fact.text), h("p", "muted", effect)],
    async act() {
      await api.changeFact(space, fact.id, action);
      toast(done);
      go();
    },
  });
}
