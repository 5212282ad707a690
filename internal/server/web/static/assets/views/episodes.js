// An agent's runs, and how each one moved.

import * as api from "../api.js";
import { h, svg } from "../dom.js";
import { forgetButton } from "../forget.js";
import { byName, clip, count, day } from "../format.js";
import { paged } from "../lists.js";
import { prose } from "../prose.js";
import { go, href } from "../route.js";
import { back, button, empty, heading, importLink, stats, unfilled } from "../ui.js";

/** @param {Visit} visit */
export async function episodes(visit) {
  const { space, params, signal } = visit;
  const chosen = params.get("id");
  if (chosen) return episode(visit, chosen);
  return [
    heading("Episodes", "Runs of a task, step by step, with the reward that each earned."),
    await paged(
      (cursor) => api.episodes(space, { cursor }, signal),
      (items) => h("div", "card list", items.toSorted(latestFirst).map((run) =>
        h("a", { class: "content", href: href(space, "episodes", { id: run.id }) },
          h("span", { class: "prose", dir: "auto" }, clip(run.task, 200)),
          h("span", "meta",
            h("span", run.reward && run.reward > 0 ? "badge cited" : "badge", run.reward === null ? "no reward" : `reward ${run.reward}`),
            [count(run.step_count, "step"), run.time && day(run.time), run.id].filter(Boolean).join(" · "))))),
      unfilled("There are no episodes", space, importLink(space, "Import a file of episodes", { kind: "episodes" }), ", or have an agent record its runs."),
    ),
  ];
}

/** @type {(a: Episode, b: Episode) => number} */
const latestFirst = (a, b) => (Date.parse(b.time ?? "") || 0) - (Date.parse(a.time ?? "") || 0) || byName(a.id, b.id);

/**
 * @param {Visit} visit
 * @param {string} id
 */
async function episode({ space, signal }, id) {
  const [run, moves] = await Promise.all([api.trajectory(space, id, {}, signal), api.dynamics(space, id, signal)]);
  const all = href(space, "episodes");
  const steps = await paged(
    async (from) => {
      const page = from ? await api.trajectory(space, id, { from }, signal) : run;
      return { items: page.steps, next_cursor: page.next_from ? String(page.next_from) : undefined };
    },
    (items) => phases(items, moves),
    empty("This episode has no steps yet"),
  );
  return [
    back(all, "Episodes"),
    heading(clip(run.task, 120), id,
      forgetButton("Forget episode", space, { episode: id }, { title: "Forget this episode?", quote: clip(run.task, 240), next: () => all })),
    h("div", "card stack subject",
      run.task.length > 120 && prose(run.task),
      moves.provisional && h("p", "notice", "These figures and phases are provisional. They go by words until the steps have been embedded, and will then change. ",
        button("Look again", () => go(), "link")),
      stats({
        Reward: run.reward ?? "none",
        Steps: run.step_count,
        "Mean velocity": moves.mean_velocity.toFixed(2),
        Noise: moves.noise.toFixed(3),
        "Change points": moves.change_points.length,
      }),
      moves.velocity.length > 0 && chart(moves)),
    steps,
  ];
}

/**
 * @param {Step[]} steps
 * @param {Dynamics} moves
 */
function phases(steps, { change_points: changes, provisional }) {
  const starts = [0, ...changes.filter((at) => at < steps.length)];
  return starts.map((start, phase) =>
    h("section", "aside", h("h2", "", `Phase ${phase + 1} `, provisional && h("span", "badge stale", "provisional")), h("div", "card list", steps.slice(start, starts[phase + 1]).map((step, i) =>
      h("article", "step", h("span", "mark", start + i), h("dl", "",
        Object.entries({ State: step.state, Action: step.action, Result: step.observation }).map(([name, text]) =>
          text && [h("dt", "", name), h("dd", name.toLowerCase(), prose(text, 240))])))))));
}

/**
 * Draws a bar for the distance between each step and the next, and a line at each change point.
 * @param {Dynamics} moves
 */
function chart({ velocity, change_points: changes, basis }) {
  const top = velocity.reduce((a, b) => Math.max(a, b), 0.01);
  /** @param {number} step */
  const x = (step) => `${(100 * step) / velocity.length}%`;
  // A label takes this share of the narrowest chart, so one that is nearer to the last is left out.
  const labelWidth = 0.028 * String(velocity.length).length + 0.02;
  let labelled = -Infinity;
  const label = `Velocity from step to step. ${changes.length ? `New phases begin at steps ${changes.join(", ")}.` : "There is one phase."}`;
  return h("figure", "",
    svg("svg", { class: "chart", role: "img", "aria-label": label },
      velocity.map((v, i) =>
        svg("rect", { class: changes.includes(i + 1) ? "change" : null, x: x(i + 0.1), width: x(0.8), y: 130 - (110 * v) / top, height: (110 * v) / top, rx: 2 },
          svg("title", "", `Step ${i} to ${i + 1}: ${v.toFixed(2)}`))),
      changes.map((at) => [
        svg("line", { x1: x(at), x2: x(at), y1: 16, y2: 134 }),
        at - labelled >= labelWidth * velocity.length && svg("text", { class: "change", x: x(at), y: 12, "text-anchor": "middle" }, (labelled = at)),
      ]),
      svg("text", { x: 0, y: 148 }, "step 0"),
      svg("text", { x: "100%", y: 148, "text-anchor": "end" }, `step ${velocity.length}`)),
    h("figcaption", "meta", `Velocity: how far each step is from the one before, by ${basis}; the most is ${top.toFixed(2)}. A dashed line is a change point, where a new phase begins.`));
}
