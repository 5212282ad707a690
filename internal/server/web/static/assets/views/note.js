// One content, with all that stands behind it.

import * as api from "../api.js";
import { contentCard, cueLink, kindBadge, provenance, sourceHref, sourceLinks, stateBadges } from "../content.js";
import { h } from "../dom.js";
import { factActions } from "../fact-actions.js";
import { day } from "../format.js";
import { prose } from "../prose.js";
import { href } from "../route.js";
import { messageCard } from "./conversations.js";

/** @type {Record<string, [outgoing: string, incoming: string] | undefined>} */
const linkWords = { supersedes: ["replaces", "replaced by"], in_topic: ["part of", "includes"] };

/** @param {Visit} visit */
export async function note({ space, params, signal }) {
  const detail = await api.note(space, params.get("id") ?? "", signal);
  const { subject } = detail;
  const retold = detail.statements.length > 1 || detail.statements.some((statement) => statement.by_person);
  return [
    h("h1", "unseen", `Details of this ${detail.kind}`),
    h("div", "card stack subject",
      h("div", "meta", kindBadge(detail.kind), stateBadges(detail), h("span", "grow", provenance(detail))),
      prose(detail.text, 2000),
      detail.context && h("p", { class: "muted", dir: "auto" }, detail.context),
      subject && h("p", "meta", "About", h("a", { href: href(space, "facts", { subject }) }, subject), detail.attribute && `· ${detail.attribute}`),
      h("p", "meta", "Cues", detail.cues.map((cue) => cueLink(space, cue))),
      h("p", "meta", "Tags", detail.tags.map((tag) => h("a", { class: "chip quiet", href: href(space, "outline", { find: tag }) }, tag))),
      detail.contradicts && h("p", "meta", "Cannot be true together with", detail.contradicts.map((id) => h("a", { href: href(space, "note", { id }) }, "this note"))),
      factActions(space, detail)),
    section("Sources", "thread", detail.messages.map((message) =>
      messageCard(message, {
        sought: detail.text,
        action: h("a", { href: sourceHref(space, { conversation: message.conversation, message: message.id }, { note: detail.id }) }, "Open in conversation"),
      }))),
    detail.history.length > 1 && section("History", "card list", detail.history.map((fact) =>
      contentCard(space, fact, { after: fact.id === detail.id && h("span", "badge cited", "this one") }))),
    retold && section("Statements", "card list", detail.statements.map((version) => versionCard(space, version))),
    section("Revisions", "card list", detail.revisions.map((version) => versionCard(space, version))),
    section("Links", "card list", detail.links.map((link) =>
      h("article", "content",
        h("div", "meta", h("b", "", link.relation || (linkWords[link.link]?.[Number(link.incoming ?? 0)] ?? link.link)), kindBadge(link.kind)),
        h("a", { class: "prose", dir: "auto", href: href(space, "note", { id: link.id }) }, link.text)))),
  ];
}

/**
 * @param {string} title
 * @param {string} style
 * @param {Child[]} items
 */
const section = (title, style, items) => items.length > 0 && h("section", "aside", h("h2", "", title), h("div", style, items));

/**
 * @param {string} space
 * @param {Version} version
 */
function versionCard(space, version) {
  return h("article", "content",
    h("div", "meta", version.by_person && h("span", "badge", "written by a person"), version.said_at && day(version.said_at)),
    version.text && prose(version.text),
    version.context && h("p", { class: "muted", dir: "auto" }, version.context),
    h("div", "meta", version.tags?.map((tag) => h("span", "chip quiet", tag)), sourceLinks(space, version.sources)));
}
