// The conversations of a space, and the messages of one.

import * as api from "../api.js";
import { h } from "../dom.js";
import { forgetButton } from "../forget.js";
import { clip, count, day, moment } from "../format.js";
import { paged } from "../lists.js";
import { matchingSentence, prose } from "../prose.js";
import { go, href } from "../route.js";
import { back, empty, form, heading, importLink, unfilled } from "../ui.js";

/** @param {Visit} visit */
export async function conversations(visit) {
  const { space, params, signal } = visit;
  const chosen = params.get("id");
  if (chosen) return conversation(visit, chosen);
  const search = params.get("search") ?? "";
  const input = h("input", { type: "search", value: search, placeholder: "Words of a message or a title", "aria-label": "Words" });
  /** @param {Conversation} item */
  const row = ({ id, title, messages, time, preview, match }) =>
    h("a", { class: "content", href: href(space, "conversations", { id, message: match, q: search }) },
      h("span", "meta", h("b", { class: "grow", dir: "auto" }, title || id), [time && day(time), count(messages, "message")].filter(Boolean).join(" · ")),
      h("span", { class: "preview", dir: "auto" }, preview));
  return [
    heading("Conversations", "What was said, word for word, the latest first. All else is derived from it."),
    form("search", () => go(href(space, "conversations", { search: input.value.trim() })), input, h("button", "", "Find")),
    await paged(
      (cursor) => api.conversations(space, { latest: true, search, cursor }, signal),
      (items) => h("div", "card list conversations", items.map(row)),
      search
        ? empty("No message holds all those words", h("a", { href: href(space, "ask", { q: search, mode: "fast" }) }, "Ask about it"), " to search by meaning too.")
        : unfilled("There are no conversations", space, importLink(space), ", or have an agent add messages."),
    ),
  ];
}

/**
 * @param {Visit} visit
 * @param {string} id
 */
async function conversation(visit, id) {
  const { space, params, signal } = visit;
  const around = params.get("message");
  const [all, whole] = [href(space, "conversations"), href(space, "conversations", { id })];
  /** @param {Params} query */
  const load = (query) => api.messages(space, id, query, signal);
  const [first, sought] = await Promise.all([load({ around }), soughtWords(visit)]);
  /** @param {Message} message */
  const next = (message) => () => {
    if (!first.next_cursor && first.items.length === 1 && !around) return all;
    return message.id === around ? (first.items.length > 1 ? whole : all) : location.hash;
  };
  /** @param {Message[]} items */
  const thread = (items) => h("div", "thread", items.map((message) => messageCard(message, {
    chosen: message.id === around,
    sought: message.id === around ? sought : "",
    action: forgetButton("Forget", space, { conversation: id, message: message.id },
      { title: "Forget this message?", quote: clip(message.content, 240), next: next(message) }, "link"),
  })));
  const before = around && first.items.at(0)?.id;
  const title = first.items.map((message) => message.metadata?.conversation_title).find((name) => typeof name === "string");
  return h("div", "narrow",
    back(all, "Conversations"),
    heading(title || id, around ? ["Around the message that you opened. ", h("a", { href: whole }, "Read from the start")] : title && id,
      forgetButton("Forget conversation", space, { conversation: id }, { title: "Forget this conversation?", quote: title || id, next: () => all })),
    // One message is enough to tell whether there are earlier ones.
    before && await paged((cursor) => load({ before, cursor, limit: cursor ? 50 : 1 }), (items) => thread(items.toReversed()), null, { name: "earlier", upwards: true }),
    await paged(async (cursor) => (cursor ? load({ cursor }) : first), thread, empty("This conversation is empty")));
}

/**
 * Returns the words that led to a message: those of a note that cites it, or of
 * a question. The address names the note, so that its text stays out of the browser's history.
 * @param {Visit} visit
 */
async function soughtWords({ space, params, signal }) {
  const [id, question] = [params.get("note"), params.get("q") ?? ""];
  const note = id && await api.note(space, id, signal).catch(() => undefined);
  if (!note) return question;
  return (note.kind === "passage" && matchingSentence(note.text, question)?.text) || note.text;
}

/**
 * @param {Message} message
 * @param {{chosen?: boolean, sought?: string, action: Child}} options
 */
export function messageCard(message, { chosen, sought, action }) {
  return h("article", { class: `card message ${message.role === "user" ? "" : "other"}`, tabindex: -1, "aria-current": chosen && "true", "data-start": chosen },
    h("div", "meta",
      h("b", { dir: "auto" }, message.speaker || message.role),
      h("span", "grow", [message.speaker && message.role !== "user" && message.role, message.time && moment(message.time)].filter(Boolean).join(" · ")),
      message.expires_at && h("span", "badge stale", `expires ${day(message.expires_at)}`),
      h("span", "id", message.id),
      action),
    prose(message.content, chosen ? 4000 : 900, sought),
    message.metadata && h("details", "", h("summary", "", "Metadata"), h("pre", "", JSON.stringify(message.metadata, null, 2))));
}
