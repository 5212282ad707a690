// Watches the background work on a space.

import * as api from "./api.js";
import { fill, h } from "./dom.js";
import { count, number, spending } from "./format.js";
import { button, problem, stats, toast } from "./ui.js";

const busyMillis = 1000;
const idleMillis = 5000;

/** @type {Record<string, string | undefined>} */
const jobNames = { window: "Distilling", reconcile: "Reconciling notes", index: "Embedding and linking", episodes: "Embedding episodes", erase: "Erasing" };

/** @param {Visit} visit */
export async function workPanel({ space, signal }) {
  const panel = h("div", { class: "card stack work", "aria-live": "polite" });
  let timer = 0;
  let peak = 0; // the most jobs seen pending since the queue was last empty
  let shown = "";
  const retry = () => api.retry(space).then(() => toast("Queued again."), (error) => toast(error.message)).then(refresh);
  const refresh = async () => {
    let wait = idleMillis;
    try {
      const status = await api.status(space, signal);
      peak = status.pending && Math.max(peak, status.pending);
      if (status.pending) wait = busyMillis;
      // Drawing only what is new keeps the focus, and spares a screen reader.
      if (shown !== JSON.stringify(status)) fill(panel, describe(status, peak, api.mayWrite(space) && retry));
      shown = JSON.stringify(status);
    } catch (error) {
      shown = "";
      fill(panel, problem(error));
    }
    clearTimeout(timer);
    if (!signal.aborted) timer = setTimeout(refresh, wait);
  };
  signal.addEventListener("abort", () => clearTimeout(timer));
  addEventListener("uploaded", refresh, { signal });
  await refresh();
  return [h("div", "title", h("h2", "", "Background work")), panel];
}

/**
 * @param {WorkStatus} status
 * @param {number} peak
 * @param {false | (() => unknown)} retry
 */
function describe(status, peak, retry) {
  const { pending, failed, awaiting_model: waiting } = status;
  const headline = pending ? `Working: ${count(pending, "job")} to go` : failed ? `${count(failed, "job")} failed` : "Up to date";
  return [
    h("div", "row", h("b", pending ? "grow working" : "grow", headline), failed > 0 && retry && button("Retry failed jobs", retry)),
    pending > 0 && h("progress", { max: peak, value: peak - pending, "aria-label": "Jobs done" }),
    (pending > 0 || failed > 0) && h("p", "muted", "The messages are stored, and can be recalled already."),
    status.failures?.map((failure) => h("p", failure.parked ? "notice bad" : "notice",
      h("span", "", h("b", "", `${jobNames[failure.kind] ?? failure.kind}, ${count(failure.jobs, "job")}: `), failure.cause, !failure.parked && " (will be tried again)"))),
    waiting > 0 && h("p", "muted",
      `Events and facts need a chat model, which ${count(waiting, "window")} of messages ${waiting === 1 ? "is" : "are"} waiting for (about ${spending(status.estimated)}). `,
      h("code", "", "RECOLLECT_LLM_MODEL"), " names one."),
    stats({
      Pending: number(pending),
      Failed: number(failed),
      "Model calls": number(status.spent.llm_calls),
      "Tokens spent": number(status.spent.input_tokens + status.spent.output_tokens),
    }),
  ];
}
