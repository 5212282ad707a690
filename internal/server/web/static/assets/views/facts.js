// What is known of each subject, and what was known before.

import * as api from "../api.js";
import { factActions } from "../confirm.js";
import { contentCard } from "../content.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { go, href } from "../route.js";
import { back, empty, form, groups, heading, importLink, paged } from "../ui.js";

/** @param {Visit} visit */
export async function facts({ space, params, signal }) {
  const subject = params.get("subject") ?? "";
  /** @param {string} [cursor] */
  const load = (cursor) => api.facts(space, { subject, outdated: true, limit: 1000, cursor }, signal);
  if (subject) {
    return [
      back(href(space, "facts"), "All subjects"),
      heading(subject, "What holds now, each with what held before it.",
        h("a", { href: href(space, "graph", { cue: subject }) }, "Show in the graph")),
      await paged(load, (items) => aspects(space, items), empty("Nothing is known of this subject", "Check the spelling, or choose from all subjects.")),
    ];
  }
  const input = h("input", { type: "search", placeholder: "A person or a thing", "aria-label": "Subject" });
  return [
    heading("Facts", "Stable statements about people and things. A newer fact closes an older one, and both are kept."),
    form("search", () => go(href(space, "facts", { subject: input.value.trim() })), input, h("button", "", "Show")),
    await paged(load, (items) => subjects(space, items),
      empty("There are no facts yet", "A chat model distils them from messages. ", importLink(space, "See what is waiting"), ".")),
  ];
}

/**
 * @param {string} space
 * @param {Note[]} items
 */
function subjects(space, items) {
  const found = groups(items, (fact) => fact.subject ?? "").sort((a, b) => b[1].length - a[1].length);
  return h("ul", "tiles", found.map(([subject, all]) => {
    const past = all.filter((fact) => fact.outdated).length;
    return h("li", "", h("a", { href: href(space, "facts", { subject }) },
      h("b", { dir: "auto" }, subject), h("span", "muted", past ? `${all.length - past} current, ${past} past` : count(all.length, "fact"))));
  }));
}

/**
 * Draws the facts by aspect, with the past values of an attribute under its current ones.
 * @param {string} space
 * @param {Note[]} items
 */
function aspects(space, items) {
  const latestFirst = items.toSorted((a, b) => Number(a.outdated ?? 0) - Number(b.outdated ?? 0) || Date.parse(b.said_at ?? "") - Date.parse(a.said_at ?? ""));
  const attributes = groups(latestFirst, (fact) => fact.attribute ?? "");
  return groups(attributes, ([, values]) => values[0].tags[0] ?? "other").sort((a, b) => a[0].localeCompare(b[0])).map(([aspect, members]) =>
    h("section", "aside", h("h2", { dir: "auto" }, aspect), h("div", "card list", members.map(([attribute, values]) =>
      h("div", "attribute", h("h3", { dir: "auto" }, attribute),
        values.map((fact) => contentCard(space, fact, { foot: !fact.outdated && h("span", "row actions", factActions(space, fact, "link")) })))))));
}
