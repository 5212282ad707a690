// Ask: a question, its rounds as they arrive, the answer and the evidence.

import * as api from "../api.js";
import { contentCard, score, sourceHref, stateBadges } from "../content.js";
import { fill, h } from "../dom.js";
import { clip, number } from "../format.js";
import { matchingSentence } from "../prose.js";
import { go, href } from "../route.js";
import { Trace } from "../trace.js";
import { button, empty, form, importLink, problem, select, stats, submitButton, unfilled } from "../ui.js";

/** Under this score, memory probably holds nothing on the question. */
const relevant = 0.5;

/** @type {{address: string, revision: string, rounds: Round[], result: Recalled} | undefined} the last deep recall, which holds until the space changes */
let last;
/** The address that the user has just submitted. A mere link never spends tokens. */
let submitted = "";

/** @param {Visit} visit */
export async function ask(visit) {
  const { space, params, signal } = visit;
  const question = params.get("q") ?? "";
  const mode = params.get("mode") === "fast" ? "fast" : api.server.default_mode;
  const input = h("input", {
    type: "search", required: true, value: question, dir: "auto", autocomplete: "off",
    placeholder: "Ask what it remembers…", "aria-label": "Question", "data-start": true,
  });
  const modes = select({ deep: "Deep: the model answers", fast: "Fast: no model" }, mode);
  modes.ariaLabel = "Mode";
  modes.options[0].disabled = api.server.default_mode !== "deep";
  const submit = () => {
    submitted = href(space, "ask", { q: input.value, mode: modes.value });
    go(submitted);
  };
  const top = [h("h1", "unseen", "Ask"), form("search ask", submit, input, modes, submitButton("Ask"))];
  if (!question) return [top, welcome(space, await api.conversations(space, { limit: 1 }, signal))];

  const address = href(space, "ask", { q: question, mode });
  const asked = submitted === address;
  submitted = "";
  const known = !asked && last?.address === address && last.revision === visit.revision ? last : undefined;
  if (mode === "deep" && !asked && !known) return [top, empty("Ready to ask", `${last?.address === address ? "Memory has changed since you asked this. " : ""}A deep recall spends tokens, so it waits until you press Ask.`)];
  const { nodes, done } = recall(visit, { question, mode }, address, known);
  if (visit.again && !asked) await done; // so that there is a page to scroll back to
  return [top, nodes];
}

/**
 * @param {string} space
 * @param {Paged<unknown>} conversations
 */
function welcome(space, conversations) {
  if (!conversations.items.length) return unfilled("This space has no messages yet", space, importLink(space), ", or have an agent add messages over HTTP or MCP.");
  const steps = {
    Cues: "The names and words of your question, and later those found in evidence.",
    Tags: "What each cue leads to. Paths are scored by their labels, and weak ones are pruned unread.",
    Contents: "The messages, events and facts that were read. Each can give a cue for the next round.",
  };
  return h("div", "welcome",
    h("h2", "", "See why it remembers what it does"),
    h("ol", "", Object.entries(steps).map(([name, text]) => h("li", "card", h("h3", "", name), h("p", "muted", text)))),
    api.server.default_mode !== "deep" && h("p", "muted", "This server has no chat model, so you get evidence and no answer. ", h("code", "", "RECOLLECT_LLM_MODEL"), " names one."));
}

/**
 * @param {Visit} visit
 * @param {{question: string, mode: string}} request
 * @param {string} address
 * @param {typeof last} known
 */
function recall(visit, request, address, known) {
  let trace = new Trace(visit);
  const stop = new AbortController();
  const progress = h("p", "grow working", "Reconstructing…");
  const outcome = h("section", { class: "card outcome", "aria-live": "polite" }, progress, button("Stop", () => stop.abort()));
  const evidence = h("section", "evidence");
  const body = h("div", { class: "recall", hidden: true }, h("section", "", h("div", "title", h("h2", "", "How it got there"), legend()), trace.element), evidence);
  /** @type {Round[]} */
  const rounds = [];
  const restart = h("p", "notice restart", "Something that it had reached was forgotten or edited meanwhile, so the recall began again.");
  /** @param {Round} round */
  const onRound = (round) => {
    if (round.number === 1 && rounds.length) {
      const stale = trace.element;
      trace = new Trace(visit);
      stale.replaceWith(restart, trace.element);
      rounds.length = 0;
    }
    rounds.push(round);
    trace.add(round);
    body.hidden = false;
    fill(progress, `Round ${round.number} is done, ${number(rounds.reduce((sum, r) => sum + r.input_tokens + r.output_tokens, 0))} tokens so far…`);
  };
  known?.rounds.forEach(onRound);
  const pending = known ? Promise.resolve(known.result) : api.recall(visit.space, request, onRound, AbortSignal.any([visit.signal, stop.signal]));
  const done = pending.then((result) => {
    if (request.mode === "deep") last = { address, revision: visit.revision, rounds, result };
    trace.cite(result.citations ?? []);
    fill(outcome, verdict(visit.space, request.question, result, trace), usage(result, rounds.length));
    fill(evidence, evidenceList(visit.space, request.question, result, trace));
  }, (error) => {
    const again = () => {
      submitted = address;
      go();
    };
    fill(outcome, problem(stop.signal.aborted ? "Stopped before the end." : error, again)).className = "";
  });
  return { nodes: [outcome, body], done };
}

function legend() {
  return h("p", "meta legend", h("span", "followed", "followed"), h("span", "cut", "pruned"), h("span", "hopped", "hop"));
}

/**
 * @param {string} space
 * @param {string} question
 * @param {Recalled} result
 * @param {Trace} trace
 */
function verdict(space, question, result, trace) {
  const { answer, evidence, citations, status } = result;
  const found = status !== "not_found" && evidence.length > 0 && (Boolean(answer) || evidence[0].score >= relevant);
  const advice = evidence.length ? "Memory probably holds nothing on this. The evidence is the nearest that it came." : "No memory bears on this. Try a name, or other words.";
  const unanswered = found && !answer;
  const cited = unanswered
    ? evidence.slice(0, 3).filter((item) => item.score >= evidence[0].score / 2)
    : evidence.filter(({ id }) => citations?.includes(id));
  /** @param {Evidence} item whose first source is the one that states it */
  const address = ({ id, sources }) => (sources.length ? sourceHref(space, sources[0], { note: id, q: question }) : href(space, "note", { id }));
  /** @param {Evidence} item */
  const quote = ({ text }) => (text.length > 180 && matchingSentence(text, question)?.text) || text;
  return h("div", "verdict",
    h("h2", "", unanswered ? "Best evidence" : found ? "Answer" : "Not found"),
    !unanswered && h("p", { class: "answer", dir: "auto" }, answer || advice),
    h("ul", { class: unanswered ? "citations best" : "citations", "aria-label": "Citations" }, cited.map((item) =>
      h("li", "", h("a", { href: address(item) },
        trace.mark(item.id), h("span", { dir: "auto" }, clip(quote(item), unanswered ? 180 : 110), " ", stateBadges(item)))))),
    result.warnings.map((warning) => h("p", "notice", warning)));
}

/**
 * @param {Recalled} result
 * @param {number} rounds
 */
function usage({ usage: spent }, rounds) {
  return stats({
    Rounds: rounds,
    Scored: number(spent.contents_scored),
    Read: number(spent.contents_read),
    "Model calls": spent.llm_calls,
    "Tokens in": number(spent.input_tokens),
    "Tokens out": number(spent.output_tokens),
  });
}

/**
 * @param {string} space
 * @param {string} question
 * @param {Recalled} result
 * @param {Trace} trace
 */
function evidenceList(space, question, result, trace) {
  return result.evidence.length > 0 && [
    h("div", "title", h("h2", "", "Evidence"), h("p", "meta", "best first")),
    h("div", "card list", result.evidence.map((item) => contentCard(space, item, { before: trace.mark(item.id), foot: score(item.score), sought: question }))),
    h("details", "after", h("summary", "", "As an agent’s prompt gets it"), h("pre", "", result.context)),
  ];
}
