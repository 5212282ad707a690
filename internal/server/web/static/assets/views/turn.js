// Try a turn: the block that an agent would get before it answers a message.

import * as api from "../api.js";
import { contentCard, score } from "../content.js";
import { fill, h } from "../dom.js";
import { factActions } from "../fact-actions.js";
import { count, number } from "../format.js";
import { go, href } from "../route.js";
import { field, form, heading, problem, stats, submitButton, toast } from "../ui.js";

/** It recalls nothing, so its block is the standing part alone. */
const greeting = "Hello";

/** @param {Visit} visit */
export async function turn({ space, params, signal }) {
  const message = params.get("message")?.trim() ?? "";
  const input = h("input", { type: "search", value: message, dir: "auto", autocomplete: "off", placeholder: "Order lunch for tomorrow", "data-start": true });
  const budget = h("input", { type: "number", min: 1, max: 1_000_000, value: params.get("tokens"), placeholder: "1500" });
  const submit = () => go(href(space, "turn", { message: input.value, tokens: budget.value }));
  const request = { message: message || greeting, max_tokens: Number(params.get("tokens")) || undefined };
  return [
    heading("Try a turn", "Type a message, and see the block that an agent would put into its prompt. No model is called, and the message is not stored."),
    form("filters turn", submit, field("The user says", input), field("Most tokens", budget), submitButton("Show the block")),
    await api.context(space, request, signal).then((block) => parts(space, message, block), (error) => problem(error, () => go())),
  ];
}

/**
 * @param {string} space
 * @param {string} message
 * @param {Block} block
 */
function parts(space, message, block) {
  const [standing, recalled] = ["standing", "recalled"].map((why) => block.evidence.filter((item) => item.why === why));
  /** @param {Evidence} item */
  const standingCard = (item) => contentCard(space, item, {
    foot: item.kind === "fact" ? factActions(space, item, "link") : h("span", "actions", "Stands by its wording, until the user takes it back or it is forgotten"),
  });
  return [
    h("div", "card stack block",
      stats({ Tokens: number(block.tokens), Standing: standing.length, Recalled: recalled.length }),
      block.left_out > 0 && h("p", "notice", `${count(block.left_out, "standing fact")} did not fit. Allow more tokens, or unmark some.`),
      block.warnings.map((warning) => h("p", "notice", warning)),
      block.context && h("details", "", h("summary", "", "The block, word for word"), h("pre", "", block.context))),
    h("div", "halves",
      h("section", "standing",
        h("div", "title", h("h2", "", "Standing"), h("p", "meta", "given on every turn")),
        h("div", "card list",
          api.mayWrite(space) && addForm(space),
          standing.map(standingCard),
          !standing.length && h("p", "muted", "No instruction or constraint stands."))),
      h("section", "recalled",
        h("div", "title", h("h2", "", "Recalled"), h("p", "meta", "for this message")),
        h("div", "card list",
          recalled.map((item) => contentCard(space, item, { after: score(item.score), foot: factActions(space, item, "link"), sought: message })),
          !recalled.length && h("p", "muted", message ? "Nothing bears on this message, so nothing is added." : "Type a message above.")))),
  ];
}

/** @param {string} space */
function addForm(space) {
  const text = h("input", { required: true, dir: "auto", placeholder: "A new standing fact", "aria-label": "A new standing fact" });
  const [add, trouble] = [h("button", "", "Add"), h("div")];
  const submit = async () => {
    add.disabled = true;
    try {
      await api.addFact(space, { text: text.value, standing: true });
      toast("Added. It is given on every turn.");
      go();
    } catch (error) {
      fill(trouble, problem(error));
    }
    add.disabled = false;
  };
  return h("div", "", form("search add", submit, text, add), trouble);
}
