// Whether a run blew up, and why. The step that it names is the one that `analysis/divergence.py` names in a clip.

import { sum } from "./matrix.js";
import { OPENING } from "./settings.js";

/** @import { Descent } from "./descent.js" */

/**
 * @typedef {object} Verdict
 * @property {number | null} divergedAt The step from which the cost stayed above its start until it had blown up.
 * @property {string | null} reason The name of a label.
 * @property {number} lastShown
 */

export const HUGE = 1e100;
// A rise is the cost above its start, in sizes of that start.
const TENFOLD = 9;
const FAR_ABOVE = 100;
const BLOWN = 1e4;
/** The share of its rise that a run must have made in its last quarter. */
const STILL_CLIMBING = 0.05;
/** Soon after this rise, the line is out of sight. The picture of a run that diverges ends there. */
const OUT_OF_SIGHT = 15;
/** A cost that has fallen by this many times its size, and still falls, is taken to have no bottom. */
const ENDLESS_FALL = 1e12;
/** As a share of the cost at the teacher's start. */
const LEAST_SIZE = 1e-3;
/** Momentum has built up once only this share of the first step is left in the velocity. */
const FORGOTTEN = 0.01;
const ROUNDING = 1e-12;

/** @type {(descent: Descent) => Verdict} */
export function verdictOn(descent) {
  const { costs, trained, limit, lr, problem } = descent;
  const overflowed = !(Math.abs(costs[trained]) < HUGE) || trained < descent.steps;
  const sound = costs.subarray(0, overflowed ? trained : trained + 1);
  const lowest = sound.reduce((least, cost) => Math.min(least, cost), costs[0]);
  const firstSize = Math.max(Math.abs(costs[0]), 1);
  if (costs[0] - lowest > ENDLESS_FALL * firstSize && sound.at(-1) === lowest) {
    const lastShown = sound.findIndex((cost) => costs[0] - cost > OUT_OF_SIGHT * firstSize);
    return { divergedAt: null, reason: "no_bottom", lastShown };
  }
  // A cost that starts at zero, or falls through it, is measured by how far it fell. A student may also put the start
  // on the minimum, from where any jitter would be a rise of many times.
  const usual = Math.abs(problem.cost(problem.startOf({ ...descent.setup, start: OPENING.start })));
  const size = Math.max(Math.abs(costs[0]), costs[0] - lowest, LEAST_SIZE * usual) || 1;
  const rises = sound.map((cost) => (cost - costs[0]) / size);
  const isAtLimit = limit !== null && Math.abs(lr / limit - 1) < ROUNDING;
  if (isAtLimit) return { divergedAt: null, reason: "at_limit", lastShown: sound.length - 1 };
  const isOverLimit = limit !== null && lr > limit;
  if (!overflowed && !isBlowingUp(descent, rises)) {
    const reason = isOverLimit && hasGrowingSwings(descent) ? "swings_grow" : null;
    return { divergedAt: null, reason, lastShown: trained };
  }

  // A run that stays finite may swing back now and then. What counts is when it first blew up.
  const highest = highestOf(rises);
  const blown = overflowed ? rises.length : rises.findIndex((rise) => rise >= Math.min(BLOWN, highest));
  let divergedAt = blown;
  while (divergedAt > 1 && rises[divergedAt - 1] > 0) divergedAt--;
  let lastShown = Math.max(Math.min(divergedAt, rises.length - 1), 0);
  while (lastShown < rises.length - 1 && rises[lastShown] < OUT_OF_SIGHT) lastShown++;

  if (isOverLimit) return { divergedAt, reason: "overshoots", lastShown };
  const leftTheDomain = Number.isNaN(costs[trained]) && highest < FAR_ABOVE;
  return { divergedAt, reason: leftTheDomain ? "no_value" : "too_steep", lastShown };
}

/**
 * The stability limit decides where it applies. Elsewhere, the curve's shape has to.
 * @type {(descent: Descent, rises: Float64Array) => boolean}
 */
function isBlowingUp(descent, rises) {
  if (rises[rises.length - 1] <= 0) return false;
  if (descent.limit !== null) return descent.lr > descent.limit;
  return highestOf(rises) > riseFromMomentum(descent) && keepsGrowing(rises);
}

/**
 * While momentum builds up, even a stable run's swings can grow. At most, they do as at the limit on a bowl.
 * Nesterov's are widest at the first step, so they are never taken for growth.
 * @param {Descent} descent
 */
function riseFromMomentum({ setup: { optimizer, momentum }, steps }) {
  if (optimizer !== "momentum" || momentum ** steps < FORGOTTEN) return 0;
  const swing = 1 + (2 * momentum * (1 - momentum ** steps)) / (1 - momentum);
  return swing ** 2 - 1;
}

/**
 * Far above the start, or above it and not levelling off. Noise is neither.
 * @param {Float64Array} rises
 */
function keepsGrowing(rises) {
  const last = rises[rises.length - 1];
  const lastQuarter = rises.subarray(-Math.max(1, Math.floor(rises.length / 4)));
  if (last > BLOWN || lastQuarter.every((rise) => rise > FAR_ABOVE)) return true;
  // One overshoot is no trend, and two are one only if they go far.
  const isTrend = rises.length > 3 || (rises.length === 3 && last > TENFOLD);
  const isSteady = rises.subarray(-6).every((rise, step, recent) => step === 0 || rise > recent[step - 1]);
  if (isTrend && isSteady && last === highestOf(rises)) {
    return last - rises[rises.length - lastQuarter.length - 1] > STILL_CLIMBING * last;
  }
  return rises.length >= 8 && swingsUp(rises);
}

/**
 * With momentum or small batches, a blow-up swings on its way up.
 * @param {Float64Array} rises
 */
function swingsUp(rises) {
  const ends = [0, 1, 2, 3, 4].map((part) => part * Math.floor(rises.length / 4) + Math.min(part, rises.length % 4));
  const quarters = [0, 1, 2, 3].map((part) => rises.subarray(ends[part], ends[part + 1]));
  const [first, second, third, fourth] = quarters.map(highestOf);
  const peaksClimb = fourth > third && third > Math.max(second, 0);
  return peaksClimb && sum(quarters[3]) / quarters[3].length > Math.max(1, first, second);
}

/** @param {Float64Array} values */
function highestOf(values) {
  return values.reduce((most, value) => Math.max(most, value), -Infinity);
}

/**
 * Over the limit, the swings along a bowl's steepest direction grow, even while the cost still falls. A path has none
 * only if it keeps to the gentlest direction, where the gradient never turns, or if an L1 penalty holds a weight at 0.
 * @param {Descent} descent
 */
function hasGrowingSwings(descent) {
  if (descent.setup.l1) return false;
  const [before, after] = [0, 1].map((step) => {
    const gradient = new Float64Array(descent.problem.size);
    descent.problem.gradient(descent.thetaAt(step), gradient);
    return gradient;
  });
  const least = ROUNDING * Math.hypot(...before) ** 2;
  return before.some((slope, column) => Math.abs(before[0] * after[column] - slope * after[0]) > least);
}
