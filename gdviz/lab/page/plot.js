// A plot's frame: its axes, and the way between its values and its pixels.

import { changeDetector, find, shape } from "./elements.js";
import { clamp, short, tickLabels, withPower } from "./numbers.js";
import { change } from "./state.js";

/** @import { Range } from "./settings.js" */
/** @typedef {{value: number, text: string}} Tick */

/** In sizes of type. */
const TICK_GAP = { across: 5, up: 2.1 };
const DIGIT_WIDTH = 0.58;
const RIGHT_MARGIN = 1.1;
/** In pixels. A pointer has little room beyond a plot, so its way there counts double by this far, and more after. */
const DOUBLES_AT = 10;

export class Plot {
  #hasNewAxes = changeDetector();
  #longestTick = 0;

  /** @param {string} selector */
  constructor(selector) {
    const layer = (/** @type {string} */ name) => shape("svg", { class: name, "aria-hidden": "true" });
    this.figure = find(selector);
    this.area = find(".area", this.figure);
    this.axes = layer("axes");
    /** What a slider leaves as it is has a layer of its own, which is not painted again. */
    this.still = layer("still");
    this.moving = layer("moving");
    this.area.prepend(this.axes, this.still, this.moving);
    this.width = 0;
    this.height = 0;
    this.em = 16;
    /** @type {Range} */
    this.across = [0, 1];
    /** @type {Range} */
    this.up = [0, 1];
    this.isLog = false;
    new ResizeObserver(() => {
      this.measure();
      change({});
    }).observe(this.area);
  }

  measure() {
    this.width = this.area.clientWidth;
    this.height = this.area.clientHeight;
    this.em = Number.parseFloat(getComputedStyle(this.area).fontSize);
  }

  /** Changes whenever a value's place does. */
  get layout() {
    return [this.width, this.height, this.across, this.up, this.isLog].join();
  }

  /** @param {number} value */
  x(value) {
    return ((value - this.across[0]) / (this.across[1] - this.across[0])) * this.width;
  }

  /** @param {number} value */
  y(value) {
    const [low, high] = this.up;
    if (!this.isLog) return ((high - value) / (high - low)) * this.height;
    const below = Math.log(high) - Math.log(Math.max(value, Number.MIN_VALUE));
    return (below / Math.log(high / low)) * this.height;
  }

  /**
   * The values at a place, which is kept within the plot. For linear axes.
   * @param {number[]} place
   */
  valuesAt([x, y]) {
    const [across, up] = this.perPixel;
    return [this.across[0] + clamp(x, 0, this.width) * across, this.up[1] - clamp(y, 0, this.height) * up];
  }

  /**
   * For one drag. Returns a function that widens the axes to hold a place beyond them, and says where it then lies.
   * A place within the axes as they were brings those back.
   * @param {boolean} widensUp
   */
  stretcher(widensUp) {
    const { across, up, width, height, em } = this;
    /** @type {(at: number, side: number) => number[]} As shares of the side: the room before it, and after it. */
    const roomFor = (at, side) => [-at, at - side].map((way) => (way > 0 ? (way + way ** 2 / DOUBLES_AT) / side : 0));
    /** @type {(range: Range, room: number[]) => Range} */
    const widened = ([low, high], [below, above]) => [low - below * (high - low), high + above * (high - low)];
    return (/** @type {number[]} */ [x, y]) => {
      this.across = widened(across, roomFor(x, width));
      if (widensUp) this.up = widened(up, roomFor(height - y, height));
      return [clamp(x, em / 2, width - em / 2), clamp(y, em / 2, height - em / 2)];
    };
  }

  get perPixel() {
    return [(this.across[1] - this.across[0]) / this.width, (this.up[1] - this.up[0]) / this.height];
  }

  /** @type {(place: number[], margin?: number) => boolean} */
  holds([x, y], margin = 0) {
    return x >= margin && x <= this.width - margin && y >= margin && y <= this.height - margin;
  }

  /** @param {{xTicks?: Tick[], yTicks?: Tick[], wholeSteps?: boolean}} options */
  drawAxes({ xTicks, yTicks, wholeSteps = false } = {}) {
    if (!this.#hasNewAxes(this.layout, JSON.stringify([xTicks, yTicks]))) return;
    const rows = this.height / (TICK_GAP.up * this.em);
    const upTicks = yTicks ?? (this.isLog ? logTicks(this.up, rows) : linearTicks(this.up, rows, 0));
    const lines = [];
    const texts = [];
    for (const { value, text } of xTicks ?? this.#ticksAcross(wholeSteps ? 1 : 0)) {
      lines.push(`M${this.x(value)} 0V${this.height}`);
      const overhang = (this.x(value) - this.width) / this.em + (text.length * DIGIT_WIDTH) / 2;
      if (overhang > RIGHT_MARGIN) continue;
      texts.push(shape("text", { x: this.x(value), y: this.height, dy: "1.15em", "text-anchor": "middle" }, text));
    }
    for (const { value, text } of upTicks) {
      lines.push(`M0 ${this.y(value)}H${this.width}`);
      texts.push(shape("text", { y: this.y(value), dx: "-0.4em", dy: "0.35em", "text-anchor": "end" }, text));
    }
    this.axes.replaceChildren(shape("path", { class: "grid", d: lines.join("") }), ...texts);
    // The margin only ever grows, or it would twitch while a slider moves.
    this.#longestTick = Math.max(this.#longestTick, ...upTicks.map(({ text }) => text.length));
    this.figure.style.setProperty("--ticks", `${this.#longestTick * DIGIT_WIDTH}em`);
  }

  /**
   * As many as have room for their labels.
   * @param {number} leastGap
   */
  #ticksAcross(leastGap) {
    const many = linearTicks(this.across, this.width / (TICK_GAP.across * this.em), leastGap);
    const needed = Math.max(...many.map(({ text }) => text.length)) * DIGIT_WIDTH + 1;
    if (many.length < 2 || this.x(many[1].value) - this.x(many[0].value) >= needed * this.em) return many;
    return many.filter((_, place) => place % 2 === 0);
  }
}

/** @type {(range: Range, wanted: number, leastGap: number) => Tick[]} */
function linearTicks([low, high], wanted, leastGap) {
  const rough = (high - low) / clamp(wanted, 3, 8);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const gap = Math.max(unit * ([1, 2, 5].find((factor) => factor * unit >= 0.7 * rough) ?? 10), leastGap);
  const first = Math.ceil(low / gap);
  const length = clamp(Math.floor(high / gap) - first + 1, 0, 20);
  const values = Array.from({ length }, (_, place) => (first + place) * gap);
  const texts = tickLabels(values, gap);
  return values.map((value, place) => ({ value, text: texts[place] }));
}

/** @type {(range: Range, wanted: number) => Tick[]} */
function logTicks([low, high], wanted) {
  const [first, last] = [Math.ceil(Math.log10(low)), Math.floor(Math.log10(high))];
  const stride = Math.ceil((last - first + 1) / Math.max(wanted * 1.4, 2));
  const powers = [];
  for (let power = last; power >= first; power -= stride) powers.push(power);
  const values = powers.map((power) => Number(`1e${power}`));
  if (powers.length < 2) values.push(3 * 10 ** (first - 1), 3 * 10 ** first);
  const within = values.filter((value) => value >= low && value <= high);
  if (first >= -4 && last < 7) return within.map((value) => ({ value, text: short(value) }));
  return within.map((value) => ({ value, text: withPower(value) }));
}
