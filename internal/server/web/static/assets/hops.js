// Draws a line from each content back to the cues that were found in it.

import { fill, svg } from "./dom.js";

export class Hops {
  /** @type {[from: HTMLElement, to: HTMLElement][]} */
  #pairs = [];
  #layer = svg("svg", { class: "hops", "aria-hidden": "true" });

  /**
   * @param {HTMLElement} trace
   * @param {AbortSignal} signal
   */
  constructor(trace, signal) {
    trace.append(this.#layer);
    const observer = new ResizeObserver(() => this.#draw());
    observer.observe(trace);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  /**
   * @param {HTMLElement} content
   * @param {HTMLElement} cue
   */
  add(content, cue) {
    this.#pairs.push([content, cue]);
  }

  // A line runs down the right margin, back along the top of the cue's round
  // and down the left margin, so that it crosses no node.
  #draw() {
    const frame = this.#layer.getBoundingClientRect();
    const [left, right] = [6, frame.width - 8];
    fill(this.#layer, this.#pairs.map(([content, cue]) => {
      const from = content.getBoundingClientRect();
      const to = cue.getBoundingClientRect();
      const [x1, y1] = [from.right - frame.x, from.y - frame.y + 18];
      const [x2, y2] = [to.x - frame.x, to.y - frame.y + 18];
      const across = (cue.closest(".round") ?? cue).getBoundingClientRect().y - frame.y;
      return [
        svg("path", { d: `M${x1} ${y1}H${right}V${across}H${left}V${y2}H${x2 - 4}` }),
        svg("circle", { cx: x1, cy: y1, r: 3 }),
        svg("polygon", { points: `${x2},${y2} ${x2 - 7},${y2 - 4} ${x2 - 7},${y2 + 4}` }),
      ];
    }));
  }
}
