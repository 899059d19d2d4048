// A slider over a list of values, so that every stop is a round number and an arrow key goes to the next.

import { findInput } from "./elements.js";
import { change, state } from "./state.js";

export class Ladder {
  /** @type {number[]} */
  #offered = [];
  /** @type {number[]} */
  #rungs = [];

  /**
   * @param {string} selector
   * @param {(value: number) => void} onMove
   */
  constructor(selector, onMove) {
    this.input = findInput(selector);
    this.input.addEventListener("input", () => onMove(this.#rungs[this.input.valueAsNumber]));
    // A slider jumps to a finger at once, even if that finger then turns out to be scrolling.
    let setupBefore = state.setup;
    this.input.addEventListener("pointerdown", () => {
      setupBefore = state.setup;
    });
    this.input.addEventListener("pointercancel", () => change({ setup: setupBefore }));
  }

  /**
   * A value that is not offered gets a rung of its own, which stays when the slider moves on.
   * @type {(offered: number[], value: number, text: string) => void}
   */
  show(offered, value, text) {
    if (String(offered) !== String(this.#offered) || !this.#rungs.includes(value)) {
      this.#offered = offered;
      this.#rungs = [...new Set([...offered, value])].sort((first, second) => first - second);
      this.input.max = String(this.#rungs.length - 1);
    }
    // Even the same value would have the browser lay the slider out again.
    const rung = String(this.#rungs.indexOf(value));
    if (this.input.value !== rung) this.input.value = rung;
    if (this.input.getAttribute("aria-valuetext") !== text) this.input.setAttribute("aria-valuetext", text);
  }

  /**
   * How far along the slider any value lies, from 0 to 1.
   * @param {number} value
   */
  shareOf(value) {
    const above = this.#rungs.findIndex((rung) => rung > value);
    if (above <= 0) return above === 0 ? 0 : 1;
    const [low, high] = this.#rungs.slice(above - 1);
    return (above - 1 + (value - low) / (high - low)) / (this.#rungs.length - 1);
  }
}
