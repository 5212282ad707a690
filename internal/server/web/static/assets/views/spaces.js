// The list of spaces.

import * as api from "../api.js";
import { h } from "../dom.js";
import { paged } from "../lists.js";
import { go, href, query } from "../route.js";
import { empty, form, heading, importLink } from "../ui.js";

/** Returns where a visit with no address begins: in the only space, or else at the list. */
export async function firstSpace() {
  const { items } = await api.spaces({ limit: 2 });
  return items.length === 1 ? href(items[0].name, "outline") : "#/";
}

/** @param {Visit} visit */
export async function spaces({ params, signal }) {
  const prefix = params.get("prefix") ?? "";
  const input = h("input", { type: "search", value: prefix, placeholder: "Find or name a space", "aria-label": "Start of a space’s name" });
  const fresh = prefix || "default";
  const offer = await importOffer(fresh, signal);
  const list = await paged(
    (cursor) => api.spaces({ prefix, cursor }, signal),
    (items) => [
      h("ul", "tiles", items.map(({ name }) => h("li", "", h("a", { href: href(name, "outline") }, h("b", "", name))))),
      prefix && !items.some(({ name }) => name === prefix) && h("p", "muted after", offer),
    ],
    empty(prefix ? "No space begins with that" : "Nothing is remembered yet",
      "A space exists from its first message. ", offer),
  );
  return [
    heading("Spaces", "Each space is the memory of one user or one agent."),
    form("search", () => go(`#/${query({ prefix: input.value.trim() })}`), input, h("button", "", "Find")),
    list,
  ];
}

/**
 * Offers to start a space, or says why that would not work.
 * @param {string} name
 * @param {AbortSignal} signal
 */
async function importOffer(name, signal) {
  if (!api.server.write_spaces.length) return "Your key can only read.";
  if (!api.mayWrite(name)) return `Your key can write only to ${api.server.write_spaces.join(", ")}.`;
  return api.revision(name, signal).then(() => importLink(name, `Import a history into “${name}”`), (error) => error.message.replace(/^space: /, ""));
}
