// The graph around a cue: its tags, their contents, and the cues that those lead on to.

import * as api from "../api.js";
import { contentCard, cueLink } from "../content.js";
import { fill, h } from "../dom.js";
import { count, span } from "../format.js";
import { go, href } from "../route.js";
import { columns, limb, tree } from "../tree.js";
import { empty, form, groups, heading, importLink, problem } from "../ui.js";

const mostTags = 200;
const batch = 3; // contents drawn at a time, since each takes a request for its cues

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
  if (!common.length) return empty("There are no cues yet", importLink(space), ", and its names and words appear here.");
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
  const limbs = groups(branches, (branch) => branch.cue).map(([name, tags]) =>
    limb(h("div", "node cue", h("span", { class: "name", dir: "auto" }, name), h("small", "", count(tags.length, "tag"))),
      tags.map((branch) => tagLimb(visit, cue, branch, branch === chosen))));
  return [
    h("div", "trace", columns(), tree(limbs)),
    branches.length === mostTags && h("p", "muted after", `These are the ${mostTags} tags with the most contents.`),
  ];
}

/**
 * @param {Visit} visit
 * @param {string} cue as it is in the address
 * @param {Branch} branch
 * @param {boolean} open
 */
function tagLimb(visit, cue, branch, open) {
  const leaves = h("ul");
  const toggle = () => {
    const opening = node.ariaExpanded !== "true";
    node.ariaExpanded = String(opening);
    if (!opening) return leaves.remove();
    element.append(leaves);
    if (!leaves.firstChild) grow(visit, branch, leaves);
  };
  const click = () => {
    toggle();
    history.replaceState(history.state, "", href(visit.space, "graph", { cue, tag: branch.tag }));
  };
  const node = h("button", { type: "button", class: "node tag", "aria-expanded": "false", title: span(branch.said), click },
    h("span", { class: "name", dir: "auto" }, branch.tag), h("small", "", branch.contents));
  const element = limb(node);
  if (open) toggle();
  return element;
}

/**
 * Fills a list with the contents of a branch, a few at a time.
 * @param {Visit} visit
 * @param {Branch} branch
 * @param {HTMLElement} leaves
 */
async function grow(visit, branch, leaves) {
  const { space, signal } = visit;
  /** @param {unknown} error */
  const fail = (error) => fill(leaves, limb(problem(error, () => grow(visit, branch, leaves))));
  /** @param {Evidence[]} rest */
  const draw = async (rest) => {
    const notes = await Promise.all(rest.slice(0, batch).map(({ id }) => api.note(space, id, signal)));
    const drawn = notes.map((note) => limb(h("div", "node leaf",
      contentCard(space, note),
      h("p", "meta", note.cues.filter((other) => other.toLowerCase() !== branch.cue.toLowerCase()).map((other) => cueLink(space, other))))));
    const focused = leaves.contains(document.activeElement);
    leaves.lastChild?.replaceWith(...drawn);
    if (focused) drawn[0]?.querySelector("a")?.focus();
    if (rest.length <= batch) return;
    const more = h("button", { type: "button" }, `Show more (${rest.length - batch} left)`);
    more.addEventListener("click", () => draw(rest.slice(batch)).catch(fail), { once: true });
    leaves.append(limb(more));
  };
  fill(leaves, limb(h("p", "node plain working", "Reading…")));
  await api.openTag(space, { cue: branch.cue, tag: branch.tag, limit: 200 }, signal).then(draw).catch(fail);
}
