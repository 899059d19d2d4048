// A run's path on the surface, drawn so that its steps can be told apart.

import { dots, stroke, through } from "./strokes.js";

/** @import { Plot } from "./plot.js" */

/** In pixels. Steps that lie closer together get no dots. */
const DOT_GAP = 9;
const MOST_DOTS = 300;
/** A path would fill in solid once it is this many times as long as the plot is wide, */
const TANGLED = 10;
/** or once this many steps have gone back over the one before, to within a stroke's width in pixels. */
const MOST_RETRACED = 12;
const STROKE_WIDTH = 4;
const MOST_SPECKS = 2000;
const LATEST_STEPS = 4;

/**
 * Through pixels, of which the last may lie between two steps.
 * @type {(plot: Plot, xs: Float64Array, ys: Float64Array, steps: number, className: string) => SVGElement[]}
 */
export function trail(plot, xs, ys, steps, className) {
  const { d, length } = through(plot, xs, ys);
  /** @type {(step: number, back: number) => number} */
  const gap = (step, back) => Math.hypot(xs[step] - xs[step - back], ys[step] - ys[step - back]);
  const apart = [];
  for (let step = 1; step <= steps && apart.length < MOST_DOTS; step++) if (gap(step, 1) > DOT_GAP) apart.push(step);
  /** @param {number} step */
  const placeOf = (step) => [xs[step], ys[step]];
  const retraced = apart.filter((step) => gap(step, 2) < STROKE_WIDTH).length;
  if (length <= TANGLED * plot.width && retraced <= MOST_RETRACED) {
    return [stroke(d, className), dots(plot, apart.map(placeOf), className)];
  }

  // It becomes a pale wash, with a speck for each step and the latest in full. An odd stride takes both sides of it.
  const stride = 2 * Math.floor(steps / MOST_SPECKS / 2) + 1;
  const specks = Array.from({ length: Math.floor(steps / stride) + 1 }, (_, speck) => placeOf(speck * stride));
  const latest = through(plot, xs.slice(-LATEST_STEPS - 1), ys.slice(-LATEST_STEPS - 1)).d;
  return [
    stroke(d, `${className} wash`),
    dots(plot, specks, `${className} specks`),
    stroke(latest, `${className} thin`),
  ];
}
