// Contents in order of time.

import * as api from "../api.js";
import { contentCard } from "../content.js";
import { h } from "../dom.js";
import { day, span } from "../format.js";
import { Refusal } from "../http.js";
import { groups, paged } from "../lists.js";
import { go, href } from "../route.js";
import { button, empty, field, form, heading, importLink, problem, select, unfilled } from "../ui.js";

/** @typedef {{from: string, to: string, kind: string}} Filter */

/** @param {Visit} visit */
export async function timeline(visit) {
  const { space, params } = visit;
  const filter = { from: params.get("from") ?? "", to: params.get("to") ?? "", kind: params.get("kind") ?? "" };
  const [from, to] = [filter.from, filter.to].map((value) => h("input", { type: "date", value, max: "9999-12-31" }));
  const kind = select({ "": "All but topics", event: "Events", fact: "Facts", topic: "Topics", passage: "Passages" }, filter.kind);
  const apply = () => go(href(space, "timeline", { from: from.value, to: to.value, kind: kind.value }));
  return [
    heading("Timeline", "Notes by when they happened, and passages by when they were said."),
    form("filters", apply, field("From", from), field("To", to), field("Show", kind), h("button", "", "Apply")),
    await lists(visit, filter).catch((error) => (error instanceof Refusal && ["from", "to"].includes(error.field)
      ? problem("Those dates make no period. A year has four digits, and From cannot be later than To.")
      : problem(error, () => go()))),
  ];
}

/**
 * @param {Visit} visit
 * @param {Filter} filter
 */
async function lists({ space, signal }, filter) {
  /** @param {Params} [cursor] */
  const load = (cursor) => api.timeline(space, { ...filter, ...cursor }, signal);
  /** @param {Evidence[]} items */
  const byDay = (items) => groups(items, dayOf).map(([date, contents]) =>
    h("section", "aside", h("h3", "", day(date)), h("div", "card list", contents.map((content) => contentCard(space, content)))));
  const first = await load();
  const began = await paged(async (cursor) => (cursor ? load({ cursor }) : first), byDay,
    Object.values(filter).some(Boolean)
      ? empty("Nothing began then", "Widen the dates, or show other kinds. Events, facts and topics need a chat model.")
      : unfilled("Nothing has a date yet", space, importLink(space), " whose messages have times."));
  if (!first.held.length) return h("div", "began", began);

  const earlier = await paged(async (cursor) => {
    const page = cursor ? await load({ held_cursor: cursor }) : first;
    return { items: page.held, next_cursor: page.next_held_cursor };
  }, byDay, null, { name: "held" });
  const held = h("div", { class: "held", tabindex: -1 }, h("div", "title", h("h2", "", `Began earlier, and still held on ${day(filter.from)}`)), earlier);
  const jump = () => {
    held.focus({ preventScroll: true });
    held.scrollIntoView();
  };
  return [
    h("div", "began", h("div", "title", h("h2", "", `Began ${span(filter)}`), button("Go to what held from earlier ↓", jump, "link")), began),
    held,
  ];
}

/** @param {Content} content */
function dayOf({ kind, happened, said_at: said }) {
  return ((kind !== "passage" && happened?.from) || said || happened?.from || happened?.to || "").slice(0, 10);
}
