// The conversations of a space, and the messages of one.

import * as api from "../api.js";
import { forget, writeButton } from "../confirm.js";
import { h } from "../dom.js";
import { byName, clip, count, moment } from "../format.js";
import { href } from "../route.js";
import { back, empty, heading, importLink, paged, prose } from "../ui.js";

/** @param {Visit} visit */
export async function conversations(visit) {
  const { space, params, signal } = visit;
  const chosen = params.get("id");
  if (chosen) return conversation(visit, chosen);
  return [
    heading("Conversations", "What was said, word for word. All else is derived from it."),
    await paged(
      (cursor) => api.conversations(space, { cursor }, signal),
      (items) => h("ul", "tiles", items.toSorted((a, b) => byName(a.id, b.id)).map(({ id, messages }) =>
        h("li", "", h("a", { href: href(space, "conversations", { id }) }, h("b", { dir: "auto" }, id), h("span", "muted", count(messages, "message")))))),
      empty("There are no conversations", importLink(space), ", or have an agent add messages."),
    ),
  ];
}

/**
 * @param {Visit} visit
 * @param {string} id
 */
async function conversation({ space, params, signal }, id) {
  const around = params.get("message");
  const all = href(space, "conversations");
  const whole = href(space, "conversations", { id });
  let total = 0;
  /** @param {Message} message */
  const draw = (message) => messageCard(message, message.id === around, writeButton("Forget", () =>
    forget(space, { conversation: id, message: message.id }, {
      title: "Forget this message?", quote: clip(message.content, 240), next: total > 1 ? whole : all,
    }), "link danger"));
  const list = await paged(
    (cursor) => api.messages(space, id, cursor ? { cursor } : { around }, signal),
    (items) => {
      total = items.length;
      return h("div", "thread", items.map(draw));
    },
    empty("This conversation is empty"),
  );
  return h("div", "narrow",
    back(all, "Conversations"),
    heading(id, around && ["Around the message that you opened. ", h("a", { href: whole }, "Read from the start")],
      writeButton("Forget conversation", () => forget(space, { conversation: id }, { title: "Forget this conversation?", quote: id, next: all }), "danger")),
    list);
}

/**
 * @param {Message} message
 * @param {boolean} chosen
 * @param {Child} action
 */
export function messageCard(message, chosen, action) {
  return h("article", { class: `card message ${message.role === "user" ? "" : "other"}`, tabindex: -1, "aria-current": chosen && "true", "data-start": chosen },
    h("div", "meta",
      h("b", { dir: "auto" }, message.speaker || message.role),
      h("span", "grow", [message.speaker && message.role !== "user" && message.role, message.time && moment(message.time)].filter(Boolean).join(" · ")),
      h("span", "id", message.id),
      action),
    prose(message.content, chosen ? 4000 : 900),
    message.metadata && h("details", "", h("summary", "", "Metadata"), h("pre", "", JSON.stringify(message.metadata, null, 2))));
}
