// What a model or one of its units gives at each place of the points' plot, as shaded regions.

import { ringsAt } from "./contours.js";
import { inColour, shape } from "./elements.js";
import { placesAcross } from "./fit_frame.js";
import { leadOf } from "./pass.js";
import { padded, rangeOf } from "./ranges.js";
import { knownData } from "./settings.js";
import { closed } from "./strokes.js";

/** @import { DataProblem } from "./data_problem.js" */
/** @import { Range } from "./settings.js" */

const REGION_SIDE = 56;
/** A class's region is a shade darker from each of these chances on. */
export const SURE_FROM = [0.65, 0.8, 0.95];
const CLASS_OPACITY = 0.1;
/** Values have this many shades on each side of a blank one in the middle of their range. */
export const VALUE_SHADES = 4;
const VALUE_OPACITY = 0.25;

/** The grid reaches beyond the plot, so that no ring closes in view. */
export function regionPlaces() {
  return placesAcross(REGION_SIDE, 0.03);
}

/**
 * The outline of where the heights are above a level.
 * @type {(heights: Float64Array, level: number) => string}
 */
function above(heights, level) {
  const depths = new Float64Array(heights.length);
  for (let place = 0; place < depths.length; place++) depths[place] = -heights[place];
  return ringsAt(regionPlaces(), depths, -level).map(closed).join("");
}

/**
 * For each class, the outline of where it is the likeliest.
 * @type {(problem: DataProblem, theta: number[]) => string[]}
 */
export function classOutlines(problem, theta) {
  const logits = problem.valuesAt(theta, regionPlaces().columns)[problem.model.layers.length];
  return knownData().classes.map((_, label) => {
    const leads = new Float64Array(logits.columns).map((_, place) => leadOf(logits, place, label));
    return above(leads, 0);
  });
}

/** @type {(problem: DataProblem, theta: number[], outlines: string[]) => SVGElement[]} */
export function classRegions(problem, theta, outlines) {
  const { rows, columns, values } = problem.predictionsAt(theta, regionPlaces().columns);
  /** Between two places, the log of the odds is nearly straight, where the chance itself may jump. */
  const logOdds = (/** @type {number} */ chance) => Math.log((chance + Number.EPSILON) / (1 - chance + Number.EPSILON));
  return outlines.flatMap((outline, label) => {
    const chances = rows > 1 ? values.subarray(label * columns, (label + 1) * columns) : values;
    const heights = chances.map((chance) => logOdds(rows === 1 && label === 0 ? 1 - chance : chance));
    const surer = SURE_FROM.map((chance) => above(heights, logOdds(chance)));
    return [outline, ...surer].map((d) =>
      inColour(shape("path", { d, class: "region", "fill-opacity": CLASS_OPACITY }), label),
    );
  });
}

/**
 * From -`VALUE_SHADES` at the bottom of the range to as many at its top.
 * @type {(value: number, range: Range) => number}
 */
export function shadeOf(value, [low, high]) {
  const shade = Math.floor(((value - low) / (high - low)) * (2 * VALUE_SHADES + 1)) - VALUE_SHADES;
  return Math.max(-VALUE_SHADES, Math.min(shade, VALUE_SHADES));
}

/**
 * The colour that `valueRegions` comes to, by laying that many regions on each other.
 * @param {number} shade
 */
export function colourOfShade(shade) {
  const share = 1 - (1 - VALUE_OPACITY) ** Math.abs(shade);
  return `color-mix(in srgb, var(--class-${Number(shade > 0)}) ${100 * share}%, var(--background))`;
}

/** @type {(values: Float64Array, range: Range) => SVGElement[]} */
export function valueRegions(values, [low, high]) {
  const [middle, band] = [(low + high) / 2, (high - low) / (2 * VALUE_SHADES + 1)];
  return [-1, 1].flatMap((sign, label) => {
    const heights = values.map((value) => sign * (value - middle));
    const outlines = Array.from({ length: VALUE_SHADES }, (_, shade) => above(heights, (shade + 0.5) * band));
    return outlines.map((d) => inColour(shape("path", { d, class: "region", "fill-opacity": VALUE_OPACITY }), label));
  });
}

/**
 * A range round 0 that holds a unit's values. It is never under 1, so that a unit that hardly varies looks pale.
 * @type {(values: Float64Array) => Range}
 */
export function rangeOfUnit(values) {
  let size = 1;
  for (let place = 0; place < values.length; place++) size = Math.max(size, Math.abs(values[place]));
  return [-size, size];
}

/**
 * The range of a y that has no axis.
 * @type {(problem: DataProblem) => Range | null}
 */
export function shadedRangeOf({ points }) {
  const { classes, xNames } = knownData();
  if (classes.length || xNames.length === 1) return null;
  return padded(rangeOf([...points.values()].map(([, , y]) => y)), 0);
}
