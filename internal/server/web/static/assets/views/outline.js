// The outline: a space's tags by size and period, each opening to its contents.

import * as api from "../api.js";
import { contentCard } from "../content.js";
import { h } from "../dom.js";
import { byName, count, months, number } from "../format.js";
import { disclosure, groups, paged } from "../lists.js";
import { go, href } from "../route.js";
import { empty, form, heading, importLink, select, unfilled } from "../ui.js";

const dayMillis = 86_400_000;

/** @type {Record<string, ((a: Tag, b: Tag) => number) | undefined>} */
const orders = {
  latest: (a, b) => byName(b.to ?? "", a.to ?? ""),
  name: (a, b) => byName(a.tag, b.tag),
};

/** @param {Visit} visit */
export async function outline(visit) {
  const { space, params, signal } = visit;
  const input = h("input", { type: "search", value: params.get("find"), placeholder: "Find a tag", "aria-label": "Tag" });
  const order = select({ "": "Largest first", latest: "Latest first", name: "By name" }, params.get("order"));
  const apply = () => go(href(space, "outline", { find: input.value.trim(), order: order.value }));
  order.ariaLabel = "Order";
  order.addEventListener("change", apply);
  return [
    heading("Outline", "The tags that this memory is filed under. A deep recall scores them, and opens few.",
      h("a", { href: href(space, "ask") }, "Ask a question")),
    await paged(
      (cursor) => api.outline(space, { cursor, limit: 1000 }, signal),
      async (tags) => [form("search", apply, input, order, h("button", "", "Find")), await sections(visit, tags)],
      unfilled("This space has no messages yet", space, importLink(space), ", or have an agent add messages over HTTP or MCP."),
    ),
  ];
}

/**
 * @param {Visit} visit
 * @param {Tag[]} all
 */
function sections(visit, all) {
  const { params } = visit;
  const find = params.get("find")?.toLowerCase() ?? "";
  const shown = all.filter(({ tag }) => tag.toLowerCase().includes(find));
  if (!shown.length) return empty("No tag has that in its name", h("a", { href: href(visit.space, "ask", { q: find, mode: "fast" }) }, "Ask about it"), " instead.");
  const days = all.flatMap(({ from, to }) => (from && to ? [from, to] : [])).sort();
  const period = { from: days.at(0), to: days.at(-1) };
  return Promise.all(groups(shown, (tag) => (tag.notes ? "Notes" : "Messages, grouped by their words")).map(async ([title, tags]) => {
    const largest = Math.max(...tags.map((tag) => tag.count));
    const rows = tags.toSorted(orders[params.get("order") ?? ""] ?? (() => 0)).map((tag) => row(visit, tag, largest, period));
    return [
      h("div", "title", h("h2", "", title), h("p", "meta", [count(tags.length, "tag"), months(period)].filter(Boolean).join(" · "))),
      h("ul", "card list outline", await Promise.all(rows)),
    ];
  }));
}

/**
 * @param {Visit} visit
 * @param {Tag} tag
 * @param {number} largest count
 * @param {Interval} period of the whole space
 */
async function row({ space, params, signal }, tag, largest, period) {
  const first = Date.parse(period.from ?? "");
  /** @param {number} time */
  const along = (time) => (time - first) / (Date.parse(period.to ?? "") + dayMillis - first);
  const control = h("button", { type: "button" },
    h("span", { class: "name", dir: "auto" }, tag.tag),
    h("span", "size", h("span", "figure", number(tag.count), h("span", "unseen", " contents, ")), meter(0, tag.count / largest)),
    h("span", "period", h("span", "figure", months(tag) || "undated"), tag.from && tag.to && meter(along(Date.parse(tag.from)), along(Date.parse(tag.to) + dayMillis))));
  const contents = () => paged(
    (cursor) => api.filed(space, { tag: tag.tag, cursor }, signal),
    (items) => h("div", "list", items.map((item) => contentCard(space, item))),
    h("p", "muted", "Nothing is filed here any more."),
    { name: `pages ${tag.tag}` },
  );
  return h("li", "", control, await disclosure(control, `tag ${tag.tag}`, contents, tag.tag === params.get("find")));
}

/**
 * Draws a part of a line.
 * @param {number} start from 0 to 1
 * @param {number} end
 */
function meter(start, end) {
  const part = h("i");
  Object.assign(part.style, { left: `${100 * start}%`, width: `${100 * (end - start)}%` });
  return h("span", { class: "meter", "aria-hidden": "true" }, part);
}
