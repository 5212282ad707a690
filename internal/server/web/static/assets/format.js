// Words for numbers and times.

const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const monthNames = new Intl.DateTimeFormat("en-GB", { month: "short", year: "numeric", timeZone: "UTC" });

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/**
 * @param {number} n
 * @param {string} noun whose plural ends in s
 */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Gives the day as it was where it was said, whatever the browser's zone.
 * @param {string} time a day or an RFC 3339 time
 */
export function day(time) {
  const date = new Date(time.slice(0, 10));
  return Number.isNaN(date.getTime()) ? time : days.format(date);
}

/** @param {string} time in RFC 3339 */
export const moment = (time) => `${day(time)}, ${time.slice(11, 16)}`;

/** @param {Interval | null | undefined} interval */
export function span(interval) {
  const { from, to } = interval ?? {};
  if (from && to) return from === to ? day(from) : days.formatRange(new Date(from), new Date(to));
  if (from) return `from ${day(from)}`;
  return to ? `until ${day(to)}` : "";
}

/** @param {Interval} interval */
export const months = ({ from, to }) => (from && to ? monthNames.formatRange(new Date(from), new Date(to)) : "");

/** Orders names as a person would: 2 before 10. */
export const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @param {Cost} cost */
export const spending = (cost) => `${count(cost.llm_calls, "model call")}, ${count(cost.input_tokens + cost.output_tokens, "token")}`;

/**
 * @param {string} text
 * @param {number} length
 */
export const clip = (text, length) => (text.length > length ? `${text.slice(0, length).trimEnd()}…` : text);
