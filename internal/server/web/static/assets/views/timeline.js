// Contents in order of time.

import * as api from "../api.js";
import { contentCard } from "../content.js";
import { h } from "../dom.js";
import { day } from "../format.js";
import { go, href } from "../route.js";
import { empty, field, form, groups, heading, importLink, paged, select } from "../ui.js";

/** @param {Visit} visit */
export async function timeline({ space, params, signal }) {
  const filter = { from: params.get("from"), to: params.get("to"), kind: params.get("kind") };
  const from = h("input", { type: "date", value: filter.from });
  const to = h("input", { type: "date", value: filter.to });
  const kind = select({ "": "All but topics", event: "Events", fact: "Facts", topic: "Topics", passage: "Passages" }, filter.kind);
  const apply = () => go(href(space, "timeline", { from: from.value, to: to.value, kind: kind.value }));
  const list = await paged(
    (cursor) => api.timeline(space, { ...filter, cursor }, signal),
    (items) => groups(items, dayOf).map(([date, contents]) =>
      h("section", "aside", h("h2", "", day(date)), h("div", "card list", contents.map((content) => contentCard(space, content))))),
    Object.values(filter).some(Boolean)
      ? empty("Nothing matches", "Widen the dates, or show other kinds. Events, facts and topics need a chat model.")
      : empty("Nothing has a date yet", importLink(space), " whose messages have times."),
  );
  return [
    heading("Timeline", "Notes by when they happened, and passages by when they were said."),
    form("filters", apply, field("From", from), field("To", to), field("Show", kind), h("button", "", "Apply")),
    list,
  ];
}

/** @param {Content} content */
function dayOf({ kind, happened, said_at: said }) {
  return ((kind !== "passage" && happened?.from) || said || happened?.to || "").slice(0, 10);
}
