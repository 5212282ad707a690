// Draws the rounds of a recall as they arrive.

import { cueLink, kindBadge, score, stateBadges } from "./content.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { Hops } from "./hops.js";
import { groups } from "./lists.js";
import { href } from "./route.js";
import { columns, limb, tree } from "./tree.js";

/** @type {Map<string, string>} */
const origins = new Map([
  ["question", "in the question"], ["model", "from the model"], ["alias", "another name"],
]);

/** @type {Map<string, string>} */
const ways = new Map([
  ["terms", "same words"], ["vector", "similar meaning"], ["time", "same time"],
  ["speaker", "same speaker"], ["neighbour", "nearby message"], ["link", "linked note"],
  ["tag", "matching tag"], ["standing", "standing fact"],
]);

export class Trace {
  /** @type {Map<string, {number: number, reading: Reading, node: HTMLElement}>} what has been read, by id */
  #read = new Map();
  /** @type {Map<string, RoundCue>} */
  #cues = new Map();
  /** @type {RoundTag[]} a path is scored once, and may be followed rounds later */
  #paths = [];
  #space;
  #hops;
  element = h("div", "trace", columns());

  /** @param {Visit} visit */
  constructor({ space, signal }) {
    this.#space = space;
    this.#hops = new Hops(this.element, signal);
  }

  /** @param {Round} round */
  add(round) {
    for (const cue of round.cues) this.#cues.set(cue.name, cue);
    this.#paths.push(...round.tags, ...round.pruned);
    for (const reading of round.read) {
      const number = this.#read.size + 1;
      if (!this.#read.has(reading.id)) this.#read.set(reading.id, { number, reading, node: this.#content(reading, number) });
    }
    const direct = round.read.filter((reading) => !reading.cue && !reading.tag);
    const fromOutline = round.read.filter((reading) => !reading.cue && reading.tag);
    const followed = [...round.read.filter((reading) => reading.cue), ...round.tags.filter(isPath)];
    const walked = new Set([...followed, ...round.pruned.filter(isPath)].map((step) => step.cue ?? ""));
    /** @param {{score: number}[]} steps */
    const bestOf = (steps) => Math.max(0, ...steps.map((step) => step.score));
    const limbs = [...walked].map((name) => ({ best: bestOf(followed.filter((step) => step.cue === name)), element: this.#cue(name, round) }));
    if (fromOutline.length) limbs.push({ best: 1, element: this.#opened(fromOutline) });
    if (direct.length) limbs.push({ best: bestOf(direct), element: this.#direct(direct) });
    const idle = round.cues.filter((cue) => !walked.has(cue.name));
    const tokens = round.input_tokens + round.output_tokens;
    this.element.append(h("section", "round",
      h("header", "",
        h("h3", "", `Round ${round.number}`),
        h("span", "muted", `${round.read.length ? count(round.read.length, "content") : "nothing new"} read · ${tokens ? count(tokens, "token") : "no tokens"}`)),
      tree(limbs.sort((a, b) => b.best - a.best).map(({ element }) => element)),
      idle.length > 0 && h("p", "meta idle", "Cues that opened no path:", idle.map((cue) => cueLink(this.#space, cue.name, "chip quiet"))),
      round.navigator === "model" && h("div", "thought",
        h("p", { dir: "auto" }, h("b", "", "The model: "), round.finding || "gave no finding."),
        scoredTags(round),
        round.moves && h("p", "meta", "It asked for", round.moves.map((move) => h("code", "", move))))));
  }

  /**
   * Marks what the answer rests on.
   * @param {string[]} ids
   */
  cite(ids) {
    for (const id of ids) {
      const node = this.#read.get(id)?.node;
      node?.classList.add("cited");
      node?.querySelector(".badge")?.after(h("span", "badge cited", "cited"));
    }
  }

  /**
   * Returns the number under which a content was drawn.
   * @param {string | undefined} id
   */
  mark(id) {
    const read = this.#read.get(id ?? "");
    return read && h("span", "mark", read.number);
  }

  /**
   * @param {string} name
   * @param {Round} round
   */
  #cue(name, round) {
    const read = round.read.filter((reading) => reading.cue === name);
    const opened = groups(read, (reading) => reading.tag ?? "");
    const paths = [...round.tags, ...round.pruned].filter((path) => isPath(path) && path.cue === name);
    const others = paths.filter((path) => !opened.some(([tag]) => tag === path.tag));
    const limbs = opened.map(([tag, readings]) =>
      limb(tagNode(tag, this.#paths.findLast((path) => path.cue === name && path.tag === tag)), this.#leaves(readings)));
    const dead = !read.length && others.every((path) => round.pruned.includes(path));
    const onward = others.filter((path) => path.reaches && !round.pruned.includes(path));
    limbs.push(...onward.map((path) => limb(tagNode(path.tag, path), [limb(this.#again(path.reaches ?? []))])));
    const rest = others.filter((path) => !onward.includes(path));
    if (rest.length) limbs.push(limb(rest.map((path) => tagNode(path.tag, path, round.pruned.includes(path))), [], "rest"));

    const from = this.#cues.get(name)?.from ?? "";
    const source = this.#read.get(from);
    const node = h("div", source ? "node cue hop" : "node cue",
      cueLink(this.#space, name, "name"),
      h("small", "", source ? ["hop from ", this.mark(from)] : origins.get(from)));
    if (source && !dead) this.#hops.add(source.node, node);
    return limb(node, limbs, dead ? "pruned" : "");
  }

  /** @param {string[]} ids of the contents that a path leads on to, which are drawn where they were read */
  #again(ids) {
    const read = ids.flatMap((id) => this.#read.get(id) ?? []).sort((a, b) => a.number - b.number);
    const only = read.length === 1 && read[0].reading;
    return h("div", "node leaf again",
      h("span", "meta", read.map(({ number }) => h("span", "mark", number)), "already read", only && stateBadges(only)),
      only && h("span", { class: "text", dir: "auto" }, only.text));
  }

  /** @param {Reading[]} readings from the whole tags that the model opened in the round before */
  #opened(readings) {
    return limb(h("div", "node plain", "Outline", h("small", "", "opened by the model")),
      groups(readings, (reading) => reading.tag ?? "").map(([tag, found]) =>
        limb(tagNode(tag, this.#paths.findLast((path) => path.opened && path.tag === tag)), this.#leaves(found))));
  }

  /** @param {Reading[]} readings that no path led to */
  #direct(readings) {
    return limb(h("div", "node plain", "No cue", h("small", "", "found directly")),
      groups(readings, (reading) => reading.via).map(([via, found]) => limb(h("div", "node plain", ways.get(via) ?? via), this.#leaves(found))));
  }

  /** @param {Reading[]} readings */
  #leaves(readings) {
    return readings.map((reading) => limb(this.#read.get(reading.id)?.node));
  }

  /**
   * @param {Reading} reading
   * @param {number} number
   */
  #content(reading, number) {
    const from = !reading.cue && this.mark(reading.from);
    return h("a", { class: reading.outdated ? "node leaf outdated" : "node leaf", href: href(this.#space, "note", { id: reading.id }) },
      h("span", "meta", h("span", "mark", number), kindBadge(reading.kind), stateBadges(reading),
        h("span", "grow", from && ["by way of ", from]), score(reading.score)),
      h("span", { class: "text", dir: "auto" }, reading.text));
  }
}

/**
 * Tells a path that was walked from a line of the outline that the model scored.
 * @param {RoundTag} tag
 */
const isPath = (tag) => Boolean(tag.cue) && !tag.opened;

/**
 * Draws the lines of the outline that the model scored, by what became of them.
 * @param {Round} round
 */
function scoredTags({ tags, pruned }) {
  const verdicts = {
    Opened: tags.filter((tag) => tag.opened),
    Scored: tags.filter((tag) => !isPath(tag) && !tag.opened),
    Pruned: pruned.filter((tag) => !isPath(tag)),
  };
  return Object.entries(verdicts).map(([verdict, scored]) => scored.length > 0 && h("div", `meta scored ${verdict.toLowerCase()}`,
    h("span", "", verdict),
    scored.map((tag) => tagNode([tag.cue, tag.tag, tag.days].filter(Boolean).join(" › "), tag, verdict === "Pruned"))));
}

/**
 * @param {string} name
 * @param {RoundTag} [path] unless it was not among the best scored
 * @param {boolean} [pruned]
 */
function tagNode(name, path, pruned) {
  return h("div", { class: pruned ? "node tag pruned" : "node tag", title: path && count(path.contents, "content") },
    h("span", { class: "name", dir: "auto" }, name || "any tag"),
    pruned && h("span", "unseen", " pruned "),
    path && score(path.score));
}
