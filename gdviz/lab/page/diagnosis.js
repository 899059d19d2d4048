// Why a run that did not blow up is still not good. These are the causes in `diagnosis/` that a page's runs can have.

import { arrivalBy, costAround, goalOf, hasLearnt, hasLevelledOff, STEPS_TO_JUDGE } from "./arrival.js";
import { rowOf, sum } from "./matrix.js";
import { count, short } from "./numbers.js";
import { rangeOf } from "./ranges.js";
import { meanAndSpread } from "./scaling.js";
import { knownData, knownMaths } from "./settings.js";
import { suitableRate } from "./suiting.js";
import { asText, say } from "./typeset.js";

/** @import { Descent } from "./descent.js" */
/** @typedef {(descent: Descent, step: number) => string} Cause Its text, or none if it does not apply. */

/** A ravine's walls curve this many times as much as its floor. */
const RAVINE = 100;
/** Healthy networks often have half of a layer's units dead. */
const MOST_UNITS = 0.75;
/** Swings cover less than this share of their own length. */
const GETS_NOWHERE = 0.2;
const SWINGS_MEASURED = 40;
/** Batches always jitter. That is the cause once a step changes the cost by this share of what is left to gain. */
const LARGE_JITTER = 0.1;
/** A rate is low if one this many times as high still suits. */
const MUCH = 3;
/** A test cost has clearly risen at this many times its lowest. */
const CLEAR_RISE = 1.15;
const FEWEST_TO_OVERFIT = 4;
const ROWS_FOR_A_PARAMETER = 10;

/** @type {Cause} */
function unscaled({ problem }) {
  if (!("model" in problem) || problem.scaling.kind !== "none" || !knownData().bias) return "";
  const xs = problem.rawColumns.slice(0, -1);
  // For a weight and the bias, this is about the ratio of the Hessian's eigenvalues.
  const ratios = xs.map(meanAndSpread).map(([mean, spread]) => ((mean ** 2 + spread ** 2 + 1) / spread) ** 2);
  const worst = ratios.indexOf(Math.max(...ratios));
  if (ratios[worst] < RAVINE) return "";
  const [low, high] = rangeOf(xs[worst]).map((value) => short(value));
  return say("ravine", { column: asText(knownData().xNames[worst]), low, high });
}

/** @type {Cause} */
function deadUnits(descent, step) {
  const { problem, setup } = descent;
  if (!("model" in problem) || !knownMaths().activations[setup.activation].isOneSided) return "";
  problem.training.runAt(descent.thetaAt(step));
  for (const [place, units] of setup.layers.entries()) {
    const values = Array.from({ length: units }, (_, unit) => rowOf(problem.training.values[place + 1], unit));
    const dead = values.filter((row) => row.every((value) => value === 0)).length;
    if (dead < MOST_UNITS * units) continue;
    return say("dead_units", { dead: count(dead), units: count(units), layer: count(place + 1) });
  }
  return "";
}

/** @type {Cause} */
function rateTooHigh(descent, step) {
  /** @type {(from: number, to: number) => number} */
  const way = (from, to) => Math.hypot(...descent.path.map((values) => values[to] - values[from]));
  const first = Math.max(Math.floor(step / 2), step - SWINGS_MEASURED);
  const travelled = sum(Array.from({ length: step - first }, (_, each) => way(first + each, first + each + 1)));
  if (!(way(first, step) < GETS_NOWHERE * travelled)) return "";
  return descent.batch ? jitters(descent, step) : say("never_settles");
}

/** @type {Cause} */
function jitters(descent, step) {
  if (!descent.batch) return "";
  const { costs } = descent;
  const first = Math.max(Math.floor(step / 2), step - SWINGS_MEASURED);
  const jumps = costs.slice(first, step).map((cost, each) => Math.abs(costs[first + each + 1] - cost));
  const left = costAround(costs, step) - (goalOf(descent).least ?? 0);
  return sum(jumps) / jumps.length > LARGE_JITTER * left ? say("jitters") : "";
}

/** @type {Cause} */
function stillFalling(descent, step) {
  const { costs, lr, setup } = descent;
  if (!(costAround(costs, step) < costAround(costs, Math.floor(step / 2)))) return "";
  if (MUCH * lr <= suitableRate(descent, setup.optimizer)) return say("short_steps");
  return goalOf(descent).least === null ? "" : say("still_falling");
}

/** @type {Cause} */
function overfitting({ problem, costs, testCosts, unit }, step) {
  if (!testCosts || problem.size < FEWEST_TO_OVERFIT || problem.rows >= ROWS_FOR_A_PARAMETER * problem.size) return "";
  const [lowest] = rangeOf(testCosts.subarray(0, step + 1));
  const best = testCosts.indexOf(lowest);
  const [lately] = rangeOf(testCosts.subarray(Math.floor(0.9 * step), step + 1));
  const hasLearntOn = costAround(costs, step) < Math.min(costs[best], lately);
  return best && lately > CLEAR_RISE * lowest && hasLearntOn
    ? say("overfits", { unit: say(unit), step: count(best) })
    : "";
}

/**
 * Of a run that ends or rests at this step. Root causes come first, and only the first is named.
 * @type {Cause}
 */
export function diagnosisOf(descent, step) {
  if (descent.isLive && step < Math.min(STEPS_TO_JUDGE, descent.steps)) return "";
  const isDone = arrivalBy(descent, step) !== null || hasLevelledOff(descent, step);
  // A network that is learning may only need more time.
  const isWell = isDone || (descent.isLive && hasLearnt(descent, step));
  const causes = isWell ? [overfitting] : [unscaled, deadUnits, overfitting, rateTooHigh, stillFalling, jitters];
  return causes.map((cause) => cause(descent, step)).find(Boolean) ?? "";
}
