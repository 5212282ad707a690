// The frame of the page, and the choice of a view by its address.

import * as api from "./api.js";
import { fill, h, part } from "./dom.js";
import { hasKey, keepKey, Refusal } from "./http.js";
import { enterPlace, leavePlace } from "./place.js";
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
import { outline } from "./views/outline.js";
import { firstSpace, spaces } from "./views/spaces.js";
import { timeline } from "./views/timeline.js";
import { turn } from "./views/turn.js";

/** @type {Map<string, (visit: Visit) => Child | Promise<Child>>} */
const views = new Map(Object.entries({ outline, ask, turn, graph, timeline, conversations, facts, episodes, import: importing, note }));
const tabs = [...views.keys()].filter((name) => name !== "note");
const main = part("view");
let leave = new AbortController();

/** @param {string} name */
const title = (name) => (name === "turn" ? "Try a turn" : name[0].toUpperCase() + name.slice(1));

/**
 * @param {string} space
 * @param {string} view
 */
function drawFrame(space, view) {
  document.title = space ? `${title(view)} · ${space} · Recollect` : "Recollect";
  const dropKey = () => {
    keepKey("");
    go();
  };
  fill(part("top"), h("div", "bar",
    h("a", { class: "brand", href: "#/" }, h("img", { src: "assets/icon.svg", alt: "", width: 24, height: 24 }), "Recollect"),
    space && h("a", { class: "space", href: "#/", title: "Choose another space" }, h("span", "unseen", "Space: "), space),
    space && h("nav", { "aria-label": "Views" },
      tabs.map((name) => h("a", { href: href(space, name), "aria-current": name === view && "page" }, title(name)))),
    hasKey() && h("div", "row access", (space ? !api.mayWrite(space) : !api.server.write_spaces.length) && h("span", "badge", "read-only"), button("Sign out", dropKey, "link"))));
}

/** @param {unknown} error that kept a view from being drawn */
function failure(error) {
  const status = error instanceof Refusal && error.status;
  if (status === 401) return key();
  if (error instanceof Refusal && error.field === "space") return [problem(error), h("p", "after", h("a", { href: "#/" }, "Choose another space"))];
  if (status === 404) return empty("That is not in this space", "It may have been forgotten or, if it was a note, distilled again under another id.");
  return problem(error, () => go());
}

async function show() {
  leave.abort();
  if (!main.ariaBusy) leavePlace();
  leave = new AbortController();
  const { signal } = leave;
  const { scroll } = enterPlace();
  for (const dialog of document.querySelectorAll("dialog")) if (!dialog.ariaBusy) dialog.close();
  main.ariaBusy = "true";
  /** @type {Child} */
  let content;
  try {
    await api.connect();
    if (!location.hash) history.replaceState(history.state, "", await firstSpace());
    const { space, view, params } = current();
    const draw = space ? views.get(view) : spaces;
    const revision = space && await api.revision(space, signal);
    content = draw ? await draw({ space, params, signal, revision, again: scroll !== undefined }) : empty("There is no such page", "Choose a view above.");
  } catch (error) {
    content = signal.aborted ? null : failure(error);
  }
  if (signal.aborted) return;
  drawFrame(current().space, current().view);
  fill(main, content);
  main.ariaBusy = null;
  const start = main.querySelector("[data-start]");
  (start instanceof HTMLElement ? start : main).focus({ preventScroll: true });
  scrollTo(0, scroll ?? 0);
  if (scroll === undefined) (start?.querySelector("mark") ?? start)?.scrollIntoView({ block: "center" });
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
// A page that the browser has kept whole may hold what was forgotten since.
addEventListener("pageshow", (event) => event.persisted && show());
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
