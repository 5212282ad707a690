// The frame of the page, and the choice of a view by its address.

import * as api from "./api.js";
import { fill, h, part } from "./dom.js";
import { hasKey, Refusal } from "./http.js";
import { current, go, href } from "./route.js";
import { button, empty, problem } from "./ui.js";
import { ask } from "./views/ask.js";
import { conversations } from "./views/conversations.js";
import { episodes } from "./views/episodes.js";
import { facts } from "./views/facts.js";
import { graph } from "./views/graph.js";
import { importing } from "./views/import.js";
import { key } from "./views/key.js";
import { note } from "./views/note.js";
import { firstSpace, spaces } from "./views/spaces.js";
import { timeline } from "./views/timeline.js";

/** @type {Map<string, (visit: Visit) => Child | Promise<Child>>} */
const views = new Map(Object.entries({ ask, graph, timeline, conversations, facts, episodes, import: importing, note }));
const tabs = [...views.keys()].filter((name) => name !== "note");
const main = part("view");
let leave = new AbortController();
/** @type {Map<unknown, number>} how far each entry of the history was scrolled, by its state */
const scrolled = new Map();
/** @type {unknown} */
let entry;

/** @param {string} name */
const title = (name) => name[0].toUpperCase() + name.slice(1);

/**
 * @param {string} space
 * @param {string} view
 */
function drawFrame(space, view) {
  document.title = space ? `${title(view)} · ${space} · Recollect` : "Recollect";
  const dropKey = () => {
    api.useKey("");
    go();
  };
  fill(part("top"), h("div", "bar",
    h("a", { class: "brand", href: "#/" }, h("img", { src: "assets/icon.svg", alt: "", width: 24, height: 24 }), "Recollect"),
    space && h("a", { class: "space", href: "#/", title: "Choose another space" }, h("span", "unseen", "Space: "), space),
    space && h("nav", { "aria-label": "Views" },
      tabs.map((name) => h("a", { href: href(space, name), "aria-current": name === view && "page" }, title(name)))),
    hasKey() && h("div", "row access", !api.server.writable && h("span", "badge", "read-only"), button("Sign out", dropKey, "link"))));
}

/** @param {unknown} error that kept a view from being drawn */
function failure(error) {
  const status = error instanceof Refusal && error.status;
  if (status === 401) return key();
  if (status === 404) return empty("That is not in this space", "It may have been forgotten or, if it was a note, distilled again under another id.");
  return problem(error, () => go());
}

async function show() {
  leave.abort();
  if (!main.ariaBusy) scrolled.set(entry, scrollY);
  leave = new AbortController();
  const { signal } = leave;
  document.querySelector("dialog")?.close();
  main.ariaBusy = "true";
  /** @type {Child} */
  let content;
  try {
    await api.connect();
    if (!location.hash) history.replaceState(null, "", await firstSpace());
    const { space, view, params } = current();
    const draw = space ? views.get(view) : spaces;
    content = draw ? await draw({ space, params, signal }) : empty("There is no such page", "Choose a view above.");
  } catch (error) {
    content = failure(error);
  }
  if (signal.aborted) return;
  drawFrame(current().space, current().view);
  fill(main, content);
  main.ariaBusy = null;
  const start = main.querySelector("[data-start]");
  (start instanceof HTMLElement ? start : main).focus({ preventScroll: true });
  if (history.state === null) history.replaceState(Math.random(), "");
  entry = history.state;
  scrollTo(0, scrolled.get(entry) ?? 0);
  if (!scrolled.has(entry)) start?.scrollIntoView({ block: "center" });
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  const typing = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  if (event.key !== "/" || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const search = main.querySelector("input[type=search]");
  if (search instanceof HTMLInputElement) search.select();
  else if (current().space) go(href(current().space, "ask"));
  event.preventDefault();
});
// A file that misses the drop zone must not replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
part("skip").addEventListener("click", () => main.focus());
show();
