// Lines and dots as SVG paths.

import { shape } from "./elements.js";

/** @import { Plot } from "./plot.js" */

/** In pixels: what cannot be told from no move at all, and how far past the plot's edge a line is drawn. */
const UNSEEN = 0.35;
const BLEED = 10;

/** @type {(x: number, y: number) => string} */
function pair(x, y) {
  return `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;
}

/**
 * A line through pixels, with its length and its end in view. It is cut at the plot's edge, since a browser would
 * labour over every dash of a line that is a million pixels long.
 * @type {(plot: Plot, xs: ArrayLike<number>, ys: ArrayLike<number>) => {d: string, length: number, end: number[]}}
 */
export function through(plot, xs, ys) {
  let [d, length, isPenDown] = ["", 0, false];
  let [x, y] = [xs[0], ys[0]];
  let end = [x, y];
  for (let i = 1; i < xs.length; i++) {
    const [dx, dy] = [xs[i] - x, ys[i] - y];
    if (Math.abs(dx) < UNSEEN && Math.abs(dy) < UNSEEN && i < xs.length - 1) continue;
    const [across, up] = [sharesWithin(x, dx, plot.width), sharesWithin(y, dy, plot.height)];
    const [enters, leaves] = [Math.max(0, across[0], up[0]), Math.min(1, across[1], up[1])];
    if (enters <= leaves && Number.isFinite(dx + dy)) {
      if (!isPenDown || enters > 0) d += `M${pair(x + enters * dx, y + enters * dy)}`;
      end = [x + leaves * dx, y + leaves * dy];
      d += `L${pair(end[0], end[1])}`;
      length += (leaves - enters) * Math.hypot(dx, dy);
    }
    isPenDown = enters <= leaves && leaves === 1;
    [x, y] = [xs[i], ys[i]];
  }
  return { d, length, end };
}

/**
 * The shares of a move between which it is within one side of the plot.
 * @type {(from: number, move: number, side: number) => number[]}
 */
function sharesWithin(from, move, side) {
  const [first, second] = [(-BLEED - from) / move, (side + BLEED - from) / move];
  return first < second ? [first, second] : [second, first];
}

/**
 * Each dot is a stroke of no length, with round ends.
 * @type {(plot: Plot, places: number[][], className: string) => SVGElement}
 */
export function dots(plot, places, className) {
  const inView = places.filter((place) => plot.holds(place, -BLEED));
  return stroke(inView.map(([x, y]) => `M${pair(x, y)}h.01`).join(""), `dots ${className}`);
}

/** Corners round a middle, for the classes after the first. They tell the classes apart where colours cannot. */
// biome-ignore format: a table
const CORNERS = [
  [[0, -1.35], [1.25, 0.9], [-1.25, 0.9]],
  [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
  [[0, 1.35], [1.25, -0.9], [-1.25, -0.9]],
];

/**
 * Points in the shape of their class.
 * @type {(places: number[][], label: number, radius: number, className: string) => SVGElement}
 */
export function marks(places, label, radius, className) {
  const corners = CORNERS[(label % (CORNERS.length + 1)) - 1];
  const moves = corners?.map(([x, y], place) => {
    const [fromX, fromY] = corners[place - 1] ?? [0, 0];
    return pair(radius * (x - fromX), radius * (y - fromY));
  });
  const half = `a${radius} ${radius} 0 0 0`;
  const outline = moves ? `m${moves.join("l")}z` : `m${-radius} 0${half} ${2 * radius} 0${half} ${-2 * radius} 0`;
  return stroke(places.map(([x, y]) => `M${pair(x, y)}${outline}`).join(""), className);
}

/** @type {(d: string, className: string) => SVGElement} */
export function stroke(d, className) {
  return shape("path", { d, class: className });
}

/** @param {number[][]} ring */
export function closed(ring) {
  return `M${ring.map(([x, y]) => pair(x, y)).join("L")}Z`;
}

/**
 * Where a run is now.
 * @type {(plot: Plot, place: number[]) => SVGElement[]}
 */
export function marker(plot, place) {
  return [dots(plot, [place], "marker-rim"), dots(plot, [place], "marker")];
}
