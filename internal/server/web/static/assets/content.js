// How contents, their scores and their sources look wherever they appear.

import { h } from "./dom.js";
import { day, span } from "./format.js";
import { prose } from "./prose.js";
import { href } from "./route.js";

const shownSources = 3;

/** @param {Kind} kind */
export const kindBadge = (kind) => h("span", `badge ${kind}`, kind);

/**
 * Says how far a content can be relied on now.
 * @param {Marks} marks
 */
export function stateBadges({ outdated, retracted, partly_retracted: partly, status, standing, contradicts }) {
  const warnings = [retracted ? "retracted" : outdated && "outdated", partly && "partly retracted", status !== "done" && status, !outdated && contradicts && "contradicted"];
  return [warnings.map((word) => word && h("span", "badge stale", word)), standing && !outdated && h("span", "badge cited", "standing")];
}

/** @param {number} value from 0 to 1 */
export function score(value) {
  const bar = h("i", { "aria-hidden": "true" });
  bar.style.setProperty("--part", `${Math.round(value * 100)}%`);
  return h("span", { class: "score", title: "Score, from 0 to 1" }, h("span", "unseen", "score "), bar, value.toFixed(2));
}

/**
 * @param {string} space
 * @param {Source} source
 * @param {{note?: string, q?: string}} [from] the content and the question that lead there
 */
export const sourceHref = (space, source, from) => href(space, "conversations", { id: source.conversation, message: source.message, ...from });

/**
 * @param {string} space
 * @param {Source[]} sources
 * @param {{note?: string, q?: string}} [from]
 */
export function sourceLinks(space, sources, from) {
  return [
    sources.slice(0, shownSources).map((source) =>
      h("a", { class: "source", href: sourceHref(space, source, from), title: "Open the message in its conversation" },
        `${source.conversation} › ${source.message}`)),
    sources.length > shownSources && h("span", "", `and ${sources.length - shownSources} more`),
  ];
}

/**
 * @param {string} space
 * @param {string} cue
 * @param {string} [style]
 */
export const cueLink = (space, cue, style = "chip") => h("a", { class: style, dir: "auto", href: href(space, "graph", { cue }) }, cue);

/**
 * Says who said a content and when, and when it happened if that is another day.
 * @param {Content} content
 */
export function provenance(content) {
  const said = content.said_at ? day(content.said_at) : "";
  const happened = span(content.happened);
  const ahead = content.said_at && (content.happened?.from ?? "") > content.said_at.slice(0, 10);
  const verb = content.kind === "fact" ? (content.outdated ? "held" : "holds") : ahead ? "set for" : "happened";
  const parts = [content.speaker || content.role, said, happened && ![said, `from ${said}`].includes(happened) && `${verb} ${happened}`].filter(Boolean);
  return parts.map((text, i) => [i > 0 && " · ", h("span", "whole", text)]);
}

/**
 * @param {string} space
 * @param {Content} content
 * @param {{before?: Child, after?: Child, foot?: Child, sought?: string}} [extras] around its first line and in its last, and the words that found it
 */
export function contentCard(space, content, { before, after, foot, sought } = {}) {
  return h("article", content.outdated ? "content outdated" : "content",
    h("div", "meta", before, kindBadge(content.kind), stateBadges(content), h("span", "grow", provenance(content)), after),
    prose(content.text, 320, sought),
    h("div", "meta", sourceLinks(space, content.sources, { note: content.id, q: sought }), h("a", { href: href(space, "note", { id: content.id }) }, "Details"), foot));
}
