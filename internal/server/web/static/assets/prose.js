// Stored text, folded if it is long.

import { fill, h } from "./dom.js";
import { clip } from "./format.js";
import { opened } from "./place.js";
import { button } from "./ui.js";

// Intl.Segmenter would not end a sentence before a small letter, which is how many people type.
const sentences = /\S.*?(?:[.!?]["”’)]?(?=\s)|[。！？]|$)/gm;
const words = new Intl.Segmenter("en", { granularity: "word" });
const filler = new Set("a an and are at did do does for how i in is it me my of on that the to user was what when where which who with".split(" "));

/** @param {string} text whose words are cut short, so that their forms mostly agree */
function stems(text) {
  const found = [...words.segment(text.toLowerCase())].filter((word) => word.isWordLike && !filler.has(word.segment));
  return new Set(found.map((word) => word.segment.replace(/s$/, "").slice(0, 5)));
}

/**
 * Finds the sentence that shares most with some words. One that many sentences hold counts for less.
 * @param {string} text
 * @param {string} sought
 */
export function matchingSentence(text, sought) {
  const all = [...text.matchAll(sentences)].map(({ 0: found, index }) => ({ index, text: found, stems: stems(found), score: 0 }));
  for (const stem of stems(sought)) {
    const holders = all.filter((sentence) => sentence.stems.has(stem));
    for (const sentence of holders) sentence.score += 1 / holders.length;
  }
  return all.filter((sentence) => sentence.score > 0).sort((a, b) => b.score - a.score).at(0);
}

/**
 * Shows text, folded to about a length. In a long one, the sentence that matches
 * some words is marked and stays in view.
 * @param {string} text
 * @param {number} [length]
 * @param {string} [sought]
 */
export function prose(text, length = 600, sought = "") {
  const match = sought && text.length > 300 ? matchingSentence(text, sought) : undefined;
  const [start, end] = match ? [match.index, match.index + match.text.length] : [0, 0];
  const whole = [text.slice(0, start), match && h("mark", "", match.text), text.slice(end)];
  const element = h("p", { class: "prose", dir: "auto", tabindex: -1 });
  const [kept, name] = [opened(), `text ${text.length} ${text.slice(0, 20)}`];
  if (text.length <= length * 1.2 || kept.has(name)) return fill(element, whole);
  const unfold = () => {
    kept.set(name, 1);
    fill(element, whole).focus({ preventScroll: true });
  };
  const from = end <= length ? 0 : start;
  const part = match ? [from ? "… " : text.slice(0, start), h("mark", "", clip(match.text, 2 * length)), clip(text.slice(end), Math.max(0, from + length - end))] : clip(text, length);
  return fill(element, part, " ", button("Show all", unfold, "link"));
}
