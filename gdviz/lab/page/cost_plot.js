// The cost at each step.

import { allowDragging } from "./dragging.js";
import { changeDetector, find } from "./elements.js";
import { clamp } from "./numbers.js";
import { Plot, padded, rangeOf } from "./plot.js";
import { settings } from "./settings.js";
import { change, onRedraw, shown, shownGhosts, showsAhead } from "./state.js";
import { dots, marker, stroke, through } from "./strokes.js";
import { say, typeset } from "./typeset.js";

/** @import { Descent } from "./descent.js" */
/** @import { ShownGhost } from "./state.js" */

/** A cost that can fall, or does rise, by this many times would look flat on a linear axis. */
const STEEP = 30;
/** As a share of the start: how low a log axis goes. */
const LOWEST = 1e-12;

export const costPlot = new Plot("#cost");
const hasNewScale = changeDetector();

/** @param {Descent} descent */
function costOfNearestMinimum({ problem, path }) {
  /** @param {number[]} theta */
  const fromStart = (theta) => Math.hypot(...theta.map((value, column) => value - path[column][0]));
  const [nearest] = problem.minima.toSorted((first, second) => fromStart(first) - fromStart(second));
  return nearest ? problem.cost(nearest) : Infinity;
}

/**
 * The axis hangs on the start and the minimum, so that it stays still while a slider moves, unless the cost rises.
 * @param {Descent[]} descents
 */
function frameCosts(descents) {
  const [{ problem }] = descents;
  const first = Math.max(...descents.map((each) => each.costs[0]));
  const [low, high] = rangeOf(descents.flatMap((each) => rangeOf(each.costs.subarray(0, each.last + 1))));
  const least = Math.min(low, costOfNearestMinimum(descents[0]));
  costPlot.across = padded([0, Math.max(1, ...descents.map((each) => each.last))], 0.025);
  costPlot.isLog =
    problem.minima.length > 0 && least >= 0 && first > 0 && (least < first / STEEP || high > STEEP * first);
  if (costPlot.isLog) {
    const bottom = least > LOWEST * first ? least : clamp(low, LOWEST * first, 1e-3 * first);
    const [from, to] = padded([Math.log(bottom), Math.log(high)], 0.08);
    costPlot.up = [Math.exp(from), Math.exp(to)];
  } else {
    costPlot.up = padded([Math.min(least, 0), high], 0.08);
  }
}

/**
 * Of the steps in one column of pixels, only the highest and the lowest show.
 * @type {(descent: Descent, position: number, className: string) => SVGElement}
 */
function costsUpTo(descent, position, className) {
  const { costs } = descent;
  const stride = Math.max(1, Math.floor((costPlot.across[1] - costPlot.across[0]) / costPlot.width));
  const steps = [0];
  for (let first = 1; first <= position; first += stride) {
    let [lowest, highest] = [first, first];
    for (let step = first; step < first + stride && step <= position; step++) {
      if (costs[step] < costs[lowest]) lowest = step;
      if (costs[step] > costs[highest]) highest = step;
    }
    steps.push(Math.min(lowest, highest), Math.max(lowest, highest));
  }
  const [x, y] = placeOfCost(descent, position);
  const xs = [...steps.map((step) => costPlot.x(step)), x];
  const ys = [...steps.map((step) => costPlot.y(costs[step])), y];
  return stroke(through(costPlot, xs, ys).d, className);
}

/** @type {(descent: Descent, position: number) => number[]} */
function placeOfCost({ costs }, position) {
  const [before, after] = [Math.floor(position), Math.ceil(position)].map((step) => costPlot.y(costs[step]));
  // A log axis ends somewhere above a cost of 0. The dot rests there.
  return [costPlot.x(position), Math.min(before + (position % 1) * (after - before), costPlot.height)];
}

/** @param {ShownGhost} shownGhost */
function ghostCosts({ ghost, position, className }) {
  return [
    costsUpTo(ghost, position, `path ghost ${className}`),
    ...(showsAhead(ghost, position) ? [costsUpTo(ghost, ghost.last, `ghost-ahead ${className}`)] : []),
    dots(costPlot, [placeOfCost(ghost, position)], `ghost-marker ${className}`),
  ];
}

function drawCosts() {
  if (!costPlot.width || !costPlot.height) return;
  const { descent, position } = shown();
  const ghosts = shownGhosts();
  frameCosts([descent, ...ghosts.map(({ ghost }) => ghost)]);
  if (hasNewScale(costPlot.isLog)) {
    const note = costPlot.isLog ? `, ${say("log_scale")}` : "";
    find(".heading", costPlot.figure).replaceChildren(...typeset(settings.symbols.costAxis), note);
  }
  costPlot.drawAxes({ wholeSteps: true });
  costPlot.moving.replaceChildren(
    ...ghosts.flatMap(ghostCosts),
    ...(showsAhead(descent, position) ? [costsUpTo(descent, descent.last, "path ahead")] : []),
    costsUpTo(descent, position, "path"),
    ...marker(costPlot, placeOfCost(descent, position)),
  );
}

/** @param {number[]} place */
function goToStepAt(place) {
  change({ position: clamp(Math.round(costPlot.valuesAt(place)[0]), 0, shown().descent.last), playing: false });
}

export function startCostPlot() {
  costPlot.measure();
  onRedraw(drawCosts);
  allowDragging(costPlot, (place) => ({ at: place, begin: () => goToStepAt }), goToStepAt);
}
