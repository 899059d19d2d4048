// The cost at each step.

import { allowDragging } from "./dragging.js";
import { changeDetector, element, find, setText } from "./elements.js";
import { clamp } from "./numbers.js";
import { Plot } from "./plot.js";
import { inEachDecade, padded, rangeOf } from "./ranges.js";
import { costAxisOf } from "./readout.js";
import { change, onRedraw, shown, shownGhosts, showsAhead } from "./state.js";
import { dots, marker, stroke, through } from "./strokes.js";
import { say, typeset } from "./typeset.js";

/** @import { Descent } from "./descent.js" */
/** @import { ShownGhost } from "./state.js" */

/** A cost that can fall, or does rise, by this many times would look flat on a linear axis. */
const STEEP = 30;
/** A test cost turns upwards far below its start, where a linear axis would hide that sooner. */
const STEEP_FOR_A_TEST = 5;
/** As a share of the start: how low a log axis goes. */
const LOWEST = 1e-12;

/** A live run's axis grows with it, from this many epochs. */
const FEWEST_EPOCHS = 20;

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
 * @type {(descent: Descent, ghosts: ShownGhost[]) => void}
 */
function frameCosts(descent, ghosts) {
  const { problem, testCosts, last } = descent;
  const descents = [descent, ...ghosts.map(({ ghost }) => ghost)];
  const first = Math.max(...descents.map((each) => each.costs[0]));
  const curves = descents.map((each) => each.costs.subarray(0, each.last + 1));
  const [low, high] = rangeOf([...curves, testCosts?.subarray(0, last + 1) ?? []].flatMap(rangeOf));
  let least = Math.min(low, costOfNearestMinimum(descent));
  let end = Math.max(
    1,
    descent.isLive ? last : descent.verdict.lastShown,
    ...ghosts.map((each) => each.ghost.last / each.pace),
  );
  if (descent.isLive) {
    const [round] = inEachDecade([1, 2, 5], Math.max(end, FEWEST_EPOCHS), 3 * end + FEWEST_EPOCHS);
    end = Math.max(end, Math.min(round, descent.steps));
  }
  costPlot.across = padded([0, end], 0.025);
  const hasBottom = problem.minima.length > 0 || problem.size > 2;
  costPlot.isLog =
    hasBottom &&
    least >= 0 &&
    first > 0 &&
    (least < first / (testCosts ? STEEP_FOR_A_TEST : STEEP) || high > STEEP * first);
  // An axis that followed a falling cost closely would never be still.
  if (costPlot.isLog && descent.isLive) least = 10 ** Math.floor(Math.log10(least));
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
 * @type {(costs: Float64Array, position: number, className: string, pace?: number) => SVGElement}
 */
function costsUpTo(costs, position, className, pace = 1) {
  const stride = Math.max(1, Math.floor((pace * (costPlot.across[1] - costPlot.across[0])) / costPlot.width));
  const steps = [0];
  for (let first = 1; first <= position; first += stride) {
    let [lowest, highest] = [first, first];
    for (let step = first; step < first + stride && step <= position; step++) {
      if (costs[step] < costs[lowest]) lowest = step;
      if (costs[step] > costs[highest]) highest = step;
    }
    steps.push(Math.min(lowest, highest), Math.max(lowest, highest));
  }
  const [x, y] = placeOfCost(costs, position, pace);
  const xs = [...steps.map((step) => costPlot.x(step / pace)), x];
  const ys = [...steps.map((step) => costPlot.y(costs[step])), y];
  return stroke(through(costPlot, xs, ys).d, className);
}

/** @type {(costs: Float64Array, position: number, pace?: number) => number[]} */
function placeOfCost(costs, position, pace = 1) {
  const [before, after] = [Math.floor(position), Math.ceil(position)].map((step) => costPlot.y(costs[step]));
  // A log axis ends somewhere above a cost of 0. The dot rests there.
  return [costPlot.x(position / pace), Math.min(before + (position % 1) * (after - before), costPlot.height)];
}

/** @param {ShownGhost} shownGhost */
function ghostCosts({ ghost: { costs, last }, position, pace, className }) {
  return [
    costsUpTo(costs, position, `path ghost ${className}`, pace),
    ...(showsAhead(position, last) ? [costsUpTo(costs, last, `ghost-ahead ${className}`, pace)] : []),
    dots(costPlot, [placeOfCost(costs, position, pace)], `ghost-marker ${className}`),
  ];
}

/**
 * The axis names one loss and one scale of y. A cost in other units would seem better or worse than it is.
 * @param {Descent} descent
 */
function unitsOf({ setup, problem }) {
  return String([setup.loss, "scaling" in problem && problem.scaling.scalesY]);
}

function drawCosts() {
  if (!costPlot.width || !costPlot.height) return;
  const { descent, position } = shown();
  const { problem, costs, testCosts, last } = descent;
  const ghosts = shownGhosts().filter(({ ghost }) => unitsOf(ghost) === unitsOf(descent));
  frameCosts(descent, ghosts);
  if (hasNewScale(costPlot.isLog, problem)) {
    const note = costPlot.isLog ? `, ${say("log_scale")}` : "";
    const sets = testCosts ? ["training", "test"].map((set) => element("span", `line-key of-${set}`, say(set))) : [];
    find(".heading", costPlot.figure).replaceChildren(...typeset(costAxisOf(problem)), note);
    costPlot.figure.classList.toggle("has-key", sets.length > 0);
    find(".key", costPlot.figure).replaceChildren(...sets);
    setText(find(".x-name", costPlot.figure), say(descent.unit));
  }
  costPlot.drawAxes({ wholeSteps: true });
  /** @type {(values: Float64Array, className: string) => SVGElement[]} */
  const curve = (values, className) => [
    ...(showsAhead(position, last) ? [costsUpTo(values, last, `${className} ahead`)] : []),
    costsUpTo(values, position, className),
  ];
  costPlot.moving.replaceChildren(
    ...ghosts.flatMap(ghostCosts),
    ...curve(costs, "path"),
    ...(testCosts ? curve(testCosts, "test-curve") : []),
    ...marker(costPlot, placeOfCost(costs, position)),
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
