// The drawing of cues → tags → contents. It is nested lists, so it reads aloud
// and folds onto a narrow screen; tree.css draws the lines.

import { h } from "./dom.js";

/**
 * Makes a node with the limbs that grow from it.
 * @param {Child} node
 * @param {HTMLElement[]} limbs
 * @param {string} [style]
 */
export function limb(node, limbs = [], style = "") {
  return h("li", style, h("div", "stem", node), limbs.length > 0 && h("ul", "", limbs));
}

/** @param {HTMLElement[]} limbs one for each cue */
export const tree = (limbs) => h("ul", "tree", limbs);

/** Names the three columns. */
export function columns() {
  return h("div", { class: "columns", "aria-hidden": "true" }, ["Cues", "Tags", "Contents"].map((name) => h("span", "", name)));
}
