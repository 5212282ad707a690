// What is known of each subject, and what was known before.

import * as api from "../api.js";
import { contentCard } from "../content.js";
import { h } from "../dom.js";
import { factActions } from "../fact-actions.js";
import { byName, count } from "../format.js";
import { groups, paged } from "../lists.js";
import { go, href } from "../route.js";
import { back, empty, form, heading, importLink, select } from "../ui.js";

/** A subject with more facts than this opens as a list of its aspects. */
const longPage = 20;

/** @param {Visit} visit */
export async function facts(visit) {
  const { space, params, signal } = visit;
  const [subject, search, show] = ["subject", "search", "show"].map((name) => params.get(name) ?? "");
  const input = h("input", { type: "search", value: search, placeholder: subject ? "Filter these facts" : "A name, or any word", "aria-label": "Words" });
  const which = select({ "": "Current and past", current: "Current", standing: "Standing" }, show);
  const apply = () => go(href(space, "facts", { subject, search: input.value.trim(), show: which.value }));
  which.ariaLabel = "Show";
  which.addEventListener("change", apply);
  const filtered = Boolean(search || show);
  /** @param {Note[]} items */
  const draw = (items) => {
    if (subject) return aspects(visit, items, filtered);
    const bySubject = groups(items, (fact) => fact.subject ?? "").sort((a, b) => b[1].length - a[1].length);
    if (!filtered) return tiles(bySubject, (name) => href(space, "facts", { subject: name }), subjectName);
    return bySubject.map(([name, found]) => section(space, h("a", { href: href(space, "facts", { subject: name }) }, subjectName(name)), found));
  };
  const nothing = subject && !filtered
    ? empty("No subject has exactly this name", h("a", { href: href(space, "facts", { search: subject }) }, "Search all facts for it"), ".")
    : filtered
      ? empty("No fact matches", "Try fewer words, or show current and past facts.")
      : empty("There are no facts yet", "A chat model distils them from messages. ", importLink(space, "See what is waiting"), ".");
  return [
    subject && back(href(space, "facts"), "All subjects"),
    subject
      ? heading(subjectName(subject), "What holds now, each with what held before it.", h("a", { href: href(space, "graph", { cue: subject }) }, "Show in the graph"))
      : heading("Facts", "Stable statements about people and things. A newer fact closes an older one, and both are kept."),
    form("search", apply, input, which, h("button", "", "Find")),
    await paged((cursor) => api.facts(space, { subject, search, outdated: !show, standing: show === "standing", limit: 1000, cursor }, signal), draw, nothing),
  ];
}

/** @param {string} subject */
const subjectName = (subject) => (subject.toLowerCase() === "user" ? "The user" : subject);

/**
 * @param {[string, Note[]][]} named groups of facts
 * @param {(name: string) => string} address
 * @param {(name: string) => string} [label]
 */
function tiles(named, address, label = String) {
  return h("ul", "tiles", named.map(([name, all]) => {
    const past = all.filter((fact) => fact.outdated).length;
    return h("li", "", h("a", { href: address(name) },
      h("b", { dir: "auto" }, label(name)), h("span", "muted", past ? `${all.length - past} current, ${past} past` : count(all.length, "fact"))));
  }));
}

/** @type {(a: Note, b: Note) => number} */
const currentFirst = (a, b) => Number(a.outdated ?? 0) - Number(b.outdated ?? 0)
  || byName(b.happened?.from ?? b.said_at ?? "", a.happened?.from ?? a.said_at ?? "");

/**
 * Puts each fact with those that it succeeded, the current one first.
 * @param {Note[]} items
 */
const successions = (items) => groups(items.toSorted(currentFirst), (fact) => fact.slot ?? fact.id).map(([, values]) => values);

/**
 * Draws a subject's facts by aspect. A past value goes by the aspect of its successor.
 * @param {Visit} visit
 * @param {Note[]} items
 * @param {boolean} filtered
 */
function aspects({ space, params }, items, filtered) {
  /** @type {[string, Note[]][]} */
  const all = groups(successions(items), ([latest]) => latest.tags[0] ?? "other").map(([aspect, members]) => [aspect, members.flat()]);
  all.sort((a, b) => byName(a[0], b[0]));
  /** @param {string} aspect or * for all */
  const address = (aspect) => href(space, "facts", { subject: params.get("subject"), aspect });
  const chosen = params.get("aspect");
  if (!filtered && !chosen && items.length > longPage && all.length > 1) {
    return [tiles(all, address), h("p", "after", h("a", { href: address("*") }, `Show all ${count(items.length, "fact")}`))];
  }
  const shown = all.filter(([aspect]) => aspect === chosen);
  return [
    chosen && h("p", "", back(address(""), "All aspects")),
    (shown.length ? shown : all).map(([aspect, members]) => section(space, aspect, members)),
  ];
}

/**
 * @param {string} space
 * @param {Child} title
 * @param {Note[]} items
 */
function section(space, title, items) {
  const attributes = groups(successions(items), ([latest]) => latest.attribute ?? "");
  return h("section", "aside", h("h2", { dir: "auto" }, title), h("div", "card list", attributes.map(([attribute, members]) =>
    h("div", "attribute", attribute && h("h3", { dir: "auto" }, attribute), members.map((values) =>
      h("div", "succession", values.map((fact) => contentCard(space, fact, { foot: !fact.outdated && factActions(space, fact, "link") }))))))));
}
