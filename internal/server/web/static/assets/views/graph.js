// The graph around a cue: its tags, their contents, and the cues that those lead on to.

import * as api from "../api.js";
import { contentCard, cueLink } from "../content.js";
import { h } from "../dom.js";
import { count, span } from "../format.js";
import { disclosure, groups, paged } from "../lists.js";
import { go, href } from "../route.js";
import { columns, limb, tree } from "../tree.js";
import { empty, form, heading, importLink, unfilled } from "../ui.js";

const mostTags = 200;

/** @param {Visit} visit */
export async function graph(visit) {
  const cue = visit.params.get("cue") ?? "";
  const input = h("input", { type: "search", value: cue, placeholder: "A name, a place or a thing", "aria-label": "Cue" });
  return [
    heading("Graph", "Every content is filed under cues and tags. Start at a cue, open a tag, and follow the cues that you find."),
    form("search", () => go(href(visit.space, "graph", { cue: input.value.trim() })), input, h("button", "", "Show")),
    await (cue ? around(visit, cue) : suggestions(visit)),
  ];
}

/** @param {Visit} visit */
async function suggestions({ space, signal }) {
  const { items } = await api.contents(space, { limit: 300 }, signal);
  const common = groups(items.flatMap((note) => note.cues), (cue) => cue.toLowerCase()).sort((a, b) => b[1].length - a[1].length).slice(0, 40);
  if (!common.length) return unfilled("There are no cues yet", space, importLink(space), ", and its names and words appear here.");
  return [h("div", "title", h("h2", "", "Some cues to start from")), h("p", "row", common.map(([, [cue]]) => cueLink(space, cue)))];
}

/**
 * @param {Visit} visit
 * @param {string} cue
 */
async function around(visit, cue) {
  const branches = await api.branches(visit.space, { cue, limit: mostTags }, visit.signal);
  if (!branches.length) return [empty("Nothing is filed under that cue", "Cues are single names or short phrases."), await suggestions(visit)];
  const chosen = branches.find(({ tag }) => tag === visit.params.get("tag")) ?? branches[0];
  const limbs = await Promise.all(groups(branches, (branch) => branch.cue).map(async ([name, tags]) =>
    limb(h("div", "node cue", h("span", { class: "name", dir: "auto" }, name), h("small", "", count(tags.length, "tag"))),
      await Promise.all(tags.map((branch) => tagLimb(visit, branch, branch === chosen))))));
  return [
    h("div", "trace", columns(), tree(limbs)),
    branches.length === mostTags && h("p", "muted after", `These are the ${mostTags} tags with the most contents.`),
  ];
}

/**
 * @param {Visit} visit
 * @param {Branch} branch
 * @param {boolean} open
 */
async function tagLimb({ space, signal }, { cue, tag, contents, said }, open) {
  const node = h("button", { type: "button", class: "node tag", title: span(said) }, h("span", { class: "name", dir: "auto" }, tag), h("small", "", contents));
  /** @param {Evidence} item */
  const leaf = (item) => limb(h("div", "node leaf",
    contentCard(space, item, { sought: cue }),
    h("p", "meta", item.cues?.filter((other) => other.toLowerCase() !== cue.toLowerCase()).map((other) => cueLink(space, other)))));
  const leaves = () => paged((cursor) => api.filed(space, { cue, tag, cursor }, signal), (items) => h("ul", "", items.map(leaf)), null, { name: `pages ${cue} > ${tag}` });
  const element = limb(node);
  element.append(await disclosure(node, `tag ${cue} > ${tag}`, leaves, open));
  return element;
}
