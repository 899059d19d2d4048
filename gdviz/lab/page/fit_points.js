// The points, and the key to them and to the shades.

import { element, inColour, shape } from "./elements.js";
import { fit, hasRegions, placeInFit } from "./fit_frame.js";
import { percent, short } from "./numbers.js";
import { SEPARATOR } from "./readout.js";
import { colourOfShade, SURE_FROM, shadeOf, VALUE_SHADES } from "./regions.js";
import { knownData } from "./settings.js";
import { marks } from "./strokes.js";
import { say } from "./typeset.js";

/** @import { DataProblem } from "./data_problem.js" */
/** @import { Range } from "./settings.js" */

/** So few are drawn large enough to show from under the line. */
const FEW_POINTS = 40;
/** In sizes of type. */
const POINT_RADIUS = { few: 0.35, many: 0.24 };
const SHADES = Array.from({ length: 2 * VALUE_SHADES + 1 }, (_, place) => place - VALUE_SHADES);

/**
 * Those that are held back are hollow.
 * @param {DataProblem} problem
 * @param {Range | null} shaded The range of y, where that has no axis and is shown as shades.
 */
export function drawPoints({ points, trainingPoints, testPoints }, shaded) {
  const { classes } = knownData();
  const radius = fit.em * POINT_RADIUS[points.size <= FEW_POINTS ? "few" : "many"];
  const layers = [trainingPoints, testPoints].flatMap((set, isTest) => {
    /** @type {(holds: (y: number) => boolean, label?: number) => SVGElement} */
    const marksOf = (holds, label = 0) => {
      const places = set.filter((point) => holds(point[point.length - 1])).map(placeInFit);
      const className = `points${isTest ? " held-back" : ""}${shaded ? " shaded" : ""}`;
      return marks(places, shaded && isTest ? 2 : label, isTest ? 0.8 * radius : radius, className);
    };
    if (!set.length) return [];
    if (classes.length)
      return classes.map((_, label) =>
        inColour(
          marksOf((y) => y === label, label),
          label,
        ),
      );
    if (!shaded) return [marksOf(() => true)];
    return SHADES.map((shade) => {
      const layer = marksOf((y) => shadeOf(y, shaded) === shade);
      layer.style.fill = colourOfShade(shade);
      return layer;
    });
  });
  fit.still.replaceChildren(...layers);
}

/** @type {(text: string, label: number, className: string) => HTMLElement} */
function markKey(text, label, className) {
  const icon = shape("svg", { viewBox: "-9 -9 18 18", "aria-hidden": "true" });
  icon.append(marks([[0, 0]], label, 5, className));
  return element("span", "", icon, text);
}

/** @param {Range} range */
function shadesKey([low, high]) {
  const swatches = SHADES.map((shade) => {
    const swatch = element("i", "swatch");
    swatch.style.background = colourOfShade(shade);
    return swatch;
  });
  return element("span", "", `${short(low, 3)} `, ...swatches, ` ${short(high, 3)}`);
}

/**
 * @param {DataProblem} problem
 * @param {Range | null} shaded The range of the values that the shades stand for, if they are not chances.
 */
export function keyTo({ testPoints }, shaded) {
  const { classes, xNames } = knownData();
  const isNumbersOnMap = xNames.length > 1 && !classes.length;
  const key = xNames.length > 1 ? classes.map((name, label) => inColour(markKey(name, label, "mark"), label)) : [];
  if (testPoints.length) key.push(markKey(say("test_data"), isNumbersOnMap ? 2 : 0, "mark hollow"));
  if (shaded) return [...key, shadesKey(shaded)];
  const shares = SURE_FROM.map((chance) => percent(chance)).join(SEPARATOR);
  return hasRegions() ? [...key, element("span", "", say("shades", { shares }))] : key;
}
